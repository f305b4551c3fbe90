//! Reads a planning task off a game's circuit. The agent is the one lone entity that moves, and
//! the facts are the other bits of the key.

use std::ops::Range;

use gridwright_search::{Limit, Watch};

use super::cofactor::{Cone, conjuncts, input};
use super::set::{CAPACITY, Set};
use super::task::{Condition, Operator, State, Task};
use crate::compiled::System;
use crate::compiled::circuit::Netlist;
use crate::compiled::logic::{Lit, ZERO};

/// A move that has more cases than this at one place reads too much of the board.
const MOST_CASES: usize = 1000;

/// Why there is no task.
pub enum Refusal {
    Stopped(Limit),
    Declined(String),
}

impl From<Limit> for Refusal {
    fn from(limit: Limit) -> Self {
        Self::Stopped(limit)
    }
}

impl From<&str> for Refusal {
    fn from(why: &str) -> Self {
        Self::Declined(why.into())
    }
}

struct Translator {
    /// The bits of the key that hold the agent's place, counted from 1.
    digits: Range<usize>,
    operators: Vec<Operator>,
    cases_left: usize,
}

/// The task of winning from the state that has `key`.
pub async fn translate(system: &System, key: &[u32], watch: &Watch) -> Result<Task, Refusal> {
    let System { net, layout, moves, goal, .. } = system;
    let [(digits, places)] = &layout.places()[..] else {
        Err("the lone thing has too few places")?
    };
    let (places, facts) = (*places, layout.key_bits - digits.len());
    if places.max(facts) > CAPACITY {
        Err("the board is too large")?;
    }
    let mut translator =
        Translator { digits: digits.clone(), operators: Vec::new(), cases_left: 0 };
    let mut wires = vec![goal.won, goal.lost];
    for transition in moves {
        wires.push(transition.legal);
        wires.extend(transition.changes.iter().map(|&(_, wire)| wire));
    }
    let cone = Cone::new(net, &wires);
    if cone.has_loops() {
        Err("its rules have a loop")?;
    }
    let (mut goal, mut last_places, mut safe) = (None, Set::default(), Vec::new());
    for place in 0..places as u16 {
        let (net, wires) = cone.given(|bit| translator.digit(place, bit));
        if wires[0] != ZERO {
            let (condition, is_exact) = translator.condition(&net, wires[0]);
            if !is_exact {
                Err("its goal is more than a list of facts")?;
            } else if *goal.get_or_insert(condition) == condition {
                last_places.insert(place);
            }
        }
        safe.push((wires[1] != !ZERO).then(|| translator.condition(&net, !wires[1]).0));
        let mut rest = &wires[2..];
        for transition in moves {
            let own;
            (own, rest) = rest.split_at(1 + transition.changes.len());
            let (label, condition, flips) =
                (Some(transition.label), Condition::default(), Set::default());
            let blank = Operator { label, from: place, to: place, condition, flips };
            let bits = Vec::from_iter(transition.changes.iter().map(|&(bit, _)| bit));
            translator.cases_left = MOST_CASES;
            translator.split(&net, own, &bits, blank)?;
        }
        watch.report(0, 0, size_of_val(&translator.operators[..]))?;
        watch.pause().await;
    }
    let is_set = |bit: &usize| key[bit / 32] >> (bit % 32) & 1 == 1;
    let number = digits.clone().rfold(0u16, |number, bit| number << 1 | u16::from(is_set(&bit)));
    let start = State {
        facts: (0..layout.key_bits).filter(is_set).filter_map(|bit| translator.fact(bit)).collect(),
        place: number.checked_sub(1).ok_or("the lone thing is not on the board")?,
    };
    let mut operators = translator.operators;
    operators.retain(|it| {
        let is_safe = safe[usize::from(it.from)].is_some();
        let safe = safe.get(usize::from(it.to)).copied().flatten();
        is_safe
            && safe.is_some_and(|safe| (safe.absent & it.flips & it.condition.absent).is_empty())
    });
    let goal = goal.ok_or("no state is won")?;
    Ok(Task { places, facts, operators, start, goal, last_places })
}

