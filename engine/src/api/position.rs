//! A game in progress, played by the reference engine.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Board, notation};
use crate::error::{Diagnostic, Error, ErrorKind, Result, plural};
use crate::game::{Move, MoveSpace, Stage, Status, World};
use crate::reference::{Event, Halt, Machine};
use crate::search::{Setup, Watch};
use crate::views::Legend;

/// A game in progress. To undo a move, keep a clone.
///
/// ```
/// let rules = gridwright::Rules::shipped("marble-escape")?;
/// let mut position = rules.board("2 3\nR..\nB.O")?.start()?;
/// assert_eq!(position.legal_moves()?, ["right"]);
/// position.apply("right")?;
/// assert_eq!(position.rows(), ["..R", "..O"]);
/// assert_eq!(position.status(), gridwright::Status::Lost);
/// # Ok::<(), gridwright::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Position {
    pub(crate) stage: Arc<Stage>,
    pub(crate) move_space: Arc<MoveSpace>,
    pub(crate) world: World,
    pub(crate) status: Status,
    pub(crate) setup: Vec<String>,
    /// The moves so far, spelt; a simulation's turns are only counted.
    pub(crate) history: Vec<String>,
    pub(crate) played: u32,
}

/// How the reference engine is to run.
pub(crate) struct Context<'a> {
    pub watch: &'a Watch,
    /// Where events go, if they are wanted. It is filled even when the move fails.
    pub log: Option<&'a mut Vec<Event>>,
}

impl Board {
    /// The first position of a game that has no setup to choose.
    pub fn start(&self) -> Result<Position> {
        self.start_with("")
    }

    /// The first position after a setup such as `archer 5,0 5,2 5,4`, its entries separated by `;`.
    pub fn start_with(&self, setup: &str) -> Result<Position> {
        self.set_up(&self.read_setup(setup)?, Context { watch: &Watch::unlimited(), log: None })
    }

    pub(crate) fn read_setup(&self, text: &str) -> Result<Setup> {
        notation::read_setup(&self.stage, text)
    }

    /// The board before its setup has run.
    pub(crate) fn unprepared(&self) -> Result<Position> {
        let stage = Arc::new(self.stage.clone());
        let move_space = Arc::new(self.move_space()?);
        let world = self.world();
        Ok(Position {
            stage,
            move_space,
            world,
            status: Status::Playing,
            setup: Vec::new(),
            history: Vec::new(),
            played: 0,
        })
    }

    pub(crate) fn set_up(&self, setup: &Setup, context: Context) -> Result<Position> {
        let mut position = self.unprepared()?;
        position.setup = notation::spell_setup(&self.stage, setup);
        let entries = position.setup.join("; ");
        let mut unmet = None;
        position.run(context, &format!("the setup `{entries}`"), |machine| {
            unmet = machine.set_up(setup)?;
            if unmet.is_some() { Ok(Status::Playing) } else { machine.status() }
        })?;
        let Some((place, offer)) = unmet else { return Ok(position) };
        let kind = &self.stage.game.kinds
            [self.stage.game.placed().nth(place).map_or(0, |thing| thing.kind)]
        .name;
        let misplaced = setup
            .get(place)
            .and_then(|cells| cells.iter().find(|cell| !offer.cells.contains(cell)));
        let why = match misplaced {
            _ if offer.cells.len() < offer.count => {
                let message = format!(
                    "the board has {} for {} `{kind}`",
                    plural(offer.cells.len(), "place"),
                    offer.count
                );
                return Err(self.diagnose(message).fail(ErrorKind::Board));
            }
            Some(&cell) => {
                format!("`{kind}` cannot go on {}", self.stage.geometry.spell(cell as usize))
            }
            None => format!("`{kind}` needs {}", plural(offer.count, "cell")),
        };
        Err(Diagnostic::new(format!("cannot set up `{entries}`: {why}")).fail(ErrorKind::Move))
    }
}

impl Position {
    /// Whether the game is won, lost or still in play.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The goal's `score` here, if the rules have one.
    pub fn score(&self) -> Result<Option<i64>> {
        let watch = Watch::unlimited();
        self.machine(&watch).score().map_err(|halt| self.explain(halt, "the score", None))
    }

    /// The rows of the board, in the tokens of the legend.
    pub fn rows(&self) -> Vec<String> {
        Legend::new(&self.stage).rows(&self.world)
    }

    /// Each kind's name, and how many entities it has.
    pub fn counts(&self) -> Vec<(&str, usize)> {
        let game = &*self.stage.game;
        game.kinds
            .iter()
            .enumerate()
            .map(|(index, kind)| (&*kind.name, self.world.count(game, index)))
            .collect()
    }

    /// Each counter's name and value. A flag is 0 or 1; directions are left out.
    pub fn counters(&self) -> Vec<(&str, i64)> {
        self.world.tallies(&self.stage.game)
    }

    /// The legal moves that change the state, in canonical order. A simulation's turn is `""`.
    pub fn legal_moves(&self) -> Result<Vec<String>> {
        Ok(self
            .legal_choices(&Watch::unlimited())?
            .iter()
            .map(|chosen| self.spell(chosen))
            .collect())
    }

