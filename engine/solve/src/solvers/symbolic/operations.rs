//! The work on sets, node by node. The crate keeps the nodes and the cache. It has no image, and its
//! own operations cannot be stopped at a limit.

use gridwright_search::{Limit, Worked};
use oxidd::util::Ref;
use oxidd::zbdd::ZBDDFunction;
use oxidd::{BooleanVecSet, Function, HasLevel, InnerNode, Manager, Node};
use oxidd_core::util::EdgeDropGuard;
use oxidd_core::{ApplyCache, HasApplyCache, LevelView};
use oxidd_rules_zbdd::{ZBDDOp, ZBDDTerminal};

use super::relation::{Heading, Level, Relation, Relations};

pub type Store<'id> = <ZBDDFunction as Function>::Manager<'id>;
pub type Edge<'id> = <Store<'id> as Manager>::Edge;
pub type Held<'a, 'id> = EdgeDropGuard<'a, Store<'id>>;

#[inline]
pub fn is_empty<'id>(store: &Store<'id>, edge: Ref<Edge<'id>>) -> bool {
    store.get_node(edge).is_terminal(&ZBDDTerminal::Empty)
}

/// The states of `clear`, and those of `set` with the bit at `level` added.
#[inline]
pub fn join<'a, 'id>(
    store: &'a Store<'id>,
    level: Level,
    [clear, set]: [Held<'a, 'id>; 2],
) -> Worked<Held<'a, 'id>> {
    if is_empty(store, set.borrowed()) {
        return Ok(clear);
    }
    let node = InnerNode::new(level, [set.into_edge(), clear.into_edge()]);
    let edge = store.level(level).get_or_insert(node).map_err(|_| Limit::Memory)?;
    Ok(Held::new(store, edge))
}

/// Looks at the limits, given the store as it has grown.
pub type Check<'s, 'id> = &'s dyn Fn(&Store<'id>) -> Worked;

pub struct Work<'s, 'id: 's> {
    store: &'s Store<'id>,
    relations: &'s Relations,
    check: Check<'s, 'id>,
    steps: u32,
}

impl<'s, 'id> Work<'s, 'id> {
    pub fn new(store: &'s Store<'id>, relations: &'s Relations, check: Check<'s, 'id>) -> Self {
        Self { store, relations, check, steps: 0 }
    }

    /// `set`, if it `is_kept`, and otherwise nothing.
    #[inline]
    fn keep(&self, set: Ref<Edge<'id>>, is_kept: bool) -> Held<'s, 'id> {
        let store = self.store;
        Held::new(
            store,
            if is_kept { store.clone_edge(set) } else { ZBDDFunction::empty_edge(store) },
        )
    }

    #[inline]
    fn step(&mut self) -> Worked {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(1 << 12) { (self.check)(self.store) } else { Ok(()) }
    }

    /// Keeps or drops the states that are only in `a`, those in both, and those only in `b`.
    #[inline]
    pub fn combine<const A: bool, const BOTH: bool, const B: bool>(
        &mut self,
        a: Ref<Edge<'id>>,
        b: Ref<Edge<'id>>,
    ) -> Worked<Held<'s, 'id>> {
        match () {
            _ if a == b => Ok(self.keep(a, BOTH)),
            _ if is_empty(self.store, a) => Ok(self.keep(b, B)),
            _ if is_empty(self.store, b) => Ok(self.keep(a, A)),
            _ if A == B && a > b => self.combine_nodes::<A, BOTH, B>(b, a),
            _ => self.combine_nodes::<A, BOTH, B>(a, b),
        }
    }

    fn combine_nodes<const A: bool, const BOTH: bool, const B: bool>(
        &mut self,
        a: Ref<Edge<'id>>,
        b: Ref<Edge<'id>>,
    ) -> Worked<Held<'s, 'id>> {
        let store = self.store;
        let operation = match (A, BOTH) {
            (true, true) => ZBDDOp::Union,
            (false, _) => ZBDDOp::Intsec,
            (true, false) => ZBDDOp::Diff,
        };
        let (left, right) = (store.get_node(a), store.get_node(b));
        let level = left.level().min(right.level());
        let (left, right) = (halves(left, level), halves(right, level));
        // With a bit that is dropped there is no node to make, and so nothing to save.
        match (left, right) {
            (Some([clear, _]), None) if !A => return self.combine::<A, BOTH, B>(clear, b),
            (None, Some([clear, _])) if !B => return self.combine::<A, BOTH, B>(a, clear),
            _ => {}
        }
        if let Some(known) = store.apply_cache().get(store, operation, &[a, b]) {
            return Ok(Held::new(store, known));
        }
        self.step()?;
        let set = match (left, right) {
            (Some([_, left]), Some([_, right])) => self.combine::<A, BOTH, B>(left, right)?,
            (one, other) => self.keep(one.or(other).map_or(a, |[_, set]| set), true),
        };
        let clear =
            self.combine::<A, BOTH, B>(left.map_or(a, |it| it[0]), right.map_or(b, |it| it[0]))?;
        let result = join(store, level, [clear, set])?;
        store.apply_cache().add(store, operation, &[a, b], result.borrowed());
        Ok(result)
    }

    #[inline]
    pub fn image(
        &mut self,
        set: Ref<Edge<'id>>,
        relation: Relation,
        heading: Heading,
    ) -> Worked<Held<'s, 'id>> {
        match relation {
            Relation::NEVER | Relation::SAME => Ok(self.keep(set, relation == Relation::SAME)),
            _ if is_empty(self.store, set) => Ok(self.keep(set, false)),
            _ => self.image_of_node(set, relation, heading),
        }
    }

    fn image_of_node(
        &mut self,
        set: Ref<Edge<'id>>,
        relation: Relation,
        heading: Heading,
    ) -> Worked<Held<'s, 'id>> {
        /// The crate's cache takes only its own operations, of which this one is never cached.
        const IMAGE: ZBDDOp = ZBDDOp::MkNode;
        let (store, relations) = (self.store, self.relations);
        let key = (&[set][..], &[relation.0 << 1 | heading as u32][..]);
        if let Some(([known], [])) = store.apply_cache().get_extended::<1, 0>(store, IMAGE, key) {
            return Ok(Held::new(store, known));
        }
        self.step()?;
        let node = store.get_node(set);
        let level = node.level().min(relations.level(relation));
        let [if_clear, if_set] = relations.branches(relation, level, heading);
        let mut half = |after: usize| match halves(node, level) {
            Some([clear, set]) => {
                let from_clear = self.image(clear, if_clear[after], heading)?;
                let from_set = self.image(set, if_set[after], heading)?;
                self.combine::<true, true, true>(from_clear.borrowed(), from_set.borrowed())
            }
            None => self.image(set, if_clear[after], heading),
        };
        let image = join(store, level, [half(0)?, half(1)?])?;
        store.apply_cache().add_extended(store, IMAGE, key, (&[image.borrowed()], &[]));
        Ok(image)
    }
}

/// The states in which the bit at `level` is clear, and those in which it is set, if there are any.
#[inline]
fn halves<'a, 'id>(node: Node<'a, Store<'id>>, level: Level) -> Option<[Ref<'a, Edge<'id>>; 2]> {
    match node {
        Node::Inner(node) if node.level() == level => Some([node.child(1), node.child(0)]),
        _ => None,
    }
}
