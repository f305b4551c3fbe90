//! The names, operators and types of formulas.

use super::{Checker, Declared, Found, Meaning};
use crate::game::{Dir, Expr, FAR, FieldId, IT, KindId, Op, Reduce, Type, VarId};
use crate::syntax::formula::{self, Form, Formula};
use crate::syntax::{Literal, Text};
use crate::text::Span;

const MAX_DEPTH: usize = 200;
const MAX_SIZE: usize = 200_000;
const BUILTINS: [&str; 12] =
    ["up", "down", "left", "right", "stay", "true", "false", "far", "row", "col", "rows", "cols"];

impl Checker<'_> {
    pub(super) fn any_formula(&mut self, literal: Literal) -> Option<Expr> {
        let text = self.text(literal)?;
        let parsed = self.accept(formula::parse(self.source, &text))?;
        self.expr(&parsed)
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
            (Type::Direction, _) => {
                "a direction is no number; to step along it, use `look(grid, direction)`".into()
            }
            _ => {
                "a direction is `up`, `down`, `left`, `right`, `stay`, or is built from them".into()
            }
        };
        let message = format!("expected {}, but this is {}", ty.name(), expr.ty.name());
        self.error_with(expr.span, message, help)
    }

    pub(super) fn expect_single(&mut self, expr: Expr) -> Option<Expr> {
        let help = match expr.ty {
            _ if !expr.grid => return Some(expr),
            Type::Flag => "reduce it with `any(...)`, `none(...)`, `all(...)` or `count(...)`",
            Type::Number => "reduce it with `sum(...)`, `min(...)` or `max(...)`",
            Type::Direction => "take the value of one entity, as in `me.facing`",
        };
        self.error_with(expr.span, "expected one value, but this has one for each cell", help)
    }

    pub(super) fn expect_constant(&mut self, expr: Expr) -> Option<Expr> {
        let mut varying = None;
        expr.visit(&mut |part| {
            if part.grid || matches!(part.op, Op::Counter(_) | Op::Reduce(_) | Op::Var(1..)) {
                varying = Some(part.span);
            }
        });
        let help = "it can use numbers, params, `rows` and `cols`";
        varying.map_or(Some(expr), |span| {
            self.error_with(span, "this must be known before the game starts", help)
        })
    }

    /// Counts more operations, and reports the one time that they pass the limit.
    fn grow(&mut self, operations: usize, span: Span) -> Option<()> {
        let before = self.found.size;
        self.found.size += operations;
        if before <= MAX_SIZE && self.found.size > MAX_SIZE {
            let message = format!(
                "with each `define` written out, the formulas have over {MAX_SIZE} operations"
            );
            return self.error(span, message);
        }
        (self.found.size <= MAX_SIZE).then_some(())
    }

    pub(super) fn expr(&mut self, formula: &Formula) -> Option<Expr> {
        self.grow(1, formula.span)?;
        if self.scope.depth >= MAX_DEPTH {
            let message =
                format!("with each `define` written out, this is over {MAX_DEPTH} operations deep");
            return self.error(formula.span, message);
        }
        self.scope.depth += 1;
        let expr = self.form(&formula.form, formula.span);
        self.scope.depth -= 1;
        expr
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
                    (None, _) => {
                        self.unknown("table", name, |it| matches!(it, Meaning::Param(_)), &[])
                    }
                    _ => self.error(name.span, format!("`{}` is not a table param", name.value)),
                }
            }
            Form::Call(name, arguments) => self.call(name, arguments, span),
            Form::Unary("not", inner) => Some(self.typed(inner, Type::Flag)?.negation(span)),
            Form::Unary(_, inner) => {
                let inner = self.expr(inner)?;
                Some(Expr::new(Op::Negate, inner.ty.in_sums(), vec![inner], span))
            }
            Form::Binary(operator, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.expr(side));
                self.binary(operator, left?, right?, span)
            }
        }
    }

    fn binary(&mut self, operator: &str, left: Expr, right: Expr, span: Span) -> Option<Expr> {
        use Type::{Direction, Flag, Number};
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
        let leaf = |op, ty| Some(Expr::new(op, ty, Vec::new(), span));
        match self.meaning(word) {
            Some(Meaning::Param(param)) if self.found.params[param].table => {
                let help = format!("take an entry: `{word}[0]`");
                self.error_with(span, format!("`{word}` is a table"), help)
            }
            Some(Meaning::Param(param)) => leaf(Op::Param(param), Type::Number),
            Some(Meaning::Counter(counter)) => {
                leaf(Op::Counter(counter), self.found.counters[counter].ty)
            }
            Some(Meaning::Kind(kind)) => leaf(Op::Kind(kind), Type::Flag),
            Some(Meaning::Define(define)) => self.expand(define, name),
            Some(Meaning::Value { var, ty, grid }) => {
                Some(Expr { grid, ..leaf(Op::Var(var), ty)? })
            }
            Some(Meaning::Cell(var) | Meaning::Entity(var, _)) => Some(cells_of(var, span)),
            Some(Meaning::Among(value)) => {
                let mut size = 0;
                value.visit(&mut |_| size += 1);
                self.grow(size, span).map(|()| value)
            }
            Some(Meaning::Walk(_)) => {
                let help = format!("follow it with `Repeat(along: \"{word}\", steps: [...])`");
                self.error_with(span, format!("`{word}` is a whole walk"), help)
            }
            Some(Meaning::Broken) => None,
            None => match (word, Dir::NAMES.iter().position(|it| *it == word)) {
                (_, Some(index)) => leaf(Op::Const(Dir::FOUR[index].pack()), Type::Direction),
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

    fn unknown_name<T>(&mut self, name: &Text) -> Option<T> {
        let word = &*name.value;
        let has_field =
            |fields: &[FieldId]| fields.iter().any(|&it| self.found.fields[it].name == word);
        let help = match self.found.kinds.iter().find(|kind| has_field(&kind.fields)) {
            Some(kind) => format!("a field goes with its kind: `{}.{word}`", kind.name),
            None if word == "me" => "`me` is known inside `Each`, and in the `pick`, `prefer` and `amount` of a `Target`".into(),
            None if word == self.found.vars[IT] => "`it` is known in the legend, for a range of tokens".into(),
            None if self.found.vars.iter().any(|var| var == word) => {
                "a choice lasts for its action's steps, and a `Let` for the rest of its list of steps".into()
            }
            None if super::functions::is_function(word) => format!("`{word}` is a function: write `{word}(...)`"),
            None if ["north", "south", "west", "east"].contains(&word) => {
                "the directions are `up`, `down`, `left` and `right`".into()
            }
            None => return self.unknown("name", name, |_| true, &BUILTINS),
        };
        self.error_with(name.span, format!("unknown name `{word}`"), help)
    }

    /// A `define` is checked where it is used, so that it can see the variables there.
    fn expand(&mut self, define: usize, name: &Text) -> Option<Expr> {
        if self.scope.expanding.contains(&define) {
            let help = "a `define` is only a name for a formula; to keep a value, use a counter or a field";
            let message = format!("`{}` is defined in terms of itself", name.value);
            return self.error_with(name.span, message, help);
        }
        self.scope.expanding.push(define);
        let expr = self.expr(&self.found.defines[define].clone());
        self.scope.expanding.pop();
        expr
    }

    /// An unused `define` has no place of its own, so it is checked as if it could see any variable.
    pub(super) fn check_unused_defines(&mut self) {
        let used: Vec<_> = self.scope.names.iter().map(|it| it.used).collect();
        let is_unused = |it: &&Declared| !it.used && matches!(it.meaning, Meaning::Define(_));
        let unused = self.scope.names.iter().filter(is_unused);
        let unused: Vec<_> = unused.map(|it| it.name.clone()).collect();
        self.scoped(|this| {
            for value in this.found.vars.clone().into_iter().chain(["me".into()]) {
                this.declare_broken::<()>(&Text { value, span: Span::default() });
            }
            unused.iter().for_each(|name| drop(this.name(name)));
        });
        self.scope.names.iter_mut().zip(used).for_each(|(name, used)| name.used = used);
    }

    fn dotted(&mut self, owner: &Text, field: &Text, span: Span) -> Option<Expr> {
        let (var, kinds) = match self.meaning(&owner.value) {
            Some(Meaning::Kind(kind)) => {
                return self.field(kind, field).map(|it| self.field_grid(it, span));
            }
            Some(Meaning::Entity(var, kinds)) => (var, kinds),
            Some(Meaning::Cell(var)) => (var, Vec::new()),
            Some(Meaning::Broken) => return None,
            Some(_) => return self.no_fields(owner),
            None if BUILTINS.contains(&&*owner.value) => return self.no_fields(owner),
            None => return self.unknown_name(owner),
        };
        let own = |&kind: &KindId| {
            let Found { kinds, fields, .. } = &self.found;
            kinds[kind].fields.iter().any(|&it| fields[it].name == field.value)
        };
        let grid = match &*field.value {
            "row" if !kinds.iter().any(own) => Expr::new(Op::Row, Type::Number, Vec::new(), span),
            "col" if !kinds.iter().any(own) => Expr::new(Op::Col, Type::Number, Vec::new(), span),
            _ if kinds.is_empty() => {
                return self.error(field.span, "a cell has only `row` and `col`");
            }
            _ => {
                let fields = self.shared_field(&kinds, field)?;
                let mut grids =
                    kinds.iter().zip(fields).map(|(&kind, it)| (kind, self.field_grid(it, span)));
                let first = grids.next()?.1;
                grids.fold(first, |others, (kind, own)| {
                    let here = Expr::new(Op::Kind(kind), Type::Flag, Vec::new(), span);
                    Expr::new(Op::If, own.ty, vec![here, own, others], span)
                })
            }
        };
        Some(Expr::new(Op::Reduce(Reduce::First), grid.ty, vec![grid, cells_of(var, span)], span))
    }

    fn no_fields<T>(&mut self, owner: &Text) -> Option<T> {
        let name = &*owner.value;
        let mistake =
            self.source.diagnose(owner.span, format!("`{name}` is no entity, so it has no fields"));
        self.report(
            match Dir::NAMES.contains(&name)
                && self.scope.names.iter().all(|it| it.name.value != name)
            {
                true => {
                    mistake.help("it is a direction; to follow one, use `look(grid, direction)`")
                }
                false => mistake,
            },
        )
    }

    fn field_grid(&self, field: FieldId, span: Span) -> Expr {
        Expr::new(Op::Field(field), self.found.fields[field].ty, Vec::new(), span)
    }

    /// The field called `name` of each of `kinds`.
    pub(super) fn shared_field(&mut self, kinds: &[KindId], name: &Text) -> Option<Vec<FieldId>> {
        let fields = self.each(kinds, |this, &kind| this.field(kind, name))?;
        let alike = |(&kind, &field): (&KindId, &FieldId)| {
            (self.found.kinds[kind].layer, self.found.fields[field].ty)
                == (self.found.kinds[kinds[0]].layer, self.found.fields[fields[0]].ty)
        };
        if kinds.iter().zip(&fields).all(alike) {
            return Some(fields);
        }
        let differ = format!("in their layer, or in the type of `{}`", name.value);
        self.error(name.span, format!("these kinds differ {differ}"))
    }

    pub(super) fn field(&mut self, kind: KindId, name: &Text) -> Option<FieldId> {
        let kind = &self.found.kinds[kind];
        let names = kind.fields.iter().map(|&field| &*self.found.fields[field].name);
        if let Some(index) = names.clone().position(|it| it == name.value) {
            return Some(kind.fields[index]);
        }
        let mistake = self
            .source
            .diagnose(name.span, format!("`{}` has no field `{}`", kind.name, name.value));
        let (owner, field) = (&kind.name, &*name.value);
        self.report(match field {
            "row" | "col" => {
                mistake.help(format!("for its place, write `first({field}, where: {owner})`"))
            }
            _ if kind.fields.is_empty() => mistake
                .help(format!("declare it: `\"{owner}\": (fields: {{\"{field}\": (max: 9)}})`")),
            _ => mistake.suggest(field, names),
        })
    }
}

fn cells_of(var: VarId, span: Span) -> Expr {
    Expr { grid: true, ..Expr::new(Op::Var(var), Type::Flag, Vec::new(), span) }
}
