//! Typed formulas.

use super::{Dir, FieldId, KindId, VarId};
use crate::text::Span;

#[derive(Clone, Debug)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Expr>,
    pub ty: Type,
    /// One value per cell, and not one for the whole board.
    pub grid: bool,
    /// Reads a variable.
    pub open: bool,
    pub span: Span,
}

impl Expr {
    /// For a variable, the caller sets `grid`.
    pub fn new(op: Op, ty: Type, args: Vec<Expr>, span: Span) -> Self {
        let grid = match op {
            Op::Reduce(_) => false,
            Op::Row | Op::Col | Op::Kind(_) | Op::Field(_) | Op::Neighbours { .. } => true,
            Op::Look | Op::Ray | Op::Flood | Op::Distance { .. } | Op::Toward => true,
            _ => args.iter().any(|arg| arg.grid),
        };
        let open = matches!(op, Op::Var(_)) || args.iter().any(|arg| arg.open);
        Self { op, args, ty, grid, open, span }
    }

    pub fn constant(value: i64, ty: Type, span: Span) -> Self {
        Self::new(Op::Const(value), ty, Vec::new(), span)
    }

    pub fn negation(self, span: Span) -> Self {
        Self::new(Op::Not, Type::Flag, vec![self], span)
    }

    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.args.iter().for_each(|arg| arg.visit(visit));
    }
}

/// Equal in meaning, wherever they were written.
impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        (self.op, self.ty, &self.args) == (other.op, other.ty, &other.args)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Flag,
    Number,
    Direction,
}

impl Type {
    pub fn name(self) -> &'static str {
        ["a flag", "a number", "a direction"][self as usize]
    }

    /// The type of a sum of such values.
    pub fn in_sums(self) -> Self {
        if self == Self::Flag { Self::Number } else { self }
    }

    pub fn spell(self, value: i64) -> String {
        match self {
            Self::Flag => (value != 0).to_string(),
            Self::Number if value == super::FAR => "far".into(),
            Self::Number => value.to_string(),
            Self::Direction => Dir::unpack(value).to_string(),
        }
    }
}

/// An operation. Its arguments, where their order is not plain, are in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Const(i64),
    Param(usize),
    /// An entry of a table param. (index)
    Table(usize),
    Counter(usize),
    Rows,
    Cols,
    Row,
    Col,
    Kind(KindId),
    Field(FieldId),
    Var(VarId),
    Not,
    And,
    Or,
    Xor,
    Equal,
    Less,
    Greater,
    Negate,
    Abs,
    Rotate,
    Add,
    Subtract,
    /// A direction, if there is one, comes second.
    Multiply,
    Divide,
    Remainder,
    Least,
    Most,
    /// (condition, then, otherwise)
    If,
    /// (grid, direction)
    Look,
    /// The sum of the neighbours.
    Neighbours {
        diagonal: bool,
    },
    /// (from, direction, through)
    Ray,
    /// (from, through)
    Flood,
    /// (from, through)
    Distance {
        diagonal: bool,
    },
    /// (to, through)
    Toward,
    /// (grid, where, and for `Min` and `Max` perhaps else)
    Reduce(Reduce),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduce {
    Any,
    Sum,
    Min,
    Max,
    /// The value on the first cell in reading order, or 0: how `me.row` is found.
    First,
}
