//! Typed steps.

use std::borrow::Borrow;

use super::{Expr, FieldId, KindId, Placement, Template, VarId};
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
    Place(Box<Placement>),
}

/// What a step can change. The fast engines leave out of a state, or do not work out again, what no
/// step writes.
pub enum Writes<'a> {
    Nothing,
    /// It moves, alters or removes entities of these kinds.
    Entities([&'a [KindId]; 2]),
    /// It makes entities, and if it `replaces`, removes those in their way.
    New {
        thing: &'a Thing,
        replaces: bool,
    },
    /// A counter, or the move's cost.
    Counter,
    /// A variable that was declared before.
    Local(VarId),
    /// Whatever the steps inside it do.
    Nested([&'a [Step]; 2]),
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
            Does::Place(_) => "Place",
        }
    }

    pub fn writes(&self) -> Writes<'_> {
        match &self.does {
            Does::Move(motion) => Writes::Entities([&motion.who.kinds, &motion.push.kinds]),
            Does::Remove(who) | Does::SetField { who, .. } => Writes::Entities([&who.kinds, &[]]),
            Does::Spawn { thing, .. } | Does::SetKind { thing, .. } => {
                Writes::New { thing, replaces: true }
            }
            Does::Place(placement) => Writes::New { thing: &placement.thing, replaces: false },
            Does::SetCounter { .. } | Does::Pay(_) => Writes::Counter,
            &Does::SetLocal { var, .. } => Writes::Local(var),
            Does::If { then, otherwise, .. } => Writes::Nested([then, otherwise]),
            Does::Repeat { steps, .. } | Does::Each { steps, .. } => Writes::Nested([steps, &[]]),
            Does::Target(_) | Does::Let { .. } | Does::Say(_) | Does::Require(_) => Writes::Nothing,
        }
    }

    /// The entity that the step makes, if it makes any.
    pub fn made(&self) -> Option<&Thing> {
        if let Writes::New { thing, .. } = self.writes() { Some(thing) } else { None }
    }

    /// Calls `visit` on this step and on those inside it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Step)) {
        visit(self);
        if let Writes::Nested(lists) = self.writes() {
            lists.into_iter().flatten().for_each(|step| step.visit(visit));
        }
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

/// A `Move` or a `Slide`. Here and below, an engine may put its own formulas and selections in.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion<F = Expr, S = Selection> {
    pub who: S,
    pub dir: F,
    pub push: S,
    /// What can be pushed is met on every layer.
    pub across: bool,
    pub block: Option<F>,
    pub together: Option<F>,
    pub survive: Vec<Preference<F>>,
    pub strength: Option<F>,
    pub prefer: Vec<Preference<F>>,
    pub sink: Option<F>,
    pub must: bool,
    pub slide: bool,
}

impl<F, S: Borrow<Selection>> Motion<F, S> {
    /// The kinds that the step can move.
    pub fn kinds(&self) -> Vec<KindId> {
        let own = &self.who.borrow().kinds;
        let pushed = self.push.borrow().kinds.iter().filter(|kind| !own.contains(kind));
        own.iter().chain(pushed).copied().collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Targeting<F = Expr, S = Selection> {
    pub by: S,
    pub me: VarId,
    pub pick: F,
    pub prefer: Vec<Preference<F>>,
    pub amount: F,
    pub hits: Option<VarId>,
    pub aim: Option<VarId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rounds<F = Expr> {
    UntilSettled,
    /// A named list of steps, written out.
    Once,
    /// The variable counts the rounds from 0.
    Times(F, Option<VarId>),
    /// Once for each direction of the move's walk, which the variable holds in turn.
    Along(VarId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Preference<F = Expr> {
    pub most: bool,
    pub key: F,
}

impl<F> Preference<F> {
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
