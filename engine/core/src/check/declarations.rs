//! Params and counters, and the order in which all global names are declared.

use super::entities::MAX_KINDS;
use super::{Checker, MAX_NAMES, Meaning};
use crate::error::Diagnostic;
use crate::game::{Expr, Numbers, Op, Param, Store, Tiling, Type};
use crate::syntax::{Entries, Literal, Text, rules as tree};
use crate::text::Source;

const FORMAT: &str = "1";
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
        let fields = tree.entities.0.iter().flat_map(|(_, entity)| keys(&entity.fields));
        let mut fields = fields.chain(keys(&tree.grids));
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

    /// Declares every global name.
    pub(super) fn declarations(&mut self, tree: &'a tree::Rules<'a>) {
        self.declare_shape(&tree.board);
        for (name, &value) in self.entries(&tree.params) {
            let (default, table) = self.accept(param_value(self.source, value)).unwrap_or_default();
            self.declare_param(name, default, table);
        }
        self.declare_defines(tree);
        self.declare_input(tree);
        self.found.floors = tree.board.floors.and_then(|it| self.constant(it, Type::Number));
        self.declare_grids(&tree.grids);
        self.found.spare_kinds = MAX_KINDS.saturating_sub(tree.entities.0.len());
        for (index, (name, entity)) in self.entries(&tree.entities).into_iter().enumerate() {
            self.declare_kind(&name, entity, index);
        }
        for (name, counter) in self.entries(&tree.counters) {
            if counter.list.or(counter.set).is_some() {
                self.declare_list(&name, counter).or_else(|| self.declare_broken(&name));
                continue;
            }
            let store = self.store(&name, counter);
            self.declare(&name, Meaning::Counter(self.found.counters.len()));
            self.found.counters.push(store);
        }
        self.optional(tree.players, Self::declare_players);
    }

    fn declare_shape(&mut self, board: &tree::Board) {
        self.found.edges = [board.edge, board.sides.unwrap_or(board.edge)];
        // A `Set` of a wall may come after the steps that must know of it, so the text is searched.
        let text = &self.source.text;
        let is_set = |(at, _)| {
            text[..at].trim_end_matches([' ', '"', '#', 'r', '\n', ':']).ends_with("name")
        };
        self.found.may_have_walls = board.walls || text.match_indices("walled(").any(is_set);
        self.found.tiling = match (board.hex, board.floors) {
            (true, _) => Tiling::Hex,
            (_, Some(_)) => Tiling::Floors,
            _ => Tiling::Square,
        };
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
            match self.meaning(&name.value) {
                Some(earlier) if earlier == meaning => {}
                Some(Meaning::Formula(Expr { op: Op::Const(place), .. })) => {
                    let message = format!("`{}` is number {place} in other `names`", name.value);
                    self.error_with::<()>(
                        name.span,
                        message,
                        "lists share a name only in the same place",
                    );
                }
                _ => {
                    self.declare(name, meaning);
                    self.meaning(&name.value);
                }
            }
        }
        names.into_iter().map(|name| name.value).collect()
    }

    pub(super) fn store(&mut self, name: &Text, tree: &tree::Store) -> Store {
        if tree.list.or(tree.set).is_some() {
            self.error::<()>(name.span, "only a counter can be a list or a set");
        }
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
                // On hexes, columns count half cells.
                let halves = number(if self.found.tiling == Tiling::Hex { 2 } else { 1 });
                let max = halves * max.unwrap_or_else(|| number(1));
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
