//! The arithmetic operators. Integers wrap around, and a division by zero is NULL.

use arrow::array::ArrayRef;
use arrow::compute::kernels::numeric;
use arrow::datatypes::DataType::{self, *};
use datafusion::common::{Result, ScalarValue};
use datafusion::logical_expr::Expr;

use crate::hive::expr::batch::Batch;
use crate::hive::expr::cast::to_wrapped;
use crate::hive::expr::decimal::{Decimal, MAX_DIGITS};
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::types;
use crate::hive::expr::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("+", &[Scalar, Scalar], |call| binary(Operator::Plus, call)),
    function("-", &[Scalar, Scalar], |call| binary(Operator::Minus, call)),
    function("*", &[Number, Number], |call| binary(Operator::Times, call)),
    function("/", &[Number, Number], |call| binary(Operator::Over, call)),
    function("%,mod", &[Number, Number], |call| binary(Operator::Remainder, call)),
    function("pmod", &[Number, Number], |call| binary(Operator::Modulus, call)),
    function("div", &[Long, Long], |call| {
        call.kernel(Int64, |batch| {
            let (a, b) = (batch.numbers::<i64>(0)?, batch.numbers::<i64>(1)?);
            batch.to_numbers(|row| match (a.at(row)?, b.at(row)?) {
                (_, 0) => batch.refuse("DIV by zero, which fails in Hive too; use / or nullif"),
                (a, b) => Some(a.wrapping_div(b)),
            })
        })
    }),
    function("positive", &[Scalar], |call| call.arg(0)),
    function("negative", &[Scalar], |call| match call.arg(0)? {
        Value { ty: Utf8 | Null, .. } => signed(call, &Float64, false),
        Value { ty, .. } if ty.is_numeric() || matches!(ty, Interval(_) | Duration(_)) => signed(call, &ty, false),
        _ => call.unsupported_types(),
    }),
    function("abs", &[Number], |call| match call.arg(0)?.ty {
        Int8 | Int16 => signed(call, &Int32, true),
        Float32 => signed(call, &Float64, true),
        ty => signed(call, &ty, true),
    }),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    Over,
    Remainder,
    Modulus,
}

fn binary(operator: Operator, call: &Call) -> Result<Value> {
    let is_number = |arg: &Value| arg.ty.is_numeric() || matches!(arg.ty, Utf8 | Null);
    match call.args.iter().all(is_number) {
        true => apply(operator, call.arg(0)?, call.arg(1)?),
        false => super::intervals::add(call, operator == Operator::Minus),
    }
}

/// Both sides are numbers, strings or NULL.
pub fn apply(operator: Operator, left: Value, right: Value) -> Result<Value> {
    let name = format!("{operator:?}").to_lowercase();
    let ty = match (&left.ty, &right.ty) {
        (a, b) if a.is_numeric() && b.is_numeric() => types::wider_number(a, b),
        (Null, ty) | (ty, Null) if ty.is_integer() || *ty == Float32 => ty.clone(),
        _ => Float64,
    };
    if ty.is_decimal() {
        let ty = decimal_type(operator, operand_digits(&left)?, operand_digits(&right)?);
        let as_decimal = |value: Value| match value.ty.is_integer() {
            true => value.cast(&Decimal128(19, 0)),
            false => Ok(value),
        };
        let args = [as_decimal(left)?, as_decimal(right)?];
        return Ok(kernel(name, ty, args, move |batch| on_decimals(operator, batch)));
    }
    let ty = if operator == Operator::Over { Float64 } else { ty };
    if ty.is_integer() {
        // Beside a column, Hive's optimiser turns a tinyint or smallint literal into an int.
        let is_literal = |value: &Value| value.ty == ty && matches!(value.expr, Expr::Literal(..));
        let is_promoted =
            (is_literal(&left) && right.constant()?.is_none()) || (is_literal(&right) && left.constant()?.is_none());
        let ty = if is_promoted { types::wider_number(&ty, &Int32) } else { ty };
        let wrapping = match operator {
            Operator::Plus => numeric::add_wrapping,
            Operator::Minus => numeric::sub_wrapping,
            Operator::Times => numeric::mul_wrapping,
            _ => {
                let args = [left.cast(&Int64)?, right.cast(&Int64)?];
                return Ok(kernel(name, ty, args, move |batch| remainders(operator, batch)));
            }
        };
        let args = [left.cast(&ty)?, right.cast(&ty)?];
        return Ok(kernel(name, ty, args, move |batch| Ok(wrapping(&*batch.datum(0)?, &*batch.datum(1)?)?)));
    }
    // Two floats give the same answer when computed as doubles and rounded afterwards.
    let args = [left.cast_explicitly(&ty)?.cast(&Float64)?, right.cast_explicitly(&ty)?.cast(&Float64)?];
    Ok(kernel(name, ty, args, move |batch| on_floats(operator, batch)))
}

