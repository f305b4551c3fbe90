//! All that a running program reads and writes.

use std::time::Duration;

use gridwright_core::game::{Stage, VarId, World};
use gridwright_core::semantics::{Cell, Collisions, Dice, Overlay, Scratch};
use gridwright_search::clock::Instant;
use gridwright_search::{Lease, Limit, Watch};

use super::profile::{self, Meter};
use super::world::{Source, SparseWorld};
use crate::player::{Flow, Interrupt};

/// The cells on which a term holds, kept up to date from the world's log of changes.
#[derive(Clone, Default)]
pub struct Watcher {
    pub cells: Vec<Cell>,
    /// By cell: its index in `cells` plus one, or 0.
    pub places: Vec<u32>,
    /// How many entries of the world's log have been taken in.
    pub seen: usize,
}

impl Watcher {
    fn bytes(&self) -> usize {
        4 * (self.cells.len() + self.places.len())
    }

    #[inline]
    pub fn mark(&mut self, cell: Cell, holds: bool) {
        let place = self.places[cell as usize];
        if holds && place == 0 {
            self.cells.push(cell);
            self.places[cell as usize] = self.cells.len() as u32;
        } else if !holds && place != 0 {
            self.cells.swap_remove(place as usize - 1);
            self.cells
                .get(place as usize - 1)
                .inspect(|&&moved| self.places[moved as usize] = place);
            self.places[cell as usize] = 0;
        }
    }
}

/// The result of a function that reads the whole board. One with many values has an overlay too.
#[derive(Clone, Copy, Default)]
pub struct Memo {
    /// The world's clock when the result was worked out, or 0 if it is not valid.
    pub made: u64,
    pub value: i64,
}

pub struct Run<'a> {
    pub world: SparseWorld,
    pub stage: &'a Stage,
    watch: &'a Watch,
    lease: Lease<'a>,
    /// A formula that faults notes that here, and gives 0.
    pub halt: Option<Interrupt>,
    pub paid: u32,
    /// The lines of the `Say` steps, if they are wanted.
    pub said: Option<Vec<String>>,
    pub cache: Cache,
}

/// What a run keeps from one move to the next, besides its world. It borrows nothing.
#[derive(Clone, Default)]
pub struct Cache {
    /// The work done since the last look at the limits.
    work: usize,
    /// How many looks there have been. If notes are told, steps are timed after one in a few.
    looks: u32,
    timed_since: Option<Instant>,
    /// The time of the running step before the last look.
    uncharged: Duration,
    is_timing: bool,
    /// By slot. Each variable has the slot of its own number, and whole-board functions the rest.
    pub overlays: Vec<Overlay>,
    pub memos: Vec<Memo>,
    pub watchers: Vec<Watcher>,
    pub collisions: Option<Box<Collisions>>,
    pub scratch: Scratch,
}

impl Cache {
    pub fn new(slots: usize) -> Self {
        let (overlays, memos) = (vec![Overlay::default(); slots], vec![Memo::default(); slots]);
        Self { overlays, memos, ..Self::default() }
    }

    fn bytes(&self) -> usize {
        let overlays = self.overlays.iter().map(|it| 8 * it.values.len() + 4 * it.cells.len());
        let watchers = self.watchers.iter().map(Watcher::bytes);
        let lists = self.scratch.lists.iter().map(|it| 4 * it.capacity());
        overlays
            .chain(watchers)
            .chain(lists)
            .chain(self.collisions.as_deref().map(Collisions::bytes))
            .sum()
    }
}

impl<'a> Run<'a> {
    /// `world` is `start` in sparse form, if that has been made already.
    pub fn new(
        stage: &'a Stage,
        start: &World,
        world: Option<SparseWorld>,
        watch: &'a Watch,
        slots: usize,
    ) -> Result<Self, Limit> {
        let lease = watch.lease(
            world.as_ref().map_or_else(|| SparseWorld::bytes_for(stage, start), SparseWorld::bytes),
        )?;
        let world = world.unwrap_or_else(|| SparseWorld::new(stage, start));
        Ok(Self::resume(stage, world, Cache::new(slots), watch, lease))
    }

