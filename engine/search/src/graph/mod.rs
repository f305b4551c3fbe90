//! The state graph and its analyses. Nothing here recurses.
//! States are numbered from 0 by distance from the start, and the starts come first.

mod links;
mod paths;
mod proofs;

use std::ops::Range;

use links::FAR;
pub use links::Links;
pub use paths::Path;

use crate::answer::Aim;
use crate::jobs::{Map, Tally};
use crate::record::{Edge, Opening};
use crate::space::Standing;
use crate::trail::Setup;
use crate::values::Values;

/// With a score, the wins are the states that a solution with the best score can end in. With costs,
/// a way to a win is a cheapest one.
pub struct StateGraph {
    pub links: Links,
    /// The states at each depth, and what cut the graph short.
    pub tally: Tally,
    /// Without an aim, no state is dead.
    pub aim: Option<Aim>,
    /// The score of the wins, if the rules have a score.
    pub best_score: Option<i64>,
    /// Each state that a solution can end in, with its score, if the rules have a score.
    pub scores: Vec<(u32, i64)>,
    /// The setup of each start.
    pub setups: Vec<Setup>,
    pub setup_costs: Vec<u32>,
    /// In a game with rolls: every legal setup, and the chance of each edge.
    pub openings: Vec<Opening>,
    chances: Vec<f64>,
    /// Where a roll or an opponent has a say, once the graph is [evaluated](Self::evaluate). It then has no aim.
    pub values: Option<Values>,
    keys: Vec<u32>,
    standings: Vec<Standing>,
    /// For each depth, the first state that is deeper.
    layer_ends: Vec<u32>,
    expanded: u32,
    past_goal: bool,
    /// For each state, the moves of its best way to a win.
    to_win: Vec<u32>,
    /// What that way costs. Empty without costs.
    to_pay: Vec<u64>,
    /// The moves and the cost of the best way to a state that may lack edges. Both are empty in a
    /// complete graph.
    to_open: Vec<u32>,
    cost_to_open: Vec<u64>,
}

impl StateGraph {
    pub fn new(map: Map, aim: Option<Aim>, past_goal: bool) -> Self {
        let Map { tally, keys, standings, scores, setups, setup_costs, edges, expanded, .. } = map;
        let values = scores.iter().map(|&(_, score)| score);
        let best_score = aim.and_then(|aim| values.min_by_key(|&score| aim.rank(score)));
        let links = Links::new(standings.len(), edges);
        let wins = if matches!(aim, Some(Aim::FewestMoves | Aim::LeastCost)) {
            links.states().filter(|&state| standings[state as usize] == Standing::Won).collect()
        } else {
            let best = scores.iter().filter(|&&(_, score)| Some(score) == best_score);
            best.map(|&(state, _)| state).collect()
        };
        let layer_ends = tally.depths.iter().scan(0, |end, &states| {
            *end += states as u32;
            Some(*end)
        });
        let best_ways = |links: &Links, goals| match aim {
            Some(Aim::LeastCost) => links.prices_to(goals),
            _ => (Vec::new(), links.distances_to(goals)),
        };
        let (to_pay, to_win) = best_ways(&links, wins);
        let mut graph = Self {
            layer_ends: layer_ends.collect(),
            to_win,
            to_pay,
            setup_costs,
            openings: map.openings,
            chances: map.chances,
            values: None,
            to_open: Vec::new(),
            cost_to_open: Vec::new(),
            links,
            tally,
            aim,
            best_score,
            scores,
            setups,
            keys,
            standings,
            expanded,
            past_goal,
        };
        if !graph.tally.complete {
            let open = graph.states().filter(|&state| graph.is_open(state));
            (graph.cost_to_open, graph.to_open) = best_ways(&graph.links, open.collect());
        }
        graph
    }

    pub fn states(&self) -> Range<u32> {
        self.links.states()
    }

    pub fn starts(&self) -> Range<u32> {
        0..self.layer_ends.first().copied().unwrap_or(0)
    }

    pub fn edges(&self, state: u32) -> &[Edge] {
        self.links.leaving(state)
    }

    /// The chance of the edge with this index, once its move is made.
    pub fn chance(&self, edge: usize) -> f64 {
        self.chances.get(edge).copied().unwrap_or(1.0)
    }

    pub fn score(&self, state: u32) -> Option<i64> {
        self.scores.binary_search_by_key(&state, |it| it.0).ok().map(|index| self.scores[index].1)
    }

    pub fn key(&self, state: u32) -> &[u32] {
        let width = self.keys.len() / self.standings.len();
        &self.keys[state as usize * width..][..width]
    }

    /// The fewest moves from a start.
    pub fn depth(&self, state: u32) -> u32 {
        self.layer_ends.partition_point(|&end| end <= state) as u32
    }

    /// With a score, a won state is a win only if [`Self::to_win`] is 0.
    pub fn standing(&self, state: u32) -> Standing {
        self.standings[state as usize]
    }

    /// The fewest moves to a win, by the edges that the graph has. See [`Self::proven_to_win`].
    pub fn to_win(&self, state: u32) -> Option<u32> {
        Some(self.to_win[state as usize]).filter(|&moves| moves != FAR)
    }

    /// In a game with costs, the least that a win from here costs.
    pub fn to_pay(&self, state: u32) -> Option<u64> {
        self.to_win(state).and(self.to_pay.get(state as usize).copied())
    }

    /// The moves of the best way to an open state.
    pub fn to_open(&self, state: u32) -> Option<u32> {
        self.to_open.get(state as usize).copied().filter(|&moves| moves != FAR)
    }

    /// Whether it is proven that no win can be reached.
    pub fn is_dead(&self, state: u32) -> bool {
        self.to_win(state).is_none() && self.to_open(state).is_none() && self.aim.is_some()
    }

    /// Whether a bound or a limit may have left out some of the state's moves.
    pub fn is_open(&self, state: u32) -> bool {
        state >= self.expanded && self.standing(state).goes_on(self.past_goal)
    }

    /// How many moves cannot be taken back by any others. Only a complete graph can tell.
    pub fn irreversible_moves(&self) -> Option<usize> {
        self.tally.complete.then(|| self.links.between_components())
    }

    /// The first of the states that are farthest from a win. Only a complete graph can tell.
    pub fn hardest(&self) -> Option<u32> {
        if !self.tally.complete {
            return None;
        }
        let farthest = self.states().filter_map(|state| self.to_win(state)).max()?;
        self.states().find(|&state| self.to_win(state) == Some(farthest))
    }
}
