//! The built-in functions.

use super::{Checker, Meaning};
use crate::game::{Dir, Expr, Op, Reduce, Tiling, Traversal, Type};
use crate::syntax::Text;
use crate::syntax::formula::{Argument, Form, Formula};
use crate::text::Span;
use crate::wording::plural;

/// Each function's name, its parameters, and the operation that it is built on. The parameters with
/// a colon are named, and optional. The operation also picks the routine that checks a call.
const FUNCTIONS: [(&str, &str, Op); 32] = [
    ("if", "condition, then, otherwise", Op::If),
    ("abs", "number", Op::Abs),
    ("sign", "number", Op::Most),
    ("rotate", "direction", Op::Rotate),
    ("cell", "row, col", Op::And),
    ("chance", "times, total", Op::Chance),
    ("look", "grid, direction, else:", Op::Look),
    ("other", "grid", Op::Look),
    ("walled", "direction", Op::Walled),
    ("bonded", "direction", Op::Walled),
    ("length", "list", Op::Length(0)),
    ("top", "value", Op::Layer(0)),
    ("pile", "number", Op::Layer(0)),
    ("adjacent", "grid", Op::Neighbours { diagonal: false }),
    ("around", "grid", Op::Neighbours { diagonal: true }),
    ("manhattan", "from", Op::Traverse(Traversal::Straight { diagonal: false })),
    ("chebyshev", "from", Op::Traverse(Traversal::Straight { diagonal: true })),
    ("ray", "from, direction, through:", Op::Traverse(Traversal::Ray)),
    ("flood", "from, through:", Op::Traverse(Traversal::Flood)),
    ("distance", "from, through:, cost:", Op::Traverse(Traversal::Distance)),
    ("toward", "to, through:", Op::Traverse(Traversal::Toward)),
    ("groups", "cells, join:", Op::Traverse(Traversal::Groups)),
    ("connected", "cells", Op::Not),
    ("fits", "pattern", Op::Pattern(0)),
    ("count", "flags, where:, per:", Op::Reduce(Reduce::Sum)),
    ("any", "flags, where:, per:", Op::Reduce(Reduce::Any)),
    ("none", "flags, where:, per:", Op::Reduce(Reduce::Any)),
    ("all", "flags, where:, per:", Op::Reduce(Reduce::Any)),
    ("sum", "numbers, where:, per:", Op::Reduce(Reduce::Sum)),
    ("min", "numbers, where:, per:, else:", Op::Reduce(Reduce::Min)),
    ("max", "numbers, where:, per:, else:", Op::Reduce(Reduce::Max)),
    ("first", "grid, where:, per:", Op::Reduce(Reduce::First)),
];

/// The name of the direction to the neighbour in a `join`. Its space keeps it apart from any name
/// that an author can declare.
pub(super) const OTHER: &str = "the other";

/// The argument of each parameter, where one is given.
type Slots<'f> = [Option<&'f Formula>; 4];

fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.into_iter().map(|(name, ..)| name)
}

