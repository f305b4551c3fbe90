//! `Move`, where all go one known way and push nothing, and `Target`, in a known order.

use gridwright_core::game::{Dir, Edge, Motion, Targeting};

use super::steps::{Made, Selected};
use super::{Encoder, Var};
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::solvers::sat::cnf::Num;

impl Encoder<'_> {
    pub(super) fn motion(&mut self, motion: &Motion) {
        let Motion { who, dir, push, block, together, survive, prefer, sink, .. } = motion;
        let has_options = together.is_some()
            || sink.is_some()
            || motion.strength.is_some()
            || motion.name.is_some();
        let has_contests = !survive.is_empty() || !prefer.is_empty() || !push.kinds.is_empty();
        if has_options || has_contests || motion.slide || self.stage.geometry.wraps() || dir.grid {
            return self.cnf.decline("it has only a plain `Move`, with one direction for all");
        }
        if self.game.wall_kinds.is_some() || self.game.edges[0] != self.game.edges[1] {
            return self.cnf.decline("its `Move` needs one kind of edge, and walls that stay");
        }
        let mut movers = self.select(who);
        let is_any = self.cnf.any(movers.iter().map(|it| it.flag));
        let blocked = block.as_ref().map(|block| self.flags(block));
        let dir = match self.guarded(is_any, |this| this.eval(dir, 0)) {
            Num::Const(0) => return self.require((!motion.must).into()),
            Num::Const(dir) => Dir::unpack(dir),
            _ => return self.cnf.decline("the direction of a `Move` depends on what is placed"),
        };
        // Whoever is in front goes first, and frees its cell for the next.
        if dir > Dir::STAY {
            movers.reverse();
        }
        let mut conditions = vec![is_any];
        for Selected { cell, kind, flag } in movers {
            let next = self.stage.geometry.step(cell, dir);
            let is_free = match next {
                _ if self.stage.is_walled(cell, dir) => ZERO,
                None => (self.game.edges[0] == Edge::Drop).into(),
                Some(next) => {
                    let kinds = self.game.kinds_beside(kind).into_iter();
                    let obstacles = kinds.map(|other| self.state.kinds[other][next]);
                    !self.cnf.any(obstacles.chain(blocked.as_ref().map(|cells| cells[next])))
                }
            };
            conditions.push(self.cnf.or(!flag, is_free));
            let goes =
                if motion.must && is_free != ZERO { flag } else { self.cnf.and(flag, is_free) };
            self.carry(kind, cell, next, goes);
        }
        let all_go = if motion.must { self.cnf.all(conditions) } else { ONE };
        self.require(all_go);
    }

    /// Takes the entity of `kind` from `cell` to the `next`, or off the board, where it `goes`.
    fn carry(&mut self, kind: usize, cell: usize, next: Option<usize>, goes: Lit) {
        let declared = &self.game.kinds[kind];
        let fields = declared.fields.iter().map(|&field| self.state.fields[field][cell]).collect();
        if let Some(next) = next.filter(|_| goes != ZERO) {
            for followed in self.state.followed.iter_mut().filter(|it| it.layer == declared.layer) {
                let arrives = self.cnf.and(followed.on(cell), goes);
                let is_there = self.cnf.or(followed.on(next), arrives);
                followed.cells.retain(|it| it.0 != next && it.1 != ZERO);
                followed.cells.push((next, is_there));
            }
            self.put(kind, Made { cell: next, flag: goes, fields });
        }
        self.remove(kind, cell, goes);
    }

    pub(super) fn target(&mut self, targeting: &Targeting) {
        let (Targeting { by, me, pick, prefer, amount, hits: Some(hits), aim: None }, outer) =
            (targeting, self.state.followed.len())
        else {
            return self.cnf.decline("it has no `Target` with an `aim`");
        };
        let mut terms = vec![Vec::new(); self.cells().len()];
        for Selected { cell, kind, flag } in self.select(by) {
            self.follow(*me, self.game.kinds[kind].layer, cell);
            self.memo.clear();
            let candidates = self.cells().map(|cell| (cell, self.narrow(flag, pick, cell)));
            let candidates = Vec::from_iter(candidates.filter(|it| it.1 != ZERO));
            let (outer, mut ranked) = (std::mem::replace(&mut self.bad, ZERO), Vec::new());
            for (cell, flag) in candidates {
                ranked.push((self.ranks(prefer, cell, flag), cell, flag));
            }
            // A later key is read only on the cells that are still tied.
            if std::mem::replace(&mut self.bad, outer) != ZERO {
                return self.cnf.decline("the order of a `Target` could fault");
            }
            ranked.sort_unstable();
            let (picks, _) = self.cnf.firsts(ranked.iter().map(|it| it.2));
            for (&(_, cell, _), is_picked) in ranked.iter().zip(picks) {
                let amount = self.guarded(is_picked, |this| this.eval(amount, cell));
                terms[cell].push(self.cnf.either(is_picked, amount, Num::default()));
            }
        }
        self.state.followed.truncate(outer);
        self.state.vars[*me] = Var::Single(Num::default());
        self.state.vars[*hits] = Var::Grid(terms.into_iter().map(|it| self.cnf.sum(it)).collect());
    }
}
