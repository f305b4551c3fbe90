//! A game as a learning agent sees it: planes of numbers in, and numbered actions out.

mod actions;
mod best_first;
mod episode;
mod labels;
mod observation;
mod observer;
mod planes;
mod setup;
mod space;
mod truth;
mod view;

use std::sync::{Arc, Mutex, OnceLock};

use actions::Actions;
pub use episode::Episode;
use gridwright_core::game::Game;
use gridwright_core::wording::grouped;
use gridwright_search::Watch;
use gridwright_solve::{Problem, Stepper};
pub use labels::Labels;
use observer::Observer;
pub use planes::Plane;
pub use space::{StateSpace, Successors};
pub use truth::Truth;
use truth::Truths;
pub use view::View;

use crate::error::{Error, ErrorKind, Result};
use crate::loading::board::Board;
use crate::options::Options;

/// The most numbers in one observation, and the most actions.
const MOST_NUMBERS: usize = 1 << 24;
/// So many bytes of boards are kept ready to play, as to copy one is quicker than to build it.
const READY_BYTES: usize = 64 << 20;

/// A board before its setup, and an engine on it.
type Start = (Problem, Box<dyn Stepper>);

/// Boards of one game, with one shape of observation and one numbering of actions for them all.
/// Cloning is cheap.
///
/// A smaller board lies in the top left corner. The actions are the [moves](crate::Position::move_count)
/// of a board of the full size and then, if there is a setup to choose, one for each of its cells.
///
/// ```
/// use gridwright::{Environment, Options, Rules, Status};
///
/// let rules = Rules::shipped("sokoban")?;
/// let boards = vec![rules.board("@$.")?, rules.board("@$ .")?];
/// let environment = Environment::new(boards, None, &Options::new())?;
/// assert_eq!((environment.size(), environment.action_count()), ((1, 4), 4));
///
/// let mut episode = environment.episode(0)?;
/// assert_eq!(episode.truth(&Options::new())?.best_actions(), [3]);
/// episode.step(3)?;
/// assert_eq!(episode.status(), Status::Won);
///
/// let mut planes = vec![0u8; environment.planes().len() * 4];
/// episode.observe(&mut planes)?;
/// assert_eq!((environment.planes()[2].name(), &planes[8..12]), ("box", &[0, 0, 1, 0][..]));
/// # Ok::<(), gridwright::Error>(())
/// ```
#[derive(Clone)]
pub struct Environment(Arc<Shared>);

struct Shared {
    boards: Vec<Board>,
    options: Options,
    size: (usize, usize),
    observer: Observer,
    actions: Actions,
    /// For the first boards.
    starts: Vec<OnceLock<Start>>,
    truths: Mutex<Truths>,
}

impl Environment {
    /// `size` is the rows and the columns to pad to; by default, the most that any board has. Of the
    /// `options`, the engine and the bound on moves count, and the limits hold for each step.
    pub fn new(
        boards: Vec<Board>,
        size: Option<(usize, usize)>,
        options: &Options,
    ) -> Result<Self> {
        Self::with_view(boards, &View { size, ..View::new() }, options)
    }

