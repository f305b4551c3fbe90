//! Rows in which a number repeats the token, or the group in brackets, after it.

use std::ops::Range;

use super::tokens::characters;
use super::{Checked, Reader, Reading, Sheet};
use crate::error::Diagnostic;
use crate::game::{MAX_CELLS, RunLength, Sets};
use crate::text::{Misfit, Runs};
use crate::wording::one_of;

/// Room for the largest board, in characters of any size, with its row ends.
const MAX_BYTES: usize = 5 * MAX_CELLS;

impl Reader<'_> {
    /// Whether a board that runs to an end mark starts here, with or without its `key = value` line.
    pub(super) fn starts_run_length(&self, line: &str) -> bool {
        let Some(runs) = self.lexer.format().run_length.as_ref().filter(|it| it.end.is_some())
        else {
            return false;
        };
        let coded = |token| self.lexer.is_run_mark(token) || self.lexer.lookup(token).is_some();
        is_settings(runs, line)
            || self.lexer.has_runs(line)
                && !self.lexer.is_list_number(line)
                && characters(line.trim()).all(coded)
    }

    /// A comment that starts with a key of `accept` gives that setting. After a value that the
    /// rules do not take, the rest of the file means something else.
    pub(super) fn check_comment(&mut self, index: usize) -> Checked {
        let Some(runs) = &self.lexer.format().run_length else { return Ok(()) };
        let (key, value) = self.lines.get(index).trim_start().split_once(' ').unwrap_or_default();
        let Some((_, values)) = runs.accept.iter().find(|(known, _)| known == key) else {
            return Ok(());
        };
        self.check_setting(index, key, value.trim(), values).inspect_err(|_| self.next = super::END)
    }

    fn check_setting(&self, index: usize, key: &str, value: &str, values: &[String]) -> Checked {
        let message = match values {
            _ if values.iter().any(|accepted| accepted.eq_ignore_ascii_case(value)) => {
                return Ok(());
            }
            [] => format!("these rules do not read files of the kind `{key} {value}`"),
            _ => format!("`{key}` is `{value}`, but these rules take {}", one_of(values)),
        };
        Err(self.at(Diagnostic::new(message), index, value))
    }

    pub(super) fn read_run_length(&mut self) -> Reading {
        let runs = self.lexer.format().run_length.as_ref();
        let end = runs.and_then(|runs| runs.end).unwrap_or('\n');
        let settings = runs.is_some_and(|runs| is_settings(runs, self.lines.get(self.start)));
        let first = self.start + usize::from(settings);
        self.next = first;
        let mut ended = false;
        while !ended && self.lines.load(self.next) {
            let line = self.lines.get(self.next);
            ended = line.contains(end) && !self.is_comment_among_runs(line);
            self.next += 1;
        }
        let last = self.next;
        if self.lexer.format().whole_file {
            self.skip_notes()?;
        }
        let size = settings.then(|| self.read_settings()).transpose()?;
        let sheet = self.decode_runs(first..last, size)?;
        let message = format!("the rows never end: `{end}` is missing");
        if ended { Ok(sheet) } else { Err(self.at_line(Diagnostic::new(message), last - 1)) }
    }

    /// What follows the end mark is a note, unless it is more of a board.
    fn skip_notes(&mut self) -> Checked {
        let first = std::mem::replace(&mut self.next, super::END);
        let mut index = first;
        while self.lines.load(index) {
            let (line, runs) = (self.lines.get(index), self.lexer.format().run_length.as_ref());
            let goes_on = index == first && !line.is_empty() && self.lexer.is_plain(line);
            let is_header = runs.is_some_and(|runs| is_settings(runs, line) && line.contains(','));
            if goes_on || is_header && self.lines.load(index + 1) && self.is_coded(index + 1) {
                return Err(self.second_board(index));
            }
            index += 1;
        }
        Ok(())
    }

    fn is_coded(&self, index: usize) -> bool {
        self.starts_run_length(self.lines.get(index))
    }

    /// The rows and columns that the `key = value` line gives, 0 where it does not.
    fn read_settings(&self) -> Reading<[usize; 2]> {
        let mut size = [0; 2];
        let Some(runs) = &self.lexer.format().run_length else { return Ok(size) };
        for setting in self.lines.get(self.start).split(',') {
            let (key, value) =
                setting.split_once('=').unwrap_or((setting, &setting[setting.len()..]));
            let (key, value) = (key.trim(), value.trim());
            let refuse =
                |message: String, part| Err(self.at(Diagnostic::new(message), self.start, part));
            if let Some((_, sets)) =
                runs.sizes.iter().find(|(known, _)| known.eq_ignore_ascii_case(key))
            {
                let Ok(number) = value.parse() else {
                    return refuse(format!("`{value}` is no size"), value);
                };
                size[usize::from(*sets == Sets::Cols)] = number;
            } else if let Some((_, values)) =
                runs.accept.iter().find(|(known, _)| known.eq_ignore_ascii_case(key))
            {
                self.check_setting(self.start, key, value, values)?;
            } else if !key.is_empty() {
                return refuse(format!("`{key}` is not a setting of these rules"), key);
            }
        }
        self.check_size(size[0].max(1), size[1].max(1), self.start).map(|()| size)
    }

    /// Expands `lines`, for a board of the given size where it is known.
    pub(super) fn decode_runs(&mut self, lines: Range<usize>, size: Option<[usize; 2]>) -> Reading {
        self.row_lines.clear();
        let text = self.expand(lines)?;
        let found =
            [text.lines().count(), text.lines().map(|row| row.chars().count()).max().unwrap_or(0)];
        let [height, width] =
            [0, 1].map(|axis| size.map(|it| it[axis]).filter(|&it| it > 0).unwrap_or(found[axis]));
        let refuse = |message: &str| Err(self.at_line(Diagnostic::new(message), self.start));
        if height == 0 || width == 0 {
            return refuse("the board has no cells");
        }
        self.check_size(height, width, self.start)?;
        let mut rows = text.split('\n');
        if rows.clone().skip(height).any(|row| !row.is_empty()) || found[1] > width {
            let needed = format!("{} by {} cells", found[0], found[1]);
            return refuse(&format!("the rows need {needed}, more than the size given"));
        }
        let mut sheet = Sheet { rows: height, cols: width, ..Sheet::default() };
        for row in 1..=height {
            let cells =
                characters(rows.next().unwrap_or("")).filter_map(|it| self.lexer.lookup(it));
            cells.for_each(|cell| sheet.push(cell));
            match self.lexer.format().fill {
                Some(fill) => sheet.entries.resize(row * width, fill),
                None if sheet.entries.len() < row * width => {
                    return refuse("the rows differ in length");
                }
                None => {}
            }
        }
        Ok(sheet)
    }

    /// The rows that `lines` spell, one on each line.
    fn expand(&self, lines: Range<usize>) -> Reading<String> {
        let mut runs = Runs::new(MAX_BYTES);
        let Some(RunLength { row_end, end, .. }) = self.lexer.format().run_length else {
            return Ok(runs.text);
        };
        let last = lines.end.saturating_sub(1);
        for index in lines.filter(|&index| !self.is_comment_among_runs(self.lines.get(index))) {
            let line = self.lines.get(index);
            for (token, c) in
                characters(line).zip(line.chars()).take_while(|&(_, c)| Some(c) != end)
            {
                let pushed = match c {
                    _ if self.lexer.lookup(token).is_some() => runs.push(c),
                    _ if c == row_end => runs.push('\n'),
                    _ if c == ' ' || c == '\t' && !self.lexer.spaced => Ok(()),
                    _ => runs.push_mark(c),
                };
                pushed.map_err(|misfit| match misfit {
                    Misfit::Stray => self.unknown_token(index, token),
                    Misfit::TooDeep => self.at(Diagnostic::new(Misfit::too_deep()), index, token),
                    Misfit::TooLong => self.at(super::too_large(), index, token),
                })?;
            }
            if end.is_none() && !runs.text.is_empty() && !runs.text.ends_with('\n') {
                runs.text.push('\n');
            }
        }
        let unfinished = Diagnostic::new("a count or a bracket is left unfinished");
        if runs.is_finished() { Ok(runs.text) } else { Err(self.at_line(unfinished, last)) }
    }

    /// The end mark may mark comments too, but at the start of a line it ends the runs.
    fn is_comment_among_runs(&self, line: &str) -> bool {
        let end = self.lexer.format().run_length.as_ref().and_then(|runs| runs.end);
        self.lexer.is_comment(line) && !end.is_some_and(|end| line.trim_start().starts_with(end))
    }
}

/// Something else may stand before the first key, which is then a mistake and not a title.
fn is_settings(runs: &RunLength, line: &str) -> bool {
    let mut keys =
        runs.sizes.iter().map(|(key, _)| key).chain(runs.accept.iter().map(|(key, _)| key));
    let Some((before, after)) = line.split_once('=') else { return false };
    let last = before.trim_end().rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or("");
    let key = if after.contains('=') { last } else { before.trim() };
    keys.any(|known| known.eq_ignore_ascii_case(key))
}
