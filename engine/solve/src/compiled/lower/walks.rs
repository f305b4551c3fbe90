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
        let through = self.flag(&expr.args[if expr.op == Op::Ray { 2 } else { 1 }], care)?;
        let op = match expr.op {
            Op::Distance if expr.args.len() == 2 && self.stage.walls.is_empty() => {
                Op::Straight { diagonal: false }
            }
            op => op,
        };
        Ok(match op {
            Op::Distance if expr.args.len() == 3 => {
                Value::Number(self.least_cost(from, through, &expr.args[2], care)?)
            }
            Op::Ray => Value::flag(self.ray(from, &expr.args[1], through, care)?),
            Op::Flood => Value::flag(self.spread(op, from, through)?[0]),
            Op::Toward => {
                let firsts = self.spread(op, from, through)?;
                let ways = zip(Dir::FOUR, firsts[2..].iter().copied()).collect();
                Value::Direction(self.b.ways(ways)?)
            }
            Op::Straight { diagonal }
                if through == ONE
                    && !self.stage.geometry.wraps
                    && self.is_one_cell(&expr.args[0]) =>
            {
                Value::Number(self.straight_distance(from, diagonal))
            }
            _ => {
                let planes = self.spread(op, from, through)?;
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
            Op::Straight { diagonal } => (u8::from(diagonal), 2 * digits),
            Op::Distance => (4, 2 * digits),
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
                    let wall =
                        if matches!(op, Op::Straight { .. }) { ZERO } else { this.walled(*dir) };
                    let beside = this.b.and(beside, !wall);
                    if op == Op::Toward {
                        let new = this.b.all([beside, through, !reached, !front]);
                        planes[2 + index] = this.b.or(planes[2 + index], new);
                    }
                    front = this.b.or(front, beside);
                }
                front = this.b.all([front, through, !reached]);
                reached = this.b.or(reached, front);
                if matches!(op, Op::Straight { .. } | Op::Distance) {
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

    /// Each round, a cell takes a neighbour's total and its own cost, where that is less than it has.
    fn least_cost(&mut self, from: Lit, through: Lit, cost: &Expr, care: Lit) -> Lowered<Number> {
        let read = self.b.and(care, through);
        let cost = self.number(cost, read)?;
        self.fault_if(read, cost.sign());
        let (cost, far) = (cost.within(0, cost.max.max(0)), Number::constant(FAR.into()));
        let digits = width(0, (cost.max * self.stage.geometry.cells() as i128).min(FAR.into()));
        let first = [vec![from], vec![ZERO; digits]].concat();
        let planes = self.repeat_with_sums(first, vec![1..1 + digits; 1], |this, mut planes| {
            let mut changed = ZERO;
            for dir in Dir::FOUR {
                let other: Vec<_> =
                    planes.iter().map(|&it| this.b.shift(it, dir.reversed())).collect();
                let total = this.b.add(&Number::unsigned(&other[1..]), &cost);
                let is_less = this.b.less(&total, &Number::unsigned(&planes[1..]));
                let is_new = this.b.or(is_less, !planes[0]);
                let (is_near, wall) = (this.b.less(&total, &far), this.walled(dir));
                let takes = this.b.all([other[0], through, !wall, is_near, is_new]);
                let new = [ONE].into_iter().chain((0..digits).map(|digit| total.digit(digit)));
                planes =
                    zip(new, planes).map(|(new, own)| this.b.select(takes, new, own)).collect();
                changed = this.b.or(changed, takes);
            }
            Ok((planes, this.b.any(changed)))
        })?;
        Ok(self.b.choose(planes[0], &Number::unsigned(&planes[1..]), &far))
    }

    fn ray(&mut self, from: Lit, dir: &Expr, through: Lit, care: Lit) -> Lowered<Lit> {
        let care = self.b.and(care, from);
        self.direction(dir, care)?.into_iter().try_fold(ZERO, |lit, (dir, cells)| {
            let sources = self.b.and(from, cells);
            let planes = self.repeat(vec![ZERO, sources], |this, planes| {
                let wall = this.walled(dir);
                let going = this.b.and(planes[1], !wall);
                let ahead = this.b.shift(going, dir);
                let front = this.b.all([ahead, through, !planes[0]]);
                Ok((vec![this.b.or(planes[0], front), front], this.b.any(front)))
            })?;
            Ok(self.b.or(lit, planes[0]))
        })
    }
}
