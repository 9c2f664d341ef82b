//! A JSON object on each line (JsonSerDe).

use std::borrow::Cow;
use std::collections::HashMap;

use serde::de::{Deserialize, IgnoredAny};

use super::decode::{Cell, Notation};
use crate::error::{Error, Result};
use crate::warehouse::{ColumnType, same_name};

pub struct Json;

fn parse<'a, T: Deserialize<'a>>(cell: &'a str) -> Result<T> {
    serde_json::from_str(cell).map_err(|error| {
        Error::failed(format!("bad JSON: {}", error.to_string().replace("line 1 ", "")))
            .hint("fix the line, or read the file into one string column and use get_json_object")
    })
}

/// The values inside a well-formed array or object, keys included, still as they are written.
fn inside(text: &str, opening: char) -> Result<impl Iterator<Item = &str>> {
    let wanted = if opening == '[' { "array" } else { "object" };
    let mut rest = text.trim_start().strip_prefix(opening).ok_or_else(|| mismatch(text, &wanted))?;
    Ok(std::iter::from_fn(move || {
        rest = rest.trim_start_matches([',', ':', ' ', '\t']);
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        (!rest.starts_with([']', '}'])).then(|| values.next())??.ok()?;
        let value;
        (value, rest) = rest.split_at_checked(values.byte_offset())?;
        Some(value)
    }))
}

fn members(text: &str) -> Result<Vec<(Cow<'_, str>, Cell<'_>)>> {
    let mut values = inside(text, '{')?;
    std::iter::from_fn(|| values.next().zip(values.next()))
        .map(|(key, value)| Ok((string(key)?, cell(value))))
        .collect()
}

fn string(quoted: &str) -> Result<Cow<'_, str>> {
    if quoted.contains('\\') { parse::<String>(quoted).map(Cow::Owned) } else { Ok(quoted.trim_matches('"').into()) }
}

fn cell(value: &str) -> Cell<'_> {
    Some(value).filter(|text| *text != "null")
}

fn mismatch(text: &str, wanted: &dyn std::fmt::Display) -> Error {
    let shown: String = text.chars().take(40).collect();
    Error::failed(format!("{shown} is no {wanted}")).hint("declare the column with the type that the JSON has")
}

impl Notation for Json {
    fn is_row(&self, line: &str) -> bool {
        !line.trim().is_empty()
    }

    fn fields<'a>(&self, text: &'a str, level: usize, names: &[&str], fields: &mut [Cell<'a>]) -> Result<()> {
        if level == 0 {
            parse::<IgnoredAny>(text)?;
        }
        for (key, value) in members(text)? {
            if let Some((field, _)) = fields.iter_mut().zip(names).find(|(_, name)| same_name(name, &key)) {
                *field = value;
            }
        }
        Ok(())
    }

    fn elements<'a>(&self, text: &'a str, _: usize) -> Result<Vec<Cell<'a>>> {
        Ok(inside(text, '[')?.map(cell).collect())
    }

    /// A repeated key keeps its first place and its last value.
    fn entries<'a>(&self, text: &'a str, _: usize) -> Result<Vec<(Cow<'a, str>, Cell<'a>)>> {
        let members = members(text)?;
        let last: HashMap<_, _> = members.iter().map(|(key, value)| (key, *value)).collect();
        Ok(members.iter().map(|(key, _)| (key.clone(), last.get(key).copied().flatten())).collect())
    }

    fn text<'a>(&self, text: &'a str, kind: &ColumnType) -> Result<Cow<'a, str>> {
        let is_number = kind.to_arrow().is_integer() || kind.to_arrow().is_floating();
        let fits = match text.bytes().next() {
            Some(b'"') if !is_number && *kind != ColumnType::Boolean => return string(text),
            Some(b'"' | b'{' | b'[') => false,
            Some(b't' | b'f') => !is_number,
            _ => *kind != ColumnType::Boolean,
        };
        if fits { Ok(text.into()) } else { Err(mismatch(text, kind)) }
    }
}
