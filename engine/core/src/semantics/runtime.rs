//! What an engine must offer to run the shared steps and functions.

use std::borrow::Borrow;

use super::dice::Dice;
use super::event::Happened;
use super::overlay::Overlay;
use crate::game::{Choice, Dir, Entity, KindId, Selection, Stage, VarId};
use crate::text::Span;

pub type Cell = u32;
/// A small number that names an entity until the end of the running step.
pub type Id = u32;
pub type Outcome<E, T = ()> = Result<T, <E as Runtime>::Halt>;

/// An entity's first cell, kind and layer. Locations sort in reading order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub cell: Cell,
    pub kind: u8,
    pub layer: u8,
}

#[derive(Clone, Default)]
pub struct Scratch {
    /// The walk that the move chose.
    pub walk: Vec<Dir>,
    /// Whether the walk has been followed to its end.
    pub walked: bool,
    pub dice: Dice,
    /// Empty lists, kept to save allocations.
    pub lists: Vec<Vec<u32>>,
    numbers: Vec<Vec<i64>>,
}

/// A board, its variables, and a way to evaluate formulas on it.
pub trait Runtime: Sized {
    type Formula;
    type Selection: Borrow<Selection>;
    type Steps: ?Sized;
    type Halt;
    type Checkpoint;
    /// A copy of a `Let`'s value.
    type Local: PartialEq;

    fn stage(&self) -> &Stage;
    fn scratch(&mut self) -> &mut Scratch;
    /// The cell at offset `dir` from `cell`, unless that is off the board.
    fn neighbour(&self, cell: Cell, dir: Dir) -> Option<Cell>;
    fn run_steps(&mut self, steps: &Self::Steps) -> Outcome<Self>;

    /// An engine may give 0 for a fault, and report it at the next call of `count_work`.
    fn value_at(&mut self, formula: &Self::Formula, cell: Cell) -> Outcome<Self, i64>;
    /// Faults if `formula` does on any cell, so that it can then be read only where it is needed.
    fn check_everywhere(&mut self, formula: &Self::Formula) -> Outcome<Self>;
    /// Calls `visit` on the cells where `flag` holds, in any order.
    fn for_cells(
        &mut self,
        flag: &Self::Formula,
        visit: impl FnMut(&mut Self, Cell) -> Outcome<Self>,
    ) -> Outcome<Self>;

    /// Counts work toward the next look at the limits.
    fn count_work(&mut self, units: usize) -> Outcome<Self>;
    /// After a roll, it is a fault.
    fn refusal(&mut self) -> Self::Halt;
    /// Blames `formula`, or else the running step.
    fn failure(&mut self, formula: Option<&Self::Formula>, why: impl Fn() -> String) -> Self::Halt;

    /// Adds the selected entities to `out`, in any order.
    fn select_ids(&mut self, who: &Self::Selection, out: &mut Vec<Id>) -> Outcome<Self>;
    /// Adds all entities of `kinds` to `out`, in any order.
    fn members(&mut self, kinds: &[KindId], out: &mut Vec<Id>);
    fn occupant(&mut self, layer: u8, cell: Cell) -> Option<Id>;
    fn location(&self, id: Id) -> Location;
    fn cells(&self, id: Id) -> impl Iterator<Item = Cell>;
    fn entity(&self, id: Id) -> Entity;
    /// Takes an entity off the board, until it is set down or discarded.
    fn lift(&mut self, id: Id);
    fn set_down(&mut self, id: Id, cells: &[Cell]);
    fn discard(&mut self, _id: Id) {}
    /// Gives a lifted entity another kind with the same fields. Variables still follow it.
    fn change_kind(&mut self, id: Id, kind: KindId);
    fn has(&self, kind: KindId, cell: Cell) -> bool;

    /// Remembers the state until `release`. Checkpoints nest, and only the innermost is compared.
    fn checkpoint(&mut self) -> Self::Checkpoint;
    fn has_changed(&self, since: &Self::Checkpoint) -> bool;
    fn release(&mut self, _checkpoint: Self::Checkpoint) {}

    fn assign(&mut self, var: VarId, value: i64);
    /// A grid of zeros, to be filled and then given to `assign_grid`.
    fn blank(&mut self, _var: VarId) -> Overlay {
        Overlay::default().cleared(self.stage().geometry.cells())
    }

    fn assign_grid(&mut self, var: VarId, grid: Overlay);
    /// Gives a choice of a cell or of a piece its value.
    fn assign_cell(&mut self, choice: &Choice, cell: Cell);
    fn local(&self, var: VarId) -> Self::Local;
    /// A name for an entity that outlasts the running step.
    fn handle(&self, id: Id) -> i64;
    /// Makes `var` follow an entity, unless that is gone.
    fn follow(&mut self, var: VarId, handle: i64) -> Option<Id>;
    /// The first cell of the entity that `var` follows, unless that is gone.
    fn followed(&self, var: VarId) -> Option<Cell>;

    fn is_traced(&self) -> bool {
        false
    }

    /// Adds to the trace, if there is one.
    fn emit(&mut self, _what: impl FnOnce(&mut Self) -> Happened) {}

    /// Where a formula is written, for the trace.
    fn span(_formula: &Self::Formula) -> Span {
        Span::default()
    }

    #[inline(always)]
    fn holds(&mut self, flag: &Self::Formula, cell: Cell) -> Outcome<Self, bool> {
        Ok(self.value_at(flag, cell)? != 0)
    }

    #[inline]
    fn list_cells(&mut self, flag: &Self::Formula, out: &mut Vec<Cell>) -> Outcome<Self> {
        self.for_cells(flag, |_, cell| {
            out.push(cell);
            Ok(())
        })
    }

    #[inline(always)]
    fn is_walled(&self, cell: Cell, dir: Dir) -> bool {
        let stage = self.stage();
        let is_drawn = !stage.walls.is_empty() && stage.is_walled(cell as usize, dir);
        let Some(first) = stage.game.wall_kinds else { return is_drawn };
        let side = Dir::FOUR.iter().position(|&side| side == dir);
        is_drawn != side.is_some_and(|side| self.has(first + side, cell))
    }

    /// The cell at offset `dir` from `cell`, unless a wall or the edge is in the way.
    #[inline(always)]
    fn pass(&self, cell: Cell, dir: Dir) -> Option<Cell> {
        self.neighbour(cell, dir).filter(|_| !self.is_walled(cell, dir))
    }

    /// Lends `work` an empty list for cells or ids.
    #[inline(always)]
    fn with_list<T>(&mut self, work: impl FnOnce(&mut Self, &mut Vec<u32>) -> T) -> T {
        let mut list = self.scratch().lists.pop().unwrap_or_default();
        let result = work(self, &mut list);
        list.clear();
        self.scratch().lists.push(list);
        result
    }

    #[inline(always)]
    fn with_numbers<T>(&mut self, work: impl FnOnce(&mut Self, &mut Vec<i64>) -> T) -> T {
        let mut list = self.scratch().numbers.pop().unwrap_or_default();
        let result = work(self, &mut list);
        list.clear();
        self.scratch().numbers.push(list);
        result
    }
}
