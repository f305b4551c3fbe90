//! Exact labels for a sample of a board's states.

use std::collections::VecDeque;

use fastrand::Rng;
use gridwright_core::semantics::mix;
use gridwright_search::Aim;
use gridwright_search::graph::StateGraph;

use super::Environment;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::solving::graph::Graph;

/// The result of [`Environment::label`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Labels {
    /// The graph of the board, for [`Environment::observe_graph`].
    pub graph: Graph,
    /// The states of the graph that were drawn, in order.
    pub states: Vec<u32>,
    /// For each, the moves of a best solution, or `None` if it is dead.
    pub distances: Vec<Option<u32>>,
    /// What that solution costs; 0 where there is none, or no `Pay`.
    pub costs: Vec<u64>,
    /// The score that it ends with, if the rules have one.
    pub scores: Vec<Option<i64>>,
    /// For each state and then each action, whether a best solution starts with that.
    pub best_actions: Vec<bool>,
}

impl Environment {
    /// Maps the board that has this number, and labels at most so many of its states. Each distance
    /// from a win has an equal share of them as far as it has states, and the dead count as one distance.
    /// A label is the state's [truth](crate::Episode::truth). No state is in its setup. A limit is an error.
    ///
    /// Under a bound on moves, a state has those that are left after the shortest way to it.
    ///
    /// ```
    /// use gridwright::{Environment, Options, Rules};
    ///
    /// let board = Rules::shipped("sokoban")?.board("@$ .")?;
    /// let environment = Environment::new(vec![board], None, &Options::new())?;
    /// let labels = environment.label(0, 3, 0, &Options::new())?;
    /// assert_eq!(labels.distances.iter().flatten().count(), 3);
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn label(&self, board: usize, most: usize, seed: u64, options: &Options) -> Result<Labels> {
        let own = self.board(board)?;
        own.require_puzzle("a distance to a win")?;
        let bound = own.move_bound(&self.0.options);
        if own.aim_or_error()? != Aim::FewestMoves && bound.is_some() {
            let why = "under a bound on moves, a score or a cost has no one label for a state";
            return Err(Error::request(why).help("lift the bound, or ask an episode for its truth"));
        }
        let graph = own.map(&options.clone().max_moves(bound).past_goal(false), false)?;
        if let Some(limit) = graph.limit() {
            return Err(Error::stopped("the graph", limit));
        }
        let inner = &graph.inner;
        let scored = if inner.best_score.is_some() { best_scores(inner) } else { Vec::new() };
        // The moves, the cost and the score of a best solution.
        let best = |state: u32| match scored.get(state as usize) {
            Some(own) => own.map(|(moves, score)| (moves, 0, Some(score))),
            None => Some((inner.to_win(state)?, inner.to_pay(state).unwrap_or(0), None)),
        };
        let distance = |state| {
            let is_in_time = |moves: &u32| bound.is_none_or(|it| inner.depth(state) + moves <= it);
            best(state).map(|it| it.0).filter(is_in_time)
        };
        let class = |state| distance(state).map_or(0, |moves| moves as usize + 1);
        let states = sample(inner.states(), class, most, Rng::with_seed(mix(seed, board as u64)));

        let (actions, geometry) = (&self.0.actions, own.stage().geometry);
        let count = actions.count as usize;
        // The caller is about to ask for their observations.
        let size = states.len().saturating_mul(count + 40 + self.0.observer.bytes());
        options.watch().afford(size).map_err(|limit| Error::stopped("the labels", limit))?;
        let are_labels = actions.are_labels(geometry, &graph.move_space);
        let mut best_actions = vec![false; states.len() * count];
        let rows = states.iter().zip(best_actions.chunks_exact_mut(count));
        for (&state, flags) in rows.filter(|(state, _)| distance(**state).is_some()) {
            for edge in inner.edges(state) {
                let through =
                    |(moves, cost, score)| (moves + 1, cost + u64::from(edge.cost), score);
                if best(edge.target).map(through) == best(state) {
                    let action = match are_labels {
                        true => edge.label,
                        false => actions.of_move(geometry, graph.move_space.decode(edge.label)),
                    };
                    flags[action as usize] = true;
                }
            }
        }
        let distances = states.iter().map(|&state| distance(state)).collect();
        let (costs, scores) =
            states.iter().map(|&state| best(state).map_or((0, None), |it| (it.1, it.2))).unzip();
        Ok(Labels { graph, states, distances, costs, scores, best_actions })
    }
}

/// For each state: the fewest moves to the best score that it can still reach, and that score.
fn best_scores(graph: &StateGraph) -> Vec<Option<(u32, i64)>> {
    let (mut ends, mut best) = (graph.scores.clone(), vec![None; graph.states().len()]);
    ends.sort_by_key(|&(_, score)| graph.aim.map(|aim| aim.rank(score)));
    for ends in ends.chunk_by(|a, b| a.1 == b.1) {
        let mut queue = VecDeque::from_iter(ends.iter().map(|&(state, _)| (state, 0)));
        while let Some((state, moves)) = queue.pop_front() {
            if best[state as usize].is_none() {
                best[state as usize] = Some((moves, ends[0].1));
                queue.extend(graph.links.sources(state).iter().map(|&source| (source, moves + 1)));
            }
        }
    }
    best
}

/// Draws at most so many `states`, with as nearly the same number of each class as there are.
fn sample(
    states: std::ops::Range<u32>,
    class: impl Fn(u32) -> usize,
    most: usize,
    mut rng: Rng,
) -> Vec<u32> {
    let mut sizes = Vec::new();
    for class in states.clone().map(&class) {
        sizes.resize(sizes.len().max(class + 1), 0);
        sizes[class] += 1;
    }
    // What a small class cannot take is shared among the larger ones.
    let mut order = Vec::from_iter((0..sizes.len()).filter(|&class| sizes[class] > 0));
    order.sort_by_key(|&class| sizes[class]);
    let (mut wanted, mut left) = (vec![0; sizes.len()], most);
    for (&class, sharers) in order.iter().zip((1..=order.len()).rev()) {
        let share = left / sharers + usize::from(rng.usize(..sharers) < left % sharers);
        wanted[class] = share.min(sizes[class]);
        left -= wanted[class];
    }
    let is_drawn = |&state: &u32| {
        let class = class(state);
        let is_drawn = rng.usize(..sizes[class]) < wanted[class];
        sizes[class] -= 1;
        wanted[class] -= usize::from(is_drawn);
        is_drawn
    };
    states.filter(is_drawn).collect()
}
