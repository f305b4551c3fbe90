//! Typed formulas.

use super::{Dir, FieldId, KindId, Stage, VarId};
use crate::text::Span;
use crate::wording::joined;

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
            Op::Row | Op::Col | Op::Kind(_) | Op::Field(_) | Op::Pattern(_) | Op::Walled => true,
            Op::Look | Op::Neighbours { .. } | Op::Chance => true,
            _ => op.reads_whole_board() || args.iter().any(|arg| arg.grid),
        };
        let open = matches!(op, Op::Var(_) | Op::Layer(_)) || args.iter().any(|arg| arg.open);
        Self { op, args, ty, grid, open, span }
    }

    pub fn leaf(op: Op, ty: Type, span: Span) -> Self {
        Self::new(op, ty, Vec::new(), span)
    }

    pub fn constant(value: i64, ty: Type, span: Span) -> Self {
        Self::leaf(Op::Const(value), ty, span)
    }

    /// `items`, of which there is one at least, joined by `op`. Halving keeps it shallow.
    pub fn fold(op: Op, ty: Type, mut items: Vec<Self>, span: Span) -> Self {
        if items.len() == 1 {
            return items.remove(0);
        }
        let halves = [items.split_off(items.len() / 2), items];
        let [later, earlier] = halves.map(|half| Self::fold(op, ty, half, span));
        Self::new(op, ty, vec![earlier, later], span)
    }

    pub fn seen_at(self, offset: Dir) -> Self {
        let Self { ty, span, .. } = self;
        Self::new(
            Op::Look,
            ty,
            vec![self, Self::constant(offset.pack(), Type::Direction, span)],
            span,
        )
    }

    pub fn negation(self, span: Span) -> Self {
        Self::new(Op::Not, Type::Flag, vec![self], span)
    }

    pub fn reads(&self, var: VarId) -> bool {
        self.op == Op::Var(var) || self.open && self.args.iter().any(|arg| arg.reads(var))
    }

    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.args.iter().for_each(|arg| arg.visit(visit));
    }
}

/// Text with formulas in it: each piece of text, and the formula after it.
pub type Template = Vec<(String, Option<Expr>)>;

/// A text with the `values` of each formula in its place, a line for each row.
pub fn fill<E>(
    stage: &Stage,
    template: &Template,
    mut values: impl FnMut(&Expr) -> Result<Vec<i64>, E>,
) -> Result<String, E> {
    let mut out = String::new();
    for (text, expr) in template {
        out += text;
        let Some(expr) = expr else { continue };
        let store = match expr.op {
            Op::Field(field) => Some(&stage.game.fields[field]),
            Op::Counter(counter) => Some(&stage.game.counters[counter]),
            _ => None,
        };
        let spell = |&value: &i64| match store.filter(|it| !it.names.is_empty()) {
            Some(store) => store.spell(value),
            None if expr.ty == Type::Direction => stage.game.tiling.spell(Dir::unpack(value)),
            None => value.to_string(),
        };
        let values = values(expr)?;
        let rows = values.chunks(stage.geometry.cols);
        out += &joined(rows.map(|row| joined(row.iter().map(spell), " ")), "\n");
    }
    Ok(out)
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
    /// How many entries a table param has, and whether it has one. (value)
    Length(usize),
    Holds(usize),
    /// The layer of the entity that a variable follows. It is any layer once that is gone.
    Layer(VarId),
    Counter(usize),
    Rows,
    Cols,
    Row,
    Col,
    Kind(KindId),
    Field(FieldId),
    Var(VarId),
    /// One of the stage's formulas for patterns.
    Pattern(usize),
    /// (index, then the entries)
    Entry,
    /// The rows (0) or the columns (1) of a direction.
    Axis(usize),
    /// (direction)
    Walled,
    /// (the variable of its [throw](super::Outcomes::Coins), times, total)
    Chance,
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
    /// The lesser of two values. The least over a grid is [`Reduce::Min`].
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
    Traverse(Traversal),
    /// (grid, where, and for `Min` and `Max` perhaps else)
    Reduce(Reduce),
    /// (grid, where, and one label or more)
    Per(Reduce),
}

