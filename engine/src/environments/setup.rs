//! A setup that is chosen one cell at a time.

use gridwright_search::{Failure, Limit, Setup, Watch, Way};
use gridwright_solve::{Interrupt, Prepared, Stepper};

use crate::error::{Error, Result};
use crate::loading::board::Board;

/// A `Place` that waits for cells.
#[derive(Clone)]
pub(super) struct Choosing {
    /// The cells of each earlier `Place`.
    pub done: Setup,
    /// The cells that are chosen, and those still free. Each list is sorted.
    pub chosen: Vec<u32>,
    pub free: Vec<u32>,
    /// How many more it takes.
    pub wanted: usize,
}

/// How far some choices take a setup.
pub(super) enum Progress {
    Choosing(Choosing),
    Done { setup: Setup, paid: u32 },
    Illegal,
}

impl Choosing {
    /// The setup so far, with `cells` added to this `Place`.
    pub fn with(&self, cells: &[u32]) -> Setup {
        let mut own = [&self.chosen, cells].concat();
        own.sort_unstable();
        self.done.iter().cloned().chain([own.into()]).collect()
    }

    /// Takes a free cell that is not the last.
    pub fn take(&mut self, cell: u32) {
        self.free.retain(|&it| it != cell);
        self.chosen.insert(self.chosen.partition_point(|&it| it < cell), cell);
        self.wanted -= 1;
    }
}

pub(super) fn stopped(limit: Limit) -> Error {
    Error::stopped("the step", limit)
}

/// Runs the setup through the `Place` steps that are `done`, and any that then need no cell.
pub(super) fn prepare(
    board: &Board,
    state: &mut dyn Stepper,
    mut done: Setup,
    watch: &Watch,
) -> Result<Progress> {
    loop {
        return Ok(match state.set_up(&done, watch) {
            Ok(Prepared::Offer { count: 0, .. }) => {
                done.push(Default::default());
                continue;
            }
            Ok(Prepared::Offer { cells, count }) if count <= cells.len() => {
                Progress::Choosing(Choosing {
                    done,
                    chosen: Vec::new(),
                    free: cells,
                    wanted: count,
                })
            }
            Ok(Prepared::Done { paid }) => Progress::Done { setup: done, paid },
            Ok(Prepared::Offer { .. }) | Err(Interrupt::Refused) => Progress::Illegal,
            Err(Interrupt::Stopped(limit)) => return Err(stopped(limit)),
            Err(Interrupt::Fault) => {
                let way = Way { setup: done, moves: Vec::new() };
                return Err(board.explain(Failure::Fault(way), watch));
            }
        });
    }
}
