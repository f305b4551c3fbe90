//! The visited states: open addressing over exact keys, in shards that grow one at a time.

use memmap2::MmapMut;

use super::Limit;

/// A shard grows when it is this many sixteenths full.
const LOAD: usize = 12;
/// How many keys ahead a slot is prefetched.
const AHEAD: usize = 16;

pub(super) struct Table {
    pub shards: Vec<Shard>,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// Words in a key.
    pub width: usize,
    /// Each key is followed by its state's number.
    pub numbered: bool,
    pub shards: usize,
}

pub(super) struct Shard {
    /// All zeros is an empty slot.
    slots: Slots,
    capacity: usize,
    /// Keys that it takes before it must grow.
    room: usize,
    /// The number of the key that is all zeros, which is kept here so that no key is reserved.
    zero: Option<u32>,
}

/// Calls a function with the key's width as a constant where it is small, and 0 where it is not.
macro_rules! by_width {
    ($width:expr, $function:ident($($argument:expr),*)) => {
        match $width {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            3 => $function::<3>($($argument),*),
            4 => $function::<4>($($argument),*),
            _ => $function::<0>($($argument),*),
        }
    };
}
pub(crate) use by_width;

impl Table {
    pub fn new(width: usize, numbered: bool, threads: usize) -> Result<Self, Limit> {
        let shape = Shape { width, numbered, shards: threads * 8usize.div_ceil(threads) };
        // Sizes are staggered so that shards double at different times, and memory grows smoothly.
        let capacity = |index: usize| (32.0 * (index as f64 / shape.shards as f64).exp2()) as usize;
        let shards = (0..shape.shards).map(|index| Shard::new(capacity(index), shape));
        Ok(Self { shards: shards.collect::<Result<_, _>>()?, shape })
    }

    /// The most bytes that it takes while `more` keys are added.
    pub fn peak_bytes(&self, more: usize) -> usize {
        let share = more / self.shards.len() * 9 / 8;
        let after = |shard: &Shard| {
            if shard.room > share { shard.capacity } else { (shard.capacity * 2).max(share * 3) }
        };
        let moving = self
            .shards
            .iter()
            .filter(|it| it.room <= share)
            .map(|it| it.capacity)
            .max()
            .unwrap_or(0);
        (self.shards.iter().map(after).sum::<usize>() + moving) * self.shape.stride() * 4
    }
}

impl Shape {
    fn stride(self) -> usize {
        self.width + usize::from(self.numbered)
    }

    #[inline]
    pub fn shard(self, hash: u64) -> usize {
        (((hash >> 32) * self.shards as u64) >> 32) as usize
    }
}

#[inline]
pub(super) fn hash(key: &[u32]) -> u64 {
    key.chunks(2).fold(0x243f_6a88_85a3_08d3, |hash: u64, pair| {
        let word = pair.iter().rfold(0, |word, &half| word << 32 | u64::from(half));
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93)
    })
}

#[inline]
fn home(hash: u64, capacity: usize) -> usize {
    ((u64::from((hash >> 20) as u32) * capacity as u64) >> 32) as usize
}

/// Adds `keys`, all of which belong to `shards`, the table's from index `first` on. Notes the
/// indices of the new ones in `fresh`. A numbered table numbers them from `next`, and notes the
/// number of every key in `numbers`.
pub(super) fn insert(
    shards: &mut [Shard],
    first: usize,
    shape: Shape,
    keys: &[u32],
    out: Inserted,
) -> Result<(), Limit> {
    by_width!(shape.width, insert_fixed(shards, first, shape, keys, out))
}

pub(super) struct Inserted<'a> {
    pub fresh: &'a mut Vec<u32>,
    pub numbers: &'a mut Vec<u32>,
    pub next: u32,
}

