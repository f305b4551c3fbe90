//! The setup, whose choices are the free variables.

use std::collections::BTreeMap;

use gridwright_core::game::{Count, Does, Placed, Placement};

use super::Encoder;
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::solvers::sat::cnf::Num;

/// The options that one `Place` may offer, in order, each with the flag that says that it is taken.
pub type Options = Vec<(u32, Lit)>;

/// What a player has chosen so far.
#[derive(Clone, Copy, Default)]
pub struct Chosen<'a> {
    pub setup: &'a [Placed],
    /// Nothing more will be added to the last entry of `setup`.
    pub is_closed: bool,
}

impl Encoder<'_> {
    pub fn set_up(&mut self, chosen: Chosen) -> Vec<Options> {
        let mut all = Vec::new();
        for step in &self.game.setup {
            let Does::Place(placement) = &step.does else {
                self.run(std::slice::from_ref(step));
                continue;
            };
            let is_closed = all.len() + usize::from(!chosen.is_closed) < chosen.setup.len();
            let given = chosen.setup.get(all.len()).map_or(&[][..], |options| options);
            all.push(self.place(placement, given, is_closed));
            self.settle_faults();
            self.memo.clear();
        }
        all
    }

    fn place(&mut self, placement: &Placement, given: &[u32], is_closed: bool) -> Options {
        let (kind, fillings) = (placement.thing.kind, placement.fillings(self.stage));
        let beside = self.game.kinds_beside(kind);
        let (mut options, mut taken, mut values) = (Options::new(), Vec::new(), Vec::new());
        for cell in self.cells() {
            let is_free = !self.cnf.any(beside.iter().map(|&other| self.state.kinds[other][cell]));
            let is_offered = self.narrow(is_free, &placement.at, cell);
            let first = cell as u32 * fillings;
            let own = match given.iter().find(|&&option| option / fillings == cell as u32) {
                Some(&option) => vec![(option, ONE)],
                None if is_closed || is_offered == ZERO => Vec::new(),
                None if !self.cnf.goes_on(64 * fillings as usize) => return Options::new(),
                None => (first..first + fillings).map(|it| (it, self.cnf.variable())).collect(),
            };
            taken.push(self.take_one(&own, is_offered, placement.count == Count::All));
            values.push(own.clone());
            options.extend(own);
        }
        let count = self.cnf.sum(taken.iter().map(|&flag| flag.into()));
        let is_in_range = match placement.count.map(|it| self.eval(it, 0)) {
            Count::All => ONE,
            Count::Exactly(Num::Const(wanted)) => self.count_within(count, wanted, wanted),
            Count::Between(Num::Const(least), Num::Const(most)) => {
                self.count_within(count, least, most)
            }
            _ => unreachable!("the checker keeps a count constant"),
        };
        self.require(is_in_range);
        for mut made in self.make(&placement.thing, &taken) {
            for (index, field) in placement.open.iter().enumerate() {
                let mut ways = BTreeMap::<i64, Vec<Lit>>::new();
                for &(option, flag) in &values[made.cell] {
                    ways.entry(placement.decode(self.stage, option).1[index])
                        .or_default()
                        .push(flag);
                }
                let cases =
                    Vec::from_iter(ways.into_iter().map(|(it, ways)| (it, self.cnf.any(ways))));
                let slot = self.game.kinds[kind].fields.iter().position(|it| it == field);
                made.fields[slot.unwrap_or(0)] =
                    self.cnf.listed(cases.into_iter().chain([(0, !made.flag)]));
            }
            self.put(kind, made);
        }
        options
    }

    /// Lets one of a cell's `options` be taken if the cell is offered, and says whether one is.
    fn take_one(&mut self, options: &[(u32, Lit)], is_offered: Lit, is_needed: bool) -> Lit {
        let flags = Vec::from_iter(options.iter().map(|it| it.1));
        if let [] | [ONE] = flags[..] {
            return (!flags.is_empty()).into();
        }
        let count = self.cnf.sum(flags.iter().map(|&flag| flag.into()));
        let (some, several) = (self.cnf.any(flags.iter().copied()), self.cnf.at_least(count, 2));
        let is_missing = if is_needed { self.cnf.and(is_offered, !some) } else { ZERO };
        let is_misplaced = self.cnf.and(some, !is_offered);
        let is_sound = !self.cnf.any([several, is_missing, is_misplaced]);
        flags.into_iter().for_each(|flag| self.cnf.define(flag, [is_sound]));
        if is_needed { is_offered } else { some }
    }

    fn count_within(&mut self, count: Num, least: i64, most: i64) -> Lit {
        self.fault_if((least < 0 || most < 0).into());
        self.cnf.between(count, least, most)
    }
}
