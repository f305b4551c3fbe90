//! How states and events are shown. No game logic lives here.

mod legend;
#[cfg(feature = "cli")]
pub(crate) mod paint;
#[cfg(feature = "cli")]
pub(crate) mod story;
#[cfg(feature = "cli")]
pub(crate) mod trace;

pub(crate) use legend::Legend;
