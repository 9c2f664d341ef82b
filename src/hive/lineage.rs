//! The tables that a script reads and writes, from its text alone.

use std::collections::BTreeSet;

use super::refusal::Result;
use super::script::{Piece, Script};
use super::session::{Outcome, Session, command, on_deep_stack};
use super::settings::Settings;
use super::syntax;
use super::syntax::ast::TableRef;
use super::syntax::statements::{Alter, Statement};
use crate::error;
use crate::warehouse::TableName;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lineage {
    /// Tables and views whose rows or definition it uses, and what the warehouse's views among them read.
    pub reads: BTreeSet<TableName>,
    /// Tables and views that it creates, fills, alters or drops.
    pub writes: BTreeSet<TableName>,
}

struct Walk<'a> {
    session: &'a Session,
    settings: Settings,
    database: String,
    temporary: BTreeSet<TableName>,
    lineage: Lineage,
}

impl Session {
    /// Runs nothing, and needs none of the tables to exist. Temporary tables are left out.
    pub fn lineage(&self, script: &Script) -> error::Result<Lineage> {
        let (settings, database) = (self.settings.clone(), self.catalog.database.clone());
        let mut walk =
            Walk { session: self, settings, database, temporary: BTreeSet::new(), lineage: Lineage::default() };
        on_deep_stack(|| {
            for mut piece in script.pieces() {
                if !walk.statement(&mut piece).map_err(|refusal| script.explain(&piece, refusal))? {
                    break;
                }
            }
            Ok(walk.lineage)
        })
    }
}

impl Walk<'_> {
    /// Returns whether the script goes on.
    fn statement(&mut self, piece: &mut Piece) -> Result<bool> {
        piece.substitute(&self.settings)?;
        if let Some(outcome) = command(&mut self.settings, &piece.text)?.break_value() {
            return Ok(!matches!(outcome, Outcome::Quit));
        }
        let (statement, mut mentions) = syntax::parse(&piece.text)?;
        let written: Vec<&TableRef> = match &statement {
            Statement::Use(name) => {
                self.database.clone_from(&name.text);
                Vec::new()
            }
            Statement::CreateTable(create) => {
                mentions.tables.extend(create.like.clone());
                vec![&create.table]
            }
            Statement::Insert(insert) => insert.branches.iter().map(|branch| &branch.table).collect(),
            Statement::Load(load) => vec![&load.table],
            Statement::CreateView(create) => vec![&create.view],
            Statement::Alter { table, change: Alter::Rename(to) } => vec![table, to],
            Statement::Alter { table, .. }
            | Statement::Drop { table, .. }
            | Statement::Truncate { table, .. }
            | Statement::Repair { table, .. } => vec![table],
            _ => Vec::new(),
        };
        self.read(self.database.clone(), mentions.tables)?;
        for table in written {
            let name = self.session.catalog.name_in(&self.database, table)?;
            if matches!(&statement, Statement::CreateTable(create) if create.temporary) {
                self.temporary.insert(name);
            } else if !self.temporary.contains(&name) {
                self.lineage.writes.insert(name);
            }
        }
        Ok(true)
    }

    fn read(&mut self, database: String, tables: Vec<TableRef>) -> Result<()> {
        for table in tables {
            let name = self.session.catalog.name_in(&database, &table)?;
            if !self.temporary.contains(&name)
                && self.lineage.reads.insert(name.clone())
                && let Some(view) = self.session.catalog.find(&name)?.and_then(|entry| entry.definition.view.clone())
            {
                self.read(view.database, syntax::parse_query(&view.query)?.1.tables)?;
            }
        }
        Ok(())
    }
}
