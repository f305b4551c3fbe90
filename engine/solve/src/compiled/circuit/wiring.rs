//! Planes whose bits are wires. To run a program on them is to build its gates.

use gridwright_core::game::{Dir, Geometry};
use gridwright_search::{Limit, Watch, Worked};

use super::netlist::{Netlist, Wire};
use crate::compiled::bits::Bits;
use crate::compiled::evaluate::Algebra;
use crate::compiled::logic::{Lit, ONE, ZERO};

/// Past these limits a circuit is slower than running the program itself.
const MAX_GATES: usize = 400_000;
pub const MAX_WORK: usize = 8_000_000;

/// Reports a circuit that is too large. Building visits no states, so this limit is free to use.
pub const TOO_LARGE: Limit = Limit::States;

/// A plane: one wire for most cells, and a list of the cells that have another wire.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Wires {
    fill: Lit,
    /// Where the list is in [`Wiring::listed`].
    start: u32,
    length: u32,
    negated: bool,
}

impl Wires {
    pub fn filled(fill: Lit) -> Self {
        Self { fill, ..Self::default() }
    }

    pub fn fill(self) -> Lit {
        self.fill.negated_if(self.negated)
    }

    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }
}

#[derive(Clone, Copy)]
struct Listed {
    cell: u32,
    wire: Lit,
}

pub(super) struct Wiring<'a> {
    geometry: Geometry,
    pub net: Netlist,
    /// The lists of all planes: cells in order, with their wires.
    listed: Vec<Listed>,
    inputs: u32,
    pub work: usize,
    /// The amount of work at which the limits are next checked.
    next_check: usize,
    watch: &'a Watch,
}

impl<'a> Wiring<'a> {
    pub fn new(geometry: Geometry, watch: &'a Watch) -> Self {
        let mut net = Netlist::default();
        net.reserve(geometry.cells() * 50);
        Self { geometry, net, listed: Vec::new(), inputs: 0, work: 0, next_check: 0, watch }
    }

    pub fn input(&mut self) -> Lit {
        self.inputs += 1;
        self.net.push(Wire::Input(self.inputs - 1))
    }

    pub fn plane(&mut self, fill: Lit, wires: impl IntoIterator<Item = (usize, Lit)>) -> Wires {
        let start = self.listed.len();
        let others = wires.into_iter().filter(|&(_, wire)| wire != fill);
        self.listed.extend(others.map(|(cell, wire)| Listed { cell: cell as u32, wire }));
        self.since(start, fill)
    }

    /// The plane whose list was begun at `start`.
    fn since(&self, start: usize, fill: Lit) -> Wires {
        let length = (self.listed.len() - start) as u32;
        Wires { fill, start: start as u32, length, negated: false }
    }

    pub fn wire(&self, plane: &Wires, cell: usize) -> Lit {
        let listed = &self.listed[plane.range()];
        let found = listed.binary_search_by_key(&cell, |it| it.cell as usize);
        found.map_or(plane.fill, |at| listed[at].wire).negated_if(plane.negated)
    }

    /// Gives the wires of cells that are asked for in order.
    pub fn cursor(&self, plane: &Wires) -> impl FnMut(usize) -> Lit {
        let mut rest = self.listed[plane.range()].iter().peekable();
        let plane = *plane;
        move |cell| {
            while rest.next_if(|it| (it.cell as usize) < cell).is_some() {}
            let found = rest.peek().filter(|it| it.cell as usize == cell);
            found.map_or(plane.fill, |it| it.wire).negated_if(plane.negated)
        }
    }

    /// Each cell that may be set, with its wire.
    fn set(&self, plane: &Wires) -> Vec<(usize, Lit)> {
        if plane.fill() == ZERO {
            let listed = self.listed[plane.range()].iter();
            return listed
                .map(|it| (it.cell as usize, it.wire.negated_if(plane.negated)))
                .collect();
        }
        let mut wire = self.cursor(plane);
        let all = (0..self.geometry.cells()).map(|cell| (cell, wire(cell)));
        all.filter(|&(_, wire)| wire != ZERO).collect()
    }

