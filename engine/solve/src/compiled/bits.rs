//! A plane of known bits. Most planes are nearly all 0 or nearly all 1, so an operation costs
//! what its operands hold, and not the area of the board.

use std::iter::zip;
use std::sync::Arc;

use gridwright_search::set_bits;

#[derive(Clone, Debug, Default)]
pub(super) struct Bits {
    /// The plane is the complement of its words.
    inverted: bool,
    /// 64 cells to a word, in reading order, with no bit past the last cell. `None` is all zeros.
    words: Option<Arc<Words>>,
}

#[derive(Debug)]
enum Words {
    /// The words that are not zero, by index.
    Sparse(Vec<(u32, u64)>),
    Dense(Vec<u64>),
}

impl Bits {
    pub fn filled(value: bool) -> Self {
        Self { inverted: value, words: None }
    }

    /// `set` is in order, on a board of so many `cells`.
    pub fn from_cells(set: impl IntoIterator<Item = usize>, cells: usize) -> Self {
        let mut words: Vec<(u32, u64)> = Vec::new();
        set.into_iter().for_each(|cell| merge(&mut words, (cell / 64) as u32, 1 << (cell % 64)));
        Self::sparse(words, cells)
    }

    /// `word` is given each word's index, and its bits that are on the board.
    pub fn from_words(cells: usize, word: impl Fn(usize, u64) -> u64) -> Self {
        let last = (cells - 1) / 64;
        let on_board = |index| if index == last { last_word(cells) } else { u64::MAX };
        Self::dense((0..=last).map(|index| word(index, on_board(index))).collect())
    }

    pub fn sparse(words: Vec<(u32, u64)>, cells: usize) -> Self {
        let length = cells.div_ceil(64);
        let words = match words.len() {
            0 => return Self::default(),
            count if count * 4 > length => {
                let mut dense = vec![0; length];
                words.into_iter().for_each(|(index, word)| dense[index as usize] = word);
                Words::Dense(dense)
            }
            _ => Words::Sparse(words),
        };
        Self { inverted: false, words: Some(Arc::new(words)) }
    }

    fn dense(words: Vec<u64>) -> Self {
        let words = match words.iter().map(|&word| usize::from(word != 0)).sum::<usize>() {
            0 => return Self::default(),
            count if count * 16 < words.len() => {
                Words::Sparse((0..).zip(words).filter(|&(_, word)| word != 0).collect())
            }
            _ => Words::Dense(words),
        };
        Self { inverted: false, words: Some(Arc::new(words)) }
    }

    pub fn negated_if(mut self, negate: bool) -> Self {
        self.inverted ^= negate;
        self
    }

    /// The plane that is stored, and whether this is its complement.
    pub fn as_stored(&self) -> (Self, bool) {
        (Self { inverted: false, words: self.words.clone() }, self.inverted)
    }

    /// The plane's value, if that is plainly the same on every cell.
    pub fn uniform(&self) -> Option<bool> {
        self.words.is_none().then_some(self.inverted)
    }

    pub fn bytes(&self) -> usize {
        match self.words.as_deref() {
            Some(Words::Sparse(words)) => size_of_val(&words[..]),
            Some(Words::Dense(words)) => size_of_val(&words[..]),
            None => 0,
        }
    }

    /// The stored words that are not zero, whether or not the plane is inverted.
    fn stored(&self) -> impl Iterator<Item = (u32, u64)> {
        let (sparse, dense) = match self.words.as_deref() {
            Some(Words::Sparse(words)) => (&words[..], &[][..]),
            Some(Words::Dense(words)) => (&[][..], &words[..]),
            None => (&[][..], &[][..]),
        };
        let dense = zip(0.., dense.iter().copied()).filter(|&(_, word)| word != 0);
        sparse.iter().copied().chain(dense)
    }

    /// The same plane, not inverted.
    fn uninverted(&self, cells: usize) -> Self {
        if !self.inverted {
            return self.clone();
        }
        let mut words = vec![u64::MAX; cells.div_ceil(64)];
        self.stored().for_each(|(index, word)| words[index as usize] = !word);
        words[(cells - 1) / 64] &= last_word(cells);
        Self::dense(words)
    }

    /// The words that have a set bit, by index.
    pub fn words(&self, cells: usize) -> Vec<(u32, u64)> {
        self.uninverted(cells).stored().collect()
    }

    /// The set cells, in order.
    pub fn cells(&self, cells: usize) -> impl Iterator<Item = usize> + use<> {
        self.words(cells).into_iter().flat_map(|(index, word)| {
            set_bits(word).map(move |bit| index as usize * 64 + bit as usize)
        })
    }

    pub fn get(&self, cell: usize) -> bool {
        let word = match self.words.as_deref() {
            Some(Words::Dense(words)) => words[cell / 64],
            Some(Words::Sparse(words)) => words
                .binary_search_by_key(&(cell / 64), |&(index, _)| index as usize)
                .map(|at| words[at])
                .map_or(0, |(_, word)| word),
            None => 0,
        };
        (word >> (cell % 64) & 1 == 1) != self.inverted
    }

    pub fn count(&self, cells: usize) -> usize {
        let stored = self.stored().map(|(_, word)| word.count_ones() as usize).sum();
        if self.inverted { cells - stored } else { stored }
    }

    pub fn any(&self, cells: usize) -> bool {
        if self.inverted { self.count(cells) > 0 } else { self.words.is_some() }
    }

