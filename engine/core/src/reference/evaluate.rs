//! Formulas, one cell at a time. Only what a value needs is evaluated, so only that can fault.

use std::rc::Rc;

use super::{Binding, Machine, Ran, fault};
use crate::arithmetic;
use crate::game::{Dir, Expr, Op, Reduce, Stage};
use crate::semantics::{Overlay, Runtime, TOO_MANY_OUTCOMES, traversals};

/// A formula that is known before the game starts, with `it` for the legend's variable.
pub fn constant(stage: &Stage, expr: &Expr, it: i64) -> Ran<i64> {
    match expr.op {
        Op::Var(_) => Ok(it),
        _ => combine(stage, expr, |arg| constant(stage, arg, it)),
    }
}

/// The operations that need nothing from the state but the values of their arguments.
#[inline]
fn combine(stage: &Stage, expr: &Expr, mut value: impl FnMut(&Expr) -> Ran<i64>) -> Ran<i64> {
    let mut arg = |index: usize| value(&expr.args[index]);
    Ok(match expr.op {
        Op::Const(value) => value,
        Op::Param(param) => stage.params[param][0],
        Op::Rows => stage.geometry.rows as i64,
        Op::Cols => stage.geometry.cols as i64,
        Op::Table(param) => {
            let (index, table) = (arg(0)?, &stage.params[param]);
            let Some(&entry) = usize::try_from(index).ok().and_then(|index| table.get(index))
            else {
                let name = &stage.game.params[param].name;
                return no_entry(expr, &format!("`{name}`"), index, table.len());
            };
            entry
        }
        Op::Length(param) => stage.params[param].len() as i64,
        Op::Holds(param) => stage.params[param].contains(&arg(0)?).into(),
        Op::Entry => match (arg(0)?, expr.args.len() as i64 - 1) {
            (index, length) if (0..length).contains(&index) => arg(index as usize + 1)?,
            (index, length) => return no_entry(expr, "this list", index, length as usize),
        },
        Op::And if arg(0)? == 0 => 0,
        Op::Or if arg(0)? == 1 => 1,
        Op::If if arg(0)? == 0 => arg(2)?,
        Op::And | Op::Or | Op::If => arg(1)?,
        op => {
            let (a, b) = (arg(0)?, if expr.args.len() > 1 { arg(1)? } else { 0 });
            match op.apply(expr.ty, a, b) {
                Some(result) => result,
                None if b == 0 && matches!(op, Op::Divide | Op::Remainder) => {
                    return fault(expr.span, "division by zero");
                }
                None => return fault(expr.span, "the result is too large"),
            }
        }
    })
}

fn no_entry<T>(expr: &Expr, owner: &str, index: i64, length: usize) -> Ran<T> {
    let range = if length > 0 { format!(": its {length} are numbered from 0") } else { "".into() };
    fault(expr.span, format!("{owner} has no entry {index}{range}"))
}

