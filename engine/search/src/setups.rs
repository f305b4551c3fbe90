//! Streams every setup in canonical order.

use crate::space::{Offered, Plan, Setup, Worked, Worker};
use crate::watch::{Limit, Watch};

/// A solver searches this many setups together, and then forgets their states. Every engine uses
/// the same number, so that they all meet the same fault first.
pub(super) const SETUPS_AT_ONCE: usize = 4096;

pub(super) struct Setups {
    choices: usize,
    /// For each choice made: its options, and the indices of those taken.
    made: Vec<(Vec<u32>, Vec<usize>)>,
    only: Option<Setup>,
    begun: bool,
    /// How many more choices may lead nowhere, within the limit on states.
    dead_ends: u64,
    /// The rules fault after these choices, which come after all that were yielded.
    pub fault: Option<Setup>,
}

impl Setups {
    pub fn new(plan: &Plan, watch: &Watch) -> Self {
        let only = plan.setup.clone();
        Self {
            choices: plan.choices,
            made: Vec::new(),
            only,
            begun: false,
            dead_ends: watch.max_states,
            fault: None,
        }
    }

    /// Up to `count` more; none at the end.
    pub fn take(&mut self, count: usize, worker: &mut dyn Worker) -> Worked<Vec<Setup>> {
        if let Some(only) = &self.only {
            let is_first = !std::mem::replace(&mut self.begun, true);
            return Ok(Vec::from_iter(is_first.then(|| only.clone())));
        }
        let (mut setups, mut options) = (Vec::new(), 0);
        // Setups of thousands of cells come in smaller batches.
        while setups.len() < count && options < 1 << 22 && self.fault.is_none() {
            if std::mem::replace(&mut self.begun, true) && !self.advance() {
                break;
            }
            if self.complete(worker)? {
                setups.push(self.current());
                options += self.made.iter().map(|(_, taken)| taken.len()).sum::<usize>();
            } else {
                self.dead_ends = self.dead_ends.checked_sub(1).ok_or(Limit::States)?;
            }
        }
        Ok(setups)
    }

    fn current(&self) -> Setup {
        let chosen =
            |(options, taken): &(Vec<_>, Vec<usize>)| taken.iter().map(|&it| options[it]).collect();
        self.made.iter().map(chosen).collect()
    }

    /// Makes the remaining choices in the first way, if there is one.
    fn complete(&mut self, worker: &mut dyn Worker) -> Worked<bool> {
        while self.made.len() < self.choices {
            match worker.offer(&self.current())? {
                Offered::Some { options, count } if count <= options.len() => {
                    self.made.push((options, (0..count).collect()))
                }
                offered => {
                    self.fault = matches!(offered, Offered::Fault).then(|| self.current());
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Changes the last choice that has another way left, and forgets those after it.
    fn advance(&mut self) -> bool {
        while let Some((options, taken)) = self.made.last_mut() {
            let spare = options.len() - taken.len();
            if let Some(slot) = (0..taken.len()).rfind(|&slot| taken[slot] < slot + spare) {
                let next = taken[slot] + 1;
                taken[slot..].iter_mut().zip(next..).for_each(|(index, next)| *index = next);
                return true;
            }
            self.made.pop();
        }
        false
    }
}
