//! Writes results into a scenario, and leaves the rest of its text as it is.

use super::expect::{Claim, Figure};
use super::ron_text::{Comments, indent_at, quoted};
use super::tree::Tree;
use crate::error::Result;
use gridwright_core::syntax::Literal;
use gridwright_core::text::{Source, Span};
use gridwright_core::wording::joined;

pub(super) struct Edits<'a> {
    source: &'a Source,
    comments: Comments,
    changes: Vec<(Span, String)>,
}

impl<'a> Edits<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, comments: Comments::of(&source.text), changes: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn replace(&mut self, written: Literal, actual: &Figure) {
        let span = self.source.span_of(written.0);
        if let Figure::Numbers(numbers) = actual
            && !self.comments.within(span).is_empty()
            && let Ok(entries) = ron::from_str::<Vec<Literal>>(written.0)
            && !entries.is_empty()
        {
            return self.replace_entries(&entries, numbers);
        }
        self.changes.push((span, self.spell(actual, span)));
    }

    /// Corrects a list one entry at a time, so that each comment stays beside its own.
    fn replace_entries(&mut self, entries: &[Literal], numbers: &[u64]) {
        for (index, entry) in entries.iter().enumerate() {
            let span = self.source.span_of(entry.0);
            let count = if index + 1 == entries.len() { numbers.len() } else { 1 };
            match joined(numbers.iter().skip(index).take(count), ", ") {
                none if none.is_empty() => self.remove(span),
                numbers => self.changes.push((span, numbers)),
            }
        }
    }

    /// Takes an entry out of a list, with its comma.
    fn remove(&mut self, mut span: Span) {
        let (text, code) = (&self.source.text, &self.comments.code);
        if let Some(rest) = code[span.end..].trim_start().strip_prefix(',') {
            span.end = text.len() - text[code.len() - rest.len()..].trim_start().len();
        } else if text[..span.start].ends_with(", ") {
            span.start -= 2;
        }
        self.changes.push((span, String::new()));
    }

    /// Takes out the argument `name: written`, which no longer applies, and puts `claims` there.
    pub fn withdraw(&mut self, name: &str, written: Literal, claims: &[&Claim]) {
        let text = &self.comments.code;
        let mut span = self.source.span_of(written.0);
        let mut names = text[..span.start].rmatch_indices(name).map(|(at, _)| at);
        let is_key = |&at: &usize| text[at + name.len()..].trim_start().starts_with(':');
        span.start = names.find(is_key).unwrap_or(span.start);
        if claims.is_empty() {
            return self.remove(span);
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
        indent_at(&self.source.text, span.start)
    }

    fn spell(&self, value: &Figure, near: Span) -> String {
        let Figure::Rows(rows) = value else { return value.to_string() };
        quoted(&rows.join("\n"), self.indent(near), 1)
    }

    /// The scenario's new text. Comments in what is replaced go before what replaces it.
    pub fn finish(mut self) -> Result<String> {
        let mut text = self.source.text.clone();
        self.changes.sort_by_key(|(span, _)| std::cmp::Reverse(*span));
        let mut untouched = text.len();
        for (span, new) in &self.changes {
            // Neighbours that are both withdrawn each claim the comma between them.
            let span = Span { end: span.end.min(untouched), ..*span };
            let comments = self.comments.within(span).iter().map(|&comment| {
                match self.source.excerpt(comment) {
                    line if line.starts_with("//") => format!("{line}\n{}", self.indent(span)),
                    block => format!("{block} "),
                }
            });
            text.replace_range(span.start..span.end, &(String::from_iter(comments) + new));
            untouched = span.start;
        }
        let blessed = Source { name: self.source.name.clone(), text };
        blessed.parse::<Tree>()?;
        Ok(blessed.text)
    }
}
