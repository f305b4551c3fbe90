//! `Move` and `Slide`, in the stages of the reference engine. A stage that cannot matter is left out.

use std::iter::zip;

use super::number::{Number, width};
use super::steps::Selected;
use super::values::plane_of;
use super::{Lowered, Lowering};
use crate::compiled::logic::{Lit, Logic, ONE, ZERO};
use gridwright_core::game::{Dir, Edge, Motion, Op};

/// Up to this many rounds of pushing or blocking are written out.
const UNROLLED: usize = 3;

/// The entities of a class that may go one way. Lists of planes have their anchors, a plane a group.
#[derive(Clone, Copy, PartialEq)]
struct Group {
    class: usize,
    layer: usize,
    dir: Dir,
}

/// One `Move`.
struct Movement<'m> {
    motion: &'m Motion,
    groups: Vec<Group>,
    /// Those with a will of their own.
    willing: Vec<Lit>,
    strength: Option<Number>,
}

impl Movement<'_> {
    fn of_class<'a>(&'a self, planes: &'a [Lit], class: usize) -> impl Iterator<Item = Lit> {
        let own = zip(&self.groups, planes).filter(move |(group, _)| group.class == class);
        own.map(|(_, &plane)| plane)
    }

    fn is_one_way(&self) -> bool {
        self.groups.iter().all(|group| group.dir == self.groups[0].dir)
    }
}

