//! What the larger steps and the whole-board functions mean. They are written once, for any
//! [`Runtime`]: the reference engine and the sparse engine both run this code.

mod choices;
mod collisions;
mod dice;
mod event;
mod loops;
mod movement;
mod overlay;
mod piles;
mod rolls;
mod runtime;
mod targeting;
pub mod traversals;

pub use choices::{choose, each_choice};
pub use collisions::Collisions;
pub use dice::{Dice, MAX_OUTCOMES, TOO_MANY_OUTCOMES, Throw, mix};
pub use event::{Event, Happened, Narrowing, Obstacle};
pub use loops::{each, repeat};
pub use movement::move_all;
pub use overlay::Overlay;
pub use piles::restack;
pub use rolls::{REFUSED_AFTER_ROLL, roll};
pub use runtime::{Cell, Id, Location, Outcome, Runtime, Scratch};
pub use targeting::target;
