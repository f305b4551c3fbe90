//! A designer's tools: they measure levels, find what those do not need, and make new ones.

mod audit;
mod climber;
mod generator;
mod judge;
mod levels;
mod measures;
mod mutation;
mod plot;
mod variety;
mod wishes;

pub use audit::{Audit, Part};
pub use generator::Generator;
pub(crate) use judge::{Best, Judge};
pub use levels::Levels;
pub use measures::Measure;
#[cfg(feature = "cli")]
pub(crate) use variety::read_range;
