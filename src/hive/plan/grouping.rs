//! GROUP BY, aggregates and grouping sets.

use std::collections::BTreeSet;

use arrow::datatypes::DataType;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::logical_expr::{
    Aggregate, Expr, GroupingSet, LogicalPlan, bitwise_and, bitwise_shift_right, cast, lit,
};

use super::bind::Binder;
use super::{Named, column, extend};
use crate::hive::expr::{self, Kind};
use crate::hive::refusal::{Locate, Refusal, Result};
use crate::hive::syntax::ast::{self, Call, ExprKind, GroupBy, Sets};

/// Each set is one more copy of every row.
const MAX_CUBE_KEYS: usize = 12;
const MAX_SET_KEYS: usize = 63;

struct Key {
    node: ast::Expr,
    value: Expr,
    name: String,
}

#[derive(Default)]
pub struct Grouping {
    keys: Vec<Key>,
    /// Each set's positions in `keys`.
    sets: Option<Vec<BTreeSet<usize>>>,
    /// The name of the column with a bit for each key that a row's set leaves out.
    id: String,
    /// The aggregates' arguments, with their names. Computing them first keeps the aggregates' own names apart.
    arguments: Vec<(Expr, String)>,
    aggregates: Vec<Expr>,
}

pub fn has_aggregate(node: &ast::Expr) -> bool {
    matches!(&node.kind, ExprKind::Call(call) if matches!(expr::kind(&call.name), Some(Kind::Aggregate)))
        || node.children().into_iter().any(has_aggregate)
}

impl Binder<'_, '_> {
    /// From here on, expressions see groups and not rows.
    pub fn group(&mut self, group_by: Option<&GroupBy>, nodes: Vec<ast::Expr>) -> Result<()> {
        let mut grouping = Grouping::default();
        for node in nodes {
            if !grouping.keys.iter().any(|key| self.same(&key.node, &node)) {
                let (value, name) = (self.bind(&node)?, self.planner.fresh("key"));
                self.introduce(&name, &value).at(node.at)?;
                grouping.keys.push(Key { node, value, name });
            }
        }
        if let Some(group_by) = group_by {
            grouping.sets = self.sets(&group_by.sets, &grouping.keys).at(group_by.at)?;
            grouping.id = self.planner.fresh("grouping_id");
            self.introduce(&grouping.id, &lit(0i64))?;
        }
        self.grouping = Some(grouping);
        Ok(())
    }

    fn sets(&self, sets: &Sets, keys: &[Key]) -> Result<Option<Vec<BTreeSet<usize>>>> {
        let count = keys.len();
        let sets: Vec<BTreeSet<usize>> = match sets {
            Sets::Plain => return Ok(None),
            _ if count > MAX_SET_KEYS => {
                return Err(Refusal::new(format!("grouping sets take at most {MAX_SET_KEYS} keys")));
            }
            Sets::Rollup => (0..=count).rev().map(|kept| (0..kept).collect()).collect(),
            Sets::Cube if count > MAX_CUBE_KEYS => {
                return Err(Refusal::new(format!("CUBE takes at most {MAX_CUBE_KEYS} keys")));
            }
            Sets::Cube => (0..1 << count).map(|bits| (0..count).filter(|key| bits >> key & 1 == 0).collect()).collect(),
            Sets::Listed(sets) => {
                let position = |node: &ast::Expr| {
                    let position = keys.iter().position(|key| self.same(&key.node, node));
                    position.ok_or_else(|| Refusal::at(node.at, "a grouping set holds only keys of its GROUP BY"))
                };
                sets.iter().map(|set| set.iter().map(position).collect()).collect::<Result<_>>()?
            }
        };
        if sets.iter().collect::<BTreeSet<_>>().len() < sets.len() {
            return Err(Refusal::new("a grouping set is listed twice"));
        }
        if sets.iter().all(BTreeSet::is_empty) {
            return Err(Refusal::new("at least one grouping set must have a key"));
        }
        Ok(Some(sets))
    }

    /// Whether two expressions are the same, however their columns are spelt.
    fn same(&self, a: &ast::Expr, b: &ast::Expr) -> bool {
        if let (Some(a), Some(b)) = (self.named(a), self.named(b)) {
            return a.value == b.value;
        }
        let alike = match (&a.kind, &b.kind) {
            (ExprKind::Literal(a), ExprKind::Literal(b)) => a == b,
            (ExprKind::Member(_, a), ExprKind::Member(_, b)) => a == b,
            (ExprKind::Cast(_, a), ExprKind::Cast(_, b)) => a == b,
            (ExprKind::Call(a), ExprKind::Call(b)) => {
                (&a.name, a.distinct, a.args.len()) == (&b.name, b.distinct, b.args.len())
            }
            _ => false,
        };
        alike && a.children().into_iter().zip(b.children()).all(|(a, b)| self.same(a, b))
    }

    pub fn key_for(&self, node: &ast::Expr) -> Option<Expr> {
        let grouping = self.grouping.as_ref()?;
        // A constant stays one, even in a set that leaves it out.
        if matches!(node.kind, ExprKind::Literal(_)) {
            return None;
        }
        grouping.keys.iter().find(|key| self.same(&key.node, node)).map(|key| column(&key.name))
    }

