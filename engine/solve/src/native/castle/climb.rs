//! Iterated local search, for a wall with more setups than can be listed.

use fastrand::Rng;

use super::lanes::{Batch, LANES};

pub(super) struct Climb {
    cols: usize,
    rng: Rng,
    /// The archers' columns, and their kills.
    setup: Vec<usize>,
    kills: i64,
    /// The best setup from which no single move has gained.
    summit: (Vec<usize>, i64),
}

impl Climb {
    /// There must be an archer, and a free column.
    pub fn new(cols: usize, archers: usize) -> Self {
        let setup = Vec::from_iter((0..archers).map(|it| (2 * it + 1) * cols / (2 * archers)));
        Self { cols, rng: Rng::with_seed(0), summit: (setup.clone(), -1), setup, kills: -1 }
    }

    /// Moves one archer to a column at random, unless that is taken.
    fn nudge(&mut self, setup: &mut [usize]) {
        let col = self.rng.usize(..self.cols);
        if !setup.contains(&col) {
            setup[self.rng.usize(..setup.len())] = col;
        }
    }

    /// A batch of setups that each differ from the present one in an archer or two.
    pub fn neighbours(&mut self) -> Batch {
        let mut batch = Batch::empty(self.cols);
        while batch.len < LANES {
            let mut setup = self.setup.clone();
            (0..=batch.len % 4 / 3).for_each(|_| self.nudge(&mut setup));
            batch.push(&setup);
        }
        batch
    }

    /// Takes the best neighbour if it gains, and otherwise jumps away from the best summit.
    pub fn go_to(&mut self, best: Option<(Vec<usize>, i64)>) {
        if let Some((setup, kills)) = best.filter(|it| it.1 > self.kills) {
            (self.setup, self.kills) = (setup, kills);
            return;
        } else if self.kills >= self.summit.1 {
            self.summit = (self.setup.clone(), self.kills);
        }
        let mut setup = self.summit.0.clone();
        (0..self.rng.usize(2..=2 + setup.len())).for_each(|_| self.nudge(&mut setup));
        (self.setup, self.kills) = (setup, -1);
    }
}
