//! Subqueries inside expressions.

use datafusion::common::Spans;
use datafusion::logical_expr::expr::{Exists, InSubquery};
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan, Subquery};

use super::bind::Binder;
use super::{Relation, project};
use crate::hive::expr;
use crate::hive::refusal::{Refusal, Result};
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

    pub fn in_subquery(&mut self, value: &ast::Expr, query: &Query) -> Result<Expr> {
        let (value, relation) = (self.bind(value)?, self.inner(query)?);
        let (member, schema, context) = (only_column(&relation, query)?, relation.plan.schema(), self.planner.context);
        let (left, right) = (value.get_type(&self.schema)?, member.get_type(schema)?);
        let common = expr::comparison_type(&left, &right).ok_or_else(|| {
            Refusal::new(format!("{} cannot be compared with {}", expr::type_name(&left), expr::type_name(&right)))
        })?;
        let member = expr::cast(member, &common, schema, context)?.alias(self.planner.fresh("member"));
        let value = expr::cast(value, &common, &self.schema, context)?;
        Ok(Expr::InSubquery(InSubquery::new(value.into(), subquery(project(relation.plan, vec![member])?), false)))
    }
}
