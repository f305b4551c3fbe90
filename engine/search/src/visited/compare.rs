//! Compares a key with the eight slots of a bucket at once.

use std::iter::zip;

use wide::u32x8;

/// A bucket has a vector for each word of a key. The results have a bit for each slot.
pub(super) trait Compare: Copy {
    fn equal(self, bucket: &[u32x8], key: impl Iterator<Item = u32>) -> u32;

    #[inline(always)]
    fn matches(self, bucket: &[u32x8], key: &[u32]) -> u32 {
        self.equal(bucket, key.iter().copied())
    }

    #[inline(always)]
    fn empty(self, bucket: &[u32x8]) -> u32 {
        self.equal(bucket, std::iter::repeat(0))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Compare for Portable {
    #[inline(always)]
    fn equal(self, bucket: &[u32x8], key: impl Iterator<Item = u32>) -> u32 {
        let differences = zip(bucket, key).map(|(&stored, word)| stored ^ u32x8::splat(word));
        differences
            .fold(u32x8::ZERO, |differ, more| differ | more)
            .simd_eq(u32x8::ZERO)
            .to_bitmask()
    }
}

#[cfg(target_arch = "x86_64")]
pub(super) use avx2::Avx2;

/// `wide` picks its instructions at build time, so AVX2 found at run time needs its own code.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{Compare, u32x8};

    /// Proof that the processor has AVX2.
    #[derive(Clone, Copy)]
    pub struct Avx2(());

    impl Avx2 {
        pub fn detect() -> Option<Self> {
            let has_bits = is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2");
            (is_x86_feature_detected!("avx2") && has_bits).then_some(Self(()))
        }

        /// Code that is inlined into `work` is compiled for AVX2.
        #[inline(always)]
        pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
            #[target_feature(enable = "avx2,bmi1,bmi2")]
            fn run<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
            // SAFETY: only `detect` makes a `self`. Lookups are half of a large search's time.
            unsafe { run(work) }
        }
    }

    impl Compare for Avx2 {
        #[inline(always)]
        fn equal(self, bucket: &[u32x8], mut key: impl Iterator<Item = u32>) -> u32 {
            // SAFETY: only `detect` makes a `self`, and none of these intrinsics touches memory.
            unsafe {
                let mut equal = _mm256_set1_epi32(-1);
                for &stored in bucket {
                    let word = _mm256_set1_epi32(key.next().unwrap_or(0) as i32);
                    equal =
                        _mm256_and_si256(equal, _mm256_cmpeq_epi32(bytemuck::cast(stored), word));
                }
                _mm256_movemask_ps(_mm256_castsi256_ps(equal)) as u32
            }
        }
    }

    #[test]
    fn it_agrees_with_the_portable_comparison() {
        let bucket = [[7, 7, 0, 9, 7, 0, 0, 0], [1, 2, 1, 1, 1, 0, 0, 0]].map(u32x8::from);
        let portable = [super::Portable.matches(&bucket, &[7, 1]), super::Portable.empty(&bucket)];
        assert_eq!(portable, [0b1_0001, 0b1110_0000]);
        Avx2::detect()
            .inspect(|it| assert_eq!([it.matches(&bucket, &[7, 1]), it.empty(&bucket)], portable));
    }
}
