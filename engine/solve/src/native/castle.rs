//! Castle defense, fought for hundreds of setups at once.
//!
//! Enemies march in step whatever the archers do, so setups differ only in who is still alive.
//! Each setup gets one bit, its *lane*, in a vector per enemy, and a shot is a few vector
//! operations that serve every setup with an archer in that column.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::{BitAnd, BitOr, BitXor, Not};
use std::{array, mem};

use super::{Attempt, Grid};
use gridwright_search::{Answer, Ending, Limit, Watch, Way};

const CASTLE: u8 = 1;
const ENEMY: u8 = 4;

/// Enough for the 455 setups of the classic board, 3 archers on 15 columns.
const LANES: usize = 512;
/// Cells and enemies to visit between two looks at the watch.
const WORK_PER_CHECK: usize = 1 << 15;

thread_local!(static SCRATCH: RefCell<(Batch, Battle)> = RefCell::default());

/// Finds the setup with the most kills, then the fewest turns, then the first columns.
pub(super) fn solve(
    grid: &Grid,
    range: i64,
    archers: i64,
    max_moves: Option<u32>,
    watch: &Watch,
) -> Attempt {
    let (field, wall) = grid.cells.split_at(grid.cells.len().saturating_sub(grid.cols));
    if wall.is_empty() || wall.iter().any(|&cell| cell != CASTLE) {
        return Err("the last row is not an empty castle wall");
    }
    if field.iter().fold(0, |kinds, cell| kinds | cell) & !ENEMY != 0 {
        return Err("something other than an enemy stands above the castle");
    }
    if !(0..=grid.cols as i64).contains(&archers) {
        return Err("the archers do not fit on the castle wall");
    }
    let range = range.clamp(0, (grid.rows + grid.cols) as i64) as usize;
    let max_turns = max_moves.map_or(usize::MAX, |moves| moves as usize);

    let (mut best, mut score, mut states) = (None::<Way>, None, 0);
    let searched = SCRATCH.with_borrow_mut(|(batch, battle)| {
        let enemies = field.iter().filter(|&&cell| cell == ENEMY).count();
        let bytes = (2 * enemies + 3 * grid.cols + grid.rows) * size_of::<Lanes>()
            + grid.cells.len() * size_of::<u32>();
        watch.report(0, 0, bytes)?;
        battle.field.read(field, grid.cols);
        batch.rewind(grid.cols, archers as usize);
        loop {
            let allowed =
                batch.len.min(watch.max_states.saturating_sub(states).try_into().unwrap_or(LANES));
            battle
                .fight(batch, range, max_turns, |queues| watch.report(0, states, bytes + queues))?;
            states += allowed as u64;
            if let Some((lane, kills, turns)) = battle.winner(Lanes::first(allowed)) {
                let rank = (Some(kills), Reverse(turns));
                if best.as_ref().is_none_or(|best| rank > (score, Reverse(best.moves.len()))) {
                    let cells = batch.columns(lane).map(|col| (field.len() + col) as u32);
                    let setup = vec![cells.collect()];
                    let moves = vec![0; turns];
                    best = Some(Way { setup, moves });
                    score = Some(kills);
                }
            }
            if allowed < batch.len {
                return Err(Limit::States);
            }
            if batch.upcoming.is_none() {
                return Ok(());
            }
            watch.report(0, states, bytes)?;
            batch.advance();
        }
    });
    let ending = match searched {
        Err(limit) => Ending::Stopped(limit),
        Ok(()) if best.is_some() => Ending::Solved,
        Ok(()) => Ending::NoneWithinMoves,
    };
    Ok(Answer { cost: None, ending, best, score, states, depth: 0 })
}

/// One bit for each setup of a batch.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([u64; LANES / 64]);

impl Lanes {
    const NONE: Self = Self([0; LANES / 64]);
    const ALL: Self = Self([!0; LANES / 64]);

    fn first(count: usize) -> Self {
        Self(array::from_fn(|i| !u64::MAX.unbounded_shl(count.saturating_sub(64 * i) as u32)))
    }

    fn any(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) != 0
    }

    fn lowest(self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }
}

macro_rules! lanewise {
    ($($op:ident $method:ident),*) => {$(
        impl $op for Lanes {
            type Output = Self;
                    fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|i| self.0[i].$method(other.0[i])))
            }
        }
    )*};
}
lanewise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Lanes {
    type Output = Self;
    fn not(self) -> Self {
        self ^ Self::ALL
    }
}

/// Consecutive setups in lexicographic order, one a lane.
#[derive(Default)]
struct Batch {
    /// For each column, the setups that have an archer there.
    manned: Vec<Lanes>,
    len: usize,
    /// The columns of the first setup after this batch.
    upcoming: Option<Vec<usize>>,
    /// The columns and archers, if this batch holds all their setups and so can serve again.
    whole_of: Option<(usize, usize)>,
}

impl Batch {
    fn rewind(&mut self, cols: usize, archers: usize) {
        if self.whole_of != Some((cols, archers)) {
            self.manned.resize(cols, Lanes::NONE);
            self.upcoming = Some((0..archers).collect());
            self.advance();
            self.whole_of = self.upcoming.is_none().then_some((cols, archers));
        }
    }

