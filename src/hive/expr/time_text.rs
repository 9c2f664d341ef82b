//! Dates, timestamps and intervals as text. Hive's parser is lenient: `2020-02-30` is 1 March.

use std::fmt::Write;

use super::java::calendar::{self, Date};
use super::java::{self, Cursor};

pub const SECOND: i64 = 1_000_000;
pub const DAY: i64 = 86_400 * SECOND;

/// A timestamp as it was typed, which may be finer or later than daylake's type can hold.
#[derive(Clone, Copy)]
pub struct Instant {
    pub seconds: i64,
    pub nanos: i64,
}

impl Instant {
    fn on(days: i64, seconds: i64, nanos: i64) -> Self {
        let seconds = days * 86_400 + seconds;
        Self { seconds, nanos }
    }

    pub fn days(self) -> i64 {
        self.seconds.div_euclid(86_400)
    }

    pub fn micros(self) -> Result<i64, &'static str> {
        if self.nanos % 1000 != 0 {
            return Err("a timestamp has digits finer than a microsecond, which daylake cannot \
                        keep; cut them off with substr(text, 1, 26) or round(number, 6)");
        }
        let micros = self.seconds.checked_mul(SECOND);
        let micros = micros.and_then(|micros| micros.checked_add(self.nanos / 1000));
        micros.ok_or(OUT_OF_RANGE)
    }
}

pub const OUT_OF_RANGE: &str = "a date is more than 290,000 years away; check its unit and digits";

fn field(cursor: &mut Cursor, most: usize) -> Option<i64> {
    let negative = cursor.eat("-");
    let value = cursor.digits(1, most)?;
    (!negative || value != 0).then_some(if negative { -value } else { value })
}

fn lenient_day(cursor: &mut Cursor) -> Option<i64> {
    let year = field(cursor, 10).filter(|year| year.abs() < 1_000_000_000)?;
    let month = cursor.expect("-").and_then(|()| field(cursor, 2))?;
    let day = cursor.expect("-").and_then(|()| field(cursor, 2))?;
    Some(Date { year, month, day }.days())
}

/// The day at the start of `2020-01-31` or `2020-1-31 anything`, as days since 1970.
pub fn parse_day(text: &str) -> Option<i64> {
    let mut cursor = Cursor::new(java::trim(text));
    let days = lenient_day(&mut cursor)?;
    (cursor.is_done() || cursor.eat(" ")).then_some(days)
}

/// `CAST(text AS DATE)`, which also takes whatever is a timestamp.
pub fn parse_date(text: &str) -> Option<i64> {
    parse_day(text).or_else(|| parse_timestamp(text).map(Instant::days))
}

/// `CAST(text AS TIMESTAMP)`. A zone is ignored, and a time that cannot be read is midnight.
pub fn parse_timestamp(text: &str) -> Option<Instant> {
    let text = java::trim(text);
    let zoned = || before_zone(text).filter(|(_, zone)| is_zone(zone)).map(|(instant, _)| instant);
    parse_exact_timestamp(text).or_else(zoned).or_else(|| Some(Instant::on(parse_day(text)?, 0, 0)))
}

/// `2020-1-31`, `2020-1-31 1:2:3.5` or `2020-01-31T01:02`, and nothing after it.
pub fn parse_exact_timestamp(text: &str) -> Option<Instant> {
    let lenient = || {
        let mut cursor = Cursor::new(text);
        let days = lenient_day(&mut cursor)?;
        if cursor.is_done() {
            return Some(Instant::on(days, 0, 0));
        }
        let mut seconds = 0;
        for separator in [" ", ":", ":"] {
            cursor.expect(separator)?;
            seconds = seconds * 60 + field(&mut cursor, 2)?;
        }
        let nanos = fraction(&mut cursor, 1)?;
        cursor.is_done().then_some(Instant::on(days, seconds, nanos))
    };
    let iso = || {
        let mut cursor = Cursor::new(text);
        let date = padded_date(&mut cursor).filter(|date| date.day <= date.month_length())?;
        (cursor.eat("T") || cursor.eat("t")).then_some(())?;
        let mut seconds = clock_part(&mut cursor, "", 23)? * 3600;
        seconds += clock_part(&mut cursor, ":", 59)? * 60;
        let mut nanos = 0;
        if !cursor.is_done() {
            seconds += clock_part(&mut cursor, ":", 59)?;
            nanos = fraction(&mut cursor, 0)?;
        }
        let instant = Instant::on(date.days(), seconds, nanos);
        cursor.is_done().then_some(instant)
    };
    lenient().or_else(iso)
}

