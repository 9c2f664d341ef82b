//! Days since 1970 as years, months and days, in both of Java's calendars.
//!
//! `java.time` is Gregorian throughout. `GregorianCalendar`, behind `year`, `date_format` and others,
//! is Julian before 15 October 1582; that is the "hybrid" calendar here.

const FIRST_GREGORIAN_DAY: i64 = -141_427;
/// Days from 1 March of year 0, in each calendar, to 1970.
const GREGORIAN_EPOCH: i64 = 719_468;
const JULIAN_EPOCH: i64 = 719_470;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// A month or day out of range carries over: month 13 is January of the next year.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    pub year: i64,
    pub month: i64,
    pub day: i64,
}

impl Date {
    #[inline]
    pub fn of(days: i64) -> Self {
        let quarter_days = 4 * (days + GREGORIAN_EPOCH) + 3;
        let century = quarter_days.div_euclid(146_097);
        Self::after_march(century * 100, quarter_days.rem_euclid(146_097) / 4)
    }

    #[inline]
    pub fn hybrid(days: i64) -> Self {
        match days < FIRST_GREGORIAN_DAY {
            true => Self::after_march(0, days + JULIAN_EPOCH),
            false => Self::of(days),
        }
    }

    /// The date `days` after 1 March of `year`, with a leap day every fourth year.
    #[inline]
    fn after_march(year: i64, days: i64) -> Self {
        let quarter_days = 4 * days + 3;
        let in_year = quarter_days.rem_euclid(1461) / 4;
        let months = (5 * in_year + 2) / 153;
        Self {
            year: year + quarter_days.div_euclid(1461) + i64::from(months >= 10),
            month: (months + 2) % 12 + 1,
            day: in_year - (153 * months + 2) / 5 + 1,
        }
    }

    /// The year that began on 1 March, and the days since year 0 with a leap day every fourth year.
    #[inline]
    fn since_march(self) -> (i64, i64) {
        let months = self.year * 12 + self.month - 3;
        let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
        let days = year * 365 + year.div_euclid(4) + (153 * month + 2) / 5 + self.day - 1;
        (year, days)
    }

    #[inline]
    pub fn days(self) -> i64 {
        let (year, days) = self.since_march();
        days - year.div_euclid(100) + year.div_euclid(400) - GREGORIAN_EPOCH
    }

    pub fn hybrid_days(self) -> i64 {
        match self.days() {
            days @ FIRST_GREGORIAN_DAY.. => days,
            _ => self.since_march().1 - JULIAN_EPOCH,
        }
    }

    /// The first day of the month that is `months` later.
    pub fn month_start(self, months: i64) -> Self {
        Self { month: self.month + months, day: 1, ..self }
    }

    pub fn month_length(self) -> i64 {
        self.month_start(1).days() - self.month_start(0).days()
    }

    /// The number of the month's last day.
    pub fn hybrid_month_end(self) -> i64 {
        Self::hybrid(self.month_start(1).hybrid_days() - 1).day
    }
}

/// Year 0 is 1 BC.
pub fn year_of_era(year: i64) -> i64 {
    if year > 0 { year } else { 1 - year }
}

/// Monday is 0.
pub fn weekday(days: i64) -> i64 {
    (days + 3).rem_euclid(7)
}

/// The year that a week belongs to and its number there. The week is named by one of its days:
/// its Thursday in ISO weeks, and its Saturday in American ones.
pub fn week(deciding_day: i64) -> (i64, i64) {
    let year = Date::hybrid(deciding_day).year;
    (year, (day_of_year(deciding_day) - 1) / 7 + 1)
}

pub fn day_of_year(days: i64) -> i64 {
    let new_year = Date { month: 1, day: 1, ..Date::hybrid(days) };
    days - new_year.hybrid_days() + 1
}

#[cfg(test)]
mod tests {
    use chrono::Datelike;

    use super::*;

    #[test]
    fn days_and_dates_correspond() {
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..5000 {
            let days = rng.i32(-1_000_000..3_000_000);
            let (ours, theirs) = (Date::of(days.into()), chrono::NaiveDate::from_epoch_days(days).unwrap());
            let theirs = (theirs.year().into(), theirs.month().into(), theirs.day().into());
            assert_eq!((ours.year, ours.month, ours.day), theirs);
            assert_eq!(ours.days(), i64::from(days));
            assert_eq!(Date::hybrid(days.into()).hybrid_days(), i64::from(days));
        }
    }
}
