//! A game in progress, played by the reference engine.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use gridwright_core::game::{Game, Move, MoveSpace, Stage, Status, StepName, Type, World};
use gridwright_core::reference::{Halt, Machine};
use gridwright_core::semantics::{Dice, MAX_OUTCOMES, TOO_MANY_OUTCOMES};
use gridwright_core::wording::{grouped, plural};
use gridwright_search::{Setup, Watch};

use crate::error::{Diagnostic, Error, ErrorKind, Remedy, Result, bad_move};
use crate::loading::board::Board;
use crate::loading::entity::{Entity, FieldValue};
use crate::playing::trace::Trace;
use crate::text::legend::Legend;
use crate::text::notation;

/// A game in progress. To undo a move, keep a clone.
///
/// Two positions of a game are equal if they are one state, by whatever moves they came. Pieces
/// that differ only in their letters are interchangeable.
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
    /// While an episode is at a `Place`: the cells of those before it, and then its own so far.
    pub(crate) unfinished_setup: Option<Setup>,
    /// The moves so far, spelt; a simulation's turns are only counted.
    pub(crate) history: Vec<String>,
    /// Whether `setup` and `history` are complete. An episode keeps neither.
    pub(crate) knows_way: bool,
    pub(crate) played: u32,
    pub(crate) paid: u64,
    /// For each of the rules' warnings, after how many moves it first held.
    pub(crate) warned: Vec<Option<u32>>,
    /// The indices of the warnings that held on the board as it was read.
    pub(crate) warned_of_board: Vec<usize>,
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        let ((own, world), (theirs, their_world)) = (self.shown(), other.shown());
        (own.geometry, &own.walls, &own.params) == (theirs.geometry, &theirs.walls, &theirs.params)
            && world.state(&own.game) == their_world.state(&theirs.game)
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.shown().1.state(&self.stage.game).hash(hasher);
    }
}

/// A trace to fill, if one is wanted. It is filled even when the steps fail.
pub(crate) type Log<'a> = Option<&'a mut Trace>;

impl Board {
    /// The first position of a game that has no setup to choose.
    pub fn start(&self) -> Result<Position> {
        self.start_with("")
    }

    /// The first position after a setup such as `archer 5,0 5,2 5,4`, its entries separated by `;`.
    pub fn start_with(&self, setup: &str) -> Result<Position> {
        self.set_up(&self.read_setup(setup)?, &Watch::unlimited(), None)
    }

    pub(crate) fn read_setup(&self, text: &str) -> Result<Setup> {
        notation::read_setup(self.stage(), text)
    }

    /// The board before its setup has run.
    pub(crate) fn unprepared(&self) -> Result<Position> {
        let stage = Arc::new(self.stage().clone());
        let move_space = Arc::new(self.inner.move_space()?);
        let world = self.inner.world();
        let warnings = 0..self.game().warnings.len();
        let warned =
            warnings.map(|index| self.inner.warned.contains(&index).then_some(0)).collect();
        Ok(Position {
            stage,
            move_space,
            world,
            status: Status::Playing,
            setup: Vec::new(),
            unfinished_setup: None,
            history: Vec::new(),
            knows_way: true,
            played: 0,
            paid: 0,
            warned,
            warned_of_board: self.inner.warned.clone(),
        })
    }

    pub(crate) fn set_up(&self, setup: &Setup, watch: &Watch, log: Log) -> Result<Position> {
        let mut position = self.unprepared()?;
        position.setup = notation::spell_setup(self.stage(), setup);
        let entries = position.setup.join("; ");
        let (mut unmet, mut held) = (None, Vec::new());
        position.run(watch, log, &format!("the setup `{entries}`"), |machine| {
            unmet = machine.set_up(setup)?;
            if unmet.is_some() {
                return Ok(Status::Playing);
            }
            machine.status().inspect(|_| held = machine.warnings())
        })?;
        held.into_iter().for_each(|index| position.warned[index] = Some(0));
        position.end_if_stuck();
        let Some((place, offer)) = unmet else { return Ok(position) };
        let kind = self.game().placed().nth(place).map_or(0, |it| it.thing.kind);
        let kind = &self.game().kinds[kind].name;
        let misplaced = setup.get(place).and_then(|all| all.iter().find(|&&it| !offer.has(it)));
        let (&least, &most) = (offer.counts.start(), offer.counts.end());
        let why = match misplaced {
            _ if offer.cells.len() < least => {
                let places = plural(offer.cells.len(), "place");
                let message = format!("the board has {places} for {least} `{kind}`");
                return Err(self.error(ErrorKind::Board, message));
            }
            Some(&option) => {
                let cell = self.stage().geometry.spell((option / offer.fillings) as usize);
                format!("`{kind}` cannot go on {cell}")
            }
            None if least == most => format!("`{kind}` needs {}", plural(least, "cell")),
            None if most >= offer.cells.len() => format!("`{kind}` needs {least} cells or more"),
            None => format!("`{kind}` needs from {least} to {}", plural(most, "cell")),
        };
        Err(bad_move(format!("cannot set up `{entries}`: {why}")))
    }
}

