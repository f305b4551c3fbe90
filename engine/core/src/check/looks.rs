//! The colours and shapes of kinds.

use super::Checker;
use crate::game::Shape;
use crate::syntax::Literal;

/// Each reads on a light and on a dark background.
const COLORS: [(&str, [u8; 3]); 12] = [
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

fn named(name: &str) -> Option<[u8; 3]> {
    COLORS.iter().find(|(known, _)| *known == name.replace("grey", "gray")).map(|&(_, rgb)| rgb)
}

/// A kind named after a colour has it; the others take the bright ones in turn.
pub(super) fn default_color(name: &str, index: usize) -> [u8; 3] {
    named(name).unwrap_or(COLORS[index % 9].1)
}

pub(super) fn default_shape(rigid: bool) -> Shape {
    if rigid { Shape::Square } else { Shape::Circle }
}

impl Checker<'_> {
    pub(super) fn color(&mut self, literal: Literal) -> Option<[u8; 3]> {
        let text = self.text(literal)?;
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
