//! Where the outcomes of rolls come from: a seed, or a script that goes through them all.
//!
//! A seeded outcome is a hash of the seed, the move's number, the roll and the cell. So it does not
//! depend on which other rolls an engine reads, or in what order.

use crate::game::Rolled;

/// The most outcomes of one move that can be listed.
pub const MAX_OUTCOMES: usize = 1 << 16;
/// The message of the fault where a move has more.
pub const TOO_MANY_OUTCOMES: &str = "a move has too many outcomes to list";

/// One run of one roll within a move: its site in the high half, and below it how often it has run.
pub type Throw = u64;

#[derive(Clone, Debug, Default)]
pub struct Dice {
    /// The hash of the seed and the move's number.
    stream: u64,
    /// By site, how often it has run in this move.
    runs: Vec<u32>,
    throws: u64,
    /// While outcomes are listed, the branches that lead to the present one.
    script: Option<Vec<Branch>>,
    /// Outcomes that `Roll`s of these names are to have. Each is taken out as it is used.
    pub forced: Vec<Rolled>,
    /// The outcomes of the `Roll`s of this move, if they are wanted.
    pub rolled: Option<Vec<Rolled>>,
}

#[derive(Clone, Debug)]
struct Branch {
    /// The throw and, for a coin, its cell and its odds.
    of: (Throw, [i64; 3]),
    taken: usize,
    count: usize,
    chance: f64,
}

/// The finalizer of SplitMix64 (Steele, Lea and Flood, 2014), on the `index`th number after `key`.
#[inline]
pub fn mix(key: u64, index: u64) -> u64 {
    let mut bits = key.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Dice {
    /// Dice that give every outcome in turn: see [`next_outcome`](Self::next_outcome).
    pub fn listing() -> Self {
        Self { script: Some(Vec::new()), ..Self::default() }
    }

    /// Makes them those of the move with this `number`, from 1. The setup is number 0.
    #[inline]
    pub fn seed(&mut self, seed: u64, number: u32) {
        self.stream = mix(mix(0, seed), number.into());
    }

    /// Starts a move, or the setup.
    #[inline]
    pub fn begin(&mut self) {
        if std::mem::take(&mut self.throws) > 0 {
            self.runs.fill(0);
        }
    }

    /// How many rolls have run in this move.
    pub fn throws(&self) -> u64 {
        self.throws
    }

    pub(super) fn throw(&mut self, site: u32) -> Throw {
        self.runs.resize(self.runs.len().max(site as usize + 1), 0);
        let runs = &mut self.runs[site as usize];
        let throw = u64::from(site) << 32 | u64::from(*runs);
        *runs = runs.wrapping_add(1);
        self.throws += 1;
        throw
    }

    /// The index of one of the `weights`, which are above 0. `None` if there are too many outcomes.
    pub(super) fn pick(&mut self, throw: Throw, weights: &[i64]) -> Option<usize> {
        let total: i64 = weights.iter().sum();
        if self.script.is_some() {
            return self.branch((throw, [0; 3]), weights, total);
        }
        let mut rest = ((u128::from(mix(self.stream, throw)) * total as u128) >> 64) as i64;
        weights.iter().position(|&weight| {
            rest -= weight;
            rest < 0
        })
    }

    /// Whether the coin of `cell` holds, which it does `times` in `total`. `None` if there are too
    /// many outcomes.
    pub fn flip(&mut self, throw: Throw, cell: usize, times: i64, total: i64) -> Option<bool> {
        if self.script.is_some() && (1..total).contains(&times) {
            let of = (throw, [cell as i64, times, total]);
            return self.branch(of, &[total - times, times], total).map(|taken| taken == 1);
        }
        Some(self.coins(throw, times, total)(cell / 64, 1 << (cell % 64)) != 0)
    }

    /// Seeded coins, 64 cells at a time: the function takes a word's index and the bits that are wanted.
    ///
    /// Each cell draws a binary fraction one digit at a time, until that differs from the odds'.
    pub fn coins(
        &self,
        throw: Throw,
        times: i64,
        total: i64,
    ) -> impl Fn(usize, u64) -> u64 + use<> {
        let key = [throw, times as u64, total as u64].into_iter().fold(self.stream, mix);
        let odds = (((times.max(0) as u128) << 64) / total as u128).try_into();
        move |word, mut open| {
            let Ok::<u64, _>(mut odds) = odds else { return open };
            let (mut heads, mut index) = (0, 64 * word as u64);
            while open != 0 && odds != 0 {
                let digit = ((odds as i64) >> 63) as u64;
                let differs = mix(key, index) ^ digit;
                heads |= open & differs & digit;
                (open, odds, index) = (open & !differs, odds << 1, index + 1);
            }
            heads
        }
    }

    fn branch(&mut self, of: (Throw, [i64; 3]), weights: &[i64], total: i64) -> Option<usize> {
        let script = self.script.as_mut()?;
        if weights.len() == 1 {
            return Some(0);
        }
        // A fast engine may read coins in another order each time that it runs the move.
        let index = script.iter().position(|it| it.of == of).or_else(|| {
            // With this bound on each product, no move has more outcomes than that.
            let ways = script.iter().map(|it| it.count).product::<usize>();
            (weights.len() <= MAX_OUTCOMES / ways).then(|| {
                script.push(Branch { of, taken: 0, count: weights.len(), chance: 0.0 });
                script.len() - 1
            })
        })?;
        let branch = &mut script[index];
        branch.chance = weights[branch.taken] as f64 / total as f64;
        Some(branch.taken)
    }

    /// The chance of the outcome that is being listed.
    pub fn chance(&self) -> f64 {
        self.script.iter().flatten().map(|branch| branch.chance).product()
    }

    /// Goes on to the next outcome of the move, unless that was its last or the dice are seeded.
    #[inline]
    pub fn next_outcome(&mut self) -> bool {
        let Some(script) = &mut self.script else { return false };
        while script.pop_if(|last| last.taken + 1 == last.count).is_some() {}
        let Some(last) = script.last_mut() else { return false };
        last.taken += 1;
        // This is right for a coin, which the next run may not read. A `Roll` runs again, and sets it.
        last.chance = last.of.1[1] as f64 / last.of.1[2] as f64;
        true
    }

    /// Forgets a listing that was broken off.
    #[inline]
    pub fn rewind(&mut self) {
        self.script.iter_mut().for_each(Vec::clear);
    }
}
