//! Values as the cells of Hive's delimited text.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StringArray, StringBuilder};
use arrow::compute::kernels::cmp::eq;
use arrow::compute::nullif;
use arrow::datatypes::DataType;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::error::{Error, Result};
use crate::hive::{conversion, expr, scan};
use crate::warehouse::{ColumnType, TextFormat};

/// The file writer adds the row's delimiters and escapes.
pub fn cells(values: &ArrayRef, kind: &ColumnType, format: &TextFormat) -> Result<ArrayRef> {
    Ok(Arc::new(conversion::padded(spell(values, &scan::separators(format)[1..], format)?, Some(kind))))
}

/// The values as Hive would read them back from text, for a table that is Parquet here and text there.
pub fn read_back(values: &ArrayRef, kind: &ColumnType, format: &TextFormat) -> Result<ArrayRef> {
    if values.data_type().is_nested() {
        return scan::read_cells(cells(values, kind, format)?.as_string(), kind, format);
    }
    without_null_marker(values, format)
}

pub fn without_null_marker(values: &ArrayRef, format: &TextFormat) -> Result<ArrayRef> {
    if *values.data_type() != DataType::Utf8 {
        return Ok(Arc::clone(values));
    }
    let is_marker = eq(values, &StringArray::new_scalar(&format.null))?;
    Ok(if is_marker.true_count() == 0 { Arc::clone(values) } else { nullif(values, &is_marker)? })
}

/// `separators` are those of this level of nesting and the ones inside it.
fn spell(values: &ArrayRef, separators: &[u8], format: &TextFormat) -> Result<StringArray> {
    let inner = |values: &ArrayRef, used: usize| match separators.get(used..) {
        Some(rest) => spell(values, rest, format),
        None => Err(Error::failed("the type is nested too deeply for delimited text")),
    };
    // A list or map is a run of items in each row; a map's item has two parts, and a struct is one item.
    let (parts, offsets, inside) = match values.data_type() {
        DataType::List(_) => {
            let lists = values.as_list::<i32>();
            (vec![inner(lists.values(), 1)?], Some(lists.offsets()), 0)
        }
        DataType::Map(..) => {
            let maps = values.as_map();
            (vec![inner(maps.keys(), 2)?, inner(maps.values(), 2)?], Some(maps.offsets()), 1)
        }
        DataType::Struct(_) => {
            (values.as_struct().columns().iter().map(|field| inner(field, 1)).collect::<Result<_>>()?, None, 0)
        }
        DataType::Binary => {
            return Ok(values.as_binary::<i32>().iter().map(|bytes| Some(BASE64_STANDARD.encode(bytes?))).collect());
        }
        _ => return expr::print(values).map_err(|error| Error::failed(error.message())),
    };
    let (mut cells, mut cell) = (StringBuilder::new(), String::new());
    for row in 0..values.len() {
        cell.clear();
        let items = offsets.map_or(row..row + 1, |offsets| offsets[row] as usize..offsets[row + 1] as usize);
        for item in items.clone().filter(|_| values.is_valid(row)) {
            cell.extend((item > items.start).then_some(char::from(separators[0])));
            for (position, part) in parts.iter().enumerate() {
                cell.extend((position > 0).then_some(char::from(separators[inside])));
                // A map's value may hold the separator that ends its key.
                let forbidden = &separators[..=if position == 0 { inside } else { 0 }];
                cell.push_str(item_text(part, item, forbidden, format)?);
            }
        }
        cells.append_option(values.is_valid(row).then_some(&cell));
    }
    Ok(cells.finish())
}

fn item_text<'a>(part: &'a StringArray, item: usize, forbidden: &[u8], format: &'a TextFormat) -> Result<&'a str> {
    let why = match part.is_valid(item).then(|| part.value(item)) {
        Some(text) if !text.bytes().any(|byte| forbidden.contains(&byte)) => return Ok(text),
        Some(_) => "an item holds the delimiter of its collection, which would split it",
        None if !format.escape.is_some_and(|escape| format.null.as_bytes().contains(&escape)) => {
            return Ok(&format.null);
        }
        None => {
            "NULL inside a collection cannot be written to a table that is ESCAPED BY a character of its NULL marker"
        }
    };
    Err(Error::failed(why).hint("declare the table STORED AS PARQUET"))
}
