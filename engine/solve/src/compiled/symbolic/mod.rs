//! The symbolic engine: a search on whole sets of states, from the start and from the goal at once.
//!
//! A circuit's bits are put in [`order`], its [`wires`] become [`formulas`], and those become the
//! relations of the [`rules`]. What [`facts`] can be proven of them keep the [`sets`] small. Each
//! [`side`] then grows until their [`meeting`], and the [`search`] makes an answer of that.

mod bounds;
mod facts;
mod formulas;
mod manager;
mod meeting;
mod operations;
mod order;
mod relation;
mod rules;
mod search;
mod sets;
mod side;
mod wires;

use std::sync::Arc;

use facts::Facts;
use gridwright_core::game::Game;
use gridwright_core::wording::{grouped, plural};
use gridwright_search::{Answer, Children, Ending, Limit, Plan, Setup, Space, Watch};
use order::Order;
use oxidd::util::OutOfMemory;
use rules::Rules;
use search::Search;
use sets::Sets;

use super::{Circuit, Compiled, System};
use crate::model::Problem;

/// Work on a diagram recurses once for each bit, and must fit on a thread's stack.
const MAX_BITS: usize = 1024;

/// Why there is no answer.
enum Halt {
    Stopped(Limit),
    /// The formulas have used up their nodes.
    TooLarge,
    Declined(String),
}

type Tried<T = ()> = Result<T, Halt>;

fn decline<T>(why: &str) -> Tried<T> {
    Err(Halt::Declined(why.into()))
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Stopped(limit)
    }
}

impl From<OutOfMemory> for Halt {
    fn from(_: OutOfMemory) -> Self {
        Self::TooLarge
    }
}

/// The bits that are clear in every state that can be won, in keys of this [layout](Space::layout).
pub struct Hopeless {
    pub layout: Option<u64>,
    pub mask: Vec<u32>,
}

/// Why it takes no such search, whatever the board.
pub fn objection(game: &Game) -> Option<&'static str> {
    if game.goal.score.is_some() {
        Some("it finds the fewest moves or the least cost, and not a score")
    } else if game.has_setup_to_choose() {
        Some("it does not choose a setup")
    } else {
        (!manager::has_address_space()).then_some(manager::TOO_NARROW)
    }
}

/// Once it has taken the game, it tells its method and what it has learnt. The error says why it declines.
pub fn solve(
    problem: &Problem,
    plan: &Plan,
    watch: &Watch,
    on_begin: impl FnOnce(String, Hopeless),
) -> Result<Answer, String> {
    try_to_solve(problem, plan, watch, on_begin).or_else(|halt| match halt {
        Halt::Stopped(limit) => Ok(Answer::empty(Ending::Stopped(limit))),
        Halt::TooLarge => Err("the diagrams of its rules are too large".into()),
        Halt::Declined(why) => Err(why),
    })
}

fn try_to_solve(
    problem: &Problem,
    plan: &Plan,
    watch: &Watch,
    on_begin: impl FnOnce(String, Hopeless),
) -> Tried<Answer> {
    objection(&problem.stage.game).map_or(Ok(()), decline)?;
    let no_circuit = |why| match watch.limit_met() {
        None => Halt::Declined(format!("it needs a circuit, and there is none: {why}")),
        Some(limit) => limit.into(),
    };
    let compiled = Arc::new(Compiled::new(problem.clone(), watch).map_err(no_circuit)?);
    let system = System::new(&compiled, watch).map_err(no_circuit)?;
    if system.layout.key_bits > MAX_BITS {
        return decline(&format!("a state has over {} bits", grouped(MAX_BITS)));
    }
    let Some(_stacks) = watch.reserve_addresses(manager::OVERHEAD) else {
        return decline(manager::TOO_NARROW);
    };
    let order = Order::new(&system.layout.bits(&compiled.program), problem.stage.geometry);
    let circuit = Circuit::new(compiled, &system, false);
    let mut start = Children { traced: true, ..Children::default() };
    circuit.worker(watch).start(&[Setup::new()], &mut start)?;
    if start.vias.is_empty() {
        return decline("the setup fails; the other engines tell why");
    }
    let state = order.state(&start.keys);
    let (rules, relations) = Rules::new(&system, &order, &state, watch)?;
    let sets = Sets::new(order.len(), relations, watch)?;
    let facts = Facts::prove(&rules, &sets, order.head, &state)?;

    let (bits, nodes) = (plural(order.len(), "bit"), grouped(sets.relations.len()));
    let ends =
        if facts.may_fault { "the start alone, as the rules may fault" } else { "both ends" };
    let method = format!("diagrams over {bits}, with {nodes} nodes for the rules, from {ends}");
    let mask = order.key(|level| !facts.hopeful.has(level));
    on_begin(method, Hopeless { layout: circuit.layout(), mask });

    let paid = system.has_costs.then(|| start.cost(0).into());
    Search::new(&rules, sets, facts, plan.max_moves, paid).run(&circuit, &order, &start.keys)
}
