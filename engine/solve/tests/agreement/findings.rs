//! All that an engine says of a board.

use gridwright_core::game::World;
use gridwright_core::reference::{Halt, Machine};
use gridwright_core::text::Source;
use gridwright_core::{Board, Rules};
use gridwright_search::{self as search, Answer, Ending, Failure, Map, Plan, Tally, Watch, Way};
use gridwright_solve::{Engine, Experience, Job, Method, Picking, Searched, Strategy, aim_of};

use crate::coverage::{Coverage, SAMPLE, variant};

/// What is to search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Means {
    Reference,
    Compiled(Picking),
}

impl Means {
    pub const SPARSE: Self = Self::only(Method::Sparse);
    pub const PLANES: Self = Self::only(Method::Planes);
    pub const CIRCUIT: Self = Self::only(Method::Circuit);
    pub const PORTABLE: Self = Self::only(Method::PortableCircuit);
    pub const SHARED: Self = Self::only(Method::SharedCircuit);
    /// Every hand-over that users can get, and those that they get on this machine.
    pub const EAGER: Self = Self::Compiled(Picking::Eagerly);
    pub const TIMED: Self = Self::Compiled(Picking::ByTheClock);

    const fn only(method: Method) -> Self {
        Self::Compiled(Picking::Only(method))
    }

    fn strategy<'a>(self, watch: &'a Watch, experience: &'a Experience) -> Strategy<'a> {
        let (engine, picking) = match self {
            Self::Reference => (Engine::Reference, Picking::ByTheClock),
            Self::Compiled(picking) => (Engine::Compiled, picking),
        };
        Strategy { engine, picking, watch, experience, notes: None }
    }

    pub fn with<T>(self, watch: &Watch, work: impl FnOnce(Strategy) -> T) -> T {
        work(self.strategy(watch, &Experience::default()))
    }

    /// `None` if it declines.
    pub fn search<T: Send>(self, board: &Board, watch: &Watch, job: Job<T>) -> Option<Searched<T>> {
        self.with(watch, |strategy| strategy.search(board, job).ok())
    }
}

pub fn check(rules: &str) -> Rules {
    let rules = Source::read("random.ron", rules.as_bytes()).and_then(Rules::check);
    rules.unwrap_or_else(|why| panic!("{why}"))
}

pub fn read(rules: &str, board: &str) -> Board {
    Board::read(&check(rules), board).unwrap_or_else(|why| panic!("{why}"))
}

pub fn whole_plan(board: &Board) -> Plan {
    Plan {
        choices: board.stage.game.placed().count(),
        setup: None,
        labels: board.move_space().unwrap().size(),
        max_moves: None,
        past_goal: false,
        is_guided: false,
        threads: 1,
    }
}

/// The results under one plan. A failure is its way, with the reference engine's message.
pub struct Findings {
    pub answer: Option<Result<Answer, String>>,
    pub tally: Result<Tally, String>,
    pub map: Result<Map, String>,
    pub worlds: Vec<World>,
    /// What made the map.
    pub method: Method,
    pub is_narrowed: bool,
}

/// Holds a contest for each job, but builds a single method only once.
struct Runner<'a> {
    board: &'a Board,
    means: Means,
    watch: &'a Watch,
    last: Searched<()>,
}

impl Runner<'_> {
    fn run<T: Send>(&mut self, job: Job<T>) -> Result<T, String> {
        let result = if [Means::EAGER, Means::TIMED].contains(&self.means) {
            let Searched { result, model, method, is_narrowed } =
                self.means.search(self.board, self.watch, job).unwrap();
            self.last = Searched { result: Ok(()), model, method, is_narrowed };
            result
        } else {
            job(&*self.last.model, self.watch)
        };
        result.map_err(|failure| match failure {
            Failure::Fault(way) => format!("{way:?}: {}", fault_at_end(self.board, &way)),
            other => format!("{other:?}"),
        })
    }

    fn findings(&mut self, plan: &Plan) -> Findings {
        let solving = Plan { past_goal: false, ..plan.clone() };
        let aim = aim_of(&self.board.stage.game);
        let answer =
            aim.map(|aim| self.run(&|space, watch| search::solve(space, &solving, watch, aim)));
        let tally = self.run(&|space, watch| search::count(space, plan, watch));
        let map = self.run(&|space, watch| search::map(space, plan, watch));
        let Searched { ref model, method, is_narrowed, .. } = self.last;
        let keys = map.iter().flat_map(|map| map.keys.chunks(model.width()));
        let worlds = keys.map(|key| model.world(key)).collect();
        Findings { answer, tally, map, worlds, method, is_narrowed }
    }
}

