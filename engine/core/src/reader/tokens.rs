//! Divides a line into tokens, and finds them in the legend.

use std::sync::Arc;

use crate::game::{Format, Game, Token};

/// Marks a byte that is no token by itself in [`Lexer::plain`]. No legend has so many entries.
const NOT_PLAIN: u8 = u8::MAX;

pub struct Lexer {
    pub game: Arc<Game>,
    /// The entry of each one-byte token that does not need `it`.
    plain: [u8; 256],
    /// The characters that divide tokens, as a bit for each character code. They are the space,
    /// the tab and a spreadsheet's marks, except for any that the legend uses.
    separators: u64,
    /// The legend gives the space a meaning, so indentation counts.
    pub spaced: bool,
}

impl Lexer {
    pub fn new(game: Arc<Game>) -> Self {
        let format = &game.format;
        let mut plain = [NOT_PLAIN; 256];
        for byte in b' '..=b'~' {
            let token = char::from(byte).to_string();
            if let (Some((entry, 0)), None) = (format.lookup(&token), format.alias(token.trim())) {
                plain[usize::from(byte)] = entry;
            }
        }
        let used = |c: char| {
            let mut patterns = format.legend.iter().map(|entry| entry.pattern.to_string());
            format.lookup(&c.to_string()).is_some() || patterns.any(|it| it.contains(c))
        };
        let separators = [' ', '\t', ',', ';', '"'].into_iter().filter(|&c| !used(c));
        let separators = separators.fold(0, |bits, c| bits | 1 << u32::from(c));
        Self { spaced: used(' '), game, plain, separators }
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

    /// A spreadsheet's empty cell is a space where the legend has one, or else what fills short rows.
    pub fn empty_cell(&self, token: &str) -> Option<Token> {
        let filler = || self.lookup(" ").or(self.format().fill);
        token.is_empty().then(filler).flatten()
    }

    pub fn is_separator(&self, c: char) -> bool {
        self.separators.unbounded_shr(c.into()) & 1 == 1
    }

    pub fn is_blank(&self, line: &str) -> bool {
        line.chars().all(|c| self.is_separator(c))
    }

    pub fn is_comment(&self, line: &str) -> bool {
        let is_marked = |mark: &String| line.trim_start().starts_with(mark);
        // A spreadsheet puts no space after a semicolon.
        let is_remark =
            line.starts_with("; ") && self.is_separator(';') && !line[1..].contains(';');
        is_remark
            || self.is_fence(line)
            || after_mark(&self.format().titles, line).is_some()
            || self.format().comments.iter().any(is_marked) && !self.is_spreadsheet_row(line)
    }

    /// Whether `line` is a spreadsheet's row, which may start with a divider that also marks comments.
    fn is_spreadsheet_row(&self, line: &str) -> bool {
        let is_cell = |token: &str| token.is_empty() || self.lookup(token).is_some();
        self.divider(line).is_some_and(|c| line.starts_with(c) && line.matches(c).count() > 1)
            && self.has_lone_fields(line)
            && self.tokens(line).all(is_cell)
    }

    /// Whether no field of `line`, between dividers, has several tokens.
    pub fn has_lone_fields(&self, line: &str) -> bool {
        let divider = self.divider(line);
        line.split(|c| Some(c) == divider).all(|field| self.tokens(field.trim()).nth(1).is_none())
    }

    /// Whether `line` is blank or a fence, and so can only stand between other things.
    #[inline]
    pub fn is_gap(&self, line: &str) -> bool {
        self.is_blank(line) || self.is_fence(line)
    }

    /// Whether `line` is a fence: Markdown's line above and below a block of code.
    #[inline]
    fn is_fence(&self, line: &str) -> bool {
        let is_language = |it: &str| it.chars().all(|c| c.is_ascii_lowercase() || c == '`');
        line.trim_ascii_start().strip_prefix("```").is_some_and(|rest| is_language(rest.trim()))
            && self.plain[usize::from(b'`')] == NOT_PLAIN
    }

    pub fn lookup(&self, token: &str) -> Option<Token> {
        match *token.as_bytes() {
            [byte] if self.plain[byte as usize] != NOT_PLAIN => {
                Some((self.plain[byte as usize], 0))
            }
            _ => self.format().lookup(token),
        }
    }

    /// Looks a token up in the other letter case too, where only one reading is left.
    pub fn lookup_any_case(&self, token: &str) -> Option<Token> {
        self.lookup(token).or_else(|| {
            let [lower, upper] =
                [token.to_lowercase(), token.to_uppercase()].map(|it| self.lookup(&it));
            lower.xor(upper)
        })
    }

    /// Whether `token` is a cell in the other letter case, or is often typed for one.
    pub fn resembles_cell(&self, token: &str) -> bool {
        let look_alikes: &[_] = match token {
            "O" | "o" => &["0"],
            "0" => &["O", "o"],
            "l" | "I" => &["1"],
            "…" | "·" => &["."],
            "–" | "—" => &["-"],
            _ => &[],
        };
        let is_cell = |it: &str| self.lookup(it).is_some() && self.format().alias(it).is_none();
        look_alikes
            .iter()
            .copied()
            .chain([&*token.to_lowercase(), &*token.to_uppercase()])
            .any(is_cell)
    }

    /// Whether every byte of `line` is a cell.
    pub fn is_plain(&self, line: &str) -> bool {
        !self.format().words && line.bytes().all(|byte| self.plain[usize::from(byte)] != NOT_PLAIN)
    }

    /// The fast path for usual rows: `cols` one-byte tokens, side by side or a space apart.
    #[inline]
    pub fn read_plain<'a>(
        &self,
        lines: impl IntoIterator<Item = &'a str>,
        cols: usize,
        entries: &mut Vec<u8>,
    ) -> bool {
        let (before, entry) = (entries.len(), |byte: u8| self.plain[usize::from(byte)]);
        let fits = lines.into_iter().map(str::as_bytes).all(|bytes| {
            if bytes.len() == cols && !self.format().words {
                entries.extend(bytes.iter().map(|&byte| entry(byte)));
            } else if bytes.len() + 1 == 2 * cols && !self.spaced {
                let pairs = bytes.chunks_exact(2);
                entries.extend(
                    pairs.map(|pair| if pair[1] == b' ' { entry(pair[0]) } else { NOT_PLAIN }),
                );
                entries.push(entry(bytes[bytes.len() - 1]));
            } else {
                return false;
            }
            true
        });
        let plain =
            fits && entries[before..].iter().fold(true, |plain, &it| plain & (it != NOT_PLAIN));
        entries.truncate(if plain { entries.len() } else { before });
        plain
    }

