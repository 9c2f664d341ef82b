//! Queries: WITH, SELECT and its clauses, and set operators.

use super::ast::{
    Body, Cte, Ending, Expr, ExprKind, GroupBy, Item, Query, Select, SetOperator, SetStep, Sets, SortKey, Source,
};
use super::cursor::Parser;
use crate::hive::refusal::{Refusal, Result};

/// `(a, b)` parses as a struct, but in a list of keys it is just the keys.
fn spread(parser: &Parser, value: Expr) -> Vec<Expr> {
    match value.kind {
        ExprKind::Call(call) if call.name == "struct" && parser.text[value.at..].starts_with('(') => call.args,
        _ => vec![value],
    }
}

impl Parser<'_> {
    pub fn starts_query(&self, ahead: usize) -> bool {
        self.is(ahead, "select") || self.is(ahead, "from") || (self.is(ahead, "with") && self.is(ahead + 2, "as"))
    }

    pub fn query(&mut self) -> Result<Query> {
        let visible = self.ctes.len();
        let query = self.nested(|parser| {
            let with = parser.with()?;
            let from = parser.after("from", Self::source)?;
            Ok(Query { with, ..parser.query_from(from)? })
        });
        self.ctes.truncate(visible);
        query
    }

    pub fn with(&mut self) -> Result<Vec<Cte>> {
        let ctes = self.after("with", |parser| {
            parser.refuse(&["recursive"])?;
            parser.list(|parser| {
                let name = parser.name()?;
                parser.expect("as")?;
                let query = parser.parenthesized(Self::query)?;
                parser.ctes.push(name.text.clone());
                Ok(Cte { name, query })
            })
        });
        Ok(ctes?.unwrap_or_default())
    }

    /// The rest of a query whose FROM clause may have come first.
    pub fn query_from(&mut self, from: Option<Source>) -> Result<Query> {
        let at = self.at();
        let mut body = self.operand(from)?;
        let mut steps = Vec::new();
        loop {
            let at = self.at();
            let operator = match self.eat_any(&["union", "intersect", "except", "minus"]) {
                Some("union") => SetOperator::Union,
                Some("intersect") => SetOperator::Intersect,
                Some(_) => SetOperator::Except,
                None => break,
            };
            let all = self.eat_any(&["all", "distinct"]) == Some("all");
            let from = self.after("from", Self::source)?;
            steps.push(SetStep { at, operator, all, right: self.operand(from)? });
        }
        if !steps.is_empty() {
            body = Body::Set(Box::new(body), steps);
        }
        let ending = self.ending()?;
        if self.is(0, "union") {
            return Err(Refusal::at(self.at(), "ORDER BY and LIMIT apply to a whole UNION")
                .hint("put the SELECT that has them in a subquery"));
        }
        Ok(Query { at, with: Vec::new(), body, ending })
    }

    fn operand(&mut self, from: Option<Source>) -> Result<Body> {
        if from.is_none() && self.is(0, "(") {
            return Ok(Body::Nested(Box::new(self.parenthesized(Self::query)?)));
        }
        Ok(Body::Select(Box::new(self.select(from)?)))
    }

    fn select(&mut self, from: Option<Source>) -> Result<Select> {
        let at = self.at();
        self.refuse(&["map", "reduce"])?;
        self.expect("select")?;
        if self.is(1, "(") {
            self.refuse(&["transform"])?;
        }
        let distinct = self.eat_any(&["distinct", "all"]) == Some("distinct");
        let items = self.list(Self::item)?;
        let from = match from {
            Some(from) => Some(self.lateral_views(from)?),
            None => self.after("from", Self::source)?,
        };
        let filter = self.after("where", Self::expression)?;
        let group_by = self.after("group by", Self::group_by)?;
        let having = self.after("having", Self::expression)?;
        let named_window = |parser: &mut Self| {
            let name = parser.name()?;
            parser.expect("as")?;
            Ok((name, parser.window()?))
        };
        let windows = self.after("window", |parser| parser.list(named_window))?.unwrap_or_default();
        Ok(Select { at, distinct, items, from, filter, group_by, having, windows })
    }

    fn item(&mut self) -> Result<Item> {
        let value = self.expression()?;
        let aliases = match self.eat("as") {
            true if self.is(0, "(") => self.bracketed_list(Self::name)?,
            true if self.is_string(0) => {
                return Err(self.expected("a name").hint("an alias is quoted with `backticks`"));
            }
            true => vec![self.name()?],
            false if matches!(value.kind, ExprKind::Star(_)) => Vec::new(),
            false => self.bare_alias()?.into_iter().collect(),
        };
        Ok(Item { value, aliases })
    }

    /// Expressions, with or without parentheses around the list.
    pub fn keys(&mut self) -> Result<Vec<Expr>> {
        if self.eat("( )") {
            return Ok(Vec::new());
        }
        Ok(self.expressions()?.into_iter().flat_map(|key| spread(self, key)).collect())
    }

    fn group_by(&mut self) -> Result<GroupBy> {
        let at = self.at();
        let (keys, sets) = match self.eat_any(&["rollup (", "cube ("]) {
            Some(kind) => {
                let keys = self.expressions()?;
                self.expect(")")?;
                (keys, if kind == "cube (" { Sets::Cube } else { Sets::Rollup })
            }
            None if self.is(0, "grouping") && self.is(1, "sets") => {
                return Err(Refusal::at(at, "GROUPING SETS follows the list of all keys")
                    .hint("write GROUP BY a, b GROUPING SETS (a, b)"));
            }
            None => (self.keys()?, self.sets()?),
        };
        Ok(GroupBy { at, keys, sets })
    }

    fn sets(&mut self) -> Result<Sets> {
        let set = |parser: &mut Self| {
            if parser.eat("( )") { Ok(Vec::new()) } else { parser.expression().map(|keys| spread(parser, keys)) }
        };
        Ok(match self.eat_any(&["with rollup", "with cube", "grouping sets"]) {
            Some("with rollup") => Sets::Rollup,
            Some("with cube") => Sets::Cube,
            Some(_) => Sets::Listed(self.bracketed_list(set)?),
            None => Sets::Plain,
        })
    }

    pub fn sort_key(&mut self) -> Result<SortKey> {
        let value = self.expression()?;
        let ascending = self.eat_any(&["asc", "desc"]) != Some("desc");
        let nulls_first = self.eat_any(&["nulls first", "nulls last"]).map_or(ascending, |end| end == "nulls first");
        Ok(SortKey { value, ascending, nulls_first })
    }

    fn sort_keys(&mut self) -> Result<Vec<SortKey>> {
        let keys = self.list(Self::sort_key)?.into_iter().flat_map(|SortKey { value, ascending, nulls_first }| {
            spread(self, value).into_iter().map(move |value| SortKey { value, ascending, nulls_first })
        });
        Ok(keys.collect())
    }

    fn ending(&mut self) -> Result<Ending> {
        let mut ending = Ending::default();
        if self.eat("order by") {
            ending.order_by = self.sort_keys()?;
        } else if self.eat("cluster by") {
            ending.per_reducer = true;
            ending.order_by = self.keys()?.into_iter().map(SortKey::ascending).collect();
        } else {
            ending.per_reducer = true;
            ending.distribute_by = self.after("distribute by", Self::keys)?.unwrap_or_default();
            ending.order_by = self.after("sort by", Self::sort_keys)?.unwrap_or_default();
        }
        let count = |parser: &mut Self| parser.count::<u32>().map(|count| count as usize);
        if let Some(first) = self.after("limit", count)? {
            (ending.offset, ending.limit) = match self.after(",", count)? {
                Some(limit) => (first, Some(limit)),
                None => (self.after("offset", count)?.unwrap_or(0), Some(first)),
            };
        }
        Ok(ending)
    }
}
