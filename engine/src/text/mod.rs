//! How boards, moves and setups are spelt.

pub(crate) mod legend;
pub(crate) mod letters;
pub(crate) mod notation;
pub(crate) mod walls;
