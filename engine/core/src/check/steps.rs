//! Steps.

use super::{Checker, Meaning};
use crate::game::{Does, Expr, Rounds, Selection, Step, Targeting, Type, VarId};
use crate::syntax::formula::Form;
use crate::syntax::{Literal, Text, rules as tree};
use crate::text::Span;

impl Checker<'_> {
    pub(super) fn steps(&mut self, steps: &[tree::Step]) -> Option<Vec<Step>> {
        self.scoped(|this| {
            this.each(steps, |this, step| match (this.step(step)?, step) {
                (step, tree::Step::Place { .. }) => {
                    let help = "it is a choice made before the first move; to add entities later, use `Spawn`";
                    this.error_with(step.span, "`Place` belongs directly in `setup`", help)
                }
                (step, _) => Some(step),
            })
        })
    }

    pub(super) fn setup(&mut self, steps: &[tree::Step]) -> Option<Vec<Step>> {
        self.scoped(|this| this.each(steps, Self::step))
    }

    /// Names declared in `derive` last to the end of the file, and only its steps can set them.
    pub(super) fn derive(&mut self, steps: &[tree::Step]) -> Option<Vec<Step>> {
        let steps = self.each(steps, Self::step);
        self.found.locals.clear();
        let mut check = |step: &Step| match step.does {
            Does::Let { .. } | Does::SetLocal { .. } | Does::Target(_) => {}
            Does::If { .. } | Does::Repeat { .. } | Does::Each { .. } => {}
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
        let (does, first) = self.does(tree)?;
        let mut step = Step { does, span: first };
        // RON keeps no span for the step itself, so its name is looked for before its argument.
        if let Some(start) = self.source.text[..first.start].rfind(step.name()) {
            step.span = Span { start, end: start + step.name().len() };
        }
        Some(step)
    }

    /// What a step does, and the span of one of its arguments.
    fn does(&mut self, step: &tree::Step) -> Option<(Does, Span)> {
        use tree::Step as Tree;
        let (does, argument) = match *step {
            Tree::Move { who, .. } | Tree::Slide { who, .. } => {
                (Does::Move(Box::new(self.motion(step)?)), who)
            }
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
                (Does::Target(Box::new(targeting)), who)
            }
            Tree::Spawn { who, at } => {
                let (thing, at) = (self.new_thing(who, None), self.formula(at, Type::Flag));
                (Does::Spawn { thing: thing?, at: at? }, who)
            }
            Tree::Remove { who, at } => (Does::Remove(self.selection(who, at)?), who),
            Tree::Set { name, to, at } => (self.set(name, to, at)?, name),
            Tree::Let { name, be } => {
                let be = self.any_formula(be);
                let var = self.variable(name, be.as_ref().map(|it| (it.ty, it.grid)));
                self.found.locals.extend(var);
                (Does::Let { var: var?, be: be? }, name)
            }
            Tree::Pay(amount) => (Does::Pay(self.single(amount, Type::Number)?), amount),
            Tree::Say(text) => (Does::Say(self.template(text)?), text),
            Tree::Do(call) => {
                let steps = self.parse(call).and_then(|call| self.expand_steps(call));
                let steps = self.count_operations(0, 0, self.span(call)).and(steps)?;
                (Does::Repeat { rounds: Rounds::Once, steps }, call)
            }
            Tree::If { when, ref then, ref otherwise } => {
                let flag = self.single(when, Type::Flag);
                let then = self.steps(then);
                let otherwise = self.steps(otherwise);
                (Does::If { when: flag?, then: then?, otherwise: otherwise? }, when)
            }
            Tree::Repeat { times, index, along, ref steps } => {
                let (rounds, steps) =
                    self.scoped(|this| (this.rounds(times, index, along), this.steps(steps)));
                let (rounds, steps) = (rounds?, steps?);
                let inner = steps.first().map_or(Span::default(), |step| step.span);
                let first = times.or(along).map_or(inner, |it| self.span(it));
                return Some((Does::Repeat { rounds, steps }, first));
            }
            Tree::Each { who, at, ref order, ref steps } => {
                let selection = self.selection(who, at);
                let order = self.each(order, Self::preference);
                let (me, steps) =
                    self.with_me(selection.as_ref(), |this, me| (me, this.steps(steps)));
                (Does::Each { who: selection?, me, order: order?, steps: steps? }, who)
            }
            Tree::Require { that } => (Does::Require(self.single(that, Type::Flag)?), that),
            Tree::Place { who, count, at } => {
                (Does::Place(Box::new(self.placement(who, count, at)?)), who)
            }
        };
        Some((does, self.span(argument)))
    }

    fn rounds(
        &mut self,
        times: Option<Literal>,
        index: Option<Literal>,
        along: Option<Literal>,
    ) -> Option<Rounds> {
        let count = self.optional(times, |this, it| this.single(it, Type::Number));
        let var =
            self.optional(index, |this, it| this.variable(it, Some((Type::Number, false))))?;
        if let (Some(index), None) = (index, times) {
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

    fn set(&mut self, name: Literal, to: Literal, at: Option<Literal>) -> Option<Does> {
        let (value, cells) = (self.any_formula(to), self.cells(at, name));
        let text = self.text(name)?;
        let (owner, field) = match self.parse(name)?.form {
            Form::Dotted(owner, field) => (owner.form, Some(field)),
            plain => (plain, None),
        };
        let Form::Name(owner) = owner else {
            return self.error(text.span, "expected a counter, a kind or `kind.field`");
        };
        let target = match (self.meaning(&owner.value), field) {
            (Some(Meaning::Field { owner, name, .. }), None) => {
                (Some(*owner), Some(Text { value: name, span: text.span }))
            }
            target => target,
        };
        let (kinds, only, field) = match target {
            (Some(Meaning::Counter(_)), None) if at.is_some() => {
                let help = "wrap the step in an `If`";
                return self.error_with(cells?.span, "a counter is on no cell", help);
            }
            (Some(Meaning::Counter(counter)), None) => {
                let to = self.expect(value?, self.found.counters[counter].ty)?;
                return Some(Does::SetCounter { counter, to: self.expect_single(to)? });
            }
            (Some(Meaning::Value { var, ty, grid }), None) if self.found.locals.contains(&var) => {
                let to = Expr { ty, ..self.expect(value?, ty)? };
                if !grid && (to.grid || at.is_some()) {
                    let help =
                        "to make it a grid, give its `Let` one, such as `0 * row` or `row < 0`";
                    let message = format!("`{}` is one value", owner.value);
                    return self.error_with(to.span, message, help);
                }
                return Some(Does::SetLocal { var, at: cells?, to });
            }
            (Some(Meaning::Kind(_)), None) => {
                let (thing, to) = (self.new_thing(name, None), self.expect(value?, Type::Flag));
                return Some(Does::SetKind { thing: thing?, at: cells?, to: to? });
            }
            (Some(Meaning::Kind(kind)), Some(field)) => (vec![kind], None, field),
            (Some(Meaning::Entity(var, kinds)), Some(field)) => (kinds, Some(var), field),
            (Some(Meaning::Broken), _) => return None,
            (Some(_), _) => {
                let help = "only a counter, a kind, a field or a `Let` changes, and that of `derive` only there";
                return self.error_with(text.span, format!("`{}` cannot be set", text.value), help);
            }
            (None, _) => {
                let fits = |it: &Meaning| matches!(it, Meaning::Counter(_) | Meaning::Kind(_));
                return self.unknown("counter or kind", &owner, fits, &[]);
            }
        };
        let fields = self.shared_field(&kinds, &field)?;
        let to = self.expect(value?, self.found.fields[fields[0]].ty)?;
        let who = Selection { kinds, only, ..Selection::nothing(cells?) };
        Some(Does::SetField { who, fields, to })
    }

    /// Declares the result of a step, given its type and whether it is a grid.
    fn variable(&mut self, name: Literal, shape: Option<(Type, bool)>) -> Option<VarId> {
        let name = self.text(name)?;
        let Some((ty, grid)) = shape else { return self.declare_broken(&name) };
        let var = self.new_var(&name);
        self.declare(&name, Meaning::Value { var, ty, grid });
        Some(var)
    }
}
