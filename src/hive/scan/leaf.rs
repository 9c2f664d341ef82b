//! The physical plan's node for any source of batches.

use std::fmt;
use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchOptions};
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
use crate::warehouse::Batches;

type Stream = BoxStream<'static, Result<RecordBatch>>;
type Open = Box<dyn Fn(usize, Arc<TaskContext>) -> Result<Stream> + Send + Sync>;

pub struct Leaf {
    label: String,
    properties: Arc<PlanProperties>,
    open: Open,
    pub statistics: Statistics,
    /// The size of the files behind it.
    pub bytes: u64,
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
        Self { label, properties: Arc::new(properties), open: Box::new(open), statistics, bytes: 0 }
    }
}

pub fn external(error: Error) -> DataFusionError {
    DataFusionError::External(Box::new(error))
}

/// Files are local and decoding is the work, so they are read on the thread that wants the rows.
/// Batches are cut to the size that the operators have memory for.
pub fn blocking(batches: Batches, context: &TaskContext) -> Stream {
    let size = context.session_config().batch_size();
    let cut = move |batch: crate::error::Result<RecordBatch>| match batch {
        Ok(batch) => {
            let rows = batch.num_rows();
            (0..rows).step_by(size).map(|start| Ok(batch.slice(start, size.min(rows - start)))).collect()
        }
        Err(error) => vec![Err(external(error))],
    };
    stream::iter(batches.flat_map(cut)).boxed()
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
