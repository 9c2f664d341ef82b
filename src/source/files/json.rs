//! A JSON object on each line. Keys match in any letter case, as they do in Hive.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Cell, Reason};

/// Leaves a cell for each field. A value that is not a string keeps its JSON text, digit for digit.
pub fn parse<'a>(line: &'a str, fields: &[String], cells: &mut Vec<Cell<'a>>) -> Result<(), Reason> {
    cells.resize(fields.len(), None);
    let mut input = serde_json::Deserializer::from_str(line);
    let unspelt = input.deserialize_map(Object { fields, cells }).and_then(|unspelt| input.end().map(|()| unspelt));
    let unspelt =
        unspelt.map_err(|error| format!("not a JSON object: {error}").replace(" line 1 column", " column"))?;
    if let Some((last, _)) = unspelt.last() {
        let values: Vec<&str> = tokens(line).skip(1).step_by(2).take(last + 1).collect();
        for (entry, column) in unspelt {
            cells[column] = values.get(entry).map(|text| Cow::Borrowed(*text));
        }
    }
    Ok(())
}

/// The text of each key and value of a valid object, in turn.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = rest.trim_start().get(1..)?.trim_start();
        let mut values = serde_json::Deserializer::from_str(start).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (token, after) = start.split_at_checked(values.byte_offset())?;
        rest = after;
        Some(token)
    })
}

struct Object<'o, 'a> {
    fields: &'o [String],
    cells: &'o mut [Cell<'a>],
}

impl<'a> Visitor<'a> for Object<'_, 'a> {
    /// The entries whose text the parser does not give, each with its column.
    type Value = Vec<(usize, usize)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let (mut unspelt, mut entry, mut likely) = (Vec::new(), 0, 0);
        while let Some(Value::Text(key)) = entries.next_key()? {
            // Keys mostly come in the order of the columns.
            let mut columns = (likely..self.fields.len()).chain(0..likely);
            let exact = columns.clone().find(|at| self.fields[*at] == key);
            match exact.or_else(|| columns.find(|at| self.fields[*at].eq_ignore_ascii_case(&key))) {
                // `id` and `ID` may both be there, and then only the exact one counts.
                Some(column) if exact.is_some() || self.cells[column].is_none() => {
                    likely = column + 1;
                    unspelt.retain(|(_, earlier)| *earlier != column);
                    self.cells[column] = match entries.next_value()? {
                        Value::Text(text) => Some(text),
                        Value::Null => None,
                        Value::Unspelt => {
                            unspelt.push((entry, column));
                            Some("".into())
                        }
                    };
                }
                _ => drop(entries.next_value::<IgnoredAny>()?),
            }
            entry += 1;
        }
        Ok(unspelt)
    }
}

enum Value<'a> {
    Null,
    Text(Cow<'a, str>),
    /// A fraction, an array or an object.
    Unspelt,
}

impl<'a> Deserialize<'a> for Value<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'a> Visitor<'a> for AnyValue {
    type Value = Value<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E: Error>(self) -> Result<Value<'a>, E> {
        Ok(Value::Null)
    }

    fn visit_borrowed_str<E: Error>(self, text: &'a str) -> Result<Value<'a>, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value<'a>, E> {
        Ok(Value::Text(text.to_owned().into()))
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Value<'a>, E> {
        Ok(Value::Text(if value { "true" } else { "false" }.into()))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value<'a>, E> {
        self.visit_str(itoa::Buffer::new().format(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value<'a>, E> {
        self.visit_str(itoa::Buffer::new().format(number))
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<Value<'a>, E> {
        Ok(Value::Unspelt)
    }

    fn visit_seq<A: SeqAccess<'a>>(self, elements: A) -> Result<Value<'a>, A::Error> {
        IgnoredAny.visit_seq(elements).map(|_| Value::Unspelt)
    }

    fn visit_map<A: MapAccess<'a>>(self, entries: A) -> Result<Value<'a>, A::Error> {
        IgnoredAny.visit_map(entries).map(|_| Value::Unspelt)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_their_spelling() {
        let fields = ["a", "b", "c", "d", "e", "f"].map(str::to_owned);
        let line = r#" {"x": [1, "}"], "B" : 1.50, "a":"\u8ba2\"", "c": {"k": [1]} ,"d":null,"e":-7, "A": 2}"#;
        let mut cells = Vec::new();
        parse(line, &fields, &mut cells).unwrap();
        let cells: Vec<_> = cells.iter().map(Option::as_deref).collect();
        assert_eq!(cells, [Some("订\""), Some("1.50"), Some(r#"{"k": [1]}"#), None, Some("-7"), None]);
        for bad in ["[1]", "{\"a\":1} x", "{\"a\":", "null", "{a:1}"] {
            assert!(parse(bad, &fields, &mut Vec::new()).is_err(), "{bad}");
        }
    }
}
