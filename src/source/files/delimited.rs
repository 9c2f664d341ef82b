//! Delimited text and CSV.
//!
//! The csv crate is not used because it never reports a broken quote: it lets one swallow the lines
//! that follow, which here would be rows lost in silence.

use std::borrow::Cow;

use memchr::{memchr, memchr3};
use regex::Regex;

use super::lines::plain_length;
use super::{Cell, Content, Reason};
use crate::error::{Error, Result};
use crate::warehouse::same_name;

/// A quote that is still open after this much text was never meant as one.
const QUOTED_BYTES: usize = 1 << 20;

/// Where a file's header puts each column.
pub struct Header {
    positions: Vec<usize>,
    width: usize,
    /// A hash of the positions, which is 0 for those of a file without a header.
    pub order: u64,
}

pub struct Delimited {
    pub delimiter: String,
    pub has_quotes: bool,
    pub needs_header: bool,
    /// Columns, with the pattern of their values that hold the delimiter.
    pub unquoted: Vec<(usize, Regex)>,
}

impl Delimited {
    /// The length of the first record and the lines that it spans, unless more text must be seen.
    ///
    /// A record with a broken quote ends with its first line, so that it alone is bad.
    pub fn record_length(&self, text: &str, at_end: bool) -> Option<(usize, u64)> {
        let first_line = || Some((plain_length(text, at_end)?, 1));
        if !self.has_quotes {
            return first_line();
        }
        let (mut at, mut spanned) = (0, 1);
        loop {
            let Some(next) = memchr3(b'"', b'\n', b'\r', &text.as_bytes()[at..]).map(|next| at + next) else {
                return at_end.then_some((text.len(), spanned));
            };
            if text.as_bytes()[next] != b'"' {
                return Some((next, spanned));
            }
            at = next + 1;
            let before = text[..next].trim_end_matches(|c| self.is_padding(c));
            if !before.is_empty() && !before.ends_with(&self.delimiter) {
                continue;
            }
            let Some(length) = quoted_length(&text[at..]) else {
                return if at_end || text.len() - at > QUOTED_BYTES { first_line() } else { None };
            };
            spanned += text.as_bytes()[at..at + length].iter().filter(|byte| **byte == b'\n').count() as u64;
            at += length + 1;
            let after = text[at..].trim_start_matches(|c| self.is_padding(c));
            if !at_end && after.len() < self.delimiter.len() {
                return None;
            }
            if !(after.is_empty() || after.starts_with(['\n', '\r']) || after.starts_with(&self.delimiter)) {
                return first_line();
            }
        }
    }

    /// Spreadsheets save an empty row as its delimiters.
    pub fn is_blank(&self, line: &str) -> bool {
        line.chars().all(|c| c.is_whitespace() || self.delimiter.contains(c) || (self.has_quotes && c == '"'))
    }

    /// Reads a file's first line as its header, if it names every field.
    pub fn header(&self, line: &str, fields: &[String]) -> Result<Option<Header>> {
        let mut cells = Vec::new();
        let split = self.split(line, &mut cells);
        let position = |field: &String| cells.iter().position(|cell| names(cell, field));
        let Some(missing) = fields.iter().find(|field| split.is_err() || position(field).is_none()) else {
            let is_repeated = |field: &&String| cells.iter().filter(|cell| names(cell, field)).count() > 1;
            if let Some(twice) = fields.iter().find(is_repeated) {
                return Err(Error::failed(format!("the header has `{twice}` twice")).hint("rename one of the two"));
            }
            let positions: Vec<usize> = fields.iter().filter_map(position).collect();
            let is_usual = positions.iter().copied().eq(0..cells.len());
            let order = if is_usual { 0 } else { Content::hash(format!("{positions:?}{}", cells.len()).as_bytes()) };
            return Ok(Some(Header { positions, width: cells.len(), order }));
        };
        if !self.needs_header && fields.iter().filter_map(position).count() * 2 <= fields.len() {
            return Ok(None);
        }
        let shown: String = line.chars().take(200).collect();
        Err(Error::failed(format!("the header has no field `{missing}`: it reads `{shown}`"))
            .hint("check `columns`, `fields`, `delimiter` and `encoding`; `skip_lines` passes over a title"))
    }

