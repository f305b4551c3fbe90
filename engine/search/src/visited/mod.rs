//! The states that a walk has seen. The set only tells new keys from old, so any walk can use it.

mod bitmap;
mod compare;
mod memory;
mod sharing;
mod table;

use bitmap::Bitmap;
use sharing::Owners;
use table::{Inserted, Shape, Table};

use crate::by_width;
use crate::monitor::Limit;
use crate::space::{Children, Space};
use crate::watch::Watch;
use crate::words::gather;

pub struct Visited {
    store: Store,
    shape: Shape,
    threads: usize,
    /// The size of a bitmap for these keys, if one could serve.
    bitmap_bytes: Option<usize>,
}

enum Store {
    Table(Table),
    /// Replaces the table once it would not be much larger.
    Bitmap(Bitmap),
}

/// How the duplicates among the children of one wave are found.
#[derive(Clone, Copy)]
pub enum Dedup {
    /// Every child is taken to be new, and is not remembered.
    Off,
    OneThread,
    /// With a shard for each thread.
    Shared(Shape),
}

/// Children on their way through the visited set.
#[derive(Default)]
pub struct Candidates {
    pub children: Children,
    /// The indices of the new children.
    pub fresh: Vec<u32>,
    /// The keys of the new children.
    pub fresh_keys: Vec<u32>,
    /// Each child's number, if the set numbers its states.
    pub numbers: Vec<u32>,
    owners: Owners,
    is_finished: bool,
}

impl Candidates {
    pub fn clear(&mut self) {
        self.children.clear();
        self.fresh.clear();
        self.is_finished = false;
    }

    /// The work before [`Visited::insert`] that any thread can do.
    pub fn prepare(&mut self, dedup: Dedup) {
        if let Dedup::Shared(shape) = dedup {
            self.owners.assign(&self.children.keys, shape);
        }
    }

    /// Completes `fresh` and `fresh_keys` after [`Visited::insert`]. A second call does nothing.
    pub fn finish(&mut self, dedup: Dedup, width: usize) {
        if std::mem::replace(&mut self.is_finished, true) {
            return;
        }
        let keys = &self.children.keys;
        match dedup {
            Dedup::Off => {
                self.fresh.extend(0..(keys.len() / width) as u32);
                return self.fresh_keys.clone_from(keys);
            }
            Dedup::OneThread => {}
            Dedup::Shared(_) => self.owners.merge_into(&mut self.fresh),
        }
        by_width!(width, gather(keys, &self.fresh, width, &mut self.fresh_keys));
    }
}

impl Visited {
    /// With `numbered`, the set also gives the number of each state that is met again.
    pub fn new(space: &dyn Space, numbered: bool, threads: usize) -> Result<Self, Limit> {
        let table = Table::new(space.width(), numbered, threads)?;
        let bitmap_bytes = if numbered { None } else { Bitmap::bytes(space.key_bits()) };
        Ok(Self { shape: table.shape, store: Store::Table(table), threads, bitmap_bytes })
    }

    /// The quickest way to find the duplicates in this many lists of children.
    pub fn dedup(&self, lists: usize) -> Dedup {
        match self.store {
            Store::Table(_) if lists > 1 && !self.shape.numbered => {
                Dedup::Shared(Shape { shards: self.threads, ..self.shape })
            }
            Store::Table(_) | Store::Bitmap(_) => Dedup::OneThread,
        }
    }

    /// The most bytes that the set takes while `more` keys are added.
    pub fn peak_bytes(&self, more: usize) -> usize {
        match &self.store {
            Store::Table(table) => table.peak_bytes(more),
            Store::Bitmap(bitmap) => bitmap.size(),
        }
    }

    /// Adds the children of `wave`, in order. New ones are numbered from `next`.
    pub fn insert<'a>(
        &mut self,
        wave: impl Iterator<Item = &'a mut Candidates>,
        dedup: Dedup,
        mut next: u32,
    ) -> Result<(), Limit> {
        match (&mut self.store, dedup) {
            (_, Dedup::Off) => {}
            (Store::Bitmap(bitmap), _) => {
                wave.for_each(|it| bitmap.insert(&it.children.keys, &mut it.fresh));
            }
            (Store::Table(table), Dedup::Shared(_)) => {
                let lists: Vec<_> = wave.map(|it| (&it.children.keys[..], &it.owners)).collect();
                sharing::insert(table, self.threads, &lists)?;
            }
            (Store::Table(table), Dedup::OneThread) => {
                for Candidates { children, fresh, numbers, .. } in wave {
                    let out = Inserted { fresh, numbers, next };
                    table::insert(&mut table.shards, 0, self.shape, &children.keys, out)?;
                    next = next.wrapping_add(fresh.len() as u32);
                }
            }
        }
        Ok(())
    }

    /// Turns the table into a bitmap, once the bitmap is smaller and there is room for both. A
    /// small bitmap is so much quicker that it is worth up to 16 times the table's memory.
    pub fn compact(&mut self, watch: &Watch) -> Result<(), Limit> {
        if let (Store::Table(table), Some(bytes)) = (&self.store, self.bitmap_bytes)
            && bytes <= table.peak_bytes(0) * if bytes <= 16 << 20 { 16 } else { 1 }
            && watch.afford(2 * bytes).is_ok()
        {
            self.store = Store::Bitmap(Bitmap::from_table(table, bytes)?);
        }
        Ok(())
    }
}
