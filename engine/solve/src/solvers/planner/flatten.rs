//! Takes the loops out of a circuit, and finds the agent's places in it.
//!
//! A loop is written out for a few rounds. But some games let the agent act anywhere in a flood
//! from its cell, and there each round of the flood is a walk.

use gridwright_search::Watch;

use super::task::Refusal;
use crate::compiled::System;
use crate::compiled::circuit::{Latch, Netlist, Wire};
use crate::compiled::logic::{Lit, Node, ZERO};

/// A move that needs more rounds of a loop is left out.
const ROUNDS: usize = 5;
/// Each place takes a pass over all gates.
const MOST_GATES: usize = 500_000;

pub struct Move {
    pub label: u32,
    /// Whether it is legal, and then the new values of `bits`.
    pub wires: Vec<Lit>,
    pub bits: Vec<usize>,
}

pub struct Flat {
    pub net: Netlist,
    pub won: Lit,
    pub lost: Lit,
    pub moves: Vec<Move>,
    /// By place, the bits of the key that are set when the agent is there.
    pub codes: Vec<Vec<usize>>,
    /// By place, whether a flood comes to it next. The inputs after the key say where it is now.
    pub spreads: Vec<Lit>,
}

/// Copies gates from one netlist to another.
struct Copier<'a> {
    old: &'a Netlist,
    new: Netlist,
    /// By old node. The end of a loop has whether that would go on.
    renamed: Vec<Lit>,
    watch: &'a Watch,
}

pub fn flatten(system: &System, watch: &Watch) -> Result<Flat, Refusal> {
    let System { net, layout, moves, goal, .. } = system;
    let roots = moves.iter().flat_map(|it| it.outputs()).chain([goal.won, goal.lost]);
    let nodes = net.needed(&Vec::from_iter(roots), |_| false);
    let latches = latches(net, &nodes);
    let mut copier =
        Copier { old: net, new: Netlist::default(), renamed: vec![ZERO; net.nodes.len()], watch };
    let [(digits, places)] = &layout.places()[..] else {
        Err("the lone thing has too few places")?
    };
    let is_set = |number: usize, bit: usize| number >> (bit - digits.start) & 1 == 1;
    let code = |number| Vec::from_iter(digits.clone().filter(|&bit| is_set(number, bit)));
    let mut codes = (1..=*places).map(code);
    let (codes, spreads) = if let Some(reached) = flood(&latches, *places) {
        // The flood also has cells that no move leaves the agent on.
        let code = |latch: &Latch| if latch.first == ZERO { None } else { codes.next() };
        let codes = reached.iter().map(code).map(Option::unwrap_or_default).collect();
        (codes, copier.copy_flood(&nodes, &latches, layout.key_bits)?)
    } else {
        copier.copy(&nodes)?;
        (codes.collect(), Vec::new())
    };
    let mut flat_moves = Vec::new();
    for transition in moves {
        watch.check()?;
        let (bits, after): (_, Vec<_>) = transition.changes.iter().copied().unzip();
        let old = [&[transition.legal], &after[..]].concat();
        let mut wires = Vec::from_iter(old.iter().map(|&wire| copier.wire(wire)));
        if spreads.is_empty() && !latches.is_empty() {
            let ends = net.needed(&old, |_| false).into_iter();
            for end in ends.filter(|&node| matches!(net.nodes[node], Node::Other(Wire::Again(_)))) {
                wires[0] = copier.new.and(wires[0], !copier.renamed[end]);
            }
        }
        flat_moves.push(Move { label: transition.label, wires, bits });
    }
    let [won, lost] = [goal.won, goal.lost].map(|wire| copier.wire(wire));
    Ok(Flat { net: copier.new, won, lost, moves: flat_moves, codes, spreads })
}

