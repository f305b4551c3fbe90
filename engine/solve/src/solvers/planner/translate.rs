//! Reads a planning task off a game's circuit. The facts are the bits of the key, but for those
//! that say where the agent is.

use gridwright_search::Watch;

use super::cofactor::{Cone, conjuncts, input};
use super::flatten::{Flat, Move};
use super::set::{CAPACITY, Set};
use super::task::{Condition, Operator, Refusal, State, Task};
use crate::compiled::circuit::Netlist;
use crate::compiled::logic::{Lit, ZERO};

/// Moves whose cases at one place take more gates than this read too much of the board.
const MOST_GATES: usize = 300_000;

struct Translator<'a> {
    codes: &'a [Vec<usize>],
    /// By bit of the key.
    facts: Vec<Option<u16>>,
    operators: Vec<Operator>,
    gates_left: usize,
}

/// The task of winning from the state whose key has the bits of `start`.
pub async fn translate(flat: &Flat, start: &[bool], watch: &Watch) -> Result<Task, Refusal> {
    let Flat { net, won, lost, moves, codes, spreads } = flat;
    let mut translator = Translator::new(codes, start.len())?;
    let mut wires = [&[*won, *lost], &spreads[..]].concat();
    wires.extend(moves.iter().flat_map(|it| &it.wires));
    let cone = Cone::new(net, &wires);
    let (mut goal, mut last_places, mut safe) = (None, Set::default(), Vec::new());
    for place in 0..codes.len() as u16 {
        let (net, wires) = cone.given(|bit| translator.agent_bit(place, bit));
        if wires[0] != ZERO {
            let condition =
                translator.goal(&net, wires[0]).ok_or("its goal is no list of facts")?;
            if *goal.get_or_insert(condition) == condition {
                last_places.insert(place);
            }
        }
        safe.push((wires[1] != !ZERO).then(|| translator.condition(&net, !wires[1]).0));
        let blank = Operator { from: place, to: place, ..Operator::default() };
        let (spreads, mut rest) = wires[2..].split_at(spreads.len());
        translator.gates_left = MOST_GATES;
        for (to, &spread) in (0..).zip(spreads) {
            translator.split(&net, &[spread], &[], Operator { to, ..blank })?;
        }
        for Move { label, wires, bits } in moves {
            let own;
            (own, rest) = rest.split_at(wires.len());
            translator.split(&net, own, bits, Operator { label: Some(*label), ..blank })?;
        }
        watch.report(0, 0, size_of_val(&translator.operators[..]))?;
        watch.pause().await;
    }
    let set = (0..start.len()).filter(|&bit| start[bit]);
    let code = Vec::from_iter(set.clone().filter(|&bit| translator.facts[bit].is_none()));
    let start = State {
        facts: set.filter_map(|bit| translator.facts[bit]).collect(),
        place: translator.place(&code).ok_or("there is not one agent on the board")?,
    };
    let Translator { facts, mut operators, .. } = translator;
    operators.retain(|it| match [it.from, it.to].map(|place| safe[usize::from(place)]) {
        [Some(_), Some(safe)] => (safe.absent & it.flips & it.condition.absent).is_empty(),
        _ => false,
    });
    let (facts, goal) = (facts.iter().flatten().count(), goal.ok_or("no state is won")?);
    Ok(Task { places: codes.len(), facts, operators, start, goal, last_places })
}

impl<'a> Translator<'a> {
    fn new(codes: &'a [Vec<usize>], key_bits: usize) -> Result<Self, Refusal> {
        let mut facts = vec![Some(0); key_bits];
        codes.iter().flatten().for_each(|&bit| facts[bit] = None);
        if codes.len().max(facts.iter().flatten().count()) > CAPACITY {
            Err("the board is too large")?;
        }
        facts.iter_mut().flatten().zip(0..).for_each(|(fact, number)| *fact = number);
        Ok(Self { codes, facts, operators: Vec::new(), gates_left: 0 })
    }

    /// The value of an input when the agent is at `place`, unless it is a fact.
    fn agent_bit(&self, place: u16, bit: usize) -> Option<bool> {
        match self.facts.get(bit) {
            Some(Some(_)) => None,
            Some(None) => Some(self.codes[usize::from(place)].contains(&bit)),
            None => Some(bit == self.facts.len() + usize::from(place)),
        }
    }

    fn place(&self, code: &[usize]) -> Option<u16> {
        Some(self.codes.iter().position(|it| it == code && !it.is_empty())? as u16)
    }

    /// A condition under which `won` holds. For a count, that is all of its facts or none.
    fn goal(&self, net: &Netlist, won: Lit) -> Option<Condition> {
        if let (condition, true) = self.condition(net, won) {
            return Some(condition);
        }
        let cone = Cone::new(net, std::slice::from_ref(&won));
        let value = [true, false].into_iter().find(|&it| cone.given(|_| Some(it)).1 == [!ZERO])?;
        let facts = cone.inputs().filter_map(|bit| self.facts[bit]);
        Some(facts.fold(Condition::default(), |all, fact| all.and(fact, value)))
    }

    /// What `wire` plainly demands, and whether that is all.
    fn condition(&self, net: &Netlist, wire: Lit) -> (Condition, bool) {
        let (mut condition, mut is_exact) = (Condition::default(), true);
        for wire in conjuncts(net, wire) {
            match input(net, wire).and_then(|bit| self.facts[bit]) {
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
        self.gates_left = self
            .gates_left
            .checked_sub(net.nodes.len() + wires.len())
            .ok_or("a move has too many cases")?;
        let is_kept = |bit, wire: Lit| input(net, wire) == Some(bit) && !wire.is_negated();
        let changes = bits.iter().copied().zip(wires[1..].iter().copied());
        let (bits, after): (Vec<_>, Vec<_>) =
            changes.filter(|&(bit, wire)| !is_kept(bit, wire)).unzip();
        let wires = [&wires[..1], &after].concat();
        let cone = Cone::new(net, &wires);
        let named = operator.condition.present | operator.condition.absent;
        let open =
            |bit: usize| self.facts[bit].filter(|&fact| !named.has(fact)).map(|fact| (bit, fact));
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
        let mut code = self.codes[usize::from(operator.from)].clone();
        for (bit, wire) in changes {
            let value = wire != ZERO;
            match self.facts[bit] {
                Some(fact) if value == operator.condition.present.has(fact) => {}
                Some(fact) => operator.flips.insert(fact),
                None => {
                    code.retain(|&it| it != bit);
                    code.extend(value.then_some(bit));
                }
            }
        }
        code.sort_unstable();
        let to = if operator.label.is_some() { self.place(&code) } else { Some(operator.to) };
        self.operators.extend(to.map(|to| Operator { to, ..operator }));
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
