//! `Turn`, spelt as a `Move` with a direction for each cell.

use super::Checker;
use super::parts::Parts;
use crate::game::{Dir, Does, Expr, Motion, Op, Reduce, Role, Selection, Tiling, Type};
use crate::syntax::Literal;

impl Checker<'_> {
    pub(super) fn turn(
        &mut self,
        way: Literal,
        who: Option<Literal>,
        at: Option<Literal>,
        is_ring: bool,
    ) -> Option<Does> {
        let (way, area) = (self.text(way)?, self.cells(at, way));
        let (span, kinds) = (way.span, &self.found.kinds);
        let every =
            Vec::from_iter((0..kinds.len()).filter(|&it| !matches!(kinds[it].role, Role::Wall(_))));
        let turned = self.optional(who, Self::kinds)?.unwrap_or(every);
        let is_whole = |&it: &usize| {
            let kind = &self.found.kinds[it];
            kind.rigid || kind.is_piled() || !kind.bonds.is_empty()
        };
        if !["right", "left"].contains(&&*way.value) {
            return self.error(span, "the way is `right`, which is clockwise, or `left`");
        } else if self.found.tiling != Tiling::Square || self.found.may_have_walls {
            return self.error(span, "only flat squares with no walls between them can be turned");
        } else if let Some(&kind) = turned.iter().find(|it| is_whole(it)) {
            let message = format!(
                "`{}` cannot be turned, as it is rigid, piled or bonded",
                self.found.kinds[kind].name
            );
            return self.error_with(span, message, "name the other kinds in `who`");
        }
        let (area, mut parts, is_clockwise) = (area?, Parts::default(), way.value == "right");
        let number = |value| Expr::number(value, span);
        // How far a cell is from the first and from the last line of the area, along each axis.
        let [(top, bottom, height), (left, right, width)] =
            [(Op::Row, Op::Rows), (Op::Col, Op::Cols)].map(|axis| {
                let [place, size] = [axis.0, axis.1].map(|op| Expr::leaf(op, Type::Number, span));
                let [first, last] = match at {
                    None => [number(0), size - number(1)],
                    Some(_) => [(Reduce::Min, 1), (Reduce::Max, 0)].map(|(how, otherwise)| {
                        self.local(
                            &mut parts,
                            place.clone().reduce(how, area.clone(), Some(number(otherwise))),
                        )
                    }),
                };
                (place.clone() - first.clone(), last.clone() - place, last - first)
            });
        let least = |a: &Expr, b: &Expr| a.clone().with(Op::Least, Type::Number, b.clone());
        let depth = least(&least(&top, &bottom), &least(&left, &right));
        let inside = if at.is_some() { number(-1).less(depth.clone()) } else { area };
        let [up, down, leftward, rightward] = Dir::FOUR.map(|dir| Expr::direction(dir, span));
        let dir = if is_ring {
            let is_on = |side: &Expr| side.clone().equals(depth.clone());
            // Each side of a ring passes its cells on toward the next side.
            let (sides, last) = match is_clockwise {
                true => (
                    [
                        (&top, &right, rightward),
                        (&right, &bottom, down),
                        (&bottom, &left, leftward),
                    ],
                    up,
                ),
                false => (
                    [(&left, &bottom, down), (&bottom, &right, rightward), (&right, &top, up)],
                    leftward,
                ),
            };
            let is_line = is_on(&top) & is_on(&bottom) | is_on(&left) & is_on(&right);
            (!is_line).then(
                sides.into_iter().fold(last, |rest, (own, next, dir)| {
                    (is_on(own) & !is_on(next)).choose(dir, rest)
                }),
            )
        } else {
            parts.assert(height.equals(width), "only a square can be given a quarter turn".into());
            let (row, col) =
                if is_clockwise { (left.clone(), bottom) } else { (right, top.clone()) };
            (row - top) * down + (col - left) * rightward
        };
        parts.push(Does::Move(
            Motion::plain(Selection::of(turned.clone(), inside.clone()), dir).into(),
        ));
        for kind in turned.into_iter().filter(|_| !is_ring) {
            for &field in self.found.kinds[kind]
                .fields
                .iter()
                .filter(|&&it| self.found.fields[it].ty == Type::Direction)
            {
                let to = self.rotated(Expr::leaf(Op::Field(field), Type::Direction, span));
                let (who, to) = (
                    Selection::of(vec![kind], inside.clone()),
                    if is_clockwise { to } else { -to },
                );
                parts.push(Does::SetField { who, fields: vec![field], to });
            }
        }
        Some(parts.finish())
    }

    /// One step clockwise: a quarter turn, or on hexes a sixth.
    pub(super) fn rotated(&self, dir: Expr) -> Expr {
        let span = dir.span;
        let unary = |op, ty| match dir.op {
            Op::Const(value) => Expr::constant(Op::apply(op, ty, value, 0).unwrap_or(0), ty, span),
            _ => Expr::new(op, ty, vec![dir.clone()], span),
        };
        if self.found.tiling != Tiling::Hex {
            return unary(Op::Rotate, Type::Direction);
        }
        let [rows, halves] = [0, 1].map(|axis| unary(Op::Axis(axis), Type::Number));
        let half = |it: Expr| it.with(Op::Divide, Type::Number, Expr::number(2, span));
        let [down, right] = [Dir::DOWN, Dir::RIGHT].map(|dir| Expr::direction(dir, span));
        half(rows.clone() + halves.clone()) * down
            + half(halves - Expr::number(3, span) * rows) * right
    }
}
