//! Helpers for inner loops over keys and masks.

/// Calls a function with the key's width as a constant where it is small, and 0 where it is not.
#[macro_export]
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

/// The places of a word's set bits, from the lowest.
#[inline]
pub fn set_bits(word: u64) -> impl Iterator<Item = u32> {
    let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(u64::trailing_zeros)
}

/// Makes `out` the keys at `indices`.
pub fn gather<const N: usize>(keys: &[u32], indices: &[u32], width: usize, out: &mut Vec<u32>) {
    let width = if N == 0 { width } else { N };
    out.resize(indices.len() * width, 0);
    for (key, &index) in out.chunks_exact_mut(width).zip(indices) {
        key.copy_from_slice(&keys[index as usize * width..][..width]);
    }
}

/// Moves the items with these `indices` to the front of `list`, and drops the rest. An empty list
/// stays empty.
pub fn compact<const N: usize>(list: &mut Vec<impl Copy>, indices: &[u32], width: usize) {
    let width = if N == 0 { width } else { N };
    if !list.is_empty() {
        for (to, &from) in indices.iter().enumerate() {
            list.copy_within(from as usize * width..(from as usize + 1) * width, to * width);
        }
        list.truncate(indices.len() * width);
    }
}
