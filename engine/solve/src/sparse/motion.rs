//! `Move` and `Slide`. Movers that cannot hinder one another take a shortcut, and go one by one.

use gridwright_core::game::{Dir, Edge, Expr, Motion, Stacking, VarId};
use gridwright_core::semantics::{self, Id, Runtime};

use super::arithmetic::LONGEST;
use super::formulas::{Compiler, Role};
use super::run::Run;
use super::selector::Selector;
use super::steps::{Act, act};
use super::term::Term;
use super::world::{Body, Source};
use crate::player::Flow;

struct CompiledMove {
    step: Motion<Term, Selector>,
    /// Entities fall off some edge.
    drops: bool,
    /// Neither `strength` nor `block` can fault.
    is_safe: bool,
    /// Whether a lone mover, and whether each of several, can be taken all the way at once.
    has_lone_shortcut: bool,
    has_group_shortcut: bool,
    followers: Vec<VarId>,
}

impl<'a> Compiler<'a> {
    pub fn motion(&mut self, motion: &'a Motion) -> Act {
        let (game, own) = (&*self.stage.game, &motion.who.kinds);
        // Movers can be held up by whatever they meet.
        for kind in motion.kinds() {
            let met = if motion.across {
                (0..game.kinds.len()).collect()
            } else {
                game.kinds_beside(kind)
            };
            self.used.extend(met.into_iter().map(|it| it as Source));
        }
        let optional = |expr: &'a Option<Expr>| expr.as_ref().map(|it| self.term(it));
        let [block, sink, strength, together] =
            [&motion.block, &motion.sink, &motion.strength, &motion.together].map(optional);
        let dir = self.term(&motion.dir);
        let is_steady = !dir.reads_any(own)
            && [&block, &sink, &strength].into_iter().flatten().all(|it| !it.reads_any(own));
        let is_plain = together.is_none()
            && motion.survive.is_empty()
            && motion.prefer.is_empty()
            && motion.push.each_at.is_empty()
            && motion.name.is_none()
            && !motion.across;
        let is_parallel = !dir.is_grid
            && !self.stage.geometry.wraps()
            && motion.push.kinds.is_empty()
            && own.iter().all(|&kind| !game.kinds[kind].rigid)
            && sink.as_ref().is_none_or(|sink| sink.is_safe);
        let compiled = CompiledMove {
            drops: game.edges.contains(&Edge::Drop),
            is_safe: block.iter().chain(&strength).all(|it| it.is_safe),
            has_lone_shortcut: is_plain && (is_steady || !motion.slide),
            has_group_shortcut: is_plain && is_steady && is_parallel,
            followers: self.followers.clone(),
            step: Motion {
                who: self.selector(&motion.who),
                push: self.selector(&motion.push),
                survive: self.preferences(&motion.survive),
                prefer: self.preferences(&motion.prefer),
                dir,
                block,
                together,
                strength,
                sink,
                across: motion.across,
                must: motion.must,
                slide: motion.slide,
                name: motion.name,
            },
        };
        self.walls();
        motion.name.inspect(|&var| self.declare(var, Role::Grid(LONGEST)));
        let lone = compiled.step.who.whole_kind();
        let lone = lone.filter(|&kind| compiled.has_lone_shortcut && !game.kinds[kind].rigid);
        act(move |run| {
            if let Some(&[only]) = lone.map(|kind| &run.world.members[kind][..]) {
                compiled.check_options(run);
                if let Some(moved) = compiled.move_alone(run, only) {
                    return if moved || !compiled.step.must { Ok(()) } else { Err(run.refusal()) };
                }
            }
            run.with_list(|run, selected| compiled.run(run, selected))
        })
    }

    pub fn stacking(&mut self, step: &'a Stacking) -> Act {
        let [block, reverse] =
            [&step.block, &step.reverse].map(|it| it.as_ref().map(|it| self.term(it)));
        let (who, dirs) =
            (self.selector(&step.who), step.dirs.iter().map(|it| self.term(it)).collect());
        let step =
            Stacking { who, levels: step.levels.clone(), dirs, block, reverse, must: step.must };
        self.walls();
        act(move |run| semantics::restack(run, &step))
    }
}

impl CompiledMove {
    #[inline]
    fn run(&self, run: &mut Run, selected: &mut Vec<Id>) -> Flow {
        self.step.who.select(run, selected);
        let all_moved = match selected[..] {
            [id] if self.has_lone_shortcut && run.world.body(id).shape == 0 => {
                self.check_options(run);
                self.move_alone(run, id)
            }
            [first, ..] if self.has_group_shortcut => {
                self.check_options(run);
                let dir = self.step.dir.code.dir(run, run.world.body(first).cell);
                // The movers in front go first.
                let flip = if dir > Dir::STAY { u32::MAX } else { 0 };
                selected.sort_unstable_by_key(|&id| run.world.body(id).cell ^ flip);
                let moved = selected.iter().filter(|&&id| self.move_alone(run, id) == Some(true));
                Some(moved.count() == selected.len())
            }
            _ => None,
        };
        match all_moved {
            Some(false) if self.step.must => Err(run.refusal()),
            Some(_) => Ok(()),
            None => self.resolve(run, selected),
        }
    }

    /// Meets the faults of `strength` and `block` that a shortcut would pass by.
    #[inline]
    fn check_options(&self, run: &mut Run) {
        if !self.is_safe {
            self.step.strength.iter().for_each(|strength| _ = strength.code.at(run, 0));
            self.step.block.iter().for_each(|block| block.check_everywhere(run));
        }
    }

    /// Takes an entity of one cell as far as it goes, and tells whether it moved. If it meets
    /// something that it could push, it is left where it was and the answer is `None`.
    #[inline]
    fn move_alone(&self, run: &mut Run, id: Id) -> Option<bool> {
        let Motion { block, sink, push, .. } = &self.step;
        let (&Body { mut cell, layer, .. }, grid) = (run.world.body(id), run.world.grid);
        let (mut steps, mut is_gone) = (0, false);
        let mut dir = self.step.dir.code.dir(run, cell);
        while !is_gone && (steps == 0 || self.step.slide) {
            if steps > 0 && self.step.dir.is_grid {
                dir = self.step.dir.code.dir(run, cell);
            }
            if dir == Dir::STAY || run.is_walled(cell, dir) {
                break;
            }
            let Some(next) = grid.step(cell, dir) else {
                is_gone = self.drops && !run.stage.is_fenced(cell as usize, dir);
                break;
            };
            if block.as_ref().is_some_and(|block| block.code.holds(run, next)) {
                break;
            }
            match run.world.tags[run.world.spot(layer, next)] {
                tag if tag == 0 || run.world.at(layer, next) == Some(id) => {}
                tag if push.written.kinds.iter().any(|kind| kind + 1 == tag.into()) => return None,
                _ => break,
            }
            (cell, steps) = (next, steps + 1);
            is_gone = sink.as_ref().is_some_and(|sink| sink.code.holds(run, cell));
            // The direction depends only on the cell, so a path longer than the board is a cycle.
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
    fn resolve(&self, run: &mut Run, selected: &mut Vec<Id>) -> Flow {
        let mut lists = run.cache.collisions.take().unwrap_or_default();
        let outcome = semantics::move_all(run, &self.step, selected, &self.followers, &mut lists);
        run.cache.collisions = Some(lists);
        outcome
    }
}
