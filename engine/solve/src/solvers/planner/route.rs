//! Spells out a path of tokens' moves as the moves of the game.

use std::collections::VecDeque;
use std::iter::successors;

use super::domain::{Domain, Shift};
use super::heading::{Heading, Scratch};
use super::set::Set;
use super::task::State;

/// The labels that lead from the start through each state of `path`, as far as the first win.
pub fn labels(domain: &Domain, path: &[State]) -> Option<Vec<u32>> {
    let (heading, mut scratch) = (Heading::forward(domain), Scratch::default());
    let (mut state, mut labels) = (domain.task.start, Vec::new());
    for next in path.iter().skip(1) {
        for shift in shifts(heading, state, *next, &mut scratch)? {
            if let Some(last) = walk_to_win(domain, state) {
                return Some([labels, last].concat());
            }
            labels.extend(walk(domain, state, Set::default().with(shift.from))?);
            labels.extend(shift.label);
            state =
                State { facts: state.facts.without(shift.take).with(shift.put), place: shift.to };
        }
    }
    Some([labels, walk_to_win(domain, state)?].concat())
}

/// The shifts of one token that lead from `state` to `next`.
fn shifts<'a>(
    heading: Heading<'a>,
    state: State,
    next: State,
    scratch: &mut Scratch,
) -> Option<Vec<&'a Shift>> {
    let region = heading.domain.region(next);
    // A token may also come back to where it was, with the agent on its other side.
    let moved = state.facts - next.facts;
    if moved.is_empty() { state.facts } else { moved }.iter().find_map(|token| {
        let others = state.facts.without(token);
        let (_, stops) = heading.stops((state, token), |it| it.is_supported(&others), scratch);
        let last =
            stops.iter().find(|it| others.with(it.fact) == next.facts && region.has(it.place))?;
        let before = |stop: &super::cuts::Stop| &stops[usize::from(stop.via.0)];
        let path = successors(Some(last), |stop| Some(before(stop))).take(last.shifts.into());
        let shift = |stop| &heading.shifts[usize::from(before(stop).fact)][usize::from(stop.via.1)];
        Some(Vec::from_iter(path.map(shift)).into_iter().rev().collect())
    })
}

fn walk_to_win(domain: &Domain, state: State) -> Option<Vec<u32>> {
    domain.task.goal.holds(state.facts).then(|| walk(domain, state, domain.task.last_places))?
}

/// The labels of a shortest walk to one of `ends`.
fn walk(domain: &Domain, state: State, ends: Set) -> Option<Vec<u32>> {
    let mut seen = domain.blocked(state.facts).with(state.place);
    let mut open = VecDeque::from([(state.place, Vec::new())]);
    while let Some((place, labels)) = open.pop_front() {
        if ends.has(place) {
            return Some(labels);
        }
        for (&next, label) in domain.next_to(place).iter().zip(&domain.walks[usize::from(place)]) {
            if !seen.has(next) {
                seen.insert(next);
                open.push_back((next, [&labels[..], label.as_slice()].concat()));
            }
        }
    }
    None
}
