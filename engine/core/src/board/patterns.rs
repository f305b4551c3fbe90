//! Turns drawn patterns into formulas, so that no engine need know of them.

use super::{Board, Flaw};
use crate::game::{Expr, Op, Token, Type};
use crate::text::Span;

fn flag(op: Op) -> Expr {
    Expr::leaf(op, Type::Flag, Span::default())
}

fn join(op: Op, flags: Vec<Expr>) -> Expr {
    Expr::fold(op, Type::Flag, flags, Span::default())
}

impl Board {
    /// See [`Stage::patterns`](crate::game::Stage::patterns).
    pub(super) fn patterns(&self) -> Result<Vec<Expr>, Flaw> {
        let mut formulas = Vec::new();
        for (index, drawn) in self.stage.game.patterns.iter().enumerate() {
            let own = self.sheet.patterns.iter().find(|(own, _)| *own == index);
            let (mut fits, mut covers) = (Vec::new(), Vec::new());
            for &(offset, token) in own.map_or(drawn, |(_, drawing)| drawing) {
                fits.push(self.has_token(token)?.seen_at(offset));
                covers.push(flag(Op::Pattern(2 * index)).seen_at(offset.reversed()));
            }
            // A board that is built without text has no pattern of its own.
            fits.extend(fits.is_empty().then(|| flag(Op::Const(0))));
            covers.push(flag(Op::Const(0)));
            formulas.extend([join(Op::And, fits), join(Op::Or, covers)]);
        }
        Ok(formulas)
    }

    /// A formula for the cells that hold what a token puts there, or are empty if it puts nothing.
    fn has_token(&self, (entry, it): Token) -> Result<Expr, Flaw> {
        let (game, span) = (&*self.stage.game, Span::default());
        let mut tests = Vec::new();
        let entry = &game.format.legend[usize::from(entry)];
        for thing in &entry.things {
            tests.push(flag(Op::Kind(thing.kind)));
            for &(field, ref value) in &thing.fields {
                let sides = [Op::Field(field), Op::Const(self.constant(value, it)?)];
                let sides = sides.map(|op| Expr::leaf(op, game.fields[field].ty, span));
                tests.push(join(Op::Equal, sides.into()));
            }
        }
        if entry.is_blank {
            tests.push(flag(Op::Const(1)));
            tests.extend(game.declared_kinds().map(|kind| flag(Op::Kind(kind)).negation(span)));
        }
        Ok(join(Op::And, tests))
    }
}