impl Machine<'_> {
    /// The value on `cell`, once the machine has [derived](Self::derive) what it may read.
    pub fn eval(&mut self, expr: &Expr, cell: usize) -> Ran<i64> {
        let geometry = self.stage.geometry;
        Ok(match expr.op {
            Op::Counter(counter) => self.world.counters[counter],
            Op::Row => (cell / geometry.cols) as i64,
            Op::Col => (cell % geometry.cols) as i64,
            Op::Kind(kind) => self.world.has(self.game, kind, cell).into(),
            Op::Field(field) => self.world.fields[field][cell],
            Op::Var(var) => match &self.vars[var] {
                Binding::Single(value) => *value,
                Binding::Grid(values) => values[cell],
                Binding::Cell(chosen) => (*chosen == cell).into(),
                Binding::Entity { layer, id, .. } => {
                    (self.world.id_at(*layer, cell) == Some(*id)).into()
                }
            },
            Op::Pattern(index) => self.eval(&self.stage.patterns[index], cell)?,
            Op::Walled => {
                let dir = Dir::unpack(self.eval(&expr.args[0], cell)?);
                self.is_walled(cell as u32, dir).into()
            }
            Op::Chance => {
                let [throw, times, total] = [0, 1, 2].map(|it| &expr.args[it]);
                let (throw, times) = (self.eval(throw, cell)?, self.eval(times, cell)?);
                match self.eval(total, cell)? {
                    total @ 1.. => match self.scratch.dice.flip(throw as u64, cell, times, total) {
                        Some(holds) => holds.into(),
                        None => return fault(expr.span, TOO_MANY_OUTCOMES),
                    },
                    total => return fault(expr.span, format!("a chance cannot be out of {total}")),
                }
            }
            Op::Layer(var) => match self.vars[var] {
                Binding::Entity { layer, .. } => layer as i64,
                _ => 0,
            },
            Op::Length(_) | Op::Holds(_) => combine(self.stage, expr, |arg| self.eval(arg, cell))?,
            Op::Look => {
                let dir = Dir::unpack(self.eval(&expr.args[1], cell)?);
                geometry.step(cell, dir).map_or(Ok(0), |there| self.eval(&expr.args[0], there))?
            }
            Op::Neighbours { diagonal } => {
                let mut sum = 0i128;
                let dirs = geometry.tiling.neighbours(diagonal).iter();
                for there in dirs.filter_map(|&dir| geometry.step(cell, dir)) {
                    self.count_work(1)?;
                    sum += i128::from(self.eval(&expr.args[0], there)?);
                }
                sum.try_into().or_else(|_| fault(expr.span, "the sum is too large"))?
            }
            Op::Reduce(how) => self.whole(expr, 0, |this| Ok([this.total(how, expr)?].into()))?,
            Op::Per(how) => self.whole(expr, cell, |this| this.reduce_per_label(how, expr))?,
            Op::Traverse(function) => self.whole(expr, cell, |this| {
                let mut grid = Overlay::default().cleared(geometry.cells());
                traversals::evaluate(this, function, &expr.args, &mut grid)?;
                Ok(grid.values.into())
            })?,
            Op::Const(_) | Op::Param(_) | Op::Rows | Op::Cols | Op::Table(_) | Op::Entry => {
                combine(self.stage, expr, |arg| self.eval(arg, cell))?
            }
            Op::Not | Op::And | Op::Or | Op::If | arithmetic!() => {
                combine(self.stage, expr, |arg| self.eval(arg, cell))?
            }
        })
    }

    pub(super) fn grid(&mut self, expr: &Expr) -> Ran<Vec<i64>> {
        (0..self.stage.geometry.cells())
            .map(|cell| self.count_work(1).and_then(|()| self.eval(expr, cell)))
            .collect()
    }

    /// The cells of `cells` on which `flag` holds.
    pub(super) fn filter(
        &mut self,
        cells: impl IntoIterator<Item = usize>,
        flag: &Expr,
    ) -> Ran<Vec<usize>> {
        let mut kept = Vec::new();
        for cell in cells {
            self.count_work(1)?;
            if self.eval(flag, cell)? == 1 {
                kept.push(cell);
            }
        }
        Ok(kept)
    }

    pub(super) fn cells_where(&mut self, flag: &Expr) -> Ran<Vec<usize>> {
        match self.candidates(flag) {
            Some(cells) => self.filter(cells, flag),
            None => self.filter(0..self.stage.geometry.cells(), flag),
        }
    }

    /// One value of a function that reads the whole board, which it does once in a step.
    fn whole(
        &mut self,
        expr: &Expr,
        index: usize,
        evaluate: impl FnOnce(&mut Self) -> Ran<Rc<[i64]>>,
    ) -> Ran<i64> {
        if let Some((_, values)) = self.memo.get(&std::ptr::from_ref(expr)) {
            return Ok(values[index]);
        }
        let values = evaluate(self)?;
        self.memo.insert(expr, (expr.open, values.clone()));
        Ok(values[index])
    }

    fn total(&mut self, how: Reduce, expr: &Expr) -> Ran<i64> {
        let (value, among) = (&expr.args[0], &expr.args[1]);
        let skips_zeros =
            matches!((how, among.op), (Reduce::Any | Reduce::Sum, Op::Const(_) | Op::Kind(_)));
        let cells = match skips_zeros.then(|| self.candidates(value)).flatten() {
            Some(cells) => self.filter(cells, among)?,
            None => self.cells_where(among)?,
        };
        self.reduce(how, expr, &cells)
    }

    fn reduce_per_label(&mut self, how: Reduce, expr: &Expr) -> Ran<Rc<[i64]>> {
        let mut labels = self.grid(&expr.args[2])?;
        for further in &expr.args[3..] {
            // Cells that agree in all labels so far take the number of the first of them.
            let mut firsts = foldhash::HashMap::default();
            for (cell, value) in self.grid(further)?.into_iter().enumerate() {
                labels[cell] = *firsts.entry((labels[cell], value)).or_insert(cell as i64);
            }
        }
        let mut cells = self.cells_where(&expr.args[1])?;
        cells.sort_by_key(|&cell| labels[cell]);
        let mut totals = foldhash::HashMap::default();
        for group in cells.chunk_by(|&a, &b| labels[a] == labels[b]) {
            totals.insert(labels[group[0]], self.reduce(how, expr, group)?);
        }
        Ok(labels.iter().map(|label| totals.get(label).copied().unwrap_or(0)).collect())
    }

    fn reduce(&mut self, how: Reduce, expr: &Expr, cells: &[usize]) -> Ran<i64> {
        let mut result = None::<i128>;
        for &cell in cells.iter().take(if how == Reduce::First { 1 } else { usize::MAX }) {
            let value = self.eval(&expr.args[0], cell)?.into();
            result = Some(result.map_or(value, |so_far| how.join(so_far, value)));
        }
        match (result, how, expr.args.get(2)) {
            (Some(result), ..) => {
                result.try_into().or_else(|_| fault(expr.span, "the sum is too large"))
            }
            (None, _, Some(otherwise)) => self.eval(otherwise, 0),
            (None, Reduce::Min | Reduce::Max, _) => {
                fault(expr.span, "`where` holds on no cell, and there is no `else`")
            }
            (None, ..) => Ok(0),
        }
    }
}
