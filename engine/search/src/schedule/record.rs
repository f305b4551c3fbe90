//! What the scheduler knows of a solver.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::monitor::Limit;
use crate::slice::Slice;
use crate::watch::Progress;

/// What a solver is good for, which decides its share of the time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Enumerates states, and leads until another is known to be faster.
    Main,
    /// Enumerates the same states many at a time, which pays only in broad layers.
    Batched,
    /// Enumerates the same states one at a time.
    Serial,
    /// Proves the answer in another way, and is compared by its bound.
    Prover,
    /// Finds solutions, and proves nothing.
    Finder,
}

impl Role {
    pub(super) fn enumerates(self) -> bool {
        matches!(self, Self::Main | Self::Batched | Self::Serial)
    }
}

#[derive(Clone, Debug)]
pub struct Record {
    pub name: &'static str,
    pub role: Role,
    /// It leads for so long at the start, as it is likely to win.
    pub head_start: Duration,
    /// A finder's or a prover's share of the time is multiplied by this.
    pub weight: f64,
    pub progress: Progress,
    /// Its time so far, on searching and on getting ready.
    pub searching: Duration,
    pub building: Duration,
    pub(super) is_live: bool,
    /// The limit that has stopped it.
    pub(super) limit: Option<Limit>,
    /// About how long its next piece of work takes, if that cannot pause.
    pub(super) price: Duration,
    /// That work has been cut off once, after so long.
    pub(super) was_cut: bool,
    /// The time spent and the states reached as the present lap began. A lap ends with a slice
    /// that finds states and is not cut off, so that one long piece of work spoils only one lap.
    lap: (Duration, u64),
    /// The seconds that a state took in the last two laps.
    paces: [Option<f64>; 2],
    /// The time spent and the proven bound, recorded whenever the time has doubled.
    bounds: Vec<(Duration, u64)>,
}

impl Record {
    pub(super) fn new(name: &'static str, role: Role) -> Self {
        Self {
            name,
            role,
            head_start: Duration::ZERO,
            weight: 1.0,
            progress: Progress::default(),
            searching: Duration::ZERO,
            building: Duration::ZERO,
            is_live: true,
            limit: None,
            price: Duration::ZERO,
            was_cut: false,
            lap: (Duration::ZERO, 0),
            paces: [None; 2],
            bounds: Vec::new(),
        }
    }

    pub fn spent(&self) -> Duration {
        self.searching + self.building
    }

    /// Adds a slice that `took` so long.
    pub(super) fn note(&mut self, took: Duration, slice: &Slice, progress: Progress) {
        let built = slice.building.get().saturating_sub(self.building);
        self.building += built;
        self.searching += took.saturating_sub(built);
        self.was_cut = slice.was_cut.load(Relaxed);
        self.price = if self.was_cut { took } else { slice.price.get() };
        self.progress = Progress { states: progress.states.max(self.lap.1), ..progress };
        let found = self.progress.states - self.lap.1;
        if found > 0 && !self.was_cut {
            let pace = (self.searching - self.lap.0).as_secs_f64() / found as f64;
            self.paces = [self.paces[1], Some(pace)];
            self.lap = (self.searching, progress.states);
        }
        if progress.bound > 0 && self.bounds.last().is_none_or(|it| self.searching > 2 * it.0) {
            self.bounds.push((self.searching, progress.bound));
        }
    }

    /// Notes states that another solver has reached for it.
    pub(super) fn skip_to(&mut self, states: u64) {
        self.progress.states = self.progress.states.max(states);
        self.lap.1 = self.progress.states;
    }

    /// The seconds that a state takes it, if that has been measured. The faster of two laps counts,
    /// as the machine may have been busy during one; a lap that finds nothing counts once it is longer.
    pub fn pace(&self) -> Option<f64> {
        let stalled = (self.searching - self.lap.0).as_secs_f64();
        match self.paces {
            [Some(earlier), Some(later)] => Some(earlier.min(later).max(stalled)),
            // The first lap includes warming up, and alone is no reason to take the lead away.
            _ if self.role == Role::Main && !self.was_cut => None,
            [_, Some(only)] => Some(only.max(stalled)),
            _ => (self.role == Role::Main).then_some(f64::INFINITY),
        }
    }

    /// Whether one of its last laps that found states was quicker than the `other` is now.
    pub(super) fn was_faster_than(&self, other: &Self) -> bool {
        other.pace().is_some_and(|theirs| self.paces.iter().flatten().any(|&own| own < theirs))
    }

    /// About how many states a layer has. The first few count for little.
    pub(super) fn breadth(&self) -> u64 {
        self.progress.states / (u64::from(self.progress.depth) + 16)
    }

    /// The exponent with which its time has grown, as a power of its bound.
    pub(super) fn growth(&self) -> f64 {
        let Some(&(then, before)) = self.bounds.iter().rev().nth(2) else { return 0.0 };
        // It is part of the way to the next bound.
        let now = self.progress.bound as f64 + 1.0;
        self.searching.div_duration_f64(then).ln() / (now / (before as f64 + 0.5)).ln()
    }
}
