//! Castle defense, fought for hundreds of setups at once.
//!
//! Enemies march in step whatever the archers do, so setups differ only in who is still alive.
//! Each setup gets one bit, its *lane*, in a vector per enemy, and a shot is a few vector
//! operations that serve every setup with an archer in that column.

mod battle;
mod lanes;
mod queues;
mod rings;

use std::cell::RefCell;
use std::cmp::Reverse;

use super::{Attempt, Grid};
use battle::Battle;
use gridwright_search::{Answer, Ending, Limit, Watch, Way};
use lanes::{Batch, LANES, Lanes};
use queues::Queues;
use rings::Rings;

const CASTLE: u8 = 1;
const ENEMY: u8 = 4;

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
            if Rings::hold(&battle.field) {
                battle.fight(Rings::new(&battle.field, batch, range), max_turns)?;
            } else {
                let report = |queues| watch.report(0, states, bytes + queues);
                battle.fight(Queues::new(batch, range, &report), max_turns)?;
            }
            states += allowed as u64;
            if let Some((lane, kills, turns)) = battle.winner(Lanes::first(allowed)) {
                let rank = (Some(kills), Reverse(turns));
                if best.as_ref().is_none_or(|best| rank > (score, Reverse(best.moves.len()))) {
                    let cells = batch.columns(lane).map(|col| (field.len() + col) as u32);
                    let setup = [cells.collect()].into();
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
