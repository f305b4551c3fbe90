//! The functions that traverse the board. Each is a front that spreads, a round a step.

use std::iter::zip;

use super::number::{Number, width};
use super::values::Value;
use super::{Lowered, Lowering};
use crate::compiled::logic::{Lit, ONE, ZERO};
use gridwright_core::game::{Dir, Expr, FAR, Tiling, Traversal};

impl Lowering<'_> {
    pub(super) fn traversal(
        &mut self,
        function: Traversal,
        args: &[Expr],
        care: Lit,
    ) -> Lowered<Value> {
        let care = self.b.any(care);
        let from = self.flag(&args[0], care)?;
        Ok(match function {
            Traversal::Groups => Value::Number(self.groups(from, &args[1..], care)?),
            Traversal::Ray => {
                let through = self.flag(&args[2], care)?;
                Value::flag(self.ray(from, &args[1], through, care)?)
            }
            Traversal::Flood => {
                let through = self.flag(&args[1], care)?;
                Value::flag(self.spread(function, from, through)?[0])
            }
            Traversal::Toward => {
                let through = self.flag(&args[1], care)?;
                let firsts = self.spread(function, from, through)?;
                Value::Direction(
                    self.b.ways(zip(Dir::FOUR, firsts[2..].iter().copied()).collect())?,
                )
            }
            Traversal::Distance | Traversal::Straight { .. } => {
                Value::Number(self.distance(function, from, args, care)?)
            }
        })
    }

    fn distance(
        &mut self,
        mut function: Traversal,
        from: Lit,
        args: &[Expr],
        care: Lit,
    ) -> Lowered<Number> {
        let through = self.flag(&args[1], care)?;
        if let Some(cost) = args.get(2) {
            return self.least_cost(from, through, cost, care);
        } else if function == Traversal::Distance && self.stage.walls.is_empty() {
            function = Traversal::Straight { diagonal: false };
        }
        if let Traversal::Straight { diagonal } = function
            && through == ONE
            && !self.stage.geometry.wraps()
            && self.is_one_cell(&args[0])
        {
            return Ok(self.straight_distance(from, diagonal));
        }
        let planes = self.spread(function, from, through)?;
        let steps = Number::unsigned(&planes[2..2 + (planes.len() - 2) / 2]);
        Ok(self.b.choose(planes[0], &steps, &Number::constant(FAR.into())))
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
    fn spread(&mut self, function: Traversal, from: Lit, through: Lit) -> Lowered<Vec<Lit>> {
        if let Some(known) = self.searches.get(&(function, from, through)) {
            return Ok(known.clone());
        }
        let ignores_walls = matches!(function, Traversal::Straight { .. });
        let counts_steps = ignores_walls || function == Traversal::Distance;
        let digits = if counts_steps { width(0, self.stage.geometry.cells() as i128) } else { 0 };
        let results = if function == Traversal::Toward { 4 } else { 2 * digits };
        let dirs = Tiling::Square.neighbours(function == Traversal::Straight { diagonal: true });
        let first = [vec![from, from], vec![ZERO; results]].concat();
        let planes = self.repeat(first, |this, planes| {
            let (reached, last_front) = (planes[0], planes[1]);
            let (mut front, mut results) = (ZERO, planes[2..].to_vec());
            for (index, dir) in dirs.iter().enumerate() {
                let beside = this.b.shift(last_front, dir.reversed());
                let wall = if ignores_walls { ZERO } else { this.walled(*dir) };
                let beside = this.b.and(beside, !wall);
                if function == Traversal::Toward {
                    let new = this.b.all([beside, through, !reached, !front]);
                    results[index] = this.b.or(results[index], new);
                }
                front = this.b.or(front, beside);
            }
            front = this.b.all([front, through, !reached]);
            let reached = this.b.or(reached, front);
            if counts_steps {
                let (distance, round) = results.split_at_mut(digits);
                let next = this.b.add(&Number::unsigned(round), &Number::constant(1));
                for digit in 0..digits {
                    let new = this.b.and(front, next.digit(digit));
                    distance[digit] = this.b.or(distance[digit], new);
                    round[digit] = next.digit(digit);
                }
            }
            Ok(([vec![reached, front], results].concat(), this.b.any(front)))
        })?;
        self.searches.insert((function, from, through), planes.clone());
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
