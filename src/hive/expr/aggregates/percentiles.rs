//! `percentile` and `percentile_approx`, computed from the sorted values of each group.

use std::sync::Arc;

use arrow::array::{AsArray, Float64Array};
use arrow::datatypes::DataType::*;
use arrow::datatypes::Float64Type;
use datafusion::common::{Result, plan_err};

use crate::hive::expr::function::Call;
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::nested::{Collections, Shape};
use crate::hive::expr::types;
use crate::hive::expr::value::Value;

pub fn exact(call: &Call) -> Result<Value> {
    of_sorted(call, call.arg(0)?.cast(&Float64)?, |sorted, share, _| {
        let position = (sorted.len() - 1) as f64 * share;
        let (below, above) = (position.floor(), position.ceil());
        let at = |position: f64| sorted.get(position as usize).copied().unwrap_or(f64::NAN);
        Ok(match at(below) == at(above) {
            true => at(below),
            false => (above - position) * at(below) + (position - below) * at(above),
        })
    })
}

/// Hive's histogram has a bin for each distinct value until the bins run out. After that it
/// merges them by chance and by the order of the rows.
pub fn approximate(call: &Call) -> Result<Value> {
    of_sorted(call, call.arg(0)?, |sorted, share, bins| {
        if sorted.chunk_by(|a, b| a == b).count() > bins {
            return Err(format!(
                "percentile_approx met more than {bins} distinct values, where Hive's answer depends \
                 on the order of the rows; raise its third argument, or use percentile"
            ));
        }
        let (total, mut before, mut previous) = (sorted.len() as f64, 0.0, None);
        for bin in sorted.chunk_by(|a, b| a == b) {
            let (value, count) = (bin.first().copied().unwrap_or(f64::NAN), bin.len() as f64);
            if (before + count) / total >= share {
                let between = |low| low + (share * total - before) * (value - low) / count;
                return Ok(previous.map_or(value, between));
            }
            (before, previous) = (before + count, Some(value));
        }
        Ok(f64::NAN)
    })
}

type Percentile = fn(&[f64], f64, usize) -> Result<f64, String>;

/// The second argument is one share, or an array of them for an array of answers.
fn of_sorted(call: &Call, value: Value, percentile: Percentile) -> Result<Value> {
    let ty = if call.arg(1)?.ty.is_nested() { types::list_of(Float64) } else { Float64 };
    let shares = call.arg(1)?.cast(&ty)?;
    if shares.constant()?.is_none() {
        return plan_err!("argument 2 of {} must be constant", call.name);
    }
    let bins = call.constant_integer(2, 10_000)?;
    let args = [super::collect::list(value, call.distinct), shares, Value::literal(bins)];
    Ok(kernel(call.name, ty, args, move |batch| {
        let (groups, shares) = (Collections::read(batch, 0)?, Collections::read(batch, 1)?);
        let doubles = |lists: &Collections, row| {
            let values = lists.values.as_primitive::<Float64Type>().values();
            Some(values.get(lists.at(row)?)?.to_vec())
        };
        let answers = |row| {
            let mut sorted = doubles(&groups, row).filter(|values| !values.is_empty())?;
            sorted.sort_by(f64::total_cmp);
            let answer = |share: f64| match share {
                0.0..=1.0 => batch.or_refuse(percentile(&sorted, share, bins as usize)),
                _ => batch.refuse(format!("a percentile must be between 0 and 1, not {share}")),
            };
            doubles(&shares, row)?.into_iter().map(answer).collect::<Option<Vec<_>>>()
        };
        if *batch.returns == Float64 {
            return batch.to_floats(|row| answers(row)?.pop());
        }
        let mut all = Vec::new();
        let shape = Shape::new(batch.rows, |row| {
            answers(row).inspect(|answers| all.extend_from_slice(answers)).map(|answers| answers.len())
        })?;
        shape.list(batch.returns, Arc::new(Float64Array::from(all)))
    }))
}
