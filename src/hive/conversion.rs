//! Between the types that tables declare and the types that plans compute.

use arrow::array::StringArray;
use arrow::datatypes::DataType;
use datafusion::common::DFSchema;
use datafusion::logical_expr::{Expr, ExprSchemable, lit};

use super::expr::{self, Context};
use super::refusal::{Refusal, Result};
use crate::warehouse::ColumnType;

pub fn cast(value: Expr, target: &ColumnType, schema: &DFSchema, context: &Context) -> Result<Expr> {
    let (function, length) = match target {
        ColumnType::Varchar(length) => ("cast varchar", length),
        ColumnType::Char(length) => ("cast char", length),
        _ => return Ok(expr::cast(value, &target.to_arrow(), schema, context)?),
    };
    Ok(expr::call(function, vec![value, lit(length.cast_signed())], false, schema, context)?)
}

/// The value as an insert stores it. A `char` is stored without its padding.
pub fn store(value: Expr, target: &ColumnType, schema: &DFSchema, context: &Context) -> Result<Expr> {
    let (from, to) = (value.get_type(schema)?, target.to_arrow());
    if (from.is_nested() || to.is_nested()) && !fits(&from, &to) {
        return Err(Refusal::new(format!("{} cannot be stored as {target}", expr::type_name(&from))));
    }
    match target {
        ColumnType::Char(length) => {
            let cut = cast(value, &ColumnType::Varchar(*length), schema, context)?;
            Ok(expr::call("rtrim", vec![cut], false, schema, context)?)
        }
        _ => cast(value, target, schema, context),
    }
}

/// A dynamic partition is named by its value as it is, whatever the partition column's type.
pub fn partition_text(value: Expr, schema: &DFSchema, context: &Context) -> Result<Expr> {
    let from = value.get_type(schema)?;
    let text = store(value, &ColumnType::String, schema, context)?;
    let (function, args) = match from {
        DataType::Decimal128(_, 1..) => ("regexp_replace", vec![text, lit(r"(\.\d*[1-9])0+$|\.0+$"), lit("$1")]),
        DataType::Boolean => ("lower", vec![text]),
        _ => return Ok(text),
    };
    Ok(expr::call(function, args, false, schema, context)?)
}

/// Hive converts no element of an array, map or struct.
fn fits(from: &DataType, to: &DataType) -> bool {
    match (from, to) {
        (DataType::List(from), DataType::List(to)) | (DataType::Map(from, _), DataType::Map(to, _)) => {
            fits(from.data_type(), to.data_type())
        }
        (DataType::Struct(from), DataType::Struct(to)) => {
            let same =
                |(a, b): (&arrow::datatypes::FieldRef, &arrow::datatypes::FieldRef)| fits(a.data_type(), b.data_type());
            from.len() == to.len() && from.iter().zip(to).all(same)
        }
        _ => from.is_null() || from == to,
    }
}

/// The type of a column that is to hold these values.
pub fn column_type(computed: &DataType) -> Result<ColumnType> {
    let name = expr::type_name(computed);
    name.parse().map_err(|_| {
        Refusal::new(format!("no column can have the type {name}")).hint("CAST it, as in CAST(NULL AS string)")
    })
}

/// Gives a `char` its padding back.
pub fn padded(printed: StringArray, kind: Option<&ColumnType>) -> StringArray {
    let Some(ColumnType::Char(length)) = kind else { return printed };
    printed.iter().map(|text| text.map(|text| format!("{text:<0$}", *length as usize))).collect()
}
