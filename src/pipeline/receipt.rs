//! What each job has built: a receipt for each date, kept beside the tables' commits.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::job::Job;
use super::period::Span;
use crate::error::Result;
use crate::warehouse::{Journal, TableName, Warehouse};

/// One job on one date. Slots sort in the order of a clean build.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Slot {
    pub date: NaiveDate,
    pub job: usize,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Receipt {
    pub date: NaiveDate,
    /// The number on the files that it wrote.
    pub run: u64,
    /// The first run that had this SQL and these inputs. Readers are stale only if it changes.
    pub edition: u64,
    pub sql: u64,
    pub inputs: Vec<Reading>,
    pub outputs: Vec<Output>,
}

/// The part of a table that a run asked for, and what that part was then.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Reading {
    pub table: TableName,
    pub days: Vec<Span>,
    /// Whether it includes the partitions that have no date.
    pub undated: bool,
    pub stamp: Stamp,
}

/// Sums over what was read, kept apart by what a change in each means.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Stamp {
    /// The job's own output of earlier dates.
    #[serde(skip_serializing_if = "is_zero")]
    pub own: u64,
    /// Other jobs' output, and files of the days up to the business date.
    #[serde(skip_serializing_if = "is_zero")]
    pub dated: u64,
    /// MySQL's rows of those days. More of them is a late commit; the same number, an update.
    #[serde(skip_serializing_if = "is_zero")]
    pub rows: u64,
    /// Whatever only shows today's state.
    #[serde(skip_serializing_if = "is_zero")]
    pub current: u64,
}

fn is_zero(sum: &u64) -> bool {
    *sum == 0
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Output {
    pub table: TableName,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overwritten: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub appended: Vec<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// Every date from `since` on is owed. The tables tell the job from another project's of the same name.
    Begun {
        since: NaiveDate,
        tables: BTreeSet<TableName>,
    },
    /// Tried or partly published, and to be run again.
    Unfinished(NaiveDate),
    /// Its input can never arrive, so it is tried again only on request.
    GivenUp(NaiveDate),
    Built(Receipt),
}

pub struct JobLog {
    journal: Journal,
    pub since: NaiveDate,
    /// Every table that the job has ever written.
    pub tables: BTreeSet<TableName>,
    pub receipts: BTreeMap<NaiveDate, Receipt>,
    pub unfinished: BTreeSet<NaiveDate>,
    pub given_up: BTreeSet<NaiveDate>,
    pub is_new: bool,
    /// Whether the journal is missing, cut short, or mostly outdated.
    needs_rewrite: bool,
}

impl JobLog {
    /// A job that has never run is owed from `since` on.
    pub fn open(warehouse: &Warehouse, job: &Job, since: NaiveDate) -> Result<Self> {
        let (existing, next) = warehouse.journals(&job.name);
        let blank = |journal| Self {
            journal,
            since,
            tables: BTreeSet::new(),
            receipts: BTreeMap::new(),
            unfinished: BTreeSet::new(),
            given_up: BTreeSet::new(),
            is_new: true,
            needs_rewrite: true,
        };
        let writes = &job.tables.writes;
        for journal in existing {
            let (records, is_cut) = journal.read::<Record>()?;
            let (mut log, count) = (Self { is_new: false, ..blank(journal) }, records.len());
            records.into_iter().for_each(|record| log.apply(record));
            if log.tables == *writes || !log.tables.is_disjoint(writes) {
                log.needs_rewrite = is_cut || count > 3 * log.receipts.len() + log.unfinished.len() + 100;
                log.tables.extend(writes.iter().cloned());
                return Ok(log);
            }
        }
        Ok(Self { tables: writes.clone(), ..blank(next) })
    }

    /// Makes the journal fit to be added to.
    pub fn prepare(&mut self) -> Result<()> {
        if self.needs_rewrite {
            let begun = [Record::Begun { since: self.since, tables: self.tables.clone() }].into_iter();
            let records = begun
                .chain(self.receipts.values().cloned().map(Record::Built))
                .chain(self.unfinished.iter().copied().map(Record::Unfinished))
                .chain(self.given_up.iter().copied().map(Record::GivenUp));
            self.journal.rewrite(records)?;
            self.needs_rewrite = false;
        }
        Ok(())
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Takes in a record that is in the journal, or that a dry run imagines there.
    pub fn apply(&mut self, record: Record) {
        match record {
            Record::Begun { since, tables } => (self.since, self.tables) = (since, tables),
            Record::Unfinished(date) => {
                self.given_up.remove(&date);
                self.unfinished.insert(date);
            }
            Record::GivenUp(date) => {
                self.unfinished.remove(&date);
                self.given_up.insert(date);
            }
            Record::Built(receipt) => {
                self.unfinished.remove(&receipt.date);
                self.given_up.remove(&receipt.date);
                for output in &receipt.outputs {
                    if !self.tables.contains(&output.table) {
                        self.tables.insert(output.table.clone());
                    }
                }
                self.receipts.insert(receipt.date, receipt);
            }
        }
    }

    pub fn is_built(&self, date: NaiveDate) -> bool {
        self.receipts.contains_key(&date) && !self.unfinished.contains(&date)
    }

    pub fn is_owed(&self, date: NaiveDate) -> bool {
        self.unfinished.contains(&date)
            || (date >= self.since && !self.receipts.contains_key(&date) && !self.given_up.contains(&date))
    }
}
