//! `Move` and `Slide`.

use foldhash::{HashMap, HashMapExt, HashSet};
use smallvec::SmallVec;

use super::{Halt, Happened, Machine, Obstacle, Ran};
use crate::game::{Dir, Edge, Entity, KindId, Motion};

/// An entity that wants to move, or is pushed.
struct Mover {
    entity: Entity,
    layer: usize,
    dir: Dir,
    pushed: bool,
    /// Where each of its cells would go; `None` is off the board.
    targets: SmallVec<[Option<usize>; 2]>,
    stopped: Option<Obstacle>,
}

#[derive(Default)]
struct Movers {
    all: Vec<Mover>,
    by_id: HashMap<u32, usize>,
    strength: i64,
    /// The ids of those that `push` selects, where it has conditions.
    yielding: Option<HashSet<u32>>,
    /// Where `block` holds.
    blocked: Vec<i64>,
    /// For each entity with a label, the next of that label. They form a ring.
    mates: HashMap<u32, Entity>,
    /// The ids of those that pass through one another.
    rivals: HashSet<u32>,
}

impl Movers {
    fn yields(&self, motion: &Motion, kind: KindId, id: u32) -> bool {
        motion.push.kinds.contains(&kind)
            && self.yielding.as_ref().is_none_or(|it| it.contains(&id))
    }

    /// The others of the label of the entity `id`.
    fn body(&self, id: u32) -> impl Iterator<Item = &Entity> {
        let ring = std::iter::successors(self.mates.get(&id), |mate| self.mates.get(&mate.id));
        ring.take_while(move |mate| mate.id != id)
    }
}

