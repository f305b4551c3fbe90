//! What a rule's pictures say: the entities in them, which of those are the same, and the names
//! that they bind.

use crate::check::defines::{Body, Define};
use crate::check::{Checker, Meaning};
use crate::game::{Expr, KindId, Op, Role};
use crate::syntax::Text;
use crate::syntax::formula::{Argument, Form, Formula};
use crate::syntax::picture::Cell;
use crate::text::Span;

/// A term that stands for an entity. Any other is a condition.
pub(super) struct Named<'p> {
    pub cell: usize,
    pub term: &'p Formula,
    /// It is of one of these.
    pub kinds: Vec<KindId>,
    pub layer: usize,
    /// It is `me` or a chosen piece.
    pub is_single: bool,
    /// The term without spaces, with and without its fields.
    texts: [String; 2],
    /// The grid of each field that it gives, and the value.
    fields: Vec<(Expr, &'p Formula)>,
    /// The index of the same entity in the other picture. Under a `?` it stays, and has none.
    pub partner: Option<usize>,
}

impl<'p> Named<'p> {
    pub fn arguments(&self) -> &'p [Argument] {
        if let Form::Call(_, arguments) = &self.term.form { arguments } else { &[] }
    }

    pub fn is_written_as(&self, other: &Self) -> bool {
        self.texts[0] == other.texts[0]
    }
}

/// A name for the value of a field on a cell.
pub(super) struct Binding<'p> {
    pub name: Text,
    /// Where it first stands. Anywhere else, the field must equal it.
    written: &'p Formula,
    pub cell: usize,
    pub field: Expr,
    pub is_used: bool,
}

pub(super) struct Rule<'p> {
    pub cells: &'p [Cell],
    pub span: Span,
    pub before: Vec<Named<'p>>,
    pub after: Vec<Named<'p>>,
    pub bindings: Vec<Binding<'p>>,
    /// The layer that `empty` is about, and whether the author has left that name alone.
    pub layer: usize,
    pub knows_empty: bool,
}

fn is_empty(term: &Formula) -> bool {
    matches!(&term.form, Form::Name(name) if name.value == "empty")
}

