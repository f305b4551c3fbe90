//! Lists and sets, spelt in counters; and what formulas ask of them and of tables.

use super::parts::Parts;
use super::{Checker, Meaning};
use crate::game::{Does, Expr, List, Op, Rounds, Store, Type};
use crate::syntax::formula::{Form, Formula};
use crate::syntax::{Literal, Text, rules as tree};
use crate::text::Span;

const MAX_ENTRIES: usize = 64;

/// A list's counters, as formulas.
struct Reading {
    list: List,
    span: Span,
}

impl Reading {
    fn number(&self, value: usize) -> Expr {
        Expr::number(value as i64, self.span)
    }

    fn length(&self) -> Expr {
        Expr::leaf(Op::Counter(self.list.length), Type::Number, self.span)
    }

    /// Past the last counter, it is blank.
    fn entry(&self, index: usize) -> Expr {
        let counter = self.list.entries().nth(index);
        counter.map_or(self.list.blank.clone(), |it| {
            Expr::leaf(Op::Counter(it), Type::Number, self.span)
        })
    }

    /// For each counter, whether it is in use and passes `test`.
    fn each(&self, test: impl Fn(Expr) -> Expr) -> impl Iterator<Item = Expr> {
        (0..self.list.size)
            .map(move |it| self.number(it).less(self.length()) & test(self.entry(it)))
    }

    fn holds(&self, value: &Expr) -> Expr {
        Expr::any_of(self.each(|entry| entry.equals(value.clone())), self.span)
    }

    fn assert_has(&self, parts: &mut Parts, index: &Expr) {
        let has = !index.clone().less(self.number(0)) & index.clone().less(self.length());
        parts.assert(has, format!("`{}` has no such entry", self.list.name));
    }

    fn set(&self, parts: &mut Parts, index: usize, to: Expr) {
        parts.push(Does::SetCounter { counter: self.list.length + 1 + index, to });
    }
}

