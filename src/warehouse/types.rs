//! Hive's column types, their spelling, and their form in Arrow.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Fields, TimeUnit};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(try_from = "String", into = "String")]
pub enum ColumnType {
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    Float,
    Double,
    /// Precision and scale.
    Decimal(u8, u8),
    String,
    Char(u32),
    Varchar(u32),
    Binary,
    Date,
    Timestamp,
    Array(Box<ColumnType>),
    Map(Box<ColumnType>, Box<ColumnType>),
    Struct(Vec<(String, ColumnType)>),
}

const PLAIN: [(&str, ColumnType); 12] = [
    ("boolean", ColumnType::Boolean),
    ("tinyint", ColumnType::TinyInt),
    ("smallint", ColumnType::SmallInt),
    ("int", ColumnType::Int),
    ("integer", ColumnType::Int),
    ("bigint", ColumnType::BigInt),
    ("float", ColumnType::Float),
    ("double", ColumnType::Double),
    ("string", ColumnType::String),
    ("binary", ColumnType::Binary),
    ("date", ColumnType::Date),
    ("timestamp", ColumnType::Timestamp),
];

impl ColumnType {
    pub const MAX_PRECISION: u8 = 38;
    const MAX_DEPTH: usize = 32;

    pub fn to_arrow(&self) -> DataType {
        match self {
            Self::Boolean => DataType::Boolean,
            Self::TinyInt => DataType::Int8,
            Self::SmallInt => DataType::Int16,
            Self::Int => DataType::Int32,
            Self::BigInt => DataType::Int64,
            Self::Float => DataType::Float32,
            Self::Double => DataType::Float64,
            Self::Decimal(precision, scale) => DataType::Decimal128(*precision, scale.cast_signed()),
            Self::String | Self::Char(_) | Self::Varchar(_) => DataType::Utf8,
            Self::Binary => DataType::Binary,
            Self::Date => DataType::Date32,
            Self::Timestamp => DataType::Timestamp(TimeUnit::Microsecond, None),
            Self::Array(element) => DataType::new_list(element.to_arrow(), true),
            Self::Map(key, value) => {
                let entry = [Field::new("key", key.to_arrow(), false), Field::new("value", value.to_arrow(), true)];
                let entries = Field::new("entries", DataType::Struct(Fields::from_iter(entry)), false);
                DataType::Map(Arc::new(entries), false)
            }
            Self::Struct(fields) => {
                DataType::Struct(fields.iter().map(|(name, kind)| Field::new(name, kind.to_arrow(), true)).collect())
            }
        }
    }

    fn parse(text: &str, depth: usize) -> Option<Self> {
        let text = text.trim();
        let inside = |prefix: &str, open: char, close: char| {
            text.strip_prefix(prefix)?.trim_start().strip_prefix(open)?.strip_suffix(close).map(split_arguments)
        };
        let nested = |text: &str| (depth < Self::MAX_DEPTH).then(|| Self::parse(text, depth + 1)).flatten();
        let decimal = |precision: u8, scale: u8| {
            ((1..=Self::MAX_PRECISION).contains(&precision) && scale <= precision)
                .then_some(Self::Decimal(precision, scale))
        };
        if let Some((_, plain)) = PLAIN.iter().find(|(name, _)| *name == text) {
            return Some(plain.clone());
        }
        if text == "decimal" {
            return decimal(10, 0);
        }
        match inside("decimal", '(', ')').as_deref() {
            Some([precision]) => return decimal(precision.parse().ok()?, 0),
            Some([precision, scale]) => return decimal(precision.parse().ok()?, scale.parse().ok()?),
            _ => {}
        }
        if let Some([length]) = inside("char", '(', ')').as_deref() {
            return length.parse().ok().map(Self::Char);
        }
        if let Some([length]) = inside("varchar", '(', ')').as_deref() {
            return length.parse().ok().map(Self::Varchar);
        }
        if let Some([element]) = inside("array", '<', '>').as_deref() {
            return Some(Self::Array(nested(element)?.into()));
        }
        if let Some([key, value]) = inside("map", '<', '>').as_deref() {
            return Some(Self::Map(nested(key)?.into(), nested(value)?.into()));
        }
        let fields = inside("struct", '<', '>')?.into_iter().map(|field| {
            let (name, kind) = field.split_once(':')?;
            Some((name.trim().to_owned(), nested(kind)?))
        });
        fields.collect::<Option<_>>().map(Self::Struct)
    }
}

/// Splits at the commas that are outside all brackets.
fn split_arguments(text: &str) -> Vec<&str> {
    let mut depth = 0i32;
    let outer_comma = |c: char| {
        depth += i32::from("<(".contains(c)) - i32::from(">)".contains(c));
        c == ',' && depth == 0
    };
    text.split(outer_comma).map(str::trim).collect()
}

impl FromStr for ColumnType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(&text.to_lowercase(), 0).ok_or_else(|| {
            Error::usage(format!("`{text}` is not a Hive type"))
                .hint("use a type such as string, bigint, timestamp or decimal(12,2), with at most 38 digits")
        })
    }
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Decimal(precision, scale) => write!(f, "decimal({precision},{scale})"),
            Self::Char(length) => write!(f, "char({length})"),
            Self::Varchar(length) => write!(f, "varchar({length})"),
            Self::Array(element) => write!(f, "array<{element}>"),
            Self::Map(key, value) => write!(f, "map<{key},{value}>"),
            Self::Struct(fields) => {
                let fields: Vec<String> = fields.iter().map(|(name, kind)| format!("{name}:{kind}")).collect();
                write!(f, "struct<{}>", fields.join(","))
            }
            plain => f.write_str(PLAIN.iter().find(|(_, kind)| kind == plain).map_or("", |(name, _)| name)),
        }
    }
}

impl TryFrom<String> for ColumnType {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<ColumnType> for String {
    fn from(kind: ColumnType) -> Self {
        kind.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_read_back_from_their_spelling() {
        for text in ["int", "decimal(11,2)", "map<string,array<struct<a:decimal(3,1),b:varchar(9)>>>"] {
            assert_eq!(text.parse::<ColumnType>().unwrap().to_string(), text);
        }
        for text in ["", "decimal(39,0)", "decimal(2,3)", "array<>", "map<int>"] {
            assert!(text.parse::<ColumnType>().is_err(), "{text}");
        }
    }
}