    /// The same, with observations that `view` describes.
    pub fn with_view(boards: Vec<Board>, view: &View, options: &Options) -> Result<Self> {
        let Some(first) = boards.first() else {
            return Err(Error::request("an environment needs at least one board"));
        };
        let (rows, cols) = view.size.unwrap_or_else(|| {
            let sizes = boards.iter().map(Board::size);
            sizes.fold((0, 0), |most, size| (most.0.max(size.0), most.1.max(size.1)))
        });
        for board in &boards {
            let (own_rows, own_cols) = board.size();
            let why = if !is_same_game(board.game(), first.game()) {
                "this board has other rules than the first".into()
            } else if board.stage().plane.is_some() {
                "this board grows, and an observation cannot; give it a `margin`".into()
            } else if board.game().placed().any(|it| it.is_open()) {
                "an action is one cell, so no `Place` may leave its count or a field open".into()
            } else if own_rows > rows || own_cols > cols {
                format!("this board is {own_rows} by {own_cols}, and the size is {rows} by {cols}")
            } else {
                continue;
            };
            return Err(board.error(ErrorKind::Request, why));
        }
        let options = options.clone().for_any_job();
        let observer = Observer::new(&boards, (rows, cols), view, &options)?;
        let actions = Actions::new(&boards, (rows, cols))?;
        // An engine takes about four worlds, and some lists.
        let bytes_a_cell = first.inner.bytes().1 / first.stage().geometry.cells();
        let ready = READY_BYTES / (4 * bytes_a_cell * rows * cols + 2500);
        let starts = boards.iter().take(ready).map(|_| OnceLock::new()).collect();
        Ok(Self(Arc::new(Shared {
            boards,
            options,
            size: (rows, cols),
            observer,
            actions,
            starts,
            truths: Mutex::default(),
        })))
    }

    /// The boards, by their numbers.
    pub fn boards(&self) -> &[Board] {
        &self.0.boards
    }

    /// The rows and the columns that boards are padded to.
    pub fn size(&self) -> (usize, usize) {
        self.0.size
    }

    /// How many planes an observation has, and their rows and columns: the [size](Self::size), or a window's.
    pub fn shape(&self) -> [usize; 3] {
        let Observer { planes, size, .. } = &self.0.observer;
        [planes.len(), size.0, size.1]
    }

    /// What an [observation](Episode::observe) holds.
    pub fn planes(&self) -> &[Plane] {
        &self.0.observer.planes
    }

    /// How many actions there are. They count from 0.
    pub fn action_count(&self) -> u32 {
        self.0.actions.count
    }

    /// Whether the goal has a score, or the rules a `Pay`. Otherwise every step gains 0.
    pub fn has_gains(&self) -> bool {
        self.0.boards[0].has_value()
    }

    /// Starts a game on the board that has this number.
    pub fn episode(&self, board: usize) -> Result<Episode> {
        Episode::new(self.clone(), board)
    }

    fn board(&self, number: usize) -> Result<&Board> {
        self.0.boards.get(number).ok_or_else(|| {
            let count = grouped(self.0.boards.len());
            Error::request(format!("there is no board {number}: the numbers are below {count}"))
        })
    }

    fn start(&self, number: usize) -> Result<Start> {
        let ready = self.0.starts.get(number);
        if let Some(start) = ready.and_then(OnceLock::get) {
            return Ok(start.clone());
        }
        let board = self.board(number)?;
        let mut problem = Problem::new(&board.inner)?;
        // So its positions know the bound.
        Arc::make_mut(&mut problem.stage).most_moves = board.move_bound(&self.0.options);
        // Many games are stepped in turn, and what they share stays in the cache.
        if problem.moves.actions == self.0.actions.moves.actions {
            problem.moves = self.0.actions.moves.clone();
        }
        let start = (problem.clone(), self.stepper(number, &problem)?);
        ready.inspect(|ready| _ = ready.set(start.clone()));
        Ok(start)
    }

    fn stepper(&self, board: usize, problem: &Problem) -> Result<Box<dyn Stepper>> {
        Ok(self.board(board)?.strategy(&self.0.options, &Watch::unlimited()).stepper(problem)?)
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Environment")
            .field("boards", &self.0.boards.len())
            .field("size", &self.size())
            .field("actions", &self.action_count())
            .finish_non_exhaustive()
    }
}

/// A board that goes on from a game in progress has the same text, and no setup.
fn is_same_game(one: &Game, other: &Game) -> bool {
    std::ptr::eq(one, other)
        || one.source.text == other.source.text && one.setup.len() == other.setup.len()
}

fn too_many(what: &str) -> Error {
    Error::request(format!("an environment can have at most {} {what}", grouped(MOST_NUMBERS)))
}
