//! Archers for a field of any size. Each column queues the enemies that it sights, as it needs them.

use super::battle::{Archers, Field};
use super::lanes::{Batch, Lanes};
use gridwright_search::Limit;

/// Cells and enemies to visit between two reports.
const WORK_PER_REPORT: usize = 1 << 15;

/// Is told the bytes that the queues take, now and then.
type Report<'a> = &'a dyn Fn(usize) -> Result<(), Limit>;

pub(super) struct Queues<'a> {
    posts: Vec<Post>,
    range: usize,
    work: usize,
    report: Report<'a>,
}

impl<'a> Queues<'a> {
    pub fn new(batch: &Batch, range: usize, report: Report<'a>) -> Self {
        let manned = batch.manned.iter().enumerate().filter(|(_, lanes)| lanes.any());
        let posts = manned.map(|(col, &manned)| Post { col, manned, ..Post::default() });
        Self { posts: posts.collect(), range, work: 0, report }
    }
}

impl Archers for Queues<'_> {
    fn shoot(
        &mut self,
        field: &Field,
        turn: usize,
        alive: &[Lanes],
        spared: &mut [Lanes],
    ) -> Result<usize, Limit> {
        let Self { posts, range, work, report } = self;
        let (reach, mut rings) = ((turn + *range).min(field.rows + field.cols), turn);
        for i in 0..posts.len() {
            *work += posts[i].shoot(field, turn, reach, alive, spared);
            rings = rings.max(posts[i].ring);
            if *work > WORK_PER_REPORT + posts.len() {
                *work = 0;
                report(posts.iter().map(|post| post.queue.capacity() * size_of::<u32>()).sum())?;
            }
        }
        let sighted = field.row_starts[rings.min(field.rows)];
        *work += sighted - field.row_starts[turn];
        Ok(sighted - 1)
    }
}

/// What an archer in one column has sighted.
#[derive(Default)]
struct Post {
    col: usize,
    /// The setups that have an archer here.
    manned: Lanes,
    /// Enemies, the nearest and then the leftmost first. Only `front..back` still matter.
    queue: Vec<u32>,
    front: usize,
    back: usize,
    /// The next ring to sight.
    ring: usize,
}

impl Post {
    /// Shoots, in each setup, the first living enemy before ring `reach`. Returns the work done.
    #[inline(always)]
    fn shoot(
        &mut self,
        field: &Field,
        turn: usize,
        reach: usize,
        alive: &[Lanes],
        spared: &mut [Lanes],
    ) -> usize {
        let staying = field.row_starts[turn + 1];
        let (mut aiming, mut next, mut work) = (self.manned, self.front, 1);
        let spared = &mut spared[..alive.len()]; // One bounds check then serves both.
        self.ring = self.ring.max(turn);
        'aim: loop {
            for &enemy in &self.queue[next..self.back] {
                let enemy = enemy as usize;
                next += 1;
                let hit = aiming & alive[enemy];
                spared[enemy] = spared[enemy] & !hit;
                aiming = aiming ^ hit;
                if !aiming.any() {
                    break 'aim;
                }
            }
            if self.ring >= reach {
                break;
            }
            work += self.sight(field, turn);
        }
        let tried = &self.queue[self.front..next];
        let settled = |enemy: usize| enemy < staying || !(spared[enemy] & self.manned).any();
        self.front += tried.iter().take_while(|&&enemy| settled(enemy as usize)).count();
        work + tried.len()
    }

    /// Queues the next ring's enemies from row `turn` on, and returns a bound on the cells read.
    #[inline(always)]
    fn sight(&mut self, field: &Field, turn: usize) -> usize {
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
