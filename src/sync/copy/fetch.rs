//! Which rows a run reads, as conditions that never overlap.

use chrono::{Days, NaiveDate};
use serde::{Deserialize, Serialize};

use super::{Copier, Reader};
use crate::error::Result;
use crate::parallel;
use crate::source::mysql::{Dating, Session, sql};
use crate::sync::plan::Changes;

/// A longer list of separate spans makes a slower query than reading the days between them.
const MOST_SPANS: usize = 200;

pub enum Fetch {
    Everything,
    /// Rows dated through this day, and undated ones.
    Through(NaiveDate),
    /// These spans of days and the undated rows; with `changes`, also the rows updated since.
    Days {
        days: Vec<(NaiveDate, NaiveDate)>,
        horizon: NaiveDate,
        changes: Option<Changes>,
    },
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Chunk {
    pub shard: usize,
    pub condition: String,
    pub expected_rows: u64,
    /// Whether a row stays in this chunk when it is updated.
    pub stable: bool,
}

/// Rows that one column's index could find.
struct Part<'a> {
    condition: String,
    by: Option<&'a Dating>,
}

impl Fetch {
    pub const NO_HORIZON: NaiveDate = NaiveDate::MAX;

    /// Also reads these days.
    pub fn and(mut self, more: Vec<(NaiveDate, NaiveDate)>) -> Self {
        if let Self::Days { days, .. } = &mut self {
            days.extend(more);
        }
        self
    }

    fn horizon(&self) -> Option<NaiveDate> {
        match self {
            Self::Through(horizon) | Self::Days { horizon, .. } => {
                Some(*horizon).filter(|day| *day != Self::NO_HORIZON)
            }
            Self::Everything => None,
        }
    }
}

