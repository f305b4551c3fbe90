//! One round of a `Move` in which entities push, block or race one another.

use std::ops::Range;

use gridwright_core::game::Dir;

use super::grid::Cell;
use super::motion::Travel;
use super::run::Run;
use super::selector::touches;
use super::term::Code;
use super::world::{Body, Id};
use crate::player::{Flow, Interrupt};

/// An entity that wants to move, or is pushed.
#[derive(Clone)]
struct Mover {
    id: Id,
    dir: Dir,
    /// Where its cells would go, among the targets. Those that would be off the board are left out.
    targets: Range<usize>,
    leaves: bool,
    is_pushed: bool,
    is_stopped: bool,
    /// The last link to one that stops if it does.
    behind: Option<u32>,
}

/// An entity that moves along `dir` and pushes on, with so many `before` it in the line.
#[derive(Clone, Copy)]
struct Line {
    id: Id,
    dir: Dir,
    before: i64,
    /// The last line that the same entity joined.
    earlier: Option<u32>,
}

/// What the round knows of an entity.
#[derive(Clone, Copy, Default)]
struct Mark {
    mover: Option<u32>,
    line: Option<u32>,
    /// The next of its label. They form a ring.
    mate: Option<Id>,
    yields: bool,
    is_rival: bool,
    is_gone: bool,
}

/// It is kept from round to round, for its memory.
#[derive(Clone, Default)]
pub struct Jam {
    movers: Vec<Mover>,
    targets: Vec<Cell>,
    lines: Vec<Line>,
    /// A mover, and the link before it.
    links: Vec<(u32, Option<u32>)>,
    /// By id, and the ids that have one.
    marks: Vec<Mark>,
    marked: Vec<Id>,
    news: Vec<u32>,
    /// A spot among the world's tags, and who wants it.
    claims: Vec<(usize, u32)>,
    ranks: Vec<i64>,
    strength: i64,
}

impl Jam {
    /// Tells whether anything moved, and leaves in `selected` those still on the board.
    pub fn move_once(
        &mut self,
        run: &mut Run,
        travel: &Travel,
        selected: &mut Vec<Id>,
    ) -> Flow<bool> {
        self.marked.drain(..).for_each(|id| self.marks[id as usize] = Mark::default());
        self.marks.resize(self.marks.len().max(run.world.bodies.len()), Mark::default());
        self.movers.clear();
        self.targets.clear();
        self.survey(run, travel, selected);
        for &id in selected.iter() {
            match travel.dir.dir(run, run.world.body(id).cell) {
                Dir::STAY => {}
                dir => self.enlist(run, travel, id, dir, false),
            }
        }
        let willing = self.movers.len();
        for index in self.push(run, travel, false) {
            let Line { id, dir, .. } = self.lines[index];
            match self.marks[id as usize].mover {
                Some(mover) => self.movers[mover as usize].is_stopped = true,
                None => self.enlist(run, travel, id, dir, true),
            }
        }
        let is_one_way = self.movers.iter().all(|mover| mover.dir == self.movers[0].dir);
        if travel.survive.is_empty() && !(is_one_way && travel.prefer.is_empty()) {
            self.settle_contests(run, travel);
        }
        self.settle_blocking(run, travel, willing < self.movers.len());
        run.tick(selected.len() + self.movers.len());
        let is_held = || self.movers[..willing].iter().any(|mover| mover.is_stopped);
        if travel.must && (willing == 0 || willing < selected.len() || is_held()) {
            return run.halted(Interrupt::Refused);
        }
        run.flow()?;
        self.arrive(run, travel, selected)
    }

