//! A game that a person plays, whatever shows it to them.

mod choosing;
mod filling;
mod hints;
mod history;
mod input;
mod placing;
mod prompt;

use choosing::Selection;
use gridwright_core::game::{Dir, Pick, Status};
pub use history::Refusal;
use history::{History, Trial};
pub use input::{Asking, Input};
pub use prompt::Prompt;

use crate::error::Result;
use crate::loading::board::Board;
use crate::playing::position::Position;
use crate::solving::solve::{Outcome, Solution};

/// A game with undo and hints, in which a setup or a move is spelt, or built from [`Input`]s.
///
/// Unlike a [`Position`], it keeps to the rules' bound on moves, and refuses a move that
/// changes nothing and is free, or that takes over five seconds.
///
/// ```
/// use gridwright::{Input, Options, Rules, Status};
///
/// let mut play = Rules::shipped("sokoban")?.board("#@ $.#")?.play()?;
/// assert!(play.input(Input::Left).unwrap_err().to_string().contains("changes nothing"));
/// play.input(Input::Right)?;
/// assert_eq!(play.hint(&Options::new())?.moves(), ["right"]);
/// play.enter("right")?;
/// assert_eq!(play.position().status(), Status::Won);
/// assert!(play.undo()? && !play.is_over());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Play {
    history: History,
    selection: Selection,
    story: Vec<String>,
    /// A cell that has become worth a look.
    focus: Option<usize>,
    /// The cell that each mover of the last move left, and its direction.
    movers: Vec<(usize, Dir)>,
    /// The position has changed during the present input.
    changed: bool,
}

impl Board {
    /// Starts to play, with the setup if there is one to choose.
    pub fn play(&self) -> Result<Play> {
        Ok(Play::begin(History::new(self.clone())?, 0))
    }
}

impl Play {
    fn begin(history: History, action: usize) -> Self {
        let selection = Selection { action, ..Selection::default() };
        let mut play = Self {
            history,
            selection,
            story: Vec::new(),
            focus: None,
            movers: Vec::new(),
            changed: false,
        };
        play.take_up_own_action();
        play.place_cursor();
        play.tell_warnings();
        play
    }

    /// The board that it is played on.
    pub fn board(&self) -> &Board {
        &self.history.board
    }

    /// Where the game stands; during the setup, with all that is placed so far on the board.
    pub fn position(&self) -> &Position {
        &self.history.position
    }

    /// Whether it is won, lost, drawn or out of moves.
    pub fn is_over(&self) -> bool {
        self.history.is_over()
    }

    /// The score that a lone player's choices have come to, once the game is over and not lost.
    pub fn final_score(&self) -> Option<i64> {
        let (game, position) = (self.board().game(), self.position());
        let counts = position.status == Status::Won
            || position.status == Status::Playing && game.goal.win.is_none();
        let has_chosen = !game.is_simulation() || game.has_setup_to_choose();
        position
            .score()
            .ok()?
            .filter(|_| self.is_over() && counts && has_chosen && !game.needs_policy())
    }

    /// The [final score](Self::final_score) in words, beside that of the board's `best` solution if that
    /// is known, and whether it is as good.
    pub fn judge_score(&self, best: Option<&Solution>) -> Option<(String, bool)> {
        let (own, wants_most) =
            (self.final_score()?, self.board().game().goal.score.as_ref()?.most);
        let is_proven = best.is_some_and(|it| it.outcome() == Outcome::Solved);
        let best = best.and_then(|it| it.best_found().unwrap_or(it).score());
        let better = best.filter(|&best| if wants_most { best > own } else { best < own });
        let words = match (better, is_proven, wants_most) {
            (None, true, _) => format!("Score {own}: the best possible!"),
            (None, false, _) => format!("Score {own}."),
            (Some(best), true, true) => format!("Score {own} of a possible {best}."),
            (Some(best), false, true) => format!("Score {own} of a possible {best} or more."),
            (Some(best), _, false) => format!("Score {own}, and {best} is possible."),
        };
        Some((words, is_proven && better.is_none()))
    }