fn insert_fixed<const N: usize>(
    shards: &mut [Shard],
    first: usize,
    shape: Shape,
    keys: &[u32],
    out: Inserted,
) -> Result<(), Limit> {
    let width = if N == 0 { shape.width } else { N };
    let stride = width + usize::from(shape.numbered);
    let count = keys.len() / width;
    let key = |index: usize| &keys[index * width..][..width];
    let mut hashes = [0; AHEAD];
    for ahead in 0..count + AHEAD {
        let current = hashes[ahead % AHEAD];
        if ahead < count {
            let hash = hash(key(ahead));
            let shard = &shards[shape.shard(hash) - first];
            prefetch(shard.slots.as_ptr().wrapping_add(home(hash, shard.capacity) * stride));
            hashes[ahead % AHEAD] = hash;
        }
        let Some(index) = ahead.checked_sub(AHEAD) else { continue };
        let shard = &mut shards[shape.shard(current) - first];
        let next = out.next.wrapping_add(out.fresh.len() as u32);
        let (new, number) = shard.insert(key(index), current, stride, next);
        if new {
            out.fresh.push(index as u32);
            if shard.room == 0 {
                shard.grow::<N>(shape)?;
            }
        }
        if shape.numbered {
            out.numbers.push(number);
        }
    }
    Ok(())
}

impl Shard {
    fn new(capacity: usize, shape: Shape) -> Result<Self, Limit> {
        Ok(Self {
            slots: Slots::zeroed(capacity * shape.stride())?,
            capacity,
            room: capacity * LOAD / 16,
            zero: None,
        })
    }

    /// Whether `key` is new, and its number: `next` if it is new.
    #[inline(always)]
    fn insert(&mut self, key: &[u32], hash: u64, stride: usize, next: u32) -> (bool, u32) {
        if is_zero(key) {
            return (self.zero.is_none(), *self.zero.get_or_insert(next));
        }
        let slots = &mut *self.slots;
        let mut at = home(hash, self.capacity) * stride;
        loop {
            let (stored, number) = slots[at..at + stride].split_at_mut(key.len());
            if stored.iter().zip(key).fold(0, |differ, (a, b)| differ | (a ^ b)) == 0 {
                return (false, number.first().copied().unwrap_or(0));
            }
            if is_zero(stored) {
                stored.copy_from_slice(key);
                number.first_mut().into_iter().for_each(|number| *number = next);
                self.room -= 1;
                return (true, next);
            }
            at = if at + stride == slots.len() { 0 } else { at + stride };
        }
    }

    #[cold]
    fn grow<const N: usize>(&mut self, shape: Shape) -> Result<(), Limit> {
        let width = if N == 0 { shape.width } else { N };
        let mut grown = Self { zero: self.zero, ..Self::new(self.capacity * 2, shape)? };
        for slot in self.slots.chunks_exact(shape.stride()) {
            let key = &slot[..width];
            if !is_zero(key) {
                grown.insert(key, hash(key), slot.len(), slot[slot.len() - 1]);
            }
        }
        *self = grown;
        Ok(())
    }
}

#[inline(always)]
fn is_zero(key: &[u32]) -> bool {
    key.iter().fold(0, |bits, word| bits | word) == 0
}

/// Zeroed words. Large ones ask for huge pages, without which most probes would miss the TLB.
enum Slots {
    Small(Vec<u32>),
    Large(MmapMut, usize),
}

impl Slots {
    fn zeroed(words: usize) -> Result<Self, Limit> {
        const HUGE_PAGE: usize = 2 << 20;
        if words * 4 < HUGE_PAGE / 2 {
            return Ok(Self::Small(vec![0; words]));
        }
        let map = MmapMut::map_anon((words * 4).next_multiple_of(HUGE_PAGE))
            .map_err(|_| Limit::Memory)?;
        // Only advice: the table works without it.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self::Large(map, words))
    }
}

impl std::ops::Deref for Slots {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        match self {
            Self::Small(words) => words,
            Self::Large(map, words) => bytemuck::cast_slice(&map[..words * 4]),
        }
    }
}

impl std::ops::DerefMut for Slots {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u32] {
        match self {
            Self::Small(words) => words,
            Self::Large(map, words) => bytemuck::cast_slice_mut(&mut map[..*words * 4]),
        }
    }
}

#[inline(always)]
fn prefetch(slot: *const u32) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault. It hides the cache miss of each probe,
    // which is most of a large search's time.
    unsafe {
        std::arch::x86_64::_mm_prefetch(slot.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = slot;
}
