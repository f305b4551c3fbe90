//! Replays a game: the moves given, a simulation's turns, or the best solution.

use std::sync::Arc;

use gridwright_core::game::{Move, Status, World};
use gridwright_core::semantics::mix;
use gridwright_core::wording::plural;
use gridwright_search::{Setup, Watch, Way};
use gridwright_solve::{Engine, Problem};

use crate::error::{Error, Remedy, Result, bad_move};
use crate::loading::board::Board;
use crate::options::Options;
use crate::playing::position::Position;
use crate::playing::trace::Trace;
use crate::solving::best_play::{Policy, Wanted};
use crate::solving::solve::Solution;
use crate::text::letters::split_moves;

/// The turns of a simulation that nothing else ends.
const DEFAULT_TURNS: u32 = 10;
/// The moves of a game that is to be played to its end, and might have none.
const MOST_MOVES: u32 = 10_000;

/// What a [`Replay`] is to play. What is left out comes from the best solution.
#[derive(Clone, Copy, Debug, Default)]
pub struct Script<'a> {
    /// A setup, its entries separated by `;`.
    pub setup: Option<&'a str>,
    /// A list of moves, as [`Board::split_moves`] reads it.
    pub moves: Option<&'a str>,
    /// For a simulation, how many turns to run.
    pub turns: Option<u32>,
}

#[derive(Clone, Debug)]
pub(super) enum Moves {
    Spelt(Vec<String>),
    Labels(Vec<u32>),
    Turns(u32),
    Best(Arc<Policy>),
    Random,
}

/// A game to be played through, at once or one [`Frame`] at a time.
///
/// ```
/// use gridwright::{Options, Replay, Rules, Script};
///
/// let board = Rules::shipped("sokoban")?.board("@$ .")?;
/// let script = Script { moves: Some("R"), ..Script::default() };
/// assert_eq!(Replay::new(&board, script, &Options::new())?.finish()?.rows(), [" @$."]);
/// # Ok::<(), gridwright::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Replay<'a> {
    pub(super) board: &'a Board,
    /// One clock runs for the search and the game.
    pub(super) options: Options,
    pub(super) setup: Setup,
    pub(super) moves: Moves,
    pub(super) solution: Option<Solution>,
}

/// A [`Replay`] after its setup or a move.
#[derive(Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The position after it or, if it failed, before it.
    pub position: &'a Position,
    /// The move as it is spelt; `None` for the setup.
    pub spelt: Option<&'a str>,
    /// What it did, or how far it got.
    pub trace: &'a Trace,
    /// Whether it was illegal or faulted, which ends the replay.
    pub failed: bool,
    /// The limits of the replay, with the time that it has left.
    pub options: &'a Options,
}

type View<'v, E> = dyn FnMut(Frame) -> Result<(), E> + 'v;

impl Board {
    /// A board that grows, at the size that `script` takes it to, so that all its frames are of one
    /// size. Any other is as it was.
    pub fn grown_for(self, script: Script, options: &Options) -> Self {
        let play = || Replay::new(&self, script, options)?.finish();
        match self.stage().plane.is_some().then(play) {
            Some(Ok(end)) => self.as_large_as(&end),
            _ => self,
        }
    }
}

impl<'a> Replay<'a> {
    /// Reads `script`, and searches for what it leaves out. A timeout is for that and the game together.
    pub fn new(board: &'a Board, script: Script, options: &Options) -> Result<Self> {
        let mut options = options.started();
        let game = board.game();
        if game.is_simulation() && !game.has_chance && script.moves.is_some() {
            let message = format!("{} has no moves to choose: it runs by turns", game.name);
            return Err(Error::request(message));
        }
        if !game.is_simulation() && script.turns.is_some() {
            return Err(Error::request(format!("{} is no simulation: give its moves", game.name)));
        }
        let chosen = !game.has_setup_to_choose()
            || script.setup.is_some()
            || script.moves.is_some()
            || board.aim().is_none();
        let setup = chosen.then(|| board.read_setup(script.setup.unwrap_or(""))).transpose()?;
        let spelt = script.moves.map(|moves| split_moves(game, moves)).transpose()?;
        let moves = spelt.map(Moves::Spelt).or(script.turns.map(Moves::Turns));
        // With rolls, a simulation is played to its end, and not to the best one.
        let has_end = game.goal.win.is_some() || game.goal.lose.is_some();
        let turns =
            board.move_bound(&options).unwrap_or(if has_end { MOST_MOVES } else { DEFAULT_TURNS });
        let moves =
            moves.or((game.is_simulation() && game.has_chance).then_some(Moves::Turns(turns)));
        if let Some(setup) = setup.clone()
            && (moves.is_some() || board.aim().is_none())
        {
            let turns = board.turns_to_answer(&options).unwrap_or(DEFAULT_TURNS);
            let moves = moves.unwrap_or(Moves::Turns(if game.is_simulation() { turns } else { 0 }));
            return Ok(Self { board, options, setup, moves, solution: None });
        }
        if let Some(setup) = &setup {
            board.set_up_fast(setup, &options, &options.watch())?;
        }
        let given = script.setup.and(setup.clone());
        let (solution, policy) = match game.needs_policy() {
            true => board.best_play(given, Wanted::Policy, &options.clone().best_found(false))?,
            false => (board.solve_from(given, &options)?, Policy::default()),
        };
        if solution.limit().is_some() {
            // The start is still to be shown.
            options.deadline = None;
        }
        let (setup, best) = match (&solution.play, &solution.answer.best, setup) {
            (Some(play), ..) if game.has_chance => (play.setup.clone(), Moves::Best(policy.into())),
            (Some(play), ..) => (play.setup.clone(), Moves::Labels(play.line.clone())),
            (_, Some(found), _) => (found.setup.clone(), Moves::Labels(found.moves.clone())),
            // Without a win, a simulation is shown for as long as it brings new states.
            (.., Some(setup)) if game.is_simulation() && solution.limit().is_none() => {
                (setup, Moves::Turns(solution.states() as u32))
            }
            (.., Some(setup)) => (setup, Moves::Labels(Vec::new())),
            (.., None) => {
                let why = match solution.limit() {
                    Some(limit) => Error::stopped("the search for the best setup", limit),
                    None => {
                        bad_move(format!("there is no best setup to show: {}", solution.verdict()))
                    }
                };
                return Err(why.remedy(Remedy::ChooseSetup));
            }
        };
        Ok(Self { board, options, setup, moves: moves.unwrap_or(best), solution: Some(solution) })
    }

