//! `row_number`, `rank` and `dense_rank` over sorted rows, a batch at a time.
//!
//! Scripts number millions of tiny partitions to pick one row of each. DataFusion's window operator
//! keeps a state for every partition, which then costs more than the sort before it.

use std::fmt;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, UInt64Array};
use arrow::compute::{concat, partition};
use datafusion::common::Result;
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_expr::window::{StandardWindowExpr, WindowExpr};
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::windows::{BoundedWindowAggExec, WindowUDFExpr};
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, InputOrderMode, PlanProperties};
use futures::StreamExt;

const FUNCTIONS: [&str; 3] = ["row_number", "rank", "dense_rank"];

/// Runs last, once the rows' distribution and order are settled.
#[derive(Debug)]
pub struct FastRanking;

impl PhysicalOptimizerRule for FastRanking {
    fn optimize(&self, plan: Arc<dyn ExecutionPlan>, _: &ConfigOptions) -> Result<Arc<dyn ExecutionPlan>> {
        let replace = |node: Arc<dyn ExecutionPlan>| {
            let ranking = node.downcast_ref().and_then(Ranking::replacing);
            Ok(ranking.map_or(Transformed::no(node), |ranking| Transformed::yes(Arc::new(ranking) as _)))
        };
        Ok(plan.transform_up(replace)?.data)
    }

    fn name(&self) -> &str {
        "fast_ranking"
    }

    fn schema_check(&self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
struct Ranking {
    input: Arc<dyn ExecutionPlan>,
    properties: Arc<PlanProperties>,
    partition_by: Vec<Arc<dyn PhysicalExpr>>,
    order_by: Vec<Arc<dyn PhysicalExpr>>,
    /// Positions in `FUNCTIONS`.
    functions: Vec<usize>,
}

impl Ranking {
    fn replacing(window: &BoundedWindowAggExec) -> Option<Self> {
        let first = window.window_expr().first().filter(|_| window.input_order_mode == InputOrderMode::Sorted)?;
        let function = |expr: &Arc<dyn WindowExpr>| {
            let standard = expr.as_any().downcast_ref::<StandardWindowExpr>()?.get_standard_func_expr();
            let name = standard.as_any().downcast_ref::<WindowUDFExpr>()?.fun().name();
            let is_alike = expr.partition_by() == first.partition_by() && expr.order_by() == first.order_by();
            FUNCTIONS.iter().position(|known| *known == name && is_alike)
        };
        let functions: Vec<usize> = window.window_expr().iter().map(function).collect::<Option<_>>()?;
        let sees_ties = functions.iter().any(|function| *function > 0);
        Some(Self {
            input: Arc::clone(window.input()),
            properties: Arc::clone(window.properties()),
            partition_by: first.partition_by().to_vec(),
            order_by: first.order_by().iter().filter(|_| sees_ties).map(|key| Arc::clone(&key.expr)).collect(),
            functions,
        })
    }
}

/// Finds the rows whose keys differ from those of the row before, across batches.
struct Changes {
    keys: Vec<Arc<dyn PhysicalExpr>>,
    last: Vec<ArrayRef>,
}

impl Changes {
    fn next(&mut self, batch: &RecordBatch) -> Result<Vec<bool>> {
        let (rows, carried) = (batch.num_rows(), usize::from(!self.last.is_empty()));
        let columns = self.keys.iter().enumerate().map(|(position, key)| {
            let values = key.evaluate(batch)?.into_array(rows)?;
            Ok(self.last.get(position).map_or(Ok(Arc::clone(&values)), |last| concat(&[last, &values]))?)
        });
        let columns = columns.collect::<Result<Vec<ArrayRef>>>()?;
        let mut changes = vec![false; rows];
        if rows > 0 && !columns.is_empty() {
            partition(&columns)?.ranges().iter().skip(1).for_each(|range| changes[range.start - carried] = true);
            self.last = columns.iter().map(|values| values.slice(values.len() - 1, 1)).collect();
        }
        Ok(changes)
    }
}

impl ExecutionPlan for Ranking {
    fn name(&self) -> &str {
        "Ranking"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        vec![&self.input]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(self: Arc<Self>, mut children: Vec<Arc<dyn ExecutionPlan>>) -> Result<Arc<dyn ExecutionPlan>> {
        let input = children.pop().unwrap_or_else(|| Arc::clone(&self.input));
        Ok(Arc::new(Self { input, ..Arc::unwrap_or_clone(self) }))
    }

    fn execute(&self, part: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let [mut partitions, mut peers] =
            [&self.partition_by, &self.order_by].map(|keys| Changes { keys: keys.clone(), last: Vec::new() });
        let (schema, functions, mut ranks) = (self.schema(), self.functions.clone(), [0u64; FUNCTIONS.len()]);
        let batches = self.input.execute(part, context)?.map(move |batch| {
            let batch = batch?;
            let step = |(new_partition, new_peers): (bool, bool)| {
                let [number, rank, dense] = ranks;
                ranks = match (new_partition || number == 0, new_peers) {
                    (true, _) => [1, 1, 1],
                    (false, true) => [number + 1, number + 1, dense + 1],
                    (false, false) => [number + 1, rank, dense],
                };
                ranks
            };
            let rows: Vec<_> = partitions.next(&batch)?.into_iter().zip(peers.next(&batch)?).map(step).collect();
            let column =
                |function: &usize| Arc::new(UInt64Array::from_iter_values(rows.iter().map(|row| row[*function]))) as _;
            let columns = batch.columns().iter().cloned().chain(functions.iter().map(column)).collect();
            Ok(RecordBatch::try_new(Arc::clone(&schema), columns)?)
        });
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), batches)))
    }
}

impl DisplayAs for Ranking {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Ranking: {}",
            self.functions.iter().map(|function| FUNCTIONS[*function]).collect::<Vec<_>>().join(", ")
        )
    }
}
