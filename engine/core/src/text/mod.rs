//! Files as text, and places in them.

mod decode;
mod source;

pub(crate) use decode::Decoder;
pub use source::{Source, Span};
