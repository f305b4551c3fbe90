//! Greedy best-first search from several queues in turn, so that a misleading estimate cannot hold it.
//!
//! See Lipovetzky and Geffner, "Best-first width search" (2017), for novelty, and Xie and others,
//! "Type-based exploration with multiple search queues" (2014), for buckets.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use fastrand::Rng;
use foldhash::HashSet;
use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::nodes::{Node, Nodes, Rating, expand, rate};
use super::{Finder, Step};
use crate::answer::{Aim, Found};
use crate::space::{Children, Plan, Space, Standing, Worked, Worker};
use crate::trail::Setup;
use crate::watch::Watch;

/// States by their estimate, and then by a tie-break.
type Heap = BinaryHeap<Reverse<(i64, u32, u32)>>;

/// States by type. Each type is as likely to be picked, however few states it has.
#[derive(Default)]
struct Buckets(IndexMap<u64, Vec<u32>, FixedState>);

impl Buckets {
    fn pop(&mut self, rng: &mut Rng) -> Option<u32> {
        let index = rng.choice(0..self.0.len())?;
        let states = &mut self.0[index];
        let state = states.swap_remove(rng.usize(..states.len()));
        if states.is_empty() {
            self.0.swap_remove_index(index);
        }
        Some(state)
    }
}

pub struct Greedy<'a> {
    space: &'a dyn Space,
    worker: Box<dyn Worker + 'a>,
    aim: Aim,
    max_moves: u32,
    rng: Rng,
    nodes: Nodes,
    is_expanded: Vec<bool>,
    /// All states; those with a fact that is new at their estimate; and those with one that is new
    /// in their [class](Worker::describe).
    heaps: [Heap; 3],
    /// By class and estimate, and by estimate and depth.
    buckets: [Buckets; 2],
    /// Each fact that has been seen, hashed with the estimate or the class.
    seen_facts: HashSet<u64>,
    steps: usize,
    best: Option<Found>,
    children: Children,
    ratings: Vec<Rating>,
    facts: Vec<u64>,
}

impl<'a> Greedy<'a> {
    pub fn new(
        space: &'a dyn Space,
        plan: &Plan,
        aim: Aim,
        setups: Vec<Setup>,
        seed: u64,
        watch: &'a Watch,
    ) -> Self {
        Self {
            space,
            worker: space.worker(watch),
            aim,
            max_moves: plan.max_moves.unwrap_or(u32::MAX),
            rng: Rng::with_seed(seed),
            nodes: Nodes::new(space.width(), setups),
            is_expanded: Vec::new(),
            heaps: Default::default(),
            buckets: Default::default(),
            seen_facts: HashSet::default(),
            steps: 0,
            best: None,
            children: Children::traced(),
            ratings: Vec::new(),
            facts: Vec::new(),
        }
    }

    /// The next state of the queue whose turn it is, or else of the one that has them all.
    fn pop(&mut self) -> Option<u32> {
        const TURNS: [usize; 8] = [0, 1, 0, 2, 3, 1, 0, 4];
        let mut queue = TURNS[self.steps % TURNS.len()];
        loop {
            let state = match self.heaps.get_mut(queue) {
                Some(heap) => heap.pop().map(|Reverse((.., state))| state),
                None => self.buckets[queue - self.heaps.len()].pop(&mut self.rng),
            };
            match state {
                Some(state) if std::mem::replace(&mut self.is_expanded[state as usize], true) => {}
                None if queue > 0 => queue = 0,
                state => return state,
            }
        }
    }

    fn enqueue(&mut self, state: u32, estimate: i64) -> Worked {
        let hash = |parts: [u64; 3]| FixedState::default().hash_one(parts);
        self.facts.clear();
        let class = self.worker.describe(self.nodes.key(state), &mut self.facts)?;
        let depth = self.nodes.nodes[state as usize].depth;
        // The deepest goes first, which crosses a plateau where breadth would drown in it.
        let tie = !(depth << 8 | self.rng.u32(..256));
        self.heaps[0].push(Reverse((estimate, tie, state)));
        for (heap, group) in [(1, hash([class, estimate as u64, 0])), (2, hash([class, 0, 1]))] {
            let known = self.seen_facts.len();
            self.seen_facts.extend(self.facts.iter().map(|fact| fact ^ group));
            if self.seen_facts.len() > known {
                self.heaps[heap].push(Reverse((estimate, depth, state)));
            }
        }
        for (buckets, part) in self.buckets.iter_mut().zip([class, depth.into()]) {
            buckets.0.entry(hash([part, estimate as u64, 0])).or_default().push(state);
        }
        Ok(())
    }
}

impl Finder for Greedy<'_> {
    fn step(&mut self) -> Worked<Step> {
        let (width, mut children) = (self.space.width(), std::mem::take(&mut self.children));
        let mut parent = None;
        if self.steps == 0 {
            self.worker.start(&self.nodes.setups, &mut children)?;
        } else if let Some(state) = self.pop() {
            expand(&mut *self.worker, self.nodes.key(state), width, &mut children)?;
            parent = Some((state, self.nodes.nodes[state as usize].depth + 1));
        } else {
            return Ok(Step::Exhausted);
        }
        self.steps += 1;
        let mut step = Step::Going;
        for (key, via) in children.keys.chunks_exact(width).zip(&children.vias) {
            if self.nodes.find(key).is_some() {
                continue;
            }
            let (parent, depth) = parent.unwrap_or((via.parent, 0));
            let node = Node { parent, label: via.label, depth };
            let state = self.nodes.add(key, node);
            self.is_expanded.push(false);
            rate(&mut *self.worker, key, width, &mut self.ratings)?;
            let rating @ Rating { standing, score, estimate } = self.ratings[0];
            let rank = |score: Option<i64>| score.map(|score| self.aim.rank(score));
            if rating.is_solution()
                && self.best.as_ref().is_none_or(|it| rank(score) < rank(it.score))
            {
                let found = Found { way: self.nodes.way_to(node), score, cost: None };
                step = Step::Found(self.best.insert(found).clone());
            }
            if standing == Standing::Playing && depth < self.max_moves {
                self.enqueue(state, estimate)?;
            }
        }
        self.children = children;
        Ok(step)
    }

    fn states(&self) -> u64 {
        self.nodes.nodes.len() as u64
    }

    fn bytes(&self) -> usize {
        /// A state's entries in the queues, with room for those to double.
        const QUEUED: usize = 64;
        const BUCKET: usize = 96;
        let buckets: usize = self.buckets.iter().map(|it| it.0.len()).sum();
        let interned = self.space.interner().map_or(0, |interner| interner.bytes());
        let own = self.nodes.nodes.len() * QUEUED + buckets * BUCKET + self.seen_facts.len() * 32;
        self.nodes.bytes() + own + interned
    }
}
