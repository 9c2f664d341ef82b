//! Reads rows that were written under another schema.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, ListArray, MapArray, RecordBatch, RecordBatchOptions, StructArray, new_null_array,
};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{DataType, Fields, SchemaRef};

use super::same_name;
use crate::error::{Error, Result};

/// Gives rows written under an older schema the current one: by name, widened, NULL where absent.
pub fn conform(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
    let columns = by_name(batch.schema_ref().fields(), batch.columns(), schema.fields(), batch.num_rows())?;
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    Ok(RecordBatch::try_new_with_options(schema.clone(), columns, &options)?)
}

fn by_name(found: &Fields, columns: &[ArrayRef], wanted: &Fields, rows: usize) -> Result<Vec<ArrayRef>> {
    let columns = wanted.iter().enumerate().map(|(at, field)| {
        let named = |at: &usize| found.get(*at).is_some_and(|old| same_name(old.name(), field.name()));
        match Some(at).filter(named).or_else(|| (0..found.len()).find(named)) {
            Some(at) => {
                widen(&columns[at], field.data_type()).map_err(|error| error.within(format!("column {}", field.name())))
            }
            None => Ok(new_null_array(field.data_type(), rows)),
        }
    });
    columns.collect()
}

fn widen(values: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    let (from, nulls) = (values.data_type(), values.nulls().cloned());
    // Arrow would convert these, by cutting fractions off or by guessing a unit of time.
    let has_fractions = from.is_floating() || matches!(from, DataType::Decimal128(_, 1..));
    let is_guess = (has_fractions && to.is_integer())
        || (from.is_numeric() && to.is_temporal())
        || (from.is_temporal() && to.is_numeric())
        || (from.is_nested() != to.is_nested() && !from.is_null());
    Ok(match (from, to) {
        _ if from == to => Arc::clone(values),
        _ if is_guess => {
            return Err(Error::failed(format!("the file has {from} values, but the table wants {to}"))
                .hint("declare the column with the file's type, and CAST it in the query"));
        }
        (DataType::Struct(found), DataType::Struct(wanted)) => {
            let fields = by_name(found, values.as_struct().columns(), wanted, values.len())?;
            Arc::new(StructArray::try_new(wanted.clone(), fields, nulls)?)
        }
        (DataType::List(_), DataType::List(element)) => {
            let lists = values.as_list::<i32>();
            Arc::new(ListArray::try_new(
                element.clone(),
                lists.offsets().clone(),
                widen(lists.values(), element.data_type())?,
                nulls,
            )?)
        }
        (DataType::Map(..), DataType::Map(entry, _)) if let DataType::Struct(pair) = entry.data_type() => {
            let maps = values.as_map();
            let halves = maps.entries().columns().iter().zip(pair).map(|(half, field)| widen(half, field.data_type()));
            let entries = StructArray::try_new(pair.clone(), halves.collect::<Result<_>>()?, None)?;
            Arc::new(MapArray::try_new(entry.clone(), maps.offsets().clone(), entries, nulls, false)?)
        }
        _ => cast_with_options(values, to, &CastOptions { safe: false, ..CastOptions::default() })?,
    })
}
