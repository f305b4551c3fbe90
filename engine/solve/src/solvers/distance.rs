//! Derives from the rules a formula that is less in states that are nearer to a good solution.
//! It is only a guide.

use gridwright_core::game::{Does, Expr, Game, Op, Reduce, Type};
use gridwright_core::text::Span;

use crate::scenery::changing_kinds;

/// A rise of a counter outweighs so many cells of distance.
const COUNTER_WEIGHT: i64 = 32;

pub fn distance(game: &Game) -> Expr {
    let goal = &game.goal;
    if let Some(given) = goal.guide.as_ref().or(goal.estimate.as_ref()) {
        return given.clone();
    }
    let deriver = Deriver { changes: changing_kinds(game) };
    let mut terms = Vec::from_iter(goal.win.iter().map(|win| deriver.gap(win, true)));
    match &goal.score {
        Some(score) if score.most => terms.push(number(Op::Negate, [score.key.clone()])),
        Some(score) => terms.push(score.key.clone()),
        None => terms.extend(rising_counters(game).map(|counter| {
            number(Op::Multiply, [constant(-COUNTER_WEIGHT), number(Op::Counter(counter), [])])
        })),
    }
    Expr::fold(Op::Add, Type::Number, terms, Span::default())
}

fn number<const N: usize>(op: Op, args: [Expr; N]) -> Expr {
    Expr::new(op, Type::Number, args.into(), Span::default())
}

fn constant(value: i64) -> Expr {
    Expr::constant(value, Type::Number, Span::default())
}

fn everywhere() -> Expr {
    Expr::constant(1, Type::Flag, Span::default())
}

fn all_of(flags: impl IntoIterator<Item = Expr>) -> Expr {
    let flags = [everywhere()].into_iter().chain(flags);
    Expr::fold(Op::And, Type::Flag, flags.collect(), Span::default())
}

fn manhattan(to: Expr) -> Expr {
    number(Op::Straight { diagonal: false }, [to, everywhere()])
}

fn conjuncts(flag: &Expr) -> Vec<&Expr> {
    match flag.op {
        Op::And => flag.args.iter().flat_map(conjuncts).collect(),
        Op::Const(1) => Vec::new(),
        _ => vec![flag],
    }
}

/// The counters that moves only raise, which are most likely things collected or stages passed.
fn rising_counters(game: &Game) -> impl Iterator<Item = usize> {
    fn raises(to: &Expr, counter: usize) -> bool {
        match to.op {
            Op::Add => to.args.iter().any(|it| it.op == Op::Counter(counter)),
            Op::Least => to.args.iter().any(|it| raises(it, counter)),
            _ => false,
        }
    }
    let mut only_rises = vec![None; game.counters.len()];
    game.visit_steps(&mut |step| {
        if let Does::SetCounter { counter, ref to } = step.does {
            *only_rises[counter].get_or_insert(true) &= raises(to, counter);
        }
    });
    // A counter that can lose the game is more likely a clock.
    let mut note = |part: &Expr| {
        if let Op::Counter(counter) = part.op {
            only_rises[counter] = None;
        }
    };
    game.goal.lose.iter().for_each(|lose| lose.visit(&mut note));
    (0..game.counters.len()).filter(move |&counter| only_rises[counter] == Some(true))
}

struct Deriver {
    /// By kind, whether steps change it.
    changes: Vec<bool>,
}

impl Deriver {
    fn is_fixed(&self, flag: &Expr) -> bool {
        let mut is_fixed = !flag.open;
        flag.visit(&mut |part| match part.op {
            Op::Kind(kind) => is_fixed &= !self.changes[kind],
            Op::Field(_) | Op::Counter(_) | Op::Pattern(_) => is_fixed = false,
            _ => {}
        });
        is_fixed
    }

    /// How far `flag` is from having the `wanted` value. It is 0 where it has.
    fn gap(&self, flag: &Expr, wanted: bool) -> Expr {
        let beyond = |a: &Expr, b: &Expr, margin| {
            let difference = number(Op::Subtract, [a.clone(), b.clone()]);
            number(Op::Most, [constant(0), number(Op::Add, [difference, constant(margin)])])
        };
        match (flag.op, &flag.args[..]) {
            (Op::Not, [inner]) => self.gap(inner, !wanted),
            (Op::And | Op::Or, [a, b]) => {
                let needs_both = (flag.op == Op::And) == wanted;
                number(
                    if needs_both { Op::Add } else { Op::Least },
                    [a, b].map(|it| self.gap(it, wanted)),
                )
            }
            (Op::Equal, [a, b]) if wanted && a.ty == Type::Number => {
                number(Op::Abs, [number(Op::Subtract, [a.clone(), b.clone()])])
            }
            (Op::Less, [low, high]) | (Op::Greater, [high, low]) => match wanted {
                true => beyond(low, high, 1),
                false => beyond(high, low, 0),
            },
            (Op::Reduce(Reduce::Any), [grid, cells]) if wanted => self.gap_to_one(grid, cells),
            (Op::Reduce(Reduce::Any), [grid, cells]) => self.gap_to_none(grid, cells),
            _ => {
                number(Op::If, [flag.clone(), constant((!wanted).into()), constant(wanted.into())])
            }
        }
    }

    /// How far `grid` is from holding on one of the `cells`.
    fn gap_to_one(&self, grid: &Expr, cells: &Expr) -> Expr {
        let least = |of, on| number(Op::Reduce(Reduce::Min), [of, on, constant(1000)]);
        let parts = [conjuncts(grid), conjuncts(cells)].concat();
        let mover =
            parts.iter().position(|it| matches!(it.op, Op::Kind(kind) if self.changes[kind]));
        let Some(mover) = mover else { return least(self.gap(grid, true), cells.clone()) };
        let others = parts.iter().enumerate().filter(|&(index, _)| index != mover);
        let is_place =
            |flag: &Expr| matches!(flag.op, Op::Kind(_)) || flag.grid && self.is_fixed(flag);
        let (places, conditions): (Vec<_>, Vec<_>) =
            others.map(|(_, &it)| it.clone()).partition(is_place);
        let mut gap = self.gap(&all_of(conditions), true);
        if !places.is_empty() {
            gap = number(Op::Add, [gap, manhattan(all_of(places))]);
        }
        least(gap, parts[mover].clone())
    }

    /// How far `grid` is from holding on none of the `cells`. What must be on fixed cells also
    /// counts its way there.
    fn gap_to_none(&self, grid: &Expr, cells: &Expr) -> Expr {
        let parts = [conjuncts(grid), conjuncts(cells)].concat();
        let (fixed, varying): (Vec<_>, Vec<_>) =
            parts.into_iter().cloned().partition(|it| it.grid && self.is_fixed(it));
        let offenders = all_of(fixed.iter().chain(&varying).cloned());
        let is_misplaced =
            !fixed.is_empty() && varying.iter().any(|it| matches!(it.op, Op::Kind(_)));
        let gap = match is_misplaced {
            true => {
                number(Op::Add, [constant(1), manhattan(all_of(fixed).negation(Span::default()))])
            }
            false => self.gap(grid, false),
        };
        number(Op::Reduce(Reduce::Sum), [gap, offenders])
    }
}
