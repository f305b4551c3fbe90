//! Piles. Each level is a kind of its own, so a formula about a member is checked once for each.

use super::fields::cells_of;
use super::parts::Parts;
use super::{Checker, Meaning};
use crate::game::{Does, Expr, KindId, Op, Role, Selection, Stacking, Step, Thing, Type, VarId};
use crate::syntax::formula::Formula;
use crate::syntax::{Literal, Text, rules as tree};
use crate::text::Span;

/// The level for which a formula is being checked.
#[derive(Clone, Copy)]
pub(super) struct Member {
    /// The pile's bottom kind. If it is not known, it is that of the first pile that is named.
    pub pile: Option<KindId>,
    pub height: usize,
}

impl Checker<'_> {
    /// Runs `check` for `member`, and returns its pile too.
    pub(super) fn for_member<T>(
        &mut self,
        member: Option<Member>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, Option<KindId>) {
        let outer = std::mem::replace(&mut self.scope.member, member);
        let checked = check(self);
        (checked, std::mem::replace(&mut self.scope.member, outer).and_then(|it| it.pile))
    }

    /// Runs `check` for each level of the pile of `kind`, up to the first mistake.
    pub(super) fn each_level<T>(
        &mut self,
        kind: KindId,
        mut check: impl FnMut(&mut Self, KindId) -> Option<T>,
    ) -> Option<Vec<T>> {
        let levels = self.found.kinds[kind].levels(kind);
        let pile = Some(levels.start);
        let checked = levels.zip(0..).map(|(level, height)| {
            self.for_member(Some(Member { pile, height }), |this| check(this, level)).0
        });
        checked.collect()
    }

    /// The level that the name of `kind` stands for, if a member of its pile is being checked.
    pub(super) fn level_of(&mut self, kind: KindId) -> Option<KindId> {
        let member = self.scope.member.as_mut().filter(|_| self.found.kinds[kind].is_piled())?;
        (*member.pile.get_or_insert(kind) == kind).then_some(kind + member.height)
    }

    pub(super) fn no_member<T>(&mut self, kind: KindId, field: &Text, span: Span) -> Option<T> {
        let (kind, field) = (&self.found.kinds[kind].name, &field.value);
        let message = format!("a cell can have several `{kind}`, so this is not one value");
        let help = format!(
            "write `top({kind}.{field})`, `pile({kind}.{field})` for their sum, or `me.{field}`"
        );
        self.error_with(span, message, help)
    }

    /// `top(value)`, or if `is_sum`, `pile(value)`.
    pub(super) fn of_pile(&mut self, value: &Formula, is_sum: bool) -> Option<Expr> {
        let (first, pile) =
            self.for_member(Some(Member { pile: None, height: 0 }), |it| it.expr(value));
        let Some(pile) = first.and(Some(pile))? else {
            let help = "name a kind that has `pile: ...` in `entities`, or one of its fields";
            return self.error_with(value.span, "this is about no pile", help);
        };
        let values = self.each_level(pile, |this, level| {
            let value = if is_sum { this.typed(value, Type::Number) } else { this.expr(value) }?;
            Some((Expr::leaf(Op::Kind(level), Type::Flag, value.span), value))
        })?;
        // From the top down. A level is read only where the one below it is there.
        let mut levels = values.into_iter().rev();
        let (mut is_there, top) = levels.next()?;
        let mut result = if is_sum { Expr::number(0, value.span) + top } else { top };
        for (is_own_there, own) in levels {
            result =
                if is_sum { own + is_there.then(result) } else { is_there.choose(result, own) };
            is_there = is_own_there;
        }
        Some(is_there.then(result))
    }

    /// `me.height`: 1 at the bottom of a pile, and 0 once it is gone.
    pub(super) fn height(&self, me: VarId, bottom: KindId, cells: Expr) -> Expr {
        let below = Expr::number(self.found.kinds[bottom].layer as i64 - 1, cells.span);
        let layer = Expr::leaf(Op::Layer(me), Type::Number, cells.span);
        cells.anywhere().then(layer - below)
    }

    /// `thing` as an entity of `kind`, which is of the same pile.
    pub(super) fn on_level(&self, thing: Thing, kind: KindId) -> Thing {
        let (from, to) = (&self.found.kinds[thing.kind].fields, &self.found.kinds[kind].fields);
        let fields =
            thing.fields.into_iter().map(|(field, value)| (to[0] + field - from[0], value));
        Thing { kind, fields: fields.collect() }
    }

    /// A step that removes `who`, or lands them if they are new.
    fn stacking(&self, who: Selection, pile: KindId) -> Stacking {
        let levels = self.found.kinds[pile].levels(pile).collect();
        Stacking { who, levels, dirs: Vec::new(), block: None, reverse: None, must: false }
    }

    pub(super) fn remove(&self, who: Selection) -> Does {
        match who.kinds[0] {
            pile if self.found.kinds[pile].is_piled() => {
                Does::Stack(self.stacking(who, pile).into())
            }
            _ => Does::Remove(who),
        }
    }

    pub(super) fn spawn(&self, thing: Thing, at: Expr) -> Does {
        let (pile, kind) = (thing.kind, &self.found.kinds[thing.kind]);
        if !kind.is_piled() {
            return Does::Spawn { thing, at };
        }
        let (arrival, mut parts) = (kind.levels(pile).end, Parts::default());
        let new = Selection::of(vec![arrival], Expr::flag(true, at.span));
        parts.push(Does::Spawn { thing: self.on_level(thing, arrival), at });
        parts.push(Does::Stack(self.stacking(new, pile).into()));
        parts.finish()
    }

    pub(super) fn move_members(&mut self, step: &tree::Step, who: Selection) -> Option<Does> {
        let pile = who.kinds[0];
        let (dir, block, reverse, must) = match *step {
            tree::Step::Move {
                dir,
                block,
                reverse,
                must,
                push: None,
                together: None,
                sink: None,
                name: None,
                ref prefer,
                ref survive,
                ..
            } if prefer.is_empty() && survive.is_empty() => (dir, block, reverse, must),
            _ => {
                let span = self.span(step.name().1?);
                let help = "it takes `at`, `block`, `reverse` and `must`";
                return self.error_with(span, "a pile goes by a plain `Move`", help);
            }
        };
        let dirs = self.each_level(pile, |this, _| this.formula(dir, Type::Direction));
        let [block, reverse] =
            [block, reverse].map(|it| self.optional(it, |this, it| this.formula(it, Type::Flag)));
        let block = self.with_piles_in_the_way(&who.kinds, block?, who.at.span);
        Some(Does::Stack(
            Stacking { dirs: dirs?, block, reverse: reverse?, must, ..self.stacking(who, pile) }
                .into(),
        ))
    }

    /// A pile is on layers of its own. So that it and the other kinds of its declared layer still
    /// block each other, they are added to the `block` of `movers`.
    pub(super) fn with_piles_in_the_way(
        &self,
        movers: &[KindId],
        block: Option<Expr>,
        span: Span,
    ) -> Option<Expr> {
        let kinds = &self.found.kinds;
        let layer = |kind: KindId| {
            let pile = self.found.piles.iter().find(|it| it.0 == kinds[kind].levels(kind).start);
            pile.map_or(kinds[kind].layer, |it| it.1)
        };
        let meets = |&other: &KindId| {
            movers.iter().any(|&own| {
                let is_apart = kinds[own].is_piled() || kinds[other].is_piled();
                is_apart && layer(own) == layer(other) && !kinds[own].levels(own).contains(&other)
            })
        };
        let bottoms = (0..kinds.len())
            .filter(|&it| matches!(kinds[it].role, Role::Plain | Role::Level { height: 0, .. }));
        let present = bottoms.filter(meets).map(|it| Expr::leaf(Op::Kind(it), Type::Flag, span));
        let all = Vec::from_iter(block.into_iter().chain(present));
        (!all.is_empty()).then(|| Expr::fold(Op::Or, Type::Flag, all, span))
    }

    /// `Set(name: "pile.field")`. All levels are read before any is written.
    pub(super) fn set_members(
        &mut self,
        pile: KindId,
        field: &Text,
        to: Literal,
        at: Option<Literal>,
    ) -> Option<Does> {
        let mut parts = Parts::default();
        let changes = self.each_level(pile, |this, level| {
            let field = this.field(level, field)?;
            let (at, value) = (this.cells(at, to), this.formula(to, this.found.fields[field].ty));
            let at = Expr::leaf(Op::Kind(level), Type::Flag, this.span(to)) & at?;
            let at = this.local(&mut parts, at);
            let to = this.local(&mut parts, at.clone().then(value?));
            Some(Does::SetField { who: Selection::of(vec![level], at), fields: vec![field], to })
        })?;
        changes.into_iter().for_each(|change| parts.push(change));
        Some(parts.finish())
    }

    /// Runs `steps` with `top` following the top member of the pile whose `bottom` was chosen.
    pub(super) fn for_top(
        &self,
        (bottom, top, pile): (VarId, VarId, KindId),
        steps: Vec<Step>,
        span: Span,
    ) -> Step {
        let kinds = Vec::from_iter(self.found.kinds[pile].levels(pile));
        // After the last level comes the kind of arrivals, which is on no cell now.
        let each_at =
            kinds.iter().map(|it| !Expr::leaf(Op::Kind(it + 1), Type::Flag, span)).collect();
        let who = Selection { each_at, ..Selection::of(kinds, cells_of(bottom, span)) };
        Step {
            does: Does::Each { who, me: top, order: Vec::new(), steps },
            name: "Pieces",
            span,
            is_part: false,
        }
    }

    /// The pile that `name` stands for, if it does.
    pub(super) fn pile_named(&mut self, name: &str) -> Option<KindId> {
        let Meaning::Kind(kind) = self.meaning(name)? else { return None };
        self.found.kinds[kind].is_piled().then_some(kind)
    }
}