    #[inline(always)]
    pub fn resume(
        stage: &'a Stage,
        world: SparseWorld,
        cache: Cache,
        watch: &'a Watch,
        lease: Lease<'a>,
    ) -> Self {
        Self { world, stage, watch, lease, halt: None, paid: 0, said: None, cache }
    }

    #[inline(always)]
    pub fn dice(&mut self) -> &mut Dice {
        &mut self.cache.scratch.dice
    }

    #[cold]
    pub fn fault(&mut self) -> i64 {
        self.halt.get_or_insert(Interrupt::Fault);
        0
    }

    #[inline(always)]
    pub fn or_fault(&mut self, value: Option<i64>) -> i64 {
        value.unwrap_or_else(|| self.fault())
    }

    /// Returns the interrupt that a formula has noted since the last call, if any.
    #[inline(always)]
    pub fn flow(&mut self) -> Flow {
        if self.halt.is_some() { self.halt.take().map_or(Ok(()), Err) } else { Ok(()) }
    }

    /// For a formula, which cannot return an interrupt: keeps it for the next [`flow`](Self::flow).
    #[inline(always)]
    pub fn defer<T: Default>(&mut self, outcome: Flow<T>) -> T {
        outcome.inspect_err(|&interrupt| self.halt = Some(interrupt)).unwrap_or_default()
    }

    /// Counts so many units of work, and tells whether to go on.
    #[inline(always)]
    pub fn tick(&mut self, work: usize) -> bool {
        self.cache.work += work;
        if self.cache.work > 1 << 11 {
            self.look_at_limits();
        }
        self.halt.is_none()
    }

    #[cold]
    fn look_at_limits(&mut self) {
        self.cache.work = 0;
        if self.watch.notes.is_some() {
            let cache = &mut self.cache;
            cache.looks = cache.looks.wrapping_add(1);
            cache.uncharged += cache.timed_since.map_or(Duration::ZERO, profile::since);
            cache.timed_since = cache.looks.is_multiple_of(profile::EVERY).then(Instant::now);
            cache.is_timing |= cache.timed_since.is_some();
        }
        let bytes = self.world.bytes() + self.cache.bytes();
        if let Err(limit) = self.lease.resize(bytes).and_then(|()| self.watch.check()) {
            self.halt.get_or_insert(Interrupt::Stopped(limit));
        }
    }

    /// Gives a step that has just run the time that is not yet charged.
    #[inline(always)]
    pub fn charge(&mut self, meter: &Meter) {
        if self.cache.is_timing {
            self.charge_slowly(meter);
        }
    }

    #[cold]
    fn charge_slowly(&mut self, meter: &Meter) {
        let cache = &mut self.cache;
        let time = std::mem::take(&mut cache.uncharged)
            + cache.timed_since.map_or(Duration::ZERO, profile::since);
        meter.add(time, &self.stage.game.source, self.watch);
        cache.timed_since = cache.timed_since.map(|_| Instant::now());
        cache.is_timing = cache.timed_since.is_some();
    }

    #[inline(always)]
    pub fn var(&self, var: VarId) -> i64 {
        self.world.numbers[self.world.counters + var]
    }

    /// Notes that a variable has changed.
    #[inline(always)]
    pub fn touch(&mut self, var: VarId) {
        self.world.versions[self.world.members.len() + 1 + var] = self.world.clock;
    }

    /// The memo in `slot`. `make` works it out again if one of its `sources` has changed.
    #[inline(always)]
    pub fn remember(
        &mut self,
        slot: usize,
        sources: &[Source],
        make: impl FnOnce(&mut Self) -> i64,
    ) -> i64 {
        let Memo { made, value } = self.cache.memos[slot];
        if made != 0 && sources.iter().all(|&it| self.world.versions[it as usize] < made) {
            return value;
        }
        self.world.clock += 1;
        let value = make(self);
        let made = if self.halt.is_none() { self.world.clock } else { 0 };
        self.cache.memos[slot] = Memo { made, value };
        value
    }
}
