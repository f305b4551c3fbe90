//! Conditions on the bits of a state before and after a move, as binary decision diagrams.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;
use gridwright_search::{Lease, Limit, Watch};
use oxidd::bcdd::{BCDDFunction, BCDDManagerRef};
use oxidd::util::Ref;
use oxidd::{BooleanFunction, Function, HasLevel, Manager, ManagerRef, Node, NodeID};
use oxidd_core::util::EdgeDropGuard;
use oxidd_core::{ApplyCache, DiagramRules, HasApplyCache};
use oxidd_rules_bdd::complement_edge::{BCDDOp, EdgeTag};

use super::relation::{Level, Relation, Relations};
use super::{Abandoned, Tried, manager};

/// Each bit has its value after a move beside that before it.
pub type Formula = BCDDFunction;

type Store<'id> = <Formula as Function>::Manager<'id>;
type Edge<'id> = <Store<'id> as Manager>::Edge;
type Reduction<'id> = <Store<'id> as Manager>::Rules;
type Held<'a, 'id> = EdgeDropGuard<'a, Store<'id>>;

/// Rules that need more are not worth a search.
const MAX_NODES: usize = 1 << 21;
const MAX_STEPS: u64 = 1 << 26;
/// With its shares of a table and of the cache.
const NODE_BYTES: usize = 60;
/// Of a number, with two to spare.
pub const DIGITS: usize = 66;

pub struct Formulas<'a> {
    store: BCDDManagerRef,
    capacity: usize,
    steps: Cell<u64>,
    /// There are as many steps as new nodes at least, so there is no need to count those before this.
    next_count: Cell<u64>,
    watch: &'a Watch,
    lease: RefCell<Lease<'a>>,
}

impl<'a> Formulas<'a> {
    pub fn new(levels: usize, watch: &'a Watch) -> Tried<Self> {
        let capacity = (watch.room() / NODE_BYTES).clamp(4, MAX_NODES);
        let cache = (64 * levels.pow(2)).clamp(1, capacity / 2);
        let store = manager::make(capacity, cache, oxidd::bcdd::new_manager)?;
        store.with_manager_exclusive(|store| store.add_vars(2 * levels as u32));
        Ok(Self {
            store,
            capacity,
            steps: Default::default(),
            next_count: Default::default(),
            watch,
            lease: watch.lease(0)?.into(),
        })
    }

    /// Blames the limit on memory where that has left less room than usual.
    pub fn explain(&self, halt: Abandoned) -> Abandoned {
        match halt {
            Abandoned::TooLarge if self.capacity < MAX_NODES && self.steps.get() < MAX_STEPS => {
                Limit::Memory.into()
            }
            halt => halt,
        }
    }

    pub fn constant(&self, value: bool) -> Formula {
        self.store.with_manager_shared(|it| if value { Formula::t(it) } else { Formula::f(it) })
    }

    pub fn before(&self, level: Level) -> Tried<Formula> {
        Ok(self.store.with_manager_shared(|store| Formula::var(store, 2 * level))?)
    }

    /// That the bit at `level` has this `value` after a move.
    pub fn becomes(&self, level: Level, value: &Formula) -> Tried<Formula> {
        let is_clear =
            self.store.with_manager_shared(|store| Formula::not_var(store, 2 * level + 1))?;
        self.xor(&is_clear, value)
    }

    pub fn and(&self, a: &Formula, b: &Formula) -> Tried<Formula> {
        self.select(a, b, &self.constant(false))
    }

    pub fn or(&self, a: &Formula, b: &Formula) -> Tried<Formula> {
        self.select(a, &self.constant(true), b)
    }

    pub fn xor(&self, a: &Formula, b: &Formula) -> Tried<Formula> {
        self.select(a, &b.not()?, b)
    }

    fn select(&self, condition: &Formula, then: &Formula, otherwise: &Formula) -> Tried<Formula> {
        self.store.with_manager_shared(|store| {
            if self.steps.get() > self.next_count.get() {
                self.make_room(store)?;
            }
            let edges = [condition, then, otherwise].map(|it| it.as_edge(store));
            Ok(Formula::from_edge(store, self.select_edge(store, edges)?.into_edge()))
        })
    }