    /// Roughly, with what goes with each mover.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.marks[..]) + 2 * size_of::<Mover>() * self.movers.capacity()
    }

    fn mark(&mut self, id: Id) -> &mut Mark {
        self.marked.push(id);
        &mut self.marks[id as usize]
    }

    /// Reads what the step's formulas say of the board, before anything moves.
    fn survey(&mut self, run: &mut Run, travel: &Travel, selected: &[Id]) {
        self.strength = travel.strength.at(run, 0);
        travel.block.iter().for_each(|block| block.prove(run));
        if let Some(yielding) = &travel.yielding {
            run.with_list(|run, ids| {
                yielding.select(run, ids);
                ids.iter().for_each(|&id| self.mark(id).yields = true);
            });
        }
        if !travel.survive.is_empty() {
            selected.iter().for_each(|&id| self.mark(id).is_rival = true);
        }
        let Some((label, kinds)) = &travel.together else { return };
        let ids = kinds.iter().flat_map(|&kind| &run.world.members[kind]);
        let mut labelled = Vec::from_iter(ids.map(|&id| (0, id)));
        labelled.iter_mut().for_each(|(own, id)| *own = label.at(run, run.world.body(*id).cell));
        labelled.retain(|&(label, _)| label != 0);
        labelled.sort_unstable();
        for body in labelled.chunk_by(|a, b| a.0 == b.0) {
            for (&(_, own), &(_, next)) in body.iter().zip(body.iter().cycle().skip(1)) {
                self.mark(own).mate = Some(next);
            }
        }
    }

    #[inline]
    fn yields(&self, run: &Run, travel: &Travel, id: Id) -> bool {
        travel.pushes[usize::from(run.world.body(id).kind)]
            && (travel.yielding.is_none() || self.marks[id as usize].yields)
    }

    /// Adds where an entity's cells would go. Tells whether one would leave the board, and whether
    /// a wall or `block` keeps it from even trying.
    #[inline]
    fn aim(&mut self, run: &mut Run, travel: &Travel, id: Id, dir: Dir) -> (bool, bool) {
        let (&Body { cell: first, shape, .. }, mut leaves, mut is_barred) =
            (run.world.body(id), false, false);
        for index in 0..run.world.shapes[shape as usize].len() {
            let cell = first + run.world.shapes[shape as usize][index];
            is_barred |= run.is_walled(cell, dir);
            match run.world.grid.step(cell, dir) {
                None => leaves = true,
                Some(next) => {
                    is_barred |= travel.block.as_ref().is_some_and(|it| it.code.holds(run, next));
                    self.targets.push(next);
                }
            }
        }
        (leaves, is_barred)
    }

    #[inline]
    fn enlist(&mut self, run: &mut Run, travel: &Travel, id: Id, dir: Dir, is_pushed: bool) {
        let first = self.targets.len();
        let (leaves, is_stopped) = self.aim(run, travel, id, dir);
        self.mark(id).mover = Some(self.movers.len() as u32);
        let targets = first..self.targets.len();
        self.movers.push(Mover { id, dir, targets, leaves, is_pushed, is_stopped, behind: None });
    }

    /// The layers on which one on `layer` can meet others.
    fn layers(run: &Run, travel: &Travel, layer: u8) -> Range<u8> {
        if travel.across { 0..run.stage.game.layers as u8 } else { layer..layer + 1 }
    }

    /// Finds what the unstopped push or take along, if need be only among those `still_moving`.
    /// Returns their lines. One with a will of its own is never pushed.
    fn push(&mut self, run: &mut Run, travel: &Travel, still_moving: bool) -> Range<usize> {
        if travel.together.is_none() && !travel.pushes.contains(&true) {
            return 0..0;
        }
        self.lines.clear();
        let pushers = self.movers.iter().filter(|it| !it.is_pushed && !it.is_stopped);
        self.lines.extend(pushers.map(|it| Line {
            id: it.id,
            dir: it.dir,
            before: 0,
            earlier: None,
        }));
        let (willing, first) = (self.lines.len(), self.targets.len());
        (0..willing).for_each(|index| self.take_mates(self.lines[index], still_moving));
        let mut done = 0;
        while let Some(&line) = self.lines.get(done).filter(|it| it.before < self.strength) {
            done += 1;
            let (_, is_barred) = self.aim(run, travel, line.id, line.dir);
            for index in (first..self.targets.len()).filter(|_| !is_barred) {
                for layer in Self::layers(run, travel, run.world.body(line.id).layer) {
                    let Some(id) = run.world.at(layer, self.targets[index]) else { continue };
                    let next = Line { id, before: line.before + 1, ..line };
                    if self.yields(run, travel, id) && self.joins(next, still_moving) {
                        self.take_mates(next, still_moving);
                    }
                }
            }
            self.targets.truncate(first);
        }
        self.lines[willing..].iter().for_each(|line| self.marks[line.id as usize].line = None);
        willing..self.lines.len()
    }

    fn take_mates(&mut self, line: Line, still_moving: bool) {
        let mut id = line.id;
        while let Some(mate) = self.marks[id as usize].mate.filter(|&mate| mate != line.id) {
            id = mate;
            self.joins(Line { id, ..line }, still_moving);
        }
    }

    /// Adds `line`, unless its entity may not be pushed, or already is that way.
    fn joins(&mut self, line: Line, still_moving: bool) -> bool {
        let Mark { mover, line: earlier, .. } = self.marks[line.id as usize];
        let is_allowed = match mover.map(|it| &self.movers[it as usize]) {
            Some(mover) => mover.is_pushed && !(still_moving && mover.is_stopped),
            None => !still_moving,
        };
        let mut joined = std::iter::successors(earlier, |&it| self.lines[it as usize].earlier);
        let is_new = is_allowed && joined.all(|it| self.lines[it as usize].dir != line.dir);
        if is_new {
            self.marks[line.id as usize].line = Some(self.lines.len() as u32);
            self.lines.push(Line { earlier, ..line });
        }
        is_new
    }

    /// Notes the `keys` of an entity and then its cell, which together rank it.
    fn rank(&mut self, run: &mut Run, keys: &[Code], id: Id) {
        let cell = run.world.body(id).cell;
        keys.iter().for_each(|key| self.ranks.push(key.at(run, cell)));
        self.ranks.push(cell.into());
    }

    /// Keeps the claims of those that lose a spot: all who share it, or all but the best ranked.
    fn find_losers(&mut self, rank_width: Option<usize>) {
        self.claims.sort_unstable();
        let mut losers = Vec::new();
        for rivals in self.claims.chunk_by(|a, b| a.0 == b.0).filter(|it| it.len() > 1) {
            let rank = |width: usize, who: u32| &self.ranks[who as usize * width..][..width];
            let winner =
                rank_width.and_then(|width| rivals.iter().min_by_key(|it| rank(width, it.1)));
            losers.extend(rivals.iter().filter(|&it| Some(it) != winner));
        }
        self.claims.clear();
        self.claims.append(&mut losers);
        self.ranks.clear();
    }

    /// Each cell that several want is settled once, before any of them is known to be blocked.
    fn settle_contests(&mut self, run: &mut Run, travel: &Travel) {
        let width = travel.prefer.len() + 1;
        self.claims.clear();
        for index in 0..self.movers.len() {
            let Mover { id, targets, is_stopped, .. } = self.movers[index].clone();
            if is_stopped {
                self.ranks.resize(self.ranks.len() + width, 0);
                continue;
            }
            self.rank(run, &travel.prefer, id);
            let layer = run.world.body(id).layer;
            self.claims.extend(
                self.targets[targets].iter().map(|&it| (run.world.spot(layer, it), index as u32)),
            );
        }
        self.find_losers((width > 1).then_some(width));
        self.claims.iter().for_each(|&(_, loser)| self.movers[loser as usize].is_stopped = true);
    }

    fn follow(&mut self, follower: usize, ahead: u32) {
        let last = self.movers[ahead as usize].behind.replace(self.links.len() as u32);
        self.links.push((follower as u32, last));
    }

    /// Whether a mover is held by what stays. It is linked to the movers that it waits for.
    #[inline]
    fn is_held(&mut self, run: &Run, travel: &Travel, index: usize) -> bool {
        let Mover { id: own, dir, targets, leaves, .. } = self.movers[index].clone();
        let (own_layer, mut is_held) = (run.world.body(own).layer, leaves && !travel.drops);
        for target in targets {
            for layer in Self::layers(run, travel, own_layer) {
                let Some(id) = run.world.at(layer, self.targets[target]) else { continue };
                let Mark { mover, is_rival, .. } = self.marks[id as usize];
                if id == own || is_rival || layer != own_layer && !self.yields(run, travel, id) {
                    continue;
                }
                is_held |= mover.is_none_or(|it| self.movers[it as usize].dir == dir.reversed());
                mover.inspect(|&ahead| self.follow(index, ahead));
            }
        }
        if let Some(mate) = self.marks[own as usize].mate {
            match self.marks[mate as usize].mover.filter(|&it| self.movers[it as usize].dir == dir)
            {
                Some(mate) => self.follow(index, mate),
                None => is_held = true,
            }
        }
        is_held
    }

    fn stop(&mut self, mover: u32) {
        if !std::mem::replace(&mut self.movers[mover as usize].is_stopped, true) {
            self.news.push(mover);
        }
    }

    /// Stops those behind whatever stays, and those that nothing pushes any more, until none is left.
    fn settle_blocking(&mut self, run: &mut Run, travel: &Travel, any_pushed: bool) {
        self.links.clear();
        for index in 0..self.movers.len() {
            if self.is_held(run, travel, index) | self.movers[index].is_stopped {
                self.movers[index].is_stopped = true;
                self.news.push(index as u32);
            }
        }
        while !self.news.is_empty() {
            while let Some(ahead) = self.news.pop() {
                let mut link = self.movers[ahead as usize].behind;
                while let Some((follower, earlier)) = link.map(|it| self.links[it as usize]) {
                    self.stop(follower);
                    link = earlier;
                }
            }
            if any_pushed && run.tick(self.movers.len()) {
                let driven = self.push(run, travel, true);
                self.lines[driven.clone()]
                    .iter()
                    .for_each(|it| self.marks[it.id as usize].line = Some(0));
                for index in 0..self.movers.len() {
                    let Mover { id, is_pushed, .. } = self.movers[index];
                    if self.marks[id as usize].line.take().is_none() && is_pushed {
                        self.stop(index as u32);
                    }
                }
            }
        }
    }

    fn arrive(&mut self, run: &mut Run, travel: &Travel, selected: &mut Vec<Id>) -> Flow<bool> {
        for mover in self.movers.iter().filter(|mover| !mover.is_stopped) {
            let sinks = |sink| touches(run, mover.id, self.targets[mover.targets.start], sink);
            self.marks[mover.id as usize].is_gone =
                mover.leaves || travel.sink.as_ref().is_some_and(sinks);
        }
        let moving = |this: &Self, id: Id| {
            let mover = &this.movers[this.marks[id as usize].mover? as usize];
            (!mover.is_stopped).then_some(mover.targets.start)
        };
        let mut any_died = false;
        if !travel.survive.is_empty() {
            self.claims.clear();
            for (&id, index) in selected.iter().zip(0..) {
                self.rank(run, &travel.survive, id);
                let &Body { cell, layer, .. } = run.world.body(id);
                if !self.marks[id as usize].is_gone {
                    let cell = moving(self, id).map_or(cell, |target| self.targets[target]);
                    self.claims.push((run.world.spot(layer, cell), index));
                }
            }
            self.find_losers(Some(travel.survive.len() + 1));
            for &(_, loser) in &self.claims {
                let id = selected[loser as usize];
                (self.marks[id as usize].is_gone, any_died) = (true, true);
                if moving(self, id).is_none() {
                    run.world.remove(id);
                }
            }
        }
        let movers = self.movers.iter().filter(|mover| !mover.is_stopped);
        movers.clone().for_each(|mover| run.world.lift(mover.id));
        for &Mover { id, ref targets, .. } in movers.clone() {
            match self.marks[id as usize].is_gone {
                true => run.world.discard(id),
                false => run.world.set_down(id, self.targets[targets.start]),
            }
        }
        selected.retain(|&id| !self.marks[id as usize].is_gone);
        run.flow().map(|()| any_died || movers.count() > 0)
    }
}
