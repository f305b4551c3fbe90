//! Sets of states, as zero-suppressed decision diagrams. A bit that is clear takes no node in
//! those, so a board costs its entities and not its cells.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};
use gridwright_search::{Lease, Limit, Watch, Worked};
use oxidd::util::{OutOfMemory, Ref};
use oxidd::zbdd::{ZBDDFunction, ZBDDManagerRef};
use oxidd::{BooleanVecSet, Function, HasLevel, InnerNode, Manager, ManagerRef, Node};
use oxidd_core::util::EdgeDropGuard;
use oxidd_core::{ApplyCache, HasApplyCache, LevelView};
use oxidd_rules_zbdd::{ZBDDOp, ZBDDTerminal};

use super::relation::{Heading, Level, Relation, Relations};

type Store<'id> = <ZBDDFunction as Function>::Manager<'id>;
type Edge<'id> = <Store<'id> as Manager>::Edge;
type Held<'a, 'id> = EdgeDropGuard<'a, Store<'id>>;

/// With its share of a table that is about to grow.
const NODE_BYTES: usize = 44;
const CACHE_ENTRY_BYTES: usize = 20;

fn is_full(_: OutOfMemory) -> Limit {
    Limit::Memory
}

#[derive(Clone, PartialEq)]
pub struct Set(ZBDDFunction);

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub nodes: usize,
    pub states: u64,
}

impl Set {
    pub fn or(&self, other: &Self) -> Worked<Self> {
        self.0.union(&other.0).map(Self).map_err(is_full)
    }

    pub fn and(&self, other: &Self) -> Worked<Self> {
        self.0.intsec(&other.0).map(Self).map_err(is_full)
    }

    pub fn without(&self, other: &Self) -> Worked<Self> {
        self.0.diff(&other.0).map(Self).map_err(is_full)
    }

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

#[inline]
fn is_empty<'id>(store: &Store<'id>, edge: Ref<Edge<'id>>) -> bool {
    store.get_node(edge).is_terminal(&ZBDDTerminal::Empty)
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

/// The states of `clear`, and those of `set` with the bit at `level` added.
#[inline]
fn join<'a, 'id>(
    store: &'a Store<'id>,
    level: Level,
    [clear, set]: [Held<'a, 'id>; 2],
) -> Worked<Held<'a, 'id>> {
    if is_empty(store, set.borrowed()) {
        return Ok(clear);
    }
    let node = InnerNode::new(level, [set.into_edge(), clear.into_edge()]);
    let edge = store.level(level).get_or_insert(node).map_err(is_full)?;
    Ok(Held::new(store, edge))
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
    alive: usize,
}

impl<'a> Sets<'a> {
    /// For states of so many `levels`.
    pub fn new(levels: usize, relations: Relations, watch: &'a Watch) -> Worked<Self> {
        // The cache cannot grow, and takes a while to clear.
        let useful = 1 << (8 + levels / 3).min(22);
        let room = watch.room();
        let cache = useful.min(1 << (room / 8 / CACHE_ENTRY_BYTES).max(1).ilog2());
        let cache_bytes = cache * CACHE_ENTRY_BYTES;
        let peak = RefCell::new((0, watch.lease(cache_bytes)?));
        // The crate cannot do without a node for each level.
        let nodes = (room.saturating_sub(cache_bytes) / NODE_BYTES).max(2 * levels + 2);
        let store = oxidd::zbdd::new_manager(nodes.min(1 << 31), cache, 1);
        store.with_manager_exclusive(|store| store.add_vars(levels as u32));
        Ok(Self { store, relations, watch, cache_bytes, peak, alive: 0 })
    }

    /// Fails once it is past a limit.
    pub fn check(&self) -> Worked {
        self.store.with_manager_shared(|store| self.check_in(store))
    }