impl Lowering<'_> {
    pub(super) fn travel(&mut self, motion: &Motion) -> Lowered {
        let selected = self.select(&motion.who)?;
        if !motion.slide {
            return self.move_once(motion, &selected).map(drop);
        }
        let mut ends = !self.stage.geometry.wraps && !motion.dir.grid;
        motion.dir.visit(&mut |part| ends &= !matches!(part.op, Op::Reduce(_)));
        // Where all of a class slide, its anchors are their own mark.
        let everyone = motion.who.only.is_none() && motion.who.at.op == Op::Const(1);
        let mark = self.add_mark(if everyone { &[] } else { &selected });
        self.until_settled(ends, |this| {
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
        let pushed = self.pushed(&movement, &movement.willing, &everywhere)?;
        let enlisted = self.b.pairwise(&movement.willing, &pushed, Logic::or);
        let mut going = enlisted.clone();
        for (index, group) in
            movement.groups.iter().enumerate().filter(|(index, _)| pushed[*index] != ZERO)
        {
            let others = zip(&movement.groups, &pushed)
                .filter(|(other, _)| other.class == group.class && other.dir != group.dir);
            let otherwise = self.b.either(others.map(|(_, &anchors)| anchors));
            going[index] = self.b.and(going[index], !otherwise);
        }
        self.settle_contests(&movement, &mut going)?;
        for (group, going) in movement.groups.iter().zip(&mut going) {
            let opposite = self.reach(&movement, &enlisted, false, |other| {
                other.layer == group.layer && other.dir == group.dir.reversed()
            });
            let head_on = self.touching(group.class, *going, group.dir, opposite);
            let inside = if self.game.edge == Edge::Block { self.inside(group) } else { ONE };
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
            going = if motion.push.is_empty() { movement.willing.clone() } else { going };
        }
        self.arrive(&movement, &going)?;
        let moved = self.b.either(going);
        Ok(self.b.any(moved))
    }

    fn intentions<'m>(&mut self, motion: &'m Motion, selected: &Selected) -> Lowered<Movement<'m>> {
        let strength = motion.strength.as_ref().map(|it| self.number(it, self.live)).transpose()?;
        let care = self.b.union(selected.iter());
        let mut groups = Vec::new();
        let mut willing = Vec::new();
        let pushable = self.classes(&motion.push);
        for (dir, cells) in self.direction(&motion.dir, care)? {
            for (class, declared) in self.schema.classes.iter().enumerate() {
                let own = self.b.and(plane_of(selected, class), cells);
                if own != ZERO || pushable.contains(&class) {
                    groups.push(Group { class, layer: declared.layer, dir });
                    willing.push(own);
                }
            }
        }
        Ok(Movement { motion, groups, willing, strength })
    }

    /// The cells of the entities in `planes` whose groups count, where they are or else `ahead`.
    fn reach(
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

    /// What `pushers` push, among those that are `allowed`.
    fn pushed(
        &mut self,
        movement: &Movement,
        pushers: &[Lit],
        allowed: &[Lit],
    ) -> Lowered<Vec<Lit>> {
        let count = pushers.len();
        // The planes are those pushed so far, then the last of each line.
        let extend = |this: &mut Self, planes: &mut [Lit], strong: Lit| {
            let last = planes[count..2 * count].to_vec();
            for (index, group) in movement.groups.iter().enumerate() {
                let yields = movement.motion.push.contains(&this.schema.classes[group.class].kind);
                let ahead = this.reach(movement, &last, true, |it| {
                    yields && (it.layer, it.dir) == (group.layer, group.dir)
                });
                let met =
                    this.touching(group.class, this.state.anchors[group.class], Dir::STAY, ahead);
                let willing = this.b.either(movement.of_class(&movement.willing, group.class));
                planes[count + index] =
                    this.b.all([met, !willing, !planes[index], allowed[index], strong]);
                planes[index] = this.b.or(planes[index], planes[count + index]);
            }
        };
        let mut planes = [&vec![ZERO; count], pushers].concat();
        let cells = self.stage.geometry.cells() as i128;
        let strength = movement.strength.as_ref();
        match strength.and_then(Number::value) {
            _ if movement.motion.push.is_empty() => {}
            Some(strength) if strength <= UNROLLED as i128 => {
                (0..strength).for_each(|_| extend(self, &mut planes, ONE))
            }
            _ => {
                planes.extend(vec![ZERO; strength.map_or(0, |_| width(0, cells))]);
                planes = self.repeat(planes, |this, mut planes| {
                    let line = Number::unsigned(&planes[2 * count..]);
                    let strong = strength.map_or(ONE, |it| this.b.less(&line, it));
                    let longer = this.b.add(&line, &Number::constant(1));
                    extend(this, &mut planes, strong);
                    zip(&mut planes[2 * count..], 0..).for_each(|(it, at)| *it = longer.digit(at));
                    let last = this.b.either(planes[count..2 * count].to_vec());
                    Ok((planes, this.b.any(last)))
                })?;
            }
        }
        planes.truncate(count);
        Ok(planes)
    }

    fn settle_contests(&mut self, movement: &Movement, going: &mut [Lit]) -> Lowered {
        let Movement { motion, groups, .. } = movement;
        // Between single cells that cross no edge, the directions tell which is first in reading order.
        let by_place =
            !motion.prefer.is_empty() && (self.stage.geometry.wraps || self.has_pieces(movement));
        let care = self.b.either(going.to_vec());
        let ranks = self.ranks(&motion.prefer, care, by_place)?;
        if movement.is_one_way() || self.most_movers(motion) == Some(1) {
            return Ok(());
        }
        let claim = |(group, &anchors): (&Group, _)| self.cover(group.class, anchors, group.dir);
        let claims: Vec<_> = zip(groups, &*going).map(claim).collect();
        for layer in 0..self.game.layers {
            let rivals: Vec<_> =
                (0..groups.len()).rev().filter(|&index| groups[index].layer == layer).collect();
            let mut standing = claims.clone();
            for &rank in &ranks {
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
                let lost = if motion.prefer.is_empty() {
                    contested
                } else {
                    self.b.and(claims[index], !standing[index])
                };
                let losers =
                    self.touching(groups[index].class, going[index], groups[index].dir, lost);
                going[index] = self.b.and(going[index], !losers);
            }
        }
        Ok(())
    }

    fn has_pieces(&self, movement: &Movement) -> bool {
        movement.groups.iter().any(|group| self.schema.classes[group.class].shape.len() > 1)
    }

    /// The most entities that one step can set going, if that is known to be few.
    fn most_movers(&self, motion: &Motion) -> Option<usize> {
        let count = |kinds| {
            self.classes(kinds).into_iter().map(|class| self.population[class]).sum::<usize>()
        };
        let own = if motion.who.only.is_some() { 1 } else { count(&motion.who.kinds) };
        let rigid =
            motion.who.kinds.iter().chain(&motion.push).any(|&kind| self.game.kinds[kind].rigid);
        let pushed = match motion.strength.as_ref().map(|it| it.op) {
            Some(Op::Const(strength)) if !rigid => own.saturating_mul(strength.max(0) as usize),
            _ => count(&motion.push),
        };
        Some(own.saturating_add(pushed)).filter(|&most| most <= UNROLLED)
    }

    fn settle_blocking(&mut self, movement: &Movement, mut going: Vec<Lit>) -> Lowered<Vec<Lit>> {
        let motion = movement.motion;
        // In a line of single cells, a pusher is stopped only by what it pushes.
        let pushers_can_fail =
            !motion.push.is_empty() && (!movement.is_one_way() || self.has_pieces(movement));
        let round = |this: &mut Self, before: &[Lit]| -> Lowered<Vec<Lit>> {
            let mut after = Vec::new();
            for (group, &anchors) in movement.groups.iter().zip(before) {
                let leaving =
                    this.reach(movement, before, false, |other| other.layer == group.layer);
                let ahead = this.cover(group.class, anchors, group.dir);
                let ahead = this.b.and(ahead, !leaving);
                // Apart, so that the scenery is never copied to be joined with a few entities.
                let hits = [false, true].map(|changes| {
                    let occupied = this.occupied(group.layer, |class| class.changes == changes);
                    this.b.and(ahead, occupied)
                });
                let hits = this.b.either(hits);
                let blocked = this.touching(group.class, anchors, group.dir, hits);
                after.push(this.b.and(anchors, !blocked));
            }
            if pushers_can_fail {
                let pushers = this.b.pairwise(&after, &movement.willing, Logic::and);
                let pushed = this.pushed(movement, &pushers, &after)?;
                after = this.b.pairwise(&pushers, &pushed, Logic::or);
            }
            Ok(after)
        };
        let rounds =
            if motion.must && motion.push.is_empty() { Some(1) } else { self.most_movers(motion) };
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

    fn arrive(&mut self, movement: &Movement, going: &[Lit]) -> Lowered {
        let mut staying = going.to_vec();
        if self.game.edge == Edge::Drop {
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
        let before = self.state.cargo.clone();
        for class in self.all_classes() {
            let leaving = self.b.either(movement.of_class(going, class));
            self.remove(class, leaving);
        }
        for (&Group { class, dir, .. }, anchors) in movement.groups.iter().zip(staying) {
            let planes = self.state.cargo[class].iter_mut().chain([&mut self.state.anchors[class]]);
            for (plane, &old) in planes.zip(before[class].iter().chain([&ONE])) {
                let carried = self.b.and(old, anchors);
                let arrived = self.b.shift(carried, dir);
                *plane = self.b.or(*plane, arrived);
            }
        }
        Ok(())
    }
}
