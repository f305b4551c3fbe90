//! Finds the steps that take most of a slow run's time, for those who are told notes.
//!
//! A run looks at its limits every so much work. From one look in a few to the next, it times each
//! step, so that the clock costs little.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use gridwright_core::text::{Source, Span};
use gridwright_core::wording::printable;
use gridwright_search::Watch;
use gridwright_search::clock::Instant;

pub const EVERY: u32 = 8;
/// After so much time in the steps that are timed, the shares are told, once.
const SLOW: Duration = Duration::from_millis(30);
const MOST_TOLD: usize = 3;

/// A gap of over a few milliseconds is a pause, in which another solver ran.
pub fn since(start: Instant) -> Duration {
    start.elapsed().min(Duration::from_millis(2))
}

/// The time of all steps of a program, and of each by its place and its name.
#[derive(Clone, Default)]
pub struct Profile(Arc<Mutex<(Duration, Times)>>);

type Times = BTreeMap<(Span, &'static str), Duration>;

/// One step's entry in a profile.
pub struct Meter {
    profile: Profile,
    step: (Span, &'static str),
}

impl Profile {
    pub fn meter(&self, name: &'static str, span: Span) -> Meter {
        Meter { profile: self.clone(), step: (span, name) }
    }
}

impl Meter {
    #[cold]
    pub fn add(&self, time: Duration, source: &Source, watch: &Watch) {
        let (total, times) = &mut *self.profile.0.lock().unwrap_or_else(PoisonError::into_inner);
        let before = std::mem::replace(total, *total + time);
        *times.entry(self.step).or_default() += time;
        if before >= SLOW || before + time < SLOW {
            return;
        }
        let mut steps = Vec::from_iter(times.iter());
        steps.sort_by_key(|&(_, &time)| std::cmp::Reverse(time));
        for (&(span, name), own) in steps.into_iter().take(MOST_TOLD) {
            let (share, file) =
                (100.0 * own.div_duration_f64(before + time), printable(&source.name));
            watch.note(|| {
                format!("`{name}`, at {file}:{}, takes {share:.0}% of the time", source.line(span))
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slowest_steps_are_told_once() {
        static TOLD: Mutex<Vec<String>> = Mutex::new(Vec::new());
        let mut watch = Watch::unlimited();
        watch.notes = Some(|note| TOLD.lock().unwrap().push(note.into()));
        let (source, profile) =
            (Source { name: "it.ron".into(), text: "Let\nMove".into() }, Profile::default());
        let meters = [("Let", 0), ("Move", 4)]
            .map(|(name, start)| profile.meter(name, Span { start, end: start }));
        for (meter, quarters) in [(0, 1), (1, 3), (1, 9)] {
            meters[meter].add(SLOW / 4 * quarters, &source, &watch);
        }
        let expected = [
            "`Move`, at it.ron:2, takes 75% of the time",
            "`Let`, at it.ron:1, takes 25% of the time",
        ];
        assert_eq!(*TOLD.lock().unwrap(), expected);
    }
}
