//! Marble escape, by breadth-first search over the places of the two marbles.

mod stops;

use std::cell::RefCell;
use std::hint::select_unpredictable;

use super::{Attempt, Grid};
use gridwright_search::{Answer, Ending, Limit, Setup, Watch, Way};
use stops::{SmallTable, Stops, Table};

const HOLE: u8 = 1;
const WALL: u8 = 2;
const RED: u8 = 4;
const BLUE: u8 = 8;

const UP: usize = 0;
const DOWN: usize = 1;
const LEFT: usize = 2;
const RIGHT: usize = 3;

/// The number of places in a [`SmallTable`].
const SMALL: usize = 256;
/// How many states the queue makes room for at a time, after a report to the watch.
const STATES_PER_REPORT: usize = 2048;
/// The queue and the hash set at their emptiest, with the set's old table while it grows.
const BYTES_PER_STATE: usize = 2 * size_of::<State>() + 32;

#[derive(Default)]
struct Scratch {
    table: SmallTable,
    queue: Vec<State>,
    flags: Flags,
}

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

/// Finds the first of the shortest solutions, with moves ordered up, down, left, right.
pub(super) fn solve(grid: &Grid, max_moves: Option<u32>, watch: &Watch) -> Attempt {
    if grid.cells.iter().fold(0, |shared, &cell| shared | (cell & cell.wrapping_sub(1))) != 0 {
        return Err("two things share a cell");
    }
    let red = only(grid.cells, RED).ok_or("there is not exactly one red marble")?;
    let blue = only(grid.cells, BLUE).ok_or("there is not exactly one blue marble")?;
    if let Err(limit) = watch.report(0, 1, Table::bytes_for(grid)) {
        return Ok(Answer::empty(Ending::Stopped(limit)));
    }
    let max_moves = max_moves.unwrap_or(u32::MAX);
    if !SmallTable::fits(grid) {
        let start = State { red, blue, parent: 0, tilt: 0 };
        let (queue, seen) = (&mut Vec::new(), &mut Pairs::default());
        return Ok(search(&Table::new(grid), start, queue, seen, max_moves, watch));
    }
    let [red, blue] = [red, blue].map(|cell| SmallTable::place(grid, cell));
    let start = State { red, blue, parent: 0, tilt: 0 };
    Ok(SCRATCH.with_borrow_mut(|Scratch { table, queue, flags }| {
        table.load(grid);
        let answer = search(table, start, queue, flags, max_moves, watch);
        flags.forget(&queue[..=answer.states as usize]);
        answer
    }))
}

/// The cell that holds `kind`, if exactly one does.
fn only(cells: &[u8], kind: u8) -> Option<u32> {
    // Sums in bytes, without an early exit, become a few vector instructions.
    let (mut count, mut place) = (0, 0);
    for (start, chunk) in (0..).step_by(128).zip(cells.chunks(128)) {
        let (hits, offset) =
            chunk.iter().enumerate().fold((0u8, 0u8), |(hits, offset), (i, &cell)| {
                (hits + u8::from(cell == kind), offset | if cell == kind { i as u8 } else { 0 })
            });
        count += u32::from(hits);
        place |= if hits > 0 { start + u32::from(offset) } else { 0 };
    }
    (count == 1).then_some(place)
}

/// The places of red and blue after a tilt.
fn roll<S: Stops>(stops: &S, from: State, tilt: usize) -> (u32, u32) {
    let red = stops.stop(from.red, tilt);
    let blue = stops.stop(from.blue, tilt);
    // Of two marbles bound for one cell, the one that started behind stops short.
    let gap = select_unpredictable((red == blue) & (blue != S::GONE), stops.behind(tilt), 0);
    let red_leads = (from.red < from.blue) == matches!(tilt, UP | LEFT);
    let red_gap = select_unpredictable(red_leads, 0, gap);
    (red.wrapping_add(red_gap), blue.wrapping_add(gap ^ red_gap))
}

#[derive(Clone, Copy, Default)]
struct State {
    red: u32,
    blue: u32,
    /// The index in the queue of the state before this one.
    parent: u32,
    /// The move that led here.
    tilt: u8,
}

