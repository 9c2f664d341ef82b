//! ALTER, DROP, TRUNCATE, MSCK and ANALYZE, and the PARTITION clause.

use super::cursor::Parser;
use super::lexer::Lexeme;
use super::statements::{Alter, PartitionSpec, PartitionTerm, Statement};
use crate::hive::refusal::{Refusal, Result};

impl Parser<'_> {
    pub fn drop(&mut self) -> Result<Statement> {
        self.refuse(&["function", "temporary function", "temporary macro", "index", "role", "materialized view"])?;
        let kind = self.eat_any(&["table", "view", "database", "schema"]);
        let kind = kind.ok_or_else(|| self.expected("TABLE, VIEW or DATABASE"))?;
        let if_exists = self.eat("if exists");
        if let "database" | "schema" = kind {
            let name = self.name()?;
            let cascade = self.eat_any(&["cascade", "restrict"]) == Some("cascade");
            return Ok(Statement::DropDatabase { name, if_exists, cascade });
        }
        let table = self.table()?;
        self.eat("purge");
        Ok(Statement::Drop { table, view: kind == "view", if_exists })
    }

    pub fn truncate(&mut self) -> Result<Statement> {
        self.expect("table")?;
        Ok(Statement::Truncate { table: self.table()?, partition: self.partition_clause()? })
    }

    pub fn repair(&mut self) -> Result<Statement> {
        self.expect("repair table")?;
        let table = self.table()?;
        let mode = self.eat_any(&["add partitions", "drop partitions", "sync partitions"]).unwrap_or("add partitions");
        Ok(Statement::Repair { table, add: mode != "drop partitions", drop: mode != "add partitions" })
    }

    pub fn analyze(&mut self) -> Result<Statement> {
        self.expect("table")?;
        let table = self.table()?;
        self.partition_clause()?;
        self.expect("compute statistics")?;
        if self.eat_any(&["noscan", "for columns"]).is_some() && self.is_name(0) {
            self.list(Self::name)?;
        }
        Ok(Statement::Analyze(table))
    }

    pub fn alter(&mut self) -> Result<Statement> {
        self.refuse(&["database", "schema", "index", "materialized view"])?;
        self.eat_any(&["table", "view"]).ok_or_else(|| self.expected("TABLE"))?;
        let table = self.table()?;
        let at = self.at();
        let change = match self.eat_any(&[
            "rename to",
            "add columns",
            "add",
            "drop",
            "set tblproperties",
            "unset tblproperties",
        ]) {
            Some("rename to") => Alter::Rename(self.table()?),
            Some("add columns") => {
                let columns = self.column_definitions()?;
                self.eat_any(&["cascade", "restrict"]);
                Alter::AddColumns(columns)
            }
            Some("add") => self.add_partitions()?,
            Some("drop") => self.drop_partitions()?,
            Some("set tblproperties") => Alter::SetProperties(self.properties()?),
            Some(_) => {
                self.eat("if exists");
                Alter::UnsetProperties(self.bracketed_list(Self::string)?)
            }
            None => {
                return Err(Refusal::unsupported(at, "this form of ALTER TABLE").hint(
                    "the forms are RENAME TO, ADD COLUMNS, ADD and DROP PARTITION, SET and UNSET TBLPROPERTIES",
                ));
            }
        };
        Ok(Statement::Alter { table, change })
    }

    fn add_partitions(&mut self) -> Result<Alter> {
        let if_not_exists = self.eat("if not exists");
        let mut partitions = Vec::new();
        while partitions.is_empty() || self.is(0, "partition") {
            self.expect("partition")?;
            partitions.push((self.partition_terms(&["="])?, self.after("location", Self::placed_string)?));
        }
        Ok(Alter::AddPartitions { if_not_exists, partitions })
    }

    fn drop_partitions(&mut self) -> Result<Alter> {
        self.eat("if exists");
        let partitions = self.list(|parser| {
            parser.expect("partition")?;
            parser.partition_terms(&["=", "==", "!=", "<>", "<=", "<", ">=", ">"])
        })?;
        self.eat("purge");
        Ok(Alter::DropPartitions { partitions })
    }

    pub fn partition_clause(&mut self) -> Result<PartitionSpec> {
        Ok(self.after("partition", |parser| parser.partition_terms(&["=", "=="]))?.unwrap_or_default())
    }

    fn partition_terms(&mut self, comparisons: &[&'static str]) -> Result<PartitionSpec> {
        self.bracketed_list(|parser| {
            let column = parser.name()?;
            let comparison = parser.eat_any(comparisons);
            let value = comparison.map(|_| parser.partition_value()).transpose()?;
            let comparison = match comparison {
                Some("==") | None => "=",
                Some("<>") => "!=",
                Some(other) => other,
            };
            Ok(PartitionTerm { column, comparison, value })
        })
    }

    fn partition_value(&mut self) -> Result<String> {
        if self.eat("date") || self.is_string(0) {
            return self.string();
        }
        let value = match self.peek(0) {
            Lexeme::Number(digits) if !self.is(1, "-") && !digits.contains(char::is_alphabetic) => {
                // The number's value names the partition, so `01` is `1`.
                let digits =
                    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
                let digits = digits.trim_start_matches('0');
                if digits.is_empty() || digits.starts_with('.') { format!("0{digits}") } else { digits.to_owned() }
            }
            Lexeme::Word(word) if word == "true" || word == "false" => word.clone(),
            _ => return Err(self.expected("a constant").hint("quote a partition value, as in dt='2025-06-01'")),
        };
        self.advance();
        Ok(value)
    }
}
