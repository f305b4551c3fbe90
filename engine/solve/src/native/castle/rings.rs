//! Archers for a small field. A ring has a cell in each column, so it is 16 bits, and a word has
//! four rings with their enemies in the order in which an archer prefers them.

use std::array;
use std::iter::zip;

use super::battle::{Archers, Field};
use super::lanes::{Batch, Lanes};
use gridwright_search::Limit;

const SIDE: usize = 16;
/// No cell is in a ring past this.
const LAST_RING: usize = 2 * SIDE - 2;
const RINGS_A_WORD: usize = 4;

/// A bit for each cell of each ring, with room to read a whole word at the last ring.
type RingMasks = [u16; LAST_RING + 10];

/// For each column, the cells of each ring from the wall on that have not passed the wall.
static AHEAD: [RingMasks; SIDE] = {
    let (mut all, mut index) = ([[u16::MAX; _]; SIDE], 0);
    while index < SIDE * SIDE {
        let (col, ring) = (index / SIDE, index % SIDE);
        all[col][ring] = (((2u64 << (2 * ring)) - 1) << col >> ring) as u16;
        index += 1;
    }
    all
};

pub(super) struct Rings<'a> {
    with_archer: &'a [Lanes],
    range: usize,
    /// For each column, the enemies that may be alive in a setup that has an archer there.
    targets: [RingMasks; SIDE],
    farthest: usize,
}

impl<'a> Rings<'a> {
    pub fn fit(field: &Field) -> bool {
        field.rows <= SIDE && field.cols <= SIDE
    }

    pub fn new(field: &Field, batch: &'a Batch, range: usize) -> Self {
        // A ring is half of one diagonal and half of another.
        let [mut rising, mut falling] = [[0u16; 4 * SIDE]; 2];
        for (row, cells) in field.cells.chunks_exact(field.cols).enumerate() {
            let enemies = cells.iter().rfold(0, |bits, &it| bits << 1 | u16::from(it != 0));
            for col in 0..SIDE {
                rising[row + col] |= enemies & (1 << col);
                falling[row + col + 1] |= enemies & (1 << (SIDE - 1 - col));
            }
        }
        let targets = array::from_fn(|col| {
            let (left, mut masks) = (u16::MAX >> (SIDE - 1 - col), [0; _]);
            for (ring, (falling, rising)) in
                zip(&mut masks, zip(&falling[SIDE - col..], &rising[col..]))
            {
                *ring = falling & left | rising & !left;
            }
            masks
        });
        Self { with_archer: &batch.with_archer, range, targets, farthest: 0 }
    }
}

impl Archers for Rings<'_> {
    fn shoot(
        &mut self,
        field: &Field,
        turn: usize,
        alive: &[Lanes],
        surviving: &mut [Lanes],
    ) -> Result<usize, Limit> {
        Ok(shoot(self, field, turn, alive, surviving))
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn shoot(
    rings: &mut Rings,
    field: &Field,
    turn: usize,
    alive: &[Lanes],
    surviving: &mut [Lanes],
) -> usize {
    let (range, cells) = (rings.range.min(LAST_RING + 1 - turn), &field.cells[turn * field.cols..]);
    let surviving = &mut surviving[..alive.len()]; // One bounds check then serves both.
    let mut farthest = rings.farthest;
    for (own_col, ((&with_archer, masks), ahead)) in
        zip(zip(rings.with_archer, &mut rings.targets), &AHEAD).enumerate()
    {
        let (mut aiming, mut first) = (with_archer, 0);
        'aim: while first < range {
            let in_range = !u64::MAX.unbounded_shl((SIDE * (range - first)) as u32);
            let mut left = word(&masks[turn + first..]) & word(&ahead[first..]) & in_range;
            while left != 0 {
                let bit = left.trailing_zeros() as usize;
                left &= left - 1;
                let (ring, col) = (first + bit / SIDE, bit % SIDE);
                let enemy = cells[(ring - col.abs_diff(own_col)) * field.cols + col] as usize;
                let hit = aiming & alive[enemy];
                surviving[enemy] = surviving[enemy] & !hit;
                aiming = aiming ^ hit;
                farthest = farthest.max(enemy);
                masks[turn + ring] ^= u16::from(!(surviving[enemy] & with_archer).any()) << col;
                if !aiming.any() {
                    break 'aim;
                }
            }
            first += RINGS_A_WORD;
        }
    }
    rings.farthest = farthest;
    farthest
}

#[inline(always)]
fn word(rings: &[u16]) -> u64 {
    rings[..RINGS_A_WORD].iter().rfold(0, |word, &ring| word << SIDE | u64::from(ring))
}
