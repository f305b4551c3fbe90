//! Builds formulas out of others, as the checker does when it spells a feature in simpler terms.
//! A result has the span of its first operand, and what is constant is worked out at once.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

use super::{Dir, Expr, Op, Reduce, Type};
use crate::text::Span;

impl Expr {
    pub fn number(value: i64, span: Span) -> Self {
        Self::constant(value, Type::Number, span)
    }

    pub fn flag(holds: bool, span: Span) -> Self {
        Self::constant(holds.into(), Type::Flag, span)
    }

    pub fn direction(dir: Dir, span: Span) -> Self {
        Self::constant(dir.pack(), Type::Direction, span)
    }

    pub fn any_of(flags: impl IntoIterator<Item = Self>, span: Span) -> Self {
        let mut flags = Vec::from_iter(flags.into_iter().filter(|it| it.op != Op::Const(0)));
        flags.extend(flags.is_empty().then(|| Self::flag(false, span)));
        Self::fold(Op::Or, Type::Flag, flags, span)
    }

    /// `op` of this and `other`, with a result of type `ty`.
    pub fn with(self, op: Op, ty: Type, other: Self) -> Self {
        let span = self.span;
        if let (Op::Const(a), Op::Const(b)) = (self.op, other.op)
            && let Some(value) = op.apply(ty, a, b)
        {
            return Self::constant(value, ty, span);
        }
        Self::new(op, ty, vec![self, other], span)
    }

    pub fn equals(self, other: Self) -> Self {
        self.with(Op::Equal, Type::Flag, other)
    }

    pub fn less(self, other: Self) -> Self {
        self.with(Op::Less, Type::Flag, other)
    }

    /// `if(self, then, otherwise)`
    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        let ty = if then.ty == otherwise.ty { then.ty } else { then.ty.in_sums() };
        let span = then.span;
        match self.op {
            Op::Const(0) => otherwise,
            Op::Const(_) => then,
            _ => Self::new(Op::If, ty, vec![self, then, otherwise], span),
        }
    }

    /// `then` where this holds, and elsewhere the zero of its type.
    pub fn then(self, then: Self) -> Self {
        let zero = Self::constant(0, then.ty, then.span);
        self.choose(then, zero)
    }

    /// `look(self, offset)`
    pub fn look(self, offset: Self) -> Self {
        let (ty, span) = (self.ty, self.span);
        match offset.op {
            Op::Const(0) => self,
            _ => Self::new(Op::Look, ty, vec![self, offset], span),
        }
    }

    /// One value of the `cells`. The least and the greatest of no cells are `otherwise`.
    pub fn reduce(self, how: Reduce, cells: Self, otherwise: Option<Self>) -> Self {
        let (ty, span) = (if how == Reduce::Sum { Type::Number } else { self.ty }, self.span);
        Self::new(Op::Reduce(how), ty, [self, cells].into_iter().chain(otherwise).collect(), span)
    }

    pub fn anywhere(self) -> Self {
        let everywhere = Self::flag(true, self.span);
        self.reduce(Reduce::Any, everywhere, None)
    }

    /// Each cell's place in reading order.
    pub fn place(span: Span) -> Self {
        let [row, col, cols] =
            [Op::Row, Op::Col, Op::Cols].map(|op| Self::leaf(op, Type::Number, span));
        row * cols + col
    }
}

impl BitAnd for Expr {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        let span = self.span;
        match (self.op, other.op) {
            (Op::Const(0), _) | (_, Op::Const(1)) => self,
            (Op::Const(_), _) => other,
            _ => Self::new(Op::And, Type::Flag, vec![self, other], span),
        }
    }
}

impl BitOr for Expr {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        let span = self.span;
        Self::any_of([self, other], span)
    }
}

impl BitXor for Expr {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        self.with(Op::Xor, Type::Flag, other)
    }
}

impl Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        let span = self.span;
        match self.op {
            Op::Const(holds) => Self::flag(holds == 0, span),
            _ => self.negation(span),
        }
    }
}

impl Add for Expr {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let ty = self.ty.in_sums();
        match (self.op, other.op) {
            (Op::Const(0), _) if other.ty == ty => other,
            (_, Op::Const(0)) if self.ty == ty => self,
            _ => self.with(Op::Add, ty, other),
        }
    }
}

impl Sub for Expr {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let ty = self.ty.in_sums();
        self.with(Op::Subtract, ty, other)
    }
}

/// A direction, if there is one, comes second.
impl Mul for Expr {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let ty = other.ty.in_sums();
        match self.op {
            Op::Const(0) => Self::constant(0, ty, self.span),
            Op::Const(1) if other.ty == ty => other,
            _ => self.with(Op::Multiply, ty, other),
        }
    }
}

impl Neg for Expr {
    type Output = Self;

    fn neg(self) -> Self {
        let (ty, span) = (self.ty.in_sums(), self.span);
        match self.op {
            Op::Const(value) if value != i64::MIN => Self::constant(-value, ty, span),
            _ => Self::new(Op::Negate, ty, vec![self], span),
        }
    }
}
