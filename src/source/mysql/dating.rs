//! A row's day, from a date, text or number.
//!
//! The server works the day out, and the same expression serves the filter, the routing and the
//! checksums, so they agree on every spelling.

use chrono::{Datelike, Days, Months, NaiveDate, NaiveTime, TimeDelta};

use super::{Clock, Field, Kind, Projection, Session, SourceTable, sql};
use crate::error::{Error, Result};
use crate::warehouse::ColumnType;

/// A number is told by its size: yyyyMMdd, with or without HHmm[ss], or else epoch time in one of three units.
const COMPACT: [i64; 3] = [1, 10_000, 1_000_000];
const COMPACT_DAYS: (i64, i64) = (19_000_101, 30_000_101);
/// Units per second. Each unit takes the numbers up to `EPOCH_SECONDS` that the one before does not.
const EPOCH_UNITS: [i64; 3] = [1, 1000, 1_000_000];
const EPOCH_SECONDS: i64 = 100_000_000_000;
/// The most months for which undated rows are looked up through the index.
const PROBED_MONTHS: usize = 600;

#[derive(Clone, Debug)]
pub struct Dating {
    pub field: Field,
    /// The day as a DATE, or NULL if the row has none.
    day: String,
    clock: Clock,
}

impl Dating {
    pub fn new(name: &str, field: &Field, clock: &Clock) -> Result<Self> {
        let value = &field.sql;
        let day = match field.kind {
            Kind::Date | Kind::DateTime => real_date(value),
            Kind::Timestamp => format!("IF(YEAR({value}) > 0, CAST({} AS DATE), NULL)", clock.wall(value)),
            Kind::Integer(24..) | Kind::Decimal(..) | Kind::Double => day_of_number(value, clock),
            Kind::Text(_) => day_of_text(value, clock),
            _ => {
                return Err(Error::usage(format!("column {name} does not hold dates"))
                    .hint("use a DATETIME, TIMESTAMP or DATE column, or one with dates as text or epoch time"));
            }
        };
        Ok(Self { field: field.clone(), day, clock: clock.clone() })
    }

    pub fn projection(&self) -> Projection {
        Projection { name: "day".to_owned(), sql: format!("CAST({} AS DATE)", self.day), stored: ColumnType::Date }
    }

    /// Whether an index on the column can find a range of days.
    pub fn is_ordered(&self) -> bool {
        !matches!(self.field.kind, Kind::Text(_))
    }

    /// Rows dated from `first` through `last`. It may also hold for undated rows.
    pub fn within(&self, first: NaiveDate, last: Option<NaiveDate>) -> String {
        let value = &self.field.sql;
        let end = last.map(|last| last + Days::new(1));
        let range = |value: &str, low: String, high: Option<String>| {
            sql::all(
                [Some(format!("{value} >= {low}")), high.map(|high| format!("{value} < {high}"))].into_iter().flatten(),
            )
        };
        let dates = |value: &str| range(value, format!("'{first}'"), end.map(|end| format!("'{end}'")));
        let (least, most) = self.clock.offset_range();
        let midnight = |day: NaiveDate| day.and_time(NaiveTime::MIN);
        match self.field.kind {
            Kind::Date | Kind::DateTime => dates(value),
            Kind::Text(_) => dates(&self.day),
            Kind::Timestamp => {
                // A little wider for the index, since the session's clock may differ from the zone's.
                let slack = TimeDelta::seconds(most - least);
                let high = end.map(|end| format!("'{}'", midnight(end) + slack));
                sql::all([range(value, format!("'{}'", midnight(first) - slack), high), dates(&self.day)])
            }
            _ => {
                let seconds = |day: NaiveDate| midnight(day).and_utc().timestamp();
                let low = (seconds(first) - most).max(0);
                let high = end.map_or(EPOCH_SECONDS, |end| (seconds(end) - least).min(EPOCH_SECONDS));
                let compact =
                    |day: NaiveDate| i64::from(day.year()) * 10_000 + i64::from(day.month() * 100 + day.day());
                let days = (compact(first), end.map_or(COMPACT_DAYS.1, compact));
                let epochs = EPOCH_UNITS.map(|unit| (low * unit, high * unit));
                let spans = epochs.into_iter().chain(COMPACT.map(|unit| (days.0 * unit, days.1 * unit)));
                let spans = spans.map(|(low, high)| range(value, low.to_string(), Some(high.to_string())));
                sql::all([sql::any(spans), dates(&self.day)])
            }
        }
    }

    /// Rows dated through `last`, and undated ones.
    pub fn through(&self, last: NaiveDate) -> String {
        let (day, end) = (&self.day, last + Days::new(1));
        match self.field.kind {
            Kind::Date | Kind::DateTime => format!("{} < '{end}' OR {day} IS NULL", self.field.sql),
            _ => sql::not(&format!("{day} >= '{end}'")),
        }
    }

