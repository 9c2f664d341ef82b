//! A `[logs]` section, checked and ready to run.

use std::path::Path;

use super::bad_lines::Allowance;
use crate::error::{Error, Result};
use crate::project::{LogSettings, Zone};
use crate::source::files::{Content, Layout, Pattern};
use crate::warehouse::{Column, ColumnType, Definition, Format, Table, TableName};

pub struct LogTable {
    pub name: TableName,
    pub(super) pattern: Pattern,
    pub(super) layout: Layout,
    pub(super) allowance: Allowance,
    partition_column: Column,
    settings: LogSettings,
}

impl LogTable {
    /// A relative path starts at `base`.
    pub fn new(name: &str, settings: &LogSettings, base: &Path) -> Result<Self> {
        let (pattern, layout) = (Pattern::new(&settings.path, base)?, Layout::new(settings)?);
        if pattern.is_dated() == layout.dated_by.is_some() {
            return Err(Error::usage("rows must be dated in exactly one way")
                .hint("either put a date such as {yyyy-MM-dd} in `path`, or name a column in `partition_by`"));
        }
        let partition = settings.partition_column.as_deref().unwrap_or("dt");
        if partition.is_empty() || layout.columns.iter().any(|column| column.is_named(partition)) {
            return Err(Error::usage(format!("the partition column cannot be named `{partition}`"))
                .hint("give `partition_column` a name that is not in `columns`"));
        }
        Ok(Self {
            name: TableName::parse(name)?,
            allowance: Allowance::new(settings)?,
            partition_column: Column::new(&partition.to_lowercase(), ColumnType::String),
            settings: settings.clone(),
            pattern,
            layout,
        })
    }

    pub(super) fn definition(&self, stored: Option<&Table>) -> Result<Definition> {
        let filled = stored.filter(|table| !table.commit.partitions.is_empty()).map(Table::definition);
        let old = filled.and_then(|definition| definition.partition_columns.first());
        if let Some(old) = old.filter(|old| !old.is_named(&self.partition_column.name)) {
            return Err(Error::usage(format!("the table is partitioned by `{}`", old.name))
                .hint("set `partition_column` to that, or load into another table"));
        }
        Ok(Definition {
            columns: self.layout.columns.clone(),
            partition_columns: vec![self.partition_column.clone()],
            format: Format::Parquet,
            retain: self.settings.retain,
            ..stored.map(|table| table.definition().clone()).unwrap_or_default()
        })
    }

    /// A hash of all that decides which rows a file gives.
    pub(super) fn reading(&self, zone: Zone) -> u64 {
        let LogSettings { format, encoding, delimiter, skip_lines, fields, required, unquoted, .. } = &self.settings;
        let (columns, dated_by) = (&self.layout.columns, self.layout.dated_by);
        let reading = serde_json::json!([
            format,
            encoding,
            delimiter,
            skip_lines,
            columns,
            fields,
            required,
            unquoted,
            dated_by,
            zone.to_string()
        ]);
        Content::hash(reading.to_string().as_bytes())
    }
}
