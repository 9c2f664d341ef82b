//! Times as logs spell them. None of these forms can be mistaken for another.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use crate::project::{Zone, parse_date};

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// The wall clock in `zone`. A time without an offset is taken to be that already.
pub fn parse(text: &str, zone: Zone) -> Option<NaiveDateTime> {
    let shifted = |utc: NaiveDateTime| {
        utc.checked_add_signed(TimeDelta::seconds(zone.offset_at(utc.and_utc().timestamp()).into()))
    };
    let time = match access_log(text).or_else(|| epoch(text)) {
        Some(utc) => shifted(utc)?,
        None => {
            let (date, rest) = text.split_once(['T', ' ']).unwrap_or((text, "00:00"));
            let date = iso_date(date).or_else(|| parse_date(date).ok())?;
            let (clock, offset) = rest.split_at(rest.find(['Z', '+', '-']).unwrap_or(rest.len()));
            let local = date.and_time(time_of_day(clock.trim())?);
            if offset.is_empty() { local } else { shifted(local.checked_sub_signed(utc_offset(offset)?)?)? }
        }
    };
    (1000..=9999).contains(&time.year()).then_some(time)
}

/// `17/May/2015:10:05:03 +0000`, as UTC.
fn access_log(text: &str) -> Option<NaiveDateTime> {
    if !matches!(text.as_bytes(), [_, _, b'/', _, _, _, b'/', _, _, _, _, b':', ..]) {
        return None;
    }
    let month = MONTHS.iter().position(|month| text.get(3..6).is_some_and(|name| name.eq_ignore_ascii_case(month)))?;
    let date = NaiveDate::from_ymd_opt(number(text.get(7..11)?)?.cast_signed(), month as u32 + 1, number(&text[..2])?)?;
    let (clock, offset) = text[12..].split_once(' ')?;
    date.and_time(time_of_day(clock)?).checked_sub_signed(utc_offset(offset)?)
}

/// Seconds, milliseconds or microseconds, told apart by their count of digits, as UTC.
fn epoch(text: &str) -> Option<NaiveDateTime> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let count = i64::try_from(whole.parse::<u64>().ok()?).ok()?;
    let micros = match (whole.len(), fraction) {
        (9 | 10, _) => count * 1_000_000 + i64::from(microseconds(fraction)?),
        (13, "0") => count * 1000,
        (16, "0") => count,
        _ => return None,
    };
    DateTime::from_timestamp_micros(micros).map(|time| time.naive_utc())
}

/// The commonest spelling, without chrono's slow formats.
fn iso_date(text: &str) -> Option<NaiveDate> {
    let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes() else { return None };
    NaiveDate::from_ymd_opt(number(&text[..4])?.cast_signed(), number(&text[5..7])?, number(&text[8..])?)
}

fn time_of_day(text: &str) -> Option<NaiveTime> {
    let (clock, fraction) = text.split_once(['.', ',']).unwrap_or((text, "0"));
    let mut parts = clock.splitn(3, ':').map(number);
    let (hour, minute, second) = (parts.next()??, parts.next()??, parts.next().unwrap_or(Some(0))?);
    NaiveTime::from_hms_micro_opt(hour, minute, second, microseconds(fraction)?)
}

fn microseconds(fraction: &str) -> Option<u32> {
    let scale = 10u64.pow(9u32.checked_sub(u32::try_from(fraction.len()).ok()?)?);
    u32::try_from(u64::from(number(fraction)?) * scale / 1000).ok()
}

fn utc_offset(text: &str) -> Option<TimeDelta> {
    let (sign, rest) = match text.split_at_checked(1)? {
        ("Z", "") => return Some(TimeDelta::zero()),
        ("+", rest) => (1, rest),
        ("-", rest) => (-1, rest),
        _ => return None,
    };
    let (hours, minutes) = rest.split_at_checked(2)?;
    let minutes = if minutes.is_empty() { 0 } else { number(minutes.trim_start_matches(':'))? };
    let hours = number(hours).filter(|hours| *hours < 24 && minutes < 60)?;
    Some(TimeDelta::minutes(sign * i64::from(hours * 60 + minutes)))
}

fn number(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_instant_gives_the_same_wall_clock() {
        let (mut random, zone) = (fastrand::Rng::with_seed(5), "America/New_York".parse::<Zone>().unwrap());
        for _ in 0..2000 {
            let instant = DateTime::from_timestamp(random.i64(1_000_000_000..2_000_000_000), 0).unwrap();
            let written = instant.with_timezone(&chrono::FixedOffset::east_opt(random.i32(-48..48) * 900).unwrap());
            let expected = instant.with_timezone(&chrono_tz::America::New_York).naive_local();
            let zoned = ["%d/%b/%Y:%T %z", "%+", "%F %T %z", "%s", "%s000", "%s.000"];
            let zoned = zoned.map(|form| written.format(form).to_string());
            let local = ["%F %T", "%Y/%-m/%-d %-H:%M:%S", "%FT%T.000"].map(|form| expected.format(form).to_string());
            for text in zoned.iter().chain(&local) {
                assert_eq!(parse(text, zone), Some(expected), "{text}");
            }
        }
        for text in ["01/02/2024", "2024-02-30", "2024-01-01 25:00", "2024-01-01 1:00 PM", "20240101120000", "订", ""]
        {
            assert_eq!(parse(text, zone), None, "{text}");
        }
    }
}
