//! What an engine must offer to be searched.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use crate::by_width;
use crate::interner::Interner;
use crate::known::DeadBits;
use crate::monitor::Limit;
use crate::trail::Setup;
use crate::watch::Watch;
use crate::words::compact;

/// The states of one board, as an engine presents them. The defaults suit one that takes a state at
/// a time, and interns them.
pub trait Space: Send + Sync {
    /// The words in a state's key. Equal keys are one state.
    fn width(&self) -> usize {
        1
    }

    /// How many bits of a key are used, the lowest first.
    fn key_bits(&self) -> usize {
        self.width() * 32
    }

    /// A fingerprint of what the bits of a key mean. Spaces of one board that have the same one have
    /// the same keys.
    fn layout(&self) -> Option<u64> {
        None
    }

    /// How many states a worker likes at once.
    fn batch(&self) -> usize {
        32
    }

    /// Where the states are, if keys only stand for them.
    fn interner(&self) -> Option<&Interner>;

    fn worker<'a>(&'a self, watch: &'a Watch) -> Box<dyn Worker + 'a>;
}

/// One thread's part of an engine. Results are in canonical order, and end at the first fault.
pub trait Worker: Send {
    /// The next choice of the setup, after those made.
    fn offer(&mut self, chosen: &Setup) -> Worked<Offered>;

    /// The start that each legal setup leads to.
    fn start(&mut self, setups: &[Setup], out: &mut Children) -> Worked;

    /// Where each legal move leads that can change the state. One that rolls has a child for each outcome.
    fn expand(&mut self, keys: &[u32], out: &mut Children) -> Worked;

    /// A verdict on each state: fewer than the states, if the goal faults on one.
    fn judge(&mut self, keys: &[u32], out: &mut Verdicts) -> Worked;

    /// Adds a hash of each fact of a state, such as that a kind stands on a cell. The result is its
    /// class: states of one class have come about equally far, whatever their estimates.
    fn describe(&mut self, _key: &[u32], _facts: &mut Vec<u64>) -> Worked<u64> {
        Ok(0)
    }
}

pub type Worked<T = ()> = Result<T, Limit>;

/// One choice of a setup: some of the `slots`, each filled in one of so many ways. An option is its
/// slot times `fillings`, plus its filling.
pub struct Options {
    /// In order.
    pub slots: Vec<u32>,
    pub counts: RangeInclusive<usize>,
    pub fillings: u32,
}

impl Options {
    pub fn exactly(count: usize, slots: Vec<u32>) -> Self {
        Self { slots, counts: count..=count, fillings: 1 }
    }

    pub(crate) fn can_be_met(&self) -> bool {
        !self.counts.is_empty() && *self.counts.start() <= self.slots.len()
    }
}

pub enum Offered {
    Some(Options),
    /// The choices so far are illegal.
    Nothing,
    Fault,
}

/// How a child came about. These sort in canonical order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Via {
    /// The index of its parent, or of its setup, among those that the worker was given.
    pub parent: u32,
    pub label: u32,
}

#[derive(Default)]
pub struct Children {
    pub keys: Vec<u32>,
    pub vias: Vec<Via>,
    /// What each child costs. It stays empty in a game without costs.
    pub costs: Vec<u32>,
    /// The chance of each child after its move. It stays empty in a game without rolls.
    pub chances: Vec<f64>,
    /// Unless this is set, an engine may leave `vias` empty.
    pub traced: bool,
    /// A move that faults, after all the children.
    pub fault: Option<Via>,
}

impl Children {
    /// Drops those that have a dead bit.
    pub(crate) fn prune(&mut self, dead: &DeadBits) {
        let is_alive =
            |key: &[u32]| key.iter().zip(&dead.mask).all(|(word, mask)| word & mask == 0);
        let keys = self.keys.chunks_exact(dead.mask.len());
        let mut alive = Vec::with_capacity(keys.len());
        alive.extend((0..).zip(keys).filter(|(_, key)| is_alive(key)).map(|(child, _)| child));
        self.keep(&alive, dead.mask.len());
    }

