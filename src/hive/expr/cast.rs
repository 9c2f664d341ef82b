//! Hive's conversions between types. A value that cannot be converted becomes NULL.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, ListArray, MapArray, StructArray, make_array, new_null_array};
use arrow::datatypes::DataType::{self, *};
use datafusion::common::{Result, exec_err, plan_err};
use datafusion::logical_expr::{self, Expr};

use super::batch::Batch;
use super::decimal::{Decimal, Rounding};
use super::java::double;
use super::kernel::kernel;
use super::time_text::{self, DAY, Instant, OUT_OF_RANGE, SECOND};
use super::types::{self, is_dated, type_name};
use super::value::Value;
use super::{number, print};

impl Value {
    pub fn cast(self, to: &DataType) -> Result<Value> {
        if self.ty == *to {
            return Ok(self);
        }
        if !is_castable(&self.ty, to) {
            let (from, to) = (type_name(&self.ty), type_name(to));
            return plan_err!("{from} cannot be converted to {to}");
        }
        if self.ty.is_integer() && to.is_integer() && is_widening(&self.ty, to) {
            // DataFusion can see through its own cast, to prune files by their statistics.
            let cast = logical_expr::cast(self.expr, to.clone());
            return Ok(Value::new(cast, to.clone()));
        }
        let name = format!("to_{}", type_name(to));
        let run = |batch: &Batch| convert(batch.arg(0)?, batch.returns);
        Ok(kernel(name, to.clone(), [self], run))
    }

    /// `CAST` as it is typed, or as Hive's optimiser spells it out. It reads a decimal as a
    /// `decimal(38,18)` first. For 21 whole digits, Hive's answer is NULL in some plans and not in others.
    pub fn cast_explicitly(self, to: &DataType) -> Result<Value> {
        const READ_AS: DataType = Decimal128(38, 18);
        if !self.ty.is_decimal() || is_widening(&self.ty, &READ_AS) || matches!(to, Decimal128(..) | Timestamp(..)) {
            return self.cast(to);
        }
        let read = kernel("read_decimal", READ_AS, [self], |batch| {
            let values = batch.decimals(0)?;
            let too_long = "Hive loses a decimal of over 20 whole digits when it converts one; \
                            keep it a decimal, or make a string with concat(x, '')";
            batch.to_numbers(|row| batch.or_refuse(values(row)?.fit(38, 18).ok_or(too_long)))
        });
        read.cast(to)
    }

    /// [`Value::cast_explicitly`], with a literal converted at once.
    pub fn cast_literal(self, to: &DataType) -> Result<Value> {
        let is_literal = matches!(self.expr, Expr::Literal(..));
        let cast = self.cast_explicitly(to)?;
        Ok(if is_literal { cast.constant()?.map_or(cast, Value::literal) } else { cast })
    }
}

/// Whether every value of one exact type is a value of the other.
pub fn is_widening(from: &DataType, to: &DataType) -> bool {
    let digits = types::exact_digits(from).zip(types::exact_digits(to));
    digits.is_some_and(|((p1, s1), (p2, s2))| s2 >= s1 && p2 - s2 >= p1 - s1)
}

fn is_castable(from: &DataType, to: &DataType) -> bool {
    let is_numberlike = |ty: &DataType| ty.is_numeric() || matches!(ty, Boolean | Timestamp(..));
    match (from, to) {
        (Null, _) => true,
        (List(from), List(to)) | (Map(from, _), Map(to, _)) => is_castable(from.data_type(), to.data_type()),
        (Struct(from), Struct(to)) => {
            let mut fields = from.iter().zip(to);
            from.len() == to.len() && fields.all(|(a, b)| is_castable(a.data_type(), b.data_type()))
        }
        (_, Utf8) => !from.is_nested(),
        (Utf8, _) => is_numberlike(to) || matches!(to, Date32 | Binary),
        (Date32, _) => (is_numberlike(to) || *to == Date32) && !to.is_decimal(),
        (_, Date32) => is_dated(from),
        _ => from == to || (is_numberlike(from) && is_numberlike(to)),
    }
}

