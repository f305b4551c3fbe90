//! How long a search has run, and how long a state takes it.

use std::time::{Duration, Instant};

use gridwright_search::Pace;

pub struct Stopwatch {
    began: Instant,
    paused: Duration,
    /// The time and the states as the latest lap began. A lap ends once those have doubled.
    lap: Option<(Duration, u64)>,
    /// The time that a state took in the last two laps.
    laps: [Option<Duration>; 2],
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { began: Instant::now(), paused: Duration::ZERO, lap: None, laps: [None; 2] }
    }

    /// The time so far, in which the search has reached so many states.
    pub fn read(&mut self, states: u64) -> Duration {
        let spent = self.began.elapsed().saturating_sub(self.paused);
        match self.lap {
            // Before the first state, the time goes to getting ready.
            _ if states == 0 => {}
            Some((_, before)) if states < 2 * before => {}
            lap => {
                let each = lap.map(|(then, before)| {
                    spent.saturating_sub(then).div_f64((states - before) as f64)
                });
                (self.lap, self.laps) = (Some((spent, states)), [self.laps[1], each]);
            }
        }
        spent
    }

    /// By the quicker of two laps, as the machine may have been busy during one. A lap that has
    /// taken most of the time without ending tells more than they do.
    pub fn pace(&self, spent: Duration, states: u64) -> Option<Pace> {
        const LONG: Duration = Duration::from_millis(50);
        let (then, before) = self.lap.unwrap_or_default();
        let each = match self.laps {
            _ if spent > LONG && spent > 4 * then => {
                (spent - then).div_f64((states.saturating_sub(before) + 1) as f64)
            }
            [Some(earlier), Some(later)] => earlier.min(later),
            [_, only] => only.filter(|_| spent > LONG)?,
        };
        Some(Pace { each, states })
    }

    pub fn leave_out(&mut self, pause: Duration) {
        self.paused += pause;
    }
}
