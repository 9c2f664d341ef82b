//! Numbers as formatted text, and in other bases.

use arrow::array::ArrayRef;
use arrow::array::AsArray;
use arrow::datatypes::DataType::*;
use arrow::datatypes::{Float64Type, Int8Type, Int16Type, Int32Type, Int64Type};
use datafusion::common::{Result, plan_err};

use crate::hive::expr::batch::Batch;
use crate::hive::expr::compiled::Pattern;
use crate::hive::expr::decimal::Rounding;
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::java::double;
use crate::hive::expr::java::printf::{self, Argument, Format, MAX_WIDTH};
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("format_number", &[Number, Scalar], format_number),
    function("printf", &[Str, Scalar], printf).requiring(1).repeating(),
    function("bin", &[Long], |call| call.library(datafusion_spark::function::math::bin(), Utf8)),
    function("conv", &[Text, Int, Int], |call| {
        call.kernel(Utf8, |batch| {
            let (texts, from, to) = (batch.texts(0)?, batch.numbers::<i32>(1)?, batch.numbers::<i32>(2)?);
            batch.to_texts(|row| conv(texts.at(row)?, from.at(row)?, to.at(row)?))
        })
    }),
];

/// The part of `DecimalFormat` that is in use: `#,##0.00`, `0.##`.
#[derive(Clone, Copy)]
struct Layout {
    grouped: bool,
    whole_digits: usize,
    least_places: usize,
    most_places: usize,
}

impl Layout {
    fn of(format: &Value) -> Result<Option<Self>> {
        if let Some(places) = format.constant_integer()?.filter(|n| (0..=MAX_WIDTH).contains(n)) {
            let places = places as usize;
            return Ok(Some(Self { grouped: true, whole_digits: 1, least_places: places, most_places: places }));
        }
        Ok(format.constant_text()?.and_then(|pattern| Self::read(&pattern)))
    }

    fn read(pattern: &str) -> Option<Self> {
        let (whole, fraction) = pattern.split_once('.').unwrap_or((pattern, ""));
        let zeros = whole.trim_start_matches(['#', ',']);
        let optional = fraction.trim_start_matches('0');
        let group = whole.rsplit_once(',').map(|(_, group)| group.len());
        let is_plain = zeros.bytes().all(|b| b == b'0') && optional.bytes().all(|b| b == b'#');
        let least_places = fraction.len() - optional.len();
        // Java shows one digit before the point if the pattern has no zero at all.
        let has_no_zero = least_places == 0 && whole.contains('#');
        (is_plain && group.is_none_or(|size| size == 3) && !whole.is_empty() && !pattern.ends_with('.')).then_some(
            Self {
                grouped: group.is_some(),
                whole_digits: zeros.len().max(has_no_zero.into()),
                least_places,
                most_places: fraction.len(),
            },
        )
    }

    /// `digits` has no sign, and `most_places` places.
    fn write(self, negative: bool, digits: &str, out: &mut String) {
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let whole = format!("{:0>1$}", whole.trim_start_matches('0'), self.whole_digits);
        let fraction = format!("{:0<1$}", fraction.trim_end_matches('0'), self.least_places);
        out.push_str(if negative { "-" } else { "" });
        out.push_str(&if self.grouped { printf::grouped(&whole) } else { whole });
        if !fraction.is_empty() {
            out.extend([".", &fraction]);
        }
    }
}

