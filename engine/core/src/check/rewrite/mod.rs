//! `Rewrite`, spelt in simpler steps: it finds the matches, settles those that overlap, and then
//! removes, moves, alters and makes entities.

mod effects;
mod overlaps;
mod rule;

use rule::Rule;

use super::fields::cells_of;
use super::parts::Parts;
use super::{Checker, Meaning};
use crate::game::{Dir, Does, Expr, Op, Preference, Tiling, Type};
use crate::syntax::formula::Form;
use crate::syntax::{Literal, Text, picture, rules as tree};
use crate::text::Span;
use crate::wording::joined;

/// One way in which a picture is laid on the board.
#[derive(PartialEq)]
struct Orientation {
    /// The offsets to the next cell of a row, and to the next row.
    along: Expr,
    across: Expr,
    /// Where a match can start.
    when: Expr,
}

impl Orientation {
    fn offset(&self, (row, col): (i64, i64)) -> Expr {
        let number = |value| Expr::number(value, self.along.span);
        number(col) * self.along.clone() + number(row) * self.across.clone()
    }

    /// `grid`, which is about the first cells of matches, as seen from their cells at `place`.
    fn shifted(&self, grid: &Expr, (row, col): (i64, i64)) -> Expr {
        grid.clone().look(self.offset((-row, -col)))
    }
}

/// The matches in one orientation, by their first cells, and the keys that rank them.
struct Matches {
    orientation: Orientation,
    cells: Expr,
    /// Less is better.
    ranks: Vec<Expr>,
}

