//! The visited states: exact keys in buckets of eight, in shards that grow one at a time.
//!
//! A bucket has a vector for each word of a key, so that one comparison tries all its slots and
//! a probe has no branch to mispredict. It fills in order; a full one overflows into the next.

use memmap2::MmapMut;
use wide::u32x8;

use super::Limit;

const SLOTS: usize = 8;
/// A shard grows when its buckets have this many keys on average.
const LOAD: f64 = 6.5;
/// How many keys ahead a bucket is prefetched.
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
    /// A key of all zeros is an empty slot.
    vectors: Vectors,
    buckets: usize,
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
            _ => $function::<0>($($argument),*),
        }
    };
}
pub(crate) use by_width;

impl Table {
    pub fn new(width: usize, numbered: bool, threads: usize) -> Result<Self, Limit> {
        let shape = Shape { width, numbered, shards: threads * 8usize.div_ceil(threads) };
        // Sizes are staggered so that shards double at different times, and memory grows smoothly.
        let buckets = |index: usize| (16.0 * (index as f64 / shape.shards as f64).exp2()) as usize;
        let shards = (0..shape.shards).map(|index| Shard::new(buckets(index), shape));
        Ok(Self { shards: shards.collect::<Result<_, _>>()?, shape })
    }

    /// The most bytes that it takes while `more` keys are added.
    pub fn peak_bytes(&self, more: usize) -> usize {
        let share = more / self.shards.len() * 9 / 8;
        let growing =
            || self.shards.iter().filter(|shard| shard.room <= share).map(|shard| shard.buckets);
        let added = growing().map(|buckets| buckets.max(share / 3)).sum::<usize>()
            + growing().max().unwrap_or(0);
        (self.shards.iter().map(|shard| shard.buckets).sum::<usize>() + added)
            * self.shape.stride()
            * size_of::<u32x8>()
    }
}

impl Shape {
    fn stride(self) -> usize {
        self.width + usize::from(self.numbered)
    }

    /// A key's shard, and the rest of its hash.
    #[inline(always)]
    pub fn shard(self, key: &[u32]) -> (usize, u64) {
        let hash = key.chunks(2).fold(0x243f_6a88_85a3_08d3, |hash: u64, pair| {
            let word = pair.iter().rfold(0, |word, &half| word << 32 | u64::from(half));
            let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
            product as u64 ^ (product >> 64) as u64
        });
        scale(hash, self.shards)
    }
}

/// Takes `hash` for a fraction of `size`. Returns the whole part, and the fraction that is left.
#[inline(always)]
fn scale(hash: u64, size: usize) -> (usize, u64) {
    let product = u128::from(hash) * size as u128;
    ((product >> 64) as usize, product as u64)
}

/// What became of some keys.
pub(super) struct Inserted<'a> {
    /// The indices of the new ones.
    pub fresh: &'a mut Vec<u32>,
    /// In a numbered table, the number of each key. New ones are numbered from `next`.
    pub numbers: &'a mut Vec<u32>,
    pub next: u32,
}

