//! A transition system as relations between sets of states.

use std::collections::BTreeMap;

use gridwright_search::{Limit, Watch};
use oxidd::{BooleanFunction, Function};

use super::formulas::{DIGITS, Formula, Formulas, MAX_NODES, Wires, relation};
use super::order::Order;
use super::relation::{Level, Relation, Relations};
use super::{Halt, Tried, decline};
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
    /// For each plane, that it has as many bits set as at the start. These are only guesses.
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
        let formulas = Formulas::new(order.len(), watch)?;
        Self::from_formulas(&formulas, system, order, start).map_err(|halt| match halt {
            Halt::TooLarge if formulas.capacity < MAX_NODES => Limit::Memory.into(),
            halt => halt,
        })
    }

    fn from_formulas(
        formulas: &Formulas,
        system: &System,
        order: &Order,
        start: &[Level],
    ) -> Tried<(Self, Relations)> {
        let inputs = order.levels.iter().map(|&level| formulas.before(level));
        let wires = Wires::new(formulas, &system.net, inputs.collect::<Tried<_>>()?);
        let mut builder = Builder { formulas, system, order, wires };
        let goal = &system.goal;
        builder.wires.work_out(&Vec::from_iter(goal.all()))?;
        let get = |wire| builder.wires.get(wire);
        let (won, lost, mut bad_state) = (get(goal.won)?, get(goal.lost)?, get(goal.fault)?);
        let alive = lost.imp(&bad_state)?;
        let estimate =
            (goal.scored != ZERO).then(|| digits(&builder.wires, &goal.score)).transpose()?;
        if estimate.is_some() {
            bad_state = bad_state.or(&wins_with_estimate(&builder.wires, system)?)?;
        }

        let (mut by_cost, mut bad_move) =
            (BTreeMap::<u32, Vec<Moves>>::new(), formulas.constant(false));
        for transition in &system.moves {
            builder.wires.work_out(&Vec::from_iter(transition.outputs()))?;
            bad_move = bad_move.or(&builder.wires.get(transition.fault)?)?;
            if let Some(estimate) = &estimate {
                bad_move = bad_move.or(&builder.breach(transition, estimate)?)?;
            }
            for (cost, moves) in builder.by_cost(transition)? {
                by_cost.entry(cost).or_default().push(moves);
            }
            if by_cost.len() > MAX_COSTS {
                return decline("its moves have too many different costs");
            }
        }
        let bad_move = won.or(&lost)?.imp_strict(&bad_move)?;

        let mut relations = Relations::new();
        let mut moves = Vec::new();
        for (cost, each) in by_cost {
            let joined = builder.join(&each)?;
            let convert = |it: &Moves| relation(&it.formula, &it.changed, &mut relations);
            moves.push((cost, joined.iter().map(convert).collect()));
        }
        let mut condition = |formula: &Formula| relation(formula, &[], &mut relations);
        let mut populations = Vec::new();
        for plane in &order.planes {
            let count = plane.iter().filter(|level| start.contains(level)).count();
            populations.push(condition(&formulas.exactly(plane, count)?));
        }
        let [won, alive, bad_state, bad_move] =
            [&won, &alive, &bad_state, &bad_move].map(condition);
        Ok((Self { moves, won, alive, bad_state, bad_move, populations }, relations))
    }

    pub fn all_moves(&self) -> Vec<Relation> {
        self.moves.iter().flat_map(|(_, relations)| relations).copied().collect()
    }
}

/// A number whose last wire is its sign.
fn digits(wires: &Wires, number: &[Lit]) -> Tried<Vec<Formula>> {
    (0..DIGITS).map(|place| wires.get(number[place.min(number.len() - 1)])).collect()
}

/// That a state is won, and its estimate is not 0.
fn wins_with_estimate(wires: &Wires, System { goal, .. }: &System) -> Tried<Formula> {
    let mut is_other = wires.get(ZERO)?;
    for &digit in &goal.score {
        is_other = is_other.or(&wires.get(digit)?)?;
    }
    Ok(is_other.and(&wires.get(goal.won)?)?)
}

impl Builder<'_, '_> {
    /// The states in which it is legal, parted by what it costs there.
    fn by_cost(&self, transition: &Transition) -> Tried<Vec<(u32, Moves)>> {
        let mut changes = Vec::from_iter(
            transition.changes.iter().map(|&(bit, wire)| (self.order.levels[bit], wire)),
        );
        changes.sort_unstable();
        let mut formula =
            self.wires.get(transition.legal)?.and(&self.wires.get(!transition.fault)?)?;
        for &(level, wire) in changes.iter().rev() {
            formula = formula.and(&self.formulas.after(level)?.equiv(&self.wires.get(wire)?)?)?;
            self.formulas.pause()?;
        }
        let mut parts = vec![(0, formula)];
        for (place, &digit) in transition.cost.iter().enumerate().filter(|(_, it)| **it != ZERO) {
            let digit = self.wires.get(digit)?;
            for (cost, part) in std::mem::take(&mut parts).into_iter().take(MAX_COSTS + 1) {
                parts.push((cost, digit.imp_strict(&part)?));
                parts.push((cost | 1u32.unbounded_shl(place as u32), digit.and(&part)?));
            }
            parts.retain(|(_, part)| part.satisfiable());
            self.formulas.pause()?;
        }
        let changed = Vec::from_iter(changes.into_iter().map(|(level, _)| level));
        let moves = |formula| Moves { formula, changed: changed.clone() };
        Ok(parts.into_iter().map(|(cost, formula)| (cost, moves(formula))).collect())
    }

    /// The states in which the `estimate` falls by more than the move costs, or not to 0 on a win.
    fn breach(&self, transition: &Transition, estimate: &[Formula]) -> Tried<Formula> {
        let (mut inputs, goal) = (self.wires.inputs.clone(), &self.system.goal);
        for &(bit, wire) in &transition.changes {
            inputs[bit] = self.wires.get(wire)?;
        }
        let mut later = Wires::new(self.formulas, &self.system.net, inputs);
        later.work_out(&Vec::from_iter(goal.all()))?;
        let paid = if self.system.has_costs { &transition.cost[..] } else { &[!ZERO] };
        let cost = digits(&self.wires, &[paid, &[ZERO]].concat())?;
        let falls = self.formulas.exceeds([estimate, &digits(&later, &goal.score)?, &cost])?;
        let is_wrong =
            falls.and(&later.get(goal.scored)?)?.or(&wins_with_estimate(&later, self.system)?)?;
        Ok(is_wrong.and(&self.wires.get(transition.legal)?)?)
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
        let formula = self.widened(a, &changed)?.or(&self.widened(b, &changed)?)?;
        let both = Moves { formula, changed };
        self.formulas.pause()?;
        Ok(if is_small(&both) { vec![both] } else { halves })
    }

    /// Spells out that the others of those `levels` keep their values.
    fn widened(&self, moves: &Moves, levels: &[Level]) -> Tried<Formula> {
        let mut kept = self.formulas.constant(true);
        for &level in levels.iter().rev().filter(|it| moves.changed.binary_search(it).is_err()) {
            kept = kept.and(&self.formulas.before(level)?.equiv(&self.formulas.after(level)?)?)?;
        }
        Ok(kept.and(&moves.formula)?)
    }
}
