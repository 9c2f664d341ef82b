//! Comparisons and logic. They stay DataFusion's own operators, so that joins and pruning see them.

use arrow::datatypes::DataType::{self, *};
use datafusion::common::{Result, plan_err};
use datafusion::logical_expr::{self, Expr, Operator, binary_expr};

use crate::hive::expr::cast::is_widening;
use crate::hive::expr::decimal::{Decimal, MAX_DIGITS};
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::value::Value;
use crate::hive::expr::{number, types};

pub const FUNCTIONS: &[Function] = &[
    function("=,==", &[Scalar, Scalar], |call| binary(Operator::Eq, call)),
    function("!=,<>", &[Scalar, Scalar], |call| binary(Operator::NotEq, call)),
    function("<=>", &[Scalar, Scalar], |call| binary(Operator::IsNotDistinctFrom, call)),
    function("<", &[Scalar, Scalar], |call| binary(Operator::Lt, call)),
    function("<=", &[Scalar, Scalar], |call| binary(Operator::LtEq, call)),
    function(">", &[Scalar, Scalar], |call| binary(Operator::Gt, call)),
    function(">=", &[Scalar, Scalar], |call| binary(Operator::GtEq, call)),
    function("between", &[Scalar, Scalar, Scalar], between),
    function("in", &[Any, Any], among).repeating(),
    function("and", &[Bool], |call| Ok(Value::condition(chain(Operator::And, &call.args)))).repeating(),
    function("or", &[Bool], |call| Ok(Value::condition(chain(Operator::Or, &call.args)))).repeating(),
    function("not", &[Bool], |call| test(call, std::ops::Not::not)),
    function("isnull", &[Any], |call| test(call, Expr::is_null)),
    function("isnotnull", &[Any], |call| test(call, Expr::is_not_null)),
    function("istrue", &[Bool], |call| test(call, Expr::is_true)),
    function("isnottrue", &[Bool], |call| test(call, Expr::is_not_true)),
    function("isfalse", &[Bool], |call| test(call, Expr::is_false)),
    function("isnotfalse", &[Bool], |call| test(call, Expr::is_not_false)),
];

fn test(call: &Call, test: fn(Expr) -> Expr) -> Result<Value> {
    Ok(Value::condition(test(call.arg(0)?.expr)))
}

/// A balanced tree, so that a long chain needs no deep recursion.
fn chain(operator: Operator, conditions: &[Value]) -> Expr {
    match conditions.split_at(conditions.len() / 2) {
        ([], [only]) => only.expr.clone(),
        (left, right) => binary_expr(chain(operator, left), operator, chain(operator, right)),
    }
}

fn binary(operator: Operator, call: &Call) -> Result<Value> {
    compare(operator, call.arg(0)?, call.arg(1)?)
}

pub fn compare(operator: Operator, mut left: Value, mut right: Value) -> Result<Value> {
    let readable = read_for_column(&left, &mut right)? && read_for_column(&right, &mut left)?;
    if !readable && operator == Operator::Eq {
        return Ok(Value::literal(false));
    }
    let ty = common_type(&left.ty, &right.ty)?;
    // `<=>` looks for NULL before it converts, so a string that cannot be converted gives NULL.
    if operator == Operator::IsNotDistinctFrom && (left.ty == Utf8 || right.ty == Utf8) && ty != Utf8 {
        let (a, b) = (left.expr.clone().is_null(), right.expr.clone().is_null());
        let [either, both] = [a.clone().or(b.clone()), a.and(b)].map(Value::condition);
        return super::conditional::when(vec![either, both, compare(Operator::Eq, left, right)?]);
    }
    if ty == Float64 && (left.ty == Utf8 || right.ty == Utf8) {
        (left, right) = (exact_double(left), exact_double(right));
    }
    let [left, right] = aligned(vec![left, right], &ty)?.try_into().unwrap_or_default();
    Ok(Value::condition(binary_expr(left, operator, right)))
}

fn common_type(a: &DataType, b: &DataType) -> Result<DataType> {
    match types::comparison_type(a, b) {
        Some(Null) => Ok(Boolean),
        Some(ty) => Ok(ty),
        None => {
            plan_err!("{} cannot be compared with {}; convert one with CAST", types::type_name(a), types::type_name(b))
        }
    }
}

/// Hive reads a literal in the type of the numeric column that it is compared with, if it can:
/// `id = '9007199254740993'` is exact. Returns false if the literal is no number at all.
fn read_for_column(column: &Value, other: &mut Value) -> Result<bool> {
    let is_column = matches!(column.expr, Expr::Column(_) | Expr::AggregateFunction(_));
    let is_literal = matches!(&other.expr, Expr::Literal(value, _) if !value.is_null());
    if !is_column || !column.ty.is_numeric() || !is_literal || column.ty == other.ty {
        return Ok(true);
    }
    let text = match other.ty.is_numeric() || other.ty == Utf8 {
        true => other.clone().cast(&Utf8)?.constant_text()?.unwrap_or_default(),
        false => return Ok(true),
    };
    let read = match column.ty {
        Decimal128(..) => {
            let exact = Decimal::parse(&text).and_then(number::decimal_constant);
            Some(exact.map_or(Value::null(&column.ty)?, Value::literal))
        }
        _ if column.ty.is_integer() && text.parse::<i64>().is_err() => None,
        _ => Some(Value::literal(text.as_str()).cast_literal(&column.ty)?)
            .filter(|read| !matches!(&read.expr, Expr::Literal(value, _) if value.is_null())),
    };
    Ok(match read {
        Some(read) => {
            *other = read;
            true
        }
        None => looks_numeric(&text),
    })
}

