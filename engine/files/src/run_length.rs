//! Rows in which a number repeats the token, or the group in brackets, after it.

use std::ops::Range;

use crate::finder::{END, Finder};
use crate::runs::{Misfit, Runs};
use gridwright_core::Diagnostic;
use gridwright_core::game::{MAX_CELLS, RunLength, Sets};
use gridwright_core::reader::{Checked, Reading, Sheet, Side, characters, too_large};
use gridwright_core::wording::one_of;

/// Room for the largest board, in characters of any size, with its row ends.
const MAX_BYTES: usize = 5 * MAX_CELLS;

/// The plane or the torus that a pattern lies on.
#[derive(Clone, Copy)]
struct Bounds {
    wraps: bool,
    rows: usize,
    cols: usize,
}

impl Bounds {
    /// Reads `P30,20` or `T30,20`, the width first. One number makes a square.
    fn read(text: &str) -> Option<Self> {
        let sizes = text.strip_prefix(['P', 'p', 'T', 't'])?;
        let (cols, rows) = sizes.split_once(',').unwrap_or((sizes, sizes));
        let size = |text: &str| text.trim().parse().ok().filter(|&size| size > 0);
        Some(Self { wraps: text.starts_with(['T', 't']), rows: size(rows)?, cols: size(cols)? })
    }
}

