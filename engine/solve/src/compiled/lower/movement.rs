//! `Move` and `Slide`, in the stages of the reference engine. A stage that cannot matter is left out.

use std::iter::zip;

use super::number::Number;
use super::steps::Selected;
use super::values::{Offsets, Value, plane_of};
use super::{Lowered, Lowering, Var};
use crate::compiled::logic::{Lit, Logic, ONE, ZERO};
use gridwright_core::game::{Dir, Edge, Motion, Op};

/// Up to this many rounds of pushing or blocking are written out.
pub(super) const UNROLLED: usize = 3;

/// The entities of a class that may go one way. Lists of planes have their anchors, a plane a group.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Group {
    pub class: usize,
    pub layer: usize,
    pub dir: Dir,
}

/// One `Move`.
pub(super) struct Movement<'m> {
    pub motion: &'m Motion,
    selected: &'m Selected,
    pub groups: Vec<Group>,
    /// The selected entities, which move without being pushed.
    pub willing: Vec<Lit>,
    /// The anchors that neither a wall nor `block` stops.
    pub free: Vec<Lit>,
    pub strength: Option<Number>,
    /// The entities that can be pushed.
    pub yielding: Selected,
    /// The label of `together`, and those that have one.
    pub bodies: Option<(Number, Selected)>,
}

impl Movement<'_> {
    pub fn of_class<'a>(&'a self, planes: &'a [Lit], class: usize) -> impl Iterator<Item = Lit> {
        let own = zip(&self.groups, planes).filter(move |(group, _)| group.class == class);
        own.map(|(_, &plane)| plane)
    }

    /// Whether nothing moves but what is selected.
    fn is_alone(&self) -> bool {
        self.motion.push.kinds.is_empty() && self.bodies.is_none()
    }

    fn is_one_way(&self) -> bool {
        self.groups.iter().all(|group| group.dir == self.groups[0].dir)
    }
}