    /// The arrow that a pointer means by `arrow`: the opposite one, if only that takes things its way. A tap
    /// on a `cell` means the one arrow that moves what is there, if there is such.
    pub fn arrow_for(&self, arrow: Input, cell: Option<(usize, usize)>) -> Input {
        const ARROWS: [Input; 4] = [Input::Up, Input::Down, Input::Left, Input::Right];
        let index = ARROWS.iter().position(|&it| it == arrow);
        let Some(index) = index.filter(|_| self.asking() == Asking::Direction) else {
            return arrow;
        };
        let movers = |index: usize| {
            let mut trial = self.clone();
            if trial.input(ARROWS[index]) == Ok(true) { trial.movers } else { Vec::new() }
        };
        let takes_cell =
            |&index: &usize| movers(index).iter().any(|it| Some(self.place(it.0)) == cell);
        if let [only] = Vec::from_iter((0..4).filter(|_| cell.is_some()).filter(takes_cell))[..] {
            return ARROWS[only];
        }
        let is_contrary = |index: usize| {
            let movers = movers(index);
            !movers.is_empty() && movers.iter().all(|it| it.1 == Dir::FOUR[index ^ 1])
        };
        ARROWS[index ^ usize::from(is_contrary(index) || is_contrary(index ^ 1))]
    }

    /// What the move that was just made did, in a few sentences, after any new warning of the rules.
    pub fn story(&self) -> &[String] {
        &self.story
    }

    /// The row and the column that [`Input::Confirm`] would choose, if a cell is asked for.
    pub fn cursor(&self) -> Option<(usize, usize)> {
        self.asking().has_cursor().then(|| self.place(self.selection.cursor))
    }

    /// The cells that are chosen for the unfinished move or `Place`, with those of a piece in hand.
    pub fn chosen_cells(&self) -> Vec<(usize, usize)> {
        let marked = self.history.marked().iter().filter(|_| !self.history.is_filling_in());
        let mut cells: Vec<_> = marked.map(|&cell| cell as usize).collect();
        cells.extend(self.selection.held.iter().flat_map(|piece| &piece.cells));
        for pick in &self.selection.picks {
            cells.extend(if let &Pick::Cell(cell) = pick { Some(cell) } else { None });
        }
        cells.sort_unstable();
        cells.dedup();
        cells.into_iter().map(|cell| self.place(cell)).collect()
    }

    /// A cell to bring into view, if the cursor or a move has gone there since this was last called.
    pub fn take_focus(&mut self) -> Option<(usize, usize)> {
        self.focus.take().map(|cell| self.place(cell))
    }

    /// Plays one move as it is spelt or, while that is asked for, a whole setup. One that ends
    /// in `...` is left unfinished.
    pub fn enter(&mut self, text: &str) -> Result<(), Refusal> {
        if self.history.placing.is_some() {
            self.history.enter_setup(text)?;
            self.story.clear();
            if !self.history.is_filling_in() {
                *self = Self::begin(self.history.clone(), 0);
            }
            return Ok(());
        }
        self.make(self.history.try_move(&self.history.position.read_move(text)?)?);
        self.begin_move();
        Ok(())
    }

    /// Takes back the last move, or else the last change to the setup. False if there is neither.
    pub fn undo(&mut self) -> Result<bool> {
        let undone = self.history.undo()?;
        if undone {
            self.story.clear();
            self.begin_move();
        }
        Ok(undone)
    }

    /// This game on another board or under other rules, as far as it goes, and why it goes no further.
    pub fn replay(&self, board: &Board) -> Result<(Self, Option<Refusal>)> {
        let mut history = History::new(board.clone())?;
        let stopped = history.follow(&self.history).err();
        let name = &self.history.board.game().actions[self.selection.action].name;
        let action = board.game().actions.iter().position(|action| action.name == *name);
        Ok((Self::begin(history, action.unwrap_or(0)), stopped))
    }

    /// A board that starts where the game stands, with only the moves that are left.
    /// During the setup, it is the whole board.
    pub fn remainder(&self) -> Board {
        let History { board, position, placing, .. } = &self.history;
        match placing {
            Some(_) => board.clone(),
            None => board.at_own(position),
        }
    }

    fn place(&self, cell: usize) -> (usize, usize) {
        self.history.position.stage.geometry.place(cell)
    }

    fn tell_warnings(&mut self) {
        let Position { stage, warned, played, .. } = &self.history.position;
        let new =
            stage.game.warnings.iter().zip(warned).filter(|(_, first)| **first == Some(*played));
        self.story.splice(..0, new.map(|(warning, _)| format!("Warning: {}", warning.message)));
    }

    fn make(&mut self, trial: Trial) {
        self.story = trial.trace.story();
        self.focus = trial.focus();
        self.movers = trial.movers();
        self.history.commit(trial);
        self.tell_warnings();
        self.changed = true;
    }
}