/// The queue holds the start twice and then every other state reached, in order.
fn search<S: Stops>(
    stops: &S,
    start: State,
    queue: &mut Vec<State>,
    seen: &mut impl Seen,
    max_moves: u32,
    watch: &Watch,
) -> Answer {
    if queue.is_empty() {
        queue.resize(STATES_PER_REPORT, State::default());
    }
    // A second tilt along one axis leads where a single tilt would have, so a state only tries the
    // other axis. The start has to try both, and so is queued twice.
    queue[0] = State { tilt: LEFT as u8, ..start };
    queue[1] = State { tilt: UP as u8, ..start };
    seen.admit(start.red, start.blue, true);
    let max_states = watch.max_states.min(u64::from(u32::MAX) - 4) as usize;
    let (mut next, mut len) = (0, 2);
    let (mut depth, mut depth_end) = (0, len);
    let mut best = None;
    let ending = 'search: loop {
        if len - 1 > max_states {
            break Ending::Stopped(Limit::States);
        }
        if next == len {
            break Ending::Unsolvable;
        }
        depth += u32::from(next == depth_end);
        depth_end = select_unpredictable(next == depth_end, len, depth_end);
        if depth == max_moves {
            break Ending::NoneWithinMoves;
        }
        if len + 2 > queue.len() {
            let room = len + STATES_PER_REPORT;
            let bytes = stops.bytes() + room * BYTES_PER_STATE;
            if let Err(limit) = watch.report(depth, len as u64 - 1, bytes) {
                break Ending::Stopped(limit);
            }
            queue.resize(room, State::default());
        }
        let from = queue[next];
        // `LEFT` is the bit that tells the axes apart.
        let axis = !usize::from(from.tilt) & LEFT;
        for tilt in [axis, axis + 1] {
            let (red, blue) = roll(stops, from, tilt);
            // Writing every state and keeping only the new ones avoids an unpredictable branch.
            queue[len] = State { red, blue, parent: next as u32, tilt: tilt as u8 };
            if (red == S::GONE) & (blue != S::GONE) {
                len += 1;
                if len - 1 > max_states {
                    break 'search Ending::Stopped(Limit::States);
                }
                best = Some(solution(&queue[..len], depth + 1));
                break 'search Ending::Solved;
            }
            len += usize::from(seen.admit(red, blue, blue != S::GONE));
        }
        next += 1;
    };
    Answer { cost: None, ending, best, score: None, states: len as u64 - 1, depth: depth + 1 }
}

/// The `length` moves that lead to the last state of the queue.
fn solution(queue: &[State], length: u32) -> Way {
    let mut state = queue[queue.len() - 1];
    let mut moves = vec![0; length as usize];
    for tilt in moves.iter_mut().rev() {
        *tilt = state.tilt.into();
        state = queue[state.parent as usize];
    }
    Way { setup: Setup::new(), moves }
}

/// The states reached so far.
trait Seen {
    /// Records a state, and tells whether it is new and in play.
    fn admit(&mut self, red: u32, blue: u32, is_in_play: bool) -> bool;
}

/// A flag for every pair of places on a small board.
struct Flags(Box<[[bool; SMALL]; SMALL]>);

impl Default for Flags {
    fn default() -> Self {
        Self(Box::new([[false; SMALL]; SMALL]))
    }
}

impl Flags {
    fn flag(&mut self, red: u32, blue: u32) -> &mut bool {
        &mut self.0[blue as usize % SMALL][red as usize % SMALL]
    }

    fn forget(&mut self, states: &[State]) {
        for state in states {
            *self.flag(state.red, state.blue) = false;
        }
    }
}

impl Seen for Flags {
    fn admit(&mut self, red: u32, blue: u32, is_in_play: bool) -> bool {
        !std::mem::replace(self.flag(red, blue), true) & is_in_play
    }
}

/// The pairs of places reached on a large board.
type Pairs = foldhash::HashSet<u64>;

impl Seen for Pairs {
    fn admit(&mut self, red: u32, blue: u32, is_in_play: bool) -> bool {
        is_in_play && self.insert(u64::from(red) << 32 | u64::from(blue))
    }
}
