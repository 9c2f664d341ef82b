//! Table names and partition paths, with Hive's escaping.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The partition value that stands for NULL.
pub const DEFAULT_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// `database.table`, in lower case as in Hive.
#[derive(Clone, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct TableName {
    database: String,
    table: String,
}

impl TableName {
    pub fn new(database: &str, table: &str) -> Result<Self> {
        if database.is_empty() || table.is_empty() {
            return Err(Self::malformed(&format!("{database}.{table}")));
        }
        Ok(Self { database: database.to_lowercase(), table: table.to_lowercase() })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let (database, table) = text.split_once('.').ok_or_else(|| Self::malformed(text))?;
        Self::new(database, table)
    }

    pub fn database(&self) -> &str {
        &self.database
    }

    pub fn table(&self) -> &str {
        &self.table
    }

    fn malformed(text: &str) -> Error {
        Error::usage(format!("`{text}` is not a warehouse table's name"))
            .hint("write it as database.table, such as ods.orders")
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}", self.database, self.table))
    }
}

/// A partition's path, such as `dt=2025-06-01/flag=101`. It is empty for an unpartitioned table.
pub fn partition_path<'a>(values: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> String {
    let levels = values.into_iter().map(|(column, value)| {
        let value = value.filter(|value| !value.is_empty()).unwrap_or(DEFAULT_PARTITION);
        format!("{}={}", escape(&column.to_lowercase(), ""), escape(value, ""))
    });
    levels.collect::<Vec<_>>().join("/")
}

/// The values in a partition's path, in order, with `None` for NULL.
pub fn partition_values(path: &str) -> Vec<Option<String>> {
    path.split('/')
        .filter_map(|level| level.split_once('='))
        .map(|(_, value)| (value != DEFAULT_PARTITION).then(|| unescape(value)))
        .collect()
}

/// Dots are escaped too, so that no name can be `..`.
pub(super) fn escape_name(name: &str) -> String {
    escape(name, ".")
}

fn escape(text: &str, also: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_ascii_control() || "\"#%'*/:=?\\{[]^".contains(c) || also.contains(c) {
            write!(escaped, "%{:02X}", c as u32).ok();
        } else {
            escaped.push(c);
        }
    }
    escaped
}

pub(super) fn unescape(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_value_survives_its_path() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet: Vec<char> = "a/=%2F.. \n\\订:".chars().collect();
        for _ in 0..500 {
            let value: String = (0..random.usize(1..8)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let path = partition_path([("a", Some(value.as_str())), ("b", None)]);
            assert_eq!(path.matches('/').count(), 1);
            assert_eq!(partition_values(&path), [Some(value), None]);
        }
    }
}
