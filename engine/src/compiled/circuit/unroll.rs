//! Unrolls a program cell by cell, by running it on planes of wires.

use super::netlist::{Netlist, Wire};
use crate::compiled::Compiled;
use crate::compiled::bits::Bits;
use crate::compiled::evaluate::{Algebra, Evaluator};
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::compiled::program::{Effect, Goal};
use crate::game::{Dir, Geometry};
use crate::search::{Limit, Watch};

/// Past these a circuit is slower than running the program itself.
const MAX_GATES: usize = 400_000;
const MAX_WORK: usize = 8_000_000;

/// A bit of the state.
pub(super) struct StateBit {
    pub slot: usize,
    pub cell: usize,
    pub wire: Lit,
}

/// A move with all its choices made, or the setup.
pub(super) struct Transition {
    pub label: u32,
    pub legal: Lit,
    pub fault: Lit,
    /// The new value of each bit of the state that it may change, by index.
    pub changes: Vec<(usize, Lit)>,
}

/// A `Place`: each cell that it may offer, whether it does, and the input that says it is taken.
pub(super) struct Places {
    pub cells: Vec<(usize, Lit, Lit)>,
    pub legal: Lit,
    pub fault: Lit,
}

pub(super) struct Unrolled {
    pub net: Netlist,
    /// By slot and cell.
    pub bits: Vec<StateBit>,
    pub places: Vec<Places>,
    pub setup: Transition,
    /// In canonical order.
    pub moves: Vec<Transition>,
    pub goal: Goal,
}

/// Fails with [`Limit::Memory`] if the circuit would be too large to be of use.
pub(super) fn unroll(compiled: &Compiled, watch: &Watch) -> Result<Unrolled, Limit> {
    let program = &compiled.program;
    let wires = Wiring {
        geometry: program.geometry,
        net: Netlist::default(),
        listed: Vec::new(),
        inputs: 0,
        work: 0,
        watch,
    };
    let mut planes = Evaluator::new(program, wires);
    planes.algebra.net.reserve(program.geometry.cells() * 50);
    let (mut places, mut choices) = (Vec::new(), Vec::new());
    for offer in &program.offers {
        let offered = planes.value(offer.cells)?;
        let cells = planes
            .algebra
            .support(&offered)
            .into_iter()
            .map(|cell| (cell, planes.algebra.wire(&offered, cell), planes.algebra.input()));
        let cells: Vec<_> = cells.collect();
        places.push(Places {
            legal: planes.value(offer.legal)?.fill(),
            fault: planes.value(offer.fault)?.fill(),
            cells: cells.clone(),
        });
        choices.push(
            planes.algebra.plane(ZERO, cells.into_iter().map(|(cell, _, taken)| (cell, taken))),
        );
        planes.set_choices(choices.clone());
    }
    let effects = || program.families.iter().flat_map(|family| &family.variants).map(|it| &it.1);
    let (mut bits, mut state) = (Vec::new(), Vec::new());
    for (slot, declared) in program.slots.iter().enumerate() {
        // What no move changes is only ever where the setup may put it.
        let still = effects().all(|effect| program.is_slot(effect.slots[slot], slot));
        let room = planes.value(if still { program.setup.slots[slot] } else { declared.room })?;
        let cells = if declared.single { vec![0] } else { planes.algebra.support(&room) };
        let wires: Vec<_> = cells.into_iter().map(|cell| (cell, planes.algebra.input())).collect();
        bits.extend(wires.iter().map(|&(cell, wire)| StateBit { slot, cell, wire }));
        state.push(if declared.single {
            Wires::filled(wires[0].1)
        } else {
            planes.algebra.plane(ZERO, wires)
        });
        planes.algebra.account(0, 0)?;
    }
    let nothing = vec![Wires::default(); state.len()];
    let setup = transition(&mut planes, &bits, &nothing, 0, &program.setup)?;
    planes.set_state(state.clone());
    let mut moves = Vec::new();
    planes.each_move(&compiled.moves, &mut |planes, label, effect| {
        moves.extend(
            Some(transition(planes, &bits, &state, label, effect)?)
                .filter(|it| (it.legal, it.fault) != (ZERO, ZERO)),
        );
        Ok(())
    })?;
    moves.sort_by_key(|it| it.label);
    let Goal { won, lost, fault, scored, score } = &program.goal;
    let mut single = |lit: &Lit| planes.value(*lit).map(Wires::fill);
    let score = score.iter().map(&mut single).collect::<Result<_, _>>()?;
    let goal = Goal {
        won: single(won)?,
        lost: single(lost)?,
        fault: single(fault)?,
        scored: single(scored)?,
        score,
    };
    Ok(Unrolled { net: planes.algebra.net, bits, places, setup, moves, goal })
}

