//! The `goal` section.

use super::Checker;
use crate::game::{Does, Expr, FAR, Goal, Op, Preference, Step, Store, Type};
use crate::syntax::rules as tree;
use crate::text::Span;

impl Checker<'_> {
    pub(super) fn goal(&mut self, tree: &tree::GoalSection) -> Option<Goal> {
        let [win, lose, draw] = [tree.win, tree.lose, tree.draw]
            .map(|it| self.optional(it, |this, it| this.single(it, Type::Flag)));
        let score = self.optional(tree.score.as_ref(), |this, score| {
            let score = this.preference(score)?;
            Some(Preference { key: this.expect_single(score.key)?, ..score })
        });
        let moves = self.optional(tree.moves, |this, it| match ron::from_str::<u32>(it.0) {
            Ok(most) => Some(Expr::constant(most.into(), Type::Number, this.span(it))),
            Err(_) => this.constant(it, Type::Number),
        });
        let estimate = self.optional(tree.estimate, |this, it| {
            if tree.win.is_none() || tree.score.is_some() {
                let help = "it tells how many moves, or how much cost, a win still needs";
                let span = this.span(it);
                return this.error_with(span, "an `estimate` needs a `win` and no `score`", help);
            }
            this.single(it, Type::Number)
        });
        let guide = self.optional(tree.guide, |this, it| this.single(it, Type::Number));
        let (win, lose, score) = (win?, lose?, score?);
        let scored = score.iter().map(|it| &it.key);
        win.iter().chain(&lose).chain(scored).for_each(|it| self.warn_of_sides(it));
        // The second player's win is a goal too.
        let is_contested = self.found.seats.is_some() && (lose.is_some() || tree.stuck.is_some());
        Some(Goal {
            win: win.or(is_contested.then(|| Expr::flag(false, Span::default()))),
            lose,
            draw: draw?,
            stuck: tree.stuck,
            score,
            estimate: estimate?,
            guide: guide?,
            moves: moves?,
        })
    }

    /// `moves`. It is a counter, which the rules get only if they read it.
    pub(super) fn moves_made(&mut self, span: Span) -> Expr {
        let counters = &mut self.found.counters;
        let counter = *self.found.moves.get_or_insert_with(|| {
            let [min, max, start] = [0, FAR, 0].map(|it| Expr::number(it, span));
            counters.push(Store {
                name: "moves".into(),
                ty: Type::Number,
                min,
                max,
                start,
                names: Vec::new(),
            });
            counters.len() - 1
        });
        Expr::leaf(Op::Counter(counter), Type::Number, span)
    }

    /// The step that ends each turn if the goal reads `moves`.
    pub(super) fn counting_step(&mut self) -> Option<Step> {
        let counter = self.found.moves?;
        let span = self.found.counters[counter].start.span;
        let to = self.moves_made(span) + Expr::number(1, span);
        Some(Step { does: Does::SetCounter { counter, to }, name: "moves", span, is_part: false })
    }
}
