//! `Move` and `Slide`.

use super::Checker;
use crate::game::{Does, Expr, Motion, Selection, Type};
use crate::syntax::rules::Step;

impl Checker<'_> {
    pub(super) fn motion(&mut self, step: &Step) -> Option<Does> {
        let (Step::Move {
            who,
            at,
            dir,
            push,
            strength,
            across,
            block,
            together,
            ref survive,
            ref prefer,
            sink,
            name,
            ..
        }
        | Step::Slide {
            who,
            at,
            dir,
            push,
            strength,
            across,
            block,
            together,
            ref survive,
            ref prefer,
            sink,
            name,
        }) = *step
        else {
            return None;
        };
        let span = self.span(who);
        if push.is_none() && (strength.is_some() || across) {
            let key = if across { "across" } else { "strength" };
            let message = format!("`{key}` needs `push`, the kinds to push");
            self.error::<()>(strength.map_or(span, |it| self.span(it)), message);
        }
        let who = self.selection(who, at);
        if let Some(who) = who.as_ref().filter(|it| self.found.kinds[it.kinds[0]].is_piled()) {
            return self.move_members(step, who.clone());
        } else if let &Step::Move { reverse: Some(reverse), .. } = step {
            self.error::<()>(self.span(reverse), "`reverse` is for piles");
        }
        let dir = self.formula(dir, Type::Direction);
        let push = self.optional(push, |this, it| match this.selection(it, None)? {
            Selection { only: Some(_), .. } => {
                this.error(this.span(it), "`push` names kinds, not one entity")
            }
            piled if this.found.kinds[piled.kinds[0]].is_piled() => this.error_with(
                this.span(it),
                "a pile is not pushed",
                "give it a `Move` of its own",
            ),
            kinds => Some(kinds),
        });
        let strength = self.optional(strength, |this, it| this.single(it, Type::Number));
        let [prefer, survive] = [prefer, survive].map(|it| self.each(it, Self::preference));
        let [sink, block, together] =
            [(sink, Type::Flag), (block, Type::Flag), (together, Type::Number)]
                .map(|(it, ty)| self.optional(it, |this, it| this.formula(it, ty)));
        let name = self.optional(name, |this, it| this.variable(it, Some((Type::Direction, true))));
        let mut motion = Motion {
            name: name?,
            who: who?,
            dir: dir?,
            push: push?.unwrap_or_else(|| Selection::nothing(Expr::constant(1, Type::Flag, span))),
            across,
            block: block?,
            together: together?,
            survive: survive?,
            strength: strength?,
            prefer: prefer?,
            sink: sink?,
            must: matches!(step, Step::Move { must: true, .. }),
            slide: matches!(step, Step::Slide { .. }),
        };
        let is_single = motion.together.is_none()
            && motion.who.kinds.iter().all(|&it| !self.found.kinds[it].rigid);
        let allows_survive = is_single && motion.push.kinds.is_empty() && motion.prefer.is_empty();
        if !motion.survive.is_empty() && !allows_survive {
            let message = "`survive` is for single cells, with no `push`, `prefer` or `together`";
            return self.error(span, message);
        }
        self.warn_of_idle_push(&motion, span);
        motion.block = self.with_piles_in_the_way(&motion.kinds(), motion.block.take(), span);
        self.hold_together(&mut motion);
        Some(Does::Move(motion.into()))
    }
}
