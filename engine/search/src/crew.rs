//! The threads of a walk, each with a worker of its own.

use std::cell::OnceCell;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::known::DeadBits;
use crate::space::{Space, Worked, Worker};
use crate::threads::start_pool;
use crate::watch::Watch;

pub struct Crew<'a> {
    space: &'a dyn Space,
    layout: OnceCell<Option<u64>>,
    watch: &'a Watch,
    threads: usize,
    /// They are made when there is work for them.
    workers: Vec<Box<dyn Worker + 'a>>,
}

impl<'a> Crew<'a> {
    pub fn new(space: &'a dyn Space, watch: &'a Watch, threads: usize) -> Self {
        Self { space, layout: OnceCell::new(), watch, threads, workers: Vec::new() }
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

    /// What another solver has proven of the keys of this space.
    pub fn dead_bits(&self) -> Option<&'a DeadBits> {
        let dead = self.watch.known()?.dead.get()?;
        (*self.layout.get_or_init(|| self.space.layout()) == Some(dead.layout)).then_some(dead)
    }

    /// Does `work` with one worker, and again from its start if it is cut off.
    pub async fn alone<T>(
        &mut self,
        mut work: impl FnMut(&mut dyn Worker) -> Worked<T>,
    ) -> Worked<T> {
        self.watch.retry(|| self.with_workers(1, |workers| work(&mut *workers[0]))).await
    }

    /// Does `work` on every task, in any order. A task that is cut off is begun again.
    pub async fn share<T: Send>(
        &mut self,
        tasks: &mut [T],
        work: impl Fn(&mut dyn Worker, &mut T) -> Worked + Sync,
    ) -> Worked {
        if let [task] = tasks {
            return self.alone(|worker| work(worker, task)).await;
        }
        let (watch, threads) = (self.watch, if self.can_share() { self.threads } else { 1 });
        let queue = Mutex::new(Vec::from_iter(tasks.iter_mut().rev()));
        let left = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || left().pop();
        let take_tasks = |worker: &mut Box<dyn Worker + 'a>| {
            while let Some(task) = next() {
                if let Err(limit) = work(&mut **worker, task) {
                    left().push(task);
                    return Err(limit);
                } else if watch.is_due() {
                    break;
                }
            }
            Ok(())
        };
        while !left().is_empty() {
            let run = |workers: &mut [Box<dyn Worker + 'a>]| match workers {
                [only] => take_tasks(only),
                several => several.par_iter_mut().try_for_each(take_tasks),
            };
            watch.retry(|| self.with_workers(threads, run)).await?;
            watch.pause().await;
        }
        Ok(())
    }

    /// Workers that have been stopped in the middle of a move are not used again.
    fn with_workers<T>(
        &mut self,
        count: usize,
        work: impl FnOnce(&mut [Box<dyn Worker + 'a>]) -> Worked<T>,
    ) -> Worked<T> {
        while self.workers.len() < count {
            self.workers.push(self.space.worker(self.watch));
        }
        work(&mut self.workers[..count]).inspect_err(|_| self.workers.clear())
    }
}
