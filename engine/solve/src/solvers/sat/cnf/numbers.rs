//! Numbers, which get clauses only for what is asked of them.
//!
//! A choice among few values has a flag for each, and a sum one for each bound that it is compared
//! with. Binary digits would propagate too little.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::Cnf;
use super::groups::OfGroup;
use crate::compiled::logic::{Lit, ONE, ZERO};

/// Work on a number recurses, so a deeper one is made a list of its values.
const MOST_DEPTH: u32 = 150;

/// A flag, a number, or a packed direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Num {
    Const(i64),
    /// It is not constant.
    Flag(Lit),
    Node(u32),
}

impl Default for Num {
    fn default() -> Self {
        Self::Const(0)
    }
}

impl From<Lit> for Num {
    fn from(flag: Lit) -> Self {
        flag.constant().map_or(Self::Flag(flag), |value| Self::Const(value.into()))
    }
}

/// Each value in rising order, with the flag that says that a number has it.
pub type Cases = Rc<[(i64, Lit)]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// The number whose guard holds. Exactly one guard does.
    Choice(Rc<[(Lit, Num)]>),
    Sum(Num, Num),
    Negated(Num),
    OfGroup(OfGroup),
}

struct Node {
    form: Form,
    min: i64,
    max: i64,
    depth: u32,
    /// It is made of choices alone, so that its cases are cheap.
    is_listed: bool,
    values: Option<Rc<[i64]>>,
    cases: Option<Cases>,
}

#[derive(Default)]
pub(super) struct Arena {
    nodes: Vec<Node>,
    shared: HashMap<Form, Num>,
    bounds: HashMap<(u32, i64), Lit>,
    /// How many entries the nodes' lists have.
    entries: usize,
}

impl Arena {
    pub fn bytes(&self) -> usize {
        256 * self.nodes.len() + 32 * (self.bounds.len() + self.entries)
    }
}

