//! Steps.

use super::parts::Parts;
use super::{Checker, Meaning};
use crate::game::{Does, Expr, Rounds, Step, Targeting, Type, VarId};
use crate::syntax::{Literal, rules as tree};
use crate::text::Span;

impl Checker<'_> {
    pub(super) fn steps(&mut self, steps: &[tree::Step]) -> Option<Vec<Step>> {
        let steps = self.scoped(|this| {
            this.each(steps, |this, step| match (this.step(step)?, step) {
                (step, tree::Step::Place { .. }) => {
                    let help = "it is a choice made before the first move; to add entities later, use `Spawn`";
                    this.error_with(step.span, "`Place` belongs directly in `setup`", help)
                }
                (step, _) => Some(step),
            })
        });
        steps.map(|steps| self.with_throws(steps))
    }

    pub(super) fn setup(&mut self, steps: &[tree::Step]) -> Option<Vec<Step>> {
        let steps = self.may_roll(|this| this.scoped(|this| this.each(steps, Self::step)))?;
        Some(self.with_throws(steps)).inspect(|steps| self.check_rolls_in_setup(steps))
    }

    /// Names declared in `derive` last to the end of the file, and only its steps can set them.
    pub(super) fn derive(&mut self, steps: &[tree::Step]) -> Option<Vec<Step>> {
        let steps = self.each(steps, Self::step);
        self.found.locals.clear();
        let mut reported = None;
        let mut check = |step: &Step| match step.does {
            Does::Let { .. } | Does::SetLocal { .. } | Does::Target(_) => {}
            Does::If { .. } | Does::Repeat { .. } | Does::Each { .. } => {}
            _ if reported.replace(step.span) == Some(step.span) => {}
            _ => {
                let help = "name values with `Let`, and change those with `Set`";
                self.error_with::<()>(step.span, "`derive` cannot change the game", help);
            }
        };
        steps.iter().flatten().for_each(|step| step.visit(&mut check));
        steps
    }

    fn step(&mut self, tree: &tree::Step) -> Option<Step> {
        // A step counts even if it has a mistake, so that no `Do` is written out without end.
        self.found.size += usize::from(!self.scope.expanding.is_empty());
        let ((name, argument), mut does) = (tree.name(), self.does(tree)?);
        let mut span = match (argument, &does) {
            (Some(argument), _) => self.span(argument),
            (_, Does::Repeat { steps, .. }) => steps.first().map_or(Span::default(), |it| it.span),
            _ => Span::default(),
        };
        // RON keeps no span for the step itself, so its name is looked for before its argument.
        if let Some(start) = self.source.text[..span.start].rfind(name) {
            span = Span { start, end: start + name.len() };
        }
        if !["If", "Repeat", "Each", "Do"].contains(&name) {
            does = self.mending_bonds(does, span);
        }
        let mut step = Step { does, name, span, is_part: false };
        step.sign(name, span);
        self.count_parts(&step).map(|()| step)
    }

    fn does(&mut self, step: &tree::Step) -> Option<Does> {
        use tree::Step as Tree;
        Some(match *step {
            Tree::Move { .. } | Tree::Slide { .. } => self.motion(step)?,
            Tree::Rewrite { .. } => self.rewrite(step)?,
            Tree::Turn { way, who, at, ring } => self.turn(way, who, at, ring)?,
            Tree::Add { name, value } => self.add(name, value)?,
            Tree::Take { name, index, value } => self.take(name, index, value)?,
            Tree::Target { who, at, pick, ref prefer, amount, name, aim } => {
                let by = self.selection(who, at);
                let (me, pick, prefer, amount) = self.with_me(by.as_ref(), |this, me| {
                    let amount = this.optional(amount, |this, it| this.formula(it, Type::Number));
                    let pick = this.formula(pick, Type::Flag);
                    (me, pick, this.each(prefer, Self::preference), amount)
                });
                if name.is_none() && aim.is_none() {
                    let help = "add `name: \"hits\"` for the cells picked, or `aim: \"way\"` for the offsets to them";
                    self.error_with::<()>(self.span(who), "this `Target` keeps no result", help);
                }
                let hits =
                    self.optional(name, |this, it| this.variable(it, Some((Type::Number, true))));
                let aim =
                    self.optional(aim, |this, it| this.variable(it, Some((Type::Direction, true))));
                let amount =
                    amount?.unwrap_or_else(|| Expr::constant(1, Type::Number, self.span(who)));
                let (by, pick, prefer) = (by?, pick?, prefer?);
                let targeting = Targeting { by, me, pick, prefer, amount, hits: hits?, aim: aim? };
                Does::Target(Box::new(targeting))
            }
            Tree::Spawn { who, at, over } => self.scoped(|this| {
                let rounds = this.optional(over, |this, it| this.rounds_over(it, None));
                let (thing, at) = (this.new_thing(who, None), this.formula(at, Type::Flag));
                let spawn = this.spawn(thing?, at?);
                let Some(rounds) = rounds? else { return Some(spawn) };
                let mut parts = Parts::default();
                parts.push(Does::Repeat { rounds, steps: vec![Step::part(spawn)] });
                Some(parts.finish())
            })?,
            Tree::Remove { who, at } => self.selection(who, at).map(|who| self.remove(who))?,
            Tree::Set { name, to, at } => self.set(name, to, at)?,
            Tree::Let { name, be } => {
                let be = self.any_formula(be);
                let var = self.variable(name, be.as_ref().map(|it| (it.ty, it.grid)));
                self.found.locals.extend(var);
                Does::Let { var: var?, be: be? }
            }
            Tree::Roll { name, ref among, at, weight } => self.roll(name, among, at, weight)?,
            Tree::Pay(amount) => Does::Pay(self.single(amount, Type::Number)?),
            Tree::Say(text) => Does::Say(self.template(text)?),
            Tree::Do(call) => {
                let steps = self.parse(call).and_then(|call| self.expand_steps(call));
                let steps = self.count_operations(0, 0, self.span(call)).and(steps)?;
                Does::Repeat { rounds: Rounds::Once, steps }
            }
            Tree::If { when, ref then, ref otherwise } => {
                let flag = self.single(when, Type::Flag);
                let then = self.steps(then);
                let otherwise = self.steps(otherwise);
                Does::If { when: flag?, then: then?, otherwise: otherwise? }
            }
            Tree::Repeat { times, index, along, over, ref steps } => {
                let (rounds, steps) =
                    self.scoped(|this| (this.rounds(times, index, along, over), this.steps(steps)));
                Does::Repeat { rounds: rounds?, steps: steps? }
            }
            Tree::Each { who, at, ref order, limit, ref steps } => {
                let selection = self.selection(who, at);
                let limit = self.optional(limit, |this, it| this.single(it, Type::Number));
                // Where `me` already has a meaning, `order` sees that one.
                let outer = self.meaning("me").map(|_| self.each(order, Self::preference));
                let (me, order, steps) = self.with_me(selection.as_ref(), |this, me| {
                    (
                        me,
                        outer.unwrap_or_else(|| this.each(order, Self::preference)),
                        this.steps(steps),
                    )
                });
                let (who, order, steps) = (selection?, order?, steps?);
                let Some(limit) = limit? else { return Some(Does::Each { who, me, order, steps }) };
                let (mut parts, mut turn, mut counted) = <(Parts, Parts, Parts)>::default();
                let [zero, one] = [0, 1].map(|it| Expr::number(it, limit.span));
                let left = self.local(&mut parts, zero.clone() + limit);
                turn.set(&left, Expr::flag(true, left.span), left.clone() - one);
                turn.0.extend(steps);
                counted.only_if(zero.less(left), turn);
                parts.push(Does::Each { who, me, order, steps: counted.0 });
                parts.finish()
            }
            Tree::Require { that } => Does::Require(self.single(that, Type::Flag)?),
            Tree::Place { who, count, at } => {
                Does::Place(Box::new(self.placement(who, count, at)?))
            }
        })
    }

    fn rounds(
        &mut self,
        times: Option<Literal>,
        index: Option<Literal>,
        along: Option<Literal>,
        over: Option<Literal>,
    ) -> Option<Rounds> {
        let count = self.optional(times, |this, it| this.single(it, Type::Number));
        let var =
            self.optional(index, |this, it| this.variable(it, Some((Type::Number, false))))?;
        if let Some(over) = over {
            return match times.or(along) {
                Some(_) => {
                    self.error(self.span(over), "a `Repeat` with `over` has no `times` or `along`")
                }
                None => self.rounds_over(over, var),
            };
        } else if let (Some(index), None) = (index, times) {
            return self.error(self.span(index), "`index` needs `times`, the rounds to count");
        }
        let Some(along) = along else {
            return Some(count?.map_or(Rounds::UntilSettled, |count| Rounds::Times(count, var)));
        };
        let name = self.text(along)?;
        match self.meaning(&name.value) {
            _ if times.is_some() => {
                self.error(name.span, "a `Repeat` has `times` or `along`, not both")
            }
            Some(Meaning::Walk) => {
                let dir = self.new_var(&name);
                self.bind(name, Meaning::Value { var: dir, ty: Type::Direction, grid: false });
                Some(Rounds::Along(dir))
            }
            Some(Meaning::Broken) => None,
            _ => {
                let help =
                    format!("choose one in the action: `each: {{\"{}\": Walks(2)}}`", name.value);
                self.error_with::<()>(name.span, format!("`{}` is not a walk", name.value), help);
                self.declare_broken(&name)
            }
        }
    }

    /// Declares the result of a step, given its type and whether it is a grid.
    pub(super) fn variable(&mut self, name: Literal, shape: Option<(Type, bool)>) -> Option<VarId> {
        let name = self.text(name)?;
        let Some((ty, grid)) = shape else { return self.declare_broken(&name) };
        let var = self.new_var(&name);
        self.declare(&name, Meaning::Value { var, ty, grid });
        Some(var)
    }
}
