//! Partial evaluation of a circuit's wires.

use crate::compiled::circuit::{Netlist, Wire};
use crate::compiled::logic::{Lit, Node, ZERO};

/// Some wires, with just the gates that they need.
pub struct Cone<'a> {
    net: &'a Netlist,
    nodes: Vec<usize>,
    wires: &'a [Lit],
}

impl<'a> Cone<'a> {
    pub fn new(net: &'a Netlist, wires: &'a [Lit]) -> Self {
        Self { net, nodes: net.needed(wires, |_| false), wires }
    }

    /// The bits of the key that the wires read.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.nodes.iter().filter_map(|&node| input(self.net, Lit::of(node)))
    }

    /// What is left of the wires, once the inputs that have a `value` are fixed.
    pub fn given(&self, value: impl Fn(usize) -> Option<bool>) -> (Netlist, Vec<Lit>) {
        let mut copy = Netlist::default();
        let mut renamed = vec![None; self.net.nodes.len()];
        for &node in &self.nodes {
            renamed[node] = input(self.net, Lit::of(node)).map(|bit| match value(bit) {
                Some(value) => value.into(),
                None => copy.shared(Wire::Input(bit as u32)),
            });
        }
        self.net.copy_into(&mut copy, &self.nodes, &mut renamed);
        let rename = |it: &Lit| renamed[it.node()].unwrap_or(ZERO).negated_if(it.is_negated());
        (copy, self.wires.iter().map(rename).collect())
    }
}

/// The bit of the key that `wire` is, or is the negation of.
pub fn input(net: &Netlist, wire: Lit) -> Option<usize> {
    match net.nodes[wire.node()] {
        Node::Other(Wire::Input(bit)) => Some(bit as usize),
        _ => None,
    }
}

/// The wires that are no ANDs, and together make up `wire`.
pub fn conjuncts(net: &Netlist, wire: Lit) -> Vec<Lit> {
    let mut seen = foldhash::HashSet::default();
    let (mut open, mut conjuncts) = (vec![wire], Vec::new());
    while let Some(wire) = open.pop() {
        match net.nodes[wire.node()] {
            _ if wire == !ZERO || !seen.insert(wire) => {}
            Node::And(a, b) if !wire.is_negated() => open.extend([a, b]),
            _ => conjuncts.push(wire),
        }
    }
    conjuncts
}
