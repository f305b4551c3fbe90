//! Streams every setup in canonical order.

use crate::crew::Crew;
use crate::monitor::Limit;
use crate::space::{Offered, Plan, Space, Worked};
use crate::trail::Setup;
use crate::watch::Watch;

/// A solver searches this many setups together, and then forgets their states. Every engine uses
/// the same number, so that they all meet the same fault first.
const SETUPS_AT_ONCE: usize = 4096;

pub struct Setups<'a> {
    crew: Crew<'a>,
    watch: &'a Watch,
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

impl<'a> Setups<'a> {
    pub fn new(space: &'a dyn Space, plan: &Plan, watch: &'a Watch) -> Self {
        let only = plan.setup.clone();
        Self {
            crew: Crew::new(space, watch, 1),
            watch,
            choices: plan.choices,
            made: Vec::new(),
            only,
            begun: false,
            dead_ends: watch.max_states,
            fault: None,
        }
    }

    /// The next batch, which is empty at the end.
    pub async fn take(&mut self) -> Worked<Vec<Setup>> {
        if let Some(only) = &self.only {
            let is_first = !std::mem::replace(&mut self.begun, true);
            return Ok(Vec::from_iter(is_first.then(|| only.clone())));
        }
        let (mut setups, mut options) = (Vec::new(), 0);
        // Setups of thousands of cells come in smaller batches.
        while setups.len() < SETUPS_AT_ONCE && options < 1 << 22 && self.fault.is_none() {
            if std::mem::replace(&mut self.begun, true) && !self.advance() {
                break;
            }
            if self.complete().await? {
                setups.push(self.current());
                options += self.made.iter().map(|(_, taken)| taken.len()).sum::<usize>();
            } else {
                self.dead_ends = self.dead_ends.checked_sub(1).ok_or(Limit::States)?;
                self.watch.pause().await;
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
    async fn complete(&mut self) -> Worked<bool> {
        while self.made.len() < self.choices {
            let chosen = self.current();
            match self.crew.alone(|worker| worker.offer(&chosen)).await? {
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
