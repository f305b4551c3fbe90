//! Comments in RON text, which its parser skips.

use std::ops::Range;

#[derive(PartialEq)]
enum Kind {
    Comment,
    String,
}

/// The comments and the strings, in order. One that is not closed runs to the end.
fn scan(text: &str) -> Vec<(Kind, Range<usize>)> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(skipped) = text[at..].find(['/', '"', 'r']) {
        at += skipped;
        let rest = &text[at..];
        let (kind, length) = match rest.as_bytes() {
            [b'/', b'/', ..] => (Kind::Comment, rest.find('\n')),
            [b'/', b'*', ..] => (Kind::Comment, block_comment_length(rest)),
            [b'"', ..] => (Kind::String, string_length(rest)),
            [b'r', b'"' | b'#', ..] if rest[1..].trim_start_matches('#').starts_with('"') => {
                (Kind::String, raw_string_length(rest))
            }
            _ => {
                at += 1;
                continue;
            }
        };
        let end = at + length.unwrap_or(rest.len());
        found.push((kind, at..end));
        at = end;
    }
    found
}

/// Block comments nest.
fn block_comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

fn string_length(text: &str) -> Option<usize> {
    let mut at = 1;
    loop {
        match text.as_bytes().get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

fn raw_string_length(text: &str) -> Option<usize> {
    let quote = text.find('"')?;
    let closing = format!("\"{}", &text[1..quote]);
    Some(quote + 1 + text[quote + 1..].find(&closing)? + closing.len())
}

fn comments(text: &str) -> impl Iterator<Item = Range<usize>> {
    scan(text).into_iter().filter(|(kind, _)| *kind == Kind::Comment).map(|(_, range)| range)
}

pub fn list(text: &str) -> impl Iterator<Item = &str> {
    comments(text).map(|range| &text[range])
}

/// `text` with a space in place of each comment.
pub fn strip(text: &str) -> String {
    let (mut stripped, mut at) = (String::new(), 0);
    for comment in comments(text) {
        stripped.extend([&text[at..comment.start], " "]);
        at = comment.end;
    }
    stripped + &text[at..]
}

/// `text` with its comments and strings blanked, byte for byte, so that a search finds only keys
/// and punctuation.
pub fn mask(text: &str) -> String {
    let mut masked = text.to_string();
    for (_, range) in scan(text) {
        masked.replace_range(range.clone(), &" ".repeat(range.len()));
    }
    masked
}
