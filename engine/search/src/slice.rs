//! The slice of time that a scheduler gives to a solver.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::clock::Clock;
use crate::monitor::Limit;

/// A time that several threads read. `Duration::MAX` stands for never.
#[derive(Default)]
pub(crate) struct SharedTime(AtomicU64);

impl SharedTime {
    pub fn get(&self) -> Duration {
        match self.0.load(Relaxed) {
            u64::MAX => Duration::MAX,
            nanos => Duration::from_nanos(nanos),
        }
    }

    pub fn set(&self, time: Duration) {
        self.0.store(time.as_nanos().try_into().unwrap_or(u64::MAX), Relaxed);
    }

    pub fn add(&self, time: Duration) {
        self.set(self.get().saturating_add(time));
    }

    pub fn has_come(&self, clock: &Clock) -> bool {
        let time = self.get();
        time < Duration::MAX && clock.now() >= time
    }
}

/// What a scheduler and a solver tell each other.
#[derive(Default)]
pub(crate) struct Slice {
    /// The solver pauses at its first chance after this time.
    pub end: SharedTime,
    pub has_ended: AtomicBool,
    /// Work that cannot pause is cut off at this time.
    pub cut: SharedTime,
    pub was_cut: AtomicBool,
    pub is_leading: AtomicBool,
    /// About how long the solver needs for what it is to build next.
    pub price: SharedTime,
    /// How long it has spent on building, in all.
    pub building: SharedTime,
    /// A solver on a thread of its own tells here that it pauses, and waits to be resumed.
    pub gate: Option<Mutex<(Sender<Event>, Receiver<()>)>>,
}

impl Slice {
    pub fn check_cut(&self, clock: &Clock) -> Result<(), Limit> {
        if self.end.has_come(clock) {
            self.has_ended.store(true, Relaxed);
            if self.cut.has_come(clock) {
                self.was_cut.store(true, Relaxed);
                return Err(Limit::Time);
            }
        }
        Ok(())
    }

    pub fn wait_at_gate(&self, clock: &Clock) -> Result<(), Limit> {
        let Some(gate) = self.gate.as_ref().filter(|_| self.end.has_come(clock)) else {
            return Ok(());
        };
        let (events, resume) = &*gate.lock().unwrap_or_else(PoisonError::into_inner);
        // Neither end outlives a scheduler that has dropped the solver.
        let _ = events.send(Event::Paused);
        resume.recv().map_err(|_| Limit::Cancelled)
    }
}

/// What a solver on a thread of its own tells its scheduler.
pub(crate) enum Event {
    Paused,
    Ended,
}
