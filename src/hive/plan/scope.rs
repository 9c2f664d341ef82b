//! The columns that a name can mean.

use arrow::datatypes::DataType;
use datafusion::common::DFSchemaRef;
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan};

use crate::hive::refusal::{Offset, Refusal, Result};
use crate::warehouse::ColumnType;

/// A column, as the SQL text knows it.
#[derive(Clone, Debug)]
pub struct Named {
    pub table: Option<String>,
    pub name: String,
    /// The plan's column.
    pub value: Expr,
    /// The type of the table's column that this one passes on unchanged. Arrow's has no lengths.
    pub declared: Option<ColumnType>,
    /// A USING column of one side, which only `t.name` reaches.
    pub needs_table: bool,
}

impl Named {
    pub fn new(name: String, value: Expr) -> Self {
        Self { table: None, name, value, declared: None, needs_table: false }
    }
}

#[derive(Clone, Debug)]
pub struct Relation {
    pub plan: LogicalPlan,
    pub columns: Vec<Named>,
}

impl Relation {
    pub fn scope(&self) -> Scope {
        Scope { columns: self.columns.clone(), schema: self.plan.schema().clone() }
    }

    pub fn aliased(mut self, alias: &str) -> Self {
        self.columns.iter_mut().for_each(|column| column.table = Some(alias.to_owned()));
        self
    }

    pub fn values(&self) -> Vec<Expr> {
        self.columns.iter().map(|column| column.value.clone()).collect()
    }

    pub fn types(&self) -> Result<Vec<DataType>> {
        self.columns.iter().map(|column| Ok(column.value.get_type(self.plan.schema())?)).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub columns: Vec<Named>,
    pub schema: DFSchemaRef,
}

impl Scope {
    pub fn of_table<'a>(&'a self, table: Option<&str>) -> impl Iterator<Item = &'a Named> {
        self.columns
            .iter()
            .filter(move |column| if table.is_none() { !column.needs_table } else { column.table.as_deref() == table })
    }

    pub fn has_table(&self, table: &str) -> bool {
        self.of_table(Some(table)).next().is_some()
    }

    pub fn find(&self, at: Offset, table: Option<&str>, name: &str) -> Result<Option<&Named>> {
        let mut found = self.of_table(table).filter(|column| column.name == name);
        let first = found.next();
        match (first, found.find(|other| first.is_some_and(|first| first.value != other.value))) {
            (Some(first), Some(second)) => {
                let hint = match (&first.table, &second.table) {
                    (Some(a), Some(b)) if a != b => format!("write {a}.{name} or {b}.{name}"),
                    _ => "give the columns different aliases".to_owned(),
                };
                Err(Refusal::at(at, format!("more than one column is called {name}")).hint(hint))
            }
            _ => Ok(first),
        }
    }

    pub fn unknown(&self, at: Offset, table: Option<&str>, name: &str) -> Refusal {
        const LISTED: usize = 20;
        let known: Vec<&str> = self.of_table(table).map(|column| column.name.as_str()).collect();
        let refusal = Refusal::at(
            at,
            match table {
                Some(table) => format!("{table} has no column {name}"),
                None => format!("there is no column or table alias {name}"),
            },
        );
        if known.is_empty() {
            return refusal;
        }
        let more = if known.len() > LISTED { ", ..." } else { "" };
        let listed = known[..known.len().min(LISTED)].join(", ");
        refusal.hint(format!("the columns are {listed}{more}")).suggest(name, known)
    }
}
