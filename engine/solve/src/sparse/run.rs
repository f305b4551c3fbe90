//! All that a running program reads and writes.

use gridwright_core::game::{Dir, Stage, VarId, World};
use gridwright_search::{Lease, Limit, Watch};

use super::grid::Cell;
use super::jam::Jam;
use super::regions::Watcher;
use super::term::Source;
use super::world::SparseWorld;
use crate::player::{Flow, Interrupt};

/// A value for each cell, most of them 0.
#[derive(Clone, Default)]
pub struct Overlay {
    values: Vec<i64>,
    /// Those that are not 0, in the order in which they were set.
    pub cells: Vec<Cell>,
}

impl Overlay {
    #[inline(always)]
    pub fn get(&self, cell: Cell) -> i64 {
        self.values.get(cell as usize).copied().unwrap_or(0)
    }

    /// After a value is set back to 0, `cells` must be [tidied](Self::tidy).
    #[inline(always)]
    pub fn set(&mut self, cell: Cell, value: i64) {
        if std::mem::replace(&mut self.values[cell as usize], value) == 0 && value != 0 {
            self.cells.push(cell);
        }
    }

    pub fn tidy(&mut self) {
        self.cells.retain(|&cell| self.values[cell as usize] != 0);
        self.cells.sort();
        self.cells.dedup();
    }

    pub fn clear(&mut self, cells: usize) {
        if self.values.is_empty() {
            self.values = vec![0; cells];
        }
        self.cells.drain(..).for_each(|cell| self.values[cell as usize] = 0);
    }
}

/// The result of a function that reads the whole board. One with many values has an overlay too.
#[derive(Clone, Copy, Default)]
pub struct Memo {
    /// When it was worked out; 0 is never.
    pub made: u64,
    pub value: i64,
}

pub struct Run<'a> {
    pub world: SparseWorld,
    pub stage: &'a Stage,
    watch: &'a Watch,
    lease: Lease<'a>,
    /// A formula that fails notes it here, and gives 0.
    pub halt: Option<Interrupt>,
    work: usize,
    pub paid: u32,
    /// The lines of the `Say` steps, if they are wanted.
    pub said: Option<Vec<String>>,
    /// The move's walk, and whether it has been followed to its end.
    pub walk: Vec<Dir>,
    pub walked: bool,
    /// By slot. Each variable has the slot of its own number.
    pub overlays: Vec<Overlay>,
    pub memos: Vec<Memo>,
    pub watchers: Vec<Watcher>,
    /// Kept for their memory.
    pub jam: Option<Box<Jam>>,
    lists: Vec<Vec<u32>>,
    numbers: Vec<Vec<i64>>,
}

/// What a run keeps from one move to the next. It borrows nothing.
#[derive(Clone)]
pub struct Parked {
    pub world: SparseWorld,
    work: usize,
    walk: Vec<Dir>,
    overlays: Vec<Overlay>,
    memos: Vec<Memo>,
    watchers: Vec<Watcher>,
    jam: Option<Box<Jam>>,
    lists: Vec<Vec<u32>>,
    numbers: Vec<Vec<i64>>,
}

impl Parked {
    pub fn new(world: SparseWorld, slots: usize) -> Self {
        let (overlays, memos) = (vec![Overlay::default(); slots], vec![Memo::default(); slots]);
        let (work, walk, watchers, jam, lists, numbers) = Default::default();
        Self { world, work, walk, overlays, memos, watchers, jam, lists, numbers }
    }

    #[inline(always)]
    pub fn resume<'a>(self, stage: &'a Stage, watch: &'a Watch, lease: Lease<'a>) -> Run<'a> {
        let Self { world, work, walk, overlays, memos, watchers, jam, lists, numbers } = self;
        Run {
            world,
            stage,
            watch,
            lease,
            halt: None,
            work,
            paid: 0,
            said: None,
            walk,
            walked: false,
            overlays,
            memos,
            watchers,
            jam,
            lists,
            numbers,
        }
    }
}

