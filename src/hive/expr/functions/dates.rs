//! The parts of dates and timestamps, and arithmetic on days and months.

use arrow::datatypes::DataType::{self, *};
use datafusion::common::{Result, ScalarValue, plan_err};

use crate::hive::expr::cast::to_dates;
use crate::hive::expr::decimal::Rounding;
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::java::calendar::{self, Date, WEEKDAYS};
use crate::hive::expr::java::double;
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::time_text::{self, DAY, SECOND};
use crate::hive::expr::types::TIMESTAMP;
use crate::hive::expr::value::Value;

const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;

pub const FUNCTIONS: &[Function] = &[
    function("current_date", &[], |call| now(call).cast_literal(&Date32)),
    function("current_timestamp", &[], |call| Ok(now(call))),
    function("date literal", &[Str], |call| literal(call, &Date32, |text| time_text::parse_day(text).is_some())),
    function("timestamp literal", &[Str], |call| {
        literal(call, &TIMESTAMP, |text| text.contains(':') && time_text::parse_exact_timestamp(text.trim()).is_some())
    }),
    function("to_date", &[Dated], leading_day),
    function("year", &[Scalar], |call| match call.arg(0)?.ty {
        Interval(_) => of_interval(call, |months| months / 12),
        _ => of_date(call, |days| calendar::year_of_era(Date::hybrid(days).year)),
    }),
    function("month", &[Scalar], |call| match call.arg(0)?.ty {
        Interval(_) => of_interval(call, |months| months % 12),
        _ => of_date(call, |days| Date::hybrid(days).month),
    }),
    function("day,dayofmonth", &[Scalar], |call| match call.arg(0)?.ty {
        Duration(_) => of_interval(call, |micros| micros / DAY),
        _ => of_date(call, |days| Date::hybrid(days).day),
    }),
    function("quarter", &[Dated], |call| of_date(call, |days| (Date::of(days).month + 2) / 3)),
    function("weekofyear", &[Dated], |call| of_date(call, |days| calendar::week(days - calendar::weekday(days) + 3).1)),
    function("dayofweek", &[Dated], |call| Ok(part(call, leading_day(call)?, |days| calendar::weekday(days + 1) + 1))),
    function("hour", &[Scalar], of_clock::<HOUR, 24>),
    function("minute", &[Scalar], of_clock::<MINUTE, 60>),
    function("second", &[Scalar], of_clock::<SECOND, 60>),
    function("date_add", &[Dated, Int], |call| add_days(call, 1)),
    function("date_sub", &[Dated, Int], |call| add_days(call, -1)),
    function("datediff", &[Dated, Dated], |call| {
        let args = [call.arg(0)?.cast(&Date32)?, call.arg(1)?.cast(&Date32)?];
        Ok(kernel("datediff", Int32, args, |batch| {
            let (end, start) = (batch.numbers::<i32>(0)?, batch.numbers::<i32>(1)?);
            batch.to_numbers(|row| Some(end.at(row)?.wrapping_sub(start.at(row)?)))
        }))
    }),
    function("last_day", &[Dated], |call| named_day(call, |days, _| Some(Date::of(days).month_start(1).days() - 1))),
    function("next_day", &[Dated, Str], |call| named_day(call, next_day)),
    function("trunc", &[Scalar, Scalar], |call| match (call.arg(0)?.ty, call.arg_or(1, 0).ty) {
        (ty, _) if ty.is_numeric() => super::rounding::truncate(call),
        (Utf8 | Date32 | Timestamp(..), Utf8) => named_day(call, period_start),
        _ => call.unsupported_types(),
    })
    .requiring(1),
    function("months_between", &[Time, Time, Bool], months_between).requiring(2),
    function("floor_second", &[Time], |call| floor(call, |micros| micros - micros.rem_euclid(SECOND))),
    function("floor_minute", &[Time], |call| floor(call, |micros| micros - micros.rem_euclid(MINUTE))),
    function("floor_hour", &[Time], |call| floor(call, |micros| micros - micros.rem_euclid(HOUR))),
    function("floor_day", &[Time], |call| floor(call, |micros| micros - micros.rem_euclid(DAY))),
    function("floor_week", &[Time], |call| floor(call, |micros| micros - (micros + 3 * DAY).rem_euclid(7 * DAY))),
    function("floor_month", &[Time], floor_months::<1>),
    function("floor_quarter", &[Time], floor_months::<3>),
    function("floor_year", &[Time], floor_months::<12>),
];

fn now(call: &Call) -> Value {
    let millis = call.context.now.and_utc().timestamp_millis();
    Value::literal(ScalarValue::TimestampMicrosecond(Some(millis * 1000), None))
}

fn literal(call: &Call, ty: &DataType, is_valid: fn(&str) -> bool) -> Result<Value> {
    match call.arg(0)?.constant_text()? {
        Some(text) if is_valid(&text) => call.arg(0)?.cast_literal(ty),
        _ => plan_err!("a {} is written as '2020-01-31' or '2020-01-31 23:59:59'", call.name),
    }
}

/// The first argument as a date. Unlike a cast, this does not read `2020-01-31T10:00`.
fn leading_day(call: &Call) -> Result<Value> {
    let value = call.arg(0)?;
    if value.ty != Utf8 {
        return value.cast(&Date32);
    }
    Ok(kernel("leading_day", Date32, [value], |batch| {
        let texts = batch.texts(0)?;
        to_dates(batch, |row| time_text::parse_day(texts.at(row)?))
    }))
}

