//! `array[0]`, `map[key]` and `struct.field`.

use arrow::array::ArrayRef;
use arrow::array::AsArray;
use arrow::datatypes::DataType::*;
use arrow::datatypes::Fields;
use datafusion::common::{Result, plan_err};

use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::nested::{self, Collections, Shape};
use crate::hive::expr::types;
use crate::hive::expr::value::Value;

pub const FUNCTIONS: &[Function] = &[function("index", &[Any, Scalar], index), function(".", &[Any, Str], member)];

fn index(call: &Call) -> Result<Value> {
    let (collection, key) = (call.arg(0)?, call.arg(1)?);
    match &collection.ty.clone() {
        List(element) if matches!(key.ty, Null | Int8 | Int16 | Int32) => {
            let args = [collection, key.cast(&Int32)?];
            Ok(kernel("element", element.data_type().clone(), args, |batch| {
                let (arrays, indexes) = (Collections::read(batch, 0)?, batch.numbers::<i32>(1)?);
                let place = |row| arrays.at(row)?.nth(indexes.at(row)?.try_into().ok()?);
                nested::pick(&arrays.values, (0..batch.rows).map(place))
            }))
        }
        List(_) => plan_err!("an array's subscript must be an int, not {}", types::type_name(&key.ty)),
        Map(entries, _) if let Some((keys, values)) = types::map_fields(entries) => {
            let args = [collection, key.cast(keys.data_type())?];
            Ok(kernel("lookup", values.data_type().clone(), args, |batch| {
                let find = nested::finder(batch, |keys| Ok(keys.clone()))?;
                nested::pick(&Collections::read(batch, 0)?.values, (0..batch.rows).map(find))
            }))
        }
        other => plan_err!("[] needs an array or a map, not {}", types::type_name(other)),
    }
}

/// In an array of structs, the field of each.
fn member(call: &Call) -> Result<Value> {
    let name = call.arg(1)?.constant_text()?.unwrap_or_default();
    let find =
        |fields: &Fields| match fields.iter().enumerate().find(|(_, field)| field.name().eq_ignore_ascii_case(&name)) {
            Some((n, field)) => Ok((n, field.data_type().clone())),
            None => plan_err!("{} has no field {name}", types::type_name(&Struct(fields.clone()))),
        };
    match &call.arg(0)?.ty {
        Struct(fields) => {
            let (n, ty) = find(fields)?;
            call.kernel(ty, move |batch| column(batch.arg(0)?, n, 0..batch.rows))
        }
        List(element) if let Struct(fields) = element.data_type() => {
            let (n, ty) = find(fields)?;
            call.kernel(types::list_of(ty), move |batch| {
                let arrays = Collections::read(batch, 0)?;
                let places = (0..batch.rows).filter_map(|row| arrays.at(row)).flatten();
                let shape = Shape::new(batch.rows, |row| Some(arrays.at(row)?.len()))?;
                shape.list(batch.returns, column(&arrays.values, n, places)?)
            })
        }
        other => plan_err!(".{name} needs a struct, not {}", types::type_name(other)),
    }
}

fn column(structs: &ArrayRef, n: usize, rows: impl Iterator<Item = usize>) -> Result<ArrayRef> {
    let rows = rows.map(|row| structs.is_valid(row).then_some(row));
    nested::pick(structs.as_struct().column(n), rows)
}
