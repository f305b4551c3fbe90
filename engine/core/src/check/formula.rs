//! The names, operators and types of formulas.

use super::fields::cells_of;
use super::rolls::rolled_once;
use super::{Checker, Meaning, WRITTEN_OUT};
use crate::game::{Expr, FAR, FieldId, IT, Op, Tiling, Type};
use crate::syntax::formula::{self, Form, Formula};
use crate::syntax::{Literal, Text};
use crate::text::Span;

const MAX_DEPTH: usize = 200;
const MAX_SIZE: usize = 200_000;
const BUILTINS: [&str; 8] = ["stay", "true", "false", "far", "row", "col", "rows", "cols"];

impl Checker<'_> {
    pub(super) fn parse(&mut self, literal: Literal) -> Option<Formula> {
        self.text(literal).and_then(|text| self.accept(formula::parse(self.source, &text)))
    }

    pub(super) fn any_formula(&mut self, literal: Literal) -> Option<Expr> {
        self.parse(literal).and_then(|parsed| self.expr(&parsed))
    }

    /// A formula of type `ty`, with one value or one per cell.
    pub(super) fn formula(&mut self, literal: Literal, ty: Type) -> Option<Expr> {
        let expr = self.any_formula(literal)?;
        self.expect(expr, ty)
    }

    pub(super) fn single(&mut self, literal: Literal, ty: Type) -> Option<Expr> {
        let expr = self.formula(literal, ty)?;
        self.expect_single(expr)
    }

    pub(super) fn constant(&mut self, literal: Literal, ty: Type) -> Option<Expr> {
        let expr = self.formula(literal, ty)?;
        self.expect_constant(expr)
    }

    pub(super) fn expect(&mut self, expr: Expr, ty: Type) -> Option<Expr> {
        let excerpt = self.source.excerpt(expr.span);
        let help = match (expr.ty, ty) {
            (found, wanted) if found == wanted => return Some(expr),
            (Type::Flag, Type::Number) => return Some(expr),
            (Type::Number, Type::Flag) => format!("compare it: `{excerpt} > 0`"),
            (Type::Direction, Type::Flag) => format!("compare it: `{excerpt} != stay`"),
            (Type::Number, Type::Direction)
                if expr.op == Op::Subtract
                    && expr.args.iter().all(|it| it.grid && matches!(it.op, Op::Var(_))) =>
            {
                let [to, from] = [0, 1].map(|it| self.source.excerpt(expr.args[it].span));
                format!(
                    "the offset is `({to}.row - {from}.row) * down + ({to}.col - {from}.col) * right`"
                )
            }
            (Type::Direction, _) => {
                "a direction is no number; take its `.row` or `.col`, or follow it with `look`"
                    .into()
            }
            _ => {
                "a direction is `up`, `down`, `left`, `right`, `stay`, or is built from them".into()
            }
        };
        let message = format!("expected {}, but this is {}", ty.name(), expr.ty.name());
        self.error_with(expr.span, message, help)
    }

    pub(super) fn expect_single(&mut self, expr: Expr) -> Option<Expr> {
        let expr = if expr.grid && self.scope.may_roll { rolled_once(&expr) } else { expr };
        let help = match expr.ty {
            _ if !expr.grid => return Some(expr),
            _ if matches!(expr.op, Op::Field(_)) && self.meaning("me").is_some() => {
                "for the field of one entity, put `me` before the dot"
            }
            Type::Flag => "reduce it with `any(...)`, `none(...)`, `all(...)` or `count(...)`",
            Type::Number => "reduce it with `sum(...)`, `min(...)` or `max(...)`",
            Type::Direction => "take the value of one entity, as in `me.facing`",
        };
        // Among conditions that are joined, the only one with a value for each cell is at fault.
        let mut culprit = &expr;
        while let (Op::And | Op::Or, &[only]) =
            (culprit.op, &Vec::from_iter(culprit.args.iter().filter(|it| it.grid))[..])
            && culprit.span.contains(only.span)
        {
            culprit = only;
        }
        self.error_with(culprit.span, "expected one value, but this has one for each cell", help)
    }

    pub(super) fn expect_constant(&mut self, expr: Expr) -> Option<Expr> {
        let mut varying = None;
        expr.visit(&mut |part| {
            if part.grid
                || matches!(part.op, Op::Counter(_) | Op::Reduce(_) | Op::Var(1..) | Op::Layer(_))
            {
                varying = Some(part.span);
            }
        });
        let help = "it can use numbers, params, `rows` and `cols`";
        varying.map_or(Some(expr), |span| {
            self.error_with(span, "this must be known before the game starts", help)
        })
    }

    /// Counts more `operations`, nested `depth` deep, against the limits on size and depth.
    pub(super) fn count_operations(
        &mut self,
        operations: usize,
        depth: usize,
        span: Span,
    ) -> Option<()> {
        self.found.size += operations;
        if self.found.size > MAX_SIZE {
            return self.too_many(span, MAX_SIZE, &format!("operations, {WRITTEN_OUT}"));
        } else if self.scope.depth + depth > MAX_DEPTH {
            let excess = format!("this is over {MAX_DEPTH} operations deep");
            return self.error(span, format!("with each `define` written out, {excess}"));
        }
        Some(())
    }

    /// Copies a formula for one more use, which counts towards the limits.
    pub(super) fn copy(&mut self, expr: &Expr) -> Option<Expr> {
        fn depth(expr: &Expr) -> usize {
            expr.args.iter().map(|arg| depth(arg) + 1).max().unwrap_or(0)
        }
        let mut size = 0;
        expr.visit(&mut |_| size += 1);
        self.count_operations(size, depth(expr), expr.span).map(|()| expr.clone())
    }

    pub(super) fn expr(&mut self, formula: &Formula) -> Option<Expr> {
        self.count_operations(1, 1, formula.span)?;
        self.scope.depth += 1;
        let expr = self.form(&formula.form, formula.span);
        self.scope.depth -= 1;
        expr
    }

    /// A formula for the entry of `values` at `index`.
    pub(super) fn entry_of(&mut self, values: Vec<Expr>, index: Expr, owner: &str) -> Option<Expr> {
        let Some(ty) = values.first().map(|first| first.ty) else {
            return self.error(index.span, format!("{owner} has no values"));
        };
        let values = self.each(values, |this, value| {
            if value.ty == ty {
                return Some(value);
            }
            let message =
                format!("this is {}, but the first value is {}", value.ty.name(), ty.name());
            this.error_with(value.span, message, format!("the values of {owner} have one type"))
        });
        Some(Expr::new(Op::Entry, ty, [vec![index.clone()], values?].concat(), index.span))
    }

    pub(super) fn typed(&mut self, formula: &Formula, ty: Type) -> Option<Expr> {
        let expr = self.expr(formula)?;
        self.expect(expr, ty)
    }

    fn form(&mut self, form: &Form, span: Span) -> Option<Expr> {
        match form {
            Form::Number(number) => Some(Expr::constant(*number, Type::Number, span)),
            Form::Name(name) => self.name(name).map(|expr| Expr { span, ..expr }),
            Form::Dotted(owner, field) => self.dotted(owner, field, span),
            Form::Index(name, index) => {
                match (self.meaning(&name.value), self.typed(index, Type::Number)) {
                    (Some(Meaning::Param(param)), index) if self.found.params[param].table => {
                        Some(Expr::new(Op::Table(param), Type::Number, vec![index?], span))
                    }
                    (Some(Meaning::Define(define)), index) if self.list(define).is_some() => {
                        let values = self.entries_of(define, name);
                        self.entry_of(values?, index?, "a list").map(|expr| Expr { span, ..expr })
                    }
                    (Some(Meaning::List(_)), index) => self.list_entry(name, index?, span),
                    (Some(Meaning::Broken), _) => None,
                    (None, _) => {
                        self.unknown("table", name, |it| matches!(it, Meaning::Param(_)), &[])
                    }
                    _ => self.error(name.span, format!("`{}` is no table or list", name.value)),
                }
            }
            Form::List(_) => {
                let help = "name it in `define`, and take an entry: `name[0]`";
                self.error_with(span, "a list is no value", help)
            }
            Form::Call(name, arguments) => self.call(name, arguments, span),
            Form::Unary("not", inner) => Some(self.typed(inner, Type::Flag)?.negation(span)),
            Form::Unary(_, inner) => {
                let inner = self.expr(inner)?;
                Some(Expr::new(Op::Negate, inner.ty.in_sums(), vec![inner], span))
            }
            Form::Binary("in", sides) => {
                let value = self.expr(&sides[0])?;
                self.ask_list(Some(value), &sides[1], span)
            }
            Form::Binary(operator, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.expr(side));
                self.binary(operator, left?, right?, span)
            }
        }
    }

    fn binary(&mut self, operator: &str, left: Expr, right: Expr, span: Span) -> Option<Expr> {
        use Type::{Direction, Flag, Number};
        let left = self.operand(operator, left, &right);
        let right = self.operand(operator, right, &left);
        self.warn_of_different_cells(operator, &left, &right, span);
        let like_left = left.ty.in_sums();
        let (op, wanted, ty) = match operator {
            "and" => (Op::And, [Flag; 2], Flag),
            "or" => (Op::Or, [Flag; 2], Flag),
            "xor" => (Op::Xor, [Flag; 2], Flag),
            "==" | "!=" => (Op::Equal, [like_left; 2], Flag),
            "<" | ">=" => (Op::Less, [Number; 2], Flag),
            ">" | "<=" => (Op::Greater, [Number; 2], Flag),
            "+" => (Op::Add, [like_left; 2], like_left),
            "-" => (Op::Subtract, [like_left; 2], like_left),
            "*" if left.ty == Direction && right.ty != Direction => {
                return self.binary("*", right, left, span);
            }
            "*" => (Op::Multiply, [Number, right.ty.in_sums()], right.ty.in_sums()),
            "/" => (Op::Divide, [Number; 2], Number),
            _ => (Op::Remainder, [Number; 2], Number),
        };
        let (left, right) = (self.expect(left, wanted[0]), self.expect(right, wanted[1]));
        let expr = Expr::new(op, ty, vec![left?, right?], span);
        Some(if ["!=", ">=", "<="].contains(&operator) { expr.negation(span) } else { expr })
    }

    fn name(&mut self, name: &Text) -> Option<Expr> {
        let (word, span) = (&*name.value, name.span);
        let leaf = |op, ty| Some(Expr::leaf(op, ty, span));
        match self.meaning(word) {
            Some(Meaning::Param(param)) if self.found.params[param].table => {
                let help = format!("take an entry: `{word}[0]`");
                self.error_with(span, format!("`{word}` is a table"), help)
            }
            Some(Meaning::Param(param)) => leaf(Op::Param(param), Type::Number),
            Some(Meaning::Counter(counter)) => {
                leaf(Op::Counter(counter), self.found.counters[counter].ty)
            }
            Some(Meaning::List(_)) => {
                let help = format!("write `{word}[0]`, `length({word})` or `x in {word}`");
                self.error_with(span, format!("`{word}` has several values"), help)
            }
            Some(Meaning::Kind(kind)) => {
                leaf(Op::Kind(self.level_of(kind).unwrap_or(kind)), Type::Flag)
            }
            Some(Meaning::Define(define)) => self.expand_formula(define, name, &[]),
            Some(Meaning::Value { var, ty, grid }) => {
                Some(Expr { grid, ..leaf(Op::Var(var), ty)? })
            }
            Some(Meaning::Cell(var) | Meaning::Entity(var, _)) => Some(cells_of(var, span)),
            Some(Meaning::Pattern(pattern)) => leaf(Op::Pattern(2 * pattern + 1), Type::Flag),
            Some(Meaning::Formula(value) | Meaning::Field { value, .. }) => self.copy(&value),
            Some(Meaning::Walk) => {
                let help = format!("follow it with `Repeat(along: \"{word}\", steps: [...])`");
                self.error_with(span, format!("`{word}` is a whole walk"), help)
            }
            Some(Meaning::Broken) => None,
            None => match (word, self.found.tiling.names().find(|it| it.0 == word)) {
                (_, Some((_, dir))) => Some(Expr::direction(dir, span)),
                ("moves", _) if self.scope.is_in_goal => Some(self.moves_made(span)),
                ("floor", _) if self.found.tiling == Tiling::Floors => self.floor(span),
                ("stay", _) => leaf(Op::Const(0), Type::Direction),
                ("true" | "false", _) => leaf(Op::Const((word == "true").into()), Type::Flag),
                ("far", _) => leaf(Op::Const(FAR), Type::Number),
                ("row", _) => leaf(Op::Row, Type::Number),
                ("col", _) => leaf(Op::Col, Type::Number),
                ("rows", _) => leaf(Op::Rows, Type::Number),
                ("cols", _) => leaf(Op::Cols, Type::Number),
                _ => self.unknown_name(name),
            },
        }
    }

    /// Each cell's floor, from 0.
    fn floor(&mut self, span: Span) -> Option<Expr> {
        let [row, rows] = [Op::Row, Op::Rows].map(|op| Expr::leaf(op, Type::Number, span));
        Some((self.found.floors.clone()? * row).with(Op::Divide, Type::Number, rows))
    }

    fn builtins(&self) -> Vec<&'static str> {
        self.found.tiling.names().map(|it| it.0).chain(BUILTINS).collect()
    }

    pub(super) fn is_known(&mut self, name: &str) -> bool {
        self.meaning(name).is_some() || self.builtins().contains(&name)
    }

    fn unknown_name<T>(&mut self, name: &Text) -> Option<T> {
        let word = &*name.value;
        let has_field =
            |fields: &[FieldId]| fields.iter().any(|&it| self.found.fields[it].name == word);
        let help = match self.found.kinds.iter().find(|kind| has_field(&kind.fields)) {
            Some(kind) => format!("a field goes with its kind: `{}.{word}`", kind.name),
            None if word == "me" => "`me` is known inside `Each` and its `order`, and in the `pick`, `prefer` and `amount` of a `Target`".into(),
            None if word == self.found.vars[IT] => "`it` is known in the legend, for a range of tokens".into(),
            None if self.found.derived.iter().any(|name| name == word) => {
                "a name from `derive` is known only after its `Let`, and not in `setup`; use `define`".into()
            }
            None if self.found.vars.iter().any(|var| var == word) => {
                "a choice lasts for its action's steps, and a `Let` for the rest of its list of steps".into()
            }
            None if super::functions::is_function(word) => format!("`{word}` is a function: write `{word}(...)`"),
            None if ["above", "below", "floor"].contains(&word) => {
                "it is known on boards with floors: add `floors: 2` to `board`".into()
            }
            None if ["mine", "theirs"].contains(&word) => {
                "it is known where `players` names two kinds".into()
            }
            None if word == "moves" => "`moves` is known in `goal` and `answer`; elsewhere, keep a counter".into(),
            None if ["north", "south", "west", "east", "up", "down"].contains(&word) => {
                let named = self.found.tiling.names().take(self.found.tiling.directions().len());
                let (last, names) = (self.found.tiling.directions().len() - 1, Vec::from_iter(named.map(|it| it.0)));
                format!("the directions are `{}` and `{}`", names[..last].join("`, `"), names[last])
            }
            None => return self.unknown("name", name, |_| true, &self.builtins()),
        };
        self.error_with(name.span, format!("unknown name `{word}`"), help)
    }
}
