//! The built-in functions.

use std::iter::zip;

use super::Checker;
use crate::game::{Expr, Op, Reduce, Type};
use crate::syntax::Text;
use crate::syntax::formula::Argument;
use crate::text::Span;
use crate::wording::plural;

#[derive(Clone, Copy, PartialEq)]
enum Function {
    If,
    Abs,
    Rotate,
    Look,
    Neighbours {
        diagonal: bool,
    },
    /// The distance, with nothing in the way.
    Straight {
        diagonal: bool,
    },
    Ray,
    Flood,
    Distance,
    Toward,
    Count,
    Any,
    None,
    All,
    Sum,
    Min,
    Max,
    First,
}

/// Each function's name and parameters. Those with a colon are named, and optional.
const FUNCTIONS: [(&str, &str, Function); 20] = [
    ("if", "condition, then, otherwise", Function::If),
    ("abs", "number", Function::Abs),
    ("rotate", "direction", Function::Rotate),
    ("look", "grid, direction", Function::Look),
    ("adjacent", "grid", Function::Neighbours { diagonal: false }),
    ("around", "grid", Function::Neighbours { diagonal: true }),
    ("manhattan", "from", Function::Straight { diagonal: false }),
    ("chebyshev", "from", Function::Straight { diagonal: true }),
    ("ray", "from, direction, through:", Function::Ray),
    ("flood", "from, through:", Function::Flood),
    ("distance", "from, through:", Function::Distance),
    ("toward", "to, through:", Function::Toward),
    ("count", "flags, where:", Function::Count),
    ("any", "flags, where:", Function::Any),
    ("none", "flags, where:", Function::None),
    ("all", "flags, where:", Function::All),
    ("sum", "numbers, where:", Function::Sum),
    ("min", "numbers, where:, else:", Function::Min),
    ("max", "numbers, where:, else:", Function::Max),
    ("first", "grid, where:", Function::First),
];

fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.into_iter().map(|(name, ..)| name)
}

pub(super) fn is_function(name: &str) -> bool {
    names().any(|known| known == name)
}

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &Text, arguments: &[Argument], span: Span) -> Option<Expr> {
        use Type::{Direction, Flag, Number};
        let Some((word, parameters, function)) =
            FUNCTIONS.into_iter().find(|(known, ..)| *known == name.value)
        else {
            let message = format!("unknown function `{}`", name.value);
            return self
                .report(self.source.diagnose(name.span, message).suggest(&name.value, names()));
        };
        let is_extreme = matches!(function, Function::Min | Function::Max);
        let unnamed = arguments.iter().filter(|argument| argument.name.is_none()).count();
        if is_extreme && !(1..=2).contains(&unnamed) {
            let message = format!("`{word}` takes one grid or two numbers, not {unnamed} values");
            let help = format!("for three numbers, write `{word}(a, {word}(b, c))`");
            return self.error_with(span, message, help);
        }
        let pair = is_extreme && unnamed == 2;
        let parameters = if pair { "number, number" } else { parameters };
        let mut args = self.arguments(word, parameters, arguments, span)?;
        let first = args[0].ty;
        let (op, wanted, ty): (_, &[Type], _) = match function {
            Function::If => {
                let ty = if args[1].ty == args[2].ty { args[1].ty } else { args[1].ty.in_sums() };
                (Op::If, &[Flag, ty, ty], ty)
            }
            Function::Abs => (Op::Abs, &[Number], Number),
            Function::Rotate => (Op::Rotate, &[Direction], Direction),
            Function::Look => (Op::Look, &[first, Direction], first),
            Function::Neighbours { diagonal } => (Op::Neighbours { diagonal }, &[Number], Number),
            Function::Straight { diagonal } => {
                args.push(Expr::constant(1, Flag, span));
                (Op::Distance { diagonal }, &[Flag, Flag], Number)
            }
            Function::Ray => (Op::Ray, &[Flag, Direction, Flag], Flag),
            Function::Flood => (Op::Flood, &[Flag, Flag], Flag),
            Function::Distance => (Op::Distance { diagonal: false }, &[Flag, Flag], Number),
            Function::Toward => (Op::Toward, &[Flag, Flag], Direction),
            Function::Count => (Op::Reduce(Reduce::Sum), &[Flag, Flag], Number),
            Function::Any | Function::None | Function::All => {
                (Op::Reduce(Reduce::Any), &[Flag, Flag], Flag)
            }
            Function::Sum => (Op::Reduce(Reduce::Sum), &[Number, Flag], Number),
            Function::First => (Op::Reduce(Reduce::First), &[first, Flag], first),
            Function::Min if pair => (Op::Least, &[Number; 2], Number),
            Function::Max if pair => (Op::Most, &[Number; 2], Number),
            Function::Min => (Op::Reduce(Reduce::Min), &[Number, Flag, Number], Number),
            Function::Max => (Op::Reduce(Reduce::Max), &[Number, Flag, Number], Number),
        };
        let mut args =
            self.each(args.into_iter().zip(wanted), |this, (arg, &ty)| this.expect(arg, ty))?;
        if matches!(op, Op::Reduce(_)) && args.len() == 3 {
            self.expect_single(args[2].clone())?;
        }
        if function == Function::All {
            args[0] = args[0].clone().negation(span);
        }
        let expr = Expr::new(op, ty, args, span);
        let is_negated = matches!(function, Function::None | Function::All);
        Some(if is_negated { expr.negation(span) } else { expr })
    }

    /// The arguments in the order of the parameters. `where` and `through` default to everywhere.
    fn arguments(
        &mut self,
        function: &str,
        parameters: &str,
        given: &[Argument],
        span: Span,
    ) -> Option<Vec<Expr>> {
        let usage = format!("write `{function}({})`", parameters.replace(':', ": ..."));
        let parameters: Vec<_> = parameters.split(", ").collect();
        let required = parameters.iter().filter(|it| !it.ends_with(':')).count();
        let (unnamed, named): (Vec<_>, Vec<_>) = given.iter().partition(|it| it.name.is_none());
        if unnamed.len() != required {
            let wanted = plural(required, "unnamed argument");
            let message = format!("`{function}` takes {wanted}, not {}", unnamed.len());
            return self.error_with(span, message, usage);
        }
        let mut slots: Vec<_> = unnamed.into_iter().map(Some).collect();
        slots.resize(parameters.len(), None);
        for argument in named {
            let name = argument.name.as_ref()?;
            match parameters.iter().position(|it| it.strip_suffix(':') == Some(&name.value)) {
                Some(slot) if slots[slot].replace(argument).is_none() => {}
                Some(_) => {
                    return self.error(name.span, format!("`{}` is given twice", name.value));
                }
                None => {
                    let message = format!("`{function}` has no `{}`", name.value);
                    return self.error_with(name.span, message, usage);
                }
            }
        }
        let slots =
            zip(slots, parameters).filter(|(slot, name)| slot.is_some() || *name != "else:");
        self.each(slots, |this, (slot, _)| match slot {
            Some(argument) => this.expr(&argument.value),
            None => Some(Expr::constant(1, Type::Flag, span)),
        })
    }
}
