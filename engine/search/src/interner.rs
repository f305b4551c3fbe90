//! One-word keys for things that vary in length.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashTable;

use crate::monitor::Limit;
use crate::watch::Watch;

/// A [`Pool`] that threads share.
#[derive(Default)]
pub struct Interner(Mutex<Pool>);

/// Strings of bytes, each kept once, and numbered in the order of their arrival.
#[derive(Default)]
pub struct Pool {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Each number with a part of its string's hash, so that the table grows without reading those.
    numbers: HashTable<(u32, u32)>,
    /// By number, the first string that was added [above](Self::add_above) it, or 0.
    heirs: Vec<u32>,
    hasher: foldhash::fast::RandomState,
    pinned: usize,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Pool {
    pub fn get(&self, number: u32) -> &[u8] {
        let start = (number as usize).checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start..self.ends[number as usize]]
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn add(&mut self, bytes: &[u8]) -> Result<u32, Limit> {
        let hash = self.hasher.hash_one(bytes) as u32;
        let is_same = |&(number, own): &(u32, u32)| own == hash && self.get(number) == bytes;
        if let Some(&(number, _)) = self.numbers.find(spread(hash), is_same) {
            return Ok(number);
        }
        let number = self.push(bytes)?;
        self.numbers.insert_unique(spread(hash), (number, hash), |&(_, hash)| spread(hash));
        Ok(number)
    }

    /// Adds a string that always comes with the same `older` one, as a tree's node does with its
    /// newest branch. The first for each is found from there, which saves a miss of the cache.
    pub fn add_above(&mut self, bytes: &[u8], older: u32) -> Result<u32, Limit> {
        self.heirs.resize(self.ends.len(), 0);
        match self.heirs[older as usize] {
            0 => self.push(bytes).inspect(|&number| self.heirs[older as usize] = number),
            heir if self.get(heir) == bytes => Ok(heir),
            _ => self.add(bytes),
        }
    }

    fn push(&mut self, bytes: &[u8]) -> Result<u32, Limit> {
        let number = u32::try_from(self.ends.len()).map_err(|_| Limit::States)?;
        self.bytes.extend_from_slice(bytes);
        self.ends.push(self.bytes.len());
        Ok(number)
    }

    /// Keeps those that it has now when it is [cleared](Interner::clear).
    pub fn pin(&mut self) {
        self.pinned = self.ends.len();
    }

    /// With the room that its table needs to grow, once that is near.
    pub fn bytes(&self) -> usize {
        let is_due = self.numbers.len() > self.numbers.capacity() / 16 * 15;
        let table = self.numbers.allocation_size() * if is_due { 3 } else { 1 };
        self.bytes.len() + size_of_val(&self.ends[..]) + size_of_val(&self.heirs[..]) + table
    }
}

impl Interner {
    pub fn lock(&self) -> MutexGuard<'_, Pool> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The key of the state that `numbers` describe. Small ones take a byte each.
    pub fn key(&self, numbers: &[i64], watch: &Watch) -> Result<u32, Limit> {
        let mut bytes = Vec::with_capacity(numbers.len() * 2);
        for &number in numbers {
            // A vector takes every byte.
            let _ = leb128::write::unsigned(&mut bytes, number as u64);
        }
        let mut pool = self.lock();
        watch.afford(pool.bytes() + bytes.len())?;
        pool.add(&bytes)
    }

    pub fn numbers(&self, key: u32) -> Vec<i64> {
        let pool = self.lock();
        let mut bytes = pool.get(key);
        let next = || leb128::read::unsigned(&mut bytes).ok();
        std::iter::from_fn(next).map(|number| number as i64).collect()
    }

    pub fn bytes(&self) -> usize {
        self.lock().bytes()
    }

    pub fn clear(&self) {
        let Pool { bytes, ends, numbers, heirs, pinned, .. } = &mut *self.lock();
        ends.truncate(*pinned);
        heirs.truncate(*pinned);
        heirs.iter_mut().filter(|heir| **heir as usize >= *pinned).for_each(|heir| *heir = 0);
        bytes.truncate(ends.last().copied().unwrap_or(0));
        numbers.retain(|&mut (number, _)| (number as usize) < *pinned);
    }
}
