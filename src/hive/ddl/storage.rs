//! What ROW FORMAT, STORED AS and TBLPROPERTIES mean for a table's files.

use crate::hive::refusal::{Locate, Refusal, Result};
use crate::hive::syntax::ast::Name;
use crate::hive::syntax::statements::Storage;
use crate::warehouse::{Definition, Format, TextFormat};

/// The table property that bounds a table's partitions.
const RETAIN: &str = "daylake.retain";

/// The format that the clauses name, if they name one.
pub fn declared(storage: &Storage) -> Result<Option<Format>> {
    let named = |name: &Name, kind: &str| {
        let class = name.text.rsplit('.').next().unwrap_or_default().to_lowercase();
        Ok(match class.as_str() {
            // The codec is told by each file's name, and refused there if need be.
            "textfile" | "textinputformat" | "deprecatedlzotextinputformat" | "lazysimpleserde" => {
                Format::Text(TextFormat::default())
            }
            "parquet" | "parquetfile" | "mapredparquetinputformat" | "parquethiveserde" => Format::Parquet,
            "orc" | "orcfile" | "orcinputformat" | "orcserde" => Format::Orc,
            "jsonfile" | "jsonserde" => Format::Json,
            _ => {
                return Err(Refusal::unsupported(name.at, format!("the {kind} {}", name.text))
                    .hint("the formats are PARQUET, TEXTFILE, ORC, and text with a JsonSerDe"));
            }
        })
    };
    let serde = storage.serde.as_ref().map(|name| named(name, "SerDe")).transpose()?;
    let stored = storage.stored_as.as_ref().map(|name| named(name, "format")).transpose()?;
    let mut format = match (serde, stored) {
        (Some(Format::Json), Some(Format::Text(_))) => Format::Json,
        (Some(serde), Some(stored)) if serde != stored => {
            return Err(Refusal::at(storage.at, "this SerDe cannot read that format"));
        }
        (Some(format), _) | (_, Some(format)) => format,
        (None, None) if storage.serde_properties.is_empty() => return Ok(None),
        (None, None) => Format::Text(TextFormat::default()),
    };
    for (key, value) in &storage.serde_properties {
        configure(&mut format, key, Some(value)).at(storage.at)?;
    }
    Ok(Some(format))
}

/// Sets a table property, or with `None` removes it. Hive hands table properties to the SerDe too.
pub fn set_property(definition: &mut Definition, key: &str, value: Option<&str>) -> Result<()> {
    match (key, value) {
        (RETAIN, _) => {
            let parsed = value.map(str::parse).transpose();
            definition.retain =
                parsed.map_err(|_| Refusal::new(format!("{RETAIN} is a number of partitions, 1 or more")))?;
        }
        ("EXTERNAL", _) => {
            definition.external = value.is_some_and(|value| value.eq_ignore_ascii_case("true"));
            definition.listed |= definition.external;
            return Ok(());
        }
        ("comment", _) => {
            definition.comment = value.map(str::to_owned);
            return Ok(());
        }
        ("transactional", Some(value)) if value.eq_ignore_ascii_case("true") && definition.listed => {
            return Err(Refusal::new("the files of a transactional table are not supported"));
        }
        ("parquet.column.index.access", Some("true")) => return Err(Refusal::new(format!("{key} is not supported"))),
        _ => configure(definition.loads.as_mut().unwrap_or(&mut definition.format), key, value)?,
    }
    match value {
        Some(value) => definition.properties.insert(key.to_owned(), value.to_owned()),
        None => definition.properties.remove(key),
    };
    Ok(())
}

