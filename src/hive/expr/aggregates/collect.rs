//! `collect_list` and `collect_set`: the values that are not NULL, in the order of their first row.

use std::collections::HashSet;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use arrow::datatypes::DataType;
use arrow::row::{RowConverter, SortField};
use datafusion::common::{Result, ScalarValue, internal_datafusion_err};
use datafusion::logical_expr::function::AccumulatorArgs;
use datafusion::logical_expr::{Accumulator, AggregateUDFImpl, EmitTo, GroupsAccumulator, Signature, Volatility};

use crate::hive::expr::nested::{self, Shape};
use crate::hive::expr::types;
use crate::hive::expr::value::Value;

/// A set up to this size is searched without an index.
const SMALL_SET: usize = 16;
/// What the allocator and the containers add to each value.
const OVERHEAD: usize = 48;

pub fn list(value: Value, distinct: bool) -> Value {
    let function = Collect { element: value.ty.clone(), distinct, signature: Signature::any(1, Volatility::Immutable) };
    let ty = types::list_of(value.ty.clone());
    super::aggregate(Arc::new(function.into()), vec![value], false, ty)
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Collect {
    element: DataType,
    distinct: bool,
    signature: Signature,
}

impl Collect {
    fn lists(&self, distinct: bool) -> Result<Lists> {
        Ok(Lists {
            ty: types::list_of(self.element.clone()),
            converter: RowConverter::new(vec![SortField::new(self.element.clone())])?,
            distinct,
            groups: Vec::new(),
            bytes: 0,
        })
    }
}

impl AggregateUDFImpl for Collect {
    fn name(&self) -> &str {
        if self.distinct { "collect_set" } else { "collect_list" }
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(types::list_of(self.element.clone()))
    }

    fn accumulator(&self, _: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        let lists = self.lists(self.distinct)?;
        Ok(Box::new(OneList { lists, repeats_hidden: false }))
    }

    /// A frame that slides keeps its repeats, to know when a value has left it.
    fn create_sliding_accumulator(&self, _: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        let lists = self.lists(false)?;
        Ok(Box::new(OneList { lists, repeats_hidden: self.distinct }))
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs) -> bool {
        true
    }

    fn create_groups_accumulator(&self, _: AccumulatorArgs) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(Box::new(self.lists(self.distinct)?))
    }

    fn default_value(&self, _: &DataType) -> Result<ScalarValue> {
        ScalarValue::try_from_array(&self.lists(false)?.build(&[Group::default()])?, 0)
    }
}

/// Values in Arrow's row format, so that one piece of code holds any type.
#[derive(Debug, Default)]
struct Group {
    values: Vec<Arc<[u8]>>,
    index: HashSet<Arc<[u8]>>,
}

impl Group {
    fn contains(&mut self, value: &[u8]) -> bool {
        if self.values.len() <= SMALL_SET {
            return self.values.iter().any(|known| **known == *value);
        }
        self.index.extend(self.values.iter().skip(self.index.len()).cloned());
        self.index.contains(value)
    }

    fn bytes(&self) -> usize {
        self.values.iter().map(|value| value.len() + OVERHEAD).sum()
    }
}

#[derive(Debug)]
struct Lists {
    ty: DataType,
    converter: RowConverter,
    distinct: bool,
    groups: Vec<Group>,
    bytes: usize,
}

fn only(columns: &[ArrayRef]) -> Result<&ArrayRef> {
    columns.first().ok_or_else(|| internal_datafusion_err!("collect has no column"))
}

fn passes(filter: Option<&BooleanArray>, row: usize) -> bool {
    filter.is_none_or(|filter| filter.is_valid(row) && filter.value(row))
}

