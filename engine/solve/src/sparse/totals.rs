//! The functions that read the whole board, and those of them that sum it up.

use gridwright_core::game::{Expr, Op, Reduce, Type};
use gridwright_core::semantics::Cell;

use super::arithmetic::bounded;
use super::formulas::Compiler;
use super::run::Run;
use super::term::{Code, Region, Term};

/// A running total over cells that come in any order.
#[derive(Clone, Copy, Default)]
pub struct Total {
    value: Option<i128>,
    first: Option<Cell>,
}

impl Total {
    #[inline(always)]
    pub fn add(&mut self, how: Reduce, value: &Code, run: &mut Run, cell: Cell) {
        if how == Reduce::First {
            self.first = Some(self.first.map_or(cell, |first| first.min(cell)));
            return;
        }
        let value = value.at(run, cell).into();
        self.value = Some(self.value.map_or(value, |so_far| how.join(so_far, value)));
    }

    /// `None` if no cell was added.
    pub fn finish(self, value: &Code, run: &mut Run) -> Option<i64> {
        match self.first {
            Some(cell) => Some(value.at(run, cell)),
            None => self.value.map(|total| run.or_fault(total.try_into().ok())),
        }
    }
}

impl<'a> Compiler<'a> {
    /// A function that reads the whole board. `make` is given its arguments, its slot, and the term
    /// but for its code and its bound.
    pub fn whole(
        &mut self,
        expr: &'a Expr,
        make: impl FnOnce(&mut Self, Vec<Term>, usize, Term) -> Term,
    ) -> Term {
        const RECENT: usize = 64;
        if let Some((_, term)) = self.wholes.iter().rev().take(RECENT).find(|(it, _)| *it == expr) {
            return term.clone();
        }
        let args: Vec<_> = expr.args.iter().map(|arg| self.term(arg)).collect();
        let slot = self.slots;
        self.slots += 1;
        let walls = matches!(expr.op, Op::Traverse(_)).then(|| self.walls());
        let base = Term::of(Code::constant(0), 0, &Vec::from_iter(args.iter().chain(&walls)));
        let base = Term { is_grid: expr.grid, reach: None, ..base };
        let term = make(self, args, slot, base);
        self.wholes.push((expr, term.clone()));
        term
    }

    pub fn bound_of_total(&self, how: Reduce, args: &[Term]) -> u64 {
        let times = if how == Reduce::Sum { self.stage.geometry.cells() as u64 } else { 1 };
        args[0].bound.saturating_mul(times)
    }

    pub fn total(
        &mut self,
        expr: &Expr,
        how: Reduce,
        args: &[Term],
        slot: usize,
        base: Term,
    ) -> Term {
        let (value, sources) = (args[0].code.clone(), base.sources.clone());
        let is_count = how == Reduce::Sum && expr.args[0].ty == Type::Flag;
        let skips_zeros = how == Reduce::Sum && matches!(args[1].region, Region::Everywhere);
        let cells = match is_count || skips_zeros || how == Reduce::Any {
            true => self.both(&args[1], &args[0]),
            false => args[1].clone(),
        };
        let cells = self.searched(cells, expr);
        let needs_a_cell = matches!(how, Reduce::Min | Reduce::Max);
        let otherwise = args.get(2).map(|it| it.code.clone());
        let is_safe =
            base.is_safe && (!needs_a_cell || otherwise.is_some() || cells.known() == Some(1));
        let lone =
            cells.region.leading_kind().filter(|_| how == Reduce::Any || is_count || skips_zeros);
        let on_one = cells.code.clone();
        let code = match how {
            Reduce::Any => Code::new(move |run, _| {
                run.remember(slot, &sources, |run| cells.holds_anywhere(run).into())
            }),
            _ if is_count => Code::new(move |run, _| {
                run.remember(slot, &sources, |run| cells.count_cells(run) as i64)
            }),
            _ => Code::new(move |run, _| {
                run.remember(slot, &sources, |run| {
                    let mut total = Total::default();
                    cells.each_cell(run, |run, cell| total.add(how, &value, run, cell));
                    total.finish(&value, run).unwrap_or_else(|| match &otherwise {
                        Some(otherwise) => otherwise.at(run, 0),
                        None if needs_a_cell => run.fault(),
                        None => 0,
                    })
                })
            }),
        };
        // Most such formulas are about the hero, and quicker to work out than to remember.
        let code = lone.map_or(code.clone(), |kind| {
            Code::new(move |run, _| match run.world.members[kind][..] {
                [] => 0,
                [only] => on_one.at(run, run.world.body(only).cell),
                _ => code.at(run, 0),
            })
        });
        let bound = self.bound_of_total(how, args).max(args.get(2).map_or(0, |it| it.bound));
        bounded(Term { code, bound, is_safe, ..base }, expr.ty)
    }
}
