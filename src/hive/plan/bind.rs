//! Resolves the names in an expression, and has [`expr`] give it Hive's types and meaning.

use std::collections::HashMap;

use arrow::datatypes::{DataType, Field};
use datafusion::common::tree_node::TreeNode;
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::logical_expr::{Expr, ExprSchemable, lit};

use super::grouping::Grouping;
use super::{Named, Planner, QUERY_FUNCTIONS, Scope, TABLE_FUNCTIONS, column};
use crate::hive::conversion;
use crate::hive::expr::{self, Kind};
use crate::hive::refusal::{Locate, Offset, Refusal, Result};
use crate::hive::scan::is_subquery;
use crate::hive::syntax::ast::{self, Call, ExprKind, Literal, Name};

pub struct Binder<'p, 'a> {
    pub planner: &'p mut Planner<'a>,
    pub scope: &'p Scope,
    /// The scope's columns, and those that were made for keys, aggregates and windows.
    pub schema: DFSchema,
    /// Present while binding what is computed after GROUP BY.
    pub grouping: Option<Grouping>,
    /// The window functions met so far, in clauses that may have them.
    pub windows: Option<Vec<Expr>>,
    pub named_windows: &'p [(Name, ast::Window)],
    /// The select list's names, in clauses that can see them.
    pub aliases: Vec<(String, Expr)>,
}

impl<'p, 'a> Binder<'p, 'a> {
    pub fn new(planner: &'p mut Planner<'a>, scope: &'p Scope) -> Self {
        let schema = scope.schema.as_ref().clone();
        Self { planner, scope, schema, grouping: None, windows: None, named_windows: &[], aliases: Vec::new() }
    }

    pub fn bind(&mut self, node: &ast::Expr) -> Result<Expr> {
        self.planner.descend(node.at)?;
        let bound = self.bind_node(node).at(node.at);
        self.planner.depth -= 1;
        bound
    }

    pub fn condition(&mut self, node: &ast::Expr) -> Result<Expr> {
        let value = self.bind(node)?;
        match value.get_type(&self.schema).at(node.at)? {
            DataType::Boolean => Ok(value),
            DataType::Null => Ok(lit(ScalarValue::Boolean(None))),
            other => Err(Refusal::at(node.at, format!("a condition must be boolean, not {}", expr::type_name(&other)))),
        }
    }

    fn bind_node(&mut self, node: &ast::Expr) -> Result<Expr> {
        if let ExprKind::Column(name) = &node.kind
            && let Some(value) = self.alias(name)?
        {
            return Ok(value);
        }
        if let Some(key) = self.key_for(node) {
            return Ok(key);
        }
        match &node.kind {
            ExprKind::Literal(Literal::Null) => Ok(lit(ScalarValue::Null)),
            ExprKind::Literal(Literal::Boolean(value)) => Ok(lit(*value)),
            ExprKind::Literal(Literal::Text(text)) => Ok(lit(text.as_str())),
            ExprKind::Literal(Literal::Number(digits)) => Ok(expr::number(digits)?),
            ExprKind::Column(name) if name == "grouping__id" && self.grouping.is_some() => self.grouping_bits(None),
            ExprKind::Column(name) => self.column(node.at, None, name),
            ExprKind::Member(base, name) => match self.table_of(base) {
                Some(table) => self.column(node.at, Some(table), name),
                None => {
                    let args = vec![self.bind(base)?, lit(name.as_str())];
                    self.planner.call(".", args, &self.schema)
                }
            },
            ExprKind::Star(_) => Err(Refusal::new("* cannot stand here")),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Cast(value, target) => {
                let value = self.bind(value)?;
                conversion::cast(value, target, &self.schema, self.planner.context)
            }
            ExprKind::Over(call, window) => self.over(call, window),
            ExprKind::Scalar(query) => self.scalar_subquery(query),
            ExprKind::Exists(query) => self.exists(query),
            ExprKind::In(value, query) => self.in_subquery(value, query, false),
        }
    }

    fn alias(&self, name: &str) -> Result<Option<Expr>> {
        let mut found = self.aliases.iter().filter(|(alias, _)| alias == name).map(|(_, value)| value);
        let first = found.next();
        if found.any(|other| Some(other) != first) {
            return Err(Refusal::new(format!("more than one selected column is called {name}")));
        }
        Ok(first.cloned())
    }

