//! `Place`.

use super::Checker;
use crate::game::{Count, Expr, Placement, Type};
use crate::syntax::{Literal, Text, formula};

impl Checker<'_> {
    pub(super) fn placement(
        &mut self,
        who: Literal,
        count: Option<Literal>,
        at: Option<Literal>,
    ) -> Option<Placement> {
        let mut open = Vec::new();
        let (thing, at) = (self.new_thing(who, Some(&mut open)), self.cells(at, who));
        let one = Count::Exactly(Expr::constant(1, Type::Number, self.span(who)));
        let count = self.optional(count, Self::count)?.unwrap_or(one);
        Some(Placement { thing: thing?, open, count, at: at? })
    }

    /// Whether `text` is that built-in `word`, which a name of the author's would hide.
    pub(super) fn is_keyword(&mut self, text: &Text, word: &str) -> bool {
        text.value.trim() == word && self.meaning(word).is_none()
    }

    fn count(&mut self, count: Literal) -> Option<Count> {
        let text = self.text(count)?;
        let end = |value| Expr::constant(value, Type::Number, text.span);
        if self.is_keyword(&text, "all") {
            return Some(Count::All);
        } else if self.is_keyword(&text, "any") {
            return Some(Count::Between(end(0), end(i64::MAX)));
        }
        let Some(dots) = text.value.find("..") else {
            return self.constant(count, Type::Number).map(Count::Exactly);
        };
        let parts = [(text.slice(0, dots), 0), (text.slice(dots + 2, text.value.len()), i64::MAX)];
        let [least, most] = parts.map(|(part, default)| {
            if part.value.trim().is_empty() {
                return Some(end(default));
            }
            let parsed = self.accept(formula::parse(self.source, &part))?;
            self.typed(&parsed, Type::Number).and_then(|it| self.expect_constant(it))
        });
        Some(Count::Between(least?, most?))
    }
}