/// A constant counts with the digits of its value, not with those of its type.
pub fn operand_digits(operand: &Value) -> Result<(i32, i32)> {
    Ok(match (operand.constant()?, operand.constant_integer()?) {
        (Some(ScalarValue::Decimal128(Some(digits), _, scale)), _) => Decimal::new(digits, scale).own_digits(),
        (_, Some(integer)) => Decimal::new(integer, 0).own_digits(),
        _ => types::exact_digits(&operand.ty).unwrap_or((1, 0)),
    })
}

fn decimal_type(operator: Operator, (p1, s1): (i32, i32), (p2, s2): (i32, i32)) -> DataType {
    let (whole, scale) = match operator {
        Operator::Plus | Operator::Minus => ((p1 - s1).max(p2 - s2) + 1, s1.max(s2)),
        Operator::Times => (p1 - s1 + p2 - s2 + 1, s1 + s2),
        Operator::Over => (p1 - s1 + s2, (s1 + p2 + 1).max(6)),
        Operator::Remainder => ((p1 - s1).min(p2 - s2), s1.max(s2)),
        Operator::Modulus => return types::decimal((p1 - s1).max(p2 - s2) + s1.max(s2), s1.max(s2)),
    };
    // Past 38 digits the fraction gives way, but keeps six places.
    let scale = scale.min((MAX_DIGITS - whole).max(6));
    types::decimal(whole + scale, scale)
}

fn on_decimals(operator: Operator, batch: &Batch) -> Result<ArrayRef> {
    let (left, right) = (batch.decimals(0)?, batch.decimals(1)?);
    let scale = types::exact_digits(batch.returns).unwrap_or_default().1;
    batch.to_decimals(|row| {
        let (a, b) = (left(row)?, right(row)?);
        match operator {
            Operator::Plus => a.plus(b),
            Operator::Minus => a.plus(b.negated()),
            Operator::Times => a.times(b),
            Operator::Over => a.over(b, scale),
            Operator::Remainder => a.remainder(b),
            Operator::Modulus => a.remainder(b)?.plus(b)?.remainder(b),
        }
    })
}

fn remainders(operator: Operator, batch: &Batch) -> Result<ArrayRef> {
    let (left, right) = (batch.numbers::<i64>(0)?, batch.numbers::<i64>(1)?);
    let is_int = *batch.returns == Int32;
    to_wrapped(batch, |row| {
        let divisor = right.at(row).filter(|divisor| *divisor != 0)?;
        let remainder = left.at(row)?.wrapping_rem(divisor);
        if operator == Operator::Remainder {
            return Some(remainder);
        }
        let shifted = remainder.wrapping_add(divisor);
        Some(if is_int { (shifted as i32).into() } else { shifted }.wrapping_rem(divisor))
    })
}

fn on_floats(operator: Operator, batch: &Batch) -> Result<ArrayRef> {
    let (left, right) = (batch.numbers::<f64>(0)?, batch.numbers::<f64>(1)?);
    let is_float = *batch.returns == Float32;
    batch.to_floats(|row| {
        let (a, b) = (left.at(row)?, right.at(row)?);
        Some(match operator {
            Operator::Plus => a + b,
            Operator::Minus => a - b,
            Operator::Times => a * b,
            _ if b == 0.0 => return None,
            Operator::Over => a / b,
            Operator::Remainder => a % b,
            Operator::Modulus if is_float => f64::from((a % b + b) as f32) % b,
            Operator::Modulus => (a % b + b) % b,
        })
    })
}

/// The argument as `ty` with its sign flipped, or with its sign dropped if `absolute`.
fn signed(call: &Call, ty: &DataType, absolute: bool) -> Result<Value> {
    let flips = move |is_negative: bool| is_negative || !absolute;
    let wide = if ty.is_integer() {
        Int64
    } else if ty.is_floating() {
        Float64
    } else {
        ty.clone()
    };
    let args = [call.arg(0)?.cast(&wide)?];
    Ok(kernel(call.name, ty.clone(), args, move |batch| match wide {
        Int64 => {
            let values = batch.numbers::<i64>(0)?;
            to_wrapped(batch, |row| values.at(row).map(|n| if flips(n < 0) { n.wrapping_neg() } else { n }))
        }
        Float64 => {
            let values = batch.numbers::<f64>(0)?;
            batch.to_floats(|row| values.at(row).map(|n| if flips(n.is_sign_negative()) { -n } else { n }))
        }
        Decimal128(..) => {
            let values = batch.decimals(0)?;
            batch.to_decimals(|row| values(row).map(|n| if flips(n.digits < 0) { n.negated() } else { n }))
        }
        _ => Ok(numeric::neg(batch.arg(0)?)?),
    }))
}
