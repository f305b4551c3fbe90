//! One thread's share of a layer, on its way through the visited table.

use std::sync::{Mutex, PoisonError};

use super::table::Shape;
use super::{Children, Verdicts};

/// A batch of states to expand, and what becomes of their children.
#[derive(Default)]
pub(super) struct Piece {
    /// The index in the frontier of its first state.
    pub offset: usize,
    pub children: Children,
    /// The children of each thread's shards.
    pub bins: Vec<Mutex<Bin>>,
    pub fresh: Vec<u32>,
    pub fresh_keys: Vec<u32>,
    pub numbers: Vec<u32>,
    pub verdicts: Verdicts,
}

#[derive(Default)]
pub(super) struct Bin {
    pub keys: Vec<u32>,
    pub children: Vec<u32>,
    pub fresh: Vec<u32>,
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

    /// Merges the bins' new states back into canonical order.
    pub fn gather_bins(&mut self) {
        let mut is_fresh = vec![0u64; self.children.keys.len().div_ceil(64)];
        for bin in &mut self.bins {
            let bin = bin.get_mut().unwrap_or_else(PoisonError::into_inner);
            for child in bin.fresh.iter().map(|&index| bin.children[index as usize]) {
                is_fresh[child as usize / 64] |= 1 << (child % 64);
            }
        }
        for (bits, first) in is_fresh.into_iter().zip((0..).step_by(64)) {
            self.fresh.extend(super::set_bits(bits).map(|index| first + index));
        }
    }
}

pub(super) fn sort_into_bins<const N: usize>(piece: &mut Piece, shape: Shape, threads: usize) {
    let width = if N == 0 { shape.width } else { N };
    piece.bins.resize_with(threads, Mutex::default);
    let mut bins: Vec<_> = piece
        .bins
        .iter_mut()
        .map(|bin| bin.get_mut().unwrap_or_else(PoisonError::into_inner))
        .collect();
    bins.iter_mut()
        .for_each(|bin| [&mut bin.keys, &mut bin.children].into_iter().for_each(Vec::clear));
    // Hashing apart from sorting lets the processor overlap the hashes.
    let keys = piece.children.keys.chunks_exact(width);
    let by_thread = Shape { shards: threads, ..shape };
    let owners: Vec<_> = keys.clone().map(|key| by_thread.shard(key).0 as u16).collect();
    for ((key, owner), child) in keys.zip(owners).zip(0..) {
        let bin = &mut bins[usize::from(owner)];
        bin.keys.extend_from_slice(key);
        bin.children.push(child);
    }
}

pub(super) fn gather_fresh<const N: usize>(piece: &mut Piece, width: usize) {
    let width = if N == 0 { width } else { N };
    piece.fresh_keys.resize(piece.fresh.len() * width, 0);
    for (key, &child) in piece.fresh_keys.chunks_exact_mut(width).zip(&piece.fresh) {
        key.copy_from_slice(&piece.children.keys[child as usize * width..][..width]);
    }
}
