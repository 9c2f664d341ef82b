//! `CASE`, `if`, `coalesce` and their kin.

use std::cmp::Ordering;

use arrow::array::ArrayRef;
use arrow::array::{Array, AsArray, make_comparator};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::ArrowNativeType;
use arrow::datatypes::DataType::{self, *};
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::common::{Result, ScalarValue, plan_err};
use datafusion::logical_expr::{Case, Expr, Operator};

use super::comparison::compare;
use crate::hive::expr::batch::Batch;
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::value::Value;
use crate::hive::expr::{nested, types};

pub const FUNCTIONS: &[Function] = &[
    function("if", &[Bool, Any, Any], |call| when(call.args.clone())),
    function("when", &[Any, Any], |call| when(call.args.clone())).repeating(),
    function("case", &[Scalar, Any, Any], case).repeating(),
    function("nvl", &[Any, Any], |call| coalesce(&call.args)),
    function("coalesce", &[Any], |call| coalesce(&call.args)).repeating(),
    function("nullif", &[Scalar, Scalar], nullif),
    function("greatest", &[Scalar, Scalar], |call| extreme(call, Ordering::Greater)).repeating(),
    function("least", &[Scalar, Scalar], |call| extreme(call, Ordering::Less)).repeating(),
    function("assert_true", &[Bool], |call| {
        call.kernel(Boolean, |batch| {
            let holds = batch.booleans(0)?;
            let failed = || batch.refuse("the condition of assert_true does not hold");
            batch.to_booleans(|row| (holds.at(row) != Some(true)).then(failed)?)
        })
    }),
];

/// The one type of values that stand in for each other.
pub fn common_type<'a>(values: impl IntoIterator<Item = &'a Value>) -> Result<DataType> {
    values.into_iter().try_fold(Null, |common, value| match types::branch_type(&common, &value.ty) {
        Some(ty) => Ok(ty),
        None => plan_err!(
            "{} and {} have no common type; convert one with CAST",
            types::type_name(&common),
            types::type_name(&value.ty)
        ),
    })
}

/// Conditions and their results in turn, then perhaps the result for `ELSE`.
pub fn when(mut args: Vec<Value>) -> Result<Value> {
    if args.len().is_multiple_of(2) {
        args.push(Value::null(&Null)?);
    }
    let last = args.len() - 1;
    let is_result = |n: usize| n % 2 == 1 || n == last;
    let results = args.iter().enumerate().filter(|(n, _)| is_result(*n));
    let ty = common_type(results.map(|(_, result)| result))?;
    let is_eager = args.iter().skip(1).all(|arg| is_cheap(&arg.expr))
        || args.iter().any(|arg| case_depth(&arg.expr, true) >= MAX_CASE_DEPTH);
    let args = args.into_iter().enumerate().map(|(n, arg)| match &arg.ty {
        _ if is_result(n) && is_eager => as_stored(arg, &ty),
        _ if is_result(n) => arg.cast(&ty),
        Boolean | Null => arg.cast(&Boolean),
        other => plan_err!("WHEN needs a boolean, not {}", types::type_name(other)),
    });
    let args = args.collect::<Result<Vec<_>>>()?;
    if is_eager {
        return Ok(kernel("when", ty, args, first_that_holds));
    }
    let mut exprs = args.into_iter().map(|arg| Box::new(arg.expr));
    let otherwise = exprs.next_back();
    let branches = std::iter::from_fn(|| exprs.next().zip(exprs.next())).collect();
    Ok(Value::new(Expr::Case(Case::new(None, branches, otherwise)), ty))
}

/// DataFusion's planning time doubles with each `CASE` in a function in a `CASE`. Past this
/// depth, all branches are computed for every row instead.
const MAX_CASE_DEPTH: usize = 4;

