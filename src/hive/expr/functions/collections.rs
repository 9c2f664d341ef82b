//! Building and inspecting arrays, maps and structs.

use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::array::{StructArray, make_comparator};
use arrow::datatypes::DataType::{self, *};
use arrow::datatypes::{Field, Fields};
use datafusion::common::{Result, ScalarValue, plan_err};

use super::conditional::{common_type, ordered};
use crate::hive::expr::batch::Batch;
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::nested::{self, Collections, Shape};
use crate::hive::expr::types;
use crate::hive::expr::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("array", &[Any], array).requiring(0).repeating(),
    function("map", &[Any], map).requiring(0).repeating(),
    function("struct", &[Any], |call| {
        let names = (1..).map(|n| format!("col{n}"));
        Ok(record(names.zip(call.args.clone()).collect()))
    })
    .repeating(),
    function("named_struct", &[Any, Any], named_struct).repeating(),
    function("size", &[Any], |call| match call.arg(0)?.ty {
        Null => Ok(Value::literal(-1)),
        List(_) | Map(..) => call.kernel(Int32, |batch| {
            let collections = Collections::read(batch, 0)?;
            batch.to_numbers(|row| Some(collections.at(row).map_or(-1, |range| range.len() as i32)))
        }),
        _ => call.unsupported_types(),
    }),
    function("map_keys", &[Any], |call| entries(call, true)),
    function("map_values", &[Any], |call| entries(call, false)),
    function("array_contains", &[Any, Any], array_contains),
    function("sort_array", &[Any], |call| match call.arg(0)?.ty {
        ty @ List(_) => call.kernel(ty, sort_array),
        _ => call.unsupported_types(),
    }),
];

/// Elements that are all NULL, or absent, are strings.
fn element_type<'a>(elements: impl IntoIterator<Item = &'a Value>) -> Result<DataType> {
    Ok(Some(common_type(elements)?).filter(|ty| *ty != Null).unwrap_or(Utf8))
}

fn empty(ty: &DataType) -> Result<Value> {
    let (none, shape) = (|ty| arrow::array::new_empty_array(ty), Shape::new(1, |_| Some(0))?);
    let value = match ty {
        Map(..) => shape.map(ty, none(&Utf8), none(&Utf8))?,
        _ => shape.list(ty, none(&Utf8))?,
    };
    Ok(Value::literal(ScalarValue::try_from_array(&value, 0)?))
}

fn array(call: &Call) -> Result<Value> {
    let element = element_type(&call.args)?;
    let ty = types::list_of(element.clone());
    if call.args.is_empty() {
        return empty(&ty);
    }
    let args = call.args.iter().map(|arg| arg.clone().cast(&element));
    Ok(kernel("array", ty, args.collect::<Result<Vec<_>>>()?, |batch| {
        let elements = by_row(&batch.args, batch.rows)?;
        Shape::new(batch.rows, |_| Some(batch.args.len()))?.list(batch.returns, elements)
    }))
}

/// All values of the first row, then of the second, and so on.
fn by_row(args: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
    nested::gather(args, (0..rows).flat_map(|row| (0..args.len()).map(move |n| (n, row))))
}