impl Lists {
    /// `places` pairs a position in `values` with its group.
    fn add(&mut self, values: &ArrayRef, places: impl Iterator<Item = (usize, usize)>, groups: usize) -> Result<()> {
        self.groups.resize_with(groups.max(self.groups.len()), Group::default);
        let rows = self.converter.convert_columns(std::slice::from_ref(values))?;
        let nulls = values.logical_nulls();
        for (at, group) in places.filter(|(at, _)| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(*at))) {
            let value = rows.row(at).data();
            if let Some(group) = self.groups.get_mut(group)
                && !(self.distinct && group.contains(value))
            {
                self.bytes += value.len() + OVERHEAD;
                group.values.push(value.into());
            }
        }
        Ok(())
    }

    fn build(&self, groups: &[Group]) -> Result<ArrayRef> {
        let parser = self.converter.parser();
        let rows = groups.iter().flat_map(|group| &group.values).map(|value| parser.parse(value));
        let elements = only(&self.converter.convert_rows(rows)?)?.clone();
        Shape::new(groups.len(), |n| Some(groups.get(n)?.values.len()))?.list(&self.ty, elements)
    }
}

impl GroupsAccumulator for Lists {
    fn update_batch(
        &mut self,
        columns: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        total: usize,
    ) -> Result<()> {
        let places = groups.iter().copied().enumerate();
        self.add(only(columns)?, places.filter(|(row, _)| passes(filter, *row)), total)
    }

    fn merge_batch(&mut self, states: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        let lists = only(states)?.as_list::<i32>();
        // The lists may be a slice of a much longer array.
        let first = nested::range(lists.offsets(), 0).start;
        let lengths = lists.offsets().lengths();
        let values = lists.values().slice(first, lists.offsets().lengths().sum());
        let owners = lengths.zip(groups).flat_map(|(length, group)| std::iter::repeat_n(*group, length));
        self.add(&values, owners.enumerate(), total)
    }

    fn evaluate(&mut self, emit_to: EmitTo) -> Result<ArrayRef> {
        let groups = emit_to.take_needed(&mut self.groups);
        self.bytes -= groups.iter().map(Group::bytes).sum::<usize>();
        self.build(&groups)
    }

    fn state(&mut self, emit_to: EmitTo) -> Result<Vec<ArrayRef>> {
        Ok(vec![self.evaluate(emit_to)?])
    }

    /// A row that does not count becomes a list of one NULL, which merging skips.
    fn convert_to_state(&self, columns: &[ArrayRef], filter: Option<&BooleanArray>) -> Result<Vec<ArrayRef>> {
        let values = only(columns)?;
        let kept = (0..values.len()).map(|row| passes(filter, row).then_some(row));
        let shape = Shape::new(values.len(), |_| Some(1))?;
        Ok(vec![shape.list(&self.ty, nested::pick(values, kept)?)?])
    }

    fn size(&self) -> usize {
        self.bytes + self.groups.capacity() * size_of::<Group>()
    }
}

/// The one group of a query without `GROUP BY`, or of a window's frame.
#[derive(Debug)]
struct OneList {
    lists: Lists,
    repeats_hidden: bool,
}

impl Accumulator for OneList {
    fn update_batch(&mut self, columns: &[ArrayRef]) -> Result<()> {
        self.lists.update_batch(columns, &vec![0; only(columns)?.len()], None, 1)
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        self.lists.merge_batch(states, &vec![0; only(states)?.len()], 1)
    }

    fn retract_batch(&mut self, columns: &[ArrayRef]) -> Result<()> {
        let left = only(columns)?;
        if let Some(group) = self.lists.groups.first_mut() {
            let count = (left.len() - left.logical_null_count()).min(group.values.len());
            self.lists.bytes -= group.values.drain(..count).map(|value| value.len() + OVERHEAD).sum::<usize>();
        }
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        !self.lists.distinct
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        let mut seen = HashSet::new();
        let values = self.lists.groups.iter().flat_map(|group| &group.values);
        let values = values.filter(|value| !self.repeats_hidden || seen.insert(*value));
        let shown = Group { values: values.cloned().collect(), ..Group::default() };
        ScalarValue::try_from_array(&self.lists.build(&[shown])?, 0)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![self.evaluate()?])
    }

    fn size(&self) -> usize {
        self.lists.size()
    }
}