impl Translator {
    /// The value of a bit of the key when the agent is at `place`, if that tells.
    fn digit(&self, place: u16, bit: usize) -> Option<bool> {
        self.digits.contains(&bit).then(|| (place + 1) >> (bit - self.digits.start) & 1 == 1)
    }

    fn fact(&self, bit: usize) -> Option<u16> {
        let skipped = if bit < self.digits.start { 0 } else { self.digits.len() };
        (!self.digits.contains(&bit)).then(|| (bit - skipped) as u16)
    }

    /// What `wire` plainly demands, and whether that is all.
    fn condition(&self, net: &Netlist, wire: Lit) -> (Condition, bool) {
        let (mut condition, mut is_exact) = (Condition::default(), true);
        for wire in conjuncts(net, wire) {
            match input(net, wire).and_then(|bit| self.fact(bit)) {
                Some(fact) => condition = condition.and(fact, !wire.is_negated()),
                None => is_exact = false,
            }
        }
        (condition, is_exact)
    }

    /// Adds the cases of `operator`. The first of `wires` says whether it is legal, and the others
    /// are the new values of `bits`.
    fn split(
        &mut self,
        net: &Netlist,
        wires: &[Lit],
        bits: &[usize],
        operator: Operator,
    ) -> Result<(), Refusal> {
        if wires[0] == ZERO {
            return Ok(());
        }
        self.cases_left = self.cases_left.checked_sub(1).ok_or("a move has too many cases")?;
        let is_kept = |bit, wire: Lit| input(net, wire) == Some(bit) && !wire.is_negated();
        let changes = bits.iter().copied().zip(wires[1..].iter().copied());
        let (bits, after): (Vec<_>, Vec<_>) =
            changes.filter(|&(bit, wire)| !is_kept(bit, wire)).unzip();
        let wires = [&wires[..1], &after].concat();
        let cone = Cone::new(net, &wires);
        let named = operator.condition.present | operator.condition.absent;
        let open = |bit| self.fact(bit).filter(|&fact| !named.has(fact)).map(|fact| (bit, fact));
        let Some((bit, fact)) = cone.inputs().chain(bits.iter().copied()).find_map(open) else {
            self.add(operator, bits.into_iter().zip(after));
            return Ok(());
        };
        let mut starts = [0; 2];
        for value in [false, true] {
            starts[usize::from(value)] = self.operators.len();
            let (net, wires) = cone.given(|other| (other == bit).then_some(value));
            let condition = operator.condition.and(fact, value);
            self.split(&net, &wires, &bits, Operator { condition, ..operator })?;
        }
        self.merge(starts, fact);
        Ok(())
    }

    /// Adds an operator whose `changes` are all constant, unless it removes the agent.
    fn add(&mut self, mut operator: Operator, changes: impl Iterator<Item = (usize, Lit)>) {
        let mut number = operator.from + 1;
        for (bit, wire) in changes {
            let value = wire != ZERO;
            match self.fact(bit) {
                Some(fact) if value != operator.condition.present.has(fact) => {
                    operator.flips.insert(fact)
                }
                Some(_) => {}
                None if self.digit(operator.from, bit) == Some(value) => {}
                None => number ^= 1 << (bit - self.digits.start),
            }
        }
        self.operators.extend(number.checked_sub(1).map(|to| Operator { to, ..operator }));
    }

    /// Joins the operators that do the same without `fact`, from `first` on, as with it, from `second` on.
    fn merge(&mut self, [first, second]: [usize; 2], fact: u16) {
        let general = |it: &Operator| Operator { condition: it.condition.ignoring(fact), ..*it };
        for operator in self.operators.split_off(second) {
            let is_twin =
                |it: &&mut Operator| !it.flips.has(fact) && general(it) == general(&operator);
            match self.operators[first..second].iter_mut().find(is_twin) {
                Some(twin) => *twin = general(&operator),
                None => self.operators.push(operator),
            }
        }
    }
}
