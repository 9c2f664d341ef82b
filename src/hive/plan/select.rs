//! One SELECT, from its FROM to its LIMIT.

use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::logical_expr::{Expr, Filter, LogicalPlan, LogicalPlanBuilder, SortExpr};

use super::bind::Binder;
use super::grouping::has_aggregate;
use super::query::{finish, position};
use super::{Named, Planner, Relation, TABLE_FUNCTIONS, extend, project, window};
use crate::hive::refusal::{Locate, Refusal, Result};
use crate::hive::syntax::ast::{self, Ending, ExprKind, Item, Select};

fn filter(plan: LogicalPlan, condition: Option<Expr>) -> Result<LogicalPlan> {
    match condition {
        Some(condition) => Ok(LogicalPlan::Filter(Filter::try_new(condition, plan.into())?)),
        None => Ok(plan),
    }
}

pub fn distinct(plan: LogicalPlan) -> Result<LogicalPlan> {
    Ok(LogicalPlanBuilder::new(plan).distinct()?.build()?)
}

impl Planner<'_> {
    pub(super) fn select(&mut self, select: &Select, ending: &Ending) -> Result<Relation> {
        self.count_select(select.at)?;
        let input = match &select.from {
            Some(source) => self.source(source)?,
            None => Relation { plan: LogicalPlanBuilder::empty(true).build()?, columns: Vec::new() },
        };
        let scope = input.scope();
        let mut binder = Binder::new(self, &scope);
        let condition = select.filter.as_ref().map(|node| binder.condition(node)).transpose()?;
        let mut plan = filter(input.plan, condition)?;

        if let [Item { value: ast::Expr { at, kind: ExprKind::Call(call) }, aliases }] = select.items.as_slice()
            && TABLE_FUNCTIONS.contains(&call.name.as_str())
        {
            if select.group_by.is_some() || select.having.is_some() || select.distinct {
                return Err(Refusal::at(*at, format!("{} cannot be selected with GROUP BY or DISTINCT", call.name))
                    .hint("call it in a LATERAL VIEW"));
            }
            if call.args.iter().any(has_aggregate) {
                binder.group(None, Vec::new())?;
            }
            let args = binder.arguments(call).at(*at)?;
            plan = binder.grouping.map_or(Ok(plan.clone()), |grouping| grouping.apply(plan))?;
            let generated = self.generate(plan, &call.name, args, aliases, false).at(*at)?;
            return self.end(generated, ending);
        }

        binder.named_windows = &select.windows;
        binder.start_groups(select)?;
        binder.windows = Some(Vec::new());
        let selected = binder.select_list(&select.items)?;
        let having = binder.having(select, &selected)?;
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for named in &selected {
            let name = binder.planner.fresh(&named.name);
            // `a, a` is one thing under one name, and no ambiguity.
            let twin =
                selected.iter().zip(&columns).find(|(other, _)| other.name == named.name && other.value == named.value);
            let twin = twin.map(|(_, output): (_, &Named)| output.value.clone());
            let value = binder.introduce(&name, &named.value)?;
            binder.aliases.push((named.name.clone(), twin.unwrap_or_else(|| value.clone())));
            columns.push(Named { value, ..named.clone() });
            values.push(named.value.clone().alias(name));
        }
        let mut order = binder.order(ending, &columns)?;

        if let Some(grouping) = binder.grouping {
            plan = filter(grouping.apply(plan)?, having)?;
        }
        plan = window::apply(plan, binder.windows.unwrap_or_default())?;
        if select.distinct {
            order = order_of_distinct(order, ending, &selected, &columns)?;
            plan = distinct(project(plan, values)?)?;
        } else {
            plan = if order.is_empty() { project(plan, values)? } else { extend(plan, values)? };
        }
        finish(Relation { plan, columns }, order, ending)
    }
}

impl Binder<'_, '_> {
    fn start_groups(&mut self, select: &Select) -> Result<()> {
        let Some(group_by) = &select.group_by else {
            let named_keys = select.windows.iter().flat_map(|(_, window)| window.keys());
            let mut nodes = select.items.iter().map(|item| &item.value).chain(&select.having).chain(named_keys);
            return if nodes.any(has_aggregate) { self.group(None, Vec::new()) } else { Ok(()) };
        };
        let by_position = self.planner.settings.groups_by_position();
        let keys = group_by.keys.iter().map(|key| {
            let item = by_position.then(|| position(key, &select.items)).transpose()?.flatten();
            Ok(item.map_or(key, |item| &item.value).clone())
        });
        self.group(Some(group_by), keys.collect::<Result<_>>()?)
    }