fn latches(net: &Netlist, nodes: &[usize]) -> Vec<Latch> {
    let latch = |&node: &usize| match net.nodes[node] {
        Node::Other(Wire::Latch(index)) => Some(net.latches[index as usize]),
        _ => None,
    };
    nodes.iter().filter_map(latch).collect()
}

/// The latches of the cells reached, if `latches` are one flood from any of so many `places`. A
/// flood carries those cells and then its front, which begin alike.
fn flood(latches: &[Latch], places: usize) -> Option<&[Latch]> {
    let (reached, front) = latches.split_at(latches.len() / 2);
    let is_flood = reached.iter().map(|it| it.first).eq(front.iter().map(|it| it.first))
        && reached.first()?.end == front.last()?.end
        && reached.iter().filter(|it| it.first != ZERO).count() == places;
    is_flood.then_some(reached)
}

impl Copier<'_> {
    fn wire(&self, old: Lit) -> Lit {
        self.renamed[old.node()].negated_if(old.is_negated())
    }

    fn copy(&mut self, mut nodes: &[usize]) -> Result<(), Refusal> {
        if self.new.nodes.len() + nodes.len() > MOST_GATES {
            Err("its rules have too many gates")?;
        }
        self.watch.check()?;
        while let [node, rest @ ..] = nodes {
            self.renamed[*node] = match self.old.nodes[*node] {
                Node::Zero => ZERO,
                Node::And(a, b) => {
                    let [a, b] = [a, b].map(|it| self.wire(it));
                    self.new.and(a, b)
                }
                Node::Xor(a, b) => {
                    let [a, b] = [a, b].map(|it| self.wire(it));
                    self.new.xor(a, b)
                }
                Node::Other(Wire::Again(again)) => self.wire(again),
                Node::Other(bit @ Wire::Input(_)) => self.new.shared(bit),
                Node::Other(Wire::Latch(index)) => {
                    let end = self.old.latches[index as usize].end;
                    let whole;
                    (whole, nodes) = nodes.split_at(nodes.partition_point(|&it| it <= end));
                    self.copy_loop(whole, end)?;
                    continue;
                }
            };
            nodes = rest;
        }
        Ok(())
    }

    fn copy_loop(&mut self, nodes: &[usize], end: usize) -> Result<(), Refusal> {
        let mut latches = latches(self.old, nodes);
        latches.retain(|latch| latch.end == end);
        for round in 0..ROUNDS {
            let value =
                |latch: &Latch| self.wire(if round == 0 { latch.first } else { latch.next });
            let values = Vec::from_iter(latches.iter().map(value));
            latches.iter().zip(values).for_each(|(latch, value)| self.renamed[latch.node] = value);
            self.copy(&nodes[latches.len()..])?;
        }
        Ok(())
    }

    /// Copies `nodes` as if the flood of `latches` reached only the cells that the inputs from
    /// `first_input` on name. The result is the cells that one round would add.
    fn copy_flood(
        &mut self,
        nodes: &[usize],
        latches: &[Latch],
        first_input: usize,
    ) -> Result<Vec<Lit>, Refusal> {
        let (reached, front) = latches.split_at(latches.len() / 2);
        let (before, rest) = nodes.split_at(nodes.partition_point(|&it| it < reached[0].node));
        let (whole, after) = rest.split_at(rest.partition_point(|&it| it <= reached[0].end));
        self.copy(before)?;
        for (bit, (reached, front)) in (first_input as u32..).zip(reached.iter().zip(front)) {
            self.renamed[reached.node] = self.new.shared(Wire::Input(bit));
            self.renamed[front.node] = self.renamed[reached.node];
        }
        self.copy(&whole[latches.len()..])?;
        let spreads = front.iter().map(|latch| self.wire(latch.next)).collect();
        for Latch { node, next, .. } in reached.iter().filter(|it| it.next.node() > it.node) {
            self.renamed[next.node()] = self.renamed[*node].negated_if(next.is_negated());
        }
        self.copy(after)?;
        Ok(spreads)
    }
}
