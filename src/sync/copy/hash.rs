//! Fast hashes of rows and keys, a column at a time. They are only ever compared with each other.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hash, Hasher};

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Decimal128Type, Float64Type, Int64Type};
use twox_hash::XxHash3_64;

use crate::error::Result;

const SEEDS: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xc2b2_ae3d_27d4_eb4f];
const NULL: u64 = 0x5851_f42d_4c95_7f2d;

/// 128 bits, since two keys that collided would cost a row.
#[derive(Clone, Copy, Eq, PartialEq)]
pub struct Key(u64, u64);

pub type KeyMap<V> = HashMap<Key, V, BuildHasherDefault<AlreadyHashed>>;

pub fn keys(columns: &[ArrayRef]) -> Result<Vec<Key>> {
    let (first, second) = (seeded(columns, SEEDS[0])?, seeded(columns, SEEDS[1])?);
    Ok(first.into_iter().zip(second).map(|(first, second)| Key(first, second)).collect())
}

pub fn rows(columns: &[ArrayRef]) -> Result<Vec<u64>> {
    seeded(columns, SEEDS[0])
}

/// The same for any order of the rows. Summed rather than XORed, so that duplicates do not cancel.
pub fn sum(columns: &[ArrayRef]) -> Result<u64> {
    Ok(rows(columns)?.into_iter().fold(0, u64::wrapping_add))
}

fn seeded(columns: &[ArrayRef], seed: u64) -> Result<Vec<u64>> {
    let mut hashes = vec![seed; columns.first().map_or(0, Array::len)];
    for column in columns {
        match column.data_type() {
            DataType::Utf8 | DataType::Binary => {
                let values = cast(column, &DataType::Binary)?;
                let values = values.as_binary::<i32>();
                fold(&mut hashes, column, |hash, row| {
                    mix(hash, XxHash3_64::oneshot_with_seed(seed, values.value(row)))
                });
            }
            DataType::Decimal128(..) => {
                let values = column.as_primitive::<Decimal128Type>().values();
                fold(&mut hashes, column, |hash, row| mix(mix(hash, values[row] as u64), (values[row] >> 64) as u64));
            }
            DataType::Float32 | DataType::Float64 => {
                let values = cast(column, &DataType::Float64)?;
                let values = values.as_primitive::<Float64Type>().values();
                fold(&mut hashes, column, |hash, row| mix(hash, values[row].to_bits()));
            }
            _ => {
                let values = cast(column, &DataType::Int64)?;
                let values = values.as_primitive::<Int64Type>().values();
                fold(&mut hashes, column, |hash, row| mix(hash, values[row].cast_unsigned()));
            }
        }
    }
    Ok(hashes)
}

fn fold(hashes: &mut [u64], column: &ArrayRef, cell: impl Fn(u64, usize) -> u64) {
    let nulls = column.nulls();
    for (row, hash) in hashes.iter_mut().enumerate() {
        // Mixing twice keeps NULL apart from every one value.
        *hash =
            if nulls.is_some_and(|nulls| nulls.is_null(row)) { mix(mix(*hash, NULL), NULL) } else { cell(*hash, row) };
    }
}

/// SplitMix64's finaliser, a bijection: rows that differ in one number never collide.
#[inline]
fn mix(hash: u64, value: u64) -> u64 {
    let mut x = hash ^ value;
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (x ^ (x >> 31)).wrapping_add(SEEDS[0])
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0);
    }
}

#[derive(Default)]
pub struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = XxHash3_64::oneshot_with_seed(self.0, bytes);
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::{Int32Array, StringArray};

    use super::*;

    #[test]
    fn nulls_empties_and_swaps_all_differ() {
        let numbers = [None, Some(0), Some(1)];
        let texts = [None, Some(""), Some("1")];
        let pick = |divisor: usize| (0..81).map(move |row| row / divisor % 3);
        let columns: Vec<ArrayRef> = vec![
            Arc::new(pick(1).map(|at| numbers[at]).collect::<Int32Array>()),
            Arc::new(pick(3).map(|at| numbers[at]).collect::<Int32Array>()),
            Arc::new(pick(9).map(|at| texts[at]).collect::<StringArray>()),
            Arc::new(pick(27).map(|at| texts[at]).collect::<StringArray>()),
        ];
        assert_eq!(rows(&columns).unwrap().into_iter().collect::<std::collections::HashSet<_>>().len(), 81);
    }
}
