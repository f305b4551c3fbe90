//! One thread's share of a layer, on its way through the visited table.

use std::sync::{Mutex, PoisonError};

use wide::i16x8;

use super::table::Shape;
use super::{Children, Verdicts};

/// A batch of states to expand, and what becomes of their children.
#[derive(Default)]
pub(super) struct Piece {
    /// The index in the frontier of its first state.
    pub offset: usize,
    pub children: Children,
    /// For each child, the thread whose shards it belongs to; then -1 up to a multiple of 64.
    owners: Vec<i16>,
    /// The new children that each thread found.
    found: Vec<Mutex<Vec<u32>>>,
    pub fresh: Vec<u32>,
    pub fresh_keys: Vec<u32>,
    pub numbers: Vec<u32>,
    pub verdicts: Verdicts,
}

/// The children of a piece that belong to one thread: their keys, and their indices in the piece.
#[derive(Default)]
pub(super) struct Share {
    pub keys: Vec<u32>,
    children: Vec<u32>,
}

impl Piece {
    pub fn clear(&mut self) {
        let Self { children, verdicts, .. } = self;
        [&mut children.keys, &mut self.fresh, &mut self.fresh_keys, &mut self.numbers]
            .into_iter()
            .for_each(Vec::clear);
        children.sources.clear();
        verdicts.statuses.clear();
        verdicts.scores.clear();
        children.fault = None;
    }

    /// Notes which of a thread's `share` were new.
    pub fn note_fresh(&self, thread: usize, share: &Share, fresh: &[u32]) {
        let mut found = self.found[thread].lock().unwrap_or_else(PoisonError::into_inner);
        found.extend(fresh.iter().map(|&index| share.children[index as usize]));
    }

    /// Merges the new children of all threads back into canonical order.
    pub fn merge_fresh(&mut self) {
        let mut is_fresh = vec![0u64; self.owners.len() / 64];
        for found in &mut self.found {
            for child in found.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
                is_fresh[child as usize / 64] |= 1 << (child % 64);
            }
        }
        for (bits, first) in is_fresh.into_iter().zip((0..).step_by(64)) {
            self.fresh.extend(super::set_bits(bits).map(|index| first + index));
        }
    }
}

pub(super) fn find_owners<const N: usize>(piece: &mut Piece, shape: Shape, threads: usize) {
    let width = if N == 0 { shape.width } else { N };
    let count = piece.children.keys.len() / width;
    piece.found.resize_with(threads, Mutex::default);
    piece.owners.resize(count.next_multiple_of(64), -1);
    piece.owners[count..].fill(-1);
    let by_thread = Shape { shards: threads, ..shape };
    for (index, owner) in piece.owners[..count].iter_mut().enumerate() {
        *owner = by_thread.shard(&piece.children.keys[index * width..][..width]).0 as i16;
    }
}

/// Each thread picks out its own children, which is quicker than being handed them: the copy then
/// stays in its cache.
pub(super) fn take_share<const N: usize>(
    piece: &Piece,
    thread: usize,
    width: usize,
    share: &mut Share,
) {
    let own = i16x8::splat(thread as i16);
    share.children.clear();
    for (owners, first) in piece.owners.chunks_exact(64).zip((0..).step_by(64)) {
        let is_own = owners.as_chunks::<8>().0.iter().rfold(0, |bits: u64, &eight| {
            bits << 8 | u64::from(i16x8::from(eight).simd_eq(own).to_bitmask())
        });
        let mut left = is_own;
        share.children.extend((0..is_own.count_ones()).map(|_| {
            let index = left.trailing_zeros();
            left &= left.wrapping_sub(1);
            first + index
        }));
    }
    gather::<N>(&piece.children.keys, &share.children, width, &mut share.keys);
}

pub(super) fn gather_fresh<const N: usize>(piece: &mut Piece, width: usize) {
    gather::<N>(&piece.children.keys, &piece.fresh, width, &mut piece.fresh_keys);
}

/// Makes `out` the keys at `indices`.
fn gather<const N: usize>(keys: &[u32], indices: &[u32], width: usize, out: &mut Vec<u32>) {
    let width = if N == 0 { width } else { N };
    out.resize(indices.len() * width, 0);
    for (key, &index) in out.chunks_exact_mut(width).zip(indices) {
        key.copy_from_slice(&keys[index as usize * width..][..width]);
    }
}
