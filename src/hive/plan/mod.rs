//! Syntax trees to DataFusion's logical plans, by Hive's rules for names and clauses.
//!
//! Every computed column gets a name of its own in the plan, so that Hive's names, which may repeat,
//! live only in a [`Scope`].

mod bind;
mod from;
mod grouping;
mod query;
mod scope;
mod select;
mod set;
mod subquery;
mod table_function;
mod window;

use std::rc::Rc;

use datafusion::common::{Column, DFSchema};
use datafusion::logical_expr::{Expr, LogicalPlan};

use super::catalog::Catalog;
use super::engine::Work;
use super::expr::{self, Context};
use super::refusal::{Offset, Refusal, Result};
use super::scan::Reads;
use super::settings::Settings;
use super::syntax::ast::Cte;
use super::syntax::{MAX_DEPTH, too_deep};
use crate::warehouse::TableName;
pub use scope::{Named, Relation, Scope};
pub use table_function::TABLE_FUNCTIONS;

/// A WITH query or a view is planned once per use, so a short text can stand for very many SELECTs.
const MAX_SELECTS: usize = 10_000;
/// Functions that need to know the query or the session, and so are planned here.
pub const QUERY_FUNCTIONS: [&str; 2] = ["grouping", "current_database"];

pub struct Planner<'a> {
    catalog: &'a Catalog,
    settings: &'a Settings,
    pub context: &'a Context,
    pub reads: Reads,
    /// Where unqualified tables are: inside a view, that is where it was created.
    database: String,
    ctes: Vec<Rc<Cte>>,
    /// The query around the subquery that is being planned.
    outer: Option<Scope>,
    /// What [`Source::Shared`](super::syntax::ast::Source::Shared) stands for.
    pub shared: Option<Relation>,
    /// The view that is being replaced, which its new query must not use.
    pub defining: Option<TableName>,
    /// Whether a subquery sorts rows for the query around it, which must then keep their order.
    keeps_order: bool,
    /// Whether an aggregate gathers values in the order that they come.
    collects: bool,
    names: usize,
    selects: usize,
    depth: usize,
}

impl<'a> Planner<'a> {
    pub fn new(catalog: &'a Catalog, settings: &'a Settings, context: &'a Context) -> Self {
        Self {
            catalog,
            settings,
            context,
            reads: Reads::new(catalog.supervisor()),
            database: catalog.database.clone(),
            ctes: Vec::new(),
            outer: None,
            shared: None,
            defining: None,
            keeps_order: false,
            collects: false,
            names: 0,
            selects: 0,
            depth: 0,
        }
    }

    pub fn declare(&mut self, ctes: &[Cte]) -> Result<()> {
        for (position, cte) in ctes.iter().enumerate() {
            if ctes[..position].iter().any(|earlier| earlier.name.text == cte.name.text) {
                return Err(Refusal::at(cte.name.at, format!("WITH defines {} twice", cte.name.text)));
            }
        }
        self.ctes.extend(ctes.iter().cloned().map(Rc::new));
        Ok(())
    }

    pub fn work(&self, plan: LogicalPlan) -> Work {
        Work { plan, keeps_order: self.keeps_order, may_spill: !(self.keeps_order && self.collects) }
    }

    /// A name that nothing else in the plan has.
    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}#{}", self.names)
    }

    fn call(&self, name: &str, args: Vec<Expr>, schema: &DFSchema) -> Result<Expr> {
        Ok(expr::call(name, args, false, schema, self.context)?)
    }

    fn descend(&mut self, at: Offset) -> Result<()> {
        self.depth += 1;
        // The parser has counted each text; views and WITH queries stack texts on each other.
        if self.depth > MAX_DEPTH + 1 { Err(too_deep(at)) } else { Ok(()) }
    }

    fn count_select(&mut self, at: Offset) -> Result<()> {
        self.selects += 1;
        if self.selects > MAX_SELECTS {
            let message =
                format!("with its views and WITH queries written out, the statement has over {MAX_SELECTS} SELECTs");
            return Err(Refusal::at(at, message).hint("compute a part of it into a temporary table first"));
        }
        Ok(())
    }
}

pub fn column(name: &str) -> Expr {
    Expr::Column(Column::new_unqualified(name))
}

/// Keeps every column of the plan, and adds these.
fn extend(plan: LogicalPlan, added: Vec<Expr>) -> Result<LogicalPlan> {
    if added.is_empty() {
        return Ok(plan);
    }
    let kept = plan.schema().columns().into_iter().map(Expr::Column);
    let values = kept.chain(added).collect();
    project(plan, values)
}

pub fn project(plan: LogicalPlan, values: Vec<Expr>) -> Result<LogicalPlan> {
    Ok(LogicalPlan::Projection(datafusion::logical_expr::Projection::try_new(values, plan.into())?))
}
