//! How a game is shown: colours, looks, and text with formulas in it.

use super::{Checker, Meaning};
use crate::game::{Answer, Look, Rgb, Selection, Shape, Template, Type};
use crate::syntax::{Literal, Text, formula, rules as tree};
use crate::text::Span;

const MAX_SPRITE: usize = 16;

/// Each colour is legible on a light and on a dark background.
const COLORS: [(&str, Rgb); 12] = [
    ("blue", [0x3b, 0x82, 0xe6]),
    ("orange", [0xe6, 0x8a, 0x1e]),
    ("green", [0x2f, 0xa8, 0x60]),
    ("purple", [0x9d, 0x6b, 0xdb]),
    ("red", [0xe0, 0x48, 0x3e]),
    ("cyan", [0x22, 0xaa, 0xbe]),
    ("yellow", [0xd8, 0xb4, 0x1c]),
    ("pink", [0xe0, 0x6f, 0xae]),
    ("brown", [0xa6, 0x74, 0x48]),
    ("gray", [0x7d, 0x85, 0x90]),
    ("black", [0x3a, 0x3f, 0x47]),
    ("white", [0xc9, 0xce, 0xd6]),
];

fn named(name: &str) -> Option<Rgb> {
    COLORS.iter().find(|(known, _)| *known == name.replace("grey", "gray")).map(|&(_, rgb)| rgb)
}

/// A kind named after a colour has that colour. Other kinds take the first nine colours in turn.
pub(super) fn default_color(name: &str, index: usize) -> Rgb {
    named(name).unwrap_or(COLORS[index % 9].1)
}

pub(super) fn default_shape(rigid: bool) -> Shape {
    if rigid { Shape::Square } else { Shape::Circle }
}

impl Checker<'_> {
    pub(super) fn look(&mut self, tree: &tree::Look) -> Option<Look> {
        let Some(first) = tree.who.or(tree.at) else {
            let message = "a look needs `who` or `at`";
            return self.error_with(Span::default(), message, "add one in `looks`");
        };
        if tree.tint && tree.who.is_some() {
            return self
                .error(self.span(first), "a `tint` is for cells, so it has `at` and no `who`");
        }
        let who = match tree.who {
            Some(who) => self.selection(who, tree.at),
            None => self.cells(tree.at, first).map(Selection::nothing),
        };
        let names = self.optional(tree.color, Self::text)?;
        let colors = self.each(names.iter().flat_map(Text::words), Self::color)?;
        let by = self.optional(tree.by, |this, it| this.formula(it, Type::Number));
        if tree.sprite.is_empty() && (colors.len() > 1) != tree.by.is_some() {
            return self
                .error(self.span(first), "`by` goes with several colours, and picks one of them");
        }
        let sprite = self.each(&tree.sprite, |this, &row| {
            let (row, side) = (this.text(row)?, tree.sprite.len());
            let is_pixel = |c: char| {
                c == '.' || c.to_digit(10).is_some_and(|it| (it as usize) < colors.len().max(1))
            };
            if side > MAX_SPRITE || row.value.len() != side || !row.value.chars().all(is_pixel) {
                let help = "a pixel is `.`, or the place of its colour in `color`, from 0";
                let message = format!("a sprite is a square of up to {MAX_SPRITE} rows");
                return this.error_with(row.span, message, help);
            }
            Some(row.value)
        });
        let glyph = self.optional(tree.glyph, Self::template)?;
        Some(Look {
            who: who?,
            colors,
            by: by?,
            shape: tree.shape,
            glyph,
            sprite: sprite?,
            hidden: tree.hidden,
            tint: tree.tint,
        })
    }

    pub(super) fn answer(&mut self, tree: &tree::Answer, has_score: bool) -> Option<Answer> {
        self.scoped(|this| {
            let vars = ["level", "moves", "cost", "score"].map(|name| {
                let name = Text { value: name.into(), span: Span::default() };
                let var = this.new_var(&name);
                let is_free = this.scope.names.iter().all(|it| it.name.value != name.value);
                if is_free && (has_score || name.value != "score") {
                    this.bind(name, Meaning::Value { var, ty: Type::Number, grid: false });
                }
                var
            });
            let [say, otherwise] =
                [tree.say, tree.otherwise].map(|it| this.optional(it, Self::template));
            Some(Answer { say: say?, otherwise: otherwise?, vars })
        })
    }

    /// Text with formulas in braces. `{{` is a brace.
    pub(super) fn template(&mut self, literal: Literal) -> Option<Template> {
        let (text, mut template, mut done) = (self.text(literal)?, Template::new(), 0);
        let find = |from: usize, brace| text.value[from..].find(brace).map(|at| from + at);
        while let Some(open) = find(done, '{') {
            if text.value[open..].starts_with("{{") {
                template.push((text.value[done..=open].into(), None));
                done = open + 2;
                continue;
            }
            let close = find(open, '}')
                .or_else(|| self.error(text.part(open, open + 1), "this `{` is not closed"))?;
            let parsed = self.accept(formula::parse(self.source, &text.slice(open + 1, close)))?;
            template.push((text.value[done..open].into(), Some(self.expr(&parsed)?)));
            done = close + 1;
        }
        template.push((text.value[done..].into(), None));
        Some(template)
    }

    pub(super) fn color(&mut self, text: Text) -> Option<Rgb> {
        let digits =
            text.value.strip_prefix('#').filter(|it| it.len() == 6 && !it.starts_with('+'));
        let coded = digits.and_then(|it| u32::from_str_radix(it, 16).ok()).map(u32::to_be_bytes);
        coded.map(|[_, rgb @ ..]| rgb).or_else(|| named(&text.value)).or_else(|| {
            let mistake =
                self.source.diagnose(text.span, format!("unknown colour `{}`", text.value));
            let known = COLORS.map(|(name, _)| name).into_iter().chain(["#rrggbb"]);
            self.report(mistake.suggest(&text.value, known))
        })
    }
}
