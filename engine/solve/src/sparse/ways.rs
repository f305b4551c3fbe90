//! The functions that follow a way across the board. Each looks at a cell a few times at most.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gridwright_core::game::{Dir, Expr, FAR, Op};

use super::formulas::Compiler;
use super::grid::Cell;
use super::regions::Region;
use super::run::{Overlay, Run};
use super::term::{Code, Source, Term};

/// A search from some cells, which goes only as far as it is asked about. Its overlay has `FAR`
/// less the distance, and its memo how many of the overlay's cells have been gone on from.
#[derive(Clone)]
struct Spread {
    slot: usize,
    sources: Vec<Source>,
    from: Term,
    through: Term,
    cost: Option<Code>,
    dirs: &'static [Dir],
    /// Nothing is in its way.
    is_straight: bool,
}

impl Spread {
    #[inline]
    fn begin(&self, run: &mut Run) {
        run.remember(self.slot, &self.sources, |run| {
            let mut nearness = run.blank(self.slot);
            self.from.each_cell(run, |_, cell| nearness.set(cell, FAR));
            self.through.prove(run);
            let done =
                self.cost.as_ref().map_or(0, |cost| self.cheapest_first(run, cost, &mut nearness));
            run.overlays[self.slot] = nearness;
            done as i64
        });
    }

    /// Finishes the search, and tells how many cells it reached.
    fn cheapest_first(&self, run: &mut Run, cost: &Code, nearness: &mut Overlay) -> usize {
        self.through.each_cell(run, |run, cell| {
            if cost.at(run, cell) < 0 {
                run.fault();
            }
        });
        let mut queue: BinaryHeap<_> =
            nearness.cells.iter().map(|&it| (FAR, Reverse(it))).collect();
        while let Some((own, Reverse(cell))) = queue.pop().filter(|_| run.tick(4)) {
            for &dir in self.dirs {
                // A cell costs the same from any side, so the first way to it is the cheapest.
                let next = run.pass(cell, dir).filter(|&next| nearness.get(next) == 0);
                if let Some(next) = next.filter(|&next| self.through.code.holds(run, next))
                    && let near @ 1.. = own - cost.at(run, next)
                {
                    nearness.set(next, near);
                    queue.push((near, Reverse(next)));
                }
            }
        }
        nearness.cells.len()
    }

    /// Goes on until it reaches `wanted`, or else to its end.
    fn advance(&self, run: &mut Run, wanted: Option<Cell>) {
        let mut nearness = std::mem::take(&mut run.overlays[self.slot]);
        let mut done = run.memos[self.slot].value as usize;
        while let Some(&cell) = nearness.cells.get(done)
            && wanted.is_none_or(|wanted| nearness.get(wanted) == 0)
            && run.tick(4)
        {
            for &dir in self.dirs {
                let next = if self.is_straight {
                    run.world.grid.step(cell, dir)
                } else {
                    run.pass(cell, dir)
                };
                if let Some(next) = next
                    && nearness.get(next) == 0
                    && self.through.code.holds(run, next)
                {
                    nearness.set(next, nearness.get(cell) - 1);
                }
            }
            done += 1;
        }
        run.overlays[self.slot] = nearness;
        run.memos[self.slot].value = done as i64;
        if run.halt.is_some() {
            run.memos[self.slot].made = 0;
        }
    }

    #[inline]
    fn distance(&self, run: &mut Run, cell: Cell) -> i64 {
        const FEW_SOURCES: usize = 8;
        self.begin(run);
        let (reached, done) = (&run.overlays[self.slot], run.memos[self.slot].value as usize);
        if self.is_straight && done == 0 && reached.cells.len() <= FEW_SOURCES {
            let spans = reached
                .cells
                .iter()
                .map(|&from| run.world.grid.span(from, cell, self.dirs.len() > 4));
            return spans.min().map_or(FAR, i64::from);
        }
        if reached.get(cell) == 0 && done < reached.cells.len() {
            self.advance(run, Some(cell));
        }
        FAR - run.overlays[self.slot].get(cell)
    }

    fn first_step(&self, run: &mut Run, cell: Cell) -> i64 {
        let wanted = FAR - self.distance(run, cell) + 1;
        let is_closer = |dir: &&Dir| {
            run.pass(cell, **dir).is_some_and(|next| run.overlays[self.slot].get(next) == wanted)
        };
        self.dirs.iter().find(is_closer).map_or(0, |dir| dir.pack())
    }
}

