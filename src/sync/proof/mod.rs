//! Compares the warehouse with the source without transferring the rows.
//!
//! Both sides give a count and a checksum per partition. Only where those differ are keys fetched.

mod digests;
mod rows;

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde::Serialize;

use super::copy::{Copier, Fetch, RowSets};
use super::plan::Partitioning;
use crate::error::Result;
use crate::warehouse::Table;

pub enum Depth<'a> {
    Content,
    /// Keys alone. Those that this fetch is about to bring do not count as missing.
    KeysBeyond(&'a Fetch),
}

#[derive(Clone, Default, Serialize)]
pub struct Difference {
    pub partition: String,
    pub source_rows: u64,
    pub warehouse_rows: u64,
    pub missing: u64,
    /// With no key, a changed row counts as one missing and one warehouse-only.
    pub changed: u64,
    pub warehouse_only: u64,
    /// The first few of them.
    pub warehouse_only_keys: Vec<String>,
    /// Files that are missing, unreadable, altered or foreign.
    pub damage: Vec<String>,
}

pub struct Comparison {
    pub partitions: usize,
    pub source_rows: u64,
    pub differences: Vec<Difference>,
    /// The stored rows whose key the source does not have in that partition.
    pub extra: RowSets,
    pub unreadable: BTreeSet<String>,
}

impl Difference {
    /// Whether the source has rows or values that the warehouse does not.
    pub fn lacks_rows(&self) -> bool {
        self.missing + self.changed > 0
    }

    /// Whether the warehouse only has more, as it should once the source has purged rows.
    pub fn is_only_extra(&self) -> bool {
        self.damage.is_empty() && !self.lacks_rows()
    }
}

pub fn compare(copier: &Copier, stored: &Table, horizon: Option<NaiveDate>, depth: &Depth) -> Result<Comparison> {
    let columns = if matches!(depth, Depth::Content) { &copier.live } else { &copier.key };
    let source = digests::of_source(copier, &horizon.map_or(Fetch::Everything, Fetch::Through), columns)?;
    let in_scope = |path: &&String| match (&copier.partitioning, copier.partitioning.days(path).zip(horizon)) {
        (Partitioning::Night(..), _) => **path == copier.partitioning.path(None),
        (_, span) => span.is_none_or(|((first, _), horizon)| first <= horizon),
    };
    let mut paths: BTreeSet<&String> = source.keys().chain(stored.commit.partitions.keys().filter(in_scope)).collect();
    let expired = stored.definition().expired(paths.iter().map(|path| path.as_str()));
    paths.retain(|path| !expired.contains(*path));

    let mut comparison = Comparison {
        partitions: paths.len(),
        source_rows: 0,
        differences: Vec::new(),
        extra: RowSets::default(),
        unreadable: BTreeSet::new(),
    };
    for (path, found) in digests::of_warehouse(copier, stored, paths, columns)? {
        let expected = source.get(&path).copied().unwrap_or_default();
        comparison.source_rows += expected.rows;
        comparison.unreadable.extend(found.unreadable);
        if found.digest != expected || !found.damage.is_empty() {
            let (source_rows, warehouse_rows) = (expected.rows, found.digest.rows);
            comparison.differences.push(Difference {
                partition: path,
                source_rows,
                warehouse_rows,
                damage: found.damage,
                ..Difference::default()
            });
        }
    }
    rows::explain(copier, stored, horizon, depth, &mut comparison)?;
    Ok(comparison)
}