    pub fn traced() -> Self {
        Self { traced: true, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.vias.clear();
        self.costs.clear();
        self.chances.clear();
        self.fault = None;
    }

    pub fn push(&mut self, key: &[u32], via: Via, cost: Option<u32>) {
        self.keys.extend_from_slice(key);
        self.note(via, cost);
    }

    /// Completes a child whose key has been added.
    #[inline]
    pub fn note(&mut self, via: Via, cost: Option<u32>) {
        self.vias.push(via);
        cost.inspect(|&cost| self.costs.push(cost));
    }

    /// In a game with rolls, ends the children from `first` on, which have one parent. A move's equal
    /// outcomes are joined, and a move that is sure to leave the `parent` as it is, is dropped.
    pub fn join_outcomes(&mut self, first: usize, width: usize, parent: Option<&[u32]>) {
        if self.chances.is_empty() {
            return;
        }
        let outcome = |child: usize| (&self.keys[child * width..][..width], self.cost(child));
        let mut order = SmallVec::<[usize; 64]>::from_iter(first..self.vias.len());
        let mut joined = SmallVec::<[(usize, f64, Via); 64]>::new();
        for of_move in order.chunk_by_mut(|&a, &b| self.vias[a] == self.vias[b]) {
            if of_move.iter().any(|&child| Some(outcome(child).0) != parent) {
                of_move.sort_unstable_by_key(|&child| (outcome(child), child));
                let groups = of_move.chunk_by(|&a, &b| outcome(a) == outcome(b));
                joined.extend(
                    groups.map(|it| (it[0], pairwise_sum(it, &self.chances), self.vias[it[0]])),
                );
            }
        }
        joined.sort_unstable_by_key(|it| it.0);
        for (place, &(child, chance, via)) in (first..).zip(&joined) {
            self.keys.copy_within(child * width..(child + 1) * width, place * width);
            (self.chances[place], self.vias[place]) = (chance, via);
            if let Some(&cost) = self.costs.get(child) {
                self.costs[place] = cost;
            }
        }
        let end = first + joined.len();
        self.keys.truncate(end * width);
        self.vias.truncate(end);
        self.costs.truncate(end);
        self.chances.truncate(end);
    }

    /// Leaves only the children with these indices, which are in order.
    pub fn keep(&mut self, indices: &[u32], width: usize) {
        by_width!(width, compact(&mut self.keys, indices, width));
        compact::<1>(&mut self.vias, indices, 1);
        compact::<1>(&mut self.costs, indices, 1);
    }

    pub fn cost(&self, child: usize) -> u32 {
        self.costs.get(child).copied().unwrap_or(0)
    }
}

/// The sum of some `values`, each of which is rounded only as often as the indices can be halved.
fn pairwise_sum(indices: &[usize], values: &[f64]) -> f64 {
    match indices.split_at(indices.len() / 2) {
        ([], rest) => rest.iter().map(|&index| values[index]).sum(),
        (left, right) => pairwise_sum(left, values) + pairwise_sum(right, values),
    }
}

/// With two players, a game is won or lost by the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Playing,
    /// It goes on, and the second player is to move.
    Replying,
    Won,
    Lost,
    Drawn,
}

impl Standing {
    /// Whether a walk takes moves from such a state.
    pub fn goes_on(self, past_goal: bool) -> bool {
        matches!(self, Self::Playing | Self::Replying) || self == Self::Won && past_goal
    }
}

#[derive(Default)]
pub struct Verdicts {
    pub standings: Vec<Standing>,
    /// The index and the score of each state that a best solution could end in. With rolls or two
    /// players, that is every state.
    pub scores: Vec<(u32, i64)>,
    /// The estimate of each state, if the space gives any. That of a lost state means nothing.
    pub estimates: Vec<i64>,
}

impl Verdicts {
    pub fn push(&mut self, standing: Standing, score: Option<i64>) {
        self.scores.extend(score.map(|score| (self.standings.len() as u32, score)));
        self.standings.push(standing);
    }

    /// Keeps those of the first `states`.
    pub fn truncate(&mut self, states: usize) {
        self.standings.truncate(states);
        self.estimates.truncate(states);
        self.scores.truncate(self.scores.partition_point(|&(index, _)| (index as usize) < states));
    }
}

/// What to search, and how far.
#[derive(Clone, Default)]
pub struct Plan {
    /// The choices in a setup.
    pub choices: usize,
    /// Search from this setup alone.
    pub setup: Option<Setup>,
    /// How many labels of moves there are.
    pub labels: u64,
    pub max_moves: Option<u32>,
    pub past_goal: bool,
    /// A walk stops at so many states, as it does at the watch's limit.
    pub most_states: Option<u64>,
    /// What the verdicts' estimates are, if solving is to use them.
    pub estimate: Option<Estimate>,
    pub finding: Finding,
    pub threads: usize,
}

/// How much a solution is worth that is not proven best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Finding {
    /// Nothing, so none is looked for.
    #[default]
    Off,
    /// It is wanted in case a limit stops the proof.
    Beside,
    /// The first one ends the search.
    Any,
}

/// What a search may take an estimate for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Estimate {
    /// It never overstates what a win still needs, so a search under it proves its answer.
    Bound,
    /// It may be wrong, so a search under it only finds a solution.
    Guide,
}

impl Plan {
    /// Tells `watch` of a bound that the search has reached, unless that rests on a mere guide.
    pub(crate) fn prove(&self, watch: &Watch, bound: u64) {
        if self.estimate != Some(Estimate::Guide) {
            watch.prove(bound);
        }
    }
}
