//! Text cells to typed columns, for any way of writing rows, arrays and maps as text.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryArray, BooleanArray, ListArray, MapArray, StringArray, StringBuilder, StructArray};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::DataType;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};

use crate::error::{Error, Result};
use crate::hive::expr;
use crate::warehouse::ColumnType;

/// A value as it is written; `None` is NULL.
pub type Cell<'a> = Option<&'a str>;

/// `level` counts the arrays, maps and structs around a cell. The row itself is a struct at level 0.
pub trait Notation {
    fn is_row(&self, line: &str) -> bool;
    /// Fills `fields`, which are in the order of `names` and may be fewer.
    fn fields<'a>(&self, cell: &'a str, level: usize, names: &[&str], fields: &mut [Cell<'a>]) -> Result<()>;
    fn elements<'a>(&self, cell: &'a str, level: usize) -> Result<Vec<Cell<'a>>>;
    /// Keys come as plain text.
    fn entries<'a>(&self, cell: &'a str, level: usize) -> Result<Vec<(Cow<'a, str>, Cell<'a>)>>;
    /// A scalar's plain text.
    fn text<'a>(&self, cell: &'a str, kind: &ColumnType) -> Result<Cow<'a, str>>;
}

/// The wanted fields of these structs, each with its position and type.
pub fn fields(
    cells: &[Cell],
    names: &[&str],
    wanted: &[(usize, &ColumnType)],
    level: usize,
    notation: &impl Notation,
) -> Result<Vec<ArrayRef>> {
    let mut row = vec![None; wanted.iter().map(|(position, _)| position + 1).max().unwrap_or(0)];
    let mut columns: Vec<Vec<Cell>> = wanted.iter().map(|_| Vec::with_capacity(cells.len())).collect();
    for cell in cells {
        row.fill(None);
        cell.map(|cell| notation.fields(cell, level, names, &mut row)).transpose()?;
        columns.iter_mut().zip(wanted).for_each(|(column, (position, _))| column.push(row[*position]));
    }
    let decode = |(cells, (position, kind)): (&Vec<Cell>, &(usize, &ColumnType))| {
        column(cells, kind, level + 1, notation).map_err(|error| error.within(names[*position]))
    };
    columns.iter().zip(wanted).map(decode).collect()
}

pub fn column(cells: &[Cell], kind: &ColumnType, level: usize, notation: &impl Notation) -> Result<ArrayRef> {
    let nulls = || Some(cells.iter().map(Option::is_some).collect::<NullBuffer>());
    Ok(match (kind, kind.to_arrow()) {
        (ColumnType::Array(element), DataType::List(field)) => {
            let lists = cells.iter().map(|cell| cell.map_or(Ok(Vec::new()), |cell| notation.elements(cell, level)));
            let lists = lists.collect::<Result<Vec<_>>>()?;
            let values = column(&lists.concat(), element, level + 1, notation)?;
            Arc::new(ListArray::try_new(
                field,
                OffsetBuffer::from_lengths(lists.iter().map(Vec::len)),
                values,
                nulls(),
            )?)
        }
        (ColumnType::Map(key, value), DataType::Map(field, _)) => {
            let (offsets, columns) = entries(cells, (key, value), level, notation)?;
            let DataType::Struct(pair) = field.data_type() else { return Err(Error::failed("a map has no entries")) };
            let entries = StructArray::try_new(pair.clone(), columns, None)?;
            Arc::new(MapArray::try_new(field, offsets, entries, nulls(), false)?)
        }
        (ColumnType::Struct(members), DataType::Struct(schema)) => {
            let names: Vec<&str> = members.iter().map(|(name, _)| name.as_str()).collect();
            let wanted: Vec<_> = members.iter().map(|(_, kind)| kind).enumerate().collect();
            Arc::new(StructArray::try_new(schema, fields(cells, &names, &wanted, level, notation)?, nulls())?)
        }
        _ => {
            let mut texts =
                StringBuilder::with_capacity(cells.len(), cells.iter().flatten().map(|cell| cell.len()).sum());
            for cell in cells {
                texts.append_option(cell.map(|cell| notation.text(cell, kind)).transpose()?);
            }
            scalars(texts.finish(), kind)?
        }
    })
}