pub fn convert(values: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    let from = values.data_type();
    let batch = Batch::of(values, to);
    match (from, to) {
        _ if from == to => Ok(values.clone()),
        _ if !is_castable(from, to) => {
            exec_err!("{} cannot be converted to {}", type_name(from), type_name(to))
        }
        (Null, _) => Ok(new_null_array(to, values.len())),
        (List(_) | Map(..) | Struct(_), _) => convert_parts(values, to),
        (_, Utf8) => print::as_strings(values),
        (Utf8, Binary) => Ok(arrow::compute::cast(values, to)?),
        (Utf8, _) => batch.run(from_text),
        (Date32, Timestamp(..)) => batch.run(|batch| {
            let days = batch.numbers::<i32>(0)?;
            let micros = |days| i64::from(days).checked_mul(DAY).ok_or(OUT_OF_RANGE);
            batch.to_numbers(|row| batch.or_refuse(micros(days.at(row)?)))
        }),
        (Date32, _) => Ok(new_null_array(to, values.len())),
        (Timestamp(..), _) => batch.run(from_timestamp),
        (Decimal128(_, a), Decimal128(_, b)) if a == b && is_widening(from, to) => {
            let data = values.to_data().into_builder().data_type(to.clone());
            Ok(make_array(data.build()?))
        }
        (Decimal128(..), _) => batch.run(|batch| from_decimal(batch, batch.decimals(0)?)),
        (Float32, Decimal128(..)) => batch.run(|batch| {
            let floats = batch.numbers::<f32>(0)?;
            from_decimal(batch, |row| double::float_digits(floats.at(row)?))
        }),
        (Float32 | Float64, _) => Batch::of(&arrow::compute::cast(values, &Float64)?, to).run(from_double),
        _ => Batch::of(&arrow::compute::cast(values, &Int64)?, to).run(from_integer),
    }
}

fn convert_parts(values: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    let nulls = values.nulls().cloned();
    Ok(match to {
        List(field) => {
            let list = values.as_list::<i32>();
            let elements = convert(list.values(), field.data_type())?;
            let offsets = list.offsets().clone();
            Arc::new(ListArray::try_new(field.clone(), offsets, elements, nulls)?)
        }
        Map(field, sorted) => {
            let map = values.as_map();
            let entries: ArrayRef = Arc::new(map.entries().clone());
            let entries = convert(&entries, field.data_type())?.as_struct().clone();
            let offsets = map.offsets().clone();
            Arc::new(MapArray::try_new(field.clone(), offsets, entries, nulls, *sorted)?)
        }
        Struct(fields) => {
            let columns = values.as_struct().columns().iter().zip(fields);
            let columns = columns.map(|(column, field)| convert(column, field.data_type()));
            let columns = columns.collect::<Result<_>>()?;
            Arc::new(StructArray::try_new(fields.clone(), columns, nulls)?)
        }
        _ => values.clone(),
    })
}

/// Integers of the result's width, with NULL for those that do not fit.
pub fn to_integers(batch: &Batch, value: impl Fn(usize) -> Option<i64>) -> Result<ArrayRef> {
    match batch.returns {
        Int8 => batch.to_numbers(|row| i8::try_from(value(row)?).ok()),
        Int16 => batch.to_numbers(|row| i16::try_from(value(row)?).ok()),
        Int32 => batch.to_numbers(|row| i32::try_from(value(row)?).ok()),
        _ => batch.to_numbers(value),
    }
}

/// Integers of the result's width, wrapped around as Java's are.
pub fn to_wrapped(batch: &Batch, value: impl Fn(usize) -> Option<i64>) -> Result<ArrayRef> {
    match batch.returns {
        Int8 => batch.to_numbers(|row| Some(value(row)? as i8)),
        Int16 => batch.to_numbers(|row| Some(value(row)? as i16)),
        Int32 => batch.to_numbers(|row| Some(value(row)? as i32)),
        _ => batch.to_numbers(value),
    }
}

pub fn to_dates(batch: &Batch, mut days: impl FnMut(usize) -> Option<i64>) -> Result<ArrayRef> {
    batch.to_numbers(|row| batch.or_refuse(i32::try_from(days(row)?).map_err(|_| OUT_OF_RANGE)))
}

