//! Formulas, one cell at a time.

use std::rc::Rc;

use gridwright_core::arithmetic;
use gridwright_core::game::{Dir, Expr, Op, Type};

use super::{Encoder, Var};
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::solvers::sat::cnf::Num;

impl Encoder<'_> {
    pub(super) fn flag(&mut self, expr: &Expr, cell: usize) -> Lit {
        let value = self.eval(expr, cell);
        self.cnf.flag(value)
    }

    pub(super) fn grid(&mut self, expr: &Expr) -> Vec<Num> {
        self.cells().map(|cell| self.eval(expr, cell)).collect()
    }

    pub(super) fn flags(&mut self, expr: &Expr) -> Vec<Lit> {
        self.cells().map(|cell| self.flag(expr, cell)).collect()
    }

    /// Whether both `guard` and `expr` hold. The formula is read only where the guard does.
    pub(super) fn narrow(&mut self, guard: Lit, expr: &Expr, cell: usize) -> Lit {
        let holds = self.guarded(guard, |this| this.flag(expr, cell));
        self.cnf.and(guard, holds)
    }

    pub(super) fn eval(&mut self, expr: &Expr, cell: usize) -> Num {
        let (stage, geometry, args) = (self.stage, self.stage.geometry, &expr.args[..]);
        let size = |size: usize| Num::Const(size as i64);
        if !self.cnf.goes_on(1) {
            return Num::default();
        }
        match expr.op {
            Op::Const(value) => Num::Const(value),
            Op::Param(param) => Num::Const(stage.params[param][0]),
            Op::Length(param) => size(stage.params[param].len()),
            Op::Holds(param) => self.for_each_value(&args[0], cell, |_, value| {
                Some(Lit::from(stage.params[param].contains(&value)).into())
            }),
            Op::Layer(var) => match self.state.vars[var] {
                Var::Entity(index) => size(self.state.followed[index].layer),
                _ => self.cnf.decline("it cannot tell the layer of this `me`"),
            },
            Op::Walled if self.game.wall_kinds.is_some() => {
                self.cnf.decline("it has no walls that steps set")
            }
            Op::Chance => self.cnf.decline("it has no rolls"),
            Op::Rows => size(geometry.rows),
            Op::Cols => size(geometry.cols),
            Op::Row => size(cell / geometry.cols),
            Op::Col => size(cell % geometry.cols),
            Op::Counter(counter) => self.state.counters[counter],
            Op::Kind(kind) => self.state.kinds[kind][cell].into(),
            Op::Field(field) => self.state.fields[field][cell],
            Op::Var(var) => match &self.state.vars[var] {
                Var::Single(value) => *value,
                Var::Grid(values) => values[cell],
                Var::Cell(chosen) => Lit::from(*chosen == cell).into(),
                Var::Entity(index) => self.state.followed[*index].on(cell).into(),
            },
            Op::Pattern(index) => self.eval(&stage.patterns[index], cell),
            Op::Table(param) => self.for_each_value(&args[0], cell, |_, index| {
                Some(Num::Const(*stage.params[param].get(usize::try_from(index).ok()?)?))
            }),
            Op::Entry => self.for_each_value(&args[0], cell, |this, index| {
                Some(this.eval(args[1..].get(usize::try_from(index).ok()?)?, cell))
            }),
            Op::Walled => self.for_each_value(&args[0], cell, |_, dir| {
                Some(Lit::from(stage.is_walled(cell, Dir::unpack(dir))).into())
            }),
            Op::Look => self.for_each_value(&args[1], cell, |this, dir| {
                let there = geometry.step(cell, Dir::unpack(dir));
                Some(there.map_or(Num::default(), |there| this.eval(&args[0], there)))
            }),
            Op::Neighbours { diagonal } => {
                let near = geometry
                    .tiling
                    .neighbours(diagonal)
                    .iter()
                    .flat_map(|&it| geometry.step(cell, it));
                let terms = Vec::from_iter(near.map(|there| self.eval(&args[0], there)));
                self.cnf.sum(terms)
            }
            Op::Not => (!self.flag(&args[0], cell)).into(),
            Op::And => {
                let first = self.flag(&args[0], cell);
                self.narrow(first, &args[1], cell).into()
            }
            Op::Or => {
                let first = self.flag(&args[0], cell);
                let second = self.guarded(!first, |this| this.flag(&args[1], cell));
                self.cnf.or(first, second).into()
            }
            Op::If => {
                let holds = self.flag(&args[0], cell);
                let then = self.guarded(holds, |this| this.eval(&args[1], cell));
                let otherwise = self.guarded(!holds, |this| this.eval(&args[2], cell));
                self.cnf.either(holds, then, otherwise)
            }
            Op::Reduce(how) => self.whole(expr, 0, |this| vec![this.total(how, args)]),
            Op::Per(how) => self.whole(expr, cell, |this| this.totals_per_label(how, args)),
            Op::Traverse(function) => self.whole(expr, cell, |this| this.traverse(function, args)),
            arithmetic!() => {
                let a = self.eval(&args[0], cell);
                let b = args.get(1).map_or(Num::default(), |arg| self.eval(arg, cell));
                self.arithmetic(expr.op, expr.ty, a, b)
            }
        }
    }

    /// What `result` gives for the value of `expr`. `None` is a fault.
    fn for_each_value(
        &mut self,
        expr: &Expr,
        cell: usize,
        result: impl FnMut(&mut Self, i64) -> Option<Num>,
    ) -> Num {
        let number = self.eval(expr, cell);
        self.map(number, result)
    }

    fn map(&mut self, number: Num, mut result: impl FnMut(&mut Self, i64) -> Option<Num>) -> Num {
        let mut or_fault = |this: &mut Self, value| {
            result(this, value).unwrap_or_else(|| {
                this.fault_if(ONE);
                Num::default()
            })
        };
        if let Num::Const(value) = number {
            return or_fault(self, value);
        }
        let (cases, mut arms) = (self.cnf.cases(number), Vec::new());
        for &(value, guard) in cases.iter().take(if self.cnf.goes_on(cases.len()) { !0 } else { 0 })
        {
            arms.push((guard, self.guarded(guard, |this| or_fault(this, value))));
        }
        self.cnf.choice(arms)
    }

    fn arithmetic(&mut self, op: Op, ty: Type, a: Num, b: Num) -> Num {
        let cnf = &mut self.cnf;
        let is_constant = |number| matches!(number, Num::Const(_));
        // A constant added to a list of values is another such list.
        let is_shift = |a, b| is_constant(a) && cnf.is_listed(b);
        let is_sum = ty == Type::Number && !is_shift(a, b) && !is_shift(b, a);
        match op {
            _ if is_constant(a) && is_constant(b) => {}
            Op::Equal => return cnf.equal(a, b).into(),
            Op::Less => return cnf.less(a, b).into(),
            Op::Greater => return cnf.less(b, a).into(),
            Op::Xor => {
                let (a, b) = (cnf.flag(a), cnf.flag(b));
                return cnf.xor(a, b).into();
            }
            Op::Add if is_sum => return cnf.sum([a, b]),
            Op::Subtract if is_sum => {
                let b = cnf.negated(b);
                return cnf.sum([a, b]);
            }
            Op::Negate if is_sum => return cnf.negated(a),
            Op::Least | Op::Most => {
                return cnf.extreme(op == Op::Most, &[(ONE, a), (ONE, b)], Num::default());
            }
            _ => {}
        }
        self.map(a, |this, a| Some(this.map(b, |_, b| op.apply(ty, a, b).map(Num::Const))))
    }

    /// One value of a function that reads the whole board, which it does once in a step.
    fn whole(&mut self, expr: &Expr, index: usize, all: impl FnOnce(&mut Self) -> Vec<Num>) -> Num {
        let key = std::ptr::from_ref(expr);
        if !self.memo.contains_key(&key) {
            let outer = std::mem::replace(&mut self.bad, ZERO);
            let values = Rc::from(all(self));
            self.memo.insert(key, (values, std::mem::replace(&mut self.bad, outer)));
        }
        let (values, bad) = &self.memo[&key];
        let value = values.get(index).copied().unwrap_or_default();
        self.fault_if(*bad);
        value
    }
}
