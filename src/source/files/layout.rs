//! A log's settings, checked: which fields a line has, and which columns they fill.

use encoding_rs::Encoding;
use regex::Regex;

use super::delimited::{self, Delimited, Header};
use super::{Block, Line, Reason, Row, combined, json, lines, rows, time};
use crate::error::{Error, Result};
use crate::project::{LogFormat, LogSettings, Zone};
use crate::warehouse::{Column, ColumnType, same_name};

enum Syntax {
    Delimited(Delimited),
    Json,
    /// Each column's place among the format's fields.
    Combined(Vec<usize>),
}

pub enum Parsed {
    Row,
    /// The header again, as in files that were joined.
    Header,
    Bad(Reason),
}

pub struct Layout {
    pub columns: Vec<Column>,
    /// The column that dates each row.
    pub dated_by: Option<usize>,
    pub(super) encoding: &'static Encoding,
    pub(super) skip_lines: u64,
    syntax: Syntax,
    /// The name in the file of each column.
    pub fields: Vec<String>,
    typed: Vec<usize>,
    required: Vec<usize>,
}

impl Layout {
    pub fn new(settings: &LogSettings) -> Result<Self> {
        let columns = columns(settings)?;
        let position = |key: &str, name: &String| {
            columns.iter().position(|column| column.is_named(name.trim())).ok_or_else(|| {
                Error::usage(format!("`{key}` names `{name}`, which is not in `columns`"))
                    .suggest(name, columns.iter().map(|column| column.name.as_str()))
            })
        };
        let mut fields: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        for (column, field) in &settings.fields {
            fields[position("fields", column)?].clone_from(field);
        }
        if let Some(field) = repeated(&fields, |a, b| a == b) {
            return Err(Error::usage(format!("the field `{field}` fills two columns")).hint("copy it in a job instead"));
        }
        let syntax = match settings.format {
            LogFormat::Delimited | LogFormat::Csv => {
                let unquoted = settings.unquoted.iter().map(|(column, pattern)| {
                    let pattern = Regex::new(&format!("^(?:{pattern})$"))
                        .map_err(|error| Error::usage(error).within(format!("unquoted.{column}")))?;
                    Ok((position("unquoted", column)?, pattern))
                });
                let mut unquoted = unquoted.collect::<Result<Vec<_>>>()?;
                unquoted.sort_by_key(|(column, _)| *column);
                Syntax::Delimited(Delimited {
                    delimiter: delimiter(settings.delimiter.as_deref().unwrap_or(","))?,
                    has_quotes: settings.format == LogFormat::Csv,
                    needs_header: settings.header,
                    unquoted,
                })
            }
            format if settings.delimiter.is_some() || settings.header || !settings.unquoted.is_empty() => {
                return Err(Error::usage(format!("`delimiter`, `header` and `unquoted` mean nothing for {format}"))
                    .hint("remove them, or set `format` to csv or delimited"));
            }
            LogFormat::Json => Syntax::Json,
            LogFormat::Combined => {
                Syntax::Combined(fields.iter().map(|field| combined_field(field)).collect::<Result<_>>()?)
            }
        };
        let label = settings.encoding.as_deref().unwrap_or("UTF-8");
        let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Error::usage(format!("`{label}` is not a known encoding"))
                .hint("use a name such as UTF-8, GBK, GB18030, Big5, Shift_JIS, UTF-16 or windows-1252")
        })?;
        Ok(Self {
            dated_by: settings.partition_by.as_ref().map(|name| position("partition_by", name)).transpose()?,
            required: settings.required.iter().map(|name| position("required", name)).collect::<Result<_>>()?,
            typed: (0..columns.len()).filter(|at| columns[*at].kind != ColumnType::String).collect(),
            skip_lines: settings.skip_lines,
            encoding,
            syntax,
            fields,
            columns,
        })
    }

    /// Fills `row` from one of the block's lines.
    pub fn parse<'a>(&self, block: &'a Block, line: &Line, zone: Zone, row: &mut Row<'a>) -> Parsed {
        if !line.is_decoded {
            return Parsed::Bad(format!("the text is not {}; `encoding` names another", self.encoding.name()));
        }
        let (text, cells) = (block.text(line), &mut row.cells);
        cells.clear();
        let split = match &self.syntax {
            Syntax::Delimited(syntax) => syntax.parse(text, block.header.as_deref(), self.fields.len(), cells),
            Syntax::Json => json::parse(text, &self.fields, cells),
            Syntax::Combined(positions) => combined::parse(text, positions, cells),
        };
        let is_named = |(cell, field): (_, &String)| delimited::names(cell, field);
        if split.is_ok() && matches!(self.syntax, Syntax::Delimited(_)) && cells.iter().zip(&self.fields).all(is_named)
        {
            return Parsed::Header;
        }
        split.and_then(|()| self.convert(row, zone)).map_or_else(Parsed::Bad, |()| Parsed::Row)
    }

    fn convert(&self, row: &mut Row, zone: Zone) -> Result<(), Reason> {
        let Row { cells, numbers, time } = row;
        let value = |at: usize| cells[at].as_deref().map(str::trim).filter(|text| !text.is_empty());
        let unfit = |at: usize, text: &str, wanted: &dyn std::fmt::Display| {
            format!("`{}` is `{}`, which is not {wanted}", self.fields[at], text.chars().take(60).collect::<String>())
        };
        if let Some(at) = self.required.iter().chain(&self.dated_by).find(|at| value(**at).is_none()) {
            return Err(format!("`{}` is missing or empty", self.fields[*at]));
        }
        numbers.clear();
        *time = None;
        for &at in &self.typed {
            let kind = &self.columns[at].kind;
            let encode =
                |text| rows::encode(text, kind, zone).ok_or_else(|| unfit(at, text, &format_args!("of type {kind}")));
            let number = value(at).map(encode).transpose()?;
            if self.dated_by == Some(at) && *kind == ColumnType::Timestamp {
                let instant = number.and_then(|micros| chrono::DateTime::from_timestamp_micros(micros as i64));
                *time = instant.map(|instant| instant.naive_utc());
            }
            numbers.push(number);
        }
        if let Some((at, text)) = self.dated_by.filter(|_| time.is_none()).and_then(|at| Some((at, value(at)?))) {
            let wanted = "a time that starts with its year, or epoch seconds or milliseconds";
            *time = Some(time::parse(text, zone).ok_or_else(|| unfit(at, text, &wanted))?);
        }
        Ok(())
    }

    /// The length of the first line and the line numbers that it takes, unless more text must be seen.
    pub(super) fn line_length(&self, text: &str, at_end: bool) -> Option<(usize, u64)> {
        match &self.syntax {
            Syntax::Delimited(syntax) => syntax.record_length(text, at_end),
            _ => Some((lines::plain_length(text, at_end)?, 1)),
        }
    }

    pub(super) fn is_blank(&self, line: &str) -> bool {
        // DOS tools end a file with Ctrl-Z.
        line.chars().all(|c| c.is_whitespace() || c == '\x1a')
            || matches!(&self.syntax, Syntax::Delimited(syntax) if syntax.is_blank(line))
    }

    pub(super) fn header(&self, first_line: &str) -> Result<Option<Header>> {
        match &self.syntax {
            Syntax::Delimited(syntax) => syntax.header(first_line, &self.fields),
            _ => Ok(None),
        }
    }
}

