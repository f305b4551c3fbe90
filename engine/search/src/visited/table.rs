//! The visited states: exact keys in buckets of eight, in shards that grow one at a time.
//!
//! A bucket has a vector for each word of a key, so that one comparison tries all its slots and
//! a lookup has no branch to mispredict. It fills in order; a full one overflows into the next.

use std::iter::zip;

use wide::u32x8;

use super::memory::{Vectors, prefetch};
use crate::by_width;
use crate::watch::Limit;

const SLOTS: usize = 8;
/// A shard grows when its buckets have this many keys on average.
const LOAD: f64 = 6.5;
/// How many keys ahead a bucket is prefetched.
const AHEAD: usize = 16;
/// Keys that are looked up together.
const BLOCK: usize = 64;

pub(super) struct Table {
    pub shards: Vec<Shard>,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub struct Shape {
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

impl Table {
    pub fn new(width: usize, numbered: bool, threads: usize) -> Result<Self, Limit> {
        let share = (8 / threads).max(4);
        let shape = Shape { width, numbered, shards: threads * share };
        // The sizes of a thread's shards are staggered, so that memory grows smoothly. Those of all
        // threads are alike, so that they grow at the same time.
        let buckets =
            |index: usize| (16.0 * ((index % share) as f64 / share as f64).exp2()) as usize;
        let shards = (0..shape.shards).map(|index| Shard::new(buckets(index), shape));
        Ok(Self { shards: shards.collect::<Result<_, _>>()?, shape })
    }

    /// Each key of a table whose keys are one word.
    pub fn words(&self) -> impl Iterator<Item = u32> {
        let vectors = self.shards.iter().flat_map(|shard| shard.vectors.iter());
        let stored = vectors.flat_map(|vector| vector.to_array());
        stored
            .filter(|&key| key != 0)
            .chain(self.shards.iter().find_map(|shard| shard.zero.map(|_| 0)))
    }

    /// The most bytes that it takes while `more` keys are added.
    pub fn peak_bytes(&self, more: usize) -> usize {
        let due = self.shards.iter().filter(|shard| shard.is_due(self.shape, more * 9 / 8));
        let added: usize =
            due.map(|shard| shard.grown_buckets().max(more / self.shards.len() / 2)).sum();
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
    let mut done = 0;
    out.fresh.clear();
    out.numbers.resize(if shape.numbered { keys.len() / shape.width } else { 0 }, 0);
    while done * shape.width < keys.len() {
        done =
            by_width!(shape.width, insert_until_full(shards, first, shape, keys, &mut out, done));
        let mut full = shards.iter_mut().filter(|shard| shard.room < BLOCK);
        full.try_for_each(|shard| shard.grow(shape))?;
    }
    Ok(())
}

/// A shard with its memory resolved to a slice, once for many keys.
struct View<'a> {
    vectors: &'a mut [u32x8],
    buckets: usize,
    room: &'a mut usize,
    zero: &'a mut Option<u32>,
}

/// Adds keys from index `done` on, until a shard must grow. Returns how far it got.
///
/// Most keys are old, so a block is first only looked up. With nothing stored at an address that
/// depends on a load, the processor overlaps those lookups.
fn insert_until_full<const N: usize>(
    shards: &mut [Shard],
    first: usize,
    shape: Shape,
    keys: &[u32],
    out: &mut Inserted,
    mut done: usize,
) -> usize {
    let width = if N == 0 { shape.width } else { N };
    let stride = width + usize::from(shape.numbered);
    let views = shards.iter_mut().map(|Shard { vectors, buckets, room, zero }| View {
        vectors,
        buckets: *buckets,
        room,
        zero,
    });
    let mut views: smallvec::SmallVec<[_; 8]> = views.collect();
    let views = &mut views[..];
    let locate = |views: &[View], key: &[u32]| {
        let (shard, hash) = shape.shard(key);
        let View { vectors, buckets, .. } = &views[shard - first];
        let at = scale(hash, *buckets).0 * stride;
        prefetch(vectors.as_ptr().wrapping_add(at));
        if stride > 2 {
            prefetch(vectors.as_ptr().wrapping_add(at + stride - 1));
        }
        (shard - first, at)
    };
    let (mut later, mut homes) = (keys[done * width..].chunks_exact(width), [(0, 0); 2 * BLOCK]);
    (done..done + AHEAD)
        .zip(&mut later)
        .for_each(|(index, key)| homes[index % (2 * BLOCK)] = locate(views, key));
    for block in keys[done * width..].chunks(BLOCK * width) {
        let mut missing = 0u64;
        for (index, key) in block.chunks_exact(width).enumerate() {
            if let Some(key) = later.next() {
                homes[(done + index + AHEAD) % (2 * BLOCK)] = locate(views, key);
            }
            let (shard, at) = homes[(done + index) % (2 * BLOCK)];
            let equal = matches(&views[shard].vectors[at..at + width], key);
            missing |= u64::from((equal == 0) | is_zero(key)) << index;
            // A key that is not in a full bucket will be looked for in the next.
            let overflows = (equal == 0) & (filled(&views[shard].vectors[at..at + width]) == SLOTS);
            let next = at + usize::from(overflows) * (2 * stride - 1);
            prefetch(views[shard].vectors.as_ptr().wrapping_add(next));
            if shape.numbered {
                out.numbers[done + index] = views[shard].vectors[at + width].as_array()
                    [equal.trailing_zeros() as usize % SLOTS];
            }
        }
        while missing != 0 {
            let index = done + missing.trailing_zeros() as usize;
            missing &= missing - 1;
            let (key, (shard, at)) = (&keys[index * width..][..width], homes[index % (2 * BLOCK)]);
            let View { vectors, room, zero, .. } = &mut views[shard];
            let next = out.next.wrapping_add(out.fresh.len() as u32);
            let (new, number) = match is_zero(key) {
                true => (zero.is_none(), *zero.get_or_insert(next)),
                false => place(vectors, at, key, shape.numbered.then_some(next)),
            };
            if shape.numbered {
                out.numbers[index] = number;
            }
            if new {
                out.fresh.push(index as u32);
                **room -= 1;
            }
        }
        done += block.len() / width;
        if views.iter().any(|view| *view.room < BLOCK) {
            break;
        }
    }
    done
}

#[inline(always)]
fn is_zero(key: &[u32]) -> bool {
    key.iter().fold(0, |bits, word| bits | word) == 0
}

/// A bit for each slot of `bucket` that holds `key`.
#[inline(always)]
fn matches(bucket: &[u32x8], key: &[u32]) -> u32 {
    let differences = zip(bucket, key).map(|(&stored, &word)| stored ^ u32x8::splat(word));
    let differ = differences.fold(u32x8::ZERO, |differ, more| differ | more);
    differ.simd_eq(u32x8::ZERO).to_bitmask()
}

/// How many slots of `bucket` are in use.
#[inline(always)]
fn filled(bucket: &[u32x8]) -> usize {
    let used = bucket.iter().fold(u32x8::ZERO, |used, &stored| used | stored);
    (used.simd_eq(u32x8::ZERO).to_bitmask() | 1 << SLOTS).trailing_zeros() as usize
}

/// Finds or stores `key`, from the bucket at vector `at` on. Returns whether it is new, and its number.
#[inline(always)]
fn place(vectors: &mut [u32x8], mut at: usize, key: &[u32], number: Option<u32>) -> (bool, u32) {
    let stride = key.len() + usize::from(number.is_some());
    loop {
        let (bucket, numbers) = vectors[at..at + stride].split_at_mut(key.len());
        let (equal, free) = (matches(bucket, key), filled(bucket));
        if equal != 0 {
            let slot = equal.trailing_zeros() as usize % SLOTS;
            return (false, numbers.first().map_or(0, |it| it.as_array()[slot]));
        } else if free < SLOTS {
            zip(bucket, key).for_each(|(stored, &word)| stored.as_mut_array()[free] = word);
            zip(numbers, number).for_each(|(stored, number)| stored.as_mut_array()[free] = number);
            return (true, number.unwrap_or(0));
        }
        at = if at + stride == vectors.len() { 0 } else { at + stride };
    }
}

impl Shard {
    /// A small shard grows faster, as its memory matters less than the time to move its keys.
    fn grown_buckets(&self) -> usize {
        self.buckets * if self.buckets < 128 { 4 } else { 2 }
    }

    /// Whether it would have to grow to take its part of `more` keys.
    pub fn is_due(&self, shape: Shape, more: usize) -> bool {
        self.room < more / shape.shards + BLOCK
    }

    pub fn grow(&mut self, shape: Shape) -> Result<(), Limit> {
        by_width!(shape.width, grow(self, shape))
    }

    fn new(buckets: usize, shape: Shape) -> Result<Self, Limit> {
        let vectors = Vectors::zeroed(buckets * shape.stride())?;
        Ok(Self { vectors, buckets, room: (buckets as f64 * LOAD) as usize, zero: None })
    }
}

fn grow<const N: usize>(shard: &mut Shard, shape: Shape) -> Result<(), Limit> {
    let (width, stride) = (if N == 0 { shape.width } else { N }, shape.stride());
    let mut grown = Shard { zero: shard.zero, ..Shard::new(shard.grown_buckets(), shape)? };
    let (vectors, mut counts) = (&mut *grown.vectors, vec![0u8; grown.buckets]);
    let (mut key, mut homes) = (vec![0; width], [0; SLOTS]);
    for bucket in shard.vectors.chunks_exact(stride) {
        for (slot, home) in homes.iter_mut().enumerate() {
            zip(&mut key[..width], bucket).for_each(|(word, it)| *word = it.as_array()[slot]);
            *home = scale(shape.shard(&key[..width]).1, grown.buckets).0;
        }
        let count = filled(&bucket[..width]);
        for (slot, mut home) in homes.into_iter().enumerate().take(count) {
            while usize::from(counts[home]) == SLOTS {
                home = (home + 1) % grown.buckets;
            }
            let free = usize::from(counts[home]) % SLOTS;
            counts[home] += 1;
            for (to, from) in vectors[home * stride..].iter_mut().zip(bucket) {
                to.as_mut_array()[free] = from.as_array()[slot];
            }
        }
        grown.room -= count;
    }
    *shard = grown;
    Ok(())
}
