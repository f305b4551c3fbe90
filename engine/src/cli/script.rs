//! What `run` is to play: the moves given, a simulation's turns, or the best solution.

use crate::api::Context;
use crate::error::{Diagnostic, ErrorKind, plural};
use crate::game::Move;
use crate::reference::Event;
use crate::search::{Setup, Watch};
use crate::{Board, Error, Options, Position, Result, Solution, Status, engines};

/// The turns of a simulation that nothing else ends.
const DEFAULT_TURNS: u32 = 10;

/// What the user asked to see.
#[derive(Clone, Copy, Default)]
pub(super) struct Wish<'a> {
    pub setup: Option<&'a str>,
    pub moves: Option<&'a str>,
    pub turns: Option<u32>,
}

enum Moves {
    Spelt(String),
    Labels(Vec<u32>),
    Turns(u32),
}

pub(super) struct Script<'a> {
    board: &'a Board,
    options: &'a Options,
    setup: Setup,
    moves: Moves,
    /// The search behind it, if there was one.
    pub solution: Option<Solution>,
}

/// A position with the events that led to it, or the events of a move that failed.
pub(super) struct Frame<'a> {
    pub position: &'a Position,
    /// The move as it is spelt; `None` for the setup.
    pub spelt: Option<&'a str>,
    pub events: &'a [Event],
    pub failed: bool,
}

impl<'a> Script<'a> {
    pub fn new(board: &'a Board, wish: Wish, options: &'a Options) -> Result<Self> {
        let game = &*board.stage.game;
        if game.is_simulation() && wish.moves.is_some() {
            return Err(Error::request(format!(
                "{} has no moves to choose: it runs by turns",
                game.name
            )));
        }
        if !game.is_simulation() && wish.turns.is_some() {
            return Err(Error::request(format!("{} is no simulation: give its moves", game.name)));
        }
        let chosen = game.placed().next().is_none()
            || wish.setup.is_some()
            || wish.moves.is_some()
            || board.aim().is_none();
        let setup = chosen.then(|| board.read_setup(wish.setup.unwrap_or(""))).transpose()?;
        let moves =
            wish.moves.map(|moves| Moves::Spelt(moves.into())).or(wish.turns.map(Moves::Turns));
        let idle = || {
            if game.is_simulation() {
                Moves::Turns(DEFAULT_TURNS)
            } else {
                Moves::Labels(Vec::new())
            }
        };
        if let Some(setup) = setup.clone().filter(|_| moves.is_some() || board.aim().is_none()) {
            return Ok(Self {
                board,
                options,
                setup,
                moves: moves.unwrap_or_else(idle),
                solution: None,
            });
        }
        if let Some(setup) = &setup {
            board.set_up(setup, Context { watch: &options.watch(), log: None })?;
        }
        let solution = board.solve_from(setup.clone().filter(|_| wish.setup.is_some()), options)?;
        let (setup, best) = match (solution.proven(), setup) {
            (Some(found), _) => (found.setup.clone(), Moves::Labels(found.moves.clone())),
            // Without a win, a simulation is shown for as long as it brings new states.
            (None, Some(setup)) if game.is_simulation() && solution.limit().is_none() => {
                (setup, Moves::Turns(solution.states() as u32))
            }
            (None, Some(setup)) => (setup, Moves::Labels(Vec::new())),
            (None, None) => {
                let why = match solution.limit() {
                    Some(limit) => Error::stopped("the search for the best setup", limit),
                    None => {
                        let verdict = super::search::verdict(board, &solution, options);
                        Diagnostic::new(format!("there is no best setup to show: {verdict}"))
                            .fail(ErrorKind::Move)
                    }
                };
                return Err(why.help("choose one with `--setup`"));
            }
        };
        Ok(Self { board, options, setup, moves: moves.unwrap_or(best), solution: Some(solution) })
    }

    /// Whether the end can be reached without the reference engine's help on each move.
    pub fn is_simulation(&self) -> bool {
        self.board.stage.game.is_simulation()
    }

    /// The position at the end.
    pub fn finish(&self) -> Result<Position> {
        let watch = self.options.watch();
        let mut position = self.board.set_up(&self.setup, Context { watch: &watch, log: None })?;
        if let Some(turns) = self
            .turns()
            .filter(|_| self.solution.is_none() || self.options.engine != crate::Engine::Native)
        {
            engines::simulate(&mut position, turns, self.options, &watch)?;
        }
        self.play_on(position, &watch, None::<&mut fn(Frame) -> Result<()>>)
    }

    /// Plays it on the reference engine, and shows `view` every frame.
    pub fn play<E: From<Error>>(
        &self,
        view: &mut impl FnMut(Frame) -> Result<(), E>,
    ) -> Result<Position, E> {
        let watch = self.options.watch();
        let mut events = Vec::new();
        let start =
            self.board.set_up(&self.setup, Context { watch: &watch, log: Some(&mut events) });
        let shown = start.clone().or_else(|_| self.board.unprepared())?;
        view(Frame { position: &shown, spelt: None, events: &events, failed: start.is_err() })?;
        self.play_on(start?, &watch, Some(view))
    }

    fn turns(&self) -> Option<u32> {
        match &self.moves {
            Moves::Turns(turns) => {
                Some(self.board.move_bound(self.options).map_or(*turns, |bound| bound.min(*turns)))
            }
            Moves::Labels(labels) if self.is_simulation() => Some(labels.len() as u32),
            _ => None,
        }
    }

    fn play_on<E: From<Error>>(
        &self,
        mut position: Position,
        watch: &Watch,
        mut view: Option<&mut impl FnMut(Frame) -> Result<(), E>>,
    ) -> Result<Position, E> {
        let spelt = if let Moves::Spelt(text) = &self.moves {
            position.split_moves(text)
        } else {
            Vec::new()
        };
        let mut events = Vec::new();
        while let Some(chosen) = self.next_move(&position, &spelt)? {
            // A search has already paid for its solution, but turns can be asked for without end.
            if self.is_simulation() && self.solution.is_none() {
                let played = position.played;
                let next = || format!("turn {}", position.played + 1);
                watch
                    .report(played, played.into(), 0)
                    .map_err(|limit| position.explain(limit.into(), &next(), None))?;
            }
            let spelt = position.spell(&chosen);
            let outcome = position
                .play(&chosen, Context { watch, log: view.is_some().then_some(&mut events) });
            if let Some(view) = &mut view {
                view(Frame {
                    position: &position,
                    spelt: Some(&spelt),
                    events: &events,
                    failed: outcome.is_err(),
                })?;
            }
            outcome?;
        }
        Ok(position)
    }

    fn next_move(&self, position: &Position, spelt: &[String]) -> Result<Option<Move>> {
        let played = position.played;
        let label = match (&self.moves, self.turns()) {
            (_, Some(turns)) => {
                (played < turns && position.status() == Status::Playing).then_some(0)
            }
            (Moves::Labels(labels), _) => labels.get(played as usize).copied(),
            _ => None,
        };
        let Some(text) = spelt.get(played as usize) else {
            return Ok(label.map(|label| position.move_space.decode(label)));
        };
        let chosen = position.read_move(text)?;
        if self.board.move_bound(self.options) == Some(played) {
            let mistake = Diagnostic::new(format!(
                "cannot play `{text}`: the rules allow {}",
                plural(played, "move")
            ));
            return Err(mistake
                .help("lift the bound with `--max-moves none`")
                .fail(ErrorKind::Move));
        }
        Ok(Some(chosen))
    }
}
