//! The reference engine as a space to search.

mod stepper;

use gridwright_core::game::{Entity, Game, KindId, Offer, Stage, Status, World};
use gridwright_core::reference::{Halt, Machine, Ran};
use gridwright_core::semantics::Dice;
use gridwright_search::{
    Children, Interner, Limit, Offered, Options, Setup, Space, Standing, Verdicts, Via, Watch,
    Worked, Worker,
};

pub use stepper::ReferenceStepper;

use crate::model::{Engine, Model, Problem, in_play};
use crate::player::Verdict;
use crate::scenery::{changing, restore, scenery};

/// A machine that stops when `watch` says so.
pub fn machine<'a>(stage: &'a Stage, world: World, watch: &'a Watch) -> Machine<'a> {
    Machine::new(stage, world).until(|| watch.check().is_err())
}

fn judge(game: &Game, machine: &mut Machine) -> Ran<Verdict> {
    let (standing, counts) = match machine.status()? {
        Status::Won => (Standing::Won, true),
        Status::Lost => (Standing::Lost, false),
        Status::Drawn => (Standing::Drawn, false),
        _ => (in_play(game, &machine.world.counters), game.goal.win.is_none()),
    };
    Ok((standing, if counts || game.needs_policy() { machine.score()? } else { None }))
}

pub struct Reference {
    problem: Problem,
    scenery: World,
    changing: Vec<KindId>,
    states: Interner,
}

impl Reference {
    pub fn new(problem: Problem) -> Self {
        let game = &*problem.stage.game;
        let (scenery, changing) = (scenery(game, &problem.start), changing(game));
        Self { problem, scenery, changing, states: Interner::default() }
    }

    /// About what it takes to list the entities of a state, and make a key of them.
    pub fn bytes_for(problem: &Problem) -> usize {
        let count = |kind| problem.start.cells_of(&problem.stage.game, kind).count();
        160 * changing(&problem.stage.game).into_iter().map(count).sum::<usize>()
    }

    pub(crate) fn key(&self, world: &World, watch: &Watch) -> Result<u32, Limit> {
        self.states.key(&world.numbers(&self.problem.stage.game, &self.changing), watch)
    }
}

impl Model for Reference {
    fn engine(&self) -> Engine {
        Engine::Reference
    }

    fn method(&self) -> String {
        "each step evaluated cell by cell".into()
    }

    fn world(&self, key: &[u32]) -> World {
        let (mut world, mut entities) = (self.scenery.clone(), Vec::new());
        let mut numbers = self.states.numbers(key[0]).into_iter();
        world.counters = numbers.by_ref().take(world.counters.len()).collect();
        while let (Some(kind), Some(size)) = (numbers.next(), numbers.next()) {
            let cells = numbers.by_ref().take(size as usize).map(|cell| cell as usize).collect();
            let declared = &self.problem.stage.game.kinds[kind as usize];
            let fields = numbers.by_ref().take(declared.fields.len()).collect();
            entities.push(Entity { kind: kind as usize, id: 0, cells, fields });
        }
        restore(&mut world, &self.problem.stage, &self.problem.start, entities);
        world
    }
}

impl Space for Reference {
    fn interner(&self) -> Option<&Interner> {
        Some(&self.states)
    }

    fn worker<'a>(&'a self, watch: &'a Watch) -> Box<dyn Worker + 'a> {
        Box::new(Explorer { space: self, watch })
    }
}

struct Explorer<'a> {
    space: &'a Reference,
    watch: &'a Watch,
}

impl Explorer<'_> {
    fn machine(&self, world: World) -> Machine<'_> {
        let mut machine = machine(&self.space.problem.stage, world, self.watch);
        *machine.dice() = Dice::listing();
        machine
    }

    fn add(&self, outcome: Ran<&World>, via: Via, dice: &Dice, out: &mut Children) -> Worked {
        match outcome {
            Ok(to) if out.fault.is_none() => {
                let game = &self.space.problem.stage.game;
                out.push(
                    &[self.space.key(to, self.watch)?],
                    via,
                    game.has_costs.then_some(to.paid),
                );
                out.chances.extend(game.has_chance.then(|| dice.chance()));
            }
            Ok(_) | Err(Halt::Refused(_)) => {}
            Err(Halt::Fault(_)) => out.fault = out.fault.or(Some(via)),
            Err(Halt::Stopped) => return Err(self.watch.reason()),
        }
        Ok(())
    }
}

impl Worker for Explorer<'_> {
    fn offer(&mut self, chosen: &Setup) -> Worked<Offered> {
        self.watch.check()?;
        match self.machine(World::clone(&self.space.problem.start)).set_up(chosen) {
            Ok(Some((_, Offer { cells, counts, fillings }))) => {
                Ok(Offered::Some(Options { slots: cells, counts, fillings }))
            }
            Ok(None) | Err(Halt::Refused(_)) => Ok(Offered::Nothing),
            Err(Halt::Fault(_)) => Ok(Offered::Fault),
            Err(Halt::Stopped) => Err(self.watch.reason()),
        }
    }

    fn start(&mut self, setups: &[Setup], out: &mut Children) -> Worked {
        for (setup, parent) in setups.iter().zip(0..) {
            self.watch.check()?;
            let mut machine = self.machine(World::clone(&self.space.problem.start));
            let first = out.vias.len();
            loop {
                let outcome = machine.set_up(setup);
                let dice = machine.dice().clone();
                self.add(outcome.map(|_| &machine.world), Via { parent, label: 0 }, &dice, out)?;
                if out.fault.is_some() || !machine.dice().next_outcome() {
                    break;
                }
                machine.world.clone_from(&self.space.problem.start);
            }
            out.join_outcomes(first, 1, None);
        }
        Ok(())
    }

    fn expand(&mut self, keys: &[u32], out: &mut Children) -> Worked {
        for (&key, parent) in keys.iter().zip(0..) {
            let (world, first) = (self.space.world(&[key]), out.keys.len());
            let Problem { stage, moves, .. } = &self.space.problem;
            let tried =
                self.machine(world.clone()).try_moves(moves, &mut |label, outcome, dice| {
                    let before = out.keys.len();
                    let is_same = |child: &&World| child.same_state(&stage.game, &world);
                    if stage.game.has_chance || !outcome.as_ref().is_ok_and(is_same) {
                        self.add(outcome, Via { parent, label }, dice, out)?;
                    }
                    match out.keys.len() > before {
                        _ if out.fault.is_some() => Err(None),
                        true => Ok(self.watch.check_children(out.keys[first..].iter().copied())?),
                        false => Ok(()),
                    }
                });
            if let Err(Some(limit)) = tried {
                return Err(limit);
            }
            out.join_outcomes(first, 1, Some(&[key]));
        }
        Ok(())
    }

    fn judge(&mut self, keys: &[u32], out: &mut Verdicts) -> Worked {
        for &key in keys {
            let mut machine = self.machine(self.space.world(&[key]));
            let Problem { stage, reads_estimate, .. } = &self.space.problem;
            let judged = judge(&stage.game, &mut machine).and_then(|(standing, score)| {
                if *reads_estimate {
                    let estimate =
                        if standing == Standing::Lost { None } else { machine.estimate()? };
                    out.estimates.push(estimate.unwrap_or(0));
                }
                Ok((standing, score))
            });
            match judged {
                Ok((standing, score)) => out.push(standing, score),
                Err(Halt::Stopped) => return Err(self.watch.reason()),
                Err(_) => break,
            }
        }
        Ok(())
    }
}
