//! Bitwise operators, shifts and `hash`.

use arrow::array::ArrayRef;
use arrow::datatypes::DataType::{self, *};
use datafusion::common::Result;

use crate::hive::expr::batch::Batch;
use crate::hive::expr::cast::to_wrapped;
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::types;
use crate::hive::expr::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("&", &[Number, Number], |call| bitwise(call, |a, b| a & b)),
    function("|", &[Number, Number], |call| bitwise(call, |a, b| a | b)),
    function("^", &[Number, Number], |call| bitwise(call, |a, b| a ^ b)),
    function("~", &[Number], |call| bitwise(call, |a, _| !a)),
    function("shiftleft", &[Number, Int], |call| shift(call, |value, by, _| value << by)),
    function("shiftright", &[Number, Int], |call| shift(call, |value, by, _| value >> by)),
    function("shiftrightunsigned", &[Number, Int], |call| {
        shift(call, |value, by, bits| ((value as u64 & u64::MAX >> (64 - bits)) >> by) as i64)
    }),
    function("hash", &[Scalar], hash).repeating(),
];

fn bitwise(call: &Call, operation: fn(i64, i64) -> i64) -> Result<Value> {
    let (a, b) = (call.arg(0)?, call.arg_or(1, 0_i8));
    let ty = types::wider_number(&a.ty, &b.ty);
    on_integers(call, ty, [a, b], operation)
}

fn shift(call: &Call, operation: fn(i64, i64, i64) -> i64) -> Result<Value> {
    let ty = types::wider_number(&call.arg(0)?.ty, &Int32);
    let bits = if ty == Int64 { 64 } else { 32 };
    let args = [call.arg(0)?, call.arg(1)?];
    on_integers(call, ty, args, move |value, by| operation(value, by & (bits - 1), bits))
}

fn on_integers(
    call: &Call,
    ty: DataType,
    [a, b]: [Value; 2],
    operation: impl Fn(i64, i64) -> i64 + Send + Sync + 'static,
) -> Result<Value> {
    if !ty.is_integer() {
        return call.unsupported_types();
    }
    Ok(kernel(call.name, ty, [a.cast(&Int64)?, b.cast(&Int64)?], move |batch| {
        let (a, b) = (batch.numbers::<i64>(0)?, batch.numbers::<i64>(1)?);
        to_wrapped(batch, |row| Some(operation(a.at(row)?, b.at(row)?)))
    }))
}

fn hash(call: &Call) -> Result<Value> {
    let hashes = call.args.iter().map(|arg| match arg.ty {
        Null | Boolean | Int8 | Int16 | Int32 => arg.clone().cast(&Int32),
        Int64 | Float32 | Float64 | Date32 | Utf8 => Ok(kernel("hash_code", Int32, [arg.clone()], hash_code)),
        _ => call.unsupported_types(),
    });
    Ok(kernel("hash", Int32, hashes.collect::<Result<Vec<_>>>()?, |batch| {
        let hashes = batch.all(Batch::numbers::<i32>)?;
        batch.to_numbers(|row| Some(combined(hashes.iter().map(|hash| hash.at(row).unwrap_or(0)))))
    }))
}

fn combined(hashes: impl Iterator<Item = i32>) -> i32 {
    hashes.fold(0, |sum, hash| sum.wrapping_mul(31).wrapping_add(hash))
}

/// Numbers are hashed by their bits, so floats are read as integers.
fn hash_code(batch: &Batch) -> Result<ArrayRef> {
    match batch.arg(0)?.data_type() {
        Utf8 => {
            let texts = batch.texts(0)?;
            batch.to_numbers(|row| Some(combined(texts.at(row)?.bytes().map(|byte| (byte as i8).into()))))
        }
        Int64 | Float64 => {
            let bits = batch.numbers::<u64>(0)?;
            batch.to_numbers(|row| bits.at(row).map(|bits| (bits ^ bits >> 32) as i32))
        }
        _ => {
            let bits = batch.numbers::<i32>(0)?;
            batch.to_numbers(|row| bits.at(row))
        }
    }
}
