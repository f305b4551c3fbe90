//! Edits the text of scenarios and the boards in them, and keeps all that an edit is not about.
//! Needs the `views` feature.

mod edits;
mod import;
mod level;
mod palette;
mod patterns;
mod scenario_text;
mod strokes;

pub use edits::strip_comments;
pub use import::Import;
pub use level::LevelText;
pub use scenario_text::{Change, ScenarioText};
pub use strokes::Stroke;
