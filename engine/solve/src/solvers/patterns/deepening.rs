//! IDA*, under tables that grow as the search earns them.

use gridwright_search::Limit;

use super::meter::Meter;
use super::probe::{Probe, Probed};
use super::pruning::Successors;
use super::puzzle::Puzzle;
use super::table::{Measure, Table, size};

/// So many entries take about as long to build as a state takes to search.
const ENTRIES_PER_STATE: u64 = 2;
/// A search that is refused larger tables ends once it has earned them so many times over.
const PATIENCE: u64 = 4;

/// Finds the first shortest solution, or proves that there is none, or none within `max_moves`.
pub async fn solve(
    puzzle: &Puzzle,
    max_moves: usize,
    meter: &mut Meter<'_>,
) -> Result<Probed, Limit> {
    if puzzle.is_won(0, usize::from) {
        return Ok(Probed::Won(Vec::new()));
    }
    let successors = Successors::new(puzzle, meter).await?;
    let mut tables = build(puzzle, 1, meter).await?;
    let (mut width, mut refusals, mut moves) = (1, 0, 1);
    while moves <= max_moves {
        meter.watch.prove(moves as u64);
        let due = price(puzzle, width + 1).min(meter.watch.room() as u64) << refusals;
        let mut probe = Probe::new(puzzle, &successors, &tables, moves);
        let probed = loop {
            let probed = probe.advance(&mut meter.states);
            meter.checkpoint(0).await?;
            if probed.is_some() || meter.states > due {
                break probed;
            }
        };
        match probed {
            Some(Probed::Beyond(least)) => moves = least,
            Some(settled) => return Ok(settled),
            None => match build(puzzle, width + 1, meter).await {
                Ok(larger) => (tables, width, refusals) = (larger, width + 1, 0),
                // Another solver may give up its memory.
                Err(Limit::Memory) if 1 << refusals < PATIENCE => refusals += 1,
                Err(limit) => return Err(limit),
            },
        }
    }
    Ok(Probed::Beyond(moves))
}

/// The states that earn tables of so many entities each.
fn price(puzzle: &Puzzle, width: usize) -> u64 {
    let tables = (puzzle.homes.len() / width).max(1) as u64;
    size(puzzle, width).saturating_mul(tables) / ENTRIES_PER_STATE
}

/// Tables of `width` entities each. Those with homes close together share one, as they are most in
/// each other's way.
async fn build<'a>(
    puzzle: &Puzzle,
    width: usize,
    meter: &mut Meter<'a>,
) -> Result<Vec<Table<'a>>, Limit> {
    let bytes = price(puzzle, width).saturating_mul(ENTRIES_PER_STATE);
    meter.watch.afford(bytes.try_into().unwrap_or(usize::MAX))?;
    let mut left = puzzle.farthest_first();
    let mut tables = Vec::new();
    while !left.is_empty() {
        let mut entities = Vec::new();
        // By entity, the sum of its distances from those in the table.
        let mut apart = vec![0; puzzle.homes.len()];
        while entities.len() < width
            && let Some(nearest) = (0..left.len()).min_by_key(|&index| apart[left[index]])
        {
            let entity = left.remove(nearest);
            let distances = puzzle.distances_home(entity);
            for (sum, homes) in apart.iter_mut().zip(&puzzle.homes) {
                *sum += homes.iter().map(|&home| distances[usize::from(home)]).min().unwrap_or(0);
            }
            entities.push(entity);
        }
        tables.push(Table::new(puzzle, entities, Measure::Shifts, meter).await?);
    }
    Ok(tables)
}
