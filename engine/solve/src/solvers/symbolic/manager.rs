//! Makes oxidd's managers, which abort or panic when the system refuses them memory or threads.

use std::panic::{UnwindSafe, catch_unwind};

use gridwright_search::memory::{address_limit, can_map};
use gridwright_search::threads::{THREAD_BYTES, can_spawn};

use super::{Tried, decline};

/// What a manager asks for as the stack of its worker, which is never used here.
const STACK_BYTES: usize = 1 << 30;
/// Those of a manager and of the one before it, which may not have ended yet.
const THREADS: usize = 4;
/// The address space that the engine takes beside its diagrams.
pub const OVERHEAD: usize = STACK_BYTES + THREADS * THREAD_BYTES;
pub const TOO_NARROW: &str = "it needs about 3 GB of address space, which `ulimit` does not leave";

pub fn has_address_space() -> bool {
    address_limit() / 2 >= OVERHEAD
}

/// Calls `new`, which makes a manager with room for so many `nodes` and `cache` entries.
pub fn make<M>(
    nodes: usize,
    cache: usize,
    new: impl FnOnce(usize, usize, u32) -> M + UnwindSafe,
) -> Tried<M> {
    const SLOT_BYTES: usize = 20;
    // Threads first, as their arenas outlast them.
    let has_room = can_spawn(THREADS) && can_map(STACK_BYTES + (nodes + cache) * SLOT_BYTES);
    // Another process may take the last thread in between.
    let manager = has_room.then(|| catch_unwind(move || new(nodes, cache, 1)).ok()).flatten();
    manager.map_or_else(|| decline("the system refuses it threads or memory"), Ok)
}