    fn make_room(&self, store: &Store) -> Tried {
        self.next_count.set(self.steps.get() + self.capacity as u64 / 16);
        if store.num_inner_nodes() > self.capacity / 4 * 3 {
            store.gc();
            if store.num_inner_nodes() > self.capacity / 2 {
                return Err(Abandoned::TooLarge);
            }
        }
        Ok(())
    }

    /// The crate's own cannot be stopped, and one call may take minutes.
    fn select_edge<'s, 'id>(
        &self,
        store: &'s Store<'id>,
        edges @ [condition, then, otherwise]: [Ref<Edge<'id>>; 3],
    ) -> Tried<Held<'s, 'id>> {
        let held = |edge| Ok(Held::new(store, store.clone_edge(edge)));
        let constant = |edge: Ref<Edge<'id>>| {
            store.get_node(edge).is_any_terminal().then(|| edge.tag() == EdgeTag::None)
        };
        match edges.map(constant) {
            [Some(holds), ..] => return held(if holds { then } else { otherwise }),
            _ if then == otherwise => return held(then),
            [_, Some(true), Some(false)] => return held(condition),
            _ => {}
        }
        if let Some(known) = store.apply_cache().get(store, BCDDOp::Ite, &edges) {
            return Ok(Held::new(store, known));
        }
        self.step(store)?;
        let level = edges.iter().map(|&edge| store.get_node(edge).level()).fold(u32::MAX, u32::min);
        let half = |child: usize| {
            let halves = edges.map(|edge| match store.get_node(edge) {
                Node::Inner(node) if node.level() == level => {
                    Reduction::cofactor(edge.tag(), node, child)
                }
                _ => edge,
            });
            self.select_edge(store, halves)
        };
        let halves = [half(0)?, half(1)?].map(Held::into_edge);
        let result =
            Held::new(store, Reduction::reduce(store, level, halves).then_insert(store, level)?);
        store.apply_cache().add(store, BCDDOp::Ite, &edges, result.borrowed());
        Ok(result)
    }

    fn step(&self, store: &Store) -> Tried {
        self.steps.update(|steps| steps + 1);
        if self.steps.get().is_multiple_of(1 << 12) {
            self.lease.borrow_mut().resize(store.approx_num_inner_nodes() * NODE_BYTES)?;
            self.watch.check()?;
        }
        if self.steps.get() < MAX_STEPS { Ok(()) } else { Err(Abandoned::TooLarge) }
    }

    /// That just `count` of the bits at these `levels`, which are in order, are set.
    pub fn exactly(&self, levels: &[Level], count: usize) -> Tried<Formula> {
        // By how many of the bits so far are to be set.
        let mut wanting = Vec::from_iter((0..=count).map(|it| self.constant(it == 0)));
        for &level in levels.iter().rev() {
            let (bit, mut fewer) = (self.before(level)?, self.constant(false));
            for wanted in &mut wanting {
                fewer = std::mem::replace(wanted, self.select(&bit, &fewer, wanted)?);
            }
        }
        Ok(wanting.swap_remove(count))
    }

    /// That `a` is more than `b` and `c` together. They have their [`DIGITS`] in two's complement,
    /// the least first.
    pub fn exceeds(&self, [a, b, c]: [&[Formula]; 3]) -> Tried<Formula> {
        let (mut carry, mut is_more) = (self.constant(false), self.constant(false));
        for (place, ((a, b), c)) in (1..).zip(a.iter().zip(b).zip(c)) {
            let half = self.xor(b, c)?;
            let sum = self.xor(&half, &carry)?;
            carry = self.select(&half, &carry, b)?;
            let is_sign = place == DIGITS;
            is_more = self.select(&self.xor(a, &sum)?, if is_sign { &sum } else { a }, &is_more)?;
        }
        Ok(is_more)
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
        done: &mut HashMap<(NodeID, u8, usize), Relation>,
    ) -> Relation {
        let key = formula
            .with_manager_shared(|_, edge| (edge.node_id(), edge.tag() as u8, changed.len()));
        if !formula.satisfiable() {
            return Relation::NEVER;
        } else if formula.valid() && changed.is_empty() {
            return Relation::SAME;
        } else if let Some(&known) = done.get(&key) {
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
        *done.entry(key).or_insert(relations.add(level, branches))
    }
    convert(formula.clone(), changed, relations, &mut HashMap::default())
}
