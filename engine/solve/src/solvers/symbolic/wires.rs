//! A circuit's wires as formulas.

use oxidd::BooleanFunction;

use super::formulas::{Formula, Formulas};
use super::{Tried, decline};
use crate::compiled::circuit::{Netlist, Wire};
use crate::compiled::logic::{Lit, Node};

/// A loop that takes longer may never end for some state that cannot be reached.
const MAX_ROUNDS: usize = 2000;

/// They are worked out as they are asked for.
pub struct Wires<'a, 'w> {
    formulas: &'a Formulas<'w>,
    net: &'a Netlist,
    pub inputs: Vec<Formula>,
    values: Vec<Option<Formula>>,
}

impl<'a, 'w> Wires<'a, 'w> {
    pub fn new(formulas: &'a Formulas<'w>, net: &'a Netlist, inputs: Vec<Formula>) -> Self {
        Self { formulas, net, inputs, values: vec![None; net.nodes.len()] }
    }

    /// Of a wire that has been worked out.
    pub fn get(&self, wire: Lit) -> Tried<Formula> {
        let value =
            self.values[wire.node()].clone().unwrap_or_else(|| self.formulas.constant(false));
        Ok(if wire.is_negated() { value.not_owned()? } else { value })
    }

    /// Works out `wires`. Like the machine, it goes round a loop while any state asks for that.
    pub fn work_out(&mut self, wires: &[Lit]) -> Tried<()> {
        let net = self.net;
        // The wires inside a loop have the values of its last round, so no loop is taken as known.
        if !net.latches.is_empty() {
            self.values.fill(None);
        }
        let mut nodes = net.needed(wires, |node| self.values[node].is_some());
        nodes.retain(|&node| self.values[node].is_none());
        let (mut next, mut rounds) = (0, 0);
        while let Some(&node) = nodes.get(next) {
            next += 1;
            self.values[node] = Some(match net.nodes[node] {
                Node::Zero => continue,
                Node::And(a, b) => self.formulas.and(&self.get(a)?, &self.get(b)?)?,
                Node::Xor(a, b) => self.formulas.xor(&self.get(a)?, &self.get(b)?)?,
                Node::Other(Wire::Input(bit)) => self.inputs[bit as usize].clone(),
                Node::Other(Wire::Latch(index)) => self.get(net.latches[index as usize].first)?,
                Node::Other(Wire::Again(again)) => {
                    if self.get(again)?.satisfiable() {
                        next = self.go_round(&nodes[..next])?;
                        rounds += 1;
                    }
                    if rounds > MAX_ROUNDS {
                        return decline("a loop may take too many rounds");
                    }
                    continue;
                }
            });
        }
        Ok(())
    }

    /// Sets the latches of the loop that ends `nodes`. Tells where its next round starts.
    fn go_round(&mut self, nodes: &[usize]) -> Tried<usize> {
        let (mut carried, mut start) = (Vec::new(), 0);
        for (index, &node) in nodes.iter().enumerate() {
            if let Node::Other(Wire::Latch(latch)) = self.net.nodes[node]
                && let latch = self.net.latches[latch as usize]
                && Some(&latch.end) == nodes.last()
            {
                carried.push((node, self.get(latch.next)?));
                start = index + 1;
            }
        }
        carried.into_iter().for_each(|(node, value)| self.values[node] = Some(value));
        Ok(start)
    }
}