impl Checker<'_> {
    pub(super) fn rewrite(&mut self, step: &tree::Step) -> Option<Does> {
        let &tree::Step::Rewrite { name, .. } = step else { return None };
        let spelt = self.rewrite_parts(step);
        let var = self.optional(name, |this, it| this.variable(it, Some((Type::Flag, true))));
        let (mut parts, applied) = spelt?;
        var?.inspect(|&var| parts.push(Does::Let { var, be: Expr { grid: true, ..applied } }));
        Some(parts.finish())
    }

    /// The parts, and the first cells of the matches that are applied.
    fn rewrite_parts(&mut self, step: &tree::Step) -> Option<(Parts, Expr)> {
        let &tree::Step::Rewrite { rule, along, mirrored, at, ref prefer, best, must, .. } = step
        else {
            return None;
        };
        let text = self.text(rule)?;
        let cells = self.accept(picture::parse(self.source, &text))?;
        let (mut rule, span) = (self.rule(&cells, text.span)?, text.span);
        let (mut parts, mut all) = (Parts::default(), Vec::new());
        // One orientation after another, so that a mistake is reported once.
        for orientation in self.orientations(&mut parts, along, mirrored, rule.has_rows(), span)? {
            let (at, keys) = self.on_cell(&mut rule, &orientation, 0, |this| {
                let at = at.map_or(Some(Expr::flag(true, span)), |it| this.formula(it, Type::Flag));
                at.zip(this.each(prefer, Self::preference))
            })?;
            let found = orientation.when.clone() & at & self.test(&mut rule, &orientation)?;
            let cells = self.local(&mut parts, Expr { grid: true, span, ..found });
            let rank = |Preference { most, key }| {
                let key = Expr::number(0, span) + key;
                self.local(&mut parts, cells.clone().then(if most { -key } else { key }))
            };
            let ranks = keys.into_iter().map(rank).collect();
            all.push(Matches { orientation, cells, ranks });
        }
        let anywhere = |all: &[Matches]| Expr::any_of(all.iter().map(|it| it.cells.clone()), span);
        if must {
            parts.push(Does::Require(Expr { span, ..anywhere(&all).anywhere() }));
        }
        let only = self.only_cell(&rule, at);
        // The one match that there must be is known by its piece, which takes a circuit fewer gates.
        let is_sure = must && all.len() == 1 && only.is_some();
        if let Some((cell, grid)) = only.clone().filter(|_| is_sure) {
            let first = grid.look(all[0].orientation.offset(rule.cells[cell].place));
            all[0].cells = self.local(&mut parts, first);
        }
        let is_single = only.is_some();
        match best {
            true => self.keep_best(&mut parts, &mut all),
            false => self.settle_overlaps(&mut parts, &rule, &mut all, is_single)?,
        }
        self.effects(&mut parts, &mut rule, &all, is_sure)?;
        self.warn_of_unused_bindings(&rule);
        Some((parts, anywhere(&all)))
    }

    /// A cell of the picture that can be on only one cell of the board, and the grid of that.
    fn only_cell(&mut self, rule: &Rule, at: Option<Literal>) -> Option<(usize, Expr)> {
        let named =
            rule.before.iter().filter(|it| it.is_single).find_map(|it| match &it.term.form {
                Form::Name(name) | Form::Call(name, _) => Some((it.cell, name.clone())),
                _ => None,
            });
        let (cell, name) = named.or_else(|| Some((0, self.text(at?)?)))?;
        match self.meaning(name.value.trim())? {
            Meaning::Entity(_, kinds) if kinds.iter().any(|&it| self.found.kinds[it].rigid) => None,
            Meaning::Cell(var) | Meaning::Entity(var, _) => Some((cell, cells_of(var, name.span))),
            _ => None,
        }
    }

    fn orientations(
        &mut self,
        parts: &mut Parts,
        along: Option<Literal>,
        is_mirrored: bool,
        has_rows: bool,
        span: Span,
    ) -> Option<Vec<Orientation>> {
        let (tiling, everywhere) = (self.found.tiling, Expr::flag(true, span));
        let dirs = tiling.directions().iter().filter(|it| it.floors().0 == 0);
        let dirs = dirs.map(|&dir| Expr::direction(dir, span));
        if let Some(words) = along.and_then(|it| self.text(it))
            && words.words().count() > 1
            && words.words().all(|word| tiling.names().any(|it| it.0 == word.value))
        {
            let list = joined(words.words().map(|it| it.value), ", ");
            return self.error_with(
                words.span,
                "several directions go in brackets",
                format!("write `[{list}]`"),
            );
        }
        let given = match self.optional(along, Self::parse)?.map(|it| (it.form.clone(), it)) {
            None => {
                let right = if tiling == Tiling::Hex { Dir::new(0, 2) } else { Dir::RIGHT };
                vec![Expr::direction(right, span)]
            }
            Some((Form::Name(word), _)) if self.is_keyword(&word, "any") => dirs.clone().collect(),
            Some((Form::List(list), _)) if (1..=12).contains(&list.len()) => {
                self.each(list, |this, it| this.typed(&it.value, Type::Direction))?
            }
            Some((_, formula)) => vec![self.typed(&formula, Type::Direction)?],
        };
        let mut all = Vec::new();
        for along in given {
            // It is read once, as the rule may change what it depends on.
            let along =
                if along.grid || !along.args.is_empty() { self.local(parts, along) } else { along };
            let ways = match along.op {
                _ if along.grid => {
                    dirs.clone().map(|dir| (dir.clone(), along.clone().equals(dir))).collect()
                }
                Op::Const(0) => return self.error(along.span, "a picture cannot lie along `stay`"),
                Op::Const(_) => vec![(along, everywhere.clone())],
                _ => vec![(along.clone(), !along.equals(Expr::direction(Dir::STAY, span)))],
            };
            for (along, when) in ways {
                let stay = Expr::direction(Dir::STAY, span);
                let across = if has_rows { self.rotated(along.clone()) } else { stay };
                let is_skewed = has_rows && tiling == Tiling::Hex;
                let mirror = is_mirrored.then(|| Orientation {
                    along: -along.clone(),
                    across: if is_skewed { across.clone() - along.clone() } else { across.clone() },
                    when: when.clone(),
                });
                for new in [Orientation { along, across, when }].into_iter().chain(mirror) {
                    if !all.contains(&new) {
                        all.push(new);
                    }
                }
            }
        }
        Some(all)
    }

    /// Runs `check` with the rule's own names as they are seen from one of its cells.
    fn on_cell<T>(
        &mut self,
        rule: &mut Rule,
        orientation: &Orientation,
        cell: usize,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scoped(|this| {
            let (first, (row, col)) = (this.scope.names.len(), rule.cells[cell].place);
            for binding in &rule.bindings {
                let (down, right) = rule.cells[binding.cell].place;
                let value =
                    binding.field.clone().look(orientation.offset((down - row, right - col)));
                this.bind(binding.name.clone(), Meaning::Formula(value));
            }
            if rule.knows_empty {
                let present = this
                    .kinds_on(rule.layer)
                    .map(|it| Expr::leaf(Op::Kind(it), Type::Flag, rule.span));
                let empty = !Expr::any_of(present, rule.span);
                this.bind(Text { value: "empty".into(), span: rule.span }, Meaning::Formula(empty));
            }
            let checked = check(this);
            for (binding, declared) in rule.bindings.iter_mut().zip(&this.scope.names[first..]) {
                binding.is_used |= declared.used;
            }
            checked
        })
    }

    /// Where the picture before fits, on the board and across no wall.
    fn test(&mut self, rule: &mut Rule, orientation: &Orientation) -> Option<Expr> {
        let (cells, span) = (rule.cells, rule.span);
        let mut fits = Expr::flag(true, span);
        for (index, cell) in cells.iter().enumerate() {
            let conditions = rule.conditions(index);
            let conditions = self.on_cell(rule, orientation, index, |this| {
                this.each(conditions, |this, (field, formula)| match field {
                    Some(field) => {
                        Some(field.clone().equals(this.typed(&formula, field.ty.in_sums())?))
                    }
                    None => this.typed(&formula, Type::Flag),
                })
            })?;
            let mut holds = conditions.into_iter().fold(Expr::flag(true, span), |all, it| all & it);
            let is_drawn = |it: &picture::Cell| it.before.len() + it.after.len() > 0;
            for step in [(0, 1), (1, 0)].into_iter().filter(|_| self.found.may_have_walls) {
                let next = (cell.place.0 + step.0, cell.place.1 + step.1);
                if is_drawn(cell) && cells.iter().any(|it| it.place == next && is_drawn(it)) {
                    holds = holds
                        & !Expr::new(Op::Walled, Type::Flag, vec![orientation.offset(step)], span);
                }
            }
            fits = fits & holds.look(orientation.offset(cell.place));
        }
        Some(fits)
    }
}
