//! `INTERVAL`, and adding to or subtracting from dates and timestamps.

use arrow::array::ArrayRef;
use arrow::datatypes::DataType::*;
use datafusion::common::{Result, plan_err};

use crate::hive::expr::batch::Batch;
use crate::hive::expr::cast::to_dates;
use crate::hive::expr::decimal::{Decimal, Rounding};
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::java::Cursor;
use crate::hive::expr::java::calendar::Date;
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::time_text::{self, DAY, OUT_OF_RANGE, SECOND};
use crate::hive::expr::types::{DAY_TIME, TIMESTAMP, YEAR_MONTH, is_dated};
use crate::hive::expr::value::Value;

pub const FUNCTIONS: &[Function] = &[function("interval", &[Text, Str], interval)];

fn interval(call: &Call) -> Result<Value> {
    let unit = call.arg(1)?.constant_text()?.unwrap_or_default();
    let (ty, read): (_, fn(&str) -> Option<i64>) = match unit.as_str() {
        "year" => (YEAR_MONTH, |text| count(text, 12)),
        "month" => (YEAR_MONTH, |text| count(text, 1)),
        "year to month" => (YEAR_MONTH, year_to_month),
        "day" => (DAY_TIME, |text| count(text, DAY)),
        "hour" => (DAY_TIME, |text| count(text, 3600 * SECOND)),
        "minute" => (DAY_TIME, |text| count(text, 60 * SECOND)),
        "second" => (DAY_TIME, seconds),
        "day to second" => (DAY_TIME, day_to_second),
        _ => return plan_err!("an interval cannot be counted in {unit}"),
    };
    let interval = call.kernel(ty, move |batch| {
        let texts = batch.texts(0)?;
        let malformed = |text| format!("{text:?} is not an INTERVAL {}", unit.to_uppercase());
        let value = |row| texts.at(row).and_then(|text| batch.or_refuse(read(text).ok_or_else(|| malformed(text))));
        match batch.returns {
            Interval(_) => batch.to_numbers(|row| Some(value(row)? as i32)),
            _ => batch.to_numbers(value),
        }
    })?;
    Ok(interval.constant()?.map_or(interval, Value::literal))
}

fn count(text: &str, unit: i64) -> Option<i64> {
    i64::from(text.parse::<i32>().ok()?).checked_mul(unit)
}

fn seconds(text: &str) -> Option<i64> {
    let seconds = Decimal::parse(text)?.trimmed();
    (seconds.scale <= 6).then(|| seconds.at_scale(6, Rounding::Down)?.try_into().ok())?
}

fn signed(text: &str, read: fn(&mut Cursor) -> Option<i64>) -> Option<i64> {
    let mut cursor = Cursor::new(text);
    let sign = if !cursor.eat("+") && cursor.eat("-") { -1 } else { 1 };
    read(&mut cursor).filter(|_| cursor.is_done()).map(|value| sign * value)
}

fn below(cursor: &mut Cursor, before: &str, limit: i64) -> Option<i64> {
    cursor.expect(before)?;
    cursor.digits(1, 9).filter(|value| *value < limit)
}

fn year_to_month(text: &str) -> Option<i64> {
    signed(text, |cursor| Some(cursor.digits(1, 8)? * 12 + below(cursor, "-", 12)?))
}

fn day_to_second(text: &str) -> Option<i64> {
    signed(text, |cursor| {
        let hours = cursor.digits(1, 8)? * 24 + below(cursor, " ", 24)?;
        let seconds = (hours * 60 + below(cursor, ":", 60)?) * 60 + below(cursor, ":", 60)?;
        let nanos = time_text::fraction(cursor, 1).filter(|nanos| nanos % 1000 == 0)?;
        Some(seconds * SECOND + nanos / 1000)
    })
}

/// `+` or `-` where one side is not a number.
pub fn add(call: &Call, subtracts: bool) -> Result<Value> {
    let (mut left, mut right) = (call.arg(0)?, call.arg(1)?);
    if !subtracts && is_dated(&right.ty) {
        std::mem::swap(&mut left, &mut right);
    }
    let sign = if subtracts { -1 } else { 1 };
    let ty = match (&left.ty, &right.ty) {
        (Date32 | Timestamp(..) | Interval(_), Interval(_)) => {
            let ty = left.ty.clone();
            return Ok(kernel(call.name, ty, [left, right], move |batch| add_months(batch, sign)));
        }
        (Date32 | Timestamp(..), Duration(_)) => TIMESTAMP,
        (Duration(_), Duration(_)) => DAY_TIME,
        (a, b) if subtracts && is_dated(a) && is_dated(b) => DAY_TIME,
        _ => return call.unsupported_types(),
    };
    let micros = |value: Value| if value.ty == Date32 { value.cast(&TIMESTAMP) } else { Ok(value) };
    Ok(kernel(call.name, ty, [micros(left)?, micros(right)?], move |batch| {
        let (left, right) = (batch.numbers::<i64>(0)?, batch.numbers::<i64>(1)?);
        batch.to_numbers(|row| {
            let sum = i128::from(left.at(row)?) + i128::from(sign) * i128::from(right.at(row)?);
            batch.or_refuse(i64::try_from(sum).map_err(|_| OUT_OF_RANGE))
        })
    }))
}

fn add_months(batch: &Batch, sign: i64) -> Result<ArrayRef> {
    let months = batch.numbers::<i32>(1)?;
    let months = |row| Some(sign * i64::from(months.at(row)?));
    let later = |days, months| {
        let date = Date::hybrid(days);
        let start = date.month_start(months);
        let day = date.day.min(start.hybrid_month_end());
        Date { day, ..start }.hybrid_days()
    };
    if *batch.returns == TIMESTAMP {
        let times = batch.numbers::<i64>(0)?;
        return batch.to_numbers(|row| {
            let micros = times.at(row)?;
            let midnight = later(micros.div_euclid(DAY), months(row)?).checked_mul(DAY);
            let moved = midnight.and_then(|midnight| midnight.checked_add(micros.rem_euclid(DAY)));
            batch.or_refuse(moved.ok_or(OUT_OF_RANGE))
        });
    }
    let values = batch.numbers::<i32>(0)?;
    match batch.returns {
        Date32 => to_dates(batch, |row| Some(later(values.at(row)?.into(), months(row)?))),
        _ => batch.to_numbers(|row| Some(values.at(row)?.wrapping_add(months(row)? as i32))),
    }
}