impl Finder<'_> {
    /// Whether a board that runs to an end mark starts here, with or without its `key = value` line.
    pub(crate) fn starts_run_length(&self, line: &str) -> bool {
        let Some(runs) = self.format().run_length.as_ref().filter(|it| it.end.is_some()) else {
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
    pub(crate) fn check_comment(&mut self, index: usize) -> Checked {
        let Some(runs) = &self.format().run_length else { return Ok(()) };
        let (key, value) = self.text(index).trim_start().split_once(' ').unwrap_or_default();
        let Some((_, values)) = runs.accept.iter().find(|(known, _)| known == key) else {
            return Ok(());
        };
        self.check_setting(index, key, value.trim(), values).inspect_err(|_| self.next = END)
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

    pub(crate) fn read_run_length(&mut self) -> Reading {
        let runs = self.format().run_length.as_ref();
        let end = runs.and_then(|runs| runs.end).unwrap_or('\n');
        let settings = runs.is_some_and(|runs| is_settings(runs, self.text(self.start)));
        let first = self.start + usize::from(settings);
        self.next = first;
        let mut ended = false;
        while !ended && self.reader.load(self.next) {
            let line = self.text(self.next);
            ended = line.contains(end) && !self.is_comment_among_runs(line);
            self.next += 1;
        }
        let last = self.next;
        if self.format().whole_file {
            self.skip_notes(settings)?;
        }
        let (size, bounds) = if settings { self.read_settings()? } else { ([0; 2], None) };
        if !ended {
            let message = format!("`{end}` is missing after the rows");
            self.warn(last - 1, &message, "the file may be cut short");
        }
        let sheet = self.decode_runs(first..last, size)?;
        match bounds {
            Some(bounds) => self.centre(sheet, bounds),
            None => Ok(sheet),
        }
    }

    /// Centres `sheet` on a board with these bounds, rounding as Golly does.
    fn centre(&self, mut sheet: Sheet, Bounds { wraps, rows, cols }: Bounds) -> Reading {
        self.check_size(rows, cols, self.start)?;
        if sheet.rows > rows || sheet.cols > cols {
            let needs = format!("the pattern is {} wide and {} high", sheet.cols, sheet.rows);
            return self.refuse(self.start, format!("{needs}, more than its bounds"));
        }
        let format = self.format();
        let token = format.fill.or(format.blank()).unwrap_or_default();
        let (above, left) = (rows / 2 - sheet.rows / 2, cols / 2 - sheet.cols / 2);
        let sides = [above, rows - sheet.rows - above, left, cols - sheet.cols - left];
        sheet.surround(sides.map(|lines| Side { lines, token }));
        Ok(Sheet { wraps: Some(wraps), ..sheet })
    }

    /// What follows the end mark is a note. Without settings, that mark may be a typo in a row.
    fn skip_notes(&mut self, has_settings: bool) -> Checked {
        let first = std::mem::replace(&mut self.next, END);
        for index in first.. {
            if !self.load(index) {
                break;
            }
            let line = self.text(index);
            if !has_settings && index == first && !line.is_empty() && self.lexer.is_plain(line) {
                return self.second_board(index);
            } else if line.contains(',') && self.starts_run_length(line) {
                let help = "these rules take one board a file";
                self.warn(index, "this looks like a second board, but is taken for a note", help);
            }
        }
        Ok(())
    }

    /// Reads the `key = value` line: its rows and columns, which are 0 where not given, and bounds.
    fn read_settings(&self) -> Reading<([usize; 2], Option<Bounds>)> {
        let (mut size, mut bounds) = ([0; 2], None);
        let Some(runs) = &self.format().run_length else { return Ok((size, None)) };
        // A comma ends a value only before another key.
        let mut rest = self.text(self.start).trim_end_matches(',');
        while !rest.is_empty() {
            let value = rest.find('=').map_or(rest.len(), |at| at + 1);
            let end = rest[value..].find('=').and_then(|next| rest[..value + next].rfind(','));
            let (setting, after) =
                rest.split_at(end.filter(|&end| end >= value).unwrap_or(rest.len()));
            rest = after.trim_start_matches(',');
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
            } else if let Some((known, values)) =
                runs.accept.iter().find(|(known, _)| known.eq_ignore_ascii_case(key))
            {
                let mut value = value;
                if let Some((head, tail)) = value.split_once(':')
                    && runs.bounds.as_ref() == Some(known)
                {
                    bounds = Bounds::read(tail);
                    if bounds.is_none() {
                        let takes = "bounds are `:Pw,h` or `:Tw,h`, with sizes from 1";
                        return refuse(format!("`{key}` is `{value}`, but {takes}"), value);
                    }
                    value = head;
                }
                self.check_setting(self.start, key, value, values)?;
            } else {
                return refuse(format!("`{key}` is not a setting of these rules"), key);
            }
        }
        self.check_size(size[0].max(1), size[1].max(1), self.start).map(|()| (size, bounds))
    }

    /// Expands `lines`, to a board of at least this size.
    pub(crate) fn decode_runs(&mut self, lines: Range<usize>, size: [usize; 2]) -> Reading {
        self.row_lines.clear();
        let text = self.expand(lines)?;
        // Row ends after the last cell add no row to a size that is given.
        let mut rows = if size[0] > 0 { text.trim_end_matches('\n') } else { &text }.lines();
        let height = rows.clone().count().max(size[0]);
        let width = rows.clone().map(|row| row.chars().count()).fold(size[1], usize::max);
        if height == 0 || width == 0 {
            return self.refuse(self.start, "the board has no cells");
        }
        self.check_size(height, width, self.start)?;
        if size[0] > 0 && height > size[0] || size[1] > 0 && width > size[1] {
            let message =
                format!("the rows need {height} by {width} cells, more than the size given");
            self.reader.warn(self.start, &message, "the board is made large enough");
        }
        let mut sheet = Sheet { rows: height, cols: width, ..Sheet::default() };
        for row in 1..=height {
            let cells =
                characters(rows.next().unwrap_or("")).filter_map(|it| self.lexer.lookup(it));
            cells.for_each(|cell| sheet.push(cell));
            match self.format().fill {
                Some(fill) => sheet.fill(row * width, fill),
                None if sheet.entries.len() < row * width => {
                    return self.refuse(self.start, "the rows differ in length");
                }
                None => {}
            }
        }
        Ok(sheet)
    }

    /// The rows that `lines` spell, one on each line.
    pub(crate) fn expand(&self, lines: Range<usize>) -> Reading<String> {
        let mut runs = Runs::new(MAX_BYTES);
        let Some(RunLength { row_end, end, .. }) = self.format().run_length else {
            return Ok(runs.text);
        };
        let last = lines.end.saturating_sub(1);
        for index in lines.filter(|&index| !self.is_comment_among_runs(self.text(index))) {
            let line = self.text(index);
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
                    Misfit::TooLong => self.at(too_large(), index, token),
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
        let end = self.format().run_length.as_ref().and_then(|runs| runs.end);
        self.lexer.is_comment(line) && !end.is_some_and(|end| line.trim_start().starts_with(end))
    }
}

/// Whether `line` is a `key = value` line. It still is one with stray text before the first key, so
/// that the text is reported and not taken for a title.
fn is_settings(runs: &RunLength, line: &str) -> bool {
    let mut keys =
        runs.sizes.iter().map(|(key, _)| key).chain(runs.accept.iter().map(|(key, _)| key));
    let Some((before, after)) = line.split_once('=') else { return false };
    let last = before.trim_end().rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or("");
    let key = if after.contains('=') { last } else { before.trim() };
    keys.any(|known| known.eq_ignore_ascii_case(key))
}
