//! The functions that follow a way across the board.

use std::collections::VecDeque;

use super::{Machine, Ran};
use crate::game::{Dir, Expr, FAR, Op};

impl Machine<'_> {
    /// `flood`, `distance` or `toward`, which are three views of one breadth-first search.
    pub(super) fn walk(&mut self, expr: &Expr) -> Ran<Vec<i64>> {
        let geometry = self.stage.geometry;
        let dirs = Dir::neighbours(expr.op == Op::Distance { diagonal: true });
        let mut queue = VecDeque::from(self.cells_where(&expr.args[0])?);
        let open = self.grid(&expr.args[1])?;
        let mut distance = vec![FAR; geometry.cells()];
        queue.iter().for_each(|&cell| distance[cell] = 0);
        while let Some(cell) = queue.pop_front() {
            self.tick()?;
            for next in dirs.iter().filter_map(|&dir| geometry.step(cell, dir)) {
                if open[next] == 1 && distance[next] == FAR {
                    distance[next] = distance[cell] + 1;
                    queue.push_back(next);
                }
            }
        }
        let first_step = |cell: usize| {
            let closer = |dir: &&Dir| {
                geometry.step(cell, **dir).is_some_and(|next| distance[next] + 1 == distance[cell])
            };
            dirs.iter().find(closer).map_or(0, |dir| dir.pack())
        };
        Ok(match expr.op {
            Op::Flood => distance.iter().map(|&steps| (steps < FAR).into()).collect(),
            Op::Toward => (0..geometry.cells()).map(first_step).collect(),
            _ => distance,
        })
    }

    pub(super) fn ray(&mut self, args: &[Expr]) -> Ran<Vec<i64>> {
        let geometry = self.stage.geometry;
        let open = self.grid(&args[2])?;
        // The direction of the last ray to reach each cell: another like it has nothing to add.
        let mut lit = vec![Dir::STAY; geometry.cells()];
        for source in self.cells_where(&args[0])? {
            let dir = Dir::unpack(self.eval(&args[1], source)?);
            let mut cell = source;
            while let Some(next) = geometry
                .step(cell, dir)
                .filter(|&it| dir != Dir::STAY && open[it] == 1 && lit[it] != dir)
            {
                self.tick()?;
                (lit[next], cell) = (dir, next);
            }
        }
        Ok(lit.iter().map(|&dir| (dir != Dir::STAY).into()).collect())
    }
}
