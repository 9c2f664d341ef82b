//! A PARTITION clause, checked against its table.

use arrow::array::{Array, StringArray};

use crate::hive::catalog::Entry;
use crate::hive::refusal::{Locate, Refusal, Result};
use crate::hive::syntax::statements::PartitionTerm;
use crate::hive::{expr, scan};
use crate::warehouse::{Column, ColumnType, DEFAULT_PARTITION, partition_path};

#[derive(Clone, Default)]
pub struct Spec {
    /// The table's partition columns.
    pub columns: Vec<Column>,
    /// The values of the leading ones. The others are dynamic.
    pub fixed: Vec<String>,
}

impl Spec {
    /// With no clause at all, every partition column is dynamic.
    pub fn new(entry: &Entry, terms: &[PartitionTerm]) -> Result<Self> {
        let columns = entry.definition.partition_columns.clone();
        for (position, term) in terms.iter().enumerate() {
            Self::level(entry, term)?;
            if terms[..position].iter().any(|earlier| earlier.column.text == term.column.text) {
                return Err(Refusal::at(term.column.at, format!("{} is named twice", term.column.text)));
            }
        }
        let (mut fixed, mut dynamic) = (Vec::new(), Vec::new());
        for column in columns.iter().filter(|_| !terms.is_empty()) {
            let Some(term) = terms.iter().find(|term| column.is_named(&term.column.text)) else {
                return Err(Refusal::new(format!("the PARTITION clause leaves out {}", column.name)));
            };
            match (&term.value, dynamic.last()) {
                (Some(value), None) => fixed.push(Self::spelling(column, value).at(term.column.at)?),
                (Some(_), Some(_)) => {
                    return Err(Refusal::at(term.column.at, "a static partition cannot be under a dynamic one"));
                }
                (None, Some(previous)) if *previous > term.column.at => {
                    return Err(Refusal::at(term.column.at, "dynamic partitions must be in the table's order"));
                }
                (None, _) => dynamic.push(term.column.at),
            }
        }
        Ok(Self { columns, fixed })
    }

    /// The path of a clause that must name one partition in full.
    pub fn whole(entry: &Entry, terms: &[PartitionTerm]) -> Result<String> {
        let spec = Self::new(entry, terms)?;
        spec.path().ok_or_else(|| {
            let example: Vec<String> = spec.columns.iter().map(|column| format!("{}='...'", column.name)).collect();
            Refusal::new(format!("this needs a value for every partition column of {}", entry.name))
                .hint(format!("write PARTITION ({})", example.join(", ")))
        })
    }

    /// Which of the table's partition columns a term is about.
    pub fn level(entry: &Entry, term: &PartitionTerm) -> Result<usize> {
        let (columns, name) = (&entry.definition.partition_columns, &term.column.text);
        columns.iter().position(|column| column.is_named(name)).ok_or_else(|| {
            Refusal::at(term.column.at, format!("{} is not partitioned by {name}", entry.name))
                .suggest(name, columns.iter().map(|column| column.name.as_str()))
        })
    }

    /// A value as its column's type spells it: `'01'` is `1` for an int.
    pub fn spelling(column: &Column, value: &str) -> Result<String> {
        if value == DEFAULT_PARTITION {
            return Ok(value.to_owned());
        }
        let spelt = expr::print(&scan::scalars(StringArray::from(vec![value]), &column.kind)?)?;
        match value {
            "" => Err(Refusal::new(format!("the value of {} is empty", column.name))),
            _ if spelt.is_null(0) => {
                Err(Refusal::new(format!("'{value}' is no {}, as {} is", column.kind, column.name)))
            }
            _ if matches!(column.kind, ColumnType::Decimal(_, 1..)) => {
                Ok(spelt.value(0).trim_end_matches('0').trim_end_matches('.').to_owned())
            }
            _ => Ok(spelt.value(0).to_owned()),
        }
    }

    pub fn dynamic(&self) -> &[Column] {
        &self.columns[self.fixed.len()..]
    }

    /// The one partition that is meant, unless some column is dynamic.
    pub fn path(&self) -> Option<String> {
        self.dynamic().is_empty().then(|| self.path_with([]))
    }

    pub fn path_with<'a>(&'a self, dynamic: impl IntoIterator<Item = Option<&'a str>>) -> String {
        let values = self.fixed.iter().map(|value| Some(value.as_str())).chain(dynamic);
        partition_path(self.columns.iter().map(|column| column.name.as_str()).zip(values))
    }

    pub fn may_partition_by(kind: &ColumnType) -> bool {
        !kind.to_arrow().is_nested() && *kind != ColumnType::Binary
    }
}
