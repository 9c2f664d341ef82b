//! `LIKE`, and the functions that take regular expressions.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::StringArray;
use arrow::datatypes::DataType::*;
use datafusion::common::Result;

use crate::hive::expr::compiled::Pattern;
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::java::Cursor;
use crate::hive::expr::java::regex::JavaRegex;
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::nested::Shape;
use crate::hive::expr::types;
use crate::hive::expr::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("like", &[Text, Text], |call| {
        let pattern = Pattern::new(&call.args, 1, Like::compile)?;
        call.kernel(Boolean, move |batch| {
            let (texts, mut patterns) = (batch.texts(0)?, pattern.read(batch)?);
            batch.to_booleans(|row| batch.or_refuse(patterns.at(row)?.matches(texts.at(row)?)))
        })
    }),
    function("rlike,regexp", &[Str, Str], |call| {
        let regex = Pattern::new(&call.args, 1, JavaRegex::compile)?;
        call.kernel(Boolean, move |batch| {
            let (texts, mut regexes) = (batch.texts(0)?, regex.read(batch)?);
            batch.to_booleans(|row| {
                let (text, regex) = (texts.at(row)?, regexes.at(row)?);
                Some(!regex.is_empty && batch.or_refuse(regex.is_found_in(text))?)
            })
        })
    }),
    function("regexp_extract", &[Text, Text, Int], |call| {
        let regex = Pattern::new(&call.args, 1, JavaRegex::compile)?;
        let args = [call.arg(0)?, call.arg(1)?, call.arg_or(2, 1)];
        Ok(kernel(call.name, Utf8, args, move |batch| {
            let (texts, mut regexes) = (batch.texts(0)?, regex.read(batch)?);
            let groups = batch.numbers::<i32>(2)?;
            batch.to_texts(|row| {
                let text = texts.at(row)?;
                batch.or_refuse(regexes.at(row)?.extract(text, groups.at(row)?))?
            })
        }))
    })
    .requiring(2),
    function("regexp_replace", &[Text, Text, Text], |call| {
        let regex = Pattern::new(&call.args, 1, JavaRegex::compile)?;
        call.kernel(Utf8, move |batch| {
            let (texts, mut regexes) = (batch.texts(0)?, regex.read(batch)?);
            let replacements = batch.texts(2)?;
            batch.write_texts(|row, out| {
                let (text, replacement) = (texts.at(row)?, replacements.at(row)?);
                batch.or_refuse(regexes.at(row)?.replace_all(text, replacement, out))
            })
        })
    }),
    function("split", &[Shown, Shown], |call| {
        let regex = Pattern::new(&call.args, 1, JavaRegex::compile)?;
        call.kernel(types::list_of(Utf8), move |batch| {
            let (texts, mut regexes) = (batch.texts(0)?, regex.read(batch)?);
            let mut all = Vec::new();
            let shape = Shape::new(batch.rows, |row| {
                let text = texts.at(row)?;
                let pieces = batch.or_refuse(regexes.at(row)?.split(text, usize::MAX))?;
                all.extend_from_slice(&pieces);
                Some(pieces.len())
            })?;
            shape.list(batch.returns, Arc::new(StringArray::from(all)))
        })
    }),
    function("str_to_map", &[Str, Str, Str], str_to_map).requiring(1),
];

enum Like {
    Whole(String),
    Start(String),
    End(String),
    Inside(String),
    /// Here Hive's wildcards do not match line breaks.
    Other(Box<JavaRegex>),
}

impl Like {
    fn compile(pattern: &str) -> Result<Self, String> {
        let mut cursor = Cursor::new(pattern);
        let (mut text, mut regex) = (String::new(), String::new());
        let (open_start, mut open_end, mut is_plain) = (cursor.eat("%"), false, true);
        while let Some(mut letter) = cursor.letter() {
            match letter {
                '%' if cursor.is_done() => open_end = true,
                '%' | '_' => {
                    is_plain = false;
                    regex.push_str(if letter == '%' { ".*" } else { "." });
                }
                _ => {
                    if letter == '\\' && matches!(cursor.peek(), Some('%' | '_')) {
                        letter = cursor.letter().unwrap_or(letter);
                    }
                    text.push(letter);
                    regex.push_str(&format!("\\x{{{:x}}}", u32::from(letter)));
                }
            }
        }
        let any = |is_open| if is_open { ".*" } else { "" };
        Ok(match (is_plain, open_start, open_end) {
            (true, false, false) => Self::Whole(text),
            (true, false, true) => Self::Start(text),
            (true, true, false) => Self::End(text),
            (true, true, true) => Self::Inside(text),
            _ => Self::Other(JavaRegex::compile(&format!("^{}{regex}{}\\z", any(open_start), any(open_end)))?.into()),
        })
    }

    fn matches(&self, text: &str) -> Result<bool, String> {
        Ok(match self {
            Self::Whole(whole) => text == whole,
            Self::Start(start) => text.starts_with(start),
            Self::End(end) => text.ends_with(end),
            Self::Inside(part) => text.contains(part),
            Self::Other(regex) => regex.is_found_in(text)?,
        })
    }
}

/// NULL gives an empty map. A repeated key keeps its first place and its last value.
fn str_to_map(call: &Call) -> Result<Value> {
    let or_usual = |n, usual| super::conditional::coalesce(&[call.arg_or(n, usual), Value::literal(usual)]);
    let args = [call.arg(0)?, or_usual(1, ",")?, or_usual(2, ":")?];
    let between_pairs = Pattern::new(&args, 1, JavaRegex::compile)?;
    let within_pair = Pattern::new(&args, 2, JavaRegex::compile)?;
    Ok(kernel("str_to_map", types::map_of(Utf8, Utf8), args, move |batch| {
        let (mut between, mut within) = (between_pairs.read(batch)?, within_pair.read(batch)?);
        let (texts, mut keys, mut values) = (batch.texts(0)?, Vec::new(), Vec::new());
        let shape = Shape::new(batch.rows, |row| {
            let Some(text) = texts.at(row) else {
                return Some(0);
            };
            let mut pairs = batch.or_refuse(between.at(row)?.split(text, usize::MAX))?;
            while !text.is_empty() && pairs.pop_if(|last| last.is_empty()).is_some() {}
            let (first, mut last_values) = (keys.len(), HashMap::new());
            for pair in pairs {
                let (key, value) = match batch.or_refuse(within.at(row)?.split(pair, 2))?[..] {
                    [key, value] => (key, Some(value)),
                    _ => (pair, None),
                };
                keys.extend(last_values.insert(key, value).is_none().then_some(key));
            }
            values.extend(keys.iter().skip(first).map(|key| last_values.remove(key).flatten()));
            Some(keys.len() - first)
        })?;
        let (keys, values) = (StringArray::from(keys), StringArray::from(values));
        shape.map(batch.returns, Arc::new(keys), Arc::new(values))
    }))
}
