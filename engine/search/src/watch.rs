//! The limits and the progress of one solver, which it looks at as it works.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::answer::{Aim, Found};
use crate::clock::{Clock, Instant};
use crate::known::Known;
use crate::memory::{Memory, Reservation};
use crate::monitor::{Limit, Monitor};
use crate::slice::Slice;

#[derive(Default)]
pub struct Watch {
    pub max_states: u64,
    /// `None` is most of the free memory.
    max_bytes: Option<usize>,
    memory: OnceLock<Arc<Memory>>,
    deadline: Option<Instant>,
    monitor: Option<Monitor>,
    /// Is told which solver runs, and why.
    pub notes: Option<fn(&str)>,
    /// Times the slices. The deadline is always in real time.
    pub clock: Clock,
    /// The time that a scheduler has given to this solver.
    pub(crate) slice: Option<Slice>,
    known: Option<Arc<Known>>,

    states: AtomicU64,
    depth: AtomicU32,
    proven: AtomicU64,
    /// The states of walks that are over. They count as progress, but not towards the limit.
    forgotten: AtomicU64,

    /// The bytes of the search's own tables, and those with the backend's as last reported.
    held: AtomicUsize,
    reported: AtomicUsize,
    /// The bytes that are [leased](Lease).
    reserved: AtomicUsize,
    /// The bytes that the board and the other solvers take.
    beside: AtomicUsize,
    has_run_out: AtomicBool,
}

/// How far a solver has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub states: u64,
    pub depth: u32,
    /// No solution has fewer moves or, in a game with costs, a lower cost.
    pub bound: u64,
    pub bytes: usize,
}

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
        monitor.iter().filter(|it| it.best().is_some()).for_each(|it| it.show_best(None));
        Self { max_states, max_bytes, deadline, monitor, ..Self::default() }
    }

    pub fn unlimited() -> Self {
        Self::new(u64::MAX, None, None, None)
    }

    /// The same limits, for a part of the work.
    pub(crate) fn child(&self, slice: Option<Slice>) -> Self {
        Self {
            memory: self.memory.clone(),
            monitor: self.monitor.clone(),
            notes: self.notes,
            clock: self.clock.clone(),
            slice,
            known: self.known.clone(),
            beside: self.outside().into(),
            ..Self::new(self.max_states, self.max_bytes, self.deadline, None)
        }
    }

    /// The same limits, for solvers that answer one question and share what they learn.
    pub fn sharing_knowledge(&self) -> Self {
        Self { known: Some(Arc::default()), ..self.child(None) }
    }

    /// The same limits, with the time up after `allowance` at the latest.
    pub fn within(&self, allowance: Duration) -> Self {
        let deadline = Instant::now().checked_add(allowance).into_iter().chain(self.deadline).min();
        Self { deadline, ..self.child(None) }
    }

    pub fn known(&self) -> Option<&Known> {
        self.known.as_deref()
    }

    pub fn note(&self, text: impl FnOnce() -> String) {
        self.notes.inspect(|tell| tell(&text()));
    }

    /// Notes how many states there are now.
    pub fn reach(&self, states: u64) {
        self.states.store(states.saturating_add(self.forgotten.load(Relaxed)), Relaxed);
    }

    /// Notes that the search begins anew.
    pub fn forget(&self) {
        self.forgotten.store(self.states.load(Relaxed), Relaxed);
    }

    /// Notes that no solution has fewer moves or, in a game with costs, a lower cost.
    pub fn prove(&self, bound: u64) {
        if self.proven.fetch_max(bound, Relaxed) < bound {
            self.known.iter().for_each(|known| known.prove(bound));
        }
    }

    /// Notes a solution, for the other solvers and for the monitor.
    pub fn offer(&self, found: Found, aim: Aim) {
        let value = found.value();
        let best = self.known().map_or(value, |known| known.offer(found, aim));
        self.monitor.iter().for_each(|monitor| monitor.show_best(Some(best)));
    }

    pub fn progress(&self) -> Progress {
        Progress {
            states: self.states.load(Relaxed),
            depth: self.depth.load(Relaxed),
            bound: self.proven.load(Relaxed),
            bytes: self.reported.load(Relaxed) + self.leased(),
        }
    }

    /// Takes the progress of its [children](Self::child) for its own.
    pub(crate) fn adopt(&self, Progress { states, depth, bound, bytes }: Progress) {
        self.reach(states);
        self.depth.store(depth, Relaxed);
        self.proven.fetch_max(bound, Relaxed);
        self.reported.store(bytes, Relaxed);
    }

    /// The bytes that are taken outside its children.
    pub(crate) fn outside(&self) -> usize {
        self.leased() + self.beside.load(Relaxed)
    }

    pub(crate) fn set_beside(&self, bytes: usize) {
        self.beside.store(bytes, Relaxed);
    }

    /// Fails once the time is up or the search is cancelled, and where work is to be
    /// [cut off](Self::retry).
    pub fn check(&self) -> Result<(), Limit> {
        self.check_time()?;
        self.slice.as_ref().map_or(Ok(()), |slice| slice.check_cut(&self.clock))
    }

    /// Fails once the time is up or the search is cancelled, and otherwise lets other solvers run.
    pub(crate) async fn rest(&self) -> Result<(), Limit> {
        self.check_time()?;
        self.pause().await;
        Ok(())
    }

    fn check_time(&self) -> Result<(), Limit> {
        self.slice.as_ref().map_or(Ok(()), |slice| slice.wait_at_gate(&self.clock))?;
        if self.monitor.as_ref().is_some_and(Monitor::is_cancelled) {
            return Err(Limit::Cancelled);
        }
        if self.deadline.is_some_and(|it| Instant::now() >= it) { Err(Limit::Time) } else { Ok(()) }
    }

    /// The limit that has stopped some work that does not tell, if one has.
    pub fn limit_met(&self) -> Option<Limit> {
        self.check().err().or(self.has_run_out.load(Relaxed).then_some(Limit::Memory))
    }

    /// Why [`check`](Self::check) failed.
    pub fn reason(&self) -> Limit {
        self.check().err().unwrap_or(Limit::Time)
    }

    /// Publishes progress, and fails if it is past a limit. It never cuts work off.
    pub fn report(&self, depth: u32, states: u64, bytes: usize) -> Result<(), Limit> {
        self.reach(states);
        self.depth.store(depth, Relaxed);
        self.reported.store(bytes, Relaxed);
        // Small searches run side by side, and would fight over the monitor's cache line.
        if let Some(Monitor(shown)) = &self.monitor
            && states > 500
        {
            let own = self.progress();
            shown.proven.fetch_max(own.bound, Relaxed);
            if self.is_leading() {
                shown.depth.store(depth, Relaxed);
                shown.states.store(own.states, Relaxed);
                shown.bytes.store(bytes + self.outside(), Relaxed);
            }
        }
        if states > self.max_states {
            return Err(Limit::States);
        }
        self.room_for(bytes)?;
        self.check_time()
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

    fn leased(&self) -> usize {
        self.reserved.load(Relaxed)
    }

    /// Fails unless an engine can have this many bytes, beside those that the search holds.
    pub fn afford(&self, bytes: usize) -> Result<(), Limit> {
        self.room_for(bytes.saturating_add(self.held.load(Relaxed)))
    }

    /// Whether so many bytes in all would be within the limit.
    pub(crate) fn has_room(&self, bytes: usize) -> bool {
        bytes <= self.usable(bytes)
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
        if self.has_room(bytes.saturating_add(self.outside())) {
            return Ok(());
        }
        self.has_run_out.store(true, Relaxed);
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
