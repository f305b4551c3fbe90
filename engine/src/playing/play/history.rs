//! The history of a game on one board: its setup and its moves, which can be undone.

use std::time::Duration;

use gridwright_core::game::{Dir, Move, Status};
use gridwright_core::reference::Happened;
use gridwright_core::wording::plural;
use gridwright_search::{Setup, Watch};

use super::placing::Placing;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::loading::board::Board;
use crate::options::Options;
use crate::playing::position::Position;
use crate::playing::trace::Trace;

/// A move may take this long before the keys are given back.
const MOVE_TIMEOUT: Duration = Duration::from_secs(5);
/// Undo keeps about this many cells' worth of positions, and replays its way to older ones.
const MOST_CELLS_KEPT: usize = 1 << 22;

/// Why a [`Play`](crate::Play) did not do what it was asked, in a few lines for the player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    text: String,
    /// It is reported after the text.
    error: Option<Error>,
}

impl Refusal {
    /// One for a reason of the program's own.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), error: None }
    }

    /// Its own words, and the error that follows them, if one does.
    pub fn parts(&self) -> (&str, Option<&Error>) {
        (&self.text, self.error.as_ref())
    }

    /// Like [`Error::advise`].
    #[must_use]
    pub fn advise(self, words: impl Fn(Remedy) -> Option<String>) -> Self {
        Self { error: self.error.map(|it| it.advise(words)), ..self }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { text: String::new(), error: Some(error) }
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.text)?;
        self.error.iter().try_for_each(|error| out.write_str(&error.report(false)))
    }
}

impl std::error::Error for Refusal {}

/// A move that has been tried, and not yet made.
pub(super) struct Trial {
    chosen: Move,
    position: Position,
    pub trace: Trace,
}

impl Trial {
    /// For each entity that the move has moved: the cell that it left, and its direction.
    pub fn movers(&self) -> Vec<(usize, Dir)> {
        let mover = |what: &Happened| match what {
            Happened::Moved { who, dir, .. } => Some((who.cells[0], *dir)),
            _ => None,
        };
        self.trace.events.iter().filter_map(|event| mover(&event.what)).collect()
    }

    /// Where the first thing that moved went.
    pub fn focus(&self) -> Option<usize> {
        let mut steps = self.trace.events.iter().filter_map(|event| match &event.what {
            Happened::Moved { who, to, pushed: false, .. } => Some((who.id, *to)),
            _ => None,
        });
        let (first, to) = steps.next()?;
        steps.rfind(|&(id, _)| id == first).map_or(to, |(_, last)| last)
    }
}

#[derive(Clone, Debug)]
pub(super) struct History {
    pub board: Board,
    /// During the setup, the board with what has been placed.
    pub position: Position,
    /// The options of each `Place`, in the order chosen. While `placing`, the last is unfinished.
    pub setup: Setup,
    pub placing: Option<Placing>,
    /// The unfinished setup before each change to what is filled in.
    pub edits: Vec<Setup>,
    pub moves: Vec<Move>,
    /// The positions before the latest moves.
    pub before: Vec<Position>,
    /// One of two players is to move and cannot, which ends the game.
    pub is_stuck: bool,
}

pub(super) fn watch() -> Watch {
    Options::new().timeout(MOVE_TIMEOUT).watch()
}

impl History {
    pub fn new(board: Board) -> Result<Self> {
        Self::after_setup(board, Setup::new())
    }

