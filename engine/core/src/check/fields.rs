//! What follows a dot: a field of a kind or of one entity, or an axis of a direction.

use super::{Checker, Meaning};
use crate::game::{Dir, Expr, FieldId, KindId, Op, Reduce, Tiling, Type, VarId};
use crate::syntax::Text;
use crate::syntax::formula::{Form, Formula};
use crate::text::Span;

impl Checker<'_> {
    pub(super) fn dotted(&mut self, owner: &Formula, field: &Text, span: Span) -> Option<Expr> {
        let named =
            if let Form::Name(name) = &owner.form { self.meaning(&name.value) } else { None };
        let (var, kinds) = match named {
            Some(Meaning::Kind(kind)) => {
                let level = self.level_of(kind);
                if self.found.kinds[kind].is_piled()
                    && field.value == "height"
                    && self.find_field(kind, field).is_none()
                {
                    let height = level.map(|level| Expr::number((level - kind + 1) as i64, span));
                    return height.or_else(|| self.no_member(kind, field, span));
                }
                let own = self.field(level.unwrap_or(kind), field)?;
                if self.found.kinds[kind].is_piled() && level.is_none() {
                    return self.no_member(kind, field, span);
                }
                return Some(self.either_field(&[(kind, own)], span));
            }
            Some(Meaning::Entity(var, kinds)) => (var, kinds),
            Some(Meaning::Cell(var)) => (var, Vec::new()),
            _ => return self.axis(owner, field, span),
        };
        let on_it = |grid: Expr| grid.reduce(Reduce::First, cells_of(var, span), None);
        let is_own = kinds.iter().any(|&kind| self.find_field(kind, field).is_some());
        match &*field.value {
            "row" if !is_own => Some(on_it(Expr::leaf(Op::Row, Type::Number, span))),
            "col" if !is_own => Some(on_it(Expr::leaf(Op::Col, Type::Number, span))),
            _ if kinds.is_empty() => self.error(field.span, "a cell has only `row` and `col`"),
            "height" if !is_own && self.found.kinds[kinds[0]].is_piled() => {
                Some(self.height(var, kinds[0], cells_of(var, span)))
            }
            _ => {
                let fields = self.fields_named(&kinds, field)?;
                let (layer, ty) = (
                    |kind: KindId| self.found.kinds[kind].layer,
                    self.found.fields[fields[0].1].ty,
                );
                let on_layer = |own: usize| match &Vec::from_iter(
                    fields.iter().copied().filter(|it| layer(it.0) == own),
                )[..]
                {
                    [] => Expr::constant(0, ty, span),
                    fields => on_it(self.either_field(fields, span)),
                };
                if kinds.iter().all(|&it| layer(it) == layer(kinds[0])) {
                    return Some(on_layer(layer(kinds[0])));
                }
                // Several of these kinds can be on its cell, so its layer says whose field it is.
                let each = (0..=kinds.iter().map(|&it| layer(it)).max()?).map(on_layer);
                let args = [Expr::leaf(Op::Layer(var), Type::Number, span)].into_iter().chain(each);
                self.copy(&Expr::new(Op::Entry, ty, args.collect(), span))
            }
        }
    }

    fn axis(&mut self, owner: &Formula, field: &Text, span: Span) -> Option<Expr> {
        let (dir, name) = (self.expr(owner)?, self.source.excerpt(owner.span));
        match (dir.ty, ["row", "col"].iter().position(|axis| *axis == field.value)) {
            (Type::Direction, Some(0)) if self.found.tiling == Tiling::Floors => {
                let [floor, half] = [1, 2].map(|it| Expr::number((Dir::FLOOR / it).into(), span));
                let rows = Expr::new(Op::Axis(0), Type::Number, vec![dir], span) + half.clone();
                Some(rows.with(Op::Remainder, Type::Number, floor) - half)
            }
            (Type::Direction, Some(axis)) => {
                Some(Expr::new(Op::Axis(axis), Type::Number, vec![dir], span))
            }
            (Type::Direction, None) => {
                self.error(field.span, "a direction has only `row` and `col`")
            }
            _ => self.error(owner.span, format!("`{name}` is no entity, so it has no fields")),
        }
    }

    /// On each cell, the field of whichever of some kinds of one layer is there.
    pub(super) fn either_field(&self, fields: &[(KindId, FieldId)], span: Span) -> Expr {
        let grid = |field: FieldId| Expr::leaf(Op::Field(field), self.found.fields[field].ty, span);
        fields[1..].iter().fold(grid(fields[0].1), |others, &(kind, field)| {
            Expr::leaf(Op::Kind(kind), Type::Flag, span).choose(grid(field), others)
        })
    }

    /// Each of `kinds` that has a field called `name`, with that field. One at least must.
    pub(super) fn fields_named(
        &mut self,
        kinds: &[KindId],
        name: &Text,
    ) -> Option<Vec<(KindId, FieldId)>> {
        let fields =
            Vec::from_iter(kinds.iter().filter_map(|&it| Some((it, self.find_field(it, name)?))));
        let ty = |&(_, field): &(KindId, FieldId)| self.found.fields[field].ty;
        match fields.first() {
            None => self.field(kinds[0], name).and(None),
            Some(first) if fields.iter().all(|it| ty(it) == ty(first)) => Some(fields),
            _ => {
                self.error(name.span, format!("these kinds differ in the type of `{}`", name.value))
            }
        }
    }

    fn find_field(&self, kind: KindId, name: &Text) -> Option<FieldId> {
        self.found.kinds[kind]
            .fields
            .iter()
            .copied()
            .find(|&it| self.found.fields[it].name == name.value)
    }

    pub(super) fn field(&mut self, kind: KindId, name: &Text) -> Option<FieldId> {
        if let found @ Some(_) = self.find_field(kind, name) {
            return found;
        }
        let kind = &self.found.kinds[kind];
        let names = kind.own_fields().iter().map(|&field| &*self.found.fields[field].name);
        let mistake = self
            .source
            .diagnose(name.span, format!("`{}` has no field `{}`", kind.name, name.value));
        let (owner, field) = (&kind.name, &*name.value);
        self.report(match field {
            "row" | "col" => {
                mistake.help(format!("for its place, write `first({field}, where: {owner})`"))
            }
            _ if kind.own_fields().is_empty() => mistake
                .help(format!("declare it: `\"{owner}\": (fields: {{\"{field}\": (max: 9)}})`")),
            _ => mistake.suggest(field, names),
        })
    }
}

pub(super) fn cells_of(var: VarId, span: Span) -> Expr {
    Expr { grid: true, ..Expr::leaf(Op::Var(var), Type::Flag, span) }
}
