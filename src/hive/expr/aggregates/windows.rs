//! The functions that need `OVER`. The caller fills in the window.

use std::sync::Arc;

use arrow::datatypes::DataType::*;
use datafusion::common::{Result, ScalarValue, plan_err};
use datafusion::functions_window::{cume_dist, lead_lag, nth_value, ntile, rank, row_number};
use datafusion::logical_expr::expr::{NullTreatment, WindowFunction};
use datafusion::logical_expr::{self, Expr, WindowUDF};

use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::functions::conditional::when;
use crate::hive::expr::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("row_number", &[], |_| Ok(position(row_number::row_number_udwf(), vec![]))),
    function("rank", &[], |_| Ok(position(rank::rank_udwf(), vec![]))),
    function("dense_rank", &[], |_| Ok(position(rank::dense_rank_udwf(), vec![]))),
    function("percent_rank", &[], |_| Ok(share(rank::percent_rank_udwf()))),
    function("cume_dist", &[], |_| Ok(share(cume_dist::cume_dist_udwf()))),
    function("ntile", &[Int], |call| match call.constant_integer(0, 0)? {
        count @ 1.. => Ok(position(ntile::ntile_udwf(), vec![logical_expr::lit(count)])),
        _ => plan_err!("ntile needs a positive number of groups"),
    }),
    function("lag", &[Any, Int, Any], |call| neighbour(call, lead_lag::lag_udwf())).requiring(1),
    function("lead", &[Any, Int, Any], |call| neighbour(call, lead_lag::lead_udwf())).requiring(1),
    function("first_value", &[Any, Bool], |call| edge(call, nth_value::first_value_udwf())).requiring(1),
    function("last_value", &[Any, Bool], |call| edge(call, nth_value::last_value_udwf())).requiring(1),
];

fn position(function: Arc<WindowUDF>, args: Vec<Expr>) -> Value {
    let unsigned = WindowFunction::new(function, args).into();
    Value::new(logical_expr::cast(unsigned, Int32), Int32)
}

fn share(function: Arc<WindowUDF>) -> Value {
    Value::new(WindowFunction::new(function, vec![]).into(), Float64)
}

/// The default takes the value's type, and stands in only where there is no such row.
fn neighbour(call: &Call, function: Arc<WindowUDF>) -> Result<Value> {
    let value = super::typed(call.arg(0)?)?;
    let default = call.arg_or(2, ScalarValue::Null).cast(&value.ty)?;
    let distance = match call.constant_integer(1, 1)? {
        distance @ 0.. => logical_expr::lit(distance),
        _ => return plan_err!("{} cannot go a negative number of rows", call.name),
    };
    let shifted = |value: Expr, default: ScalarValue| -> Expr {
        let args = vec![value, distance.clone(), logical_expr::lit(default)];
        WindowFunction::new(function.clone(), args).into()
    };
    if let Some(default) = default.constant()? {
        return Ok(Value::new(shifted(value.expr, default), value.ty));
    }
    let has_row = Value::condition(shifted(logical_expr::lit(true), false.into()));
    let found = Value::new(shifted(value.expr, ScalarValue::try_from(&value.ty)?), value.ty);
    when(vec![has_row, found, default])
}

fn edge(call: &Call, function: Arc<WindowUDF>) -> Result<Value> {
    let value = super::typed(call.arg(0)?)?;
    let mut window = WindowFunction::new(function, vec![value.expr]);
    window.params.null_treatment = match call.arg_or(1, false).constant()? {
        Some(ScalarValue::Boolean(Some(skips))) => skips.then_some(NullTreatment::IgnoreNulls),
        _ => return plan_err!("argument 2 of {} must be TRUE or FALSE", call.name),
    };
    Ok(Value::new(window.into(), value.ty))
}
