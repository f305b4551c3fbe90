//! A planning task: an agent at one of some places, facts that hold or not, and operators.

use gridwright_search::Limit;

use super::set::Set;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub facts: Set,
    pub place: u16,
}

/// Facts that must hold, and facts that must not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Condition {
    pub present: Set,
    pub absent: Set,
}

impl Condition {
    /// The same, and that `fact` has this `value`.
    pub fn and(mut self, fact: u16, value: bool) -> Self {
        if value { &mut self.present } else { &mut self.absent }.insert(fact);
        self
    }

    pub fn ignoring(self, fact: u16) -> Self {
        Self { present: self.present.without(fact), absent: self.absent.without(fact) }
    }

    pub fn holds(&self, facts: Set) -> bool {
        (self.present - facts).is_empty() && (self.absent & facts).is_empty()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Operator {
    /// The move of the game. There is none for a walk that the game's moves imply.
    pub label: Option<u32>,
    /// The agent's place before and after.
    pub from: u16,
    pub to: u16,
    pub condition: Condition,
    /// The facts that change. The condition names each of them.
    pub flips: Set,
}

pub struct Task {
    pub places: usize,
    pub facts: usize,
    pub operators: Vec<Operator>,
    pub start: State,
    pub goal: Condition,
    /// Where the agent may be at the end.
    pub last_places: Set,
}

/// Why there is no task.
pub enum Refusal {
    Stopped(Limit),
    Declined(String),
}

impl From<Limit> for Refusal {
    fn from(limit: Limit) -> Self {
        Self::Stopped(limit)
    }
}

impl From<&str> for Refusal {
    fn from(why: &str) -> Self {
        Self::Declined(why.into())
    }
}
