//! The tree of a scenario.

use serde::Deserialize;

use super::{Entries, Literal};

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
    pub expect: Option<E>,
}

/// Results stay literals, so that they can be rewritten in place.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub(crate) enum Expect<'a> {
    Solve {
        max_moves: Option<Literal<'a>>,
        status: Option<Literal<'a>>,
        moves: Option<Literal<'a>>,
        score: Option<Literal<'a>>,
        setup: Option<Literal<'a>>,
        solution: Option<Literal<'a>>,
    },
    Count {
        max_moves: Option<Literal<'a>>,
        #[serde(default)]
        past_goal: bool,
        states: Option<Literal<'a>>,
        depths: Option<Literal<'a>>,
    },
    Run {
        setup: Option<Literal<'a>>,
        moves: Option<Literal<'a>>,
        turns: Option<u32>,
        status: Option<Literal<'a>>,
        score: Option<Literal<'a>>,
        board: Option<Literal<'a>>,
        #[serde(default)]
        counts: Entries<'a, Literal<'a>>,
        #[serde(default)]
        counters: Entries<'a, Literal<'a>>,
    },
    Illegal {
        setup: Option<Literal<'a>>,
        moves: Literal<'a>,
    },
}