impl Position {
    /// Whether the game is won, lost, drawn or still in play. With two players, it is the first one's status.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The setup that it began with: an entry for each `Place`.
    pub fn setup(&self) -> &[String] {
        &self.setup
    }

    /// With two players, the index of the one who is to move.
    pub fn mover(&self) -> Option<usize> {
        self.stage.game.players.as_ref().map(|_| self.stage.game.mover(&self.world.counters))
    }

    /// The moves so far, each with the outcomes of its `Roll`s. A simulation has none, nor has the
    /// position of an episode.
    pub fn moves(&self) -> &[String] {
        &self.history
    }

    /// How many moves or turns have been played.
    pub fn played(&self) -> usize {
        self.played as usize
    }

    /// The most moves that the whole game may take, those already played included. It is the rules'
    /// bound or, for the position of an episode, the environment's.
    pub fn max_moves(&self) -> Option<u32> {
        self.stage.most_moves
    }

    /// What decides its rolls: see [`Board::with_seed`].
    pub fn seed(&self) -> u64 {
        self.stage.seed
    }

    /// The goal's `score` here, if the rules have one.
    pub fn score(&self) -> Result<Option<i64>> {
        let watch = Watch::unlimited();
        self.machine(&watch).score().map_err(|halt| self.explain(halt, &watch, "the score"))
    }

    /// The goal's `estimate` here, if the rules have one and the game is not lost.
    pub(crate) fn estimate(&self, watch: &Watch) -> Result<Option<i64>> {
        let mut machine = self.machine(watch);
        let estimate = machine.status().and_then(|status| match status {
            Status::Lost => Ok(None),
            _ => machine.estimate(),
        });
        estimate.map_err(|halt| self.explain(halt, watch, "the estimate"))
    }

    /// What the setup and the moves so far have cost, if the rules have a `Pay`.
    pub fn cost(&self) -> Option<u64> {
        self.stage.game.has_costs.then_some(self.paid)
    }

