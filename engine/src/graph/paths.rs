//! The ways from the starts to the wins.

use std::ops::Range;

use num_bigint::BigUint;

use super::links::Links;

/// The distance to what cannot be reached.
pub(super) const FAR: u32 = u32::MAX;

/// The first of the starts that are nearest to a win, if any can reach one.
fn best_start(to_win: &[u32], starts: Range<u32>) -> Option<u32> {
    starts.min_by_key(|&start| to_win[start as usize]).filter(|&it| to_win[it as usize] != FAR)
}

/// The states and the labels of the first shortest solution.
pub(super) fn shortest(
    links: &Links,
    to_win: &[u32],
    starts: Range<u32>,
) -> Option<(Vec<u32>, Vec<u32>)> {
    let mut state = best_start(to_win, starts)?;
    let (mut states, mut labels) = (vec![state], Vec::new());
    for left in (0..to_win[state as usize]).rev() {
        let edge = links.leaving(state).iter().find(|edge| to_win[edge[1] as usize] == left)?;
        state = edge[1];
        states.push(state);
        labels.push(edge[2]);
    }
    Some((states, labels))
}

/// How many shortest solutions there are. Only the states on them are visited, a layer at a time.
pub(super) fn count_shortest(links: &Links, to_win: &[u32], starts: Range<u32>) -> BigUint {
    let Some(best) = best_start(to_win, starts.clone()) else { return BigUint::ZERO };
    let moves = to_win[best as usize];
    let starts = starts.filter(|&start| to_win[start as usize] == moves);
    let mut ways: foldhash::HashMap<u32, BigUint> = starts.map(|it| (it, 1u32.into())).collect();
    for left in (0..moves).rev() {
        for (state, count) in std::mem::take(&mut ways) {
            for target in links.targets(state).filter(|&it| to_win[it as usize] == left) {
                *ways.entry(target).or_default() += &count;
            }
        }
    }
    ways.values().sum()
}

/// The inner states of `path` that no way from a start to an end can avoid. They lie on every
/// solution, so one solution holds them all: each state of it that no detour from before it passes.
pub(super) fn bottlenecks(
    links: &Links,
    starts: Range<u32>,
    path: &[u32],
    is_end: impl Fn(u32) -> bool,
) -> Vec<u32> {
    const UNSEEN: u32 = 0;
    // A state's place on the path. A state that is off it and seen counts as the start.
    let mut places = vec![UNSEEN; links.states()];
    path.iter().zip(1..).for_each(|(&state, place)| places[state as usize] = place);
    starts.clone().for_each(|start| places[start as usize] = 1);
    let mut queue: std::collections::VecDeque<u32> = starts.collect();
    let (mut found, mut farthest) = (Vec::new(), 1);
    for (&next, place) in path.iter().zip(1..).take(path.len() - 1).skip(1) {
        while let Some(state) = queue.pop_front() {
            if is_end(state) || farthest as usize == path.len() {
                return found;
            }
            for target in links.targets(state) {
                if places[target as usize] == UNSEEN {
                    places[target as usize] = 1;
                    queue.push_back(target);
                }
                farthest = farthest.max(places[target as usize]);
            }
        }
        found.extend((farthest == place).then_some(next));
        queue.push_back(next);
    }
    found
}