    fn select_list(&mut self, items: &[Item]) -> Result<Vec<Named>> {
        let mut selected = Vec::new();
        for Item { value: node, aliases } in items {
            if let Some(columns) = self.expansion(node)? {
                if let Some(alias) = aliases.first() {
                    return Err(Refusal::at(alias.at, "* takes no alias"));
                }
                for named in columns {
                    selected.push(Named {
                        value: self.grouped(named).at(node.at)?,
                        needs_table: false,
                        ..named.clone()
                    });
                }
                continue;
            }
            let name = match (aliases.as_slice(), &node.kind) {
                ([alias], _) => alias.text.clone(),
                ([], ExprKind::Column(name) | ExprKind::Member(_, name)) => name.clone(),
                ([], _) => format!("_c{}", selected.len()),
                ([_, second, ..], _) => {
                    return Err(Refusal::at(second.at, "only a table function takes several aliases"));
                }
            };
            let declared = match &node.kind {
                ExprKind::Cast(_, target) => Some(target.clone()),
                _ => self.named(node).and_then(|named| named.declared.clone()),
            };
            let is_qualified = aliases.is_empty() && matches!(node.kind, ExprKind::Member(..));
            let table = self.named(node).filter(|_| is_qualified).and_then(|named| named.table.clone());
            selected.push(Named { table, declared, ..Named::new(name, self.bind(node)?) });
        }
        Ok(selected)
    }

    /// The columns of a `*`, or of a backticked pattern where the settings allow one.
    fn expansion(&self, node: &ast::Expr) -> Result<Option<Vec<&Named>>> {
        let (table, pattern) = match &node.kind {
            ExprKind::Star(table) => return self.star(node.at, table.as_deref()).map(Some),
            _ if !self.planner.settings.backticks_are_patterns() => return Ok(None),
            ExprKind::Column(pattern) => (None, pattern),
            ExprKind::Member(base, pattern) => match &base.kind {
                ExprKind::Column(table) => (Some(table.as_str()), pattern),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        if pattern.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return Ok(None);
        }
        // `(a|b)?+.+` is the idiom for every column but those: the group never gives back what it took.
        let except = pattern.strip_suffix("?+.+");
        if ["?+", "*+", "++"].iter().any(|possessive| except.unwrap_or(pattern).contains(possessive)) {
            return Err(Refusal::unsupported(node.at, "a possessive quantifier outside `(a|b)?+.+`"));
        }
        let anchored = except.map_or_else(|| format!("^(?:{pattern})$"), |except| format!("^(?:{except})"));
        let regex = regex::Regex::new(&anchored).map_err(|error| Refusal::at(node.at, error.to_string()))?;
        let mut columns = self.star(node.at, table)?;
        columns.retain(|named| {
            regex.find(&named.name).is_some_and(|found| found.len() == named.name.len()) != except.is_some()
        });
        if columns.is_empty() { Err(Refusal::at(node.at, "no column matches this pattern")) } else { Ok(Some(columns)) }
    }

    fn having(&mut self, select: &Select, selected: &[Named]) -> Result<Option<Expr>> {
        let Some(node) = &select.having else { return Ok(None) };
        if self.grouping.is_none() {
            return Err(Refusal::at(node.at, "HAVING needs GROUP BY").hint("use WHERE"));
        }
        let windows = self.windows.take();
        // Here a key of the GROUP BY comes before an alias of the same name.
        let is_key =
            |name: &str| self.scope.of_table(None).any(|input| input.name == name && self.grouped(input).is_ok());
        let aliases = selected.iter().filter(|named| !is_key(&named.name));
        self.aliases = aliases.map(|named| (named.name.clone(), named.value.clone())).collect();
        let condition = self.condition(node)?;
        let is_window =
            |name: &String| windows.iter().flatten().any(|window| window.schema_name().to_string() == *name);
        if condition.column_refs().iter().any(|column| is_window(&column.name)) {
            return Err(
                Refusal::at(node.at, "HAVING cannot use a window function").hint("filter in a query around this one")
            );
        }
        (self.windows, self.aliases) = (windows, Vec::new());
        Ok(Some(condition))
    }
}

/// After DISTINCT only the selected values are left to sort by.
fn order_of_distinct(
    order: Vec<SortExpr>,
    ending: &Ending,
    selected: &[Named],
    outputs: &[Named],
) -> Result<Vec<SortExpr>> {
    let keys = order.into_iter().zip(&ending.order_by).map(|(key, node)| {
        let value = key.expr.clone().transform_down(|value| {
            let output =
                selected.iter().zip(outputs).find(|(named, _)| named.value == value && value.any_column_refs());
            Ok(output.map_or(Transformed::no(value), |(_, output)| Transformed::yes(output.value.clone())))
        })?;
        let is_output = |column| outputs.iter().any(|output| output.value.try_as_col() == Some(column));
        if !value.data.column_refs().into_iter().all(is_output) {
            return Err(Refusal::at(node.value.at, "with DISTINCT, only selected columns can be sorted by"));
        }
        Ok(key.with_expr(value.data.clone()))
    });
    keys.collect()
}