impl Cnf<'_> {
    fn node(&self, number: Num) -> Option<&Node> {
        if let Num::Node(index) = number { Some(&self.numbers.nodes[index as usize]) } else { None }
    }

    pub(super) fn form(&self, number: Num) -> Option<&Form> {
        self.node(number).map(|node| &node.form)
    }

    /// The least and the most that it can be.
    pub fn range(&self, number: Num) -> (i64, i64) {
        match number {
            Num::Const(value) => (value, value),
            _ => self.node(number).map_or((0, 1), |node| (node.min, node.max)),
        }
    }

    pub fn is_listed(&self, number: Num) -> bool {
        self.node(number).is_none_or(|node| node.is_listed)
    }

    pub(super) fn add_node(&mut self, form: Form, min: i128, max: i128) -> Num {
        // The margin leaves room to negate a number, and to ask for one more.
        if min.min(-max) < -i128::from(i64::MAX / 2) {
            return self.decline("a number in its formulas could be too large");
        } else if let Some(&known) = self.numbers.shared.get(&form) {
            return known;
        }
        let parts = match &form {
            Form::Choice(arms) => arms.iter().map(|&(_, number)| number).collect(),
            &Form::Sum(a, b) => vec![a, b],
            &Form::Negated(number) => vec![number],
            Form::OfGroup(of) => of.terms.iter().flat_map(|it| it.iter().copied()).collect(),
        };
        let depth = parts.iter().filter_map(|&it| self.node(it)).map(|it| it.depth + 1).max();
        let (min, max, depth) = (min as i64, max as i64, depth.unwrap_or(0));
        let is_listed =
            matches!(form, Form::Choice(_)) && parts.iter().all(|&it| self.is_listed(it));
        let mut number = Num::Node(self.numbers.nodes.len() as u32);
        let (values, cases) = (None, None);
        self.numbers.entries += parts.len();
        let node = Node { form: form.clone(), min, max, depth, is_listed, values, cases };
        self.numbers.nodes.push(node);
        if depth > MOST_DEPTH {
            let cases = self.cases(number);
            number = self.listed(cases.iter().copied());
        }
        self.numbers.shared.insert(form, number);
        number
    }

    /// The number whose guard holds. Exactly one guard does.
    pub fn choice(&mut self, arms: impl IntoIterator<Item = (Lit, Num)>) -> Num {
        let arms = Vec::from_iter(arms.into_iter().filter(|&(guard, _)| guard != ZERO));
        let Some(&(_, first)) = arms.first() else { return Num::default() };
        if let Some(&(_, sure)) = arms.iter().find(|&&(guard, _)| guard == ONE) {
            return sure;
        } else if arms.iter().all(|&(_, number)| number == first) {
            return first;
        } else if arms.iter().all(|(_, it)| matches!(it, Num::Const(0 | 1) | Num::Flag(_))) {
            let flags = Vec::from_iter(arms.iter().map(|&(guard, it)| (guard, self.flag(it))));
            return self.switch(&flags).into();
        }
        let ranges = arms.iter().map(|&(_, number)| self.range(number));
        let (min, max) = ranges.fold((i64::MAX, i64::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)));
        self.add_node(Form::Choice(arms.into()), min.into(), max.into())
    }

    pub fn either(&mut self, condition: Lit, then: Num, otherwise: Num) -> Num {
        match condition {
            _ if then == otherwise => then,
            ONE => then,
            ZERO => otherwise,
            _ => self.choice([(condition, then), (!condition, otherwise)]),
        }
    }

    pub fn listed(&mut self, cases: impl IntoIterator<Item = (i64, Lit)>) -> Num {
        self.choice(cases.into_iter().map(|(value, guard)| (guard, Num::Const(value))))
    }

    pub fn sum(&mut self, terms: impl IntoIterator<Item = Num>) -> Num {
        let (mut constant, mut varying) = (0, Vec::new());
        for term in terms {
            match term {
                Num::Const(value) => constant += i128::from(value),
                _ => varying.push(term),
            }
        }
        let Ok(constant) = constant.try_into() else { return self.decline("a sum is too large") };
        let tree = self.balanced_sum(&varying);
        self.add(Num::Const(constant), tree)
    }

    fn balanced_sum(&mut self, terms: &[Num]) -> Num {
        if terms.len() <= 1 {
            return terms.first().copied().unwrap_or_default();
        }
        let (left, right) = terms.split_at(terms.len() / 2);
        let (left, right) = (self.balanced_sum(left), self.balanced_sum(right));
        self.add(left, right)
    }

    fn add(&mut self, a: Num, b: Num) -> Num {
        let [(a_min, a_max), (b_min, b_max)] = [a, b].map(|it| self.range(it));
        let wide = |a: i64, b: i64| i128::from(a) + i128::from(b);
        match (a, b) {
            (Num::Const(0), other) | (other, Num::Const(0)) => other,
            _ => self.add_node(Form::Sum(a, b), wide(a_min, b_min), wide(a_max, b_max)),
        }
    }

    pub fn negated(&mut self, number: Num) -> Num {
        match self.range(number) {
            (min, max) if min == max && min > i64::MIN => Num::Const(-min),
            (min, max) => self.add_node(Form::Negated(number), -i128::from(max), -i128::from(min)),
        }
    }

    /// The number that `change` makes of each value.
    pub fn map(&mut self, number: Num, mut change: impl FnMut(&mut Self, i64, Lit) -> Num) -> Num {
        if let Num::Const(value) = number {
            return change(self, value, ONE);
        }
        let cases = self.cases(number);
        let arms =
            Vec::from_iter(cases.iter().map(|&(it, guard)| (guard, change(self, it, guard))));
        self.choice(arms)
    }

    pub fn flag(&mut self, number: Num) -> Lit {
        self.at_least(number, 1)
    }

    pub fn at_least(&mut self, number: Num, bound: i64) -> Lit {
        let (min, max) = self.range(number);
        let index = match number {
            Num::Flag(flag) if bound == 1 => return flag,
            Num::Node(index) if min < bound && bound <= max => index,
            _ => return (bound <= min).into(),
        };
        if let Some(&known) = self.numbers.bounds.get(&(index, bound)) {
            return known;
        } else if !self.goes_on(1) {
            return ZERO;
        }
        let flag = match self.numbers.nodes[index as usize].form.clone() {
            Form::Choice(arms) => {
                let arm = |&(guard, number): &_| (guard, self.at_least(number, bound));
                let arms = Vec::from_iter(arms.iter().map(arm));
                self.switch(&arms)
            }
            Form::Sum(Num::Const(value), other) => self.at_least(other, bound - value),
            Form::Sum(a, b) => self.sum_at_least(a, b, bound),
            Form::Negated(number) => !self.at_least(number, 1 - bound),
            Form::OfGroup(of) => self.group_at_least(&of, bound),
        };
        self.numbers.bounds.insert((index, bound), flag);
        flag
    }

    pub fn at_most(&mut self, number: Num, bound: i64) -> Lit {
        bound.checked_add(1).map_or(ONE, |over| !self.at_least(number, over))
    }

    /// What it may be, in rising order.
    pub fn values(&mut self, number: Num) -> Rc<[i64]> {
        let (min, max) = self.range(number);
        let Num::Node(index) = number else { return (min..=max).collect() };
        let Node { form, values, .. } = &self.numbers.nodes[index as usize];
        if let Some(known) = values {
            return known.clone();
        }
        let mut values: Vec<i64> = match form.clone() {
            Form::Choice(arms) => arms.iter().flat_map(|it| self.values(it.1).to_vec()).collect(),
            Form::Sum(a, b) => {
                let (a, b) = (self.values(a), self.values(b));
                match (a.len() + b.len()) as i64 > max - min {
                    true => (min..=max).collect(),
                    false if !self.goes_on(16 * a.len() * b.len()) => vec![min],
                    false => a.iter().flat_map(|a| b.iter().map(move |b| a + b)).collect(),
                }
            }
            Form::Negated(number) => self.values(number).iter().map(|value| -value).collect(),
            Form::OfGroup(of) => {
                let number = self.expand(&of);
                self.values(number).to_vec()
            }
        };
        values.sort_unstable();
        values.dedup();
        self.goes_on(values.len());
        self.numbers.entries += values.len();
        self.numbers.nodes[index as usize].values.insert(values.into()).clone()
    }

    pub fn cases(&mut self, number: Num) -> Cases {
        let index = match number {
            Num::Const(value) => return [(value, ONE)].into(),
            Num::Flag(flag) => return [(0, !flag), (1, flag)].into(),
            Num::Node(index) => index as usize,
        };
        let Node { form, cases, is_listed, .. } = &self.numbers.nodes[index];
        let mut cases = match (cases, form.clone()) {
            (Some(known), _) => return known.clone(),
            (_, Form::Choice(arms)) if *is_listed => self.cases_of_choice(&arms),
            (_, Form::OfGroup(of)) if of.terms.is_none() => {
                let number = self.expand(&of);
                self.cases(number).to_vec()
            }
            _ => self.values(number).iter().map(|&it| (it, self.between(number, it, it))).collect(),
        };
        cases.retain(|&(_, flag)| flag != ZERO);
        self.numbers.entries += cases.len();
        self.numbers.nodes[index].cases.insert(cases.into()).clone()
    }

    fn cases_of_choice(&mut self, arms: &[(Lit, Num)]) -> Vec<(i64, Lit)> {
        let mut ways = BTreeMap::<i64, Vec<_>>::new();
        for &(guard, number) in arms {
            let cases = self.cases(number);
            if !self.goes_on(cases.len()) {
                break;
            }
            cases.iter().for_each(|&(value, is)| ways.entry(value).or_default().push((guard, is)));
        }
        let mut flag = |ways: Vec<(Lit, Lit)>| match ways.len() == arms.len() {
            true => self.switch(&ways),
            false => {
                let ways = Vec::from_iter(ways.into_iter().map(|(guard, is)| self.and(guard, is)));
                self.any(ways)
            }
        };
        ways.into_iter().map(|(value, ways)| (value, flag(ways))).collect()
    }

    pub fn between(&mut self, number: Num, least: i64, most: i64) -> Lit {
        let (above, below) = (self.at_least(number, least), self.at_most(number, most));
        self.and(above, below)
    }

    pub fn is(&mut self, number: Num, value: i64) -> Lit {
        match number {
            Num::Node(_) if self.is_listed(number) => {
                let cases = self.cases(number);
                cases.binary_search_by_key(&value, |it| it.0).map_or(ZERO, |at| cases[at].1)
            }
            _ => self.between(number, value, value),
        }
    }

    pub fn equal(&mut self, a: Num, b: Num) -> Lit {
        let is_simpler = matches!(b, Num::Const(_)) || !self.is_listed(a);
        let (simple, other) = if is_simpler { (b, a) } else { (a, b) };
        if a == b {
            return ONE;
        }
        let equal = self.map(simple, |this, value, _| this.is(other, value).into());
        self.flag(equal)
    }

    pub fn less(&mut self, a: Num, b: Num) -> Lit {
        let less = match matches!(b, Num::Const(_)) || !self.is_listed(a) {
            true => self.map(b, |this, value, _| (!this.at_least(a, value)).into()),
            false => self.map(a, |this, value, _| (!this.at_most(b, value)).into()),
        };
        self.flag(less)
    }

    /// The greatest or the least of the numbers whose flags hold, or else `otherwise`.
    pub fn extreme(&mut self, most: bool, items: &[(Lit, Num)], otherwise: Num) -> Num {
        let mut values = Vec::from_iter(items.iter().flat_map(|it| self.values(it.1).to_vec()));
        values.sort_unstable_by_key(|&value| if most { !value } else { value });
        values.dedup();
        let (mut arms, mut is_beaten) = (Vec::new(), ZERO);
        for value in values {
            if is_beaten == ONE || !self.goes_on(items.len()) {
                break;
            }
            let mut reaches = |&(flag, number): &(Lit, Num)| {
                let reaches =
                    if most { self.at_least(number, value) } else { self.at_most(number, value) };
                self.and(flag, reaches)
            };
            let reaching = Vec::from_iter(items.iter().map(&mut reaches));
            let is_reached = self.any(reaching);
            arms.push((self.and(is_reached, !is_beaten), Num::Const(value)));
            is_beaten = is_reached;
        }
        self.choice(arms.into_iter().chain([(!is_beaten, otherwise)]))
    }
}