impl Rule<'_> {
    pub fn has_rows(&self) -> bool {
        self.cells.iter().any(|cell| cell.place.0 > 0)
    }

    /// What must hold on a cell: each a flag, or a field and its value.
    pub fn conditions(&self, cell: usize) -> Vec<(Option<Expr>, Formula)> {
        let mut all = Vec::new();
        for term in &self.cells[cell].before {
            let named = self.before.iter().find(|it| std::ptr::eq(it.term, term));
            let (Some(named), Form::Call(name, _)) = (named, &term.form) else {
                all.push((None, term.clone()));
                continue;
            };
            all.push((None, Formula { form: Form::Name(name.clone()), span: name.span }));
            let binds =
                |value: &Formula| self.bindings.iter().any(|it| std::ptr::eq(it.written, value));
            let tested = named.fields.iter().filter(|(_, value)| !binds(value));
            all.extend(tested.map(|&(ref field, value)| (Some(field.clone()), value.clone())));
        }
        all
    }

    /// The entities before that are in no cell after.
    pub fn dropped(&self) -> impl Iterator<Item = &Named<'_>> {
        self.before
            .iter()
            .filter(|it| it.partner.is_none() && !self.cells[it.cell].after.is_empty())
    }

    /// The entities after that come from another cell, each with that cell.
    pub fn carried(&self) -> impl Iterator<Item = (&Named<'_>, usize)> {
        let source =
            |it: &Named| Some(self.before[it.partner?].cell).filter(|&from| from != it.cell);
        self.after.iter().filter_map(move |it| Some((it, source(it)?)))
    }

    /// Each cell and layer that must be freed of whatever the picture before does not name.
    pub fn cleared(&self) -> Vec<(usize, usize)> {
        let emptied = (0..self.cells.len()).filter(|&it| self.cells[it].after.iter().any(is_empty));
        let wanted = emptied.map(|cell| (cell, self.layer));
        let wanted = wanted.chain(self.carried().map(|(it, _)| (it.cell, it.layer)));
        wanted.filter(|&(cell, layer)| self.occupants(cell, layer).is_none()).collect()
    }

    /// The kinds that the picture before allows on a cell's layer, if it says.
    fn occupants(&self, cell: usize, layer: usize) -> Option<&[KindId]> {
        let is_free =
            self.knows_empty && layer == self.layer && self.cells[cell].before.iter().any(is_empty);
        let named = self.before.iter().find(|it| (it.cell, it.layer) == (cell, layer));
        named.map(|it| &it.kinds[..]).or(is_free.then_some(&[]))
    }

    /// Whether no cell of the board can be both of these cells of the picture before.
    pub fn contradict(&self, a: usize, b: usize) -> bool {
        self.before.iter().any(|named| {
            match (self.occupants(a, named.layer), self.occupants(b, named.layer)) {
                (Some(a), Some(b)) => a != b && a.iter().all(|kind| !b.contains(kind)),
                _ => false,
            }
        })
    }

    pub fn changed(&self) -> Vec<usize> {
        let is_new = |it: &&Named| it.partner.is_none_or(|old| !self.before[old].is_written_as(it));
        let mut cells = Vec::from_iter(
            self.dropped().chain(self.after.iter().filter(is_new)).map(|it| it.cell),
        );
        cells.extend(self.carried().flat_map(|(it, from)| [it.cell, from]));
        cells.extend(self.cleared().into_iter().map(|(cell, _)| cell));
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    /// Pairs terms that are written alike, and then those of one kind. Where the two pictures have
    /// as many, that is in order; otherwise those on one cell go first.
    fn pair(&mut self) {
        for (key, first) in [0, 1]
            .into_iter()
            .flat_map(|key| (0..self.after.len()).map(move |it| (key, it)))
            .collect::<Vec<_>>()
        {
            let text = self.after[first].texts[key].clone();
            let free = |side: &[Named]| {
                let is_free =
                    |it: &Named| it.partner.is_none() && !self.cells[it.cell].after.is_empty();
                Vec::from_iter(
                    (0..side.len()).filter(|&it| is_free(&side[it]) && side[it].texts[key] == text),
                )
            };
            let (olds, news) = (free(&self.before), free(&self.after));
            let mut pairs = Vec::from_iter(
                news.iter().flat_map(|&new| olds.iter().map(move |&old| (old, new))),
            );
            if olds.len() != news.len() {
                pairs.sort_by_key(|&(old, new)| self.before[old].cell != self.after[new].cell);
            }
            for (old, new) in pairs {
                if self.before[old].partner.or(self.after[new].partner).is_none() {
                    (self.before[old].partner, self.after[new].partner) = (Some(new), Some(old));
                }
            }
        }
    }
}

