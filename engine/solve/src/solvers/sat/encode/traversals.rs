//! The functions that traverse the board.

use std::collections::BTreeMap;

use gridwright_core::game::{Dir, Expr, FAR, Tiling, Traversal};

use super::Encoder;
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::solvers::sat::cnf::{Graph, Num};

impl Encoder<'_> {
    pub(super) fn traverse(&mut self, function: Traversal, args: &[Expr]) -> Vec<Num> {
        let from = self.flags(&args[0]);
        match function {
            _ if self.game.tiling != Tiling::Square || self.game.wall_kinds.is_some() => {
                self.cnf.decline("its ways need flat squares, and walls that stay")
            }
            Traversal::Ray => self.ray(&from, &args[1], &args[2]),
            Traversal::Groups => self.groups(from, &args[1..]),
            Traversal::Flood => {
                let graph = self.graph(&args[1], &Dir::FOUR, true);
                self.cnf.reach(from, graph.into()).iter().map(|&flag| flag.into()).collect()
            }
            Traversal::Distance if args.len() > 2 => {
                self.cnf.decline("it has no `distance` by cost")
            }
            Traversal::Toward => self.cnf.decline("it has no `toward`"),
            Traversal::Distance => {
                let graph = self.graph(&args[1], &Dir::FOUR, true);
                self.distances(from, &graph)
            }
            Traversal::Straight { diagonal } => {
                let graph = self.graph(&args[1], Tiling::Square.neighbours(diagonal), false);
                self.distances(from, &graph)
            }
        }
    }

    /// The cell that a step of `dir` comes from to enter `cell`, if it is not walled off.
    fn behind(&self, cell: usize, dir: Dir, minds_walls: bool) -> Option<usize> {
        let from = self.stage.geometry.step(cell, dir.reversed())?;
        (!minds_walls || !self.stage.is_walled(from, dir)).then_some(from)
    }

    fn graph(&mut self, through: &Expr, dirs: &[Dir], minds_walls: bool) -> Graph {
        let links = |cell| {
            let behind = dirs.iter().filter_map(|&dir| self.behind(cell, dir, minds_walls));
            behind.map(|from| (from as u32, ONE)).collect()
        };
        let has_cycles = dirs.len() > 1 || self.stage.geometry.wraps();
        Graph { links: self.cells().map(links).collect(), entry: self.flags(through), has_cycles }
    }

    fn ray(&mut self, from: &[Lit], dir: &Expr, through: &Expr) -> Vec<Num> {
        let (entry, mut lit) = (self.flags(through), vec![Vec::new(); from.len()]);
        // By direction, the cells that a ray enters first.
        let mut firsts = BTreeMap::<Dir, Vec<Lit>>::new();
        for (cell, &is_source) in from.iter().enumerate().filter(|(_, it)| **it != ZERO) {
            let dir = self.guarded(is_source, |this| this.eval(dir, cell));
            for &(dir, is) in self.cnf.cases(dir).iter().filter(|it| it.0 != 0) {
                let dir = Dir::unpack(dir);
                let next = self.stage.geometry.step(cell, dir);
                if let Some(next) = next.filter(|_| !self.stage.is_walled(cell, dir)) {
                    let firsts = firsts.entry(dir).or_insert_with(|| vec![ZERO; from.len()]);
                    firsts[next] = self.cnf.all([is_source, is, entry[next]]);
                }
            }
        }
        for (dir, firsts) in firsts {
            let graph = self.graph(through, &[dir], true);
            let reached = self.cnf.reach(firsts, graph.into());
            lit.iter_mut().zip(&*reached).for_each(|(rays, &flag)| rays.push(flag));
        }
        lit.into_iter().map(|rays| self.cnf.any(rays).into()).collect()
    }

    fn groups(&mut self, members: Vec<Lit>, joins: &[Expr]) -> Vec<Num> {
        let mut links = vec![smallvec::SmallVec::new(); members.len()];
        for cell in self.cells() {
            for (dir, joins) in [Dir::DOWN, Dir::RIGHT].into_iter().zip(joins) {
                let next = self.stage.geometry.step(cell, dir);
                let Some(next) = next.filter(|_| !self.stage.is_walled(cell, dir)) else {
                    continue;
                };
                let both = self.cnf.and(members[cell], members[next]);
                let link = self.guarded(both, |this| this.flag(joins, cell));
                links[next].push((cell as u32, link));
                links[cell].push((next as u32, link));
            }
        }
        self.cnf.groups(Graph { entry: members, links, has_cycles: true })
    }

    /// A breadth-first search, written out for as many steps as a way can have.
    fn distances(&mut self, mut within: Vec<Lit>, graph: &Graph) -> Vec<Num> {
        let mut cases = Vec::from_iter(within.iter().map(|&flag| vec![(0, flag)]));
        let longest = match graph.entry.iter().all(|&it| it == ONE) && self.stage.walls.is_empty() {
            true => self.stage.geometry.rows + self.stage.geometry.cols,
            false => within.len(),
        };
        for steps in 1..=longest as i64 {
            if !self.cnf.goes_on(within.len()) {
                break;
            }
            let mut spread = |cell: usize| {
                let near = self.cnf.any(graph.links[cell].iter().map(|it| within[it.0 as usize]));
                let entered = self.cnf.and(near, graph.entry[cell]);
                cases[cell].push((steps, self.cnf.and(entered, !within[cell])));
                self.cnf.or(within[cell], entered)
            };
            let next = Vec::from_iter((0..within.len()).map(&mut spread));
            if std::mem::replace(&mut within, next) == within {
                break;
            }
        }
        let number = |(cases, within): (Vec<_>, Lit)| {
            self.cnf.listed(cases.into_iter().chain([(FAR, !within)]))
        };
        cases.into_iter().zip(within).map(number).collect()
    }
}
