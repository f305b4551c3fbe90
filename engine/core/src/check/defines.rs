//! Names for formulas and for lists of steps. Each is checked where it is used, so that it can see
//! the names there.

use std::collections::BTreeSet;

use super::functions::OTHER;
use super::piles::Member;
use super::{Checker, Declared, Meaning};
use crate::game::{Expr, Step};
use crate::syntax::formula::{self, Argument, Form, Formula};
use crate::syntax::{Text, rules as tree};
use crate::text::Span;
use crate::wording::{joined, plural};

/// How deep lists of steps may call one another.
const MAX_CALLS: usize = 8;

#[derive(Clone)]
pub(super) struct Define<'a> {
    pub parameters: Vec<Text>,
    pub body: Body<'a>,
}

#[derive(Clone)]
pub(super) enum Body<'a> {
    Formula(Formula),
    Steps(&'a [tree::Step<'a>]),
}

impl<'a> Checker<'a> {
    pub(super) fn declare_defines(&mut self, tree: &'a tree::Rules<'a>) {
        for (head, &text) in self.entries(&tree.define) {
            let body = self.parse(text).map(Body::Formula);
            self.declare_define(head, body);
        }
        for (head, steps) in self.entries(&tree.steps) {
            self.declare_define(head, Some(Body::Steps(steps)));
        }
    }

    /// `head` is `name`, or `name(a, b)`.
    fn declare_define(&mut self, head: Text, body: Option<Body<'a>>) {
        let (name, arguments) = match formula::parse(self.source, &head).map(|it| it.form) {
            Ok(Form::Call(name, arguments)) => (name, arguments),
            _ => (head, Vec::new()),
        };
        let parameters =
            self.each(arguments, |this, argument| match (argument.name, argument.value.form) {
                (None, Form::Name(parameter)) => Some(parameter),
                _ => this.error(argument.value.span, "a parameter is a plain name"),
            });
        let Some((parameters, body)) = parameters.zip(body) else {
            return self.declare(&name, Meaning::Broken);
        };
        self.declare(&name, Meaning::Define(self.found.defines.len()));
        self.found.defines.push(Define { parameters, body });
    }

