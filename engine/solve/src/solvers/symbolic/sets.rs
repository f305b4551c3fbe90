//! Sets of states, as zero-suppressed decision diagrams. A bit that is clear takes no node in
//! those, so a board costs its entities and not its cells.

use std::cell::{Cell, RefCell};

use foldhash::{HashMap, HashSet};
use gridwright_search::{Lease, Watch, Worked};
use oxidd::util::Ref;
use oxidd::zbdd::{ZBDDFunction, ZBDDManagerRef};
use oxidd::{BooleanVecSet, Function, HasLevel, InnerNode, Manager, ManagerRef, Node};

use super::operations::{Edge, Held, Store, Work, is_empty, join};
use super::relation::{Heading, Level, Relation, Relations};
use super::{Tried, manager};

/// With its share of a table that is about to grow.
const NODE_BYTES: usize = 44;
const CACHE_ENTRY_BYTES: usize = 20;

#[derive(Clone, PartialEq)]
pub struct Set(ZBDDFunction);

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub nodes: usize,
    pub states: u64,
}

impl Set {
    pub fn is_empty(&self) -> bool {
        self.0.with_manager_shared(is_empty)
    }

    /// Whether it has the state whose set bits are at these `levels`, which are in order.
    pub fn contains(&self, levels: &[Level]) -> bool {
        self.0.with_manager_shared(|store, root| {
            let (mut edge, mut rest) = (root, levels);
            while let Node::Inner(node) = store.get_node(edge) {
                let is_set = rest.first() == Some(&node.level());
                rest = &rest[usize::from(is_set)..];
                edge = node.child(usize::from(!is_set));
            }
            rest.is_empty() && !is_empty(store, edge)
        })
    }

    /// For each value of its first `head` bits, the later levels that are set in some state.
    pub fn supports(&self, head: Level) -> Vec<(u32, Vec<Level>)> {
        self.0.with_manager_shared(|store, root| {
            let (mut heads, mut supports) = (vec![(0, root)], Vec::new());
            while let Some((place, edge)) = heads.pop() {
                match store.get_node(edge) {
                    Node::Inner(node) if node.level() < head => heads.extend([
                        (place | 1 << node.level(), node.child(0)),
                        (place, node.child(1)),
                    ]),
                    _ if is_empty(store, edge) => {}
                    _ => supports.push((place, support(store, edge))),
                }
            }
            supports
        })
    }

    pub fn size(&self) -> Size {
        fn count<'id>(
            store: &Store<'id>,
            edge: Ref<Edge<'id>>,
            counted: &mut HashMap<u32, u64>,
        ) -> u64 {
            let Node::Inner(node) = store.get_node(edge) else {
                return (!is_empty(store, edge)).into();
            };
            let id = edge.node_id() as u32;
            counted.get(&id).copied().unwrap_or_else(|| {
                let [set, clear] = [0, 1].map(|child| count(store, node.child(child), counted));
                counted.insert(id, set.saturating_add(clear));
                set.saturating_add(clear)
            })
        }
        let mut counted = HashMap::default();
        let states = self.0.with_manager_shared(|store, edge| count(store, edge, &mut counted));
        Size { nodes: counted.len(), states }
    }
}

fn support<'id>(store: &Store<'id>, root: Ref<Edge<'id>>) -> Vec<Level> {
    let (mut open, mut seen, mut levels) = (vec![root], HashSet::default(), Vec::new());
    while let Some(edge) = open.pop() {
        if let Node::Inner(node) = store.get_node(edge)
            && seen.insert(edge.node_id())
        {
            levels.push(node.level());
            open.extend(node.children());
        }
    }
    levels
}

/// Where the sets of one search are kept.
pub struct Sets<'a> {
    store: ZBDDManagerRef,
    pub relations: Relations,
    pub watch: &'a Watch,
    cache_bytes: usize,
    /// The most nodes that there have been, whose memory is never given back.
    peak: RefCell<(usize, Lease<'a>)>,
    /// How many were left by the last collection.
    alive: Cell<usize>,
}

