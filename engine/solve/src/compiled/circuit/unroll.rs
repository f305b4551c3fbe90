//! Unrolls a program cell by cell, by running it on planes of wires.

use super::netlist::Netlist;
use super::wiring::{Wires, Wiring};
use crate::compiled::Compiled;
use crate::compiled::evaluate::{Algebra, Evaluator};
use crate::compiled::logic::{Lit, ZERO};
use crate::compiled::program::{Effect, GoalFlags};
use gridwright_search::{Watch, Worked};

/// On a larger board, most gates would be idle in any one state.
pub const MAX_CELLS: usize = 4096;

/// A bit of the state.
pub(super) struct StateBit {
    pub slot: usize,
    pub cell: usize,
    pub wire: Lit,
}

/// The new value of each bit that may change, by index.
pub(super) type Changes = Vec<(usize, Lit)>;

/// A move with all its choices made, or the setup.
pub(crate) struct Transition {
    pub label: u32,
    pub legal: Lit,
    pub fault: Lit,
    pub changes: Changes,
    /// The digits of its cost.
    pub cost: Vec<Lit>,
}

impl Transition {
    /// Every wire of the transition.
    pub fn outputs(&self) -> impl Iterator<Item = Lit> {
        let changes = self.changes.iter().map(|&(_, wire)| wire);
        changes.chain(self.cost.iter().copied()).chain([self.legal, self.fault])
    }

    /// Whether the transition is never legal, and never faults.
    pub fn is_void(&self) -> bool {
        self.legal == ZERO && self.fault == ZERO
    }
}

/// A `Place` of the setup.
pub(super) struct Place {
    pub spots: Vec<Spot>,
    pub legal: Lit,
    pub fault: Lit,
}

/// A cell that a `Place` may offer.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub cell: usize,
    pub offered: Lit,
    /// The input that says whether the setup takes this cell.
    pub taken: Lit,
}

impl Place {
    pub fn outputs(&self) -> impl Iterator<Item = Lit> {
        self.spots.iter().map(|spot| spot.offered).chain([self.legal, self.fault])
    }
}

pub(super) struct Unrolled {
    pub net: Netlist,
    /// By slot and cell.
    pub bits: Vec<StateBit>,
    pub places: Vec<Place>,
    pub setup: Transition,
    /// In canonical order.
    pub moves: Vec<Transition>,
    pub goal: GoalFlags,
}

/// Gives up if the circuit would be too large to be of use.
pub(super) fn unroll(compiled: &Compiled, watch: &Watch) -> Worked<Unrolled> {
    let program = &compiled.program;
    let mut planes = Evaluator::new(program, Wiring::new(program.geometry, watch));
    let (mut places, mut choices) = (Vec::new(), Vec::new());
    for offer in &program.offers {
        let offered = planes.value(offer.cells)?;
        let cells = planes.algebra.support(&offered);
        let wiring = &mut planes.algebra;
        let spot =
            |cell| Spot { cell, offered: wiring.wire(&offered, cell), taken: wiring.input() };
        let spots: Vec<_> = cells.into_iter().map(spot).collect();
        let legal = planes.value(offer.legal)?.fill();
        let fault = planes.value(offer.fault)?.fill();
        choices.push(planes.algebra.plane(ZERO, spots.iter().map(|spot| (spot.cell, spot.taken))));
        places.push(Place { spots, legal, fault });
        planes.set_choices(choices.clone());
    }
    let (mut bits, mut state) = (Vec::new(), Vec::new());
    for (slot, declared) in program.slots.iter().enumerate() {
        // What no move changes is only ever where the setup may put it.
        let still = program.effects_of_moves().all(|it| program.is_slot(it.slots[slot], slot));
        let room = planes.value(if still { program.setup.slots[slot] } else { declared.room })?;
        let cells = if declared.single { vec![0] } else { planes.algebra.support(&room) };
        let wires: Vec<_> = cells.into_iter().map(|cell| (cell, planes.algebra.input())).collect();
        bits.extend(wires.iter().map(|&(cell, wire)| StateBit { slot, cell, wire }));
        state.push(match wires[..] {
            [(_, wire)] if declared.single => Wires::filled(wire),
            _ => planes.algebra.plane(ZERO, wires),
        });
        planes.algebra.account(0, 0)?;
    }
    let nothing = vec![Wires::default(); state.len()];
    let setup = transition(&mut planes, &bits, &nothing, 0, &program.setup)?;
    planes.set_state(state.clone());
    let mut moves = Vec::new();
    planes.each_move(&compiled.problem.moves, &mut |planes, label, effect| {
        let made = transition(planes, &bits, &state, label, effect)?;
        moves.extend((!made.is_void()).then_some(made));
        Ok(())
    })?;
    moves.sort_by_key(|it| it.label);
    let goal = program.goal.try_map(|lit| planes.value(lit).map(Wires::fill))?;
    Ok(Unrolled { net: planes.algebra.net, bits, places, setup, moves, goal })
}

fn transition(
    planes: &mut Evaluator<Wiring>,
    bits: &[StateBit],
    before: &[Wires],
    label: u32,
    effect: &Effect,
) -> Worked<Transition> {
    /// How far back from a new value to look for facts that hold whenever the move is legal.
    const DEPTH: u32 = 4;
    let legal = planes.value(effect.legal)?.fill();
    let fault = planes.value(effect.fault)?.fill();
    let mut changes = Vec::new();
    if legal == ZERO {
        return Ok(Transition { label, legal, fault, changes, cost: Vec::new() });
    }
    let facts = planes.algebra.net.implied_by(legal);
    for (slot, (&lit, before)) in effect.slots.iter().zip(before).enumerate() {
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
    planes.algebra.work += changes.len() * facts.len();
    planes.algebra.account(0, 0)?;
    let cost = planes.values(&effect.cost)?.into_iter().map(Wires::fill).collect();
    Ok(Transition { label, legal, fault, changes, cost })
}
