//! Joins a partition's small files.

use std::fs::File;
use std::sync::Arc;

use super::Stage;
use crate::error::{AtPath, Error, Result};
use crate::warehouse::{Batches, DataFile, Format, parquet};

/// Files below this size are joined, into files of up to `JOINED_BYTES`.
const SMALL_BYTES: u64 = 16 << 20;
const JOINED_BYTES: u64 = 128 << 20;
/// Fewer rows than this make a poor row group, so they are encoded again with their neighbours.
const ROW_GROUP_ROWS: u64 = 2048;

impl Stage {
    /// Returns files with the same rows, of which at most one is small.
    pub fn compact(self: &Arc<Self>, partition: &str, files: Vec<DataFile>, memory: usize) -> Result<Vec<DataFile>> {
        let (small, mut done): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| file.bytes < SMALL_BYTES);
        let mut bytes = 0;
        let fits = |_: &DataFile, next: &DataFile| {
            bytes = if bytes + next.bytes > JOINED_BYTES { 0 } else { bytes + next.bytes };
            bytes > 0
        };
        for group in small.chunk_by(fits) {
            done.extend(self.join(partition, group, memory)?);
        }
        Ok(done)
    }

    /// Encodes the files' rows again, under the current definition.
    pub fn rewrite(self: &Arc<Self>, partition: &str, files: &[DataFile], memory: usize) -> Result<Vec<DataFile>> {
        let columns: Vec<usize> = (0..self.definition.columns.len()).collect();
        let batches = files.iter().flat_map(|file| {
            self.read(file, &columns).unwrap_or_else(|error| Box::new(std::iter::once(Err(error))) as Batches)
        });
        self.write(partition, batches, memory)
    }

    fn join(self: &Arc<Self>, partition: &str, files: &[DataFile], memory: usize) -> Result<Vec<DataFile>> {
        if files.len() < 2 {
            return Ok(files.to_vec());
        }
        if self.definition.format != Format::Parquet {
            return self.rewrite(partition, files, memory);
        }
        let schema = parquet::stored_schema(&self.schema).map_err(Error::failed)?;
        let (mut copied, mut scraps) = (Vec::new(), Vec::new());
        for file in files {
            let (path, opened) = self.find(file)?;
            let footer = parquet::footer(&opened).at(&path)?;
            let sound = footer.file_metadata().schema_descr().columns() == schema.columns()
                && file.rows >= ROW_GROUP_ROWS * footer.num_row_groups() as u64;
            if sound { &mut copied } else { &mut scraps }.push(file.clone());
        }
        copied.extend(self.rewrite(partition, &scraps, memory)?);
        if copied.len() < 2 {
            return Ok(copied);
        }
        let (path, mut joined) = self.next_file(partition);
        let parts = copied.iter().map(|file| self.find(file).map(|(_, opened)| opened));
        joined.rows = parquet::concatenate(parts, &schema, File::create_new(&path).at(&path)?).at(&path)?;
        joined.bytes = path.metadata().at(&path)?.len();
        let ranges = copied.iter().map(|file| file.key_range);
        joined.key_range = ranges.reduce(|a, b| a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)))).flatten();
        self.sync_later(&joined);
        Ok(vec![joined])
    }
}
