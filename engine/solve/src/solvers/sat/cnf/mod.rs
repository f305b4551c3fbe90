//! Flags, numbers and reachability as clauses. It knows no rules.
//!
//! Each variable has the clauses that define it, and the SAT solver is given only those that a
//! question depends on. Constants are folded and equal gates shared as they are made.

mod gates;
mod groups;
mod numbers;
mod reach;
mod sums;

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use gridwright_search::Watch;
pub(super) use numbers::Num;
pub(super) use reach::{Graph, Reach};

use super::{Abandoned, Tried};
use crate::compiled::logic::{Lit, ONE, ZERO};

/// A larger formula is seldom solved, and takes seconds to write.
const MOST_LITERALS: usize = 12_000_000;
/// Work that folds away makes no clause, and must end too.
const MOST_WORK: usize = 60_000_000;

/// A flood's sources, and the graph that it goes through.
type Flood = (Vec<Lit>, Rc<Graph>);

struct Clause {
    literals: Range<u32>,
    /// The previous clause of the same variable.
    previous: Option<u32>,
}

pub(super) struct Cnf<'a> {
    watch: &'a Watch,
    /// By variable, its last clause.
    definitions: Vec<Option<u32>>,
    clauses: Vec<Clause>,
    literals: Vec<Lit>,
    gates: gates::Shared,
    numbers: numbers::Arena,
    partitions: Vec<groups::Partition>,
    pub reaches: Vec<Reach>,
    floods: HashMap<Flood, Rc<[Lit]>>,
    work: usize,
    /// Once this is set, all results are meaningless, and come at once.
    failure: Option<Abandoned>,
}

impl<'a> Cnf<'a> {
    pub fn new(watch: &'a Watch) -> Self {
        Self {
            watch,
            definitions: vec![None],
            clauses: Vec::new(),
            literals: Vec::new(),
            gates: Default::default(),
            numbers: Default::default(),
            partitions: Vec::new(),
            reaches: Vec::new(),
            floods: HashMap::default(),
            work: 0,
            failure: None,
        }
    }

    pub fn variable(&mut self) -> Lit {
        self.definitions.push(None);
        Lit::of(self.definitions.len() - 1)
    }

    /// Adds a clause that always holds, and is needed wherever `owner` is.
    pub fn define(&mut self, owner: Lit, clause: impl IntoIterator<Item = Lit>) {
        let start = self.literals.len();
        self.literals.extend(clause.into_iter().filter(|&it| it != ZERO));
        if self.literals[start..].contains(&ONE) {
            return self.literals.truncate(start);
        }
        let previous = self.definitions[owner.node()].replace(self.clauses.len() as u32);
        self.clauses.push(Clause { literals: start as u32..self.literals.len() as u32, previous });
    }

    pub fn definition(&self, variable: usize) -> impl Iterator<Item = &[Lit]> {
        let clause = |index: Option<u32>| Some(&self.clauses[index? as usize]);
        std::iter::successors(clause(self.definitions[variable]), move |it| clause(it.previous))
            .map(|it| &self.literals[it.literals.start as usize..it.literals.end as usize])
    }

    /// An estimate, with the tables that share gates and numbers.
    pub fn bytes(&self) -> usize {
        24 * self.literals.len() + 64 * self.definitions.len() + self.numbers.bytes()
    }

    /// Counts some work, and now and then looks at the limits. False once it has failed.
    pub fn goes_on(&mut self, work: usize) -> bool {
        let before = self.work;
        self.work = self.work.saturating_add(work);
        if before >> 12 != self.work >> 12 && self.failure.is_none() {
            if self.literals.len() > MOST_LITERALS || self.work > MOST_WORK {
                self.decline::<()>("its formula would be too large");
            } else if let Err(limit) = self.watch.check().and(self.watch.afford(self.bytes())) {
                self.failure = Some(limit.into());
            }
        }
        self.failure.is_none()
    }

    /// Fails for this reason, and gives a value to go on with.
    pub fn decline<T: Default>(&mut self, why: &str) -> T {
        self.failure.get_or_insert_with(|| Abandoned::Declined(why.into()));
        T::default()
    }

    pub fn check(&self) -> Tried {
        self.failure.clone().map_or(Ok(()), Err)
    }
}
