//! A transition system as code for the machine, with where to read each result.

use super::machine::{Code, Tap};
use super::netlist::{Netlist, Wire};
use super::system::System;
use super::unroll::{Place, Transition};
use crate::compiled::logic::{Lit, Node, ZERO};
use crate::compiled::program::GoalFlags;

pub(super) struct Assembly {
    /// The words in a key.
    pub words: usize,
    pub setup: Transitions,
    /// The taps of each `Place`, in the code of `setup`.
    pub offers: Vec<OfferTaps>,
    pub moves: Transitions,
    pub goal_code: Code,
    pub goal: GoalFlags<Tap>,
}

/// Gates that say which transitions are legal, and what they make of a key.
pub(super) struct Transitions {
    pub code: Code,
    pub labels: Vec<u32>,
    pub legal: Vec<Tap>,
    /// The label and the wire of each transition that can fault.
    pub faults: Vec<(u32, Tap)>,
    /// For each transition, the digits of its cost that can be set. Empty in a game without costs.
    pub costs: Vec<Vec<(u32, Tap)>>,
    /// For each transition and each word of the key.
    pub patches: Vec<Patch>,
    pub computed: Vec<ComputedWord>,
}

/// The new word is `old & keep ^ flip`, joined with the bits of a [`ComputedWord`].
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub keep: u32,
    pub flip: u32,
    /// The index of that computed word, from 1; or 0 for none.
    pub computed: u32,
}

/// The bits of a word that a transition takes gates to compute.
pub(super) struct ComputedWord {
    pub legal: Tap,
    pub bits: Vec<(usize, Tap)>,
}

pub(super) struct OfferTaps {
    pub spots: Vec<SpotTap>,
    pub count: usize,
    pub legal: Tap,
    pub fault: Tap,
}

pub(super) struct SpotTap {
    pub cell: u32,
    pub offered: Tap,
    /// The input that says whether the spot is taken.
    pub input: usize,
}

impl Assembly {
    /// `counts` has how many cells each `Place` takes.
    pub fn new(system: &System, counts: impl Iterator<Item = usize>) -> Self {
        let System { net, layout, places, setup, moves, goal, .. } = system;
        let words = layout.words();
        let key_inputs = words * 32;
        let spots: usize = places.iter().map(|place| place.spots.len()).sum();
        let outputs = places.iter().flat_map(Place::outputs).chain(setup.outputs());
        let code = Code::assemble(net, key_inputs + spots, outputs.collect());
        let mut inputs = key_inputs..;
        let offers = places.iter().zip(counts).map(|(place, count)| {
            let spots = place.spots.iter().zip(&mut inputs).map(|(spot, input)| SpotTap {
                cell: spot.cell as u32,
                offered: code.tap(spot.offered),
                input,
            });
            let [legal, fault] = [place.legal, place.fault].map(|wire| code.tap(wire));
            OfferTaps { spots: spots.collect(), count, legal, fault }
        });
        let offers = offers.collect();
        let setup = Transitions::new(net, code, std::slice::from_ref(setup), words);

        let outputs: Vec<_> = moves.iter().flat_map(Transition::outputs).collect();
        let moves = Transitions::new(net, Code::assemble(net, key_inputs, outputs), moves, words);

        let goal_code = Code::assemble(net, key_inputs, goal.all().collect());
        Self { words, setup, offers, moves, goal: goal.map(|wire| goal_code.tap(wire)), goal_code }
    }
}

impl Transitions {
    fn new(net: &Netlist, code: Code, all: &[Transition], words: usize) -> Self {
        let mut patches = vec![Patch { keep: u32::MAX, flip: 0, computed: 0 }; all.len() * words];
        let mut computed = Vec::new();
        let is_input = |wire: Lit, bit| net.nodes[wire.node()] == Node::Other(Wire::Input(bit));
        for (transition, patches) in all.iter().zip(patches.chunks_exact_mut(words)) {
            for &(bit, wire) in &transition.changes {
                let patch = &mut patches[bit / 32];
                let mask = 1 << (bit % 32);
                let is_own = is_input(wire, bit as u32);
                if !is_own {
                    patch.keep &= !mask;
                }
                // A bit that only flips, or that becomes a constant, needs no gate.
                if is_own || wire.constant().is_some() {
                    patch.flip |= if wire.is_negated() { mask } else { 0 };
                    continue;
                }
                if patch.computed == 0 {
                    computed
                        .push(ComputedWord { legal: code.tap(transition.legal), bits: Vec::new() });
                    patch.computed = computed.len() as u32;
                }
                computed[patch.computed as usize - 1].bits.push((bit % 32, code.tap(wire)));
            }
        }
        let may_fault = all.iter().filter(|it| it.fault != ZERO);
        let faults = may_fault.map(|it| (it.label, code.tap(it.fault))).collect();
        let (labels, legal) = all.iter().map(|it| (it.label, code.tap(it.legal))).unzip();
        let digits = |it: &Transition| {
            let varying = (0..).zip(&it.cost).filter(|(_, wire)| **wire != ZERO);
            varying.map(|(digit, &wire)| (digit, code.tap(wire))).collect()
        };
        let has_costs = all.iter().any(|it| !it.cost.is_empty());
        let costs = all.iter().filter(|_| has_costs).map(digits).collect();
        Self { code, labels, legal, faults, costs, patches, computed }
    }
}
