//! What a walk writes down about the states that it reaches.

use std::ops::Range;

use crate::space::Via;
use crate::trail::{Setup, Trail, Way};
use crate::visited::Candidates;

/// What a walk remembers besides how many states it saw. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Keep {
    Nothing,
    Trail,
    Edges,
}

/// A move from one state to another, by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub source: u32,
    pub target: u32,
    pub label: u32,
    pub cost: u32,
}

/// A setup that rolls, or is chosen in a game that does: an edge to each start, with its chance.
pub struct Opening {
    pub setup: Setup,
    pub outcomes: Vec<(Edge, f64)>,
}

/// What children are made from.
#[derive(Clone, Copy)]
pub enum Parents<'a> {
    Setups(&'a [Setup]),
    /// `numbers` is empty unless the trail is kept.
    States {
        keys: &'a [u32],
        numbers: &'a [u32],
    },
}

impl Parents<'_> {
    /// Some of them, for keys of `width` words.
    pub fn part(self, range: Range<usize>, width: usize) -> Self {
        match self {
            Self::Setups(setups) => Self::Setups(&setups[range]),
            Self::States { keys, numbers } => {
                let keys = &keys[range.start * width..range.end * width];
                Self::States { keys, numbers: numbers.get(range).unwrap_or(&[]) }
            }
        }
    }
}

pub struct Record {
    pub keep: Keep,
    /// How many states there are. They are numbered in the order of arrival.
    pub states: u64,
    /// The states at each distance. The last is the layer being made.
    pub depths: Vec<u64>,
    pub trail: Trail,
    /// Sorted by source and label.
    pub edges: Vec<Edge>,
    /// In a game with rolls: the chance of each edge, and every legal setup.
    pub chances: Vec<f64>,
    pub openings: Vec<Opening>,
    /// With the edges, what the setup of each start costs.
    pub setup_costs: Vec<u32>,
    /// The first state with moves that may be missing from `edges`.
    pub expanded: u32,
}

impl Record {
    pub fn new(keep: Keep, labels: u64) -> Self {
        Self {
            keep,
            states: 0,
            depths: vec![0],
            trail: Trail::new(labels),
            edges: Vec::new(),
            chances: Vec::new(),
            openings: Vec::new(),
            setup_costs: Vec::new(),
            expanded: 0,
        }
    }

    pub fn depth(&self) -> u32 {
        self.depths.len() as u32 - 1
    }

    /// Adds the first `taken` of the new children.
    pub fn add(&mut self, candidates: &Candidates, taken: usize, parents: Parents) {
        self.states += taken as u64;
        *self.depths.last_mut().unwrap_or(&mut 0) += taken as u64;
        if self.keep == Keep::Nothing {
            return;
        }
        let vias =
            candidates.fresh[..taken].iter().map(|&it| candidates.children.vias[it as usize]);
        match parents {
            Parents::Setups(setups) => {
                vias.for_each(|via| self.trail.push_start(setups[via.parent as usize].clone()))
            }
            Parents::States { numbers, .. } => {
                self.trail.extend(vias.map(|via| (numbers[via.parent as usize], via.label)))
            }
        }
        if self.keep == Keep::Edges {
            self.add_edges(candidates, parents);
        }
    }

    fn add_edges(
        &mut self,
        Candidates { children, numbers: targets, .. }: &Candidates,
        parents: Parents,
    ) {
        for (child, (&Via { parent, label }, &target)) in
            children.vias.iter().zip(targets).enumerate()
        {
            let cost = children.cost(child);
            if let Parents::States { numbers, .. } = parents {
                self.expanded = numbers[parent as usize];
            }
            if u64::from(target) >= self.states {
                break;
            } else if let Some(&chance) = children.chances.get(child) {
                self.add_chance(parents, parent, Edge { source: 0, target, label, cost }, chance);
            }
            match (parents, self.setup_costs.get_mut(target as usize)) {
                (Parents::States { .. }, _) => {
                    self.edges.push(Edge { source: self.expanded, target, label, cost })
                }
                (Parents::Setups(_), None) => self.setup_costs.push(cost),
                // Of the setups that lead to one start, the cheapest stands for it.
                (Parents::Setups(setups), Some(least)) if cost < *least => {
                    *least = cost;
                    self.trail.setups[target as usize].clone_from(&setups[parent as usize]);
                }
                (Parents::Setups(_), Some(_)) => {}
            }
        }
    }

    fn add_chance(&mut self, parents: Parents, parent: u32, edge: Edge, chance: f64) {
        let Parents::Setups(setups) = parents else { return self.chances.push(chance) };
        let setup = &setups[parent as usize];
        match self.openings.last_mut().filter(|last| last.setup == *setup) {
            Some(last) => last.outcomes.push((edge, chance)),
            None => {
                self.openings.push(Opening { setup: setup.clone(), outcomes: vec![(edge, chance)] })
            }
        }
    }

    /// The way to a child. Without the trail it is empty.
    pub fn way_to(&self, Via { parent, label }: Via, parents: Parents) -> Way {
        match parents {
            _ if self.keep == Keep::Nothing => Way::default(),
            Parents::Setups(setups) => setups[parent as usize].clone().into(),
            Parents::States { numbers, .. } => {
                let mut way = self.trail.way_to(numbers[parent as usize]);
                way.moves.push(label);
                way
            }
        }
    }

    /// What it holds, for keys of `width` words.
    pub fn bytes(&self, width: usize) -> usize {
        // Edges go on to become a graph, which needs some words more for each state and edge.
        let graph_words = match self.keep {
            Keep::Edges => {
                let chances = 4 * self.chances.len() + 48 * self.openings.len();
                self.edges.len() * 12 + self.states as usize * (16 + width) + chances
            }
            Keep::Nothing | Keep::Trail => 0,
        };
        self.trail.bytes() + size_of_val(&self.depths[..]) + graph_words * size_of::<u32>()
    }
}
