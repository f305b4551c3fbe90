//! Shortcuts to the few cells on which some formulas can hold. They change no result, and keep a
//! formula that is read for each entity from costing the whole board each time.

use std::rc::Rc;

use super::{Binding, Machine};
use crate::game::{Expr, Op};

/// The one value that `flag` holds a row or a column to.
fn line(flag: &Expr, axis: Op) -> Option<&Expr> {
    match &flag.args[..] {
        [own, value] if (flag.op, own.op) == (Op::Equal, axis) && !value.grid => Some(value),
        _ => None,
    }
}

impl Machine<'_> {
    /// Cells in reading order, outside which `flag` is 0 and does not fault.
    pub(super) fn candidates(&mut self, flag: &Expr) -> Option<Vec<usize>> {
        let geometry = self.stage.geometry;
        match (flag.op, &flag.args[..]) {
            (Op::And, [row, col]) if line(row, Op::Row).and(line(col, Op::Col)).is_some() => {
                let row = self.position(line(row, Op::Row)?, geometry.rows)?;
                Some(vec![row * geometry.cols + self.position(line(col, Op::Col)?, geometry.cols)?])
            }
            (Op::And, [Expr { op: Op::Kind(_), .. }, rest]) | (Op::And, [rest, _]) => {
                self.candidates(rest)
            }
            (Op::Var(var), _) => match self.vars[var] {
                Binding::Entity { layer, id, seen }
                    if self.world.id_at(layer, seen) == Some(id) =>
                {
                    let entity = self.world.entity_at(self.game, layer, seen)?;
                    Some(entity.cells.to_vec())
                }
                _ => None,
            },
            _ if line(flag, Op::Row).is_some() => {
                let row = self.position(&flag.args[1], geometry.rows)?;
                Some((row * geometry.cols..(row + 1) * geometry.cols).collect())
            }
            // Outside a step nothing changes, so an index serves every entity.
            (Op::Equal, [grid, own] | [own, grid])
                if self.depth == 0 && !grid.open && own.open && !own.grid =>
            {
                let (index, own) = (self.index(flag, grid)?, self.eval(own, 0).ok()?);
                let pairs = index.as_chunks().0;
                let equal = &pairs[pairs.partition_point(|&[value, _]| value < own)..];
                Some(equal.iter().take_while(|it| it[0] == own).map(|it| it[1] as usize).collect())
            }
            _ => None,
        }
    }

    /// The value of `expr`, or else the nearest of so many places.
    fn position(&mut self, expr: &Expr, places: usize) -> Option<usize> {
        Some(self.eval(expr, 0).ok()?.clamp(0, places as i64 - 1) as usize)
    }

    /// Each value of `grid` with its cell, sorted. It is remembered in the name of `owner`.
    fn index(&mut self, owner: &Expr, grid: &Expr) -> Option<Rc<[i64]>> {
        if let Some((_, index)) = self.memo.get(&std::ptr::from_ref(owner)) {
            return Some(index.clone());
        }
        let values = self.grid(grid).ok()?.into_iter();
        let mut pairs: Vec<_> = values.zip(0..).map(|(value, cell)| [value, cell]).collect();
        pairs.sort_unstable();
        let index: Rc<[i64]> = pairs.as_flattened().into();
        self.memo.insert(owner, (false, index.clone()));
        Some(index)
    }
}
