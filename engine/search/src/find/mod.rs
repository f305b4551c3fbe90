//! Searches that find solutions and prove nothing. They follow the verdicts' estimates, which need
//! keep no promise, and take a fault for a dead end.

mod beam;
mod climb;
mod greedy;
mod nodes;
mod shorten;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use beam::beam;
pub use climb::Climb;
pub use greedy::Greedy;
use rayon::prelude::*;
pub use shorten::shorten;

use crate::answer::Found;
use crate::space::Worked;
use crate::threads::start_pool;
use crate::watch::Watch;

/// A search that goes a small step at a time.
pub trait Finder: Send {
    fn step(&mut self) -> Worked<Step>;

    fn states(&self) -> u64;

    fn bytes(&self) -> usize;
}

pub enum Step {
    Going,
    /// A better solution than any that this finder has given.
    Found(Found),
    Exhausted,
}

/// Runs `finders` side by side, a thread each, until some have solutions. There are none once all
/// are exhausted.
pub async fn portfolio<F: Finder>(finders: &mut Vec<F>, watch: &Watch) -> Worked<Vec<Found>> {
    /// So many steps pay for waking a thread.
    const STEPS: usize = 256;
    loop {
        let is_over = AtomicBool::new(false);
        let most_states = watch.max_states / finders.len().max(1) as u64;
        let run = |finder: &mut F| {
            for _ in 0..STEPS {
                match finder.step()? {
                    Step::Going if finder.states() > most_states => break,
                    Step::Going if is_over.load(Relaxed) || watch.has_slice_ended() => break,
                    Step::Going => {}
                    step => return Ok(step).inspect(|_| is_over.store(true, Relaxed)),
                }
            }
            Ok(Step::Going)
        };
        let steps: Worked<Vec<_>> = match finders.len() > 1 && start_pool(None) {
            true => finders.par_iter_mut().map(run).collect(),
            false => finders.iter_mut().map(run).collect(),
        };
        let states = finders.iter().map(F::states).sum();
        watch.reach(states);
        let (mut steps, mut found) = (steps?.into_iter(), Vec::new());
        finders.retain(|_| match steps.next() {
            Some(Step::Found(solution)) => {
                found.push(solution);
                true
            }
            step => !matches!(step, Some(Step::Exhausted)),
        });
        if !found.is_empty() || finders.is_empty() {
            return Ok(found);
        }
        let bytes = finders.iter().map(F::bytes).sum();
        watch.report(0, states, bytes)?;
        watch.pause().await;
    }
}