fn from_text(batch: &Batch) -> Result<ArrayRef> {
    let texts = batch.texts(0)?;
    match batch.returns {
        Boolean => batch.to_booleans(|row| {
            let (text, words) = (texts.at(row)?, ["", "0", "no", "off", "false"]);
            Some(!words.iter().any(|word| text.eq_ignore_ascii_case(word)))
        }),
        Float32 => batch.to_numbers(|row| number::parse_float::<f32>(texts.at(row)?)),
        Float64 => batch.to_numbers(|row| number::parse_float::<f64>(texts.at(row)?)),
        Decimal128(..) => from_decimal(batch, |row| Decimal::parse(texts.at(row)?)),
        Date32 => to_dates(batch, |row| time_text::parse_date(texts.at(row)?)),
        Timestamp(..) => batch.to_numbers(|row| {
            let instant = time_text::parse_timestamp(texts.at(row)?)?;
            batch.or_refuse(instant.micros())
        }),
        _ => to_integers(batch, |row| number::parse_integer(texts.at(row)?)),
    }
}

fn from_integer(batch: &Batch) -> Result<ArrayRef> {
    let values = batch.numbers::<i64>(0)?;
    match batch.returns {
        Boolean => batch.to_booleans(|row| Some(values.at(row)? != 0)),
        Float32 => batch.to_numbers(|row| Some(values.at(row)? as f32)),
        Float64 => batch.to_numbers(|row| Some(values.at(row)? as f64)),
        Decimal128(..) => from_decimal(batch, |row| Some(Decimal::new(values.at(row)?, 0))),
        // An integer counts milliseconds, where a double or decimal counts seconds.
        Timestamp(..) => from_decimal(batch, |row| Some(Decimal::new(values.at(row)?, 3))),
        _ => to_wrapped(batch, |row| values.at(row)),
    }
}

fn from_double(batch: &Batch) -> Result<ArrayRef> {
    let values = batch.numbers::<f64>(0)?;
    match batch.returns {
        Boolean => batch.to_booleans(|row| Some(values.at(row)? != 0.0)),
        Float32 => batch.to_numbers(|row| Some(values.at(row)? as f32)),
        Float64 => Ok(batch.arg(0)?.clone()),
        Int64 => batch.to_numbers(|row| Some(values.at(row)? as i64)),
        Decimal128(..) | Timestamp(..) => from_decimal(batch, |row| double::digits(values.at(row)?)),
        _ => to_wrapped(batch, |row| Some((values.at(row)? as i32).into())),
    }
}

fn from_decimal(batch: &Batch, value: impl Fn(usize) -> Option<Decimal>) -> Result<ArrayRef> {
    match batch.returns {
        Boolean => batch.to_booleans(|row| Some(value(row)?.digits != 0)),
        Float32 => batch.to_numbers(|row| Some(value(row)?.to_f32())),
        Float64 => batch.to_numbers(|row| Some(value(row)?.to_f64())),
        Decimal128(..) => batch.to_decimals(value),
        Timestamp(..) => batch.to_numbers(|row| {
            let nanos = value(row)?.at_scale(9, Rounding::Down).unwrap_or(i128::MAX);
            let instant = Instant {
                seconds: i64::try_from(nanos.div_euclid(1_000_000_000)).unwrap_or(i64::MAX),
                nanos: nanos.rem_euclid(1_000_000_000) as i64,
            };
            batch.or_refuse(instant.micros())
        }),
        _ => to_integers(batch, |row| value(row)?.at_scale(0, Rounding::Down)?.try_into().ok()),
    }
}

fn from_timestamp(batch: &Batch) -> Result<ArrayRef> {
    let micros = batch.numbers::<i64>(0)?;
    let seconds = |row| {
        let micros = micros.at(row)?;
        Some(micros.div_euclid(SECOND) as f64 + micros.rem_euclid(SECOND) as f64 / 1e6)
    };
    match batch.returns {
        Date32 => batch.to_numbers(|row| Some(micros.at(row)?.div_euclid(DAY) as i32)),
        Boolean => batch.to_booleans(|row| Some(micros.at(row)? != 0)),
        Float32 => batch.to_numbers(|row| Some(seconds(row)? as f32)),
        Float64 => batch.to_numbers(seconds),
        Decimal128(..) => from_decimal(batch, |row| double::digits(seconds(row)?)),
        _ => to_integers(batch, |row| Some(micros.at(row)?.div_euclid(SECOND))),
    }
}
