//! The order of a key's bits in a diagram, on which its size depends.

use gridwright_core::game::{Dir, Geometry};

use super::relation::Level;
use crate::compiled::circuit::KeyBit;

pub struct Order {
    /// By bit of the key.
    pub levels: Vec<Level>,
    /// How many of the first levels tell where the leading entity is.
    pub head: Level,
    /// The levels of each plane that has a bit for each cell, in order.
    pub planes: Vec<Vec<Level>>,
}

impl Order {
    /// What has no cell comes first, as all else depends on it. The bits of a cell stay together.
    pub fn new(bits: &[KeyBit], geometry: Geometry) -> Self {
        let mut cells = Vec::from_iter(bits.iter().filter_map(|bit| bit.cell));
        cells.sort_unstable();
        cells.dedup();
        let ranks = arrange(&cells, geometry);
        let rank = |cell| cells.binary_search(&cell).ok().map(|index| ranks[index]);
        let mut sorted = Vec::from_iter(0..bits.len());
        // The highest digit of a place comes first, so that near places share their nodes.
        sorted.sort_by_key(|&index| {
            let KeyBit { slot, cell, is_place } = bits[index];
            (!is_place, cell.and_then(rank), slot, std::cmp::Reverse(index))
        });
        let (mut levels, mut planes) = (vec![0; bits.len()], Vec::new());
        for (level, &index) in (0..).zip(&sorted) {
            levels[index] = level;
            if bits[index].cell.is_some() {
                planes.resize(planes.len().max(bits[index].slot + 1), Vec::new());
                planes[bits[index].slot].push(level);
            }
        }
        planes.retain(|plane| !plane.is_empty());
        let leader = bits.iter().find(|bit| bit.is_place).map(|bit| bit.slot);
        let head = bits.iter().filter(|bit| Some(bit.slot) == leader).count() as Level;
        Self { levels, head, planes }
    }

    pub fn len(&self) -> usize {
        self.levels.len()
    }

    /// The key that has the bits at some of the levels.
    pub fn key(&self, is_set: impl Fn(Level) -> bool) -> Vec<u32> {
        let word = |levels: &[Level]| {
            levels.iter().rfold(0, |word, &it| word << 1 | u32::from(is_set(it)))
        };
        self.levels.chunks(32).map(word).collect()
    }

    /// The levels of the bits that are set in `key`, in order.
    pub fn state(&self, key: &[u32]) -> Vec<Level> {
        let set = (0..self.len()).filter(|bit| key[bit / 32] >> (bit % 32) & 1 == 1);
        let mut state = Vec::from_iter(set.map(|bit| self.levels[bit]));
        state.sort_unstable();
        state
    }
}

/// A rank for each of `cells`, which are in order: row by row or column by column, whichever keeps
/// neighbours nearer. A diagram must remember a cell until it has seen them all.
fn arrange(cells: &[usize], geometry: Geometry) -> Vec<usize> {
    let cols = geometry.cols;
    let mut by_column = Vec::from_iter(0..cells.len());
    by_column.sort_by_key(|&index| cells[index] % cols);
    let mut column_ranks = vec![0; cells.len()];
    by_column.iter().enumerate().for_each(|(rank, &index)| column_ranks[index] = rank);
    let spread = |ranks: &Vec<usize>| {
        let pairs = (0..cells.len()).flat_map(|own| [(own, Dir::new(0, 1)), (own, Dir::new(1, 0))]);
        let gap = |(own, dir): (usize, Dir)| {
            let neighbour = cells.binary_search(&geometry.step(cells[own], dir)?).ok()?;
            Some(ranks[own].abs_diff(ranks[neighbour]).pow(2))
        };
        pairs.filter_map(gap).sum::<usize>()
    };
    std::cmp::min_by_key(Vec::from_iter(0..cells.len()), column_ranks, spread)
}
