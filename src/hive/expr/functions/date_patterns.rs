//! Dates in Java's patterns, Unix time and time zones. As in Hive 3.1, Unix time is always UTC.

use arrow::datatypes::DataType::*;
use datafusion::common::Result;

use super::dates::to_milliseconds;
use crate::hive::expr::compiled::Pattern;
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::java::calendar::Date;
use crate::hive::expr::java::date_format::DatePattern;
use crate::hive::expr::java::date_parse::DateParser;
use crate::hive::expr::java::zone::Zone;
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::time_text::{DAY, OUT_OF_RANGE, SECOND};
use crate::hive::expr::types::TIMESTAMP;
use crate::hive::expr::value::Value;

const USUAL_PATTERN: &str = "yyyy-MM-dd HH:mm:ss";
const DAY_MILLIS: i64 = DAY / 1000;

pub const FUNCTIONS: &[Function] = &[
    function("date_format", &[Dated, Str], date_format),
    function("from_unixtime", &[Long, Text], |call| {
        let args = vec![call.arg(0)?, call.arg_or(1, USUAL_PATTERN), Value::literal(0)];
        formatted(call, args, |seconds, _| seconds.wrapping_mul(1000))
    })
    .requiring(1),
    function("add_months", &[Dated, Int, Str], |call| {
        let args = vec![to_milliseconds(call.arg(0)?)?, call.arg_or(2, "yyyy-MM-dd"), call.arg(1)?];
        formatted(call, args, add_months)
    })
    .requiring(2),
    function("unix_timestamp", &[Dated, Str], |call| match call.args.is_empty() {
        true => Ok(seconds_now(call)),
        false => to_unix_timestamp(call),
    })
    .requiring(0),
    function("to_unix_timestamp", &[Dated, Str], to_unix_timestamp).requiring(1),
    function("from_utc_timestamp", &[Scalar, Shown], |call| shift(call, Zone::offset_at)),
    function("to_utc_timestamp", &[Scalar, Shown], |call| shift(call, |zone, wall| Some(-zone.offset_of(wall)?))),
];

fn date_format(call: &Call) -> Result<Value> {
    // Hive answers NULL to a pattern that Java rejects.
    let pattern = call.arg(1)?.constant_text()?;
    if pattern.is_some_and(|pattern| DatePattern::compile(&pattern).is_err()) {
        return Value::null(&Utf8);
    }
    let args = vec![to_milliseconds(call.arg(0)?)?, call.arg(1)?, Value::literal(0)];
    formatted(call, args, |micros, _| micros.div_euclid(1000))
}

/// The arguments are a time, a pattern and a count; `millis` makes the moment to print.
fn formatted(call: &Call, args: Vec<Value>, millis: fn(i64, i32) -> i64) -> Result<Value> {
    let pattern = Pattern::new(&args, 1, DatePattern::compile)?;
    Ok(kernel(call.name, Utf8, args, move |batch| {
        let (times, counts) = (batch.numbers::<i64>(0)?, batch.numbers::<i32>(2)?);
        let mut patterns = pattern.read(batch)?;
        batch.write_texts(|row, out| {
            let millis = millis(times.at(row)?, counts.at(row)?);
            patterns.at(row).map(|pattern| pattern.write(millis, out))
        })
    }))
}

/// The last day of a month stays the last day.
fn add_months(micros: i64, months: i32) -> i64 {
    let date = Date::hybrid(micros.div_euclid(DAY));
    let mut later = date.month_start(months.into());
    let end = later.hybrid_month_end();
    later.day = if date.day == date.hybrid_month_end() { end } else { date.day.min(end) };
    later.hybrid_days().wrapping_mul(DAY_MILLIS) + micros.rem_euclid(DAY) / 1000
}

fn seconds_now(call: &Call) -> Value {
    let wall = call.context.now.and_utc().timestamp();
    let offset = match call.context.zone {
        crate::project::Zone::Named(zone) => Zone::Named(zone).offset_of(wall),
        crate::project::Zone::Fixed(offset) => Some(offset.local_minus_utc().into()),
    };
    Value::literal(offset.map(|offset| wall - offset))
}

fn to_unix_timestamp(call: &Call) -> Result<Value> {
    let value = call.arg(0)?;
    if value.ty != Utf8 {
        return value.cast(&TIMESTAMP)?.cast(&Int64);
    }
    let args = [value, call.arg_or(1, USUAL_PATTERN)];
    let pattern = Pattern::new(&args, 1, DateParser::compile)?;
    let today = call.context.now.date().to_epoch_days().into();
    Ok(kernel("to_unix_timestamp", Int64, args, move |batch| {
        let (texts, mut patterns) = (batch.texts(0)?, pattern.read(batch)?);
        batch.to_numbers(|row| {
            let text = texts.at(row)?;
            Some(batch.or_refuse(patterns.at(row)?.parse(text, today))?? / 1000)
        })
    }))
}

fn shift(call: &Call, offset: fn(&Zone, i64) -> Option<i64>) -> Result<Value> {
    let args = [call.arg(0)?.cast(&TIMESTAMP)?, call.arg(1)?];
    let zone = Pattern::new(&args, 1, |name| Ok(Zone::named(name)))?;
    Ok(kernel(call.name, TIMESTAMP, args, move |batch| {
        let (times, mut zones) = (batch.numbers::<i64>(0)?, zone.read(batch)?);
        batch.to_numbers(|row| {
            let (micros, zone) = (times.at(row)?, zones.at(row)?);
            let shifted = offset(zone, micros.div_euclid(SECOND)).and_then(|by| micros.checked_add(by * SECOND));
            batch.or_refuse(shifted.ok_or(OUT_OF_RANGE))
        })
    }))
}
