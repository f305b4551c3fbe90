//! Holds the checking of each board to the limits of its search.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use gridwright_search::clock::Instant;
use gridwright_search::{Limit, Watch};

use crate::error::{Error, ErrorKind};
use crate::options::Options;

/// Any board may take this much, so that under a tight limit it is its search that stops.
const LEAST_TIME: Duration = Duration::from_millis(50);
const LEAST_BYTES: usize = 4 << 20;

#[derive(Debug)]
pub(crate) struct Guard {
    max_memory: Option<usize>,
    timeout: Option<Duration>,
    /// What last stopped a board.
    limit: Mutex<Option<Limit>>,
}

impl Guard {
    /// `None` without limits, as some files have a million boards.
    pub fn of(&Options { max_memory, timeout, .. }: &Options) -> Option<Self> {
        (max_memory.is_some() || timeout.is_some()).then(|| Self {
            max_memory,
            timeout,
            limit: None.into(),
        })
    }

    /// Names the limit in an error that it caused.
    pub fn name_limit(&self, error: Error) -> Error {
        let limit = *self.limit.lock().unwrap_or_else(PoisonError::into_inner);
        if error.kind() == ErrorKind::Limit { error.with_limit(limit) } else { error }
    }
}

impl gridwright_core::Guard for Guard {
    fn begin(&self) -> Box<dyn Fn(usize) -> Option<String> + '_> {
        let deadline =
            self.timeout.and_then(|timeout| Instant::now().checked_add(timeout.max(LEAST_TIME)));
        let watch =
            Watch::new(u64::MAX, self.max_memory.map(|it| it.max(LEAST_BYTES)), deadline, None);
        Box::new(move |bytes| {
            let limit = watch.afford(bytes).and_then(|()| watch.check()).err()?;
            *self.limit.lock().unwrap_or_else(PoisonError::into_inner) = Some(limit);
            Some(format!("reading this board was stopped by {limit}"))
        })
    }
}
