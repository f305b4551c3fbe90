//! Reads a board part by part, just as the rules declare it.

use std::fmt::Arguments;

use super::sized::integer;
use super::{Checked, Reader, Reading, Sheet};
use crate::error::Diagnostic;
use crate::game::{BadDrawing, Drawing, Expr, Numbers, Part, Stage};
use crate::reference::constant;
use crate::wording::{one_of, plural};

/// The unread words of the current line, in reverse order.
type Rest = Vec<String>;

impl Reader<'_> {
    /// Reads the board that starts on the next line.
    pub fn read_parts(&mut self) -> Reading {
        let (game, mut sheet, mut rest) = (self.lexer.game.clone(), Sheet::default(), Rest::new());
        if game.format.counted && self.promised.is_none() {
            self.promised =
                Some(self.read_number(&mut rest, format_args!("number of boards"), &[])?);
        }
        for part in &game.format.input {
            match part {
                Part::Numbers(numbers) => numbers.iter().try_for_each(|sets| {
                    let name = self.number_name(sets);
                    let number = self.read_number(&mut rest, format_args!("`{name}`"), &[])?;
                    self.assign(sets, number, self.next - 1, &mut sheet)
                })?,
                Part::Records { count, columns, names } => {
                    let mut tables = vec![Numbers::new(); columns.len()];
                    let count = self.count(count, &sheet, "number of records")?;
                    for record in 1..=count {
                        let is_apart = rest.is_empty()
                            && self.next_filled(self.next).is_some_and(|it| it > self.next);
                        if record > 1 && is_apart {
                            let message = format!(
                                "record {record} of {count} is taken from after a blank line"
                            );
                            self.warn(self.next - 1, &message, "is a record missing here?");
                        }
                        for (table, &column) in tables.iter_mut().zip(columns) {
                            let name = &game.params[column].name;
                            let wanted = format_args!("`{name}` of record {record} of {count}");
                            table.push(self.read_number(&mut rest, wanted, names)?);
                        }
                    }
                    sheet.params.extend(columns.iter().copied().zip(tables));
                }
                &Part::Size(sets, ref size) => {
                    let size = self.count(size, &sheet, "size")?;
                    self.assign(&[sets], size, self.next.max(1) - 1, &mut sheet)?;
                }
                &Part::Word(param) => {
                    let name = &game.params[param].name;
                    let word = self.read_word(&mut rest, format_args!("`{name}`"))?;
                    let value = |c: char| {
                        c.to_digit(36).map(|it| i64::from(if it > 9 { it - 9 } else { it }))
                    };
                    let Some(values) = word.chars().map(value).collect() else {
                        let message =
                            format!("`{word}` is no `{name}`: expected a to z, and digits");
                        return self.refuse(self.next - 1, message);
                    };
                    sheet.params.push((param, values));
                }
                Part::Grid => self.refuse_rest(&rest).and_then(|()| self.read_grid(&mut sheet))?,
                &Part::Pattern(pattern) => {
                    self.refuse_rest(&rest)?;
                    let first = self.paragraph("a pattern")?;
                    sheet.patterns.push((pattern, self.read_pattern(first)?));
                }
            }
        }
        game.format.fill.inspect(|&fill| sheet.fill(sheet.rows * sheet.cols, fill));
        self.refuse_rest(&rest).map(|()| sheet)
    }

    fn read_pattern(&self, first: usize) -> Reading<Drawing> {
        let rows = self.pattern_rows(first);
        self.format().drawing(&rows).or_else(|BadDrawing { message, place }| {
            let Some((row, bytes)) = place else { return self.refuse(first, message) };
            // The line may have dividers that the row lacks.
            let (line, token) = (self.lines.get(first + row), &rows[row][bytes]);
            let written =
                self.lexer.tokens(line).chain(line.matches(token)).find(|it| *it == token);
            Err(self.at(Diagnostic::new(message), first + row, written.unwrap_or(line)))
        })
    }

    /// The lines from `first`. A space in them stands for any cell, unless spaces divide the
    /// grid's cells.
    fn pattern_rows(&self, first: usize) -> Vec<String> {
        let lexer = &self.lexer;
        let is_divided = |line: &str| lexer.tokens(line).count() < line.trim().chars().count();
        let divided = !lexer.format().words && self.rows().any(|(_, line)| is_divided(line));
        let row = |line: &str| match divided {
            true => lexer.tokens(line).map(|it| if it.is_empty() { "?" } else { it }).collect(),
            false => line.into(),
        };
        (first..self.next).map(|index| row(self.lines.get(index))).collect()
    }

    /// Without a size, a grid runs to a blank line, and so does each floor.
    fn read_grid(&mut self, sheet: &mut Sheet) -> Checked {
        let floors =
            self.lexer.game.floors.as_ref().map(|it| self.count(it, sheet, "number of floors"));
        let floors = floors.transpose()?.unwrap_or(1);
        if sheet.rows > 0 {
            self.read_sized_rows(sheet)?;
            return if floors > 1 {
                self.refuse_split_floor(sheet.rows / floors as usize)
            } else {
                Ok(())
            };
        }
        self.start = self.paragraph("a grid")?;
        self.row_lines.extend(self.start..self.next);
        let rows = self.row_lines.len();
        for floor in 2..=floors {
            let first =
                self.paragraph(&format!("floor {floor} of {floors}, after a blank line,"))?;
            if self.next - first != rows {
                let found = plural(self.next - first, "row");
                return self
                    .refuse(first, format!("this floor has {found}, but the first has {rows}"));
            }
            self.row_lines.extend(first..self.next);
        }
        let Sheet { params, patterns, .. } = std::mem::take(sheet);
        *sheet = Sheet { params, patterns, ..self.read_lines()? };
        Ok(())
    }

    /// A blank line among sized rows must be where a floor of so many `rows` ends.
    fn refuse_split_floor(&self, rows: usize) -> Checked {
        let mut pairs = self.row_lines.windows(2).zip(1usize..);
        match pairs.find(|&(lines, row)| lines[1] > lines[0] + 1 && !row.is_multiple_of(rows)) {
            Some((lines, _)) => {
                let each = plural(rows, "row");
                self.refuse(
                    lines[1],
                    format!("a blank line is before this, but a floor has {each}"),
                )
            }
            None => Ok(()),
        }
    }

    /// Skips the next lines up to a blank one, and returns the index of the first.
    fn paragraph(&mut self, wanted: &str) -> Reading<usize> {
        let first = self.next_part(wanted)?;
        while self.lines.load(self.next) && !self.is_blank(self.next) {
            self.next += 1;
        }
        Ok(first)
    }

    /// Goes on to the next line that is not blank.
    fn next_part(&mut self, wanted: &str) -> Reading<usize> {
        let Some(index) = self.next_filled(self.next) else {
            return self.refuse(self.next.max(1) - 1, format!("{wanted} is missing after this"));
        };
        self.next = index;
        Ok(index)
    }

    /// The next word, on this line or a later one.
    fn read_word(&mut self, rest: &mut Rest, wanted: Arguments) -> Reading<String> {
        if rest.is_empty() {
            let index = self.next_part(&wanted.to_string())?;
            let words = self.text(index).rsplit([' ', '\t', ',', ';']);
            rest.extend(words.filter(|it| !it.is_empty()).map(String::from));
            self.next += 1;
        }
        Ok(rest.pop().unwrap_or_default())
    }

    /// The next number, on this line or a later one. Names of one letter may be run together.
    fn read_number(
        &mut self,
        rest: &mut Rest,
        wanted: Arguments,
        names: &[String],
    ) -> Reading<i64> {
        let named = |word: &str| names.iter().position(|name| name == word).map(|it| it as i64 + 1);
        let mut word = self.read_word(rest, wanted)?;
        if named(&word).is_none() && word.chars().all(|c| named(&c.to_string()).is_some()) {
            rest.extend(word.chars().rev().map(String::from));
            word = rest.pop().unwrap_or_default();
        }
        let number = integer(&word).filter(|it| ![i64::MIN, i64::MAX].contains(it));
        let or_names =
            if names.is_empty() { String::new() } else { format!(", or {}", one_of(names)) };
        let message =
            || format!("`{word}` is no {wanted}: expected a 64-bit whole number{or_names}");
        number.or(named(&word)).map_or_else(|| self.refuse(self.next - 1, message()), Ok)
    }

    fn count(&self, count: &Expr, sheet: &Sheet, what: &str) -> Reading<i64> {
        let game = self.lexer.game.clone();
        let mut params: Vec<_> = game.params.iter().map(|param| param.default.clone()).collect();
        sheet.params.iter().for_each(|(param, value)| params[*param].clone_from(value));
        match constant(&Stage::bare(game, sheet.rows, sheet.cols, params), count, 0) {
            Ok(count @ 0..) => Ok(count),
            _ => self.refuse(self.next.max(1) - 1, format!("this gives no possible {what}")),
        }
    }

    fn refuse_rest(&self, rest: &Rest) -> Checked {
        let message = |word| format!("`{word}` is more than the rules expect on this line");
        rest.last().map_or(Ok(()), |word| self.refuse(self.next - 1, message(word)))
    }
}
