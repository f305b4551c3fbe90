//! Search in one direction, after Shoham and Schaeffer's FESS. A move takes one token any distance.
//! States are put in buckets by their progress and their number of regions, and buckets take turns.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BinaryHeap};

use foldhash::HashMap;

use super::children::{Child, Expander, Features};
use super::heading::Heading;
use super::order::Order;
use super::style::Style;
use super::task::State;

/// A turn goes on past so many children that are known or dead.
const TRIES: usize = 16;

struct Node {
    state: State,
    parent: Option<u32>,
    /// The fewest moves that were left anywhere on the way to it.
    record: u16,
    /// The sum of the weights of the moves to it, or since that record if the style forgives.
    weight: u32,
    features: Features,
    /// The best first, of which so many have been tried.
    children: Box<[Child]>,
    tried: usize,
}

#[derive(Default)]
struct Bucket {
    turns: u64,
    /// Nodes, by the rank of their next child.
    queue: BinaryHeap<Reverse<(u32, u32)>>,
}

pub struct Search<'a> {
    pub heading: Heading<'a>,
    style: Style,
    expander: Expander<'a>,
    roots: Vec<State>,
    nodes: Vec<Node>,
    /// Each state's node, unless it is dead.
    seen: HashMap<State, Option<u32>>,
    buckets: BTreeMap<Features, Bucket>,
    /// How many children the nodes have.
    children: usize,
}

impl<'a> Search<'a> {
    pub fn new(heading: Heading<'a>, roots: Vec<State>, order: Order, style: Style) -> Self {
        Self {
            heading,
            style,
            expander: Expander::new(heading, order, style),
            roots,
            nodes: Vec::new(),
            seen: HashMap::default(),
            buckets: BTreeMap::new(),
            children: 0,
        }
    }

    pub fn states(&self) -> usize {
        self.seen.len()
    }

    pub fn bytes(&self) -> usize {
        // A table that grows is there twice for a moment.
        2 * self.seen.capacity() * size_of::<(State, u64)>()
            + self.nodes.capacity() * (size_of::<Node>() + size_of::<[u64; 4]>())
            + self.children * size_of::<Child>()
            + self.expander.bytes()
    }

    pub fn is_exhausted(&self) -> bool {
        self.roots.is_empty() && self.buckets.values().all(|bucket| bucket.queue.is_empty())
    }

    /// The states from `state` back to a root, if it has been reached.
    pub fn path_from(&self, state: &State) -> Option<Vec<State>> {
        let last = (*self.seen.get(state)?)?;
        let path = std::iter::successors(Some(last), |&index| self.nodes[index as usize].parent);
        Some(path.map(|index| self.nodes[index as usize].state).collect())
    }

    /// Gives one bucket a turn. The result is the new state that it has come to.
    pub fn step(&mut self) -> Option<State> {
        if let Some(root) = self.roots.pop() {
            return self.visit(root, None);
        }
        let features = self.choose()?;
        for _ in 0..TRIES {
            let Reverse((_, index)) = self.buckets.get_mut(&features)?.queue.pop()?;
            let node = &mut self.nodes[index as usize];
            let child = node.children[node.tried];
            let facts = node.state.facts.without(child.take).with(child.put);
            node.tried += 1;
            self.enqueue(index);
            if let Some(state) =
                self.visit(State { facts, place: child.place }, Some((index, child)))
            {
                return Some(state);
            }
        }
        None
    }

    /// The bucket that has had the fewest turns. One that has more regions than another with as
    /// much progress gets fewer.
    fn choose(&mut self) -> Option<Features> {
        let mut fewest = u8::MAX;
        let live = self.buckets.iter_mut().filter(|(_, bucket)| !bucket.queue.is_empty());
        let (&features, bucket) = live.min_by_key(|(features, bucket)| {
            fewest = fewest.min(features.regions);
            (bucket.turns + 1)
                * (1 + self.style.region_penalty * u64::from(features.regions - fewest))
        })?;
        bucket.turns += 1;
        Some(features)
    }

    fn enqueue(&mut self, index: u32) {
        let node = &self.nodes[index as usize];
        if let Some(child) = node.children.get(node.tried) {
            let rank = child.rank(&self.style, node.weight);
            self.buckets.entry(node.features).or_default().queue.push(Reverse((rank, index)));
        }
    }

    fn visit(&mut self, state: State, via: Option<(u32, Child)>) -> Option<State> {
        let region = self.heading.domain.region(state);
        let state = State { place: region.first()?, ..state };
        let Entry::Vacant(entry) = self.seen.entry(state) else {
            return None;
        };
        let known = entry.insert(None);
        let parent = via.map(|(index, child)| (&self.nodes[index as usize], child));
        let siblings = parent.map_or(&[][..], |(node, _)| &node.children);
        let moved = parent.map(|(_, child)| child.put);
        let (features, children) = self.expander.expand(state, region, moved, siblings)?;
        let (record, weight) =
            match parent.filter(|(node, _)| node.record <= features.left || !self.style.forgives) {
                Some((node, child)) => (node.record, node.weight + u32::from(child.weight)),
                None => (features.left, 0),
            };
        let index = self.nodes.len() as u32;
        *known = Some(index);
        self.children += children.len();
        let parent = via.map(|(index, _)| index);
        self.nodes.push(Node { state, parent, record, weight, features, children, tried: 0 });
        self.enqueue(index);
        Some(state)
    }
}