impl Machine<'_> {
    pub(super) fn travel(&mut self, motion: &Motion) -> Ran {
        let mut selected = self.select(&motion.who)?;
        if !motion.slide {
            return self.move_once(motion, &mut selected).map(drop);
        }
        self.until_settled(&selected.clone(), &[], |this, _| {
            this.memo.clear();
            this.move_once(motion, &mut selected)
        })
    }

    /// Returns whether anything moved, and leaves in `selected` those still on the board.
    fn move_once(&mut self, motion: &Motion, selected: &mut Vec<Entity>) -> Ran<bool> {
        let mut movers = self.survey(motion, selected)?;
        for entity in selected.iter() {
            self.tick()?;
            match Dir::unpack(self.eval(&motion.dir, entity.cells[0])?) {
                Dir::STAY => {}
                dir => self.enlist(&mut movers, entity.clone(), dir, false),
            }
        }
        let willing = movers.all.len();
        for (entity, dir) in self.pushes(&movers, motion, |_| true) {
            match movers.by_id.get(&entity.id) {
                Some(&index) => movers.all[index].stopped = Some(Obstacle::PushedTwoWays),
                None => self.enlist(&mut movers, entity, dir, true),
            }
        }
        if motion.survive.is_empty() {
            self.settle_contests(&mut movers, motion)?;
        }
        self.settle_blocking(&mut movers, motion)?;
        for mover in &movers.all {
            if let Some(by) = &mover.stopped {
                let (who, dir) = (&mover.entity, mover.dir);
                self.emit(|_| Happened::Blocked { who: who.clone(), dir, by: by.clone() });
            }
        }
        if motion.must && (willing == 0 || willing < selected.len()) {
            self.emit(|_| Happened::NothingToMove);
            return Err(Halt::Refused(self.step.span));
        }
        if motion.must && movers.all[..willing].iter().any(|mover| mover.stopped.is_some()) {
            return Err(Halt::Refused(self.step.span));
        }
        let arrived = self.arrive(&movers, motion, selected)?;
        let now = |entity: Entity| arrived.get(&entity.id).cloned().unwrap_or(Some(entity));
        *selected = std::mem::take(selected).into_iter().filter_map(now).collect();
        Ok(!arrived.is_empty())
    }

    /// Reads what the step's formulas say of the board, before anything moves.
    fn survey(&mut self, motion: &Motion, selected: &[Entity]) -> Ran<Movers> {
        let strength = motion.strength.as_ref().map_or(Ok(i64::MAX), |it| self.eval(it, 0))?;
        let blocked = motion.block.as_ref().map_or(Ok(Vec::new()), |it| self.grid(it))?;
        let mut movers = Movers { strength, blocked, ..Movers::default() };
        if !motion.push.each_at.is_empty() {
            movers.yielding = Some(self.select(&motion.push)?.iter().map(|it| it.id).collect());
        }
        if !motion.survive.is_empty() {
            movers.rivals = selected.iter().map(|it| it.id).collect();
        }
        let Some(label) = &motion.together else { return Ok(movers) };
        let mut members = Vec::new();
        for entity in self.world.entities(self.game, &motion.kinds()) {
            members.push((self.eval(label, entity.cells[0])?, entity));
        }
        members.sort_by_key(|&(label, _)| label);
        for body in members.chunk_by(|a, b| a.0 == b.0).filter(|body| body[0].0 != 0) {
            let pairs = body.iter().zip(body.iter().cycle().skip(1));
            movers.mates.extend(pairs.map(|((_, own), (_, next))| (own.id, next.clone())));
        }
        Ok(movers)
    }

    /// The wall, or the cell where `block` holds, that keeps `entity` from even trying.
    fn barrier(&self, movers: &Movers, entity: &Entity, dir: Dir) -> Option<Obstacle> {
        entity.cells.iter().find_map(|&cell| match self.stage.geometry.step(cell, dir) {
            _ if self.stage.is_walled(cell, dir) => Some(Obstacle::Wall),
            next => next.filter(|&it| movers.blocked.get(it) == Some(&1)).map(Obstacle::Block),
        })
    }

    /// The layer and the id of each entity on `cell` that one on `layer` meets.
    fn met(
        &self,
        movers: &Movers,
        motion: &Motion,
        layer: usize,
        cell: usize,
    ) -> SmallVec<[(usize, u32); 2]> {
        let meets = |other| {
            let (kind, id) = self.world.kind_at(other, cell).zip(self.world.id_at(other, cell))?;
            (other == layer || movers.yields(motion, kind, id)).then_some((other, id))
        };
        if motion.across { 0..self.game.layers } else { layer..layer + 1 }
            .filter_map(meets)
            .collect()
    }

    fn enlist(&self, movers: &mut Movers, entity: Entity, dir: Dir, pushed: bool) {
        let targets =
            entity.cells.iter().map(|&cell| self.stage.geometry.step(cell, dir)).collect();
        movers.by_id.insert(entity.id, movers.all.len());
        let layer = self.game.kinds[entity.kind].layer;
        let stopped = self.barrier(movers, &entity, dir);
        movers.all.push(Mover { entity, layer, dir, pushed, targets, stopped });
    }

    /// What the unstopped movers push or take along, and which way, among those that are `allowed`.
    /// One with a will of its own is never pushed.
    fn pushes(
        &self,
        movers: &Movers,
        motion: &Motion,
        allowed: impl Fn(u32) -> bool,
    ) -> Vec<(Entity, Dir)> {
        if motion.push.kinds.is_empty() && motion.together.is_none() {
            return Vec::new();
        }
        let mut seen = HashSet::default();
        let mut joins = |id: u32, dir: Dir| {
            let willing = movers.by_id.get(&id).is_some_and(|&index| !movers.all[index].pushed);
            !willing && allowed(id) && seen.insert((id, dir))
        };
        // Each entity, its way, and how many are in the line behind it.
        let pushers = movers.all.iter().filter(|it| !it.pushed && it.stopped.is_none());
        let mut lines: Vec<_> = pushers.clone().map(|it| (it.entity.clone(), it.dir, 0)).collect();
        let willing = lines.len();
        for &Mover { ref entity, dir, .. } in pushers {
            lines.extend(
                movers
                    .body(entity.id)
                    .filter(|it| joins(it.id, dir))
                    .map(|it| (it.clone(), dir, 0)),
            );
        }
        let mut done = 0;
        while let Some((entity, dir, line)) =
            lines.get(done).filter(|it| it.2 < movers.strength).cloned()
        {
            done += 1;
            let cells = entity.cells.iter().filter_map(|&cell| self.stage.geometry.step(cell, dir));
            for cell in cells.filter(|_| self.barrier(movers, &entity, dir).is_none()) {
                let met = self.met(movers, motion, self.game.kinds[entity.kind].layer, cell);
                for next in
                    met.iter().filter_map(|&(it, _)| self.world.entity_at(self.game, it, cell))
                {
                    if movers.yields(motion, next.kind, next.id) && joins(next.id, dir) {
                        let mates = movers.body(next.id).filter(|it| joins(it.id, dir)).cloned();
                        lines.extend(
                            [next.clone()].into_iter().chain(mates).map(|it| (it, dir, line + 1)),
                        );
                    }
                }
            }
        }
        lines.drain(willing..).map(|(entity, dir, _)| (entity, dir)).collect()
    }

    /// Each cell that several want is settled once, before any of them is known to be blocked.
    fn settle_contests(&mut self, movers: &mut Movers, motion: &Motion) -> Ran {
        let mut claims = Vec::new();
        for (index, mover) in movers.all.iter().enumerate().filter(|(_, it)| it.stopped.is_none()) {
            let rank = (self.ranks(&motion.prefer, mover.entity.cells[0])?, mover.entity.cells[0]);
            let cells = mover.targets.iter().flatten();
            claims.extend(cells.map(|&cell| ((mover.layer, cell), rank.clone(), index)));
        }
        claims.sort_unstable();
        for rivals in claims.chunk_by(|(a, ..), (b, ..)| a == b).filter(|rivals| rivals.len() > 1) {
            for &((_, cell), _, index) in &rivals[usize::from(!motion.prefer.is_empty())..] {
                movers.all[index].stopped = Some(Obstacle::Contest(cell));
            }
        }
        Ok(())
    }

    /// Stops those behind whatever stays, and those that nothing pushes any more, until none is left.
    fn settle_blocking(&mut self, movers: &mut Movers, motion: &Motion) -> Ran {
        let mut behind = vec![SmallVec::<[usize; 2]>::new(); movers.all.len()];
        for index in 0..movers.all.len() {
            let mover = &movers.all[index];
            let leaves = self.game.edge != Edge::Drop && mover.targets.contains(&None);
            let mut obstacle = leaves.then_some(Obstacle::Edge);
            for &cell in mover.targets.iter().flatten() {
                for (layer, id) in self.met(movers, motion, mover.layer, cell) {
                    obstacle = obstacle.or(match movers.by_id.get(&id) {
                        _ if id == mover.entity.id || movers.rivals.contains(&id) => None,
                        None => self.world.entity_at(self.game, layer, cell).map(Obstacle::Entity),
                        Some(&other) => {
                            behind[other].push(index);
                            let Mover { dir, entity, .. } = &movers.all[other];
                            (*dir == mover.dir.reversed()).then(|| Obstacle::HeadOn(entity.clone()))
                        }
                    });
                }
            }
            if let Some(mate) = movers.mates.get(&mover.entity.id) {
                match movers.by_id.get(&mate.id).filter(|&&it| movers.all[it].dir == mover.dir) {
                    Some(&mate) => behind[mate].push(index),
                    None => obstacle = obstacle.or(Some(Obstacle::HeldBack)),
                }
            }
            let stopped = &mut movers.all[index].stopped;
            *stopped = stopped.take().or(obstacle);
        }
        let mut news: Vec<_> =
            (0..movers.all.len()).filter(|&it| movers.all[it].stopped.is_some()).collect();
        while !news.is_empty() {
            while let Some(ahead) = news.pop() {
                self.tick()?;
                for &index in &behind[ahead] {
                    if movers.all[index].stopped.is_none() {
                        movers.all[index].stopped =
                            Some(Obstacle::Entity(movers.all[ahead].entity.clone()));
                        news.push(index);
                    }
                }
            }
            let moving =
                |id| movers.by_id.get(&id).is_some_and(|&it| movers.all[it].stopped.is_none());
            let mut driven = vec![false; movers.all.len()];
            self.pushes(movers, motion, moving)
                .iter()
                .for_each(|(it, _)| driven[movers.by_id[&it.id]] = true);
            for (index, mover) in movers.all.iter_mut().enumerate() {
                if mover.pushed && mover.stopped.is_none() && !driven[index] {
                    mover.stopped = Some(Obstacle::NoLongerPushed);
                    news.push(index);
                }
            }
        }
        Ok(())
    }

    /// Moves the unstopped. Returns each by id as it is now, or `None` if it left the board.
    fn arrive(
        &mut self,
        movers: &Movers,
        motion: &Motion,
        selected: &[Entity],
    ) -> Ran<HashMap<u32, Option<Entity>>> {
        let mut arrived = HashMap::new();
        let moving = || movers.all.iter().filter(|mover| mover.stopped.is_none());
        for Mover { entity, dir, pushed, targets, .. } in moving() {
            let mut cells: SmallVec<[usize; 2]> = targets.iter().flatten().copied().collect();
            cells.sort_unstable();
            let inside = cells.len() == targets.len();
            let sank = inside
                && motion.sink.as_ref().map_or(Ok(false), |sink| self.touches(&cells, sink))?;
            let to = inside.then(|| cells[0]);
            let (dir, pushed) = (*dir, *pushed);
            self.emit(|_| Happened::Moved { who: entity.clone(), dir, to, pushed, sank });
            arrived
                .insert(entity.id, (inside && !sank).then(|| Entity { cells, ..entity.clone() }));
        }
        let mut claims = Vec::new();
        for entity in selected.iter().filter(|_| !motion.survive.is_empty()) {
            let rank = self.ranks(&motion.survive, entity.cells[0])?;
            let now = arrived.get(&entity.id).cloned().unwrap_or_else(|| Some(entity.clone()));
            claims.extend(
                now.map(|it| ((self.game.kinds[it.kind].layer, it.cells[0]), rank, entity, it)),
            );
        }
        claims.sort_by(|a, b| (a.0, &a.1, &a.2.cells).cmp(&(b.0, &b.1, &b.2.cells)));
        for (_, _, before, now) in
            claims.chunk_by(|a, b| a.0 == b.0).flat_map(|rivals| &rivals[1..])
        {
            self.world.take(self.game, before);
            arrived.insert(now.id, None);
            self.emit(|_| Happened::Removed(now.clone()));
        }
        moving().for_each(|mover| self.world.take(self.game, &mover.entity));
        arrived.values().flatten().for_each(|entity| self.world.put(self.game, entity));
        Ok(arrived)
    }
}