    /// A column as the current clause may use it: after GROUP BY, only as a key.
    pub fn grouped(&self, named: &Named) -> Result<Expr> {
        let Some(grouping) = &self.grouping else { return Ok(named.value.clone()) };
        grouping.keys.iter().find(|key| key.value == named.value).map(|key| column(&key.name)).ok_or_else(|| {
            Refusal::new(format!("{} is neither in GROUP BY nor inside an aggregate", named.name))
                .hint("add it to GROUP BY, which takes expressions and not the select list's aliases or positions")
        })
    }

    pub fn aggregate(&mut self, call: &Call) -> Result<Expr> {
        let Some(mut grouping) = self.grouping.take() else {
            return Err(Refusal::new(format!("the aggregate {} cannot stand here", call.name))
                .hint("aggregates go in the select list or in HAVING, and not inside each other"));
        };
        self.planner.collects |= call.name.starts_with("collect_");
        let outside = (self.windows.take(), std::mem::take(&mut self.aliases));
        let args = self.arguments(call)?;
        (self.windows, self.aliases) = outside;
        let value = expr::call(&call.name, args, call.distinct, &self.schema, self.planner.context)?;
        let mut found = Vec::new();
        let value = value.transform_up(|node| {
            let Expr::AggregateFunction(mut function) = node else { return Ok(Transformed::no(node)) };
            for arg in
                function.params.args.iter_mut().filter(|arg| arg.any_column_refs() && !matches!(arg, Expr::Column(_)))
            {
                let known = grouping.arguments.iter().find(|(value, _)| value == arg).map(|(_, name)| name.clone());
                let name = known.unwrap_or_else(|| {
                    let name = self.planner.fresh("argument");
                    grouping.arguments.push((arg.clone(), name.clone()));
                    found.push((name.clone(), arg.clone()));
                    name
                });
                *arg = column(&name);
            }
            let aggregate = Expr::AggregateFunction(function);
            let name = aggregate.schema_name().to_string();
            if !grouping.aggregates.contains(&aggregate) {
                found.push((name.clone(), aggregate.clone()));
                grouping.aggregates.push(aggregate);
            }
            Ok(Transformed::yes(column(&name)))
        })?;
        found.iter().try_for_each(|(name, value)| self.introduce(name, value).map(drop))?;
        self.grouping = Some(grouping);
        Ok(value.data)
    }

    /// `grouping(keys)`, or without keys, `grouping__id`.
    pub fn grouping_bits(&mut self, nodes: Option<&[ast::Expr]>) -> Result<Expr> {
        let grouping = self.grouping.as_ref().filter(|grouping| grouping.sets.is_some());
        let grouping = grouping.ok_or_else(|| Refusal::new("this needs GROUPING SETS, ROLLUP or CUBE"))?;
        let Some(nodes) = nodes else { return Ok(column(&grouping.id)) };
        nodes.iter().try_fold(lit(0i64), |bits, node| {
            let position = grouping.keys.iter().rev().position(|key| self.same(&key.node, node));
            let position = position.ok_or_else(|| Refusal::at(node.at, "grouping takes only keys of the GROUP BY"))?;
            Ok(bits * lit(2i64) + bit(column(&grouping.id), position))
        })
    }
}

fn bit(bits: Expr, position: usize) -> Expr {
    bitwise_and(bitwise_shift_right(bits, lit(position as i64)), lit(1i64))
}

impl Grouping {
    pub fn apply(self, input: LogicalPlan) -> Result<LogicalPlan> {
        // DataFusion orders the keys of sets by their first use, and knows none that is never used.
        let mut used: Vec<usize> = Vec::new();
        for position in self.sets.iter().flatten().flatten() {
            if !used.contains(position) {
                used.push(*position);
            }
        }
        let keys = self.keys.iter().map(|key| key.value.clone().alias(&key.name));
        let arguments = self.arguments.into_iter().map(|(value, name)| value.alias(name));
        let input = extend(input, keys.chain(arguments).collect())?;
        let key = |position: &usize| column(&self.keys[*position].name);
        let Some(sets) = &self.sets else {
            let keys = self.keys.iter().map(|key| column(&key.name)).collect();
            return Ok(LogicalPlan::Aggregate(Aggregate::try_new(input.into(), keys, self.aggregates)?));
        };

        let (mut added, mut id) = (Vec::new(), lit(0i64));
        for (position, Key { name, .. }) in self.keys.iter().enumerate() {
            let left_out = match used.iter().rev().position(|used| *used == position) {
                Some(place) => bit(cast(column(Aggregate::INTERNAL_GROUPING_ID), DataType::Int64), place),
                None => {
                    let field = input.schema().field_with_unqualified_name(name)?;
                    added.push(lit(datafusion::common::ScalarValue::try_from(field.data_type())?).alias(name));
                    lit(1i64)
                }
            };
            id = id * lit(2i64) + left_out;
        }
        added.push(id.alias(&self.id));
        let sets = GroupingSet::GroupingSets(sets.iter().map(|set| set.iter().map(key).collect()).collect());
        let grouped = Aggregate::try_new(input.into(), vec![Expr::GroupingSet(sets)], self.aggregates)?;
        extend(LogicalPlan::Aggregate(grouped), added)
    }
}
