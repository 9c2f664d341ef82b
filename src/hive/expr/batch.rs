//! Reads a kernel's arguments and builds its result, row by row.

use std::cell::OnceCell;
use std::fmt;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayData, ArrayRef, BinaryArray, BooleanArray, Datum, NullBufferBuilder, Scalar, StringArray,
    StringBuilder, UInt32Array, make_array,
};
use arrow::buffer::{Buffer, NullBuffer, ScalarBuffer};
use arrow::datatypes::{ArrowNativeType, DataType};
use datafusion::common::{Result, exec_err, internal_datafusion_err, internal_err};

use super::decimal::Decimal;

/// The most text that one function may return for one batch: Arrow's offsets are 32 bits wide.
const TEXT_LIMIT: usize = i32::MAX as usize;

/// The arguments of one call. A constant argument has one value, which stands for every row.
pub struct Batch<'a> {
    pub args: Vec<ArrayRef>,
    pub rows: usize,
    pub returns: &'a DataType,
    refusal: OnceCell<String>,
}

impl<'a> Batch<'a> {
    pub fn of(values: &ArrayRef, returns: &'a DataType) -> Self {
        Self::new(vec![values.clone()], values.len(), returns)
    }

    pub fn new(args: Vec<ArrayRef>, rows: usize, returns: &'a DataType) -> Self {
        Self { args, rows, returns, refusal: OnceCell::new() }
    }

    pub fn run(&self, run: impl FnOnce(&Self) -> Result<ArrayRef>) -> Result<ArrayRef> {
        let result = run(self)?;
        match self.refusal.get() {
            Some(reason) => exec_err!("{reason}"),
            None => Ok(result),
        }
    }

    /// Fails the statement, from inside a closure that computes one row.
    pub fn refuse<T>(&self, reason: impl fmt::Display) -> Option<T> {
        self.refusal.get_or_init(|| reason.to_string());
        None
    }

    pub fn or_refuse<T>(&self, result: Result<T, impl fmt::Display>) -> Option<T> {
        result.map_or_else(|reason| self.refuse(reason), Some)
    }

    pub fn arg(&self, n: usize) -> Result<&ArrayRef> {
        let missing = || internal_datafusion_err!("a kernel has no argument {n}");
        self.args.get(n).ok_or_else(missing)
    }

    /// An argument for one of Arrow's kernels.
    pub fn datum(&self, n: usize) -> Result<Box<dyn Datum>> {
        let arg = self.arg(n)?.clone();
        Ok(if arg.len() == 1 { Box::new(Scalar::new(arg)) } else { Box::new(arg) })
    }

    /// An argument with one value for each row, even if it is constant.
    pub fn expanded(&self, n: usize) -> Result<ArrayRef> {
        let arg = self.arg(n)?;
        if arg.len() == self.rows {
            return Ok(arg.clone());
        }
        let first = UInt32Array::from_value(0, self.rows);
        Ok(arrow::compute::take(arg, &first, None)?)
    }

    /// An argument of any type that is stored as `T`: a date is an `i32`, a decimal an `i128`.
    pub fn numbers<T: ArrowNativeType>(&self, n: usize) -> Result<Column<ScalarBuffer<T>>> {
        let arg = self.arg(n)?;
        let data = arg.to_data();
        match data.buffers() {
            [values] if arg.data_type().primitive_width() == Some(size_of::<T>()) => {
                let values = ScalarBuffer::new(values.clone(), data.offset(), data.len());
                Ok(Column::new(arg, values))
            }
            _ => internal_err!("a kernel cannot read {} as a number", arg.data_type()),
        }
    }

