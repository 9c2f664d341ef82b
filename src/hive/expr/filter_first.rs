//! Keeps the select list from being computed on rows that `WHERE` drops.
//!
//! DataFusion moves a projection below a filter whenever it has fewer columns than its input.
//! `SELECT id, 10 DIV n ... WHERE id > 5` would then fail on a row that Hive never divides.

use std::sync::Arc;

use datafusion::common::Result;
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;
use datafusion::physical_optimizer::projection_pushdown::ProjectionPushdown;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::filter::FilterExec;
use datafusion::physical_plan::projection::{ProjectionExec, remove_unnecessary_projections};

type Rule = Arc<dyn PhysicalOptimizerRule + Send + Sync>;

/// DataFusion's rules, with that move left out.
pub fn physical_rules() -> Vec<Rule> {
    let replace = |rule: Rule| -> Rule {
        if rule.name() == ProjectionPushdown::new().name() { Arc::new(FilterFirst) } else { rule }
    };
    PhysicalOptimizer::new().rules.into_iter().map(replace).collect()
}

#[derive(Debug)]
struct FilterFirst;

fn computes_after_filter(projection: &ProjectionExec) -> bool {
    projection.input().is::<FilterExec>() && !projection.expr().iter().all(|item| item.expr.is::<Column>())
}

impl PhysicalOptimizerRule for FilterFirst {
    fn optimize(&self, plan: Arc<dyn ExecutionPlan>, _: &ConfigOptions) -> Result<Arc<dyn ExecutionPlan>> {
        plan.transform_down(|step| match step.downcast_ref().is_some_and(computes_after_filter) {
            true => Ok(Transformed::no(step)),
            false => remove_unnecessary_projections(step),
        })
        .data()
    }

    fn name(&self) -> &str {
        "FilterFirst"
    }

    fn schema_check(&self) -> bool {
        true
    }
}
