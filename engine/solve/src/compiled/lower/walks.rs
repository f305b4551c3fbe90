//! The functions that follow a way across the board: each is a front that spreads, a round a step.

use std::iter::zip;

use super::number::{Number, width};
use super::values::Value;
use super::{Lowered, Lowering};
use crate::compiled::logic::{Lit, ONE, ZERO};
use gridwright_core::game::{Dir, Expr, FAR, Op};

impl Lowering<'_> {
    pub(super) fn walk(&mut self, expr: &Expr, care: Lit) -> Lowered<Value> {
        let care = self.b.any(care);
        let from = self.flag(&expr.args[0], care)?;
        let through = self.flag(&expr.args[expr.args.len() - 1], care)?;
        Ok(match expr.op {
            Op::Ray => Value::flag(self.ray(from, &expr.args[1], through, care)?),
            Op::Flood => Value::flag(self.spread(expr.op, from, through)?[0]),
            Op::Toward => {
                let firsts = self.spread(expr.op, from, through)?;
                let ways = zip(Dir::FOUR, firsts[2..].iter().copied()).collect();
                Value::Direction(self.b.ways(ways)?)
            }
            Op::Distance { diagonal }
                if through == ONE
                    && !self.stage.geometry.wraps
                    && self.is_one_cell(&expr.args[0]) =>
            {
                Value::Number(self.straight_distance(from, diagonal))
            }
            _ => {
                let planes = self.spread(expr.op, from, through)?;
                let steps = Number::unsigned(&planes[2..2 + (planes.len() - 2) / 2]);
                Value::Number(self.b.choose(planes[0], &steps, &Number::constant(FAR.into())))
            }
        })
    }

    fn straight_distance(&mut self, cell: Lit, diagonal: bool) -> Number {
        let [rows, cols] = [0, 1].map(|axis| {
            let all = self.coordinate(axis);
            let own = all.map(|digit| self.b.at(cell, digit));
            let offset = self.b.subtract(&all, &own);
            self.b.magnitude(&offset)
        });
        if diagonal { self.extreme(true, &rows, &cols) } else { self.b.add(&rows, &cols) }
    }

    /// The cells reached and the last front. For `toward`, the cells that go each way follow; for
    /// a distance, its digits and those of the round.
    fn spread(&mut self, op: Op, from: Lit, through: Lit) -> Lowered<Vec<Lit>> {
        let digits = width(0, self.stage.geometry.cells() as i128);
        let (tag, notes) = match op {
            Op::Distance { diagonal } => (u8::from(diagonal), 2 * digits),
            Op::Toward => (2, 4),
            _ => (3, 0),
        };
        if let Some(known) = self.walks.get(&(tag, from, through)) {
            return Ok(known.clone());
        }
        let planes =
            self.repeat([vec![from, from], vec![ZERO; notes]].concat(), |this, mut planes| {
                let (mut reached, mut front) = (planes[0], ZERO);
                for (index, dir) in Dir::neighbours(tag == 1).iter().enumerate() {
                    let beside = this.b.shift(planes[1], dir.reversed());
                    if op == Op::Toward {
                        let new = this.b.all([beside, through, !reached, !front]);
                        planes[2 + index] = this.b.or(planes[2 + index], new);
                    }
                    front = this.b.or(front, beside);
                }
                front = this.b.all([front, through, !reached]);
                reached = this.b.or(reached, front);
                if matches!(op, Op::Distance { .. }) {
                    let round =
                        this.b.add(&Number::unsigned(&planes[2 + digits..]), &Number::constant(1));
                    for digit in 0..digits {
                        let new = this.b.and(front, round.digit(digit));
                        planes[2 + digit] = this.b.or(planes[2 + digit], new);
                        planes[2 + digits + digit] = round.digit(digit);
                    }
                }
                planes[0] = reached;
                planes[1] = front;
                Ok((planes, this.b.any(front)))
            })?;
        self.walks.insert((tag, from, through), planes.clone());
        Ok(planes)
    }

    fn ray(&mut self, from: Lit, dir: &Expr, through: Lit, care: Lit) -> Lowered<Lit> {
        let care = self.b.and(care, from);
        self.direction(dir, care)?.into_iter().try_fold(ZERO, |lit, (dir, cells)| {
            let sources = self.b.and(from, cells);
            let planes = self.repeat(vec![ZERO, sources], |this, planes| {
                let ahead = this.b.shift(planes[1], dir);
                let front = this.b.all([ahead, through, !planes[0]]);
                Ok((vec![this.b.or(planes[0], front), front], this.b.any(front)))
            })?;
            Ok(self.b.or(lit, planes[0]))
        })
    }
}
