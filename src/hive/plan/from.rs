//! The FROM clause.

use datafusion::logical_expr::utils::conjunction;
use datafusion::logical_expr::{Expr, JoinType, LogicalPlanBuilder, lit};

use super::bind::Binder;
use super::{Named, Planner, Relation, Scope, project};
use crate::hive::catalog::Entry;
use crate::hive::refusal::{Locate, Offset, Refusal, Result};
use crate::hive::syntax::ast::{Join, JoinKind, LateralView, Source, TableRef};
use crate::hive::syntax::parse_query;
use crate::hive::{expr, scan};
use crate::warehouse::View;

impl Planner<'_> {
    pub fn source(&mut self, source: &Source) -> Result<Relation> {
        match source {
            Source::Table(table, alias) => {
                Ok(self.table(table).at(table.at)?.aliased(alias.as_ref().map_or(&table.name, |alias| &alias.text)))
            }
            Source::Subquery(query, alias) => Ok(self.derived(query)?.aliased(&alias.text)),
            Source::Join(join) => self.join(join).at(join.at),
            Source::Lateral(source, view) => self.lateral_view(source, view).at(view.at),
            Source::Shared => self.shared.take().ok_or_else(|| Refusal::new("this SELECT needs a FROM clause")),
        }
    }

    fn table(&mut self, table: &TableRef) -> Result<Relation> {
        let cte = self.ctes.iter().rposition(|cte| table.database.is_none() && cte.name.text == table.name);
        if let Some(position) = cte {
            // A WITH query sees only those before it.
            let (later, outer) = (self.ctes.split_off(position), self.outer.take());
            let relation = self.derived(&later[0].query);
            self.ctes.extend(later);
            self.outer = outer;
            return relation;
        }
        let entry = self.catalog.require(&self.catalog.name_in(&self.database, table)?)?;
        if self.defining.as_ref().is_some_and(|view| *view == entry.name || entry.temporary) {
            return Err(Refusal::new(format!(
                "a view can use neither itself nor a temporary table, such as {}",
                entry.name
            )));
        }
        if let Some(view) = &entry.definition.view {
            return self.view(&entry, view).map_err(|refusal| {
                let nested = refusal.message.starts_with("in the view");
                let message =
                    if nested { refusal.message } else { format!("in the view {}: {}", entry.name, refusal.message) };
                Refusal { at: None, message, ..refusal }
            });
        }
        let plan = scan::table(&entry, &self.fresh(&table.name), self.context.zone, &self.reads)?;
        let columns = entry.all_columns().zip(plan.schema().columns()).map(|(declared, value)| Named {
            declared: Some(declared.kind.clone()),
            ..Named::new(declared.name.to_lowercase(), Expr::Column(value))
        });
        Ok(Relation { columns: columns.collect(), plan })
    }

    fn view(&mut self, entry: &Entry, view: &View) -> Result<Relation> {
        let (query, _) = parse_query(&view.query)?;
        let database = std::mem::replace(&mut self.database, view.database.clone());
        let around = (database, std::mem::take(&mut self.ctes), self.outer.take());
        let mut relation = self.derived(&query)?;
        (self.database, self.ctes, self.outer) = around;
        self.reads.note_view(entry);
        if !relation.columns.iter().map(|named| &named.name).eq(&view.selected) {
            // A `*` means the columns that there were when the view was made.
            let scope = relation.scope();
            let find = |name: &String| scope.find(0, None, name)?.cloned().ok_or_else(|| scope.unknown(0, None, name));
            relation.columns = view.selected.iter().map(find).collect::<Result<_>>()?;
            let values = relation.values();
            relation.plan = project(relation.plan, values)?;
        }
        for (named, column) in relation.columns.iter_mut().zip(&entry.definition.columns) {
            named.name.clone_from(&column.name);
        }
        Ok(relation)
    }

    fn lateral_view(&mut self, source: &Source, view: &LateralView) -> Result<Relation> {
        let input = self.source(source)?;
        let scope = input.scope();
        let args = Binder::new(self, &scope).arguments(&view.function)?;
        let generated = self.generate(input.plan, &view.function.name, args, &view.columns, view.outer)?;
        let Relation { plan, columns } = generated.aliased(&view.alias.text);
        Ok(Relation { plan, columns: [input.columns, columns].concat() })
    }

    fn join(&mut self, join: &Join) -> Result<Relation> {
        let (left, right) = (self.source(&join.left)?, self.source(&join.right)?);
        let (left_scope, right_scope) = (left.scope(), right.scope());
        if let Some(alias) =
            right.columns.iter().filter_map(|named| named.table.as_ref()).find(|alias| left_scope.has_table(alias))
        {
            return Err(Refusal::new(format!("two tables are called {alias}")).hint("give each its own alias"));
        }
        let schema = left.plan.schema().join(right.plan.schema())?.into();
        let mut both = Scope { columns: [left.columns.clone(), right.columns].concat(), schema };
        let mut conditions =
            Vec::from_iter(join.on.as_ref().map(|on| Binder::new(self, &both).condition(on)).transpose()?);

        let mut shared = Vec::new();
        for name in &join.using {
            let find = |scope: &Scope, at: Offset| {
                scope.find(at, None, &name.text)?.cloned().ok_or_else(|| scope.unknown(at, None, &name.text))
            };
            let (on_left, on_right) = (find(&left_scope, name.at)?, find(&right_scope, name.at)?);
            let pair = vec![on_left.value.clone(), on_right.value.clone()];
            conditions.push(expr::call("=", pair, false, &both.schema, self.context).at(name.at)?);
            for named in &mut both.columns {
                named.needs_table |= named.value == on_left.value || named.value == on_right.value;
            }
            shared.push(Named { table: None, ..if join.kind == JoinKind::Right { on_right } else { on_left } });
        }
        let kind = match join.kind {
            JoinKind::Full if !shared.is_empty() => {
                return Err(Refusal::unsupported(join.at, "USING in a FULL join").hint("write the condition with ON"));
            }
            JoinKind::Inner => JoinType::Inner,
            JoinKind::Left => JoinType::Left,
            JoinKind::Right => JoinType::Right,
            JoinKind::Full => JoinType::Full,
            JoinKind::LeftSemi => JoinType::LeftSemi,
        };
        let condition = conjunction(conditions).or((kind != JoinType::Inner).then(|| lit(true)));
        let plan = LogicalPlanBuilder::new(left.plan).join_on(right.plan, kind, condition)?.build()?;
        Ok(Relation {
            plan,
            columns: if kind == JoinType::LeftSemi { left.columns } else { [shared, both.columns].concat() },
        })
    }
}
