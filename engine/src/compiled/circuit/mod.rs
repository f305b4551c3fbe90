//! A program unrolled into gates, for searching hundreds of states at once.
//!
//! The passes, in order: unroll; find the wires that are the same in every reachable state; lay
//! out a key for the rest of the state; copy the gates with all that folded away; assemble.

mod lanes;
mod layout;
mod machine;
mod netlist;
mod unroll;

use std::sync::Arc;

use layout::Layout;
use machine::{Code, LANES, Tap};
use netlist::{Feedback, Netlist, Wire};
use unroll::{Transition, Unrolled};

use super::Compiled;
use super::logic::{Lit, ONE, ZERO};
use crate::engines::{Engine, Model};
use crate::error::{grouped, plural};
use crate::game::World;
use crate::search::{Interner, Limit, Space, Watch, Worker};

/// On a larger board, most gates would be idle in any one state.
pub(super) const MAX_CELLS: usize = 4096;

pub(crate) struct Circuit {
    compiled: Arc<Compiled>,
    layout: Layout,
    setup: Transitions,
    offers: Vec<Offer>,
    moves: Transitions,
    goal: Goal,
    /// Use no instructions that the processor might lack, even if it has them.
    portable: bool,
}

/// Gates that say which transitions are legal, and what they make of a key.
struct Transitions {
    code: Code,
    labels: Vec<u32>,
    legal: Vec<Tap>,
    /// For those that can fault, the index and the wire.
    faults: Vec<(usize, Tap)>,
    /// For each transition and each word of the key.
    patches: Vec<Patch>,
    /// The words that take gates to compute: the transition, and each such bit with its wire.
    computed: Vec<(usize, Vec<(usize, Tap)>)>,
}

/// The new word is `old & keep ^ flip`, with the bits of a computed word, if `computed` is not 0.
#[derive(Clone, Copy)]
struct Patch {
    keep: u32,
    flip: u32,
    computed: u32,
}

struct Offer {
    /// Each cell that may be offered, whether it is, and the input that says that it is taken.
    cells: Vec<(u32, Tap, usize)>,
    legal: Tap,
    fault: Tap,
}

struct Goal {
    code: Code,
    /// Won, lost, fault, scored.
    flags: [Tap; 4],
    score: Vec<Tap>,
}

/// A transition in terms of the key.
struct Packed {
    label: u32,
    legal: Lit,
    fault: Lit,
    bits: Vec<(usize, Lit)>,
}

impl Circuit {
    /// Fails with [`Limit::Memory`] if the circuit would be too large to be of use.
    pub fn new(compiled: Arc<Compiled>, watch: &Watch, portable: bool) -> Result<Self, Limit> {
        if compiled.program.geometry.cells() > MAX_CELLS {
            return Err(Limit::Memory);
        }
        let unrolled = unroll::unroll(&compiled, watch)?;
        let (layout, mut net, wires, renamed) = fold(&compiled, &unrolled);
        let new = |lit: Lit| renamed[lit.node()].unwrap_or(ZERO).negated_if(lit.is_negated());
        let mut pack = |before: &[Lit], transition: &Transition| {
            let changes = transition
                .changes
                .iter()
                .filter(|_| new(transition.legal) != ZERO)
                .map(|&(bit, wire)| (bit, new(wire)));
            let bits = layout.pack(&mut net, before, &changes.collect::<Vec<_>>());
            Packed {
                label: transition.label,
                legal: new(transition.legal),
                fault: new(transition.fault),
                bits,
            }
        };
        let setup = [pack(&vec![ZERO; wires.len()], &unrolled.setup)];
        let mut moves: Vec<_> =
            unrolled.moves.iter().map(|transition| pack(&wires, transition)).collect();
        // A move that changes nothing leads nowhere. Gates see that for less than a test of each key.
        for Packed { legal, bits, .. } in &mut moves {
            let facts = net.implied_by(*legal);
            let changed = bits.iter().fold(ZERO, |changed, &(bit, after)| {
                let before = net.shared(Wire::Input(bit as u32));
                let before = net.given(&facts, before, 0).map_or(before, Lit::from);
                let differs = net.xor(before, after);
                net.or(changed, differs)
            });
            *legal = net.and(*legal, changed);
        }
        moves.retain(|it| (it.legal, it.fault) != (ZERO, ZERO));

        let words = layout.words();
        let places = &unrolled.places;
        let inputs = words * 32 + places.iter().map(|place| place.cells.len()).sum::<usize>();
        let offered = places
            .iter()
            .flat_map(|it| it.cells.iter().map(|cell| cell.1).chain([it.legal, it.fault]));
        let setup = Transitions::new(&net, &setup, words, inputs, offered.map(new).collect());
        let mut taken = words * 32..;
        let tap = |lit| setup.code.tap(new(lit));
        let offers = places.iter().map(|place| Offer {
            cells: place
                .cells
                .iter()
                .zip(&mut taken)
                .map(|(&(cell, offered, _), input)| (cell as u32, tap(offered), input))
                .collect(),
            legal: tap(place.legal),
            fault: tap(place.fault),
        });
        let offers = offers.collect();
        let super::program::Goal { won, lost, fault, scored, score } = &unrolled.goal;
        let flags = [*won, *lost, *fault, *scored].map(new);
        let score = score.iter().copied().map(new);
        let code = Code::assemble(&net, words * 32, flags.into_iter().chain(score.clone()));
        let goal = Goal {
            flags: flags.map(|flag| code.tap(flag)),
            score: score.map(|digit| code.tap(digit)).collect(),
            code,
        };
        let moves = Transitions::new(&net, &moves, words, words * 32, Vec::new());
        Ok(Self { compiled, layout, setup, offers, moves, goal, portable })
    }
}

