//! The visited states: exact keys in buckets of eight, in shards that grow one at a time.
//!
//! A bucket has a vector for each word of a key, so that one comparison tries all its slots and
//! a lookup has no branch to mispredict. It fills in order; a full one overflows into the next.

use std::iter::zip;

use smallvec::SmallVec;
use wide::u32x8;

use super::compare::{Compare, Portable};
use super::memory::{Vectors, prefetch};
use crate::by_width;
use crate::watch::Limit;

const SLOTS: usize = 8;
/// Keys whose buckets are prefetched while as many before them are looked up.
const BLOCK: usize = 32;
/// Keys that are looked up before the missing ones are stored. Their buckets stay in the cache.
const RUN: usize = 512;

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
            mix(hash ^ word)
        });
        scale(hash, self.shards)
    }
}

/// Elsewhere a product of 128 bits is a call, which keeps lookups from overlapping.
const HAS_WIDE_PRODUCTS: bool = usize::BITS == 64;

#[inline(always)]
fn mix(word: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    if !HAS_WIDE_PRODUCTS {
        let product = word.wrapping_mul(ODD);
        return (product ^ product >> 32).wrapping_mul(ODD);
    }
    let product = u128::from(word) * u128::from(ODD);
    product as u64 ^ (product >> 64) as u64
}

/// Takes `hash` for a fraction of `size`. Returns the whole part, and the fraction that is left.
#[inline(always)]
fn scale(hash: u64, size: usize) -> (usize, u64) {
    if !HAS_WIDE_PRODUCTS {
        let product = (hash >> 32) * size as u64;
        return ((product >> 32) as usize, product << 32);
    }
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
    out.fresh.clear();
    out.numbers.resize(if shape.numbered { keys.len() / shape.width } else { 0 }, 0);
    let mut part = Part { shards, first, shape, homes: SmallVec::new() };
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = super::compare::Avx2::detect() {
        return avx2.run(
            #[inline(always)]
            || by_width!(shape.width, insert_with(avx2, &mut part, keys, &mut out)),
        );
    }
    by_width!(shape.width, insert_with(Portable, &mut part, keys, &mut out))
}

struct Part<'a> {
    shards: &'a mut [Shard],
    first: usize,
    shape: Shape,
    /// The shard and the first vector of each key that is to be stored.
    homes: SmallVec<[(usize, usize); RUN]>,
}

/// Most keys are old, so a run of them is first only looked up. With nothing stored, and no branch
/// on what is found, the processor overlaps those lookups.
#[inline(always)]
fn insert_with<const N: usize>(
    compare: impl Compare,
    part: &mut Part,
    keys: &[u32],
    out: &mut Inserted,
) -> Result<(), Limit> {
    let width = if N == 0 { part.shape.width } else { N };
    let mut missing = [0; RUN];
    for (run, start) in keys.chunks(RUN * width).zip((0..).step_by(RUN)) {
        let count = match part.shape.numbered {
            true => look_up::<N, true>(compare, part, run, &mut missing, &mut out.numbers[start..]),
            false => look_up::<N, false>(compare, part, run, &mut missing, &mut []),
        };
        let mut missing = &missing[..count];
        while !missing.is_empty() {
            missing = store::<N>(compare, part, (keys, start), missing, out);
            let mut full = part.shards.iter_mut().filter(|shard| shard.room == 0);
            full.try_for_each(|shard| shard.grow(part.shape))?;
        }
    }
    Ok(())
}

/// Lists the `keys` that are not in their first bucket, and tells how many there are.
#[inline(always)]
fn look_up<const N: usize, const NUMBERED: bool>(
    compare: impl Compare,
    part: &Part,
    keys: &[u32],
    missing: &mut [u16; RUN],
    numbers: &mut [u32],
) -> usize {
    let &Part { first, shape, .. } = part;
    let width = if N == 0 { shape.width } else { N };
    let stride = width + usize::from(NUMBERED);
    let views: SmallVec<[_; 8]> =
        part.shards.iter().map(|it| (&it.vectors[..], it.buckets)).collect();
    let views = &views[..];
    let locate = |key: &[u32]| {
        let (shard, hash) = shape.shard(key);
        let (vectors, buckets) = views[shard - first];
        let bucket = &vectors[scale(hash, buckets).0 * stride..][..stride];
        prefetch(bucket.as_ptr());
        if stride > 2 {
            prefetch(bucket.as_ptr().wrapping_add(stride - 1));
        }
        bucket
    };
    let (mut later, mut homes, mut count) =
        (keys.chunks_exact(width), [&views[0].0[..stride]; BLOCK], 0);
    zip(&mut homes, &mut later).for_each(|(home, key)| *home = locate(key));
    for (index, key) in keys.chunks_exact(width).enumerate() {
        let bucket = homes[index % BLOCK];
        if let Some(key) = later.next() {
            homes[index % BLOCK] = locate(key);
        }
        let equal = compare.matches(&bucket[..width], key);
        missing[count % RUN] = index as u16;
        count += usize::from((equal == 0) | is_zero(key));
        if NUMBERED {
            numbers[index] = bucket[width].as_array()[equal.trailing_zeros() as usize % SLOTS];
        }
    }
    count
}

