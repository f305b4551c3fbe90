//! The reference engine as a space to search.

use std::sync::Arc;

use super::{Halt, Machine, Ran};
use crate::engines::{Engine, Model};
use crate::game::{Domain, Entity, KindId, MoveSpace, Over, Stage, Status, World};
use crate::search::{Children, Interner, Limit, Offered, Setup, Space, Verdicts, Watch, Worker};

pub(crate) struct Reference {
    stage: Arc<Stage>,
    moves: MoveSpace,
    start: World,
    scenery: World,
    changing: Vec<KindId>,
    states: Interner,
}

impl Reference {
    pub fn new(stage: Arc<Stage>, moves: MoveSpace, start: World) -> Self {
        let changes = stage.game.changing_kinds();
        let scenery = start.scenery(&stage.game, &changes);
        let changing = (0..changes.len()).filter(|&kind| changes[kind]).collect();
        Self { stage, moves, start, scenery, changing, states: Interner::default() }
    }

    fn key(&self, world: &World, watch: &Watch) -> Result<u32, Limit> {
        let mut numbers = world.counters.clone();
        for entity in world.entities(&self.stage.game, &self.changing) {
            numbers.extend(
                [entity.kind, entity.cells.len()].iter().chain(&entity.cells).map(|&it| it as i64),
            );
            numbers.extend(entity.fields);
        }
        self.states.key(&numbers, watch)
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
            let fields =
                numbers.by_ref().take(self.stage.game.kinds[kind as usize].fields.len()).collect();
            entities.push(Entity { kind: kind as usize, id: 0, cells, fields });
        }
        world.restore(&self.stage, &self.start, entities);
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
        Machine::new(&self.space.stage, world, self.watch)
    }

    fn add(
        &self,
        outcome: Ran<&World>,
        parent: usize,
        label: u32,
        out: &mut Children,
    ) -> Result<(), Limit> {
        match outcome {
            Ok(world) if out.fault.is_none() => {
                out.push(&[self.space.key(world, self.watch)?], parent as u32, label)
            }
            Ok(_) | Err(Halt::Refused(_)) => {}
            Err(Halt::Fault(_)) => drop(out.fault.get_or_insert((parent as u32, label))),
            Err(Halt::Stopped(limit)) => return Err(limit),
        }
        Ok(())
    }
}

impl Worker for Explorer<'_> {
    fn offer(&mut self, chosen: &Setup) -> Result<Offered, Limit> {
        self.watch.check()?;
        match self.machine(self.space.start.clone()).set_up(chosen) {
            Ok(Some((_, offer))) => Ok(Offered::Some { options: offer.cells, count: offer.count }),
            Ok(None) | Err(Halt::Refused(_)) => Ok(Offered::Nothing),
            Err(Halt::Fault(_)) => Ok(Offered::Fault),
            Err(Halt::Stopped(limit)) => Err(limit),
        }
    }

    fn start(&mut self, setups: &[Setup], out: &mut Children) -> Result<(), Limit> {
        for (index, setup) in setups.iter().enumerate() {
            self.watch.check()?;
            let mut machine = self.machine(self.space.start.clone());
            let outcome = machine.set_up(setup).map(|_| &machine.world);
            self.add(outcome, index, 0, out)?;
        }
        Ok(())
    }

    fn expand(&mut self, keys: &[u32], out: &mut Children) -> Result<(), Limit> {
        for (parent, &key) in keys.iter().enumerate() {
            let (world, first) = (self.space.world(&[key]), out.keys.len());
            self.machine(world.clone()).try_moves(&self.space.moves, &mut |label, outcome| {
                let (before, game) = (out.keys.len(), &self.space.stage.game);
                if !outcome.as_ref().is_ok_and(|child| child.same_state(game, &world)) {
                    self.add(outcome, parent, label, out)?;
                }
                match out.keys.len() > before {
                    true => self.watch.check_children(out.keys[first..].iter().copied()),
                    false => Ok(()),
                }
            })?;
        }
        Ok(())
    }

    fn judge(&mut self, keys: &[u32], out: &mut Verdicts) -> Result<(), Limit> {
        let needs_win = self.space.stage.game.goal.win.is_some();
        for &key in keys {
            let mut machine = self.machine(self.space.world(&[key]));
            let verdict = machine.status().and_then(|status| {
                let counts = if needs_win { status == Status::Won } else { status != Status::Lost };
                Ok((status, if counts { machine.score()? } else { None }))
            });
            match verdict {
                Ok((status, score)) => out.push(status, score),
                Err(Halt::Stopped(limit)) => return Err(limit),
                Err(_) => break,
            }
        }
        Ok(())
    }
}

type Visit<'v> = dyn FnMut(u32, Ran<&World>) -> Result<(), Limit> + 'v;

impl Machine<'_> {
    /// Plays every move from the present world, in canonical order, and shows `visit` what came of it.
    pub fn try_moves(&mut self, moves: &MoveSpace, visit: &mut Visit) -> Result<(), Limit> {
        let before = self.world.clone();
        (0..moves.actions.len())
            .try_for_each(|action| self.try_choices(&before, moves, action, &mut Vec::new(), visit))
    }

    /// The same for the moves of `action` that begin with `chosen`.
    fn try_choices(
        &mut self,
        before: &World,
        moves: &MoveSpace,
        action: usize,
        chosen: &mut Vec<u32>,
        visit: &mut Visit,
    ) -> Result<(), Limit> {
        let Some(&domain) = moves.actions[action].get(chosen.len()) else {
            self.watch.check()?;
            let label = moves.label(action, chosen);
            self.world.clone_from(before);
            let outcome = self.play(&moves.decode(label));
            // A walk that fails on the way fails with anything added to it.
            self.walked |= outcome.is_ok();
            return visit(label, outcome.map(|()| &self.world));
        };
        let mut options: Vec<u32> = Vec::new();
        let mut plain = 0..0;
        match (&self.game.actions[action].choices[chosen.len()].1, domain) {
            (Over::Pieces(kinds), _) => options
                .extend(before.entities(self.game, kinds).iter().map(|it| it.cells[0] as u32)),
            (_, Domain::Walks(steps)) => options.extend(0..4 * steps.min(1)),
            _ => plain = 0..domain.size() as u32,
        }
        let mut listed = 0;
        while let Some(index) = plain.next().or_else(|| options.get(listed).copied()) {
            listed += 1;
            chosen.push(index);
            self.try_choices(before, moves, action, chosen, visit)?;
            chosen.pop();
            if matches!(domain, Domain::Walks(_))
                && self.walked
                && 4 * u64::from(index) + 4 < domain.size()
            {
                options.extend(4 * index + 4..4 * index + 8);
            }
        }
        Ok(())
    }
}
