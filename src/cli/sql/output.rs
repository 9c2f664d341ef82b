//! Results as Hive's tab-separated lines, as JSON lines, or at the prompt as an aligned table.

use std::io::{self, BufWriter, Write};
use std::time::Instant;

use unicode_width::UnicodeWidthStr;

use crate::error::{Error, Result};
use crate::hive::{Heading, Outcome, Rows, Script, Session, Written};
use crate::warehouse::ColumnType;

/// A table's columns are as wide as its first rows need, so that a huge result is not held in memory.
const MEASURED_ROWS: usize = 10_000;

pub struct Printer {
    json: bool,
    aligned: bool,
    pub has_quit: bool,
}

impl Printer {
    pub fn new(json: bool, aligned: bool) -> Self {
        Self { json, aligned, has_quit: false }
    }

    pub fn run(&mut self, session: &mut Session, script: &Script) -> Result<()> {
        let mut started = Instant::now();
        session.run(script, |outcome| {
            let seconds = started.elapsed().as_secs_f64();
            match outcome {
                Outcome::Rows(rows) => {
                    let count = self.rows(&rows)?;
                    if self.aligned {
                        log::info!("{count} rows in {seconds:.2} s");
                    }
                }
                Outcome::Wrote(writes) => {
                    writes.iter().for_each(|written| log::info!("{} in {seconds:.2} s", summary(written)))
                }
                Outcome::Quit => self.has_quit = true,
                Outcome::Done => {}
            }
            started = Instant::now();
            Ok(())
        })
    }

    fn rows(&self, rows: &Rows) -> Result<usize> {
        let (mut out, mut count, mut closed) = (BufWriter::with_capacity(64 << 10, io::stdout().lock()), 0, false);
        let mut checked = |written: io::Result<()>| {
            closed = written.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
            written.map_err(|error| Error::failed(error).within("stdout"))
        };
        let mut print = || {
            let widths = (self.aligned && !self.json).then(|| widths(rows));
            let names: Vec<_> = rows.headings.iter().map(|heading| Some(heading.name.as_str())).collect();
            match (&widths, &rows.header) {
                (Some(widths), _) => {
                    checked(aligned(&mut out, &names, widths, rows).and_then(|()| rule(&mut out, widths)))?
                }
                (None, Some(header)) if !self.json => checked(writeln!(out, "{header}"))?,
                _ => {}
            }
            rows.for_each(|row| {
                count += 1;
                checked(match &widths {
                    Some(widths) => aligned(&mut out, row, widths, rows),
                    None if self.json => json(&mut out, row, &rows.headings),
                    None => tabbed(&mut out, row),
                })
            })?;
            checked(out.flush())
        };
        // A reader such as `head` may leave early, and the script's later statements must still run.
        match print() {
            Err(error) if !closed => Err(error),
            _ => Ok(count),
        }
    }
}

fn summary(written: &Written) -> String {
    let place = match (written.partitions.len(), written.partitions.keys().next()) {
        (1, Some(path)) if path.is_empty() => String::new(),
        (1, Some(path)) => format!(" to {path}"),
        (count, _) => format!(" to {count} partitions"),
    };
    format!("{}: wrote {} rows{place}", written.table, written.partitions.values().sum::<u64>())
}

fn tabbed(out: &mut impl Write, row: &[Option<&str>]) -> io::Result<()> {
    for (position, cell) in row.iter().enumerate() {
        out.write_all(cell.unwrap_or("NULL").as_bytes())?;
        out.write_all(if position + 1 == row.len() { b"\n" } else { b"\t" })?;
    }
    Ok(())
}

fn is_number(heading: &Heading) -> bool {
    heading.kind.as_ref().is_some_and(|kind| kind.to_arrow().is_numeric())
}

/// Numbers keep their digits, so they are copied and not parsed.
fn json(out: &mut impl Write, row: &[Option<&str>], headings: &[Heading]) -> io::Result<()> {
    for (position, (cell, heading)) in row.iter().zip(headings).enumerate() {
        out.write_all(if position == 0 { b"{" } else { b"," })?;
        serde_json::to_writer(&mut *out, &heading.name)?;
        out.write_all(b":")?;
        let is_bare = is_number(heading)
            || heading.kind.as_ref().is_some_and(|kind| *kind == ColumnType::Boolean || kind.to_arrow().is_nested());
        match cell.filter(|text| is_bare && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()) {
            Some(text) => out.write_all(text.as_bytes())?,
            None => serde_json::to_writer(&mut *out, cell)?,
        }
    }
    out.write_all(b"}\n")
}

/// A value on one line, with nothing in it that a terminal would obey.
fn shown(cell: Option<&str>) -> String {
    let visible = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    cell.unwrap_or("NULL").chars().map(visible).collect()
}

fn widths(rows: &Rows) -> Vec<usize> {
    let (mut widths, mut measured) = (Vec::from_iter(rows.headings.iter().map(|heading| heading.name.width())), 0);
    let measure = |row: &[Option<&str>]| {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = shown(*cell).width().max(*width));
        measured += 1;
        if measured < MEASURED_ROWS { Ok(()) } else { Err(Error::failed("enough")) }
    };
    // A real failure shows again when the rows are printed.
    rows.for_each(measure).ok();
    widths
}

fn aligned(out: &mut impl Write, row: &[Option<&str>], widths: &[usize], rows: &Rows) -> io::Result<()> {
    let cells = row.iter().zip(widths).zip(&rows.headings).map(|((cell, width), heading)| {
        let text = shown(*cell);
        let padding = " ".repeat(width.saturating_sub(text.width()));
        if is_number(heading) { padding + &text } else { text + &padding }
    });
    writeln!(out, "{}", cells.collect::<Vec<_>>().join(" | ").trim_end())
}

fn rule(out: &mut impl Write, widths: &[usize]) -> io::Result<()> {
    writeln!(out, "{}", widths.iter().map(|width| "-".repeat(*width)).collect::<Vec<_>>().join("-+-"))
}
