//! Sets placement puzzles: it adds and changes clues until one solution is left, and then takes out
//! each clue that is not needed. The board can be solved at every step.

use fastrand::Rng;
use gridwright_core::game::{Dir, Entity, Type, World};
use gridwright_search::Limit;

use super::layout::Layout;
use super::puzzles::differences;
use super::solver::Solver;
use super::tally::Tally;
use super::variation::Variation;
use crate::loading::board::Board;

/// Solutions are counted up to so many, which tells a change that helps from one that does not.
const MANY: usize = 4;
/// For each cell, how many changes are tried to get away from the template, and then to get to one solution.
const WANDERING: usize = 30;
const NARROWING: usize = 60;

#[derive(Clone)]
pub(super) struct Puzzle {
    pub layout: Layout,
    pub board: Board,
    solutions: Vec<World>,
}

pub(super) struct Setter<'a> {
    pub variation: &'a Variation,
    pub solver: &'a Solver,
    pub rng: Rng,
    pub tally: Tally,
}

impl Setter<'_> {
    /// One attempt, from the empty board if that can be solved, and otherwise from the template.
    pub fn set(&mut self) -> Result<Option<Puzzle>, Limit> {
        let Variation { start, cells, .. } = self.variation;
        let mut empty = start.clone();
        empty.entities.retain(|entity| !self.variation.may_change(entity));
        // An empty board with just one solution is no start: a clue can only take solutions away.
        let mut puzzle = match self.solved(empty)?.filter(|it| it.solutions.len() > 1) {
            Some(empty) => empty,
            None => match self.solved(start.clone())? {
                Some(template) => self.wander(template)?,
                None => return Ok(None),
            },
        };
        for _ in 0..NARROWING * cells.len() {
            let excess = self.variation.excess(&puzzle.layout);
            if puzzle.solutions.len() == 1 && excess == 0 {
                return self.tidy(puzzle).map(Some);
            }
            let cell = self.cell_in_doubt(&puzzle);
            let Some(changed) = self.changed(&puzzle.layout, cell, false) else { continue };
            if self.variation.excess(&changed) <= excess {
                let is_better = |new: &Puzzle| new.solutions.len() <= puzzle.solutions.len();
                puzzle = self.solved(changed)?.filter(is_better).unwrap_or(puzzle);
            }
        }
        Ok(None)
    }

    fn solved(&mut self, layout: Layout) -> Result<Option<Puzzle>, Limit> {
        self.solver.check()?;
        let Ok(board) = layout.build(&self.variation.template) else { return Ok(None) };
        self.tally.tried += 1;
        let solutions =
            self.tally.pass_over(self.solver.fillings(&board, MANY))?.unwrap_or_default();
        // Where nothing need be placed, there is no puzzle.
        let is_trivial = matches!(&solutions[..], [only] if differences(&board, only, &board.inner.world()).next().is_none());
        let solutions = if is_trivial { Vec::new() } else { solutions };
        self.tally.note_solutions(solutions.len());
        Ok((!solutions.is_empty()).then_some(Puzzle { layout, board, solutions }))
    }

    /// Changes it at random, but not to a board with many solutions, from which there is no way back.
    fn wander(&mut self, mut puzzle: Puzzle) -> Result<Puzzle, Limit> {
        let cells = &self.variation.cells;
        for _ in 0..WANDERING * cells.len() {
            let cell = cells[self.rng.usize(..cells.len())];
            let Some(changed) = self.changed(&puzzle.layout, cell, true) else { continue };
            if self.variation.excess(&changed) <= self.variation.excess(&puzzle.layout) {
                let most = puzzle.solutions.len().max(MANY - 1);
                puzzle =
                    self.solved(changed)?.filter(|it| it.solutions.len() <= most).unwrap_or(puzzle);
            }
        }
        Ok(puzzle)
    }

    /// Mostly a cell on which two solutions differ, or one beside that.
    fn cell_in_doubt(&mut self, Puzzle { board, solutions, .. }: &Puzzle) -> usize {
        let Variation { cells, open, .. } = self.variation;
        let anywhere = cells[self.rng.usize(..cells.len())];
        let other = &solutions[self.rng.usize(..solutions.len())];
        let doubtful = self.rng.choice(Vec::from_iter(differences(board, &solutions[0], other)));
        let near = |cell| match self.rng.usize(..8) {
            side @ 0..4 => board.stage().geometry.step(cell, Dir::FOUR[side]),
            _ => Some(cell),
        };
        doubtful.and_then(near).filter(|&cell| open[cell]).unwrap_or(anywhere)
    }

    /// With new clues on `cell`, or with a neighbour's. If it `may_swap`, that can get the cell's own.
    fn changed(&mut self, layout: &Layout, cell: usize, may_swap: bool) -> Option<Layout> {
        let variation = self.variation;
        let beside = variation.template.stage().geometry.step(cell, Dir::FOUR[self.rng.usize(..4)]);
        let beside = beside.filter(|&it| variation.open[it])?;
        let [own, other] = [cell, beside].map(|cell| {
            let clues = layout.entities.iter().filter(|it| self.is_clue_on(it, cell));
            Vec::from_iter(clues.cloned())
        });
        let mut changed = layout.clone();
        if may_swap && own.len() + other.len() > 0 && self.rng.u8(..3) == 0 {
            self.replace(&mut changed, beside, own);
            self.replace(&mut changed, cell, other);
        } else if !other.is_empty() && self.rng.bool() {
            self.replace(&mut changed, cell, other);
        } else {
            let kinds = (0..variation.counts.len()).filter(|&it| variation.counts[it].is_some());
            let kinds = Vec::from_iter(kinds.filter(|_| self.rng.u8(..4) > 0));
            let new = Vec::from_iter(kinds.into_iter().map(|kind| self.new_clue(kind)));
            (may_swap || !new.is_empty()).then(|| self.replace(&mut changed, cell, new))?;
        }
        Some(changed)
    }

    fn is_clue_on(&self, entity: &Entity, cell: usize) -> bool {
        entity.cells[..] == [cell] && self.variation.may_change(entity)
    }

    /// Of clues that share a layer, the first is taken.
    fn replace(&self, layout: &mut Layout, cell: usize, clues: Vec<Entity>) {
        let layer = |entity: &Entity| self.variation.template.game().kinds[entity.kind].layer;
        layout.entities.retain(|entity| !self.is_clue_on(entity, cell));
        for clue in clues {
            if !layout
                .entities
                .iter()
                .any(|it| it.cells.contains(&cell) && layer(it) == layer(&clue))
            {
                layout.entities.push(Entity { cells: [cell].into_iter().collect(), ..clue });
            }
        }
    }

    /// Where a field has a wide range, its values are no larger than the board's side or the template's.
    fn new_clue(&mut self, kind: usize) -> Entity {
        let stage = self.variation.template.stage();
        let models = || self.variation.start.entities.iter().filter(|it| it.kind == kind);
        let mut fields = smallvec::SmallVec::new();
        for (index, &field) in stage.game.kinds[kind].fields.iter().enumerate() {
            let side = stage.geometry.rows.max(stage.geometry.cols) as i64;
            let most = models().map(|it| it.fields[index]).fold(side, i64::max);
            let bounds = stage.fields[field];
            fields.push(match stage.game.fields[field].ty {
                Type::Direction => Dir::FOUR[self.rng.usize(..4)].pack(),
                _ => self.rng.i64(bounds.min..=most.clamp(bounds.min, bounds.max)),
            });
        }
        Entity { kind, id: 0, cells: Default::default(), fields }
    }

    /// Takes out clues in random order, until each is needed.
    fn tidy(&mut self, mut puzzle: Puzzle) -> Result<Puzzle, Limit> {
        loop {
            self.rng.shuffle(&mut puzzle.layout.entities);
            let mut has_changed = false;
            // From the last, so that the earlier ones keep their indices.
            for item in self.variation.items(&puzzle.layout).into_iter().rev() {
                let Puzzle { layout, board, solutions } = &puzzle;
                let rest = layout.without(board.stage(), item);
                if self.variation.excess(&rest) == 0
                    && let Some((board, only)) =
                        self.solver.without_clue((layout, board), item, &solutions[0])?
                {
                    (puzzle, has_changed) =
                        (Puzzle { layout: rest, board, solutions: vec![only] }, true);
                }
            }
            if !has_changed {
                return Ok(puzzle);
            }
        }
    }
}
