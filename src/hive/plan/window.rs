//! Functions with OVER.

use arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::logical_expr::expr::WindowFunction;
use datafusion::logical_expr::{
    Expr, ExprSchemable, LogicalPlan, SortExpr, Window, WindowFrame, WindowFrameBound, WindowFrameUnits, cast,
};

use super::bind::Binder;
use super::column;
use crate::hive::expr::{self, Kind};
use crate::hive::refusal::{Refusal, Result};
use crate::hive::syntax::ast::{self, Bound, Call, Frame};

impl Binder<'_, '_> {
    pub fn over(&mut self, call: &Call, window: &ast::Window) -> Result<Expr> {
        if !matches!(expr::kind(&call.name), Some(Kind::Aggregate | Kind::Window)) {
            return Err(Refusal::new(format!("{} is no aggregate or window function, so it takes no OVER", call.name)));
        }
        let Some(mut windows) = self.windows.take() else {
            return Err(
                Refusal::new("a window function cannot stand here").hint("compute it in a subquery's select list")
            );
        };
        let aliases = std::mem::take(&mut self.aliases);
        let window = self.inherit(window)?;
        let args = self.arguments(call)?;
        let partition_by = window.partition_by.iter().map(|key| self.bind(key)).collect::<Result<Vec<_>>>()?;
        let order_by =
            window.order_by.iter().map(|key| Ok(self.bind(&key.value)?.sort(key.ascending, key.nulls_first)));
        let mut order_by = order_by.collect::<Result<Vec<_>>>()?;
        let frame = self.frame(window.frame, &mut order_by)?;

        let value = expr::call_over(&call.name, args, call.distinct, &self.schema, self.planner.context)?;
        let known = windows.len();
        let value = value.transform_up(|node| {
            let mut function = match node {
                Expr::WindowFunction(function) => *function,
                Expr::AggregateFunction(aggregate) => {
                    let mut function = WindowFunction::new(aggregate.func, aggregate.params.args);
                    function.params.distinct = aggregate.params.distinct;
                    function.params.filter = aggregate.params.filter;
                    function.params.null_treatment = aggregate.params.null_treatment;
                    function
                }
                other => return Ok(Transformed::no(other)),
            };
            function.params.partition_by.clone_from(&partition_by);
            function.params.order_by.clone_from(&order_by);
            function.params.window_frame = frame.clone();
            let name = self.planner.fresh(&call.name);
            windows.push(Expr::from(function).alias(&name));
            Ok(Transformed::yes(column(&name)))
        })?;
        for function in &windows[known..] {
            self.introduce(&function.schema_name().to_string(), function)?;
        }
        (self.windows, self.aliases) = (Some(windows), aliases);
        Ok(value.data)
    }

    /// Fills in what a window leaves to the named window that it builds on.
    fn inherit(&self, window: &ast::Window) -> Result<ast::Window> {
        let mut window = window.clone();
        for _ in 0..=self.named_windows.len() {
            let Some(name) = window.base.take() else { return Ok(window) };
            let base = self.named_windows.iter().find(|(known, _)| known.text == name.text);
            let (_, base) = base.ok_or_else(|| Refusal::at(name.at, format!("no WINDOW is called {}", name.text)))?;
            if window.partition_by.is_empty() {
                window.partition_by.clone_from(&base.partition_by);
            }
            if window.order_by.is_empty() {
                window.order_by.clone_from(&base.order_by);
            }
            window.frame = window.frame.or(base.frame);
            window.base.clone_from(&base.base);
        }
        Err(Refusal::new("the named windows are defined by each other"))
    }

    fn frame(&self, frame: Option<Frame>, order_by: &mut [SortExpr]) -> Result<WindowFrame> {
        let Some(Frame { at, rows, start, end }) = frame.filter(|frame| frame.rows || !order_by.is_empty()) else {
            return Ok(WindowFrame::new((!order_by.is_empty()).then_some(false)));
        };
        let measured = |bound| matches!(bound, Bound::Preceding(Some(_)) | Bound::Following(Some(_)));
        let mut unit = DataType::UInt64;
        if !rows && (measured(start) || measured(end)) {
            // Hive leaves out the rows that are exactly on such a bound, against the standard and its own manual.
            if matches!(start, Bound::Following(_)) || matches!(end, Bound::Preceding(_)) {
                return Err(Refusal::unsupported(at, "a RANGE that does not hold the current row"));
            }
            if order_by.iter().any(|key| key.asc != key.nulls_first) {
                return Err(Refusal::unsupported(at, "RANGE with a distance and a changed NULL order"));
            }
            let [key] = order_by else {
                return Err(Refusal::at(at, "RANGE with a distance needs exactly one ORDER BY key"));
            };
            unit = match key.expr.get_type(&self.schema)? {
                // Widened, so that a key plus the distance cannot overflow.
                whole if whole.is_integer() || whole == DataType::Date32 => DataType::Int64,
                DataType::Float32 | DataType::Float64 => DataType::Float64,
                DataType::Decimal128(_, scale) => DataType::Decimal128(38, scale),
                other => {
                    return Err(Refusal::unsupported(
                        at,
                        format!("RANGE with a distance over a {}", expr::type_name(&other)),
                    ));
                }
            };
            key.expr = cast(key.expr.clone(), unit.clone());
        }
        let distance = |distance: Option<u32>| ScalarValue::UInt64(distance.map(u64::from)).cast_to(&unit);
        let bound = |bound| -> Result<WindowFrameBound> {
            Ok(match bound {
                Bound::Preceding(by) => WindowFrameBound::Preceding(distance(by)?),
                Bound::CurrentRow => WindowFrameBound::CurrentRow,
                Bound::Following(by) => WindowFrameBound::Following(distance(by)?),
            })
        };
        let units = if rows { WindowFrameUnits::Rows } else { WindowFrameUnits::Range };
        Ok(WindowFrame::new_bounds(units, bound(start)?, bound(end)?))
    }
}

/// Adds a step to the plan for each distinct way of partitioning and ordering.
pub fn apply(mut plan: LogicalPlan, mut functions: Vec<Expr>) -> Result<LogicalPlan> {
    let keys = |function: &Expr| match function.clone().unalias() {
        Expr::WindowFunction(function) => (function.params.partition_by, function.params.order_by),
        _ => Default::default(),
    };
    // Ordered windows go first: one that only partitions can often use their sort.
    functions.sort_by_cached_key(|function| std::cmp::Reverse(keys(function).1.len()));
    while let Some(first) = functions.first().map(keys) {
        let step = functions.extract_if(.., |function| keys(function) == first).collect();
        plan = LogicalPlan::Window(Window::try_new(step, plan.into())?);
    }
    Ok(plan)
}
