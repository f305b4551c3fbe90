//! For each state, the best score that it can reach, and a simulation's cycle.

use std::collections::VecDeque;

use gridwright_core::game::Status;
use gridwright_search::graph::StateGraph;

use crate::solving::graph::Graph;

/// The best score that a solution from some state can end with, and the fewest moves to it.
#[derive(Clone, Copy)]
pub(super) struct Prospect {
    pub score: i64,
    pub moves: u32,
}

/// After `lead` turns, a simulation repeats every `period` turns.
#[derive(Clone, Copy, Default)]
pub(super) struct Cycle {
    /// 0 if the simulation ends first, or the graph does.
    pub period: u32,
    pub lead: u32,
}

pub(super) struct Lookahead<'a> {
    graph: &'a Graph,
    /// Empty without a score.
    prospects: Vec<Option<Prospect>>,
    /// Empty but in a simulation.
    cycles: Vec<Cycle>,
}

impl<'a> Lookahead<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let game = &graph.stage().game;
        let cycles = match (game.is_simulation(), game.has_chance) {
            (true, false) => cycles(graph),
            (true, true) => vec![Cycle::default(); graph.state_count()],
            (false, _) => Vec::new(),
        };
        Self { graph, prospects: prospects(&graph.inner), cycles }
    }

    pub fn prospect(&self, state: u32) -> Option<Prospect> {
        *self.prospects.get(state as usize)?
    }

    /// Every state of a simulation has one.
    pub fn cycle(&self, state: u32) -> Option<Cycle> {
        self.cycles.get(state as usize).copied()
    }

    /// Whether moves that were not explored could lead to a better score or cost, or sooner to a win.
    pub fn is_unsure(&self, state: u32) -> bool {
        let graph = &self.graph.inner;
        let Some(to_open) = graph.to_open(state) else { return false };
        let game = &self.graph.stage().game;
        let is_unbounded =
            game.goal.score.is_some() || game.has_costs && graph.to_win(state) != Some(0);
        is_unbounded || graph.to_win(state).is_none_or(|to_win| to_open + 1 < to_win)
    }

    /// The starts, best first: by their value, score or cost, then by the moves that it takes.
    pub fn ranked_starts(&self) -> Vec<u32> {
        let graph = &self.graph.inner;
        let mut starts = Vec::from_iter(graph.starts());
        if let Some(values) = &graph.values {
            let value = |start: u32| values.bounds[start as usize][0];
            starts.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
        }
        let Some(aim) = graph.aim else { return starts };
        starts.sort_by_key(|&start| {
            let merit = match self.prospect(start) {
                Some(Prospect { score, moves }) => Some((aim.rank(score), moves)),
                None => graph.price_from(start).map(|(cost, moves)| (cost as i64, moves)),
            };
            (merit.is_none(), merit, graph.is_dead(start))
        });
        starts
    }
}

/// Searches backwards from each score in turn, best first, so that a state keeps the first to reach it.
fn prospects(graph: &StateGraph) -> Vec<Option<Prospect>> {
    let Some(aim) = graph.aim.filter(|_| !graph.scores.is_empty()) else { return Vec::new() };
    let mut prospects = vec![None; graph.states().len()];
    let mut ends = graph.scores.clone();
    ends.sort_unstable_by_key(|&(_, score)| aim.rank(score));
    for equals in ends.chunk_by(|a, b| a.1 == b.1) {
        let score = equals[0].1;
        let mut queue = VecDeque::new();
        let mut reach = |queue: &mut VecDeque<_>, state: u32, moves: u32| {
            prospects[state as usize].get_or_insert_with(|| {
                queue.push_back((state, moves));
                Prospect { score, moves }
            });
        };
        equals.iter().for_each(|&(state, _)| reach(&mut queue, state, 0));
        while let Some((state, moves)) = queue.pop_front() {
            for &source in graph.links.sources(state) {
                reach(&mut queue, source, moves + 1);
            }
        }
    }
    prospects
}

/// Follows each start of a simulation until it ends, meets itself or joins an earlier one.
fn cycles(graph: &Graph) -> Vec<Cycle> {
    let next = |state: u32| match graph.inner.edges(state) {
        [edge, ..] => Some(edge.target),
        // A turn that changes nothing has no edge.
        [] if graph.status(state) == Status::Playing && !graph.inner.is_open(state) => Some(state),
        [] => None,
    };
    let mut cycles = vec![Cycle::default(); graph.state_count()];
    let mut seen = vec![false; graph.state_count()];
    for start in graph.inner.starts() {
        let (mut path, mut ahead) = (Vec::new(), Some(start));
        while let Some(state) = ahead.filter(|&state| !seen[state as usize]) {
            seen[state as usize] = true;
            path.push(state);
            ahead = next(state);
        }
        let Some(met) = ahead else { continue };
        if let Some(entry) = path.iter().position(|&state| state == met) {
            let period = (path.len() - entry) as u32;
            path.drain(entry..).for_each(|state| cycles[state as usize].period = period);
        }
        let Cycle { period, lead } = cycles[met as usize];
        for (&state, lead) in path.iter().rev().zip(lead + 1..) {
            cycles[state as usize] = Cycle { period, lead };
        }
    }
    cycles
}