fn case_depth(expr: &Expr, is_in_case: bool) -> usize {
    let (is_case, mut deepest) = (matches!(expr, Expr::Case(_)), 0);
    let _ = expr.apply_children(|part| {
        deepest = deepest.max(case_depth(part, is_case));
        Ok(TreeNodeRecursion::Continue)
    });
    deepest + usize::from(is_case && !is_in_case)
}

/// Whether computing it on every row costs less than picking out the rows that need it, and
/// cannot fail on the others.
fn is_cheap(expr: &Expr) -> bool {
    let mut is_cheap = true;
    let _ = expr.apply(|part| {
        if crate::hive::expr::constant(part).is_ok_and(|value| value.is_some()) {
            return Ok(TreeNodeRecursion::Jump);
        }
        is_cheap &= match part {
            Expr::ScalarFunction(call) => ["when", "hour", "to_date", "datediff"].contains(&call.name()),
            Expr::Column(_) | Expr::BinaryExpr(_) | Expr::Cast(_) | Expr::InList(_) => true,
            _ => matches!(part, Expr::Not(_) | Expr::IsNull(_) | Expr::IsNotNull(_)),
        };
        Ok(if is_cheap { TreeNodeRecursion::Continue } else { TreeNodeRecursion::Stop })
    });
    is_cheap
}

/// Converts a value for [`overlay`], which reads a narrower decimal of the same scale as it is.
fn as_stored(value: Value, ty: &DataType) -> Result<Value> {
    match (&value.ty, ty) {
        (Decimal128(p1, s1), Decimal128(p2, s2)) if s1 == s2 && p1 <= p2 => Ok(value),
        _ => value.cast(ty),
    }
}

fn case(call: &Call) -> Result<Value> {
    let (subject, last) = (call.arg(0)?, call.args.len() - 1);
    if subject.expr.is_volatile() {
        return plan_err!("Hive draws rand() again for each WHEN of this CASE; compute it in a subquery");
    }
    let args = call.args.iter().enumerate().skip(1).map(|(n, arg)| match n % 2 == 1 && n < last {
        true => compare(Operator::Eq, subject.clone(), arg.clone()),
        false => Ok(arg.clone()),
    });
    when(args.collect::<Result<_>>()?)
}

fn first_that_holds(batch: &Batch) -> Result<ArrayRef> {
    let layers = (1..batch.args.len()).step_by(2).map(|result| {
        let condition = batch.arg(result - 1)?;
        let holds = for_all_rows(condition.as_boolean().values(), batch.rows);
        Ok((&holds & &presence(condition, batch.rows), result))
    });
    overlay(batch, layers.collect::<Result<_>>()?)
}

pub fn coalesce(args: &[Value]) -> Result<Value> {
    let ty = common_type(args)?;
    let args = args.iter().map(|arg| as_stored(arg.clone(), &ty));
    Ok(kernel("coalesce", ty.clone(), args.collect::<Result<Vec<_>>>()?, |batch| {
        let earlier = batch.args.iter().zip(0..batch.args.len() - 1);
        overlay(batch, earlier.map(|(arg, n)| (presence(arg, batch.rows), n)).collect())
    }))
}

fn for_all_rows(bits: &BooleanBuffer, rows: usize) -> BooleanBuffer {
    match bits.len() == rows {
        true => bits.clone(),
        false if bits.count_set_bits() > 0 => BooleanBuffer::new_set(rows),
        false => BooleanBuffer::new_unset(rows),
    }
}

fn presence(values: &ArrayRef, rows: usize) -> BooleanBuffer {
    match values.logical_nulls() {
        Some(nulls) => for_all_rows(nulls.inner(), rows),
        None => BooleanBuffer::new_set(rows),
    }
}

