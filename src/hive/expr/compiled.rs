//! Patterns that are compiled once if they are constant, and else once for each run of equal values.

use std::sync::Arc;

use arrow::array::StringArray;
use datafusion::common::{Result, plan_datafusion_err};

use super::batch::{Batch, Column};
use super::value::Value;

type Compile<T> = fn(&str) -> Result<T, String>;

/// A string argument in a small language: a regular expression, a date pattern, a JSON path.
pub struct Pattern<T> {
    position: usize,
    constant: Option<Arc<T>>,
    compile: Compile<T>,
}

impl<T> Pattern<T> {
    /// A constant pattern that cannot be compiled is refused now, before any row is read.
    pub fn new(args: &[Value], position: usize, compile: Compile<T>) -> Result<Self> {
        let source = args.get(position).map(Value::constant_text).transpose()?;
        let constant = source.flatten().map(|source| compile(&source)).transpose();
        let constant = constant.map_err(|reason| plan_datafusion_err!("{reason}"))?;
        Ok(Self { position, constant: constant.map(Arc::new), compile })
    }

    pub fn read<'a>(&'a self, batch: &'a Batch) -> Result<Patterns<'a, T>> {
        Ok(Patterns { pattern: self, batch, sources: batch.texts(self.position)?, last: None })
    }
}

pub struct Patterns<'a, T> {
    pattern: &'a Pattern<T>,
    batch: &'a Batch<'a>,
    sources: Column<&'a StringArray>,
    last: Option<(&'a str, T)>,
}

impl<T> Patterns<'_, T> {
    pub fn at(&mut self, row: usize) -> Option<&T> {
        if let Some(constant) = &self.pattern.constant {
            return Some(constant);
        }
        let source = self.sources.at(row)?;
        if self.last.as_ref().is_none_or(|(last, _)| *last != source) {
            let compiled = self.batch.or_refuse((self.pattern.compile)(source))?;
            self.last = Some((source, compiled));
        }
        self.last.as_ref().map(|(_, compiled)| compiled)
    }
}
