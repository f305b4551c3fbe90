//! Text as gridwright reads and writes it, for programs whose own text is to match.

pub(crate) mod frame;
pub(crate) mod legend;
pub(crate) mod letters;
pub(crate) mod notation;
mod range;

use std::io::Read;

use gridwright_core::text::Source;
pub use gridwright_core::wording::{grouped, plural, printable};
pub use range::read_range;

use crate::error::Result;

/// The text of a rule file or a scenario, in any encoding that those may have. Messages call it `file`.
pub fn decode(file: &str, input: impl Read + Send) -> Result<String> {
    Ok(Source::read(file, input)?.text)
}
