//! What lies between two neighbours: a bond, or a wall that steps set. Both cells keep a flag for it.

use super::Checker;
use super::parts::Parts;
use crate::game::{
    Dir, Does, Edge, Expr, Kind, KindId, Motion, Op, Role, Selection, Shape, Step, Thing, Tiling,
    Traversal, Type, Writes,
};
use crate::syntax::formula::Argument;
use crate::syntax::{Literal, Text};
use crate::text::Span;

impl Checker<'_> {
    fn bonding_kinds(&self) -> impl Iterator<Item = KindId> {
        (0..self.found.kinds.len()).filter(|&kind| !self.found.kinds[kind].bonds.is_empty())
    }

    fn can_bond(&self, span: Span) -> Expr {
        Expr::any_of(
            self.bonding_kinds().map(|it| Expr::leaf(Op::Kind(it), Type::Flag, span)),
            span,
        )
    }

    fn has_bond(&self, dir: Dir, span: Span) -> Expr {
        let flags = self.found.kinds.iter().flat_map(|kind| &kind.bonds).filter(|it| it.0 == dir);
        Expr::any_of(flags.map(|it| Expr::leaf(Op::Field(it.1), Type::Flag, span)), span)
    }

    pub(super) fn bonded(&mut self, dir: &Expr, span: Span) -> Option<Expr> {
        if self.bonding_kinds().next().is_none() {
            return self.error_with(
                span,
                "no kind has bonds",
                "give one `bonds: true` in `entities`",
            );
        }
        let each = self.each(self.found.tiling.directions(), |this, &side| {
            Some(this.copy(dir)?.equals(Expr::direction(side, span)) & this.has_bond(side, span))
        })?;
        Some(Expr { grid: true, span, ..Expr::any_of(each, span) })
    }

    /// A label for each set of entities that bonds hold together.
    fn bodies(&self, span: Span) -> Expr {
        let joins = self.found.tiling.forward().map(|dir| self.has_bond(dir, span));
        let args = [self.can_bond(span)].into_iter().chain(joins).collect();
        Expr::new(Op::Traverse(Traversal::Groups), Type::Number, args, span)
    }

    /// Makes what is bonded to the movers go with them, unless the step says how they meet.
    pub(super) fn hold_together(&self, motion: &mut Motion) {
        let (moved, span) = (motion.kinds(), motion.who.at.span);
        if motion.together.is_some()
            || !motion.survive.is_empty()
            || !self.bonding_kinds().any(|it| moved.contains(&it))
        {
            return;
        }
        motion.together = Some(self.bodies(span));
        // `together` reaches only the kinds that the step names.
        for kind in self.bonding_kinds().filter(|it| !moved.contains(it)) {
            let Selection { kinds, each_at, .. } = &mut motion.who;
            each_at.resize(kinds.len(), Expr::flag(true, span));
            let place = kinds.partition_point(|&it| it < kind);
            kinds.insert(place, kind);
            each_at.insert(place, Expr::flag(false, span));
        }
    }

    /// `does`, and then the end of each bond that it has left with one side.
    pub(super) fn mending_bonds(&self, does: Does, span: Span) -> Does {
        let (step, mut may_break) = (Step::part(does), false);
        let is_bonding = |kind: &KindId| !self.found.kinds[*kind].bonds.is_empty();
        step.visit(&mut |part| {
            may_break |= match (&part.does, part.writes()) {
                (Does::SetField { .. } | Does::Place(_), _) => false,
                (Does::Move(it), _)
                    if it.sink.is_none()
                        && !self.found.edges.contains(&Edge::Drop)
                        && it.together == Some(self.bodies(span)) =>
                {
                    false
                }
                (_, Writes::Entities(kinds)) => kinds.concat().iter().any(is_bonding),
                (_, Writes::New { thing, .. }) => {
                    self.kinds_on(self.found.kinds[thing.kind].layer).any(|it| is_bonding(&it))
                }
                _ => false,
            }
        });
        if !may_break {
            return step.does;
        }
        let mut parts = Parts(vec![step]);
        for &dir in self.found.tiling.directions() {
            let is_loose =
                self.has_bond(dir, span) & !self.has_bond(dir.reversed(), span).seen_at(dir);
            parts.push(self.flip_bond(dir, is_loose));
        }
        parts.finish()
    }

    fn flip_bond(&self, dir: Dir, at: Expr) -> Does {
        let flag = |kind: KindId| {
            self.found.kinds[kind].bonds.iter().find(|it| it.0 == dir).map(|it| it.1)
        };
        let (fields, to) =
            (self.bonding_kinds().filter_map(flag).collect(), !self.has_bond(dir, at.span));
        Does::SetField { who: Selection::of(self.bonding_kinds().collect(), at), fields, to }
    }

    /// `Set(name: "bonded(d)")` and `Set(name: "walled(d)")`.
    pub(super) fn set_side(
        &mut self,
        what: &Text,
        arguments: &[Argument],
        to: Literal,
        at: Option<Literal>,
    ) -> Option<Does> {
        let (span, is_wall) = (what.span, what.value == "walled");
        let [Argument { name: None, value: dir }] = arguments else {
            return self.error(span, format!("write `{}(direction)`", what.value));
        };
        let (dir, wanted, at) =
            (self.typed(dir, Type::Direction), self.formula(to, Type::Flag), self.cells(at, to));
        let (dir, wanted, at) = (dir?, wanted?, at?);
        let differs = match is_wall {
            true => wanted ^ Expr::new(Op::Walled, Type::Flag, vec![dir.clone()], span),
            false => {
                let differs = wanted ^ self.bonded(&dir, span)?;
                self.can_bond(span) & self.can_bond(span).look(dir.clone()) & differs
            }
        };
        let first_wall = if is_wall { Some(self.wall_kinds(span)?) } else { None };
        let mut parts = Parts::default();
        let way = self.local(&mut parts, Expr { grid: true, ..(at & differs).then(dir) });
        let leads = |dir: Dir| way.clone().equals(Expr::direction(dir, span));
        for (side, &dir) in
            self.found.tiling.directions().iter().enumerate().take(if is_wall { 4 } else { 6 })
        {
            let at = leads(dir) | leads(dir.reversed()).seen_at(dir);
            parts.push(match first_wall.map(|first| first + side) {
                Some(kind) => {
                    let to = !Expr::leaf(Op::Kind(kind), Type::Flag, span);
                    Does::SetKind { thing: Thing { kind, fields: Vec::new() }, at, to }
                }
                None => self.flip_bond(dir, at),
            });
        }
        Some(parts.finish())
    }

    /// Declares the [`wall_kinds`](crate::game::Game::wall_kinds) when they are first needed.
    fn wall_kinds(&mut self, span: Span) -> Option<KindId> {
        if self.found.tiling == Tiling::Hex || self.found.edges[0] == Edge::Grow {
            return self.error(span, "hexes and the endless plane have no walls between cells");
        }
        if self.found.wall_kinds.is_none() {
            self.found.wall_kinds = Some(self.found.kinds.len());
            for (side, name) in Dir::NAMES.into_iter().enumerate() {
                let layer = self.new_layer(None);
                self.found.kinds.push(Kind::hidden(
                    format!("wall {name}"),
                    layer,
                    Role::Wall(side),
                    Shape::Dot,
                ));
            }
        }
        self.found.wall_kinds
    }
}
