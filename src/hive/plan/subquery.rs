//! Subqueries inside expressions.

use datafusion::common::Spans;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::functions_aggregate::expr_fn::bool_or;
use datafusion::logical_expr::expr::{Exists, InSubquery};
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan, LogicalPlanBuilder, Subquery, lit, when};

use super::bind::Binder;
use super::{Relation, column, project};
use crate::hive::expr;
use crate::hive::refusal::{Refusal, Result};
use crate::hive::scan::is_subquery;
use crate::hive::syntax::ast::{self, Query};

fn subquery(plan: LogicalPlan) -> Subquery {
    Subquery { outer_ref_columns: plan.all_out_ref_exprs(), subquery: plan.into(), spans: Spans::new() }
}

fn only_column(relation: &Relation, query: &Query) -> Result<Expr> {
    match relation.columns.as_slice() {
        [only] => Ok(only.value.clone()),
        columns => Err(Refusal::at(query.at, format!("this subquery must select one column, not {}", columns.len()))),
    }
}

impl Binder<'_, '_> {
    fn inner(&mut self, query: &Query) -> Result<Relation> {
        let mut scope = self.scope.clone();
        scope.schema = self.schema.clone().into();
        scope.columns.retain_mut(|named| self.grouped(named).map(|value| named.value = value).is_ok());
        let outer = self.planner.outer.replace(scope);
        let relation = self.planner.query(query);
        self.planner.outer = outer;
        relation
    }

    pub fn exists(&mut self, query: &Query) -> Result<Expr> {
        Ok(Expr::Exists(Exists::new(subquery(self.inner(query)?.plan), false)))
    }

    pub fn scalar_subquery(&mut self, query: &Query) -> Result<Expr> {
        let relation = self.inner(query)?;
        only_column(&relation, query)?;
        Ok(Expr::ScalarSubquery(subquery(relation.plan)))
    }

    pub fn in_subquery(&mut self, value: &ast::Expr, query: &Query, negated: bool) -> Result<Expr> {
        let (value, relation) = (self.bind(value)?, self.inner(query)?);
        let (member, schema, context) = (only_column(&relation, query)?, relation.plan.schema(), self.planner.context);
        let (left, right) = (value.get_type(&self.schema)?, member.get_type(schema)?);
        let common = expr::comparison_type(&left, &right).ok_or_else(|| {
            Refusal::new(format!("{} cannot be compared with {}", expr::type_name(&left), expr::type_name(&right)))
        })?;
        let name = self.planner.fresh("member");
        let member = expr::cast(member, &common, schema, context)?.alias(&name);
        let (value, members) =
            (expr::cast(value, &common, &self.schema, context)?, project(relation.plan, vec![member])?);
        if negated && is_plain(&value, &members)? {
            return self.not_in(value, members, column(&name));
        }
        Ok(Expr::InSubquery(InSubquery::new(value.into(), subquery(members), negated)))
    }

    /// NOT IN as an anti join and a look for NULLs. DataFusion's own join for it holds the outer rows in memory.
    fn not_in(&self, value: Expr, members: LogicalPlan, member: Expr) -> Result<Expr> {
        let outer = value.clone().transform_up(|node| match node {
            Expr::Column(column) => {
                let field = self.schema.qualified_field_from_column(&column)?.1.clone();
                Ok(Transformed::yes(Expr::OuterReferenceColumn(field, column)))
            }
            other => Ok(Transformed::no(other)),
        })?;
        let members = LogicalPlanBuilder::new(members);
        let equal = members.clone().filter(member.clone().eq(outer.data))?.build()?;
        // NULL when there is no member at all.
        let has_null = members.aggregate(Vec::<Expr>::new(), [bool_or(member.is_null())])?.build()?;
        let has_null = Expr::ScalarSubquery(subquery(has_null));
        let is_known = when(has_null.clone().is_null().or(value.is_not_null().and(!has_null)), lit(true)).end()?;
        Ok(Expr::Exists(Exists::new(subquery(equal), true)).and(is_known))
    }
}

/// Whether both sides may be evaluated twice, and the subquery stands on its own.
fn is_plain(value: &Expr, members: &LogicalPlan) -> Result<bool> {
    let varies = |step: &LogicalPlan| {
        Ok(matches!(step, LogicalPlan::Limit(_)) || step.expressions().iter().any(Expr::is_volatile))
    };
    let value_is_plain =
        value.any_column_refs() && !value.is_volatile() && !value.exists(|node| Ok(is_subquery(node)))?;
    Ok(value_is_plain && members.all_out_ref_exprs().is_empty() && !members.exists(varies)?)
}