    pub fn first(&self, cells: usize) -> Self {
        let lowest = |(index, word): (u32, u64)| (index, word & word.wrapping_neg());
        Self::sparse(self.uninverted(cells).stored().take(1).map(lowest).collect(), cells)
    }

    pub fn and(&self, other: &Self, cells: usize) -> Self {
        self.and_negated(other, [false; 2], cells)
    }

    /// The AND of two planes, of which those marked are negated first.
    #[inline]
    pub fn and_negated(&self, other: &Self, negate: [bool; 2], cells: usize) -> Self {
        let inverted = (self.inverted != negate[0], other.inverted != negate[1]);
        match ((&self.words, &other.words), inverted) {
            ((None, _), (false, _)) | ((_, None), (_, false)) => Self::default(),
            ((None, words), (_, inverted)) | ((words, None), (inverted, _)) => {
                Self { inverted, words: words.clone() }
            }
            ((Some(a), Some(b)), (false, false)) => combine(a, b, cells, |a, b| a & b),
            ((Some(a), Some(b)), (false, true)) | ((Some(b), Some(a)), (true, false)) => {
                combine(a, b, cells, |a, b| a & !b)
            }
            ((Some(a), Some(b)), _) => combine(a, b, cells, |a, b| a | b).negated_if(true),
        }
    }

    pub fn xor(&self, other: &Self, cells: usize) -> Self {
        match (self.words.as_deref(), other.words.as_deref()) {
            (Some(a), Some(b)) => {
                combine(a, b, cells, |a, b| a ^ b).negated_if(self.inverted != other.inverted)
            }
            (None, _) => other.clone().negated_if(self.inverted),
            (_, None) => self.clone().negated_if(other.inverted),
        }
    }

    /// Moves every bit `by` cells on in reading order.
    pub fn slide(&self, by: i64, cells: usize) -> Self {
        let whole = by.div_euclid(64);
        let part = by.rem_euclid(64) as u32;
        let length = cells.div_ceil(64) as i64;
        let carried = |word: u64| word >> 1 >> (63 - part);
        match self.uninverted(cells).words.as_deref() {
            None => Self::default(),
            Some(Words::Sparse(words)) => {
                let mut moved = Vec::with_capacity(words.len() * 2);
                for &(index, word) in words {
                    for (to, word) in
                        (i64::from(index) + whole..).zip([word << part, carried(word)])
                    {
                        if (0..length).contains(&to) {
                            let kept =
                                if to == length - 1 { word & last_word(cells) } else { word };
                            merge(&mut moved, to as u32, kept);
                        }
                    }
                }
                Self::sparse(moved, cells)
            }
            Some(Words::Dense(words)) => {
                let mut moved = vec![0; words.len()];
                let mut lay = |offset: i64, change: &dyn Fn(&mut [u64], &[u64])| {
                    let to = offset.clamp(0, length) as usize;
                    let from = (-offset).clamp(0, length) as usize;
                    change(&mut moved[to..], &words[from..]);
                };
                lay(whole, &|to, from| {
                    to.iter_mut().zip(from).for_each(|(to, from)| *to = from << part)
                });
                lay(whole + 1, &|to, from| {
                    to.iter_mut().zip(from).for_each(|(to, &from)| *to |= carried(from))
                });
                moved[length as usize - 1] &= last_word(cells);
                Self::dense(moved)
            }
        }
    }
}

/// The bits of the last word that are on the board.
fn last_word(cells: usize) -> u64 {
    u64::MAX >> (cells.wrapping_neg() % 64)
}

/// Sets bits in a word that is the last of `words`, or after it.
fn merge(words: &mut Vec<(u32, u64)>, index: u32, bits: u64) {
    match words.last_mut() {
        Some((last, word)) if *last == index => *word |= bits,
        _ if bits != 0 => words.push((index, bits)),
        _ => {}
    }
}

/// `operation` gives 0 for two zeros.
fn combine(a: &Words, b: &Words, cells: usize, operation: impl Fn(u64, u64) -> u64) -> Bits {
    match (a, b) {
        (Words::Dense(a), Words::Dense(b)) => {
            Bits::dense(a.iter().zip(b).map(|(&a, &b)| operation(a, b)).collect())
        }
        (Words::Sparse(a), Words::Dense(b)) => mix(a, b, cells, operation),
        (Words::Dense(a), Words::Sparse(b)) => mix(b, a, cells, |b, a| operation(a, b)),
        (Words::Sparse(a), Words::Sparse(b)) => {
            let (mut a, mut b, mut words) = (&a[..], &b[..], Vec::with_capacity(a.len() + b.len()));
            while let Some(index) = a.first().into_iter().chain(b.first()).map(|&(at, _)| at).min()
            {
                let take = |list: &mut &[(u32, u64)]| match list.split_first() {
                    Some((&(at, word), rest)) if at == index => {
                        *list = rest;
                        word
                    }
                    _ => 0,
                };
                merge(&mut words, index, operation(take(&mut a), take(&mut b)));
            }
            Bits::sparse(words, cells)
        }
    }
}

fn mix(
    sparse: &[(u32, u64)],
    dense: &[u64],
    cells: usize,
    operation: impl Fn(u64, u64) -> u64,
) -> Bits {
    let changed =
        sparse.iter().map(|&(index, word)| (index, operation(word, dense[index as usize])));
    if operation(0, u64::MAX) == 0 {
        return Bits::sparse(changed.filter(|&(_, word)| word != 0).collect(), cells);
    }
    let mut words = dense.to_vec();
    changed.for_each(|(index, word)| words[index as usize] = word);
    Bits::dense(words)
}
