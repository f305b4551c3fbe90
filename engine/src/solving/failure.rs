//! Engines only say where a search failed. The reference engine goes there, and says why.

use gridwright_core::game::Status;
use gridwright_core::reference::{Halt, Machine, Ran};
use gridwright_core::semantics::{Dice, TOO_MANY_OUTCOMES};
use gridwright_core::wording::plural;
use gridwright_search::{Failure, Watch, Way, is_breach};
use indexmap::IndexSet;

use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::loading::board::Board;
use crate::playing::position::Position;

pub(crate) const UNEXPLAINED_FAULT: &str = "the engines differ on a fault: a bug in gridwright";

impl Board {
    pub(crate) fn position_after(&self, way: &Way, watch: &Watch) -> Result<Position> {
        let mut position = self.set_up(&way.setup, watch, None)?;
        for &label in &way.moves {
            watch.check().map_err(|limit| Error::stopped("the replay", limit))?;
            // A count may have gone on past a win.
            position.status = Status::Playing;
            position.play(&position.move_space.decode(label), watch, None)?;
        }
        Ok(position)
    }

    pub(crate) fn explain(&self, failure: Failure, watch: &Watch) -> Error {
        let (way, is_fault, otherwise) = match failure {
            Failure::Fault(way) if self.game().has_chance => {
                return self.explain_outcomes(&way, watch);
            }
            Failure::Fault(way) => (way, true, UNEXPLAINED_FAULT),
            Failure::NoSetup => (Way::default(), false, "no setup is legal on this board"),
        };
        let checked = self.position_after(&way, watch).and_then(|end| {
            end.score()?;
            if is_fault { self.check_estimate(&way, &end, watch) } else { Ok(()) }
        });
        match checked {
            Err(why) if why.kind() == ErrorKind::Limit => {
                let message = format!("the rules fault after {}", plural(way.moves.len(), "move"));
                self.error(ErrorKind::Fault, message).help(format!("it cannot say why, as {why}"))
            }
            Err(why) if why.kind() != ErrorKind::Move => why,
            _ => self.error(ErrorKind::Board, otherwise),
        }
    }

    /// A way does not say how its rolls fell, so it is followed through every outcome.
    fn explain_outcomes(&self, way: &Way, watch: &Watch) -> Error {
        let follow = || -> Result<()> {
            let start = Position { knows_way: false, ..self.unprepared()? };
            let mut positions =
                start.outcomes(watch, |machine| machine.set_up(&way.setup).map(drop))?;
            for &label in &way.moves {
                let chosen = start.move_space.decode(label);
                let mut next = IndexSet::new();
                for position in positions
                    .iter()
                    .filter(|it| it.status == Status::Playing && it.move_text(label).is_ok())
                {
                    let outcomes = position.outcomes(watch, |machine| machine.play(&chosen));
                    let spelt = Some(position.spell(&chosen)).filter(|it| !it.is_empty());
                    let help = spelt.map(|it| format!("the move was `{it}`"));
                    next.extend(outcomes.map_err(|why| help.into_iter().fold(why, Error::help))?);
                }
                positions = next;
            }
            Ok(())
        };
        // A fast engine may read coins that the reference engine does not.
        follow().err().unwrap_or_else(|| Error::request(TOO_MANY_OUTCOMES).remedy(Remedy::Sample))
    }

    /// Fails if the estimate faults at the `end` of `way`, or breaks a promise on its last move.
    fn check_estimate(&self, way: &Way, end: &Position, watch: &Watch) -> Result<()> {
        let game = self.game();
        let (Some(formula), Some(after)) = (&game.goal.estimate, end.estimate(watch)?) else {
            return Ok(());
        };
        let shorter = way.moves.split_last().map(|(_, moves)| moves.to_vec());
        let shorter = shorter.map(|moves| Way { setup: way.setup.clone(), moves });
        let start = shorter.map(|way| self.position_after(&way, watch)).transpose()?;
        let before = start.as_ref().map(|it| it.estimate(watch)).transpose()?.flatten();
        let cost = if game.has_costs { end.world.paid } else { 1 };
        let message = match before {
            _ if is_breach(None, cost, after, end.status == Status::Won) => {
                format!("the estimate is {after} on a win, and must be 0")
            }
            Some(before) if is_breach(Some(before), cost, after, false) => {
                let step = if game.has_costs {
                    format!("a move that costs {cost}")
                } else {
                    "one move".into()
                };
                format!("the estimate falls from {before} to {after} in {step}")
            }
            _ => return Ok(()),
        };
        let mut error = Error::new(ErrorKind::Fault, game.source.diagnose(formula.span, message));
        let after = end.rows();
        let before = start.map(|it| it.rows());
        for (index, row) in after.iter().enumerate() {
            let before = before.as_ref().map(|rows| format!("{}  →  ", rows[index]));
            error = error.help(format!("│ {}{row}", before.unwrap_or_default()));
        }
        Err(end.with_way_here(error).remedy(Remedy::IgnoreEstimate))
    }
}

impl Position {
    /// Where `steps` can lead, with each outcome of their rolls. One that faults is an error.
    fn outcomes(
        &self,
        watch: &Watch,
        steps: impl Fn(&mut Machine) -> Ran,
    ) -> Result<IndexSet<Self>> {
        let (mut machine, mut outcomes) = (self.machine(watch), IndexSet::new());
        *machine.dice() = Dice::listing();
        loop {
            machine.world.clone_from(&self.world);
            match steps(&mut machine).and_then(|()| machine.score()).and_then(|_| machine.status())
            {
                Ok(status) => {
                    _ = outcomes.insert(Self {
                        world: machine.world.clone(),
                        status,
                        ..self.clone()
                    })
                }
                Err(Halt::Refused(_)) => {}
                Err(halt) => return Err(self.explain(halt, watch, "the search for a fault")),
            }
            if !machine.dice().next_outcome() {
                return Ok(outcomes);
            }
        }
    }
}
