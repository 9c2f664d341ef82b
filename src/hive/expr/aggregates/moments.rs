//! `corr` and the variance of a window, updated row by row with Hive's formulas so that the last
//! digits agree.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use arrow::datatypes::{DataType, Float64Type};
use datafusion::common::{Result, ScalarValue, internal_err};
use datafusion::logical_expr::{Accumulator, AggregateUDF, Volatility, create_udaf};

use crate::hive::expr::value::Value;

fn function<A: Accumulator + Default>(name: &str, args: usize, states: usize) -> Arc<AggregateUDF> {
    Arc::new(create_udaf(
        name,
        vec![DataType::Float64; args],
        Arc::new(DataType::Float64),
        Volatility::Immutable,
        Arc::new(|_| Ok(Box::new(A::default()))),
        Arc::new(vec![DataType::Float64; states]),
    ))
}

pub fn correlation() -> Arc<AggregateUDF> {
    function::<Correlation>("corr", 2, 6)
}

/// For windows only.
pub fn squared_deviations(value: Value) -> Value {
    let function = function::<Deviations>("squared_deviations", 1, 0);
    super::aggregate(function, vec![value], false, DataType::Float64)
}

/// The rows that have no NULL.
fn rows<const N: usize>(columns: &[ArrayRef]) -> impl Iterator<Item = [f64; N]> {
    (0..columns.first().map_or(0, |column| column.len())).filter_map(move |row| {
        let mut values = [0.0; N];
        for (value, column) in values.iter_mut().zip(columns) {
            *value = column.is_valid(row).then(|| column.as_primitive::<Float64Type>().value(row))?;
        }
        Some(values)
    })
}

#[derive(Debug, Default)]
struct Correlation {
    count: f64,
    mean_x: f64,
    mean_y: f64,
    xx: f64,
    yy: f64,
    xy: f64,
}

impl Accumulator for Correlation {
    fn update_batch(&mut self, columns: &[ArrayRef]) -> Result<()> {
        for [y, x] in rows(columns) {
            let (dx, dy) = (x - self.mean_x, y - self.mean_y);
            self.count += 1.0;
            self.mean_x += dx / self.count;
            self.mean_y += dy / self.count;
            self.xx += dx * (x - self.mean_x);
            self.yy += dy * (y - self.mean_y);
            self.xy += dx * (y - self.mean_y);
        }
        Ok(())
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        for [count, mean_x, mean_y, xx, yy, xy] in rows(states).filter(|state| state[0] > 0.0) {
            let (dx, dy) = (mean_x - self.mean_x, mean_y - self.mean_y);
            let share = count / (self.count + count);
            self.xx += xx + dx * dx * self.count * share;
            self.yy += yy + dy * dy * self.count * share;
            self.xy += xy + dx * dy * self.count * share;
            self.mean_x += dx * share;
            self.mean_y += dy * share;
            self.count += count;
        }
        Ok(())
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        let state = [self.count, self.mean_x, self.mean_y, self.xx, self.yy, self.xy];
        Ok(state.map(ScalarValue::from).to_vec())
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        let varies = self.xx != 0.0 && self.yy != 0.0;
        Ok(varies.then(|| self.xy / self.yy.sqrt() / self.xx.sqrt()).into())
    }

    fn size(&self) -> usize {
        size_of::<Self>()
    }
}

#[derive(Debug, Default)]
struct Deviations {
    frame: VecDeque<f64>,
    /// How many values of the frame are in `sum` and `squares`.
    counted: usize,
    sum: f64,
    squares: f64,
}

impl Accumulator for Deviations {
    fn update_batch(&mut self, columns: &[ArrayRef]) -> Result<()> {
        self.frame.extend(rows(columns).map(|[value]| value));
        Ok(())
    }

    /// Taking a value out again would change the last digits, so the frame is counted anew.
    fn retract_batch(&mut self, columns: &[ArrayRef]) -> Result<()> {
        self.frame.drain(..rows::<1>(columns).count().min(self.frame.len()));
        (self.counted, self.sum, self.squares) = (0, 0.0, 0.0);
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        for value in self.frame.range(self.counted..) {
            self.counted += 1;
            self.sum += value;
            let count = self.counted as f64;
            if self.counted > 1 {
                self.squares += (count * value - self.sum).powi(2) / (count * (count - 1.0));
            }
        }
        Ok((self.counted > 0).then_some(self.squares).into())
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        internal_err!("a window has no partial state")
    }

    fn merge_batch(&mut self, _: &[ArrayRef]) -> Result<()> {
        self.state().map(drop)
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.frame.capacity() * size_of::<f64>()
    }
}
