//! How much memory the system lets this process have.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, Weak};

/// What was free when the oldest of the running searches first needed much.
pub(crate) struct Memory {
    /// `None` where the system does not tell.
    ram: Option<usize>,
    swap: usize,
    /// What the control groups have left, as containers, Slurm and systemd set them.
    cgroup: usize,
    address_space: usize,
    /// The address space that [reservations](Reservation) have taken since.
    reserved: AtomicUsize,
}

impl Memory {
    /// Searches that overlap share a measurement, or each would take the other's memory as lost for good.
    pub fn current() -> Arc<Self> {
        static SHARED: Mutex<Weak<Memory>> = Mutex::new(Weak::new());
        // It never waits, as a forked process may inherit the lock without its holder.
        let mut shared = SHARED.try_lock().ok();
        let known = shared.as_ref().and_then(|it| it.upgrade());
        let memory = known.unwrap_or_else(|| Arc::new(Self::measure()));
        if let Some(shared) = &mut shared {
            **shared = Arc::downgrade(&memory);
        }
        memory
    }

    fn measure() -> Self {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let ram = match cfg!(target_os = "macos") {
            // There sysinfo takes compressed pages off the available ones, which can leave none.
            true => system.total_memory().saturating_sub(system.used_memory()),
            false => system.available_memory(),
        };
        let size = |bytes: u64| bytes.try_into().unwrap_or(usize::MAX);
        Self {
            ram: (ram > 0).then(|| size(ram)),
            swap: size(system.free_swap()),
            cgroup: cgroup_room(&read),
            address_space: address_room(&read("/proc/self/limits"), &read("/proc/self/status")),
            reserved: 0.into(),
        }
    }

    /// The limit of a search: what is `wanted` if that can be had, and by default most of what is free.
    pub fn limit(&self, wanted: Option<usize>) -> usize {
        let resident = match (wanted, self.ram) {
            (None, ram) => ram.unwrap_or(u32::MAX as usize).min(self.cgroup) / 5 * 4,
            (Some(wanted), None) => wanted,
            (Some(wanted), Some(ram)) => {
                wanted.min(ram.saturating_add(self.swap).min(self.cgroup) / 10 * 9)
            }
        };
        // A growing list reserves up to twice what it holds.
        resident.min(self.address_space.saturating_sub(self.reserved.load(Relaxed)) / 2)
    }

    /// Sets aside address space that will hold next to nothing, unless that takes over half of it.
    pub fn reserve(self: &Arc<Self>, bytes: usize) -> Option<Reservation> {
        let before = self.reserved.fetch_add(bytes, Relaxed);
        let reservation = Reservation { memory: self.clone(), bytes };
        (before.saturating_add(bytes) <= self.address_space / 2).then_some(reservation)
    }
}

/// Address space that no search can have until this is dropped.
pub struct Reservation {
    memory: Arc<Memory>,
    bytes: usize,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.memory.reserved.fetch_sub(self.bytes, Relaxed);
    }
}

/// The lower of `ulimit -v` and `ulimit -d`, or `usize::MAX`.
pub fn address_limit() -> usize {
    static LIMIT: LazyLock<usize> = LazyLock::new(|| address_room(&read("/proc/self/limits"), ""));
    *LIMIT
}

/// Whether the system would map so many bytes just now.
pub fn can_map(bytes: usize) -> bool {
    memmap2::MmapMut::map_anon(bytes).is_ok()
}

/// Empty where there is no such file, as on other systems than Linux.
fn read(path: &str) -> String {
    std::fs::read_to_string(path).unwrap_or_default()
}

