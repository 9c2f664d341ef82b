//! A whole query: its WITH, its body, and the ordering and cutting of its rows.

use std::sync::Arc;

use datafusion::logical_expr::{LogicalPlan, LogicalPlanBuilder, Sort, SortExpr};

use super::bind::Binder;
use super::{Named, Planner, Relation, project};
use crate::hive::refusal::{Locate, Refusal, Result};
use crate::hive::scan;
use crate::hive::syntax::ast::{self, Body, Ending, ExprKind, Literal, Query};

impl Planner<'_> {
    /// The plan's columns are exactly the relation's.
    pub fn query(&mut self, query: &Query) -> Result<Relation> {
        self.descend(query.at)?;
        let visible = self.ctes.len();
        self.declare(&query.with)?;
        let relation = self.body(&query.body, &query.ending).at(query.at)?;
        self.ctes.truncate(visible);
        self.depth -= 1;
        Ok(relation)
    }

    /// A query in FROM. Scripts sort there to order what `collect_list` gathers, so the sort must survive optimizing.
    pub(super) fn derived(&mut self, query: &Query) -> Result<Relation> {
        let mut relation = self.query(query)?;
        if query.ending.order_by.is_empty() || query.ending.limit.is_some() || self.outer.is_some() {
            return Ok(relation);
        }
        if query.ending.per_reducer || !self.settings.flag("hive.remove.orderby.in.subquery", true) {
            self.keeps_order = true;
            relation.plan = scan::sealed(relation.plan, &self.fresh("sorted"))?;
        } else {
            log::warn!("as in Hive 3, ORDER BY without LIMIT does nothing in a subquery or view; SORT BY does");
            relation.plan = unsorted(relation.plan)?;
        }
        Ok(relation)
    }

    pub(super) fn body(&mut self, body: &Body, ending: &Ending) -> Result<Relation> {
        match body {
            Body::Select(select) => self.select(select, ending),
            Body::Nested(query) => self.query(query).and_then(|relation| self.end(relation, ending)),
            Body::Set(first, steps) => self.set(first, steps).and_then(|relation| self.end(relation, ending)),
        }
    }

    /// Ends a query whose ORDER BY sees nothing but its output.
    pub(super) fn end(&mut self, relation: Relation, ending: &Ending) -> Result<Relation> {
        let scope = relation.scope();
        let order = Binder::new(self, &scope).order(ending, &relation.columns)?;
        finish(relation, order, ending)
    }
}

fn unsorted(plan: LogicalPlan) -> Result<LogicalPlan> {
    match plan {
        LogicalPlan::Sort(sort) => Ok(Arc::unwrap_or_clone(sort.input)),
        LogicalPlan::Projection(outputs) => project(unsorted(Arc::unwrap_or_clone(outputs.input))?, outputs.expr),
        other => Ok(other),
    }
}

/// The select list's item that a number stands for.
pub fn position<'t, T>(node: &ast::Expr, items: &'t [T]) -> Result<Option<&'t T>> {
    let ExprKind::Literal(Literal::Number(digits)) = &node.kind else { return Ok(None) };
    let Ok(position) = digits.parse::<usize>() else { return Ok(None) };
    let item = items.get(position.wrapping_sub(1));
    item.map(Some).ok_or_else(|| Refusal::at(node.at, format!("the select list has no column number {position}")))
}

impl Binder<'_, '_> {
    pub fn order(&mut self, ending: &Ending, outputs: &[Named]) -> Result<Vec<SortExpr>> {
        // Which reducer a row would go to changes no answer, but a wrong name is still an error.
        ending.distribute_by.iter().try_for_each(|key| self.bind(key).map(drop))?;
        let by_position = self.planner.settings.orders_by_position();
        let keys = ending.order_by.iter().map(|key| {
            let value = match by_position.then(|| position(&key.value, outputs)).transpose()?.flatten() {
                Some(_) if ending.per_reducer => {
                    return Err(Refusal::unsupported(key.value.at, "a position in SORT BY"));
                }
                Some(output) => output.value.clone(),
                None => self.bind(&key.value)?,
            };
            Ok(value.sort(key.ascending, key.nulls_first))
        });
        keys.collect()
    }
}

/// Sorts, cuts, and drops the columns that only the sort needed.
pub fn finish(mut relation: Relation, order: Vec<SortExpr>, ending: &Ending) -> Result<Relation> {
    if !order.is_empty() {
        relation.plan = LogicalPlan::Sort(Sort { expr: order, input: relation.plan.into(), fetch: None });
    }
    if ending.limit.is_some() {
        relation.plan = LogicalPlanBuilder::new(relation.plan).limit(ending.offset, ending.limit)?.build()?;
    }
    if relation.plan.schema().fields().len() != relation.columns.len() {
        let values = relation.values();
        relation.plan = project(relation.plan, values)?;
    }
    Ok(relation)
}
