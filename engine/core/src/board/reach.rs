//! How far from any entity a turn can read or write, which is the room that a growing board needs.

use crate::game::{Dir, Does, Expr, Op, Reduce, Rounds, Stage, Step, Traversal, Type};
use crate::reference::constant;
use crate::text::Span;

/// A number of cells, or the part of the rules that has no such bound.
type Bounded = Result<u64, Span>;

pub(super) fn reach(stage: &Stage) -> Bounded {
    let game = &*stage.game;
    let mut reach = Reach { stage, lengths: vec![None; game.vars.len()] };
    let steps = [&game.derive, &game.setup, &game.turn].map(|steps| reach.steps(steps));
    let goal = &game.goal;
    let formulas = [&goal.win, &goal.lose].into_iter().flatten();
    let formulas = formulas.chain(goal.score.iter().map(|score| &score.key));
    steps.into_iter().chain([reach.formulas(formulas)]).try_fold(0, add)
}

fn add(sum: u64, more: Bounded) -> Bounded {
    Ok(sum.saturating_add(more?))
}

fn most(mut all: impl Iterator<Item = Bounded>) -> Bounded {
    all.try_fold(0, |most, it| Ok(it?.max(most)))
}

struct Reach<'a> {
    stage: &'a Stage,
    /// The longest direction that each variable can hold.
    lengths: Vec<Option<u64>>,
}

impl Reach<'_> {
    fn steps(&mut self, steps: &[Step]) -> Bounded {
        steps.iter().map(|step| self.step(step)).try_fold(0, add)
    }

    fn step(&mut self, step: &Step) -> Bounded {
        let read = self.formulas(step.formulas());
        match &step.does {
            Does::Move(motion) if !motion.slide => {
                let length = self.length(&motion.dir);
                motion.name.inspect(|&var| self.lengths[var] = length.ok());
                add(read?, length)
            }
            Does::Stack(stacking) => {
                add(read?, most(stacking.dirs.iter().map(|dir| self.length(dir))))
            }
            Does::SetLocal { to, .. } if to.ty == Type::Direction => Err(step.span),
            Does::Let { var, be } => {
                self.lengths[*var] = self.length(be).ok();
                read
            }
            Does::Remove(_) | Does::Spawn { .. } | Does::Pay(_) | Does::Say(_) => read,
            Does::SetField { .. } | Does::SetKind { .. } | Does::SetLocal { .. } => read,
            Does::SetCounter { .. } | Does::Require(_) | Does::Assert(..) => read,
            Does::If { then, otherwise, .. } => {
                most([read, self.steps(then), self.steps(otherwise)].into_iter())
            }
            Does::Repeat { rounds: Rounds::Once, steps } => self.steps(steps),
            Does::Repeat { rounds: Rounds::Times(times, _), steps } => {
                Ok(self.magnitude(times)?.saturating_mul(self.steps(steps)?))
            }
            Does::Move(_)
            | Does::Target(_)
            | Does::Repeat { .. }
            | Does::Each { .. }
            | Does::Roll(_)
            | Does::Place(_) => Err(step.span),
        }
    }

    fn formulas<'e>(&self, all: impl IntoIterator<Item = &'e Expr>) -> Bounded {
        most(all.into_iter().map(|it| self.formula(it)))
    }

    fn formula(&self, expr: &Expr) -> Bounded {
        let own = match expr.op {
            Op::Row | Op::Col | Op::Rows | Op::Cols => Err(expr.span),
            Op::Look => self.length(&expr.args[1]),
            Op::Neighbours { .. } => Ok(1),
            Op::Pattern(pattern) => self.formula(&self.stage.patterns[pattern]),
            Op::Reduce(_) | Op::Per(_) | Op::Traverse(Traversal::Groups) => Ok(0),
            Op::Traverse(_) => Err(expr.span),
            _ => Ok(0),
        };
        add(self.formulas(&expr.args)?, own)
    }

    /// The most cells that a direction spans along either axis.
    fn length(&self, dir: &Expr) -> Bounded {
        let args = || dir.args.iter().filter(|it| it.ty == Type::Direction);
        let lengths = || args().map(|it| self.length(it));
        match dir.op {
            Op::Const(value) => {
                let Dir { rows, cols } = Dir::unpack(value);
                Ok(rows.unsigned_abs().max(cols.unsigned_abs()).into())
            }
            Op::Field(field) => Ok(self.stage.fields[field].max.unsigned_abs()),
            Op::Counter(counter) => Ok(self.stage.counters[counter].max.unsigned_abs()),
            Op::Var(var) => self.lengths[var].ok_or(dir.span),
            Op::Add | Op::Subtract => lengths().try_fold(0, add),
            Op::Multiply => Ok(self.magnitude(&dir.args[0])?.saturating_mul(most(lengths())?)),
            Op::Negate | Op::Rotate | Op::If | Op::Entry | Op::Look | Op::Reduce(Reduce::First) => {
                most(lengths())
            }
            _ => Err(dir.span),
        }
    }

    fn magnitude(&self, number: &Expr) -> Bounded {
        let mut varies = number.open;
        number.visit(&mut |it| varies |= it.grid || matches!(it.op, Op::Counter(_)));
        let value = (!varies).then(|| constant(self.stage, number, 0).ok()).flatten();
        value.map(i64::unsigned_abs).ok_or(number.span)
    }
}
