//! Bounds on sums. A short sum of flags has a clause for each subset that decides it. Any other is a
//! tree with a flag for each bound at each node: the totalizer of Bailleux and Boufkhad (2003).

use super::Cnf;
use super::numbers::{Form, Num};
use crate::compiled::logic::{Lit, ONE, ZERO};

/// So many clauses cost less than the flags of a tree.
const MOST_SUBSETS: usize = 150;
const MOST_FLAGS: usize = 32;

fn subsets(of: usize, size: usize) -> usize {
    (0..size.min(of - size)).fold(1, |ways, taken| ways.saturating_mul(of - taken) / (taken + 1))
}

impl Cnf<'_> {
    /// The bound is above the least that the sum can be, and not above the most.
    pub(super) fn sum_at_least(&mut self, a: Num, b: Num, bound: i64) -> Lit {
        let mut flags = Vec::new();
        if self.list_flags(a, &mut flags) && self.list_flags(b, &mut flags) {
            let (enough, too_many) = (bound as usize, flags.len() + 1 - bound as usize);
            if enough == 1 {
                return self.any(flags);
            } else if too_many == 1 {
                return self.all(flags);
            } else if subsets(flags.len(), enough) + subsets(flags.len(), too_many) <= MOST_SUBSETS
            {
                let gate = self.variable();
                let negated = Vec::from_iter(flags.iter().map(|&flag| !flag));
                self.define_subsets(&mut vec![gate], &negated, enough);
                self.define_subsets(&mut vec![!gate], &flags, too_many);
                return gate;
            }
        }
        self.tree_at_least(a, b, bound)
    }

    /// False unless `number` is a short sum of flags.
    fn list_flags(&self, number: Num, flags: &mut Vec<Lit>) -> bool {
        match (number, self.form(number)) {
            (Num::Flag(flag), _) if flags.len() < MOST_FLAGS => {
                flags.push(flag);
                true
            }
            (_, Some(&Form::Sum(a, b))) => self.list_flags(a, flags) && self.list_flags(b, flags),
            _ => false,
        }
    }

    /// Adds `clause` with each choice of so many `more` of `flags`.
    fn define_subsets(&mut self, clause: &mut Vec<Lit>, flags: &[Lit], more: usize) {
        if more == 0 {
            return self.define(clause[0], clause.iter().copied());
        }
        for first in 0..=flags.len() - more {
            clause.push(flags[first]);
            self.define_subsets(clause, &flags[first + 1..], more - 1);
            clause.pop();
        }
    }

    fn tree_at_least(&mut self, a: Num, b: Num, bound: i64) -> Lit {
        let (values, (min, max)) = (self.values(a), self.range(b));
        // Below these values of `a` the sum cannot reach the bound, and from the last on it does.
        let first = values.partition_point(|&value| value + max < bound);
        let end = values.len().min(values.partition_point(|&value| value + min < bound) + 1);
        let mut parts = |&value: &i64| (self.at_least(a, value), self.at_least(b, bound - value));
        let pairs = Vec::from_iter(values[first..end].iter().map(&mut parts));
        self.goes_on(pairs.len());
        match pairs[..] {
            [] => return ZERO,
            [(a, b)] => return self.and(a, b),
            _ if pairs.contains(&(ONE, ONE)) => return ONE,
            _ if pairs.iter().all(|&(a, b)| a == ZERO || b == ZERO) => return ZERO,
            _ => {}
        }
        let (gate, mut b_before) = (self.variable(), ZERO);
        for (a, b) in pairs {
            self.define(gate, [!a, !b, gate]);
            self.define(gate, [a, b_before, !gate]);
            b_before = b;
        }
        self.define(gate, [b_before, !gate]);
        gate
    }
}
