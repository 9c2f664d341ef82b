//! Rounding. A double is rounded by the digits that it prints, so `round(2.675D, 2)` is 2.68.

use arrow::datatypes::DataType::{self, *};
use datafusion::common::Result;

use crate::hive::expr::cast::to_wrapped;
use crate::hive::expr::decimal::{Decimal, MAX_DIGITS, Rounding};
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::java::double;
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::types;
use crate::hive::expr::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("round", &[Number, Long], |call| round(call, Rounding::HalfUp)).requiring(1),
    function("bround", &[Number, Long], |call| round(call, Rounding::HalfEven)).requiring(1),
    function("floor", &[Number], |call| whole(call, Rounding::Floor, f64::floor)),
    function("ceil,ceiling", &[Number], |call| whole(call, Rounding::Ceiling, f64::ceil)),
];

fn round(call: &Call, rounding: Rounding) -> Result<Value> {
    let has_places = call.arg_or(1, 0).constant()?.is_none_or(|places| !places.is_null());
    let ty = match call.arg(0)?.ty {
        Decimal128(precision, scale) if has_places => {
            let places = call.constant_integer(1, 0)?.clamp(-100, 100) as i32;
            let whole = i32::from(precision) - i32::from(scale) + i32::from(places < scale.into());
            let scale = places.clamp(0, MAX_DIGITS);
            types::decimal(whole + scale, scale)
        }
        ty => ty,
    };
    to_places(call, ty, rounding)
}

/// `trunc` of a number.
pub fn truncate(call: &Call) -> Result<Value> {
    let ty = match call.arg(0)?.ty {
        _ if !call.arg_or(1, 0).ty.is_integer() => return call.unsupported_types(),
        Decimal128(..) => Decimal128(38, 18),
        ty => ty,
    };
    to_places(call, ty, Rounding::Down)
}

fn to_places(call: &Call, ty: DataType, rounding: Rounding) -> Result<Value> {
    let value = match call.arg(0)? {
        value if ty.is_integer() => value.cast(&Int64)?,
        value if ty.is_floating() => value.cast(&Float64)?,
        value => value,
    };
    let args = [value, call.arg_or(1, 0).cast(&Int32)?];
    Ok(kernel(call.name, ty, args, move |batch| {
        let places = batch.numbers::<i32>(1)?;
        let places = |row| Some(places.at(row)?.clamp(-400, 400));
        match batch.returns {
            Decimal128(..) => {
                let values = batch.decimals(0)?;
                batch.to_decimals(|row| Some(values(row)?.round(places(row)?, rounding)))
            }
            Float32 | Float64 => {
                let values = batch.numbers::<f64>(0)?;
                let by_bits = rounding == Rounding::Down && *batch.returns == Float64;
                batch.to_floats(|row| {
                    let (value, places) = (values.at(row)?, places(row)?);
                    let digits = if by_bits { stored_digits(value) } else { double::digits(value) };
                    Some(digits.map_or(value, |digits| digits.round(places, rounding).to_f64()))
                })
            }
            _ => {
                let values = batch.numbers::<i64>(0)?;
                to_wrapped(batch, |row| {
                    let rounded = Decimal::new(values.at(row)?, 0).round(places(row)?, rounding);
                    Some(rounded.at_scale(0, rounding)? as i64)
                })
            }
        }
    }))
}

/// What a double really holds, to 37 digits. `trunc` cuts this, so `trunc(0.3D, 1)` is 0.2.
fn stored_digits(value: f64) -> Option<Decimal> {
    let text = format!("{value:.36e}");
    let (digits, exponent) = text.split_once('e')?;
    let Decimal { digits, scale } = Decimal::parse(digits)?;
    Some(Decimal::new(digits, scale - exponent.parse::<i32>().ok()?))
}

fn whole(call: &Call, rounding: Rounding, of_double: fn(f64) -> f64) -> Result<Value> {
    let value = call.arg(0)?;
    if let Decimal128(precision, scale) = value.ty {
        let ty = types::decimal(i32::from(precision) - i32::from(scale) + 1, 0);
        return call.kernel(ty, move |batch| {
            let values = batch.decimals(0)?;
            batch.to_decimals(|row| Some(values(row)?.round(0, rounding)))
        });
    }
    Ok(kernel(call.name, Int64, [value.cast(&Float64)?], move |batch| {
        let values = batch.numbers::<f64>(0)?;
        batch.to_numbers(|row| Some(of_double(values.at(row)?) as i64))
    }))
}
