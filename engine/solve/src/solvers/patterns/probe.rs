//! One iteration of IDA*: depth first in canonical order, under the sum of the tables.

use std::ops::Range;

use super::meter::BATCH;
use super::pruning::Successors;
use super::puzzle::{Edge, Place, Puzzle};
use super::table::{DEAD, Table};

pub enum Probed {
    /// The labels of the first solution within the bound.
    Won(Vec<u32>),
    /// No solution has fewer moves than this.
    Beyond(usize),
    Unsolvable,
}

#[derive(Clone, Copy, Default)]
struct Entity {
    number: u16,
    table: u16,
    stride: u32,
}

/// Where the entities of one table are, and what it says of them.
#[derive(Clone, Copy)]
struct Entry<'a> {
    costs: &'a [u8],
    /// Without the base state.
    index: u32,
    /// It is looked up only when one of them moves. Other moves are free, and so cannot lower it.
    cost: u8,
}

/// What it takes to undo a shift.
struct Undo {
    entity: Entity,
    from: Place,
    index: u32,
    cost: u8,
}

/// A state on the present line.
struct Frame {
    /// The part of the successors that is still to be tried.
    untried: Range<usize>,
    /// The sum of the tables.
    estimate: usize,
    /// The length of the trail.
    trail: usize,
}

pub struct Probe<'a> {
    puzzle: &'a Puzzle,
    successors: &'a Successors<'a>,
    /// The most shifts of one move. The tables count shifts, and so do the next two fields.
    unit: usize,
    bound: usize,
    /// The least total that was past the bound.
    least_cut: usize,
    /// By place. A place that is left keeps its entity, which nothing reads.
    board: Vec<Entity>,
    entries: Vec<Entry<'a>>,
    frames: Vec<Frame>,
    trail: Vec<Undo>,
}

impl<'a> Probe<'a> {
    /// Looks for a solution of so many `moves`. There must be none of fewer, and `moves` is not 0.
    pub fn new(
        puzzle: &'a Puzzle,
        successors: &'a Successors,
        tables: &'a [Table],
        moves: usize,
    ) -> Self {
        let mut board = vec![Entity::default(); puzzle.places];
        let mut entries = Vec::new();
        for (Table { costs, entities, strides, .. }, table) in tables.iter().zip(0..) {
            let mut index = 0;
            for (&number, &stride) in entities.iter().zip(strides) {
                board[number] = Entity { number: number as u16, table, stride: stride as u32 };
                index += number * stride;
            }
            entries.push(Entry { costs, index: index as u32, cost: costs[index] });
        }
        let unit = puzzle.edges.iter().map(|edge| edge.shifts.len()).fold(1, usize::max);
        let estimate = entries.iter().map(|entry| usize::from(entry.cost)).sum();
        let start = Frame { untried: 0..puzzle.states[0].outgoing.len(), estimate, trail: 0 };
        let is_alive = entries.iter().all(|entry| entry.cost != DEAD);
        let frames = Vec::from_iter(is_alive.then_some(start));
        let (bound, least_cut) = (moves * unit, usize::MAX);
        Self { puzzle, successors, unit, bound, least_cut, board, entries, frames, trail: vec![] }
    }

    /// Tries a batch of moves, and counts them among the `states`. It is `None` if more are left.
    pub fn advance(&mut self, states: &mut u64) -> Option<Probed> {
        for _ in 0..BATCH {
            let spent = self.frames.len() * self.unit;
            let Some(frame) = self.frames.last_mut() else {
                return Some(match self.least_cut {
                    usize::MAX => Probed::Unsolvable,
                    least => Probed::Beyond(least.div_ceil(self.unit)),
                });
            };
            let Some(next) = frame.untried.next() else {
                self.frames.pop();
                continue;
            };
            let (number, estimate, trail) =
                (self.successors.edges[next], frame.estimate, frame.trail);
            let edge = &self.puzzle.edges[number];
            self.undo(trail);
            let estimate = self.play(edge, estimate);
            *states += 1;
            if spent + estimate > self.bound {
                self.least_cut = self.least_cut.min(spent + estimate);
            } else if estimate == 0 && self.is_won(edge.target) {
                let edges =
                    self.frames.iter().map(|it| self.successors.edges[it.untried.start - 1]);
                return Some(Probed::Won(edges.map(|it| self.puzzle.edges[it].label).collect()));
            } else {
                let untried = self.successors.after[number].clone();
                self.frames.push(Frame { untried, estimate, trail: self.trail.len() });
            }
        }
        None
    }

    /// Makes a move from a state with this `estimate`, and gives the new one.
    fn play(&mut self, edge: &Edge, mut estimate: usize) -> usize {
        let first = self.trail.len();
        for shift in &edge.shifts {
            let entity = self.board[usize::from(shift.from)];
            let Entry { index, cost, .. } = &mut self.entries[usize::from(entity.table)];
            self.trail.push(Undo { entity, from: shift.from, index: *index, cost: *cost });
            *index += u32::from(shift.to) * entity.stride;
            *index -= u32::from(shift.from) * entity.stride;
        }
        for (shift, &Undo { entity, .. }) in edge.shifts.iter().zip(&self.trail[first..]) {
            self.board[usize::from(shift.to)] = entity;
            let entry = &mut self.entries[usize::from(entity.table)];
            estimate -= usize::from(entry.cost);
            entry.cost = entry.costs[entry.index as usize + edge.target];
            estimate += usize::from(entry.cost);
        }
        estimate
    }

    /// Goes back to where the trail had this `length`.
    fn undo(&mut self, length: usize) {
        while self.trail.len() > length
            && let Some(Undo { entity, from, index, cost }) = self.trail.pop()
        {
            self.board[usize::from(from)] = entity;
            let entry = &mut self.entries[usize::from(entity.table)];
            (entry.index, entry.cost) = (index, cost);
        }
    }

    fn is_won(&self, state: usize) -> bool {
        self.puzzle.is_won(state, |place| self.board[usize::from(place)].number.into())
    }
}
