//! Reads RON, and restates the errors of its reader in the author's terms.

use ron::error::{Error as Ron, SpannedError};
use ron::extensions::Extensions;
use serde::Deserialize;

use crate::error::{Diagnostic, ErrorKind, Result};
use crate::text::{Source, Span};

impl Source {
    /// The text after any leading comments and attributes. Its start tells rules from scenarios.
    pub fn head(&self) -> &str {
        let mut rest = self.text.trim_start();
        while let Some(end) = [("//", "\n"), ("/*", "*/"), ("#!", "]")]
            .into_iter()
            .find_map(|(start, end)| rest.starts_with(start).then_some(end))
        {
            rest =
                rest.split_once(end).map_or(&rest[rest.len()..], |(_, after)| after).trim_start();
        }
        rest
    }

    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        options.from_str(&self.text).map_err(|why| self.explain(&why).fail(ErrorKind::Rules))
    }

    fn explain(&self, error: &SpannedError) -> Diagnostic {
        let offset = |at: ron::error::Position| {
            let first: usize =
                self.text.split_inclusive('\n').take(at.line - 1).map(str::len).sum();
            first + self.text[first..].chars().take(at.col - 1).map(char::len_utf8).sum::<usize>()
        };
        let end = offset(error.span.end);
        let span = Span { start: offset(error.span.start).min(end), end };
        let (before, after) = (self.text[..end].trim_end(), self.text[end..].trim_start());
        let start = self.text.len() - after.len();
        let next = Span { start, end: start + after.chars().next().map_or(0, char::len_utf8) };
        let of = |outer: &Option<String>| {
            outer.as_ref().map_or(String::new(), |it| format!(" in `{it}`"))
        };
        match &error.code {
            Ron::NoSuchStructField { expected, found, outer } => self
                .diagnose(span, format!("there is no `{found}`{}", of(outer)))
                .suggest(found, expected.iter().copied()),
            Ron::NoSuchEnumVariant { expected, found, .. } => self
                .diagnose(span, format!("unknown `{found}`"))
                .suggest(found, expected.iter().copied()),
            Ron::MissingStructField { field, outer } => self
                .diagnose(next, format!("`{field}` is missing{}", of(outer)))
                .help(match *field {
                    "format" => "add `format: 1,` as the first entry".into(),
                    _ => format!("add `{field}: ...` before this bracket"),
                }),
            Ron::DuplicateStructField { field, outer } => {
                self.diagnose(span, format!("`{field}` is given twice{}", of(outer)))
            }
            Ron::ExceededRecursionLimit => self
                .diagnose(next, "brackets are nested too deeply")
                .help("steps can be nested about 24 deep"),
            Ron::ExpectedDifferentStructName { expected, found } => {
                self.diagnose(span, format!("expected `{expected}(`, found `{found}`"))
            }
            _ if self.head().is_empty() => self.diagnose(Span::default(), "the file is empty"),
            _ if after.is_empty() => self
                .diagnose(Span { start: before.len(), end: before.len() }, "the file ends too soon")
                .help("a bracket or a quote before this is not closed"),
            _ if after.starts_with(['“', '”', '‘', '’', '\'']) => {
                self.diagnose(next, "text goes in plain double quotes").help("replace this with \"")
            }
            _ if after.starts_with('#') && !before.ends_with('"') => {
                self.diagnose(next, "unexpected `#`").help("a comment starts with `//`")
            }
            _ if after.starts_with('(') && before.ends_with("Grid") => self
                .diagnose(next, "`Grid` takes no arguments")
                .help("give its size before it: `Size(rows: \"n * h\", cols: 4), Grid`"),
            Ron::ExpectedComma => self.explain_missing_comma(before, next),
            Ron::ExpectedMapColon => {
                self.diagnose(next, "expected `:` between a name and its value")
            }
            Ron::ExpectedArray => {
                self.diagnose(next, "expected a list").help("put it in `[` and `]`")
            }
            Ron::ExpectedMap => self
                .diagnose(next, "expected names and values in braces")
                .help("write `{\"name\": value}`"),
            Ron::ExpectedStructLike | Ron::ExpectedNamedStructLike(_) => self
                .diagnose(next, "expected named values in round brackets")
                .help("write `(name: value)`, or `()` for none"),
            Ron::ExpectedIdentifier if after.starts_with('"') => self.explain_quotes(before, next),
            Ron::ExpectedIdentifier if after.starts_with(',') => {
                self.diagnose(next, "there is one comma too many")
            }
            Ron::ExpectedIdentifier if after.starts_with([']', '}', '(']) => self
                .diagnose(next, "a `)` is missing before this")
                .help("a `(` on this line or an earlier one is not closed"),
            Ron::ExpectedBoolean => {
                self.diagnose(next, "expected `true` or `false`").help("write it without quotes")
            }
            Ron::ExpectedInteger => {
                self.diagnose(next, "expected a whole number").help("write it without quotes")
            }
            other => self.diagnose(next, other.to_string()),
        }
    }

    /// Explains a string that stands where a bare name belongs.
    fn explain_quotes(&self, before: &str, quote: Span) -> Diagnostic {
        let (text, rest) = self.text[quote.end..].split_once('"').unwrap_or_default();
        let span = Span { end: quote.end + text.len() + usize::from(!rest.is_empty()), ..quote };
        let key = before.trim_end_matches(['[', ':', ' ', '\n']);
        if ["prefer", "order", "score"].iter().any(|it| key.ends_with(it)) {
            self.diagnose(span, "expected `Min(...)` or `Max(...)`")
                .help(format!("say which end is best: `Min(\"{text}\")` or `Max(\"{text}\")`"))
        } else if rest.starts_with(':') || before.ends_with(':') {
            self.diagnose(span, "expected a name without quotes").help(format!("write `{text}`"))
        } else {
            self.diagnose(span, "expected a name before this").help(
                "arguments are named, as in `Remove(who: \"box\")` or `Require(that: \"...\")`",
            )
        }
    }

    /// Where a string starts that lacks its closing quote. Such a string runs straight into `next`,
    /// having taken the opening quote of another string for its end.
    fn unclosed_quote(&self, next: Span) -> Option<usize> {
        if self.excerpt(next) == "\"" {
            return None;
        }
        self.text[..next.start].strip_suffix('"')?.rfind('"')
    }

    fn explain_missing_comma(&self, before: &str, next: Span) -> Diagnostic {
        let found = self.excerpt(next);
        let same_line = !self.text[before.len()..next.start].contains('\n');
        let bare = same_line && !before.ends_with(['"', ']', '}']);
        let value = self.text[next.start..].split([',', '(', '\n']).next().unwrap_or("");
        if [")", "]", "}"].contains(&found) {
            self.diagnose(next, format!("this `{found}` does not match the bracket that is open"))
        } else if found == "#" {
            self.diagnose(next, "the text ends at the quote before this")
                .help("quote a board that holds \"# with `r##\" ... \"##`")
        } else if let Some(start) = self.unclosed_quote(next) {
            self.diagnose(Span { start, end: start + 1 }, "this quote is not closed")
                .help("add `\"` where the text ends")
        } else if bare && !value.contains(':') {
            self.diagnose(next, "expected a comma")
                .help("if this is a formula or a list of names, put all of it in double quotes")
        } else {
            self.diagnose(next, "a comma is missing before this")
                .help("add `,` after the previous value")
        }
    }
}
