//! Finds an order to fill the targets in by emptying them: the opposite heading is solved, with
//! the easier rule that a token vanishes once it can be brought back to a source.

use fastrand::Rng;

use super::heading::{Heading, Scratch};
use super::order::Order;
use super::search::Search;
use super::set::Set;
use super::style::Style;
use super::task::State;

pub struct Unpacking<'a> {
    order: Order,
    /// Where tokens vanish.
    sinks: Set,
    /// Each sink takes only one token.
    uses_up_sinks: bool,
    /// Tokens vanish one at a time. That leaves no choice, but keeps track of the agent.
    is_strict: bool,
    /// It moves the tokens that are left, until some can vanish.
    search: Search<'a>,
    /// The states of the searches before it.
    spent: usize,
    scratch: Scratch,
    rng: Rng,
}

/// A search whose progress is to have tokens off the facts that they began on.
fn clearing<'a>(heading: Heading<'a>, roots: Vec<State>, rng: &mut Rng) -> Search<'a> {
    Search::new(heading, roots, Order::free(Set::ALL - heading.sources), Style::opening(rng))
}

impl<'a> Unpacking<'a> {
    /// No one way suits all boards, so each `variant` of four is another.
    pub fn new(heading: Heading<'a>, variant: usize, mut rng: Rng) -> Self {
        Self {
            order: Order::default(),
            sinks: heading.sources - heading.targets,
            uses_up_sinks: variant % 2 == 1,
            is_strict: variant % 4 < 2,
            search: clearing(heading.opposite(), heading.opposite().roots(), &mut rng),
            spent: 0,
            scratch: Scratch::default(),
            rng,
        }
    }

    pub fn states(&self) -> usize {
        self.spent + self.search.states()
    }

    pub fn bytes(&self) -> usize {
        self.search.bytes()
    }

    /// Gives the order once it is complete. Past `most_states`, the rest may come in any order.
    pub fn step(&mut self, most_states: usize) -> Option<Order> {
        let heading = self.search.heading;
        if heading.sources.is_empty() {
            return Some(self.order.clone());
        } else if self.search.is_exhausted() || self.states() > most_states {
            self.order.precede(Set::default(), heading.sources);
            return Some(self.order.clone());
        }
        let state = self.search.step()?;
        let (facts, places) = self.vanish(state);
        if facts != state.facts {
            for parked in self.search.path_from(&state)?.iter().rev().skip(1) {
                self.order.precede(parked.facts, Set::default());
            }
            self.order.precede(facts, state.facts - facts);
            self.spent = self.states();
            let roots = places.iter().map(|place| State { facts, place }).collect();
            self.search = clearing(Heading { sources: facts, ..heading }, roots, &mut self.rng);
        }
        None
    }

    /// The tokens that cannot vanish, and where the agent may be once the others have.
    fn vanish(&mut self, state: State) -> (Set, Set) {
        let (mut facts, mut places) = (state.facts, Set::default());
        let mut tokens = Vec::from_iter(facts.iter());
        self.rng.shuffle(&mut tokens);
        for token in tokens {
            let (_, stops) = self.search.heading.stops((state, token), |_| true, &mut self.scratch);
            let Some(stop) = stops.iter().find(|stop| self.sinks.has(stop.fact)) else { continue };
            facts.remove(token);
            places.insert(stop.place);
            if self.uses_up_sinks && self.sinks.len() > 1 {
                self.sinks.remove(stop.fact);
            }
            if self.is_strict {
                return (facts, places);
            }
        }
        (facts, places.with(state.place))
    }
}
