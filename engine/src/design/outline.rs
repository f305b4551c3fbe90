//! What a solution does, without its walking, so that two levels can be told to be one puzzle.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use gridwright_core::game::{Entity, KindId, Stage, Type};

/// Only so many moves are compared, as that takes the square of their number.
const MOST_MOVES: usize = 400;

/// What is on a cell before a move and not after it, or after it and not before.
type Change = (usize, KindId, Vec<i64>, bool);

/// A hash for each move that matters, in each of the eight ways to mirror and turn the board.
#[derive(Clone, Default)]
pub(super) struct Outline([Vec<u64>; 8]);

impl Outline {
    /// `states` has the entities that can change, before each move and at the end.
    pub fn of(stage: &Stage, states: &[Vec<Entity>]) -> Self {
        let cells = |state: &Vec<Entity>, is_after| {
            let of_entity = |entity: &Entity| {
                // A direction would turn with the board.
                let fields = stage.game.kinds[entity.kind].fields.iter().zip(&entity.fields);
                let plain = fields.filter(|it| stage.game.fields[*it.0].ty != Type::Direction);
                let fields = Vec::from_iter(plain.map(|it| *it.1));
                let change = |&cell| (cell, entity.kind, fields.clone(), is_after);
                Vec::from_iter(entity.cells.iter().map(change))
            };
            BTreeSet::from_iter(state.iter().flat_map(of_entity))
        };
        let only = |a, b, is_after| &cells(a, is_after) - &cells(b, is_after);
        let changes = |pair| {
            let pair: &[Vec<Entity>] = pair;
            Vec::from_iter(&only(&pair[0], &pair[1], false) | &only(&pair[1], &pair[0], true))
        };
        let mut moves = Vec::from_iter(states.windows(2).map(changes));
        let count =
            |kind: KindId| moves.iter().filter(|all| all.iter().any(|it| it.1 == kind)).count();
        let is_walker = |&kind: &KindId| {
            states[0].iter().filter(|it| it.kind == kind).count() == 1
                && 2 * count(kind) > moves.len()
        };
        let mut walkers = Vec::from_iter((0..stage.game.kinds.len()).filter(is_walker));
        // A hero is one by the rules, and what it pushes only by chance.
        let is_hero = |&kind: &KindId| stage.game.kinds[kind].count.is_some();
        if walkers.iter().any(is_hero) {
            walkers.retain(is_hero);
        }
        let matters = |change: &Change| !walkers.contains(&change.1);
        if moves.iter().flatten().any(matters) {
            moves.iter_mut().for_each(|changes| changes.retain(matters));
            // Where the walk ends can be the whole point.
            let end = states.last().into_iter().flat_map(|it| cells(it, true));
            moves.push(end.filter(|it| !matters(it)).collect());
        }
        moves.retain(|changes| !changes.is_empty());
        moves.truncate(MOST_MOVES);
        Self(std::array::from_fn(|way| hashes(stage, &moves, way)))
    }

    /// Whether three quarters of the longer one are in the other too, in the same order.
    pub fn is_like(&self, other: &Self) -> bool {
        let longer = self.0[0].len().max(other.0[0].len());
        longer > 0 && self.0.iter().any(|own| 4 * in_common(own, &other.0[0]) >= 3 * longer)
    }
}

/// Each move's cells count from the first of the move before, so that a puzzle can be anywhere.
fn hashes(stage: &Stage, moves: &[Vec<Change>], way: usize) -> Vec<u64> {
    let place = |cell| {
        let (row, col) = stage.geometry.place(cell);
        let row = if way & 1 == 1 { -(row as i64) } else { row as i64 };
        let col = if way & 2 == 2 { -(col as i64) } else { col as i64 };
        if way & 4 == 4 { (col, row) } else { (row, col) }
    };
    let mut origin = None;
    let hash = |changes: &Vec<Change>| {
        let first = changes.iter().map(|it| place(it.0)).min().unwrap_or_default();
        let (top, left) = origin.replace(first).unwrap_or(first);
        let relative = changes.iter().map(|(cell, kind, fields, is_after)| {
            (place(*cell).0 - top, place(*cell).1 - left, kind, fields, is_after)
        });
        FixedState::default().hash_one(BTreeSet::from_iter(relative))
    };
    moves.iter().map(hash).collect()
}

/// The length of their longest common subsequence.
fn in_common(a: &[u64], b: &[u64]) -> usize {
    let mut row = vec![0; b.len() + 1];
    for item in a {
        let mut diagonal = 0;
        for (index, other) in b.iter().enumerate() {
            let longest = if item == other { diagonal + 1 } else { row[index].max(row[index + 1]) };
            diagonal = std::mem::replace(&mut row[index + 1], longest);
        }
    }
    row[b.len()]
}