    /// The first of these cells whose wire holds. Like gates are made together, to run together.
    fn first_of(&mut self, mut wires: Vec<(usize, Lit)>) -> Wires {
        let before = |any: &mut Lit, &(_, wire): &(usize, Lit)| {
            Some(std::mem::replace(any, self.net.or(*any, wire)))
        };
        let earlier: Vec<_> = wires.iter().scan(ZERO, before).collect();
        for ((_, wire), earlier) in wires.iter_mut().zip(earlier) {
            *wire = self.net.and(*wire, !earlier);
        }
        wires.sort_unstable();
        self.plane(ZERO, wires)
    }

    #[inline]
    fn merge(
        &mut self,
        a: &Wires,
        b: &Wires,
        gate: impl Fn(&mut Netlist, Lit, Lit) -> Lit,
    ) -> Wires {
        let start = self.listed.len();
        let fill = gate(&mut self.net, a.fill(), b.fill());
        let (mut left, mut right) = (a.range(), b.range());
        while !left.is_empty() || !right.is_empty() {
            let head = |range: &std::ops::Range<usize>| {
                const END: Listed = Listed { cell: u32::MAX, wire: ZERO };
                if range.is_empty() { END } else { self.listed[range.start] }
            };
            let (x, y) = (head(&left), head(&right));
            let cell = x.cell.min(y.cell);
            let take =
                |Listed { cell: at, wire }, plane: &Wires, range: &mut std::ops::Range<usize>| {
                    range.start += usize::from(at == cell);
                    if at == cell { wire } else { plane.fill }.negated_if(plane.negated)
                };
            let wire = gate(&mut self.net, take(x, a, &mut left), take(y, b, &mut right));
            if wire != fill {
                self.listed.push(Listed { cell, wire });
            }
        }
        self.since(start, fill)
    }
}