fn transition(
    planes: &mut Evaluator<Wiring>,
    bits: &[StateBit],
    before: &[Wires],
    label: u32,
    effect: &Effect,
) -> Result<Transition, Limit> {
    /// How far back from a new value to look for what a legal move makes sure of.
    const DEPTH: u32 = 4;
    let legal = planes.value(effect.legal)?.fill();
    let fault = planes.value(effect.fault)?.fill();
    let mut changes = Vec::new();
    let facts = planes.algebra.net.implied_by(legal);
    for (slot, (&lit, before)) in
        effect.slots.iter().zip(before).enumerate().filter(|_| legal != ZERO)
    {
        let after = planes.value(lit)?;
        let wiring = &mut planes.algebra;
        if after == *before {
            continue;
        }
        let own = bits.partition_point(|bit| bit.slot < slot)
            ..bits.partition_point(|bit| bit.slot <= slot);
        wiring.work += own.len();
        let mut old = wiring.cursor(before);
        let mut new = wiring.cursor(&after);
        for index in own {
            let old = old(bits[index].cell);
            let new = new(bits[index].cell);
            if new != old {
                changes.push((index, wiring.net.given(&facts, new, DEPTH).map_or(new, Lit::from)));
            }
        }
    }
    Ok(Transition { label, legal, fault, changes })
}

/// A plane: one wire for most cells, and a list of those that have another.
#[derive(Clone, Copy, Default, PartialEq)]
struct Wires {
    fill: Lit,
    /// Where its list is in [`Wiring::listed`].
    start: u32,
    length: u32,
    negated: bool,
}

impl Wires {
    fn filled(fill: Lit) -> Self {
        Self { fill, ..Self::default() }
    }

    fn fill(self) -> Lit {
        self.fill.negated_if(self.negated)
    }

    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }
}

struct Wiring<'a> {
    geometry: Geometry,
    net: Netlist,
    /// The lists of all planes: cells in order, with their wires.
    listed: Vec<(u32, Lit)>,
    inputs: u32,
    work: usize,
    watch: &'a Watch,
}

