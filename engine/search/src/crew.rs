//! The threads of a walk, each with a worker of its own.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::space::{Space, Worked, Worker};
use crate::threads::start_pool;
use crate::watch::Watch;

pub struct Crew<'a> {
    space: &'a dyn Space,
    watch: &'a Watch,
    threads: usize,
    /// All but the first are made when there is work to share.
    workers: Vec<Box<dyn Worker + 'a>>,
}

impl<'a> Crew<'a> {
    pub fn new(space: &'a dyn Space, watch: &'a Watch, threads: usize) -> Self {
        Self { space, watch, threads, workers: vec![space.worker(watch)] }
    }

    fn can_share(&self) -> bool {
        self.threads > 1 && start_pool(None)
    }

    /// How many of the tasks that are `left` to take on at once.
    pub fn wave_size(&self, left: usize) -> usize {
        /// Enough work to pay for waking the threads.
        const TASKS_A_THREAD: usize = 40;
        if left >= 4 && self.can_share() { left.min(self.threads * TASKS_A_THREAD) } else { 1 }
    }

    /// Does `work` on every task, in any order.
    pub fn share<T: Send>(
        &mut self,
        tasks: &mut [T],
        work: impl Fn(&mut dyn Worker, &mut T) -> Worked + Sync,
    ) -> Worked {
        if tasks.len() < 2 || !self.can_share() {
            return tasks.iter_mut().try_for_each(|task| work(&mut *self.workers[0], task));
        }
        self.workers.resize_with(self.threads, || self.space.worker(self.watch));
        let queue = Mutex::new(tasks.iter_mut());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.workers.par_iter_mut().try_for_each(|worker| {
            std::iter::from_fn(next).try_for_each(|task| work(&mut **worker, task))
        })
    }
}
