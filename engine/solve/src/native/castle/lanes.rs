//! Setups side by side, a bit each.

use std::array;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Enough for the 455 setups of the classic board, 3 archers on 15 columns.
pub(super) const LANES: usize = 512;

/// One bit for each setup of a batch.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Lanes([u64; LANES / 64]);

impl Lanes {
    pub const NONE: Self = Self([0; LANES / 64]);
    pub const ALL: Self = Self([!0; LANES / 64]);

    pub fn first(count: usize) -> Self {
        Self(array::from_fn(|i| !u64::MAX.unbounded_shl(count.saturating_sub(64 * i) as u32)))
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) != 0
    }

    pub fn lowest(self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }
}

macro_rules! lanewise {
    ($($op:ident $method:ident),*) => {$(
        impl $op for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|i| self.0[i].$method(other.0[i])))
            }
        }
    )*};
}
lanewise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Lanes {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ALL
    }
}

/// Consecutive setups in lexicographic order, one a lane.
#[derive(Default)]
pub(super) struct Batch {
    /// For each column, the setups that have an archer there.
    pub with_archer: Vec<Lanes>,
    pub len: usize,
    /// The columns of the first setup after this batch.
    pub upcoming: Option<Vec<usize>>,
    /// The numbers of columns and archers, if this batch holds all their setups and can be reused.
    cached_for: Option<(usize, usize)>,
}

impl Batch {
    pub fn empty(cols: usize) -> Self {
        Self { with_archer: vec![Lanes::NONE; cols], ..Self::default() }
    }

    /// Adds a setup, given by its columns.
    pub fn push(&mut self, setup: &[usize]) {
        setup
            .iter()
            .for_each(|&col| self.with_archer[col].0[self.len / 64] |= 1 << (self.len % 64));
        self.len += 1;
    }

    pub fn rewind(&mut self, cols: usize, archers: usize) {
        if self.cached_for != Some((cols, archers)) {
            self.with_archer.resize(cols, Lanes::NONE);
            self.upcoming = Some((0..archers).collect());
            self.advance();
            self.cached_for = self.upcoming.is_none().then_some((cols, archers));
        }
    }

    pub fn advance(&mut self) {
        self.with_archer.fill(Lanes::NONE);
        self.len = 0;
        while self.len < LANES
            && let Some(mut setup) = self.upcoming.take()
        {
            self.push(&setup);
            let slack = self.with_archer.len() - setup.len();
            if let Some(i) = (0..setup.len()).rfind(|&i| setup[i] < slack + i) {
                (setup[i] + 1..).zip(&mut setup[i..]).for_each(|(to, col)| *col = to);
                self.upcoming = Some(setup);
            }
        }
    }

    pub fn columns(&self, lane: usize) -> impl Iterator<Item = usize> {
        (0..self.with_archer.len())
            .filter(move |&col| self.with_archer[col].0[lane / 64] >> (lane % 64) & 1 != 0)
    }
}

/// The least number of `vectors` set in any one of `lanes`, and the lanes that have that number.
/// Overwrites the vectors.
pub(super) fn least_set(vectors: &mut [Lanes], lanes: Lanes) -> (usize, Lanes) {
    let Some(&last) = vectors.last() else { return (0, lanes) };
    // Full adders leave the count's lowest bit, and half as many carries that count double.
    let pairs = vectors.len() / 2;
    let mut odd = if vectors.len() % 2 == 1 { last } else { Lanes::NONE };
    for i in 0..pairs {
        let a = vectors[2 * i];
        let b = vectors[2 * i + 1];
        vectors[i] = (a & b) | (odd & (a ^ b));
        odd = odd ^ a ^ b;
    }
    let (half, lanes) = least_set(&mut vectors[..pairs], lanes);
    if (lanes & !odd).any() { (2 * half, lanes & !odd) } else { (2 * half + 1, lanes) }
}
