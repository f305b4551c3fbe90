//! The simpler steps into which the checker spells a step of the rules.

use super::Checker;
use crate::game::{Does, Expr, Op, Rounds, Step, VarId};

#[derive(Default)]
pub(super) struct Parts(pub Vec<Step>);

impl Parts {
    pub fn push(&mut self, does: Does) {
        self.0.push(Step::part(does));
    }

    /// Faults with `why` unless `flag` holds.
    pub fn assert(&mut self, flag: Expr, why: String) {
        self.push(Does::Assert(flag, why));
    }

    pub fn only_if(&mut self, when: Expr, then: Self) {
        self.push(Does::If { when, then: then.0, otherwise: Vec::new() });
    }

    /// Sets a value from [`Checker::local`] on the cells of `at`.
    pub fn set(&mut self, local: &Expr, at: Expr, to: Expr) {
        let Op::Var(var) = local.op else { unreachable!("a local is a variable") };
        self.push(Does::SetLocal { var, at, to });
    }

    pub fn finish(self) -> Does {
        Does::Repeat { rounds: Rounds::Once, steps: self.0 }
    }
}

impl Checker<'_> {
    /// A variable that the rules cannot name.
    pub(super) fn hidden_var(&mut self) -> VarId {
        self.found.vars.push(String::new());
        self.found.vars.len() - 1
    }

    /// Adds a `Let` of `value`, and returns the formula that reads it.
    pub(super) fn local(&mut self, parts: &mut Parts, value: Expr) -> Expr {
        let var = self.hidden_var();
        let read = Expr { grid: value.grid, ..Expr::leaf(Op::Var(var), value.ty, value.span) };
        parts.push(Does::Let { var, be: value });
        read
    }

    /// A formula for what `value` is now, whatever later parts change.
    pub(super) fn keep(&mut self, parts: &mut Parts, value: Expr) -> Expr {
        match value.op {
            Op::Const(_) | Op::Param(_) => value,
            _ => self.local(parts, value),
        }
    }

    /// Counts the operations in the parts of `step` against the limit on size.
    pub(super) fn count_parts(&mut self, step: &Step) -> Option<()> {
        let mut size = 0;
        if let Does::Repeat { steps, .. } = &step.does {
            for part in steps.iter().filter(|it| it.is_part) {
                part.visit(&mut |it| {
                    let own = it.formulas().into_iter().filter(|_| it.is_part);
                    own.for_each(|formula| formula.visit(&mut |_| size += 1));
                });
            }
        }
        if size == 0 { Some(()) } else { self.count_operations(size, 0, step.span) }
    }
}
