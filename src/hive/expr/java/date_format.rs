//! `SimpleDateFormat` patterns, and formatting with them in UTC and American English.

use std::fmt::Write;

use super::Cursor;
use super::calendar::{self, Date, MONTHS, WEEKDAYS};

const LETTERS: &str = "GyYMLwWDdFEuaHkKhmsSzZX";

pub enum Piece {
    Text(String),
    /// A letter, and how often it is repeated.
    Field(char, usize),
}

pub struct DatePattern(pub Vec<Piece>);

impl DatePattern {
    pub fn compile(pattern: &str) -> Result<Self, String> {
        let mut cursor = Cursor::new(pattern);
        let mut pieces = Vec::new();
        let mut quoted = false;
        while let Some(letter) = cursor.letter() {
            if letter == '\'' && !cursor.eat("'") {
                quoted = !quoted;
            } else if letter.is_ascii_alphabetic() && !quoted {
                let count = 1 + cursor.take_while(|next| next == letter).len();
                if !LETTERS.contains(letter) || (letter == 'X' && count > 3) {
                    return Err(format!(
                        "{letter} means nothing in the date pattern {pattern:?}; \
                         put plain letters in single quotes"
                    ));
                }
                pieces.push(Piece::Field(letter, count));
            } else if let Some(Piece::Text(text)) = pieces.last_mut() {
                text.push(letter);
            } else {
                pieces.push(Piece::Text(letter.into()));
            }
        }
        match quoted {
            true => Err(format!("a quote is not closed in the date pattern {pattern:?}")),
            false => Ok(Self(pieces)),
        }
    }

    pub fn write(&self, millis: i64, out: &mut String) {
        let (days, clock) = (millis.div_euclid(86_400_000), millis.rem_euclid(86_400_000));
        let date = Date::hybrid(days);
        for piece in &self.0 {
            match *piece {
                Piece::Text(ref text) => out.push_str(text),
                Piece::Field(letter, count) => match word(letter, count, date, days, clock) {
                    Some(word) => out.push_str(word),
                    None => write_padded(number(letter, count, date, days, clock), count, out),
                },
            }
        }
    }
}

fn write_padded(number: i64, width: usize, out: &mut String) {
    if width == 2 && (0..100).contains(&number) {
        out.extend([number / 10, number % 10].map(|digit| char::from(b'0' + digit as u8)));
    } else {
        let _ = write!(out, "{number:0width$}");
    }
}

fn word(letter: char, count: usize, date: Date, days: i64, clock: i64) -> Option<&'static str> {
    let name = |names: &[&'static str], n: i64| {
        let name = *names.get(n as usize)?;
        if count < 4 { name.get(..3) } else { Some(name) }
    };
    match letter {
        'M' | 'L' if count >= 3 => name(&MONTHS, date.month - 1),
        'E' => name(&WEEKDAYS, calendar::weekday(days)),
        'G' => Some(if date.year > 0 { "AD" } else { "BC" }),
        'a' => Some(if clock < 43_200_000 { "AM" } else { "PM" }),
        'z' => Some(if count < 4 { "UTC" } else { "Coordinated Universal Time" }),
        'Z' => Some("+0000"),
        'X' => Some("Z"),
        _ => None,
    }
}

fn number(letter: char, count: usize, date: Date, days: i64, clock: i64) -> i64 {
    let hour = clock / 3_600_000;
    let to_saturday = || (5 - calendar::weekday(days)).rem_euclid(7);
    let year = |year: i64| if count == 2 { year % 100 } else { year };
    match letter {
        'y' => year(calendar::year_of_era(date.year)),
        'Y' => year(calendar::week(days + to_saturday()).0),
        'M' | 'L' => date.month,
        'w' => calendar::week(days + to_saturday()).1,
        'W' => (date.day - 1 + to_saturday()) / 7 + 1,
        'D' => calendar::day_of_year(days),
        'd' => date.day,
        'F' => (date.day - 1) / 7 + 1,
        'u' => calendar::weekday(days) + 1,
        'H' => hour,
        'k' => (hour + 23) % 24 + 1,
        'K' => hour % 12,
        'h' => (hour + 11) % 12 + 1,
        'm' => clock / 60_000 % 60,
        's' => clock / 1000 % 60,
        _ => clock % 1000,
    }
}
