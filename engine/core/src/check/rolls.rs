//! `Roll` and `chance`.

use super::{Checker, Meaning};
use crate::game::{Does, Expr, Op, Outcomes, Reduce, Roll, Step, Type, VarId, Weighted, Writes};
use crate::syntax::{Entries, Literal, Text, formula};
use crate::text::Span;

impl Checker<'_> {
    pub(super) fn roll(
        &mut self,
        name: Literal,
        among: &Entries<Literal>,
        at: Option<Literal>,
        weight: Option<Literal>,
    ) -> Option<Does> {
        let name = self.text(name)?;
        let among = match (among.0.is_empty(), at.or(weight)) {
            (false, None) => self.weighted_values(among),
            (true, Some(beside)) => {
                let weight = self.optional(weight, |this, it| this.formula(it, Type::Number));
                let one = Expr::number(1, name.span);
                let cells = self.cells(at, beside).zip(weight);
                cells.map(|(at, weight)| Outcomes::Cells { at, weight: weight.unwrap_or(one) })
            }
            _ => {
                let help = r#"write `among: {"2": 9, "4": 1}` for a value, or `at: "not wall"` for a cell"#;
                self.error_with(name.span, "a `Roll` is among values or among cells", help)
            }
        };
        let Some(among) = among else { return self.declare_broken(&name) };
        let var = self.new_var(&name);
        let meaning = match among {
            Outcomes::Values(ty, _) => Meaning::Value { var, ty, grid: false },
            _ => Meaning::Cell(var),
        };
        self.declare(&name, meaning);
        self.found.rolls.push(var);
        Some(self.rolling(var, among))
    }

    fn rolling(&self, var: VarId, among: Outcomes) -> Does {
        let site = self.found.rolls.binary_search(&var).unwrap_or_default() as u32;
        Does::Roll(Box::new(Roll { site, var, among }))
    }

    fn weighted_values(&mut self, among: &Entries<Literal>) -> Option<Outcomes> {
        let mut ty = None;
        let values = self.each(&among.0, |this, &(key, weight)| {
            let (key, weight) = (this.text(key)?, this.single(weight, Type::Number));
            let (first, last) = match key.value.find("..") {
                Some(dots) => {
                    let ends = [key.slice(0, dots), key.slice(dots + 2, key.value.len())];
                    let [first, last] = ends.map(|end| {
                        this.one_value(&end).and_then(|it| this.expect(it, Type::Number))
                    });
                    (Expr { ty: Type::Number, ..first? }, Some(last?))
                }
                None => (this.one_value(&key)?, None),
            };
            let ty = *ty.get_or_insert(first.ty);
            Some(Weighted { first: this.expect(first, ty)?, last, weight: weight? })
        });
        Some(Outcomes::Values(ty?, values?))
    }

    fn one_value(&mut self, text: &Text) -> Option<Expr> {
        let parsed = self.accept(formula::parse(self.source, text))?;
        self.expr(&parsed).and_then(|it| self.expect_single(it))
    }

    /// Runs `check` on a part of the rules in which formulas can roll.
    pub(super) fn may_roll<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.may_roll = true;
        let checked = check(self);
        self.scope.may_roll = false;
        checked
    }

    /// `chance(times, total)`, with coins of its own.
    pub(super) fn chance(&mut self, odds: Vec<Expr>, span: Span) -> Option<Expr> {
        if !self.scope.may_roll {
            let help = "roll in a step, and keep the result in a counter or a field";
            return self.error_with(span, "only `setup`, `actions` and `turn` can roll", help);
        }
        let var = self.hidden_var();
        self.found.rolls.push(var);
        let throw = Expr::leaf(Op::Var(var), Type::Number, span);
        Some(Expr::new(Op::Chance, Type::Flag, [vec![throw], odds].concat(), span))
    }

    /// Puts before each step a throw for each `chance` that it reads.
    pub(super) fn with_throws(&self, steps: Vec<Step>) -> Vec<Step> {
        if self.found.rolls.is_empty() {
            return steps;
        }
        let with_throws = |step: Step| {
            let mut vars = Vec::new();
            coins_of(&step, &mut vars);
            let part =
                |var| Step { does: self.rolling(var, Outcomes::Coins), is_part: true, ..step };
            Vec::from_iter(vars.into_iter().map(part)).into_iter().chain([step])
        };
        steps.into_iter().flat_map(with_throws).collect()
    }

    /// A choice of the setup is made blind, so nothing is rolled before it.
    pub(super) fn check_rolls_in_setup(&mut self, steps: &[Step]) {
        let last_place = steps.iter().rposition(|step| matches!(step.does, Does::Place(_)));
        let mut first = None;
        for step in &steps[..last_place.unwrap_or(0)] {
            step.visit(&mut |it| {
                first = first.or(matches!(it.does, Does::Roll(_)).then_some(it.span))
            });
        }
        if let Some(span) = first {
            self.error::<()>(span, "a setup can roll only after its last `Place`");
        }
    }
}

/// Adds the variable of each `chance` in `step` and in its parts.
fn coins_of(step: &Step, vars: &mut Vec<VarId>) {
    for formula in step.formulas() {
        formula.visit(&mut |it| match (it.op, it.args.first().map(|it| it.op)) {
            (Op::Chance, Some(Op::Var(var))) if !vars.contains(&var) => vars.push(var),
            _ => {}
        });
    }
    if let Writes::Nested(lists) = step.writes() {
        lists.into_iter().flatten().filter(|it| it.is_part).for_each(|it| coins_of(it, vars));
    }
}

/// `expr` with each `chance` rolled once for the whole board.
pub(super) fn rolled_once(expr: &Expr) -> Expr {
    match expr.op {
        Op::Chance if expr.args.iter().all(|it| !it.grid) => {
            expr.clone().reduce(Reduce::First, Expr::flag(true, expr.span), None)
        }
        _ if !expr.grid || expr.args.is_empty() => expr.clone(),
        op => Expr::new(op, expr.ty, expr.args.iter().map(rolled_once).collect(), expr.span),
    }
}