impl Lowering<'_> {
    pub(super) fn motion(&mut self, motion: &Motion) -> Lowered {
        let selected = self.select(&motion.who)?;
        if !motion.slide {
            return self.move_once(motion, &selected).map(drop);
        } else if motion.name.is_some() {
            return Err("a `Slide` has a `name`".into());
        }
        let mut ends = !self.stage.geometry.wraps() && !motion.dir.grid;
        motion.dir.visit(&mut |part| ends &= !matches!(part.op, Op::Reduce(_)));
        // Where all of a class slide, its anchors are their own mark.
        let everyone = motion.who.only.is_none()
            && motion.who.at.op == Op::Const(1)
            && motion.who.each_at.is_empty();
        let mark = self.add_mark(if everyone { &[] } else { &selected });
        self.until_settled(ends, &[], |this| {
            let mut sliding = selected.clone();
            for (class, anchors) in &mut sliding {
                let marked =
                    if everyone { this.state.anchors[*class] } else { *this.mark(*class, mark) };
                *anchors = this.b.and(marked, this.live);
            }
            this.move_once(motion, &sliding)
        })?;
        self.drop_marks(mark);
        Ok(())
    }

    /// Returns whether anything moved.
    fn move_once(&mut self, motion: &Motion, selected: &Selected) -> Lowered<Lit> {
        let movement = self.intentions(motion, selected)?;
        let everywhere = vec![ONE; movement.groups.len()];
        let pushers = self.b.pairwise(&movement.willing, &movement.free, Logic::and);
        let pushed = self.pushed(&movement, &pushers, &everywhere)?;
        let enlisted = self.b.pairwise(&movement.willing, &pushed, Logic::or);
        let mut going = self.b.pairwise(&enlisted, &movement.free, Logic::and);
        for (index, group) in
            movement.groups.iter().enumerate().filter(|(index, _)| pushed[*index] != ZERO)
        {
            let others = zip(&movement.groups, &pushed)
                .filter(|(other, _)| other.class == group.class && other.dir != group.dir);
            let otherwise = self.b.either(others.map(|(_, &anchors)| anchors));
            going[index] = self.b.and(going[index], !otherwise);
        }
        let passes = !motion.survive.is_empty();
        if !passes {
            self.settle_contests(&movement, &mut going)?;
        }
        let yields = |group: &Group| {
            if motion.across { plane_of(&movement.yielding, group.class) } else { ZERO }
        };
        let met_across = self.b.pairwise(
            &enlisted,
            &Vec::from_iter(movement.groups.iter().map(yields)),
            Logic::and,
        );
        for (group, going) in movement.groups.iter().zip(&mut going) {
            let opposes = |other: &Group| !passes && other.dir == group.dir.reversed();
            let opposite = [
                self.reach(&movement, &enlisted, false, |it| {
                    opposes(it) && it.layer == group.layer
                }),
                self.reach(&movement, &met_across, false, opposes),
            ];
            let opposite = self.b.either(opposite);
            let head_on = self.touching(group.class, *going, group.dir, opposite);
            let is_open = self.game.edges[0] == Edge::Drop || self.stage.geometry.wraps();
            let inside = if is_open { ONE } else { self.inside(group) };
            *going = self.b.all([*going, inside, !head_on]);
        }
        going = self.settle_blocking(&movement, going)?;
        if motion.must {
            let some = self.b.union(selected.iter());
            let some = self.b.any(some);
            self.require(some);
            for &(class, anchors) in selected {
                let goes = self.b.either(movement.of_class(&going, class));
                let stays = self.b.meet(anchors, !goes);
                self.require(!stays);
            }
            // A legal move stops no one, so what it does need not wait for the check.
            going = if movement.is_alone() { movement.willing.clone() } else { going };
        }
        let mark = motion.name.map(|_| self.mark_ways(&movement, &going));
        self.arrive(&movement, &going)?;
        if let Some((var, (first, dirs))) = motion.name.zip(mark) {
            self.vars[var] = Var::Value(Value::Direction(self.marked_ways(first, &dirs)?));
        }
        let moved = self.b.either(going);
        Ok(self.b.any(moved))
    }

    /// Marks those that go, with a mark for each direction. Returns the first mark, and the directions.
    fn mark_ways(&mut self, movement: &Movement, going: &[Lit]) -> (usize, Vec<Dir>) {
        let (first, mut dirs) =
            (self.marks, Vec::from_iter(movement.groups.iter().map(|it| it.dir)));
        dirs.dedup();
        for &dir in &dirs {
            let own = zip(&movement.groups, going).filter(|(group, _)| group.dir == dir);
            self.add_mark(&Vec::from_iter(own.map(|(group, &anchors)| (group.class, anchors))));
        }
        (first, dirs)
    }

    /// Each of `dirs` with the cells of those that went that way. On one cell, the last kind counts.
    fn marked_ways(&mut self, first: usize, dirs: &[Dir]) -> Lowered<Offsets> {
        let (mut classes, mut ways, mut taken) = (self.all_classes(), Offsets::new(), ZERO);
        classes.sort_by_key(|&class| std::cmp::Reverse(self.schema.classes[class].kind));
        for class in classes {
            let earlier = taken;
            for (mark, &dir) in (first..).zip(dirs) {
                let cells = self.cells_of(&[class], |this, class| *this.mark(class, mark));
                ways.push((dir, self.b.and(cells, !earlier)));
                taken = self.b.or(taken, cells);
            }
        }
        self.drop_marks(first);
        self.b.ways(ways)
    }

    fn intentions<'m>(
        &mut self,
        motion: &'m Motion,
        selected: &'m Selected,
    ) -> Lowered<Movement<'m>> {
        let strength = motion.strength.as_ref().map(|it| self.number(it, self.live)).transpose()?;
        let blocked = motion.block.as_ref().map_or(Ok(ZERO), |it| self.flag(it, self.live))?;
        let yielding = match motion.push.each_at[..] {
            [] => self.everyone(&motion.push.kinds),
            _ => self.select(&motion.push)?,
        };
        let bodies = motion.together.as_ref().map(|it| self.bodies(motion, it)).transpose()?;
        let care = self.b.union(selected.iter());
        let (mut groups, mut willing, mut free) = (Vec::new(), Vec::new(), Vec::new());
        let driven = self.classes(&if bodies.is_some() {
            motion.kinds()
        } else {
            motion.push.kinds.clone()
        });
        for (dir, cells) in self.direction(&motion.dir, care)? {
            for (class, declared) in self.schema.classes.iter().enumerate() {
                let own = self.b.and(plane_of(selected, class), cells);
                if own != ZERO || driven.contains(&class) {
                    groups.push(Group { class, layer: declared.layer, dir });
                    willing.push(own);
                    let walled = self.touching(class, ONE, Dir::STAY, self.walled(dir));
                    let barred = self.touching(class, ONE, dir, blocked);
                    free.push(!self.b.or(walled, barred));
                }
            }
        }
        Ok(Movement { motion, selected, groups, willing, free, strength, yielding, bodies })
    }

    /// The cells of the entities in `planes` whose groups count, where they are or else `ahead`.
    pub(super) fn reach(
        &mut self,
        movement: &Movement,
        planes: &[Lit],
        ahead: bool,
        counts: impl Fn(&Group) -> bool,
    ) -> Lit {
        let counted = zip(&movement.groups, planes).filter(|(group, _)| counts(group));
        counted.fold(ZERO, |cells, (group, &anchors)| {
            let own = self.cover(group.class, anchors, if ahead { group.dir } else { Dir::STAY });
            self.b.or(cells, own)
        })
    }

    /// The anchors from which a group stays on the board.
    fn inside(&mut self, group: &Group) -> Lit {
        let shape = self.schema.classes[group.class].shape.iter();
        let fits: Vec<_> =
            shape.map(|&it| self.b.shift(ONE, (it + group.dir).reversed())).collect();
        self.b.all(fits)
    }

    fn settle_contests(&mut self, movement: &Movement, going: &mut [Lit]) -> Lowered {
        let Movement { motion, groups, .. } = movement;
        // Between single cells that cross no edge, the directions tell which is first in reading order.
        let by_place =
            !motion.prefer.is_empty() && (self.stage.geometry.wraps() || self.has_pieces(movement));
        let care = self.b.either(going.to_vec());
        let ranks = self.ranks(&motion.prefer, care, by_place)?;
        if movement.is_one_way() || self.most_movers(motion) == Some(1) {
            return Ok(());
        }
        self.contest(groups, going, &ranks, !motion.prefer.is_empty());
        Ok(())
    }

    /// Of those in `going` that want one cell, keeps the one with the least `ranks`, or none.
    fn contest(&mut self, groups: &[Group], going: &mut [Lit], ranks: &[Lit], has_winner: bool) {
        let claim = |(group, &anchors): (&Group, _)| self.cover(group.class, anchors, group.dir);
        let claims: Vec<_> = zip(groups, &*going).map(claim).collect();
        for layer in 0..self.game.layers {
            let rivals: Vec<_> =
                (0..groups.len()).rev().filter(|&index| groups[index].layer == layer).collect();
            let mut standing = claims.clone();
            for &rank in ranks {
                let worse = rivals.iter().map(|&index| {
                    let anchors = self.b.and(going[index], rank);
                    self.cover(groups[index].class, anchors, groups[index].dir)
                });
                let worse: Vec<_> = worse.collect();
                let better =
                    zip(&rivals, &worse).map(|(&it, &worse)| self.b.and(standing[it], !worse));
                let better: Vec<_> = better.collect();
                let better = self.b.either(better);
                for (&index, worse) in rivals.iter().zip(worse) {
                    let beaten = self.b.and(worse, better);
                    standing[index] = self.b.and(standing[index], !beaten);
                }
            }
            let (mut claimed, mut contested) = (ZERO, ZERO);
            for &index in &rivals {
                let late = self.b.and(standing[index], claimed);
                claimed = self.b.or(claimed, standing[index]);
                contested = self.b.or(contested, late);
                standing[index] = self.b.and(standing[index], !late);
            }
            for &index in &rivals {
                let lost = if has_winner {
                    self.b.and(claims[index], !standing[index])
                } else {
                    contested
                };
                let losers =
                    self.touching(groups[index].class, going[index], groups[index].dir, lost);
                going[index] = self.b.and(going[index], !losers);
            }
        }
    }

    fn has_pieces(&self, movement: &Movement) -> bool {
        movement.groups.iter().any(|group| self.schema.classes[group.class].shape.len() > 1)
    }

    /// The most entities that one step can set going, if that is known to be few.
    fn most_movers(&self, motion: &Motion) -> Option<usize> {
        if motion.across || motion.together.is_some() {
            return None;
        }
        let count = |kinds| {
            self.classes(kinds).into_iter().map(|class| self.population[class]).sum::<usize>()
        };
        let own = if motion.who.only.is_some() { 1 } else { count(&motion.who.kinds) };
        let rigid = motion
            .who
            .kinds
            .iter()
            .chain(&motion.push.kinds)
            .any(|&kind| self.game.kinds[kind].rigid);
        let pushed = match motion.strength.as_ref().map(|it| it.op) {
            Some(Op::Const(strength)) if !rigid => own.saturating_mul(strength.max(0) as usize),
            _ => count(&motion.push.kinds),
        };
        Some(own.saturating_add(pushed)).filter(|&most| most <= UNROLLED)
    }

    fn settle_blocking(&mut self, movement: &Movement, mut going: Vec<Lit>) -> Lowered<Vec<Lit>> {
        let motion = movement.motion;
        // In a line of single cells, a pusher is stopped only by what it pushes.
        let pushers_can_fail = !movement.is_alone()
            && (!movement.is_one_way()
                || self.has_pieces(movement)
                || motion.across
                || movement.bodies.is_some());
        let round = |this: &mut Self, before: &[Lit]| -> Lowered<Vec<Lit>> {
            let (mut after, mut unmoved) = (Vec::new(), ZERO);
            for &(class, anchors) in movement.yielding.iter().filter(|_| motion.across) {
                let goes = this.b.either(movement.of_class(before, class));
                let stays = this.b.and(anchors, !goes);
                let cells = this.cover(class, stays, Dir::STAY);
                unmoved = this.b.or(unmoved, cells);
            }
            for (group, &anchors) in movement.groups.iter().zip(before) {
                this.check_size()?;
                let leaving = match motion.survive[..] {
                    [] => this.reach(movement, before, false, |other| other.layer == group.layer),
                    _ => {
                        let classes = &this.schema.classes;
                        this.b.union(
                            movement
                                .selected
                                .iter()
                                .filter(|&&(it, _)| classes[it].layer == group.layer),
                        )
                    }
                };
                let ahead = this.cover(group.class, anchors, group.dir);
                let across = this.b.and(ahead, unmoved);
                let ahead = this.b.and(ahead, !leaving);
                // Apart, so that the scenery is never copied to be joined with a few entities.
                let hits = [false, true].map(|changes| {
                    let occupied = this.occupied(group.layer, |class| class.changes == changes);
                    this.b.and(ahead, occupied)
                });
                let hits = this.b.either(hits.into_iter().chain([across]));
                let blocked = this.touching(group.class, anchors, group.dir, hits);
                after.push(this.b.and(anchors, !blocked));
            }
            let held_back = this.mates(movement, &Vec::from_iter(after.iter().map(|&it| !it)))?;
            after =
                this.b.pairwise(&after, &held_back, |logic, going, held| logic.and(going, !held));
            if pushers_can_fail {
                let pushers = this.b.pairwise(&after, &movement.willing, Logic::and);
                let pushed = this.pushed(movement, &pushers, &after)?;
                after = this.b.pairwise(&pushers, &pushed, Logic::or);
            }
            Ok(after)
        };
        let rounds =
            if motion.must && movement.is_alone() { Some(1) } else { self.most_movers(motion) };
        let Some(rounds) = rounds else {
            return self.repeat(going, |this, before| {
                round(this, &before).map(|after| (after.clone(), this.b.differ(&before, &after)))
            });
        };
        for _ in 0..rounds {
            going = round(self, &going)?;
        }
        Ok(going)
    }

    /// Those of `arriving` that are the best on their new cells. One that stays and is beaten is removed.
    fn survivors(
        &mut self,
        movement: &Movement,
        going: &[Lit],
        mut arriving: Vec<Lit>,
    ) -> Lowered<Vec<Lit>> {
        let care = self.b.union(movement.selected);
        let ranks = self.ranks(&movement.motion.survive, care, true)?;
        let mut groups = movement.groups.clone();
        for &(class, anchors) in movement.selected {
            let goes = self.b.either(movement.of_class(going, class));
            groups.push(Group { class, layer: self.schema.classes[class].layer, dir: Dir::STAY });
            arriving.push(self.b.and(anchors, !goes));
        }
        let mut best = arriving.clone();
        self.contest(&groups, &mut best, &ranks, true);
        for index in going.len()..groups.len() {
            let beaten = self.b.and(arriving[index], !best[index]);
            self.remove(groups[index].class, beaten);
        }
        best.truncate(going.len());
        Ok(best)
    }

    fn arrive(&mut self, movement: &Movement, going: &[Lit]) -> Lowered {
        let mut staying = going.to_vec();
        if self.game.edges[0] == Edge::Drop {
            for (group, anchors) in movement.groups.iter().zip(&mut staying) {
                let inside = self.inside(group);
                *anchors = self.b.and(*anchors, inside);
            }
        }
        if let Some(sink) = &movement.motion.sink {
            let entered = self.reach(movement, &staying, true, |_| true);
            let sinks = self.narrow(entered, sink)?;
            for (group, anchors) in movement.groups.iter().zip(&mut staying) {
                let sunk = self.touching(group.class, *anchors, group.dir, sinks);
                *anchors = self.b.and(*anchors, !sunk);
            }
        }
        if !movement.motion.survive.is_empty() {
            staying = self.survivors(movement, going, staying)?;
        }
        let before = self.state.attached.clone();
        for class in self.all_classes() {
            let leaving = self.b.either(movement.of_class(going, class));
            self.remove(class, leaving);
        }
        for (&Group { class, dir, .. }, anchors) in movement.groups.iter().zip(staying) {
            let planes =
                self.state.attached[class].iter_mut().chain([&mut self.state.anchors[class]]);
            for (plane, &old) in planes.zip(before[class].iter().chain([&ONE])) {
                let carried = self.b.and(old, anchors);
                let arrived = self.b.shift(carried, dir);
                *plane = self.b.or(*plane, arrived);
            }
        }
        Ok(())
    }
}
