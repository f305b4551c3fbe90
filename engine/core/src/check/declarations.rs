//! Params, entities, counters and `define`.

use super::{Checker, MAX_NAMES, Meaning, looks};
use crate::error::Diagnostic;
use crate::game::{Expr, Kind, Numbers, Op, Param, Store, Type};
use crate::syntax::{Entries, Literal, Text, formula, rules as tree};
use crate::text::Source;

const FORMAT: &str = "1";
const MAX_KINDS: usize = 200;
const MAX_FIELDS: usize = 200;
const MAX_TOKENS: usize = 250;

pub fn check_format(source: &Source, format: Literal) -> Result<(), Diagnostic> {
    if format.0 == FORMAT {
        return Ok(());
    }
    let message = format!("this gridwright reads `format: {FORMAT}`, not {}", format.0);
    Err(source.diagnose(source.span_of(format.0), message))
}

/// A param's value, and whether it is a table.
pub fn param_value(source: &Source, value: Literal) -> Result<(Numbers, bool), Diagnostic> {
    let number = ron::from_str(value.0).map(|number| (smallvec::smallvec![number], false));
    let table = |_| ron::from_str(value.0).map(|table: Vec<i64>| (table.into(), true));
    number.or_else(table).map_err(|_| {
        let help = match value.0 {
            "true" | "false" => "write 1 or 0",
            _ => "write it without quotes; a formula belongs in `define`",
        };
        let message = "a param is a whole number, or a list of them";
        source.diagnose(source.span_of(value.0), message).help(help)
    })
}

