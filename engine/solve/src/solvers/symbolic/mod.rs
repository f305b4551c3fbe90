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
use gridwright_search::schedule::{Outcome, Role, Scheduler};
use gridwright_search::{
    Answer, Children, DeadBits, Estimate, Limit, Partial, Plan, Setup, Space, Watch,
};
use order::Order;
use oxidd::util::OutOfMemory;
use rules::Rules;
use search::Search;
use sets::Sets;

use super::{Question, Solved};
use crate::compiled::{Circuit, Compiled, System};
use crate::model::{Engine, Problem};

/// Work on a diagram recurses once for each bit, and must fit on a thread's stack.
const MAX_BITS: usize = 1024;

/// Why there is no answer.
pub enum Abandoned {
    Stopped(Limit),
    /// The formulas have used up their nodes.
    TooLarge,
    Declined(String),
}

type Tried<T = ()> = Result<T, Abandoned>;

fn decline<T>(why: &str) -> Tried<T> {
    Err(Abandoned::Declined(why.into()))
}

impl From<Limit> for Abandoned {
    fn from(limit: Limit) -> Self {
        Self::Stopped(limit)
    }
}

impl From<OutOfMemory> for Abandoned {
    fn from(_: OutOfMemory) -> Self {
        Self::TooLarge
    }
}

/// Under a lower limit on states a search is short, and not worth building diagrams for.
const FEW_STATES: u64 = 1 << 20;

pub fn enter<'a>(question: &'a Question, scheduler: &mut Scheduler<'a, Solved>) {
    let Question { backends, plan, engine, max_states, .. } = question;
    let is_worth_a_try = max_states.is_none_or(|most| most > FEW_STATES)
        && objection(&backends.problem.stage.game).is_none();
    if cfg!(target_family = "wasm")
        || !(*engine == Engine::Symbolic || *engine == Engine::Auto && is_worth_a_try)
    {
        return;
    }
    scheduler.add("symbolic engine", Role::Prover, async move |watch| {
        let reads_estimate = plan.estimate == Some(Estimate::Bound);
        let (problem, plan) =
            (Problem { reads_estimate, ..backends.problem.clone() }, plan.clone());
        let answer = match watch.on_thread(move |watch| solve(&problem, &plan, watch)).await {
            Some(Ok(answer)) => answer,
            Some(Err(Abandoned::Stopped(limit))) => Answer::stopped(limit),
            Some(Err(Abandoned::TooLarge)) => {
                return Outcome::Declined("the diagrams of its rules are too large".into());
            }
            Some(Err(Abandoned::Declined(why))) => return Outcome::Declined(why),
            None => return Outcome::Declined("the system refuses it threads or memory".into()),
        };
        Outcome::of(answer.limit(), (Ok(answer), Engine::Symbolic))
    });
}

/// Why it takes no such search, whatever the board.
fn objection(game: &Game) -> Option<&'static str> {
    if game.goal.score.is_some() {
        Some("it finds the fewest moves or the least cost, and not a score")
    } else if game.has_setup_to_choose() {
        Some("it does not choose a setup")
    } else {
        (!manager::has_address_space()).then_some(manager::TOO_NARROW)
    }
}

/// It also tells the solvers that share its watch which states are dead.
pub fn solve(problem: &Problem, plan: &Plan, watch: &Watch) -> Tried<Answer> {
    watch.check()?;
    objection(&problem.stage.game).map_or(Ok(()), decline)?;
    let no_circuit = |why| match watch.limit_met() {
        None => Abandoned::Declined(format!("it needs a circuit, and there is none: {why}")),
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
    let order = Order::new(&system.key_bits(&compiled), problem.stage.geometry);
    let circuit = Circuit::new(compiled, &system);
    let mut start = Children::traced();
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
    watch.note(|| {
        format!(
            "symbolic engine: diagrams over {bits}, with {nodes} nodes for the rules, from {ends}"
        )
    });
    // Under a limit on states or on moves, even a dead state makes a difference to the answer.
    let may_prune = watch.max_states == u64::MAX && plan.max_moves.is_none();
    if let Some((known, layout)) = watch.known().zip(circuit.layout()).filter(|_| may_prune) {
        let mask = order.key(|level| !facts.hopeful.has(level));
        known.dead.get_or_init(|| DeadBits { layout, mask });
    }

    let paid = system.has_costs.then(|| start.cost(0).into());
    Search::new(&rules, sets, facts, plan.max_moves, paid).run(&circuit, &order, &start.keys)
}
