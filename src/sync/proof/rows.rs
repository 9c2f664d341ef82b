//! Finds which rows make a partition differ, from keys and checksums alone.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use arrow::array::{ArrayRef, AsArray, Int64Array};
use arrow::datatypes::{Date32Type, Int64Type};
use arrow::util::display::array_value_to_string;
use chrono::NaiveDate;

use super::digests::{computed, day};
use super::{Comparison, Depth, Difference};
use crate::error::Result;
use crate::parallel::{self, lock};
use crate::source::mysql::checksum;
use crate::sync::copy::{Copier, Fetch, KeyMap, RowSet, RowSets, keys};
use crate::sync::plan::Partitioning;
use crate::warehouse::{ColumnType, DataFile, Table};

/// Source keys held at once.
const KEYS_PER_PASS: u64 = 800_000;
const LISTED_KEYS: usize = 10;

/// By partition path.
type SourceKeys = HashMap<String, KeyMap<SourceRow>>;

#[derive(Default)]
struct SourceRow {
    /// The row's checksum; or for [`Depth::KeysBeyond`], whether the fetch covers it.
    value: u32,
    /// More than one only where there is no key, and a row's checksum stands in for it.
    copies: u32,
}

struct Search<'a> {
    copier: &'a Copier<'a>,
    stored: &'a Table,
    horizon: NaiveDate,
    depth: &'a Depth<'a>,
    unreadable: &'a std::collections::BTreeSet<String>,
}

pub fn explain(
    copier: &Copier,
    stored: &Table,
    horizon: Option<NaiveDate>,
    depth: &Depth,
    comparison: &mut Comparison,
) -> Result<()> {
    let Comparison { differences, extra, unreadable, .. } = comparison;
    let search = Search { copier, stored, horizon: horizon.unwrap_or(Fetch::NO_HORIZON), depth, unreadable };
    for group in groups(differences) {
        // A partition too large for one pass is taken in classes of its keys' checksums.
        let classes = group.iter().map(|difference| difference.source_rows).sum::<u64>().div_ceil(KEYS_PER_PASS).max(1);
        for class in 0..classes {
            let mut source = search.source_keys(group, (class, classes))?;
            for difference in group.iter_mut() {
                let source = source.remove(&difference.partition).unwrap_or_default();
                search.match_up(difference, source, (class, classes), extra)?;
            }
        }
    }
    Ok(())
}

/// Runs of partitions that fit one pass together.
fn groups(differences: &mut [Difference]) -> impl Iterator<Item = &mut [Difference]> {
    let mut rows = 0;
    differences.chunk_by_mut(move |previous, next| {
        rows += previous.source_rows;
        let fits = rows + next.source_rows <= KEYS_PER_PASS;
        rows = if fits { rows } else { 0 };
        fits
    })
}

