//! Work that must keep up with another engine's.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::clock::Instant;

/// How long a state takes an engine, and how many it has found.
#[derive(Clone, Copy)]
pub struct Pace {
    pub each: Duration,
    pub states: u64,
}

impl Pace {
    pub fn time_for(self, states: u64) -> Duration {
        Duration::from_nanos((self.each.as_nanos() as u64).saturating_mul(states))
    }
}

/// Work that is given up if it is too slow.
pub struct Trial {
    began: Instant,
    grace: Duration,
    rival: Option<Pace>,
    /// It ends once the search is this [broad](crate::Watch::breadth).
    broadest: u64,
    has_lapsed: AtomicBool,
}

impl Trial {
    /// Its time is up after `grace`, and what it has earned against the pace of a `rival`.
    pub fn new(grace: Duration, rival: Option<Pace>) -> Self {
        Self { began: Instant::now(), grace, rival, broadest: u64::MAX, has_lapsed: false.into() }
    }

    pub fn narrower_than(self, broadest: u64) -> Self {
        Self { broadest, ..self }
    }

    pub(crate) fn has_lapsed(&self) -> bool {
        self.has_lapsed.load(Relaxed)
    }

    /// Tells whether it has lapsed by now, if it was held up for the time that is `left_out`.
    pub(crate) fn review(&self, states: u64, breadth: u64, left_out: Duration) -> bool {
        if breadth >= self.broadest || self.is_behind(states, left_out) {
            self.has_lapsed.store(true, Relaxed);
        }
        self.has_lapsed()
    }

    /// To run out of memory is no end of the job, if the rival has come further with as much.
    pub(crate) fn run_out_of_memory(&self, states: u64) {
        if self.rival.is_some_and(|rival| states <= rival.states) {
            self.has_lapsed.store(true, Relaxed);
        }
    }

    /// It must be clearly faster over the states that its rival has found, and may then be a little
    /// slower: by that time its own are worth keeping.
    fn is_behind(&self, states: u64, left_out: Duration) -> bool {
        let earned = self.rival.map_or(Duration::ZERO, |rival| {
            let beyond = rival.time_for(states.saturating_sub(rival.states)) / 2 * 3;
            (rival.time_for(states) / 3 * 2).max(beyond)
        });
        self.began.elapsed().saturating_sub(left_out) > self.grace.saturating_add(earned)
    }
}
