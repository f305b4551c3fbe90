//! A line of play on one board: the setup, the moves, and the way back.

use std::time::Duration;

use crate::api::Context;
use crate::error::{ErrorKind, plural};
use crate::game::Move;
use crate::reference::{Event, Happened, Offer};
use crate::search::{Setup, Watch};
use crate::views::story::{self, Names};
use crate::views::trace;
use crate::{Board, Error, Options, Position, Result, Status};

/// A move may take this long before the keys are given back.
const PATIENCE: Duration = Duration::from_secs(5);
/// Undo keeps about this many cells' worth of positions, and replays its way to older ones.
const MOST_CELLS_KEPT: usize = 1 << 22;

/// Why a move was not made, in lines for the player.
pub(super) type Refusal = Vec<String>;

/// A move that has been tried, and not yet made.
pub(super) struct Trial {
    chosen: Move,
    pub position: Position,
    pub story: Vec<String>,
    /// Where the first thing that moved went.
    pub scene: Option<usize>,
}

pub(super) struct Line {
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
    Options::new().timeout(PATIENCE).watch()
}

pub(super) fn report(error: &Error) -> Refusal {
    error.report(false).lines().map(String::from).collect()
}

fn sorted(setup: &[Vec<u32>]) -> Setup {
    let mut setup = setup.to_vec();
    setup.iter_mut().for_each(|cells| cells.sort_unstable());
    setup
}

impl Line {
    pub fn new(board: Board) -> Result<Self> {
        Self::after_setup(board, Vec::new())
    }

    /// The start after the finished entries of a setup.
    fn after_setup(board: Board, mut setup: Setup) -> Result<Self> {
        let mut position = board.unprepared()?;
        let watch = watch();
        let offer = loop {
            let mut machine = position.machine(&watch);
            let unmet = machine.set_up(&sorted(&setup));
            match unmet.map_err(|halt| position.explain(halt, "the setup", None))? {
                Some((place, offer))
                    if place == setup.len() && offer.count <= offer.cells.len() =>
                {
                    setup.push(Vec::new());
                    if offer.count > 0 {
                        position.world = machine.world;
                        break Some(offer);
                    }
                }
                _ => {
                    position =
                        board.set_up(&sorted(&setup), Context { watch: &watch, log: None })?;
                    break None;
                }
            }
        };
        Ok(Self { board, position, setup, offer, moves: Vec::new(), before: Vec::new() })
    }

    /// Starts with a whole setup, as it is spelt.
    pub fn set_up(&mut self, text: &str) -> Result<()> {
        *self = Self::after_setup(self.board.clone(), self.board.read_setup(text)?)?;
        Ok(())
    }

    /// The cells chosen so far for the `Place` at hand.
    pub fn marked(&self) -> &[u32] {
        self.offer.as_ref().and(self.setup.last()).map_or(&[], |cells| cells)
    }

    /// The name of what the `Place` at hand puts down.
    pub fn placing(&self) -> &str {
        let game = &*self.board.stage.game;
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
                let cell = self.board.stage.geometry.spell(cell);
                return Err(vec![format!("`{}` cannot go on {cell}.", self.placing())]);
            }
        }
        if cells.len() < offer.count {
            self.setup = setup;
        } else {
            *self = Self::after_setup(self.board.clone(), setup).map_err(|why| report(&why))?;
        }
        Ok(())
    }

    pub fn is_out_of_moves(&self) -> bool {
        self.board.stage.game.goal.moves.is_some_and(|most| self.position.played >= most)
    }

    pub fn is_over(&self) -> bool {
        self.offer.is_none() && (self.position.status != Status::Playing || self.is_out_of_moves())
    }

    /// What `chosen` would do. A move that changes nothing is no move.
    pub fn try_move(&self, chosen: &Move) -> Result<Trial, Refusal> {
        let stage = &*self.position.stage;
        let world = &self.position.world;
        if self.is_over() {
            return Err(vec!["The game is over: u undoes a move, and r restarts.".into()]);
        }
        let mut position = self.position.clone();
        let mut events = Vec::new();
        let outcome = position.play(chosen, Context { watch: &watch(), log: Some(&mut events) });
        let verdict = match outcome {
            Err(why) if why.kind() != ErrorKind::Move => return Err(report(&why)),
            Err(_) => "is illegal",
            Ok(()) if position.world.same_state(&stage.game, world) => "changes nothing",
            Ok(()) => {
                let story = story::tell(&Names { stage, world: &position.world }, &events);
                return Ok(Trial {
                    chosen: chosen.clone(),
                    story,
                    scene: scene(&events),
                    position,
                });
            }
        };
        let subject = match self.position.spell(chosen) {
            spelt if spelt.is_empty() => "The turn".into(),
            spelt => format!("`{spelt}`"),
        };
        let cause = trace::hindrance(&Names { stage, world }, &events);
        Err([format!("{subject} {verdict}.")].into_iter().chain(cause).collect())
    }

    pub fn commit(&mut self, trial: Trial) {
        self.moves.push(trial.chosen);
        self.before.push(std::mem::replace(&mut self.position, trial.position));
        // A position also holds the moves that led to it.
        let size = self.board.stage.geometry.cells() + self.position.history.len();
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
        *self = Self::after_setup(self.board.clone(), self.setup[..place].to_vec())?;
        self.setup[place] = cells;
        Ok(true)
    }

    /// This line on another board, as far as it goes, and why it goes no further.
    pub fn replay(&self, board: Board) -> Result<(Self, Option<Refusal>)> {
        let mut line = Self::new(board)?;
        let outcome = line.follow(self);
        Ok((line, outcome.err()))
    }

    fn follow(&mut self, old: &Self) -> Result<(), Refusal> {
        old.setup.iter().flatten().try_for_each(|&cell| self.toggle(cell as usize))?;
        for index in 0..old.moves.len() {
            let text = old.position.history.get(index).map_or("", String::as_str);
            let trial = match self.position.read_move(text) {
                _ if self.offer.is_some() => Err(vec!["The setup is unfinished.".into()]),
                Ok(chosen) => self.try_move(&chosen),
                Err(why) => Err(vec![why.to_string()]),
            };
            let stopped = format!("The replay stops after {}:", plural(index, self.unit()));
            self.commit(trial.map_err(|why| [vec![stopped], why].concat())?);
        }
        Ok(())
    }

    pub fn unit(&self) -> &'static str {
        if self.board.stage.game.is_simulation() { "turn" } else { "move" }
    }
}

fn scene(events: &[Event]) -> Option<usize> {
    let mut steps = events.iter().filter_map(|event| match &event.what {
        Happened::Moved { who, to, pushed: false, .. } => Some((who.id, *to)),
        _ => None,
    });
    let first = steps.next()?;
    steps.rfind(|step| step.0 == first.0).unwrap_or(first).1
}