impl<'a> Sets<'a> {
    /// For states of so many `levels`.
    pub fn new(levels: usize, relations: Relations, watch: &'a Watch) -> Tried<Self> {
        // The cache cannot grow, and takes a while to clear.
        let useful = 1 << (8 + levels / 3).min(22);
        let room = watch.room();
        let cache = useful.min(1 << (room / 8 / CACHE_ENTRY_BYTES).max(1).ilog2());
        let cache_bytes = cache * CACHE_ENTRY_BYTES;
        let peak = RefCell::new((0, watch.lease(cache_bytes)?));
        // The crate cannot do without a node for each level.
        let nodes = (room.saturating_sub(cache_bytes) / NODE_BYTES).max(2 * levels + 2);
        let store = manager::make(nodes.min(1 << 31), cache, oxidd::zbdd::new_manager)?;
        store.with_manager_exclusive(|store| store.add_vars(levels as u32));
        Ok(Self { store, relations, watch, cache_bytes, peak, alive: 0.into() })
    }

    /// Fails once it is past a limit.
    fn check(&self, store: &Store) -> Worked {
        let (peak, lease) = &mut *self.peak.borrow_mut();
        *peak = store.approx_num_inner_nodes().max(*peak);
        lease.resize(self.cache_bytes + *peak * NODE_BYTES)?;
        self.watch.check()
    }

    /// Frees the nodes that no set has. That empties the cache, so it waits for many, or for memory
    /// to be short.
    pub fn tidy(&self) -> Worked {
        const MANY: usize = 1 << 23;
        self.store.with_manager_shared(|store| {
            self.check(store)?;
            let (nodes, alive) = (store.approx_num_inner_nodes(), self.alive.get());
            let growth = (2 * nodes).saturating_sub(self.peak.borrow().0);
            let is_short = self.watch.afford(growth * NODE_BYTES).is_err();
            if nodes > alive + if is_short { alive / 8 } else { alive.max(MANY) } {
                store.gc();
                self.alive.set(store.num_inner_nodes());
            }
            Ok(())
        })
    }

    pub fn nothing(&self) -> Set {
        self.store.with_manager_shared(|store| Set(ZBDDFunction::empty(store)))
    }

    /// The states with some of the bits at these `levels`, in order. Each that is marked must be set.
    pub fn product(&self, levels: &[(Level, bool)]) -> Worked<Set> {
        self.store.with_manager_shared(|store| {
            let mut rest = Held::new(store, ZBDDFunction::base_edge(store));
            for &(level, is_marked) in levels.iter().rev() {
                let clear = match is_marked {
                    true => ZBDDFunction::empty_edge(store),
                    false => store.clone_edge(rest.borrowed()),
                };
                rest = join(store, level, [Held::new(store, clear), rest])?;
            }
            Ok(Set(ZBDDFunction::from_edge(store, rest.into_edge())))
        })
    }

    fn work<const N: usize>(
        &self,
        sets: [&Set; N],
        job: impl for<'s, 'id> FnOnce(&mut Work<'s, 'id>, [Ref<Edge<'id>>; N]) -> Worked<Held<'s, 'id>>,
    ) -> Worked<Set> {
        self.store.with_manager_shared(|store| {
            let check = |store: &Store| self.check(store);
            let mut work = Work::new(store, &self.relations, &check);
            let made = job(&mut work, sets.map(|set| set.0.as_edge(store)))?;
            Ok(Set(ZBDDFunction::from_edge(store, made.into_edge())))
        })
    }

    pub fn or(&self, a: &Set, b: &Set) -> Worked<Set> {
        self.work([a, b], |work, [a, b]| work.combine::<true, true, true>(a, b))
    }

    pub fn and(&self, a: &Set, b: &Set) -> Worked<Set> {
        self.work([a, b], |work, [a, b]| work.combine::<false, true, false>(a, b))
    }

    pub fn without(&self, a: &Set, b: &Set) -> Worked<Set> {
        self.work([a, b], |work, [a, b]| work.combine::<true, false, false>(a, b))
    }

    /// Where any of the `relations` leads from the states of `set`, or from where it leads to them.
    pub fn image(&self, set: &Set, relations: &[Relation], heading: Heading) -> Worked<Set> {
        relations.iter().try_fold(self.nothing(), |all, &relation| {
            self.or(&all, &self.work([set], |work, [set]| work.image(set, relation, heading))?)
        })
    }

    /// The states of `set` that meet a `condition`.
    pub fn filter(&self, set: &Set, condition: Relation) -> Worked<Set> {
        self.image(set, &[condition], Heading::Forward)
    }
}
