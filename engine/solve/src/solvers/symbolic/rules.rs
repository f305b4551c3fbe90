//! A transition system as relations between sets of states.

use std::collections::BTreeMap;

use gridwright_search::Watch;
use oxidd::{BooleanFunction, Function};

use super::formulas::{DIGITS, Formula, Formulas, relation};
use super::order::Order;
use super::relation::{Level, Relation, Relations};
use super::wires::Wires;
use super::{Tried, decline};
use crate::compiled::circuit::{System, Transition};
use crate::compiled::logic::{Lit, ZERO};

/// Moves are joined into one relation while it has at most so many nodes.
const JOINED_NODES: usize = 50_000;
const MAX_COSTS: usize = 256;

pub struct Rules {
    /// By cost.
    pub moves: Vec<(u32, Vec<Relation>)>,
    pub won: Relation,
    /// Not lost.
    pub alive: Relation,
    /// Where the goal faults, and where a move does.
    pub bad_state: Relation,
    pub bad_move: Relation,
    /// For each plane whose population no move changes, that it is that of the start.
    pub populations: Vec<Relation>,
}

/// Some moves, with the levels that they may change.
#[derive(Clone)]
struct Moves {
    formula: Formula,
    changed: Vec<Level>,
}

struct Builder<'a, 'w> {
    formulas: &'a Formulas<'w>,
    system: &'a System,
    order: &'a Order,
    wires: Wires<'a, 'w>,
}

impl Rules {
    /// `start` has the levels of the bits that are set at first.
    pub fn new(
        system: &System,
        order: &Order,
        start: &[Level],
        watch: &Watch,
    ) -> Tried<(Self, Relations)> {
        let formulas = &Formulas::new(order.len(), watch)?;
        let inputs = order.levels.iter().map(|&level| formulas.before(level));
        let built = inputs.collect::<Tried<_>>().and_then(|inputs| {
            let wires = Wires::new(formulas, &system.net, inputs);
            Builder { formulas, system, order, wires }.build(start)
        });
        built.map_err(|halt| formulas.explain(halt))
    }

    pub fn all_moves(&self) -> Vec<Relation> {
        self.moves.iter().flat_map(|(_, relations)| relations).copied().collect()
    }
}

/// A number whose last wire is its sign.
fn digits(wires: &Wires, number: &[Lit]) -> Tried<Vec<Formula>> {
    (0..DIGITS)
        .map(|place| wires.get(*number.get(place).or(number.last()).unwrap_or(&ZERO)))
        .collect()
}

impl Builder<'_, '_> {
    fn build(mut self, start: &[Level]) -> Tried<(Rules, Relations)> {
        let (formulas, goal) = (self.formulas, &self.system.goal);
        self.wires.work_out(&Vec::from_iter(goal.all()))?;
        let (won, fault) = (self.wires.get(goal.won)?, self.wires.get(goal.fault)?);
        let alive = formulas.or(&self.wires.get(!goal.lost)?, &fault)?;
        let playing = formulas.and(&alive, &won.not()?)?;
        let bad_state = formulas.or(&fault, &self.wins_with_estimate(&self.wires)?)?;
        let estimate = digits(&self.wires, &goal.estimate)?;

        let mut relations = Relations::new();
        let moves = self.moves(&mut relations)?;
        let mut bad_move = formulas.constant(false);
        for transition in &self.system.moves {
            bad_move = formulas.or(&bad_move, &self.fault_of(transition, &estimate)?)?;
        }
        let bad_move = formulas.and(&playing, &bad_move)?;

        let mut populations = Vec::new();
        for plane in &self.order.planes {
            if moves.iter().flat_map(|it| &it.1).all(|&it| relations.conserves(it, plane)) {
                let count = plane.iter().filter(|level| start.contains(level)).count();
                populations.push(relation(&formulas.exactly(plane, count)?, &[], &mut relations));
            }
        }
        let condition = |formula| relation(formula, &[], &mut relations);
        let [won, alive, bad_state, bad_move] =
            [&won, &alive, &bad_state, &bad_move].map(condition);
        Ok((Rules { moves, won, alive, bad_state, bad_move, populations }, relations))
    }

    fn moves(&mut self, relations: &mut Relations) -> Tried<Vec<(u32, Vec<Relation>)>> {
        let mut by_cost = BTreeMap::<u32, Vec<Moves>>::new();
        for transition in &self.system.moves {
            for (cost, moves) in self.by_cost(transition)? {
                by_cost.entry(cost).or_default().push(moves);
            }
            check_costs(by_cost.len())?;
        }
        let mut moves = Vec::new();
        for (cost, each) in by_cost {
            let convert = |it: &Moves| relation(&it.formula, &it.changed, relations);
            moves.push((cost, self.join(&each)?.iter().map(convert).collect()));
        }
        Ok(moves)
    }

