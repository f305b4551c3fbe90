//! Counts, lists and users' text, as messages spell them.

use std::fmt;

/// Users' text, with everything that a terminal would obey replaced by a visible sign.
pub fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or('\u{fffd}'),
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => c,
    };
    text.chars().map(shown).collect()
}

/// `items`, with `gap` between them.
pub fn joined(items: impl IntoIterator<Item = impl fmt::Display>, gap: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(gap)
}

/// "`a`, `b` or `c`".
pub fn one_of(names: &[impl AsRef<str>]) -> String {
    let quoted: Vec<_> = names.iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}

/// "1 move", "1,024 moves".
pub fn plural(count: impl fmt::Display, noun: &str) -> String {
    let count = grouped(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// A count with commas between its thousands.
pub fn grouped(count: impl fmt::Display) -> String {
    let mut digits = count.to_string();
    let sign = usize::from(digits.starts_with('-'));
    for at in (sign + 1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}
