//! The functions that follow a way across the board.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::{Machine, Ran, fault};
use crate::game::{Dir, Expr, FAR, Op};

impl Machine<'_> {
    /// `flood`, `distance` or `toward`, which are three views of one search.
    pub(super) fn walk(&mut self, expr: &Expr) -> Ran<Vec<i64>> {
        let stage = self.stage;
        let dirs = Dir::neighbours(expr.op == Op::Straight { diagonal: true });
        let step = |cell, dir| match expr.op {
            Op::Straight { .. } => stage.geometry.step(cell, dir),
            _ => stage.pass(cell, dir),
        };
        let mut queue = VecDeque::from(self.cells_where(&expr.args[0])?);
        let open = self.grid(&expr.args[1])?;
        let costs = expr.args.get(2).map(|cost| self.costs(cost, &open)).transpose()?;
        let mut distance = vec![FAR; open.len()];
        queue.iter().for_each(|&cell| distance[cell] = 0);
        // Where steps differ in cost, cells must be taken cheapest first.
        let mut priced = BinaryHeap::new();
        while let Some(cell) = queue.pop_front().or_else(|| priced.pop().map(|(_, cell)| cell)) {
            self.tick()?;
            for next in dirs.iter().filter_map(|&dir| step(cell, dir)) {
                let total = distance[cell].saturating_add(costs.as_ref().map_or(1, |it| it[next]));
                if open[next] == 1 && total < distance[next] {
                    distance[next] = total;
                    match costs {
                        Some(_) => priced.push((Reverse(total), next)),
                        None => queue.push_back(next),
                    }
                }
            }
        }
        let first_step = |cell: usize| {
            let closer = |dir: &&Dir| {
                step(cell, **dir).is_some_and(|next| distance[next] + 1 == distance[cell])
            };
            dirs.iter().find(closer).map_or(0, |dir| dir.pack())
        };
        Ok(match expr.op {
            Op::Flood => distance.iter().map(|&steps| (steps < FAR).into()).collect(),
            Op::Toward => (0..open.len()).map(first_step).collect(),
            _ => distance,
        })
    }

    /// What it costs to enter each cell that is `open`.
    fn costs(&mut self, cost: &Expr, open: &[i64]) -> Ran<Vec<i64>> {
        let read = |cell: usize| match if open[cell] == 1 { self.eval(cost, cell)? } else { 0 } {
            negative @ ..0 => fault(cost.span, format!("a cost cannot be {negative}")),
            cost => Ok(cost),
        };
        (0..open.len()).map(read).collect()
    }

    /// Labels each group by its first cell, counted from 1.
    pub(super) fn groups(&mut self, args: &[Expr]) -> Ran<Vec<i64>> {
        let members = self.grid(&args[0])?;
        // Each cell points to an earlier one of its group, or to itself.
        let mut earlier = Vec::from_iter(0..members.len());
        let first = |earlier: &mut [usize], mut cell: usize| {
            while earlier[cell] != cell {
                (earlier[cell], cell) = (earlier[earlier[cell]], earlier[cell]);
            }
            cell
        };
        for cell in (0..members.len()).filter(|&cell| members[cell] == 1) {
            for (dir, joins) in [Dir::DOWN, Dir::RIGHT].into_iter().zip(&args[1..]) {
                let next = self.stage.pass(cell, dir).filter(|&next| members[next] == 1);
                if let Some(next) = next
                    && self.touches(&[cell], joins)?
                {
                    let ends = [cell, next].map(|end| first(&mut earlier, end));
                    earlier[ends[0].max(ends[1])] = ends[0].min(ends[1]);
                }
            }
        }
        Ok((0..members.len())
            .map(|it| members[it] * (first(&mut earlier, it) as i64 + 1))
            .collect())
    }

    pub(super) fn ray(&mut self, args: &[Expr]) -> Ran<Vec<i64>> {
        let stage = self.stage;
        let open = self.grid(&args[2])?;
        // The direction of the last ray to reach each cell: another like it has nothing to add.
        let mut lit = vec![Dir::STAY; open.len()];
        for source in self.cells_where(&args[0])? {
            let dir = Dir::unpack(self.eval(&args[1], source)?);
            let mut cell = source;
            while let Some(next) = stage
                .pass(cell, dir)
                .filter(|&it| dir != Dir::STAY && open[it] == 1 && lit[it] != dir)
            {
                self.tick()?;
                (lit[next], cell) = (dir, next);
            }
        }
        Ok(lit.iter().map(|&dir| (dir != Dir::STAY).into()).collect())
    }
}
