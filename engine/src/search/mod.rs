//! Breadth-first search over any engine: fewest moves, best score, counting and mapping.
//! It knows nothing of grids. A state is a few words, and a move is a number.

mod bitmap;
mod interner;
mod jobs;
mod memory;
mod piece;
mod setups;
mod table;
mod trail;
mod walker;
mod watch;

pub(crate) use interner::Interner;
pub(crate) use jobs::{Aim, Map, Tally, count, map, solve};
pub(crate) use table::by_width;
pub(crate) use watch::Watch;
pub use watch::{Limit, Monitor};

use crate::game::Status;

/// For each choice of the setup, the options taken, in order.
pub(crate) type Setup = Vec<Vec<u32>>;

/// The states of one board, as an engine presents them. The defaults suit one that takes a state at
/// a time, and interns them.
pub(crate) trait Space: Send + Sync {
    /// The words in a state's key. Equal keys are one state.
    fn width(&self) -> usize {
        1
    }

    /// How many bits of a key are used, the lowest first.
    fn key_bits(&self) -> usize {
        self.width() * 32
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
pub(crate) trait Worker: Send {
    /// The next choice of the setup, after those made.
    fn offer(&mut self, chosen: &Setup) -> Result<Offered, Limit>;

    /// The start that each legal setup leads to.
    fn start(&mut self, setups: &[Setup], out: &mut Children) -> Result<(), Limit>;

    /// Where each legal move leads that changes the state.
    fn expand(&mut self, keys: &[u32], out: &mut Children) -> Result<(), Limit>;

    /// A verdict on each state: fewer than the states, if the goal faults on one.
    fn judge(&mut self, keys: &[u32], out: &mut Verdicts) -> Result<(), Limit>;
}

pub(crate) enum Offered {
    /// Any `count` of these.
    Some {
        options: Vec<u32>,
        count: usize,
    },
    /// The choices so far are illegal.
    Nothing,
    Fault,
}

#[derive(Default)]
pub(crate) struct Children {
    pub keys: Vec<u32>,
    /// For each child, the index of its parent or setup, and the label of its move.
    pub sources: Vec<(u32, u32)>,
    /// Unless this is set, an engine may leave `sources` empty.
    pub traced: bool,
    /// The parent and the label of a move that faults, after all the children.
    pub fault: Option<(u32, u32)>,
}

impl Children {
    pub fn push(&mut self, key: &[u32], parent: u32, label: u32) {
        self.keys.extend_from_slice(key);
        self.sources.push((parent, label));
    }
}

#[derive(Default)]
pub(crate) struct Verdicts {
    pub statuses: Vec<Status>,
    /// The index and the score of each state that a best solution could end in.
    pub scores: Vec<(u32, i64)>,
}

impl Verdicts {
    pub fn push(&mut self, status: Status, score: Option<i64>) {
        self.scores.extend(score.map(|score| (self.statuses.len() as u32, score)));
        self.statuses.push(status);
    }
}

/// What to search, and how far.
#[derive(Clone)]
pub(crate) struct Plan {
    /// The choices in a setup.
    pub choices: usize,
    /// Search from this setup alone.
    pub setup: Option<Setup>,
    /// How many labels of moves there are.
    pub labels: u64,
    pub max_moves: Option<u32>,
    pub past_goal: bool,
    pub threads: usize,
}

/// Why a search has no result at all.
#[derive(Debug)]
pub(crate) enum Failure {
    /// The rules fault at the end of this way.
    Fault(Found),
    NoSetup,
}

/// A way from a setup, by the labels of its moves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Found {
    pub setup: Setup,
    pub moves: Vec<u32>,
    pub score: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Solved,
    Unsolvable,
    NoneWithinMoves,
    Stopped(Limit),
}

#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub ending: Ending,
    /// When stopped, the best so far.
    pub best: Option<Found>,
    pub states: u64,
    /// When stopped, no solution has fewer moves than this.
    pub depth: u32,
}

/// The places of a word's set bits, from the lowest.
pub(crate) fn set_bits(word: u64) -> impl Iterator<Item = u32> {
    let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(u64::trailing_zeros)
}
