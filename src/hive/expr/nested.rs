//! Reading and building arrays and maps.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, ListArray, MapArray, NullBufferBuilder, StructArray, UInt32Array, make_comparator,
};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::DataType;
use datafusion::common::{Result, exec_datafusion_err, exec_err, internal_err};

use super::batch::{Batch, Column};

pub fn range(offsets: &OffsetBuffer<i32>, row: usize) -> Range<usize> {
    match offsets.get(row..row + 2) {
        Some([start, end]) => *start as usize..*end as usize,
        _ => 0..0,
    }
}

/// An argument that is an array or a map. Any other value counts as an array of itself.
pub struct Collections {
    rows: Column<()>,
    offsets: OffsetBuffer<i32>,
    /// The elements of all arrays, or the keys of all maps.
    pub keys: ArrayRef,
    /// The elements of all arrays, or the values of all maps.
    pub values: ArrayRef,
}

impl Collections {
    pub fn read(batch: &Batch, n: usize) -> Result<Self> {
        let arg = batch.arg(n)?;
        let (offsets, keys, values) = match (arg.as_list_opt::<i32>(), arg.as_map_opt()) {
            (Some(list), _) => (list.offsets(), list.values(), list.values()),
            (_, Some(map)) => (map.offsets(), map.keys(), map.values()),
            _ => (&OffsetBuffer::from_repeated_length(1, arg.len()), arg, arg),
        };
        Ok(Self { rows: Column::new(arg, ()), offsets: offsets.clone(), keys: keys.clone(), values: values.clone() })
    }

    /// Where the row's elements are in `keys` and `values`.
    pub fn at(&self, row: usize) -> Option<Range<usize>> {
        Some(range(&self.offsets, self.rows.position(row)?))
    }
}

/// Finds where a row's second argument is among the elements or keys of its first.
pub fn finder(
    batch: &Batch,
    comparable: fn(&ArrayRef) -> Result<ArrayRef>,
) -> Result<impl Fn(usize) -> Option<usize> + use<>> {
    let (collections, wanted) = (Collections::read(batch, 0)?, comparable(batch.arg(1)?)?);
    let order = make_comparator(&comparable(&collections.keys)?, &wanted, Default::default())?;
    let wanted = Column::new(&wanted, ());
    Ok(move |row| {
        let wanted = wanted.position(row)?;
        collections.at(row)?.find(|at| order(*at, wanted).is_eq())
    })
}

/// The lengths of arrays or maps, before their elements are known.
pub struct Shape {
    offsets: OffsetBuffer<i32>,
    nulls: Option<NullBuffer>,
}

impl Shape {
    /// `length` is called once for each row, in order.
    pub fn new(rows: usize, mut length: impl FnMut(usize) -> Option<usize>) -> Result<Self> {
        let mut nulls = NullBufferBuilder::new(rows);
        let lengths = (0..rows).map(|row| {
            let length = length(row);
            nulls.append(length.is_some());
            length.unwrap_or(0)
        });
        let offsets = OffsetBuffer::try_from_lengths(lengths)
            .map_err(|_| exec_datafusion_err!("one batch of arrays has over 2 billion elements"))?;
        let nulls = nulls.finish();
        Ok(Self { offsets, nulls })
    }

    pub fn list(self, ty: &DataType, elements: ArrayRef) -> Result<ArrayRef> {
        let DataType::List(field) = ty else {
            return internal_err!("{ty} is not an array");
        };
        let list = ListArray::try_new(field.clone(), self.offsets, elements, self.nulls)?;
        Ok(Arc::new(list))
    }

    pub fn map(self, ty: &DataType, keys: ArrayRef, values: ArrayRef) -> Result<ArrayRef> {
        let DataType::Map(field, sorted) = ty else {
            return internal_err!("{ty} is not a map");
        };
        let DataType::Struct(fields) = field.data_type() else {
            return internal_err!("{ty} has no entries");
        };
        if keys.null_count() > 0 {
            return exec_err!("a map key is NULL, which daylake cannot keep; wrap it in nvl");
        }
        let entries = StructArray::try_new(fields.clone(), vec![keys, values], None)?;
        let map = MapArray::try_new(field.clone(), self.offsets, entries, self.nulls, *sorted)?;
        Ok(Arc::new(map))
    }
}

/// The values at the given positions, and NULL where there is none.
pub fn pick(values: &dyn Array, positions: impl IntoIterator<Item = Option<usize>>) -> Result<ArrayRef> {
    let positions = positions.into_iter().map(|at| at.map(|at| at as u32));
    let positions = UInt32Array::from_iter(positions);
    if positions.null_count() == positions.len() {
        return Ok(arrow::array::new_null_array(values.data_type(), positions.len()));
    }
    Ok(arrow::compute::take(values, &positions, None)?)
}

/// Values of a batch's arguments, each named by its argument and row.
pub fn gather(args: &[ArrayRef], places: impl IntoIterator<Item = (usize, usize)>) -> Result<ArrayRef> {
    let is_constant = |n: usize| args.get(n).is_some_and(|arg| arg.len() == 1);
    let place = |(n, row)| (n, if is_constant(n) { 0 } else { row });
    let places: Vec<_> = places.into_iter().map(place).collect();
    let args: Vec<_> = args.iter().map(AsRef::as_ref).collect();
    Ok(arrow::compute::interleave(&args, &places)?)
}