/// The number after `key` on the line that starts with it. `unlimited` and `max` are none.
fn number_after(text: &str, key: &str) -> Option<usize> {
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

fn address_room(limits: &str, status: &str) -> usize {
    let room = |(limit, used)| {
        let used = number_after(status, used).unwrap_or(0) * 1024;
        Some(number_after(limits, limit)?.saturating_sub(used))
    };
    let kinds = [("Max address space", "VmSize:"), ("Max data size", "VmData:")];
    kinds.into_iter().filter_map(room).min().unwrap_or(usize::MAX)
}

/// Where one version of control groups keeps its figures.
struct Hierarchy {
    controller: &'static str,
    root: &'static str,
    limits: &'static [&'static str],
    usage: &'static str,
    /// The keys of the page cache in `memory.stat`. It counts as used, but gives way.
    cache: [&'static str; 2],
}

const HIERARCHIES: [Hierarchy; 2] = [
    Hierarchy {
        controller: "memory",
        root: "/sys/fs/cgroup/memory",
        limits: &["memory.limit_in_bytes"],
        usage: "memory.usage_in_bytes",
        cache: ["total_active_file ", "total_inactive_file "],
    },
    Hierarchy {
        controller: "",
        root: "/sys/fs/cgroup",
        limits: &["memory.max", "memory.high"],
        usage: "memory.current",
        cache: ["active_file ", "inactive_file "],
    },
];

impl Hierarchy {
    fn room(&self, group: &Path, read: &dyn Fn(&str) -> String) -> Option<usize> {
        let file = |name: &str| read(&format!("{}{}", self.root, group.join(name).display()));
        let limit = self.limits.iter().filter_map(|name| number_after(&file(name), "")).min()?;
        let stat = file("memory.stat");
        let cache = self.cache.iter().filter_map(|key| number_after(&stat, key)).sum();
        let used = number_after(&file(self.usage), "").unwrap_or(0).saturating_sub(cache);
        Some(limit.saturating_sub(used))
    }
}

/// The least that the process's own control group, or any above it, has left.
fn cgroup_room(read: &dyn Fn(&str) -> String) -> usize {
    let room = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let is_listed = |it: &&Hierarchy| controllers.split(',').any(|name| name == it.controller);
        let hierarchy = HIERARCHIES.iter().find(is_listed)?;
        Path::new(group).ancestors().filter_map(|group| hierarchy.room(group, read)).min()
    };
    read("/proc/self/cgroup").lines().filter_map(room).min().unwrap_or(usize::MAX)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn room_with(files: &[(&str, &str)]) -> usize {
        cgroup_room(&|path| files.iter().find(|it| it.0 == path).map_or("", |it| it.1).into())
    }

    #[test]
    fn a_control_group_is_bound_by_those_above_it_and_by_what_they_use() {
        let slurm = [
            ("/proc/self/cgroup", "0::/job/step\n"),
            ("/sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("/sys/fs/cgroup/job/memory.max", "1000\n"),
            ("/sys/fs/cgroup/job/memory.current", "700\n"),
            ("/sys/fs/cgroup/job/memory.stat", "anon 400\ninactive_file 200\nactive_file 100\n"),
        ];
        assert_eq!(room_with(&slurm), 600);
        // A container sees its own group as the root, under the host's name for it.
        let docker = [
            ("/proc/self/cgroup", "5:cpu:/other\n4:blkio,memory:/docker/1f\n0::/\n"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "500\n"),
            ("/sys/fs/cgroup/memory/memory.usage_in_bytes", "200\n"),
        ];
        assert_eq!(room_with(&docker), 300);
        assert_eq!(room_with(&[]), usize::MAX);
    }

    #[test]
    fn a_limit_is_no_more_than_can_be_had() {
        let memory = |cgroup, address_space| {
            let reserved = 0.into();
            Arc::new(Memory { ram: Some(1000), swap: 1000, cgroup, address_space, reserved })
        };
        let limits = |it: &Memory| [None, Some(50), Some(9000)].map(|wanted| it.limit(wanted));
        assert_eq!(limits(&memory(usize::MAX, usize::MAX)), [800, 50, 1800]);
        assert_eq!(limits(&memory(100, usize::MAX)), [80, 50, 90]);
        let narrow = memory(usize::MAX, 400);
        let reservation = narrow.reserve(150);
        assert_eq!(limits(&narrow), [125, 50, 125]);
        assert!(narrow.reserve(150).is_none());
        drop(reservation);
        assert_eq!(limits(&narrow), [200, 50, 200]);
    }
}
