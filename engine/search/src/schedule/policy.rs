//! Who runs next, and for how long. This is a pure function of the solvers' records.
//!
//! The *leader* is the enumerating solver that is expected to finish first. Every other solver is
//! owed a share of the leader's time, and runs once that adds up to a turn. So what is wasted stays
//! a fraction of the whole.

use std::time::Duration;

use super::record::{Record, Role};
use crate::monitor::Limit;

/// A search is taken to end at so many times the states reached so far. A solver that starts from
/// nothing must then be half as fast again to lead.
const HORIZON: f64 = 3.0;
/// With fewer states in a layer, most lanes of a batch would be idle.
const BROAD: u64 = 4;

/// A batched solver seldom loses a broad search, though its first states are no quicker.
const BATCHED_SHARE: f64 = 1.0 / 2.0;
/// A serial solver seldom wins, and needs only enough to show its pace.
const SERIAL_SHARE: f64 = 1.0 / 12.0;
/// A solver that has proven slow keeps this part of its share, as its pace may change.
const SLOW_PART: f64 = 1.0 / 8.0;
/// Nothing tells at first whether a prover will win. One that stays behind seldom does.
const PROVER_SHARES: [f64; 2] = [1.0 / 2.0, 1.0 / 10.0];
const FAIR_CHANCE: Duration = Duration::from_secs(2);
/// A prover whose bound is ahead gets this share of the time that the search would need to catch up.
const AHEAD_SHARE: f64 = 1.0;
/// Layers shrink in the end, so time grows with the bound far more slowly than it has so far.
const FORECAST_CAUTION: f64 = 0.45;
/// A forecast may be wrong, so the search keeps a share too.
const LONGEST_FORECAST: f64 = 12.0;
/// A short search should hardly pay for a finder, and a long one may never end without it.
const FINDER_SHARES: [f64; 2] = [1.0 / 12.0, 1.0 / 2.0];
const SHORT_SEARCH: Duration = Duration::from_secs(1);

/// A shorter slice would measure little but the switch.
const SHORTEST_SLICE: Duration = Duration::from_micros(150);
/// To start a thread, or a search of another kind, is not worth a shorter first turn.
const FIRST_TURN: Duration = Duration::from_millis(10);
/// A price is a guess, so work gets so many times its price, and some slack, before it is cut off.
const PRICE_MARGIN: u32 = 4;
const SLACK: Duration = Duration::from_millis(3);
/// Work that was cut off waits for a turn so many times as long, which keeps the waste geometric.
const RETRY_GROWTH: u32 = 4;
/// A solver that is behind gives up its memory once all would not fit so many times over: the
/// first for one that enumerates the leader's own states, and the second for any other.
const MEMORY_MARGINS: [usize; 2] = [8, 2];