/// Each layer names rows and the argument that supplies them. Earlier layers win, and the last
/// argument fills the rest.
fn overlay(batch: &Batch, mut layers: Vec<(BooleanBuffer, usize)>) -> Result<ArrayRef> {
    layers.reverse();
    match batch.returns.primitive_width() {
        Some(1) => overlay_numbers::<i8>(batch, &layers),
        Some(2) => overlay_numbers::<i16>(batch, &layers),
        Some(4) => overlay_numbers::<i32>(batch, &layers),
        Some(8) => overlay_numbers::<i64>(batch, &layers),
        Some(16) => overlay_numbers::<i128>(batch, &layers),
        _ => {
            let mut sources = vec![batch.arg(batch.args.len() - 1)?.clone()];
            let mut choices = vec![0; batch.rows];
            for (rows, n) in layers {
                fill(&mut choices, &rows, |_| sources.len());
                sources.push(batch.arg(n)?.clone());
            }
            nested::gather(&sources, choices.into_iter().zip(0..))
        }
    }
}

fn fill<T>(values: &mut [T], rows: &BooleanBuffer, value: impl Fn(usize) -> T) {
    for row in rows.set_indices() {
        if let Some(slot) = values.get_mut(row) {
            *slot = value(row);
        }
    }
}

fn overlay_numbers<T: ArrowNativeType>(batch: &Batch, layers: &[(BooleanBuffer, usize)]) -> Result<ArrayRef> {
    let last = batch.args.len() - 1;
    let mut values = batch.numbers::<T>(last)?.to_vec(batch.rows);
    let mut present = presence(batch.arg(last)?, batch.rows);
    for (rows, n) in layers {
        let source = batch.numbers::<T>(*n)?;
        fill(&mut values, rows, |row| source.stored(row));
        present = &(&present & &!rows) | &(rows & &presence(batch.arg(*n)?, batch.rows));
    }
    let nulls = Some(NullBuffer::new(present)).filter(|nulls| nulls.null_count() > 0);
    batch.numbers_from(values, nulls)
}

/// The second value is converted to the first one's type, so `nullif(1, 1.5)` is NULL.
fn nullif(call: &Call) -> Result<Value> {
    let (value, other) = (call.arg(0)?, call.arg(1)?);
    if types::union_type(&value.ty, &other.ty).is_none() || value.ty == Null {
        return call.unsupported_types();
    }
    let args = [other.cast(&value.ty)?, value.clone()];
    Ok(kernel("nullif", value.ty, args, |batch| {
        let (other, value) = (batch.expanded(0)?, batch.expanded(1)?);
        let equal = arrow::compute::kernels::cmp::eq(&ordered(&value)?, &ordered(&other)?)?;
        Ok(arrow::compute::nullif(&value, &equal)?)
    }))
}

/// The values as Hive orders them: the two zeros of a float are equal.
pub fn ordered(values: &ArrayRef) -> Result<ArrayRef> {
    use arrow::compute::kernels::numeric::add;
    Ok(match values.data_type().is_floating() {
        true => add(values, &ScalarValue::new_zero(values.data_type())?.to_scalar()?)?,
        false => values.clone(),
    })
}

fn extreme(call: &Call, wanted: Ordering) -> Result<Value> {
    let mut types = call.args.iter().map(|arg| &arg.ty);
    let Some(ty) = types.try_fold(Null, |common, ty| types::comparison_type(&common, ty)) else {
        return call.unsupported_types();
    };
    let args = call.args.iter().map(|arg| arg.clone().cast(&ty));
    Ok(kernel(call.name, ty.clone(), args.collect::<Result<Vec<_>>>()?, move |batch| {
        let mut best = batch.expanded(0)?;
        for n in 1..batch.args.len() {
            let next = batch.expanded(n)?;
            let order = make_comparator(&ordered(&next)?, &ordered(&best)?, Default::default())?;
            let replaces = |row| best.is_valid(row) && (next.is_null(row) || order(row, row) == wanted);
            let places: Vec<_> = (0..batch.rows).map(|row| (usize::from(replaces(row)), row)).collect();
            best = nested::gather(&[best, next], places)?;
        }
        Ok(best)
    }))
}
