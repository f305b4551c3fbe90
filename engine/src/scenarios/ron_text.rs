//! The comments and the layout of a RON text, which its parser drops.

use gridwright_core::text::Span;

pub(crate) struct Comments {
    spans: Vec<Span>,
    /// The text with its comments and strings blanked, so that a search finds only keys and punctuation.
    pub code: String,
}

impl Comments {
    pub fn of(text: &str) -> Self {
        let mut comments = Self { spans: Vec::new(), code: String::new() };
        while let Some(first) = text[comments.code.len()..].chars().next() {
            let start = comments.code.len();
            let rest = &text[start..];
            if let Some(length) = comment_length(rest) {
                comments.spans.push(Span { start, end: start + length });
                comments.code += &" ".repeat(length);
            } else if let Some(length) = string_length(rest) {
                comments.code += &" ".repeat(length);
            } else {
                comments.code.push(first);
            }
        }
        comments
    }

    /// Those that start in `span`.
    pub fn within(&self, span: Span) -> &[Span] {
        let before = |offset| self.spans.partition_point(|it| it.start < offset);
        &self.spans[before(span.start)..before(span.end.max(span.start))]
    }
}

/// The indentation of the line that has the offset `at`.
pub(crate) fn indent_at(text: &str, at: usize) -> &str {
    let line = text[..at].rsplit('\n').next().unwrap_or("");
    &line[..line.len() - line.trim_start().len()]
}

/// `rows` as a raw string with at least so many `hashes`, for a line that starts with `indent`.
pub(crate) fn quoted(rows: &str, indent: &str, hashes: usize) -> String {
    let line = |row| format!("{indent}    {row}").trim_end().to_string() + "\n";
    let rows: String = rows.lines().map(line).collect();
    let mut fences = (hashes..).map(|count| "#".repeat(count));
    let fence = fences.find(|it| !rows.contains(&format!("\"{it}"))).unwrap_or_default();
    format!("r{fence}\"\n{rows}{indent}\"{fence}")
}

/// The length of the comment that `text` starts with. Those in `/* */` nest.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let mut rest = text.strip_prefix("/*")?.as_bytes();
    let mut depth = 1;
    while depth > 0 {
        (depth, rest) = match rest {
            [b'/', b'*', rest @ ..] => (depth + 1, rest),
            [b'*', b'/', rest @ ..] => (depth - 1, rest),
            _ => (depth, rest.get(1..)?),
        };
    }
    Some(text.len() - rest.len())
}

/// The length of the string, plain or raw, that `text` starts with.
fn string_length(text: &str) -> Option<usize> {
    if let Some(fenced) = text.strip_prefix('r') {
        let (fence, quoted) = fenced.split_at(fenced.find(|c| c != '#')?);
        let (_, rest) = quoted.strip_prefix('"')?.split_once(&format!("\"{fence}"))?;
        return Some(text.len() - rest.len());
    }
    let mut rest = text.strip_prefix('"')?.as_bytes();
    loop {
        rest = match rest {
            [b'"', rest @ ..] => return Some(text.len() - rest.len()),
            [b'\\', _, rest @ ..] => rest,
            _ => rest.get(1..)?,
        };
    }
}
