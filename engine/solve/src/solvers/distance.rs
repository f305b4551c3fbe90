//! Derives from the rules a formula that is less in states that are nearer to a good solution.
//! It is only a guide.

use gridwright_core::game::{Does, Expr, Game, KindId, Op, Reduce, Traversal, Type, World};
use gridwright_core::text::Span;

use crate::scenery::changing_kinds;

/// To collect or to use up one thing outweighs so many cells of distance.
const THING: i64 = 64;

pub fn distance(game: &Game, start: &World) -> Expr {
    let goal = &game.goal;
    if let Some(given) = goal.guide.as_ref().or(goal.estimate.as_ref()) {
        return given.clone();
    }
    let deriver = Deriver { changes: changing_kinds(game), avatar: avatar(game, start) };
    let mut terms = Vec::from_iter(goal.win.iter().map(|win| deriver.gap(win, true)));
    match &goal.score {
        Some(score) if score.most => terms.push(number(Op::Negate, [score.key.clone()])),
        Some(score) => terms.push(score.key.clone()),
        None => {
            terms.extend(rises(game).map(|(counter, rise)| deriver.to_raise(game, counter, rise)))
        }
    }
    Expr::fold(Op::Add, Type::Number, terms, Span::default())
}

/// The kind with a single entity that an action moves, if there is one.
fn avatar(game: &Game, start: &World) -> Option<KindId> {
    let mut moved = Vec::new();
    for step in game.actions.iter().flat_map(|action| &action.steps) {
        step.visit(&mut |step| {
            if let Does::Move(motion) = &step.does {
                moved.extend(&motion.who.kinds);
            }
        });
    }
    moved.into_iter().find(|&kind| start.count(game, kind) == 1)
}

fn plus(a: Expr, times: i64, b: Expr) -> Expr {
    number(Op::Add, [a, number(Op::Multiply, [constant(times), b])])
}

fn least(of: Expr, cells: Expr, otherwise: i64) -> Expr {
    number(Op::Reduce(Reduce::Min), [of, cells, constant(otherwise)])
}

/// The empty cells round the things of a kind. Things that are used up by meeting must stay together.
fn scatter(kind: &Expr) -> Expr {
    let around = number(Op::Neighbours { diagonal: true }, [kind.clone()]);
    number(Op::Reduce(Reduce::Sum), [plus(constant(8), -1, around), kind.clone()])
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
    number(Op::Traverse(Traversal::Straight { diagonal: false }), [to, everywhere()])
}

fn conjuncts(flag: &Expr) -> Vec<&Expr> {
    match flag.op {
        Op::And => flag.args.iter().flat_map(conjuncts).collect(),
        Op::Const(1) => Vec::new(),
        _ => vec![flag],
    }
}

/// The counters that moves only raise, each with an amount by which one does. They most likely count
/// things collected, or stages passed.
fn rises(game: &Game) -> impl Iterator<Item = (usize, &Expr)> {
    fn rise(to: &Expr, counter: usize) -> Option<&Expr> {
        match (to.op, &to.args[..]) {
            (Op::Add, [own, more] | [more, own]) if own.op == Op::Counter(counter) => Some(more),
            (Op::Least, args) => args.iter().find_map(|it| rise(it, counter)),
            _ => None,
        }
    }
    // By counter: nothing until it is set, and then its rise for as long as it has only risen.
    let mut rises = vec![None; game.counters.len()];
    game.visit_steps(&mut |step| {
        if let Does::SetCounter { counter, ref to } = step.does {
            let new = rise(to, counter);
            rises[counter] = Some(rises[counter].unwrap_or(new).and(new));
        }
    });
    // A counter that can lose the game is more likely a clock.
    let mut note = |part: &Expr| {
        if let Op::Counter(counter) = part.op {
            rises[counter] = None;
        }
    };
    game.goal.lose.iter().for_each(|lose| lose.visit(&mut note));
    rises.into_iter().enumerate().filter_map(|(counter, rise)| Some((counter, rise??)))
}

struct Deriver {
    /// By kind, whether steps change it.
    changes: Vec<bool>,
    avatar: Option<KindId>,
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

    /// How far the avatar is from the nearest cell where all `flags` hold that only name things.
    fn way_to(&self, flags: &[&Expr]) -> Expr {
        let Some(avatar) = self.avatar.map(Op::Kind) else { return constant(0) };
        let things = flags.iter().filter(|it| matches!(it.op, Op::Kind(_) | Op::Field(_)));
        let things = Vec::from_iter(things.filter(|it| it.op != avatar).map(|&it| it.clone()));
        if things.is_empty() {
            return constant(0);
        }
        let avatar = Expr::leaf(avatar, Type::Flag, Span::default());
        number(Op::Least, [least(manhattan(all_of(things)), avatar, 0), constant(THING / 2)])
    }

    /// It falls as a counter rises, and as the avatar nears the things that its `rise` counts.
    fn to_raise(&self, game: &Game, counter: usize, rise: &Expr) -> Expr {
        let value = number(Op::Counter(counter), []);
        let counted = rise.args.iter().filter(|_| rise.op == Op::Reduce(Reduce::Sum));
        let way = self
            .way_to(&Vec::from_iter(counted.filter(|it| it.ty == Type::Flag).flat_map(conjuncts)));
        let most = game.counters[counter].max.clone();
        let has_room = Expr::new(Op::Less, Type::Flag, vec![value.clone(), most], Span::default());
        plus(plus(constant(0), -THING, value), 2, number(Op::If, [has_room, way, constant(0)]))
    }

    /// How far `flag` is from having the `wanted` value. It is 0 where it has.
    fn gap(&self, flag: &Expr, wanted: bool) -> Expr {
        let beyond = |a: &Expr, b: &Expr, margin| {
            let difference = number(Op::Subtract, [a.clone(), b.clone()]);
            number(Op::Most, [constant(0), number(Op::Add, [difference, constant(margin)])])
        };
        let with_scatter = |gap, count: &Expr| match (count.op, count.args.first()) {
            (Op::Reduce(Reduce::Sum), Some(kind)) if matches!(kind.op, Op::Kind(_)) => {
                plus(scatter(kind), THING, gap)
            }
            _ => gap,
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
                with_scatter(number(Op::Abs, [number(Op::Subtract, [a.clone(), b.clone()])]), a)
            }
            (Op::Less, [low, high]) | (Op::Greater, [high, low]) => match wanted {
                true => with_scatter(beyond(low, high, 1), low),
                false => with_scatter(beyond(high, low, 0), high),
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
        let least = |of, cells| least(of, cells, THING * THING);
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
        let sum = |gap| number(Op::Reduce(Reduce::Sum), [gap, offenders]);
        match &varying[..] {
            _ if is_misplaced => {
                sum(plus(constant(1), 1, manhattan(all_of(fixed).negation(Span::default()))))
            }
            [kind @ Expr { op: Op::Kind(_), .. }] => {
                plus(self.way_to(&[kind]), THING, sum(constant(1)))
            }
            _ => sum(self.gap(grid, false)),
        }
    }
}
