//! One-word keys for states that vary in length.

use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;

use crate::watch::{Limit, Watch};

#[derive(Default)]
pub struct Interner(Mutex<States>);

#[derive(Default)]
struct States {
    set: IndexSet<Box<[u8]>, foldhash::fast::RandomState>,
    bytes: usize,
}

impl Interner {
    fn lock(&self) -> MutexGuard<'_, States> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The key of the state that `numbers` describe. Small ones take a byte each.
    pub fn key(&self, numbers: &[i64], watch: &Watch) -> Result<u32, Limit> {
        /// The set's entry, its slack while it grows, and the allocator's header.
        const OVERHEAD: usize = 100;
        let mut bytes = Vec::with_capacity(numbers.len() * 2);
        for &number in numbers {
            // A vector takes every byte.
            let _ = leb128::write::unsigned(&mut bytes, number as u64);
        }
        let mut states = self.lock();
        if let Some(index) = states.set.get_index_of(&bytes[..]) {
            return Ok(index as u32);
        }
        states.bytes += bytes.len() + OVERHEAD;
        watch.afford(states.bytes)?;
        u32::try_from(states.set.insert_full(bytes[..].into()).0).map_err(|_| Limit::States)
    }

    pub fn numbers(&self, key: u32) -> Vec<i64> {
        let states = self.lock();
        let mut bytes = &states.set[key as usize][..];
        let next = || leb128::read::unsigned(&mut bytes).ok();
        std::iter::from_fn(next).map(|number| number as i64).collect()
    }

    pub fn bytes(&self) -> usize {
        self.lock().bytes
    }

    pub fn clear(&self) {
        *self.lock() = States::default();
    }
}
