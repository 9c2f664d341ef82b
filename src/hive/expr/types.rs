//! Hive's types as Arrow's, and its three rules for the type that two values have in common.

use std::sync::Arc;

use arrow::datatypes::DataType::{self, *};
use arrow::datatypes::{Field, FieldRef, Fields, IntervalUnit, TimeUnit};

use super::decimal::MAX_DIGITS;

pub const TIMESTAMP: DataType = Timestamp(TimeUnit::Microsecond, None);
pub const YEAR_MONTH: DataType = Interval(IntervalUnit::YearMonth);
pub const DAY_TIME: DataType = Duration(TimeUnit::Microsecond);

pub fn is_dated(ty: &DataType) -> bool {
    matches!(ty, Date32 | Timestamp(..))
}

pub fn list_of(element: DataType) -> DataType {
    DataType::new_list(element, true)
}

pub fn map_of(key: DataType, value: DataType) -> DataType {
    let entry = [Field::new("key", key, false), Field::new("value", value, true)];
    let entries = Field::new_struct("entries", entry.to_vec(), false);
    Map(Arc::new(entries), false)
}

/// The key and value fields of a map's entries.
pub fn map_fields(entries: &Field) -> Option<(&FieldRef, &FieldRef)> {
    match entries.data_type() {
        Struct(fields) => Some((fields.first()?, fields.get(1)?)),
        _ => None,
    }
}

pub fn type_name(ty: &DataType) -> String {
    let of = |field: &FieldRef| type_name(field.data_type());
    match ty {
        Null => "void".into(),
        Boolean => "boolean".into(),
        Int8 => "tinyint".into(),
        Int16 => "smallint".into(),
        Int32 => "int".into(),
        Int64 => "bigint".into(),
        Float32 => "float".into(),
        Float64 => "double".into(),
        Decimal128(precision, scale) => format!("decimal({precision},{scale})"),
        Utf8 => "string".into(),
        Binary => "binary".into(),
        Date32 => "date".into(),
        Timestamp(..) => "timestamp".into(),
        Interval(_) => "interval_year_month".into(),
        Duration(_) => "interval_day_time".into(),
        List(element) => format!("array<{}>", of(element)),
        Map(entries, _) => match map_fields(entries) {
            Some((key, value)) => format!("map<{},{}>", of(key), of(value)),
            None => ty.to_string(),
        },
        Struct(fields) => {
            let field = |field: &FieldRef| format!("{}:{}", field.name(), of(field));
            let fields: Vec<_> = fields.iter().map(field).collect();
            format!("struct<{}>", fields.join(","))
        }
        _ => ty.to_string(),
    }
}

/// Whether Hive sees one type, whatever Arrow calls the parts of a list or map.
pub fn same(a: &DataType, b: &DataType) -> bool {
    a == b || (a.is_nested() && type_name(a).eq_ignore_ascii_case(&type_name(b)))
}

/// The precision and scale of a decimal that holds every value of an exact type.
pub fn exact_digits(ty: &DataType) -> Option<(i32, i32)> {
    match ty {
        Int8 => Some((3, 0)),
        Int16 => Some((5, 0)),
        Int32 => Some((10, 0)),
        Int64 => Some((19, 0)),
        Decimal128(precision, scale) => Some((i32::from(*precision), i32::from(*scale))),
        _ => None,
    }
}

pub fn decimal(precision: i32, scale: i32) -> DataType {
    let precision = precision.clamp(1, MAX_DIGITS);
    Decimal128(precision as u8, scale.clamp(0, precision) as i8)
}

/// The wider of two numeric types. Decimals keep their whole digits and give up their scale.
pub fn wider_number(a: &DataType, b: &DataType) -> DataType {
    match (exact_digits(a), exact_digits(b)) {
        (Some((p1, _)), Some((p2, _))) if a.is_integer() && b.is_integer() => if p1 > p2 { a } else { b }.clone(),
        (Some((p1, s1)), Some((p2, s2))) => {
            let whole = (p1 - s1).max(p2 - s2);
            let scale = s1.max(s2).min(MAX_DIGITS - whole);
            decimal(whole + scale, scale)
        }
        _ if *a == Float64 || *b == Float64 => Float64,
        _ => Float32,
    }
}

/// The common type within one family: numbers, or dates and timestamps.
fn within_family(a: &DataType, b: &DataType) -> Option<DataType> {
    match (a, b) {
        (Null, other) | (other, Null) => Some(other.clone()),
        _ if same(a, b) => Some(a.clone()),
        _ if a.is_numeric() && b.is_numeric() => Some(wider_number(a, b)),
        _ if is_dated(a) && is_dated(b) => Some(TIMESTAMP),
        _ => None,
    }
}

/// The type of a `UNION` column.
pub fn union_type(a: &DataType, b: &DataType) -> Option<DataType> {
    match (a, b) {
        // Hive takes the decimal as it is, so an integer that does not fit becomes NULL.
        (Decimal128(..), other) if other.is_integer() => Some(a.clone()),
        (other, Decimal128(..)) if other.is_integer() => Some(b.clone()),
        _ => within_family(a, b),
    }
}

/// The type of a `CASE`, `if`, `coalesce` or `array` that has both among its values.
pub fn branch_type(a: &DataType, b: &DataType) -> Option<DataType> {
    within_family(a, b).or_else(|| match (a, b) {
        (Utf8, other) | (other, Utf8) if other.is_numeric() || is_dated(other) => Some(Utf8),
        (Struct(left), Struct(right)) if left.len() == right.len() => {
            let fields = left.iter().zip(right).map(|(left, right)| {
                let ty = branch_type(left.data_type(), right.data_type())?;
                let same_name = left.name().eq_ignore_ascii_case(right.name());
                same_name.then(|| Field::new(left.name(), ty, true))
            });
            Some(Struct(fields.collect::<Option<Fields>>()?))
        }
        _ => None,
    })
}

/// The type that `=` and `<` convert both sides to.
pub fn comparison_type(a: &DataType, b: &DataType) -> Option<DataType> {
    if a.is_nested() || b.is_nested() {
        return None;
    }
    let has_double = |ty: &DataType| ty.is_numeric() || matches!(ty, Utf8 | Boolean | Timestamp(..));
    within_family(a, b).or_else(|| match (a, b) {
        (Utf8, dated) | (dated, Utf8) if is_dated(dated) => Some(dated.clone()),
        (Date32, other) | (other, Date32) if other.is_numeric() => Some(Utf8),
        _ => (has_double(a) && has_double(b)).then_some(Float64),
    })
}
