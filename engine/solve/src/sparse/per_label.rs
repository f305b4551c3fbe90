//! Totals with `per:`, which give each cell the total over the cells that have its label.

use gridwright_core::game::{Expr, Reduce};
use gridwright_core::semantics::{Cell, Runtime};
use smallvec::SmallVec;

use super::arithmetic::bounded;
use super::formulas::Compiler;
use super::run::Run;
use super::term::{Code, Region, Term};
use super::totals::Total;
use super::world::Source;

impl Compiler<'_> {
    pub fn total_per_label(
        &mut self,
        expr: &Expr,
        how: Reduce,
        args: &[Term],
        slot: usize,
        base: Term,
    ) -> Term {
        let term = bounded(Term { bound: self.bound_of_total(how, args), ..base }, expr.ty);
        let code = match args {
            [_, _, label] if term.is_safe && matches!(label.region, Region::Kind(..)) => {
                self.per_entity_label(how, args, slot, term.sources.clone())
            }
            _ => {
                self.sweeps.push(expr.span);
                self.per_any_label(how, args, slot, term.sources.clone())
            }
        };
        Term { code, ..term }
    }

    /// For a label that is 0 except on the entities of one kind. The total of the rest of the board is
    /// seldom read, and is worked out only then.
    fn per_entity_label(
        &mut self,
        how: Reduce,
        args: &[Term],
        slot: usize,
        sources: Vec<Source>,
    ) -> Code {
        let (value, cells, label) = (args[0].code.clone(), args[1].clone(), args[2].clone());
        let slot_of_rest = self.slots;
        self.slots += 1;
        let fill = move |run: &mut Run| {
            let mut labelled = SmallVec::<[(i64, Cell); 32]>::new();
            label.each_cell(run, |run, cell| labelled.push((label.code.at(run, cell), cell)));
            labelled.sort_unstable();
            let mut overlay = run.blank(slot);
            for group in labelled.chunk_by(|a, b| a.0 == b.0) {
                let mut total = Total::default();
                for &(_, cell) in group {
                    if cells.code.holds(run, cell) {
                        total.add(how, &value, run, cell);
                    }
                }
                let total = total.finish(&value, run).unwrap_or(0);
                group.iter().for_each(|&(_, cell)| overlay.set(cell, total));
            }
            run.cache.overlays[slot] = overlay;
            0
        };
        let (value, cells, label) = (args[0].code.clone(), args[1].clone(), args[2].code.clone());
        Code::new(move |run, cell| {
            if label.holds(run, cell) {
                run.remember(slot, &sources, &fill);
                return run.cache.overlays[slot].get(cell);
            }
            run.remember(slot_of_rest, &sources, |run| {
                let mut total = Total::default();
                cells.each_cell(run, |run, cell| {
                    if !label.holds(run, cell) {
                        total.add(how, &value, run, cell);
                    }
                });
                total.finish(&value, run).unwrap_or(0)
            })
        })
    }

    fn per_any_label(
        &mut self,
        how: Reduce,
        args: &[Term],
        slot: usize,
        sources: Vec<Source>,
    ) -> Code {
        let (value, label) = (args[0].code.clone(), args[2].code.clone());
        let further = Vec::from_iter(args[3..].iter().map(|it| it.code.clone()));
        let cells = self.watched(args[1].clone());
        let fill = move |run: &mut Run, places: &mut Vec<u32>| {
            let area = run.world.grid.cells();
            // A label that could be a cell's number, as those of `groups` are, is its own place.
            let mut others = foldhash::HashMap::default();
            for cell in 0..area as Cell {
                if !run.tick(1) {
                    return 0;
                }
                let next = (area + 1 + others.len()) as u32;
                places.push(match label.at(run, cell) {
                    small if (0..=area as i64).contains(&small) => small as u32,
                    other => *others.entry(other).or_insert(next),
                });
            }
            for label in &further {
                let mut firsts = foldhash::HashMap::default();
                for (place, cell) in places.iter_mut().zip(0..) {
                    *place = *firsts.entry((*place, label.at(run, cell))).or_insert(cell);
                }
            }
            let mut totals = vec![Total::default(); area + 1 + others.len()];
            cells.each_cell(run, |run, cell| {
                totals[places[cell as usize] as usize].add(how, &value, run, cell)
            });
            let totals: Vec<_> =
                totals.into_iter().map(|it| it.finish(&value, run).unwrap_or(0)).collect();
            let mut overlay = run.blank(slot);
            places
                .iter()
                .zip(0..)
                .for_each(|(&place, cell)| overlay.set(cell, totals[place as usize]));
            run.cache.overlays[slot] = overlay;
            0
        };
        Code::new(move |run, cell| {
            run.remember(slot, &sources, |run| run.with_list(&fill));
            run.cache.overlays[slot].get(cell)
        })
    }
}
