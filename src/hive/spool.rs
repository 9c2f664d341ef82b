//! Rows that wait for their reader: in memory while they are few, then in a file that has no name.

use std::fs::File;
use std::io::{BufWriter, Seek};

use arrow::array::RecordBatch;
use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;

use super::engine::Sink;
use crate::error::{AtPath, Result};
use crate::warehouse::Batches;

const HELD_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Spool {
    held: Vec<RecordBatch>,
    held_bytes: usize,
    overflow: Option<StreamWriter<BufWriter<File>>>,
}

impl Sink for Spool {
    type Output = Spooled;

    fn write(&mut self, batch: RecordBatch) -> Result<()> {
        self.held_bytes = self.held_bytes.saturating_add(batch.get_array_memory_size());
        let writer = match &mut self.overflow {
            Some(writer) => writer,
            None if self.held_bytes <= HELD_BYTES => {
                self.held.push(batch);
                return Ok(());
            }
            none => {
                let file = tempfile::tempfile().at(&std::env::temp_dir())?;
                none.insert(StreamWriter::try_new_buffered(file, batch.schema_ref())?)
            }
        };
        writer.write(&batch).at(&std::env::temp_dir())
    }

    fn finish(self) -> Result<Spooled> {
        let close = |writer: StreamWriter<BufWriter<File>>| writer.into_inner()?.into_inner().at(&std::env::temp_dir());
        Ok(Spooled { held: self.held, overflow: self.overflow.map(close).transpose()? })
    }
}

#[derive(Debug)]
pub struct Spooled {
    held: Vec<RecordBatch>,
    overflow: Option<File>,
}

impl From<RecordBatch> for Spooled {
    fn from(batch: RecordBatch) -> Self {
        Self { held: vec![batch], overflow: None }
    }
}

impl Spooled {
    /// Readers share the file's position, so one must end before the next starts.
    pub fn read(&self) -> Result<Batches> {
        let reopen = |mut file: &File| -> Result<_> {
            let file = file.rewind().and_then(|()| file.try_clone()).at(&std::env::temp_dir())?;
            Ok(StreamReader::try_new_buffered(file, None)?)
        };
        let overflow = self.overflow.as_ref().map(reopen).transpose()?.into_iter().flatten();
        Ok(Box::new(self.held.clone().into_iter().map(Ok).chain(overflow.map(|batch| Ok(batch?)))))
    }
}
