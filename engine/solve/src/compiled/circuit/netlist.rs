//! Gates, and the passes over them.

use std::ops::{Deref, DerefMut};

use gridwright_search::{Watch, Worked};

use crate::compiled::logic::{Lit, Logic, Node, ONE, ZERO};

/// A node other than AND, XOR and NOT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wire {
    Input(u32),
    /// A wire that a loop carries, by its index in `latches`. A loop begins with its latches.
    Latch(u32),
    /// The end of a loop, which goes round again if this holds for any state.
    Again(Lit),
}

#[derive(Clone, Copy)]
pub(crate) struct Latch {
    pub node: usize,
    pub first: Lit,
    pub next: Lit,
    /// The node at which its loop ends.
    pub end: usize,
}

#[derive(Default)]
pub(crate) struct Netlist {
    logic: Logic<Wire>,
    pub latches: Vec<Latch>,
}

impl Deref for Netlist {
    type Target = Logic<Wire>;

    fn deref(&self) -> &Logic<Wire> {
        &self.logic
    }
}

impl DerefMut for Netlist {
    fn deref_mut(&mut self) -> &mut Logic<Wire> {
        &mut self.logic
    }
}

/// Whenever `guard` can hold, the node `target` can take the value of `source`.
#[derive(Clone, Copy)]
pub(super) struct Feedback {
    pub guard: Lit,
    pub source: Lit,
    pub target: usize,
}

/// The values that a wire can have.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Possible {
    /// Whether the wire can hold, and whether its negation can.
    can: [bool; 2],
}

impl Possible {
    const EITHER: Self = Self { can: [true; 2] };

    fn can_hold(all: &[Self], lit: Lit) -> bool {
        all[lit.node()].can[usize::from(lit.is_negated())]
    }

    pub fn constant(self) -> Option<Lit> {
        (self != Self::EITHER).then_some(Lit::from(self.can[0]))
    }
}

/// A gate whose wire is not yet known to vary.
#[derive(Clone, Copy)]
struct Undecided {
    node: u32,
    operands: [Lit; 2],
    is_xor: bool,
}

impl Netlist {
    pub fn latch(&mut self, first: Lit) -> Lit {
        let wire = self.logic.push(Wire::Latch(self.latches.len() as u32));
        self.latches.push(Latch { node: wire.node(), first, next: first, end: 0 });
        wire
    }

    /// Ends a loop, given each of its latches with its next value.
    pub fn close(&mut self, carried: impl IntoIterator<Item = (Lit, Lit)>, again: Lit) {
        let end = self.push(Wire::Again(again)).node();
        for (wire, next) in carried {
            if let Node::Other(Wire::Latch(index)) = self.nodes[wire.node()] {
                self.latches[index as usize] = Latch { next, end, ..self.latches[index as usize] };
            }
        }
    }

    /// The nodes that `roots` depend on, in order, without the operands of `settled` nodes.
    pub fn needed(&self, roots: &[Lit], settled: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut needed = vec![false; self.nodes.len()];
        let mut end = self.nodes.len();
        roots.iter().for_each(|root| needed[root.node()] = true);
        // Operands come before their gates, so only a latch can call for another sweep.
        while end > 0 {
            for node in (0..std::mem::take(&mut end)).rev() {
                match self.nodes[node] {
                    _ if !needed[node] || settled(node) => {}
                    Node::And(a, b) | Node::Xor(a, b) => {
                        needed[a.node()] = true;
                        needed[b.node()] = true;
                    }
                    Node::Other(Wire::Latch(index)) => {
                        let latch = self.latches[index as usize];
                        needed[latch.first.node()] = true;
                        for later in [latch.next.node(), latch.end] {
                            if !std::mem::replace(&mut needed[later], true) {
                                end = end.max(later + 1);
                            }
                        }
                    }
                    Node::Other(Wire::Again(again)) => needed[again.node()] = true,
                    _ => {}
                }
            }
        }
        (0..needed.len()).filter(|&node| needed[node]).collect()
    }

