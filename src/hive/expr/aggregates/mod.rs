//! The aggregate functions.
//!
//! Outside a window, Hive's optimiser computes averages and variances from sums and counts, which
//! decides their type and their last digits. They are built the same way here.

mod collect;
mod moments;
mod percentiles;
pub mod windows;

use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::DataType::{self, *};
use datafusion::common::{Result, plan_err};
use datafusion::functions_aggregate::{count, covariance, min_max, sum};
use datafusion::logical_expr::expr::AggregateFunction;
use datafusion::logical_expr::{self, AggregateUDF, Expr};

use super::decimal::MAX_DIGITS;
use super::functions::arithmetic::{Operator, apply, operand_digits};
use super::functions::math::square_root;
use super::{number, types};
use crate::hive::expr::batch::Batch;
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("count", &[Any], count_rows).requiring(0).repeating(),
    function("sum", &[Scalar], |call| total(call, narrowed(call.arg(0)?)?)),
    function("avg", &[Scalar], average),
    function("min", &[Any], |call| extreme(call, min_max::min_udaf())),
    function("max", &[Any], |call| extreme(call, min_max::max_udaf())),
    function("variance,var_pop", &[Scalar], |call| variance(call, 0)),
    function("var_samp", &[Scalar], |call| variance(call, 1)),
    function("std,stddev,stddev_pop", &[Scalar], |call| variance(call, 0).map(square_root)),
    function("stddev_samp", &[Scalar], |call| variance(call, 1).map(square_root)),
    function("covar_pop", &[Double, Double], |call| of_pairs(call, covariance::covar_pop_udaf())),
    function("covar_samp", &[Double, Double], |call| of_pairs(call, covariance::covar_samp_udaf())),
    function("corr", &[Double, Double], correlation),
    function("collect_list", &[Any], |call| Ok(collect::list(call.arg(0)?, call.distinct))),
    function("collect_set", &[Any], |call| Ok(collect::list(call.arg(0)?, true))),
    function("percentile", &[Long, Any], percentiles::exact),
    function("percentile_approx", &[Double, Any, Int], percentiles::approximate).requiring(2),
];

fn aggregate(function: Arc<AggregateUDF>, args: Vec<Value>, distinct: bool, ty: DataType) -> Value {
    let args = args.into_iter().map(|arg| arg.expr).collect();
    let call = AggregateFunction::new_udf(function, args, distinct, None, Vec::new(), None);
    Value::new(Expr::AggregateFunction(call), ty)
}

/// DataFusion's aggregates take no untyped NULL.
fn typed(value: Value) -> Result<Value> {
    if value.ty == Null { value.cast(&Utf8) } else { Ok(value) }
}

fn count_of(call: &Call, mut value: Value) -> Result<Value> {
    if call.distinct && value.ty.is_floating() {
        // Adding zero makes one value of 0.0 and -0.0.
        value = apply(Operator::Plus, value, 0.into())?;
    }
    Ok(aggregate(count::count_udaf(), vec![typed(value)?], call.distinct, Int64))
}

fn count_rows(call: &Call) -> Result<Value> {
    match call.args.len() {
        0 | 1 => count_of(call, call.arg_or(0, 1_i64)),
        _ if call.distinct => count_of(call, call.kernel(Binary, combinations)?),
        _ => plan_err!("count takes several arguments only with DISTINCT"),
    }
}

/// Each row's arguments as one value, which is NULL if any of them is.
fn combinations(batch: &Batch) -> Result<ArrayRef> {
    let columns = batch.all(Batch::expanded)?;
    let fields = columns.iter().map(|column| arrow::row::SortField::new(column.data_type().clone()));
    let rows = arrow::row::RowConverter::new(fields.collect())?.convert_columns(&columns)?;
    let nulls: Vec<_> = columns.iter().filter_map(|column| column.logical_nulls()).collect();
    batch.to_bytes(|row| nulls.iter().all(|nulls| nulls.is_valid(row)).then(|| rows.row(row)))
}

