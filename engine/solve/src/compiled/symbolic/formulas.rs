//! A circuit's wires as binary decision diagrams, and those as [`Relation`]s.

use std::cell::RefCell;

use foldhash::HashMap;
use gridwright_search::{Lease, Watch};
use oxidd::bcdd::{BCDDFunction, BCDDManagerRef};
use oxidd::{BooleanFunction, Function, Manager, ManagerRef};

use super::relation::{Level, Relation, Relations};
use super::{Halt, Tried, decline};
use crate::compiled::circuit::{Netlist, Wire};
use crate::compiled::logic::{Lit, Node};

/// Of the bits of a state, each of which has its value after a move beside it.
pub type Formula = BCDDFunction;

/// A loop that takes longer may never end for some state that cannot be reached.
const MAX_ROUNDS: usize = 2048;

/// Rules that need more nodes are not worth a search.
pub const MAX_NODES: usize = 1 << 22;
/// With its shares of a table and of the cache.
const NODE_BYTES: usize = 50;
/// Of a number, with two to spare.
pub const DIGITS: usize = 66;

pub struct Formulas<'a> {
    store: BCDDManagerRef,
    pub capacity: usize,
    watch: &'a Watch,
    lease: RefCell<Lease<'a>>,
}

impl<'a> Formulas<'a> {
    pub fn new(levels: usize, watch: &'a Watch) -> Tried<Self> {
        let capacity = (watch.room() / NODE_BYTES).clamp(4, MAX_NODES);
        let cache = (64 * levels.pow(2)).clamp(1, capacity / 4);
        let store = oxidd::bcdd::new_manager(capacity, cache, 1);
        store.with_manager_exclusive(|store| store.add_vars(2 * levels as u32));
        Ok(Self { store, capacity, watch, lease: watch.lease(0)?.into() })
    }

    pub fn constant(&self, value: bool) -> Formula {
        self.store.with_manager_shared(|it| if value { Formula::t(it) } else { Formula::f(it) })
    }

    pub fn before(&self, level: Level) -> Tried<Formula> {
        Ok(self.store.with_manager_shared(|store| Formula::var(store, 2 * level))?)
    }

    pub fn after(&self, level: Level) -> Tried<Formula> {
        Ok(self.store.with_manager_shared(|store| Formula::var(store, 2 * level + 1))?)
    }

    /// Looks at the limits, and makes room.
    pub fn pause(&self) -> Tried<()> {
        self.store.with_manager_shared(|store| {
            let nodes = store.approx_num_inner_nodes();
            self.lease.borrow_mut().resize(nodes * NODE_BYTES)?;
            if nodes > self.capacity / 4 * 3 {
                store.gc();
                if store.num_inner_nodes() > self.capacity / 2 {
                    return Err(Halt::TooLarge);
                }
            }
            Ok(self.watch.check()?)
        })
    }

    /// That just `count` of the bits at these `levels`, which are in order, are set.
    pub fn exactly(&self, levels: &[Level], count: usize) -> Tried<Formula> {
        // By how many of the bits so far are to be set.
        let mut wanting = Vec::from_iter((0..=count).map(|it| self.constant(it == 0)));
        for &level in levels.iter().rev() {
            let (bit, mut fewer) = (self.before(level)?, self.constant(false));
            for wanted in &mut wanting {
                fewer = std::mem::replace(wanted, bit.ite(&fewer, wanted)?);
            }
            self.pause()?;
        }
        Ok(wanting.swap_remove(count))
    }

    /// That `a` is more than `b` and `c` together. They have their [`DIGITS`] in two's complement,
    /// the least first.
    pub fn exceeds(&self, [a, b, c]: [&[Formula]; 3]) -> Tried<Formula> {
        let (mut carry, mut is_more) = (self.constant(false), self.constant(false));
        for (place, ((a, b), c)) in (1..).zip(a.iter().zip(b).zip(c)) {
            let half = b.xor(c)?;
            let sum = half.xor(&carry)?;
            carry = half.ite(&carry, b)?;
            let is_sign = place == DIGITS;
            is_more = a.xor(&sum)?.ite(if is_sign { &sum } else { a }, &is_more)?;
            self.pause()?;
        }
        Ok(is_more)
    }
}

/// The wires of a netlist, worked out as they are asked for.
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
                Node::And(a, b) => self.get(a)?.and(&self.get(b)?)?,
                Node::Xor(a, b) => self.get(a)?.xor(&self.get(b)?)?,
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
            if next % 16 == 0 {
                self.formulas.pause()?;
            }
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
        self.formulas.pause().map(|()| start)
    }
}

/// Adds a formula to `relations`. It gives the values after a move of the bits at the `changed`
/// levels, which are in order; the others are handed on.
pub fn relation(formula: &Formula, changed: &[Level], relations: &mut Relations) -> Relation {
    fn variable(formula: &Formula) -> u32 {
        formula.with_manager_shared(|store, edge| store.get_node(edge).level())
    }
    /// With that variable clear, and set.
    fn split(formula: &Formula, at: u32) -> [Formula; 2] {
        match formula.cofactors() {
            Some((set, clear)) if variable(formula) == at => [clear, set],
            _ => [formula.clone(), formula.clone()],
        }
    }
    fn convert(
        formula: Formula,
        changed: &[Level],
        relations: &mut Relations,
        done: &mut HashMap<(Formula, usize), Relation>,
    ) -> Relation {
        if !formula.satisfiable() {
            return Relation::NEVER;
        } else if formula.valid() && changed.is_empty() {
            return Relation::SAME;
        } else if let Some(&known) = done.get(&(formula.clone(), changed.len())) {
            return known;
        }
        let level = changed.first().map_or(Level::MAX, |&it| it).min(variable(&formula) / 2);
        let rest = changed.strip_prefix(&[level]);
        let mut branches = [[Relation::NEVER; 2]; 2];
        for (before, half) in split(&formula, 2 * level).iter().enumerate() {
            for (after, quarter) in split(half, 2 * level + 1).into_iter().enumerate() {
                if rest.is_some() || before == after {
                    branches[before][after] =
                        convert(quarter, rest.unwrap_or(changed), relations, done);
                }
            }
        }
        *done.entry((formula, changed.len())).or_insert(relations.add(level, branches))
    }
    convert(formula.clone(), changed, relations, &mut HashMap::default())
}
