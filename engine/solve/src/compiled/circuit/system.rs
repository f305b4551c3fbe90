//! A game as a transition system: gates that lead from one key to the next.

use gridwright_core::wording::grouped;
use gridwright_search::Watch;

use super::fold::Folded;
use super::layout::{KeyBit, Layout};
use super::netlist::{Netlist, Wire};
use super::unroll::{MAX_CELLS, Place, Spot, Transition, unroll};
use super::wiring::TOO_LARGE;
use crate::compiled::Compiled;
use crate::compiled::logic::{Lit, ZERO};
use crate::compiled::program::GoalFlags;

/// The transitions change bits of the key, which are the first inputs of `net`.
pub struct System {
    pub(crate) net: Netlist,
    pub(crate) layout: Layout,
    pub(super) places: Vec<Place>,
    /// The setup starts from a key of zeros.
    pub(super) setup: Transition,
    /// In canonical order. A move that would change nothing is not legal.
    pub(crate) moves: Vec<Transition>,
    pub(crate) goal: GoalFlags,
    pub(crate) has_costs: bool,
}

impl System {
    /// The error says why the game has no circuit.
    pub fn new(compiled: &Compiled, watch: &Watch) -> Result<Self, String> {
        if compiled.program.geometry.cells() > MAX_CELLS {
            return Err(format!("the board has over {} cells", grouped(MAX_CELLS)));
        } else if compiled.problem.stage.game.has_chance {
            return Err("the rules roll".into());
        }
        let why = |limit| match limit {
            TOO_LARGE => "it would have too many gates to be of use".into(),
            limit => format!("building it was stopped by {limit}"),
        };
        let unrolled = unroll(compiled, watch).map_err(why)?;
        let mut folded = Folded::new(&compiled.program, &unrolled, watch).map_err(why)?;
        let state = std::mem::take(&mut folded.state);
        let setup = on_key(&mut folded, &vec![ZERO; state.len()], &unrolled.setup);
        let mut moves: Vec<_> =
            unrolled.moves.iter().map(|it| on_key(&mut folded, &state, it)).collect();
        moves.iter_mut().for_each(|transition| require_change(&mut folded.net, transition));
        moves.retain(|transition| !transition.is_void());

        let wire = |old| folded.wire(old);
        let spot =
            |it: &Spot| Spot { cell: it.cell, offered: wire(it.offered), taken: wire(it.taken) };
        let places = unrolled.places.iter().map(|place| Place {
            spots: place.spots.iter().map(spot).collect(),
            legal: wire(place.legal),
            fault: wire(place.fault),
        });
        let places = places.collect();
        let goal = unrolled.goal.map(wire);
        let has_costs = compiled.problem.stage.game.has_costs;
        Ok(Self { net: folded.net, layout: folded.layout, places, setup, moves, goal, has_costs })
    }

    /// What each bit of a key stands for.
    pub(crate) fn key_bits(&self, compiled: &Compiled) -> Vec<KeyBit> {
        self.layout.bits(&compiled.program)
    }
}

/// What `transition` does to the key, given the wires of the state `before` it.
fn on_key(folded: &mut Folded, before: &[Lit], transition: &Transition) -> Transition {
    let legal = folded.wire(transition.legal);
    let changes = if legal == ZERO { &[][..] } else { &transition.changes };
    let changes: Vec<_> = changes.iter().map(|&(bit, wire)| (bit, folded.wire(wire))).collect();
    let changes = folded.layout.pack(&mut folded.net, before, &changes);
    let cost = transition.cost.iter().map(|&digit| folded.wire(digit)).collect();
    let fault = folded.wire(transition.fault);
    Transition { label: transition.label, legal, fault, changes, cost }
}

/// A move that changes nothing leads nowhere. Gates detect that faster than comparing keys would.
fn require_change(net: &mut Netlist, transition: &mut Transition) {
    let facts = net.implied_by(transition.legal);
    let mut changed = ZERO;
    for &(bit, after) in &transition.changes {
        let before = net.shared(Wire::Input(bit as u32));
        let before = net.given(&facts, before, 0).map_or(before, Lit::from);
        let differs = net.xor(before, after);
        changed = net.or(changed, differs);
    }
    transition.legal = net.and(transition.legal, changed);
}