    /// The table that the `t` of `t.x` names, if it names one.
    fn table_of<'n>(&self, base: &'n ast::Expr) -> Option<&'n str> {
        let ExprKind::Column(table) = &base.kind else { return None };
        std::iter::once(self.scope).chain(&self.planner.outer).any(|scope| scope.has_table(table)).then_some(table)
    }

    /// The scope's column, if the expression is nothing more than that.
    pub fn named(&self, node: &ast::Expr) -> Option<&'p Named> {
        let found = match &node.kind {
            ExprKind::Column(name) => self.scope.find(node.at, None, name),
            ExprKind::Member(base, name) => self.scope.find(node.at, Some(self.table_of(base)?), name),
            _ => return None,
        };
        found.ok().flatten()
    }

    fn column(&mut self, at: Offset, table: Option<&str>, name: &str) -> Result<Expr> {
        if let Some(found) = self.scope.find(at, table, name)? {
            return self.grouped(found);
        }
        if let Some(outer) =
            self.planner.outer.as_ref().filter(|_| !table.is_some_and(|table| self.scope.has_table(table)))
            && let Some(Named { value: Expr::Column(found), .. }) = outer.find(at, table, name)?
        {
            let field = outer.schema.qualified_field_from_column(found)?.1;
            return Ok(Expr::OuterReferenceColumn(field.clone(), found.clone()));
        }
        Err(self.scope.unknown(at, table, name))
    }

    /// The columns that a `*` stands for.
    pub fn star(&self, at: Offset, table: Option<&str>) -> Result<Vec<&'p Named>> {
        let columns: Vec<_> = self.scope.of_table(table).collect();
        match table {
            _ if !columns.is_empty() => Ok(columns),
            Some(table) => Err(Refusal::at(at, format!("there is no table alias {table}"))),
            None => Err(Refusal::at(at, "* needs a FROM clause")),
        }
    }

    pub fn arguments(&mut self, call: &Call) -> Result<Vec<Expr>> {
        let mut args = Vec::new();
        for arg in &call.args {
            match &arg.kind {
                ExprKind::Star(None) if call.name == "count" && call.args.len() == 1 && !call.distinct => {}
                ExprKind::Star(table) if call.name.starts_with(char::is_alphabetic) => {
                    for named in self.star(arg.at, table.as_deref())? {
                        args.push(self.grouped(named)?);
                    }
                }
                _ => args.push(self.bind(arg)?),
            }
        }
        if call.name == "count" && call.args.is_empty() {
            return Err(Refusal::new("count needs an argument").hint("write count(*)"));
        }
        Ok(args)
    }

    fn call(&mut self, call: &Call) -> Result<Expr> {
        let name = call.name.as_str();
        if let ("not", [ast::Expr { kind: ExprKind::In(value, query), .. }]) = (name, call.args.as_slice()) {
            return self.in_subquery(value, query, true);
        }
        match expr::kind(name) {
            _ if name == "grouping" => self.grouping_bits(Some(&call.args)),
            _ if name == "current_database" && call.args.is_empty() => Ok(lit(self.planner.catalog.database.as_str())),
            _ if TABLE_FUNCTIONS.contains(&name) || QUERY_FUNCTIONS.contains(&name) => {
                Err(Refusal::new(format!("{name} cannot stand here"))
                    .hint("a table function is either the whole select list, or in a LATERAL VIEW"))
            }
            Some(Kind::Aggregate) => self.aggregate(call),
            Some(Kind::Window) => Err(Refusal::new(format!("{name} needs an OVER clause"))),
            _ if call.distinct => Err(Refusal::new(format!("DISTINCT needs an aggregate, which {name} is not"))),
            _ => {
                let args = self.arguments(call)?;
                self.planner.call(name, args, &self.schema)
            }
        }
    }

    /// Makes a column, which a later step of the plan will hold, known under this name.
    pub fn introduce(&mut self, name: &str, value: &Expr) -> Result<Expr> {
        let field = Field::new(name, value.get_type(&self.schema)?, true);
        self.schema.merge(&DFSchema::from_unqualified_fields(vec![field].into(), HashMap::new())?);
        Ok(column(name))
    }
}

impl Planner<'_> {
    /// Binds an expression that has no table to read.
    pub fn constant(&mut self, node: &ast::Expr) -> Result<Expr> {
        let value = Binder::new(self, &Scope { columns: Vec::new(), schema: DFSchema::empty().into() }).bind(node)?;
        if value.exists(|part| Ok(is_subquery(part)))? {
            return Err(Refusal::unsupported(node.at, "a subquery in VALUES").hint("use INSERT ... SELECT"));
        }
        Ok(value)
    }
}
