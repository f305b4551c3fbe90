//! How a game's boards are written.

use super::{Expr, Selection, Thing, VarId};

#[derive(Clone, Debug, Default)]
pub struct Format {
    /// What each number of the header sets. Empty where boards have no header.
    pub header: Vec<Vec<Sets>>,
    /// Cells are words, and not single characters.
    pub words: bool,
    pub legend: Vec<Entry>,
    /// The entry that completes short rows.
    pub fill: Option<u8>,
    pub comments: Vec<String>,
    pub run_length: Option<RunLength>,
    /// The lengths at which one line is a whole square board.
    pub one_line: Vec<usize>,
    /// A file is one board, in which blank lines are rows.
    pub whole_file: bool,
    /// The entries of the lines added above, below, left and right.
    pub pad: [Option<u8>; 4],
    /// How many cells of which entry go round the board.
    pub margin: Option<(Expr, u8)>,
    pub valid: Vec<Validity>,
}

impl Format {
    /// The first entry that matches `token`, and the value of `it`.
    pub fn lookup(&self, token: &str) -> Option<(u8, i64)> {
        let mut entries = self.legend.iter().zip(0..=u8::MAX);
        entries.find_map(|(entry, index)| Some((index, entry.pattern.read(token)?)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sets {
    Rows,
    Cols,
    Param(usize),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub pattern: Pattern,
    pub things: Vec<Thing>,
}

/// The tokens that one entry of the legend stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    Exact(String),
    Numbers(i64, i64),
    Letters(char, char),
}

impl Pattern {
    /// The value of `it` for `token`, if it matches.
    pub fn read(&self, token: &str) -> Option<i64> {
        match *self {
            Self::Exact(ref text) => (text == token).then_some(0),
            // A leading zero is refused, so that `0102` is never taken for one cell.
            Self::Numbers(..) if token.len() > 1 && token.starts_with(['0', '+']) => None,
            Self::Numbers(low, high) => token.parse().ok().filter(|it| (low..=high).contains(it)),
            Self::Letters(first, last) => {
                let letter = token.parse().ok().filter(|it| (first..=last).contains(it))?;
                Some(letter as i64 - first as i64 + 1)
            }
        }
    }

    /// The values that `it` can have.
    pub fn values(&self) -> std::ops::RangeInclusive<i64> {
        match *self {
            Self::Exact(_) => 0..=0,
            Self::Numbers(low, high) => low..=high,
            Self::Letters(first, last) => 1..=last as i64 - first as i64 + 1,
        }
    }

    /// The token for a value of `it`.
    pub fn write(&self, it: i64) -> String {
        match self {
            Self::Exact(text) => text.clone(),
            Self::Numbers(..) => it.to_string(),
            Self::Letters(first, _) => {
                char::from_u32(*first as u32 + it as u32 - 1).unwrap_or(*first).to_string()
            }
        }
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Exact(text) => out.write_str(text),
            Self::Numbers(low, i64::MAX) => write!(out, "{low}.."),
            Self::Numbers(low, high) => write!(out, "{low}..{high}"),
            Self::Letters(first, last) => write!(out, "{first}..{last}"),
        }
    }
}

/// Rows in which a number repeats the token after it.
#[derive(Clone, Debug)]
pub struct RunLength {
    pub row_end: char,
    /// With an end mark, line breaks mean nothing.
    pub end: Option<char>,
    /// The keys that a `key = value` line before the rows may have. A key stands for the rows or
    /// the columns, or has a list of accepted values.
    pub sizes: Vec<(String, Sets)>,
    pub accept: Vec<(String, Vec<String>)>,
}

/// A flag that must hold at the start: on every cell, or on each entity of `who`.
#[derive(Clone, Debug)]
pub struct Validity {
    pub who: Option<(Selection, VarId)>,
    pub that: Expr,
    pub message: String,
}