fn format_number(call: &Call) -> Result<Value> {
    let Some(layout) = Layout::of(&call.arg(1)?)? else {
        return plan_err!("format_number takes a constant number of places, or a pattern like '#,##0.0#'");
    };
    let value = match call.arg(0)? {
        value if value.ty.is_integer() => value.cast(&Decimal128(19, 0))?,
        value if value.ty.is_floating() => value.cast(&Float64)?,
        value => value,
    };
    let places = layout.most_places;
    Ok(kernel("format_number", Utf8, [value, call.arg(1)?], move |batch| {
        if batch.arg(0)?.data_type().is_decimal() {
            let values = batch.decimals(0)?;
            return batch.write_texts(|row, out| {
                let digits = printf::fixed(values(row)?, places, Rounding::HalfEven);
                layout.write(values(row)?.digits < 0, digits.trim_start_matches('-'), out);
                Some(())
            });
        }
        let values = batch.numbers::<f64>(0)?;
        batch.write_texts(|row, out| {
            let value = values.at(row)?;
            let digits = match double::digits(value.abs()) {
                None if value.is_nan() => {
                    return {
                        let _: () = out.push('\u{fffd}');
                        Some(())
                    };
                }
                None => {
                    return {
                        let _: () = out.push_str(if value < 0.0 { "-∞" } else { "∞" });
                        Some(())
                    };
                }
                Some(digits) if digits.trimmed().scale <= places as i32 => {
                    printf::fixed(digits, places, Rounding::Down)
                }
                // A tie is settled by the bits, not by the printed digits.
                Some(_) => format!("{:.places$}", value.abs()),
            };
            layout.write(value.is_sign_negative(), &digits, out);
            Some(())
        })
    }))
}

fn printf(call: &Call) -> Result<Value> {
    let args = call.args.iter().map(|arg| match arg.ty {
        Decimal128(..) => arg.clone().cast(&Float64),
        Timestamp(..) | Null => arg.clone().cast(&Utf8),
        Float32 | Date32 | Binary | Interval(_) | Duration(_) => call.unsupported_types(),
        _ => Ok(arg.clone()),
    });
    let args = args.collect::<Result<Vec<_>>>()?;
    let format = Pattern::new(&args, 0, Format::compile)?;
    Ok(kernel("printf", Utf8, args, move |batch| {
        let (mut formats, columns) = (format.read(batch)?, batch.all(Batch::expanded)?);
        batch.write_texts(|row, out| {
            let arguments: Vec<_> = columns.iter().skip(1).map(|column| argument(column, row)).collect();
            batch.or_refuse(formats.at(row)?.write(&arguments, out))
        })
    }))
}

fn argument(column: &ArrayRef, row: usize) -> Argument<'_> {
    match column.data_type() {
        _ if column.is_null(row) => Argument::Null,
        Int8 => Argument::Integer(column.as_primitive::<Int8Type>().value(row).into(), 8),
        Int16 => Argument::Integer(column.as_primitive::<Int16Type>().value(row).into(), 16),
        Int32 => Argument::Integer(column.as_primitive::<Int32Type>().value(row).into(), 32),
        Int64 => Argument::Integer(column.as_primitive::<Int64Type>().value(row), 64),
        Float64 => Argument::Double(column.as_primitive::<Float64Type>().value(row)),
        Boolean => Argument::Boolean(column.as_boolean().value(row)),
        _ => Argument::Text(column.as_string::<i32>().value(row)),
    }
}

/// Reads digits as far as they go, as an unsigned 64-bit number. A negative `to` prints a sign.
fn conv(text: &str, from: i32, to: i32) -> Option<String> {
    let base = |base: u32| (2..=36).contains(&base).then_some(base);
    let (from, radix) = (base(from.try_into().ok()?)?, u64::from(base(to.unsigned_abs())?));
    let mut negative = text.starts_with('-');
    let mut digits = text.chars().skip(negative.into()).map_while(|digit| digit.to_digit(from));
    // Hive's test for overflow is signed, so it misses a number that has passed 2^63.
    let read = digits.try_fold(0_u64, |sum, digit| {
        match sum.checked_mul(from.into()).and_then(|sum| sum.checked_add(digit.into())) {
            None if sum > i64::MAX as u64 => Some(sum.wrapping_mul(from.into()).wrapping_add(digit.into())),
            next => next,
        }
    });
    let mut value = read.unwrap_or(u64::MAX);
    let is_high = value > i64::MAX as u64;
    if negative && to > 0 {
        value = if is_high { u64::MAX } else { value.wrapping_neg() };
    } else if to < 0 && is_high {
        (value, negative) = (value.wrapping_neg(), true);
    }
    let rests = std::iter::successors(Some(value), |rest| Some(rest / radix).filter(|rest| *rest > 0));
    let digits = rests.filter_map(|rest| char::from_digit((rest % radix) as u32, 36));
    let reversed: Vec<_> = digits.chain((negative && to < 0).then_some('-')).collect();
    Some(reversed.iter().rev().map(char::to_ascii_uppercase).collect())
}