    /// A game in which each move is one of the legal ones, all equally likely, by the board's
    /// [seed](Board::with_seed). It ends after 10,000 moves, unless there is a bound.
    pub fn at_random(board: &'a Board, setup: Option<&str>, options: &Options) -> Result<Self> {
        if board.game().is_simulation() {
            let message = format!("{} has no moves to choose: it runs by turns", board.game().name);
            return Err(Error::request(message));
        }
        let (setup, options) = (board.read_setup(setup.unwrap_or(""))?, options.started());
        Ok(Self { board, options, setup, moves: Moves::Random, solution: None })
    }

    /// Follows a way that a search has found.
    pub(crate) fn along(board: &'a Board, way: Way, options: &Options) -> Self {
        let options = options.clone();
        Self { board, options, setup: way.setup, moves: Moves::Labels(way.moves), solution: None }
    }

    /// The search behind it, if there was one.
    pub fn solution(&self) -> Option<&Solution> {
        self.solution.as_ref()
    }

    fn is_simulation(&self) -> bool {
        self.board.game().is_simulation()
    }

    /// The position at the end, by the fastest way there.
    pub fn finish(&self) -> Result<Position> {
        let watch = self.options.watch();
        let strategy = self.board.strategy(&self.options, &watch);
        // A search has already been held to the limit.
        let worlds =
            self.solution.is_none().then(|| strategy.lease(&self.board.inner, 4)).transpose();
        let _worlds = worlds.map_err(|limit| Error::stopped("the game", limit))?;
        let mut position = self.board.set_up_fast(&self.setup, &self.options, &watch)?;
        // A native solver finds a simulation's best setup, but cannot run it.
        let was_native = self.solution.is_some() && self.options.engine == Engine::Native;
        if let Some(turns) = self.turns()
            && !was_native
        {
            self.simulate(&mut position, turns, &watch)?;
        } else if !self.is_simulation()
            && !self.board.game().has_chance
            && matches!(self.moves, Moves::Spelt(_) | Moves::Labels(_))
            && self.next_move(&position)?.is_some()
        {
            let next = |position: &Position| self.next_move(position).ok().flatten();
            self.board.fast_forward(&mut position, &self.setup, (&self.options, &watch), next)?;
        }
        self.play_on::<Error>(position, &watch, None)
    }

    /// Plays up to turn number `last` on a fast engine, but leaves a turn that fails unplayed.
    fn simulate(&self, position: &mut Position, last: u32, watch: &Watch) -> Result<()> {
        let strategy = self.board.strategy(&self.options, watch);
        let stopped = |played, limit| Error::stopped(&format!("turn {}", played + 1), limit);
        loop {
            let Position { stage, move_space, world, status, played, .. } = position.clone();
            let (own, cells) = (self.board.stage().geometry.cells(), stage.geometry.cells());
            let growth = watch.lease(4 * (cells - own) * (self.board.inner.bytes().1 / own));
            let _growth = growth.map_err(|limit| stopped(played, limit))?;
            let stage = if stage.plane.is_some() { stage.fenced().into() } else { stage };
            let problem =
                Problem { stage, moves: move_space, start: world.into(), reads_estimate: false };
            let last = if status == Status::Playing { last } else { played };
            let Some(simulation) = strategy.simulation(&problem)? else { return Ok(()) };
            let end = simulation.play(played..last, watch);
            end.limit.map_or(Ok(()), |limit| Err(stopped(end.played, limit)))?;
            if end.played > played {
                position.world = end.world;
                position.status = end.status;
                position.played = end.played;
                position.paid += end.cost;
                let warned = position.warned.iter_mut().zip(end.warned);
                warned.for_each(|(first, later)| *first = first.or(later));
            }
            position.stage.check_plane(&position.world).map_err(|why| position.overflow(why))?;
            if end.played < last && position.status == Status::Playing {
                position.make_room()?;
            }
            if position.stage.geometry == problem.stage.geometry {
                return Ok(());
            }
        }
    }

