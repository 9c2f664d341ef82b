//! The physical plan's node for any source of batches.

use std::fmt;
use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchOptions, UInt64Array};
use arrow::compute::take_record_batch;
use arrow::datatypes::SchemaRef;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{Result, Statistics};
use datafusion::error::DataFusionError;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::{EquivalenceProperties, PhysicalExpr};
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::statistics::StatisticsArgs;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties};
use futures::stream::{self, BoxStream, StreamExt};

use crate::error::Error;
use crate::hive::engine::BATCH_ROWS;
use crate::warehouse::{Batches, DataFile, Share, Table};

type Stream = BoxStream<'static, Result<RecordBatch>>;
type Open = Box<dyn Fn(usize, Arc<TaskContext>) -> Result<Stream> + Send + Sync>;

pub struct Leaf {
    label: String,
    properties: Arc<PlanProperties>,
    open: Open,
    pub statistics: Statistics,
    /// The size of the files behind it.
    pub bytes: u64,
    pub stored: Option<Stored>,
}

/// The Parquet files behind a scan, for a writer that would copy from them.
pub struct Stored {
    pub table: Table,
    /// The name of each of the scan's columns that is read exactly as it is stored.
    pub columns: Vec<Option<String>>,
    /// What each thread reads, in order.
    pub parts: Vec<Vec<(DataFile, Share)>>,
}

pub fn stored(plan: &Arc<dyn ExecutionPlan>) -> Option<&Stored> {
    plan.downcast_ref::<Leaf>()?.stored.as_ref()
}

impl Leaf {
    /// `open` gives the batches of one of the `parts`.
    pub fn new(
        label: String,
        schema: SchemaRef,
        parts: usize,
        open: impl Fn(usize, Arc<TaskContext>) -> Result<Stream> + Send + Sync + 'static,
    ) -> Self {
        let statistics = Statistics::new_unknown(&schema);
        let (equivalences, parts) = (EquivalenceProperties::new(schema), Partitioning::UnknownPartitioning(parts));
        let properties = PlanProperties::new(equivalences, parts, EmissionType::Incremental, Boundedness::Bounded);
        Self { label, properties: Arc::new(properties), open: Box::new(open), statistics, bytes: 0, stored: None }
    }
}

pub fn external(error: Error) -> DataFusionError {
    DataFusionError::External(Box::new(error))
}

/// Files are local and decoding is the work, so they are read on the thread that wants the rows.
pub fn blocking(batches: Batches, context: &TaskContext) -> Stream {
    let size = context.session_config().batch_size();
    let cut = move |batch: crate::error::Result<RecordBatch>| match batch {
        Ok(batch) => cut(&batch, size),
        Err(error) => vec![Err(external(error))],
    };
    stream::iter(batches.flat_map(cut)).boxed()
}

/// When memory is short, pieces are copied out, since an operator is charged for all that a slice keeps alive.
fn cut(batch: &RecordBatch, size: usize) -> Vec<Result<RecordBatch>> {
    const NARROW_ROW_BYTES: usize = 128;
    let (rows, is_tight) = (batch.num_rows(), size < BATCH_ROWS && batch.num_columns() > 0);
    let row_bytes = if is_tight { batch.get_array_memory_size() / rows.max(1) } else { 0 };
    let size = (size * NARROW_ROW_BYTES / row_bytes.max(NARROW_ROW_BYTES)).max(1);
    let piece = |start: usize| {
        let end = rows.min(start + size);
        Ok(match is_tight {
            true => take_record_batch(batch, &UInt64Array::from_iter_values(start as u64..end as u64))?,
            false => batch.slice(start, end - start),
        })
    };
    (0..rows).step_by(size).map(piece).collect()
}

pub fn input_bytes(plan: &Arc<dyn ExecutionPlan>) -> u64 {
    plan.downcast_ref::<Leaf>().map_or_else(|| plan.children().into_iter().map(input_bytes).sum(), |leaf| leaf.bytes)
}

impl fmt::Debug for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label)
    }
}

impl DisplayAs for Leaf {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label)
    }
}

impl ExecutionPlan for Leaf {
    fn name(&self) -> &str {
        "Scan"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        Vec::new()
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(self: Arc<Self>, _: Vec<Arc<dyn ExecutionPlan>>) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(self)
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let schema = self.schema();
        let batches = (self.open)(partition, context)?.map(move |batch| {
            let (_, columns, rows) = batch?.into_parts();
            let options = RecordBatchOptions::new().with_row_count(Some(rows));
            Ok(RecordBatch::try_new_with_options(Arc::clone(&schema), columns, &options)?)
        });
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), batches)))
    }

    fn statistics_from_inputs(&self, _: &[Arc<Statistics>], args: &StatisticsArgs) -> Result<Arc<Statistics>> {
        let is_whole = args.partition().is_none() || self.properties.partitioning.partition_count() == 1;
        Ok(Arc::new(if is_whole { self.statistics.clone() } else { Statistics::new_unknown(&self.schema()) }))
    }
}
