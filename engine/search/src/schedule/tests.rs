//! The scheduler under a fake clock, with solvers whose work only moves that clock on.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::{Outcome, Record, Role, Scheduler};
use crate::clock::Clock;
use crate::{Limit, Watch, Worked, finish};

const STATES: u64 = 100_000;

#[derive(Clone, Default)]
struct Time(Arc<AtomicU64>);

impl Time {
    fn watch(&self, max_states: u64, max_bytes: usize) -> Watch {
        let mut watch = Watch::new(max_states, Some(max_bytes), None, None);
        let time = self.clone();
        watch.clock = Clock::new(move || Duration::from_micros(time.micros()));
        watch
    }

    fn micros(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// Work that cannot pause, but looks at its limits.
    fn work(&self, micros: u64, watch: &Watch) -> Worked {
        (0..micros.div_ceil(100)).try_for_each(|done| {
            self.0.fetch_add((micros - 100 * done).min(100), Relaxed);
            watch.check()
        })
    }
}

/// An enumerating solver. Its times are in microseconds.
#[derive(Clone, Copy)]
struct Fake {
    role: Role,
    building: u64,
    pace: fn(u64) -> u64,
    bytes_a_state: usize,
    states: u64,
}

const MAIN: Fake =
    Fake { role: Role::Main, building: 0, pace: |_| 10, bytes_a_state: 0, states: STATES };

impl Fake {
    async fn run(self, time: &Time, watch: &Watch) -> Outcome<Role> {
        let search = async || {
            let price = Duration::from_micros(self.building);
            watch.build(price, || time.work(self.building, watch)).await?;
            for state in 1..=self.states {
                watch.retry(|| time.work((self.pace)(state), watch)).await?;
                watch.report(1, state, state as usize * self.bytes_a_state)?;
                watch.pause().await;
            }
            Ok(())
        };
        match search().await {
            Ok(()) => Outcome::Done(self.role),
            Err(limit) => Outcome::Stopped(limit, self.role),
        }
    }
}

/// The winner, the microseconds that all took, and the records.
fn race(fakes: &[Fake], max_bytes: usize) -> (Role, u64, Vec<Record>) {
    let time = Time::default();
    let watch = time.watch(u64::MAX, max_bytes);
    let mut scheduler = Scheduler::new(&watch);
    for fake in fakes {
        scheduler.add("fake", fake.role, async |watch| fake.run(&time, watch).await);
    }
    let Outcome::Done(winner) = finish(scheduler.run()) else { panic!("no solver finishes") };
    (winner, time.micros(), scheduler.records)
}

#[test]
fn a_faster_solver_takes_over_in_mid_search() {
    let batched = Fake { role: Role::Batched, building: 20_000, pace: |_| 1, ..MAIN };
    let (winner, micros, records) = race(&[MAIN, batched], 1 << 30);
    assert_eq!(winner, Role::Batched);
    assert!((500..5000).contains(&records[0].progress.states) && !records[0].is_live);
    assert!(micros < 150_000, "{micros}");
}

#[test]
fn a_short_search_builds_nothing() {
    let batched = Fake { role: Role::Batched, building: 20_000, pace: |_| 1, ..MAIN };
    let (_, micros, _) = race(&[Fake { states: 500, ..MAIN }, batched], 1 << 30);
    assert!(micros < 5300, "{micros}");
}

#[test]
fn a_challenger_that_falls_behind_gives_the_lead_back() {
    let pace = |state| if state < 3000 { 2 } else { 200 };
    let serial = Fake { role: Role::Serial, building: 500, pace, ..MAIN };
    let (winner, micros, records) = race(&[MAIN, serial], 1 << 30);
    assert_eq!(winner, Role::Main);
    assert!(records[1].progress.states >= 3000, "it never led");
    assert_eq!(records[0].searching.as_micros(), 10 * u128::from(STATES), "work was done twice");
    assert!(micros < 1_100_000, "{micros}");
}

#[test]
fn an_enormous_move_is_cut_off_for_a_solver_that_makes_it_quickly() {
    let slow = Fake { pace: |_| 10_000_000, states: 5, ..MAIN };
    let quick = Fake { role: Role::Serial, building: 500, pace: |_| 20_000, ..slow };
    let (winner, micros, _) = race(&[slow, quick], 1 << 30);
    assert_eq!(winner, Role::Serial);
    assert!(micros < 500_000, "{micros}");
}

#[test]
fn a_solver_that_is_behind_gives_up_its_memory() {
    let needy = Fake { bytes_a_state: 600, ..MAIN };
    let prover = Fake { role: Role::Prover, pace: |_| 100, bytes_a_state: 20_000, ..MAIN };
    let (winner, _, records) = race(&[needy, prover], 100 << 20);
    assert_eq!(winner, Role::Main);
    assert!(records[1].progress.states > 0 && !records[1].is_live && records[1].limit.is_none());
}

#[test]
fn under_a_limit_on_states_every_kind_of_solver_runs_to_its_end() {
    for pace in [(|_| 1) as fn(u64) -> u64, |_| 100_000] {
        let time = Time::default();
        let watch = time.watch(1000, 1 << 30);
        let mut scheduler = Scheduler::new(&watch);
        for fake in [MAIN, Fake { role: Role::Prover, pace, states: 900, ..MAIN }] {
            let time = &time;
            scheduler.add("fake", fake.role, async move |watch| fake.run(time, watch).await);
        }
        assert!(matches!(finish(scheduler.run()), Outcome::Done(Role::Prover)));
    }
}

#[test]
fn after_a_limit_the_solver_that_came_furthest_answers() {
    let time = Time::default();
    let watch = time.watch(u64::MAX, 30 << 20);
    let mut scheduler = Scheduler::new(&watch);
    let main = Fake { bytes_a_state: 1000, ..MAIN };
    for fake in [Fake { role: Role::Serial, bytes_a_state: 1 << 30, ..MAIN }, main] {
        let time = &time;
        scheduler.add("fake", fake.role, async move |watch| fake.run(time, watch).await);
    }
    assert!(matches!(finish(scheduler.run()), Outcome::Stopped(Limit::Memory, Role::Main)));
}

/// Runs `MAIN` beside a prover that works on a thread until it is cancelled, and then calls `last`.
fn beside_a_thread(last: impl FnOnce() + Send + 'static) {
    let time = Time::default();
    let watch = time.watch(u64::MAX, 1 << 30);
    let has_begun = Cell::new(false);
    let mut scheduler = Scheduler::new(&watch);
    scheduler.add("main", Role::Main, async |watch| MAIN.run(&time, watch).await);
    scheduler.add("endless", Role::Prover, async |watch| {
        has_begun.set(true);
        let time = time.clone();
        let work = move |watch: &Watch| {
            while time.work(100, watch).is_ok() {}
            last();
        };
        watch.on_thread(work).await;
        Outcome::Declined("it was cancelled".into())
    });
    assert!(matches!(finish(scheduler.run()), Outcome::Done(Role::Main)) && has_begun.get());
}

#[test]
fn a_thread_is_joined_with_its_scheduler() {
    let has_ended = Arc::new(AtomicBool::new(false));
    let flag = has_ended.clone();
    beside_a_thread(move || {
        std::thread::sleep(Duration::from_millis(20));
        flag.store(true, Relaxed);
    });
    assert!(has_ended.load(Relaxed));
}

#[test]
#[should_panic(expected = "a bug in a solver")]
fn a_threads_panic_reaches_the_caller() {
    beside_a_thread(|| panic!("a bug in a solver"));
}

#[test]
fn a_prover_that_is_ahead_does_not_starve_a_finder() {
    let time = &Time::default();
    let watch = time.watch(u64::MAX, usize::MAX);
    let mut scheduler = Scheduler::new(&watch);
    scheduler.add("search", Role::Main, async |watch| MAIN.run(time, watch).await);
    for role in [Role::Prover, Role::Finder] {
        scheduler.add("other", role, async move |watch| {
            watch.prove(if role == Role::Prover { 100 } else { 0 });
            Fake { role, states: u64::MAX, pace: |_| 100, ..MAIN }.run(time, watch).await
        });
    }
    assert!(matches!(finish(scheduler.run()), Outcome::Done(Role::Main)));
    let [search, prover, finder] = [0, 1, 2].map(|it| scheduler.records[it].spent());
    assert!(prover > search / 2, "{prover:?} beside {search:?}");
    assert!(finder > (search + prover) / 6, "{finder:?} beside {search:?} and {prover:?}");
}

#[test]
fn a_leader_that_is_cut_off_once_gets_the_lead_back() {
    let main = Fake { pace: |state| if state == 200 { 30_000 } else { 10 }, ..MAIN };
    let serial = Fake { role: Role::Serial, building: 500, pace: |_| 100, ..MAIN };
    let (winner, micros, _) = race(&[main, serial], 1 << 30);
    assert_eq!(winner, Role::Main);
    assert!(micros < 1_300_000, "{micros}");
}