impl Wiring<'_> {
    fn input(&mut self) -> Lit {
        self.inputs += 1;
        self.net.push(Wire::Input(self.inputs - 1))
    }

    fn plane(&mut self, fill: Lit, wires: impl IntoIterator<Item = (usize, Lit)>) -> Wires {
        let start = self.listed.len();
        self.listed.extend(
            wires.into_iter().filter(|it| it.1 != fill).map(|(cell, wire)| (cell as u32, wire)),
        );
        self.since(start, fill)
    }

    /// The plane whose list was begun at `start`.
    fn since(&self, start: usize, fill: Lit) -> Wires {
        Wires {
            fill,
            start: start as u32,
            length: (self.listed.len() - start) as u32,
            negated: false,
        }
    }

    fn wire(&self, plane: &Wires, cell: usize) -> Lit {
        let listed = &self.listed[plane.range()];
        listed
            .binary_search_by_key(&cell, |it| it.0 as usize)
            .map_or(plane.fill, |at| listed[at].1)
            .negated_if(plane.negated)
    }

    /// Gives the wires of cells that are asked for in order.
    fn cursor(&self, plane: &Wires) -> impl FnMut(usize) -> Lit {
        let mut rest = self.listed[plane.range()].iter().peekable();
        let plane = *plane;
        move |cell| {
            while rest.next_if(|it| (it.0 as usize) < cell).is_some() {}
            rest.peek()
                .filter(|it| it.0 as usize == cell)
                .map_or(plane.fill, |it| it.1)
                .negated_if(plane.negated)
        }
    }

    /// Each cell that may be set, with its wire.
    fn set(&self, plane: &Wires) -> Vec<(usize, Lit)> {
        if plane.fill() == ZERO {
            return self.listed[plane.range()]
                .iter()
                .map(|it| (it.0 as usize, it.1.negated_if(plane.negated)))
                .collect();
        }
        let mut wire = self.cursor(plane);
        (0..self.geometry.cells())
            .map(|cell| (cell, wire(cell)))
            .filter(|it| it.1 != ZERO)
            .collect()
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
                if range.is_empty() { (u32::MAX, ZERO) } else { self.listed[range.start] }
            };
            let (x, y) = (head(&left), head(&right));
            let cell = x.0.min(y.0);
            let take =
                |(at, wire): (u32, Lit), plane: &Wires, range: &mut std::ops::Range<usize>| {
                    range.start += usize::from(at == cell);
                    if at == cell { wire } else { plane.fill }.negated_if(plane.negated)
                };
            let wire = gate(&mut self.net, take(x, a, &mut left), take(y, b, &mut right));
            if wire != fill {
                self.listed.push((cell, wire));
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
            return if Self::known(few) == Some(true) {
                *many
            } else {
                self.merge(a, b, |net, a, b| net.and(a, b))
            };
        }
        let start = self.listed.len();
        for index in few.range() {
            let (cell, own) = self.listed[index];
            let other = self.wire(many, cell as usize);
            let wire = self.net.and(own.negated_if(few.negated), other);
            self.listed.extend((wire != ZERO).then_some((cell, wire)));
        }
        self.since(start, ZERO)
    }

    fn xor(&mut self, a: &Wires, b: &Wires) -> Wires {
        self.merge(a, b, |net, a, b| net.xor(a, b))
    }

    fn shift(&mut self, plane: &Wires, dir: Dir) -> Wires {
        let flat = Geometry { wraps: false, ..self.geometry };
        if plane.fill() != ZERO {
            let moved = self
                .set(plane)
                .into_iter()
                .filter_map(|(cell, wire)| Some((flat.step(cell, dir)?, wire)));
            return self.plane(ZERO, moved);
        }
        let start = self.listed.len();
        for index in plane.range() {
            let (cell, wire) = self.listed[index];
            self.listed.extend(
                flat.step(cell as usize, dir).map(|to| (to as u32, wire.negated_if(plane.negated))),
            );
        }
        self.since(start, ZERO)
    }

    fn any(&mut self, plane: &Wires) -> Wires {
        let listed = &self.listed[plane.range()];
        let rest = if listed.len() < self.geometry.cells() { plane.fill() } else { ZERO };
        Wires::filled(
            self.net.either(listed.iter().map(|it| it.1.negated_if(plane.negated)).chain([rest])),
        )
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
        let mut wires = self.set(plane);
        let mut earlier = ZERO;
        for (_, wire) in &mut wires {
            (*wire, earlier) = (self.net.and(*wire, !earlier), self.net.or(earlier, *wire));
        }
        self.plane(ZERO, wires)
    }

    fn count(&mut self, plane: &Wires, digits: usize) -> Vec<Wires> {
        let mut columns = vec![Vec::new(); digits];
        columns[0] = self.set(plane).into_iter().map(|(_, wire)| wire).collect();
        self.net.add_columns(columns).into_iter().map(Wires::filled).collect()
    }

    fn account(&mut self, _: usize, _: usize) -> Result<(), Limit> {
        self.work += 4;
        if self.net.nodes.len() > MAX_GATES || self.work + self.listed.len() > MAX_WORK {
            return Err(Limit::Memory);
        }
        if self.work % 4096 < 4 { self.watch.check() } else { Ok(()) }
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
            pairs.extend(
                self.listed[carried.range()]
                    .iter()
                    .map(|&(cell, latch)| (latch, wire(cell as usize))),
            );
            pairs.extend((carried.length == 0).then(|| (carried.fill(), next.fill())));
        }
        self.net.close(pairs, again.fill());
    }
}
