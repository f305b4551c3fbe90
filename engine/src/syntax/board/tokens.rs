//! Divides a line into tokens, and finds them in the legend.

use std::sync::Arc;

use crate::game::{Format, Game};

/// A cell as read: its entry in the legend, and the value of `it`.
pub(super) type Cell = (u8, i64);

/// Marks a byte that is no token by itself in [`Lexer::plain`]. The legend is shorter than this.
const ODD: u8 = u8::MAX;

pub(super) struct Lexer {
    game: Arc<Game>,
    /// The entry of each one-byte token that does not need `it`.
    plain: [u8; 256],
    /// Those of a space, a tab and a spreadsheet's marks that the legend does not use.
    separators: Vec<char>,
    /// The legend gives the space a meaning, so indentation counts.
    pub spaced: bool,
}

impl Lexer {
    pub fn new(game: Arc<Game>) -> Self {
        let format = &game.format;
        let mut plain = [ODD; 256];
        for byte in b' '..=b'~' {
            if let Some((entry, 0)) = format.lookup(char::from(byte).encode_utf8(&mut [0; 4])) {
                plain[usize::from(byte)] = entry;
            }
        }
        let used = |c: char| {
            let mut patterns = format.legend.iter().map(|entry| entry.pattern.to_string());
            format.lookup(&c.to_string()).is_some() || patterns.any(|it| it.contains(c))
        };
        let separators: Vec<_> =
            [' ', '\t', ',', ';', '"'].into_iter().filter(|&c| !used(c)).collect();
        Self { spaced: !separators.contains(&' '), game, plain, separators }
    }

    pub fn format(&self) -> &Format {
        &self.game.format
    }

    pub fn param_name(&self, param: usize) -> &str {
        &self.game.params[param].name
    }

    /// Whether a board without any entity is bound to be bad.
    pub fn demands_entities(&self) -> bool {
        self.game.kinds.iter().any(|kind| kind.count.is_some())
    }

    /// A spreadsheet's empty cell is a space, where the legend has one.
    pub fn empty_cell(&self, token: &str) -> Option<Cell> {
        self.lookup(" ").filter(|_| token.is_empty())
    }

    pub fn is_separator(&self, c: char) -> bool {
        self.separators.contains(&c)
    }

    pub fn is_blank(&self, line: &str) -> bool {
        line.chars().all(|c| self.is_separator(c))
    }

    pub fn is_comment(&self, line: &str) -> bool {
        self.format().comments.iter().any(|mark| line.trim_start().starts_with(mark))
    }

    pub fn lookup(&self, token: &str) -> Option<Cell> {
        match *token.as_bytes() {
            [byte] if self.plain[usize::from(byte)] != ODD => {
                Some((self.plain[usize::from(byte)], 0))
            }
            _ => self.format().lookup(token),
        }
    }

    /// Looks a token up in the other letter case too, where only one reading is left.
    pub fn lookup_any_case(&self, token: &str) -> Option<Cell> {
        self.lookup(token).or_else(|| {
            let [lower, upper] =
                [token.to_lowercase(), token.to_uppercase()].map(|it| self.lookup(&it));
            lower.xor(upper)
        })
    }

    /// The fast way for the usual row: `cols` one-byte tokens, side by side or a space apart.
    #[inline]
    pub fn read_plain(&self, line: &str, cols: usize, entries: &mut Vec<u8>) -> bool {
        let (bytes, before) = (line.as_bytes(), entries.len());
        let entry = |byte: u8| self.plain[usize::from(byte)];
        if bytes.len() == cols && !self.format().words {
            entries.extend(bytes.iter().map(|&byte| entry(byte)));
        } else if bytes.len() + 1 == 2 * cols && !self.spaced {
            let pairs = bytes.chunks_exact(2);
            entries.extend(pairs.map(|pair| if pair[1] == b' ' { entry(pair[0]) } else { ODD }));
            entries.push(entry(bytes[bytes.len() - 1]));
        } else {
            return false;
        }
        let plain = entries[before..].iter().fold(true, |plain, &it| plain & (it != ODD));
        entries.truncate(if plain { before + cols } else { before });
        plain
    }

    /// The parts of `line` between separators.
    pub fn words<'a>(&self, line: &'a str) -> impl Iterator<Item = &'a str> {
        line.split(|c| self.is_separator(c)).filter(|word| !word.is_empty())
    }

    /// The tokens of a row, each a slice of it. A spreadsheet's empty cell is an empty token.
    pub fn tokens<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let divider =
            ['\t', ',', ';'].into_iter().find(|&c| self.is_separator(c) && line.contains(c));
        let Some(divider) = divider else { return self.undivided(line) };
        let line = line.trim_end_matches(|c| self.is_separator(c) && c != '"');
        let fields = line.split(divider).map(|field| self.undivided_or_empty(field));
        let mut tokens = fields.flatten().collect::<Vec<_>>();
        // Tabs also indent and align, unless an empty cell has a meaning.
        if divider == '\t' && !self.spaced {
            tokens.retain(|token| !token.is_empty());
        }
        tokens
    }

    fn undivided_or_empty<'a>(&self, field: &'a str) -> Vec<&'a str> {
        let tokens = self.undivided(field);
        if tokens.is_empty() { vec![&field[..0]] } else { tokens }
    }

    fn undivided<'a>(&self, text: &'a str) -> Vec<&'a str> {
        match self.format().words {
            true => self.words(text).collect(),
            false => self.words(text).flat_map(characters).collect(),
        }
    }
}

pub(super) fn characters(text: &str) -> impl Iterator<Item = &str> {
    text.char_indices().map(|(at, c)| &text[at..at + c.len_utf8()])
}
