//! How Hive prints a query that it answers without running a job.

use arrow::datatypes::DataType;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{Column, Result, ScalarValue};
use datafusion::logical_expr::{Expr, LogicalPlan, Projection};

use super::decimal::Decimal;
use super::{constant, number};

/// Drops the padding from constant decimals, if the plan only reads, filters and projects.
pub fn fetched(plan: LogicalPlan) -> Result<LogicalPlan> {
    use LogicalPlan::{EmptyRelation, Filter, Limit, SubqueryAlias, TableScan};
    let needs_job = |node: &LogicalPlan| {
        let reads = matches!(node, TableScan(_) | EmptyRelation(_) | SubqueryAlias(_));
        Ok(!reads && !matches!(node, LogicalPlan::Projection(_) | Filter(_) | Limit(_)))
    };
    let has_decimals = plan.schema().fields().iter().any(|field| field.data_type().is_decimal());
    if !has_decimals || plan.exists(needs_job)? {
        return Ok(plan);
    }
    let mut columns = Vec::new();
    for (qualifier, field) in plan.schema().iter() {
        let column = Expr::Column(Column::from((qualifier, field)));
        let value = match field.data_type() {
            DataType::Decimal128(..) => constant(&definition(column.clone(), &plan)?)?,
            _ => None,
        };
        let trimmed = match value {
            Some(ScalarValue::Decimal128(Some(digits), _, scale)) => {
                number::decimal_constant(Decimal::new(digits, scale))
            }
            _ => None,
        };
        columns.push(
            trimmed
                .map_or(column, |value| Expr::Literal(value, None).alias_qualified(qualifier.cloned(), field.name())),
        );
    }
    Projection::try_new(columns, plan.into()).map(LogicalPlan::Projection)
}

/// The expression with each column that the plan computes as a constant replaced by its value.
fn definition(expr: Expr, plan: &LogicalPlan) -> Result<Expr> {
    let Some(input) = plan.inputs().first().copied() else {
        return Ok(expr);
    };
    let replaced = expr.transform_up(|part| {
        let position = part.try_as_col().and_then(|column| plan.schema().maybe_index_of_column(column));
        let source = match (plan, position) {
            (LogicalPlan::Projection(projection), Some(n)) => projection.expr.get(n).cloned(),
            (_, Some(n)) => input.schema().iter().nth(n).map(Expr::from),
            (_, None) => None,
        };
        let value = match source {
            Some(source) => constant(&definition(source.unalias(), input)?)?,
            None => None,
        };
        Ok(value.map_or(Transformed::no(part), |value| Transformed::yes(Expr::Literal(value, None))))
    })?;
    Ok(replaced.data)
}
