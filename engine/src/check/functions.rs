//! The built-in functions.

use super::Checker;
use super::formula::{arithmetic, not};
use crate::error::plural;
use crate::game::{Expr, Op, Reduce, Type};
use crate::syntax::formula::Argument;
use crate::syntax::{Span, Text};

/// How each function is called. Arguments with a colon are named, and optional.
const SIGNATURES: [&str; 20] = [
    "if(condition, then, otherwise)",
    "abs(number)",
    "rotate(direction)",
    "look(grid, direction)",
    "adjacent(grid)",
    "around(grid)",
    "manhattan(from)",
    "chebyshev(from)",
    "ray(from, direction, through:)",
    "flood(from, through:)",
    "distance(from, through:)",
    "toward(to, through:)",
    "count(flags, where:)",
    "any(flags, where:)",
    "none(flags, where:)",
    "all(flags, where:)",
    "sum(numbers, where:)",
    "min(numbers, where:, else:)",
    "max(numbers, where:, else:)",
    "first(grid, where:)",
];

fn functions() -> impl Iterator<Item = (&'static str, &'static str)> {
    SIGNATURES.into_iter().filter_map(|it| it.strip_suffix(')')?.split_once('('))
}

pub(super) fn is_function(name: &str) -> bool {
    functions().any(|(known, _)| known == name)
}

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &Text, arguments: &[Argument], span: Span) -> Option<Expr> {
        use Type::{Direction, Flag, Number};
        let function = &*name.value;
        let pair = ["min", "max"].contains(&function)
            && matches!(arguments, [_, Argument { name: None, .. }]);
        let Some((_, parameters)) = functions().find(|(known, _)| *known == function) else {
            let mistake = self.source.diagnose(name.span, format!("unknown function `{function}`"));
            return self.report(mistake.suggest(function, functions().map(|it| it.0)));
        };
        let parameters = if pair { "number, number" } else { parameters };
        let mut args = self.arguments(function, parameters, arguments, span)?;
        let last = args.len() - 1;
        let (first, second) = (args[0].ty, args[last.min(1)].ty);
        let everywhere = || Expr::constant(1, Flag, span);
        let (op, wanted, ty): (_, &[Type], _) = match function {
            "if" => {
                let ty = if second == args[2].ty { second } else { arithmetic(second) };
                (Op::If, &[Flag, ty, ty], ty)
            }
            "abs" => (Op::Abs, &[Number], Number),
            "rotate" => (Op::Rotate, &[Direction], Direction),
            "look" => (Op::Look, &[first, Direction], first),
            "adjacent" | "around" => {
                (Op::Neighbours { diagonal: function == "around" }, &[Number], Number)
            }
            "manhattan" | "chebyshev" => {
                args.push(everywhere());
                (Op::Distance { diagonal: function == "chebyshev" }, &[Flag, Flag], Number)
            }
            "ray" => (Op::Ray, &[Flag, Direction, Flag], Flag),
            "flood" => (Op::Flood, &[Flag, Flag], Flag),
            "distance" => (Op::Distance { diagonal: false }, &[Flag, Flag], Number),
            "toward" => (Op::Toward, &[Flag, Flag], Direction),
            "count" => (Op::Reduce(Reduce::Sum), &[Flag, Flag], Number),
            "any" | "none" | "all" => (Op::Reduce(Reduce::Any), &[Flag, Flag], Flag),
            "sum" => (Op::Reduce(Reduce::Sum), &[Number, Flag], Number),
            "first" => (Op::Reduce(Reduce::First), &[first, Flag], first),
            "min" if pair => (Op::Least, &[Number; 2], Number),
            "max" if pair => (Op::Most, &[Number; 2], Number),
            "min" => (Op::Reduce(Reduce::Min), &[Number, Flag, Number], Number),
            _ => (Op::Reduce(Reduce::Max), &[Number, Flag, Number], Number),
        };
        let mut args =
            self.each(args.into_iter().zip(wanted), |this, (arg, &ty)| this.expect(arg, ty))?;
        if matches!(op, Op::Reduce(_)) && args.len() == 3 {
            self.expect_single(args[2].clone())?;
        }
        if function == "all" {
            args[0] = not(args[0].clone(), span);
        }
        let expr = Expr::new(op, ty, args, span);
        Some(if ["none", "all"].contains(&function) { not(expr, span) } else { expr })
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
            return self.error_with(
                span,
                format!("`{function}` takes {wanted}, not {}", unnamed.len()),
                usage,
            );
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
                    return self.error_with(
                        name.span,
                        format!("`{function}` has no `{}`", name.value),
                        usage,
                    );
                }
            }
        }
        let slots = slots
            .into_iter()
            .zip(parameters)
            .filter(|(slot, name)| slot.is_some() || *name != "else:");
        self.each(slots, |this, (slot, _)| match slot {
            Some(argument) => this.expr(&argument.value),
            None => Some(Expr::constant(1, Type::Flag, span)),
        })
    }
}
