//! The conditions that an unfinished setup breaks. With its free cells unknown, a condition that
//! folds to false cannot be met by placing more.

use gridwright_core::game::{Expr, Op, Placed, Reduce};
use gridwright_core::text::Span;
use gridwright_search::Watch;

use super::placing::Chosen;
use super::{Encoder, Var};
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::model::Problem;

/// A condition that fails, and the cells on which it does, if it is about cells.
#[derive(Clone, Debug)]
pub struct Breach {
    pub condition: Span,
    pub cells: Vec<usize>,
}

/// The conditions of the setup that fail whatever is added to `setup` or, if that `is_closed`, as it
/// stands. In a placement puzzle, the goal's count too. It tells none of rules that it cannot encode.
pub fn breaches(
    problem: &Problem,
    setup: &[Placed],
    is_closed: bool,
    watch: &Watch,
) -> Vec<Breach> {
    let Ok(mut encoder) = Encoder::new(problem, watch) else { return Vec::new() };
    encoder.breaches = Some(Vec::new());
    encoder.set_up(Chosen { setup, is_closed });
    if problem.stage.game.is_simulation() && problem.stage.game.turn.is_empty() {
        encoder.judge();
    }
    encoder.breaches.filter(|_| encoder.cnf.check().is_ok()).unwrap_or_default()
}

impl Encoder<'_> {
    /// Notes each part of `condition` that surely does not have the `wanted` value.
    pub(super) fn note_breaches(&mut self, condition: &Expr, wanted: bool) {
        if self.breaches.is_some() {
            self.note_part(condition, wanted, condition.span);
        }
    }

    fn note_part(&mut self, part: &Expr, wanted: bool, span: Span) {
        let cells = match (part.op, wanted) {
            (Op::Not, _) => return self.note_part(&part.args[0], !wanted, span),
            (Op::And, true) | (Op::Or, false) => {
                return part.args.iter().for_each(|it| self.note_part(it, wanted, it.span));
            }
            _ if self.flag(part, 0) != Lit::from(!wanted) => return,
            (Op::Reduce(Reduce::Any), false) => {
                let among = self.flags(&part.args[1]);
                self.cells()
                    .filter(|&it| self.narrow(among[it], &part.args[0], it) == ONE)
                    .collect()
            }
            // Inside an `Each`, it is about `me`.
            _ => {
                let followed = self.state.vars.iter().filter_map(|var| match var {
                    Var::Entity(index) => Some(&self.state.followed[*index].cells),
                    _ => None,
                });
                followed.flatten().filter(|it| it.1 != ZERO).map(|it| it.0).collect()
            }
        };
        let Some(breaches) = &mut self.breaches else { return };
        match breaches.iter_mut().find(|it| it.condition == span) {
            Some(known) => known.cells.extend::<Vec<_>>(cells),
            None => breaches.push(Breach { condition: span, cells }),
        }
    }
}