/// As in Hive, an entry is left out if its key is malformed or has been seen.
fn entries(
    cells: &[Cell],
    (key, value): (&ColumnType, &ColumnType),
    level: usize,
    notation: &impl Notation,
) -> Result<(OffsetBuffer<i32>, Vec<ArrayRef>)> {
    let maps = cells.iter().map(|cell| cell.map_or(Ok(Vec::new()), |cell| notation.entries(cell, level)));
    let maps = maps.collect::<Result<Vec<_>>>()?;
    let keys =
        scalars(StringArray::from_iter_values(maps.iter().flatten().map(|(key, _)| key).collect::<Vec<_>>()), key)?;
    let spelt = expr::print(&keys).map_err(|error| Error::failed(error.message()))?;
    let (mut spelt, mut kept, mut values, mut lengths) = (spelt.iter(), Vec::new(), Vec::new(), Vec::new());
    let mut seen = HashSet::new();
    for map in &maps {
        seen.clear();
        for ((_, cell), key) in map.iter().zip(spelt.by_ref()) {
            let is_new = key.is_some_and(|key| seen.insert(key));
            kept.push(is_new);
            values.extend(is_new.then_some(*cell));
        }
        lengths.push(seen.len());
    }
    let columns =
        vec![arrow::compute::filter(&keys, &BooleanArray::from(kept))?, column(&values, value, level + 2, notation)?];
    Ok((OffsetBuffer::from_lengths(lengths), columns))
}

/// Text that could be Base64 is decoded as leniently as Hive does it, and any other is taken as it is.
fn bytes(text: &str) -> Vec<u8> {
    let lenient = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent);
    if !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/-_= \t".contains(&byte)) {
        return text.into();
    }
    let mut digits =
        text.split('=').next().unwrap_or_default().replace([' ', '\t'], "").replace('-', "+").replace('_', "/");
    digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
    GeneralPurpose::new(&alphabet::STANDARD, lenient)
        .decode(digits)
        .ok()
        .filter(|bytes| !bytes.is_empty())
        .unwrap_or_else(|| text.into())
}

/// Stored text as values. What is malformed is NULL.
pub fn scalars(texts: StringArray, kind: &ColumnType) -> Result<ArrayRef> {
    fn cut(text: &str, length: u32) -> &str {
        if text.len() <= length as usize {
            return text;
        }
        text.char_indices().nth(length as usize).map_or(text, |(end, _)| &text[..end])
    }
    use ColumnType::{BigInt, Decimal, Int, SmallInt, TinyInt};
    let is_bare_date = |text: &str| !text.contains(':');
    let is_padded = |text: &str| text.trim_ascii().len() < text.len();
    let cells = texts.iter();
    Ok(match kind {
        ColumnType::Varchar(length) => Arc::new(cells.map(|text| Some(cut(text?, *length))).collect::<StringArray>()),
        ColumnType::Char(length) => {
            Arc::new(cells.map(|text| Some(cut(text?, *length).trim_end_matches(' '))).collect::<StringArray>())
        }
        ColumnType::Boolean => {
            Arc::new(cells.map(|text| text?.to_ascii_lowercase().parse().ok()).collect::<BooleanArray>())
        }
        ColumnType::Binary => Arc::new(cells.map(|text| text.map(bytes)).collect::<BinaryArray>()),
        // CAST would trim the spaces, and take a bare date for midnight.
        ColumnType::Timestamp if texts.iter().flatten().any(is_bare_date) => {
            scalars(cells.map(|text| text.filter(|text| !is_bare_date(text))).collect(), kind)?
        }
        TinyInt | SmallInt | Int | BigInt | Decimal(..) if texts.iter().flatten().any(is_padded) => {
            scalars(cells.map(|text| text.filter(|text| !is_padded(text))).collect(), kind)?
        }
        _ => expr::cast_array(&(Arc::new(texts) as ArrayRef), &kind.to_arrow())
            .map_err(|error| Error::failed(error.message()))?,
    })
}
