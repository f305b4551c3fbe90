//! Counts a solver's work, so that it looks at its limits neither too often nor too seldom.

use gridwright_search::{Limit, Watch};

/// So many units of work, each about a look into a table, take some 100 microseconds.
pub const BATCH: usize = 4096;

pub struct Meter<'a> {
    pub watch: &'a Watch,
    pub states: u64,
    work: usize,
}

impl<'a> Meter<'a> {
    pub fn new(watch: &'a Watch) -> Self {
        Self { watch, states: 0, work: 0 }
    }

    /// Counts `work`, and tells whether it is time for a [checkpoint](Self::checkpoint).
    pub fn is_due(&mut self, work: usize) -> bool {
        self.work += work;
        self.work >= BATCH
    }

    /// Keeps the limits with so many `bytes` beside those that are leased, and lets others run.
    pub async fn checkpoint(&mut self, bytes: usize) -> Result<(), Limit> {
        self.work = 0;
        self.watch.report(0, self.states, bytes)?;
        self.watch.pause().await;
        Ok(())
    }
}