    fn typed<A: Array + 'static>(&self, n: usize) -> Result<Column<&A>> {
        let arg = self.arg(n)?;
        match arg.as_any().downcast_ref() {
            Some(values) => Ok(Column::new(arg, values)),
            None => internal_err!("a kernel cannot read {}", arg.data_type()),
        }
    }

    pub fn decimals(&self, n: usize) -> Result<impl Fn(usize) -> Option<Decimal> + use<>> {
        let (digits, scale) = (self.numbers::<i128>(n)?, decimal_digits(self.arg(n)?.data_type())?.1);
        Ok(move |row| Some(Decimal::new(digits.at(row)?, scale)))
    }

    /// Every argument, read in one way.
    pub fn all<'b, T>(&'b self, read: impl Fn(&'b Self, usize) -> Result<T>) -> Result<Vec<T>> {
        (0..self.args.len()).map(|n| read(self, n)).collect()
    }

    pub fn texts(&self, n: usize) -> Result<Column<&StringArray>> {
        self.typed(n)
    }

    pub fn bytes(&self, n: usize) -> Result<Column<&BinaryArray>> {
        self.typed(n)
    }

    pub fn booleans(&self, n: usize) -> Result<Column<&BooleanArray>> {
        self.typed(n)
    }

    /// Builds a result of any type that is stored as `T`.
    pub fn to_numbers<T: ArrowNativeType>(&self, mut value: impl FnMut(usize) -> Option<T>) -> Result<ArrayRef> {
        let mut missing = Vec::new();
        let values = (0..self.rows).map(|row| {
            value(row).unwrap_or_else(|| {
                missing.push(row);
                T::default()
            })
        });
        let values: Vec<T> = values.collect();
        let mut nulls = NullBufferBuilder::new(self.rows);
        nulls.append_n_non_nulls(self.rows);
        for row in missing {
            nulls.set_bit(row, false);
        }
        self.numbers_from(values, nulls.finish())
    }

    pub fn numbers_from<T: ArrowNativeType>(&self, values: Vec<T>, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
        if self.returns.primitive_width() != Some(size_of::<T>()) {
            return internal_err!("a kernel cannot write {}", self.returns);
        }
        let data = ArrayData::builder(self.returns.clone()).len(self.rows);
        let data = data.add_buffer(Buffer::from_vec(values)).nulls(nulls);
        Ok(make_array(data.build()?))
    }

    /// Rounds to the result's scale, with NULL for what does not fit.
    pub fn to_decimals(&self, value: impl Fn(usize) -> Option<Decimal>) -> Result<ArrayRef> {
        let (precision, scale) = decimal_digits(self.returns)?;
        self.to_numbers(|row| value(row)?.fit(precision, scale))
    }

    /// Floats or doubles. NaN loses its sign, by which Arrow would sort it below all numbers.
    pub fn to_floats(&self, value: impl Fn(usize) -> Option<f64>) -> Result<ArrayRef> {
        let value = |row| value(row).map(|value| if value.is_nan() { f64::NAN } else { value });
        match self.returns {
            DataType::Float32 => self.to_numbers(|row| Some(value(row)? as f32)),
            _ => self.to_numbers(value),
        }
    }

    pub fn to_booleans(&self, value: impl FnMut(usize) -> Option<bool>) -> Result<ArrayRef> {
        Ok(Arc::new(BooleanArray::from_iter((0..self.rows).map(value))))
    }

    pub fn to_bytes<B: AsRef<[u8]>>(&self, value: impl FnMut(usize) -> Option<B>) -> Result<ArrayRef> {
        Ok(Arc::new(BinaryArray::from_iter((0..self.rows).map(value))))
    }

    pub fn to_texts<S: AsRef<str>>(&self, mut value: impl FnMut(usize) -> Option<S>) -> Result<ArrayRef> {
        self.write_texts(|row, out| value(row).map(|text| out.push_str(text.as_ref())))
    }

    /// Builds strings without allocating for each row. `None` makes the row NULL.
    pub fn write_texts(&self, mut write: impl FnMut(usize, &mut String) -> Option<()>) -> Result<ArrayRef> {
        let mut texts = StringBuilder::with_capacity(self.rows, self.rows * 16);
        let mut text = String::new();
        for row in 0..self.rows {
            text.clear();
            let written = write(row, &mut text);
            if texts.values_slice().len() + text.len() > TEXT_LIMIT {
                return exec_err!("a function made more than 2 GB of text for one batch of rows");
            }
            texts.append_option(written.map(|()| &text));
        }
        Ok(Arc::new(texts.finish()))
    }
}

fn decimal_digits(ty: &DataType) -> Result<(u8, i8)> {
    match ty {
        DataType::Decimal128(precision, scale) => Ok((*precision, *scale)),
        _ => internal_err!("{ty} is not a decimal"),
    }
}

/// One argument, read by row.
pub struct Column<V> {
    values: V,
    nulls: Option<NullBuffer>,
    /// Zero for a constant, so that every row reads its one value.
    mask: usize,
}

impl<V> Column<V> {
    pub fn new(array: &dyn Array, values: V) -> Self {
        Self {
            values,
            nulls: array.logical_nulls().filter(|nulls| nulls.null_count() > 0),
            mask: if array.len() == 1 { 0 } else { usize::MAX },
        }
    }

    /// Where the row's value is, unless it is NULL.
    #[inline]
    pub fn position(&self, row: usize) -> Option<usize> {
        let row = row & self.mask;
        let is_null = self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row));
        (!is_null).then_some(row)
    }
}

impl<T: ArrowNativeType> Column<ScalarBuffer<T>> {
    #[inline]
    pub fn at(&self, row: usize) -> Option<T> {
        self.values.get(self.position(row)?).copied()
    }

    pub fn to_vec(&self, rows: usize) -> Vec<T> {
        match self.mask {
            0 => vec![self.stored(0); rows],
            _ => self.values.to_vec(),
        }
    }

    /// Whatever is stored for the row, even under a NULL.
    #[inline]
    pub fn stored(&self, row: usize) -> T {
        let value = self.values.get(row & self.mask);
        value.copied().unwrap_or_default()
    }
}

impl<'a> Column<&'a StringArray> {
    #[inline]
    pub fn at(&self, row: usize) -> Option<&'a str> {
        Some(self.values.value(self.position(row)?))
    }
}

impl<'a> Column<&'a BinaryArray> {
    pub fn at(&self, row: usize) -> Option<&'a [u8]> {
        Some(self.values.value(self.position(row)?))
    }
}

impl Column<&BooleanArray> {
    #[inline]
    pub fn at(&self, row: usize) -> Option<bool> {
        Some(self.values.value(self.position(row)?))
    }
}
