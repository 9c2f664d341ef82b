//! A row's checksum, computed the same way by the server and from Arrow.
//!
//! Each cell becomes ASCII that does not depend on how a server prints values. The CRC of the row is
//! taken twice, through its decimal digits: one CRC is linear, so swapping two rows' cells could cancel out.

use std::io::Write;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Decimal128Type, Float64Type, Int64Type};

use super::{Projection, sql};
use crate::error::Result;
use crate::warehouse::ColumnType;

/// SQL for the checksum of these columns, an unsigned 32-bit number.
pub fn of_row<'a>(columns: impl IntoIterator<Item = &'a Projection>) -> String {
    let cells: Vec<String> = columns.into_iter().map(|column| format!("IFNULL({}, '')", cell_sql(column))).collect();
    format!("CRC32(CRC32(CONCAT_WS(',', {}, '')))", cells.join(", "))
}

fn cell_sql(column: &Projection) -> String {
    let value = &column.sql;
    let since_1970 = |unit: &str| {
        format!("IF({}, TIMESTAMPDIFF({unit}, DATE '1970-01-01', {value}), NULL)", sql::is_real_date(value))
    };
    match column.stored {
        ColumnType::Boolean | ColumnType::TinyInt | ColumnType::SmallInt | ColumnType::Int | ColumnType::BigInt => {
            format!("{value} + 0")
        }
        ColumnType::Decimal(_, scale) => format!("CAST({value} AS DECIMAL(65, {scale}))"),
        ColumnType::Float | ColumnType::Double => {
            let value = format!("({value} + 0e0)");
            let exponent = sql::binary_exponent(&value);
            let mantissa = format!("CAST({value} / POW(2, {exponent}) * POW(2, 52) AS SIGNED)");
            format!("IF({value} = 0, '0', CONCAT({mantissa}, 'p', CAST({exponent} AS SIGNED)))")
        }
        ColumnType::Date => since_1970("DAY"),
        ColumnType::Timestamp => since_1970("MICROSECOND"),
        ColumnType::Binary => format!("CRC32({value})"),
        _ => format!("CRC32(CONVERT({value} USING utf8mb4))"),
    }
}

/// The checksum of each row of these columns.
pub fn of_rows(columns: &[ArrayRef]) -> Result<Vec<u32>> {
    let writers = columns.iter().map(cell_writer).collect::<Result<Vec<_>>>()?;
    let mut text = Vec::new();
    let checksum = |row: usize| {
        text.clear();
        for (column, write) in columns.iter().zip(&writers) {
            if column.is_valid(row) {
                write(row, &mut text);
            }
            text.push(b',');
        }
        crc32fast::hash(itoa::Buffer::new().format(crc32fast::hash(&text)).as_bytes())
    };
    Ok((0..columns.first().map_or(0, Array::len)).map(checksum).collect())
}

type CellWriter = Box<dyn Fn(usize, &mut Vec<u8>)>;

fn cell_writer(column: &ArrayRef) -> Result<CellWriter> {
    Ok(match column.data_type() {
        DataType::Utf8 | DataType::Binary => {
            let values = cast(column, &DataType::Binary)?.as_binary::<i32>().clone();
            Box::new(move |row, text| number(crc32fast::hash(values.value(row)), text))
        }
        DataType::Decimal128(_, scale) => {
            let (values, scale) = (column.as_primitive::<Decimal128Type>().clone(), usize::from(scale.unsigned_abs()));
            Box::new(move |row, text| decimal(values.value(row), scale, text))
        }
        DataType::Float32 | DataType::Float64 => {
            let values = cast(column, &DataType::Float64)?.as_primitive::<Float64Type>().clone();
            Box::new(move |row, text| float(values.value(row), text))
        }
        _ => {
            let values = cast(column, &DataType::Int64)?.as_primitive::<Int64Type>().clone();
            Box::new(move |row, text| number(values.value(row), text))
        }
    })
}

fn number(value: impl itoa::Integer, text: &mut Vec<u8>) {
    text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

fn decimal(unscaled: i128, scale: usize, text: &mut Vec<u8>) {
    text.extend((unscaled < 0).then_some(b'-'));
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(unscaled.unsigned_abs()).as_bytes();
    text.extend(std::iter::repeat_n(b'0', (scale + 1).saturating_sub(digits.len())));
    text.extend_from_slice(digits);
    if scale > 0 {
        text.insert(text.len() - scale, b'.');
    }
}

/// A 53-bit mantissa and the exponent of its leading bit.
fn float(value: f64, text: &mut Vec<u8>) {
    if value == 0.0 {
        return text.push(b'0');
    }
    let (biased, fraction) = ((value.to_bits() >> 52 & 0x7ff).cast_signed(), value.to_bits() & ((1 << 52) - 1));
    let (mantissa, exponent) = if biased == 0 {
        let shift = fraction.leading_zeros() - 11;
        (fraction << shift, -1022 - i64::from(shift))
    } else {
        (fraction | 1 << 52, biased - 1023)
    };
    write!(text, "{}{mantissa}p{exponent}", if value < 0.0 { "-" } else { "" }).ok();
}
