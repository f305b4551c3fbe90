//! Typed steps.

use std::borrow::Borrow;

use super::{Expr, FieldId, KindId, Placement, Roll, Template, VarId};
use crate::text::Span;

#[derive(Clone, Debug)]
pub struct Step {
    pub does: Does,
    pub name: &'static str,
    pub span: Span,
    /// The checker made it to spell out a step of the rules, whose name and span it has.
    pub is_part: bool,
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
    Stack(Box<Stacking>),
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
    Roll(Box<Roll>),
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
    /// Faults with this message unless the flag holds.
    Assert(Expr, String),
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
    pub fn part(does: Does) -> Self {
        Self { does, name: "", span: Span::default(), is_part: true }
    }

    /// Gives this step and its parts a name and a span.
    pub fn sign(&mut self, name: &'static str, span: Span) {
        (self.name, self.span) = (name, span);
        let inner: [&mut [Self]; 2] = match &mut self.does {
            Does::If { then, otherwise, .. } => [then, otherwise],
            Does::Repeat { steps, .. } | Does::Each { steps, .. } => [steps, &mut []],
            _ => return,
        };
        inner.into_iter().flatten().filter(|it| it.is_part).for_each(|it| it.sign(name, span));
    }

    pub fn writes(&self) -> Writes<'_> {
        match &self.does {
            Does::Move(motion) => Writes::Entities([&motion.who.kinds, &motion.push.kinds]),
            Does::Stack(stacking) => Writes::Entities([&stacking.who.kinds, &stacking.levels]),
            Does::Remove(who) | Does::SetField { who, .. } => Writes::Entities([&who.kinds, &[]]),
            Does::Spawn { thing, .. } | Does::SetKind { thing, .. } => {
                Writes::New { thing, replaces: true }
            }
            Does::Place(placement) => Writes::New { thing: &placement.thing, replaces: false },
            Does::SetCounter { .. } | Does::Pay(_) => Writes::Counter,
            &Does::SetLocal { var, .. } => Writes::Local(var),
            Does::If { then, otherwise, .. } => Writes::Nested([then, otherwise]),
            Does::Repeat { steps, .. } | Does::Each { steps, .. } => Writes::Nested([steps, &[]]),
            Does::Target(_) | Does::Let { .. } | Does::Say(_) => Writes::Nothing,
            Does::Roll(_) | Does::Require(_) | Does::Assert(..) => Writes::Nothing,
        }
    }

    /// The entity that the step makes, if it makes any.
    pub fn made(&self) -> Option<&Thing> {
        if let Writes::New { thing, .. } = self.writes() { Some(thing) } else { None }
    }

    /// The kinds that can have more entities after the step.
    pub fn multiplied(&self) -> &[KindId] {
        match &self.does {
            Does::Stack(stacking) => &stacking.levels,
            _ => self.made().map_or(&[], |thing| std::slice::from_ref(&thing.kind)),
        }
    }

    /// Its formulas, without those of the steps inside it.
    pub fn formulas(&self) -> Vec<&Expr> {
        fn keys(preferences: &[Preference]) -> impl Iterator<Item = &Expr> {
            preferences.iter().map(|preference| &preference.key)
        }
        let mut all = match &self.does {
            Does::Move(it) => {
                let optional = [&it.block, &it.together, &it.strength, &it.sink];
                let who = it.who.conditions().chain(it.push.conditions());
                let keys = keys(&it.survive).chain(keys(&it.prefer));
                who.chain([&it.dir]).chain(optional.into_iter().flatten()).chain(keys).collect()
            }
            Does::Stack(it) => {
                it.who.conditions().chain(&it.dirs).chain(&it.block).chain(&it.reverse).collect()
            }
            Does::Target(it) => {
                it.by.conditions().chain([&it.pick, &it.amount]).chain(keys(&it.prefer)).collect()
            }
            Does::Remove(who) => who.conditions().collect(),
            Does::SetField { who, to, .. } => who.conditions().chain([to]).collect(),
            Does::Each { who, order, .. } => who.conditions().chain(keys(order)).collect(),
            Does::SetKind { at, to, .. } | Does::SetLocal { at, to, .. } => vec![at, to],
            Does::Place(placement) => vec![&placement.at],
            Does::Roll(roll) => roll.among.formulas(),
            Does::Say(template) => template.iter().flat_map(|(_, formula)| formula).collect(),
            Does::Spawn { at: only, .. }
            | Does::SetCounter { to: only, .. }
            | Does::Let { be: only, .. }
            | Does::Pay(only)
            | Does::If { when: only, .. }
            | Does::Require(only)
            | Does::Assert(only, _)
            | Does::Repeat { rounds: Rounds::Times(only, _), .. } => vec![only],
            Does::Repeat { .. } => Vec::new(),
        };
        all.extend(self.made().iter().flat_map(|thing| &thing.fields).map(|(_, value)| value));
        all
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

    pub fn of(kinds: Vec<KindId>, at: Expr) -> Self {
        Self { kinds, ..Self::nothing(at) }
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.each_at.iter().chain([&self.at])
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
    /// Gets the offset by which each entity went, on the cells where it ends.
    pub name: Option<VarId>,
}

impl Motion {
    /// A `Move` with no options.
    pub fn plain(who: Selection, dir: Expr) -> Self {
        Self {
            push: Selection::nothing(Expr::flag(true, dir.span)),
            who,
            dir,
            across: false,
            block: None,
            together: None,
            survive: Vec::new(),
            strength: None,
            prefer: Vec::new(),
            sink: None,
            must: false,
            slide: false,
            name: None,
        }
    }
}

/// A step that takes members out of their piles, and puts each on top of another pile or away.
#[derive(Clone, Debug, PartialEq)]
pub struct Stacking<F = Expr, S = Selection> {
    pub who: S,
    /// The pile's kinds, from the bottom.
    pub levels: Vec<KindId>,
    /// The direction for each level. With none, the selected are removed; but a new
    /// [arrival](super::Role::Arrival) lands on its own cell.
    pub dirs: Vec<F>,
    pub block: Option<F>,
    /// The cells on which what is carried lands upside down.
    pub reverse: Option<F>,
    pub must: bool,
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