impl Algebra for Wiring<'_> {
    type Plane = Wires;

    fn fixed(&mut self, bits: &Bits) -> Wires {
        self.plane(ZERO, bits.cells(self.geometry.cells()).map(|cell| (cell, ONE)))
    }

    fn negated_if(plane: Wires, negate: bool) -> Wires {
        Wires { negated: plane.negated != negate, ..plane }
    }

    fn known(plane: &Wires) -> Option<bool> {
        plane.fill().constant().filter(|_| plane.length == 0)
    }

    fn support(&self, plane: &Wires) -> Vec<usize> {
        self.set(plane).into_iter().map(|(cell, _)| cell).collect()
    }

    fn cell(&mut self, cell: usize) -> Wires {
        self.plane(ZERO, [(cell, ONE)])
    }

    fn and(&mut self, a: &Wires, b: &Wires, negate: [bool; 2]) -> Wires {
        let a = &Self::negated_if(*a, negate[0]);
        let b = &Self::negated_if(*b, negate[1]);
        let (few, many) = if a.length <= b.length { (a, b) } else { (b, a) };
        if few.fill() != ZERO || few.length * 4 > many.length {
            let is_all = Self::known(few) == Some(true);
            return if is_all { *many } else { self.merge(a, b, |net, a, b| net.and(a, b)) };
        }
        let start = self.listed.len();
        for index in few.range() {
            let Listed { cell, wire: own } = self.listed[index];
            let other = self.wire(many, cell as usize);
            let wire = self.net.and(own.negated_if(few.negated), other);
            self.listed.extend((wire != ZERO).then_some(Listed { cell, wire }));
        }
        self.since(start, ZERO)
    }

    fn xor(&mut self, a: &Wires, b: &Wires) -> Wires {
        self.merge(a, b, |net, a, b| net.xor(a, b))
    }

    fn shift(&mut self, plane: &Wires, dir: Dir) -> Wires {
        let flat = Geometry { wraps: [false; 2], ..self.geometry };
        if plane.fill() != ZERO {
            let set = self.set(plane).into_iter();
            let moved = set.filter_map(|(cell, wire)| Some((flat.step(cell, dir)?, wire)));
            return self.plane(ZERO, moved);
        }
        let start = self.listed.len();
        for index in plane.range() {
            let Listed { cell, wire } = self.listed[index];
            let wire = wire.negated_if(plane.negated);
            self.listed
                .extend(flat.step(cell as usize, dir).map(|to| Listed { cell: to as u32, wire }));
        }
        self.since(start, ZERO)
    }

    fn any(&mut self, plane: &Wires) -> Wires {
        let listed = &self.listed[plane.range()];
        let rest = if listed.len() < self.geometry.cells() { plane.fill() } else { ZERO };
        let wires = listed.iter().map(|it| it.wire.negated_if(plane.negated));
        Wires::filled(self.net.either(wires.chain([rest])))
    }

    fn at(&mut self, cell: &Wires, plane: &Wires) -> Wires {
        let mut values = self.support(cell).into_iter().map(|cell| self.wire(plane, cell));
        let first = values.next().unwrap_or(ZERO);
        if values.all(|value| value == first) {
            return Wires::filled(first);
        }
        let both = self.and(cell, plane, [false; 2]);
        self.any(&both)
    }

    fn first(&mut self, plane: &Wires) -> Wires {
        self.first_of(self.set(plane))
    }

    /// Constant ranks need no gates, as they only reorder the cells.
    fn best(&mut self, cells: &Wires, ranks: &[Wires]) -> Option<Wires> {
        let rank = |cell| -> Option<Vec<bool>> {
            ranks.iter().map(|digit| self.wire(digit, cell).constant()).collect()
        };
        let ranked = self.set(cells).into_iter().map(|it| Some((rank(it.0)?, it)));
        let mut ranked: Vec<_> = ranked.collect::<Option<_>>()?;
        ranked.sort();
        Some(self.first_of(ranked.into_iter().map(|(_, it)| it).collect()))
    }

    fn reach(&mut self, plane: Wires, most: usize) -> Wires {
        let cells = self.support(&plane);
        if cells.len() > most {
            return plane;
        }
        self.plane(ZERO, cells.into_iter().map(|cell| (cell, ONE)))
    }

    fn count(&mut self, plane: &Wires, digits: usize) -> Vec<Wires> {
        let mut columns = vec![Vec::new(); digits];
        columns[0] = self.set(plane).into_iter().map(|(_, wire)| wire).collect();
        self.net.add_columns(columns).into_iter().map(Wires::filled).collect()
    }

    fn account(&mut self, _: usize, _: usize) -> Worked {
        self.work += 4;
        if self.net.nodes.len() > MAX_GATES || self.work + self.listed.len() > MAX_WORK {
            return Err(TOO_LARGE);
        }
        let size = self.work + self.listed.len();
        if size > self.next_check {
            /// The bytes of a gate, with its place in the table of gates and in the later passes.
            const GATE: usize = 100;
            self.next_check = size + 4096;
            self.watch.afford(GATE * self.net.nodes.len() + size_of_val(&self.listed[..]))?;
            self.watch.check()?;
        }
        Ok(())
    }

    fn open_loop(&mut self, planes: &mut [Wires], single: &[bool]) {
        for (plane, &single) in planes.iter_mut().zip(single) {
            let cells = 0..if single { 0 } else { self.geometry.cells() };
            let firsts: Vec<_> = cells.map(self.cursor(plane)).collect();
            let latches: Vec<_> =
                firsts.into_iter().map(|first| self.net.latch(first)).enumerate().collect();
            *plane = if single {
                Wires::filled(self.net.latch(plane.fill()))
            } else {
                self.plane(ZERO, latches)
            };
        }
    }

    fn close_loop(&mut self, carried: &[Wires], next: &[Wires], again: &Wires) {
        let mut pairs = Vec::new();
        for (carried, next) in carried.iter().zip(next) {
            let mut wire = self.cursor(next);
            let latches = self.listed[carried.range()].iter();
            pairs.extend(latches.map(|latch| (latch.wire, wire(latch.cell as usize))));
            pairs.extend((carried.length == 0).then(|| (carried.fill(), next.fill())));
        }
        self.net.close(pairs, again.fill());
    }
}
