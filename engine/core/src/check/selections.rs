//! The entities that a step is about: which are selected, how they are ranked, and what is made.

use super::piles::Member;
use super::{Checker, Meaning};
use crate::game::{Expr, FieldId, KindId, Op, Preference, Role, Selection, Thing, Type, VarId};
use crate::syntax::formula::{self, Argument, Form};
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
        let any = Member { pile: None, height: 0 };
        let (chosen, named_pile) = self.for_member(Some(any), |this| this.chosen(who));
        let is_piled = |&&kind: &&KindId| self.found.kinds[kind].is_piled();
        let Some((chosen, &pile)) =
            chosen.as_ref().and_then(|it| Some((it, it.kinds.iter().find(is_piled)?)))
        else {
            // A pile that is only a condition has no member to be about.
            let chosen =
                if named_pile.is_some() { chosen.and_then(|_| self.chosen(who)) } else { chosen };
            let at = self.cells(at, who);
            return Some(Selection { at: at?, ..chosen? });
        };
        let levels = self.found.kinds[pile].levels(pile);
        if chosen.kinds.iter().any(|kind| !levels.contains(kind)) {
            return self.error(self.span(who), "a step on a pile is on no other kind");
        }
        let each_at = self.each_level(pile, |this, level| {
            let own = this.chosen(who)?.condition(level).cloned();
            let at = this.cells(at, who)?;
            Some(own.map_or(at.clone(), |own| own & at))
        })?;
        Some(Selection { kinds: levels.collect(), each_at, ..chosen.clone() })
    }

    /// What `who` alone selects.
    fn chosen(&mut self, who: Literal) -> Option<Selection> {
        let (at, text) = (self.cells(None, who), self.text(who)?);
        let (kinds, only) = match self.meaning(text.value.trim()) {
            Some(Meaning::Entity(var, kinds)) => (kinds, Some(var)),
            Some(Meaning::Define(_) | Meaning::Formula(_) | Meaning::Field { .. }) => {
                return self.conditional(who, at);
            }
            _ if text.words().any(|word| !formula::is_name(&word.value)) => {
                return self.conditional(who, at);
            }
            _ => (self.kinds(who)?, None),
        };
        Some(Selection { only, ..Selection::of(kinds, at?) })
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

    pub(super) fn kind(&mut self, name: &Text) -> Option<KindId> {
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
            Ok([thing]) if self.found.kinds[thing.kind].role == Role::Grids => {
                self.error(span, "this is one of the `grids`, which `Set` changes")
            }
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
            if let Some(Meaning::Field {
                owner, value: Expr { op: Op::Field(field), ty, .. }, ..
            }) = this.meaning(&name.value)
                && let Meaning::Kind(kind) = *owner
                && this.found.kinds[kind].role == Role::Grids
            {
                let [Argument { name: None, value }] = &arguments[..] else {
                    return this.error(name.span, format!("give the value: `{}(it)`", name.value));
                };
                return Some(Thing { kind, fields: vec![(field, this.typed(value, ty)?)] });
            }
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
                if let Form::Name(value) = &argument.value.form
                    && !this.found.fields[field].names.is_empty()
                    && value.value != "any"
                    && !this.is_known(&value.value)
                {
                    let names = this.found.fields[field].names.iter().map(String::as_str);
                    let message =
                        format!("`{}` is not among the `names` of `{}`", value.value, name.value);
                    return this.report(
                        this.source.diagnose(value.span, message).suggest(&value.value, names),
                    );
                }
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
