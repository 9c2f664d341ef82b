//! Syntax trees of queries and expressions. Names are in lower case.

use crate::hive::refusal::Offset;
use crate::warehouse::ColumnType;

#[derive(Debug, Clone)]
pub struct Name {
    pub at: Offset,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct TableRef {
    pub at: Offset,
    pub database: Option<String>,
    pub name: String,
}

#[derive(Debug, Clone)]
pub struct Expr {
    pub at: Offset,
    pub kind: ExprKind,
}

#[derive(Debug, Clone)]
pub enum ExprKind {
    Literal(Literal),
    Column(String),
    /// `a.b`: a table's column or a struct's field, which only the scope can tell.
    Member(Box<Expr>, String),
    /// `*` or `t.*`.
    Star(Option<String>),
    /// As in Hive, operators are functions too.
    Call(Call),
    Cast(Box<Expr>, ColumnType),
    Over(Call, Box<Window>),
    Scalar(Box<Query>),
    Exists(Box<Query>),
    In(Box<Expr>, Box<Query>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Literal {
    Null,
    Boolean(bool),
    Number(String),
    Text(String),
}

#[derive(Debug, Clone)]
pub struct Call {
    pub name: String,
    pub args: Vec<Expr>,
    pub distinct: bool,
}

impl Expr {
    pub fn call(at: Offset, name: &str, args: Vec<Expr>) -> Self {
        Self { at, kind: ExprKind::Call(Call { name: name.to_owned(), args, distinct: false }) }
    }

    pub fn literal(at: Offset, literal: Literal) -> Self {
        Self { at, kind: ExprKind::Literal(literal) }
    }

    /// The expressions directly under this one, leaving out those of subqueries.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Member(inner, _) | ExprKind::Cast(inner, _) | ExprKind::In(inner, _) => vec![inner],
            ExprKind::Call(call) => call.args.iter().collect(),
            ExprKind::Over(call, window) => call.args.iter().chain(window.keys()).collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Window {
    /// The `WINDOW w AS (...)` that fills in whatever is left out here.
    pub base: Option<Name>,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<SortKey>,
    pub frame: Option<Frame>,
}

impl Window {
    pub fn keys(&self) -> impl Iterator<Item = &Expr> {
        self.partition_by.iter().chain(self.order_by.iter().map(|key| &key.value))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Frame {
    pub at: Offset,
    pub rows: bool,
    pub start: Bound,
    pub end: Bound,
}

/// A distance of `None` is UNBOUNDED.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Bound {
    Preceding(Option<u32>),
    CurrentRow,
    Following(Option<u32>),
}

#[derive(Debug, Clone)]
pub struct SortKey {
    pub value: Expr,
    pub ascending: bool,
    pub nulls_first: bool,
}

impl SortKey {
    pub fn ascending(value: Expr) -> Self {
        Self { value, ascending: true, nulls_first: true }
    }
}

#[derive(Debug, Clone)]
pub struct Query {
    pub at: Offset,
    pub with: Vec<Cte>,
    pub body: Body,
    pub ending: Ending,
}

#[derive(Debug, Clone)]
pub struct Cte {
    pub name: Name,
    pub query: Query,
}

/// The clauses that order and cut a query's rows.
#[derive(Debug, Clone, Default)]
pub struct Ending {
    pub distribute_by: Vec<Expr>,
    /// ORDER BY or SORT BY: one total order is also an order within every reducer.
    pub order_by: Vec<SortKey>,
    /// Whether the order came from SORT BY or CLUSTER BY.
    pub per_reducer: bool,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Debug, Clone)]
pub enum Body {
    Select(Box<Select>),
    Nested(Box<Query>),
    /// Set operators bind equally and from the left.
    Set(Box<Body>, Vec<SetStep>),
}

#[derive(Debug, Clone)]
pub struct SetStep {
    pub at: Offset,
    pub operator: SetOperator,
    pub all: bool,
    pub right: Body,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SetOperator {
    Union,
    Intersect,
    Except,
}

#[derive(Debug, Clone)]
pub struct Select {
    pub at: Offset,
    pub distinct: bool,
    pub items: Vec<Item>,
    pub from: Option<Source>,
    pub filter: Option<Expr>,
    pub group_by: Option<GroupBy>,
    pub having: Option<Expr>,
    pub windows: Vec<(Name, Window)>,
}

#[derive(Debug, Clone)]
pub struct Item {
    pub value: Expr,
    /// Only a table function takes more than one.
    pub aliases: Vec<Name>,
}

#[derive(Debug, Clone)]
pub struct GroupBy {
    pub at: Offset,
    pub keys: Vec<Expr>,
    pub sets: Sets,
}

#[derive(Debug, Clone)]
pub enum Sets {
    Plain,
    Rollup,
    Cube,
    Listed(Vec<Vec<Expr>>),
}

#[derive(Debug, Clone)]
pub enum Source {
    Table(TableRef, Option<Name>),
    Subquery(Box<Query>, Name),
    Join(Box<Join>),
    Lateral(Box<Source>, Box<LateralView>),
    /// The FROM clause that the branches of a multi-insert share.
    Shared,
}

#[derive(Debug, Clone)]
pub struct Join {
    pub at: Offset,
    pub kind: JoinKind,
    pub left: Source,
    pub right: Source,
    pub on: Option<Expr>,
    pub using: Vec<Name>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    LeftSemi,
}

#[derive(Debug, Clone)]
pub struct LateralView {
    pub at: Offset,
    pub outer: bool,
    pub function: Call,
    pub alias: Name,
    pub columns: Vec<Name>,
}