    /// Plays one move, such as `left` or `B down 2`; for a simulation, `""` is a turn.
    /// On an error the position is as it was.
    pub fn apply(&mut self, text: &str) -> Result<()> {
        self.play(&self.read_move(text)?, Context { watch: &Watch::unlimited(), log: None })
    }

    pub(crate) fn legal_choices(&self, watch: &Watch) -> Result<Vec<Move>> {
        let (mut legal, mut failure) = (Vec::new(), None);
        let mut walks: HashMap<u32, Vec<World>> = HashMap::new();
        if self.status != Status::Playing {
            return Ok(legal);
        }
        let tried = self.machine(watch).try_moves(&self.move_space, &mut |label, outcome| {
            let chosen = self.move_space.decode(label);
            let game = &*self.stage.game;
            match outcome {
                Ok(world) if world.same_state(game, &self.world) => {}
                Ok(world) => match self
                    .move_space
                    .walk_family(label)
                    .map(|family| walks.entry(family).or_default())
                {
                    Some(ends) if ends.iter().any(|end| end.same_state(game, world)) => {}
                    ends => {
                        ends.into_iter().for_each(|ends| ends.push(world.clone()));
                        legal.push(chosen);
                    }
                },
                Err(Halt::Refused(_)) => {}
                Err(halt) => drop(failure.get_or_insert_with(|| {
                    self.explain(halt, "a move", Some(self.spell(&chosen)))
                })),
            }
            Ok(())
        });
        tried.map_err(|limit| self.explain(limit.into(), "listing the moves", None))?;
        failure.map_or(Ok(legal), Err)
    }

    /// The moves in a list such as `left; up` or `LU`, each for [`Position::read_move`].
    pub(crate) fn split_moves(&self, text: &str) -> Vec<String> {
        notation::split_moves(&self.stage.game, text)
    }

    pub(crate) fn read_move(&self, text: &str) -> Result<Move> {
        if self.status != Status::Playing {
            return Err(self.over(text));
        }
        notation::read_move(&self.stage, &self.move_space, &self.world, text)
    }

    pub(crate) fn spell(&self, chosen: &Move) -> String {
        notation::spell_move(&self.stage, chosen, Some(&self.world))
    }

    pub(crate) fn play(&mut self, chosen: &Move, context: Context) -> Result<()> {
        let spelt = self.spell(chosen);
        if self.status != Status::Playing {
            return Err(self.over(&spelt));
        }
        self.played += 1;
        let what = match self.stage.game.is_simulation() {
            true => format!("turn {}", self.played),
            false => format!("move {}, `{spelt}`,", self.played),
        };
        self.history.extend((!spelt.is_empty()).then_some(spelt));
        let outcome = self
            .run(context, &what, |machine| machine.play(chosen).and_then(|()| machine.status()));
        if outcome.is_err() {
            self.played -= 1;
            self.history.pop();
        }
        outcome
    }

    pub(crate) fn machine<'a>(&'a self, watch: &'a Watch) -> Machine<'a> {
        Machine::new(&self.stage, self.world.clone(), watch)
    }

    fn over(&self, text: &str) -> Error {
        let message = format!(
            "cannot play `{text}`: the game was {} after {}",
            self.status,
            plural(self.played, "move")
        );
        Diagnostic::new(message).fail(ErrorKind::Move)
    }

    /// Runs `steps`, and keeps the world and the status unless they halt.
    fn run(
        &mut self,
        context: Context,
        what: &str,
        steps: impl FnOnce(&mut Machine) -> Result<Status, Halt>,
    ) -> Result<()> {
        let mut machine = self.machine(context.watch);
        machine.log = context.log.is_some().then(Vec::new);
        let outcome = steps(&mut machine);
        let Machine { world, log, .. } = machine;
        context.log.into_iter().zip(log).for_each(|(wanted, log)| *wanted = log);
        (self.status, self.world) =
            (outcome.map_err(|halt| self.explain(halt, what, None))?, world);
        Ok(())
    }

    /// The error for a halt in `what`, with the moves that lead there: those so far, and `last`.
    pub(crate) fn explain(&self, halt: Halt, what: &str, last: Option<String>) -> Error {
        let source = &self.stage.game.source;
        let fault = match halt {
            Halt::Fault(fault) => fault,
            Halt::Refused(span) => {
                let mistake = source.diagnose(span, format!("{what} is illegal"));
                return mistake
                    .help(format!("this `{}` refuses it", source.excerpt(span)))
                    .fail(ErrorKind::Move);
            }
            Halt::Stopped(limit) => return Error::stopped(what, limit),
        };
        let place = fault.step.map_or("the goal".into(), |(name, span)| {
            format!("the `{name}` on line {}", source.line(span))
        });
        let mut flags = Vec::new();
        if !self.setup.is_empty() {
            flags.push(format!("--setup \"{}\"", self.setup.join("; ")));
        }
        let moves: Vec<_> = self.history.iter().cloned().chain(last.clone()).collect();
        flags.push(match self.stage.game.is_simulation() {
            true => format!("--turns {}", self.played + u32::from(last.is_some())),
            false => format!("--moves \"{}\"", moves.join("; ")),
        });
        let mistake = source.diagnose(fault.span, format!("fault in {place}: {}", fault.message));
        mistake
            .help(format!("to get there: run {} --trace", flags.join(" ")))
            .fail(ErrorKind::Fault)
    }
}
