//! Sets of facts or of places, of a fixed size so that they are cheap to copy and to hash.

use std::ops::{BitAnd, BitOr, Sub};

/// Every member is less than this.
pub const CAPACITY: usize = 512;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Set([u64; CAPACITY / 64]);

impl Set {
    pub const ALL: Self = Self([u64::MAX; CAPACITY / 64]);

    pub fn has(&self, member: u16) -> bool {
        self.0[usize::from(member) % CAPACITY / 64] >> (member % 64) & 1 == 1
    }

    pub fn insert(&mut self, member: u16) {
        self.0[usize::from(member) / 64] |= 1 << (member % 64);
    }

    pub fn remove(&mut self, member: u16) {
        self.0[usize::from(member) / 64] &= !(1 << (member % 64));
    }

    pub fn with(mut self, member: u16) -> Self {
        self.insert(member);
        self
    }

    pub fn without(mut self, member: u16) -> Self {
        self.remove(member);
        self
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn first(self) -> Option<u16> {
        self.iter().next()
    }

    pub fn iter(self) -> impl Iterator<Item = u16> + Clone {
        let (mut index, mut word) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while word == 0 {
                index += 1;
                word = *self.0.get(index)?;
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some((64 * index + bit) as u16)
        })
    }

    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|index| combine(self.0[index], other.0[index])))
    }
}

impl FromIterator<u16> for Set {
    fn from_iter<T: IntoIterator<Item = u16>>(members: T) -> Self {
        let mut set = Self::default();
        members.into_iter().for_each(|member| set.insert(member));
        set
    }
}

impl BitAnd for Set {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl Sub for Set {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}
