//! Streams every setup in canonical order.

use crate::crew::Crew;
use crate::monitor::Limit;
use crate::space::{Offered, Options, Plan, Space, Worked};
use crate::trail::Setup;
use crate::watch::Watch;

/// A solver searches this many setups together, and then forgets their states. Every engine uses
/// the same number, so that they all meet the same fault first.
const SETUPS_AT_ONCE: usize = 4096;

pub struct Setups<'a> {
    crew: Crew<'a>,
    watch: &'a Watch,
    choices: usize,
    made: Vec<Choice>,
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
                options += self.made.iter().map(|it| it.taken.len()).sum::<usize>();
            } else {
                self.dead_ends = self.dead_ends.checked_sub(1).ok_or(Limit::States)?;
                self.watch.pause().await;
            }
        }
        Ok(setups)
    }

    fn current(&self) -> Setup {
        self.made.iter().map(|choice| choice.chosen().collect()).collect()
    }

    /// Makes the remaining choices in the first way, if there is one.
    async fn complete(&mut self) -> Worked<bool> {
        while self.made.len() < self.choices {
            let chosen = self.current();
            match self.crew.alone(|worker| worker.offer(&chosen)).await? {
                Offered::Some(options) if options.can_be_met() => {
                    let taken = (0..*options.counts.start()).map(|slot| (slot, 0)).collect();
                    self.made.push(Choice { options, taken })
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
        while self.made.last_mut().is_some_and(|choice| !choice.advance()) {
            self.made.pop();
        }
        !self.made.is_empty()
    }
}

/// One way to make a choice.
struct Choice {
    options: Options,
    /// The index and the filling of each slot that is taken.
    taken: Vec<(usize, u32)>,
}

impl Choice {
    fn chosen(&self) -> impl Iterator<Item = u32> {
        let Options { slots, fillings, .. } = &self.options;
        self.taken.iter().map(move |&(index, filling)| slots[index] * fillings + filling)
    }

    /// Goes on to the way that comes next in a dictionary, unless this is the last.
    fn advance(&mut self) -> bool {
        let (Options { slots, counts, fillings }, taken) = (&self.options, &mut self.taken);
        let next = taken.last().map_or(0, |&(index, _)| index + 1);
        if taken.len() < *counts.end() && next < slots.len() {
            taken.push((next, 0));
            return true;
        }
        while let Some((index, filling)) = taken.pop() {
            let next = if filling + 1 < *fillings { (index, filling + 1) } else { (index + 1, 0) };
            let missing = counts.start().saturating_sub(taken.len() + 1);
            if next.0 + missing < slots.len() {
                taken.push(next);
                taken.extend((1..=missing).map(|more| (next.0 + more, 0)));
                return true;
            }
        }
        false
    }
}
