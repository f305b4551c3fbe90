//! A grid of numbers that costs what it holds to read through or to clear.

/// A value for each cell, most of them 0.
#[derive(Clone, Default)]
pub struct Overlay {
    pub values: Vec<i64>,
    /// The cells whose value is not 0, in the order in which they were set.
    pub cells: Vec<u32>,
}

impl Overlay {
    #[inline(always)]
    pub fn get(&self, cell: u32) -> i64 {
        self.values.get(cell as usize).copied().unwrap_or(0)
    }

    /// After a value is set back to 0, `cells` must be [tidied](Self::tidy).
    #[inline(always)]
    pub fn set(&mut self, cell: u32, value: i64) {
        if std::mem::replace(&mut self.values[cell as usize], value) == 0 && value != 0 {
            self.cells.push(cell);
        }
    }

    pub fn tidy(&mut self) {
        self.cells.retain(|&cell| self.values[cell as usize] != 0);
        self.cells.sort();
        self.cells.dedup();
    }

    /// All zeros, on a board of so many `cells`.
    #[inline]
    pub fn cleared(mut self, cells: usize) -> Self {
        if self.values.is_empty() {
            self.values = vec![0; cells];
        }
        self.cells.drain(..).for_each(|cell| self.values[cell as usize] = 0);
        self
    }
}
