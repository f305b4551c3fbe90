//! Lets threads fill one table at once. Each thread has its own shards, and meets their keys in
//! canonical order, so the same children are new for any number of threads.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use wide::i16x8;

use super::table::{self, Inserted, Shape, Table};
use crate::by_width;
use crate::monitor::Limit;
use crate::words::{gather, set_bits};

/// Which thread looks up each of a list of keys.
#[derive(Default)]
pub struct Owners {
    /// A thread for each key; then -1 up to a multiple of 64.
    threads: Vec<i16>,
    /// The indices of the new keys that each thread found.
    found: Vec<Mutex<Vec<u32>>>,
}

impl Owners {
    /// `shape` has a shard for each thread.
    pub(super) fn assign(&mut self, keys: &[u32], shape: Shape) {
        fn assign<const N: usize>(threads: &mut [i16], keys: &[u32], shape: Shape) {
            let width = if N == 0 { shape.width } else { N };
            for (thread, key) in threads.iter_mut().zip(keys.chunks_exact(width)) {
                *thread = shape.hash(key).shard() as i16;
            }
        }
        let count = keys.len() / shape.width;
        self.found.resize_with(shape.shards, Mutex::default);
        self.threads.resize(count.next_multiple_of(64), -1);
        self.threads[count..].fill(-1);
        by_width!(shape.width, assign(&mut self.threads, keys, shape));
    }

    /// Fills `indices` with the positions of the keys that `thread` looks up.
    fn list(&self, thread: usize, indices: &mut Vec<u32>) {
        let own = i16x8::splat(thread as i16);
        indices.clear();
        for (threads, first) in self.threads.chunks_exact(64).zip((0..).step_by(64)) {
            let (eights, _) = threads.as_chunks::<8>();
            let mut left = eights.iter().rfold(0, |bits: u64, &eight| {
                bits << 8 | u64::from(i16x8::from(eight).simd_eq(own).to_bitmask())
            });
            // The bits are counted first, so that the list grows once.
            indices.extend((0..left.count_ones()).map(|_| {
                let index = left.trailing_zeros();
                left &= left.wrapping_sub(1);
                first + index
            }));
        }
    }

    /// Moves the new keys that all threads found to `fresh`, in order.
    pub(super) fn merge_into(&mut self, fresh: &mut Vec<u32>) {
        let mut is_fresh = vec![0u64; self.threads.len() / 64];
        for found in &mut self.found {
            for index in found.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
                is_fresh[index as usize / 64] |= 1 << (index % 64);
            }
        }
        for (bits, first) in is_fresh.into_iter().zip((0..).step_by(64)) {
            fresh.extend(set_bits(bits).map(|index| first + index));
        }
    }
}

/// Adds lists of keys to `table`, and tells their owners which were new.
pub(super) fn insert(
    table: &mut Table,
    threads: usize,
    lists: &[(&[u32], &Owners)],
) -> Result<(), Limit> {
    let shape = table.shape;
    let share = shape.shards / threads;
    // All threads grow their shards now: one that grew alone would keep the others waiting.
    let more = lists.iter().map(|(keys, _)| keys.len()).sum::<usize>() / shape.width;
    let due: Vec<_> =
        (0..share).filter(|&it| table.shards[it].must_grow(shape, more / 2)).collect();
    table.shards.par_chunks_mut(share).enumerate().try_for_each(|(thread, shards)| {
        due.iter().try_for_each(|&shard| shards[shard].grow(shape))?;
        let [mut indices, mut own_keys, mut fresh] = [const { Vec::new() }; 3];
        for (keys, owners) in lists {
            // A thread picks out its own keys, so that the copy stays in its cache.
            owners.list(thread, &mut indices);
            by_width!(shape.width, gather(keys, &indices, shape.width, &mut own_keys));
            let out = Inserted { fresh: &mut fresh, numbers: &mut Vec::new(), next: 0 };
            table::insert(shards, thread * share, shape, &own_keys, out)?;
            let mut found = owners.found[thread].lock().unwrap_or_else(PoisonError::into_inner);
            found.extend(fresh.iter().map(|&index| indices[index as usize]));
        }
        Ok(())
    })
}