impl Search<'_> {
    fn source_keys(&self, group: &[Difference], (class, classes): (u64, u64)) -> Result<SourceKeys> {
        let copier = self.copier;
        let wanted = || group.iter().filter(|difference| difference.source_rows > 0);
        let found = Mutex::new(
            wanted().map(|difference| (difference.partition.clone(), KeyMap::default())).collect::<SourceKeys>(),
        );
        let days = wanted().filter_map(|difference| copier.partitioning.days(&difference.partition)).collect();
        let chunks = match copier.partitioning {
            _ if wanted().next().is_none() => Vec::new(),
            Partitioning::Dated(..) => copier.split(&Fetch::Days { days, horizon: self.horizon, changes: None })?,
            _ => copier.split(&Fetch::Everything)?,
        };
        parallel::map(&chunks, copier.threads, |chunk| {
            let reader = &copier.readers[chunk.shard];
            reader.snapshot.with(|session| {
                let value = match self.depth {
                    Depth::Content => checksum::of_row(&reader.columns(&copier.live)),
                    Depth::KeysBeyond(fetch) => format!("({}) IS TRUE", copier.covers(reader, session, fetch)?),
                };
                let key = reader.columns(&copier.key);
                let classed = if key.is_empty() { value.clone() } else { checksum::of_row(&key) };
                let in_class =
                    if classes > 1 { format!(" AND {classed} % {classes} = {class}") } else { String::new() };
                let select = [vec![day(reader), computed(value, ColumnType::BigInt)], key].concat();
                let mut rows = Vec::new();
                reader.stream(session, &select, &format!("({}){in_class}", chunk.condition), |batch| {
                    let days = batch.columns[0].as_primitive::<Date32Type>().iter();
                    let values = batch.columns[1].as_primitive::<Int64Type>().values().iter();
                    let keys = keys(&batch.columns[1 + usize::from(copier.has_key())..])?;
                    rows.extend(days.zip(keys).zip(values).map(|((day, key), value)| (day, key, *value as u32)));
                    Ok(())
                })?;
                // Entered only now, so that a chunk that is read again does not count twice.
                let mut found = lock(&found);
                for run in rows.chunk_by(|a, b| a.0 == b.0) {
                    let path = copier.partitioning.path(run[0].0.and_then(Date32Type::to_naive_date_opt));
                    let Some(partition) = found.get_mut(&path) else { continue };
                    for &(_, key, value) in run {
                        let row: &mut SourceRow = partition.entry(key).or_default();
                        *row = SourceRow { value, copies: row.copies + 1 };
                    }
                }
                Ok(())
            })
        })?;
        Ok(std::mem::take(&mut *lock(&found)))
    }

    fn match_up(
        &self,
        difference: &mut Difference,
        mut source: KeyMap<SourceRow>,
        class: (u64, u64),
        extra: &mut RowSets,
    ) -> Result<()> {
        let files =
            self.stored.commit.partitions.get(&difference.partition).into_iter().flat_map(|partition| &partition.files);
        for file in files.filter(|file| !self.unreadable.contains(&file.path)) {
            extra.add(file, &self.match_file(file, &mut source, class, difference)?);
        }
        let about_to_arrive = |row: &SourceRow| matches!(self.depth, Depth::KeysBeyond(_)) && row.value == 1;
        difference.missing +=
            source.values().filter(|row| !about_to_arrive(row)).map(|row| u64::from(row.copies)).sum::<u64>();
        Ok(())
    }

    /// Takes the file's keys out of `source`, and returns the rows that were not in it.
    fn match_file(
        &self,
        file: &DataFile,
        source: &mut KeyMap<SourceRow>,
        (class, classes): (u64, u64),
        difference: &mut Difference,
    ) -> Result<RowSet> {
        let content = if matches!(self.depth, Depth::Content) { self.copier.live.as_slice() } else { &[] };
        let (mut extra, mut start) = (RowSet::default(), 0);
        for batch in self.stored.read(file, &[&self.copier.key, content].concat())? {
            let batch = batch?;
            let (key_columns, content) = batch.columns().split_at(self.copier.key.len());
            let checksums = checksum::of_rows(content)?;
            let stand_in: [ArrayRef; 1] = [Arc::new(checksums.iter().copied().map(i64::from).collect::<Int64Array>())];
            let (identity, classed) =
                if key_columns.is_empty() { (&stand_in[..], content) } else { (key_columns, key_columns) };
            let key_checksums = checksum::of_rows(if classes > 1 { classed } else { &[] })?;
            let in_class =
                |at: &usize| key_checksums.get(*at).is_none_or(|checksum| u64::from(*checksum) % classes == class);
            for (at, key) in keys(identity)?.iter().enumerate().filter(|(at, _)| in_class(at)) {
                match source.get_mut(key).filter(|row| row.copies > 0) {
                    Some(row) => {
                        row.copies -= 1;
                        difference.changed += u64::from(checksums.get(at).is_some_and(|found| *found != row.value));
                    }
                    None => {
                        extra.insert(start + at);
                        difference.warehouse_only += 1;
                        if difference.warehouse_only_keys.len() < LISTED_KEYS && !key_columns.is_empty() {
                            difference.warehouse_only_keys.push(show(key_columns, at)?);
                        }
                    }
                }
            }
            start += batch.num_rows();
        }
        Ok(extra)
    }
}

fn show(key: &[ArrayRef], row: usize) -> Result<String> {
    let parts = key.iter().map(|column| array_value_to_string(column, row)).collect::<Result<Vec<_>, _>>()?;
    Ok(if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) })
}
