//! Spaces, tabs and commas that could shift a row's cells unseen.

use super::tokens::characters;
use super::{Checked, Reader, Reading};
use crate::error::Diagnostic;

impl Reader<'_> {
    /// How many empty tokens before every row are no cells: indentation, or unused columns.
    pub fn margin(&self) -> Reading<usize> {
        let filled = || self.rows().filter(|(_, line)| !self.lexer.is_blank(line));
        let margin = || filled().map(|(_, line)| self.lexer.margin(line)).min().unwrap_or(0);
        if self.lexer.empty_cell("").is_none() {
            return Ok(margin());
        }
        // A spreadsheet has one cell between two tabs, in every row.
        let is_typed = || filled().any(|(_, line)| !self.lexer.has_lone_fields(line));
        let tabbed = filled().find(|(_, line)| line.contains('\t'));
        let Some((index, line)) = tabbed else { return Ok(0) };
        if !is_typed() {
            return Ok(0);
        }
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
    pub fn refuse_gaps(&self) -> Checked {
        let (lexer, format) = (&self.lexer, self.format());
        let typed = || self.rows().filter(|(_, line)| lexer.divider(line).is_none());
        if format.fill.is_none()
            || format.words
            || lexer.spaced
            || self.rows().all(|(_, line)| !line.contains(' '))
        {
            return Ok(());
        }
        // Every row must start in one column, and its cells must be one distance apart.
        let (mut first, mut step) = (None, None);
        for (index, line) in typed() {
            let cells = characters(line).enumerate().filter(|(_, it)| !lexer.is_blank(it));
            let mut before = None;
            for (column, token) in cells {
                let (expected, found) = match before.replace(column) {
                    Some(before) => (&mut step, column - before),
                    None => (&mut first, column),
                };
                if *expected.get_or_insert(found) != found {
                    let mistake = Diagnostic::new("this cell is out of line with those before it");
                    let help = format!("a space is not a cell: {}", self.tokens_help());
                    return Err(self.at(mistake.help(help), index, token));
                }
            }
        }
        Ok(())
    }

    /// Where rows may be short, a comma that is typed for a cell would shift the rest of its row too.
    pub fn refuse_stray_dividers(&self) -> Checked {
        let (lexer, format) = (&self.lexer, self.format());
        let is_divider = |c| matches!(c, ',' | ';') && lexer.is_separator(c);
        let divided = || self.rows().filter(|(_, line)| line.contains([',', ';']));
        let is_spreadsheet = || self.rows().all(|(_, line)| lexer.has_lone_fields(line));
        if format.fill.is_none() || format.words || divided().next().is_none() || is_spreadsheet() {
            return Ok(());
        }
        // A list in a program has a comma after each row.
        let is_list = divided().count() > 1;
        for (index, line) in divided() {
            let is_item = is_list || line.contains('"');
            let row = if is_item { line.trim_end_matches(is_divider) } else { line };
            if let Some(mark) = row.matches(is_divider).next() {
                return Err(self.unknown_token(index, mark));
            }
        }
        Ok(())
    }

    /// Where a space is a cell, spaces between all the other cells were likely meant as separators.
    pub fn warn_of_spaced_cells(&mut self) {
        let is_spaced = |line: &str| line.chars().skip(1).step_by(2).all(|c| c == ' ');
        if self.lexer.spaced
            && self.rows().all(|(_, line)| is_spaced(line))
            && self.rows().any(|(_, line)| line.trim_start().len() > 3)
        {
            let message = "every second column is spaces, and a space is a cell here";
            self.warn(self.start, message, "if they only separate the cells, take them out");
        }
    }
}