    /// Checks the body of `define`, with its parameters standing for `arguments`.
    pub(super) fn expand<T>(
        &mut self,
        define: usize,
        name: &Text,
        arguments: &[Argument],
        check: impl FnOnce(&mut Self, Body<'a>) -> Option<T>,
    ) -> Option<T> {
        let Define { parameters, body } = self.found.defines[define].clone();
        if self.scope.expanding.contains(&define) {
            let help = "a `define` is only a name for a formula; to keep a value, use a counter or a field";
            let message = format!("`{}` is defined in terms of itself", name.value);
            return self.error_with(name.span, message, help);
        } else if arguments.len() != parameters.len()
            || arguments.iter().any(|it| it.name.is_some())
        {
            let message =
                format!("`{}` takes {}", name.value, plural(parameters.len(), "unnamed argument"));
            let usage = joined(parameters.iter().map(|it| &it.value), ", ");
            return self.error_with(name.span, message, format!("write `{}({usage})`", name.value));
        }
        let meanings = self.each(arguments, |this, it| this.argument(&it.value))?;
        self.scope.expanding.push(define);
        let checked = self.scoped(|this| {
            parameters.into_iter().zip(meanings).for_each(|(name, it)| this.bind(name, it));
            check(this, body)
        });
        self.scope.expanding.pop();
        checked
    }

    /// What an argument means. A kind, an entity or a field is passed as such, not as a formula.
    fn argument(&mut self, value: &Formula) -> Option<Meaning> {
        if let Form::Dotted(owner, field) = &value.form
            && let Form::Name(owner) = &owner.form
            && self.pile_named(&owner.value).is_none()
            && let Some(owner @ (Meaning::Kind(_) | Meaning::Entity(..))) =
                self.meaning(&owner.value)
        {
            let name = field.value.clone();
            return Some(Meaning::Field { owner: owner.into(), name, value: self.expr(value)? });
        }
        let named =
            if let Form::Name(name) = &value.form { self.meaning(&name.value) } else { None };
        let is_value = |it: &Meaning| matches!(*it, Meaning::Define(it) if self.list(it).is_none());
        named.filter(|it| !is_value(it)).or_else(|| self.expr(value).map(Meaning::Formula))
    }

    /// The entries of `define`, if it is a list.
    pub(super) fn list(&self, define: usize) -> Option<Vec<Argument>> {
        let Body::Formula(formula) = &self.found.defines[define].body else { return None };
        if let Form::List(entries) = &formula.form { Some(entries.clone()) } else { None }
    }

    pub(super) fn entries_of(&mut self, define: usize, name: &Text) -> Option<Vec<Expr>> {
        self.expand(define, name, &[], |this, _| {
            this.each(this.list(define)?, |this, it| this.expr(&it.value))
        })
    }

    pub(super) fn expand_formula(
        &mut self,
        define: usize,
        name: &Text,
        arguments: &[Argument],
    ) -> Option<Expr> {
        self.expand(define, name, arguments, |this, body| match body {
            Body::Formula(formula) => this.expr(&formula),
            Body::Steps(_) => {
                let help = format!("run it with `Do(\"{}\")`", name.value);
                this.error_with(name.span, format!("`{}` is a list of steps", name.value), help)
            }
        })
    }

    /// The steps that a `Do` stands for.
    pub(super) fn expand_steps(&mut self, call: Formula) -> Option<Vec<Step>> {
        let (name, arguments) = self.name_and_arguments(call, "`name` or `name(arguments)`")?;
        let define = match self.meaning(&name.value) {
            _ if self.scope.expanding.len() == MAX_CALLS => {
                return self
                    .error(name.span, format!("`Do` can be nested at most {MAX_CALLS} deep"));
            }
            Some(Meaning::Define(define)) => define,
            Some(Meaning::Broken) => return None,
            _ => {
                let lists = self.scope.names.iter().filter(|it| match it.meaning {
                    Meaning::Define(it) => matches!(self.found.defines[it].body, Body::Steps(_)),
                    _ => false,
                });
                let mistake = self
                    .source
                    .diagnose(name.span, format!("unknown list of steps `{}`", name.value))
                    .suggest(&name.value, lists.map(|it| &*it.name.value));
                return self.report(mistake.or_help("declare it in `steps`"));
            }
        };
        let first_own = self.scope.names.len();
        self.expand(define, &name, &arguments, |this, body| {
            let Body::Steps(steps) = body else {
                let message = format!("`{}` is a formula, not a list of steps", name.value);
                return this.error(name.span, message);
            };
            let outer = std::mem::replace(&mut this.scope.first_own, first_own);
            let steps = this.steps(steps);
            this.scope.first_own = outer;
            steps
        })
    }

    pub(super) fn name_and_arguments(
        &mut self,
        call: Formula,
        wanted: &str,
    ) -> Option<(Text, Vec<Argument>)> {
        match call.form {
            Form::Name(name) => Some((name, Vec::new())),
            Form::Call(name, arguments) => Some((name, arguments)),
            _ => self.error(call.span, format!("expected {wanted}")),
        }
    }

    /// An unused `define` is never written out, so it is checked here, as if it saw every variable.
    pub(super) fn check_unused_defines(&mut self) {
        let used: Vec<_> = self.scope.names.iter().map(|it| it.used).collect();
        let unused = self.scope.names.iter().filter_map(|it| match *it {
            Declared { used: false, meaning: Meaning::Define(define), .. } => Some(define),
            _ => None,
        });
        // A list of steps makes its variables anew for each `Do`, so their names repeat.
        let mut vars = BTreeSet::from(["me", OTHER].map(String::from));
        let mut listed = 0;
        for define in unused.collect::<Vec<_>>() {
            let Define { parameters, body } = self.found.defines[define].clone();
            vars.extend(self.found.vars[listed..].iter().cloned());
            listed = self.found.vars.len();
            let vars = vars.iter().map(|it| Text { value: it.clone(), span: Span::default() });
            self.scoped(|this| {
                vars.chain(parameters).for_each(|it| this.bind(it, Meaning::Broken));
                this.scope.first_own = this.scope.names.len();
                match (body, this.list(define)) {
                    (_, Some(entries)) => drop(this.each(entries, |this, it| this.expr(&it.value))),
                    (Body::Formula(formula), _) => {
                        let any = Member { pile: None, height: 0 };
                        this.for_member(Some(any), |this| this.expr(&formula));
                    }
                    (Body::Steps(steps), _) => drop(this.steps(steps)),
                }
            });
        }
        self.scope.names.iter_mut().zip(used).for_each(|(name, used)| name.used = used);
    }
}
