//! The way back from each state to a start.

use smallvec::SmallVec;

/// For each choice of the setup, the options taken, in order. Setups come by the million, so a
/// small one needs no allocation.
pub type Setup = SmallVec<[SmallVec<[u32; 4]>; 1]>;

/// A setup, and the labels of some moves after it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Way {
    pub setup: Setup,
    pub moves: Vec<u32>,
}

impl Way {
    /// So many turns of a simulation that has no setup to choose.
    pub fn of_turns(turns: u32) -> Self {
        Self { setup: Setup::new(), moves: vec![0; turns as usize] }
    }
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

    pub fn push_start(&mut self, setup: Setup) {
        self.setups.push(setup);
        self.extend(std::iter::once((0, 0)));
    }

    /// Adds states, each with its parent and its label.
    #[inline]
    pub fn extend(&mut self, states: impl Iterator<Item = (u32, u32)> + Clone) {
        self.parents.extend(states.clone().map(|(parent, _)| parent));
        let labels = states.map(|(_, label)| label.to_le_bytes());
        match self.label_size {
            0 => {}
            1 => self.labels.extend(labels.map(|bytes| bytes[0])),
            size => self.labels.extend(labels.flat_map(|bytes| bytes.into_iter().take(size))),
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
