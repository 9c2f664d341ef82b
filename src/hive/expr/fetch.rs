//! How Hive prints a query that it answers without running a job.

use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{Result, ScalarValue};
use datafusion::logical_expr::{Expr, LogicalPlan, Projection};

use super::decimal::Decimal;
use super::{constant, number};

/// Drops the padding from constant decimals, if the plan only reads, filters and projects.
pub fn fetched(plan: LogicalPlan) -> Result<LogicalPlan> {
    let has_decimals = plan.schema().fields().iter().any(|field| field.data_type().is_decimal());
    let Some(constants) = has_decimals.then(|| constants(&plan)).flatten() else {
        return Ok(plan);
    };
    let columns = plan.schema().iter().zip(constants).map(|((qualifier, field), value)| match value {
        Some(ScalarValue::Decimal128(Some(digits), _, scale))
            if let Some(trimmed) = number::decimal_constant(Decimal::new(digits, scale)) =>
        {
            Expr::Literal(trimmed, None).alias_qualified(qualifier.cloned(), field.name())
        }
        _ => Expr::from((qualifier, field)),
    });
    Projection::try_new(columns.collect(), plan.into()).map(LogicalPlan::Projection)
}

/// The value of each column that has only one. `None` if the plan needs a job.
fn constants(plan: &LogicalPlan) -> Option<Vec<Option<ScalarValue>>> {
    match plan {
        LogicalPlan::TableScan(_) | LogicalPlan::EmptyRelation(_) => Some(vec![None; plan.schema().fields().len()]),
        LogicalPlan::Filter(_) | LogicalPlan::Limit(_) | LogicalPlan::SubqueryAlias(_) => {
            constants(plan.inputs().first()?)
        }
        LogicalPlan::Projection(Projection { expr, input, .. }) => {
            let below = constants(input)?;
            let known = |part: &Expr| below.get(input.schema().maybe_index_of_column(part.try_as_col()?)?)?.clone();
            let filled = |part| {
                Ok(known(&part).map_or(Transformed::no(part), |value| Transformed::yes(Expr::Literal(value, None))))
            };
            let value = |expr: &Expr| constant(&expr.clone().unalias().transform_up(filled).ok()?.data).ok()?;
            Some(expr.iter().map(value).collect())
        }
        _ => None,
    }
}