/// The message of the fault that the reference engine must meet on `way`.
fn fault_at_end(board: &Board, way: &Way) -> String {
    let moves = board.move_space().unwrap();
    let mut machine = Machine::new(&board.stage, board.world());
    let mut replay = || {
        machine.set_up(&way.setup)?;
        way.moves.iter().try_for_each(|&label| machine.play(&moves.decode(label)))?;
        machine.status().and_then(|_| machine.score())
    };
    match replay() {
        Err(Halt::Fault(fault)) => fault.message,
        other => panic!("{way:?} leads to no fault, but to {other:?}"),
    }
}

impl Findings {
    /// For each number of threads, for each plan. `None` if the method declines.
    pub fn of(board: &Board, means: Means, plans: &[Plan], threads: &[usize]) -> Option<Vec<Self>> {
        Self::after(&Experience::default(), board, means, plans, threads)
    }

    /// The same, where other boards have come before.
    pub fn after(
        experience: &Experience,
        board: &Board,
        means: Means,
        plans: &[Plan],
        threads: &[usize],
    ) -> Option<Vec<Self>> {
        let watch = &Watch::unlimited();
        let last = means.strategy(watch, experience).search(board, &|_, _| Ok(())).ok()?;
        let mut runner = Runner { board, means, watch, last };
        let plans = threads
            .iter()
            .flat_map(|&threads| plans.iter().map(move |plan| Plan { threads, ..plan.clone() }));
        Some(plans.map(|plan| runner.findings(&plan)).collect())
    }

    pub fn assert_same(&self, expected: &Self, board: &Board, means: Means) {
        macro_rules! same {
            ($what:literal, |$it:ident| $part:expr) => {
                let [found, expected] = [self, expected].map(|$it| $part);
                assert_eq!(
                    found, expected,
                    "the {} of {means:?} and of the reference engine",
                    $what
                );
            };
        }
        for (state, (found, expected)) in self.worlds.iter().zip(&expected.worlds).enumerate() {
            let same = found.same_state(&board.stage.game, expected);
            assert!(same, "state {state} of {means:?} is\n{found:?}, and not\n{expected:?}");
        }
        same!("starts", |it| it.map.as_ref().map(|map| (&map.setups, &map.setup_costs)));
        same!("successors", |it| it.map.as_ref().map(|map| &map.edges));
        same!("verdicts", |it| it.map.as_ref().map(|map| (&map.standings, &map.scores)));
        same!("counts", |it| it.tally.as_ref().map(|tally| (&tally.depths, tally.complete)));
        same!("solutions", |it| it
            .answer
            .as_ref()
            .map(|it| it.as_ref().map(|it| (it.ending, &it.best, it.score, it.cost))));
    }

    pub fn cover(&self, board: &Board, coverage: &mut Coverage) {
        match &self.answer {
            Some(Ok(Answer { cost: Some(1..), .. })) => coverage.add("Solved at a cost"),
            Some(Ok(Answer { ending: Ending::Solved, best: Some(best), score, .. }))
                if !best.moves.is_empty() =>
            {
                coverage.add(if score.is_some() { "Solved with a score" } else { "Solved" })
            }
            Some(Ok(Answer { ending, best: None, .. })) => coverage.add(variant(ending)),
            _ => {}
        }
        match &self.map {
            Err(fault) => coverage.add_fault(fault),
            Ok(map) => {
                coverage.add_setup(board, &map.setups[0]);
                let mut sources: Vec<_> =
                    map.edges.iter().map(|edge| edge.source as usize).collect();
                sources.dedup();
                let sample = sources.iter().take(SAMPLE).map(|&state| self.worlds[state].clone());
                coverage.add_moves(board, &sample.collect::<Vec<_>>());
            }
        }
    }
}
