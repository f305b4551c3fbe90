//! How hard a level is, by more than its length.

use std::collections::{BTreeMap, BTreeSet};

use gridwright_core::game::{Entity, Expr, Game, KindId, Op};
use gridwright_search::{Watch, Way};
use gridwright_solve::changing_kinds;

use super::outline::Outline;
use super::solver::stopped;
use crate::error::Result;
use crate::loading::board::Board;

/// A way in which a level can be hard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// The moves of its best solution.
    #[default]
    Length,
    /// The score or the cost of its best solution.
    Score,
    /// The share of its states from which it can no longer be won.
    Dead,
    /// How often its best solution turns to another piece. One that moves every time does not count.
    Switches,
    /// How many moves of its best solution take what the goal names farther from where it ends.
    Detours,
    /// How many states a greedy search meets before it has a solution: with a score, the best.
    Effort,
}

impl Measure {
    /// A value on a scale whose steps are about as large as a move. Effort grows by factors.
    pub(super) fn scaled(self, value: f64) -> f64 {
        if self == Self::Effort { EFFORT_STEPS * value.max(1.0).log2() } else { value }
    }

    pub(super) fn unscaled(self, value: f64) -> f64 {
        if self == Self::Effort { (value / EFFORT_STEPS).exp2() } else { value }
    }
}

/// So many steps of its scale double the effort.
const EFFORT_STEPS: f64 = 4.0;

/// The states of a solution.
pub(super) struct Playthrough<'a> {
    board: &'a Board,
    watch: &'a Watch,
    /// For each state, the entities that can change.
    states: Vec<Vec<Entity>>,
}

impl<'a> Playthrough<'a> {
    pub fn follow(board: &'a Board, way: &Way, watch: &'a Watch) -> Result<Self> {
        let (game, kinds) = (board.game(), changing(board.game()));
        let mut position = board.set_up(&way.setup, watch, None)?;
        let mut states = vec![position.world.entities(game, &kinds)];
        let mut bytes = 4 * board.inner.bytes().1;
        for &label in &way.moves {
            position.play(&position.move_space.decode(label), watch, None)?;
            let state = position.world.entities(game, &kinds);
            // The measures make a set or two for each state.
            bytes += 256 + 2 * state.capacity() * size_of::<Entity>();
            watch.afford(bytes).and_then(|()| watch.check()).map_err(stopped)?;
            states.push(state);
        }
        Ok(Self { board, watch, states })
    }

    pub fn outline(&self) -> Outline {
        Outline::of(self.board.stage(), &self.states)
    }

    pub fn switches(&self) -> usize {
        let moved = |pair: &[Vec<Entity>]| {
            let before: BTreeMap<_, _> =
                pair[0].iter().map(|it| ((it.kind, it.id), it.cells[0])).collect();
            let has_moved = |it: &&Entity| {
                before.get(&(it.kind, it.id)).is_some_and(|&cell| cell != it.cells[0])
            };
            pair[1].iter().filter(has_moved).map(|it| (it.kind, it.id)).collect::<BTreeSet<_>>()
        };
        let moves = Vec::from_iter(self.states.windows(2).map(moved));
        let heroes = moves.iter().cloned().reduce(|all, own| &all & &own).unwrap_or_default();
        let mut pieces =
            Vec::from_iter(moves.iter().map(|it| it - &heroes).filter(|it| !it.is_empty()));
        pieces.dedup();
        pieces.len().saturating_sub(1)
    }

    pub fn detours(&self) -> Result<usize> {
        let (game, geometry) = (self.board.game(), self.board.stage().geometry);
        let mut kinds = changing(game);
        let named = Vec::from_iter(
            kinds
                .iter()
                .copied()
                .filter(|&kind| game.goal.win.iter().any(|win| names(game, win, kind))),
        );
        if !named.is_empty() {
            kinds = named;
        }
        let states = &self.states;
        // What is gone in the end has its home where the last of its kind was seen.
        let last_seen = |kind| states.iter().rfind(|state| state.iter().any(|it| it.kind == kind));
        let homes: BTreeMap<_, _> =
            kinds.iter().filter_map(|&kind| Some((kind, last_seen(kind)?))).collect();
        let distance = |own: &Entity| {
            let alike =
                homes[&own.kind].iter().filter(|it| it.kind == own.kind && it.fields == own.fields);
            let offsets = alike.map(|home| geometry.offset(own.cells[0], home.cells[0]));
            offsets
                .map(|it| u64::from(it.rows.unsigned_abs() + it.cols.unsigned_abs()))
                .min()
                .unwrap_or(1)
        };
        let total = |state: &Vec<Entity>| {
            let counted = state.iter().filter(|it| kinds.contains(&it.kind));
            counted.map(|it| self.watch.check().map(|()| distance(it))).sum::<Result<u64, _>>()
        };
        let distances = states.iter().map(total).collect::<Result<Vec<_>, _>>().map_err(stopped)?;
        Ok(distances.windows(2).filter(|pair| pair[1] > pair[0]).count())
    }
}

pub(super) fn changing(game: &Game) -> Vec<KindId> {
    (0..).zip(changing_kinds(game)).filter_map(|(kind, changes)| changes.then_some(kind)).collect()
}

fn names(game: &Game, formula: &Expr, kind: KindId) -> bool {
    match formula.op {
        Op::Kind(named) => named == kind,
        Op::Field(field) => game.kinds[kind].fields.contains(&field),
        _ => formula.args.iter().any(|part| names(game, part, kind)),
    }
}
