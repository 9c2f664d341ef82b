//! `SimpleDateFormat.parse`: lenient about ranges and widths, and blind to what follows the date.

use super::calendar::{Date, MONTHS, WEEKDAYS};
use super::date_format::{DatePattern, Piece};
use super::{Cursor, zone};

pub struct DateParser(Vec<Piece>);

/// What has been read so far.
struct Fields {
    date: Date,
    day_of_year: Option<i64>,
    two_digit_year: bool,
    hour_of_day: Option<i64>,
    hour: i64,
    afternoon: bool,
    millis: i64,
    offset: i64,
}

impl DateParser {
    pub fn compile(pattern: &str) -> Result<Self, String> {
        let DatePattern(pieces) = DatePattern::compile(pattern)?;
        let letters = pieces.iter().filter_map(|piece| match piece {
            Piece::Field(letter, _) => Some(*letter),
            Piece::Text(_) => None,
        });
        let letters: Vec<char> = letters.collect();
        let count = |wanted: &str| letters.iter().filter(|letter| wanted.contains(**letter)).count();
        let has = |wanted| count(wanted) > 0;
        // Java settles these by the order of the fields and by week rules.
        let rivals = (has("Eu") && !has("d")) || (has("D") && has("dML")) || (has("Hk") && has("hK"));
        if has("GYwWF") || rivals {
            return Err(format!(
                "daylake cannot read dates with the pattern {pattern:?}: it has weeks, an era, \
                 or two fields for one thing; the usual pattern is yyyy-MM-dd HH:mm:ss"
            ));
        }
        Ok(Self(pieces))
    }

    /// Milliseconds since 1970. `today` places a two-digit year: within the 80 years before it
    /// or the 20 after.
    pub fn parse(&self, text: &str, today: i64) -> Result<Option<i64>, String> {
        let mut fields = Fields {
            date: Date::of(0),
            day_of_year: None,
            two_digit_year: false,
            hour_of_day: None,
            hour: 0,
            afternoon: false,
            millis: 0,
            offset: 0,
        };
        let mut cursor = Cursor::new(text);
        let mut pieces = self.0.iter().peekable();
        while let Some(piece) = pieces.next() {
            let read = match *piece {
                Piece::Text(ref literal) => cursor.expect(literal),
                Piece::Field(letter @ ('z' | 'Z' | 'X'), count) => {
                    cursor.take_while(is_blank);
                    offset(&mut cursor, letter, count)?.map(|offset| fields.offset = offset)
                }
                Piece::Field(letter, count) => {
                    let abuts = matches!(pieces.peek(), Some(Piece::Field(..)));
                    fields.read(&mut cursor, letter, count, abuts)
                }
            };
            if read.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(fields.resolve(today)))
    }
}

fn is_blank(letter: char) -> bool {
    letter == ' ' || letter == '\t'
}

impl Fields {
    fn read(&mut self, cursor: &mut Cursor, letter: char, count: usize, abuts: bool) -> Option<()> {
        let blanks = cursor.take_while(is_blank).len();
        match letter {
            'M' | 'L' if count >= 3 => self.date.month = name(cursor, &MONTHS)? + 1,
            'E' => drop(name(cursor, &WEEKDAYS)?),
            'a' => self.afternoon = name(cursor, &["AM", "PM"])? == 1,
            _ => {
                // A field that runs into the next one has exactly its width.
                let width = if abuts { count.checked_sub(blanks)? } else { cursor.rest().len() };
                let mut field = Cursor::new(cursor.rest().get(..width)?);
                let value = integer(&mut field)?;
                let text = cursor.take(width - field.rest().len())?;
                if letter == 'y' {
                    self.two_digit_year = count <= 2 && text.len() == 2 && !text.starts_with('-');
                }
                self.set(letter, value);
            }
        }
        Some(())
    }

    fn set(&mut self, letter: char, value: i64) {
        match letter {
            'y' => self.date.year = value,
            'M' | 'L' => self.date.month = value,
            'd' => self.date.day = value,
            'D' => self.day_of_year = Some(value),
            'H' => self.hour_of_day = Some(value),
            'k' => self.hour_of_day = Some(if value == 24 { 0 } else { value }),
            'K' => self.hour = value,
            'h' => self.hour = if value == 12 { 0 } else { value },
            'm' => self.millis += value * 60_000,
            's' => self.millis += value * 1000,
            'S' => self.millis += value,
            _ => {}
        }
    }

    fn resolve(mut self, today: i64) -> i64 {
        self.date.day = self.day_of_year.unwrap_or(self.date.day);
        if self.two_digit_year {
            let mut start = Date::of(today);
            start.year -= 80;
            let first_year = start.year.rem_euclid(100);
            self.date.year += start.year - first_year;
            if self.date.year < start.year || (self.date.year == start.year && self.date.days() < start.days()) {
                self.date.year += 100;
            }
        }
        let hour = self.hour_of_day.unwrap_or(self.hour + 12 * i64::from(self.afternoon));
        let clock = hour * 3_600_000 + self.millis - self.offset * 1000;
        self.date.hybrid_days().wrapping_mul(86_400_000).wrapping_add(clock)
    }
}

/// A number as `DecimalFormat` reads it, cut to an int.
fn integer(cursor: &mut Cursor) -> Option<i64> {
    let sign = if cursor.eat("-") { -1 } else { 1 };
    let mut value = cursor.digits(1, usize::MAX)?;
    let mut after = *cursor;
    if let Some(exponent) = after.expect("E").and_then(|()| after.digits(1, usize::MAX)) {
        value = value.saturating_mul(10_i64.saturating_pow(exponent.min(19) as u32));
        *cursor = after;
    }
    let value = if value == i64::MAX { i32::MAX } else { value as i32 };
    Some(sign * i64::from(value))
}

/// Which of the names comes next, in full or as three letters.
fn name(cursor: &mut Cursor, names: &[&str]) -> Option<i64> {
    let full = names.iter().copied().zip(0..);
    let short = full.clone().filter_map(|(name, n)| Some((name.get(..3)?, n)));
    let (name, n) = full.chain(short).find(|(name, _)| {
        let start = cursor.rest().get(..name.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(name))
    })?;
    cursor.take(name.len()).map(|_| n)
}

/// Seconds east of Greenwich.
fn offset(cursor: &mut Cursor, letter: char, count: usize) -> Result<Option<i64>, String> {
    let signed = |cursor: &mut Cursor, least: usize, colon: bool, has_minutes: bool| {
        let sign = zone::sign(cursor)?;
        let hours = cursor.digits(least, 2).filter(|hours| *hours < 24)?;
        cursor.expect(if colon { ":" } else { "" })?;
        let minutes = if has_minutes { cursor.digits(2, 2)? } else { 0 };
        (minutes < 60).then_some(sign * (hours * 3600 + minutes * 60))
    };
    let has_sign = |cursor: &Cursor| matches!(cursor.peek(), Some('+' | '-'));
    if letter == 'X' {
        return Ok(if cursor.eat("Z") { Some(0) } else { signed(cursor, 2, count == 3, count > 1) });
    }
    if has_sign(cursor) {
        return Ok(signed(cursor, 2, false, true));
    }
    match name(cursor, &["GMT", "UTC"]) {
        Some(0) if has_sign(cursor) => Ok(signed(cursor, 1, true, true)),
        Some(_) => Ok(Some(0)),
        None => match cursor.take_while(|c| c.is_ascii_alphabetic()) {
            word if word.len() < 3 => Ok(None),
            word => Err(format!("the zone name {word} is ambiguous; replace it with an offset such as +0800")),
        },
    }
}
