//! The reference engine, with moves that come from outside.

use gridwright_core::game::World;
use gridwright_core::reference::Halt;
use gridwright_search::{Setup, Watch};

use super::{judge, machine};
use crate::model::Problem;
use crate::player::{Flow, Interrupt};
use crate::state::State;
use crate::stepper::{Arrival, Prepared, Stepper};

#[derive(Clone)]
pub struct ReferenceStepper {
    problem: Problem,
    world: World,
    seed: u64,
    played: u32,
}

impl ReferenceStepper {
    pub fn new(problem: Problem) -> Self {
        Self { world: World::clone(&problem.start), seed: problem.stage.seed, played: 0, problem }
    }
}

fn interrupt(cause: Halt, watch: &Watch) -> Interrupt {
    match cause {
        Halt::Refused(_) => Interrupt::Refused,
        Halt::Fault(_) => Interrupt::Fault,
        Halt::Stopped => Interrupt::Stopped(watch.reason()),
    }
}

impl Stepper for ReferenceStepper {
    fn reseed(&mut self, seed: u64, played: u32) {
        (self.seed, self.played) = (seed, played);
    }

    fn set_up(&mut self, chosen: &Setup, watch: &Watch) -> Flow<Prepared> {
        let mut machine = machine(&self.problem.stage, World::clone(&self.problem.start), watch);
        self.played = 0;
        machine.dice().seed(self.seed, 0);
        let unmet = machine.set_up(chosen).map_err(|it| interrupt(it, watch))?;
        self.world = machine.into_world();
        Ok(match unmet {
            Some((_, offer)) => {
                Prepared::Offer { cells: offer.cells, count: *offer.counts.start() }
            }
            None => Prepared::Done { paid: self.world.paid },
        })
    }

    fn advance(
        &mut self,
        label: Option<u32>,
        legal: Option<&mut Vec<u32>>,
        watch: &Watch,
    ) -> Flow<Arrival> {
        let (Problem { stage, moves, .. }, halt) = (&self.problem, |it| interrupt(it, watch));
        let mut machine = machine(stage, self.world.clone(), watch);
        self.played = self.played.saturating_add(label.is_some().into());
        machine.dice().seed(self.seed, self.played);
        label.map_or(Ok(()), |label| machine.play(&moves.decode(label))).map_err(halt)?;
        self.world.clone_from(&machine.world);
        let verdict = judge(&stage.game, &mut machine).map_err(halt)?;
        if let Some(legal) = legal.filter(|_| verdict.0.goes_on(false)) {
            machine.dice().seed(self.seed, self.played.saturating_add(1));
            machine.try_moves(moves, &mut |label, outcome, dice| {
                match outcome {
                    Ok(world)
                        if dice.throws() > 0 || !world.same_state(&stage.game, &self.world) =>
                    {
                        legal.push(label)
                    }
                    Ok(_) | Err(Halt::Refused(_)) => {}
                    Err(cause) => return Err(halt(cause)),
                }
                Ok(())
            })?;
        }
        Ok(Arrival { paid: label.map_or(0, |_| self.world.paid), verdict })
    }

    fn warns(&mut self, warning: usize, watch: &Watch) -> Flow<bool> {
        let stage = &self.problem.stage;
        match machine(stage, self.world.clone(), watch).value(&stage.game.warnings[warning].when) {
            Err(Halt::Stopped) => Err(Interrupt::Stopped(watch.reason())),
            value => Ok(matches!(value, Ok(1))),
        }
    }

    fn state(&self) -> &dyn State {
        &self.world
    }

    fn world(&self) -> World {
        self.world.clone()
    }

    fn duplicate(&self) -> Box<dyn Stepper> {
        Box::new(self.clone())
    }
}
