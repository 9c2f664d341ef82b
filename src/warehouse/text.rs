//! Hive's delimited text.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryArray, BinaryBuilder, RecordBatch, RecordBatchOptions};
use arrow::compute::cast;
use arrow::datatypes::{DataType, SchemaRef};
use arrow::util::display::{ArrayFormatter, FormatOptions};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::{Batches, Definition};
use crate::error::{Error, Result};

const BATCH_ROWS: usize = 8192;
const BATCH_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct TextFormat {
    pub delimiter: u8,
    /// With an escape character, line breaks are escaped too (`serialization.escape.crlf`).
    pub escape: Option<u8>,
    pub null: String,
}

impl Default for TextFormat {
    fn default() -> Self {
        Self { delimiter: 1, escape: None, null: "\\N".to_owned() }
    }
}

impl TextFormat {
    /// The form that sync writes, which holds any value.
    pub fn escaped() -> Self {
        Self { escape: Some(b'\\'), ..Self::default() }
    }
}

/// The batch as lines of text.
pub fn lines(batch: &RecordBatch, format: &TextFormat) -> Result<Vec<u8>> {
    let options = FormatOptions::new().with_timestamp_format(Some("%Y-%m-%d %H:%M:%S%.f"));
    let formatters = batch.columns().iter().map(|column| ArrayFormatter::try_new(column, &options));
    let formatters = formatters.collect::<Result<Vec<_>, _>>()?;
    let (mut lines, mut cell) = (Vec::new(), String::new());
    for row in 0..batch.num_rows() {
        for (at, (column, formatter)) in batch.columns().iter().zip(&formatters).enumerate() {
            if at > 0 {
                lines.push(format.delimiter);
            }
            if column.is_null(row) {
                lines.extend_from_slice(format.null.as_bytes());
                continue;
            }
            cell.clear();
            match column.as_binary_opt::<i32>() {
                Some(bytes) => BASE64_STANDARD.encode_string(bytes.value(row), &mut cell),
                None => formatter.value(row).write(&mut cell)?,
            }
            push_cell(&mut lines, &cell, format)
                .map_err(|error| error.within(format!("column {}", batch.schema_ref().field(at).name())))?;
        }
        lines.push(b'\n');
    }
    Ok(lines)
}

fn push_cell(lines: &mut Vec<u8>, cell: &str, format: &TextFormat) -> Result<()> {
    for byte in cell.bytes() {
        let special = byte == format.delimiter || byte == b'\n' || byte == b'\r' || Some(byte) == format.escape;
        match (format.escape, byte) {
            _ if !special => lines.push(byte),
            (Some(escape), b'\n') => lines.extend([escape, b'n']),
            (Some(escape), b'\r') => lines.extend([escape, b'r']),
            (Some(escape), _) => lines.extend([escape, byte]),
            (None, _) => {
                return Err(Error::failed("a value holds the delimiter or a line break, which would shift its row")
                    .hint("store the table as Parquet, or declare it with ESCAPED BY '\\\\'"));
            }
        }
    }
    Ok(())
}

/// Reads the columns at these positions. A cell that is missing or malformed is NULL, as in Hive.
pub fn read(file: File, format: &TextFormat, definition: &Definition, columns: &[usize]) -> Batches {
    let (mut input, format, columns) = (BufReader::new(file), format.clone(), columns.to_vec());
    let schema = definition.schema();
    Box::new(std::iter::from_fn(move || read_batch(&mut input, &format, &schema, &columns).transpose()))
}

fn read_batch(
    input: &mut impl BufRead,
    format: &TextFormat,
    schema: &SchemaRef,
    columns: &[usize],
) -> Result<Option<RecordBatch>> {
    let mut builders: Vec<BinaryBuilder> = columns.iter().map(|_| BinaryBuilder::new()).collect();
    let (mut rows, mut bytes, mut line) = (0, 0, Vec::new());
    while rows < BATCH_ROWS && bytes < BATCH_BYTES && input.read_until(b'\n', &mut line).map_err(Error::failed)? > 0 {
        let cells = split(line.strip_suffix(b"\n").unwrap_or(&line), format);
        for (builder, at) in builders.iter_mut().zip(columns) {
            let cell = cells.get(*at).filter(|cell| **cell != format.null.as_bytes());
            builder.append_option(cell.map(|cell| unescape(cell, format)));
        }
        (rows, bytes) = (rows + 1, bytes + line.len());
        line.clear();
    }
    let schema = Arc::new(schema.project(columns)?);
    let arrays =
        builders.iter_mut().zip(schema.fields()).map(|(cells, field)| parse(&cells.finish(), field.data_type()));
    let arrays = arrays.collect::<Result<_>>()?;
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    Ok(Some(RecordBatch::try_new_with_options(schema, arrays, &options)?).filter(|_| rows > 0))
}

fn split<'a>(line: &'a [u8], format: &TextFormat) -> Vec<&'a [u8]> {
    let mut escaped = false;
    let is_delimiter = |byte: &u8| {
        let ends_cell = !escaped && *byte == format.delimiter;
        escaped = !escaped && Some(*byte) == format.escape;
        ends_cell
    };
    line.split(is_delimiter).collect()
}

fn unescape(cell: &[u8], format: &TextFormat) -> Vec<u8> {
    let mut bytes = cell.iter().copied();
    let next = || match bytes.next()? {
        escape if Some(escape) == format.escape => match bytes.next() {
            Some(b'n') => Some(b'\n'),
            Some(b'r') => Some(b'\r'),
            other => other.or(Some(escape)),
        },
        byte => Some(byte),
    };
    std::iter::from_fn(next).collect()
}

fn parse(cells: &BinaryArray, kind: &DataType) -> Result<ArrayRef> {
    if *kind == DataType::Binary {
        let decoded = cells.iter().map(|cell| BASE64_STANDARD.decode(cell?).ok());
        return Ok(Arc::new(decoded.collect::<BinaryArray>()));
    }
    Ok(cast(&cast(cells, &DataType::Utf8)?, kind)?)
}
