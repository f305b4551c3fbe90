//! Folds away the wires that are the same in every reachable state.

use gridwright_search::{Watch, Worked};

use super::layout::Layout;
use super::netlist::{Feedback, Netlist, Possible, Wire};
use super::unroll::{Place, Transition, Unrolled};
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::compiled::program::Program;

/// The gates that are left. Their inputs are the words of a key, and then each spot of the setup.
pub(super) struct Folded {
    pub net: Netlist,
    pub layout: Layout,
    /// Each bit of the state.
    pub state: Vec<Lit>,
    /// The new wire of each old node that is still needed.
    renamed: Vec<Option<Lit>>,
}

impl Folded {
    pub fn new(program: &Program, unrolled: &Unrolled, watch: &Watch) -> Worked<Self> {
        let possible = possible_values(program, unrolled, watch)?;
        let layout = Layout::new(program, &unrolled.bits, &possible);
        let mut renamed: Vec<_> = possible.iter().map(|values| values.constant()).collect();
        let can_hold = |lit: Lit| renamed[lit.node()] != Some(ZERO.negated_if(lit.is_negated()));
        let needed =
            unrolled.net.needed(&outputs(unrolled, can_hold), |node| renamed[node].is_some());

        let mut net = Netlist::default();
        let state = layout.unpack(&mut net);
        for (bit, &wire) in unrolled.bits.iter().zip(&state) {
            renamed[bit.wire.node()] = Some(wire);
        }
        for (taken, input) in spot_inputs(unrolled).into_iter().zip(layout.words() as u32 * 32..) {
            renamed[taken.node()] = Some(net.shared(Wire::Input(input)));
        }
        unrolled.net.copy_into(&mut net, &needed, &mut renamed);
        Ok(Self { net, layout, state, renamed })
    }

    /// The new wire for a wire of the unrolled gates.
    pub fn wire(&self, old: Lit) -> Lit {
        self.renamed[old.node()].unwrap_or(ZERO).negated_if(old.is_negated())
    }
}

/// Every wire that a search reads. A move's changes count only if its `legal` can hold.
fn outputs(unrolled: &Unrolled, can_hold: impl Fn(Lit) -> bool) -> Vec<Lit> {
    let mut outputs: Vec<_> = unrolled.goal.all().collect();
    outputs.extend(unrolled.places.iter().flat_map(Place::outputs));
    for transition in unrolled.moves.iter().chain([&unrolled.setup]) {
        if can_hold(transition.legal) {
            outputs.extend(transition.outputs());
        } else {
            outputs.extend([transition.legal, transition.fault]);
        }
    }
    outputs
}

fn spot_inputs(unrolled: &Unrolled) -> Vec<Lit> {
    unrolled.places.iter().flat_map(|place| &place.spots).map(|spot| spot.taken).collect()
}

/// The values that each node can have, where a bit of the state holds only what the setup or a
/// legal move gives it.
fn possible_values(program: &Program, unrolled: &Unrolled, watch: &Watch) -> Worked<Vec<Possible>> {
    let Unrolled { net, bits, setup, moves, .. } = unrolled;
    let feed =
        |guard, bit: usize, source| Feedback { guard, source, target: bits[bit].wire.node() };
    let mut feedback: Vec<_> = (0..bits.len()).map(|bit| feed(ONE, bit, ZERO)).collect();
    setup.changes.iter().for_each(|&(bit, wire)| feedback[bit].source = wire);
    for Transition { legal, changes, .. } in moves {
        feedback.extend(changes.iter().map(|&(bit, wire)| feed(*legal, bit, wire)));
    }
    // An entity spreads a cell a round; only a long winding board or a growing number takes longer.
    let max_rounds = (program.geometry.cells() + 20).min(200);
    let needed = net.needed(&outputs(unrolled, |_| true), |_| false);
    net.possible(&needed, &spot_inputs(unrolled), feedback, max_rounds, watch)
}