    pub(super) fn at(
        board: Board,
        position: Position,
        setup: Setup,
        placing: Option<Placing>,
    ) -> Self {
        let (edits, moves, before) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            is_stuck: position.is_stuck(),
            board,
            position,
            setup,
            placing,
            edits,
            moves,
            before,
        }
    }

    fn is_out_of_moves(&self) -> bool {
        self.board.stage().most_moves.is_some_and(|most| self.position.played >= most)
    }

    pub fn is_over(&self) -> bool {
        self.placing.is_none()
            && (self.position.status != Status::Playing || self.is_out_of_moves() || self.is_stuck)
    }

    /// What `chosen` would do. A move that changes nothing and is free is no move.
    pub(super) fn try_move(&self, chosen: &Move) -> Result<Trial, Refusal> {
        if self.is_over() {
            return Err(Refusal::new("The game is over: undo a move, or restart."));
        }
        let mut position = self.position.clone();
        let mut trace = Trace::new(&position.stage, &position.world);
        let verdict = match position.play(chosen, &watch(), Some(&mut trace)) {
            Err(why) if why.kind() != ErrorKind::Move || trace.has_rolled => return Err(why.into()),
            Err(_) => "is illegal",
            Ok(())
                if position == self.position
                    && position.cost() == self.position.cost()
                    && !trace.has_rolled =>
            {
                "changes nothing"
            }
            Ok(()) => return Ok(Trial { chosen: chosen.clone(), position, trace }),
        };
        let subject = match self.position.spell(chosen) {
            spelt if spelt.is_empty() => "The turn".into(),
            spelt => format!("`{spelt}`"),
        };
        let cause = trace.hindrance().map_or(String::new(), |cause| format!("\n{cause}"));
        Err(Refusal::new(format!("{subject} {verdict}.{cause}")))
    }

    pub(super) fn commit(&mut self, trial: Trial) {
        self.moves.push(trial.chosen);
        self.before.push(std::mem::replace(&mut self.position, trial.position));
        // Under the goal's `stuck`, the move has already ended such a game.
        self.is_stuck = self.board.game().goal.stuck.is_none() && self.position.is_stuck();
        // A position also holds the moves that led to it.
        let size = self.position.stage.geometry.cells() + self.position.history.len();
        if self.before.len() > (MOST_CELLS_KEPT / size).max(2) {
            self.before.remove(0);
        }
    }

    /// Takes back the last move, or else the last change to the setup. False if there is neither.
    pub fn undo(&mut self) -> Result<bool> {
        if self.moves.pop().is_some() {
            match self.before.pop() {
                Some(position) => (self.position, self.is_stuck) = (position, false),
                None => {
                    let moves = std::mem::take(&mut self.moves);
                    let start = Self::after_setup(self.board.clone(), self.setup.clone())?;
                    *self = Self { edits: std::mem::take(&mut self.edits), ..start };
                    for chosen in &moves {
                        let Ok(trial) = self.try_move(chosen) else { break };
                        self.commit(trial);
                    }
                }
            }
            return Ok(true);
        }
        let shorter = || {
            let place = self.setup.iter().rposition(|options| !options.is_empty())?;
            let mut setup = Setup::from(&self.setup[..=place]);
            setup[place].pop();
            Some(setup)
        };
        let Some(setup) = self.edits.last().cloned().or_else(shorter) else { return Ok(false) };
        let earlier = Self::during_setup(self.board.clone(), &setup);
        let earlier = earlier.map_err(|why| why.error.unwrap_or(Error::request(why.text)))?;
        self.edits.pop();
        *self = Self { edits: std::mem::take(&mut self.edits), ..earlier };
        Ok(true)
    }

    /// Plays what was played in `old`, up to the first refusal.
    pub fn follow(&mut self, old: &Self) -> Result<(), Refusal> {
        let entries = match old.placing {
            Some(_) => old.spell_unfinished(&old.setup),
            None => old.position.setup.clone(),
        };
        if self.placing.is_some()
            && (old.setup.iter().any(|it| !it.is_empty())
                || !old.moves.is_empty() && !entries.is_empty())
        {
            self.enter_setup(&entries.join("; "))?;
        }
        for index in 0..old.moves.len() {
            let text = old.position.history.get(index).map_or("", String::as_str);
            let trial = match self.position.read_move(text) {
                _ if self.placing.is_some() => Err(Refusal::new("The setup is unfinished.")),
                Ok(chosen) => self.try_move(&chosen),
                Err(why) => Err(Refusal::new(why.to_string())),
            };
            let done = plural(index, self.board.game().unit());
            self.commit(trial.map_err(|why| Refusal {
                text: format!("The replay stops after {done}:\n{}", why.text),
                ..why
            })?);
        }
        Ok(())
    }
}