    /// The states in which it is legal, parted by what it costs there.
    fn by_cost(&mut self, transition: &Transition) -> Tried<Vec<(u32, Moves)>> {
        self.wires.work_out(&Vec::from_iter(transition.outputs()))?;
        let Self { formulas, wires, order, .. } = self;
        let mut changes =
            Vec::from_iter(transition.changes.iter().map(|&(bit, wire)| (order.levels[bit], wire)));
        changes.sort_unstable();
        let mut formula =
            formulas.and(&wires.get(transition.legal)?, &wires.get(!transition.fault)?)?;
        for &(level, wire) in changes.iter().rev() {
            formula = formulas.and(&formula, &formulas.becomes(level, &wires.get(wire)?)?)?;
        }
        let mut parts = vec![(0, formula)];
        for (place, &digit) in (0..u32::BITS).zip(&transition.cost) {
            for (cost, part) in std::mem::take(&mut parts) {
                parts.push((cost, formulas.and(&part, &wires.get(!digit)?)?));
                parts.push((cost | 1 << place, formulas.and(&part, &wires.get(digit)?)?));
            }
            parts.retain(|(_, part)| part.satisfiable());
            check_costs(parts.len())?;
        }
        let changed = Vec::from_iter(changes.into_iter().map(|(level, _)| level));
        let moves = |formula| Moves { formula, changed: changed.clone() };
        Ok(parts.into_iter().map(|(cost, formula)| (cost, moves(formula))).collect())
    }

    /// The states in which it faults, or in which the `estimate`, if there is one, falls by more
    /// than it costs or not to 0 on a win.
    fn fault_of(&mut self, transition: &Transition, estimate: &[Formula]) -> Tried<Formula> {
        let (formulas, System { net, goal, has_costs, .. }) = (self.formulas, self.system);
        if goal.estimate.is_empty() {
            self.wires.work_out(&[transition.fault])?;
            return self.wires.get(transition.fault);
        }
        self.wires.work_out(&Vec::from_iter(transition.outputs()))?;
        let mut inputs = self.wires.inputs.clone();
        for &(bit, wire) in &transition.changes {
            inputs[bit] = self.wires.get(wire)?;
        }
        let mut later = Wires::new(formulas, net, inputs);
        later.work_out(&Vec::from_iter(goal.all()))?;
        let paid = if *has_costs { &transition.cost[..] } else { &[!ZERO] };
        let cost = digits(&self.wires, &[paid, &[ZERO]].concat())?;
        let falls = formulas.exceeds([estimate, &digits(&later, &goal.estimate)?, &cost])?;
        let falls = formulas.and(&falls, &later.get(!goal.lost)?)?;
        let is_wrong = formulas.or(&falls, &self.wins_with_estimate(&later)?)?;
        let breach = formulas.and(&is_wrong, &self.wires.get(transition.legal)?)?;
        formulas.or(&breach, &self.wires.get(transition.fault)?)
    }

    /// That a state is won, and has an estimate other than 0.
    fn wins_with_estimate(&self, wires: &Wires) -> Tried<Formula> {
        let (formulas, goal) = (self.formulas, &self.system.goal);
        let add = |any, &digit| formulas.or(&any, &wires.get(digit)?);
        formulas.and(
            &goal.estimate.iter().try_fold(formulas.constant(false), add)?,
            &wires.get(goal.won)?,
        )
    }

    /// As few relations as stay small.
    fn join(&self, all: &[Moves]) -> Tried<Vec<Moves>> {
        if all.len() < 2 {
            return Ok(all.to_vec());
        }
        let (first, second) = all.split_at(all.len() / 2);
        let halves = [self.join(first)?, self.join(second)?].concat();
        let is_small = |it: &Moves| it.formula.node_count() <= JOINED_NODES;
        let [a, b] = &halves[..] else { return Ok(halves) };
        if !is_small(a) || !is_small(b) {
            return Ok(halves);
        }
        let mut changed = [&a.changed[..], &b.changed].concat();
        changed.sort_unstable();
        changed.dedup();
        let formula = self.formulas.or(&self.widened(a, &changed)?, &self.widened(b, &changed)?)?;
        let both = Moves { formula, changed };
        Ok(if is_small(&both) { vec![both] } else { halves })
    }

    /// Spells out that the others of those `levels` keep their values.
    fn widened(&self, moves: &Moves, levels: &[Level]) -> Tried<Formula> {
        let (formulas, mut kept) = (self.formulas, self.formulas.constant(true));
        for &level in levels.iter().rev().filter(|it| moves.changed.binary_search(it).is_err()) {
            kept = formulas.and(&formulas.becomes(level, &formulas.before(level)?)?, &kept)?;
        }
        formulas.and(&kept, &moves.formula)
    }
}

/// Each cost takes its own relations, and its own layers.
fn check_costs(costs: usize) -> Tried {
    if costs > MAX_COSTS { decline("its moves have too many different costs") } else { Ok(()) }
}
