//! The entities that a step is about: which are selected, how they are ranked, and what is made.

use super::{Checker, Meaning};
use crate::game::{Expr, FieldId, KindId, Op, Preference, Selection, Thing, Type, VarId};
use crate::syntax::formula::{self, Form};
use crate::syntax::{Literal, Text, rules as tree};
use crate::text::Span;

impl Checker<'_> {
    /// Runs `check` in a scope where `me` is an entity of `who`.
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
    pub(super) fn cells(&mut self, at: Option<Literal>, beside: Literal) -> Option<Expr> {
        let everywhere = Expr::constant(1, Type::Flag, self.span(beside));
        at.map_or(Some(everywhere), |at| self.formula(at, Type::Flag))
    }

    pub(super) fn selection(&mut self, who: Literal, at: Option<Literal>) -> Option<Selection> {
        let at = self.cells(at, who);
        let text = self.text(who)?;
        let (kinds, only, each_at) = match self.meaning(text.value.trim()) {
            Some(Meaning::Entity(var, kinds)) => (kinds, Some(var), Vec::new()),
            Some(Meaning::Define(_) | Meaning::Formula(_) | Meaning::Field { .. }) => {
                return self.conditional(who, at);
            }
            _ if text.words().any(|word| !formula::is_name(&word.value)) => {
                return self.conditional(who, at);
            }
            _ => (self.kinds(who)?, None, Vec::new()),
        };
        Some(Selection { kinds, only, at: at?, each_at })
    }

    /// Kinds, each with a condition of its own: `box and light or crate`.
    fn conditional(&mut self, who: Literal, at: Option<Expr>) -> Option<Selection> {
        let formula = self.any_formula(who)?;
        let mut terms = self.terms(&formula)?;
        terms.sort_by_key(|&(kind, _)| kind);
        let join = |terms: &[(KindId, Expr)]| {
            let conditions = terms.iter().map(|(_, condition)| condition.clone()).collect();
            (terms[0].0, Expr::fold(Op::Or, Type::Flag, conditions, formula.span))
        };
        let (kinds, each_at) = terms.chunk_by(|a, b| a.0 == b.0).map(join).unzip();
        Some(Selection { kinds, only: None, at: at?, each_at })
    }

    fn terms(&mut self, expr: &Expr) -> Option<Vec<(KindId, Expr)>> {
        match (expr.op, &expr.args[..]) {
            (Op::Kind(kind), _) => Some(vec![(kind, expr.clone())]),
            (Op::Or, either) => Some(self.each(either, Self::terms)?.concat()),
            (Op::And, [kinds, condition]) => {
                let terms = self.terms(kinds)?;
                self.each(terms, |this, (kind, own)| {
                    let both = vec![own, this.copy(condition)?];
                    Some((kind, Expr::fold(Op::And, Type::Flag, both, expr.span)))
                })
            }
            _ => {
                let help =
                    "put a kind first, as in `orc and orc.hp == 0`, or the condition in `at`";
                self.error_with(expr.span, "expected a kind", help)
            }
        }
    }

    /// Names of kinds, sorted.
    pub(super) fn kinds(&mut self, names: Literal) -> Option<Vec<KindId>> {
        let text = self.text(names)?;
        if text.value.trim().is_empty() || text.words().any(|word| !formula::is_name(&word.value)) {
            let help = "list them with spaces between";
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

    /// The entity that a step makes. A `Place` takes the fields that are `any` in `open`.
    pub(super) fn new_thing(
        &mut self,
        who: Literal,
        open: Option<&mut Vec<FieldId>>,
    ) -> Option<Thing> {
        let span = self.span(who);
        match <[Thing; 1]>::try_from(self.things(who, open)?) {
            Ok([thing]) if !self.found.kinds[thing.kind].rigid => Some(thing),
            Ok(_) => self.error(
                span,
                "a rigid piece takes its shape from the board, so no step can make one",
            ),
            Err(_) => self.error(span, "expected one kind"),
        }
    }

    /// Kinds with values for their fields: `box goal`, `tile(value: it)`.
    pub(super) fn things(
        &mut self,
        list: Literal,
        mut open: Option<&mut Vec<FieldId>>,
    ) -> Option<Vec<Thing>> {
        let text = self.text(list)?;
        let list = self.accept(formula::parse_list(self.source, &text))?;
        self.each(list, |this, thing| {
            let (name, arguments) =
                this.name_and_arguments(thing, "`kind` or `kind(field: value)`")?;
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
                if !matches!(&argument.value.form, Form::Name(it) if this.is_keyword(it, "any")) {
                    let value = this.typed(&argument.value, this.found.fields[field].ty)?;
                    return Some(Some((field, value)));
                }
                let Some(open) = &mut open else {
                    return this.error(argument.value.span, "only a `Place` leaves a field open");
                };
                open.push(field);
                Some(None)
            });
            Some(Thing { kind, fields: fields?.into_iter().flatten().collect() })
        })
    }
}
