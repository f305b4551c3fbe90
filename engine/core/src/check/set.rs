//! `Set`.

use super::{Checker, Meaning};
use crate::game::{Does, Expr, Selection, Type};
use crate::syntax::formula::Form;
use crate::syntax::{Literal, Text};

impl Checker<'_> {
    pub(super) fn set(&mut self, name: Literal, to: Literal, at: Option<Literal>) -> Option<Does> {
        let target = self.parse(name).map(|it| it.form);
        match &target {
            Some(Form::Call(what, arguments)) if ["walled", "bonded"].contains(&&*what.value) => {
                self.set_side(what, arguments, to, at)
            }
            Some(Form::Index(list, _)) if at.is_some() => {
                self.error(list.span, "a list is on no cell")
            }
            Some(Form::Index(list, index)) => self.set_entry(list, index, to),
            Some(Form::Dotted(owner, field)) => {
                let owner = if let Form::Name(it) = &owner.form { &*it.value } else { "" };
                match self.pile_named(owner) {
                    Some(pile) => self.set_members(pile, field, to, at),
                    None => self.set_value(name, target, to, at),
                }
            }
            _ => self.set_value(name, target, to, at),
        }
    }

    fn set_value(
        &mut self,
        name: Literal,
        target: Option<Form>,
        to: Literal,
        at: Option<Literal>,
    ) -> Option<Does> {
        let (value, cells) = (self.any_formula(to), self.cells(at, name));
        let text = self.text(name)?;
        let (owner, field) = match target? {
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
            (Some(Meaning::Kind(kind)), None) if self.found.kinds[kind].is_piled() => {
                return self.error_with(text.span, "a pile is not set", "use `Spawn` and `Remove`");
            }
            (Some(Meaning::List(_)), _) => {
                let help = format!("use `Add` and `Take`, or set `{}[0]`", owner.value);
                return self.error_with(text.span, "a list is not set as a whole", help);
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
        let (kinds, fields): (_, Vec<_>) = self.fields_named(&kinds, &field)?.into_iter().unzip();
        let to = self.expect(value?, self.found.fields[fields[0]].ty)?;
        let who = Selection { kinds, only, ..Selection::nothing(cells?) };
        Some(Does::SetField { who, fields, to })
    }
}
