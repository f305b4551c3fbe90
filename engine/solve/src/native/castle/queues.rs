//! Archers for a field of any size. Each column queues enemies, a ring at a time, as it needs them.

use super::battle::{Archers, Field};
use super::lanes::{Batch, Lanes};
use gridwright_search::Limit;

/// Cells and enemies to visit between two reports.
const WORK_PER_REPORT: usize = 1 << 15;

/// Called now and then with the bytes that the queues take.
type Report<'a> = &'a dyn Fn(usize) -> Result<(), Limit>;

pub(super) struct Queues<'a> {
    columns: Vec<Column>,
    range: usize,
    work: usize,
    report: Report<'a>,
}

impl<'a> Queues<'a> {
    pub fn new(batch: &Batch, range: usize, report: Report<'a>) -> Self {
        let with_archer = batch.with_archer.iter().enumerate().filter(|(_, lanes)| lanes.any());
        let columns =
            with_archer.map(|(col, &with_archer)| Column { col, with_archer, ..Column::default() });
        Self { columns: columns.collect(), range, work: 0, report }
    }
}

impl Archers for Queues<'_> {
    fn shoot(
        &mut self,
        field: &Field,
        turn: usize,
        alive: &[Lanes],
        surviving: &mut [Lanes],
    ) -> Result<usize, Limit> {
        let Self { columns, range, work, report } = self;
        let (reach, mut rings) = ((turn + *range).min(field.rows + field.cols), turn);
        for i in 0..columns.len() {
            *work += columns[i].shoot(field, turn, reach, alive, surviving);
            rings = rings.max(columns[i].ring);
            if *work > WORK_PER_REPORT + columns.len() {
                *work = 0;
                report(
                    columns.iter().map(|own_col| own_col.queue.capacity() * size_of::<u32>()).sum(),
                )?;
            }
        }
        let reached = field.row_starts[rings.min(field.rows)];
        *work += reached - field.row_starts[turn];
        Ok(reached - 1)
    }
}

/// The enemies that an archer in one column may shoot.
#[derive(Default)]
struct Column {
    col: usize,
    /// The setups that have an archer here.
    with_archer: Lanes,
    /// Enemies, the nearest and then the leftmost first. Only `front..back` still matter.
    queue: Vec<u32>,
    front: usize,
    back: usize,
    /// The next ring to queue.
    ring: usize,
}

impl Column {
    /// Shoots, in each setup, the first living enemy before ring `reach`. Returns the work done.
    #[inline(always)]
    fn shoot(
        &mut self,
        field: &Field,
        turn: usize,
        reach: usize,
        alive: &[Lanes],
        surviving: &mut [Lanes],
    ) -> usize {
        let staying = field.row_starts[turn + 1];
        let (mut aiming, mut next, mut work) = (self.with_archer, self.front, 1);
        let surviving = &mut surviving[..alive.len()]; // One bounds check then serves both.
        self.ring = self.ring.max(turn);
        'aim: loop {
            for &enemy in &self.queue[next..self.back] {
                let enemy = enemy as usize;
                next += 1;
                let hit = aiming & alive[enemy];
                surviving[enemy] = surviving[enemy] & !hit;
                aiming = aiming ^ hit;
                if !aiming.any() {
                    break 'aim;
                }
            }
            if self.ring >= reach {
                break;
            }
            work += self.queue_ring(field, turn);
        }
        let tried = &self.queue[self.front..next];
        let settled =
            |enemy: usize| enemy < staying || !(surviving[enemy] & self.with_archer).any();
        self.front += tried.iter().take_while(|&&enemy| settled(enemy as usize)).count();
        work + tried.len()
    }

    /// Queues the next ring's enemies from row `turn` on, and returns a bound on the cells read.
    #[inline(always)]
    fn queue_ring(&mut self, field: &Field, turn: usize) -> usize {
        let (ring, col, cols) = (self.ring, self.col, field.cols);
        let most = 2 * field.rows.min(cols);
        if self.queue.len() < self.back + most {
            self.queue.resize(self.back + most, 0);
        }
        let cells = &field.cells[..];
        let queue = &mut self.queue[..];
        let mut back = self.back;
        // Writing every cell and keeping only the enemies avoids an unpredictable branch.
        let mut look = |cell: usize| {
            let enemy = cells[cell];
            queue[back] = enemy;
            back += usize::from(enemy != 0);
        };
        let apex = ring * cols + col;
        let near = (ring + 1).saturating_sub(field.rows);
        let far = ring - turn;
        (near..far.min(col) + 1).rev().for_each(|aside| look(apex - aside * (cols + 1)));
        (near.max(1)..(far + 1).min(cols - col)).for_each(|aside| look(apex - aside * (cols - 1)));
        self.back = back;
        self.ring = ring + 1;
        most
    }
}
