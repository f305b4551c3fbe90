//! The shapes of titles and notes, whatever the legend.

/// A capital and small letters, as a title begins. No word has a letter three times running.
pub(crate) fn starts_with_word(line: &str) -> bool {
    let word: Vec<_> = line.trim_start().chars().take_while(|c| c.is_alphabetic()).collect();
    let [first, rest @ ..] = &word[..] else { return false };
    first.is_uppercase()
        && rest.len() > 1
        && rest[..2].iter().chain(rest.last()).all(|letter| letter.is_lowercase())
        && rest.chunk_by(|a, b| a == b).all(|run| run.len() < 3)
}

/// Several words, mostly of letters.
pub(crate) fn is_phrase(line: &str) -> bool {
    let letters = line.chars().filter(|c| c.is_alphabetic()).count();
    let words = line.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
    letters * 2 >= line.chars().filter(|c| !c.is_whitespace()).count() && words.count() > 1
}

/// `#12`, `(3)`, `1-2` or `v1.0`.
pub(crate) fn is_numbering(line: &str) -> bool {
    line.contains(|c: char| c.is_ascii_digit())
        && !line.trim_start().chars().skip(1).any(char::is_alphabetic)
}

/// `No.1`, `Go`, `IV` or `6x6`: too short to be surely a word.
pub(crate) fn is_label(line: &str) -> bool {
    let line = line.trim_start();
    let mut marks = line.chars();
    let is_number = |text: &str| text.trim().parse::<u16>().is_ok();
    marks.next().is_some_and(char::is_uppercase)
        && marks.next().is_some_and(|c| c.is_lowercase() || c == '\'')
        || line.chars().all(|c| "IVX".contains(c)) && line.contains(['I', 'V'])
        || line.split_once('x').is_some_and(|(rows, cols)| is_number(rows) && is_number(cols))
}

/// `## Title` or `-- Title`.
pub(crate) fn is_heading(line: &str) -> bool {
    line.split_once(' ').is_some_and(|(marks, title)| {
        marks.starts_with(['#', '-', '=', '*'])
            && is_one_mark(marks)
            && title.starts_with(char::is_alphabetic)
    })
}

/// A ruler, or something in quotes.
pub(crate) fn is_ornamental(line: &str) -> bool {
    let line = line.trim_start();
    let is_quoted = |quote| line.starts_with(quote) && line.matches(quote).count() == 2;
    line.chars().all(|c| "-=* ".contains(c))
        || line.contains(char::is_alphabetic) && (is_quoted('"') || is_quoted('\''))
}

/// One character, several times.
pub(crate) fn is_one_mark(line: &str) -> bool {
    let mut marks = line.chars().filter(|c| !c.is_whitespace());
    let first = marks.next();
    first.is_some() && marks.next() == first && marks.all(|mark| Some(mark) == first)
}

/// One sign, three times or more.
pub(crate) fn is_ruler(line: &str) -> bool {
    is_one_mark(line) && line.trim().len() > 2 && !line.contains(char::is_alphanumeric)
}

/// `7`, `#7`, `7.` or `(7)`.
pub(crate) fn is_level_number(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '#']);
    let number = line.strip_suffix(['.', ':']).unwrap_or(line).trim_matches(['(', ')', '[', ']']);
    !number.starts_with('0') && number.parse::<u16>().is_ok()
}

pub(crate) fn is_dashes(line: &str) -> bool {
    is_ruler(line) && line.ends_with(['-', '='])
}
