//! Finds the cells on which a formula holds, without looking at all the others.
//!
//! `hero and wall` can hold only where a hero is. Where no part of a formula is that rare, but it
//! reads only the cells around its own, its cells are kept in a list that follows the changes.

use std::ops::ControlFlow;

use gridwright_core::game::{Dir, Tiling};
use gridwright_core::semantics::{Cell, Runtime};

use super::run::{Run, Watcher};
use super::term::{Code, Region, Term};

/// To try so many cells is quicker than to keep a list of them.
const FEW: usize = 48;

impl Region {
    /// The cheapest region to list as the board now is, and about how many cells that has.
    #[inline]
    fn best(&self, run: &mut Run) -> (&Self, usize) {
        match self {
            &Self::Kind(kind, false) => (self, run.world.members[kind].len()),
            _ => self.estimate(run),
        }
    }

    fn estimate(&self, run: &mut Run) -> (&Self, usize) {
        let grid = run.world.grid;
        let size = match self {
            Self::Nowhere => 0,
            Self::Everywhere => grid.cells(),
            &Self::Kind(kind, _) => 3 * run.world.members[kind].len(),
            Self::Chosen(_) | Self::Followed(_) | Self::Lines(Some(_), Some(_)) => 1,
            Self::Overlay(slot, fill) => {
                fill.at(run, 0);
                run.cache.overlays[*slot].cells.len()
            }
            Self::Lines(Some(_), None) => grid.cols as usize,
            Self::Lines(None, _) => grid.rows as usize,
            Self::Behind(inner, _) => inner.best(run).1,
            Self::Near(inner, steps, diagonal) => {
                let steps = steps.at(run, 0).clamp(0, 1 << 13) as usize;
                inner.best(run).1 * (1 + ((2 * steps * (steps + 1)) << u8::from(*diagonal)))
            }
            Self::Union(parts) => parts[0].best(run).1 + parts[1].best(run).1,
            Self::Smaller(parts) => {
                let first = parts[0].best(run);
                if first.1 <= 2 {
                    return first;
                }
                return std::cmp::min_by_key(first, parts[1].best(run), |&(_, size)| size);
            }
            Self::Watched(slot, term) => match term.region.best(run) {
                small @ (_, ..=FEW) => return small,
                (_, size) => catch_up(run, *slot, term, size),
            },
        };
        let is_vast = matches!(self, Self::Near(..) | Self::Union(_)) && size >= grid.cells();
        if is_vast { (&Self::Everywhere, grid.cells()) } else { (self, size) }
    }

    /// Adds the cells of a region that is its own [best](Self::best), each once.
    fn list(&self, run: &mut Run, out: &mut Vec<Cell>) {
        let (grid, start) = (run.world.grid, out.len());
        match self {
            Self::Nowhere => {}
            Self::Everywhere => out.extend(0..grid.cells() as Cell),
            &Self::Kind(kind, _) => {
                run.world.members[kind].iter().for_each(|&id| out.extend(run.world.cells_of(id)))
            }
            &Self::Chosen(var) => out.push(run.var(var) as Cell),
            &Self::Followed(var) => {
                run.world.followed(run.var(var)).inspect(|&id| out.extend(run.world.cells_of(id)));
            }
            Self::Overlay(slot, _) => out.extend_from_slice(&run.cache.overlays[*slot].cells),
            Self::Watched(slot, _) => out.extend_from_slice(&run.cache.watchers[*slot].cells),
            Self::Lines(row, col) => {
                let mut line = |code: &Option<Code>, size: u32| match code {
                    None => 0..size,
                    Some(code) => match code.at(run, 0) {
                        at if (0..size.into()).contains(&at) => at as u32..at as u32 + 1,
                        _ => 0..0,
                    },
                };
                // The column is read only on the row, and so may fault only then.
                for row in line(row, grid.rows) {
                    out.extend(line(col, grid.cols).map(|col| row * grid.cols + col));
                }
            }
            Self::Behind(inner, dir) => run.with_list(|run, seen| {
                inner.best(run).0.list(run, seen);
                let back = dir.dir(run, 0).reversed();
                out.extend(seen.iter().filter_map(|&cell| grid.step(cell, back)));
            }),
            // On other tilings, only the neighbours are ever asked for.
            Self::Near(inner, _, diagonal) if grid.tiling != Tiling::Square => {
                run.with_list(|run, centres| {
                    inner.best(run).0.list(run, centres);
                    for &dir in grid.tiling.neighbours(*diagonal) {
                        out.extend(centres.iter().filter_map(|&centre| grid.step(centre, dir)));
                    }
                    drop_repeats(out, start);
                })
            }
            Self::Near(inner, steps, diagonal) => run.with_list(|run, centres| {
                inner.best(run).0.list(run, centres);
                let steps = steps.at(run, 0).clamp(-1, 1 << 13) as i32;
                for (&centre, rows) in
                    centres.iter().flat_map(|it| (-steps..=steps).map(move |rows| (it, rows)))
                {
                    let width = if *diagonal { steps } else { steps - rows.abs() };
                    out.extend(
                        (-width..=width).filter_map(|it| grid.step(centre, Dir::new(rows, it))),
                    );
                }
                if centres.len() > 1 || grid.wraps != [false; 2] {
                    drop_repeats(out, start);
                }
            }),
            Self::Union(parts) | Self::Smaller(parts) => {
                parts.iter().for_each(|part| part.best(run).0.list(run, out));
                drop_repeats(out, start);
            }
        }
    }
}

