//! The way back from each state to a start.

use crate::space::Setup;

/// A setup, and the labels of some moves after it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Way {
    pub setup: Setup,
    pub moves: Vec<u32>,
}

impl From<Setup> for Way {
    fn from(setup: Setup) -> Self {
        Self { setup, moves: Vec::new() }
    }
}

/// How each state was first reached.
#[derive(Default)]
pub struct Trail {
    /// The setup of each start. The starts are the first states.
    pub setups: Vec<Setup>,
    /// Starts that have yet to [collect](Self::collect) their setups, each with the index of its own.
    claims: Vec<(u32, u32)>,
    parents: Vec<u32>,
    /// `label_size` bytes for each state.
    labels: Vec<u8>,
    label_size: usize,
}

impl Trail {
    /// A trail for moves that have so many labels.
    pub fn new(labels: u64) -> Self {
        let label_size = (labels.next_power_of_two().ilog2() as usize).div_ceil(8);
        Self { label_size, ..Self::default() }
    }

    /// Adds the start of the `setup` with that index in the present batch.
    pub fn push_start(&mut self, setup: u32) {
        self.claim(self.setups.len() as u32, setup);
        self.setups.push(Setup::new());
        self.extend(std::iter::once((0, 0)));
    }

    /// Lets another `setup` of the batch stand for `start`.
    pub fn claim(&mut self, start: u32, setup: u32) {
        self.claims.push((start, setup));
    }

    /// Takes the setups that were claimed, which saves a copy of each.
    pub fn collect(&mut self, mut batch: Vec<Setup>) {
        for (start, setup) in self.claims.drain(..) {
            self.setups[start as usize] = std::mem::take(&mut batch[setup as usize]);
        }
    }

    /// Adds states, each with its parent and its label.
    #[inline]
    pub fn extend(&mut self, states: impl Iterator<Item = (u32, u32)> + Clone) {
        self.parents.extend(states.clone().map(|(parent, _)| parent));
        match self.label_size {
            0 => {}
            1 => self.labels.extend(states.map(|(_, label)| label as u8)),
            size => self
                .labels
                .extend(states.flat_map(|(_, label)| label.to_le_bytes().into_iter().take(size))),
        }
    }

    pub fn bytes(&self) -> usize {
        /// A setup's lists of cells, roughly.
        const SETUP: usize = 96;
        size_of_val(&self.parents[..]) + self.labels.len() + self.setups.len() * SETUP
    }

    pub fn way_to(&self, mut state: u32) -> Way {
        let mut moves = Vec::new();
        while state as usize >= self.setups.len() {
            let bytes = &self.labels[state as usize * self.label_size..][..self.label_size];
            moves.push(bytes.iter().rfold(0, |label, &byte| label << 8 | u32::from(byte)));
            state = self.parents[state as usize];
        }
        moves.reverse();
        Way { setup: self.setups[state as usize].clone(), moves }
    }
}
