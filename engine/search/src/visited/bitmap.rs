//! The visited states where keys are short: a bit for every key that there could be.

use super::memory::{Vectors, prefetch};
use super::table::Table;
use crate::monitor::Limit;

pub(super) struct Bitmap(Vectors);

impl Bitmap {
    /// The bitmap's size for keys of `key_bits`, if they fit a word.
    pub fn bytes(key_bits: usize) -> Option<usize> {
        (key_bits <= 32).then(|| 32 << key_bits.saturating_sub(8))
    }

    pub fn from_table(table: &Table, bytes: usize) -> Result<Self, Limit> {
        let mut bitmap = Self(Vectors::zeroed(bytes / 32)?);
        bitmap.insert(&table.words().collect::<Vec<_>>(), &mut Vec::new());
        Ok(bitmap)
    }

    pub fn size(&self) -> usize {
        size_of_val(&*self.0)
    }

    /// Adds `keys`, and appends the indices of the new ones to `fresh`.
    pub fn insert(&mut self, keys: &[u32], fresh: &mut Vec<u32>) {
        const AHEAD: usize = 48;
        let words: &mut [u32] = bytemuck::cast_slice_mut(&mut self.0);
        for (block, first) in keys.chunks(64).zip((0..).step_by(64)) {
            let mut new = 0u64;
            for (index, &key) in block.iter().enumerate() {
                let later = keys.get(first + index + AHEAD).unwrap_or(&key);
                prefetch(words.as_ptr().wrapping_add(*later as usize / 32));
                let word = &mut words[key as usize / 32];
                new |= u64::from(!*word >> (key % 32) & 1) << index;
                *word |= 1 << (key % 32);
            }
            fresh.extend(crate::words::set_bits(new).map(|index| first as u32 + index));
        }
    }
}