impl Checker<'_> {
    pub(super) fn rule<'p>(&mut self, cells: &'p [Cell], span: Span) -> Option<Rule<'p>> {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (index, cell) in cells.iter().enumerate() {
            for term in &cell.before {
                self.add_named(&mut before, index, term)?;
            }
            for term in cell.after.iter().filter(|it| !is_empty(it)) {
                let text = |term: &Formula| self.source.excerpt(term.span).replace(' ', "");
                let is_repeated = cell.before.iter().any(|it| text(it) == text(term));
                if !self.add_named(&mut after, index, term)? && !is_repeated {
                    if let Form::Name(name) | Form::Call(name, _) = &term.form
                        && self.meaning(&name.value).is_none_or(|it| it == Meaning::Broken)
                    {
                        return self.kind(name).and(None);
                    }
                    let help =
                        "it has kinds, `empty` and `?`; a rigid piece or a pile needs `Move`";
                    return self.error_with(term.span, "a picture after cannot make this so", help);
                }
            }
        }
        let Some(layer) = before.iter().chain(&after).map(|it| it.layer).max() else {
            for term in cells.iter().flat_map(|cell| &cell.before).filter(|it| !is_empty(it)) {
                self.expr(term)?;
            }
            return self.error(span, "this rule names no kind that it could change");
        };
        let knows_empty = self.meaning("empty").is_none();
        let mut rule =
            Rule { cells, span, before, after, bindings: Vec::new(), layer, knows_empty };
        for (named, (field, value)) in
            rule.before.iter().flat_map(|it| it.fields.iter().map(move |field| (it, field)))
        {
            if let Form::Name(name) = &value.form
                && !self.is_known(&name.value)
                && rule.bindings.iter().all(|it| it.name.value != name.value)
            {
                let (name, cell, field) = (name.clone(), named.cell, field.clone());
                let mut later = rule.after.iter().flat_map(|it| &it.fields);
                let is_used =
                    later.any(|it| matches!(&it.1.form, Form::Name(it) if it.value == name.value));
                rule.bindings.push(Binding { name, written: value, cell, field, is_used });
            }
        }
        rule.pair();
        match rule
            .after
            .iter()
            .find(|it| it.partner.is_none() && (it.is_single || it.kinds.len() > 1))
        {
            Some(new) => {
                self.error(new.term.span, "this is not in the picture before, and no kind to make")
            }
            None if rule.changed().is_empty() => self.error(span, "this rule changes nothing"),
            None => Some(rule),
        }
    }

    /// Adds `term` to the entities of a picture if it is one, and tells whether it is.
    fn add_named<'p>(
        &mut self,
        all: &mut Vec<Named<'p>>,
        cell: usize,
        term: &'p Formula,
    ) -> Option<bool> {
        let Some((kinds, is_single)) = self.kinds_of(&term.form, 0) else { return Some(false) };
        let layer = self.found.kinds[kinds[0]].layer;
        if kinds.iter().any(|&it| self.found.kinds[it].layer != layer) {
            return self.error(
                term.span,
                "an entity in a picture is on one layer, and these kinds are not",
            );
        } else if let Some(other) = all.iter().find(|it| (it.cell, it.layer) == (cell, layer)) {
            // `me` may be named once more, by its kind.
            let is_same = is_single || other.is_single;
            let message = format!(
                "this cell already has `{}` on that layer",
                self.source.excerpt(other.term.span)
            );
            return if is_same && !matches!(term.form, Form::Call(..)) {
                Some(false)
            } else {
                self.error(term.span, message)
            };
        }
        let whole = self.source.excerpt(term.span).replace(char::is_whitespace, "");
        let head =
            if let Form::Call(name, _) = &term.form { name.value.clone() } else { whole.clone() };
        let (texts, fields) = ([whole, head], Vec::new());
        let mut named = Named { cell, term, kinds, layer, is_single, texts, fields, partner: None };
        named.fields = self.each(named.arguments(), |this, argument| {
            let name = argument
                .name
                .as_ref()
                .or_else(|| this.error(argument.value.span, "expected `field: value`"))?;
            let fields = this.fields_named(&named.kinds, name)?;
            Some((this.either_field(&fields, name.span), &argument.value))
        })?;
        all.push(named);
        Some(true)
    }

    /// The kinds of the entity that a term stands for, and whether it is one entity.
    fn kinds_of(&mut self, form: &Form, depth: usize) -> Option<(Vec<KindId>, bool)> {
        fn of_formula(expr: &Expr) -> Option<Vec<KindId>> {
            match expr.op {
                Op::Kind(kind) => Some(vec![kind]),
                Op::Or => Some([of_formula(&expr.args[0])?, of_formula(&expr.args[1])?].concat()),
                Op::And => of_formula(&expr.args[0]),
                _ => None,
            }
        }
        const MAX_DEPTH: usize = 12;
        let (mut kinds, is_single) = match form {
            _ if depth > MAX_DEPTH => return None,
            Form::Binary("and", sides) => return self.kinds_of(&sides[0].form, depth + 1),
            Form::Binary("or", sides) => {
                let [a, b] = sides.each_ref().map(|side| self.kinds_of(&side.form, depth + 1));
                ([a?.0, b?.0].concat(), false)
            }
            Form::Name(name) | Form::Call(name, _) => match self.meaning(&name.value)? {
                Meaning::Kind(kind) => (vec![kind], false),
                Meaning::Entity(_, kinds) => (kinds, true),
                Meaning::Formula(expr) => (of_formula(&expr)?, false),
                Meaning::Define(define) => match self.found.defines[define].clone() {
                    Define { body: Body::Formula(body), parameters } if parameters.is_empty() => {
                        return self.kinds_of(&body.form, depth + 1);
                    }
                    _ => return None,
                },
                _ => return None,
            },
            _ => return None,
        };
        kinds.sort_unstable();
        kinds.dedup();
        let is_plain = |&kind: &KindId| {
            self.found.kinds[kind].role == Role::Plain && !self.found.kinds[kind].rigid
        };
        kinds.iter().all(is_plain).then_some((kinds, is_single))
    }

    pub(super) fn warn_of_unused_bindings(&mut self, rule: &Rule) {
        for Binding { name, .. } in rule.bindings.iter().filter(|it| !it.is_used) {
            let message = format!("`{}` is not known, so it matches any value", name.value);
            self.warn(name.span, message, "check its spelling, or leave the field out");
        }
    }
}
