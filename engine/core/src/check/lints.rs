//! Warnings of what is legal but likely wrong.

use super::{Checker, Meaning};
use crate::game::{Expr, Game, KindId, Motion, Op};
use crate::text::Span;

impl Checker<'_> {
    pub(super) fn warn(&mut self, span: Span, message: String, help: &str) {
        if self.warnings.len() < 100 {
            self.warnings.push(self.source.diagnose(span, message).help(help).warning());
        }
    }

    pub(super) fn warn_of_unused(&mut self, game: &Game) {
        let mut appears = vec![false; game.kinds.len()];
        let written = game.format.legend.iter().flat_map(|entry| &entry.things);
        written.for_each(|thing| appears[thing.kind] = true);
        game.visit_steps(&mut |step| step.multiplied().iter().for_each(|&it| appears[it] = true));
        for declared in std::mem::take(&mut self.scope.names) {
            let (what, help) = match declared.meaning {
                Meaning::Kind(kind) if declared.used && !appears[kind] => (
                    "is on no board",
                    "give it a token in the legend, or make it with `Spawn` or `Place`",
                ),
                _ if declared.used => continue,
                Meaning::Kind(_) => {
                    ("is never used", "give it a token in the legend, or remove it")
                }
                _ => ("is never used", "use it in a formula, or remove it"),
            };
            self.warn(declared.name.span, format!("`{}` {what}", declared.name.value), help);
        }
    }

    /// Kinds on one layer never share a cell, so cell by cell one of them is always absent.
    pub(super) fn warn_of_different_cells(
        &mut self,
        operator: &str,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) {
        let owner = |expr: &Expr| match (expr.op, operator) {
            (Op::Kind(kind), "and") => Some(kind),
            (Op::Field(field), "==" | "!=" | "<" | "<=" | ">" | ">=") => {
                self.found.kinds.iter().position(|kind| kind.fields.contains(&field))
            }
            _ => None,
        };
        let Some((left, right)) = owner(left).zip(owner(right)).filter(|(a, b)| a != b) else {
            return;
        };
        let [left, right] = [left, right].map(|kind| &self.found.kinds[kind]);
        if left.layer == right.layer {
            let both = format!("`{}` and `{}`", left.name, right.name);
            let message = format!("{both} are on one layer, so they are never on the same cell");
            let help = match operator {
                "and" => {
                    "put one on its own `layer`, or reach a neighbour with `look(...)` or `adjacent(...)`"
                }
                _ => {
                    "formulas work cell by cell: reach the other with `look(...)`, `max(...)` or `me.field`"
                }
            };
            self.warn(span, message, help);
        }
    }

    pub(super) fn warn_of_idle_push(&mut self, motion: &Motion, span: Span) {
        let kinds = &self.found.kinds;
        let out_of_reach = |pushed: &&KindId| {
            motion.who.kinds.iter().all(|&it| kinds[it].layer != kinds[**pushed].layer)
        };
        if let Some(&pushed) =
            motion.push.kinds.iter().find(out_of_reach).filter(|_| !motion.across)
        {
            let message =
                format!("this never pushes `{}`, which is on another layer", kinds[pushed].name);
            self.warn(span, message, "only entities on one layer meet, unless `across` is true");
        }
    }
}
