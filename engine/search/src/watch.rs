//! Limits on a search, and its progress.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::clock::Instant;
use crate::memory::{Memory, Reservation};
use crate::trial::Trial;

/// What stopped a search before it had an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// `Options::max_states`.
    States,
    /// `Options::max_memory`.
    Memory,
    /// `Options::timeout`.
    Time,
    /// [`Monitor::cancel`].
    Cancelled,
}

impl Limit {
    /// One word for it, as JSON has it.
    #[doc(hidden)]
    pub fn key(self) -> &'static str {
        ["states", "memory", "time", "interrupt"][self as usize]
    }
}

impl std::fmt::Display for Limit {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let limits =
            ["the limit on states", "the limit on memory", "the limit on time", "an interrupt"];
        out.write_str(limits[*self as usize])
    }
}

/// Lets another thread see how far a search is, and stop it. Clones watch the same search.
#[derive(Clone, Debug, Default)]
pub struct Monitor(Arc<Progress>);

#[derive(Debug, Default)]
struct Progress {
    cancelled: AtomicBool,
    depth: AtomicU32,
    proven: AtomicU64,
    states: AtomicU64,
    bytes: AtomicUsize,
}

impl Monitor {
    /// Stops every search that has this monitor, now and later.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// How many moves deep the search is.
    pub fn depth(&self) -> u32 {
        self.0.depth.load(Relaxed)
    }

    /// What it has proven so far: no solution has fewer moves or, where the rules have a `Pay`,
    /// a lower cost.
    pub fn bound(&self) -> u64 {
        self.0.proven.load(Relaxed)
    }

    /// How many states it has visited.
    pub fn states(&self) -> u64 {
        self.0.states.load(Relaxed)
    }

    /// How many bytes it holds.
    pub fn memory(&self) -> usize {
        self.0.bytes.load(Relaxed)
    }
}

/// The limits of one search, which engines look at as they work.
#[derive(Default)]
pub struct Watch {
    pub max_states: u64,
    /// `None` is most of the free memory.
    max_bytes: Option<usize>,
    memory: OnceLock<Arc<Memory>>,
    deadline: Option<Instant>,
    monitor: Option<Monitor>,
    /// What the search holds beside the engine, and how far it has come.
    held: AtomicUsize,
    states: AtomicU64,
    depth: AtomicU32,
    proven: AtomicU64,
    /// The states of walks that are over. They count as progress, but not towards the limit.
    forgotten: AtomicU64,
    /// What the board takes, and what workers have [leased](Lease).
    reserved: AtomicUsize,
    /// What other work has taken from the search: nanoseconds so far, and bytes at present.
    left_out: AtomicU64,
    beside: AtomicUsize,
    has_run_out: AtomicBool,
    hides_bound: bool,
    trial: Option<Trial>,
    pacer: Option<Box<Pacer>>,
}

/// Is called at each look at the limits. It may hold the work up, or end it.
type Pacer = dyn Fn(&Watch) -> Result<(), Limit> + Send + Sync;

impl Watch {
    pub fn new(
        max_states: u64,
        max_bytes: Option<usize>,
        deadline: Option<Instant>,
        monitor: Option<Monitor>,
    ) -> Self {
        if let Some(Monitor(progress)) = monitor.as_ref().filter(|it| it.bound() > 0) {
            progress.proven.store(0, Relaxed);
        }
        Self { max_states, max_bytes, deadline, monitor, ..Self::default() }
    }

    /// The same limits, with the time also up when `trial` lapses.
    pub fn on(&self, trial: Trial) -> Self {
        Self { trial: Some(trial), ..self.anew() }
    }

    /// The same limits, for work that runs when `pacer` lets it.
    pub fn paced_by(
        &self,
        pacer: impl Fn(&Self) -> Result<(), Limit> + Send + Sync + 'static,
    ) -> Self {
        Self { pacer: Some(Box::new(pacer)), ..self.anew() }
    }

    /// The same limits, for a search whose bounds are not to be shown.
    pub fn proving_nothing(&self) -> Self {
        Self { hides_bound: true, ..self.anew() }
    }

    fn anew(&self) -> Self {
        Self {
            monitor: self.monitor.clone(),
            memory: self.memory.clone(),
            reserved: self.leased().into(),
            hides_bound: self.hides_bound,
            ..Self::new(self.max_states, self.max_bytes, self.deadline, None)
        }
    }

    /// Notes that other work has held the search up for that `time`, and now has so many `bytes`.
    pub fn make_way(&self, time: Duration, bytes: usize) {
        self.left_out.fetch_add(time.as_nanos() as u64, Relaxed);
        self.beside.store(bytes, Relaxed);
    }

    /// For how long other work has held it up.
    pub fn left_out(&self) -> Duration {
        Duration::from_nanos(self.left_out.load(Relaxed))
    }

    /// Notes how many states there are now.
    pub fn reach(&self, states: u64) {
        self.states.store(states.saturating_add(self.forgotten.load(Relaxed)), Relaxed);
    }

    /// Notes that the search begins anew.
    pub(crate) fn forget(&self) {
        self.forgotten.store(self.states(), Relaxed);
    }

    /// Notes that no solution has fewer moves or, in a game with costs, a lower cost.
    pub fn prove(&self, bound: u64) {
        self.proven.fetch_max(bound, Relaxed);
    }

    pub fn proven(&self) -> u64 {
        self.proven.load(Relaxed)
    }

    /// Whether it has ended a trial, for a reason that is not the user's.
    pub fn has_lapsed(&self) -> bool {
        self.trial.as_ref().is_some_and(Trial::has_lapsed)
    }

    pub fn states(&self) -> u64 {
        self.states.load(Relaxed)
    }

