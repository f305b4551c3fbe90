//! Run lengths: a number repeats the character, or the group in brackets, after it.

const MAX_BRACKETS: usize = 64;

/// Why a character cannot come next.
pub enum Misfit {
    /// The character is no part of the notation, or is out of place.
    Stray,
    TooDeep,
    TooLong,
}

impl Misfit {
    pub fn too_deep() -> String {
        format!("brackets nest more than {MAX_BRACKETS} deep")
    }
}

/// Writes runs out, a character at a time.
pub struct Runs {
    pub text: String,
    /// The most bytes in `text`, which is checked before it grows.
    limit: usize,
    count: Option<usize>,
    /// For each open bracket, where its text starts and how often it repeats.
    groups: Vec<(usize, usize)>,
}

impl Runs {
    pub fn new(limit: usize) -> Self {
        Self { text: String::new(), limit, count: None, groups: Vec::new() }
    }

    /// Whether no count or bracket is left open.
    pub fn is_finished(&self) -> bool {
        self.count.is_none() && self.groups.is_empty()
    }

    /// Adds a character that stands for itself.
    pub fn push(&mut self, c: char) -> Result<(), Misfit> {
        self.text.push(c);
        let times = self.count.take().unwrap_or(1);
        self.repeat(self.text.len() - c.len_utf8(), times)
    }

    /// Adds a digit or a bracket.
    pub fn push_mark(&mut self, c: char) -> Result<(), Misfit> {
        match (c, c.to_digit(10), self.count) {
            (_, Some(0), None) => return Err(Misfit::Stray),
            (_, Some(digit), count) => {
                self.count =
                    Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit as usize));
            }
            ('(', ..) if self.groups.len() == MAX_BRACKETS => return Err(Misfit::TooDeep),
            ('(', ..) => self.groups.push((self.text.len(), self.count.take().unwrap_or(1))),
            (')', _, None) => {
                let (start, times) = self.groups.pop().ok_or(Misfit::Stray)?;
                self.repeat(start, times)?;
            }
            _ => return Err(Misfit::Stray),
        }
        Ok(())
    }

    fn repeat(&mut self, start: usize, times: usize) -> Result<(), Misfit> {
        let end = (self.text.len() - start).saturating_mul(times).saturating_add(start);
        if end > self.limit {
            return Err(Misfit::TooLong);
        }
        while self.text.len() < end {
            self.text.extend_from_within(start..self.text.len().min(start + end - self.text.len()));
        }
        Ok(())
    }
}
