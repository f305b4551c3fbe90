//! Arithmetic on planes. A number has as many digits as its range needs.

use super::builder::Builder;
use crate::compiled::logic::{Lit, ONE, ZERO};

/// The least digit first, in two's complement if it can be negative. On cells whose value is
/// never used, it may be outside its range.
#[derive(Clone, Debug)]
pub(super) struct Number {
    pub digits: Vec<Lit>,
    pub min: i128,
    pub max: i128,
    /// Where the number is not 0, if there is a quicker way to that than through its digits.
    pub nonzero: Option<Lit>,
}

/// How many digits a range needs.
pub(super) fn width(min: i128, max: i128) -> usize {
    let length =
        |value: i128| (128 - if value < 0 { !value } else { value }.leading_zeros()) as usize;
    length(min).max(length(max)) + usize::from(min < 0)
}

impl Number {
    pub fn constant(value: i128) -> Self {
        Self {
            digits: (0..width(value, value))
                .map(|digit| Lit::from(value >> digit & 1 == 1))
                .collect(),
            min: value,
            max: value,
            nonzero: None,
        }
    }

    pub fn flag(flag: Lit) -> Self {
        Self::new(0, 1, |_| flag)
    }

    pub fn unsigned(digits: &[Lit]) -> Self {
        Self::new(0, (1 << digits.len()) - 1, |digit| digits[digit])
    }

    pub fn new(min: i128, max: i128, digit: impl FnMut(usize) -> Lit) -> Self {
        let number =
            Self { digits: (0..width(min, max)).map(digit).collect(), min, max, nonzero: None };
        let append = |value, digit: &Lit| Some(value << 1 | i128::from(digit.constant()?));
        let known = number.digits.iter().try_rfold(-i128::from(number.sign() == ONE), append);
        known.or((min == max).then_some(min)).map_or(number, Self::constant)
    }

    pub fn value(&self) -> Option<i128> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn sign(&self) -> Lit {
        if self.min < 0 { self.digits.last().copied().unwrap_or(ZERO) } else { ZERO }
    }

    pub fn digit(&self, digit: usize) -> Lit {
        self.digits.get(digit).copied().unwrap_or_else(|| self.sign())
    }

    /// The same number, known to be in this range.
    pub fn within(&self, min: i128, max: i128) -> Self {
        Self::new(min, max, |digit| self.digit(digit))
    }

    /// Changes each digit's plane in a way that may also leave 0.
    pub fn map(&self, mut change: impl FnMut(Lit) -> Lit) -> Self {
        let min = self.min.min(0);
        let max = self.max.max(0);
        Self::new(min, max, |digit| change(self.digit(digit)))
    }

    /// The digits from the most significant, such that 0 is preferred in each.
    pub fn ranks(&self, most: bool) -> Vec<Lit> {
        let digits = self.digits.iter().rev().enumerate();
        digits
            .map(|(index, digit)| digit.negated_if(most != (index == 0 && self.min < 0)))
            .collect()
    }
}

impl Builder {
    pub fn add(&mut self, a: &Number, b: &Number) -> Number {
        let mut carry = ZERO;
        Number::new(a.min + b.min, a.max + b.max, |digit| {
            self.ripple(a.digit(digit), b.digit(digit), &mut carry)
        })
    }

    pub fn subtract(&mut self, a: &Number, b: &Number) -> Number {
        let mut carry = ONE;
        Number::new(a.min - b.max, a.max - b.min, |digit| {
            self.ripple(a.digit(digit), !b.digit(digit), &mut carry)
        })
    }

    fn ripple(&mut self, a: Lit, b: Lit, carry: &mut Lit) -> Lit {
        let sum;
        (sum, *carry) = self.full_add(a, b, *carry);
        sum
    }

    /// The sum of `terms`, each times 2 to its power, which is known to be in the given range.
    pub fn total(&mut self, terms: &[(Number, usize)], min: i128, max: i128) -> Number {
        let column = |digit: usize| {
            let column = terms.iter().filter(|(_, power)| *power <= digit);
            column.map(|(term, power)| term.digit(digit - power)).collect()
        };
        let digits = self.add_columns((0..width(min, max)).map(column).collect());
        Number::new(min, max, |digit| digits[digit])
    }

    pub fn multiply(&mut self, a: &Number, b: &Number) -> Number {
        let corners = [a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max];
        let min = corners.into_iter().fold(i128::MAX, i128::min);
        let max = corners.into_iter().fold(i128::MIN, i128::max);
        let rows: Vec<_> = (0..width(min, max))
            .map(|power| (a.map(|digit| self.and(digit, b.digit(power))), power))
            .collect();
        self.total(&rows, min, max)
    }

