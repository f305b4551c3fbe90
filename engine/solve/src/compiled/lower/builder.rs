//! Builds the operations of a program.

use std::iter::zip;
use std::ops::{Deref, DerefMut, Range};

use super::Lowered;
use crate::compiled::bits::Bits;
use crate::compiled::logic::{Lit, Logic, Node, ONE, ZERO};
use crate::compiled::program::{Loop, Op, scope};
use gridwright_core::game::{Dir, Geometry};

pub(super) struct Builder {
    pub geometry: Geometry,
    pub logic: Logic<Op>,
    pub fixed: Vec<(String, Bits)>,
    pub loops: Vec<Loop>,
    /// By node; filled in as they are asked for.
    facts: Vec<Facts>,
    /// The scopes around what is being built, the innermost last.
    open: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    scope: u32,
    /// A bit for each of the open scopes that the node depends on.
    depends: u32,
    /// The node may differ from cell to cell.
    grid: bool,
}

/// How a plane changes from round to round.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Never,
    AsSingle,
    AsGrid,
}

/// A loop whose body is being built.
pub(super) struct OpenLoop {
    first: Vec<Lit>,
    changes: Vec<Change>,
    /// Planes that are the digits of a sum. They change together, as otherwise each carry would cost
    /// another try at the body.
    sums: Vec<Range<usize>>,
    /// What the body sees.
    pub planes: Vec<Lit>,
}

impl Deref for Builder {
    type Target = Logic<Op>;

    fn deref(&self) -> &Logic<Op> {
        &self.logic
    }
}

impl DerefMut for Builder {
    fn deref_mut(&mut self) -> &mut Logic<Op> {
        &mut self.logic
    }
}

