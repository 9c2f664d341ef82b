//! UNION, INTERSECT and EXCEPT.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::functions::core::expr_fn::least;
use datafusion::functions_aggregate::sum::sum;
use datafusion::functions_nested::range::range;
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder, Union, lit};

use super::select::distinct;
use super::table_function::unnest;
use super::{Named, Planner, Relation, column, extend, project};
use crate::hive::expr;
use crate::hive::refusal::{Locate, Refusal, Result};
use crate::hive::syntax::ast::{Body, Ending, SetOperator, SetStep};

fn union(plans: Vec<LogicalPlan>) -> Result<LogicalPlan> {
    match <[LogicalPlan; 1]>::try_from(plans) {
        Ok([only]) => Ok(only),
        Err(plans) => {
            Ok(LogicalPlan::Union(Union::try_new_with_loose_types(plans.into_iter().map(Arc::new).collect())?))
        }
    }
}

impl Planner<'_> {
    pub(super) fn set(&mut self, first: &Body, steps: &[SetStep]) -> Result<Relation> {
        let first = self.body(first, &Ending::default())?;
        let names: Vec<String> = first.columns.iter().map(|named| self.fresh(&named.name)).collect();
        let rename = |(named, name): (&Named, &String)| Named { table: None, value: column(name), ..named.clone() };
        let mut columns: Vec<Named> = first.columns.iter().zip(&names).map(rename).collect();
        let mut types = first.types()?;
        // A run of unions stays one flat node for as long as the types hold.
        let mut run = vec![self.convert(first.plan, &types, &names)?];
        let depth = self.depth;
        for (position, step) in steps.iter().enumerate() {
            let right = self.body(&step.right, &Ending::default())?;
            let common = common_types(&types, &right.types()?).at(step.at)?;
            for (named, other) in columns.iter_mut().zip(&right.columns) {
                named.declared.take_if(|declared| Some(&*declared) != other.declared.as_ref());
            }
            if common != types {
                run = vec![self.convert(union(run)?, &common, &names)?];
                types = common;
            }
            let right = self.convert(right.plan, &types, &names)?;
            if step.operator != SetOperator::Union {
                self.descend(step.at)?;
                run = vec![self.compare(union(run)?, right, step, &names)?];
                continue;
            }
            run.push(right);
            let next_is_alike = steps.get(position + 1).is_some_and(|next| next.operator == step.operator && !next.all);
            if !step.all && !next_is_alike {
                self.descend(step.at)?;
                run = vec![distinct(union(run)?)?];
            }
        }
        self.depth = depth;
        Ok(Relation { plan: union(run)?, columns })
    }

    fn convert(&self, plan: LogicalPlan, types: &[DataType], names: &[String]) -> Result<LogicalPlan> {
        let columns = plan.schema().columns().into_iter().zip(types.iter().zip(names));
        let values = columns.map(|(value, (target, name))| {
            Ok(expr::cast(Expr::Column(value), target, plan.schema(), self.context)?.alias(name))
        });
        let values = values.collect::<Result<_>>()?;
        project(plan, values)
    }

    /// Counts each row on both sides. Unlike a join, that treats NULLs as equal, keeps multiplicities, and spills.
    fn compare(
        &mut self,
        left: LogicalPlan,
        right: LogicalPlan,
        step: &SetStep,
        names: &[String],
    ) -> Result<LogicalPlan> {
        let [in_left, in_right, lefts, rights, copies] =
            ["left", "right", "lefts", "rights", "copies"].map(|stem| self.fresh(stem));
        let tag = |plan, left: i64| extend(plan, vec![lit(left).alias(&in_left), lit(1 - left).alias(&in_right)]);
        let keys: Vec<Expr> = names.iter().map(|name| column(name)).collect();
        let counts = [sum(column(&in_left)).alias(&lefts), sum(column(&in_right)).alias(&rights)];
        let counted =
            LogicalPlanBuilder::new(union(vec![tag(left, 1)?, tag(right, 0)?])?).aggregate(keys.clone(), counts)?;
        let (lefts, rights) = (column(&lefts), column(&rights));
        let times = match step.operator {
            SetOperator::Intersect => least(vec![lefts, rights]),
            _ if step.all => lefts - rights,
            _ => lit(1i64) - rights,
        };
        let mut plan = counted.filter(times.clone().gt(lit(0i64)))?.build()?;
        if step.all {
            plan = unnest(extend(plan, vec![range(lit(0i64), times, lit(1i64)).alias(&copies)])?, &[copies], false)?;
        }
        project(plan, keys)
    }
}

fn common_types(left: &[DataType], right: &[DataType]) -> Result<Vec<DataType>> {
    if left.len() != right.len() {
        return Err(Refusal::new(format!(
            "the left side has {} columns and the right side {}",
            left.len(),
            right.len()
        )));
    }
    let common = left.iter().zip(right).zip(1..).map(|((left, right), position)| {
        expr::union_type(left, right).ok_or_else(|| {
            let (left, right) = (expr::type_name(left), expr::type_name(right));
            Refusal::new(format!("column {position} is {left} on the left and {right} on the right"))
                .hint("CAST one of them")
        })
    });
    common.collect()
}
