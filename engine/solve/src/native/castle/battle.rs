//! The enemies, and what becomes of them in each setup of a batch.

use super::ENEMY;
use super::lanes::{Lanes, least_set};
use gridwright_search::Limit;

/// The enemies, numbered from 1 by row. They stand still, and the wall moves up a row each turn.
#[derive(Default)]
pub(super) struct Field {
    /// Row 0 is next to the wall, and the last row holds the farthest enemy.
    pub rows: usize,
    pub cols: usize,
    /// The enemy on each cell, or 0.
    pub cells: Vec<u32>,
    /// The first enemy of each row, and one past the last of all.
    pub row_starts: Vec<usize>,
}

impl Field {
    pub fn read(&mut self, cells: &[u8], cols: usize) {
        let farthest = cells.iter().position(|&cell| cell == ENEMY).unwrap_or(cells.len());
        let cells = &cells[farthest - farthest % cols..];
        self.rows = cells.len() / cols;
        self.cols = cols;
        self.cells.resize(cells.len(), 0);
        self.row_starts.clear();
        let mut last = 0;
        for (row, numbers) in cells.rchunks(cols).zip(self.cells.chunks_mut(cols)) {
            self.row_starts.push(last as usize + 1);
            for (&cell, number) in row.iter().zip(numbers) {
                let present = u32::from(cell / ENEMY);
                last += present;
                *number = last * present;
            }
        }
        self.row_starts.push(last as usize + 1);
    }
}

/// A way to find the enemies to shoot. Marching brings all enemies nearer alike, so the order in
/// which an archer prefers them never changes: ring by ring, and from the left. A *ring* is the
/// cells whose row plus sideways distance is the same.
pub(super) trait Archers {
    /// Shoots at the enemies that are `alive`, and clears those that are hit from `surviving`.
    /// Returns an upper bound on the numbers of all enemies that have been shot at so far.
    fn shoot(
        &mut self,
        field: &Field,
        turn: usize,
        alive: &[Lanes],
        surviving: &mut [Lanes],
    ) -> Result<usize, Limit>;
}

#[derive(Default)]
pub(super) struct Battle {
    pub field: Field,
    /// For each enemy, the setups in which it could be shot when this turn began.
    alive: Vec<Lanes>,
    /// `alive`, less this turn's hits so far. The two are apart because all archers shoot at once.
    surviving: Vec<Lanes>,
    /// The setups that are over after 0, 1, 2, … turns.
    over: Vec<Lanes>,
}

impl Battle {
    /// Plays every setup of the batch to its end, or for `max_turns`.
    pub fn fight(&mut self, mut archers: impl Archers, max_turns: usize) -> Result<(), Limit> {
        let Self { field, alive, surviving, over } = self;
        alive.clear();
        alive.resize(field.row_starts[field.rows], Lanes::ALL);
        surviving.clone_from(alive);
        over.clear();
        over.push(if field.rows == 0 { Lanes::ALL } else { Lanes::NONE });
        for turn in 0..field.rows.min(max_turns) {
            let farthest = archers.shoot(field, turn, alive, surviving)?;
            let staying = field.row_starts[turn + 1];
            alive[field.row_starts[turn]..staying].fill(Lanes::NONE);
            // Enemies that nobody has shot at yet are alive in every setup.
            let reached = staying..staying.max(farthest + 1);
            alive[reached.clone()].copy_from_slice(&surviving[reached.clone()]);
            over.push(if reached.end < alive.len() {
                Lanes::NONE
            } else {
                !alive[reached].iter().fold(Lanes::NONE, |playing, &lanes| playing | lanes)
            });
        }
        Ok(())
    }

    /// The lane, kills and turns of the best of `candidates` whose game ended in the last fight.
    pub fn winner(&mut self, candidates: Lanes) -> Option<(usize, i64, usize)> {
        let escaped = &mut self.surviving[1..];
        let enemies = escaped.len();
        let (fewest, best) = least_set(escaped, candidates & *self.over.last()?);
        let turns = self.over.iter().position(|&over| (over & best).any())?;
        Some(((self.over[turns] & best).lowest()?, (enemies - fewest) as i64, turns))
    }
}