fn clock_part(cursor: &mut Cursor, before: &str, most: i64) -> Option<i64> {
    cursor.expect(before)?;
    cursor.digits(2, 2).filter(|value| *value <= most)
}

fn padded_date(cursor: &mut Cursor) -> Option<Date> {
    let year = cursor.digits(4, 4)?;
    let month = clock_part(cursor, "-", 12)?;
    let day = clock_part(cursor, "-", 31)?;
    (month > 0 && day > 0).then_some(Date { year, month, day })
}

/// An optional fraction of a second, in nanoseconds.
pub fn fraction(cursor: &mut Cursor, least: usize) -> Option<i64> {
    if !cursor.eat(".") {
        return Some(0);
    }
    let digits = cursor.take_while(|c| c.is_ascii_digit());
    let nine = digits.bytes().chain(std::iter::repeat(b'0')).take(9);
    (digits.len() >= least).then(|| nine.fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')))
}

fn before_zone(text: &str) -> Option<(Instant, &str)> {
    let mut cursor = Cursor::new(text);
    let mut date = padded_date(&mut cursor)?;
    date.day = date.day.min(date.month_length());
    let mut clock = cursor;
    let mut time = || {
        let minutes = clock_part(&mut clock, " ", 23)? * 60 + clock_part(&mut clock, ":", 59)?;
        let seconds = minutes * 60 + clock_part(&mut clock, ":", 59)?;
        Some((seconds, fraction(&mut clock, 1)?))
    };
    let (seconds, nanos) = time().inspect(|_| cursor = clock).unwrap_or_default();
    cursor.eat(" ");
    Some((Instant::on(date.days(), seconds, nanos), cursor.rest()))
}

fn is_zone(text: &str) -> bool {
    let prefixes = ["UTC", "GMT", "UT", ""];
    let offset = prefixes.iter().find_map(|prefix| text.strip_prefix(prefix));
    let mut cursor = Cursor::new(offset.unwrap_or(text));
    let mut is_offset = || {
        (cursor.eat("+") || cursor.eat("-")).then_some(())?;
        cursor.digits(1, 2).filter(|hours| *hours <= 18)?;
        clock_part(&mut cursor, ":", 59)?;
        (cursor.is_done() || clock_part(&mut cursor, ":", 59).is_some() && cursor.is_done()).then_some(())
    };
    let is_region = || text.parse::<chrono_tz::Tz>().is_ok() && !["EST", "MST", "HST", "ROC"].contains(&text);
    is_offset().is_some() || ["Z", "UT"].contains(&text) || is_region()
}

fn push_two(out: &mut String, separator: &str, value: i64) {
    out.push_str(separator);
    out.push(char::from(b'0' + (value / 10) as u8));
    out.push(char::from(b'0' + (value % 10) as u8));
}

pub fn write_date(days: i64, out: &mut String) {
    let Date { year, month, day } = Date::of(days);
    match calendar::year_of_era(year) {
        year @ ..=9999 => {
            push_two(out, "", year / 100);
            push_two(out, "", year % 100);
        }
        year => out.push_str(&format!("+{year}")),
    }
    push_two(out, "-", month);
    push_two(out, "-", day);
}

fn write_clock(micros: i64, out: &mut String) {
    let seconds = micros / SECOND;
    push_two(out, " ", seconds / 3600);
    push_two(out, ":", seconds / 60 % 60);
    push_two(out, ":", seconds % 60);
}

pub fn write_timestamp(micros: i64, out: &mut String) {
    write_date(micros.div_euclid(DAY), out);
    write_clock(micros.rem_euclid(DAY), out);
    if micros % SECOND != 0 {
        let _ = write!(out, ".{:06}", micros.rem_euclid(SECOND));
        out.truncate(out.trim_end_matches('0').len());
    }
}

pub fn write_year_month(months: i32, out: &mut String) {
    let (sign, months) = (if months < 0 { "-" } else { "" }, months.unsigned_abs());
    let _ = write!(out, "{sign}{}-{}", months / 12, months % 12);
}

pub fn write_day_time(micros: i64, out: &mut String) {
    // Hive loses the sign of less than a second.
    let sign = if micros <= -SECOND { "-" } else { "" };
    let _ = write!(out, "{sign}{}", (micros / DAY).abs());
    write_clock((micros % DAY).abs(), out);
    let _ = write!(out, ".{:06}000", (micros % SECOND).abs());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_timestamps_read_back() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let micros = rng.i64(-719_162 * DAY..2_932_897 * DAY);
            let mut text = String::new();
            write_timestamp(micros, &mut text);
            let read = parse_timestamp(&text).unwrap();
            assert_eq!(read.micros(), Ok(micros), "{text}");
        }
    }
}
