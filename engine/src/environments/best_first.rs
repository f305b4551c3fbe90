//! Greedy best-first search under a rating that comes from outside.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gridwright_core::game::Status;
use gridwright_core::wording::plural;
use gridwright_search::{Answer, Ending, Limit, Partial, Watch, Way};
use gridwright_solve::solvers::replay;
use indexmap::IndexMap;
use smallvec::SmallVec;

use super::space::{StateSpace, Successors};
use crate::error::{Error, ErrorKind, Result};
use crate::options::Options;
use crate::solving::solve::Solution;

/// How a state was reached.
#[derive(Clone, Copy)]
struct Node {
    /// For a start, the index of its setup.
    parent: u32,
    label: u32,
    depth: u32,
    is_playing: bool,
}

struct Search<'a> {
    space: &'a StateSpace,
    bound: Option<u32>,
    nodes: IndexMap<SmallVec<[u32; 4]>, Node, foldhash::fast::RandomState>,
    /// The [`order`] of a rating, and the index of a node: of equals, the oldest goes first.
    open: BinaryHeap<Reverse<(i64, u32)>>,
    expanded: u64,
}

/// Takes the keys of states, and the moves that led to each.
type Rate<'a> = dyn FnMut(&[u32], &[u32]) -> Option<Vec<f64>> + 'a;

impl StateSpace {
    /// Looks for any win. It expands the states that `rate` likes best, up to `batch` at a time, and
    /// the solution tells how many it has [expanded](Solution::expanded).
    ///
    /// `rate` is given the keys of new states and the moves that led to each, and returns a number for
    /// each: the less, the nearer to a win. `None` stops the search. Of equals the oldest goes first,
    /// so a constant makes the search breadth-first.
    pub fn find(
        &self,
        batch: usize,
        options: &Options,
        mut rate: impl FnMut(&[u32], &[u32]) -> Option<Vec<f64>>,
    ) -> Result<Solution> {
        self.board.require_puzzle("a search for a list of moves")?;
        if self.board.game().goal.win.is_none() {
            return Err(Error::request("a rating leads to a `win`, and the goal has none"));
        }
        let (bound, watch) = (self.board.move_bound(options), options.watch());
        let mut search = Search {
            space: self,
            bound,
            nodes: Default::default(),
            open: Default::default(),
            expanded: 0,
        };
        let answer = search.run(batch.max(1), &mut rate, &watch)?;
        let answer = Answer { states: search.nodes.len() as u64, ..answer };
        let solution = self.board.spell(answer, self.model.engine(), options)?;
        Ok(Solution { expanded: Some(search.expanded), ..solution })
    }
}

/// A whole number that sorts as `rating` does.
fn order(rating: f64) -> i64 {
    let bits = (rating + 0.0).to_bits().cast_signed();
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

impl Search<'_> {
    fn run(&mut self, batch: usize, rate: &mut Rate, watch: &Watch) -> Result<Answer> {
        let (mut found, mut parents) = (self.space.starts().clone(), Vec::new());
        loop {
            let fresh = match self.admit(&found, &parents) {
                Ok(fresh) => fresh,
                Err(win) => return self.confirm(win, watch),
            };
            if !fresh.is_empty() {
                let depths = Vec::from_iter(fresh.iter().map(|&it| self.nodes[it as usize].depth));
                let Some(ratings) = rate(&self.keys(&fresh), &depths) else {
                    return Ok(Answer::stopped(Limit::Cancelled));
                };
                if ratings.len() != fresh.len() {
                    let (given, wanted) =
                        (plural(ratings.len(), "number"), plural(fresh.len(), "state"));
                    return Err(Error::request(format!("the rating gave {given} for {wanted}")));
                } else if ratings.iter().any(|it| it.is_nan()) {
                    return Err(Error::request("the rating gave NaN"));
                }
                self.open.extend(ratings.into_iter().map(order).zip(fresh).map(Reverse));
            }
            let bytes = self.nodes.len() * 2 * (80 + 4 * self.space.width());
            if let Err(limit) = watch.report(0, self.nodes.len() as u64, bytes) {
                return Ok(Answer::stopped(limit));
            }
            parents = std::iter::from_fn(|| Some(self.open.pop()?.0.1)).take(batch).collect();
            if parents.is_empty() {
                let is_cut = |it: &Node| it.is_playing && Some(it.depth) == self.bound;
                return Ok(Answer::empty(match self.nodes.values().any(is_cut) {
                    true => Ending::NoneWithinMoves,
                    false => Ending::Unsolvable,
                }));
            }
            self.expanded += parents.len() as u64;
            found = self.space.successors(&self.keys(&parents))?;
        }
    }

    fn keys(&self, nodes: &[u32]) -> Vec<u32> {
        let keys = nodes.iter().filter_map(|&node| self.nodes.get_index(node as usize));
        keys.flat_map(|(key, _)| key.iter().copied()).collect()
    }

    /// Notes the successors of `parents`, or without those the starts. It gives the nodes that are to
    /// be expanded, or else a win.
    fn admit(&mut self, found: &Successors, parents: &[u32]) -> Result<Vec<u32>, Node> {
        let mut fresh = Vec::new();
        for (index, key) in found.keys.chunks_exact(self.space.width()).enumerate() {
            let (parent, depth) = match parents.get(found.parents[index] as usize) {
                Some(&parent) => (parent, self.nodes[parent as usize].depth + 1),
                None => (found.parents[index], 0),
            };
            let is_playing = found.statuses[index] == Status::Playing;
            let node = Node { parent, label: found.labels[index], depth, is_playing };
            if found.statuses[index] == Status::Won {
                return Err(node);
            }
            // Under a bound, a shorter way to a state can bring a win into reach.
            if self.nodes.get(key).is_none_or(|old| self.bound.is_some() && depth < old.depth) {
                let number = self.nodes.insert_full(key.into(), node).0 as u32;
                fresh.extend((is_playing && Some(depth) != self.bound).then_some(number));
            }
        }
        Ok(fresh)
    }

    /// Has the reference engine play the way to a `win`.
    fn confirm(&self, win: Node, watch: &Watch) -> Result<Answer> {
        let (mut node, mut moves) = (win, Vec::new());
        while node.depth > 0 {
            moves.push(node.label);
            node = self.nodes[node.parent as usize];
        }
        moves.reverse();
        let way = Way { setup: self.space.setups[node.parent as usize].clone(), moves };
        let mut answer = Answer::empty(Ending::Found);
        match (replay(&self.space.problem, way, watch), watch.check()) {
            (Some(found), _) => answer.set_found(found),
            (None, Err(limit)) => answer = Answer::stopped(limit),
            (None, Ok(())) => {
                let why = "the engines differ on a solution: a bug in gridwright";
                return Err(self.space.board.error(ErrorKind::Fault, why));
            }
        }
        Ok(answer)
    }
}