/// Whether the text could be a number in Java source code.
fn looks_numeric(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    if let Some(hexadecimal) = unsigned.strip_prefix("0x") {
        return !hexadecimal.is_empty() && hexadecimal.bytes().all(|b| b.is_ascii_hexdigit());
    }
    let digits = unsigned.strip_suffix(['d', 'D', 'f', 'F', 'l', 'L']).unwrap_or(unsigned);
    digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') && digits.parse::<f64>().is_ok()
}

/// A bigint meets a string as a double, where two long ids can collide. Hive's default is to
/// refuse every such comparison; daylake refuses the values that lose digits.
fn exact_double(value: Value) -> Value {
    if value.ty != Int64 {
        return value;
    }
    kernel("to_exact_double", Float64, [value], |batch| {
        let values = batch.numbers::<i64>(0)?;
        batch.to_numbers(|row| match values.at(row)? {
            exact if exact.unsigned_abs() < 1 << 53 => Some(exact as f64),
            long => batch.refuse(format!(
                "comparing the bigint {long} with a string would lose its last digits; \
                 CAST one side to the other's type"
            )),
        })
    })
}

/// The values in one type. Decimals are compared exactly, whatever their scales.
fn aligned(values: Vec<Value>, ty: &DataType) -> Result<Vec<Expr>> {
    let Decimal128(precision, scale) = *ty else {
        return values.into_iter().map(|value| Ok(value.cast_literal(ty)?.expr)).collect();
    };
    let values = values.into_iter().map(|value| match value.ty.is_decimal() || is_widening(&value.ty, ty) {
        true => Ok(value),
        false => value.cast(ty),
    });
    let values = values.collect::<Result<Vec<_>>>()?;
    let digits = values.iter().filter_map(|value| types::exact_digits(&value.ty));
    let start = (i32::from(precision) - i32::from(scale), 0);
    let (whole, scale) = digits.fold(start, |(whole, scale), (p, s)| (whole.max(p - s), scale.max(s)));
    let exact = match whole + scale {
        ..=MAX_DIGITS => types::decimal(whole + scale, scale),
        precision => Decimal256(precision as u8, scale as i8),
    };
    let widen = |value: Value| match value.ty == exact {
        true => value.expr,
        false => logical_expr::cast(value.expr, exact.clone()),
    };
    Ok(values.into_iter().map(widen).collect())
}

fn between(call: &Call) -> Result<Value> {
    let (value, low, high) = (call.arg(0)?, call.arg(1)?, call.arg(2)?);
    let bounds = types::comparison_type(&low.ty, &high.ty).unwrap_or(Float64);
    let ty = common_type(&value.ty, &bounds)?;
    let [value, low, high] = aligned(call.args.clone(), &ty)?.try_into().unwrap_or_default();
    let has_low = crate::hive::expr::constant(&low)?.is_some_and(|low| !low.is_null());
    let (above, below) = (value.clone().gt_eq(low), value.lt_eq(high));
    if has_low {
        return Ok(Value::condition(above.and(below)));
    }
    // Unlike standard SQL, a NULL lower bound gives NULL even above the upper one.
    Ok(kernel("between", Boolean, [above, below].map(Value::condition), |batch| {
        let (above, below) = (batch.booleans(0)?, batch.booleans(1)?);
        batch.to_booleans(|row| Some(above.at(row)? && below.at(row)?))
    }))
}

/// Hive converts the whole list to the type that suits its first item.
fn among(call: &Call) -> Result<Value> {
    let (value, first) = (call.arg(0)?, call.arg(1)?);
    let ty = match &value.ty {
        Struct(_) => super::conditional::common_type(&call.args)?,
        _ if call.args.len() == 2 => return compare(Operator::Eq, value, first),
        _ => common_type(&value.ty, &first.ty)?,
    };
    for item in &call.args {
        if !is_cut(item, &ty)? {
            continue;
        }
        return plan_err!(
            "Hive would cut the {} in this IN list down to {}; put it first in the list",
            types::type_name(&item.ty),
            types::type_name(&ty)
        );
    }
    let mut list = call.args.clone();
    if ty.is_decimal() {
        // Unlike `=`, a list of decimals is rounded when it needs more than 38 digits.
        let decimals = call.args.iter().map(|arg| &arg.ty).filter(|ty| ty.is_decimal());
        let common = decimals.fold(ty.clone(), |common, ty| types::wider_number(&common, ty));
        for item in list.iter_mut().filter(|item| item.ty.is_decimal() && !is_widening(&item.ty, &common)) {
            *item = item.clone().cast(&common)?;
        }
    }
    let mut list = aligned(list, &ty)?;
    let value = list.remove(0);
    Ok(Value::condition(value.in_list(list, false)))
}

/// Whether a number may become another one when converted to `ty`.
fn is_cut(item: &Value, ty: &DataType) -> Result<bool> {
    let are_numbers = ty.is_numeric() && item.ty.is_numeric() && !(ty.is_decimal() && item.ty.is_decimal());
    if !are_numbers || types::wider_number(ty, &item.ty) == *ty {
        return Ok(false);
    }
    let unchanged = compare(Operator::IsNotDistinctFrom, item.clone().cast(ty)?, item.clone())?;
    Ok(unchanged.constant()? != Some(true.into()))
}
