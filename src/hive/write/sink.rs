//! Hands one thread's rows to the table's temporary partition.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch};

use super::{Spec, text};
use crate::error::Result;
use crate::hive::engine::Sink;
use crate::warehouse::{Definition, Format, PartitionWriter, Pieces, Routing, Stage};

pub struct StageSink {
    stage: Arc<Stage>,
    writer: PartitionWriter,
    spec: Spec,
    definition: Arc<Definition>,
}

impl StageSink {
    pub fn new(stage: &Arc<Stage>, definition: &Arc<Definition>, spec: &Spec, memory: usize) -> Self {
        Self {
            stage: Arc::clone(stage),
            writer: stage.writer(memory),
            spec: spec.clone(),
            definition: Arc::clone(definition),
        }
    }

    fn route(&self, dynamic: &[ArrayRef], rows: usize) -> Result<Routing> {
        if let Some(path) = self.spec.path() {
            return Ok(Routing::One(path));
        }
        let mut levels: Vec<_> = dynamic.iter().map(|values| values.as_string::<i32>().iter()).collect();
        let (mut partitions, mut of_row, mut known) = (Vec::new(), Vec::with_capacity(rows), HashMap::new());
        let (mut values, mut previous) = (Vec::new(), Vec::new());
        for _ in 0..rows {
            values.clear();
            values.extend(levels.iter_mut().map(|level| level.next().flatten()));
            let partition = match of_row.last().filter(|_| values == previous).or_else(|| known.get(&values)) {
                Some(partition) => *partition,
                None => {
                    // NULL and the empty string share a path.
                    let path = self.spec.path_with(values.iter().copied());
                    let is_default = path.contains(crate::warehouse::DEFAULT_PARTITION);
                    let position = is_default.then(|| partitions.iter().position(|other| *other == path)).flatten();
                    let position = position.unwrap_or_else(|| {
                        partitions.push(path);
                        partitions.len() - 1
                    });
                    known.insert(values.clone(), position as u32);
                    position as u32
                }
            };
            of_row.push(partition);
            std::mem::swap(&mut values, &mut previous);
        }
        Ok(Routing::Many { partitions, of_row })
    }
}

impl Sink for StageSink {
    type Output = Pieces;

    fn write(&mut self, batch: RecordBatch) -> Result<()> {
        let definition = &self.definition;
        let (stored, dynamic) = batch.columns().split_at(definition.columns.len());
        let stored = stored.iter().zip(&definition.columns).map(|(values, column)| {
            let values = match (&definition.format, &definition.loads) {
                (Format::Text(format), _) => text::cells(values, &column.kind, format),
                (_, Some(Format::Text(format))) => text::read_back(values, &column.kind, format),
                _ => Ok(Arc::clone(values)),
            };
            values.map_err(|error| error.within(format!("column {}", column.name)))
        });
        let stored = stored.collect::<Result<Vec<_>>>()?;
        let routing = self.route(dynamic, batch.num_rows())?;
        self.writer.write(&RecordBatch::try_new(Arc::clone(self.stage.schema()), stored)?, &routing)
    }

    fn finish(self) -> Result<Pieces> {
        self.writer.finish()
    }
}