impl<'a> Run<'a> {
    /// It starts from `start`, of which there may be a `world` already.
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
        Ok(Parked::new(world, slots).resume(stage, watch, lease))
    }

    #[inline(always)]
    pub fn park(self) -> Parked {
        let Self { world, work, walk, overlays, memos, watchers, jam, lists, numbers, .. } = self;
        Parked { world, work, walk, overlays, memos, watchers, jam, lists, numbers }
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

    /// Fails if a formula has since the last call.
    #[inline(always)]
    pub fn flow(&mut self) -> Flow {
        if self.halt.is_some() { self.halt.take().map_or(Ok(()), Err) } else { Ok(()) }
    }

    /// Halts for this reason, unless a formula has failed first.
    pub fn halted<T>(&mut self, why: Interrupt) -> Flow<T> {
        Err(self.halt.take().unwrap_or(why))
    }

    /// Counts so many units of work, and tells whether to go on.
    #[inline(always)]
    pub fn tick(&mut self, work: usize) -> bool {
        self.work += work;
        if self.work > 1 << 11 {
            self.look_at_limits();
        }
        self.halt.is_none()
    }

    #[cold]
    fn look_at_limits(&mut self) {
        self.work = 0;
        let overlays = self.overlays.iter().map(|it| 8 * it.values.len() + 4 * it.cells.len());
        let watchers = self.watchers.iter().map(Watcher::bytes);
        let scratch = self
            .lists
            .iter()
            .map(|it| 4 * it.capacity())
            .chain(self.jam.as_deref().map(Jam::bytes));
        let bytes = self.world.bytes() + overlays.chain(watchers).chain(scratch).sum::<usize>();
        if let Err(limit) = self.lease.resize(bytes).and_then(|()| self.watch.check()) {
            self.halt.get_or_insert(Interrupt::Stopped(limit));
        }
    }

    /// Takes out an overlay to fill it. It is empty.
    pub fn blank(&mut self, slot: usize) -> Overlay {
        let is_new = self.overlays[slot].values.is_empty();
        self.overlays[slot].clear(self.world.grid.cells());
        self.tick(if is_new { self.world.grid.cells() } else { 0 });
        std::mem::take(&mut self.overlays[slot])
    }

    #[inline(always)]
    pub fn var(&self, var: VarId) -> i64 {
        self.world.numbers[self.world.counters + var]
    }

    #[inline(always)]
    pub fn assign(&mut self, var: VarId, value: i64) {
        self.world.numbers[self.world.counters + var] = value;
        self.touch(var);
    }

    /// Notes that a variable has changed.
    #[inline(always)]
    pub fn touch(&mut self, var: VarId) {
        self.world.versions[self.world.members.len() + 1 + var] = self.world.clock;
    }

    /// Makes sure of the memo in `slot`, which `make` works out from `sources`.
    #[inline(always)]
    pub fn remember(
        &mut self,
        slot: usize,
        sources: &[Source],
        make: impl FnOnce(&mut Self) -> i64,
    ) -> i64 {
        let Memo { made, value } = self.memos[slot];
        if made != 0 && sources.iter().all(|&it| self.world.versions[it as usize] < made) {
            return value;
        }
        self.world.clock += 1;
        let value = make(self);
        let made = if self.halt.is_none() { self.world.clock } else { 0 };
        self.memos[slot] = Memo { made, value };
        value
    }

    /// Lends `work` an empty list of cells or ids.
    #[inline(always)]
    pub fn with_list<T>(&mut self, work: impl FnOnce(&mut Self, &mut Vec<u32>) -> T) -> T {
        let mut list = self.lists.pop().unwrap_or_default();
        let result = work(self, &mut list);
        list.clear();
        self.lists.push(list);
        result
    }

    #[inline(always)]
    pub fn with_numbers<T>(&mut self, work: impl FnOnce(&mut Self, &mut Vec<i64>) -> T) -> T {
        let mut list = self.numbers.pop().unwrap_or_default();
        let result = work(self, &mut list);
        list.clear();
        self.numbers.push(list);
        result
    }

    #[inline(always)]
    pub fn is_walled(&self, cell: Cell, dir: Dir) -> bool {
        !self.stage.walls.is_empty() && self.stage.is_walled(cell as usize, dir)
    }

    /// The cell at offset `dir` from `cell`, unless a wall or the edge is in the way.
    #[inline(always)]
    pub fn pass(&self, cell: Cell, dir: Dir) -> Option<Cell> {
        self.world.grid.step(cell, dir).filter(|_| !self.is_walled(cell, dir))
    }
}
