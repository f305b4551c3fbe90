//! What a `Move` sets going besides those that it selects.

use std::iter::zip;

use super::movement::{Movement, UNROLLED};
use super::number::{Number, width};
use super::steps::Selected;
use super::values::plane_of;
use super::{Lowered, Lowering};
use crate::compiled::logic::{Lit, Logic, ONE, ZERO};
use gridwright_core::game::{Dir, Expr, KindId, Motion};

impl Lowering<'_> {
    pub(super) fn everyone(&self, kinds: &[KindId]) -> Selected {
        self.classes(kinds).into_iter().map(|class| (class, self.state.anchors[class])).collect()
    }

    /// The label of `together`, and the entities for which it is not 0.
    pub(super) fn bodies(&mut self, motion: &Motion, label: &Expr) -> Lowered<(Number, Selected)> {
        let mut members = self.everyone(&motion.kinds());
        let cells = self.b.union(&members);
        let care = self.b.and(cells, self.live);
        let label = self.number(label, care)?;
        let has_none = self.b.is(&label, 0);
        members.iter_mut().for_each(|(_, anchors)| *anchors = self.b.and(*anchors, !has_none));
        Ok((label, members))
    }

    /// For each group, those that share a label with one in `planes` that has the same direction.
    pub(super) fn mates(&mut self, movement: &Movement, planes: &[Lit]) -> Lowered<Vec<Lit>> {
        let Some((label, members)) = &movement.bodies else { return Ok(vec![ZERO; planes.len()]) };
        let mut mates = Vec::new();
        for alike in movement.groups.chunk_by(|a, b| a.dir == b.dir) {
            let members: Vec<_> =
                alike.iter().map(|group| plane_of(members, group.class)).collect();
            let seeds = self.b.pairwise(&planes[mates.len()..], &members, Logic::and);
            let seeds = self.b.either(seeds);
            let same = self.same_label(label, seeds)?;
            mates.extend(members.into_iter().map(|anchors| self.b.and(anchors, same)));
        }
        Ok(mates)
    }

    /// What `pushers` push or take along, among those that are `allowed`.
    pub(super) fn pushed(
        &mut self,
        movement: &Movement,
        pushers: &[Lit],
        allowed: &[Lit],
    ) -> Lowered<Vec<Lit>> {
        let count = pushers.len();
        let Movement { motion, groups, .. } = movement;
        let mut open = Vec::new();
        for (group, &allowed) in zip(groups, allowed) {
            let willing = self.b.either(movement.of_class(&movement.willing, group.class));
            open.push(self.b.and(!willing, allowed));
        }
        // The planes are those pushed so far, then the last of each line.
        let extend = |this: &mut Self, planes: &mut [Lit], strong: Lit| -> Lowered {
            let last = this.b.pairwise(&planes[count..2 * count], &movement.free, Logic::and);
            let mut front = Vec::new();
            for (index, group) in groups.iter().enumerate() {
                this.check_size()?;
                let yielding = plane_of(&movement.yielding, group.class);
                let ahead = this.reach(movement, &last, true, |it| {
                    yielding != ZERO
                        && it.dir == group.dir
                        && (motion.across || it.layer == group.layer)
                });
                let met = this.touching(group.class, yielding, Dir::STAY, ahead);
                front.push(this.b.all([met, open[index], !planes[index], strong]));
            }
            for (index, mates) in this.mates(movement, &front)?.into_iter().enumerate() {
                let mates = this.b.all([mates, open[index], !planes[index]]);
                planes[count + index] = this.b.or(front[index], mates);
                planes[index] = this.b.or(planes[index], planes[count + index]);
            }
            Ok(())
        };
        let mates = self.mates(movement, pushers)?;
        let mates = self.b.pairwise(&mates, &open, Logic::and);
        let mut planes = [mates.clone(), self.b.pairwise(pushers, &mates, Logic::or)].concat();
        let cells = self.stage.geometry.cells() as i128;
        let strength = movement.strength.as_ref();
        match strength.and_then(Number::value) {
            _ if motion.push.kinds.is_empty() => {}
            Some(strength) if strength <= UNROLLED as i128 => {
                (0..strength).try_for_each(|_| extend(self, &mut planes, ONE))?
            }
            _ => {
                planes.extend(vec![ZERO; strength.map_or(0, |_| width(0, cells))]);
                planes = self.repeat(planes, |this, mut planes| {
                    let line = Number::unsigned(&planes[2 * count..]);
                    let strong = strength.map_or(ONE, |it| this.b.less(&line, it));
                    let longer = this.b.add(&line, &Number::constant(1));
                    extend(this, &mut planes, strong)?;
                    zip(&mut planes[2 * count..], 0..).for_each(|(it, at)| *it = longer.digit(at));
                    let last = this.b.either(planes[count..2 * count].to_vec());
                    Ok((planes, this.b.any(last)))
                })?;
            }
        }
        planes.truncate(count);
        Ok(planes)
    }
}
