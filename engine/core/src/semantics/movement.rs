//! `Move` and `Slide`, in the stages that the manual lists under "How Move settles".

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::collisions::{Collisions, Mover, Note, Push};
use super::event::{Happened, Obstacle};
use super::loops::until_settled;
use super::runtime::{Cell, Id, Location, Outcome, Runtime};
use crate::game::{Dir, Entity, Motion, Preference, VarId};

/// Runs `step` on the `selected` entities. `followers` are the variables that follow an entity.
pub fn move_all<E: Runtime>(
    engine: &mut E,
    step: &Motion<E::Formula, E::Selection>,
    selected: &mut Vec<Id>,
    followers: &[VarId],
    lists: &mut Collisions,
) -> Outcome<E> {
    let mut travels = BTreeMap::new();
    let mut round = |engine: &mut E, selected: &mut Vec<Id>, _| {
        let strength = step.strength.as_ref().map_or(Ok(i64::MAX), |it| engine.value_at(it, 0))?;
        lists.clear();
        let has_moved = Round { engine, step, lists, strength }.run(selected)?;
        if step.name.is_some() {
            note_travels(lists, &mut travels);
        }
        Ok(has_moved)
    };
    if step.slide {
        until_settled(engine, selected, followers, round, |engine, selected| {
            let mut places = Vec::from_iter(selected.iter().map(|&id| engine.location(id)));
            places.sort_unstable();
            places
        })?;
    } else {
        round(engine, selected, 1)?;
    }
    let Some(name) = step.name else { return Ok(()) };
    let (mut grid, mut travels) = (engine.blank(name), Vec::from_iter(travels));
    // Of several that end on one cell, that of the last kind is told.
    travels.sort_by_key(|&(id, _)| engine.location(id).kind);
    for (id, offset) in travels.into_iter().filter(|&(_, offset)| offset != Dir::STAY) {
        engine.cells(id).for_each(|cell| grid.set(cell, offset.pack()));
    }
    engine.assign_grid(name, grid);
    Ok(())
}

/// Adds a round's steps to the offsets by which the entities on the board have gone.
fn note_travels(lists: &Collisions, travels: &mut BTreeMap<Id, Dir>) {
    for mover in lists.movers.iter().filter(|mover| mover.stopped.is_none()) {
        let offset = travels.entry(mover.id).or_insert(Dir::STAY);
        *offset = offset.plus(1, mover.dir).unwrap_or(*offset);
    }
    travels.retain(|&id, _| !lists.note(id).is_gone);
}

/// One `Move`, or one round of a `Slide`.
struct Round<'a, E: Runtime> {
    engine: &'a mut E,
    step: &'a Motion<E::Formula, E::Selection>,
    lists: &'a mut Collisions,
    strength: i64,
}