    /// The parts of `line` between separators.
    pub fn words<'a>(&self, line: &'a str) -> impl Iterator<Item = &'a str> {
        line.split(|c| self.is_separator(c)).filter(|word| !word.is_empty())
    }

    /// The mark between the fields of a spreadsheet's row.
    pub fn divider(&self, line: &str) -> Option<char> {
        ['\t', ',', ';'].into_iter().find(|&c| self.is_separator(c) && line.contains(c))
    }

    /// The tokens of a row, each a slice of it. A spreadsheet's empty cell is an empty token.
    pub fn tokens<'a>(&self, line: &'a str) -> impl Iterator<Item = &'a str> {
        let (divider, words) = (self.divider(line), self.format().words);
        // Tabs also indent and align, unless an empty cell has a meaning.
        let keeps_empty = divider.is_some_and(|c| c != '\t' || self.empty_cell("").is_some());
        let line = line.trim_end_matches(|c| self.is_separator(c) && c != '"');
        line.split(move |c| Some(c) == divider).flat_map(move |field| {
            // In `a, b` the space is no cell.
            let padded = divider.is_some_and(|c| c != '\t') && field.trim().len() < 2;
            let field = if padded { field.trim() } else { field };
            let empty = (keeps_empty && self.is_blank(field)).then(|| &field[..0]);
            let tokens = self.words(field).flat_map(move |it| it.split_inclusive(move |_| !words));
            empty.into_iter().chain(tokens)
        })
    }

    /// Whether `token` belongs to the notation of run lengths, and not to the legend.
    pub fn is_run_mark(&self, token: &str) -> bool {
        let Some(runs) = &self.format().run_length else { return false };
        let mark = |c: char| {
            c.is_ascii_digit()
                || "()".contains(c)
                || [Some(runs.row_end), runs.end].contains(&Some(c))
        };
        token.chars().all(mark) && self.lookup(token).is_none()
    }

    /// Whether `line` has run lengths. A line that ends in a count is a title, such as `#3`.
    pub fn has_runs(&self, line: &str) -> bool {
        self.format().run_length.is_some()
            && !line.ends_with(|c: char| c.is_ascii_digit())
            && !self.is_plain(line)
            && characters(line).any(|token| self.is_run_mark(token))
    }

    /// Whether `line` has the mark that ends a row, or the one that ends the board.
    pub fn has_row_marks(&self, line: &str) -> bool {
        let runs = self.format().run_length.as_ref();
        runs.is_some_and(|runs| line.contains([runs.row_end, runs.end.unwrap_or(runs.row_end)]))
    }

    /// `12.` is a level's number, and not twelve of something.
    pub fn is_list_number(&self, line: &str) -> bool {
        let number = line.trim().strip_suffix('.').is_some_and(|it| it.parse::<u32>().is_ok());
        number && self.format().run_length.is_some()
    }

    /// How many empty cells a row starts with.
    pub fn margin(&self, line: &str) -> usize {
        self.tokens(line).take_while(|token| token.is_empty()).count()
    }
}

pub fn characters(text: &str) -> impl Iterator<Item = &str> {
    text.char_indices().map(|(at, c)| &text[at..at + c.len_utf8()])
}

/// The rest of `line`, if it begins with one of `marks` in either letter case, and not with a longer word.
pub fn after_mark<'a>(marks: &[String], line: &'a str) -> Option<&'a str> {
    marks.iter().find_map(|mark| {
        let (start, rest) = line.trim_start().split_at_checked(mark.len())?;
        let runs_on =
            mark.ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric);
        (start.eq_ignore_ascii_case(mark) && !runs_on).then_some(rest.trim_start())
    })
}