fn extreme(call: &Call, function: Arc<AggregateUDF>) -> Result<Value> {
    let value = typed(call.arg(0)?)?;
    match value.ty.clone() {
        Map(..) => call.unsupported_types(),
        ty => Ok(aggregate(function, vec![value], false, ty)),
    }
}

/// A constant decimal with just the digits of its value.
fn narrowed(value: Value) -> Result<Value> {
    let (precision, scale) = operand_digits(&value)?;
    if value.ty.is_decimal() { value.cast(&types::decimal(precision, scale)) } else { Ok(value) }
}

fn total(call: &Call, value: Value) -> Result<Value> {
    let sum = |value, ty| aggregate(sum::sum_udaf(), vec![value], call.distinct, ty);
    Ok(match value.ty {
        Decimal128(precision @ ..=28, scale) => sum(value, Decimal128(precision + 10, scale)),
        // Summed in 256 bits, so that an overflow is seen and becomes NULL.
        Decimal128(_, scale) => {
            let wide = Decimal256(MAX_DIGITS as u8, scale);
            let value = Value::new(logical_expr::cast(value.expr, wide.clone()), wide.clone());
            kernel("narrowed", Decimal128(38, scale), [sum(value, wide)], |batch| {
                Ok(arrow::compute::cast(batch.arg(0)?, batch.returns)?)
            })
        }
        Utf8 if call.distinct => return plan_err!("CAST the string in {}(DISTINCT ...) to a number", call.name),
        // A string that is no number adds nothing, but still turns a NULL sum into 0.
        Utf8 => {
            let summand = kernel("summand", Float64, [value], |batch| {
                let texts = batch.texts(0)?;
                batch.to_floats(|row| Some(number::parse_float(texts.at(row)?).unwrap_or(0.0)))
            });
            sum(summand, Float64)
        }
        ref ty if ty.is_integer() => sum(value.cast(&Int64)?, Int64),
        _ => sum(as_double(call, value)?, Float64),
    })
}

fn as_double(call: &Call, value: Value) -> Result<Value> {
    match value.ty {
        Boolean | Date32 | Binary => call.unsupported_types(),
        _ => value.cast_explicitly(&Float64),
    }
}

fn average(call: &Call) -> Result<Value> {
    let value = match call.arg(0)? {
        value if call.over && !value.ty.is_decimal() => as_double(call, value)?,
        value => narrowed(value)?,
    };
    let mean = apply(Operator::Over, total(call, value.clone())?, count_of(call, value.clone())?)?;
    // Four more places than the argument; but the optimiser drops a cast to six or more.
    match types::exact_digits(&value.ty).filter(|(_, scale)| value.ty.is_decimal() && (call.over || *scale < 2)) {
        Some((precision, scale)) => {
            let whole = precision - scale;
            let scale = (scale + 4).min(MAX_DIGITS - whole);
            mean.cast(&types::decimal(whole + scale, scale))
        }
        None => Ok(mean),
    }
}

/// The sum of squared deviations, over the count less `lost_degrees`.
fn variance(call: &Call, lost_degrees: i32) -> Result<Value> {
    let value = as_double(call, call.arg(0)?)?;
    if call.distinct {
        return plan_err!("{} does not support DISTINCT; select the distinct values in a subquery", call.name);
    }
    let (count, squares) = if call.over {
        (count_of(call, value.clone())?, moments::squared_deviations(value))
    } else {
        let count = count_of(call, call.arg(0)?)?;
        let sum = total(call, value.clone())?;
        let squares = total(call, apply(Operator::Times, value.clone(), value)?)?;
        let of_mean = apply(Operator::Over, apply(Operator::Times, sum.clone(), sum)?, count.clone())?;
        (count, apply(Operator::Minus, squares, of_mean)?)
    };
    apply(Operator::Over, squares, apply(Operator::Minus, count, lost_degrees.into())?)
}

fn of_pairs(call: &Call, function: Arc<AggregateUDF>) -> Result<Value> {
    match call.distinct {
        true => plan_err!("{} does not support DISTINCT", call.name),
        false => Ok(aggregate(function, call.args.clone(), false, Float64)),
    }
}

fn correlation(call: &Call) -> Result<Value> {
    of_pairs(call, moments::correlation())
}
