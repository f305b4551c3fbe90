//! What a user sees of a running search, and what can stop it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicU64, AtomicUsize};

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
    /// One word for it: `states`, `memory`, `time` or `interrupt`.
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
pub struct Monitor(pub(crate) Arc<Progress>);

#[derive(Debug, Default)]
pub(crate) struct Progress {
    cancelled: AtomicBool,
    pub depth: AtomicU32,
    pub proven: AtomicU64,
    pub states: AtomicU64,
    pub bytes: AtomicUsize,
    has_best: AtomicBool,
    best: AtomicI64,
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

    /// The best solution that it has found so far: its score, its cost, or else its moves.
    pub fn best(&self) -> Option<i64> {
        self.0.has_best.load(Relaxed).then(|| self.0.best.load(Relaxed))
    }

    pub(crate) fn show_best(&self, best: Option<i64>) {
        self.0.best.store(best.unwrap_or(0), Relaxed);
        self.0.has_best.store(best.is_some(), Relaxed);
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