/// A pattern for the arithmetic of [`Op::apply`], so that a match on [`Op`] needs no wildcard.
#[macro_export]
macro_rules! arithmetic {
    () => {
        Op::Add
            | Op::Subtract
            | Op::Multiply
            | Op::Divide
            | Op::Remainder
            | Op::Negate
            | Op::Abs
            | Op::Equal
            | Op::Less
            | Op::Greater
            | Op::Least
            | Op::Most
            | Op::Xor
            | Op::Axis(_)
            | Op::Rotate
    };
}

impl Op {
    pub fn reads_whole_board(self) -> bool {
        matches!(self, Self::Traverse(_) | Self::Reduce(_) | Self::Per(_))
    }

    /// Applies an operation that needs just its operands, of which the second may be unused. `ty` is
    /// the result's type. Gives `None` if the result is too large, or a divisor is 0.
    #[inline(always)]
    pub fn apply(self, ty: Type, a: i64, b: i64) -> Option<i64> {
        let (first, second) = (Dir::unpack(a), Dir::unpack(b));
        // Whether a division that rounds toward 0 has rounded up.
        let is_rounded_up = || a.wrapping_rem(b) != 0 && (a < 0) != (b < 0);
        match (self, ty) {
            (Self::Axis(axis), _) => Some([first.rows, first.cols][axis].into()),
            (Self::Not, _) => Some(1 - a),
            (Self::Xor, _) => Some(a ^ b),
            (Self::Equal, _) => Some((a == b).into()),
            (Self::Less, _) => Some((a < b).into()),
            (Self::Greater, _) => Some((a > b).into()),
            (Self::Least, _) => Some(a.min(b)),
            (Self::Most, _) => Some(a.max(b)),
            (Self::Rotate, _) => Some(first.rotated().pack()),
            (Self::Add, Type::Direction) => first.plus(1, second).map(Dir::pack),
            (Self::Subtract, Type::Direction) => first.plus(-1, second).map(Dir::pack),
            (Self::Multiply, Type::Direction) => Dir::STAY.plus(a, second).map(Dir::pack),
            (Self::Negate, _) => a.checked_neg(),
            (Self::Abs, _) => a.checked_abs(),
            (Self::Add, _) => a.checked_add(b),
            (Self::Subtract, _) => a.checked_sub(b),
            (Self::Multiply, _) => a.checked_mul(b),
            (Self::Divide, _) => Some(a.checked_div(b)? - i64::from(is_rounded_up())),
            (Self::Remainder, _) => {
                (b != 0).then(|| a.wrapping_rem(b) + if is_rounded_up() { b } else { 0 })
            }
            (
                Self::Const(_)
                | Self::Param(_)
                | Self::Table(_)
                | Self::Length(_)
                | Self::Holds(_)
                | Self::Layer(_)
                | Self::Counter(_)
                | Self::Rows
                | Self::Cols
                | Self::Row
                | Self::Col
                | Self::Kind(_)
                | Self::Field(_)
                | Self::Var(_)
                | Self::Pattern(_)
                | Self::Entry
                | Self::Walled
                | Self::Chance
                | Self::And
                | Self::Or
                | Self::If
                | Self::Look
                | Self::Neighbours { .. }
                | Self::Traverse(_)
                | Self::Reduce(_)
                | Self::Per(_),
                _,
            ) => unreachable!("{self:?} needs more than its operands"),
        }
    }
}

/// A function that traverses the board to give each cell a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Traversal {
    /// (from, direction, through)
    Ray,
    /// (from, through)
    Flood,
    /// The distance, with nothing in the way. (from, true)
    Straight { diagonal: bool },
    /// (from, through, and perhaps cost)
    Distance,
    /// (to, through)
    Toward,
    /// (cells, and for each [forward](super::Tiling::forward) direction whether one joins the next)
    Groups,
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

impl Reduce {
    /// Takes one more cell's `value` into a total.
    #[inline(always)]
    pub fn join(self, total: i128, value: i128) -> i128 {
        match self {
            Self::Sum => total + value,
            Self::Min => total.min(value),
            Self::Max | Self::Any => total.max(value),
            Self::First => total,
        }
    }
}
