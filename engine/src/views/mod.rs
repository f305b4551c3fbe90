//! How states and events are shown. No game logic lives here.

#[cfg(feature = "cli")]
pub(crate) mod board_file;
#[cfg(feature = "cli")]
pub(crate) mod explorer;
#[cfg(feature = "cli")]
pub(crate) mod export;
#[cfg(feature = "cli")]
pub(crate) mod film;
mod legend;
#[cfg(feature = "cli")]
pub(crate) mod paint;
#[cfg(feature = "cli")]
pub(crate) mod probe;
#[cfg(feature = "cli")]
pub(crate) mod story;
#[cfg(feature = "cli")]
pub(crate) mod trace;

pub(crate) use legend::Legend;
