//! Which move may follow which, in the first shortest solution.
//!
//! See Burch and Holte, "Automatic move pruning revisited" (2012).

use std::ops::Range;

use foldhash::HashSet;
use gridwright_search::{Lease, Limit};

use super::meter::Meter;
use super::puzzle::{Edge, Puzzle, Shift};

/// A pair of moves is left out if fewer moves, or an earlier pair, have the same effect.
pub struct Successors<'a> {
    /// The numbers of edges. It begins with those that leave the start.
    pub edges: Vec<usize>,
    /// By edge, the part of `edges` that may follow it.
    pub after: Vec<Range<usize>>,
    _lease: Lease<'a>,
}

impl<'a> Successors<'a> {
    pub async fn new(puzzle: &Puzzle, meter: &mut Meter<'a>) -> Result<Self, Limit> {
        let mut edges = puzzle.states[0].outgoing.clone();
        let mut after = vec![0..0; puzzle.edges.len()];
        for (number, state) in puzzle.states.iter().enumerate() {
            let singles = state.outgoing.iter().map(|&edge| &puzzle.edges[edge]);
            let mut effects = HashSet::from_iter(singles.map(|it| (it.target, it.shifts.clone())));
            effects.insert((number, Vec::new()));
            for &first in &state.outgoing {
                let begin = edges.len();
                for &second in &puzzle.states[puzzle.edges[first].target].outgoing {
                    let shifts = compose(&puzzle.edges[first], &puzzle.edges[second]);
                    let (work, bytes) = (8 + shifts.len(), 96 + 4 * shifts.len());
                    if effects.insert((puzzle.edges[second].target, shifts)) {
                        edges.push(second);
                    }
                    if meter.is_due(work) {
                        meter.checkpoint(8 * edges.capacity() + bytes * effects.len()).await?;
                    }
                }
                after[first] = begin..edges.len();
            }
        }
        let _lease = meter.watch.lease(8 * edges.capacity() + 16 * after.len())?;
        Ok(Self { edges, after, _lease })
    }
}

fn compose(first: &Edge, second: &Edge) -> Vec<Shift> {
    let early = first.shifts.iter().map(|it| Shift { from: it.from, to: second.image(it.to) });
    let late = second.shifts.iter().filter(|it| first.shifts.iter().all(|own| own.to != it.from));
    let mut shifts = Vec::from_iter(early.chain(late.copied()).filter(|it| it.from != it.to));
    shifts.sort_unstable();
    shifts
}
