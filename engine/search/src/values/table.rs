//! A table of positions: what is proven of the value of each.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub bounds: [i64; 2],
    /// The last search without a horizon that came here.
    pub visit: u32,
}

pub(super) struct Table {
    width: usize,
    keys: Vec<u32>,
    pub entries: Vec<Entry>,
    /// Each entry's index with a part of its key's hash, so that the table grows without reading those.
    indices: HashTable<(u32, u32)>,
}

fn hash(key: &[u32]) -> u32 {
    FixedState::default().hash_one(key) as u32
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Table {
    pub fn new(width: usize) -> Self {
        Self { width, keys: Vec::new(), entries: Vec::new(), indices: HashTable::new() }
    }

    #[inline]
    pub fn find(&self, key: &[u32]) -> Option<usize> {
        let hash = hash(key);
        let is_same = |&(index, own): &(u32, u32)| {
            own == hash && self.keys[index as usize * self.width..][..self.width] == *key
        };
        self.indices.find(spread(hash), is_same).map(|&(index, _)| index as usize)
    }

    /// Adds a key that it does not have, and returns the index.
    pub fn add(&mut self, key: &[u32], bounds: [i64; 2]) -> usize {
        let (index, hash) = (self.entries.len(), hash(key));
        self.keys.extend_from_slice(key);
        self.entries.push(Entry { bounds, visit: 0 });
        self.indices.insert_unique(spread(hash), (index as u32, hash), |&(_, hash)| spread(hash));
        index
    }

    /// With the room that it needs to grow, once that is near.
    pub fn bytes(&self) -> usize {
        let is_due = self.indices.len() > self.indices.capacity() / 16 * 15;
        let indices = self.indices.allocation_size() * if is_due { 3 } else { 1 };
        size_of_val(&self.keys[..]) + size_of_val(&self.entries[..]) + indices
    }
}
