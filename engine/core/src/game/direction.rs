//! Directions, which are offsets on the board.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Dir {
    pub rows: i32,
    pub cols: i32,
}

impl Dir {
    pub const STAY: Self = Self::new(0, 0);
    pub const DOWN: Self = Self::new(1, 0);
    pub const RIGHT: Self = Self::new(0, 1);
    /// The four directions in canonical order.
    pub const FOUR: [Self; 4] = [Self::new(-1, 0), Self::DOWN, Self::new(0, -1), Self::RIGHT];
    pub const NAMES: [&str; 4] = ["up", "down", "left", "right"];
    /// The rows that stand for one floor: twice as many as any board has.
    pub const FLOOR: i32 = 1 << 25;
    /// The longest offset along either axis.
    const LONGEST: i64 = 1 << 30;

    pub const fn new(rows: i32, cols: i32) -> Self {
        Self { rows, cols }
    }

    /// The floors that it goes down by, and its offset within a floor.
    pub fn floors(self) -> (i32, Self) {
        let floors = self.rows.saturating_add(Self::FLOOR / 2).div_euclid(Self::FLOOR);
        (floors, Self::new(self.rows - floors * Self::FLOOR, self.cols))
    }

    /// As a formula's value. `stay` is 0, like every other value off the board.
    pub fn pack(self) -> i64 {
        (i64::from(self.rows) << 32) + i64::from(self.cols)
    }

    pub fn unpack(value: i64) -> Self {
        let cols = value as i32;
        Self::new((value.wrapping_sub(cols.into()) >> 32) as i32, cols)
    }

    /// `self + times * other`, unless that is too long.
    pub fn plus(self, times: i64, other: Self) -> Option<Self> {
        let axis = |own: i32, other: i32| {
            let sum = times.checked_mul(other.into())?.checked_add(own.into())?;
            (-Self::LONGEST..=Self::LONGEST).contains(&sum).then_some(sum as i32)
        };
        Some(Self::new(axis(self.rows, other.rows)?, axis(self.cols, other.cols)?))
    }

    pub fn reversed(self) -> Self {
        Self::new(-self.rows, -self.cols)
    }

    /// A quarter turn clockwise.
    pub fn rotated(self) -> Self {
        Self::new(self.cols, -self.rows)
    }
}

impl fmt::Display for Dir {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let axis = |steps: i32, names: &[&str]| {
            let name = names[usize::from(steps > 0)];
            match steps.abs() {
                0 => None,
                1 => Some(name.to_string()),
                steps => Some(format!("{steps} {name}")),
            }
        };
        match (axis(self.rows, &Self::NAMES[..2]), axis(self.cols, &Self::NAMES[2..])) {
            (None, None) => out.write_str("stay"),
            (Some(only), None) | (None, Some(only)) => out.write_str(&only),
            (Some(rows), Some(cols)) => write!(out, "{rows} and {cols}"),
        }
    }
}

/// For offsets within a board, which cannot be too long.
impl std::ops::Add for Dir {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.rows + other.rows, self.cols + other.cols)
    }
}
