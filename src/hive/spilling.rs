//! Turns hash joins, which must fit in memory, into sort-merge joins, which spill.

use std::sync::Arc;

use arrow::compute::SortOptions;
use datafusion::common::Result;
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::joins::{HashJoinExec, SortMergeJoinExec};

/// Runs first, so that later rules add the sorts. DataFusion's own setting has no effect on a single thread.
#[derive(Debug)]
pub struct SpillingJoins;

impl PhysicalOptimizerRule for SpillingJoins {
    fn optimize(&self, plan: Arc<dyn ExecutionPlan>, _: &ConfigOptions) -> Result<Arc<dyn ExecutionPlan>> {
        let replace = |node: Arc<dyn ExecutionPlan>| {
            // Only a hash join knows NOT IN's rule for NULLs.
            let join = node.downcast_ref::<HashJoinExec>().filter(|join| !join.null_aware && join.projection.is_none());
            let Some(HashJoinExec { left, right, on, filter, join_type, null_equality, .. }) = join else {
                return Ok(Transformed::no(node));
            };
            let (left, right, order) = (Arc::clone(left), Arc::clone(right), vec![SortOptions::default(); on.len()]);
            let merge =
                SortMergeJoinExec::try_new(left, right, on.clone(), filter.clone(), *join_type, order, *null_equality)?;
            Ok(Transformed::yes(Arc::new(merge) as _))
        };
        Ok(plan.transform_up(replace)?.data)
    }

    fn name(&self) -> &str {
        "spilling_joins"
    }

    fn schema_check(&self) -> bool {
        true
    }
}