/// Adds `keys`, all of which belong to `shards`, the table's from index `first` on.
pub(super) fn insert(
    shards: &mut [Shard],
    first: usize,
    shape: Shape,
    keys: &[u32],
    mut out: Inserted,
) -> Result<(), Limit> {
    let count = keys.len() / shape.width;
    out.fresh.resize(count, 0);
    out.numbers.resize(if shape.numbered { count } else { 0 }, 0);
    let mut progress = Progress::default();
    while progress.done < count {
        progress = by_width!(
            shape.width,
            insert_until_full(shards, first, shape, keys, &mut out, progress)
        );
        for shard in shards.iter_mut().filter(|shard| shard.room == 0) {
            by_width!(shape.width, grow(shard, shape))?;
        }
    }
    out.fresh.truncate(progress.fresh);
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Progress {
    done: usize,
    fresh: usize,
}

fn insert_until_full<const N: usize>(
    shards: &mut [Shard],
    first: usize,
    shape: Shape,
    keys: &[u32],
    out: &mut Inserted,
    from: Progress,
) -> Progress {
    let width = if N == 0 { shape.width } else { N };
    let stride = width + usize::from(shape.numbered);
    let views = shards
        .iter_mut()
        .map(|shard| (&mut *shard.vectors, shard.buckets, &mut shard.room, &mut shard.zero));
    let mut views: smallvec::SmallVec<[_; 8]> = views.collect();
    let (views, fresh, Progress { mut done, fresh: mut found }) =
        (&mut views[..], &mut out.fresh[..], from);
    let locate = |views: &[(&mut [u32x8], usize, _, _)], key: &[u32]| {
        let (shard, hash) = shape.shard(key);
        let (vectors, buckets, ..) = &views[shard - first];
        let at = scale(hash, *buckets).0 * stride;
        prefetch(vectors.as_ptr().wrapping_add(at));
        if N == 0 || stride > 2 {
            prefetch(vectors.as_ptr().wrapping_add(at + stride - 1));
        }
        (shard - first, at)
    };
    let rest = keys[done * width..].chunks_exact(width);
    let (mut later, mut homes) = (rest.clone(), [(0, 0); AHEAD]);
    (done..done + AHEAD)
        .zip(&mut later)
        .for_each(|(index, key)| homes[index % AHEAD] = locate(views, key));
    for key in rest {
        let (shard, at) = homes[done % AHEAD];
        if let Some(key) = later.next() {
            homes[done % AHEAD] = locate(views, key);
        }
        let ((vectors, _, room, zero), next) =
            (&mut views[shard], out.next.wrapping_add(found as u32));
        let (new, number) = match key.iter().all(|&word| word == 0) {
            true => (zero.is_none(), *zero.get_or_insert(next)),
            false => place(vectors, at, key, shape.numbered.then_some(next)),
        };
        if shape.numbered {
            out.numbers[done] = number;
        }
        fresh[found] = done as u32;
        (done, found, **room) = (done + 1, found + usize::from(new), **room - usize::from(new));
        if **room == 0 {
            break;
        }
    }
    Progress { done, fresh: found }
}

/// Finds or stores `key`, from the bucket at vector `at` on. Returns whether it is new, and its number.
#[inline(always)]
fn place(vectors: &mut [u32x8], mut at: usize, key: &[u32], number: Option<u32>) -> (bool, u32) {
    let stride = key.len() + usize::from(number.is_some());
    loop {
        let (mut differ, mut used) = (u32x8::ZERO, u32x8::ZERO);
        for (&stored, &word) in vectors[at..at + key.len()].iter().zip(key) {
            (differ, used) = (differ | stored ^ u32x8::splat(word), used | stored);
        }
        let [equal, empty] = [differ, used].map(|bits| bits.simd_eq(u32x8::ZERO).to_bitmask());
        if equal | empty != 0 {
            let slot = (equal | empty).trailing_zeros() as usize % SLOTS;
            // Writing a key over itself costs less than a branch.
            vectors[at..at + key.len()]
                .iter_mut()
                .zip(key)
                .for_each(|(stored, &word)| stored.as_mut_array()[slot] = word);
            let Some(number) = number else { return (equal == 0, 0) };
            let stored = &mut vectors[at + key.len()].as_mut_array()[slot];
            *stored = if equal == 0 { number } else { *stored };
            return (equal == 0, *stored);
        }
        at = if at + stride == vectors.len() { 0 } else { at + stride };
    }
}

impl Shard {
    fn new(buckets: usize, shape: Shape) -> Result<Self, Limit> {
        Ok(Self {
            vectors: Vectors::zeroed(buckets * shape.stride())?,
            buckets,
            room: (buckets as f64 * LOAD) as usize,
            zero: None,
        })
    }
}

fn grow<const N: usize>(shard: &mut Shard, shape: Shape) -> Result<(), Limit> {
    let (width, stride) = (if N == 0 { shape.width } else { N }, shape.stride());
    let mut grown = Shard { zero: shard.zero, ..Shard::new(shard.buckets * 2, shape)? };
    let (vectors, mut filled) = (&mut *grown.vectors, vec![0u8; grown.buckets]);
    let mut key = vec![0; width];
    for bucket in shard.vectors.chunks_exact(stride) {
        let used = bucket[..width].iter().fold(u32x8::ZERO, |used, &words| used | words);
        for slot in
            0..(used.simd_eq(u32x8::ZERO).to_bitmask() | 1 << SLOTS).trailing_zeros() as usize
        {
            key[..width]
                .iter_mut()
                .zip(bucket)
                .for_each(|(word, stored)| *word = stored.as_array()[slot % SLOTS]);
            let mut home = scale(shape.shard(&key[..width]).1, grown.buckets).0;
            while usize::from(filled[home]) == SLOTS {
                home = (home + 1) % grown.buckets;
            }
            for (to, from) in vectors[home * stride..].iter_mut().zip(bucket) {
                to.as_mut_array()[usize::from(filled[home]) % SLOTS] =
                    from.as_array()[slot % SLOTS];
            }
            (filled[home], grown.room) = (filled[home] + 1, grown.room - 1);
        }
    }
    *shard = grown;
    Ok(())
}

/// Zeroed vectors. Many of them ask for huge pages, without which most probes would miss the TLB.
enum Vectors {
    Few(Vec<u32x8>),
    Many(MmapMut, usize),
}

impl Vectors {
    fn zeroed(count: usize) -> Result<Self, Limit> {
        const HUGE_PAGE: usize = 2 << 20;
        let bytes = count * size_of::<u32x8>();
        if bytes < HUGE_PAGE / 2 {
            return Ok(Self::Few(vec![u32x8::ZERO; count]));
        }
        let map =
            MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE)).map_err(|_| Limit::Memory)?;
        // Only advice: the table works without it.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self::Many(map, bytes))
    }
}

impl std::ops::Deref for Vectors {
    type Target = [u32x8];

    fn deref(&self) -> &[u32x8] {
        match self {
            Self::Few(vectors) => vectors,
            Self::Many(map, bytes) => bytemuck::cast_slice(&map[..*bytes]),
        }
    }
}

impl std::ops::DerefMut for Vectors {
    fn deref_mut(&mut self) -> &mut [u32x8] {
        match self {
            Self::Few(vectors) => vectors,
            Self::Many(map, bytes) => bytemuck::cast_slice_mut(&mut map[..*bytes]),
        }
    }
}

#[inline(always)]
fn prefetch(vector: *const u32x8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault. It hides the cache miss of each probe,
    // which would be most of a large search's time.
    unsafe {
        std::arch::x86_64::_mm_prefetch(vector.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = vector;
}
