//! The tree of a scenario.

use serde::Deserialize;

use gridwright_core::syntax::{Entries, Literal};

pub(crate) type Tree<'a> = Scenario<'a, Vec<Expect<'a>>>;

/// `E` is an [`Expect`], or a [`Literal`] to learn where each one is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a, E: Deserialize<'de>")]
pub(crate) struct Scenario<'a, E> {
    pub format: Literal<'a>,
    pub rules: Literal<'a>,
    #[serde(default)]
    pub params: Entries<'a, Literal<'a>>,
    pub levels: Vec<Level<'a, E>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a, E: Deserialize<'de>")]
pub(crate) struct Level<'a, E> {
    pub name: Option<Literal<'a>>,
    pub board: Option<Literal<'a>>,
    pub file: Option<Literal<'a>>,
    /// Which board of `file`, from 1.
    pub level: Option<usize>,
    #[serde(default)]
    pub params: Entries<'a, Literal<'a>>,
    #[serde(default)]
    pub fixture: bool,
    #[serde(default)]
    pub large: bool,
    pub expect: Option<E>,
}

/// Results stay literals, so that they can be rewritten in place.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub(crate) enum Expect<'a> {
    Solve {
        max_moves: Option<Literal<'a>>,
        never: Option<Literal<'a>>,
        #[serde(default)]
        any: bool,
        status: Option<Literal<'a>>,
        moves: Option<Literal<'a>>,
        score: Option<Literal<'a>>,
        cost: Option<Literal<'a>>,
        setup: Option<Literal<'a>>,
        solution: Option<Literal<'a>>,
        chance: Option<Literal<'a>>,
        expected: Option<Literal<'a>>,
        result: Option<Literal<'a>>,
        best_move: Option<Literal<'a>>,
    },
    Count {
        max_moves: Option<Literal<'a>>,
        #[serde(default)]
        past_goal: bool,
        states: Option<Literal<'a>>,
        depths: Option<Literal<'a>>,
    },
    Run {
        #[serde(default)]
        seed: u64,
        setup: Option<Literal<'a>>,
        moves: Option<Literal<'a>>,
        turns: Option<u32>,
        status: Option<Literal<'a>>,
        score: Option<Literal<'a>>,
        cost: Option<Literal<'a>>,
        board: Option<Literal<'a>>,
        #[serde(default)]
        counts: Entries<'a, Literal<'a>>,
        #[serde(default)]
        counters: Entries<'a, Literal<'a>>,
    },
    Answer {
        text: Option<Literal<'a>>,
    },
    Illegal {
        #[serde(default)]
        seed: u64,
        setup: Option<Literal<'a>>,
        moves: Literal<'a>,
    },
}

impl Expect<'_> {
    /// What a level without an expectation is blessed with.
    pub const SOLVE: Self = Self::Solve {
        max_moves: None,
        never: None,
        any: false,
        status: None,
        moves: None,
        score: None,
        cost: None,
        setup: None,
        solution: None,
        chance: None,
        expected: None,
        result: None,
        best_move: None,
    };

    pub fn allows_a_won_start(&self) -> bool {
        match self {
            Self::Solve { moves, .. } => moves.is_some_and(|moves| moves.0 == "0"),
            Self::Count { past_goal, .. } => *past_goal,
            Self::Answer { .. } => true,
            Self::Run { .. } | Self::Illegal { .. } => false,
        }
    }
}

/// A bound on moves, as it is written.
pub(crate) fn read_bound(text: &str) -> Result<Option<u32>, &'static str> {
    match text {
        "none" => Ok(None),
        _ => text.parse().map(Some).map_err(|_| "expected a number of moves, or `none`"),
    }
}