    /// About how many states a layer has. The first few count for little.
    pub fn breadth(&self) -> u64 {
        self.states() / (u64::from(self.depth.load(Relaxed)) + 16)
    }

    pub fn unlimited() -> Self {
        Self::new(u64::MAX, None, None, None)
    }

    /// Fails once the time is up or the search is cancelled.
    pub fn check(&self) -> Result<(), Limit> {
        self.pacer.as_ref().map_or(Ok(()), |pacer| pacer(self))?;
        if self.monitor.as_ref().is_some_and(Monitor::is_cancelled) {
            return Err(Limit::Cancelled);
        }
        if self.deadline.is_some_and(|it| Instant::now() >= it) {
            return Err(Limit::Time);
        }
        let has_lapsed =
            |trial: &Trial| trial.review(self.states(), self.breadth(), self.left_out());
        if self.trial.as_ref().is_some_and(has_lapsed) { Err(Limit::Time) } else { Ok(()) }
    }

    /// The limit that has stopped some work that does not tell, if one has.
    pub fn limit_met(&self) -> Option<Limit> {
        self.check().err().or(self.has_run_out.load(Relaxed).then_some(Limit::Memory))
    }

    /// Why [`check`](Self::check) failed.
    pub fn reason(&self) -> Limit {
        self.check().err().unwrap_or(Limit::Time)
    }

    /// Publishes progress, and fails if it is past a limit.
    pub fn report(&self, depth: u32, states: u64, bytes: usize) -> Result<(), Limit> {
        self.reach(states);
        self.depth.store(depth, Relaxed);
        // Small searches run side by side, and would fight over the monitor's cache line.
        if let Some(Monitor(progress)) = &self.monitor
            && states > 500
        {
            progress.depth.store(depth, Relaxed);
            progress.proven.fetch_max(if self.hides_bound { 0 } else { self.proven() }, Relaxed);
            progress.states.store(self.states(), Relaxed);
            progress.bytes.store(bytes + self.leased(), Relaxed);
        }
        if states > self.max_states {
            return Err(Limit::States);
        }
        self.room_for(bytes)?;
        self.check()
    }

    /// Fails if the `children` of one state are past the limit on their own, so that a
    /// state with a vast number of moves need not be expanded to its end.
    pub fn check_children(
        &self,
        children: impl ExactSizeIterator<Item: std::hash::Hash + Eq>,
    ) -> Result<(), Limit> {
        let count = children.len();
        let due = count >= 128 && count.is_power_of_two() && count as u64 > self.max_states;
        let distinct = || children.collect::<foldhash::HashSet<_>>().len() as u64;
        if due && distinct() > self.max_states { Err(Limit::States) } else { Ok(()) }
    }

    /// Sets aside so many bytes, unless there is no room for them.
    pub fn lease(&self, bytes: usize) -> Result<Lease<'_>, Limit> {
        let mut lease = Lease { watch: self, bytes: 0 };
        lease.resize(bytes).map(|()| lease)
    }

    pub fn hold(&self, bytes: usize) {
        self.held.store(bytes, Relaxed);
    }

    pub fn held(&self) -> usize {
        self.held.load(Relaxed)
    }

    pub fn leased(&self) -> usize {
        self.reserved.load(Relaxed)
    }

    /// Fails unless an engine can have this many bytes, beside those that the search holds.
    pub fn afford(&self, bytes: usize) -> Result<(), Limit> {
        self.room_for(bytes.saturating_add(self.held.load(Relaxed)))
    }

    /// Whether the search, with so many bytes of its engine's, has used only a small part of its memory.
    pub fn holds_little(&self, bytes: usize) -> bool {
        self.room_for(16 * (bytes + self.held.load(Relaxed))).is_ok()
    }

    /// How many bytes an engine can have, beside those that are leased.
    pub fn room(&self) -> usize {
        self.usable(usize::MAX).saturating_sub(self.leased())
    }

    /// The limit on memory, which is no more than the system can give.
    pub fn memory_limit(&self) -> usize {
        self.memory.get_or_init(Memory::current).limit(self.max_bytes)
    }

    /// Sets aside address space that will hold next to nothing, if there is plenty.
    pub fn reserve_addresses(&self, bytes: usize) -> Option<Reservation> {
        self.memory.get_or_init(Memory::current).reserve(bytes)
    }

    /// The limit on memory, for one who asks for so many `bytes`.
    fn usable(&self, bytes: usize) -> usize {
        /// To ask the system would take longer than a small search does.
        const SURELY_FREE: usize = 16 << 20;
        let limit = match bytes < SURELY_FREE / 2 {
            true => self.max_bytes.unwrap_or(SURELY_FREE),
            false => self.memory_limit(),
        };
        // For the program itself, and for what the allocator keeps of memory that was freed.
        limit - (limit / 3).min(16 << 20) - (limit / 10).min(48 << 20)
    }

    fn room_for(&self, bytes: usize) -> Result<(), Limit> {
        let bytes = bytes.saturating_add(self.leased() + self.beside.load(Relaxed));
        if bytes <= self.usable(bytes) {
            return Ok(());
        }
        self.has_run_out.store(true, Relaxed);
        self.trial.iter().for_each(|trial| trial.run_out_of_memory(self.states()));
        Err(Limit::Memory)
    }
}

/// Memory that counts towards a watch's limit until it is dropped.
pub struct Lease<'a> {
    watch: &'a Watch,
    bytes: usize,
}

impl Lease<'_> {
    pub fn resize(&mut self, bytes: usize) -> Result<(), Limit> {
        let more = bytes.wrapping_sub(std::mem::replace(&mut self.bytes, bytes));
        self.watch.reserved.fetch_add(more, Relaxed);
        self.watch.afford(0)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.watch.reserved.fetch_sub(self.bytes, Relaxed);
    }
}
