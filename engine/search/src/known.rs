//! What the solvers of one question share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::answer::{Aim, Answer, Found};

#[derive(Default)]
pub struct Known {
    bound: AtomicU64,
    best: Mutex<Option<Found>>,
    pub dead: OnceLock<DeadBits>,
}

impl Known {
    /// No solution has fewer moves or, in a game with costs, a lower cost.
    pub fn bound(&self) -> u64 {
        self.bound.load(Relaxed)
    }

    pub(crate) fn prove(&self, bound: u64) {
        self.bound.fetch_max(bound, Relaxed);
    }

    /// The best solution so far, which may not be the best there is.
    pub fn best(&self) -> Option<Found> {
        self.best.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn has_solution(&self) -> bool {
        self.best.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    /// Adds what other solvers have learnt to the `answer` of one that has proven nothing.
    pub fn complete(&self, answer: &mut Answer, aim: Aim) {
        answer.found().into_iter().for_each(|own| _ = self.offer(own, aim));
        self.best().into_iter().for_each(|best| answer.set_found(best));
        if aim == Aim::FewestMoves {
            answer.depth = answer.depth.max(self.bound().try_into().unwrap_or(u32::MAX));
        }
    }

    /// Keeps a solution, unless one as good is known, and gives the best one's value.
    pub(crate) fn offer(&self, found: Found, aim: Aim) -> i64 {
        let best = &mut *self.best.lock().unwrap_or_else(PoisonError::into_inner);
        let better = best.take().filter(|best| best.rank(aim) <= found.rank(aim));
        best.insert(better.unwrap_or(found)).value()
    }
}

/// No state can be won that has a bit of `mask` set, in keys of this [layout](crate::Space::layout).
pub struct DeadBits {
    pub layout: u64,
    pub mask: Vec<u32>,
}
