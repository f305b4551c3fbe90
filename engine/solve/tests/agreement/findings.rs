//! All that an engine says of a board.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use gridwright_core::game::{Game, World};
use gridwright_core::reference::{Halt, Machine};
use gridwright_core::text::Source;
use gridwright_core::{Board, Rules};
use gridwright_search::clock::Clock;
use gridwright_search::{
    self as search, Answer, Ending, Failure, Map, Plan, Tally, Watch, Way, finish,
};
use gridwright_solve::{Cache, Engine, Model, State, Strategy, aim_of};

pub use crate::backends::Backend;
use crate::coverage::{Coverage, SAMPLE, variant};

/// A watch whose clock moves on by up to `most` at each look, and not otherwise. Even a tiny search
/// is then paused, cut off and taken over, at places that depend on the seed.
pub fn hurried_watch(max_states: u64, seed: u64, most: Duration) -> Watch {
    let (looks, nanos) = (AtomicU64::new(seed << 32), AtomicU64::new(0));
    let mut watch = Watch::new(max_states, None, None, None);
    watch.clock = Clock::new(move || {
        let step = fastrand::Rng::with_seed(looks.fetch_add(1, Relaxed)).f64().powi(4);
        Duration::from_nanos(nanos.fetch_add(1 + most.mul_f64(step).as_nanos() as u64, Relaxed))
    });
    watch
}

pub fn check(rules: &str) -> Rules {
    let rules = Source::read("random.ron", rules.as_bytes()).and_then(Rules::check);
    rules.unwrap_or_else(|why| panic!("{why}"))
}

pub fn read(rules: &str, board: &str) -> Board {
    Board::read(&check(rules), board).unwrap_or_else(|why| panic!("{why}"))
}

pub fn whole_plan(board: &Board) -> Plan {
    let labels = board.move_space().unwrap().size();
    Plan { choices: board.stage.game.placed().count(), labels, threads: 1, ..Plan::default() }
}

/// The results under one plan. A failure is its way, with the reference engine's message.
pub struct Findings {
    pub answer: Option<Result<Answer, String>>,
    pub tally: Result<Tally, String>,
    pub map: Result<Map, String>,
    pub worlds: Vec<World>,
    /// How the backend that made the map works.
    pub method: String,
}

fn explained<T>(board: &Board, result: Result<T, Failure>) -> Result<T, String> {
    result.map_err(|failure| match failure {
        Failure::Fault(way) => format!("{way:?}: {}", fault_at_end(board, &way)),
        other => format!("{other:?}"),
    })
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
    /// What one backend finds.
    pub fn of(board: &Board, model: &dyn Model, plan: &Plan) -> Self {
        let (watch, solving) = (&Watch::unlimited(), Plan { past_goal: false, ..plan.clone() });
        let answer =
            aim_of(&board.stage.game).map(|aim| finish(search::solve(model, &solving, watch, aim)));
        let tally = finish(search::count(model, plan, watch));
        Self::new(board, answer, tally, finish(search::map(model, plan, watch)), model)
    }

    /// What the strategy finds, with a new `watch` for each job. `None` if it declines.
    pub fn scheduled(
        board: &Board,
        plan: &Plan,
        cache: &Cache,
        watch: impl Fn() -> Watch,
    ) -> Option<Self> {
        let watches = [watch(), watch(), watch()];
        let [solver, counter, mapper] =
            watches.each_ref().map(|watch| Strategy { engine: Engine::Compiled, watch, cache });
        let tally = counter.count(board, plan).ok()?.result;
        let solving = Plan { past_goal: false, ..plan.clone() };
        let answer =
            aim_of(&board.stage.game).map(|aim| solver.solve(board, &solving, aim).unwrap().0);
        let map = mapper.map(board, plan).unwrap();
        Some(Self::new(board, answer, tally, map.result, &*map.model.unwrap()))
    }

    fn new(
        board: &Board,
        answer: Option<Result<Answer, Failure>>,
        tally: Result<Tally, Failure>,
        map: Result<Map, Failure>,
        model: &dyn Model,
    ) -> Self {
        let keys = map.iter().flat_map(|map| map.keys.chunks(model.width()));
        let worlds = Vec::from_iter(keys.map(|key| model.world(key)));
        let (game, mut unread) = (&*board.stage.game, worlds.iter());
        model.read(map.as_ref().map_or(&[], |map| &map.keys), &mut |state| {
            assert_eq!(contents(game, state), contents(game, unread.next().unwrap()));
        });
        assert_eq!(unread.len(), 0);
        Self {
            worlds,
            answer: answer.map(|answer| explained(board, answer)),
            tally: explained(board, tally),
            map: explained(board, map),
            method: model.method(),
        }
    }

    /// Which backend made the map.
    pub fn backend(&self) -> Backend {
        let marks =
            [("gates", Backend::Circuit), ("planes", Backend::Planes), ("entity", Backend::Sparse)];
        marks.iter().find(|it| self.method.contains(it.0)).map_or(Backend::Reference, |it| it.1)
    }

    pub fn assert_same(&self, expected: &Self, board: &Board) {
        let means = &self.method;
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

/// All that can be read of a state.
pub fn contents(game: &Game, state: &dyn State) -> impl PartialEq + std::fmt::Debug + use<> {
    let mut occupants = Vec::new();
    for (kind, declared) in game.kinds.iter().enumerate() {
        state.visit(game, kind, &mut |it| {
            let fields = it.fields[..declared.fields.len()].to_vec();
            occupants.push((kind, it.cell, it.first_cell, fields));
        });
    }
    occupants.sort();
    let layers = Vec::from_iter((0..game.layers).map(|it| state.layer(it).to_vec()));
    (layers, occupants, state.counters().to_vec())
}
