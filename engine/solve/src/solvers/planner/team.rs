//! Searches from both ends of one task, which take turns until one is through or two meet.
//!
//! A search that has a poor order, or has gone into an unseen deadlock, seldom recovers. So each is
//! begun again and again, in another style and with a larger budget.

use fastrand::Rng;

use super::domain::Domain;
use super::heading::Heading;
use super::order::Order;
use super::search::Search;
use super::style::Style;
use super::task::State;
use super::unpacking::Unpacking;

/// By how many states a member's budget grows with each round. Under a good order a search is short.
const ORDERED_STATES: usize = 3000;
const FREE_STATES: usize = 15_000;

enum Work<'a> {
    Ordering(Unpacking<'a>),
    Searching(Search<'a>),
}

struct Member<'a> {
    heading: Heading<'a>,
    is_ordered: bool,
    /// How often it has begun.
    rounds: usize,
    work: Option<Work<'a>>,
    /// The states of work that is over.
    spent: usize,
}

impl<'a> Member<'a> {
    fn search(&self) -> Option<&Search<'a>> {
        match &self.work {
            Some(Work::Searching(search)) => Some(search),
            _ => None,
        }
    }

    fn states(&self) -> usize {
        self.spent
            + self.work.as_ref().map_or(0, |work| match work {
                Work::Ordering(unpacking) => unpacking.states(),
                Work::Searching(search) => search.states(),
            })
    }

    fn begin(&mut self, work: Work<'a>) {
        self.spent = self.states();
        self.work = Some(work);
    }

    fn begin_search(&mut self, order: Order, rng: &mut Rng) {
        let period = if self.is_ordered { 3 } else { 2 };
        let style = if self.rounds.is_multiple_of(period) {
            Style::greedy(rng)
        } else {
            Style::opening(rng)
        };
        let search = Search::new(self.heading, self.heading.roots(), order, style);
        self.begin(Work::Searching(search));
    }

    /// The result is a state that its search has newly come to.
    fn step(&mut self, rng: &mut Rng) -> Option<State> {
        let budget = self.rounds * if self.is_ordered { ORDERED_STATES } else { FREE_STATES };
        match &mut self.work {
            Some(Work::Searching(search)) if search.states() < budget => return search.step(),
            Some(Work::Ordering(unpacking)) => {
                let order = unpacking.step(budget)?;
                self.begin_search(order, rng);
            }
            _ if self.is_ordered => {
                self.rounds += 1;
                let unpacking = Unpacking::new(self.heading, self.rounds, rng.fork());
                self.begin(Work::Ordering(unpacking));
            }
            _ => {
                self.rounds += 1;
                self.begin_search(Order::free(self.heading.targets), rng);
            }
        }
        None
    }
}

pub struct Team<'a> {
    members: Vec<Member<'a>>,
    turn: usize,
    rng: Rng,
}

impl<'a> Team<'a> {
    pub fn new(domain: &'a Domain, seed: u64) -> Self {
        let forward = Heading::forward(domain);
        let mut parts = vec![(forward, false), (forward, true), (forward, true)];
        // Otherwise there are too many goal states to begin from.
        if forward.sources.len() == forward.targets.len() {
            parts.extend([(forward.opposite(), false), (forward.opposite(), true)]);
        }
        let member =
            |(heading, is_ordered)| Member { heading, is_ordered, rounds: 0, work: None, spent: 0 };
        Self {
            members: parts.into_iter().map(member).collect(),
            turn: 0,
            rng: Rng::with_seed(seed),
        }
    }

    pub fn states(&self) -> usize {
        self.members.iter().map(Member::states).sum()
    }

    pub fn bytes(&self) -> usize {
        let bytes = |work: &Work| match work {
            Work::Ordering(unpacking) => unpacking.bytes(),
            Work::Searching(search) => search.bytes(),
        };
        self.members.iter().flat_map(|it| &it.work).map(bytes).sum()
    }

    /// Whether the search that ran last has tried everything.
    pub fn is_exhausted(&self) -> bool {
        self.members[self.turn].search().is_some_and(Search::is_exhausted)
    }

    /// Gives one member a turn. The result is the states from the start to the goal.
    pub fn step(&mut self) -> Option<Vec<State>> {
        self.turn = (self.turn + 1) % self.members.len();
        let state = self.members[self.turn].step(&mut self.rng)?;
        let search = self.members[self.turn].search()?;
        let is_forward = search.heading.is_forward;
        let opposite = self.members.iter().filter(|it| it.heading.is_forward != is_forward);
        let beyond = match search.heading.is_end(state) {
            true => vec![state],
            false => opposite.filter_map(Member::search).find_map(|it| it.path_from(&state))?,
        };
        let mut path = search.path_from(&state)?;
        path.reverse();
        path.extend(&beyond[1..]);
        if !is_forward {
            path.reverse();
        }
        Some(path)
    }
}
