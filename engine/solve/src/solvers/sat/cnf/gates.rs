//! Flags, in Tseitin's encoding.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Cnf;
use crate::compiled::logic::{Lit, ONE, ZERO};

type Operands = SmallVec<[Lit; 4]>;

/// The gates so far, by their operands.
#[derive(Default)]
pub(super) struct Shared {
    ands: HashMap<Operands, Lit>,
    switches: HashMap<Operands, Lit>,
}

impl Cnf<'_> {
    pub fn all(&mut self, flags: impl IntoIterator<Item = Lit>) -> Lit {
        let mut flags = Operands::from_iter(flags.into_iter().filter(|&it| it != ONE));
        flags.sort_unstable();
        flags.dedup();
        match flags[..] {
            [] => return ONE,
            [only] | [only @ ZERO, ..] => return only,
            _ if flags.windows(2).any(|pair| pair[0] == !pair[1]) => return ZERO,
            _ => {}
        }
        if let Some(&known) = self.gates.ands.get(&flags) {
            return known;
        }
        let gate = self.variable();
        flags.iter().for_each(|&flag| self.define(gate, [!gate, flag]));
        self.define(gate, flags.iter().map(|&flag| !flag).chain([gate]));
        self.gates.ands.insert(flags, gate);
        gate
    }

    pub fn any(&mut self, flags: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(flags.into_iter().map(|flag| !flag))
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        match a.min(b) {
            ZERO => ZERO,
            ONE => a.max(b),
            _ => self.all([a, b]),
        }
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        self.select(a.min(b), !a.max(b), a.max(b))
    }

    pub fn select(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        match (then.constant(), otherwise.constant()) {
            _ if condition == ONE || then == otherwise => then,
            _ if condition == ZERO => otherwise,
            (Some(true), _) => self.or(condition, otherwise),
            (Some(false), _) => self.and(!condition, otherwise),
            (_, Some(true)) => self.or(!condition, then),
            (_, Some(false)) => self.and(condition, then),
            _ => self.switch(&[(condition, then), (!condition, otherwise)]),
        }
    }

    /// The flag whose guard holds. Exactly one guard does.
    pub fn switch(&mut self, arms: &[(Lit, Lit)]) -> Lit {
        let arms = || arms.iter().copied().filter(|&(guard, _)| guard != ZERO);
        let Some((_, first)) = arms().next() else { return ZERO };
        if arms().all(|(_, flag)| flag == first) {
            return first;
        }
        for usual in [ZERO, ONE] {
            if let [(guard, flag)] = Vec::from_iter(arms().filter(|it| it.1 != usual).take(2))[..] {
                return self.select(guard, flag, usual);
            }
        }
        let key = Operands::from_iter(arms().flat_map(|(guard, flag)| [guard, flag]));
        if let Some(&known) = self.gates.switches.get(&key) {
            return known;
        }
        let gate = self.variable();
        for (gate, is_negated) in [(gate, false), (!gate, true)] {
            let arms = || arms().map(|(guard, flag)| (guard, flag.negated_if(is_negated)));
            arms().for_each(|(guard, flag)| self.define(gate, [!guard, !flag, gate]));
            // This one is implied, and propagates before the guard is known.
            let reasons = arms().map(|(guard, flag)| if flag == ONE { guard } else { flag });
            self.define(gate, reasons.chain([!gate]));
        }
        self.gates.switches.insert(key, gate);
        gate
    }

    /// For each flag, whether it is the first that holds; and whether none does.
    pub fn firsts(&mut self, flags: impl IntoIterator<Item = Lit>) -> (Vec<Lit>, Lit) {
        let mut none = ONE;
        let mut first = |flag: Lit| {
            let first = self.and(none, flag);
            none = self.and(none, !flag);
            first
        };
        (flags.into_iter().map(&mut first).collect(), none)
    }
}
