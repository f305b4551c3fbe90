//! The functions that sum up the board, or the cells of each label.

use std::collections::BTreeMap;

use gridwright_core::game::{Expr, Reduce};
use smallvec::SmallVec;

use super::Encoder;
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::solvers::sat::cnf::Num;

type Label = SmallVec<[i64; 2]>;

impl Encoder<'_> {
    pub(super) fn total(&mut self, how: Reduce, args: &[Expr]) -> Num {
        let cells = Vec::from_iter(self.flags(&args[1]).into_iter().enumerate());
        let mut otherwise = Num::default();
        if matches!(how, Reduce::Min | Reduce::Max) {
            let is_empty = !self.cnf.any(cells.iter().map(|it| it.1));
            match args.get(2) {
                Some(value) => otherwise = self.guarded(is_empty, |this| this.eval(value, 0)),
                None => self.fault_if(is_empty),
            }
        }
        self.reduce(how, &args[0], cells, otherwise)
    }

    /// The total of `value` over those of `cells` whose flags hold.
    fn reduce(
        &mut self,
        how: Reduce,
        value: &Expr,
        mut cells: Vec<(usize, Lit)>,
        otherwise: Num,
    ) -> Num {
        cells.retain(|it| it.1 != ZERO);
        let mut none = ZERO;
        if how == Reduce::First {
            let firsts;
            (firsts, none) = self.cnf.firsts(cells.iter().map(|it| it.1));
            cells.iter_mut().zip(firsts).for_each(|(cell, first)| cell.1 = first);
        }
        let item = |(cell, flag)| (flag, self.guarded(flag, |this| this.eval(value, cell)));
        let items = Vec::from_iter(cells.into_iter().map(item));
        let cnf = &mut self.cnf;
        let terms = items.iter().map(|&(flag, value)| cnf.either(flag, value, Num::default()));
        match how {
            Reduce::Any => {
                let terms = Vec::from_iter(terms);
                let flags = Vec::from_iter(terms.into_iter().map(|term| cnf.flag(term)));
                cnf.any(flags).into()
            }
            Reduce::Sum => {
                let terms = Vec::from_iter(terms);
                cnf.sum(terms)
            }
            Reduce::First => cnf.choice(items.into_iter().chain([(none, otherwise)])),
            Reduce::Min | Reduce::Max => cnf.extreme(how == Reduce::Max, &items, otherwise),
        }
    }

    pub(super) fn totals_per_label(&mut self, how: Reduce, args: &[Expr]) -> Vec<Num> {
        let labels = Vec::from_iter(args[2..].iter().map(|label| self.grid(label)));
        let among = self.flags(&args[1]);
        if let ([labels], Reduce::Sum | Reduce::Any) = (&labels[..], how)
            && let Some(totals) = self.totals_per_group(how, &args[0], &among, labels)
        {
            return totals;
        }
        let possible = Vec::from_iter(self.cells().map(|cell| self.possible_labels(&labels, cell)));
        let mut members = BTreeMap::<&Label, Vec<_>>::new();
        for (cell, labels) in possible.iter().enumerate() {
            for (label, flag) in labels {
                members.entry(label).or_default().push((cell, self.cnf.and(among[cell], *flag)));
            }
        }
        let total = |(label, cells)| (label, self.reduce(how, &args[0], cells, Num::default()));
        let totals = BTreeMap::from_iter(members.into_iter().map(total));
        let total = |labels: &Vec<(Label, Lit)>| {
            self.cnf.choice(labels.iter().map(|(label, flag)| (*flag, totals[label])))
        };
        let grid = Vec::from_iter(possible.iter().map(total));
        if how == Reduce::Sum {
            let least = |cell| match self.guarded(among[cell], |this| this.eval(&args[0], cell)) {
                value if among[cell] == ONE => self.cnf.range(value).0,
                value => self.cnf.range(value).0.min(0),
            };
            let least = Vec::from_iter((0..grid.len()).map(least));
            self.note_pigeonholes(&least, &possible, &totals, &grid);
        }
        grid
    }

    fn totals_per_group(
        &mut self,
        how: Reduce,
        value: &Expr,
        among: &[Lit],
        labels: &[Num],
    ) -> Option<Vec<Num>> {
        let partition = self.cnf.partition_of(labels)?;
        let term = |(cell, &flag): (usize, &Lit)| {
            let value = self.guarded(flag, |this| this.eval(value, cell));
            self.cnf.either(flag, value, Num::default())
        };
        let terms = among.iter().enumerate().map(term).collect();
        let mut sums = self.cnf.sums_over_groups(partition, terms);
        if how == Reduce::Any {
            sums.iter_mut().for_each(|sum| *sum = self.cnf.flag(*sum).into());
        }
        Some(sums)
    }

    /// Each list of values that `labels` may have on `cell`, with the flag that says so.
    fn possible_labels(&mut self, labels: &[Vec<Num>], cell: usize) -> Vec<(Label, Lit)> {
        let mut all = vec![(Label::new(), ONE)];
        for label in labels {
            let cases = self.cnf.cases(label[cell]);
            if !self.cnf.goes_on(16 * all.len() * cases.len()) {
                return Vec::new();
            }
            let pairs = all.iter().flat_map(|old| cases.iter().map(move |new| (old, new)));
            let longer = |((values, flag), &(value, is)): (&(Label, Lit), &(i64, Lit))| {
                (values.iter().copied().chain([value]).collect(), self.cnf.and(*flag, is))
            };
            all = pairs.map(longer).collect();
        }
        all
    }

    /// Where as many cells are counted as there are labels for them to have, either every label is
    /// taken or one is taken twice. A SAT solver is very slow to find that out for itself.
    fn note_pigeonholes(
        &mut self,
        least: &[i64],
        possible: &[Vec<(Label, Lit)>],
        totals: &BTreeMap<&Label, Num>,
        grid: &[Num],
    ) {
        if least.iter().any(|&term| term < 0) {
            return;
        }
        // The cells that surely count, by the labels that they may have.
        let mut pigeons = BTreeMap::<Vec<&Label>, usize>::new();
        let mut holders = BTreeMap::<&Label, Vec<usize>>::new();
        for (cell, labels) in possible.iter().enumerate() {
            let labels = Vec::from_iter(labels.iter().map(|it| &it.0));
            labels.iter().for_each(|label| holders.entry(label).or_default().push(cell));
            *pigeons.entry(labels).or_default() += usize::from(least[cell] > 0);
        }
        for (holes, &count) in pigeons.iter().filter(|(holes, _)| holes.len() > 1) {
            let given: usize = holes.iter().filter_map(|&hole| pigeons.get(&[hole][..])).sum();
            if count == 0 || count + given != holes.len() {
                continue;
            }
            let twice = Vec::from_iter(holes.iter().map(|it| self.cnf.at_least(totals[it], 2)));
            for (hole, &own) in holes.iter().zip(&twice).filter(|(_, it)| it.constant().is_none()) {
                let once = self.cnf.at_least(totals[hole], 1);
                self.cnf.define(own, twice.iter().copied().chain([once]));
                // Some cell then shows it, so a rule about all cells rules it out at once.
                let shown = holders[hole].iter().map(|&cell| self.cnf.at_least(grid[cell], 2));
                let shown = Vec::from_iter(shown);
                self.cnf.define(own, shown.into_iter().chain([!own]));
            }
        }
    }
}
