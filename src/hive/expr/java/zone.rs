//! Time zones, named as `TimeZone.getTimeZone` takes them.

use chrono::{DateTime, LocalResult, Offset, TimeZone};
use chrono_tz::Tz;

use super::Cursor;

pub enum Zone {
    /// Seconds east of Greenwich.
    Fixed(i64),
    Named(Tz),
}

/// Java's own three-letter names. `CST` is Chicago, not China.
const SHORT_NAMES: &str = "ACT=Australia/Darwin AET=Australia/Sydney \
    AGT=America/Argentina/Buenos_Aires ART=Africa/Cairo AST=America/Anchorage \
    BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Harare CNT=America/St_Johns \
    CST=America/Chicago CTT=Asia/Shanghai EAT=Africa/Addis_Ababa ECT=Europe/Paris \
    IET=America/Indiana/Indianapolis IST=Asia/Kolkata JST=Asia/Tokyo MIT=Pacific/Apia \
    NET=Asia/Yerevan NST=Pacific/Auckland PLT=Asia/Karachi PNT=America/Phoenix \
    PRT=America/Puerto_Rico PST=America/Los_Angeles SST=Pacific/Guadalcanal \
    VST=Asia/Ho_Chi_Minh EST=Etc/GMT+5 MST=Etc/GMT+7 HST=Etc/GMT+10";

impl Zone {
    /// A name that Java does not know, such as `UTC+8`, is GMT.
    pub fn named(name: &str) -> Self {
        let mut short_names = SHORT_NAMES.split(' ').filter_map(|pair| pair.split_once('='));
        let long = short_names.find(|(short, _)| *short == name);
        match long.map_or(name, |(_, long)| long).parse() {
            Ok(zone) => Self::Named(zone),
            Err(_) => Self::Fixed(gmt_offset(name).unwrap_or(0)),
        }
    }

    /// The offset in seconds at a moment given in seconds since 1970.
    pub fn offset_at(&self, utc: i64) -> Option<i64> {
        match self {
            Self::Fixed(offset) => Some(*offset),
            Self::Named(zone) => {
                let moment = DateTime::from_timestamp(within_rules(utc), 0)?.naive_utc();
                Some(zone.offset_from_utc_datetime(&moment).fix().local_minus_utc().into())
            }
        }
    }

    /// The offset of a wall clock. One that was skipped or repeated has the earlier offset.
    pub fn offset_of(&self, wall: i64) -> Option<i64> {
        let Self::Named(zone) = self else {
            return self.offset_at(wall);
        };
        let clock = DateTime::from_timestamp(within_rules(wall), 0)?.naive_utc();
        match zone.offset_from_local_datetime(&clock) {
            LocalResult::Single(offset) | LocalResult::Ambiguous(offset, _) => {
                Some(offset.fix().local_minus_utc().into())
            }
            LocalResult::None => self.offset_at(wall - 86_400),
        }
    }
}

/// The tables end with 2099, while Java repeats the last rules for ever: a later moment is moved
/// to a year that has the same calendar.
fn within_rules(seconds: i64) -> i64 {
    use super::calendar::Date;
    let year = Date::of(seconds.div_euclid(86_400)).year;
    if year < 2100 {
        return seconds;
    }
    let march = |year| Date { year, month: 3, day: 1 }.days();
    let mut shifts = (2070..2099).map(|earlier| march(year) - march(earlier));
    seconds - shifts.find(|days| days % 7 == 0).unwrap_or(0) * 86_400
}

/// `GMT+8`, `GMT-0530` or `GMT+05:30`.
fn gmt_offset(name: &str) -> Option<i64> {
    let mut cursor = Cursor::new(name.strip_prefix("GMT")?);
    let sign = sign(&mut cursor)?;
    let length = cursor.rest().len();
    let number = cursor.digits(1, 4)?;
    let (hours, minutes) = match cursor.eat(":") {
        true => (number, cursor.digits(2, 2)?),
        false if length <= 2 => (number, 0),
        false => (number / 100, number % 100),
    };
    (cursor.is_done() && hours < 24 && minutes < 60).then_some(sign * (hours * 3600 + minutes * 60))
}

pub fn sign(cursor: &mut Cursor) -> Option<i64> {
    match cursor.letter()? {
        '+' => Some(1),
        '-' => Some(-1),
        _ => None,
    }
}