pub(super) fn is_function(name: &str) -> bool {
    names().any(|known| known == name)
}

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &Text, arguments: &[Argument], span: Span) -> Option<Expr> {
        let builtin = FUNCTIONS.into_iter().find(|(known, ..)| *known == name.value);
        let own =
            self.scope.names.iter().rfind(|it| it.name.value == name.value).map(|it| &it.meaning);
        let (word, parameters, op) = match (own, builtin) {
            (Some(&Meaning::Define(define)), _)
                if builtin.is_none()
                    || arguments.is_empty()
                    || !self.found.defines[define].parameters.is_empty() =>
            {
                self.meaning(&name.value);
                return self.expand_formula(define, name, arguments).map(|it| Expr { span, ..it });
            }
            (_, Some(builtin)) => builtin,
            (Some(Meaning::Broken), _) => return None,
            _ => {
                let mistake =
                    self.source.diagnose(name.span, format!("unknown function `{}`", name.value));
                return self.report(match &*name.value {
                    "distinct" | "unique" => mistake.help(
                        "no value is twice in a row if `none(count(x, per: [row, x.n]) > 1)`",
                    ),
                    "implies" => mistake.help("write `not a or b`, or `all(b, where: a)`"),
                    other => mistake.suggest(other, names()),
                });
            }
        };
        if matches!(word, "min" | "max")
            && arguments.len() > 1
            && arguments.iter().all(|it| it.name.is_none())
        {
            let values = self.each(arguments, |this, it| this.typed(&it.value, Type::Number))?;
            let op = if word == "min" { Op::Least } else { Op::Most };
            return Some(Expr::fold(op, Type::Number, values, span));
        }
        let slots = self.arguments(word, parameters, arguments, span)?;
        match op {
            Op::Traverse(Traversal::Groups) => self.elsewhere(|this| this.groups(slots, span)),
            Op::Not => self.elsewhere(|this| this.connected(slots[0]?, span)),
            Op::Reduce(how) => self.elsewhere(|this| this.total(word, how, slots, span)),
            Op::Length(_) => self.ask_list(None, slots[0]?, span),
            Op::Layer(_) => self.of_pile(slots[0]?, word == "pile").map(|it| Expr { span, ..it }),
            _ => self.function(word, op, slots, span),
        }
    }

    /// Checks what is read on other cells, where no member of a pile is meant.
    fn elsewhere<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.for_member(None, check).0
    }

    /// A flag that holds everywhere unless it is given.
    fn everywhere(&mut self, flag: Option<&Formula>, span: Span) -> Option<Expr> {
        flag.map_or(Some(Expr::constant(1, Type::Flag, span)), |it| self.typed(it, Type::Flag))
    }

    fn function(&mut self, word: &str, op: Op, slots: Slots, span: Span) -> Option<Expr> {
        use Type::{Direction, Flag, Number};
        let new = |op, ty, args: &[Expr]| Expr::new(op, ty, args.into(), span);
        let number = |value| Expr::constant(value, Number, span);
        let mut args =
            self.each(slots.into_iter().flatten().enumerate(), |this, (slot, it)| {
                match (op, slot) {
                    (Op::Look, 0) | (Op::Neighbours { .. } | Op::Traverse(_), _) => {
                        this.elsewhere(|this| this.expr(it))
                    }
                    _ => this.expr(it),
                }
            })?;
        let first = args[0].ty;
        // `through` is everywhere unless it is given.
        let through = if op == Op::Traverse(Traversal::Ray) { 2 } else { 1 };
        if op.reads_whole_board() && slots[through].is_none() {
            args.insert(through, Expr::constant(1, Flag, span));
        }
        let (wanted, ty): (&[Type], _) = match op {
            Op::If => {
                let ty = if args[1].ty == args[2].ty { args[1].ty } else { args[1].ty.in_sums() };
                (&[Flag, ty, ty], ty)
            }
            Op::Look => (&[first, Direction, first], first),
            Op::Rotate => (&[Direction], Direction),
            Op::Walled => (&[Direction], Flag),
            Op::Chance => (&[Number; 2], Flag),
            Op::Traverse(Traversal::Ray) => (&[Flag, Direction, Flag], Flag),
            Op::Traverse(Traversal::Flood) | Op::Pattern(_) => (&[Flag, Flag], Flag),
            Op::Traverse(Traversal::Straight { .. } | Traversal::Distance) => {
                (&[Flag, Flag, Number], Number)
            }
            Op::Traverse(Traversal::Toward) => (&[Flag, Flag], Direction),
            _ => (&[Number; 2], Number),
        };
        let args =
            self.each(args.into_iter().zip(wanted), |this, (arg, &ty)| this.expect(arg, ty))?;
        Some(match (word, &args[..]) {
            ("sign", [value]) => {
                new(op, ty, &[number(-1), new(Op::Least, ty, &[number(1), value.clone()])])
            }
            ("chance", _) => self.chance(args, span)?,
            ("bonded", [dir]) => self.bonded(dir, span)?,
            ("rotate", [dir]) if self.found.tiling == Tiling::Hex => {
                (0..3).try_for_each(|_| self.copy(dir).map(drop))?;
                Expr { span, ..self.rotated(dir.clone()) }
            }
            ("cell", [row, col]) => {
                let is = |axis, value: &Expr| {
                    new(Op::Equal, Flag, &[new(axis, Number, &[]), value.clone()])
                };
                new(op, Flag, &[is(Op::Row, row), is(Op::Col, col)])
            }
            ("look", [_, dir, otherwise]) => {
                let inside = new(op, Flag, &[Expr::constant(1, Flag, span), self.copy(dir)?]);
                new(Op::If, ty, &[inside, new(op, ty, &args[..2]), otherwise.clone()])
            }
            ("other", [grid]) => match self.meaning(OTHER) {
                Some(Meaning::Formula(dir)) => new(op, ty, &[grid.clone(), dir]),
                Some(_) => return None,
                None => return self.error(span, "`other` is known in the `join` of `groups`"),
            },
            ("fits", &[Expr { op: Op::Pattern(index), .. }]) => {
                new(Op::Pattern(index & !1), ty, &[])
            }
            ("fits", _) => return self.error(args[0].span, "expected the name of a pattern"),
            _ => Expr::new(op, ty, args, span),
        })
    }

    /// Two neighbours are joined if `join` holds on either of them.
    fn groups(&mut self, [cells, join, ..]: Slots, span: Span) -> Option<Expr> {
        let cells = self.typed(cells?, Type::Flag);
        let forward = self.found.tiling.forward();
        let mut holds = |dir: Dir| {
            self.scoped(|this| {
                let way = Meaning::Formula(Expr::direction(dir, span));
                this.bind(Text { value: OTHER.into(), span }, way);
                this.everywhere(join, span)
            })
        };
        let joins = forward.map(|dir| {
            let ends = vec![holds(dir)?, holds(dir.reversed())?.seen_at(dir)];
            Some(Expr::fold(Op::Or, Type::Flag, ends, span))
        });
        let joins = joins.collect::<Option<Vec<_>>>()?;
        let args = [vec![cells?], joins].concat();
        Some(Expr::new(Op::Traverse(Traversal::Groups), Type::Number, args, span))
    }

    /// No cell is left out by a flood from the first.
    fn connected(&mut self, cells: &Formula, span: Span) -> Option<Expr> {
        let cells = self.typed(cells, Type::Flag)?;
        let [among, own, through] = [self.copy(&cells)?, self.copy(&cells)?, self.copy(&cells)?];
        let from =
            own & Expr::place(span).equals(Expr::place(span).reduce(Reduce::First, among, None));
        let reached =
            Expr::new(Op::Traverse(Traversal::Flood), Type::Flag, vec![from, through], span);
        Some(!(!reached).reduce(Reduce::Any, cells, None))
    }

    /// What `per` gives: one label, or a list of them.
    fn labels(&mut self, per: &Formula) -> Option<Vec<Expr>> {
        match &per.form {
            Form::List(labels) if !labels.is_empty() => {
                self.each(labels, |this, it| this.typed(&it.value, Type::Number))
            }
            _ => Some(vec![self.typed(per, Type::Number)?]),
        }
    }

    fn total(
        &mut self,
        word: &str,
        how: Reduce,
        [grid, cells, per, otherwise]: Slots,
        span: Span,
    ) -> Option<Expr> {
        let (grid, cells) = (self.expr(grid?), self.everywhere(cells, span));
        let labels = self.optional(per, Self::labels);
        let otherwise = self.optional(otherwise, |this, it| this.typed(it, Type::Number));
        let (wanted, ty) = match (word, how) {
            ("count", _) => (Type::Flag, Type::Number),
            (_, Reduce::Any) => (Type::Flag, Type::Flag),
            (_, Reduce::First) => (grid.as_ref()?.ty, grid.as_ref()?.ty),
            _ => (Type::Number, Type::Number),
        };
        let grid = self.expect(grid?, wanted)?;
        let mut args = vec![if word == "all" { grid.negation(span) } else { grid }, cells?];
        let (labels, otherwise) = (labels?, otherwise?);
        let op = if labels.is_some() { Op::Per(how) } else { Op::Reduce(how) };
        args.extend(labels.into_iter().flatten());
        if let (Op::Per(_), Some(otherwise)) = (op, &otherwise) {
            let mut some = vec![Expr::constant(1, Type::Flag, span)];
            some.extend(self.each(&args[1..], Self::copy)?);
            let some = Expr::new(Op::Per(Reduce::Any), Type::Flag, some, span);
            let best = Expr::new(op, ty, args, span);
            return Some(Expr::new(Op::If, ty, vec![some, best, otherwise.clone()], span));
        }
        args.extend(self.optional(otherwise, Self::expect_single)?);
        let total = Expr::new(op, ty, args, span);
        Some(if matches!(word, "none" | "all") { total.negation(span) } else { total })
    }

    fn arguments<'f>(
        &mut self,
        function: &str,
        parameters: &str,
        given: &'f [Argument],
        span: Span,
    ) -> Option<Slots<'f>> {
        let usage = format!("write `{function}({})`", parameters.replace(':', ": ..."));
        let parameters: Vec<_> = parameters.split(", ").collect();
        let required = parameters.iter().filter(|it| !it.ends_with(':')).count();
        let (unnamed, named): (Vec<_>, Vec<_>) = given.iter().partition(|it| it.name.is_none());
        if unnamed.len() != required {
            let wanted = plural(required, "unnamed argument");
            let message = format!("`{function}` takes {wanted}, not {}", unnamed.len());
            return self.error_with(span, message, usage);
        }
        let mut slots = std::array::from_fn(|slot| unnamed.get(slot).map(|it| &it.value));
        for argument in named {
            let name = argument.name.as_ref()?;
            match parameters.iter().position(|it| it.strip_suffix(':') == Some(&name.value)) {
                Some(slot) if slots[slot].replace(&argument.value).is_none() => {}
                Some(_) => {
                    return self.error(name.span, format!("`{}` is given twice", name.value));
                }
                None => {
                    let message = format!("`{function}` has no `{}`", name.value);
                    return self.error_with(name.span, message, usage);
                }
            }
        }
        Some(slots)
    }
}