    fn turns(&self) -> Option<u32> {
        match &self.moves {
            _ if !self.is_simulation() => None,
            Moves::Turns(turns) => {
                Some(self.board.move_bound(&self.options).map_or(*turns, |bound| bound.min(*turns)))
            }
            Moves::Labels(labels) => Some(labels.len() as u32),
            Moves::Spelt(_) | Moves::Best(_) | Moves::Random => None,
        }
    }

    /// Like [`finish`](Self::finish), but shows `view` the setup and every move.
    pub fn play_through<E: From<Error>>(
        &self,
        mut view: impl FnMut(Frame) -> Result<(), E>,
    ) -> Result<Position, E> {
        let (options, watch) = (&self.options, self.options.watch());
        let before = self.board.unprepared()?;
        let mut trace = Trace::new(&before.stage, &before.world);
        let start = self.board.set_up(&self.setup, &watch, Some(&mut trace));
        let position = start.as_ref().unwrap_or(&before);
        view(Frame { position, spelt: None, trace: &trace, failed: start.is_err(), options })?;
        self.play_on(start?, &watch, Some(&mut view))
    }

    /// Plays the rest on the reference engine.
    fn play_on<E: From<Error>>(
        &self,
        mut position: Position,
        watch: &Watch,
        mut view: Option<&mut View<E>>,
    ) -> Result<Position, E> {
        let mut trace = Trace::new(&position.stage, &position.world);
        while let Some(chosen) = self.next_move(&position)? {
            let (played, unit) = (position.played, self.board.game().unit());
            // A search has already counted the states of its solution.
            let within = match self.is_simulation() && self.solution.is_none() {
                true => watch.report(played, played.into(), 0),
                false => watch.check(),
            };
            within.map_err(|limit| Error::stopped(&format!("{unit} {}", played + 1), limit))?;
            let spelt = position.spell(&chosen);
            let outcome = position.play(&chosen, watch, view.is_some().then_some(&mut trace));
            if let Some(view) = &mut view {
                let with_rolls = position.history.last().filter(|_| outcome.is_ok());
                let (spelt, failed) = (Some(&**with_rolls.unwrap_or(&spelt)), outcome.is_err());
                view(Frame {
                    position: &position,
                    spelt,
                    trace: &trace,
                    failed,
                    options: &self.options,
                })?;
            }
            outcome?;
        }
        Ok(position)
    }

    /// The label of the move after so many are `played`, unless the moves are spelt or at their end.
    pub(super) fn next_label(
        &self,
        played: u32,
        seed: u64,
        world: impl FnOnce() -> World,
        legal: impl FnOnce() -> Result<Vec<u32>>,
    ) -> Result<Option<u32>> {
        let bound = self.board.move_bound(&self.options);
        Ok(match (&self.moves, self.turns()) {
            (_, Some(most)) => (played < most).then_some(0),
            (Moves::Labels(labels), _) => labels.get(played as usize).copied(),
            _ if played >= bound.unwrap_or(MOST_MOVES) => None,
            (Moves::Best(policy), _) => {
                policy.best_move(self.board.game(), &world(), bound.map(|it| it - played))
            }
            (Moves::Random, _) => {
                let legal = legal()?;
                // The complement keeps these numbers apart from those of the rolls.
                let index = mix(!seed, played.into()).checked_rem(legal.len() as u64);
                index.map(|index| legal[index as usize])
            }
            (Moves::Spelt(_) | Moves::Turns(_), _) => None,
        })
    }

    fn next_move(&self, position: &Position) -> Result<Option<Move>> {
        let Position { played, ref stage, ref world, .. } = *position;
        let label = match position.status {
            Status::Playing => {
                self.next_label(played, stage.seed, || world.clone(), || position.legal_numbers())?
            }
            _ => None,
        };
        let spelt = if let Moves::Spelt(spelt) = &self.moves { &spelt[..] } else { &[] };
        let Some(text) = spelt.get(played as usize) else {
            return Ok(label.map(|label| position.move_space.decode(label)));
        };
        let chosen = position.read_move(text)?;
        if self.board.move_bound(&self.options) == Some(played) {
            let message =
                format!("cannot play `{text}`: the rules allow {}", plural(played, "move"));
            return Err(bad_move(message).remedy(Remedy::LiftBound));
        }
        Ok(Some(chosen))
    }
}
