//! The visited states: exact keys in buckets of eight, in shards that grow one at a time.
//!
//! A bucket has a vector for each word of a key, so that one comparison tries all its slots and
//! a lookup has no branch to mispredict. A bucket fills in order, and overflows into the next.

use std::iter::zip;

use smallvec::SmallVec;
use wide::u32x8;

use super::compare::{Compare, Portable};
use super::memory::{Vectors, prefetch};
use crate::by_width;
use crate::monitor::Limit;

const SLOTS: usize = 8;
/// How many keys ahead of a lookup the buckets are prefetched.
const BLOCK: usize = 128;
/// How many keys are looked up before the missing ones are stored. Their buckets stay in the cache.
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
    /// How many more keys fit before the shard must grow.
    room: usize,
    /// The number of the key that is all zeros, which is kept here so that no key is reserved.
    zero: Option<u32>,
}

impl Table {
    pub fn new(width: usize, numbered: bool, threads: usize) -> Result<Self, Limit> {
        let share = (8 / threads).max(4);
        let shape = Shape { width, numbered, shards: threads * share };
        // The sizes of a thread's shards are staggered, so that memory grows smoothly. All threads
        // have the same sizes, so that their shards grow at the same time.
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

    /// The most bytes that the table takes while `more` keys are added.
    pub fn peak_bytes(&self, more: usize) -> usize {
        let due = self.shards.iter().filter(|shard| shard.must_grow(self.shape, more * 9 / 8));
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

    /// The hash works on 32 bits, so that many keys can be hashed at once in a vector.
    #[inline(always)]
    pub fn hash(self, key: &[u32]) -> Hash {
        let mix = |word: u32| {
            let product = u64::from(word) * 0x9e37_79b1;
            product as u32 ^ (product >> 32) as u32
        };
        let hash = key.iter().fold(0x243f_6a88, |hash, word| mix(hash ^ word));
        Hash(u64::from(hash.wrapping_mul(0x85eb_ca6b)) * u64::from(self.shards as u32))
    }
}

/// A key's shard in the high half, and its position in that shard in the low half.
#[derive(Clone, Copy, Default)]
pub struct Hash(u64);

impl Hash {
    #[inline(always)]
    pub fn shard(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    fn bucket(self, buckets: u32) -> usize {
        ((u64::from(self.0 as u32) * u64::from(buckets)) >> 32) as usize
    }
}

/// The results of an insertion.
pub(super) struct Inserted<'a> {
    /// The indices of the new keys.
    pub fresh: &'a mut Vec<u32>,
    /// In a numbered table, the number of each key. New ones are numbered from `next`.
    pub numbers: &'a mut Vec<u32>,
    pub next: u32,
}

/// Adds `keys`, all of which belong to `shards`. These are the table's shards from `first` on.
pub(super) fn insert(
    shards: &mut [Shard],
    first: usize,
    shape: Shape,
    keys: &[u32],
    mut out: Inserted,
) -> Result<(), Limit> {
    out.fresh.clear();
    out.numbers.resize(if shape.numbered { keys.len() / shape.width } else { 0 }, 0);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = super::compare::Avx2::detect() {
        return avx2.run(
            #[inline(always)]
            || by_width!(shape.width, insert_with(avx2, shards, first, shape, keys, &mut out)),
        );
    }
    by_width!(shape.width, insert_with(Portable, shards, first, shape, keys, &mut out))
}

/// Some of the keys that are to be added.
struct Run<'a> {
    shape: Shape,
    /// The index of the first key.
    start: usize,
    keys: &'a [u32],
    /// The keys' hashes, with shards counted from the first that this thread has.
    hashes: &'a [Hash],
}

/// Most keys are old, so a run of them is first only looked up. With nothing stored, and no branch
/// on what is found, the processor overlaps those lookups.
#[inline(always)]
fn insert_with<const N: usize>(
    compare: impl Compare,
    shards: &mut [Shard],
    first: usize,
    shape: Shape,
    keys: &[u32],
    out: &mut Inserted,
) -> Result<(), Limit> {
    let width = if N == 0 { shape.width } else { N };
    let (mut hashes, mut missing) = ([Hash::default(); RUN], [0; RUN]);
    for (keys, start) in keys.chunks(RUN * width).zip((0..).step_by(RUN)) {
        let mut has_zero = false;
        for (hash, key) in zip(&mut hashes, keys.chunks_exact(width)) {
            *hash = Hash(shape.hash(key).0 - ((first as u64) << 32));
            has_zero |= is_zero(key);
        }
        let run = Run { shape, start, keys, hashes: &hashes[..keys.len() / width] };
        let count = match shape.numbered {
            // A lookup would find the key of all zeros in any empty slot.
            _ if has_zero => {
                missing = std::array::from_fn(|index| index as u16);
                run.hashes.len()
            }
            true => look_up::<N, true>(compare, shards, &run, &mut missing, out.numbers),
            false => look_up::<N, false>(compare, shards, &run, &mut missing, &mut []),
        };
        let mut missing = &mut missing[..count];
        while !missing.is_empty() {
            missing = match shape.numbered {
                true => store::<N, true>(compare, shards, &run, missing, out),
                false => store::<N, false>(compare, shards, &run, missing, out),
            };
            let mut full = shards.iter_mut().filter(|shard| shard.room == 0);
            full.try_for_each(|shard| shard.grow(shape))?;
        }
    }
    Ok(())
}

/// The vectors and the buckets of each shard.
fn views(shards: &[Shard]) -> SmallVec<[(&[u32x8], u32); 8]> {
    shards.iter().map(|it| (&*it.vectors, it.buckets as u32)).collect()
}

/// Lists the keys that are not in their first bucket, and tells how many there are.
#[inline(always)]
fn look_up<const N: usize, const NUMBERED: bool>(
    compare: impl Compare,
    shards: &[Shard],
    run: &Run,
    missing: &mut [u16; RUN],
    numbers: &mut [u32],
) -> usize {
    let width = if N == 0 { run.shape.width } else { N };
    let stride = width + usize::from(NUMBERED);
    let views = &views(shards)[..];
    let locate = |hash: Hash| {
        let (vectors, buckets) = views[hash.shard()];
        let at = hash.bucket(buckets) * stride;
        let bucket = &vectors[at..at + stride];
        prefetch(bucket.as_ptr());
        if stride > 2 {
            prefetch(bucket.as_ptr().wrapping_add(stride - 1));
        }
        bucket
    };
    let (mut homes, mut count) = ([&views[0].0[..stride]; BLOCK], 0);
    zip(&mut homes, run.hashes).for_each(|(home, &hash)| *home = locate(hash));
    for (index, key) in run.keys.chunks_exact(width).enumerate() {
        let bucket = homes[index % BLOCK];
        if let Some(&hash) = run.hashes.get(index + BLOCK) {
            homes[index % BLOCK] = locate(hash);
        }
        let equal = compare.matches(&bucket[..width], key);
        missing[count % RUN] = index as u16;
        count += usize::from(equal == 0);
        if NUMBERED {
            let slot = equal.trailing_zeros() as usize % SLOTS;
            numbers[run.start + index] = bucket[width].as_array()[slot];
        }
    }
    count
}

/// Finds or stores the `missing` keys, until a shard must grow. Returns the keys that are left.
#[inline(always)]
fn store<'m, const N: usize, const NUMBERED: bool>(
    compare: impl Compare,
    shards: &mut [Shard],
    run: &Run,
    missing: &'m mut [u16],
    out: &mut Inserted,
) -> &'m mut [u16] {
    let width = if N == 0 { run.shape.width } else { N };
    let stride = width + usize::from(NUMBERED);
    let views = shards.iter_mut().map(|Shard { vectors, buckets, room, zero }| {
        (&mut vectors[..], *buckets as u32, room, zero)
    });
    let views = &mut views.collect::<SmallVec<[_; 8]>>()[..];
    for &index in &*missing {
        let hash = run.hashes[usize::from(index)];
        let (ref vectors, buckets, ..) = views[hash.shard()];
        let at = hash.bucket(buckets) * stride;
        // A key that is not in a full bucket will be looked for in the next.
        let is_full = compare.empty(&vectors[at..at + width]) == 0;
        prefetch(vectors.as_ptr().wrapping_add(at + usize::from(is_full) * (2 * stride - 1)));
    }
    let first = out.next.wrapping_add(out.fresh.len() as u32);
    let (mut done, mut new) = (0, 0);
    while let Some(&own) = missing.get(done) {
        let index = usize::from(own);
        let (hash, key) = (run.hashes[index], &run.keys[index * width..(index + 1) * width]);
        let (vectors, buckets, room, zero) = &mut views[hash.shard()];
        let (at, next) = (hash.bucket(*buckets) * stride, first.wrapping_add(new as u32));
        let (is_new, number) = match is_zero(key) {
            true => (zero.is_none(), *zero.get_or_insert(next)),
            false => place(compare, vectors, at, key, NUMBERED.then_some(next)),
        };
        if NUMBERED {
            out.numbers[run.start + index] = number;
        }
        // A branch on whether the key is new would often be mispredicted, so there is none.
        missing[new] = own;
        (done, new) = (done + 1, new + usize::from(is_new));
        **room -= usize::from(is_new);
        if **room == 0 {
            break;
        }
    }
    out.fresh.extend(missing[..new].iter().map(|&own| run.start as u32 + u32::from(own)));
    &mut missing[done..]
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
            let number = stored.zip(number).map_or(0, |(stored, number)| {
                *stored = if equal == 0 { number } else { *stored };
                *stored
            });
            return (equal == 0, number);
        }
        at = if at + stride == vectors.len() { 0 } else { at + stride };
    }
}

impl Shard {
    /// A small shard grows faster, as its memory matters less than the time to move its keys.
    fn grown_buckets(&self) -> usize {
        self.buckets * if self.buckets < 128 { 4 } else { 2 }
    }

    /// Whether the shard would have to grow to take its part of `more` keys.
    pub fn must_grow(&self, shape: Shape, more: usize) -> bool {
        self.room < more / shape.shards + BLOCK / 2
    }

    pub fn grow(&mut self, shape: Shape) -> Result<(), Limit> {
        by_width!(shape.width, grow(self, shape))
    }

    fn new(buckets: usize, shape: Shape) -> Result<Self, Limit> {
        // The mean keys in a bucket when the shard grows. A lower load means fewer overflows.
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
            let mut home = shape.hash(key).bucket(grown.buckets as u32);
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
