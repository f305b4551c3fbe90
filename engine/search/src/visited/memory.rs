//! Memory that is probed at random.

use memmap2::MmapMut;
use wide::u32x8;

use crate::monitor::Limit;

/// Zeroed vectors. A large array asks for huge pages, without which most probes would miss the TLB.
pub(super) enum Vectors {
    /// With the number of vectors.
    Heap(Vec<Line>, usize),
    /// With the number of bytes in use.
    Mapped(MmapMut, usize),
}

/// A cache line, so that a bucket of two vectors never straddles two lines.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line([u32x8; 2]);

impl Vectors {
    pub fn zeroed(count: usize) -> Result<Self, Limit> {
        const HUGE_PAGE: usize = 2 << 20;
        let bytes = count * size_of::<u32x8>();
        // WebAssembly cannot map memory.
        if bytes < HUGE_PAGE / 2 || cfg!(target_family = "wasm") {
            let mut lines = Vec::new();
            lines.try_reserve_exact(count.div_ceil(2)).map_err(|_| Limit::Memory)?;
            lines.resize(count.div_ceil(2), Line::default());
            return Ok(Self::Heap(lines, count));
        }
        let map =
            MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE)).map_err(|_| Limit::Memory)?;
        // This is only advice, and the table works if it is refused.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self::Mapped(map, bytes))
    }
}

impl std::ops::Deref for Vectors {
    type Target = [u32x8];

    fn deref(&self) -> &[u32x8] {
        match self {
            Self::Heap(lines, count) => &bytemuck::cast_slice(lines)[..*count],
            Self::Mapped(map, bytes) => bytemuck::cast_slice(&map[..*bytes]),
        }
    }
}

impl std::ops::DerefMut for Vectors {
    fn deref_mut(&mut self) -> &mut [u32x8] {
        match self {
            Self::Heap(lines, count) => &mut bytemuck::cast_slice_mut(lines)[..*count],
            Self::Mapped(map, bytes) => bytemuck::cast_slice_mut(&mut map[..*bytes]),
        }
    }
}

/// Prefetches into the L2 cache, which can have several times as many misses in flight as L1.
#[inline(always)]
pub(super) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault. It hides the cache miss of each probe,
    // which would be most of a large search's time.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T1);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
