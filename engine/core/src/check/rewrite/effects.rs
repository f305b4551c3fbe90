//! The steps that turn the picture before into the picture after.

use super::rule::{Named, Rule};
use super::{Checker, Matches, Parts};
use crate::game::{Does, Expr, FieldId, KindId, Motion, Preference, Selection, Thing};

/// The cells at one place in all matches.
fn cells_at(all: &[Matches], place: (i64, i64)) -> Expr {
    let each = all.iter().map(|it| it.orientation.shifted(&it.cells, place));
    Expr::any_of(each, all[0].cells.span)
}

/// The value of the first of the `cases` that holds, and of the last wherever none does.
fn first_of(cases: Vec<(Expr, Expr)>) -> Option<Expr> {
    let mut cases = cases.into_iter().rev();
    let last = cases.next()?.1;
    Some(
        cases.fold(
            last,
            |rest, (when, then)| if then == rest { rest } else { when.choose(then, rest) },
        ),
    )
}

impl Checker<'_> {
    /// If `is_sure`, there is a match.
    pub(super) fn effects(
        &mut self,
        parts: &mut Parts,
        rule: &mut Rule,
        all: &[Matches],
        is_sure: bool,
    ) -> Option<()> {
        let mut last = Vec::new();
        for index in 0..rule.after.len() {
            last.extend(self.alterations(parts, rule, all, index)?);
        }
        let at = |cell: usize| cells_at(all, rule.cells[cell].place);
        for named in rule.dropped() {
            parts.push(Does::Remove(Selection::of(named.kinds.clone(), at(named.cell))));
        }
        for (cell, layer) in rule.cleared() {
            parts.push(Does::Remove(Selection::of(self.kinds_on(layer).collect(), at(cell))));
        }
        // A direction is read on a cell, so each layer needs a `Move` of its own.
        for layer in 0..=rule.layer {
            if let Some(motion) = carry(rule, all, layer) {
                parts.push(Does::Move(Motion { must: is_sure, ..motion }.into()));
            }
        }
        last.into_iter().for_each(|does| parts.push(does));
        Some(())
    }

    /// The steps that make an entity of the picture after, or set its fields. The values are kept
    /// by `parts`, as they are read before anything changes.
    fn alterations(
        &mut self,
        parts: &mut Parts,
        rule: &mut Rule,
        all: &[Matches],
        index: usize,
    ) -> Option<Vec<Does>> {
        let named = &rule.after[index];
        let (cell, kinds, arguments) = (named.cell, named.kinds.clone(), named.arguments());
        let source = named.partner.map(|old| &rule.before[old]);
        if source.is_some_and(|old| old.is_written_as(named)) {
            return Some(Vec::new());
        }
        let (is_new, place) = (source.is_none(), rule.cells[cell].place);
        let mut values = Vec::<(Vec<(KindId, FieldId)>, Expr)>::new();
        for argument in arguments {
            let fields = self.fields_named(&kinds, argument.name.as_ref()?)?;
            let (ty, mut cases) = (self.found.fields[fields[0].1].ty, Vec::new());
            for Matches { orientation, cells, .. } in all {
                let value =
                    self.on_cell(rule, orientation, cell, |it| it.typed(&argument.value, ty))?;
                cases.push((
                    orientation.shifted(cells, place),
                    if value.ty == ty { value } else { Expr::number(0, value.span) + value },
                ));
            }
            let value = match first_of(cases)? {
                value if value.args.is_empty() && !value.grid => value,
                value => cells_at(all, place).then(value),
            };
            values.push((fields, self.keep(parts, value)));
        }
        let at = cells_at(all, place);
        if is_new {
            let fields = values.into_iter().map(|(fields, value)| (fields[0].1, value)).collect();
            return Some(vec![Does::Spawn { thing: Thing { kind: kinds[0], fields }, at }]);
        }
        let set = |(fields, to): (Vec<_>, _)| {
            let (kinds, fields) = fields.into_iter().unzip();
            Does::SetField { who: Selection::of(kinds, at.clone()), fields, to }
        };
        Some(values.into_iter().map(set).collect())
    }
}

/// The `Move` of all that the rule carries on `layer`.
fn carry(rule: &Rule, all: &[Matches], layer: usize) -> Option<Motion> {
    let carried = Vec::from_iter(rule.carried().filter(|(it, _)| it.layer == layer));
    let (mut kinds, mut cases) = (Vec::new(), Vec::new());
    for &(named, from) in &carried {
        let (from, to) = (rule.cells[from].place, rule.cells[named.cell].place);
        kinds.extend(&named.kinds);
        cases.extend(all.iter().map(|Matches { orientation, cells, .. }| {
            (orientation.shifted(cells, from), orientation.offset((to.0 - from.0, to.1 - from.1)))
        }));
    }
    kinds.sort_unstable();
    kinds.dedup();
    let at = Expr::any_of(cases.iter().map(|(cells, _)| cells.clone()), rule.span);
    let mut motion = Motion::plain(Selection::of(kinds, at), first_of(cases)?);
    // Movers with `survive` pass through each other, which a swap needs. None ends on another.
    let swaps = |&(a, from): &(&Named, usize)| {
        carried.iter().any(|&(b, back)| (b.cell, back) == (from, a.cell))
    };
    if carried.iter().any(swaps) {
        motion.survive.push(Preference { most: false, key: Expr::number(0, rule.span) });
    }
    Some(motion)
}
