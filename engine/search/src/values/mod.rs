//! The value of a game in which a roll or an opponent has a say, and the moves that achieve it.
//!
//! Every value is the first player's, who wants it high. An opponent wants it low, and a roll takes
//! the mean. Endless play is worth 0 or, where only a sure win counts, less than any win.

mod arena;
mod attractor;
mod end_components;
mod iteration;
mod monte_carlo;
mod policy;
mod pruning;
mod stalemate;
mod table;
#[cfg(test)]
mod tests;
mod timed;

pub use monte_carlo::guess;
pub use policy::Values;
use pruning::{Pruner, Unfinished};
pub use stalemate::Stalemate;
use timed::Timed;

use crate::answer::Aim;
use crate::graph::StateGraph;
use crate::jobs::{Failure, Partial, map};
use crate::monitor::Limit;
use crate::space::{Plan, Space, Standing};
use crate::trail::Setup;
use crate::watch::Watch;

/// What is played for.
#[derive(Clone, Copy, PartialEq)]
pub struct Objective {
    /// [`Aim::FewestMoves`] stands for a win.
    pub aim: Aim,
    pub has_opponent: bool,
    pub has_chance: bool,
    /// A cost or a score counts only for play that is sure to win.
    pub must_win: bool,
}

impl Objective {
    /// Whether the value is a win, a draw or a loss for certain.
    pub fn is_result(self) -> bool {
        self.aim == Aim::FewestMoves && !self.has_chance
    }

    /// The same, where no play is sure to win: to win at all.
    pub fn for_any_win(self) -> Self {
        Self { aim: Aim::FewestMoves, must_win: false, ..self }
    }

    /// What it is worth that the game ends in such a state.
    fn payoff(self, standing: Standing, score: Option<i64>) -> f64 {
        match (self.aim, standing) {
            _ if self.must_win && standing != Standing::Won => f64::NEG_INFINITY,
            (Aim::MostScore, _) => score.unwrap_or(0) as f64,
            (Aim::LeastScore, _) => -(score.unwrap_or(0) as f64),
            (Aim::LeastCost, _) => 0.0,
            (Aim::FewestMoves, Standing::Won) => 1.0,
            (Aim::FewestMoves, Standing::Lost) if self.has_opponent => -1.0,
            (Aim::FewestMoves, _) => 0.0,
        }
    }
}

/// A lower and an upper bound on a value.
pub type Interval = [f64; 2];

/// What a game is worth from its start.
#[derive(Default)]
pub struct Valuation {
    /// If one stopped the search, only `states` has a meaning.
    pub limit: Option<Limit>,
    pub states: u64,
    pub value: Interval,
    /// A sure win is wanted, but no play has one. So the value is the chance of a win.
    pub may_not_win: bool,
    /// The second player is to move.
    pub is_second: bool,
    pub setup: Setup,
    /// The best first moves, with the one to play first. Unless all are asked for, it may have only that.
    pub best: Vec<u32>,
    /// Without chance, the moves of best play, until the game ends or a state comes again.
    pub line: Vec<u32>,
    /// The states and their values, unless a search has done without them. Under a bound on moves,
    /// each key ends in one more word: the moves that are left.
    pub graph: Option<StateGraph>,
}

impl Partial for Valuation {
    fn stopped(limit: Limit) -> Self {
        Self { limit: Some(limit), ..Self::default() }
    }

    fn limit(&self) -> Option<Limit> {
        self.limit
    }
}

pub async fn evaluate(
    space: &dyn Space,
    plan: &Plan,
    watch: &Watch,
    objective: Objective,
    lists_all_best: bool,
) -> Result<Valuation, Failure> {
    let timed = plan.max_moves.map(|moves| Timed { inner: space, moves });
    let space = timed.as_ref().map_or(space, |timed| timed);
    let plan = &Plan { max_moves: None, past_goal: false, ..plan.clone() };
    if objective.has_chance {
        return on_graph(space, plan, watch, objective).await;
    }
    // Pruning cannot prove that play is endless, and is slow among cycles. Once it has met one, it
    // takes turns with attempts on the whole graph, each larger than the last.
    let mut pruner = Pruner::new(space, watch, objective, lists_all_best);
    let mut most_states = 1u64 << 16;
    loop {
        let is_stuck = match pruner.solve(most_states / 16).await {
            Ok(valuation) => return Ok(valuation),
            Err(Unfinished::Failure(failure)) => return Err(failure),
            Err(Unfinished::Limit(limit)) => {
                return Ok(Valuation { states: pruner.states(), ..Valuation::stopped(limit) });
            }
            Err(why) => matches!(why, Unfinished::Stuck),
        };
        let plan = Plan { most_states: (!is_stuck).then_some(most_states), ..plan.clone() };
        watch.forget();
        let mapped = on_graph(space, &plan, watch, objective).await?;
        most_states = match mapped.limit {
            Some(Limit::States) if !is_stuck && most_states < watch.max_states => 4 * most_states,
            Some(Limit::States | Limit::Memory) if !is_stuck => u64::MAX,
            _ => return Ok(mapped),
        };
        watch.forget();
        watch.hold(0);
    }
}

async fn on_graph(
    space: &dyn Space,
    plan: &Plan,
    watch: &Watch,
    objective: Objective,
) -> Result<Valuation, Failure> {
    let map = map(space, plan, watch).await?;
    let states = map.standings.len() as u64;
    if let Some(limit) = map.tally.limit {
        return Ok(Valuation { states, ..Valuation::stopped(limit) });
    }
    let mut graph = StateGraph::new(map, None, false);
    Ok(match graph.evaluate(objective, watch).await {
        Ok(valuation) => Valuation { graph: Some(graph), ..valuation },
        Err(limit) => Valuation { states, ..Valuation::stopped(limit) },
    })
}
