//! A formula as a closure, with what is known of it before it runs.

use std::sync::Arc;

use gridwright_core::game::{Dir, KindId, VarId};
use gridwright_core::semantics::Cell;

use super::run::Run;
use super::world::Source;

type Closure = dyn Fn(&mut Run, Cell) -> i64 + Send + Sync;

/// Gives a value on a cell. The commonest leaves need no closure, which saves a call for each.
/// An enum would cost a jump through a table, which is no quicker than the call.
#[derive(Clone)]
pub struct Code {
    closure: Option<Arc<Closure>>,
    /// For a kind, its tag; otherwise 0.
    tag: u8,
    is_constant: bool,
    /// The constant; or where the kind's layer starts among the world's tags; or else the place of
    /// a counter or a variable among its numbers.
    operand: i64,
}

impl Code {
    pub fn new(work: impl Fn(&mut Run, Cell) -> i64 + Send + Sync + 'static) -> Self {
        Self { closure: Some(Arc::new(work)), ..Self::number(0) }
    }

    pub fn constant(value: i64) -> Self {
        Self { is_constant: true, operand: value, ..Self::number(0) }
    }

    pub fn number(index: usize) -> Self {
        Self { closure: None, tag: 0, is_constant: false, operand: index as i64 }
    }

    pub fn kind(kind: KindId, layer_start: usize) -> Self {
        Self { tag: kind as u8 + 1, ..Self::number(layer_start) }
    }

    pub fn known(&self) -> Option<i64> {
        self.is_constant.then_some(self.operand)
    }

    #[inline(always)]
    pub fn at(&self, run: &mut Run, cell: Cell) -> i64 {
        if let Some(closure) = &self.closure {
            closure(run, cell)
        } else if self.tag != 0 {
            (run.world.tags[self.operand as usize + cell as usize] == self.tag).into()
        } else if self.is_constant {
            self.operand
        } else {
            run.world.numbers[self.operand as usize]
        }
    }

    #[inline(always)]
    pub fn holds(&self, run: &mut Run, cell: Cell) -> bool {
        self.at(run, cell) != 0
    }

    #[inline(always)]
    pub fn dir(&self, run: &mut Run, cell: Cell) -> Dir {
        Dir::unpack(self.at(run, cell))
    }
}

#[derive(Clone)]
pub struct Term {
    pub code: Code,
    /// The value may differ from cell to cell.
    pub is_grid: bool,
    /// No value is further from 0, nor either axis of a direction.
    pub bound: u64,
    /// The term cannot fault, so it need be read only where its value is of use.
    pub is_safe: bool,
    /// All that the term reads, sorted.
    pub sources: Vec<Source>,
    /// The offsets of the cells that the term reads, if they are few and it reads only kinds.
    pub reach: Option<Vec<Dir>>,
    /// Outside this region the term is 0, and does not fault.
    pub region: Region,
    /// The term is 0 nowhere in its region.
    pub fills_region: bool,
}

impl Term {
    pub fn constant(value: i64, bound: u64) -> Self {
        Self {
            code: Code::constant(value),
            is_grid: false,
            bound,
            is_safe: true,
            sources: Vec::new(),
            reach: Some(Vec::new()),
            region: if value == 0 { Region::Nowhere } else { Region::Everywhere },
            fills_region: true,
        }
    }

    pub fn flag(holds: bool) -> Self {
        Self::constant(holds.into(), 1)
    }

    /// A term that reads `parts` on its own cell, and could be anything anywhere.
    pub fn of(code: Code, bound: u64, parts: &[&Self]) -> Self {
        let mut sources: Vec<_> = parts.iter().flat_map(|it| &it.sources).copied().collect();
        sources.sort_unstable();
        sources.dedup();
        let reaches: Option<Vec<_>> = parts.iter().map(|it| it.reach.as_deref()).collect();
        Self {
            code,
            is_grid: parts.iter().any(|it| it.is_grid),
            bound,
            is_safe: parts.iter().all(|it| it.is_safe),
            sources,
            reach: reaches.and_then(|it| few(it.concat())),
            region: Region::Everywhere,
            fills_region: false,
        }
    }

    pub fn known(&self) -> Option<i64> {
        self.code.known()
    }

    pub fn reads_any(&self, kinds: &[KindId]) -> bool {
        kinds.iter().any(|&kind| self.sources.binary_search(&(kind as Source)).is_ok())
    }

    /// The term's reach, as seen from a cell that looks along each of `dirs`.
    pub fn reach_along(&self, dirs: &[Dir]) -> Option<Vec<Dir>> {
        let moved = |own: &Dir| Vec::from_iter(dirs.iter().map(|&dir| own.plus(1, dir)));
        few(self.reach.as_ref()?.iter().flat_map(moved).collect::<Option<_>>()?)
    }
}

fn few(mut offsets: Vec<Dir>) -> Option<Vec<Dir>> {
    offsets.sort_unstable();
    offsets.dedup();
    (offsets.len() <= 32).then_some(offsets)
}

/// The cells outside which a term is 0.
#[derive(Clone)]
pub enum Region {
    Nowhere,
    Everywhere,
    /// The cells of a kind, and whether it is rigid.
    Kind(KindId, bool),
    /// The cell that a variable holds, or those of the entity that it follows.
    Chosen(VarId),
    Followed(VarId),
    /// The cells of the overlay in this slot, once the code has filled it.
    Overlay(usize, Code),
    /// A row, a column, or the cell that they share.
    Lines(Option<Code>, Option<Code>),
    /// The cells that see a region along a direction.
    Behind(Arc<Self>, Code),
    /// The cells within so many steps of a region, diagonal ones or not.
    Near(Arc<Self>, Code, bool),
    Union(Arc<[Self; 2]>),
    /// Either region holds all the cells, so the smaller is used.
    Smaller(Arc<[Self; 2]>),
    /// Just where a term holds, or else that term's own region if it is small.
    Watched(usize, Arc<Term>),
}

impl Region {
    pub fn union(a: &Self, b: &Self) -> Self {
        match (a, b) {
            (Self::Everywhere, _) | (_, Self::Everywhere) => Self::Everywhere,
            (Self::Nowhere, only) | (only, Self::Nowhere) => only.clone(),
            _ => Self::Union([a.clone(), b.clone()].into()),
        }
    }

    pub fn smaller(a: &Self, b: &Self) -> Self {
        match (a, b) {
            (Self::Everywhere, only) | (only, Self::Everywhere) => only.clone(),
            (Self::Lines(row @ Some(_), None), Self::Lines(None, col)) => {
                Self::Lines(row.clone(), col.clone())
            }
            _ => Self::Smaller([a.clone(), b.clone()].into()),
        }
    }

    /// Wraps the region in `outer`, unless it is everywhere.
    pub fn within(&self, outer: impl FnOnce(Arc<Self>) -> Self) -> Self {
        if matches!(self, Self::Everywhere) { Self::Everywhere } else { outer(self.clone().into()) }
    }

    /// A kind of single cells that covers the region, if that is the first thing to try.
    pub fn leading_kind(&self) -> Option<KindId> {
        match self {
            &Self::Kind(kind, false) => Some(kind),
            Self::Smaller(parts) => parts[0].leading_kind(),
            Self::Watched(_, term) => term.region.leading_kind(),
            _ => None,
        }
    }
}
