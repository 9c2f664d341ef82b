//! Typed values, and their gathering into Arrow batches.

use std::sync::Arc;

use arrow::array::{ArrayBuilder, ArrayRef, AsArray, Decimal128Builder, Int64Array, RecordBatch, StringBuilder};
use arrow::compute::cast;
use arrow::compute::kernels::cast_utils::parse_decimal;
use arrow::datatypes::{DataType, Decimal128Type, Float64Type, SchemaRef};
use chrono::NaiveDateTime;

use super::{Cell, time};
use crate::error::Result;
use crate::project::Zone;
use crate::warehouse::ColumnType;

/// One line's values. It is reused from line to line.
#[derive(Default)]
pub struct Row<'a> {
    pub(super) cells: Vec<Cell<'a>>,
    /// The values of the columns that are not strings, in order, each as [`encode`] gives it.
    pub(super) numbers: Vec<Option<i128>>,
    /// The time that dates it, if a field does.
    pub time: Option<NaiveDateTime>,
}

impl Row<'_> {
    /// Takes the columns in which it has a value out of a list of their positions.
    pub fn tick_off(&self, columns: &mut Vec<usize>) {
        columns.retain(|at| self.cells[*at].is_none());
    }
}

pub fn is_supported(kind: &ColumnType) -> bool {
    use ColumnType::{BigInt, Boolean, Date, Decimal, Double, Int, SmallInt, String, Timestamp, TinyInt};
    matches!(kind, String | Boolean | TinyInt | SmallInt | Int | BigInt | Double | Decimal(..) | Date | Timestamp)
}

/// A value that the type holds exactly, as one number, so that a line is checked whole before any of it is kept.
pub fn encode(text: &str, kind: &ColumnType, zone: Zone) -> Option<i128> {
    let whole = |bits: u32| {
        let digits = text.strip_suffix(".0").unwrap_or(text);
        digits.parse().ok().filter(|number| (-1i128 << (bits - 1)..1 << (bits - 1)).contains(number))
    };
    match kind {
        ColumnType::TinyInt => whole(8),
        ColumnType::SmallInt => whole(16),
        ColumnType::Int => whole(32),
        ColumnType::BigInt => whole(64),
        ColumnType::Double => text.parse::<f64>().ok().map(|number| number.to_bits().into()),
        ColumnType::Decimal(precision, scale) => {
            let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let fraction = digits.split_once('.').map_or("", |(_, fraction)| fraction.trim_end_matches('0'));
            let is_exact = fraction.len() as i64 - i64::from(exponent.parse::<i8>().ok()?) <= i64::from(*scale);
            is_exact.then(|| parse_decimal::<Decimal128Type>(text, *precision, scale.cast_signed()).ok())?
        }
        ColumnType::Boolean => {
            ["false", "true", "0", "1"].iter().position(|word| word.eq_ignore_ascii_case(text)).map(|at| at as i128 % 2)
        }
        ColumnType::Date => time::parse(text, zone).map(|time| time.date().to_epoch_days().into()),
        ColumnType::Timestamp => time::parse(text, zone).map(|time| time.and_utc().timestamp_micros().into()),
        _ => None,
    }
}

enum Values {
    Text(StringBuilder),
    Numbers(Decimal128Builder),
}

pub struct RowBuilder {
    schema: SchemaRef,
    columns: Vec<Values>,
}

impl RowBuilder {
    /// It starts with no capacity, since a file may hold a few rows each for hundreds of days.
    pub fn new(schema: SchemaRef) -> Self {
        let columns = schema.fields().iter().map(|field| match field.data_type() {
            DataType::Utf8 => Values::Text(StringBuilder::with_capacity(0, 0)),
            _ => Values::Numbers(Decimal128Builder::with_capacity(0)),
        });
        Self { columns: columns.collect(), schema }
    }

    pub fn push(&mut self, row: &Row) {
        let mut numbers = row.numbers.iter();
        for (column, cell) in self.columns.iter_mut().zip(&row.cells) {
            match column {
                Values::Text(values) => values.append_option(cell.as_deref()),
                Values::Numbers(values) => values.append_option(numbers.next().copied().flatten()),
            }
        }
    }

    /// Takes the rows, and makes room for as many again.
    pub fn finish(&mut self) -> Result<RecordBatch> {
        let columns = self.columns.iter_mut().zip(self.schema.fields()).map(|(column, field)| match column {
            Values::Text(values) => {
                let next = StringBuilder::with_capacity(values.len(), values.values_slice().len() / 8 * 9);
                Ok(Arc::new(std::mem::replace(values, next).finish()) as ArrayRef)
            }
            Values::Numbers(values) => decode(Arc::new(values.finish()), field.data_type()),
        });
        Ok(RecordBatch::try_new(Arc::clone(&self.schema), columns.collect::<Result<_>>()?)?)
    }
}

fn decode(numbers: ArrayRef, to: &DataType) -> Result<ArrayRef> {
    let numbers = numbers.as_primitive::<Decimal128Type>();
    Ok(match to {
        DataType::Decimal128(..) => Arc::new(numbers.clone().with_data_type(to.clone())),
        DataType::Float64 => Arc::new(numbers.unary::<_, Float64Type>(|bits| f64::from_bits(bits as u64))),
        _ => {
            let whole: Int64Array = numbers.unary(|number| number as i64);
            cast(&whole, to)?
        }
    })
}
