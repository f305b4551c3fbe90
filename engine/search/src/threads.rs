//! How many threads the system lets this process have.

use std::error::Error;
use std::sync::{OnceLock, RwLock};

use crate::memory::address_limit;

/// The address space that a thread takes: its stack, and an arena of glibc's allocator.
pub const THREAD_BYTES: usize = 72 << 20;

/// Threads may take a quarter of a limited address space.
pub fn most_threads() -> usize {
    (address_limit() / 4 / THREAD_BYTES).max(1)
}

/// Whether rayon can share work, which it would panic on if it could not start its threads. If it
/// has no pool yet, this starts one, by default with a thread for each core.
pub fn start_pool(threads: Option<usize>) -> bool {
    static HAS_GLOBAL_POOL: OnceLock<bool> = OnceLock::new();
    let start = || {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let is_capped = threads.unwrap_or(cores) > most_threads();
        let threads = if is_capped { most_threads() } else { threads.unwrap_or(0) };
        let built = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
        // An error without a source says that there is a pool already.
        built.err().is_none_or(|why| why.source().is_none())
    };
    rayon::current_thread_index().is_some() || *HAS_GLOBAL_POOL.get_or_init(start)
}

/// Whether the system would start so many more threads just now.
pub fn can_spawn(threads: usize) -> bool {
    let gate = RwLock::new(());
    std::thread::scope(|scope| {
        let _closed = gate.write();
        let spawn = || std::thread::Builder::new().spawn_scoped(scope, || drop(gate.read()));
        (0..threads).all(|_| spawn().is_ok())
    })
}
