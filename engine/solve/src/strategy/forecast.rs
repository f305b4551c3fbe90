//! How long a search will take to prove a bound, by how it has fared so far.

use std::time::Duration;

#[derive(Default)]
pub struct Forecast {
    pub spent: Duration,
    /// No solution is better.
    pub proven: u64,
    /// Those two, each time that the first had doubled.
    marks: Vec<(Duration, u64)>,
}

impl Forecast {
    pub fn note(&mut self, spent: Duration, proven: u64) {
        (self.spent, self.proven) = (spent, proven.max(self.proven));
        if self.marks.last().is_none_or(|mark| spent > 2 * mark.0) {
            self.marks.push((spent, self.proven));
        }
    }

    /// How many times as long as so far it takes to prove `bound`. The time is taken to grow as a
    /// power of the bound, but far more slowly than it has, as layers shrink in the end.
    pub fn times_as_long(&self, bound: u64) -> f64 {
        const CAUTION: f64 = 0.45;
        let Some(&(then, before)) = self.marks.iter().rev().nth(2) else { return 1.0 };
        // It is part of the way to the next.
        let now = self.proven as f64 + 1.0;
        let exponent = self.spent.div_duration_f64(then).ln() / (now / (before as f64 + 0.5)).ln();
        (bound as f64 / now).powf(CAUTION * exponent).max(1.0)
    }
}
