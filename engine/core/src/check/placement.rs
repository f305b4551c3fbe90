//! `Place`.

use super::Checker;
use crate::game::{Count, Expr, Placement, Tiling, Type};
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
        let (thing, is_hex) = (thing?, self.found.tiling == Tiling::Hex);
        if self.found.kinds[thing.kind].is_piled() {
            return self.error(self.span(who), "a `Place` cannot add to a pile");
        } else if is_hex && open.iter().any(|&it| self.found.fields[it].ty == Type::Direction) {
            let help = "choose a number from 0 to 5, and look the direction up in a list";
            return self.error_with(self.span(who), "on hexes, no direction is left open", help);
        }
        Some(Placement { thing, open, count, at: at? })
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
