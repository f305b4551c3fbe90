//! What an engine must offer to follow one line of play.

use gridwright_core::game::World;
use gridwright_search::{Limit, Standing};

/// Why steps did not run to their end. The reference engine can say more.
#[derive(Clone, Copy, PartialEq)]
pub enum Interrupt {
    Refused,
    Fault,
    Stopped(Limit),
}

pub type Flow<T = ()> = Result<T, Interrupt>;

/// Where a state stands, with its score if a best solution could end there.
pub type Verdict = (Standing, Option<i64>);

pub struct Turn {
    pub cost: u32,
    pub verdict: Verdict,
    pub has_changed: bool,
}

/// An engine at some state of a simulation.
pub trait Player {
    /// It must be called before the first turn.
    fn judge(&mut self) -> Flow<Verdict>;
    /// Makes the rolls of the next turn those of the one with this `number`, from 1.
    fn seed(&mut self, seed: u64, number: u32);
    /// After a halt, the state is as it was.
    fn turn(&mut self) -> Flow<Turn>;
    /// Whether a warning holds. One that faults does not.
    fn warns(&mut self, warning: usize) -> Flow<bool>;
    /// Remembers the present state, in place of any other.
    fn mark(&mut self);
    fn is_at_mark(&self) -> bool;
    fn world(&self) -> World;
}

/// The end of a way.
pub struct Replayed {
    pub world: World,
    /// What the last step cost: the setup, if there is no move.
    pub paid: u32,
    pub said: Vec<String>,
}