impl Checker<'_> {
    /// The whole number in `literal`, which bounds a list or a pile.
    pub(super) fn bound(&mut self, literal: Literal, least: usize, most: usize) -> Option<usize> {
        let bound = literal.0.parse().ok().filter(|it| (least..=most).contains(it));
        bound.or_else(|| {
            self.error(
                self.span(literal),
                format!("expected a plain number from {least} to {most}"),
            )
        })
    }

    pub(super) fn declare_list(&mut self, name: &Text, tree: &tree::Store) -> Option<()> {
        let entry = self.store(name, &tree::Store { list: None, set: None, start: None, ..*tree });
        let size = match (tree.list, tree.set, tree.start) {
            (Some(size), None, _) | (None, Some(size), None) => self.bound(size, 1, MAX_ENTRIES)?,
            _ => return self.error(name.span, "a `set` starts empty, and is no `list`"),
        };
        let number = |value: usize| Expr::number(value as i64, name.span);
        let (length, mut starts) =
            self.optional(tree.start, Self::first_entries)?.unwrap_or((number(0), Vec::new()));
        starts.resize(size, entry.start.clone());
        let list = List {
            name: name.value.clone(),
            length: self.found.counters.len(),
            size,
            blank: entry.start.clone(),
            is_set: tree.set.is_some(),
        };
        let (min, max, names) = (number(0), number(size), Vec::new());
        let counted = format!("length({})", name.value);
        self.found.counters.push(Store {
            name: counted,
            ty: Type::Number,
            min,
            max,
            start: length.clone(),
            names,
        });
        for (index, start) in starts.into_iter().enumerate() {
            let start = number(index).less(length.clone()).choose(start, entry.start.clone());
            self.found.counters.push(Store {
                name: format!("{}[{index}]", name.value),
                start,
                ..entry.clone()
            });
        }
        self.declare(name, Meaning::List(self.found.lists.len()));
        self.found.lists.push(list);
        Some(())
    }

    /// The length and the entries of a list's `start`: constants in brackets, or a table.
    fn first_entries(&mut self, start: Literal) -> Option<(Expr, Vec<Expr>)> {
        let Formula { form, span } = self.parse(start)?;
        if let Form::List(entries) = form {
            let entries = self.each(entries, |this, it| {
                this.typed(&it.value, Type::Number).and_then(|it| this.expect_constant(it))
            })?;
            return Some((Expr::number(entries.len() as i64, span), entries));
        }
        let Some(table) = self.table_named(&form) else {
            return self.error(span, "a list starts as `[1, 2, 3]`, or as a table from `params`");
        };
        let entry = |it| {
            Expr::new(Op::Table(table), Type::Number, vec![Expr::number(it as i64, span)], span)
        };
        Some((
            Expr::leaf(Op::Length(table), Type::Number, span),
            (0..MAX_ENTRIES).map(entry).collect(),
        ))
    }

    fn table_named(&mut self, form: &Form) -> Option<usize> {
        let Form::Name(name) = form else { return None };
        let Meaning::Param(param) = self.meaning(&name.value)? else { return None };
        self.found.params[param].table.then_some(param)
    }

    fn list_named(&mut self, name: &Text) -> Option<Reading> {
        match self.meaning(name.value.trim()) {
            Some(Meaning::List(list)) => {
                Some(Reading { list: self.found.lists[list].clone(), span: name.span })
            }
            Some(Meaning::Broken) => None,
            _ => {
                let help =
                    format!("declare it in `counters`: `\"{}\": (list: 8, max: 9)`", name.value);
                self.error_with(name.span, format!("`{}` is no list or set", name.value), help)
            }
        }
    }

    pub(super) fn list_entry(&mut self, name: &Text, index: Expr, span: Span) -> Option<Expr> {
        let list = self.list_named(name)?;
        let entries =
            [index.clone()].into_iter().chain((0..list.list.size).map(|it| list.entry(it)));
        let [found, missing] = [entries.collect(), vec![index.clone()]]
            .map(|it| Expr::new(Op::Entry, Type::Number, it, span));
        self.copy(&index.less(list.length()).choose(found, missing))
    }

    /// `length(of)`, or with a `value`, `value in of`.
    pub(super) fn ask_list(
        &mut self,
        value: Option<Expr>,
        of: &Formula,
        span: Span,
    ) -> Option<Expr> {
        let entries = match &of.form {
            Form::List(entries) => self.each(entries, |this, it| this.expr(&it.value))?,
            Form::Name(name) => match (self.table_named(&of.form), self.meaning(&name.value)) {
                (Some(table), _) => {
                    let Some(value) = value else {
                        return Some(Expr::leaf(Op::Length(table), Type::Number, span));
                    };
                    return Some(Expr::new(
                        Op::Holds(table),
                        Type::Flag,
                        vec![self.expect(value, Type::Number)?],
                        span,
                    ));
                }
                (_, Some(Meaning::Define(define))) if self.list(define).is_some() => {
                    self.entries_of(define, name)?
                }
                _ => {
                    let list = Reading { span, ..self.list_named(name)? };
                    let Some(value) = value else { return Some(list.length()) };
                    let value = self.expect(value, Type::Number)?;
                    self.each(0..list.list.size, |this, _| this.copy(&value).map(drop))?;
                    return Some(list.holds(&value));
                }
            },
            _ => return self.error(of.span, "expected a list, a set or a table"),
        };
        let Some(value) = value else { return Some(Expr::number(entries.len() as i64, span)) };
        let equal = self.each(entries, |this, it| {
            Some(this.copy(&value)?.equals(this.expect(it, value.ty.in_sums())?))
        })?;
        Some(Expr { span, ..Expr::any_of(equal, span) })
    }

    pub(super) fn add(&mut self, name: Literal, value: Literal) -> Option<Does> {
        let (value, list) =
            (self.single(value, Type::Number), self.text(name).and_then(|it| self.list_named(&it)));
        let (mut parts, mut adding, list) = (Parts::default(), Parts::default(), list?);
        let (value, List { name, size, is_set, length, .. }) =
            (self.keep(&mut parts, value?), list.list.clone());
        adding.assert(
            list.length().less(list.number(size)),
            format!("`{name}` holds at most {size}"),
        );
        let lesser = Vec::from_iter(list.each(|entry| entry.less(value.clone())));
        let lesser = list.number(0) + Expr::fold(Op::Add, Type::Number, lesser, list.span);
        let place = if is_set { self.local(&mut adding, lesser) } else { list.length() };
        for index in (0..size).rev() {
            let is_shifted =
                Expr::flag(is_set && index > 0, list.span) & place.clone().less(list.number(index));
            let other = is_shifted.choose(list.entry(index.saturating_sub(1)), list.entry(index));
            list.set(
                &mut adding,
                index,
                place.clone().equals(list.number(index)).choose(value.clone(), other),
            );
        }
        adding.push(Does::SetCounter { counter: length, to: list.length() + list.number(1) });
        parts.only_if(!(Expr::flag(is_set, list.span) & list.holds(&value)), adding);
        Some(parts.finish())
    }

    pub(super) fn take(
        &mut self,
        name: Literal,
        index: Option<Literal>,
        value: Option<Literal>,
    ) -> Option<Does> {
        let list = self.text(name).and_then(|it| self.list_named(&it));
        let given = self.optional(index.or(value), |this, it| this.single(it, Type::Number));
        let (mut parts, mut taking, list) = (Parts::default(), Parts::default(), list?);
        let (given, size) =
            (self.keep(&mut parts, given?.unwrap_or(list.number(0))), list.list.size);
        let place = match (index, value) {
            (Some(_), Some(_)) => {
                return self.error(list.span, "a `Take` has `index` or `value`, not both");
            }
            (_, None) => {
                list.assert_has(&mut parts, &given);
                given
            }
            (None, _) => {
                let found = list.each(|entry| entry.equals(given.clone())).enumerate();
                let places =
                    found.map(|(index, it)| it.choose(list.number(index), list.number(size)));
                self.local(
                    &mut parts,
                    Expr::fold(Op::Least, Type::Number, places.collect(), list.span),
                )
            }
        };
        for index in 0..size {
            let stays = list.number(index).less(place.clone());
            list.set(&mut taking, index, stays.choose(list.entry(index), list.entry(index + 1)));
        }
        taking.push(Does::SetCounter {
            counter: list.list.length,
            to: list.length() - list.number(1),
        });
        parts.only_if(place.less(list.length()), taking);
        Some(parts.finish())
    }

    /// `Set(name: "list[index]")`
    pub(super) fn set_entry(&mut self, name: &Text, index: &Formula, to: Literal) -> Option<Does> {
        let index = self.typed(index, Type::Number).and_then(|it| self.expect_single(it));
        let (to, list, mut parts) =
            (self.single(to, Type::Number), self.list_named(name)?, Parts::default());
        if list.list.is_set {
            return self.error_with(name.span, "a set keeps its own order", "use `Take` and `Add`");
        }
        let [index, to] = [index?, to?].map(|it| self.keep(&mut parts, it));
        list.assert_has(&mut parts, &index);
        for own in 0..list.list.size {
            list.set(
                &mut parts,
                own,
                index.clone().equals(list.number(own)).choose(to.clone(), list.entry(own)),
            );
        }
        Some(parts.finish())
    }

    /// A round for each entry of some tables, whose names then stand for that entry.
    pub(super) fn rounds_over(&mut self, tables: Literal, index: Option<usize>) -> Option<Rounds> {
        let text = self.text(tables)?;
        let (var, mut times) = (index.unwrap_or_else(|| self.hidden_var()), None);
        self.each(text.words(), |this, name| {
            let Some(table) = this.table_named(&Form::Name(name.clone())) else {
                let help = "name the numbers of a `Records`, or lists in `params`";
                this.error_with::<()>(name.span, format!("`{}` is no table", name.value), help);
                return this.declare_broken(&name);
            };
            times.get_or_insert(Expr::leaf(Op::Length(table), Type::Number, name.span));
            let round = vec![Expr::leaf(Op::Var(var), Type::Number, name.span)];
            let entry = Expr::new(Op::Table(table), Type::Number, round, name.span);
            this.bind(name, Meaning::Formula(entry));
            Some(())
        })?;
        Some(Rounds::Times(
            times.or_else(|| self.error(text.span, "expected names of tables"))?,
            Some(var),
        ))
    }
}