    fn check_in(&self, store: &Store) -> Worked {
        let (peak, lease) = &mut *self.peak.borrow_mut();
        *peak = store.approx_num_inner_nodes().max(*peak);
        lease.resize(self.cache_bytes + *peak * NODE_BYTES)?;
        self.watch.check()
    }

    /// Frees the nodes that no set has. That empties the cache, so it waits for many, or for memory
    /// to be short.
    pub fn tidy(&mut self) -> Worked {
        const MANY: usize = 1 << 23;
        self.check()?;
        self.store.with_manager_shared(|store| {
            let nodes = store.approx_num_inner_nodes();
            let growth = (2 * nodes).saturating_sub(self.peak.borrow().0);
            let is_short = self.watch.afford(growth * NODE_BYTES).is_err();
            if nodes > self.alive + if is_short { self.alive / 8 } else { self.alive.max(MANY) } {
                store.gc();
                self.alive = store.num_inner_nodes();
            }
        });
        Ok(())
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

    /// Where any of the `relations` leads from the states of `set`, or from where it leads to them.
    pub fn image(&self, set: &Set, relations: &[Relation], heading: Heading) -> Worked<Set> {
        set.0.with_manager_shared(|store, set| {
            let mut image = Image { store, sets: self, heading, steps: 0 };
            let mut all = image.nothing();
            for &relation in relations {
                let more = image.of(set, relation)?;
                all = image.union(all, more)?;
            }
            Ok(Set(ZBDDFunction::from_edge(store, all.into_edge())))
        })
    }

    /// The states of `set` that meet a `condition`.
    pub fn filter(&self, set: &Set, condition: Relation) -> Worked<Set> {
        self.image(set, &[condition], Heading::Forward)
    }
}

struct Image<'a, 'id: 'a, 'w> {
    store: &'a Store<'id>,
    sets: &'a Sets<'w>,
    heading: Heading,
    steps: u32,
}

impl<'a, 'id> Image<'a, 'id, '_> {
    fn nothing(&self) -> Held<'a, 'id> {
        Held::new(self.store, ZBDDFunction::empty_edge(self.store))
    }

    #[inline]
    fn union(&self, a: Held<'a, 'id>, b: Held<'a, 'id>) -> Worked<Held<'a, 'id>> {
        let both = ZBDDFunction::union_edge(self.store, a.borrowed(), b.borrowed());
        Ok(Held::new(self.store, both.map_err(is_full)?))
    }

    fn of(&mut self, set: Ref<Edge<'id>>, relation: Relation) -> Worked<Held<'a, 'id>> {
        /// The crate's cache takes only its own operations, of which this one is never cached.
        const IMAGE: ZBDDOp = ZBDDOp::MkNode;
        let (store, relations) = (self.store, &self.sets.relations);
        if relation == Relation::NEVER || is_empty(store, set) {
            return Ok(self.nothing());
        } else if relation == Relation::SAME {
            return Ok(Held::new(store, store.clone_edge(set)));
        }
        let key = (&[set][..], &[relation.0 << 1 | self.heading as u32][..]);
        if let Some(([known], [])) = store.apply_cache().get_extended::<1, 0>(store, IMAGE, key) {
            return Ok(Held::new(store, known));
        }
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(1 << 12) {
            self.sets.check_in(store)?;
        }
        let node = store.get_node(set);
        let level = node.level().min(relations.level(relation));
        let [if_clear, if_set] = relations.branches(relation, level, self.heading);
        let mut half = |after: usize| match node {
            Node::Inner(node) if node.level() == level => {
                let from_clear = self.of(node.child(1), if_clear[after])?;
                let from_set = self.of(node.child(0), if_set[after])?;
                self.union(from_clear, from_set)
            }
            _ => self.of(set, if_clear[after]),
        };
        let image = join(store, level, [half(0)?, half(1)?])?;
        store.apply_cache().add_extended(store, IMAGE, key, (&[image.borrowed()], &[]));
        Ok(image)
    }
}