/// A repeated key keeps its first place and its last value.
fn map(call: &Call) -> Result<Value> {
    let key = element_type(call.args.iter().step_by(2))?;
    let value = element_type(call.args.iter().skip(1).step_by(2))?;
    if call.args.len() % 2 == 1 || key.is_nested() {
        return plan_err!("map takes keys and values in turn, and a key is a single value");
    }
    let ty = types::map_of(key.clone(), value.clone());
    if call.args.is_empty() {
        return empty(&ty);
    }
    let args = call.args.iter().zip([&key, &value].into_iter().cycle());
    let args = args.map(|(arg, ty)| arg.clone().cast(ty)).collect::<Result<Vec<_>>>()?;
    Ok(kernel("map", ty, args, |batch| {
        let column = |first| {
            let args: Vec<_> = batch.args.iter().skip(first).step_by(2).cloned().collect();
            by_row(&args, batch.rows)
        };
        let (keys, values, count) = (column(0)?, column(1)?, batch.args.len() / 2);
        let order = make_comparator(&keys, &keys, Default::default())?;
        let mut places = Vec::new();
        let shape = Shape::new(batch.rows, |row| {
            let mut sorted: Vec<_> = (row * count..(row + 1) * count).collect();
            sorted.sort_by(|a, b| order(*a, *b));
            let runs = sorted.chunk_by(|a, b| order(*a, *b).is_eq());
            let mut entries: Vec<_> = runs.map(|run| (run.first().copied(), run.last().copied())).collect();
            entries.sort_unstable();
            places.extend_from_slice(&entries);
            Some(entries.len())
        })?;
        let keys = nested::pick(&keys, places.iter().map(|(first, _)| *first))?;
        let values = nested::pick(&values, places.iter().map(|(_, last)| *last))?;
        shape.map(batch.returns, keys, values)
    }))
}

fn named_struct(call: &Call) -> Result<Value> {
    let members = call.args.chunks(2).map(|pair| match pair {
        [name, value] if let Some(name) = name.constant_text()? => Ok((name.to_lowercase(), value.clone())),
        _ => plan_err!("named_struct takes constant names and values in turn"),
    });
    Ok(record(members.collect::<Result<_>>()?))
}

fn record(members: Vec<(String, Value)>) -> Value {
    let fields = members.iter().map(|(name, value)| Field::new(name, value.ty.clone(), true));
    let fields: Fields = fields.collect();
    let ty = Struct(fields.clone());
    let args = members.into_iter().map(|(_, value)| value);
    kernel(types::type_name(&ty), ty, args, move |batch| {
        let columns = batch.all(Batch::expanded)?;
        Ok(Arc::new(StructArray::try_new(fields.clone(), columns, None)?))
    })
}

/// The keys or values of a map, and an empty array for NULL.
fn entries(call: &Call, wants_keys: bool) -> Result<Value> {
    let element = match &call.arg(0)?.ty {
        Map(entries, _) if let Some((key, value)) = types::map_fields(entries) => {
            if wants_keys { key } else { value }.data_type().clone()
        }
        _ => return call.unsupported_types(),
    };
    call.kernel(types::list_of(element), move |batch| {
        let maps = Collections::read(batch, 0)?;
        let range = |row| maps.at(row).unwrap_or_default();
        let source = if wants_keys { &maps.keys } else { &maps.values };
        let elements = nested::pick(source, (0..batch.rows).flat_map(range).map(Some))?;
        Shape::new(batch.rows, |row| Some(range(row).len()))?.list(batch.returns, elements)
    })
}

/// Never NULL, and nothing is converted.
fn array_contains(call: &Call) -> Result<Value> {
    let (array, wanted) = (call.arg(0)?, call.arg(1)?);
    let element = match &array.ty {
        List(element) if types::same(element.data_type(), &wanted.ty) => element.data_type().clone(),
        _ => return call.unsupported_types(),
    };
    Ok(kernel("array_contains", Boolean, [array, wanted.cast(&element)?], |batch| {
        let find = nested::finder(batch, ordered)?;
        batch.to_booleans(|row| Some(find(row).is_some()))
    }))
}

fn sort_array(batch: &Batch) -> Result<ArrayRef> {
    let arrays = Collections::read(batch, 0)?;
    let values = ordered(&arrays.values)?;
    let order = make_comparator(&values, &values, Default::default())?;
    let mut sorted = Vec::new();
    let shape = Shape::new(batch.rows, |row| {
        let mut places: Vec<_> = arrays.at(row)?.collect();
        places.sort_by(|a, b| order(*a, *b));
        sorted.extend_from_slice(&places);
        Some(places.len())
    })?;
    shape.list(batch.returns, nested::pick(&arrays.values, sorted.into_iter().map(Some))?)
}