    /// Leaves a cell for each field.
    pub fn parse<'a>(
        &self,
        line: &'a str,
        header: Option<&Header>,
        columns: usize,
        cells: &mut Vec<Cell<'a>>,
    ) -> Result<(), Reason> {
        self.split(line, cells)?;
        for (column, pattern) in &self.unquoted {
            self.rejoin(header.map_or(*column, |header| header.positions[*column]), pattern, cells);
        }
        let width = header.map_or(columns, |header| header.width);
        if cells.len() != width {
            let delimiter = self.delimiter.escape_debug();
            let cause = match cells.len() {
                1 => format!(": the delimiter `{delimiter}` is not in the line"),
                found if found > width => format!(": a value may hold `{delimiter}`"),
                _ => String::new(),
            };
            return Err(format!("{width} fields are expected, and there are {}{cause}", cells.len()));
        }
        if let Some(header) = header.filter(|header| header.order != 0) {
            for position in &header.positions {
                cells.push(cells[*position].clone());
            }
            cells.drain(..width);
        }
        Ok(())
    }

    fn split<'a>(&self, line: &'a str, cells: &mut Vec<Cell<'a>>) -> Result<(), Reason> {
        let plain = |text: &'a str| (text != r"\N").then_some(Cow::Borrowed(text));
        if let &[delimiter] = self.delimiter.as_bytes()
            && !(self.has_quotes && (memchr(b'"', line.as_bytes()).is_some() || self.may_be_padded(line)))
        {
            let mut start = 0;
            for end in memchr::memchr_iter(delimiter, line.as_bytes()).chain([line.len()]) {
                cells.push(plain(&line[start..end]));
                start = end + 1;
            }
            return Ok(());
        }
        let (mut rest, mut unquoted) = (Some(line), Vec::new());
        let mut is_padded = self.has_quotes;
        while let Some(text) = rest {
            is_padded &= cells.is_empty() || text.is_empty() || text.starts_with(|c| self.is_padding(c));
            let quoted = text.trim_start_matches(|c| self.is_padding(c)).strip_prefix('"');
            let Some(inside) = quoted.filter(|_| self.has_quotes) else {
                let field = text.split_once(&self.delimiter);
                let value = field.map_or(text, |(value, _)| value);
                unquoted.extend(is_padded.then_some((cells.len(), value)));
                cells.push(plain(value));
                rest = field.map(|(_, rest)| rest);
                continue;
            };
            let field = cells.len() + 1;
            let length = quoted_length(inside).ok_or_else(|| format!("the quote of field {field} is never closed"))?;
            let (value, after) = (&inside[..length], inside[length + 1..].trim_start_matches(|c| self.is_padding(c)));
            cells.push(Some(if value.contains('"') { value.replace("\"\"", "\"").into() } else { value.into() }));
            rest = after.strip_prefix(&self.delimiter);
            if rest.is_none() && !after.is_empty() {
                return Err(format!("text follows the closing quote of field {field}"));
            }
        }
        // A space after every delimiter is part of the delimiter.
        if is_padded && cells.len() > 2 {
            for (at, value) in unquoted.into_iter().filter(|(at, _)| *at > 0) {
                cells[at] = plain(value.strip_prefix(' ').unwrap_or(value));
            }
        }
        Ok(())
    }

    fn may_be_padded(&self, line: &str) -> bool {
        line.get(line.bytes().position(|byte| [byte] == self.delimiter.as_bytes()).map_or(0, |at| at + 1)..)
            .is_some_and(|rest| rest.starts_with(' '))
    }

    /// Joins whatever the count of fields, since a line that also lacks a field would pass for whole.
    fn rejoin(&self, at: usize, pattern: &Regex, cells: &mut Vec<Cell>) {
        let Some([Some(start), Some(end)]) = cells.get(at..at + 2) else { return };
        let joined = [start, self.delimiter.as_str(), end].concat();
        if pattern.is_match(&joined) {
            cells.splice(at..at + 2, [Some(joined.into())]);
        }
    }

    fn is_padding(&self, c: char) -> bool {
        c == ' ' && !self.delimiter.contains(' ')
    }
}

pub fn names(cell: &Cell, field: &str) -> bool {
    cell.as_deref().is_some_and(|cell| same_name(cell.trim(), field))
}

/// The length of a quoted value, from just after its opening quote.
fn quoted_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (&text.as_bytes()[..text.len().min(QUOTED_BYTES)], 0);
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn csv() -> Delimited {
        Delimited { delimiter: ",".to_owned(), has_quotes: true, needs_header: false, unquoted: Vec::new() }
    }

    fn random_text(random: &mut fastrand::Rng, longest: usize) -> String {
        (0..random.usize(..longest)).map(|_| ["a", "订", ",", "\"", "\n", " "][random.usize(..6)]).collect()
    }

    #[test]
    fn quoted_values_come_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let values: Vec<String> = (0..3).map(|_| random_text(&mut random, 5)).collect();
            let quoted: Vec<String> =
                values.iter().map(|value| format!("\"{}\"", value.replace('"', "\"\""))).collect();
            let (record, mut cells) = (quoted.join(","), Vec::new());
            let spanned = record.matches('\n').count() as u64 + 1;
            assert_eq!(csv().record_length(&format!("{record}\nnext"), false), Some((record.len(), spanned)));
            csv().parse(&record, None, 3, &mut cells).unwrap();
            assert_eq!(cells.into_iter().flatten().collect::<Vec<_>>(), values);
        }
    }

    #[test]
    fn spaces_go_only_if_every_delimiter_has_one() {
        for (line, expected) in [("a, b, \" c\",  d", "a|b| c| d"), ("a, b,c", "a| b|c"), ("a, b", "a| b")] {
            let mut cells = Vec::new();
            csv().split(line, &mut cells).unwrap();
            assert_eq!(cells.into_iter().flatten().collect::<Vec<_>>().join("|"), expected);
        }
    }

    #[test]
    fn where_a_block_ends_never_changes_where_a_record_does() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let text = random_text(&mut random, 16);
            let whole = csv().record_length(&text, true);
            for (cut, _) in text.char_indices() {
                let early = csv().record_length(&text[..cut], false);
                assert!(early.is_none() || early == whole, "{text:?} cut at {cut}");
            }
        }
    }
}
