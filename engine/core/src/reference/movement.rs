//! `Move` and `Slide`.

use std::collections::VecDeque;

use foldhash::{HashMap, HashMapExt};
use smallvec::SmallVec;

use super::{Halt, Happened, Machine, Obstacle, Ran};
use crate::game::{Dir, Edge, Entity, Motion};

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

struct Movers {
    all: Vec<Mover>,
    by_id: HashMap<u32, usize>,
}

impl Machine<'_> {
    pub(super) fn travel(&mut self, motion: &Motion) -> Ran {
        let mut selected = self.select(&motion.who)?;
        if !motion.slide {
            return self.move_once(motion, &mut selected).map(drop);
        }
        self.until_settled(&selected.clone(), |this, _| {
            this.memo.clear();
            this.move_once(motion, &mut selected)
        })
    }

    /// Returns whether anything moved, and leaves in `selected` those still on the board.
    fn move_once(&mut self, motion: &Motion, selected: &mut Vec<Entity>) -> Ran<bool> {
        let strength = motion.strength.as_ref().map_or(Ok(i64::MAX), |it| self.eval(it, 0))?;
        let mut movers = Movers { all: Vec::new(), by_id: HashMap::new() };
        for entity in selected.iter() {
            self.tick()?;
            match Dir::unpack(self.eval(&motion.dir, entity.cells[0])?) {
                Dir::STAY => {}
                dir => self.enlist(&mut movers, entity.clone(), dir, false),
            }
        }
        let willing = movers.all.len();
        for (entity, dir) in self.pushes(&movers, motion, strength, |_, _| true) {
            match movers.by_id.get(&entity.id) {
                Some(&index) => movers.all[index].stopped = Some(Obstacle::PushedTwoWays),
                None => self.enlist(&mut movers, entity, dir, true),
            }
        }
        self.settle_contests(&mut movers, motion)?;
        self.settle_blocking(&mut movers, motion, strength)?;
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
        let arrived = self.arrive(&movers, motion)?;
        let now = |entity: Entity| arrived.get(&entity.id).cloned().unwrap_or(Some(entity));
        *selected = std::mem::take(selected).into_iter().filter_map(now).collect();
        Ok(!arrived.is_empty())
    }

    fn enlist(&self, movers: &mut Movers, entity: Entity, dir: Dir, pushed: bool) {
        let targets =
            entity.cells.iter().map(|&cell| self.stage.geometry.step(cell, dir)).collect();
        movers.by_id.insert(entity.id, movers.all.len());
        let layer = self.game.kinds[entity.kind].layer;
        movers.all.push(Mover { entity, layer, dir, pushed, targets, stopped: None });
    }

    /// What the unstopped movers push, and which way, in lines of up to `strength` entities for
    /// which `yields` holds. One with a will of its own is never pushed.
    fn pushes(
        &self,
        movers: &Movers,
        motion: &Motion,
        strength: i64,
        yields: impl Fn(u32, Dir) -> bool,
    ) -> Vec<(Entity, Dir)> {
        let mut pushed = Vec::new();
        let mut seen = foldhash::HashSet::default();
        let can_push = |it: &&Mover| !it.pushed && it.stopped.is_none() && !motion.push.is_empty();
        let pushers = movers.all.iter().filter(can_push);
        let mut queue: VecDeque<_> =
            pushers.map(|it| (it.entity.cells.clone(), it.layer, it.dir, 0)).collect();
        while let Some((cells, layer, dir, line)) = queue.pop_front().filter(|it| it.3 < strength) {
            for cell in cells.iter().filter_map(|&cell| self.stage.geometry.step(cell, dir)) {
                let Some(next) = self.world.entity_at(self.game, layer, cell) else { continue };
                let willing =
                    movers.by_id.get(&next.id).is_some_and(|&index| !movers.all[index].pushed);
                if motion.push.contains(&next.kind)
                    && !willing
                    && yields(next.id, dir)
                    && seen.insert((next.id, dir))
                {
                    queue.push_back((next.cells.clone(), layer, dir, line + 1));
                    pushed.push((next, dir));
                }
            }
        }
        pushed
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
    fn settle_blocking(&mut self, movers: &mut Movers, motion: &Motion, strength: i64) -> Ran {
        let mut behind = vec![SmallVec::<[usize; 2]>::new(); movers.all.len()];
        for index in 0..movers.all.len() {
            let mover = &movers.all[index];
            let mut obstacle = None;
            for &target in &mover.targets {
                let ahead = target
                    .and_then(|cell| self.world.id_at(mover.layer, cell))
                    .filter(|&id| id != mover.entity.id);
                obstacle = obstacle.or(match (target, ahead.map(|id| movers.by_id.get(&id))) {
                    (None, _) => (self.game.edge == Edge::Block).then_some(Obstacle::Edge),
                    (_, None) => None,
                    (Some(cell), Some(None)) => {
                        self.world.entity_at(self.game, mover.layer, cell).map(Obstacle::Entity)
                    }
                    (_, Some(Some(&other))) => {
                        behind[other].push(index);
                        let other = &movers.all[other];
                        (other.dir == mover.dir.reversed())
                            .then(|| Obstacle::HeadOn(other.entity.clone()))
                    }
                });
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
                |id, _| movers.by_id.get(&id).is_some_and(|&it| movers.all[it].stopped.is_none());
            let mut driven = vec![false; movers.all.len()];
            self.pushes(movers, motion, strength, moving)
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
    fn arrive(&mut self, movers: &Movers, motion: &Motion) -> Ran<HashMap<u32, Option<Entity>>> {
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
        moving().for_each(|mover| self.world.take(self.game, &mover.entity));
        arrived.values().flatten().for_each(|entity| self.world.put(self.game, entity));
        Ok(arrived)
    }
}