pub(super) enum Decision {
    Run(usize, Budget),
    GiveUp(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub time: Duration,
    /// How much longer work that cannot pause may take.
    pub overrun: Duration,
    pub is_leading: bool,
}

/// `None` once no solver is left. One of them may have found a solution.
/// `has_room` tells whether so many bytes are within the limit.
pub(super) fn decide(
    records: &[Record],
    has_solution: bool,
    has_room: impl Fn(usize) -> bool,
) -> Option<Decision> {
    let live = || records.iter().enumerate().filter(|(_, record)| record.is_live);
    let is_early = |it: &Record| it.role == Role::Prover && it.spent() < it.head_start;
    if let Some((index, prover)) = live().find(|(_, it)| is_early(it)) {
        let time = (prover.head_start - prover.spent()).max(SHORTEST_SLICE);
        return Some(Decision::Run(
            index,
            Budget { time, overrun: Duration::MAX, is_leading: true },
        ));
    }
    let Some(index) = leader(records) else { return after_the_search(records) };
    let leader = &records[index];
    let others = || live().filter(|&(other, _)| other != index);
    let bytes: usize = records.iter().map(|it| it.progress.bytes).sum();
    let mut wait = leader.spent().max(SHORTEST_SLICE);
    for (index, other) in others() {
        let margin = MEMORY_MARGINS[usize::from(!other.role.enumerates())];
        let holds_too_much = other.progress.bytes > 0 && !has_room(bytes.saturating_mul(margin));
        if is_overtaken(other, leader) || holds_too_much && !is_ahead(other, leader) {
            return Some(Decision::GiveUp(index));
        }
        let share = share(other, leader, records, has_solution);
        let (owed, turn) = (owed(other, leader, share), shortest_turn(other));
        if owed >= turn {
            let overrun = overrun(other, leader.spent() / 2);
            return Some(Decision::Run(index, Budget { time: owed, overrun, is_leading: false }));
        } else if let Ok(due) = Duration::try_from_secs_f64((turn - owed).as_secs_f64() / share) {
            wait = wait.min(due);
        }
    }
    let head_start = leader.head_start.saturating_sub(leader.spent());
    let has_peers = others().any(|(_, other)| other.role.enumerates());
    let budget = Budget {
        time: others().next().map_or(Duration::MAX, |_| wait.max(head_start).max(SHORTEST_SLICE)),
        overrun: if has_peers {
            overrun(leader, PRICE_MARGIN * leader.spent())
        } else {
            Duration::MAX
        },
        is_leading: true,
    };
    Some(Decision::Run(index, budget))
}

/// The first solver that is left has all the time.
pub(super) fn in_order(records: &[Record]) -> Option<Decision> {
    let budget = Budget { time: Duration::MAX, overrun: Duration::MAX, is_leading: true };
    Some(Decision::Run(records.iter().position(|record| record.is_live)?, budget))
}

fn leader(records: &[Record]) -> Option<usize> {
    let furthest = records.iter().map(|it| it.progress.states).max()?;
    let time_to_go = |record: &Record| match record.pace() {
        _ if record.spent() < record.head_start => -1.0,
        Some(pace) => pace * (HORIZON * furthest.max(1) as f64 - record.progress.states as f64),
        None if record.role == Role::Main => 0.0,
        None => f64::INFINITY,
    };
    let candidates =
        records.iter().enumerate().filter(|(_, it)| it.is_live && it.role.enumerates());
    candidates.min_by(|a, b| time_to_go(a.1).total_cmp(&time_to_go(b.1))).map(|(index, _)| index)
}

/// The others go on to their own ends, so that no answer under a limit on states depends on the
/// clock. Only one that stays behind a search which has run out of memory is given up.
fn after_the_search(records: &[Record]) -> Option<Decision> {
    let live = records.iter().enumerate().filter(|(_, record)| record.is_live);
    let (index, record) = live.min_by_key(|(_, record)| record.spent().div_f64(record.weight))?;
    let is_hopeless = |search: &Record| {
        search.limit == Some(Limit::Memory)
            && search.role.enumerates()
            && !is_ahead(record, search)
            && record.spent() >= search.spent()
    };
    let time = shortest_turn(record);
    Some(match records.iter().any(is_hopeless) {
        true => Decision::GiveUp(index),
        false => Decision::Run(index, Budget { time, overrun: Duration::MAX, is_leading: true }),
    })
}

/// A batched leader only gains as layers broaden, so a solver that it has passed is of no more use.
fn is_overtaken(other: &Record, leader: &Record) -> bool {
    leader.role == Role::Batched
        && leader.spent() >= leader.head_start
        && matches!(other.role, Role::Main | Role::Serial)
        && other.progress.states < leader.progress.states
}

fn is_ahead(other: &Record, leader: &Record) -> bool {
    other.weight > 1.0 || other.role == Role::Prover && other.progress.bound > leader.progress.bound
}

/// The part of the leader's time that `other` is owed.
fn share(other: &Record, leader: &Record, records: &[Record], has_solution: bool) -> f64 {
    let spent = leader.spent();
    let is_broad = leader.breadth() >= BROAD;
    let is_promising =
        |it: &Record| it.is_live && it.role == Role::Batched && !it.was_cut && it.pace().is_none();
    let full = match other.role {
        _ if spent < leader.head_start => return 0.0,
        Role::Finder => {
            // A prover can take most of the time, and must not starve the search for a first solution.
            let provers = records.iter().filter(|it| it.role == Role::Prover && !has_solution);
            let whole = spent + provers.map(Record::spent).sum();
            let scale = if spent.is_zero() { 1.0 } else { whole.div_duration_f64(spent) };
            return other.weight * scale * in_phases(FINDER_SHARES, SHORT_SEARCH, whole);
        }
        Role::Prover if is_ahead(other, leader) => {
            let ratio = other.progress.bound as f64 / (leader.progress.bound as f64 + 1.0);
            let forecast = ratio.powf(FORECAST_CAUTION * leader.growth()).max(1.0);
            return AHEAD_SHARE * forecast.min(LONGEST_FORECAST);
        }
        Role::Prover => return other.weight * in_phases(PROVER_SHARES, FAIR_CHANCE, spent),
        Role::Batched if is_broad => BATCHED_SHARE,
        Role::Batched => 0.0,
        // One long piece of work is no proof that a solver which was the faster has become slow.
        Role::Main if other.was_cut && other.was_faster_than(leader) => return BATCHED_SHARE,
        // The leader cannot finish one piece of work, so anything may be faster.
        Role::Main | Role::Serial if leader.was_cut => BATCHED_SHARE,
        Role::Serial if is_broad && records.iter().any(is_promising) => 0.0,
        Role::Main | Role::Serial => SERIAL_SHARE,
    };
    let speed = leader.pace().zip(other.pace()).map_or(1.0, |(leading, own)| 2.0 * leading / own);
    // Two solvers that have both stalled have no ratio.
    full * if speed.is_nan() { 1.0 } else { speed.clamp(SLOW_PART, 1.0) }
}

/// The share of `spent`, if it is the first until `change`, and the second from then on.
fn in_phases([first, then]: [f64; 2], change: Duration, spent: Duration) -> f64 {
    let early = change.div_duration_f64(spent).min(1.0);
    first * early + then * (1.0 - early)
}

fn owed(other: &Record, leader: &Record, share: f64) -> Duration {
    // A batched solver needs a few layers to fill its lanes, which takes about as long as building.
    let is_warming_up = other.role == Role::Batched && share > 0.0 && other.price.is_zero();
    let grace = if is_warming_up { other.building } else { Duration::ZERO };
    (leader.spent().mul_f64(share) + grace).saturating_sub(other.searching)
}

/// Turns grow with the time spent, so that there are few switches.
fn shortest_turn(record: &Record) -> Duration {
    let work = if record.was_cut { RETRY_GROWTH * record.price } else { record.price / 3 };
    match record.role.enumerates() {
        true => work.max(record.searching).max(SHORTEST_SLICE),
        false if record.spent().is_zero() => FIRST_TURN,
        false => work.max(record.searching / 16).max(FIRST_TURN / 2),
    }
}

fn overrun(record: &Record, at_least: Duration) -> Duration {
    match record.role.enumerates() {
        true => at_least.max(PRICE_MARGIN * record.price + SLACK),
        false => Duration::MAX,
    }
}
