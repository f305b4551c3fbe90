//! Boards without a header.

use super::tokens::characters;
use super::{Reader, Reading, Sheet};
use crate::error::{Diagnostic, one_of, plural};

impl Reader<'_> {
    pub(super) fn read_bare(&mut self) -> Option<Reading> {
        loop {
            self.start = self.next;
            self.lines.release_before(self.title.unwrap_or(self.start));
            if !self.lines.load(self.start) {
                return None;
            }
            let line = self.lines.get(self.start);
            let sheet = if self.lexer.is_blank(line) || self.lexer.is_fence(line) {
                None
            } else if !self.lexer.is_comment(line) && self.starts_run_length(line) {
                Some(self.read_run_length())
            } else if let Some(width) = self.row_width(self.start, None) {
                Some(self.read_block(width))
            } else {
                self.title = Some(self.start);
                None
            };
            match sheet {
                Some(Ok(sheet)) if self.is_ornament(&sheet) => self.row_lines.clear(),
                Some(sheet) => return Some(sheet),
                None => self.next += 1,
            }
        }
    }

    fn is_ornament(&self, sheet: &Sheet) -> bool {
        let empty = |&entry: &u8| self.lexer.format().legend[usize::from(entry)].things.is_empty();
        self.lexer.demands_entities() && sheet.entries.iter().all(empty)
    }

    fn read_block(&mut self, first_width: usize) -> Reading {
        self.gather_rows(first_width)?;
        if self.rows_have_runs() {
            return match self.lexer.format().run_length.as_ref().and_then(|runs| runs.end) {
                Some(_) => self.read_run_length(),
                None => self.decode_runs(self.start..self.next, None),
            };
        }
        let mut sheet = self.read_words_or_rows()?;
        let lengths = &self.lexer.format().one_line;
        if sheet.rows == 1 && lengths.contains(&sheet.cols) {
            self.row_lines.clear();
            (sheet.rows, sheet.cols) = (sheet.cols.isqrt(), sheet.cols.isqrt());
        } else if sheet.rows == 1 && lengths.iter().any(|it| it.abs_diff(sheet.cols) < it.isqrt()) {
            let lengths: Vec<_> = lengths.iter().map(usize::to_string).collect();
            let message =
                format!("a board on one line has {} cells, not {}", one_of(&lengths), sheet.cols);
            return Err(self.at_line(Diagnostic::new(message), self.start));
        }
        Ok(sheet)
    }

    /// Finds the lines of the board that starts here, and moves past them.
    fn gather_rows(&mut self, first_width: usize) -> Reading<()> {
        let whole_file = self.lexer.format().whole_file;
        let (mut width, mut widest, mut size) = (first_width, 0, Ok(()));
        while self.lines.load(self.next) {
            let (index, first) = (self.next, self.next == self.start);
            let row = if first { Some(width) } else { self.row_width(index, Some(width)) };
            let alone = |width| self.lexer.format().one_line.contains(&width);
            if !whole_file && !first && row.is_none_or(|row| alone(row) || alone(first_width)) {
                break;
            }
            self.next += 1;
            if let Some(row) = row {
                (width, widest) = (row, widest.max(row));
                size = size.and_then(|()| self.check_size(self.row_lines.len() + 1, widest, index));
            }
            if size.is_ok() && !self.lexer.is_comment(self.lines.get(index)) {
                self.row_lines.push(index);
            }
        }
        while self.row_lines.pop_if(|&mut last| self.lexer.is_blank(self.lines.get(last))).is_some()
        {
        }
        size
    }

    fn rows(&self) -> impl Iterator<Item = (usize, &str)> {
        self.row_lines.iter().map(|&index| (index, self.lines.get(index)))
    }

    /// Lone words of equal length may be rows that are run together, or a column.
    fn read_words_or_rows(&self) -> Reading {
        let lexer = &self.lexer;
        let length = lexer.words(self.lines.get(self.start)).next().map_or(0, str::len);
        let lone = |(_, line)| lexer.words(line).map(str::len).eq([length]);
        if !lexer.format().words || length == 1 || !self.rows().all(lone) {
            return self.read_rows(false);
        }
        match (self.read_rows(false), self.read_rows(true)) {
            (Ok(column), Ok(joined)) => Ok(Sheet { otherwise: Some(Box::new(joined)), ..column }),
            (column, joined) => column.or(joined),
        }
    }

    fn read_rows(&self, joined: bool) -> Reading {
        let (lexer, margin) = (&self.lexer, self.margin()?);
        let tokens = |line| {
            let split = joined.then(|| lexer.words(line).flat_map(characters));
            let whole = (!joined).then(|| lexer.tokens(line).skip(margin));
            split.into_iter().flatten().chain(whole.into_iter().flatten())
        };
        let width = |line| if lexer.is_plain(line) { line.len() } else { tokens(line).count() };
        let widths: Vec<_> = self.rows().map(|(_, line)| width(line)).collect();
        let fill = lexer.format().fill;
        let cols = match fill {
            Some(_) => widths.iter().copied().max().unwrap_or(0),
            None => commonest(&widths),
        };
        self.check_size(widths.len(), cols, self.start)?;
        let mut sheet = Sheet { rows: widths.len(), cols, ..Sheet::default() };
        for ((index, line), width) in self.rows().zip(widths) {
            if width > 0 && !lexer.read_plain(line, width, &mut sheet.entries) {
                for token in tokens(line) {
                    let cell = lexer.lookup(token).or_else(|| lexer.empty_cell(token));
                    sheet.push(cell.ok_or_else(|| self.unknown_token(index, token))?);
                }
            }
            if let Some(fill) = fill {
                sheet.entries.resize(sheet.entries.len() + cols - width, fill);
            } else if width != cols {
                let message =
                    format!("this row has {}, but the others have {cols}", plural(width, "cell"));
                return Err(self.at_line(Diagnostic::new(message), index));
            }
        }
        self.refuse_gaps().map(|()| sheet)
    }

    /// How many empty tokens before every row are no cells: indentation, or unused columns.
    fn margin(&self) -> Reading<usize> {
        let filled = || self.rows().filter(|(_, line)| !self.lexer.is_blank(line));
        let margin = || filled().map(|(_, line)| self.lexer.margin(line)).min().unwrap_or(0);
        if self.lexer.empty_cell("").is_none() {
            return Ok(margin());
        }
        // A spreadsheet has one cell between two tabs.
        let aligned = |line: &str| {
            line.contains('\t')
                && line.split('\t').any(|field| self.lexer.tokens(field).nth(1).is_some())
        };
        let Some((index, line)) = filled().find(|(_, line)| aligned(line)) else { return Ok(0) };
        let tabs = |line: &str| line.len() - line.trim_start_matches('\t').len();
        let inner = filled().find(|(_, line)| line.trim_start_matches('\t').contains('\t'));
        if inner.is_none() && filled().all(|(_, other)| tabs(other) == tabs(line)) {
            return Ok(tabs(line));
        }
        let (index, line) = inner.unwrap_or((index, line));
        let mistake = Diagnostic::new("this tab could be any number of cells wide");
        let tab = line.matches('\t').next().unwrap_or(line);
        Err(self.at(mistake.help("replace it with spaces"), index, tab))
    }

    /// Where rows may be short, spaces that stand for cells would shift the rest of a row unseen.
    fn refuse_gaps(&self) -> Reading<()> {
        let (lexer, format) = (&self.lexer, self.lexer.format());
        let typed = || self.rows().filter(|(_, line)| lexer.divider(line).is_none());
        if format.fill.is_none() || format.words || lexer.spaced {
            return Ok(());
        }
        let Some((spaced, _)) = self.rows().find(|(_, line)| line.contains(' ')) else {
            return Ok(());
        };
        let mut columns = Vec::new();
        for (index, line) in typed() {
            let cells = characters(line).enumerate().filter(|(_, it)| !lexer.is_blank(it));
            for (col, (column, token)) in cells.enumerate() {
                columns.extend((col == columns.len()).then_some(column));
                if columns[col] != column {
                    let mistake = Diagnostic::new("this cell is out of line with those above it");
                    let help = format!(
                        "a space, as on line {}, is not a cell: {}",
                        self.origin.lines_before + spaced + 1,
                        self.tokens_help()
                    );
                    return Err(self.at(mistake.help(help), index, token));
                }
            }
        }
        Ok(())
    }

    /// Whether the rows are in run lengths. A digit among rows that are spelt out is a typo.
    fn rows_have_runs(&self) -> bool {
        let Some(runs) = &self.lexer.format().run_length else { return false };
        let lines = || self.rows().map(|(_, line)| line.trim_start());
        let coded: Vec<_> = lines().filter(|line| self.has_runs(line)).take(2).collect();
        let spelt_out = |line: &str| {
            line.as_bytes().chunk_by(|a, b| a == b).any(|run| run.len() > 3 && run[0] != b' ')
        };
        match coded[..] {
            [] => false,
            _ if lines().any(|line| self.has_row_marks(line)) => true,
            _ if runs.end.is_some() => false,
            [line] if line.trim_start_matches(|c: char| c.is_ascii_digit()).len() > 1 => {
                !lines().any(spelt_out)
            }
            _ => true,
        }
    }
}

/// The most frequent width, the greatest of those that tie.
fn commonest(widths: &[usize]) -> usize {
    let mut sorted = widths.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}
