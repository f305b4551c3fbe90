//! How to search.

use std::sync::LazyLock;
use std::time::Duration;

use gridwright_search::clock::Instant;
use gridwright_search::threads::{most_threads, start_pool};
use gridwright_search::{Estimate, Finding, Limit, Monitor, Plan, Watch};
use gridwright_solve::Engine;

/// How to search. By default: [`Engine::Auto`], all cores, and most of the free memory.
///
/// ```
/// use std::time::Duration;
/// let options = gridwright::Options::new().threads(1).timeout(Duration::from_secs(5));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) engine: Engine,
    pub(crate) max_moves: Option<Option<u32>>,
    pub(crate) past_goal: bool,
    pub(crate) ignores_estimate: bool,
    pub(crate) trusts_estimate: bool,
    pub(crate) wants_any: bool,
    pub(crate) only_proves: bool,
    pub(crate) max_states: Option<u64>,
    pub(crate) max_memory: Option<usize>,
    threads: Option<usize>,
    pub(crate) timeout: Option<Duration>,
    /// When the time is up for all searches together, once [`started`](Self::started).
    pub(crate) deadline: Option<Instant>,
    monitor: Option<Monitor>,
    pub(crate) notes: Option<fn(&str)>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The engine to use. If it does not apply, that is an error.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// How many threads share a search, on rayon's current pool. The result is the same for any number.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads.clamp(1, 1024)), ..self }
    }

    /// Replaces the rules' bound on moves, which only solving obeys. `None` is no bound.
    pub fn max_moves(self, moves: Option<u32>) -> Self {
        Self { max_moves: Some(moves), ..self }
    }

    /// Whether counts and graphs go on from winning states.
    pub fn past_goal(self, past_goal: bool) -> Self {
        Self { past_goal, ..self }
    }

    /// Whether solving uses the goal's `estimate`, as it does by default.
    pub fn estimate(self, is_used: bool) -> Self {
        Self { ignores_estimate: !is_used, ..self }
    }

    /// Whether you vouch that the `estimate` keeps its promises in every state. By default, a
    /// solution that it leads to is confirmed by a search without it.
    pub fn trust_estimate(self, is_trusted: bool) -> Self {
        Self { trusts_estimate: is_trusted, ..self }
    }

    /// Whether solving stops at the first win, and so answers boards that are too large to prove.
    ///
    /// ```
    /// let board = gridwright::Rules::shipped("lights-out")?.board("11011")?;
    /// let solution = board.solve(&gridwright::Options::new().any(true))?;
    /// assert_eq!(solution.outcome(), gridwright::Outcome::Found);
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn any(self, wants_any: bool) -> Self {
        Self { wants_any, ..self }
    }

    /// Whether solving gives some of its time to a [best found](crate::Solution::best_found), as it
    /// does by default.
    pub fn best_found(self, is_wanted: bool) -> Self {
        Self { only_proves: !is_wanted, ..self }
    }

    /// Stops rather than visit more states than this.
    pub fn max_states(self, states: u64) -> Self {
        Self { max_states: Some(states), ..self }
    }

    /// Stops rather than hold more bytes than this, or than the system can give.
    pub fn max_memory(self, bytes: usize) -> Self {
        Self { max_memory: Some(bytes), ..self }
    }

    /// Stops each search after this long.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Publishes progress to `monitor`, which can also cancel the search.
    pub fn monitor(self, monitor: Monitor) -> Self {
        Self { monitor: Some(monitor), ..self }
    }

    /// Tells `notes` which engine runs each board, and why.
    pub fn notes(self, notes: fn(&str)) -> Self {
        Self { notes: Some(notes), ..self }
    }

    /// Options for one of many boards that are searched side by side: one thread, a small share of
    /// each limit, and no best found. A board that these stop is best searched again on its own.
    pub fn side_by_side(&self) -> Self {
        const STATES: u64 = 1 << 19;
        const BYTES: usize = 64 << 20;
        let bytes = self.memory_for_each(self.thread_count()).min(BYTES);
        let states = self.max_states.map_or(STATES, |it| it.min(STATES));
        let small = self.clone().threads(1).max_states(states).max_memory(bytes).best_found(false);
        Self { timeout: self.timeout.map(|it| it / 4), ..small }
    }

    /// Starts rayon's global pool with these threads, unless it runs. False if the system refuses them.
    pub fn start_pool(&self) -> bool {
        start_pool(self.threads)
    }

    /// Whether the time is up since the options were [started](Self::started), or the monitor is cancelled.
    pub fn limit_met(&self) -> Option<Limit> {
        self.watch().check().err()
    }

    /// The same, but not with an engine that only solves.
    pub(crate) fn for_any_job(self) -> Self {
        if gridwright_solve::enumerates(self.engine) { self } else { self.engine(Engine::Auto) }
    }

    /// The plan of a count or a graph, but for what depends on the board.
    pub(crate) fn plan(&self) -> Plan {
        let estimate = if self.trusts_estimate { Estimate::Bound } else { Estimate::Guide };
        Plan {
            max_moves: self.max_moves.flatten(),
            past_goal: self.past_goal,
            estimate: (!self.ignores_estimate).then_some(estimate),
            finding: match (self.wants_any, self.only_proves) {
                (true, _) => Finding::Any,
                (_, true) => Finding::Off,
                _ => Finding::Beside,
            },
            threads: self.thread_count(),
            ..Plan::default()
        }
    }

    /// How many threads a search will have.
    pub fn thread_count(&self) -> usize {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        self.threads.unwrap_or_else(|| *CORES).min(most_threads())
    }

    /// The limit on memory for each of so many `searches` that run at once.
    pub(crate) fn memory_for_each(&self, searches: usize) -> usize {
        self.watch().memory_limit() / searches
    }

    /// The same, with one timeout for all the work from now on.
    pub fn started(&self) -> Self {
        Self { deadline: self.next_deadline(), ..self.clone() }
    }

    /// The same, once [started](Self::started), with the time up so much sooner.
    pub(crate) fn ending_early(&self, by: Duration) -> Self {
        let left = self.deadline.map(|it| it.duration_since(Instant::now()).saturating_sub(by));
        self.anew(left)
    }

    /// The same, with another timeout that starts now.
    pub(crate) fn anew(&self, timeout: Option<Duration>) -> Self {
        Self { timeout, deadline: None, ..self.clone() }.started()
    }

    fn next_deadline(&self) -> Option<Instant> {
        self.deadline
            .or_else(|| self.timeout.and_then(|timeout| Instant::now().checked_add(timeout)))
    }

    /// Starts the clock, unless it has been [`started`](Self::started).
    pub(crate) fn watch(&self) -> Watch {
        let max_states = self.max_states.unwrap_or(u64::MAX);
        let mut watch =
            Watch::new(max_states, self.max_memory, self.next_deadline(), self.monitor.clone());
        watch.notes = self.notes;
        watch
    }
}
