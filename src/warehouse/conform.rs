use arrow::array::{RecordBatch, RecordBatchOptions, new_null_array};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::SchemaRef;

use super::same_name;
use crate::error::{Error, Result};

/// Gives rows written under an older schema the current one: by name, widened, NULL where absent.
pub fn conform(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
    let exact = CastOptions { safe: false, ..CastOptions::default() };
    let found = batch.schema_ref().fields();
    let columns = schema.fields().iter().enumerate().map(|(at, field)| {
        let named = |at: &usize| found.get(*at).is_some_and(|old| same_name(old.name(), field.name()));
        match Some(at).filter(named).or_else(|| (0..found.len()).find(named)) {
            Some(at) => cast_with_options(batch.column(at), field.data_type(), &exact)
                .map_err(|error| Error::failed(error).within(format!("column {}", field.name()))),
            None => Ok(new_null_array(field.data_type(), batch.num_rows())),
        }
    });
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    Ok(RecordBatch::try_new_with_options(schema.clone(), columns.collect::<Result<_>>()?, &options)?)
}
