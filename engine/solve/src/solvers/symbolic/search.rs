//! Takes a meeting to the answer that the other engines give.

use gridwright_search::{Answer, Children, Ending, Space, Way, Worked};

use super::facts::Facts;
use super::meeting::Meeting;
use super::order::Order;
use super::relation::{Heading, Relation};
use super::rules::Rules;
use super::sets::Sets;
use super::side::{Price, Side};
use super::{Abandoned, Tried, decline};

pub struct Search<'a> {
    rules: &'a Rules,
    sets: Sets<'a>,
    facts: Facts,
    max_moves: Option<u64>,
    meeting: Meeting,
    /// What the setup costs, in a game that has costs.
    paid: Option<u64>,
    /// No solution has fewer moves.
    proven: u64,
}

impl<'a> Search<'a> {
    pub fn new(
        rules: &'a Rules,
        sets: Sets<'a>,
        facts: Facts,
        max_moves: Option<u32>,
        paid: Option<u64>,
    ) -> Self {
        let meeting = Meeting::new(rules, &facts);
        Self { rules, sets, facts, max_moves: max_moves.map(u64::from), meeting, paid, proven: 0 }
    }

    /// `circuit` has the moves of single states, and `start` is the key of the first.
    pub fn run(mut self, circuit: &dyn Space, order: &Order, start: &[u32]) -> Tried<Answer> {
        let found = self.find_price().and_then(|price| match price {
            Some(price) => {
                let best = Some(self.first_way(price, circuit, order, start)?);
                Ok(Answer {
                    best,
                    cost: self.paid.map(|paid| paid + price.cost),
                    ..Answer::empty(Ending::Solved)
                })
            }
            None => self.tell_why_none().map(Answer::empty),
        });
        let answer = found.or_else(|halt| match halt {
            Abandoned::Stopped(limit) => Ok(Answer::empty(Ending::Stopped(limit))),
            halt => Err(halt),
        })?;
        let states = self.meeting.states().min(self.sets.watch.max_states);
        Ok(Answer { states, depth: self.proven.try_into().unwrap_or(u32::MAX), ..answer })
    }

    /// That of the best solution within the bound on moves, if there is one.
    fn find_price(&mut self) -> Tried<Option<Price>> {
        let bound = self.max_moves.unwrap_or(u64::MAX);
        let is_uniform = self.meeting.is_uniform;
        while let Some(heading) =
            self.meeting.next(self.facts.may_fault || self.meeting.forward.max_moves.is_some())
        {
            self.proven = self.meeting.fewest_moves();
            let least_cost = self.paid.map(|paid| paid + self.meeting.least_cost());
            self.sets.watch.prove(least_cost.unwrap_or(self.proven));
            if is_uniform && self.proven > bound {
                return Ok(None);
            }
            self.pause(self.meeting.states())?;
            if heading == Heading::Forward {
                self.rule_out(self.rules.bad_move, &self.meeting.forward)?;
            }
            self.meeting.advance(heading, &self.sets)?;
            self.rule_out(self.rules.bad_state, &self.meeting.forward)?;
        }
        match self.meeting.best {
            Some(best) if best.moves > bound && !is_uniform => {
                self.meeting = Meeting::new(self.rules, &self.facts);
                self.meeting.forward.max_moves = Some(bound);
                self.find_price()
            }
            best => Ok(best.filter(|best| best.moves <= bound)),
        }
    }

    fn pause(&self, states: u64) -> Worked {
        self.sets.tidy()?;
        self.sets.watch.report(self.proven as u32, states, 0)
    }

    /// Declines if some state of the newest layer of `side` has that `fault`.
    fn rule_out(&self, fault: Relation, side: &Side) -> Tried {
        match side.waiting().filter(|_| self.facts.may_fault) {
            Some((_, layer)) if !self.sets.filter(layer, fault)?.is_empty() => {
                decline("the rules may fault; the other engines tell where")
            }
            _ => Ok(()),
        }
    }

    /// A plain search from the start shows whether some state at the bound on moves is still in
    /// play, and that none before it faults.
    fn tell_why_none(&mut self) -> Tried<Ending> {
        if self.max_moves.is_none() && !self.facts.may_fault {
            return Ok(Ending::Unsolvable);
        }
        let (moves, Facts { start, possible, .. }) =
            (vec![(0, self.rules.all_moves())], &self.facts);
        let mut side = Side::new(Heading::Forward, moves, start, possible);
        while side.horizon().is_some() {
            self.pause(side.states)?;
            self.rule_out(self.rules.bad_move, &side)?;
            side.advance(&self.sets)?;
            self.rule_out(self.rules.bad_state, &side)?;
            if side.waiting().is_some_and(|(price, _)| Some(price.moves) == self.max_moves) {
                return Ok(Ending::NoneWithinMoves);
            }
        }
        Ok(Ending::Unsolvable)
    }

    /// From the start, it takes the first move that stays on a solution of the `best` price.
    fn first_way(
        &mut self,
        best: Price,
        circuit: &dyn Space,
        order: &Order,
        start: &[u32],
    ) -> Worked<Way> {
        self.meeting.trace_back(self.rules, &self.sets)?;
        let mut worker = circuit.worker(self.sets.watch);
        let (mut way, mut key, mut paid) = (Way::default(), start.to_vec(), Price::default());
        while paid != best {
            let mut children = Children::traced();
            worker.expand(&key, &mut children)?;
            let price = |child| paid + Price::of_move(children.cost(child));
            let (child, next) = (children.keys.chunks(key.len()).enumerate())
                .find(|&(child, key)| self.meeting.is_on_course(&order.state(key), price(child)))
                .unwrap_or_else(|| unreachable!("a state on a best solution has a move along one"));
            way.moves.push(children.vias[child].label);
            (key, paid) = (next.to_vec(), price(child));
        }
        Ok(way)
    }
}
