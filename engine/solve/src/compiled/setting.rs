//! What boards must have in common to share a circuit.

use std::sync::Arc;

use gridwright_core::game::{Stage, World};

use super::circuit::MAX_CELLS;
use crate::model::Problem;
use crate::scenery::{changing, scenery};

/// All of a problem but where the things that can change start, and with what fields.
pub struct Setting {
    problem: Problem,
    scenery: World,
    /// Whether each of those kinds has none, one or more. A lone entity takes fewer bits.
    numbers: Vec<usize>,
}

impl Setting {
    /// The error says why the problem shares no circuit.
    pub fn of(problem: &Problem) -> Result<Self, &'static str> {
        let Problem { stage, start, .. } = problem;
        if stage.geometry.cells() > MAX_CELLS {
            return Err("the board is too large");
        } else if stage.game.kinds.iter().any(|kind| kind.rigid) {
            return Err("the shapes of rigid pieces are built into a circuit");
        }
        let number = |kind| start.cells_of(&stage.game, kind).take(2).count();
        let numbers = changing(&stage.game).into_iter().map(number).collect();
        Ok(Self { problem: problem.clone(), scenery: scenery(&stage.game, start), numbers })
    }
}

impl PartialEq for Setting {
    fn eq(&self, other: &Self) -> bool {
        let Problem { stage, moves, start: _, reads_estimate } = &self.problem;
        let Stage { game, geometry, params, counters, fields, most_moves, walls, patterns, .. } =
            &**stage;
        let theirs = &*other.problem.stage;
        Arc::ptr_eq(game, &theirs.game)
            && (geometry, params, walls) == (&theirs.geometry, &theirs.params, &theirs.walls)
            && self.scenery.same_state(game, &other.scenery)
            && (counters, fields) == (&theirs.counters, &theirs.fields)
            && (most_moves, patterns) == (&theirs.most_moves, &theirs.patterns)
            && moves.actions == other.problem.moves.actions
            && (reads_estimate, &self.numbers) == (&other.problem.reads_estimate, &other.numbers)
    }
}
