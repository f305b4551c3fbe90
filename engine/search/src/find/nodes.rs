//! The states that a finder has met, each with the way to it.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::space::{Children, Standing, Verdicts, Worked, Worker};
use crate::trail::{Setup, Way};

#[derive(Clone, Copy)]
pub struct Node {
    /// For a start, the index of its setup.
    pub parent: u32,
    pub label: u32,
    pub depth: u32,
}

pub struct Nodes {
    width: usize,
    pub keys: Vec<u32>,
    pub nodes: Vec<Node>,
    numbers: HashTable<u32>,
    pub setups: Vec<Setup>,
}

fn hash(key: &[u32]) -> u64 {
    FixedState::default().hash_one(key)
}

impl Nodes {
    pub fn new(width: usize, setups: Vec<Setup>) -> Self {
        Self { width, keys: Vec::new(), nodes: Vec::new(), numbers: HashTable::new(), setups }
    }

    pub fn key(&self, number: u32) -> &[u32] {
        &self.keys[number as usize * self.width..][..self.width]
    }

    pub fn find(&self, key: &[u32]) -> Option<u32> {
        self.numbers.find(hash(key), |&number| self.key(number) == key).copied()
    }

    /// Adds a state that it does not have, and gives its number.
    pub fn add(&mut self, key: &[u32], node: Node) -> u32 {
        let Self { width, keys, nodes, numbers, .. } = self;
        let number = nodes.len() as u32;
        keys.extend_from_slice(key);
        nodes.push(node);
        numbers
            .insert_unique(hash(key), number, |&it| hash(&keys[it as usize * *width..][..*width]));
        number
    }

    pub fn way_to(&self, mut node: Node) -> Way {
        let mut moves = Vec::new();
        while node.depth > 0 {
            moves.push(node.label);
            node = self.nodes[node.parent as usize];
        }
        moves.reverse();
        Way { setup: self.setups[node.parent as usize].clone(), moves }
    }

    /// With room for each list to double.
    pub fn bytes(&self) -> usize {
        self.nodes.len() * 2 * (4 * self.width + size_of::<Node>() + 8)
    }
}

/// What a finder needs to know of a state.
#[derive(Clone, Copy)]
pub struct Rating {
    pub standing: Standing,
    pub score: Option<i64>,
    pub estimate: i64,
}

impl Rating {
    pub fn is_solution(&self) -> bool {
        self.standing == Standing::Won || self.score.is_some()
    }
}

/// Rates the states with these `keys`. One on which the goal faults counts as lost.
pub fn rate(worker: &mut dyn Worker, keys: &[u32], width: usize, out: &mut Vec<Rating>) -> Worked {
    out.clear();
    let mut verdicts = Verdicts::default();
    while out.len() * width < keys.len() {
        let first = out.len();
        verdicts.truncate(0);
        worker.judge(&keys[first * width..], &mut verdicts)?;
        let estimates = verdicts.estimates.iter().copied().chain(std::iter::repeat(0));
        let rating = |(&standing, estimate)| Rating { standing, score: None, estimate };
        out.extend(verdicts.standings.iter().zip(estimates).map(rating));
        verdicts
            .scores
            .iter()
            .for_each(|&(at, score)| out[first + at as usize].score = Some(score));
        let faulty = Rating { standing: Standing::Lost, score: None, estimate: 0 };
        out.extend((out.len() * width < keys.len()).then_some(faulty));
    }
    Ok(())
}

/// The children of the states with these `keys`, going on past those with a move that faults.
pub fn expand(worker: &mut dyn Worker, keys: &[u32], width: usize, out: &mut Children) -> Worked {
    out.clear();
    out.traced = true;
    worker.expand(keys, out)?;
    while let Some(fault) =
        out.fault.take().filter(|it| (it.parent as usize + 1) * width < keys.len())
    {
        let (first, mut rest) = (fault.parent + 1, Children::traced());
        worker.expand(&keys[first as usize * width..], &mut rest)?;
        rest.vias.iter_mut().chain(&mut rest.fault).for_each(|via| via.parent += first);
        out.keys.extend(rest.keys);
        out.vias.extend(rest.vias);
        out.costs.extend(rest.costs);
        out.fault = rest.fault;
    }
    Ok(())
}
