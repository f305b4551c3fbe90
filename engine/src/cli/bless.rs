//! Writes results into a scenario, and leaves the rest of its text as it is.

use std::path::Path;

use super::expect::{Claim, Value};
use crate::error::{Error, Result};
use crate::syntax::{Literal, Source, Span};

pub(super) struct Edits<'a> {
    source: &'a Source,
    changes: Vec<(Span, String)>,
}

impl<'a> Edits<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, changes: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn replace(&mut self, written: Literal, actual: &Value) {
        let span = self.source.span_of(written.0);
        self.changes.push((span, self.spell(actual, span)));
    }

    /// Takes out the argument `name: written`, which no longer applies, and puts `claims` there.
    pub fn withdraw(&mut self, name: &str, written: Literal, claims: &[&Claim]) {
        let text = &self.source.text;
        let mut span = self.source.span_of(written.0);
        let mut names = text[..span.start].rmatch_indices(name).map(|(at, _)| at);
        let is_key = |&at: &usize| text[at + name.len()..].trim_start().starts_with(':');
        span.start = names.find(is_key).unwrap_or(span.start);
        if claims.is_empty() {
            let before = &text[..span.start];
            let after = text[span.end..].trim_start();
            if let Some(rest) = after.strip_prefix(',') {
                span.end = text.len() - rest.trim_start().len();
            } else if before.ends_with(", ") {
                span.start -= 2;
            }
        }
        self.changes.push((span, self.arguments(claims, span)));
    }

    /// Adds `claims` to the expectation written as `call`.
    pub fn complete(&mut self, call: Literal, claims: &[&Claim]) {
        let span = self.source.span_of(call.0);
        let arguments = call.0[..call.0.len() - 1].trim_end();
        let after_comment = arguments
            .lines()
            .last()
            .is_some_and(|line| line.rsplit('"').next().is_some_and(|it| it.contains("//")));
        // After a comment there is no telling whether a comma stands before it.
        let (at, before, after) = match call.0.find('(') {
            Some(open) if after_comment => (open + 1, "", ", "),
            _ if arguments.ends_with('(') => (arguments.len(), "", ""),
            _ if arguments.ends_with(',') => (arguments.len(), " ", ","),
            _ => (arguments.len(), ", ", ""),
        };
        let at = Span { start: span.start + at, end: span.start + at };
        self.changes.push((at, format!("{before}{}{after}", self.arguments(claims, span))));
    }

    /// Gives an expectation to a level that has none: into its empty `list`, or after its `board`.
    pub fn add(&mut self, list: Option<Literal>, board: Literal, name: &str, claims: &[&Claim]) {
        let span = self.source.span_of(list.unwrap_or(board).0);
        let call = format!("{name}({})", self.arguments(claims, span));
        let (at, text) = match list {
            Some(_) => (span.start + 1, call),
            None if board.0.contains('\n') || self.ends_line(span) => {
                (span.end, format!(",\n{}expect: [{call}]", self.indent(span)))
            }
            None => (span.end, format!(", expect: [{call}]")),
        };
        self.changes.push((Span { start: at, end: at }, text));
    }

    fn arguments(&self, claims: &[&Claim], near: Span) -> String {
        claims
            .iter()
            .map(|claim| format!("{}: {}", claim.name, self.spell(&claim.actual, near)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn ends_line(&self, span: Span) -> bool {
        self.source.text[span.end..].starts_with(",\n")
    }

    fn indent(&self, span: Span) -> &str {
        let line = &self.source.text
            [self.source.text[..span.start].rfind('\n').map_or(0, |at| at + 1)..span.start];
        &line[..line.len() - line.trim_start().len()]
    }

    fn spell(&self, value: &Value, near: Span) -> String {
        let Value::Rows(rows) = value else { return value.to_string() };
        let indent = self.indent(near);
        let fence = (1..)
            .map(|count| "#".repeat(count))
            .find(|fence| rows.iter().all(|row| !row.contains(&format!("\"{fence}"))));
        let fence = fence.unwrap_or_default();
        let rows = rows.iter().map(|row| format!("{indent}    {row}\n")).collect::<String>();
        format!("r{fence}\"\n{rows}{indent}\"{fence}")
    }

    /// Rewrites the file at `path`, with the encoding and the line ends that it has.
    pub fn save(mut self, path: &Path) -> Result<()> {
        let mut text = self.source.text.clone();
        self.changes.sort_by_key(|(span, _)| std::cmp::Reverse(*span));
        let mut untouched = text.len();
        for (span, new) in &self.changes {
            // Neighbours that are both withdrawn each claim the comma between them.
            text.replace_range(span.start..span.end.min(untouched), new);
            untouched = span.start;
        }
        Source { name: self.source.name.clone(), text: text.clone() }
            .parse::<super::scenario::Tree>()?;
        let old = std::fs::read(path)
            .map_err(|why| Error::io(format!("cannot read {}", path.display()), &why))?;
        if old.contains(&b'\r') {
            text = text.replace('\n', "\r\n");
        }
        let wide = |unit: fn(u16) -> [u8; 2]| {
            [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(unit).collect()
        };
        let bytes: Vec<u8> = match old[..] {
            [0xff, 0xfe, ..] => wide(u16::to_le_bytes),
            [0xfe, 0xff, ..] => wide(u16::to_be_bytes),
            [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into(),
            _ => text.into(),
        };
        super::files::replace(path, |file| file.write_all(&bytes))
    }
}
