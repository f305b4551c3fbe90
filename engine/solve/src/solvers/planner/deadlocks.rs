//! Tells states that cannot be won, by solving easier tasks that have fewer tokens.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::heading::Heading;
use super::set::Set;
use super::task::State;

/// A corral that takes more states than this is taken to open.
const CORRAL_STATES: usize = 60;

pub struct Deadlocks<'a> {
    heading: Heading<'a>,
    dead: Set,
    /// By the fence of a corral, whether it stays shut.
    corrals: HashMap<State, bool>,
}

impl<'a> Deadlocks<'a> {
    /// No token may come to a `dead` fact.
    pub fn new(heading: Heading<'a>, dead: Set) -> Self {
        Self { heading, dead, corrals: HashMap::default() }
    }

    pub fn bytes(&self) -> usize {
        self.corrals.capacity() * size_of::<(State, u64)>()
    }

    /// The tokens that can never move, even if every other vanishes as soon as it can move. There
    /// is no result if too many of them are off the targets. The agent has the `region`.
    pub fn frozen(&self, mut tokens: Set, region: Set) -> Option<Set> {
        let Heading { domain, shifts, targets, .. } = self.heading;
        let mut blocked = domain.blocked(tokens);
        let mut seen = region | blocked;
        loop {
            let before = tokens;
            for token in before.iter() {
                let can_move = shifts[usize::from(token)].iter().any(|shift| {
                    let is_reached = seen.has(shift.from) && !blocked.has(shift.from);
                    is_reached && !self.dead.has(shift.put) && shift.is_clear(&tokens)
                });
                if can_move {
                    tokens.remove(token);
                    if let Some(place) = domain.blocks[usize::from(token)] {
                        blocked.remove(place);
                        domain.flood(place, &mut seen);
                    }
                }
            }
            if tokens == before || tokens.is_empty() {
                return ((tokens - targets).len() <= self.heading.spares()).then_some(tokens);
            }
        }
    }

    /// Whether the fence of a corral, which is a region that the agent is not in, can neither be
    /// cleared away nor be brought onto targets.
    pub fn is_shut(&mut self, state: State, corral: Set) -> bool {
        let domain = self.heading.domain;
        let fence = domain.around(corral, state.facts);
        let facts = fence | domain.around(domain.blocked(fence), state.facts);
        let place = domain.region(State { facts, ..state }).first().unwrap_or(state.place);
        let start = State { facts, place };
        if let Some(&known) = self.corrals.get(&start) {
            return known;
        }
        let is_shut = self.search(start, corral | domain.blocked(facts));
        self.corrals.insert(start, is_shut);
        is_shut
    }

    /// Whether it is hopeless, although a token vanishes as soon as it is out of `area`.
    fn search(&self, start: State, area: Set) -> bool {
        let Heading { domain, shifts, targets, .. } = self.heading;
        let mut seen = HashSet::default();
        let mut open = VecDeque::from([start]);
        while let Some(state @ State { facts, .. }) = open.pop_front() {
            let region = domain.region(state);
            if !seen.insert((facts, region.first())) || self.frozen(facts, region).is_none() {
                continue;
            }
            if (facts - targets).len() <= self.heading.spares() || seen.len() > CORRAL_STATES {
                return false;
            }
            let shifts = facts.iter().flat_map(|token| &shifts[usize::from(token)]);
            for shift in shifts.filter(|it| region.has(it.from) && it.is_clear(&facts)) {
                let rest = State { facts: facts.without(shift.take), place: shift.to };
                if self.dead.has(shift.put) {
                    continue;
                } else if !domain.is_within(shift.put, &area) {
                    // With fewer tokens the task is only easier, so no other way need be tried.
                    open = VecDeque::from([rest]);
                    break;
                }
                open.push_back(State { facts: rest.facts.with(shift.put), ..rest });
            }
        }
        true
    }
}