    /// Rows with no date, in a form that the column's index serves if it has one.
    pub fn undated(&self, session: &mut Session, table: &SourceTable) -> Result<String> {
        let value = &self.field.sql;
        let exact = format!("{} IS NULL", self.day);
        let mut places = vec![format!("{value} IS NULL")];
        match self.field.kind {
            _ if table.index_on(&self.field).is_none() => return Ok(exact),
            Kind::Text(_) => return Ok(exact),
            Kind::Timestamp => places.push(format!("{value} < '1970-01-03'")),
            Kind::Date | Kind::DateTime => match self.between_months(session, table)? {
                Some(gaps) => places.extend(gaps),
                None => return Ok(exact),
            },
            _ => {
                places.push(format!("{value} <= 0 OR {value} >= {}", EPOCH_SECONDS * 1_000_000));
                places.extend(COMPACT.map(|unit| is_compact(value, unit)));
            }
        }
        Ok(sql::all([sql::any(places), exact]))
    }

    /// Dates such as 2023-06-00 and 2023-02-31 sort between one month's last moment and the next one's first.
    fn between_months(&self, session: &mut Session, table: &SourceTable) -> Result<Option<Vec<String>>> {
        let value = &self.field.sql;
        let query =
            format!("SELECT YEAR(MIN({value})), YEAR(MAX({value})) FROM {} WHERE {value} >= '0001-01-01'", table.sql());
        let row = session.first(&query)?;
        let january = |position| NaiveDate::from_ymd_opt(row.as_ref()?.number(position)?, 1, 1);
        let mut gaps = vec![format!("{value} < '0001-01-01'")];
        let (Some(first), Some(last)) = (january(0), january(1)) else { return Ok(Some(gaps)) };
        let months = (last.year() - first.year() + 1).unsigned_abs() * 12;
        if months as usize > PROBED_MONTHS || first.year() < 2 || last.year() > 9998 {
            return Ok(None);
        }
        for start in (0..=months).map(|month| first + Months::new(month)) {
            // Whole seconds, since a finer literal would be rounded. The exact test drops the last second.
            let time = if self.field.kind == Kind::Date { "" } else { " 23:59:59" };
            gaps.push(format!("{value} > '{}{time}' AND {value} < '{start}'", start - Days::new(1)));
        }
        Ok(Some(gaps))
    }
}

fn real_date(value: &str) -> String {
    format!("IF({}, CAST({value} AS DATE), NULL)", sql::is_real_date(value))
}

fn is_compact(number: &str, unit: i64) -> String {
    format!("{number} >= {} AND {number} < {}", COMPACT_DAYS.0 * unit, COMPACT_DAYS.1 * unit)
}

fn day_of_number(number: &str, clock: &Clock) -> String {
    let mut cases = format!("WHEN {number} <= 0 THEN NULL");
    for unit in COMPACT {
        let day = real_date(&format!("CAST({number} DIV {unit} AS DATE)"));
        cases += &format!(" WHEN {} THEN {day}", is_compact(number, unit));
    }
    for unit in EPOCH_UNITS {
        let seconds = format!("CAST({number} DIV {unit} AS SIGNED)");
        // DIV rounds towards zero, so the count starts a day early to stay positive.
        let days = format!("({seconds} + {} + 86400) DIV 86400", clock.offset_sql(&seconds));
        cases += &format!(" WHEN {number} < {} THEN DATE '1969-12-31' + INTERVAL ({days}) DAY", EPOCH_SECONDS * unit);
    }
    format!("(CASE {cases} END)")
}

/// Only spellings that start with the year count; 01/02/2024 could be either of two days.
fn day_of_text(text: &str, clock: &Clock) -> String {
    let text = format!("TRIM(CONVERT({text} USING utf8mb4))");
    let separators = [("/", "-"), (".", "-"), ("年", "-"), ("月", "-"), ("日", " "), ("T", " "), ("_", " ")];
    let plain = separators.iter().fold(text.clone(), |text, (from, to)| format!("REPLACE({text}, '{from}', '{to}')"));
    let date = real_date(&format!("CAST(SUBSTRING_INDEX({plain}, ' ', 1) AS DATE)"));
    format!(
        "(CASE WHEN {text} REGEXP '^[0-9]{{4}}-(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])( |$)' AND {text} >= '0001' THEN CAST(LEFT({text}, 10) AS DATE) \
         WHEN {text} REGEXP '^[0-9]{{8,16}}([.][0-9]+)?$' THEN {} \
         WHEN {plain} REGEXP '^([0-9]{{4}}-[0-9]{{1,2}}-[0-9]{{1,2}}|[0-9]{{8}})( |$)' THEN {date} END)",
        day_of_number(&format!("CAST(SUBSTRING_INDEX({text}, '.', 1) AS SIGNED)"), clock),
    )
}
