//! Steps, and the selections and preferences in them.

use super::{Checker, Meaning};
use crate::game::{
    Does, Expr, KindId, Motion, Preference, Rounds, Selection, Step, Targeting, Thing, Type, VarId,
};
use crate::syntax::formula::{self, Form, Formula};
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

    fn step(&mut self, tree: &tree::Step) -> Option<Step> {
        let (does, first) = self.does(tree)?;
        let mut step = Step { does, span: first };
        // RON keeps no span for the step itself: its name is the last before its argument.
        if let Some(start) = self.source.text[..first.start].rfind(step.name()) {
            step.span = Span { start, end: start + step.name().len() };
        }
        Some(step)
    }

    /// What a step does, and the span of one of its arguments.
    fn does(&mut self, step: &tree::Step) -> Option<(Does, Span)> {
        use tree::Step as Tree;
        let (does, argument) = match *step {
            Tree::Move { who, at, dir, push, strength, ref prefer, sink, .. }
            | Tree::Slide { who, at, dir, push, strength, ref prefer, sink } => {
                if let (Some(strength), None) = (strength, push) {
                    let message = "`strength` needs `push`, the kinds to push";
                    self.error::<()>(self.span(strength), message);
                }
                let selection = self.selection(who, at);
                let dir = self.formula(dir, Type::Direction);
                let push = self.optional(push, Self::kinds);
                let strength = self.optional(strength, |this, it| this.single(it, Type::Number));
                let prefer = self.each(prefer, Self::preference);
                let sink = self.optional(sink, |this, it| this.formula(it, Type::Flag));
                let motion = Motion {
                    who: selection?,
                    dir: dir?,
                    push: push?.unwrap_or_default(),
                    strength: strength?,
                    prefer: prefer?,
                    sink: sink?,
                    must: matches!(step, Tree::Move { must: true, .. }),
                    slide: matches!(step, Tree::Slide { .. }),
                };
                self.warn_of_idle_push(&motion, who);
                (Does::Move(Box::new(motion)), who)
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
                let (thing, at) = (self.new_thing(who), self.formula(at, Type::Flag));
                (Does::Spawn { thing: thing?, at: at? }, who)
            }
            Tree::Remove { who, at } => (Does::Remove(self.selection(who, at)?), who),
            Tree::Set { name, to, at } => (self.set(name, to, at)?, name),
            Tree::Let { name, be } => {
                let be = self.any_formula(be);
                let var = self.variable(name, be.as_ref().map(|it| (it.ty, it.grid)));
                (Does::Let { var: var?, be: be? }, name)
            }
            Tree::If { when, ref then, ref otherwise } => {
                let flag = self.single(when, Type::Flag);
                let then = self.steps(then);
                let otherwise = self.steps(otherwise);
                (Does::If { when: flag?, then: then?, otherwise: otherwise? }, when)
            }
            Tree::Repeat { times, along, ref steps } => {
                let (rounds, steps) =
                    self.scoped(|this| (this.rounds(times, along), this.steps(steps)));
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
                let (thing, at) = (self.new_thing(who), self.cells(at, who));
                let count = self.optional(count, |this, it| this.constant(it, Type::Number))?;
                let count =
                    count.unwrap_or_else(|| Expr::constant(1, Type::Number, self.span(who)));
                (Does::Place { thing: thing?, count, at: at? }, who)
            }
        };
        Some((does, self.span(argument)))
    }

    fn rounds(&mut self, times: Option<Literal>, along: Option<Literal>) -> Option<Rounds> {
        let Some(along) = along else {
            return times.map_or(Some(Rounds::UntilSettled), |it| {
                self.single(it, Type::Number).map(Rounds::Times)
            });
        };
        let name = self.text(along)?;
        match self.meaning(&name.value) {
            _ if times.is_some() => {
                self.error(name.span, "a `Repeat` has `times` or `along`, not both")
            }
            Some(Meaning::Walk(walk)) => {
                let dir = self.new_var(&name);
                self.bind(name, Meaning::Value { var: dir, ty: Type::Direction, grid: false });
                Some(Rounds::Along { walk, dir })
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
        let (owner, field) = match self.accept(formula::parse(self.source, &text))?.form {
            Form::Name(owner) => (owner, None),
            Form::Dotted(owner, field) => (owner, Some(field)),
            _ => return self.error(text.span, "expected a counter, a kind or `kind.field`"),
        };
        let (kinds, only, field) = match (self.meaning(&owner.value), field) {
            (Some(Meaning::Counter(_)), None) if at.is_some() => {
                let help = "wrap the step in an `If`";
                return self.error_with(cells?.span, "a counter is on no cell", help);
            }
            (Some(Meaning::Counter(counter)), None) => {
                let to = self.expect(value?, self.found.counters[counter].ty)?;
                return Some(Does::SetCounter { counter, to: self.expect_single(to)? });
            }
            (Some(Meaning::Kind(_)), None) => {
                let (thing, to) = (self.new_thing(name), self.expect(value?, Type::Flag));
                return Some(Does::SetKind { thing: thing?, at: cells?, to: to? });
            }
            (Some(Meaning::Kind(kind)), Some(field)) => (vec![kind], None, field),
            (Some(Meaning::Entity(var, kinds)), Some(field)) => (kinds, Some(var), field),
            (Some(Meaning::Broken), _) => return None,
            (Some(_), _) => {
                let help = "only a counter, a kind or a field changes; a param, a `define` and a `Let` do not";
                return self.error_with(text.span, format!("`{}` cannot be set", text.value), help);
            }
            (None, _) => {
                let fits = |it: &Meaning| matches!(it, Meaning::Counter(_) | Meaning::Kind(_));
                return self.unknown("counter or kind", &owner, fits, &[]);
            }
        };
        let fields = self.shared_field(&kinds, &field)?;
        let to = self.expect(value?, self.found.fields[fields[0]].ty)?;
        Some(Does::SetField { who: Selection { kinds, only, at: cells? }, fields, to })
    }

    /// Declares the result of a step, given its type and whether it is a grid.
    fn variable(&mut self, name: Literal, shape: Option<(Type, bool)>) -> Option<VarId> {
        let name = self.text(name)?;
        let Some((ty, grid)) = shape else { return self.declare_broken(&name) };
        let var = self.new_var(&name);
        self.declare(&name, Meaning::Value { var, ty, grid });
        Some(var)
    }

    pub(super) fn with_me<T>(
        &mut self,
        who: Option<&Selection>,
        check: impl FnOnce(&mut Self, VarId) -> T,
    ) -> T {
        self.scoped(|this| {
            let name =
                Text { value: "me".into(), span: who.map_or(Span::default(), |who| who.at.span) };
            let me = this.new_var(&name);
            let meaning = who.map_or(Meaning::Broken, |who| Meaning::Entity(me, who.kinds.clone()));
            this.bind(name, meaning);
            check(this, me)
        })
    }

    pub(super) fn preference(&mut self, tree: &tree::Preference) -> Option<Preference> {
        let (tree::Preference::Min(key) | tree::Preference::Max(key)) = *tree;
        Some(Preference {
            most: matches!(tree, tree::Preference::Max(_)),
            key: self.formula(key, Type::Number)?,
        })
    }

    /// An `at`, which is everywhere unless given.
    fn cells(&mut self, at: Option<Literal>, beside: Literal) -> Option<Expr> {
        let everywhere = Expr::constant(1, Type::Flag, self.span(beside));
        at.map_or(Some(everywhere), |at| self.formula(at, Type::Flag))
    }

    pub(super) fn selection(&mut self, who: Literal, at: Option<Literal>) -> Option<Selection> {
        let at = self.cells(at, who);
        let text = self.text(who)?;
        match self.meaning(text.value.trim()) {
            Some(Meaning::Entity(var, kinds)) => {
                Some(Selection { kinds, only: Some(var), at: at? })
            }
            _ => Some(Selection { kinds: self.kinds(who)?, only: None, at: at? }),
        }
    }

    /// Names of kinds, sorted.
    pub(super) fn kinds(&mut self, names: Literal) -> Option<Vec<KindId>> {
        let text = self.text(names)?;
        if text.value.trim().is_empty() || text.words().any(|word| !formula::is_name(&word.value)) {
            let help = "list them with spaces between, and put any condition in `at`";
            return self.error_with(text.span, "expected names of kinds", help);
        }
        let mut kinds = self.each(text.words(), |this, word| this.kind(&word))?;
        kinds.sort_unstable();
        kinds.dedup();
        Some(kinds)
    }

    fn kind(&mut self, name: &Text) -> Option<KindId> {
        match self.meaning(&name.value) {
            Some(Meaning::Kind(kind)) => Some(kind),
            Some(Meaning::Broken) => None,
            Some(_) => {
                let help = "name a kind from `entities`; `at` narrows it to cells";
                let message = format!("`{}` is not a kind of entity", name.value);
                self.error_with(name.span, message, help)
            }
            None => self.unknown("kind", name, |it| matches!(it, Meaning::Kind(_)), &[]),
        }
    }

    /// The entity that a step makes.
    fn new_thing(&mut self, who: Literal) -> Option<Thing> {
        let span = self.span(who);
        match <[Thing; 1]>::try_from(self.things(who)?) {
            Ok([thing]) if !self.found.kinds[thing.kind].rigid => Some(thing),
            Ok(_) => self.error(
                span,
                "a rigid piece takes its shape from the board, so no step can make one",
            ),
            Err(_) => self.error(span, "expected one kind"),
        }
    }

    /// Kinds with values for their fields: `box goal`, `tile(value: it)`.
    pub(super) fn things(&mut self, list: Literal) -> Option<Vec<Thing>> {
        let text = self.text(list)?;
        let list = self.accept(formula::parse_list(self.source, &text))?;
        self.each(list, |this, Formula { form, span }| {
            let (name, arguments) = match form {
                Form::Name(name) => (name, Vec::new()),
                Form::Call(name, arguments) => (name, arguments),
                _ => return this.error(span, "expected `kind` or `kind(field: value)`"),
            };
            let kind = this.kind(&name)?;
            let mut given = Vec::new();
            let fields = this.each(arguments, |this, argument| {
                let Some(name) = argument.name else {
                    return this.error(argument.value.span, "expected `field: value`");
                };
                let field = this.field(kind, &name)?;
                if given.contains(&field) {
                    return this.error(name.span, format!("`{}` is given twice", name.value));
                }
                given.push(field);
                Some((field, this.typed(&argument.value, this.found.fields[field].ty)?))
            });
            Some(Thing { kind, fields: fields? })
        })
    }
}
