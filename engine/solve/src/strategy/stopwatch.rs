//! How long a search has run, and how long a state takes it.

use std::time::Duration;

use gridwright_search::Pace;
use gridwright_search::clock::Instant;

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

    /// The time so far, in which the search has reached so many states, without that which a rival
    /// has `taken`.
    pub fn read(&mut self, states: u64, taken: Duration) -> Duration {
        let spent = self.began.elapsed().saturating_sub(self.paused + taken);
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

    /// By the quicker of two laps, as the machine may have been busy during one.
    /// One lap will do if it was long.
    pub fn pace(&self, states: u64) -> Option<Pace> {
        let pace = Pace { each: self.laps[1]?, states };
        match self.laps[0] {
            Some(earlier) => Some(Pace { each: pace.each.min(earlier), states }),
            None => {
                (states >= 64 && pace.time_for(states) > Duration::from_millis(1)).then_some(pace)
            }
        }
    }

    /// Whether the present lap has taken most of the time, so that earlier ones say little.
    pub fn has_slowed(&self, spent: Duration) -> bool {
        self.lap.is_none_or(|(began, _)| spent > 4 * began)
    }

    pub fn leave_out(&mut self, pause: Duration) {
        self.paused += pause;
    }
}
