//! The jobs' part of the commit log: for each job, a file with one JSON record a line.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::layout::META;
use super::name::escape_name;
use super::{Warehouse, disk};
use crate::error::{AtPath, Result};

#[derive(Clone, Debug)]
pub struct Journal {
    path: PathBuf,
}

impl Warehouse {
    /// The journals of the jobs of this name, which several projects may each have, and a place for one more.
    pub fn journals(&self, job: &str) -> (Vec<Journal>, Journal) {
        let dir = self.root.join(META).join("jobs").join(escape_name(job));
        let journal = |number: usize| Journal { path: dir.join(format!("{number}.jsonl")) };
        let existing: Vec<Journal> = (1..).map(journal).take_while(|journal| journal.path.exists()).collect();
        let next = journal(existing.len() + 1);
        (existing, next)
    }

    /// Waits for any other run of jobs. Journals are written only under this lock.
    pub fn lock_jobs(&self) -> Result<File> {
        let path = self.root.join(META).join("locks").join("jobs");
        disk::lock(&path, || log::info!("waiting for another `daylake run` to finish"))
    }

    pub fn history_path(&self) -> PathBuf {
        self.root.join(META).join("history.sqlite")
    }
}

impl Journal {
    /// The records, and whether a crash cut the last one short. Such a journal must be rewritten before it grows.
    pub fn read<T: DeserializeOwned>(&self) -> Result<(Vec<T>, bool)> {
        let bytes = fs::read(&self.path).at(&self.path)?;
        let whole = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let records = serde_json::Deserializer::from_slice(&bytes[..whole]).into_iter();
        Ok((records.collect::<Result<_, _>>().at(&self.path)?, whole < bytes.len()))
    }

    pub fn append(&self, record: &impl Serialize) -> Result<()> {
        let mut file = File::options().append(true).open(&self.path).at(&self.path)?;
        file.write_all(&self.line(record)?).and_then(|()| file.sync_data()).at(&self.path)
    }

    pub fn rewrite<T: Serialize>(&self, records: impl Iterator<Item = T>) -> Result<()> {
        let lines = records.map(|record| self.line(&record)).collect::<Result<Vec<_>>>()?;
        disk::write(&self.path, &lines.concat())
    }

    fn line(&self, record: &impl Serialize) -> Result<Vec<u8>> {
        let mut line = serde_json::to_vec(record).at(&self.path)?;
        line.push(b'\n');
        Ok(line)
    }
}
