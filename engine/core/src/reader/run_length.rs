//! Rows in which a number repeats the token, or the group in brackets, after it.

use std::ops::Range;

use super::tokens::characters;
use super::{Checked, Reader, Reading, Sheet};
use crate::error::Diagnostic;
use crate::game::{MAX_CELLS, RunLength, Sets};
use crate::wording::one_of;

const MAX_BRACKETS: usize = 64;

/// The measure of a stretch of runs, known without expanding them.
#[derive(Clone, Copy, Default)]
struct Extent {
    row_ends: usize,
    /// The cells before the first row end, after the last, and in the widest row.
    first: usize,
    last: usize,
    widest: usize,
}

impl Extent {
    const CELL: Self = Self { row_ends: 0, first: 1, last: 1, widest: 1 };
    const ROW_END: Self = Self { row_ends: 1, first: 0, last: 0, widest: 0 };

    fn then(self, next: Self) -> Self {
        let joined = self.last.saturating_add(next.first);
        Self {
            row_ends: self.row_ends.saturating_add(next.row_ends),
            first: if self.row_ends == 0 { joined } else { self.first },
            last: if next.row_ends == 0 { joined } else { next.last },
            widest: self.widest.max(next.widest).max(joined),
        }
    }

    fn times(self, times: usize) -> Self {
        let row_ends = self.row_ends.saturating_mul(times);
        let cells = self.first.saturating_mul(times);
        match row_ends {
            _ if times == 1 => self,
            0 => Self { row_ends, first: cells, last: cells, widest: cells },
            _ => Self { row_ends, ..self.then(self) },
        }
    }

    fn rows(self) -> usize {
        self.row_ends.saturating_add(usize::from(self.last > 0))
    }
}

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
            ended = line.contains(end)
                && (line.trim_start().starts_with(end) || !self.lexer.is_comment(line));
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
        let extent = self.expand(lines.clone(), None)?;
        let found = [extent.rows(), extent.widest];
        let [height, width] =
            [0, 1].map(|axis| size.map(|it| it[axis]).filter(|&it| it > 0).unwrap_or(found[axis]));
        let refuse = |message: &str| Err(self.at_line(Diagnostic::new(message), self.start));
        if height == 0 || width == 0 {
            return refuse("the board has no cells");
        }
        self.check_size(height, width, self.start)?;
        let mut text = String::new();
        self.expand(lines, Some(&mut text))?;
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

    /// Measures the runs. With `text`, also writes them out there, a row on each line.
    fn expand(&self, lines: Range<usize>, mut text: Option<&mut String>) -> Reading<Extent> {
        let mut extent = Extent::default();
        let Some(runs) = &self.lexer.format().run_length else { return Ok(extent) };
        // For each open bracket: what precedes it, where its text starts and how often it repeats.
        let mut groups: Vec<(Extent, usize, usize)> = Vec::new();
        let mut count = None::<usize>;
        let last = lines.end.saturating_sub(1);
        'lines: for index in lines {
            let line = self.lines.get(index);
            if self.lexer.is_comment(line)
                && !runs.end.is_some_and(|end| line.trim_start().starts_with(end))
            {
                continue;
            }
            for (token, c) in characters(line).zip(line.chars()) {
                let refuse = |message: String| Err(self.at(Diagnostic::new(message), index, token));
                let mut start = text.as_ref().map_or(0, |text| text.len());
                let mut times = count.unwrap_or(1);
                let (part, written) = match (self.lexer.lookup(token), c.to_digit(10)) {
                    (Some(_), _) => (Extent::CELL, token),
                    (_, Some(0)) if count.is_none() => return Err(self.unknown_token(index, token)),
                    (_, Some(digit)) => {
                        let tens = count.unwrap_or(0).saturating_mul(10);
                        count = Some(tens.saturating_add(digit as usize));
                        continue;
                    }
                    _ if c == runs.row_end => (Extent::ROW_END, "\n"),
                    _ if Some(c) == runs.end => break 'lines,
                    _ if c == ' ' || c == '\t' && !self.lexer.spaced => continue,
                    _ if c == '(' && groups.len() == MAX_BRACKETS => {
                        return refuse(format!("brackets nest more than {MAX_BRACKETS} deep"));
                    }
                    _ if c == '(' => {
                        groups.push((std::mem::take(&mut extent), start, times));
                        count = None;
                        continue;
                    }
                    _ if c == ')' && count.is_none() && !groups.is_empty() => {
                        let group = extent;
                        (extent, start, times) = groups.pop().unwrap_or_default();
                        (group, "")
                    }
                    _ => return Err(self.unknown_token(index, token)),
                };
                extent = extent.then(part.times(times));
                count = None;
                if extent.rows().saturating_mul(extent.widest.max(1)) > MAX_CELLS {
                    return Err(self.at(super::too_large(), index, token));
                }
                if let Some(text) = &mut text {
                    text.push_str(written);
                    let end = start + (text.len() - start) * times;
                    while text.len() < end {
                        text.extend_from_within(start..text.len().min(start + end - text.len()));
                    }
                }
            }
            if runs.end.is_none() && extent.last > 0 {
                extent = extent.then(Extent::ROW_END);
                text.iter_mut().for_each(|text| text.push('\n'));
            }
        }
        match count.is_none() && groups.is_empty() {
            true => Ok(extent),
            false => {
                Err(self.at_line(Diagnostic::new("a count or a bracket is left unfinished"), last))
            }
        }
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
