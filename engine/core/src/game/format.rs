//! How a game's boards are written.

use super::{Dir, Expr, Selection, Thing, VarId};

/// A token as it is read: its entry in the legend, and the value of `it`.
pub type Token = (u8, i64);

/// The tokens of a pattern, each with its offset from the first.
pub type Drawing = Vec<(Dir, Token)>;

#[derive(Clone, Debug, Default)]
pub struct Format {
    /// What each number of the header sets. Empty where boards have no header.
    pub header: Vec<Vec<Sets>>,
    /// What a board is made of, and whether a file has nothing else but titles.
    pub input: Vec<Part>,
    pub is_strict: bool,
    /// A file starts with the number of its boards, or stops at a line.
    pub counted: bool,
    pub end: Option<String>,
    /// Boards are drawn with walls between their cells.
    pub walls: bool,
    /// Cells are words, and not single characters.
    pub words: bool,
    pub legend: Vec<Entry>,
    /// Other spellings of the legend's tokens.
    pub aliases: Vec<(String, Token)>,
    /// What completes short rows.
    pub fill: Option<Token>,
    /// The marks that begin a comment, a title, and a comment that starts a board.
    pub comments: Vec<String>,
    pub titles: Vec<String>,
    pub starts: Vec<String>,
    /// A title with such a mark names the board above it.
    pub title_is_below: bool,
    pub solutions: Solutions,
    pub xml: Option<Xml>,
    pub run_length: Option<RunLength>,
    /// The lengths at which one line is a whole square board.
    pub one_line: Vec<usize>,
    /// The same, for a line that is no row of a larger board.
    pub lone_line: Vec<usize>,
    /// A file is one board, in which blank lines are rows.
    pub whole_file: bool,
    /// The tokens of the lines added above, below, left and right.
    pub pad: [Option<Token>; 4],
    /// How many cells of which token go round the board.
    pub margin: Option<(Expr, Token)>,
    pub valid: Vec<Validity>,
}

impl Format {
    /// The first entry that matches `token`, or else what it is an alias of.
    pub fn lookup(&self, token: &str) -> Option<Token> {
        let mut entries = self.legend.iter().zip(0..=u8::MAX);
        let own = entries.find_map(|(entry, index)| Some((index, entry.pattern.read(token)?)));
        own.or_else(|| self.alias(token))
    }

    /// The first token that puts nothing on its cell.
    pub fn blank(&self) -> Option<Token> {
        let entry = self.legend.iter().position(|entry| entry.is_blank)?;
        Some((entry as u8, *self.legend[entry].pattern.values().start()))
    }

    pub fn alias(&self, token: &str) -> Option<Token> {
        self.aliases.iter().find(|(alias, _)| alias == token).map(|&(_, meaning)| meaning)
    }

    /// The pattern in `rows`. A space or a `?` that is no token stands for anything.
    pub fn drawing(&self, rows: &[impl AsRef<str>]) -> Result<Drawing, BadDrawing> {
        let mut cells = Drawing::new();
        for (line, row) in rows.iter().map(AsRef::as_ref).zip(0..) {
            let words = line.split(|c: char| self.words && c.is_whitespace());
            let tokens = words.flat_map(|word| word.split_inclusive(|_| !self.words));
            for (token, col) in tokens.zip(0..) {
                match self.lookup(token) {
                    Some(token) => cells.push((Dir::new(row, col), token)),
                    None if token == " " || token == "?" => {}
                    None => {
                        let start = token.as_ptr().addr() - line.as_ptr().addr();
                        let place = Some((row as usize, start..start + token.len()));
                        let message = format!("`{token}` is not in the legend");
                        return Err(BadDrawing { message, place });
                    }
                }
            }
        }
        if !(1..=MAX_DRAWN).contains(&cells.len()) {
            let message = format!("a pattern has from 1 to {MAX_DRAWN} cells");
            return Err(BadDrawing { message, place: None });
        }
        Ok(cells.iter().map(|&(place, token)| (place + cells[0].0.reversed(), token)).collect())
    }
}

pub struct BadDrawing {
    pub message: String,
    /// The row of the token that it is about, and its bytes in that row.
    pub place: Option<(usize, std::ops::Range<usize>)>,
}

/// What walls are drawn with.
pub const WALL_MARKS: [&str; 4] = ["+", "-", "|", "#"];
const MAX_DRAWN: usize = 400;

#[derive(Clone, Debug)]
pub enum Part {
    Numbers(Vec<Vec<Sets>>),
    Grid,
    /// Each column is a table param. A name stands for its place in `names`, from 1.
    Records {
        count: Expr,
        columns: Vec<usize>,
        names: Vec<String>,
    },
    Pattern(usize),
    /// The rows or the columns, by a constant.
    Size(Sets, Expr),
    /// A table param: each digit's value, and each letter's place in the alphabet.
    Word(usize),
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
    /// The legend gives it nothing, though its `things` may hold the rules' `grids`.
    pub is_blank: bool,
}

impl Entry {
    /// Whether neighbours with one of its letters start bonded, if their kinds have bonds.
    pub fn bonds_by_letter(&self) -> bool {
        let mut values = self.things.iter().flat_map(|thing| &thing.fields);
        matches!(self.pattern, Pattern::Letters(..)) && values.all(|(_, value)| !value.open)
    }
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

/// How the solutions among a file's notes are written.
#[derive(Clone, Debug, Default)]
pub struct Solutions {
    /// The letters of moves, in lower case.
    pub letters: String,
    pub marks: Vec<String>,
}

/// The names of the elements that hold a board and a row, and of the attribute that holds a title.
#[derive(Clone, Debug)]
pub struct Xml {
    pub board: String,
    pub row: String,
    pub title: Option<String>,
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
    /// The key of `accept` whose value may end in the board's bounds.
    pub bounds: Option<String>,
}

/// A flag that must hold at the start: on every cell, or on each entity of `who`.
#[derive(Clone, Debug)]
pub struct Validity {
    pub who: Option<(Selection, VarId)>,
    pub that: Expr,
    pub message: String,
}
