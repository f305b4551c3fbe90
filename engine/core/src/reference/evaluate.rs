//! Formulas, one cell at a time. Only what a value needs is evaluated, so only that can fault.

use std::rc::Rc;

use super::{Binding, Machine, Ran, fault};
use crate::game::{Dir, Expr, Op, Reduce, Stage, Type};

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
    let result = match (expr.op, expr.ty) {
        (Op::Const(value), _) => Some(value),
        (Op::Param(param), _) => Some(stage.params[param][0]),
        (Op::Rows, _) => Some(stage.geometry.rows as i64),
        (Op::Cols, _) => Some(stage.geometry.cols as i64),
        (Op::Table(param), _) => {
            let (index, table) = (arg(0)?, &stage.params[param]);
            let Some(&entry) = usize::try_from(index).ok().and_then(|index| table.get(index))
            else {
                let name = &stage.game.params[param].name;
                return no_entry(expr, &format!("`{name}`"), index, table.len());
            };
            Some(entry)
        }
        (Op::Entry, _) => match (arg(0)?, expr.args.len() as i64 - 1) {
            (index, length) if (0..length).contains(&index) => Some(arg(index as usize + 1)?),
            (index, length) => return no_entry(expr, "this list", index, length as usize),
        },
        (Op::Axis(0), _) => Some(Dir::unpack(arg(0)?).rows.into()),
        (Op::Axis(_), _) => Some(Dir::unpack(arg(0)?).cols.into()),
        (Op::Not, _) => Some(1 - arg(0)?),
        (Op::And, _) => Some(if arg(0)? == 0 { 0 } else { arg(1)? }),
        (Op::Or, _) => Some(if arg(0)? == 1 { 1 } else { arg(1)? }),
        (Op::If, _) => Some(if arg(0)? == 1 { arg(1)? } else { arg(2)? }),
        (Op::Xor, _) => Some(arg(0)? ^ arg(1)?),
        (Op::Equal, _) => Some((arg(0)? == arg(1)?).into()),
        (Op::Less, _) => Some((arg(0)? < arg(1)?).into()),
        (Op::Greater, _) => Some((arg(0)? > arg(1)?).into()),
        (Op::Least, _) => Some(arg(0)?.min(arg(1)?)),
        (Op::Most, _) => Some(arg(0)?.max(arg(1)?)),
        (Op::Rotate, _) => Some(Dir::unpack(arg(0)?).rotated().pack()),
        (Op::Add, Type::Direction) => {
            Dir::unpack(arg(0)?).plus(1, Dir::unpack(arg(1)?)).map(Dir::pack)
        }
        (Op::Subtract, Type::Direction) => {
            Dir::unpack(arg(0)?).plus(-1, Dir::unpack(arg(1)?)).map(Dir::pack)
        }
        (Op::Multiply, Type::Direction) => {
            Dir::STAY.plus(arg(0)?, Dir::unpack(arg(1)?)).map(Dir::pack)
        }
        (Op::Negate, _) => arg(0)?.checked_neg(),
        (Op::Abs, _) => arg(0)?.checked_abs(),
        (Op::Add, _) => arg(0)?.checked_add(arg(1)?),
        (Op::Subtract, _) => arg(0)?.checked_sub(arg(1)?),
        (Op::Multiply, _) => arg(0)?.checked_mul(arg(1)?),
        (Op::Divide | Op::Remainder, _) => {
            let (a, b) = (i128::from(arg(0)?), i128::from(arg(1)?));
            if b == 0 {
                return fault(expr.span, "division by zero");
            }
            let floor = (a * b.signum()).div_euclid(b.abs());
            (if expr.op == Op::Divide { floor } else { a - floor * b }).try_into().ok()
        }
        (op, _) => unreachable!("the checker lets no {op:?} into a constant"),
    };
    result.map_or_else(|| fault(expr.span, "the result is too large"), Ok)
}

fn no_entry<T>(expr: &Expr, owner: &str, index: i64, length: usize) -> Ran<T> {
    fault(expr.span, format!("{owner} has no entry {index}: its {length} are numbered from 0"))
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
                Binding::Walk(_) => unreachable!("the checker lets no walk into a formula"),
            },
            Op::Pattern(index) => self.eval(&self.stage.patterns[index], cell)?,
            Op::Walled => {
                self.stage.is_walled(cell, Dir::unpack(self.eval(&expr.args[0], cell)?)).into()
            }
            Op::Look => {
                let dir = Dir::unpack(self.eval(&expr.args[1], cell)?);
                geometry.step(cell, dir).map_or(Ok(0), |there| self.eval(&expr.args[0], there))?
            }
            Op::Neighbours { diagonal } => {
                let mut sum = 0i128;
                for there in
                    Dir::neighbours(diagonal).iter().filter_map(|&dir| geometry.step(cell, dir))
                {
                    self.tick()?;
                    sum += i128::from(self.eval(&expr.args[0], there)?);
                }
                sum.try_into().or_else(|_| fault(expr.span, "the sum is too large"))?
            }
            Op::Reduce(_) => self.whole(expr, 0)?,
            op if op.reads_whole_board() => self.whole(expr, cell)?,
            _ => combine(self.stage, expr, |arg| self.eval(arg, cell))?,
        })
    }

    pub(super) fn grid(&mut self, expr: &Expr) -> Ran<Vec<i64>> {
        (0..self.stage.geometry.cells())
            .map(|cell| self.tick().and_then(|()| self.eval(expr, cell)))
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
            self.tick()?;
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
    fn whole(&mut self, expr: &Expr, index: usize) -> Ran<i64> {
        if let Some((_, values)) = self.memo.get(&std::ptr::from_ref(expr)) {
            return Ok(values[index]);
        }
        let values: Rc<[i64]> = match expr.op {
            Op::Reduce(how) => {
                let [value, among, ..] = &expr.args[..] else { unreachable!("a total has both") };
                let skips_zeros = matches!(
                    (how, among.op),
                    (Reduce::Any | Reduce::Sum, Op::Const(_) | Op::Kind(_))
                );
                let cells = match skips_zeros.then(|| self.candidates(value)).flatten() {
                    Some(cells) => self.filter(cells, among)?,
                    None => self.cells_where(among)?,
                };
                [self.reduce(how, expr, &cells)?].into()
            }
            Op::Per(how) => self.reduce_per_label(how, expr)?,
            Op::Groups => self.groups(&expr.args)?.into(),
            Op::Ray => self.ray(&expr.args)?.into(),
            _ => self.walk(expr)?.into(),
        };
        self.memo.insert(expr, (expr.open, values.clone()));
        Ok(values[index])
    }

    fn reduce_per_label(&mut self, how: Reduce, expr: &Expr) -> Ran<Rc<[i64]>> {
        let labels = self.grid(&expr.args[2])?;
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
            result = Some(result.map_or(value, |so_far| match how {
                Reduce::Sum => so_far + value,
                Reduce::Min => so_far.min(value),
                _ => so_far.max(value),
            }));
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