impl<'a> Checker<'a> {
    /// Refuses more declarations than the limits allow, before any of them is looked at.
    pub(super) fn check_sizes(&mut self, tree: &tree::Rules) -> Option<()> {
        fn keys<'a, T>(map: &Entries<'a, T>) -> impl Iterator<Item = Literal<'a>> {
            map.0.iter().map(|&(key, _)| key)
        }
        let mut fields = tree.entities.0.iter().flat_map(|(_, entity)| keys(&entity.fields));
        let names = keys(&tree.params).chain(keys(&tree.define)).chain(keys(&tree.entities));
        let names = names.chain(keys(&tree.steps)).chain(keys(&tree.patterns));
        for (first_extra, most, what) in [
            (keys(&tree.entities).nth(MAX_KINDS), MAX_KINDS, "kinds"),
            (fields.nth(MAX_FIELDS), MAX_FIELDS, "fields"),
            (names.chain(keys(&tree.counters)).nth(MAX_NAMES), MAX_NAMES, "names"),
            (keys(&tree.board.legend).nth(MAX_TOKENS), MAX_TOKENS, "entries in its legend"),
            (keys(&tree.board.aliases).nth(MAX_TOKENS), MAX_TOKENS, "aliases"),
        ] {
            first_extra.map_or(Some(()), |key| self.too_many(self.span(key), most, what))?;
        }
        Some(())
    }

    /// Declares every global name, and returns the number of layers.
    pub(super) fn declarations(&mut self, tree: &'a tree::Rules<'a>) -> usize {
        for (name, &value) in self.entries(&tree.params) {
            let (default, table) = self.accept(param_value(self.source, value)).unwrap_or_default();
            self.declare_param(name, default, table);
        }
        self.declare_defines(tree);
        self.declare_input(tree);
        let layers = self.entities(tree);
        for (name, counter) in self.entries(&tree.counters) {
            let store = self.store(&name, counter);
            self.declare(&name, Meaning::Counter(self.found.counters.len()));
            self.found.counters.push(store);
        }
        layers
    }

    pub(super) fn declare_param(&mut self, name: Text, default: Numbers, table: bool) {
        self.declare(&name, Meaning::Param(self.found.params.len()));
        self.found.params.push(Param { name: name.value, default, table });
    }

    /// Declares each word as a constant whose value is its position, from 1. Several lists may have
    /// the same word in the same position.
    pub(super) fn named_values(&mut self, names: Option<Literal>) -> Vec<String> {
        let names = Vec::from_iter(names.and_then(|it| self.text(it)).iter().flat_map(Text::words));
        for (name, value) in names.iter().zip(1..) {
            let meaning = Meaning::Formula(Expr::constant(value, Type::Number, name.span));
            if self.meaning(&name.value).as_ref() != Some(&meaning) {
                self.declare(name, meaning);
                self.meaning(&name.value);
            }
        }
        names.into_iter().map(|name| name.value).collect()
    }

    fn entities(&mut self, tree: &tree::Rules) -> usize {
        let mut layers = Vec::new();
        for (name, entity) in self.entries(&tree.entities) {
            let layer = entity.layer.and_then(|it| self.text(it)).map(|it| it.value);
            if !layers.contains(&layer) {
                layers.push(layer.clone());
            }
            let first_field = self.found.fields.len();
            for (field, store) in self.entries(&entity.fields) {
                if !formula::is_name(&field.value) {
                    self.error::<()>(field.span, format!("`{}` cannot be a name", field.value));
                }
                let store = self.store(&field, store);
                self.found.fields.push(store);
            }
            let index = self.found.kinds.len();
            let color = entity.color.and_then(|it| self.text(it)).and_then(|it| self.color(it));
            let kind = Kind {
                layer: layers.iter().position(|it| *it == layer).unwrap_or(0),
                fields: (first_field..self.found.fields.len()).collect(),
                rigid: entity.rigid,
                count: entity.count.and_then(|it| self.constant(it, Type::Number)),
                color: color.unwrap_or_else(|| looks::default_color(&name.value, index)),
                shape: entity.shape.unwrap_or_else(|| looks::default_shape(entity.rigid)),
                name: name.value.clone(),
            };
            self.declare(&name, Meaning::Kind(index));
            self.found.kinds.push(kind);
        }
        layers.len()
    }

    fn store(&mut self, name: &Text, tree: &tree::Store) -> Store {
        let number = |value| Expr::constant(value, Type::Number, name.span);
        let names = self.named_values(tree.names);
        let start =
            tree.start.and_then(|it| self.any_formula(it)).and_then(|it| self.expect_constant(it));
        let [min, max] =
            [tree.min, tree.max].map(|it| it.and_then(|it| self.constant(it, Type::Number)));
        let ty = start.as_ref().map_or(Type::Number, |start| start.ty);
        let (min, max) = match ty {
            _ if tree.names.is_some() => {
                if ty != Type::Number || names.is_empty() || tree.min.or(tree.max).is_some() {
                    let message = format!(
                        "`{}` has `names`, so it holds one of them and has no bounds",
                        name.value
                    );
                    self.error::<()>(name.span, message);
                }
                (number(1), number(names.len() as i64))
            }
            Type::Number => {
                if tree.max.is_none() && tree.start.is_some() == start.is_some() {
                    let help =
                        "add `max: 9`; for a flag or a direction, give a `start` of that type";
                    let message = format!("`{}` needs a `max`", name.value);
                    self.error_with::<()>(name.span, message, help);
                }
                (min.unwrap_or_else(|| number(0)), max.unwrap_or_else(|| number(0)))
            }
            _ if tree.min.is_some() || ty == Type::Flag && tree.max.is_some() => {
                let message = format!("`{}` is {}, which has no such bound", name.value, ty.name());
                self.error::<()>(name.span, message);
                (number(0), number(1))
            }
            Type::Flag => (number(0), number(1)),
            Type::Direction => {
                let max = max.unwrap_or_else(|| number(1));
                (Expr::new(Op::Negate, Type::Number, vec![max.clone()], name.span), max)
            }
        };
        // The value in range that is nearest to 0.
        let nearest = |op, a, b| Expr::new(op, Type::Number, vec![a, b], name.span);
        let start = start.unwrap_or_else(|| {
            nearest(Op::Least, nearest(Op::Most, number(0), min.clone()), max.clone())
        });
        Store { name: name.value.clone(), ty, min, max, start, names }
    }
}
