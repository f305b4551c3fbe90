//! Typed steps.

use super::{Expr, FieldId, KindId, Template, VarId};
use crate::text::Span;

#[derive(Clone, Debug)]
pub struct Step {
    pub does: Does,
    pub span: Span,
}

/// Equal in meaning, wherever they were written.
impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        self.does == other.does
    }
}

/// What a step is called, and where it is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepName {
    pub name: &'static str,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Does {
    Move(Box<Motion>),
    Target(Box<Targeting>),
    Spawn {
        thing: Thing,
        at: Expr,
    },
    Remove(Selection),
    SetCounter {
        counter: usize,
        to: Expr,
    },
    /// `fields` has the field of each kind in `who`.
    SetField {
        who: Selection,
        fields: Vec<FieldId>,
        to: Expr,
    },
    SetKind {
        thing: Thing,
        at: Expr,
        to: Expr,
    },
    Let {
        var: VarId,
        be: Expr,
    },
    SetLocal {
        var: VarId,
        at: Expr,
        to: Expr,
    },
    Pay(Expr),
    Say(Template),
    If {
        when: Expr,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    Repeat {
        rounds: Rounds,
        steps: Vec<Step>,
    },
    Each {
        who: Selection,
        me: VarId,
        order: Vec<Preference>,
        steps: Vec<Step>,
    },
    Require(Expr),
    Place {
        thing: Thing,
        count: Expr,
        at: Expr,
    },
}

impl Step {
    pub fn name(&self) -> &'static str {
        match &self.does {
            Does::Move(motion) if motion.slide => "Slide",
            Does::Move(_) => "Move",
            Does::Target(_) => "Target",
            Does::Spawn { .. } => "Spawn",
            Does::Remove(_) => "Remove",
            Does::SetCounter { .. } | Does::SetField { .. } | Does::SetKind { .. } => "Set",
            Does::SetLocal { .. } => "Set",
            Does::Let { .. } => "Let",
            Does::Pay(_) => "Pay",
            Does::Say(_) => "Say",
            Does::Repeat { rounds: Rounds::Once, .. } => "Do",
            Does::If { .. } => "If",
            Does::Repeat { .. } => "Repeat",
            Does::Each { .. } => "Each",
            Does::Require(_) => "Require",
            Does::Place { .. } => "Place",
        }
    }

    /// What it makes, if it makes entities.
    pub fn made(&self) -> Option<&Thing> {
        match &self.does {
            Does::Spawn { thing, .. } | Does::SetKind { thing, .. } => Some(thing),
            Does::Place { thing, .. } => Some(thing),
            _ => None,
        }
    }

    /// Calls `visit` on this step and on those inside it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Step)) {
        visit(self);
        let (first, second) = match &self.does {
            Does::If { then, otherwise, .. } => (&then[..], &otherwise[..]),
            Does::Repeat { steps, .. } | Does::Each { steps, .. } => (&steps[..], &[][..]),
            _ => return,
        };
        first.iter().chain(second).for_each(|step| step.visit(visit));
    }

    /// The locals that `steps` change, but for those that they declare themselves.
    pub fn changed_locals(steps: &[Self]) -> Vec<VarId> {
        let (mut own, mut changed) = (Vec::new(), Vec::new());
        let mut note = |step: &Self| match step.does {
            Does::Let { var, .. } => own.push(var),
            Does::SetLocal { var, .. } if !own.contains(&var) && !changed.contains(&var) => {
                changed.push(var)
            }
            _ => {}
        };
        steps.iter().for_each(|step| step.visit(&mut note));
        changed
    }
}

/// The entities of `kinds` with a cell in `at`; with `only`, just the one that variable follows.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub kinds: Vec<KindId>,
    pub only: Option<VarId>,
    pub at: Expr,
    /// A further condition for each of `kinds`, or none at all.
    pub each_at: Vec<Expr>,
}

impl Selection {
    pub fn nothing(at: Expr) -> Self {
        Self { kinds: Vec::new(), only: None, at, each_at: Vec::new() }
    }

    pub fn condition(&self, kind: KindId) -> Option<&Expr> {
        self.each_at.get(self.kinds.iter().position(|&it| it == kind)?)
    }
}

/// A `Move` or a `Slide`.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    pub who: Selection,
    pub dir: Expr,
    pub push: Selection,
    /// What can be pushed is met on every layer.
    pub across: bool,
    pub block: Option<Expr>,
    pub together: Option<Expr>,
    pub survive: Vec<Preference>,
    pub strength: Option<Expr>,
    pub prefer: Vec<Preference>,
    pub sink: Option<Expr>,
    pub must: bool,
    pub slide: bool,
}

impl Motion {
    /// The kinds that it can move.
    pub fn kinds(&self) -> Vec<KindId> {
        let pushed = self.push.kinds.iter().filter(|kind| !self.who.kinds.contains(kind));
        self.who.kinds.iter().chain(pushed).copied().collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Targeting {
    pub by: Selection,
    pub me: VarId,
    pub pick: Expr,
    pub prefer: Vec<Preference>,
    pub amount: Expr,
    pub hits: Option<VarId>,
    pub aim: Option<VarId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rounds {
    UntilSettled,
    /// A named list of steps, written out.
    Once,
    /// The variable counts the rounds from 0.
    Times(Expr, Option<VarId>),
    /// Once for each direction of `walk`, which `dir` holds in turn.
    Along {
        walk: VarId,
        dir: VarId,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Preference {
    pub most: bool,
    pub key: Expr,
}

impl Preference {
    /// Maps values so that the preferred one is the least.
    pub fn rank(&self, value: i64) -> i64 {
        if self.most { !value } else { value }
    }
}

/// A new entity: its kind, and the fields that do not take their `start`.
#[derive(Clone, Debug, PartialEq)]
pub struct Thing {
    pub kind: KindId,
    pub fields: Vec<(FieldId, Expr)>,
}

impl Thing {
    /// The formula for `field`, unless that takes its `start`.
    pub fn given(&self, field: FieldId) -> Option<&Expr> {
        self.fields.iter().find_map(|(given, value)| (*given == field).then_some(value))
    }
}
