//! Random formulas of a given type.

use crate::games::{Author, Name, Store};
use gridwright_core::game::Type::{self, Direction, Flag, Number};

/// Whether a formula may differ from cell to cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Single,
    Grid,
}

use Extent::{Grid, Single};

/// In a form, `F`, `N` and `D` stand for a flag, a number and a direction of the formula's own
/// extent. With `'` they are a grid, and with `!` a single value.
struct Forms {
    anywhere: &'static [&'static str],
    grids: &'static [&'static str],
    /// Those that can fault.
    risky: &'static [&'static str],
}

#[rustfmt::skip]
const FORMS: [Forms; 3] = [
    Forms {
        anywhere: &[
            "(not F)", "(F and F)", "(F or F)", "(F xor F)", "(F == F)", "(N == N)", "(N != N)",
            "(N < N)", "(N <= N)", "(N > N)", "(N >= N)", "(D == D)", "(D != D)", "if(F, F, F)",
            "any(F')", "none(F', where: F')", "all(F', where: F')", "first(F', where: F')",
            "both(F, F)", "connected(F')",
        ],
        grids: &[
            "look(F, D)", "look(F, D!)", "ray(F, D)", "ray(F, D, through: not F)", "flood(F)",
            "flood(F, through: not F)", "(adjacent(F) > 0)", "(not F)", "(F or F)",
            "walled(D)", "cell(N % 3, N % 3)", "shape", "fits(shape)", "look(F, D, else: F)",
            "any(F, per: N)", "all(F, where: F, per: groups(F))",
        ],
        risky: &["(N % N == 0)"],
    },
    Forms {
        anywhere: &[
            "(N + N)", "(N - N)", "(N * N)", "(-N)", "abs(N)", "min(N, N)", "max(N, N)", "(N / 2)",
            "(N / -3)", "(N % 3)", "(N % -4)", "(N / (2 * N + 1))", "(N % (2 * N - 1))", "(F + N)",
            "if(F, N, N)", "table[N % 4]", "count(F')", "sum(N', where: F')", "max(N')",
            "min(N', where: F', else: N!)", "max(N', where: F', else: N!)", "first(N', where: F')",
            "sign(N)", "min(N, N, N)", "(D).row", "(D).col",
        ],
        grids: &[
            "look(N, D)", "adjacent(N)", "around(N)", "around(F)", "min(manhattan(F), 9)",
            "min(chebyshev(F), 9)", "min(distance(F, through: not F), 9)", "manhattan(F)",
            "groups(F)", "groups(not F, join: N > other(N))", "sum(N, where: F, per: N)",
            "min(N, where: F, per: N, else: N)", "max(N, per: row)", "first(N, where: F, per: N)",
            "min(distance(F, through: not F, cost: abs(N)), 99)", "look(N, D, else: N)",
            "count(F, per: [N, N])", "count(true, per: groups(F))", "sum(N, per: groups(F))",
        ],
        risky: &["(N / N)", "(N % N)", "table[N]", "min(N', where: F')", "max(N', where: F')",
            "ways[N].row", "min(distance(F', cost: N'))"],
    },
    Forms {
        anywhere: &[
            "(D + D)", "(D - D)", "(-D)", "rotate(D)", "if(F, D, D)", "if(F, D, stay)", "(2 * D)",
            "((N % 3 - 1) * D)", "(D * F)", "first(D', where: F')", "ways[N % 3]",
        ],
        grids: &["look(D, D)", "toward(F)", "toward(F, through: not F)", "first(D, per: N)"],
        risky: &["if(F, far * (far * D), D)"],
    },
];

/// What the forms use, for the rule file.
pub const DEFINES: &str =
    r#"define: {"both(a, b)": "a and b", "ways": "[left, stay, down + right]"}"#;

pub fn all_forms() -> impl Iterator<Item = (Type, &'static str)> {
    [Flag, Number, Direction].into_iter().zip(&FORMS).flat_map(|(ty, forms)| {
        forms.anywhere.iter().chain(forms.grids).chain(forms.risky).map(move |&form| (ty, form))
    })
}

/// A form with an `operand` for each of its letters, given the type and the mark after it.
pub fn fill(form: &str, mut operand: impl FnMut(Type, Option<char>) -> String) -> String {
    let mut text = String::new();
    let mut form = form.chars().peekable();
    while let Some(letter) = form.next() {
        match "FND".find(letter) {
            Some(index) => {
                text += &operand(
                    [Flag, Number, Direction][index],
                    form.next_if(|it| "'!".contains(*it)),
                )
            }
            None => text.push(letter),
        }
    }
    text
}

impl Author {
    pub fn formula(&mut self, ty: Type, extent: Extent) -> String {
        let depth = self.pick(&[0, 0, 0, 0, 1, 1, 1, 1, 2, 3]);
        self.nested(ty, extent, depth)
    }

    pub fn nested(&mut self, ty: Type, extent: Extent, depth: u32) -> String {
        if depth == 0 {
            return self.leaf(ty, extent);
        }
        let forms = &FORMS[ty as usize];
        let forms = match extent {
            _ if self.takes_risk() => forms.risky,
            Grid if self.chance(40) => forms.grids,
            _ => forms.anywhere,
        };
        let form = self.pick(forms);
        fill(form, |ty, mark| {
            let extent = mark.map_or(extent, |it| if it == '!' { Single } else { Grid });
            let depth = self.rng.u32(0..depth);
            self.nested(ty, extent, depth)
        })
    }

    fn leaf(&mut self, ty: Type, extent: Extent) -> String {
        let fits = |name: &&Name| name.ty == ty && (extent == Grid || name.extent == Single);
        let names: Vec<_> = self.names.iter().filter(fits).map(|it| it.text.clone()).collect();
        match ty {
            // The latest names are the choices, `me` and the results of steps.
            _ if !names.is_empty() && self.chance(25) => names[names.len() - 1].clone(),
            _ if !names.is_empty() && self.chance(if ty == Flag { 92 } else { 60 }) => {
                self.pick(&names)
            }
            Flag if self.chance(75) => format!("any({})", self.leaf(Flag, Grid)),
            Number if extent == Grid && self.chance(50) => self.pick(&["row", "col"]).into(),
            _ => self.constant(ty),
        }
    }

    pub fn constant(&mut self, ty: Type) -> String {
        let constants: &[&str] = match ty {
            Flag => &["true", "true", "false"],
            Number => &["0", "1", "1", "2", "3", "5", "(-1)", "(-4)", "rows", "cols", "size"],
            Direction => &["up", "down", "left", "right", "up", "left", "(down + right)", "stay"],
        };
        self.pick(constants).into()
    }

    /// A formula whose value `store` can hold, unless it takes a risk.
    pub fn value_for(&mut self, store: &Store, extent: Extent) -> String {
        let value = self.formula(store.ty, extent);
        let &Store { min, max, .. } = store;
        match store.ty {
            Flag => value,
            _ if self.takes_risk() => value,
            Number if self.chance(30) => format!("max({min}, min({max}, {value}))"),
            Number => format!("{value} % {} + {min}", max - min + 1),
            Direction => {
                let flag = self.formula(Flag, extent);
                let last = self.constant(Direction);
                format!("if({value} == up, {max} * left, if({flag}, {last}, down))")
            }
        }
    }
}
