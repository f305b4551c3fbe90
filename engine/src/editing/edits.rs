//! Replaces parts of a RON text.

use std::ops::Range;

use gridwright_core::syntax::Literal;
use gridwright_core::text::{Source, Span};

use crate::scenarios::ron_text::Comments;

/// A part of a text, and what takes its place.
pub(super) type Edit = (Range<usize>, String);

/// RON `text` with a space in place of each comment.
pub fn strip_comments(text: &str) -> String {
    let comments = Comments::of(text);
    let spans = comments.within(Span { start: 0, end: text.len() }).iter();
    edited(text, spans.map(|it| (it.start..it.end, " ".into())).collect())
}

/// `edits` must not overlap.
pub(super) fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut changed, mut at) = (String::new(), 0);
    for (range, new) in &edits {
        changed.extend([&text[at..range.start], new]);
        at = range.end;
    }
    changed + &text[at..]
}

pub(super) fn range(source: &Source, literal: Literal) -> Range<usize> {
    let span = source.span_of(literal.0);
    span.start..span.end
}
