//! Functions of doubles. Outside its domain, a logarithm, root or arc is NULL.

use std::f64::consts::{E, LN_2, PI};

use arrow::datatypes::DataType::*;
use datafusion::common::{Result, plan_err};
use datafusion::functions::math::random;

use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::types;
use crate::hive::expr::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("pi", &[], |_| Ok(Value::literal(PI))),
    function("e", &[], |_| Ok(Value::literal(E))),
    function("sqrt", &[Double], |call| unary(call, |x| unless(x < 0.0, x.sqrt()))),
    function("cbrt", &[Double], |call| unary(call, |x| Some(libm::cbrt(x)))),
    function("exp", &[Double], |call| unary(call, |x| Some(x.exp()))),
    function("ln", &[Double], ln),
    function("log10", &[Double], |call| unary(call, |x| unless(x <= 0.0, x.log10()))),
    function("log2", &[Double], |call| unary(call, |x| unless(x <= 0.0, x.ln() / LN_2))),
    function("log", &[Double, Double], |call| match call.args.len() {
        1 => ln(call),
        _ => binary(call, |base, x| unless(base <= 1.0 || x <= 0.0, x.ln() / base.ln())),
    })
    .requiring(1),
    function("pow,power", &[Double, Double], |call| binary(call, |x, y| Some(power(x, y)))),
    function("sin", &[Double], |call| unary(call, |x| Some(x.sin()))),
    function("cos", &[Double], |call| unary(call, |x| Some(x.cos()))),
    function("tan", &[Double], |call| unary(call, |x| Some(x.tan()))),
    // Java takes these three from fdlibm, as libm does.
    function("asin", &[Double], |call| unary(call, |x| unless(x.abs() > 1.0, libm::asin(x)))),
    function("acos", &[Double], |call| unary(call, |x| unless(x.abs() > 1.0, libm::acos(x)))),
    function("atan", &[Double], |call| unary(call, |x| Some(libm::atan(x)))),
    function("degrees", &[Double], |call| unary(call, |x| Some(x * 180.0 / PI))),
    function("radians", &[Double], |call| unary(call, |x| Some(x / 180.0 * PI))),
    function("sign", &[Number], sign),
    function("factorial", &[Int], |call| {
        call.kernel(Int64, |batch| {
            let n = batch.numbers::<i32>(0)?;
            let factorial = |n: i32| (0..=20).contains(&n).then(|| (1..=i64::from(n)).product::<i64>());
            batch.to_numbers(|row| factorial(n.at(row)?))
        })
    }),
    function("width_bucket", &[Number, Number, Number, Int], width_bucket),
    function("rand", &[Long], |call| match call.args.is_empty() {
        true => call.library(random(), Float64),
        false => plan_err!("the values of rand(seed) depend on how Hive splits the files; use rand()"),
    })
    .requiring(0),
];

fn unless(undefined: bool, value: f64) -> Option<f64> {
    (!undefined).then_some(value)
}

fn unary(call: &Call, function: fn(f64) -> Option<f64>) -> Result<Value> {
    call.kernel(Float64, move |batch| {
        let x = batch.numbers::<f64>(0)?;
        batch.to_floats(|row| function(x.at(row)?))
    })
}

fn binary(call: &Call, function: fn(f64, f64) -> Option<f64>) -> Result<Value> {
    call.kernel(Float64, move |batch| {
        let (x, y) = (batch.numbers::<f64>(0)?, batch.numbers::<f64>(1)?);
        batch.to_floats(|row| function(x.at(row)?, y.at(row)?))
    })
}

fn ln(call: &Call) -> Result<Value> {
    unary(call, |x| unless(x <= 0.0, x.ln()))
}

fn power(x: f64, y: f64) -> f64 {
    let undefined = y.is_nan() || (x.abs() == 1.0 && y.is_infinite());
    if undefined { f64::NAN } else { x.powf(y) }
}

pub fn square_root(variance: Value) -> Value {
    kernel("root", Float64, [variance], |batch| {
        let x = batch.numbers::<f64>(0)?;
        batch.to_floats(|row| Some(x.at(row)?.sqrt()))
    })
}

fn sign(call: &Call) -> Result<Value> {
    let value = call.arg(0)?;
    let ty = if value.ty.is_decimal() { Int32 } else { Float64 };
    let sign = kernel("sign", Float64, [value.cast_explicitly(&Float64)?], |batch| {
        let x = batch.numbers::<f64>(0)?;
        let sign = |x| {
            if x > 0.0 {
                1.0
            } else if x == 0.0 {
                0.0
            } else {
                -1.0
            }
        };
        batch.to_floats(|row| x.at(row).map(sign))
    });
    sign.cast(&ty)
}

fn width_bucket(call: &Call) -> Result<Value> {
    use super::arithmetic::{Operator::*, apply};
    use super::{comparison::compare, conditional::when};
    use datafusion::logical_expr::Operator::{GtEq, Lt};

    let ty = call.args.iter().take(3).fold(Int32, |ty, arg| types::wider_number(&ty, &arg.ty));
    let bound = |n| call.arg(n)?.cast(&ty);
    let (low, high, count) = (bound(1)?, bound(2)?, call.constant_integer(3, 0)?);
    let ascends = compare(Lt, low.clone(), high.clone())?.constant()?;
    if ascends != Some(true.into()) || count < 1 {
        return plan_err!("width_bucket needs constant, ascending bounds and a positive count");
    }
    let (value, one) = (bound(0)?, Value::literal(1));
    let scaled = apply(Times, call.arg(3)?, apply(Minus, value.clone(), low.clone())?)?;
    let inside = apply(Over, scaled, apply(Minus, high.clone(), low.clone())?)?.cast(&Int32)?;
    let below = [compare(Lt, value.clone(), low)?, Value::literal(-1)];
    let above = [compare(GtEq, value, high)?, call.arg(3)?];
    apply(Plus, when([&below[..], &above, &[inside]].concat())?, one)
}