fn configure(format: &mut Format, key: &str, value: Option<&str>) -> Result<()> {
    let unsupported =
        || Refusal::new(format!("'{key}'='{}' is not supported", value.unwrap_or_default().escape_debug()));
    let is_on = value.is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let text = match format {
        Format::Text(text) => text,
        Format::Json => {
            let changes_rows = ["mapping.", "skip.", "timestamp.formats", "serialization.encoding"]
                .iter()
                .any(|prefix| key.starts_with(prefix));
            let is_lenient = is_on && matches!(key, "ignore.malformed.json" | "dots.in.keys");
            return if value.is_some() && (changes_rows || is_lenient) { Err(unsupported()) } else { Ok(()) };
        }
        _ => return Ok(()),
    };
    // Hive takes a number for the byte of that value, and any other text for its first character.
    let byte =
        || {
            let byte = value.and_then(|value| value.parse::<i8>().map(i8::cast_unsigned).ok().or(value.bytes().next()));
            byte.map(|byte| {
                if byte.is_ascii() { Ok(byte) } else { Err(unsupported().hint("a delimiter is one ASCII character")) }
            })
            .transpose()
        };
    let lines = || value.map_or(Ok(0), |value| value.parse::<u32>().map(u64::from).map_err(|_| unsupported()));
    let default = TextFormat::default();
    match key {
        "field.delim" => text.delimiter = byte()?.unwrap_or(default.delimiter),
        "serialization.format" if text.delimiter == default.delimiter => {
            text.delimiter = byte()?.unwrap_or(default.delimiter)
        }
        // Hive misspelt this key until version 3.
        "collection.delim" | "colelction.delim" => {
            text.collection_delimiter = byte()?.unwrap_or(default.collection_delimiter)
        }
        "mapkey.delim" => text.key_delimiter = byte()?.unwrap_or(default.key_delimiter),
        "escape.delim" => text.escape = byte()?,
        "serialization.escape.crlf" => text.escapes_line_breaks = is_on,
        "serialization.last.column.takes.rest" => text.last_takes_rest = is_on,
        "serialization.null.format" => text.null = value.map_or(default.null, str::to_owned),
        "skip.header.line.count" => text.header_lines = lines()?,
        "skip.footer.line.count" => text.footer_lines = lines()?,
        "serialization.encoding" => {
            let encoding = value.map(|label| {
                encoding_rs::Encoding::for_label(label.as_bytes()).filter(|found| found.is_ascii_compatible())
            });
            let encoding = encoding.map(|found| found.ok_or_else(unsupported)).transpose()?;
            text.encoding = encoding.filter(|found| *found != encoding_rs::UTF_8).map(|found| found.name().to_owned());
        }
        "line.delim" if byte()?.is_some_and(|byte| byte != b'\n') => return Err(unsupported()),
        "timestamp.formats" | "textinputformat.record.delimiter" if value.is_some() => return Err(unsupported()),
        "hive.lazysimple.extended_boolean_literal" if is_on => return Err(unsupported()),
        _ => {}
    }
    Ok(())
}

/// The SerDe properties that [`configure`] would turn back into this format.
pub fn serde_properties(text: &TextFormat) -> Vec<(&'static str, String)> {
    let default = TextFormat::default();
    let byte = |byte: u8| if byte.is_ascii_digit() { byte.to_string() } else { char::from(byte).to_string() };
    let delimiter = |own: u8, usual: u8| (own != usual).then(|| byte(own));
    let count = |lines: u64| (lines > 0).then(|| lines.to_string());
    let properties = [
        ("field.delim", delimiter(text.delimiter, default.delimiter)),
        ("collection.delim", delimiter(text.collection_delimiter, default.collection_delimiter)),
        ("mapkey.delim", delimiter(text.key_delimiter, default.key_delimiter)),
        ("escape.delim", text.escape.map(byte)),
        ("serialization.escape.crlf", text.escapes_line_breaks.then(|| "true".to_owned())),
        ("serialization.last.column.takes.rest", text.last_takes_rest.then(|| "true".to_owned())),
        ("serialization.null.format", (text.null != default.null).then(|| text.null.clone())),
        ("serialization.encoding", text.encoding.clone()),
        ("skip.header.line.count", count(text.header_lines)),
        ("skip.footer.line.count", count(text.footer_lines)),
    ];
    properties.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}