/// Finds or stores the `missing` of the keys from index `start` on, until a shard must grow.
/// Returns those that are left.
#[inline(always)]
fn store<'m, const N: usize>(
    compare: impl Compare,
    part: &mut Part,
    (keys, start): (&[u32], usize),
    missing: &'m [u16],
    out: &mut Inserted,
) -> &'m [u16] {
    let &mut Part { first, shape, .. } = part;
    let width = if N == 0 { shape.width } else { N };
    let stride = width + usize::from(shape.numbered);
    let views = part
        .shards
        .iter_mut()
        .map(|Shard { vectors, buckets, room, zero }| (&mut vectors[..], *buckets, room, zero));
    let mut views: SmallVec<[_; 8]> = views.collect();
    let (views, key) =
        (&mut views[..], |index: u16| &keys[(start + usize::from(index)) * width..][..width]);
    let homes = &mut part.homes;
    homes.clear();
    for &index in missing {
        let (shard, hash) = shape.shard(key(index));
        let (ref vectors, buckets, ..) = views[shard - first];
        let at = scale(hash, buckets).0 * stride;
        // A key that is not in a full bucket will be looked for in the next.
        let is_full = vectors[at..at + width].iter().any(|words| words.as_array()[SLOTS - 1] != 0);
        prefetch(vectors.as_ptr().wrapping_add(at + usize::from(is_full) * (2 * stride - 1)));
        homes.push((shard - first, at));
    }
    for (done, (&(shard, at), &own)) in zip(&homes[..], missing).enumerate() {
        let (index, (vectors, _, room, zero)) = (start + usize::from(own), &mut views[shard]);
        let next = out.next.wrapping_add(out.fresh.len() as u32);
        let (is_new, number) = match is_zero(key(own)) {
            true => (zero.is_none(), *zero.get_or_insert(next)),
            false => place(compare, vectors, at, key(own), shape.numbered.then_some(next)),
        };
        if shape.numbered {
            out.numbers[index] = number;
        }
        // With no branch on whether it is new, which would often be mispredicted.
        out.fresh.push(index as u32);
        out.fresh.truncate(out.fresh.len() - usize::from(!is_new));
        **room -= usize::from(is_new);
        if **room == 0 {
            return &missing[done + 1..];
        }
    }
    &[]
}

#[inline(always)]
fn is_zero(key: &[u32]) -> bool {
    key.iter().fold(0, |bits, word| bits | word) == 0
}

/// Finds or stores `key`, from the bucket at vector `at` on. Returns whether it is new, and its number.
#[inline(always)]
fn place(
    compare: impl Compare,
    vectors: &mut [u32x8],
    mut at: usize,
    key: &[u32],
    number: Option<u32>,
) -> (bool, u32) {
    let stride = key.len() + usize::from(number.is_some());
    loop {
        let (bucket, numbers) = vectors[at..at + stride].split_at_mut(key.len());
        let equal = compare.matches(bucket, key);
        // A bucket fills in order, so an equal key comes before any empty slot.
        let slot = (equal | compare.empty(bucket)).trailing_zeros() as usize;
        if slot < SLOTS {
            zip(bucket, key).for_each(|(stored, &word)| stored.as_mut_array()[slot] = word);
            let stored = numbers.first_mut().map(|numbers| &mut numbers.as_mut_array()[slot]);
            return (
                equal == 0,
                stored.zip(number).map_or(0, |(stored, number)| {
                    *stored = if equal == 0 { number } else { *stored };
                    *stored
                }),
            );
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
        self.room < more / shape.shards + 2 * BLOCK
    }

    pub fn grow(&mut self, shape: Shape) -> Result<(), Limit> {
        by_width!(shape.width, grow(self, shape))
    }

    fn new(buckets: usize, shape: Shape) -> Result<Self, Limit> {
        // How many keys its buckets hold on average when it grows. With fewer, fewer overflow.
        let load = match buckets * shape.stride() {
            ..0x4000 => 4.5,
            0x4000..0x10_0000 => 5.5,
            _ => 6.5,
        };
        let vectors = Vectors::zeroed(buckets * shape.stride())?;
        Ok(Self { vectors, buckets, room: (buckets as f64 * load) as usize, zero: None })
    }
}

fn grow<const N: usize>(shard: &mut Shard, shape: Shape) -> Result<(), Limit> {
    let (width, stride) = (if N == 0 { shape.width } else { N }, shape.stride());
    let mut grown = Shard { zero: shard.zero, ..Shard::new(shard.grown_buckets(), shape)? };
    let (vectors, mut counts) = (&mut *grown.vectors, vec![0u8; grown.buckets]);
    let mut key: SmallVec<[u32; 4]> = smallvec::smallvec![0; width];
    let key = &mut key[..width];
    for bucket in shard.vectors.chunks_exact(stride) {
        let (words, numbers) = bucket.split_at(width);
        let count = (Portable.empty(words) | 1 << SLOTS).trailing_zeros() as usize;
        for slot in 0..count.min(SLOTS) {
            zip(&mut *key, words).for_each(|(word, stored)| *word = stored.as_array()[slot]);
            let mut home = scale(shape.shard(key).1, grown.buckets).0;
            while usize::from(counts[home]) == SLOTS {
                home = if home + 1 == grown.buckets { 0 } else { home + 1 };
            }
            let (free, to) = (usize::from(counts[home]) % SLOTS, &mut vectors[home * stride..]);
            counts[home] += 1;
            zip(&mut to[..width], &*key).for_each(|(to, &word)| to.as_mut_array()[free] = word);
            if let [numbers] = numbers {
                to[width].as_mut_array()[free] = numbers.as_array()[slot];
            }
        }
        grown.room -= count;
    }
    *shard = grown;
    Ok(())
}
