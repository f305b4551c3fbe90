//! `Move` and `Slide`. Movers that cannot hinder one another go one by one; the rest are a [`Jam`].

use gridwright_core::game::{Dir, Edge, Expr, KindId, Motion, VarId};

use super::formulas::Compiler;
use super::jam::Jam;
use super::repeats::{places, until_settled};
use super::run::Run;
use super::selector::Selector;
use super::steps::{Act, act};
use super::term::{Code, Term};
use super::world::{Body, Id};
use crate::player::{Flow, Interrupt};

pub struct Travel {
    who: Selector,
    pub dir: Code,
    /// By kind, whether it can be pushed; and which of those, if not all.
    pub pushes: Vec<bool>,
    pub yielding: Option<Selector>,
    pub across: bool,
    pub block: Option<Term>,
    /// The label, and the kinds that have one.
    pub together: Option<(Code, Vec<KindId>)>,
    pub survive: Vec<Code>,
    pub strength: Code,
    pub prefer: Vec<Code>,
    pub sink: Option<Code>,
    pub must: bool,
    slide: bool,
    pub drops: bool,
    /// Neither `strength` nor `block` can fault.
    is_proven: bool,
    /// The direction is the same on every cell.
    is_straight: bool,
    /// Whether one mover, and whether several, can each be taken all the way at once.
    glides: [bool; 2],
    followers: Vec<VarId>,
}

impl<'a> Compiler<'a> {
    pub fn motion(&mut self, motion: &'a Motion) -> Act {
        let game = &*self.stage.game;
        let mut optional = |expr: &'a Option<Expr>| expr.as_ref().map(|it| self.term(it));
        let [block, sink, strength, together] =
            [&motion.block, &motion.sink, &motion.strength, &motion.together].map(&mut optional);
        let dir = self.term(&motion.dir);
        let is_steady = !dir.reads_any(&motion.who.kinds)
            && [&block, &sink, &strength]
                .into_iter()
                .flatten()
                .all(|it| !it.reads_any(&motion.who.kinds));
        let is_plain = together.is_none()
            && motion.survive.is_empty()
            && motion.prefer.is_empty()
            && motion.push.each_at.is_empty()
            && !motion.across;
        let is_convoy = !dir.is_grid
            && !self.stage.geometry.wraps
            && motion.push.kinds.is_empty()
            && motion.who.kinds.iter().all(|&kind| !game.kinds[kind].rigid)
            && sink.as_ref().is_none_or(|sink| sink.is_safe);
        let is_proven = [&block, &strength].into_iter().flatten().all(|it| it.is_safe);
        let travel = Travel {
            who: self.selector(&motion.who),
            is_proven,
            is_straight: !dir.is_grid,
            dir: dir.code,
            pushes: (0..game.kinds.len()).map(|kind| motion.push.kinds.contains(&kind)).collect(),
            yielding: (!motion.push.each_at.is_empty()).then(|| self.selector(&motion.push)),
            across: motion.across,
            block,
            together: together.map(|label| (label.code, motion.kinds())),
            survive: self.ranks(&motion.survive),
            strength: strength.map_or(Code::constant(i64::MAX), |it| it.code),
            prefer: self.ranks(&motion.prefer),
            sink: sink.map(|it| it.code),
            must: motion.must,
            slide: motion.slide,
            drops: game.edge == Edge::Drop,
            glides: [is_plain && (is_steady || !motion.slide), is_plain && is_steady && is_convoy],
            followers: self.followers.clone(),
        };
        let lone = travel.who.whole_kind().filter(|&it| travel.glides[0] && !game.kinds[it].rigid);
        act(move |run| {
            if let Some(&[only]) = lone.map(|kind| &run.world.members[kind][..]) {
                travel.prove(run);
                if let Some(moved) = travel.glide(run, only) {
                    return if moved || !travel.must {
                        Ok(())
                    } else {
                        run.halted(Interrupt::Refused)
                    };
                }
            }
            run.with_list(|run, selected| travel.run(run, selected))
        })
    }
}

impl Travel {
    #[inline]
    fn run(&self, run: &mut Run, selected: &mut Vec<Id>) -> Flow {
        self.who.select(run, selected);
        let all_moved = match selected[..] {
            [id] if self.glides[0] && run.world.body(id).shape == 0 => {
                self.prove(run);
                self.glide(run, id)
            }
            [first, ..] if self.glides[1] => {
                self.prove(run);
                let dir = self.dir.dir(run, run.world.body(first).cell);
                // Those in front go first.
                let flip = if dir > Dir::STAY { u32::MAX } else { 0 };
                selected.sort_unstable_by_key(|&id| run.world.body(id).cell ^ flip);
                Some(
                    selected
                        .iter()
                        .fold(true, |all, &id| all & (self.glide(run, id) == Some(true))),
                )
            }
            _ => None,
        };
        match all_moved {
            Some(false) if self.must => run.halted(Interrupt::Refused),
            Some(_) => Ok(()),
            None => self.jostle(run, selected),
        }
    }

    #[inline]
    fn prove(&self, run: &mut Run) {
        if !self.is_proven {
            self.strength.at(run, 0);
            self.block.iter().for_each(|block| block.prove(run));
        }
    }

    /// Takes an entity of one cell as far as it goes, and tells whether it moved. If it meets what
    /// it could push, it is left where it was.
    #[inline]
    fn glide(&self, run: &mut Run, id: Id) -> Option<bool> {
        let (&Body { mut cell, layer, .. }, grid) = (run.world.body(id), run.world.grid);
        let (mut steps, mut is_gone) = (0, false);
        let mut dir = self.dir.dir(run, cell);
        while !is_gone && (steps == 0 || self.slide) {
            if steps > 0 && !self.is_straight {
                dir = self.dir.dir(run, cell);
            }
            if dir == Dir::STAY || run.is_walled(cell, dir) {
                break;
            }
            let Some(next) = grid.step(cell, dir) else {
                is_gone = self.drops;
                break;
            };
            if self.block.as_ref().is_some_and(|block| block.code.holds(run, next)) {
                break;
            }
            match run.world.tags[run.world.spot(layer, next)] {
                tag if tag == 0 || run.world.at(layer, next) == Some(id) => {}
                tag if self.pushes[usize::from(tag) - 1] => return None,
                _ => break,
            }
            (cell, steps) = (next, steps + 1);
            is_gone = self.sink.as_ref().is_some_and(|sink| sink.holds(run, cell));
            // Only its cell decides its way, so it has come round.
            if steps > grid.cells() {
                run.fault();
                break;
            }
        }
        run.tick(steps);
        if is_gone {
            run.world.remove(id);
        } else if steps > 0 {
            run.world.carry(id, cell);
        }
        Some(is_gone || steps > 0)
    }

    #[inline(never)]
    fn jostle(&self, run: &mut Run, selected: &mut Vec<Id>) -> Flow {
        let mut jam: Box<Jam> = run.jam.take().unwrap_or_default();
        let mut round = |run: &mut Run, selected: &mut Vec<Id>| jam.move_once(run, self, selected);
        let outcome = match self.slide {
            false => round(run, selected).map(drop),
            true => until_settled(run, selected, round, |run, selected| {
                let body = |&id: &Id| (run.world.body(id).cell, run.world.body(id).layer);
                let mut own = Vec::from_iter(selected.iter().map(body));
                own.sort_unstable();
                (own, places(run, &self.followers))
            }),
        };
        run.jam = Some(jam);
        outcome
    }
}