impl Copier<'_> {
    /// Chunks of the rows to load.
    pub fn split(&self, fetch: &Fetch) -> Result<Vec<Chunk>> {
        self.chunks(fetch, |reader, _| Some(self.belongs(reader, fetch)))
    }

    /// Chunks of the rows that the fetch looks at but must not load: filtered out, or dated too late.
    /// Only keys up to `last_key` can be in the warehouse.
    pub fn split_leavers(&self, fetch: &Fetch, last_key: Option<(usize, i64)>) -> Result<Vec<Chunk>> {
        self.chunks(fetch, |reader, by_date| {
            let bound = last_key
                .and_then(|(position, last)| Some(format!("{} <= {last}", reader.columns(&[position]).first()?.sql)));
            // With no filter only late rows can leave, and the date's index finds those few at once.
            let mapping = &reader.shard.mapping;
            let late = mapping.dating.as_ref().zip(fetch.horizon()).filter(|_| mapping.filter == sql::TRUE);
            let late = late.map(|(dating, horizon)| dating.within(horizon + Days::new(1), None));
            // A claimed key is unique only among the rows that belong, so one of those may still have it.
            let unshared = mapping.key_is_claimed.then(|| {
                let (key, table) = (reader.list(&self.key), reader.shard.table.sql());
                sql::not(&format!("({key}) IN (SELECT {key} FROM {table} WHERE {})", self.belongs(reader, fetch)))
            });
            let leaves =
                sql::all([sql::not(&self.belongs(reader, fetch))].into_iter().chain(bound).chain(late).chain(unshared));
            // Rows that were found by their date can only leave through the filter.
            Some(leaves).filter(|_| !by_date || reader.shard.mapping.filter != sql::TRUE)
        })
    }

    /// Holds for each row that the fetch reads from this shard.
    pub fn covers(&self, reader: &Reader, session: &mut Session, fetch: &Fetch) -> Result<String> {
        Ok(sql::any(self.parts(reader, session, fetch)?.iter().map(|part| &part.condition)))
    }

    /// Whether the fetch reads all of this partition's rows.
    pub fn reads_whole(&self, fetch: &Fetch, partition: &str) -> bool {
        let Some((first, _)) = self.partitioning.days(partition) else {
            return partition == self.partitioning.path(None);
        };
        match fetch {
            Fetch::Days { .. } => self.spans(fetch).iter().any(|span| span.0 <= first && first <= span.1),
            _ => fetch.horizon().is_none_or(|horizon| first <= horizon),
        }
    }

    fn belongs(&self, reader: &Reader, fetch: &Fetch) -> String {
        let mapping = &reader.shard.mapping;
        let in_time = mapping.dating.as_ref().zip(fetch.horizon()).map(|(dating, horizon)| dating.through(horizon));
        sql::all([mapping.filter.clone()].into_iter().chain(in_time))
    }

    /// `narrow` gives a further condition for a part, or `None` to leave it out. It is told if the part goes by date.
    fn chunks(&self, fetch: &Fetch, narrow: impl Fn(&Reader, bool) -> Option<String> + Sync) -> Result<Vec<Chunk>> {
        let per_shard = parallel::map(self.readers.iter().enumerate(), self.threads, |(shard, reader)| {
            reader.snapshot.with(|session| {
                let parts = self.parts(reader, session, fetch)?.into_iter().enumerate();
                let parts = parts.filter_map(|(at, part)| Some((narrow(reader, at == 0 && part.by.is_some())?, part)));
                let parts: Vec<(String, Part)> = parts.collect();
                let indexed = |part: &Part<'_>| {
                    part.by
                        .filter(|by| by.is_ordered() && reader.shard.table.index_on(&by.field).is_some())
                        .map(|by| by.field.clone())
                };
                let mut splitter = reader.splitter(session, self.threads);
                let mut splits = Vec::new();
                match parts.iter().map(|(_, part)| indexed(part)).collect::<Option<Vec<_>>>() {
                    Some(fields) => {
                        for (at, ((narrowed, part), field)) in parts.iter().zip(&fields).enumerate() {
                            let earlier = parts[..at].iter().map(|(_, part)| sql::not(&part.condition));
                            let condition =
                                sql::all([part.condition.clone(), narrowed.clone()].into_iter().chain(earlier));
                            splits.push(splitter.lookup(&condition, field)?);
                        }
                    }
                    // One part needs a scan, so that scan serves them all.
                    None => {
                        splits.push(splitter.scan(&sql::any(
                            parts.iter().map(|(narrowed, part)| sql::all([&part.condition, narrowed])),
                        ))?)
                    }
                }
                let chunks = splits.into_iter().flat_map(|split| {
                    let expected_rows = split.estimated_rows / split.conditions.len() as u64;
                    split.conditions.into_iter().map(move |condition| Chunk {
                        shard,
                        condition,
                        expected_rows,
                        stable: split.stable,
                    })
                });
                Ok(chunks.collect::<Vec<_>>())
            })
        })?;
        // Taking the shards in turn keeps every server busy.
        let mut chunks: Vec<(usize, Chunk)> =
            per_shard.into_iter().flat_map(|chunks| chunks.into_iter().enumerate()).collect();
        let source_rank = |shard: usize| {
            self.readers[..shard]
                .iter()
                .filter(|reader| reader.shard.source == self.readers[shard].shard.source)
                .count()
        };
        let ranks: Vec<usize> = (0..self.readers.len()).map(source_rank).collect();
        chunks.sort_by_key(|(at, chunk)| (ranks[chunk.shard], *at));
        Ok(chunks.into_iter().map(|(_, chunk)| chunk).collect())
    }

    fn parts<'r>(&self, reader: &'r Reader, session: &mut Session, fetch: &Fetch) -> Result<Vec<Part<'r>>> {
        let mapping = &reader.shard.mapping;
        let (Fetch::Days { changes, .. }, Some(dating)) = (fetch, &mapping.dating) else {
            return Ok(vec![Part { condition: sql::TRUE.to_owned(), by: None }]);
        };
        let spans = self.spans(fetch).into_iter().map(|(first, last)| dating.within(first, Some(last)));
        let dated = Part {
            condition: sql::any(spans.chain([dating.undated(session, &reader.shard.table)?])),
            by: Some(dating),
        };
        let changed = changes.as_ref().zip(mapping.updated.as_ref()).map(|(changes, updated)| {
            let ever = NaiveDate::from_yo_opt(1000, 1).unwrap_or_default();
            Part {
                condition: updated.within(changes.get(&reader.shard.label).copied().unwrap_or(ever), None),
                by: Some(updated),
            }
        });
        Ok([dated].into_iter().chain(changed).collect())
    }

    /// The fetch's days in order, with neighbours joined. Without a key, partitions are read whole.
    fn spans(&self, fetch: &Fetch) -> Vec<(NaiveDate, NaiveDate)> {
        let Fetch::Days { days, horizon, .. } = fetch else { return Vec::new() };
        let widened = days.iter().map(|span| if self.has_key() { *span } else { self.partitioning.whole(*span) });
        let mut days: Vec<_> = widened.map(|(first, last)| (first, last.min(*horizon))).collect();
        days.sort_unstable();
        let mut spans: Vec<(NaiveDate, NaiveDate)> = Vec::new();
        for (first, last) in days {
            let full = spans.len() >= MOST_SPANS;
            match spans.last_mut() {
                Some(span) if full || first <= span.1 + Days::new(1) => span.1 = span.1.max(last),
                _ => spans.push((first, last)),
            }
        }
        spans
    }
}