fn drop_repeats(cells: &mut Vec<Cell>, start: usize) {
    cells[start..].sort_unstable();
    let (mut index, mut last) = (0, None);
    cells.retain(|&cell| {
        index += 1;
        index <= start || last.replace(cell) != Some(cell)
    });
}

/// Brings a watcher up to date, and tells how many cells it has. Its term's region has `size`.
fn catch_up(run: &mut Run, slot: usize, term: &Term, size: usize) -> usize {
    if run.cache.watchers.len() <= slot {
        run.cache.watchers.resize_with(slot + 1, Watcher::default);
    }
    let (reach, logged) =
        (term.reach.as_deref().unwrap_or(&[]), run.world.forgotten + run.world.log.len());
    let mut watcher = std::mem::take(&mut run.cache.watchers[slot]);
    let is_behind =
        watcher.seen < run.world.forgotten || (logged - watcher.seen) * reach.len() > size;
    if watcher.places.is_empty() || is_behind && !term.sources.is_empty() {
        if watcher.places.is_empty() {
            watcher.places = vec![0; run.world.grid.cells()];
        }
        term.sources.iter().for_each(|&kind| run.world.is_logged[kind as usize] = true);
        watcher.cells.drain(..).for_each(|cell| watcher.places[cell as usize] = 0);
        term.each_cell(run, |_, cell| watcher.mark(cell, true));
    } else if !term.sources.is_empty() {
        let mut last = None;
        for index in watcher.seen - run.world.forgotten..run.world.log.len() {
            let (changed, grid) = (run.world.log[index], run.world.grid);
            if last.replace(changed) != Some(changed) {
                for cell in reach.iter().filter_map(|dir| grid.step(changed, dir.reversed())) {
                    watcher.mark(cell, term.code.holds(run, cell));
                }
            }
        }
    }
    watcher.seen = logged;
    let count = watcher.cells.len();
    run.cache.watchers[slot] = if run.halt.is_none() { watcher } else { Watcher::default() };
    count
}

impl Term {
    /// Whether the term holds on every cell of `best`, which its region has chosen.
    #[inline(always)]
    fn fills(&self, best: &Region) -> bool {
        self.fills_region && std::ptr::eq(best, &self.region)
    }

    /// Calls `visit` on the cells where the term is not 0, in no order, until it breaks.
    #[inline(always)]
    pub fn try_cells<'a>(
        &self,
        run: &mut Run<'a>,
        mut visit: impl FnMut(&mut Run<'a>, Cell) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (best, size) = self.region.best(run);
        let is_sure = self.fills(best);
        let mut offer = |run: &mut Run<'a>, cell| match run.tick(1) {
            false => ControlFlow::Break(()),
            true if is_sure || self.code.holds(run, cell) => visit(run, cell),
            true => ControlFlow::Continue(()),
        };
        match *best {
            Region::Everywhere => (0..size as Cell).try_for_each(|cell| offer(run, cell)),
            Region::Kind(kind, false) => (0..size)
                .try_for_each(|it| offer(run, run.world.body(run.world.members[kind][it]).cell)),
            _ => run.with_list(|run, cells| {
                best.list(run, cells);
                cells.iter().try_for_each(|&cell| offer(run, cell))
            }),
        }
    }

    #[inline(always)]
    pub fn each_cell(&self, run: &mut Run, mut visit: impl FnMut(&mut Run, Cell)) {
        let _ = self.try_cells(run, |run, cell| {
            visit(run, cell);
            ControlFlow::Continue(())
        });
    }

    /// Calls `visit` with the term's value on each cell where that may not be 0.
    pub fn each_value(&self, run: &mut Run, mut visit: impl FnMut(Cell, i64)) {
        run.with_list(|run, cells| {
            self.region.best(run).0.list(run, cells);
            for &cell in cells.iter() {
                visit(cell, if run.tick(1) { self.code.at(run, cell) } else { 0 });
            }
        })
    }

    pub fn count_cells(&self, run: &mut Run) -> usize {
        match self.region.best(run) {
            (best @ (Region::Kind(_, false) | Region::Watched(..)), size) if self.fills(best) => {
                size
            }
            _ => {
                let mut count = 0;
                self.each_cell(run, |_, _| count += 1);
                count
            }
        }
    }

    pub fn holds_anywhere(&self, run: &mut Run) -> bool {
        match self.region {
            Region::Kind(kind, _) if self.fills_region => !run.world.members[kind].is_empty(),
            Region::Watched(..) => self.count_cells(run) > 0,
            _ if !self.is_safe => self.count_cells(run) > 0,
            _ => self.try_cells(run, |_, _| ControlFlow::Break(())).is_break(),
        }
    }

    /// Faults if the term would on any cell, so that it can then be read only where it is needed.
    #[inline]
    pub fn check_everywhere(&self, run: &mut Run) {
        if !self.is_safe {
            self.count_cells(run);
        }
    }
}
