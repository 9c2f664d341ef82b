//! Values as text: as Hive's command line prints them, and as `CAST(x AS STRING)` does.

use std::fmt::Write;

use arrow::array::{Array, ArrayRef, AsArray, StringArray};
use arrow::datatypes::DataType::*;
use arrow::datatypes::{
    Date32Type, Decimal128Type, DurationMicrosecondType, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type,
    Int64Type, IntervalUnit, IntervalYearMonthType, TimeUnit, TimestampMicrosecondType,
};
use datafusion::common::{Result, exec_err};

use super::batch::Batch;
use super::decimal::Decimal;
use super::java::double;
use super::time_text;

const YEAR_10000: i64 = 2_932_897 * time_text::DAY;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// A column of the output: decimals are padded to their scale.
    Column,
    /// Inside an array, map or struct: strings and dates are quoted.
    Inner,
    /// Converted to a string: booleans are in capitals.
    Cast,
}

/// A column as the command line prints it. NULL stays null.
pub fn print(values: &ArrayRef) -> Result<StringArray> {
    Ok(texts(values, Style::Column)?.as_string().clone())
}

pub fn as_strings(values: &ArrayRef) -> Result<ArrayRef> {
    texts(values, Style::Cast)
}

fn texts(values: &ArrayRef, style: Style) -> Result<ArrayRef> {
    if *values.data_type() == Utf8 {
        return Ok(values.clone());
    }
    let (write, nulls) = (writer(values, style)?, values.logical_nulls());
    Batch::of(values, &Utf8).write_texts(|row, out| {
        let present = nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
        present.then(|| write(row, out))
    })
}

type Writer<'a> = Box<dyn Fn(usize, &mut String) + 'a>;

fn each<'a, T: arrow::datatypes::ArrowPrimitiveType>(
    values: &'a dyn Array,
    write: impl Fn(T::Native, &mut String) + 'a,
) -> Writer<'a> {
    let values = values.as_primitive::<T>();
    Box::new(move |row, out| write(values.value(row), out))
}

fn display(value: impl std::fmt::Display, out: &mut String) {
    let _ = write!(out, "{value}");
}

fn writer(values: &dyn Array, style: Style) -> Result<Writer<'_>> {
    Ok(match values.data_type() {
        Null => Box::new(|_, _| {}),
        Boolean => Box::new(move |row, out| {
            out.push_str(match (values.as_boolean().value(row), style) {
                (true, Style::Cast) => "TRUE",
                (false, Style::Cast) => "FALSE",
                (true, _) => "true",
                (false, _) => "false",
            });
        }),
        Int8 => each::<Int8Type>(values, display),
        Int16 => each::<Int16Type>(values, display),
        Int32 => each::<Int32Type>(values, display),
        Int64 => each::<Int64Type>(values, display),
        Float32 => each::<Float32Type>(values, double::write_float),
        Float64 => each::<Float64Type>(values, double::write),
        Decimal128(_, scale) => each::<Decimal128Type>(values, move |digits, out| match style {
            Style::Column => Decimal::new(digits, *scale).write(out),
            _ => Decimal::new(digits, *scale).trimmed().write(out),
        }),
        Utf8 => Box::new(|row, out| write_quoted(values.as_string::<i32>().value(row), out)),
        Binary => Box::new(|row, out| {
            out.push_str(&String::from_utf8_lossy(values.as_binary::<i32>().value(row)));
        }),
        Date32 => each::<Date32Type>(values, |days, out| time_text::write_date(days.into(), out)),
        Timestamp(TimeUnit::Microsecond, _) => {
            if arrow::compute::max(values.as_primitive::<TimestampMicrosecondType>()) >= Some(YEAR_10000) {
                return exec_err!(
                    "a timestamp is past the year 9999, where Hive garbles it; check its unit and digits"
                );
            }
            each::<TimestampMicrosecondType>(values, time_text::write_timestamp)
        }
        Interval(IntervalUnit::YearMonth) => each::<IntervalYearMonthType>(values, time_text::write_year_month),
        Duration(TimeUnit::Microsecond) => each::<DurationMicrosecondType>(values, time_text::write_day_time),
        List(_) => {
            let list = values.as_list::<i32>();
            let element = inner_writer(list.values())?;
            Box::new(move |row, out| {
                write_joined(super::nested::range(list.offsets(), row), "[]", out, &element);
            })
        }
        Map(..) => {
            let map = values.as_map();
            let (key, value) = (inner_writer(map.keys())?, inner_writer(map.values())?);
            Box::new(move |row, out| {
                write_joined(super::nested::range(map.offsets(), row), "{}", out, |at, out| {
                    key(at, out);
                    out.push(':');
                    value(at, out);
                });
            })
        }
        Struct(fields) => {
            let columns = values.as_struct().columns().iter();
            let writers: Vec<_> = columns.map(|column| inner_writer(column)).collect::<Result<_>>()?;
            Box::new(move |row, out| {
                write_joined(fields.iter().zip(&writers), "{}", out, |(field, write), out| {
                    let _ = write!(out, "\"{}\":", field.name().to_lowercase());
                    write(row, out);
                });
            })
        }
        other => return exec_err!("values of the type {other} cannot be printed"),
    })
}

fn inner_writer(values: &dyn Array) -> Result<Writer<'_>> {
    let (write, nulls) = (writer(values, Style::Inner)?, values.logical_nulls());
    let quote = if super::types::is_dated(values.data_type()) { "\"" } else { "" };
    Ok(Box::new(move |row, out| {
        if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            return out.push_str("null");
        }
        out.push_str(quote);
        write(row, out);
        out.push_str(quote);
    }))
}

/// Writes the items with commas between them, inside the two `brackets`.
pub fn write_joined<T>(
    items: impl IntoIterator<Item = T>,
    brackets: &str,
    out: &mut String,
    write: impl Fn(T, &mut String),
) {
    let mut brackets = brackets.chars();
    out.extend(brackets.next());
    for (n, item) in items.into_iter().enumerate() {
        if n > 0 {
            out.push(',');
        }
        write(item, out);
    }
    out.extend(brackets);
}

fn write_quoted(text: &str, out: &mut String) {
    out.push_str(&serde_json::Value::from(text).to_string());
}
