//! The history of a game on one board: its setup and its moves, which can be undone.

use std::time::Duration;

use gridwright_core::game::{Move, Placed, Status};
use gridwright_core::reference::{Happened, Offer};
use gridwright_core::wording::plural;
use gridwright_search::{Setup, Watch};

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
    /// The cells of each `Place`, in the order chosen. With an `offer`, the last is unfinished.
    pub setup: Setup,
    pub offer: Option<Offer>,
    pub moves: Vec<Move>,
    /// The positions before the latest moves.
    before: Vec<Position>,
}

fn watch() -> Watch {
    Options::new().timeout(MOVE_TIMEOUT).watch()
}

fn sorted(setup: &[Placed]) -> Setup {
    let mut setup = Setup::from(setup);
    setup.iter_mut().for_each(|cells| cells.sort_unstable());
    setup
}

impl History {
    pub fn new(board: Board) -> Result<Self> {
        Self::after_setup(board, Setup::new())
    }

    /// The start after the finished entries of a setup.
    fn after_setup(board: Board, mut setup: Setup) -> Result<Self> {
        let mut position = board.unprepared()?;
        let watch = watch();
        let offer = loop {
            let mut machine = position.machine(&watch);
            let unmet = machine.set_up(&sorted(&setup));
            match unmet.map_err(|halt| position.explain(halt, &watch, "the setup"))? {
                Some((place, offer))
                    if place == setup.len() && offer.count <= offer.cells.len() =>
                {
                    setup.push(Placed::new());
                    if offer.count > 0 {
                        position.world = machine.into_world();
                        break Some(offer);
                    }
                }
                _ => {
                    drop(machine);
                    position = board.set_up(&sorted(&setup), &watch, None)?;
                    break None;
                }
            }
        };
        Ok(Self { board, position, setup, offer, moves: Vec::new(), before: Vec::new() })
    }

    /// A new history that starts with a whole setup, as it is spelt.
    pub fn with_setup(&self, text: &str) -> Result<Self> {
        Self::after_setup(self.board.clone(), self.board.read_setup(text)?)
    }

    /// The cells chosen so far for the `Place` at hand.
    pub fn marked(&self) -> &[u32] {
        self.offer.as_ref().and(self.setup.last()).map_or(&[], |cells| cells)
    }

    /// The name of what the `Place` at hand puts down.
    pub fn placing(&self) -> &str {
        let game = self.board.game();
        let thing = game.placed().nth(self.setup.len().saturating_sub(1));
        thing.map_or("", |thing| &game.kinds[thing.kind].name)
    }

    /// Chooses a cell for the setup, or takes it back.
    pub fn toggle(&mut self, cell: usize) -> Result<(), Refusal> {
        let mut setup = self.setup.clone();
        let (Some(offer), Some(cells)) = (&self.offer, setup.last_mut()) else { return Ok(()) };
        match cells.iter().position(|&it| it as usize == cell) {
            Some(index) => drop(cells.remove(index)),
            None if offer.cells.contains(&(cell as u32)) => cells.push(cell as u32),
            None => {
                let cell = self.board.stage().geometry.spell(cell);
                return Err(Refusal::new(format!("`{}` cannot go on {cell}.", self.placing())));
            }
        }
        if cells.len() < offer.count {
            self.setup = setup;
        } else {
            *self = Self::after_setup(self.board.clone(), setup)?;
        }
        Ok(())
    }

    fn is_out_of_moves(&self) -> bool {
        self.board.stage().most_moves.is_some_and(|most| self.position.played >= most)
    }

    pub fn is_over(&self) -> bool {
        self.offer.is_none() && (self.position.status != Status::Playing || self.is_out_of_moves())
    }

    /// What `chosen` would do. A move that changes nothing and is free is no move.
    pub(super) fn try_move(&self, chosen: &Move) -> Result<Trial, Refusal> {
        if self.is_over() {
            return Err(Refusal::new("The game is over: u undoes a move, and r restarts."));
        }
        let mut position = self.position.clone();
        let mut trace = Trace::new(&position.stage, &position.world);
        let verdict = match position.play(chosen, &watch(), Some(&mut trace)) {
            Err(why) if why.kind() != ErrorKind::Move => return Err(why.into()),
            Err(_) => "is illegal",
            Ok(()) if position == self.position && position.cost() == self.position.cost() => {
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
        // A position also holds the moves that led to it.
        let size = self.position.stage.geometry.cells() + self.position.history.len();
        if self.before.len() > (MOST_CELLS_KEPT / size).max(2) {
            self.before.remove(0);
        }
    }

    /// Takes back the last move, or else the last cell of the setup. False if there is neither.
    pub fn undo(&mut self) -> Result<bool> {
        if self.moves.pop().is_some() {
            match self.before.pop() {
                Some(position) => self.position = position,
                None => {
                    let moves = std::mem::take(&mut self.moves);
                    *self = Self::after_setup(self.board.clone(), self.setup.clone())?;
                    for chosen in &moves {
                        let Ok(trial) = self.try_move(chosen) else { break };
                        self.commit(trial);
                    }
                }
            }
            return Ok(true);
        }
        let Some(place) = self.setup.iter().rposition(|cells| !cells.is_empty()) else {
            return Ok(false);
        };
        let mut cells = self.setup[place].clone();
        cells.pop();
        *self = Self::after_setup(self.board.clone(), self.setup[..place].into())?;
        self.setup[place] = cells;
        Ok(true)
    }

    /// Plays what was played in `old`, up to the first refusal.
    pub fn follow(&mut self, old: &Self) -> Result<(), Refusal> {
        old.setup.iter().flatten().try_for_each(|&cell| self.toggle(cell as usize))?;
        for index in 0..old.moves.len() {
            let text = old.position.history.get(index).map_or("", String::as_str);
            let trial = match self.position.read_move(text) {
                _ if self.offer.is_some() => Err(Refusal::new("The setup is unfinished.")),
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
