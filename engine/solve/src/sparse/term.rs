//! A formula as a closure, with what is known of it before it runs.

use std::sync::Arc;

use gridwright_core::game::{Dir, KindId};

use super::grid::Cell;
use super::regions::Region;
use super::run::Run;

/// Something that can change: a kind, by its number; then all counters as one; then each variable.
pub type Source = u32;

/// Gives a value on a cell. The commonest leaves are spelt out, which saves a call for each.
#[derive(Clone)]
pub enum Code {
    Constant(i64),
    /// A counter or a variable, by its place in the table.
    Number(usize),
    /// Where the kind's layer starts among the table's tags, and its own tag.
    Kind(usize, u8),
    Call(Arc<dyn Fn(&mut Run, Cell) -> i64 + Send + Sync>),
}

impl Code {
    pub fn new(work: impl Fn(&mut Run, Cell) -> i64 + Send + Sync + 'static) -> Self {
        Self::Call(Arc::new(work))
    }

    #[inline(always)]
    pub fn at(&self, run: &mut Run, cell: Cell) -> i64 {
        if let Self::Call(work) = self {
            return work(run, cell);
        }
        match *self {
            Self::Kind(first, tag) => (run.table.tags[first + cell as usize] == tag).into(),
            Self::Number(index) => run.table.numbers[index],
            Self::Constant(value) => value,
            Self::Call(_) => 0,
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
    /// It may differ from cell to cell.
    pub is_grid: bool,
    /// No value is further from 0, nor either axis of a direction.
    pub size: u64,
    /// It cannot fault, so it need be evaluated only where it is of use.
    pub is_safe: bool,
    /// Sorted.
    pub sources: Vec<Source>,
    /// If it reads only kinds, and only a few cells around its own: the offsets of those.
    pub reach: Option<Vec<Dir>>,
    /// Outside this it is 0, and does not fault.
    pub region: Region,
    /// It is 0 nowhere in its region.
    pub fills_region: bool,
}

impl Term {
    pub fn constant(value: i64, size: u64) -> Self {
        Self {
            code: Code::Constant(value),
            is_grid: false,
            size,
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

    /// One that reads `parts` on its own cell, and could be anything anywhere.
    pub fn of(code: Code, size: u64, parts: &[&Self]) -> Self {
        let mut sources: Vec<_> = parts.iter().flat_map(|it| &it.sources).copied().collect();
        sources.sort_unstable();
        sources.dedup();
        let reaches: Option<Vec<_>> = parts.iter().map(|it| it.reach.as_deref()).collect();
        Self {
            code,
            is_grid: parts.iter().any(|it| it.is_grid),
            size,
            is_safe: parts.iter().all(|it| it.is_safe),
            sources,
            reach: reaches.and_then(|it| few(it.concat())),
            region: Region::Everywhere,
            fills_region: false,
        }
    }

    pub fn known(&self) -> Option<i64> {
        if let Code::Constant(value) = self.code { Some(value) } else { None }
    }

    pub fn reads_any(&self, kinds: &[KindId]) -> bool {
        kinds.iter().any(|&kind| self.sources.binary_search(&(kind as Source)).is_ok())
    }

    /// Its reach, as seen from a cell that looks along each of `dirs`.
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
