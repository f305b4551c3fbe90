//! Groups of cells: finding them, and taking them one label at a time.

use std::iter::zip;

use super::number::Number;
use super::values::{Range, Value};
use super::{Lowered, Lowering};
use crate::compiled::logic::{Lit, ONE, ZERO};
use gridwright_core::game::{Dir, Expr, Reduce};

impl Lowering<'_> {
    /// Each cell starts with its own place as its label, and takes any lesser one that it is joined to.
    pub(super) fn groups(&mut self, members: Lit, joins: &[Expr], care: Lit) -> Lowered<Number> {
        let mut links = Vec::new();
        for (dir, joins) in zip([Dir::DOWN, Dir::RIGHT], joins) {
            let beside = self.b.shift(members, dir.reversed());
            let wall = self.walled(dir);
            let pairs = self.b.all([members, beside, !wall]);
            let cared = self.b.and(pairs, care);
            let joined = self.flag(joins, cared)?;
            let joined = self.b.and(pairs, joined);
            links.extend([(dir, joined), (dir.reversed(), self.b.shift(joined, dir))]);
        }
        let [row, col] = [0, 1].map(|axis| self.coordinate(axis));
        let above = self.b.multiply(&row, &Number::constant(self.stage.geometry.cols as i128));
        let col = self.b.add(&col, &Number::constant(1));
        let places = self.b.add(&above, &col);
        let range = Range::Number(0, places.max);
        let first = range.planes(&Value::Number(places))?;
        let digits = self.repeat(first, |this, before| {
            let mut digits = before.clone();
            for &(dir, joined) in &links {
                let other: Vec<_> =
                    digits.iter().map(|&it| this.b.shift(it, dir.reversed())).collect();
                let less = this.b.less(&Number::unsigned(&other), &Number::unsigned(&digits));
                let takes = this.b.and(joined, less);
                digits =
                    zip(other, digits).map(|(new, own)| this.b.select(takes, new, own)).collect();
            }
            let changed = this.b.differ(&before, &digits);
            Ok((digits, changed))
        })?;
        let digits: Vec<_> = digits.into_iter().map(|digit| self.b.and(digit, members)).collect();
        Ok(Number::unsigned(&digits))
    }

    /// Calls `each` on the cells of every label that one of `seeds` has. `each` gives `width` planes, which
    /// count on those cells.
    fn each_label(
        &mut self,
        label: &Number,
        seeds: Lit,
        width: usize,
        mut each: impl FnMut(&mut Self, Lit) -> Lowered<Vec<Lit>>,
    ) -> Lowered<Vec<Lit>> {
        let mut planes =
            self.repeat([vec![ZERO; width], vec![seeds]].concat(), |this, mut planes| {
                // The AND keeps what is known of where seeds can be, which a loop forgets.
                let waiting = this.b.and(planes[width], seeds);
                let (first, some) = (this.b.first(waiting), this.b.any(waiting));
                let own = label.map(|digit| this.b.meet(first, digit));
                let same = this.b.equal(label, &own);
                let same = this.b.and(same, some);
                for (plane, new) in zip(&mut planes, each(this, same)?) {
                    let new = this.b.and(new, same);
                    *plane = this.b.or(*plane, new);
                }
                planes[width] = this.b.and(waiting, !same);
                let again = this.b.any(planes[width]);
                Ok((planes, again))
            })?;
        planes.pop();
        Ok(planes)
    }

    /// The cells that have the label of one of `seeds`.
    pub(super) fn same_label(&mut self, label: &Number, seeds: Lit) -> Lowered<Lit> {
        Ok(self.each_label(label, seeds, 1, |_, _| Ok(vec![ONE]))?[0])
    }

    pub(super) fn reduce_per_label(
        &mut self,
        how: Reduce,
        args: &[Expr],
        care: Lit,
    ) -> Lowered<Value> {
        let care = self.b.any(care);
        let mut label = self.number(&args[2], care)?;
        for further in &args[3..] {
            let digits = [label.digits, self.number(further, care)?.digits].concat();
            if digits.len() > 120 {
                return Err("the labels of a `per` have too many digits".into());
            }
            label = Number::unsigned(&digits);
        }
        let mut cells = self.flag(&args[1], care)?;
        if how == Reduce::First {
            cells = self.each_label(&label, cells, 1, |this, same| {
                let own = this.b.and(cells, same);
                Ok(vec![this.b.first(own)])
            })?[0];
        }
        let read = self.b.and(care, cells);
        let values = self.value(&args[0], read)?;
        let most = self.stage.geometry.cells() as i128;
        let range = match (Range::of(&values), how) {
            (Range::Number(min, max), Reduce::Sum) => Range::Number(min * most, max * most),
            (range, _) => range,
        };
        let planes = self.each_label(&label, cells, range.width(), |this, same| {
            let own = this.b.and(cells, same);
            range.planes(&this.total(how, &values, own))
        })?;
        Ok(range.value(&mut planes.into_iter()))
    }
}