fn columns(settings: &LogSettings) -> Result<Vec<Column>> {
    let is_combined = settings.format == LogFormat::Combined;
    let mut declared: Vec<&str> = settings.columns.iter().map(|column| column.trim()).collect();
    if declared.is_empty() && is_combined {
        declared.extend(combined::FIELDS.map(|(name, _)| name));
    } else if declared.is_empty() {
        return Err(Error::usage("`columns` is missing").hint(r#"list them, such as columns = ["uid", "amount int"]"#));
    }
    let column = |text: &str| {
        let field = settings.fields.get(text).map_or(text, String::as_str);
        let usual = combined::FIELDS.iter().find(|(name, _)| is_combined && same_name(name, field));
        let (name, kind) =
            text.split_once(char::is_whitespace).unwrap_or((text, usual.map_or("string", |(_, kind)| kind)));
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let kind = kind.parse().ok().filter(|kind| is_name && rows::is_supported(kind)).ok_or_else(|| {
            Error::usage(format!("`{text}` is not a column's name and type")).hint(
                "a name is letters, digits and _; a type is string, boolean, tinyint, smallint, int, bigint, double, \
                 decimal(p,s), date or timestamp",
            )
        })?;
        Ok(Column::new(name, kind))
    };
    let columns: Vec<Column> = declared.into_iter().map(column).collect::<Result<_>>()?;
    match repeated(&columns, |a, b| a.is_named(&b.name)) {
        Some(twice) => Err(Error::usage(format!("`columns` has `{}` twice", twice.name)).hint("rename one of them")),
        None => Ok(columns),
    }
}

fn repeated<T>(items: &[T], same: impl Fn(&T, &T) -> bool) -> Option<&T> {
    items.iter().enumerate().find(|(at, item)| items[..*at].iter().any(|other| same(item, other))).map(|(_, item)| item)
}

fn combined_field(field: &str) -> Result<usize> {
    combined::FIELDS.iter().position(|(name, _)| same_name(name, field)).ok_or_else(|| {
        Error::usage(format!("a combined log has no field `{field}`"))
            .suggest(field, combined::FIELDS.map(|(name, _)| name))
    })
}

/// Takes Hive's spellings too, which TOML's single quotes leave as they are.
fn delimiter(text: &str) -> Result<String> {
    let octal = text.strip_prefix('\\').and_then(|digits| u8::from_str_radix(digits, 8).ok());
    let text = octal.map_or_else(|| text.replace(r"\t", "\t"), |byte| char::from(byte).to_string());
    if text.is_empty() || text.contains(['\n', '\r', '"']) {
        return Err(Error::usage("`delimiter` is empty, or holds a quote or a line end")
            .hint(r#"write it such as ",", "\t" or '\001'"#));
    }
    Ok(text)
}
