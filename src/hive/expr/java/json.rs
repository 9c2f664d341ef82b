//! JSON as Hive's Jackson parser takes it: any letter may follow a backslash, strings may hold
//! control characters, and text after the value is ignored.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;

use super::{Cursor, double};
use crate::hive::expr::print::write_joined;

const MAX_DEPTH: usize = 200;

pub enum Json<'a> {
    Null,
    /// `true`, `false` or an integer of any length.
    Word(&'a str),
    Double(f64),
    Text(Cow<'a, str>),
    Array(Vec<Json<'a>>),
    /// With repeated keys still in it.
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
}

impl<'a> Json<'a> {
    /// `None` if the text is not JSON.
    pub fn parse(text: &'a str) -> Result<Option<Self>, String> {
        let mut parser = Parser { cursor: Cursor::new(text), too_deep: false };
        let value = parser.value(0);
        match parser.too_deep {
            true => Err(format!("a JSON value is nested more than {MAX_DEPTH} deep")),
            false => Ok(value),
        }
    }

    /// The last value of a key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Object(members) => members.iter().rfind(|(name, _)| name == key).map(|(_, value)| value),
            _ => None,
        }
    }

    /// A string without its quotes, and anything else as JSON. `None` for null.
    pub fn write_bare(&self, out: &mut String) -> Option<()> {
        match self {
            Self::Null => return None,
            Self::Text(text) => out.push_str(text),
            Self::Double(value) => double::write(*value, out),
            _ => self.write(out),
        }
        Some(())
    }

    pub fn write(&self, out: &mut String) {
        match self {
            Self::Null => out.push_str("null"),
            Self::Word(word) => out.push_str(word),
            Self::Double(value) if value.is_finite() => double::write(*value, out),
            Self::Double(value) => write_quoted(if *value < 0.0 { "-Infinity" } else { "Infinity" }, out),
            Self::Text(text) => write_quoted(text, out),
            Self::Array(elements) => write_joined(elements, "[]", out, Self::write),
            Self::Object(members) => {
                // A repeated key keeps its first place and its last value.
                let mut last: HashMap<_, _> = members.iter().map(|(key, value)| (key, value)).collect();
                let members = members.iter().filter_map(|(key, _)| last.remove_entry(key));
                write_joined(members, "{}", out, |(key, value), out| {
                    write_quoted(key, out);
                    out.push(':');
                    value.write(out);
                });
            }
        }
    }
}

fn write_quoted(text: &str, out: &mut String) {
    out.push('"');
    for letter in text.chars() {
        match ESCAPES.iter().find(|(_, meant)| *meant == letter) {
            Some((name, _)) => out.extend(['\\', *name]),
            None if letter < ' ' => drop(write!(out, "\\u{:04X}", u32::from(letter))),
            None => out.push(letter),
        }
    }
    out.push('"');
}

const ESCAPES: [(char, char); 7] =
    [('"', '"'), ('\\', '\\'), ('b', '\x08'), ('f', '\x0c'), ('n', '\n'), ('r', '\r'), ('t', '\t')];

struct Parser<'a> {
    cursor: Cursor<'a>,
    too_deep: bool,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.cursor.take_while(|c| matches!(c, ' ' | '\t' | '\n' | '\r'));
        self.cursor.eat(token)
    }

    fn value(&mut self, depth: usize) -> Option<Json<'a>> {
        self.too_deep |= depth > MAX_DEPTH;
        if self.too_deep {
            None
        } else if self.eat("\"") {
            self.string().map(Json::Text)
        } else if self.cursor.eat("[") {
            self.items("]", |parser| parser.value(depth + 1)).map(Json::Array)
        } else if self.cursor.eat("{") {
            let member = |parser: &mut Self| {
                let key = parser.eat("\"").then(|| parser.string())??;
                Some((key, parser.eat(":").then(|| parser.value(depth + 1))??))
            };
            self.items("}", member).map(Json::Object)
        } else {
            word(self.cursor.take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.')))
        }
    }

    fn items<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            (items.is_empty() || self.eat(",")).then_some(())?;
            items.push(item(self)?);
        }
        Some(items)
    }

    /// What follows an opening quote.
    fn string(&mut self) -> Option<Cow<'a, str>> {
        let is_plain = |c| c != '"' && c != '\\';
        let mut text = Cow::Borrowed(self.cursor.take_while(is_plain));
        while !self.cursor.eat("\"") {
            let mut units = Vec::new();
            while self.cursor.eat("\\u") {
                units.push(u16::from_str_radix(self.cursor.take(4)?, 16).ok()?);
            }
            if units.is_empty() {
                let letter = self.cursor.expect("\\").and_then(|()| self.cursor.letter())?;
                let escape = ESCAPES.iter().find(|(name, _)| *name == letter);
                text.to_mut().push(escape.map_or(letter, |(_, meant)| *meant));
            }
            text.to_mut().extend(super::from_utf16(units));
            text.to_mut().push_str(self.cursor.take_while(is_plain));
        }
        Some(text)
    }
}

fn word(word: &str) -> Option<Json<'_>> {
    match word {
        "null" => Some(Json::Null),
        "true" | "false" => Some(Json::Word(word)),
        "-0" => Some(Json::Word("0")),
        _ => {
            let mut cursor = Cursor::new(word);
            cursor.eat("-");
            let whole = cursor.take_while(|c| c.is_ascii_digit());
            if whole.is_empty() || (whole.len() > 1 && whole.starts_with('0')) {
                return None;
            }
            if cursor.is_done() {
                return Some(Json::Word(word));
            }
            if cursor.eat(".") {
                cursor.digits(1, 1)?;
            }
            word.parse().ok().map(Json::Double)
        }
    }
}