impl Builder {
    pub fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            logic: Logic::default(),
            fixed: Vec::new(),
            loops: Vec::new(),
            facts: Vec::new(),
            open: vec![scope::BOARD, scope::STATE, scope::CHOICE],
        }
    }

    pub fn scopes(&mut self) -> Vec<u32> {
        self.update_facts();
        self.facts.iter().map(|facts| facts.scope).collect()
    }

    fn update_facts(&mut self) {
        for node in &self.logic.nodes[self.facts.len()..] {
            let of = |lit: Lit| self.facts[lit.node()];
            self.facts.push(match *node {
                Node::And(a, b)
                | Node::Xor(a, b)
                | Node::Other(Op::At(a, b) | Op::Ranked(a, b)) => {
                    let (a, b) = (of(a), of(b));
                    Facts {
                        scope: a.scope.max(b.scope),
                        depends: a.depends | b.depends,
                        grid: (a.grid || b.grid) && !matches!(node, Node::Other(_)),
                    }
                }
                Node::Other(Op::Shift(a, _) | Op::First(a) | Op::Reach(a, _)) => {
                    Facts { grid: true, ..of(a) }
                }
                Node::Other(Op::Any(a) | Op::Count(a) | Op::Part(a, _)) => {
                    Facts { grid: false, ..of(a) }
                }
                _ => Facts::default(),
            });
        }
    }

    fn facts(&mut self, lit: Lit) -> &mut Facts {
        self.update_facts();
        &mut self.facts[lit.node()]
    }

    /// A node with no operands, which lasts for the open scope at `depth`.
    pub fn leaf(&mut self, op: Op, depth: u32, grid: bool) -> Lit {
        let lit = self.shared(op);
        let scope = self.open[depth as usize];
        *self.facts(lit) = Facts { scope, depends: 1 << depth, grid };
        lit
    }

    pub fn constant(&mut self, name: impl FnOnce() -> String, bits: Bits) -> Lit {
        if let Some(value) = bits.uniform() {
            return value.into();
        }
        self.fixed.push((name(), bits));
        self.leaf(Op::Fixed(self.fixed.len() as u32 - 1), scope::BOARD, true)
    }

    /// Moves a plane by `dir`, round the board if it wraps.
    pub fn shift(&mut self, plane: Lit, dir: Dir) -> Lit {
        let rows = self.geometry.rows as i32;
        let cols = self.geometry.cols as i32;
        if !self.geometry.wraps() {
            return self.shift_flat(plane, dir);
        } else if !self.facts(plane).grid {
            return plane;
        }
        let down = dir.rows.rem_euclid(rows);
        let right = dir.cols.rem_euclid(cols);
        let parts = [(0, 0), (rows, 0), (0, cols), (rows, cols)]
            .map(|(up, left)| self.shift_flat(plane, Dir::new(down - up, right - left)));
        self.either(parts)
    }

    fn shift_flat(&mut self, plane: Lit, dir: Dir) -> Lit {
        let off = dir.rows.unsigned_abs() as usize >= self.geometry.rows
            || dir.cols.unsigned_abs() as usize >= self.geometry.cols;
        match dir {
            Dir::STAY => plane,
            _ if plane == ZERO || off => ZERO,
            _ => self.shared(Op::Shift(plane, dir)),
        }
    }

    /// The cells from which going by `dir` crosses no edge.
    pub fn unwrapped(&mut self, dir: Dir) -> Lit {
        self.shift_flat(ONE, dir.reversed())
    }

    pub fn any(&mut self, plane: Lit) -> Lit {
        if self.facts(plane).grid { self.shared(Op::Any(plane)) } else { plane }
    }

    /// Whether two planes have a cell in common.
    pub fn meet(&mut self, a: Lit, b: Lit) -> Lit {
        let both = self.and(a, b);
        self.any(both)
    }

    /// A plane's bit on the one cell of `cell`; anything if that has none.
    pub fn at(&mut self, cell: Lit, plane: Lit) -> Lit {
        if self.facts(plane).grid { self.shared(Op::At(cell, plane)) } else { plane }
    }

    pub fn first(&mut self, plane: Lit) -> Lit {
        if plane == ZERO { ZERO } else { self.shared(Op::First(plane)) }
    }

    /// The first of the cells with the least rank. `ranks` has its digits, the highest first.
    pub fn best(&mut self, cells: Lit, ranks: &[Lit]) -> Lit {
        let telling = ranks.iter().filter(|digit| digit.constant().is_none() && cells != ZERO);
        let ranked = telling.fold(cells, |ranked, &digit| self.shared(Op::Ranked(ranked, digit)));
        self.first(ranked)
    }

    /// The binary digits of how many cells are set.
    pub fn count(&mut self, plane: Lit) -> Vec<Lit> {
        if plane == ZERO {
            return Vec::new();
        }
        let whole = self.shared(Op::Count(plane));
        (0..=self.geometry.cells().ilog2())
            .map(|digit| self.shared(Op::Part(whole, digit)))
            .collect()
    }

    /// Whether two lists of planes differ anywhere.
    pub fn differ(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        a.iter().zip(b).fold(ZERO, |differ, (&a, &b)| {
            let changed = self.xor(a, b);
            let changed = self.any(changed);
            self.or(differ, changed)
        })
    }

    /// Begins a loop, assuming that none of its planes change.
    pub fn begin_loop(first: Vec<Lit>, sums: Vec<Range<usize>>) -> OpenLoop {
        OpenLoop { changes: vec![Change::Never; first.len()], sums, planes: first.clone(), first }
    }

    pub fn open_round(&mut self, open_loop: &mut OpenLoop) -> Lowered {
        let owner = self.loops.len() as u32;
        let depth = self.open.len() as u32;
        if depth >= u32::BITS {
            return Err("its loops are nested too deeply".into());
        }
        self.loops.push(Loop::default());
        self.open.push(scope::LOOP + owner);
        let planes = zip(&mut open_loop.planes, &open_loop.changes);
        let changing = planes.filter(|(_, change)| **change != Change::Never);
        for ((plane, &change), index) in changing.zip(0..) {
            *plane = self.leaf(Op::Carried(owner, index), depth, change == Change::AsGrid);
        }
        Ok(())
    }

    /// Ends the body. Returns the planes after the last round, or `None` if more of them change
    /// than was assumed, and the body must be built again.
    pub fn close_round(
        &mut self,
        open_loop: &mut OpenLoop,
        next: Vec<Lit>,
        again: Lit,
    ) -> Option<Vec<Lit>> {
        let owner = self.open.pop().unwrap_or(scope::LOOP) - scope::LOOP;
        let assumed = open_loop.changes.clone();
        if again == ZERO && assumed.iter().all(|&change| change == Change::Never) {
            return Some(next);
        }
        for index in (0..next.len()).filter(|&index| next[index] != open_loop.planes[index]) {
            let grid = self.facts(next[index]).grid || self.facts(open_loop.first[index]).grid;
            open_loop.changes[index] =
                open_loop.changes[index].max(if grid { Change::AsGrid } else { Change::AsSingle });
        }
        for digits in &open_loop.sums {
            if let Some(&most) =
                open_loop.changes[digits.clone()].iter().max().filter(|&&it| it != Change::Never)
            {
                let is_grid =
                    open_loop.first[digits.clone()].iter().any(|&digit| self.facts(digit).grid);
                open_loop.changes[digits.clone()].fill(if is_grid { Change::AsGrid } else { most });
            }
        }
        if open_loop.changes != assumed {
            return None;
        }
        let carried: Vec<_> =
            (0..next.len()).filter(|&index| assumed[index] != Change::Never).collect();
        let pick = |planes: &[Lit]| carried.iter().map(|&index| planes[index]).collect::<Vec<_>>();
        let single = carried.iter().map(|&index| assumed[index] == Change::AsSingle).collect();
        let body = Loop { first: pick(&open_loop.first), next: pick(&next), single, again };
        let inputs = body.first.iter().chain(&body.next).chain([&again]);
        let depends = inputs.fold(0, |depends, &lit| depends | self.facts(lit).depends)
            & !(1 << self.open.len());
        self.loops[owner as usize] = body;
        let whole = self.push(Op::Loop(owner));
        let scope = self.open[(depends | 1).ilog2() as usize];
        *self.facts(whole) = Facts { scope, depends, grid: false };
        let mut last = next;
        for (&index, part) in carried.iter().zip(0..) {
            last[index] = self.push(Op::Part(whole, part));
            self.facts(last[index]).grid = assumed[index] == Change::AsGrid;
        }
        Some(last)
    }
}
