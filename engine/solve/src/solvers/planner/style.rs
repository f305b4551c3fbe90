//! The numbers that steer a search. No one choice suits all boards, so each search draws its own.

use fastrand::Rng;

#[derive(Clone, Copy)]
pub struct Style {
    /// How much each counts towards a move's rank: the weight of the way, the moves left, the
    /// regions, the distance, and the places barred.
    pub factors: [u32; 5],
    /// The weight of a move that the last one has not made possible. Such moves multiply the states.
    pub unrelated: u8,
    /// Whether progress clears the weight of the way to it.
    pub forgives: bool,
    /// How much rarer a bucket's turns are for each needless region.
    pub region_penalty: u64,
    salt: u32,
}

impl Style {
    /// One that opens the board up.
    pub fn opening(rng: &mut Rng) -> Self {
        Self::near([256, 512, 512, 2, 32], rng)
    }

    /// One that brings tokens nearer to the targets.
    pub fn greedy(rng: &mut Rng) -> Self {
        Self::near([64, 128, 128, 32, 1], rng)
    }

    fn near(factors: [u32; 5], rng: &mut Rng) -> Self {
        Self {
            factors: factors.map(|usual| rng.u32(usual / 2..=usual * 2)),
            unrelated: [1, 2, 4, 8][usize::from(rng.u8(..4))],
            forgives: rng.bool(),
            region_penalty: [1, 4, 4, 16][usize::from(rng.u8(..4))],
            salt: if rng.bool() { rng.u32(..) } else { 0 },
        }
    }

    /// Breaks ties among tokens, so that searches do not all go into the same deadlock.
    pub fn lot(&self, token: u16) -> u32 {
        self.salt.wrapping_mul(u32::from(token) + 1)
    }
}
