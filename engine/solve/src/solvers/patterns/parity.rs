//! Proves that a board cannot be won, by the sign of its permutation.

use gridwright_search::Limit;

use super::meter::Meter;
use super::puzzle::{BaseState, Place, Puzzle};

/// Whether every goal has another sign than the moves can give it.
pub async fn forbids_a_win(puzzle: &Puzzle, meter: &mut Meter<'_>) -> Result<bool, Limit> {
    // By base state, the sign of the entities' order there, as long as all ways to it agree.
    let mut signs = vec![None; puzzle.states.len()];
    signs[0] = Some(false);
    for (number, state) in puzzle.states.iter().enumerate() {
        let Some(sign) = signs[number] else { return Ok(false) };
        if state.is_goal && goal_sign(puzzle, state).is_none_or(|wanted| wanted == sign) {
            return Ok(false);
        }
        for edge in state.outgoing.iter().map(|&edge| &puzzle.edges[edge]) {
            let images = Vec::from_iter(state.occupied.iter().map(|&place| edge.image(place)));
            let sign = sign ^ is_odd(&images);
            if *signs[edge.target].get_or_insert(sign) != sign {
                return Ok(false);
            }
            if meter.is_due(images.len()) {
                meter.checkpoint(0).await?;
            }
        }
    }
    Ok(true)
}

/// `None` if an entity has a choice of homes, as either sign may then win.
fn goal_sign(puzzle: &Puzzle, goal: &BaseState) -> Option<bool> {
    let only_home = |homes: &Vec<Place>| {
        let mut open = homes.iter().copied().filter(|&place| goal.has(place));
        open.next().filter(|_| open.next().is_none())
    };
    Some(is_odd(&puzzle.homes.iter().map(only_home).collect::<Option<Vec<_>>>()?))
}

/// Whether it takes an odd number of swaps to sort `places`.
fn is_odd(places: &[Place]) -> bool {
    let mut order = Vec::from_iter(0..places.len());
    order.sort_by_key(|&index| places[index]);
    let mut is_odd = false;
    for index in 0..order.len() {
        while order[index] != index {
            let other = order[index];
            order.swap(index, other);
            is_odd = !is_odd;
        }
    }
    is_odd
}
