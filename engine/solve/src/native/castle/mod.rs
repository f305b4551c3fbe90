//! Castle defense, fought for hundreds of setups at once.
//!
//! Enemies march in step whatever the archers do, so setups differ only in who is still alive.
//! Each setup gets one bit, its *lane*, in a vector per enemy, and a shot is a few vector
//! operations that serve every setup with an archer in that column.

mod battle;
mod climb;
mod lanes;
mod queues;
mod rings;

use std::cell::RefCell;
use std::cmp::Reverse;

use super::{Attempt, Grid};
use battle::Battle;
use climb::Climb;
use gridwright_search::{Aim, Answer, Ending, Finding, Found, Limit, Plan, Watch, Way};
use lanes::{Batch, LANES, Lanes};
use queues::Queues;
use rings::Rings;

const CASTLE: u8 = 1;
const ENEMY: u8 = 4;

/// One batch in so many is followed by a step of the climb, which costs the proof under a tenth.
const CLIMB_EVERY: u64 = 16;

thread_local!(static SCRATCH: RefCell<(Batch, Battle)> = RefCell::default());

/// Finds the setup with the most kills, then the fewest turns, then the first columns.
pub(super) fn solve(grid: &Grid, range: i64, archers: i64, plan: &Plan, watch: &Watch) -> Attempt {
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
    let max_turns = plan.max_moves.map_or(usize::MAX, |moves| moves as usize);

    // The best of the setups in their order, and the best that the climb has met.
    let mut best = None::<Found>;
    let mut climbed = None::<Found>;
    let mut states = 0;
    let searched = SCRATCH.with_borrow_mut(|(batch, battle)| {
        let enemies = field.iter().filter(|&&cell| cell == ENEMY).count();
        let bytes = (2 * enemies + 4 * grid.cols + grid.rows) * size_of::<Lanes>()
            + grid.cells.len() * size_of::<u32>();
        watch.report(0, 0, bytes)?;
        battle.field.read(field, grid.cols);
        // Keeps the best of the first so many setups of a batch, and gives its lane and kills.
        let mut fight = |batch: &Batch, setups: usize, states: u64, best: &mut Option<Found>| {
            if Rings::fit(&battle.field) {
                battle.fight(Rings::new(&battle.field, batch, range), max_turns)?;
            } else {
                let report = |queues| watch.report(0, states, bytes + queues);
                battle.fight(Queues::new(batch, range, &report), max_turns)?;
            }
            let Some((lane, kills, turns)) = battle.winner(Lanes::first(setups)) else {
                return Ok(None);
            };
            let rank = (Some(kills), Reverse(turns));
            if best.as_ref().is_none_or(|best| rank > (best.score, Reverse(best.way.moves.len()))) {
                let cells = batch.columns(lane).map(|col| (field.len() + col) as u32);
                let way = Way { setup: [cells.collect()].into(), moves: vec![0; turns] };
                *best = Some(Found { way, score: Some(kills), cost: None });
            }
            Ok::<_, Limit>(Some((lane, kills)))
        };
        batch.rewind(grid.cols, archers as usize);
        let mut climb = None;
        for round in 1u64.. {
            let allowed =
                batch.len.min(watch.max_states.saturating_sub(states).try_into().unwrap_or(LANES));
            fight(batch, allowed, states, &mut best)?;
            states += allowed as u64;
            if allowed < batch.len {
                return Err(Limit::States);
            } else if batch.upcoming.is_none() || plan.finding == Finding::Any && best.is_some() {
                break;
            } else if plan.finding != Finding::Off && round.is_multiple_of(CLIMB_EVERY) {
                let climb = climb.get_or_insert_with(|| Climb::new(grid.cols, archers as usize));
                let neighbours = climb.neighbours();
                let winner = fight(&neighbours, neighbours.len, states, &mut climbed)?;
                climb
                    .go_to(winner.map(|(lane, kills)| (neighbours.columns(lane).collect(), kills)));
                climbed.iter().for_each(|found| watch.offer(found.clone(), Aim::MostScore));
            }
            watch.report(0, states, bytes)?;
            batch.advance();
        }
        Ok(batch.upcoming.is_none())
    });
    let ending = match searched {
        Err(limit) => Ending::Stopped(limit),
        Ok(true) if best.is_some() => Ending::Solved,
        Ok(true) => Ending::NoneWithinMoves,
        Ok(false) => Ending::Found,
    };
    let mut answer = Answer { states, ..Answer::empty(ending) };
    let all = best.into_iter().chain(climbed.filter(|_| searched.is_err()));
    all.min_by(|a, b| a.rank(Aim::MostScore).cmp(&b.rank(Aim::MostScore)))
        .into_iter()
        .for_each(|it| answer.set_found(it));
    Ok(answer)
}
