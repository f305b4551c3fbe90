//! Runs cases on one thread, while another watches for hangs.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fastrand::Rng;

/// A game, and what to give it.
pub type Case = (String, String);

/// A case that takes this much processor time has hung.
const PATIENCE: Duration = Duration::from_secs(20);

/// A thread's processor time, which a busy machine does not inflate; or else the time of day.
#[derive(Clone)]
struct Clock(Option<PathBuf>, Instant);

impl Clock {
    fn of_this_thread() -> Self {
        Self(std::fs::canonicalize("/proc/thread-self/stat").ok(), Instant::now())
    }

    fn read(&self) -> Duration {
        let processor = || {
            let stat = std::fs::read_to_string(self.0.as_ref()?).ok()?;
            let ticks = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2);
            let ticks: Option<u64> = ticks.map(|it| it.parse::<u64>().ok()).sum();
            Some(Duration::from_millis(10 * ticks?))
        };
        processor().unwrap_or_else(|| self.1.elapsed())
    }
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect(name))
}

fn show((game, input): &Case) -> String {
    format!("--- game\n{game}\n--- input\n{input}\n--- or {input:?}")
}

/// Gives `run` the cases that `make` makes. `run` says whether the input was accepted.
pub fn fuzz(name: &'static str, quick: u64, make: fn(&mut Rng) -> Case, run: fn(&Case) -> bool) {
    let budget = setting("GRIDWRIGHT_FUZZ_SECONDS").map(Duration::from_secs);
    let seed = setting("GRIDWRIGHT_FUZZ_SEED").or(budget.map(|_| fastrand::u64(..))).unwrap_or(1);
    let current = Arc::new(Mutex::new((0, Case::default())));
    let (shared, (sender, receiver)) = (current.clone(), channel());
    let work = move || {
        let (clock, mut rng) = (Clock::of_this_thread(), Rng::with_seed(seed));
        sender.send(clock.clone()).unwrap();
        // A stack overflow ends the process, so a long run leaves its last case in a file.
        let last = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{name}.txt"));
        let (mut cases, mut accepted, mut failed) = (0, 0, 0);
        while budget.map_or(cases < quick, |budget| cases % 16 != 0 || clock.read() < budget) {
            let case = make(&mut rng);
            cases += 1;
            *shared.lock().unwrap() = (cases, case.clone());
            if budget.is_some() {
                std::fs::write(&last, show(&case)).unwrap();
            }
            match std::panic::catch_unwind(|| run(&case)) {
                Ok(good) => accepted += u64::from(good),
                Err(_) => {
                    failed += 1;
                    println!("{name}: case {cases} of seed {seed} failed\n{}", show(&case));
                }
            }
            if cases % 4096 == 0 || budget.is_none() && cases == quick {
                println!("{name}: {cases} cases, {accepted} accepted, in {:?}", clock.read());
            }
        }
        println!("{name}: seed {seed}, {cases} cases, {failed} failed, in {:?}", clock.read());
        assert_eq!(failed, 0);
        assert!(accepted > 0 && accepted < cases, "{accepted} of {cases} cases were accepted");
    };
    let worker = std::thread::spawn(work);
    let (clock, mut watched) = (receiver.recv().unwrap(), (0, Duration::ZERO));
    while receiver.recv_timeout(Duration::from_secs(1)).err() == Some(RecvTimeoutError::Timeout) {
        let (number, case) = current.lock().unwrap().clone();
        if number != watched.0 {
            watched = (number, clock.read());
        }
        let hung = clock.read() > watched.1 + PATIENCE && !worker.is_finished();
        assert!(!hung, "{name}: case {number} of seed {seed} hangs\n{}", show(&case));
    }
    worker.join().expect("some cases failed");
}