/// Gives each cell the direction of a ray that lights it.
fn shine(run: &mut Run, from: &Term, dir: &Code, through: &Term, lit: &mut Overlay) {
    through.prove(run);
    from.each_cell(run, |run, mut cell| {
        let way = dir.at(run, cell);
        while let Some(next) = run.pass(cell, Dir::unpack(way))
            && way != 0
            && lit.get(next) != way
            && run.tick(1)
            && through.code.holds(run, next)
        {
            lit.set(next, way);
            cell = next;
        }
    });
}

/// Labels each group by its first cell, counted from 1.
fn label_groups(run: &mut Run, members: &Term, joins: &[Code; 2], labels: &mut Overlay) {
    // Until the end, a cell has the label of an earlier one of its group, or its own.
    let first = |labels: &mut Overlay, cell: Cell| {
        let mut label = i64::from(cell) + 1;
        while let earlier = labels.get(label as Cell - 1)
            && earlier != label
        {
            labels.set(label as Cell - 1, labels.get(earlier as Cell - 1));
            label = earlier;
        }
        label
    };
    members.each_cell(run, |_, cell| labels.set(cell, i64::from(cell) + 1));
    for index in 0..labels.cells.len() {
        let cell = labels.cells[index];
        for (dir, joins) in [Dir::DOWN, Dir::RIGHT].into_iter().zip(joins) {
            if let Some(next) = run.pass(cell, dir)
                && labels.get(next) != 0
                && run.tick(1)
                && joins.holds(run, cell)
            {
                let (own, other) = (first(labels, cell), first(labels, next));
                labels.set(own.max(other) as Cell - 1, own.min(other));
            }
        }
    }
    for index in 0..labels.cells.len() {
        let label = first(labels, labels.cells[index]);
        labels.set(labels.cells[index], label);
    }
}

type Fill = dyn Fn(&mut Run, &mut Overlay) + Send + Sync;

impl Compiler<'_> {
    pub fn way(&mut self, expr: &Expr, args: &[Term], slot: usize, plain: Term) -> Term {
        let from = self.searched(args[0].clone(), &expr.args[0]);
        let sources = plain.sources.clone();
        // A term that reads an overlay, which `fill` makes all at once.
        let filled = |fill: Box<Fill>, size: u64| {
            let sources = sources.clone();
            let code = Code::new(move |run, cell| {
                run.remember(slot, &sources, |run| {
                    let mut overlay = run.blank(slot);
                    fill(run, &mut overlay);
                    run.overlays[slot] = overlay;
                    0
                });
                let value = run.overlays[slot].get(cell);
                if size == 1 { (value != 0).into() } else { value }
            });
            let region = Region::Overlay(slot, code.clone());
            Term { code, size, region, fills_region: true, ..plain.clone() }
        };
        if expr.op == Op::Ray {
            let (dir, through) = (args[1].code.clone(), args[2].clone());
            return filled(Box::new(move |run, lit| shine(run, &from, &dir, &through, lit)), 1);
        } else if expr.op == Op::Groups {
            let joins = [args[1].code.clone(), args[2].code.clone()];
            let fill =
                move |run: &mut Run, labels: &mut Overlay| label_groups(run, &from, &joins, labels);
            return filled(Box::new(fill), self.stage.geometry.cells() as u64 + 1);
        }
        let spread = Spread {
            slot,
            sources,
            from,
            through: args[1].clone(),
            cost: args.get(2).map(|cost| cost.code.clone()),
            dirs: Dir::neighbours(expr.op == Op::Straight { diagonal: true }),
            is_straight: matches!(expr.op, Op::Straight { .. }),
        };
        let plain = Term { is_safe: plain.is_safe && spread.cost.is_none(), size: 1, ..plain };
        match expr.op {
            Op::Flood => {
                let whole = spread.clone();
                let fill = Code::new(move |run, _| {
                    whole.begin(run);
                    whole.advance(run, None);
                    0
                });
                let code = Code::new(move |run, cell| (spread.distance(run, cell) < FAR).into());
                Term { code, region: Region::Overlay(slot, fill), fills_region: true, ..plain }
            }
            Op::Toward => {
                Term { code: Code::new(move |run, cell| spread.first_step(run, cell)), ..plain }
            }
            _ => Term {
                code: Code::new(move |run, cell| spread.distance(run, cell)),
                size: FAR as u64,
                ..plain
            },
        }
    }
}
