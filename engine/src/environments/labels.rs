//! Exact labels for a sample of a board's states.

use fastrand::Rng;
use gridwright_core::semantics::mix;
use gridwright_search::Aim;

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
    /// For each state and then each action, whether a best solution starts with that.
    pub best_actions: Vec<bool>,
}

impl Environment {
    /// Maps the board that has this number, and labels at most so many of its states. Each distance
    /// from a win has an equal share of them as far as it has states, and the dead count as one distance.
    /// A limit is an error.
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
        let distance = |state| {
            let is_in_time = |moves: &u32| bound.is_none_or(|it| inner.depth(state) + moves <= it);
            inner.to_win(state).filter(is_in_time)
        };
        let class = |state| distance(state).map_or(0, |moves| moves as usize + 1);
        let states = sample(inner.states(), class, most, Rng::with_seed(mix(seed, board as u64)));

        let (actions, geometry) = (&self.0.actions, own.stage().geometry);
        let count = actions.count as usize;
        // The caller is about to ask for their observations.
        let size = states.len().saturating_mul(count + 24 + self.0.observer.bytes());
        options.watch().afford(size).map_err(|limit| Error::stopped("the labels", limit))?;
        let are_labels = actions.are_labels(geometry, &graph.move_space);
        let price = |state| Some((inner.to_win(state)?, inner.to_pay(state).unwrap_or(0)));
        let mut best_actions = vec![false; states.len() * count];
        let rows = states.iter().zip(best_actions.chunks_exact_mut(count));
        for (&state, best) in rows.filter(|(state, _)| distance(**state).is_some()) {
            for edge in inner.edges(state) {
                let after = price(edge.target);
                if after.map(|(moves, cost)| (moves + 1, cost + u64::from(edge.cost)))
                    == price(state)
                {
                    let action = match are_labels {
                        true => edge.label,
                        false => actions.of_move(geometry, graph.move_space.decode(edge.label)),
                    };
                    best[action as usize] = true;
                }
            }
        }
        let distances = states.iter().map(|&state| distance(state)).collect();
        let costs = states.iter().map(|&state| inner.to_pay(state).unwrap_or(0)).collect();
        Ok(Labels { graph, states, distances, costs, best_actions })
    }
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