impl<E: Runtime> Round<'_, E> {
    /// Returns whether anything moved, and leaves in `selected` those still on the board.
    fn run(&mut self, selected: &mut Vec<Id>) -> Outcome<E, bool> {
        let step = self.step;
        self.read_options(selected)?;
        for &id in selected.iter() {
            match Dir::unpack(self.engine.value_at(&step.dir, self.engine.location(id).cell)?) {
                Dir::STAY => {}
                dir => self.add_mover(id, dir, false)?,
            }
        }
        let willing = self.lists.movers.len();
        for index in self.find_pushes(false)? {
            let Push { id, dir, .. } = self.lists.pushes[index];
            match self.lists.note(id).mover {
                Some(it) => self.lists.movers[it as usize].stopped = Some(Obstacle::PushedTwoWays),
                None => self.add_mover(id, dir, true)?,
            }
        }
        let is_one_way = self.lists.movers.iter().all(|it| it.dir == self.lists.movers[0].dir);
        if step.survive.is_empty() && !(is_one_way && step.prefer.is_empty()) {
            self.settle_contests()?;
        }
        self.settle_blocking(willing < self.lists.movers.len())?;
        let movers = &self.lists.movers;
        self.engine.count_work(1 + selected.len() + movers.len())?;
        for &Mover { id, dir, stopped, .. } in movers {
            let Some(obstacle) = stopped else { continue };
            self.engine.emit(|engine| {
                let by = obstacle.map(|other| engine.entity(other));
                Happened::Blocked { who: engine.entity(id), dir, by }
            });
        }
        if step.must && (willing == 0 || willing < selected.len()) {
            self.engine.emit(|_| Happened::NothingToMove);
            return Err(self.engine.refusal());
        } else if step.must && movers[..willing].iter().any(|mover| mover.stopped.is_some()) {
            return Err(self.engine.refusal());
        }
        self.arrive(selected)
    }

    /// Reads the formulas of `block`, `push` and `together`, before anything moves.
    fn read_options(&mut self, selected: &[Id]) -> Outcome<E> {
        let Self { engine, step, lists, .. } = self;
        step.block.iter().try_for_each(|block| engine.check_everywhere(block))?;
        if !step.push.borrow().each_at.is_empty() {
            engine.with_list(|engine, ids| {
                engine.select_ids(&step.push, ids)?;
                ids.iter().for_each(|&id| lists.note_mut(id).yields = true);
                Ok(())
            })?;
        }
        if !step.survive.is_empty() {
            selected.iter().for_each(|&id| lists.note_mut(id).is_rival = true);
        }
        let Some(label) = &step.together else { return Ok(()) };
        let mut labelled = engine.with_list(|engine, ids| {
            engine.members(&step.kinds(), ids);
            let read = |&id| Ok((engine.value_at(label, engine.location(id).cell)?, id));
            ids.iter().map(read).collect::<Outcome<E, Vec<_>>>()
        })?;
        labelled.retain(|&(label, _)| label != 0);
        labelled.sort_by_key(|&(label, _)| label);
        for body in labelled.chunk_by(|a, b| a.0 == b.0) {
            for (&(_, own), &(_, next)) in body.iter().zip(body.iter().cycle().skip(1)) {
                lists.note_mut(own).mate = Some(next);
            }
        }
        Ok(())
    }

    #[inline]
    fn yields(&self, id: Id) -> bool {
        let push = self.step.push.borrow();
        push.kinds.contains(&self.engine.location(id).kind.into())
            && (push.each_at.is_empty() || self.lists.note(id).yields)
    }

    /// The layers on which an entity on `layer` can meet others.
    fn layers_met(&self, layer: u8) -> Range<u8> {
        if self.step.across { 0..self.engine.stage().game.layers as u8 } else { layer..layer + 1 }
    }

    /// Adds the cells that an entity would enter to the targets. Returns whether it would leave the
    /// board, and the wall or the cell of `block` that keeps it from even trying.
    #[inline]
    fn aim(&mut self, id: Id, dir: Dir) -> Outcome<E, (bool, Option<Obstacle<Id>>)> {
        let first = self.lists.targets.len();
        let (mut leaves_board, mut wall) = (false, None);
        for cell in self.engine.cells(id) {
            if self.engine.is_walled(cell, dir) {
                wall = Some(Obstacle::Wall);
                break;
            }
            match self.engine.neighbour(cell, dir) {
                Some(next) => self.lists.targets.push(next),
                None => leaves_board = true,
            }
        }
        if let Some(block) = &self.step.block {
            for &cell in &self.lists.targets[first..] {
                if self.engine.holds(block, cell)? {
                    return Ok((leaves_board, Some(Obstacle::Block(cell))));
                }
            }
        }
        Ok((leaves_board, wall))
    }

    #[inline]
    fn add_mover(&mut self, id: Id, dir: Dir, pushed: bool) -> Outcome<E> {
        let first = self.lists.targets.len();
        let (leaves_board, stopped) = self.aim(id, dir)?;
        let targets = first..self.lists.targets.len();
        let mover = Mover { id, dir, targets, leaves_board, pushed, stopped, waiting: None };
        self.lists.note_mut(id).mover = Some(self.lists.movers.len() as u32);
        self.lists.movers.push(mover);
        Ok(())
    }

    /// Finds what the unstopped movers push or take along, and returns that part of the pushes.
    fn find_pushes(&mut self, only_moving: bool) -> Outcome<E, Range<usize>> {
        if self.step.together.is_none() && self.step.push.borrow().kinds.is_empty() {
            return Ok(0..0);
        }
        let Collisions { movers, pushes, targets, .. } = self.lists;
        let pushers = movers.iter().filter(|it| !it.pushed && it.stopped.is_none());
        pushes.clear();
        pushes.extend(pushers.map(|it| Push { id: it.id, dir: it.dir, depth: 0, earlier: None }));
        let (willing, first) = (pushes.len(), targets.len());
        (0..willing).for_each(|index| self.lists.push_mates(self.lists.pushes[index], only_moving));
        let mut done = 0;
        while let Some(&push) = self.lists.pushes.get(done).filter(|it| it.depth < self.strength) {
            done += 1;
            let (_, barrier) = self.aim(push.id, push.dir)?;
            for index in (first..self.lists.targets.len()).filter(|_| barrier.is_none()) {
                let cell = self.lists.targets[index];
                for layer in self.layers_met(self.engine.location(push.id).layer) {
                    let Some(id) = self.engine.occupant(layer, cell) else { continue };
                    let next = Push { id, depth: push.depth + 1, ..push };
                    if self.yields(id) && self.lists.add_push(next, only_moving) {
                        self.lists.push_mates(next, only_moving);
                    }
                }
            }
            self.lists.targets.truncate(first);
        }
        let Collisions { pushes, notes, .. } = self.lists;
        pushes[willing..].iter().for_each(|push| notes[push.id as usize].push = None);
        Ok(willing..pushes.len())
    }

    /// Adds the `keys` on a claimant's first cell, and then that cell, to the ranks.
    fn rank(&mut self, keys: &[Preference<E::Formula>], cell: Cell) -> Outcome<E> {
        for preference in keys {
            self.lists.ranks.push(preference.rank(self.engine.value_at(&preference.key, cell)?));
        }
        self.lists.ranks.push(cell.into());
        Ok(())
    }

    /// Each cell that several want is settled once, before any of them is known to be blocked.
    fn settle_contests(&mut self) -> Outcome<E> {
        let prefer = &self.step.prefer;
        for index in 0..self.lists.movers.len() {
            let Mover { id, targets, stopped, .. } = self.lists.movers[index].clone();
            if stopped.is_some() {
                self.lists.ranks.resize((index + 1) * (prefer.len() + 1), 0);
                continue;
            }
            let Location { cell, layer, .. } = self.engine.location(id);
            self.rank(prefer, cell)?;
            targets.for_each(|target| self.lists.claim(layer, self.lists.targets[target], index));
        }
        self.lists.keep_losers(prefer.len());
        for &(cell, loser) in &self.lists.claims {
            self.lists.movers[loser as usize].stopped = Some(Obstacle::Contest(cell as Cell));
        }
        Ok(())
    }

    /// What stops a mover whatever the others do. If nothing does, it waits for the movers ahead.
    #[inline]
    fn obstacle(&mut self, index: usize) -> Option<Obstacle<Id>> {
        let Mover { id: own, dir, targets, leaves_board, .. } = self.lists.movers[index].clone();
        let is_fenced = |cell| self.engine.stage().is_fenced(cell as usize, dir);
        if leaves_board && self.engine.cells(own).any(is_fenced) {
            return Some(Obstacle::Edge);
        }
        let own_layer = self.engine.location(own).layer;
        for target in targets {
            let cell = self.lists.targets[target];
            for layer in self.layers_met(own_layer) {
                let Some(id) = self.engine.occupant(layer, cell) else { continue };
                let Note { mover, is_rival, .. } = self.lists.note(id);
                if id == own || is_rival || layer != own_layer && !self.yields(id) {
                    continue;
                }
                let Some(ahead) = mover else { return Some(Obstacle::Entity(id)) };
                if self.lists.movers[ahead as usize].dir == dir.reversed() {
                    return Some(Obstacle::HeadOn(id));
                }
                self.lists.wait_for(index, ahead);
            }
        }
        let mate = self.lists.note(self.lists.note(own).mate?).mover;
        match mate.filter(|&mate| self.lists.movers[mate as usize].dir == dir) {
            Some(mate) => self.lists.wait_for(index, mate),
            None => return Some(Obstacle::HeldBack),
        }
        None
    }

    /// Stops those behind whatever stays, and those that nothing pushes any more, until none is left.
    fn settle_blocking(&mut self, any_pushed: bool) -> Outcome<E> {
        // A waiter joins its list at the front, so going backward keeps the lists in order.
        for index in (0..self.lists.movers.len()).rev() {
            let stopped = self.lists.movers[index].stopped.take().or_else(|| self.obstacle(index));
            stopped.inspect(|&by| self.lists.stop(index as u32, by));
        }
        self.lists.newly_stopped.reverse();
        while !self.lists.newly_stopped.is_empty() {
            self.lists.stop_waiters();
            if !any_pushed {
                break;
            }
            self.engine.count_work(self.lists.movers.len())?;
            for index in self.find_pushes(true)? {
                self.lists.notes[self.lists.pushes[index].id as usize].push = Some(index as u32);
            }
            for index in 0..self.lists.movers.len() {
                let Mover { id, pushed, .. } = self.lists.movers[index];
                if self.lists.notes[id as usize].push.take().is_none() && pushed {
                    self.lists.stop(index as u32, Obstacle::NoLongerPushed);
                }
            }
        }
        Ok(())
    }

    /// Of the selected entities that end on one cell, only the best stays. Returns whether any lost.
    fn keep_survivors(&mut self, selected: &[Id]) -> Outcome<E, bool> {
        for (index, &id) in selected.iter().enumerate() {
            let Location { cell, layer, .. } = self.engine.location(id);
            self.rank(&self.step.survive, cell)?;
            if !self.lists.note(id).is_gone {
                self.lists.claim(layer, self.lists.destination(id).unwrap_or(cell), index);
            }
        }
        self.lists.keep_losers(self.step.survive.len());
        for &(cell, loser) in &self.lists.claims {
            let id = selected[loser as usize];
            self.lists.notes[id as usize].is_gone = true;
            self.engine.emit(|engine| {
                let cells = smallvec::smallvec![cell as Cell as usize];
                Happened::Removed(Entity { cells, ..engine.entity(id) })
            });
            if self.lists.destination(id).is_none() {
                self.engine.lift(id);
                self.engine.discard(id);
            }
        }
        Ok(!self.lists.claims.is_empty())
    }

    /// Moves the unstopped, all at once.
    fn arrive(&mut self, selected: &mut Vec<Id>) -> Outcome<E, bool> {
        for mover in self.lists.movers.iter().filter(|mover| mover.stopped.is_none()) {
            let &Mover { id, dir, leaves_board, pushed, .. } = mover;
            let cells = &mut self.lists.targets[mover.targets.clone()];
            // A piece that wraps round the edge gets another first cell.
            cells.sort_unstable();
            let mut sank = false;
            if let Some(sink) = self.step.sink.as_ref().filter(|_| !leaves_board) {
                for &cell in cells.iter() {
                    sank |= self.engine.holds(sink, cell)?;
                }
            }
            self.engine.emit(|engine| {
                let to = (!leaves_board).then(|| cells[0] as usize);
                Happened::Moved { who: engine.entity(id), dir, to, pushed, sank }
            });
            self.lists.notes[id as usize].is_gone = leaves_board || sank;
        }
        let any_lost = !self.step.survive.is_empty() && self.keep_survivors(selected)?;
        let moving = self.lists.movers.iter().filter(|mover| mover.stopped.is_none());
        moving.clone().for_each(|mover| self.engine.lift(mover.id));
        for &Mover { id, ref targets, .. } in moving.clone() {
            match self.lists.note(id).is_gone {
                true => self.engine.discard(id),
                false => self.engine.set_down(id, &self.lists.targets[targets.clone()]),
            }
        }
        selected.retain(|&id| !self.lists.note(id).is_gone);
        self.engine.count_work(0).map(|()| any_lost || moving.count() > 0)
    }
}
