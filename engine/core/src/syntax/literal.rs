//! RON values that remember where they were written.

use std::marker::PhantomData;

use ron::value::RawValue;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};

use crate::error::Diagnostic;
use crate::text::{Source, Span};

/// Any value, as the slice of the file that spells it.
#[derive(Clone, Copy, Debug)]
pub struct Literal<'a>(pub &'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Literal<'a> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self(<&RawValue>::deserialize(input)?.trim().get_ron()))
    }
}

/// The contents of a string, or a bare number or flag.
#[derive(Clone, Debug)]
pub struct Text {
    pub value: String,
    /// The span of the value, without its quotes.
    pub span: Span,
}

impl Text {
    /// The span of some bytes of the value, or of the whole value if escapes shift the offsets.
    pub fn part(&self, start: usize, end: usize) -> Span {
        match self.span.end - self.span.start == self.value.len() {
            true => Span { start: self.span.start + start, end: self.span.start + end },
            false => self.span,
        }
    }

    pub fn slice(&self, start: usize, end: usize) -> Self {
        Self { value: self.value[start..end].into(), span: self.part(start, end) }
    }

    /// The words of the value, split at spaces and commas.
    pub fn words(&self) -> impl Iterator<Item = Text> {
        let words = self.value.split(|c: char| c.is_whitespace() || c == ',');
        words.filter(|word| !word.is_empty()).map(|word| {
            let start = word.as_ptr().addr() - self.value.as_ptr().addr();
            self.slice(start, start + word.len())
        })
    }
}

impl Literal<'_> {
    pub fn text(self, source: &Source) -> Result<Text, Diagnostic> {
        let span = source.span_of(self.0);
        if let (Ok(value), Some(quote)) = (ron::from_str::<String>(self.0), self.0.find('"')) {
            let closing = quote.max(1);
            return Ok(Text {
                value,
                span: Span { start: span.start + quote + 1, end: span.end - closing },
            });
        }
        if ["true", "false"].contains(&self.0) || self.0.replace('_', "").parse::<i64>().is_ok() {
            return Ok(Text { value: self.0.into(), span });
        }
        let unquoted = self.0.trim_matches(['[', ']', '\'']).replace(['"', '\n'], "");
        let mistake = source.diagnose(span, "expected text in double quotes");
        Err(mistake.help(format!("write \"{unquoted}\"")))
    }
}

/// A map in the order written, duplicates included, so that they can be reported.
#[derive(Debug)]
pub struct Entries<'a, T>(pub Vec<(Literal<'a>, T)>);

impl<T> Default for Entries<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Entries<'a, T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct InOrder<'a, T>(PhantomData<Entries<'a, T>>);

        impl<'de: 'a, 'a, T: Deserialize<'de>> Visitor<'de> for InOrder<'a, T> {
            type Value = Entries<'a, T>;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("names and values in braces")
            }

            fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
                let entries = std::iter::from_fn(|| map.next_entry().transpose());
                entries.collect::<Result<_, _>>().map(Entries)
            }
        }

        input.deserialize_map(InOrder(PhantomData))
    }
}