    fn advance(&mut self) {
        self.manned.fill(Lanes::NONE);
        self.len = 0;
        while let Some(setup) = &mut self.upcoming
            && self.len < LANES
        {
            for &col in setup.iter() {
                self.manned[col].0[self.len / 64] |= 1 << (self.len % 64);
            }
            self.len += 1;
            let slack = self.manned.len() - setup.len();
            match (0..setup.len()).rfind(|&i| setup[i] < slack + i) {
                Some(i) => (setup[i] + 1..).zip(&mut setup[i..]).for_each(|(to, col)| *col = to),
                None => self.upcoming = None,
            }
        }
    }

    fn columns(&self, lane: usize) -> impl Iterator<Item = usize> {
        (0..self.manned.len())
            .filter(move |&col| self.manned[col].0[lane / 64] >> (lane % 64) & 1 != 0)
    }
}

/// The enemies, numbered from 1 by row. They stand still here, and the wall climbs a row a turn.
#[derive(Default)]
struct Field {
    /// Row 0 is next to the wall, and the last row holds the farthest enemy.
    rows: usize,
    cols: usize,
    /// The enemy on each cell, or 0.
    cells: Vec<u32>,
    /// The first enemy of each row, and one past the last of all.
    row_starts: Vec<usize>,
}

impl Field {
    fn read(&mut self, cells: &[u8], cols: usize) {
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

#[derive(Default)]
struct Battle {
    field: Field,
    /// For each enemy, the setups in which it could be shot when this turn began.
    alive: Vec<Lanes>,
    /// The same after this turn's shots so far, kept apart because archers shoot at once.
    spared: Vec<Lanes>,
    /// The setups that are over after 0, 1, 2, … turns.
    over: Vec<Lanes>,
    posts: Vec<Post>,
}

/// What an archer in one column has sighted. Marching brings all enemies nearer alike, so the
/// order in which it prefers them never changes.
#[derive(Default)]
struct Post {
    col: usize,
    /// The setups that have an archer here.
    manned: Lanes,
    /// Enemies, the nearest and then the leftmost first. Only `front..back` still matter.
    queue: Vec<u32>,
    front: usize,
    back: usize,
    /// The next ring to sight: the cells whose row plus sideways distance is this.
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

impl Battle {
    /// Plays every setup of the batch to its end, or for `max_turns`. Now and then it calls
    /// `report` with the bytes that the queues take.
    fn fight(
        &mut self,
        batch: &Batch,
        range: usize,
        max_turns: usize,
        report: impl Fn(usize) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        self.deploy(batch);
        let Self { field, alive, spared, over, posts } = self;
        let (mut work, mut rings) = (0, 0);
        for turn in 0..field.rows.min(max_turns) {
            let reach = (turn + range).min(field.rows + field.cols);
            for i in 0..posts.len() {
                work += posts[i].shoot(field, turn, reach, alive, spared);
                rings = rings.max(posts[i].ring);
                if work > WORK_PER_CHECK + posts.len() {
                    work = 0;
                    report(
                        posts.iter().map(|post| post.queue.capacity() * size_of::<u32>()).sum(),
                    )?;
                }
            }
            alive[field.row_starts[turn]..field.row_starts[turn + 1]].fill(Lanes::NONE);
            // Enemies that nobody has sighted yet are alive in every setup.
            let sighted =
                field.row_starts[turn + 1]..field.row_starts[rings.clamp(turn + 1, field.rows)];
            alive[sighted.clone()].copy_from_slice(&spared[sighted.clone()]);
            work += sighted.len();
            over.push(if sighted.end < alive.len() {
                Lanes::NONE
            } else {
                !alive[sighted].iter().fold(Lanes::NONE, |playing, &lanes| playing | lanes)
            });
        }
        Ok(())
    }

    fn deploy(&mut self, batch: &Batch) {
        self.alive.clear();
        self.alive.resize(self.field.row_starts[self.field.rows], Lanes::ALL);
        self.spared.clone_from(&self.alive);
        self.over.clear();
        self.over.push(if self.field.rows == 0 { Lanes::ALL } else { Lanes::NONE });
        let manned = batch.manned.iter().enumerate().filter(|(_, lanes)| lanes.any());
        self.posts.resize_with(manned.clone().count(), Post::default);
        for (post, (col, &manned)) in self.posts.iter_mut().zip(manned) {
            *post = Post { col, manned, queue: mem::take(&mut post.queue), ..Post::default() };
        }
    }

    /// The lane, kills and turns of the best of `entrants` that ended in the last fight.
    fn winner(&mut self, entrants: Lanes) -> Option<(usize, i64, usize)> {
        let escaped = &mut self.spared[1..];
        let enemies = escaped.len();
        let (fewest, best) = least_set(escaped, entrants & *self.over.last()?);
        let turns = self.over.iter().position(|&over| (over & best).any())?;
        Some(((self.over[turns] & best).lowest()?, (enemies - fewest) as i64, turns))
    }
}

/// The least number of `vectors` set in any one of `lanes`, and the lanes that have that number.
/// Overwrites the vectors.
fn least_set(vectors: &mut [Lanes], lanes: Lanes) -> (usize, Lanes) {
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
