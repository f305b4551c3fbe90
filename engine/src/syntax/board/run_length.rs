//! Rows in which a number repeats the token, or the group in brackets, after it.

use std::ops::Range;

use super::tokens::{Cell, characters};
use super::{Reader, Reading, Sheet};
use crate::error::{Diagnostic, one_of};
use crate::game::{MAX_CELLS, RunLength, Sets};

impl Reader<'_> {
    /// Whether `token` belongs to the notation, and not to the legend.
    pub(super) fn is_run_mark(&self, token: &str) -> bool {
        let Some(runs) = &self.lexer.format().run_length else { return false };
        let mark = |c: char| {
            c.is_ascii_digit()
                || "()".contains(c)
                || [Some(runs.row_end), runs.end].contains(&Some(c))
        };
        token.chars().all(mark) && self.lexer.lookup(token).is_none()
    }

    /// A count at the end of a line repeats nothing: that is a title such as `#3`.
    pub(super) fn has_runs(&self, line: &str) -> bool {
        self.lexer.format().run_length.is_some()
            && !line.ends_with(|c: char| c.is_ascii_digit())
            && characters(line).any(|token| self.is_run_mark(token))
    }

    /// Whether a board that runs to an end mark starts here, with or without its `key = value` line.
    pub(super) fn starts_run_length(&self, line: &str) -> bool {
        let Some(runs) = self.lexer.format().run_length.as_ref().filter(|it| it.end.is_some())
        else {
            return false;
        };
        let coded = |token| self.is_run_mark(token) || self.lexer.lookup(token).is_some();
        is_settings(runs, line) || self.has_runs(line) && characters(line.trim()).all(coded)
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
            // What follows the end mark is a note.
            self.next = usize::MAX / 2;
        }
        let size = settings.then(|| self.read_settings()).transpose()?;
        let sheet = self.decode_runs(first..last, size)?;
        let message = format!("the rows never end: `{end}` is missing");
        if ended { Ok(sheet) } else { Err(self.at_line(Diagnostic::new(message), last - 1)) }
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
            if let Some((_, sets)) = runs.sizes.iter().find(|it| it.0.eq_ignore_ascii_case(key)) {
                let Ok(number) = value.parse() else {
                    return refuse(format!("`{value}` is no size"), value);
                };
                size[usize::from(*sets == Sets::Cols)] = number;
            } else if let Some((_, values)) =
                runs.accept.iter().find(|it| it.0.eq_ignore_ascii_case(key))
            {
                if !values.iter().any(|accepted| accepted.eq_ignore_ascii_case(value)) {
                    return refuse(
                        format!("`{key}` is `{value}`, but these rules take {}", one_of(values)),
                        value,
                    );
                }
            } else if !key.is_empty() {
                return refuse(format!("`{key}` is not a setting of these rules"), key);
            }
        }
        self.check_size(size[0].max(1), size[1].max(1), self.start).map(|()| size)
    }

    /// Expands `lines`, for a board of the given size where it is known.
    pub(super) fn decode_runs(&mut self, lines: Range<usize>, size: Option<[usize; 2]>) -> Reading {
        self.row_lines.clear();
        let cells = self.expand(lines)?;
        let rows: Vec<_> =
            cells.strip_suffix(&[None]).unwrap_or(&cells).split(Option::is_none).collect();
        let found = [rows.len(), rows.iter().map(|row| row.len()).max().unwrap_or(0)];
        let [height, width] =
            [0, 1].map(|axis| size.map(|it| it[axis]).filter(|&it| it > 0).unwrap_or(found[axis]));
        let refuse = |message: &str| Err(self.at_line(Diagnostic::new(message), self.start));
        if rows.iter().skip(height).any(|row| !row.is_empty()) || found[1] > width {
            return refuse(&format!(
                "the rows need {} by {} cells, more than the size given",
                found[0], found[1]
            ));
        }
        self.check_size(height, width, self.start)?;
        let mut sheet = Sheet { rows: height, cols: width, ..Sheet::default() };
        for row in 0..height {
            rows.get(row)
                .into_iter()
                .copied()
                .flatten()
                .flatten()
                .for_each(|&cell| sheet.push(cell));
            match self.lexer.format().fill {
                _ if width == 0 => return refuse("the board has no cells"),
                Some(fill) => sheet.entries.resize((row + 1) * width, fill),
                None if sheet.entries.len() < (row + 1) * width => {
                    return refuse("the rows differ in length");
                }
                None => {}
            }
        }
        Ok(sheet)
    }

    /// The cells in order, with `None` for the end of a row.
    fn expand(&self, lines: Range<usize>) -> Reading<Vec<Option<Cell>>> {
        let mut cells = Vec::new();
        let Some(runs) = &self.lexer.format().run_length else { return Ok(cells) };
        // For each open bracket, where its group starts and how often it repeats.
        let mut groups: Vec<(usize, usize)> = Vec::new();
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
                let (mut start, mut times) = (cells.len(), count.unwrap_or(1));
                match (self.lexer.lookup(token), c.to_digit(10)) {
                    (Some(cell), _) => cells.push(Some(cell)),
                    (_, Some(digit)) => {
                        count = Some(
                            count.unwrap_or(0).saturating_mul(10).saturating_add(digit as usize),
                        );
                        continue;
                    }
                    _ if c == ' ' => continue,
                    _ if c == runs.row_end => cells.push(None),
                    _ if Some(c) == runs.end => break 'lines,
                    _ if c == '(' => groups.push((start, std::mem::replace(&mut times, 1))),
                    _ if c == ')' && count.is_none() && !groups.is_empty() => {
                        (start, times) = groups.pop().unwrap_or_default()
                    }
                    _ => return Err(self.unknown_token(index, token)),
                }
                count = None;
                let end = (cells.len() - start).saturating_mul(times).saturating_add(start);
                if end > 2 * MAX_CELLS {
                    return Err(self.at(super::too_large(), index, token));
                }
                cells.truncate(end);
                while cells.len() < end {
                    cells.extend_from_within(start..cells.len().min(start + end - cells.len()));
                }
            }
            if runs.end.is_none() && cells.last() != Some(&None) {
                cells.push(None);
            }
        }
        match count.is_none() && groups.is_empty() {
            true => Ok(cells),
            false => {
                Err(self.at_line(Diagnostic::new("a count or a bracket is left unfinished"), last))
            }
        }
    }
}

fn is_settings(runs: &RunLength, line: &str) -> bool {
    let mut keys = runs.sizes.iter().map(|it| &it.0).chain(runs.accept.iter().map(|it| &it.0));
    line.split_once('=')
        .is_some_and(|(key, _)| keys.any(|known| known.eq_ignore_ascii_case(key.trim())))
}
