//! Files as text, and places in them.

mod decode;
mod runs;
mod source;

pub(crate) use decode::Decoder;
pub use runs::{Misfit, Runs};
pub use source::{Source, Span};