    /// Negates `number` where `negate` holds.
    fn negate_where(&mut self, negate: Lit, number: &Number) -> Number {
        let negated = self.subtract(&Number::constant(0), number);
        self.choose(negate, &negated, number)
    }

    pub fn magnitude(&mut self, number: &Number) -> Number {
        let (sign, mut carry) = (number.sign(), number.sign());
        Number::new(number.min.max(-number.max).max(0), number.max.max(-number.min), |digit| {
            let flipped = self.xor(number.digit(digit), sign);
            self.ripple(flipped, ZERO, &mut carry)
        })
    }

    /// The floor of the quotient, and the remainder, by long division.
    pub fn divide(&mut self, a: &Number, b: &Number) -> (Number, Number) {
        let dividend = self.magnitude(a);
        let divisor = self.magnitude(b);
        let mut rest = Number::constant(0);
        let mut digits = vec![ZERO; dividend.digits.len()];
        for digit in (0..digits.len()).rev() {
            let next = Number::new(0, rest.max * 2 + 1, |at| {
                at.checked_sub(1).map_or(dividend.digit(digit), |at| rest.digit(at))
            });
            digits[digit] = !self.less(&next, &divisor);
            let reduced = self.subtract(&next, &divisor);
            rest = self
                .choose(digits[digit], &reduced, &next)
                .within(0, next.max.min(divisor.max - 1).max(0));
        }
        let quotient = Number::unsigned(&digits).within(0, dividend.max / divisor.min.max(1));
        let opposite = self.xor(a.sign(), b.sign());
        let inexact = self.either(rest.digits.clone());
        let rounds = self.and(opposite, inexact);
        let quotient = self.add(&quotient, &Number::flag(rounds));
        let complement = self.subtract(&divisor, &rest);
        let rest = self.choose(rounds, &complement, &rest).within(0, (divisor.max - 1).max(0));
        (self.negate_where(opposite, &quotient), self.negate_where(b.sign(), &rest))
    }

    pub fn less(&mut self, a: &Number, b: &Number) -> Lit {
        if a.max < b.min || a.min >= b.max {
            return (a.max < b.min).into();
        } else if let (Some(0), 0, Some(nonzero)) = (a.value(), b.min, b.nonzero) {
            return nonzero;
        }
        let digits = width(a.min.min(b.min), a.max.max(b.max));
        (0..digits).fold(ZERO, |less, digit| {
            let is_sign = digit + 1 == digits && a.min.min(b.min) < 0;
            let low = a.digit(digit).negated_if(!is_sign);
            let high = b.digit(digit).negated_if(is_sign);
            let decides = self.and(low, high);
            let allows = self.or(low, high);
            let kept = self.and(allows, less);
            self.or(decides, kept)
        })
    }

    pub fn equal(&mut self, a: &Number, b: &Number) -> Lit {
        if a.max < b.min || b.max < a.min {
            return ZERO;
        } else if let (Some(nonzero), Some(0)) = (a.nonzero, b.value()) {
            return !nonzero;
        }
        (0..width(a.min.min(b.min), a.max.max(b.max))).rev().fold(ONE, |equal, digit| {
            let differ = self.xor(a.digit(digit), b.digit(digit));
            self.and(equal, !differ)
        })
    }

    pub fn is(&mut self, number: &Number, value: i128) -> Lit {
        self.equal(number, &Number::constant(value))
    }

    pub fn outside(&mut self, number: &Number, min: i64, max: i64) -> Lit {
        let under = self.less(number, &Number::constant(min.into()));
        let over = self.less(&Number::constant(max.into()), number);
        self.or(under, over)
    }

    pub fn choose(&mut self, condition: Lit, then: &Number, otherwise: &Number) -> Number {
        match condition.constant() {
            Some(condition) => if condition { then } else { otherwise }.clone(),
            None => {
                Number::new(then.min.min(otherwise.min), then.max.max(otherwise.max), |digit| {
                    self.select(condition, then.digit(digit), otherwise.digit(digit))
                })
            }
        }
    }

    /// Keeps, of several sets of cells, those with the least ranks of all. `ranks` has a list for each set.
    pub fn keep_best(&mut self, sets: &mut [Lit], ranks: &[Vec<Lit>]) {
        for digit in 0..ranks.first().map_or(0, Vec::len) {
            let better: Vec<_> =
                sets.iter().zip(ranks).map(|(&set, ranks)| self.meet(set, !ranks[digit])).collect();
            let better = self.either(better);
            for (set, ranks) in sets.iter_mut().zip(ranks) {
                let beaten = self.and(better, ranks[digit]);
                *set = self.and(*set, !beaten);
            }
        }
    }
}
