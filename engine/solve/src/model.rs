//! What every engine is given, and what it gives to a search.

use std::sync::Arc;

use gridwright_core::game::{Game, MoveSpace, Stage, Status, Stuck, Type, World};
use gridwright_core::{Board, Result};
use gridwright_search::values::{Objective, Stalemate};
use gridwright_search::{Aim, Space, Standing};

use crate::state::State;

/// An engine that searches or simulates. They all give the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// A native solver if one applies, or else the compiled engine, unless that declines. The
    /// symbolic engine joins in when solving takes long.
    #[default]
    Auto,
    /// The plain evaluator, which runs every game.
    Reference,
    /// The rules, compiled: first to work on lists of entities, and to bit operations once a job has
    /// earned them.
    Compiled,
    /// A solver written by hand for one game.
    Native,
    /// Decision diagrams, which hold whole sets of states. It only solves, and may decline.
    Symbolic,
    /// A SAT solver, which chooses a setup or, for any solution, moves that commute. It only solves,
    /// and may decline.
    Sat,
}

impl std::fmt::Display for Engine {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(
            ["auto", "reference", "compiled", "native", "symbolic", "sat"][*self as usize],
        )
    }
}

/// Whether `engine` visits states one by one, as counting them takes.
pub fn enumerates(engine: Engine) -> bool {
    matches!(engine, Engine::Auto | Engine::Reference | Engine::Compiled)
}

/// A space whose keys can be turned back into boards.
pub trait Model: Space {
    fn engine(&self) -> Engine;

    /// How it works, in a few words.
    fn method(&self) -> String;

    fn world(&self, key: &[u32]) -> World;

    /// Shows `visit` the state of each key in turn, which can be far quicker than to make their worlds.
    fn read(&self, keys: &[u32], visit: &mut dyn FnMut(&dyn State)) {
        keys.chunks_exact(self.width()).for_each(|key| visit(&self.world(key)));
    }
}

/// A game on one board.
#[derive(Clone)]
pub struct Problem {
    pub stage: Arc<Stage>,
    pub moves: Arc<MoveSpace>,
    /// The board before its setup.
    pub start: Arc<World>,
    /// Whether verdicts are to have the goal's estimate, beside any score.
    pub reads_estimate: bool,
}

impl Problem {
    pub fn new(board: &Board) -> Result<Self> {
        let moves = Arc::new(board.move_space()?);
        let stage = Arc::new(board.stage.clone());
        Ok(Self { stage, moves, start: board.world().into(), reads_estimate: false })
    }

    /// Why only the reference engine can run it, if that is so.
    pub fn flaw(&self) -> Option<&'static str> {
        let is_shapeless = self.stage.geometry.wraps() && !self.start.letters.is_empty();
        is_shapeless.then_some("rigid pieces on a board that wraps have no fixed shape")
    }

    /// The same, with fields that are declared far wider than their values cut down to those and
    /// some room to grow, as every digit costs a plane. A value that outgrows the room is a fault.
    pub(crate) fn narrowed(&self) -> Option<Self> {
        const ROOM: u32 = 3;
        const WIDE: i64 = 1 << 16;
        let mut narrow = None;
        for (field, bounds) in self.stage.fields.iter().enumerate() {
            if bounds.max <= WIDE || self.stage.game.fields[field].ty != Type::Number {
                continue;
            }
            let most = self.start.fields[field].iter().copied().fold(bounds.start.max(1), i64::max);
            let digits = most.ilog2() + 1 + ROOM;
            if 2 * digits <= bounds.max.ilog2() {
                let stage = narrow.get_or_insert_with(|| Stage::clone(&self.stage));
                stage.fields[field].max = (1 << digits) - 1;
            }
        }
        Some(Self { stage: Arc::new(narrow?), ..self.clone() })
    }
}

/// Which solution of `game` is best, unless it has no goal.
pub fn aim_of(game: &Game) -> Option<Aim> {
    match &game.goal.score {
        Some(score) if score.most => Some(Aim::MostScore),
        Some(_) => Some(Aim::LeastScore),
        None if game.has_costs => game.goal.win.is_some().then_some(Aim::LeastCost),
        None => game.goal.win.is_some().then_some(Aim::FewestMoves),
    }
}

/// What is played for in `game`, where a roll or an opponent has a say.
pub fn objective_of(game: &Game, aim: Aim) -> Objective {
    let has_opponent = game.players.is_some();
    let must_win = aim != Aim::FewestMoves && game.goal.win.is_some() && !has_opponent;
    Objective { aim, has_opponent, has_chance: game.has_chance, must_win }
}

/// The standing of a state in play that has these `counters`.
pub(crate) fn in_play(game: &Game, counters: &[i64]) -> Standing {
    if game.mover(counters) == 0 { Standing::Playing } else { Standing::Replying }
}

/// `inner` with the goal's `stuck` applied, if it has one.
pub fn stalemate<'s>(game: &Game, inner: &'s dyn Space) -> Option<Stalemate<'s>> {
    game.goal.stuck.map(|it| Stalemate { inner, loses: it == Stuck::Loses })
}

pub fn status_of(standing: Standing) -> Status {
    match standing {
        Standing::Playing | Standing::Replying => Status::Playing,
        Standing::Drawn => Status::Drawn,
        Standing::Won => Status::Won,
        Standing::Lost => Status::Lost,
    }
}
