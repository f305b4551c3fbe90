//! Lists the random rule files on which `auto` does worst, beside the reference engine and beside
//! the best of its own methods. An argument such as `0..5000` gives the seeds; with `show 17` it
//! prints the rules and the board of one.

#![allow(dead_code, reason = "the tests use more of their generator")]

#[path = "../tests/agreement/backends.rs"]
mod backends;
#[path = "../tests/agreement/features.rs"]
mod features;
#[path = "../tests/agreement/formulas.rs"]
mod formulas;
#[path = "../tests/agreement/games.rs"]
mod games;
#[path = "../tests/agreement/steps.rs"]
mod steps;

use std::time::{Duration, Instant};

use backends::Backend;
use games::Case;
use gridwright_core::text::Source;
use gridwright_core::{Board, Rules};
use gridwright_search::{Limit, Plan, Watch, count, finish};
use gridwright_solve::{Cache, Engine, Problem, Strategy};

const STATES: u64 = 20_000;
const PATIENCE: Duration = Duration::from_secs(1);
/// No user notices less than this, and a process takes longer to start.
const FORGIVEN: Duration = Duration::from_millis(1);
const LISTED: usize = 8;

/// Every other seed has a board of hundreds of cells.
fn case(seed: u64) -> Case {
    if seed.is_multiple_of(2) { Case::roomy(seed) } else { Case::new(seed) }
}

/// The better of two counts on one backend, or else on `auto`, unless that declines or runs out of `patience`.
fn time(board: &Board, backend: Option<Backend>, patience: Duration) -> Option<Duration> {
    let (choices, labels) = (board.stage.game.placed().count(), board.move_space().ok()?.size());
    let plan = Plan { choices, labels, past_goal: true, threads: 1, ..Plan::default() };
    let once = || {
        let began = Instant::now();
        let watch = &Watch::new(STATES, Some(1 << 30), Some(began + patience), None);
        let strategy = Strategy { engine: Engine::Auto, watch, cache: &Cache::default() };
        let result = match backend {
            Some(backend) => {
                finish(count(&*backend.model(Problem::new(board).ok()?, watch)?, &plan, watch))
            }
            None => strategy.count(board, &plan).ok()?.result,
        };
        (result.ok().and_then(|tally| tally.limit) != Some(Limit::Time)).then(|| began.elapsed())
    };
    Some(once()?.min(once()?))
}

struct Row {
    seed: u64,
    auto: Duration,
    /// The reference engine's time, and the best method's.
    rivals: [(Duration, Backend); 2],
}

fn measure(seed: u64) -> Option<Row> {
    let Case { rules, board, .. } = case(seed);
    let rules = Source::read("random.ron", rules.as_bytes()).and_then(Rules::check).ok()?;
    let board = Board::read(&rules, &board).ok()?;
    let auto = time(&board, None, 2 * PATIENCE);
    let patience = PATIENCE.max(2 * auto.unwrap_or_default());
    let reference = time(&board, Some(Backend::Reference), patience);
    // One that runs out of time is taken to have finished just then.
    let auto = auto.or(reference.map(|_| 2 * PATIENCE))?;
    let alone = |method| Some((time(&board, Some(method), auto)?, method));
    let reference = (reference.unwrap_or(patience), Backend::Reference);
    let best =
        [Backend::Sparse, Backend::Circuit, Backend::Planes].into_iter().filter_map(alone).min();
    Some(Row { seed, auto, rivals: [reference, best.unwrap_or(reference).min(reference)] })
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    let number = |text: &str| text.parse::<u64>().expect("a seed");
    let seeds = match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["show", seed] => return println!("{}", case(number(seed))),
        [] | ["floor"] => 0..2000,
        [range] if range.contains("..") => {
            range.split_once("..").map_or(0..0, |(first, end)| number(first)..number(end))
        }
        // The sections of another benchmark.
        _ => return,
    };
    let mut rows: Vec<_> = seeds.filter_map(measure).collect();
    for (index, title) in ["the reference engine", "the best method"].into_iter().enumerate() {
        let ratio =
            |row: &Row| row.auto.saturating_sub(FORGIVEN).div_duration_f64(row.rivals[index].0);
        let total = |time: &dyn Fn(&Row) -> Duration| rows.iter().map(time).sum::<Duration>();
        let whole = total(&|row| row.auto).div_duration_f64(total(&|row| row.rivals[index].0));
        let over = rows.iter().filter(|row| ratio(row) > 1.5).count();
        println!(
            "\n## `auto` over {title}\n\n{whole:.2} in all; over 1.5 in {over} of {} games\n",
            rows.len()
        );
        println!("| Seed | Ratio | `auto` | Rival |\n|--:|--:|--:|---|");
        rows.sort_by(|a, b| ratio(b).total_cmp(&ratio(a)));
        for row @ Row { seed, auto, rivals } in rows.iter().take(LISTED) {
            let (time, method) = rivals[index];
            println!("| {seed} | {:.2} | {auto:.1?} | {time:.1?}, {method:?} |", ratio(row));
        }
    }
}
