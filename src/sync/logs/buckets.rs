//! One thread's rows, held by day and written in the order that they came, so that each log's can be found again.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow::array::RecordBatch;
use chrono::NaiveDate;

use super::ledger::{self, Span};
use super::pack::Part;
use crate::error::Result;
use crate::source::files::{Row, RowBuilder};
use crate::warehouse::{Stage, partition_path};

const BATCH_BYTES: usize = 1 << 20;

struct Bucket {
    builder: RowBuilder,
    batches: Vec<RecordBatch>,
    spans: Vec<Span>,
    bytes: usize,
    /// The part of `bytes` that is in finished batches.
    batched: usize,
}

pub struct Buckets<'a> {
    stage: &'a Arc<Stage>,
    memory: usize,
    days: BTreeMap<NaiveDate, Bucket>,
    bytes: usize,
    written: Vec<(String, Part)>,
}

impl<'a> Buckets<'a> {
    pub fn new(stage: &'a Arc<Stage>, memory: usize) -> Self {
        Self { stage, memory, days: BTreeMap::new(), bytes: 0, written: Vec::new() }
    }

    pub fn push(&mut self, day: NaiveDate, row: &Row, span: Span, text_bytes: usize) -> Result<()> {
        let schema = self.stage.schema();
        let bucket = self.days.entry(day).or_insert_with(|| Bucket {
            builder: RowBuilder::new(Arc::clone(schema)),
            batches: Vec::new(),
            spans: Vec::new(),
            bytes: 0,
            batched: 0,
        });
        bucket.builder.push(row);
        ledger::extend(&mut bucket.spans, span);
        let bytes = text_bytes + 8 * schema.fields().len();
        bucket.bytes += bytes;
        self.bytes += bytes;
        if bucket.bytes - bucket.batched >= BATCH_BYTES {
            bucket.batches.push(bucket.builder.finish()?);
            bucket.batched = bucket.bytes;
        }
        // A builder may have room for twice what it holds, and the encoder needs some too.
        if self.bytes * 3 > self.memory {
            let largest = self.days.iter().max_by_key(|(_, bucket)| bucket.bytes).map_or(day, |(day, _)| *day);
            self.write(largest)?;
        }
        Ok(())
    }

    /// The files, each with its partition.
    pub fn finish(mut self) -> Result<Vec<(String, Part)>> {
        while let Some(day) = self.days.keys().next().copied() {
            self.write(day)?;
        }
        Ok(self.written)
    }

    fn write(&mut self, day: NaiveDate) -> Result<()> {
        let Some(mut bucket) = self.days.remove(&day) else { return Ok(()) };
        self.bytes -= bucket.bytes;
        let (value, columns) = (day.to_string(), &self.stage.definition().partition_columns);
        let partition = partition_path(columns.iter().map(|column| (column.name.as_str(), Some(value.as_str()))));
        let batches = bucket.batches.into_iter().map(Ok).chain([bucket.builder.finish()]);
        let files = self.stage.write(&partition, batches, self.memory)?;
        self.written.extend(Part::share_out(files, bucket.spans).into_iter().map(|part| (partition.clone(), part)));
        Ok(())
    }
}
