//! Writes results into a scenario, and leaves the rest of its text as it is.

use super::expect::{Claim, Figure};
use super::tree::Tree;
use crate::error::Result;
use gridwright_core::syntax::Literal;
use gridwright_core::text::{Source, Span};
use gridwright_core::wording::joined;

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

    pub fn replace(&mut self, written: Literal, actual: &Figure) {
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
        let last_line = arguments.lines().last().unwrap_or("");
        let after_comment = last_line.rsplit('"').next().is_some_and(|it| it.contains("//"));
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
        let argument = |it: &&Claim| format!("{}: {}", it.name, self.spell(&it.actual, near));
        joined(claims.iter().map(argument), ", ")
    }

    fn ends_line(&self, span: Span) -> bool {
        self.source.text[span.end..].starts_with(",\n")
    }

    fn indent(&self, span: Span) -> &str {
        let line = &self.source.text
            [self.source.text[..span.start].rfind('\n').map_or(0, |at| at + 1)..span.start];
        &line[..line.len() - line.trim_start().len()]
    }

    fn spell(&self, value: &Figure, near: Span) -> String {
        let Figure::Rows(rows) = value else { return value.to_string() };
        let indent = self.indent(near);
        let fence = (1..)
            .map(|count| "#".repeat(count))
            .find(|fence| rows.iter().all(|row| !row.contains(&format!("\"{fence}"))));
        let fence = fence.unwrap_or_default();
        let rows = rows.iter().map(|row| format!("{indent}    {row}\n")).collect::<String>();
        format!("r{fence}\"\n{rows}{indent}\"{fence}")
    }

    /// The scenario's new text.
    pub fn finish(mut self) -> Result<String> {
        let mut text = self.source.text.clone();
        self.changes.sort_by_key(|(span, _)| std::cmp::Reverse(*span));
        let mut untouched = text.len();
        for (span, new) in &self.changes {
            // Neighbours that are both withdrawn each claim the comma between them.
            text.replace_range(span.start..span.end.min(untouched), new);
            untouched = span.start;
        }
        let blessed = Source { name: self.source.name.clone(), text };
        blessed.parse::<Tree>()?;
        Ok(blessed.text)
    }
}