/// Returns the key's layout, the gates that are left, the state's wires in them, and each old node's.
fn fold(compiled: &Compiled, unrolled: &Unrolled) -> (Layout, Netlist, Vec<Lit>, Vec<Option<Lit>>) {
    let Unrolled { net, bits, places, setup, moves, goal } = unrolled;
    let roots = |happens: &dyn Fn(&Transition) -> bool| {
        let mut roots = [&[goal.won, goal.lost, goal.fault, goal.scored], &goal.score[..]].concat();
        roots.extend(
            places
                .iter()
                .flat_map(|it| it.cells.iter().map(|cell| cell.1).chain([it.legal, it.fault])),
        );
        for transition in moves.iter().chain([setup]) {
            roots.extend(
                transition
                    .changes
                    .iter()
                    .filter(|_| happens(transition))
                    .map(|it| it.1)
                    .chain([transition.legal, transition.fault]),
            );
        }
        roots
    };
    let mut starts = vec![ZERO; bits.len()];
    setup.changes.iter().for_each(|&(bit, wire)| starts[bit] = wire);
    let starts = starts.into_iter().enumerate().map(|(bit, wire)| (ONE, bit, wire));
    let changes =
        moves.iter().flat_map(|it| it.changes.iter().map(|&(bit, wire)| (it.legal, bit, wire)));
    let feedback = starts.chain(changes).map(|(guard, bit, source)| Feedback {
        guard,
        source,
        target: bits[bit].wire.node(),
    });
    let taken: Vec<_> = places.iter().flat_map(|place| &place.cells).map(|cell| cell.2).collect();
    // An entity spreads a cell a round; only a long winding board or a growing number takes longer.
    let patience = (compiled.program.geometry.cells() + 20).min(200);
    let possible = net.possible(
        &net.needed(roots(&|_| true), |_| false),
        &taken,
        feedback.collect(),
        patience,
    );

    let layout = Layout::new(&compiled.program, bits, &possible);
    let mut folded = Netlist::default();
    let wires = layout.unpack(&mut folded);
    let mut renamed = possible.iter().map(|it| it.constant()).collect::<Vec<_>>();
    let can_happen = |it: &Transition| {
        renamed[it.legal.node()].is_none_or(|value| value.negated_if(it.legal.is_negated()) == ONE)
    };
    let nodes = net.needed(roots(&can_happen), |node| renamed[node].is_some());
    bits.iter().zip(&wires).for_each(|(bit, &wire)| renamed[bit.wire.node()] = Some(wire));
    for (wire, input) in taken.into_iter().zip(layout.words() as u32 * 32..) {
        renamed[wire.node()] = Some(folded.shared(Wire::Input(input)));
    }
    net.copy_into(&mut folded, &nodes, &mut renamed);
    (layout, folded, wires, renamed)
}

impl Transitions {
    fn new(
        net: &Netlist,
        all: &[Packed],
        words: usize,
        inputs: usize,
        mut outputs: Vec<Lit>,
    ) -> Self {
        outputs.extend(
            all.iter().flat_map(|it| it.bits.iter().map(|bit| bit.1).chain([it.legal, it.fault])),
        );
        let code = Code::assemble(net, inputs, outputs);
        let mut patches = vec![Patch { keep: u32::MAX, flip: 0, computed: 0 }; all.len() * words];
        let mut computed: Vec<(usize, Vec<_>)> = Vec::new();
        for (index, transition) in all.iter().enumerate() {
            for &(bit, wire) in &transition.bits {
                let patch = &mut patches[index * words + bit / 32];
                let mask = 1 << (bit % 32);
                let own =
                    net.nodes[wire.node()] == super::logic::Node::Other(Wire::Input(bit as u32));
                if own || wire.constant().is_some() {
                    patch.flip |= if wire.is_negated() { mask } else { 0 };
                } else {
                    if patch.computed == 0 {
                        computed.push((index, Vec::new()));
                        patch.computed = computed.len() as u32;
                    }
                    computed[patch.computed as usize - 1].1.push((bit % 32, code.tap(wire)));
                }
                patch.keep &= if own { u32::MAX } else { !mask };
            }
        }
        let faults = all
            .iter()
            .enumerate()
            .filter(|(_, it)| it.fault != ZERO)
            .map(|(index, it)| (index, code.tap(it.fault)))
            .collect();
        let (labels, legal) = all.iter().map(|it| (it.label, code.tap(it.legal))).unzip();
        Self { code, labels, legal, faults, patches, computed }
    }
}

impl Model for Circuit {
    fn engine(&self) -> Engine {
        Engine::Compiled
    }

    fn method(&self) -> String {
        let gates = grouped(self.moves.code.gates() + self.goal.code.gates());
        format!(
            "{gates} gates for {}, {LANES} states at a time, {} a state",
            plural(self.moves.labels.len(), "move"),
            plural(self.layout.key_bits, "bit")
        )
    }

    fn world(&self, key: &[u32]) -> World {
        self.compiled.world(self.layout.slots(&self.compiled.program, key))
    }
}

impl Space for Circuit {
    fn width(&self) -> usize {
        self.layout.words()
    }

    fn key_bits(&self) -> usize {
        self.layout.key_bits
    }

    fn batch(&self) -> usize {
        const MOST_WORDS: usize = 1 << 21;
        (MOST_WORDS / self.moves.patches.len().max(1)).clamp(1, LANES)
    }

    fn interner(&self) -> Option<&Interner> {
        None
    }

    fn worker<'a>(&'a self, watch: &'a Watch) -> Box<dyn Worker + 'a> {
        Box::new(lanes::Lanes::new(self, watch))
    }
}