    /// What the rules have warned of after the moves so far. What they say of the start is among the
    /// [board's warnings](Board::warnings), and is not repeated.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let warning = |(index, first): (usize, &Option<u32>)| {
            let is_new = !self.warned_of_board.contains(&index);
            first.filter(|_| is_new).map(|moves| warning_after(&self.stage.game, index, moves))
        };
        self.warned.iter().enumerate().filter_map(warning).collect()
    }

    /// The numbers of rows and of columns. They are the board's, unless that grows.
    pub fn size(&self) -> (usize, usize) {
        let [rows, cols] = self.stage.shown(&self.world);
        (rows.len(), cols.len())
    }

    /// The rows of the board, in the tokens of the legend, with any walls drawn between them.
    pub fn rows(&self) -> Vec<String> {
        let (stage, world) = self.shown();
        Legend::new(&stage).rows(&world)
    }

    /// Each kind's name, and how many entities it has.
    pub fn counts(&self) -> Vec<(&str, usize)> {
        self.world.counts(&self.stage.game)
    }

    /// Each counter's name and value. A flag is 0 or 1; directions are left out.
    pub fn counters(&self) -> Vec<(&str, i64)> {
        numeric_counters(&self.stage.game, &self.world)
    }

    /// Each counter's name and value, with its type.
    pub fn counter_values(&self) -> Vec<(&str, FieldValue)> {
        let counters = self.stage.game.counters.iter().zip(&self.world.counters);
        counters.map(|(it, &value)| (&*it.name, FieldValue::new(it.ty, value))).collect()
    }

    /// The rules' `caption` for this state, if they have one and it does not fault.
    pub fn caption(&self) -> Option<String> {
        let (caption, watch) = (self.stage.game.caption.as_ref()?, Watch::unlimited());
        let mut machine = self.machine(&watch);
        machine.derive().and_then(|()| machine.fill(caption, None)).ok()
    }

    /// The caption, or else each counter, the score and the cost, as a player is shown them: `keys 2`.
    pub fn tally(&self) -> Vec<String> {
        if let Some(caption) = self.caption() {
            return vec![caption];
        }
        let counters = self.stage.game.spell_counters(&self.world.counters).into_iter();
        let counters = counters.map(|(name, value)| format!("{name} {value}"));
        let score = self.score().ok().flatten().map(|score| format!("score {score}"));
        counters.chain(score).chain(self.cost().map(|cost| format!("cost {cost}"))).collect()
    }

    /// What is on the board, in the reading order of their first cells.
    ///
    /// ```
    /// use gridwright::{FieldValue, Rules};
    ///
    /// let position = Rules::shipped("sliding-tiles")?.board("0 3\n2 1")?.start()?;
    /// let first = &position.entities()[0];
    /// assert_eq!((first.kind(), first.cells()), ("tile", vec![(0, 1)]));
    /// assert_eq!(first.field("value"), Some(FieldValue::Number(3)));
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn entities(&self) -> Vec<Entity<'_>> {
        Entity::all(&self.stage, &self.world)
    }

    /// Plays one move, such as `left` or `B down 2`; for a simulation, `""` is a turn.
    /// It may end in outcomes for its `Roll`s, as in `left spot=0,3`. On an error the position is as it was.
    pub fn apply(&mut self, text: &str) -> Result<()> {
        self.play(&self.read_move(text)?, &Watch::unlimited(), None)
    }

    /// What a move would do, step by step. One that is illegal, or faults, has a trace too.
    ///
    /// ```
    /// let position = gridwright::Rules::shipped("sokoban")?.board("#@$.")?.start()?;
    /// assert_eq!(position.trace("right")?.story()[0], "player 0,1 moves right to 0,2");
    /// assert!(position.trace("left")?.hindrance().unwrap().ends_with("wall 0,0 is in the way"));
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn trace(&self, text: &str) -> Result<Trace> {
        let mut trace = Trace::new(&self.stage, &self.world);
        // The trace shows how a move fails.
        let _ = self.clone().play(&self.read_move(text)?, &Watch::unlimited(), Some(&mut trace));
        Ok(trace)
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

    pub(crate) fn play(&mut self, chosen: &Move, watch: &Watch, log: Log) -> Result<()> {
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
        let before = (!chosen.forced.is_empty()).then(|| self.clone());
        let (mut held, mut dice) = (Vec::new(), Dice::default());
        let mut outcome = self.run(watch, log, &what, |machine| {
            machine.dice().forced.clone_from(&chosen.forced);
            let played = machine.play(chosen);
            dice = machine.dice().clone();
            played.and_then(|()| machine.status()).inspect(|_| held = machine.warnings())
        });
        if let (Ok(()), Some((name, value)), Some(before)) = (&outcome, dice.forced.first(), before)
        {
            (*self, held) = (before, Vec::new());
            outcome =
                Err(bad_move(format!("{what} has no roll of `{name}` that can give `{value}`")));
        }
        if outcome.is_err() {
            self.played -= 1;
            self.history.pop();
        } else if let Some(last) = self.history.last_mut() {
            last.extend(
                dice.rolled.iter().flatten().map(|(name, value)| format!(" {name}={value}")),
            );
        }
        held.into_iter().for_each(|index| _ = self.warned[index].get_or_insert(self.played));
        outcome.inspect(|()| self.end_if_stuck())
    }

    /// Whether it is a player's turn, and that one has no legal move.
    pub(crate) fn is_stuck(&self) -> bool {
        self.mover().is_some()
            && self.status == Status::Playing
            && self.legal_numbers().is_ok_and(|legal| legal.is_empty())
    }

    pub(crate) fn end_if_stuck(&mut self) {
        if let Some((stuck, mover)) = self.stage.game.goal.stuck.zip(self.mover())
            && self.is_stuck()
        {
            self.status = stuck.status(mover);
        }
    }

    /// Fails as the goal does here, or else as the first move from here that faults.
    pub(crate) fn find_fault(&self, watch: &Watch) -> Result<()> {
        let (game, judged) = (&self.stage.game, self.machine(watch).status());
        let status = judged.map_err(|halt| self.explain(halt, watch, "the goal"))?;
        if status == Status::Won || game.goal.win.is_none() || game.needs_policy() {
            self.score()?;
        }
        self.legal_numbers().map(drop)
    }

    pub(crate) fn machine<'a>(&'a self, watch: &'a Watch) -> Machine<'a> {
        gridwright_solve::reference::machine(&self.stage, self.world.clone(), watch)
    }

    fn over(&self, text: &str) -> Error {
        let moves = plural(self.played, "move");
        let message = format!("cannot play `{text}`: the game was {} after {moves}", self.status);
        bad_move(message)
    }

    /// Runs `steps`, and keeps the world and the status unless they halt.
    fn run(
        &mut self,
        watch: &Watch,
        log: Log,
        what: &str,
        steps: impl FnOnce(&mut Machine) -> Result<Status, Halt>,
    ) -> Result<()> {
        self.make_room()?;
        let mut machine = self.machine(watch);
        machine.log = log.is_some().then(Vec::new);
        machine.dice().seed(self.stage.seed, self.played);
        machine.dice().rolled = Some(Vec::new());
        let outcome = steps(&mut machine);
        let (events, has_rolled) = (machine.log.take(), machine.dice().throws() > 0);
        let world = machine.into_world();
        if let Some((trace, events)) = log.zip(events) {
            *trace = Trace::new(&self.stage, &self.world);
            (trace.events, trace.has_rolled) = (events, has_rolled);
        }
        let status = outcome.map_err(|halt| self.explain(halt, watch, what))?;
        self.stage.check_plane(&world).map_err(|why| self.overflow(why))?;
        self.status = status;
        self.paid += u64::from(world.paid);
        self.world = world;
        Ok(())
    }

    /// The error for a halt in `what`, with the moves that lead there.
    pub(crate) fn explain(&self, halt: Halt, watch: &Watch, what: &str) -> Error {
        let source = &self.stage.game.source;
        let fault = match halt {
            Halt::Fault(fault) if fault.message == TOO_MANY_OUTCOMES => {
                let mistake = source.diagnose(fault.span, fault.message);
                let help = format!("an exact answer lists up to {} of them", grouped(MAX_OUTCOMES));
                return Error::new(ErrorKind::Request, mistake.help(help)).remedy(Remedy::Sample);
            }
            Halt::Fault(fault) => fault,
            Halt::Refused(span) => {
                let mistake = source.diagnose(span, format!("{what} is illegal"));
                let help = format!("this `{}` refuses it", source.excerpt(span));
                return Error::new(ErrorKind::Move, mistake.help(help));
            }
            Halt::Stopped => return Error::stopped(what, watch.reason()),
        };
        let place = fault.step.map_or("the goal".into(), |StepName { name, span }| {
            format!("the `{name}` on line {}", source.line(span))
        });
        let mistake = source.diagnose(fault.span, format!("fault in {place}: {}", fault.message));
        self.with_way_here(Error::new(ErrorKind::Fault, mistake))
    }

    /// Adds to `error` the way to this position or, where that is not known, its board.
    pub(crate) fn with_way_here(&self, error: Error) -> Error {
        if !self.knows_way {
            return error.help(format!("the board was {}", self.rows().join(" / ")));
        }
        let turns = self.stage.game.is_simulation().then_some(self.played);
        let (setup, moves) = (self.setup.join("; "), self.history.join("; "));
        let seed = self.stage.game.has_chance.then(|| format!("the seed was {}", self.stage.seed));
        seed.into_iter().fold(error, Error::help).remedy(Remedy::Replay { setup, moves, turns })
    }
}

/// Each counter's name and value, but for directions, which are no numbers.
pub(crate) fn numeric_counters<'g>(game: &'g Game, world: &World) -> Vec<(&'g str, i64)> {
    let counters = game.counters.iter().zip(&world.counters);
    let numbers = counters.filter(|(counter, _)| counter.ty != Type::Direction);
    numbers.map(|(counter, &value)| (&*counter.name, value)).collect()
}

/// One of the rules' warnings, which has first held after so many `moves`.
pub(crate) fn warning_after(game: &Game, index: usize, moves: u32) -> Diagnostic {
    let moment = match moves {
        0 => "after the setup".into(),
        _ => format!("after {} {moves}", game.unit()),
    };
    game.warning(index, |message| Diagnostic::new(message).within(&moment))
}