/// A function of the number that a date, timestamp or interval is stored as.
fn part(call: &Call, value: Value, part: impl Fn(i64) -> i64 + Send + Sync + 'static) -> Value {
    let is_wide = value.ty.primitive_width() == Some(8);
    kernel(call.name, Int32, [value], move |batch| {
        if is_wide {
            let values = batch.numbers::<i64>(0)?;
            return batch.to_numbers(|row| Some(part(values.at(row)?) as i32));
        }
        let values = batch.numbers::<i32>(0)?;
        batch.to_numbers(|row| Some(part(values.at(row)?.into()) as i32))
    })
}

fn of_interval(call: &Call, function: fn(i64) -> i64) -> Result<Value> {
    Ok(part(call, call.arg(0)?, function))
}

fn of_date(call: &Call, function: fn(i64) -> i64) -> Result<Value> {
    Ok(part(call, call.arg(0)?.cast(&Date32)?, function))
}

fn of_clock<const UNIT: i64, const COUNT: i64>(call: &Call) -> Result<Value> {
    let value = call.arg(0)?;
    match value.ty {
        Duration(_) => of_interval(call, |micros| micros / UNIT % COUNT),
        Null | Utf8 | Date32 | Timestamp(..) => {
            Ok(part(call, to_milliseconds(value)?, |micros| micros.rem_euclid(DAY) / UNIT % COUNT))
        }
        _ => call.unsupported_types(),
    }
}

/// A timestamp for functions that ignore its finest digits, so text with nanoseconds will do.
pub fn to_milliseconds(value: Value) -> Result<Value> {
    if value.ty != Utf8 {
        return value.cast(&TIMESTAMP);
    }
    Ok(kernel("to_milliseconds", TIMESTAMP, [value], |batch| {
        let texts = batch.texts(0)?;
        batch.to_numbers(|row| {
            let mut instant = time_text::parse_timestamp(texts.at(row)?)?;
            instant.nanos -= instant.nanos % 1_000_000;
            batch.or_refuse(instant.micros())
        })
    }))
}

fn add_days(call: &Call, sign: i32) -> Result<Value> {
    Ok(kernel(call.name, Date32, [leading_day(call)?, call.arg(1)?], move |batch| {
        let (days, count) = (batch.numbers::<i32>(0)?, batch.numbers::<i32>(1)?);
        batch.to_numbers(|row| Some(days.at(row)?.wrapping_add(count.at(row)?.wrapping_mul(sign))))
    }))
}

/// A day that is found from a date and a word, and returned as a string.
fn named_day(call: &Call, find: fn(i64, &str) -> Option<i64>) -> Result<Value> {
    Ok(kernel(call.name, Utf8, [leading_day(call)?, call.arg_or(1, "")], move |batch| {
        let (days, words) = (batch.numbers::<i32>(0)?, batch.texts(1)?);
        batch.write_texts(|row, out| {
            find(days.at(row)?.into(), words.at(row)?).map(|day| time_text::write_date(day, out))
        })
    }))
}

fn next_day(days: i64, name: &str) -> Option<i64> {
    let is_named = |full: &&str| {
        let mut forms = [2, 3, full.len()].into_iter().filter_map(|length| full.get(..length));
        forms.any(|form| form.eq_ignore_ascii_case(name))
    };
    let wanted = WEEKDAYS.iter().position(is_named)? as i64;
    Some(days + (wanted - calendar::weekday(days) - 1).rem_euclid(7) + 1)
}

fn period_start(days: i64, period: &str) -> Option<i64> {
    match period {
        "MONTH" | "MON" | "MM" => Some(first_day(days, 1)),
        "QUARTER" | "Q" => Some(first_day(days, 3)),
        "YEAR" | "YYYY" | "YY" => Some(first_day(days, 12)),
        _ => None,
    }
}

/// The start of the period of `months` that holds the day.
fn first_day(days: i64, months: i64) -> i64 {
    let date = Date::of(days);
    date.month_start(-((date.month - 1) % months)).days()
}

fn floor(call: &Call, start: fn(i64) -> i64) -> Result<Value> {
    call.kernel(TIMESTAMP, move |batch| {
        let micros = batch.numbers::<i64>(0)?;
        let has_room = |micros: &i64| micros.unsigned_abs() < 1 << 62;
        batch.to_numbers(|row| match Some(micros.at(row)?).filter(has_room) {
            Some(micros) => Some(start(micros)),
            None => batch.refuse(time_text::OUT_OF_RANGE),
        })
    })
}

fn floor_months<const MONTHS: i64>(call: &Call) -> Result<Value> {
    floor(call, |micros| first_day(micros.div_euclid(DAY), MONTHS) * DAY)
}

/// Whole months if both are the same day of the month or both its last; else months of 31 days.
fn months_between(call: &Call) -> Result<Value> {
    let args = [call.arg(0)?, call.arg(1)?, call.arg_or(2, true)];
    Ok(kernel("months_between", Float64, args, |batch| {
        let (ends, starts) = (batch.numbers::<i64>(0)?, batch.numbers::<i64>(1)?);
        let rounds = batch.booleans(2)?;
        let split = |micros: i64| (Date::hybrid(micros.div_euclid(DAY)), micros.rem_euclid(DAY) / SECOND);
        batch.to_floats(|row| {
            let ((end, end_clock), (start, start_clock)) = (split(ends.at(row)?), split(starts.at(row)?));
            let months = ((end.year - start.year) * 12 + end.month - start.month) as f64;
            let is_last = |date: Date| date.day == date.hybrid_month_end();
            if end.day == start.day || (is_last(end) && is_last(start)) {
                return Some(months);
            }
            let seconds = (end.day - start.day) * 86_400 + end_clock - start_clock;
            let exact = months + seconds as f64 / (31.0 * 86_400.0);
            match rounds.at(row)? {
                true => Some(double::digits(exact)?.round(8, Rounding::HalfUp).to_f64()),
                false => Some(exact),
            }
        })
    }))
}