    /// What each of the `needed` nodes can be in any reachable state. `free` inputs can be anything;
    /// the others are only what `feedback` brings them, or after `max_rounds` rounds, anything.
    pub(super) fn possible(
        &self,
        needed: &[usize],
        free: &[Lit],
        mut feedback: Vec<Feedback>,
        max_rounds: usize,
        watch: &Watch,
    ) -> Worked<Vec<Possible>> {
        let mut all = vec![Possible::default(); self.nodes.len()];
        all[ZERO.node()].can = [false, true];
        free.iter().for_each(|input| all[input.node()] = Possible::EITHER);
        let mut open = Vec::with_capacity(needed.len());
        for &node in needed {
            let mut gate =
                |operands, is_xor| open.push(Undecided { node: node as u32, operands, is_xor });
            match self.nodes[node] {
                Node::And(a, b) => gate([a, b], false),
                Node::Xor(a, b) => gate([a, b], true),
                Node::Other(Wire::Latch(index)) => {
                    let Latch { first, next, .. } = self.latches[index as usize];
                    gate([first; 2], false);
                    feedback.push(Feedback { guard: ONE, source: next, target: node });
                }
                Node::Other(Wire::Again(_)) => all[node] = Possible::EITHER,
                Node::Zero | Node::Other(Wire::Input(_)) => {}
            }
        }
        for round in 0.. {
            watch.check()?;
            // This loop is much of a small search's time, so it has no branch to mispredict.
            let mut kept = 0;
            for index in 0..open.len() {
                let gate @ Undecided { node, operands: [a, b], is_xor } = open[index];
                let [a1, a0, b1, b0] = [a, !a, b, !b].map(|lit| Possible::can_hold(&all, lit));
                let [one, zero] = &mut all[node as usize].can;
                *one |= is_xor & (a0 & b1 | a1 & b0) | !is_xor & a1 & b1;
                *zero |= is_xor & (a0 & b0 | a1 & b1) | !is_xor & (a0 | b0);
                open[kept] = gate;
                kept += usize::from(!(*one & *zero));
            }
            open.truncate(kept);
            let (mut grew, mut kept) = (false, 0);
            for index in 0..feedback.len() {
                let edge @ Feedback { guard, source, target } = feedback[index];
                let [guard, one, zero] =
                    [guard, source, !source].map(|lit| Possible::can_hold(&all, lit));
                let (can, anything) = (&mut all[target].can, round == max_rounds);
                let now = [can[0] | guard & one | anything, can[1] | guard & zero | anything];
                grew |= std::mem::replace(can, now) != now;
                feedback[kept] = edge;
                kept += usize::from(now != [true; 2]);
            }
            feedback.truncate(kept);
            if !grew {
                break;
            }
        }
        Ok(all)
    }

    /// Copies `nodes` into `copy`, folding as it goes. `renamed` has each node's wire there: given
    /// for inputs and constants, and filled in for the rest.
    pub fn copy_into(&self, copy: &mut Self, nodes: &[usize], renamed: &mut [Option<Lit>]) {
        let mut open: Vec<(Lit, Latch)> = Vec::new();
        // A gate on operands that nothing was folded into is as unique as it was, and needs no lookup.
        let mut intact = vec![false; self.nodes.len()];
        for &node in nodes {
            let new = |lit: Lit| renamed[lit.node()].unwrap_or(ZERO).negated_if(lit.is_negated());
            let before = copy.nodes.len();
            let unique = |a: Lit, b: Lit| intact[a.node()] && intact[b.node()];
            renamed[node] = Some(match self.nodes[node] {
                _ if renamed[node].is_some() => continue,
                Node::And(a, b) if unique(a, b) => copy.unshared(Node::And(new(a), new(b))),
                Node::And(a, b) => copy.and(new(a), new(b)),
                Node::Xor(a, b) => copy.xor(new(a), new(b)),
                Node::Other(Wire::Latch(index)) => {
                    let latch = self.latches[index as usize];
                    let wire = copy.latch(new(latch.first));
                    open.push((wire, latch));
                    wire
                }
                Node::Other(Wire::Again(again)) => {
                    let outer = open.iter().rposition(|(_, latch)| latch.end != node);
                    let own = open.drain(outer.map_or(0, |at| at + 1)..);
                    copy.close(own.map(|(wire, latch)| (wire, new(latch.next))), new(again));
                    ZERO
                }
                Node::Zero | Node::Other(Wire::Input(_)) => ZERO,
            });
            intact[node] = copy.nodes.len() > before;
        }
    }

    /// The wires that hold whenever `guard` does, as far as its ANDs show.
    pub fn implied_by(&self, guard: Lit) -> Vec<Lit> {
        const MOST: usize = 64;
        let mut implied = vec![guard];
        for index in 0..MOST {
            match implied.get(index).map(|it| (it.is_negated(), self.nodes[it.node()])) {
                Some((false, Node::And(a, b))) => implied.extend([a, b]),
                Some(_) => {}
                None => break,
            }
        }
        implied
    }

    /// The value of `wire` when all of `facts` hold, if looking `depth` gates back decides it.
    pub fn given(&self, facts: &[Lit], wire: Lit, depth: u32) -> Option<bool> {
        let known = wire
            .constant()
            .or_else(|| facts.iter().find(|it| it.node() == wire.node()).map(|&fact| fact == wire));
        let back = |lit| self.given(facts, lit, depth - 1);
        let value = match self.nodes[wire.node()] {
            _ if known.is_some() || depth == 0 => return known,
            Node::And(a, b) => match (back(a), back(b)) {
                (Some(false), _) | (_, Some(false)) => false,
                (a, b) => a? & b?,
            },
            Node::Xor(a, b) => back(a)? ^ back(b)?,
            _ => return None,
        };
        Some(value != wire.is_negated())
    }
}
