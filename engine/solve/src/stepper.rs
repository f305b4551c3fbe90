//! What an engine must offer to play moves that come from outside, one at a time.

use gridwright_core::game::World;
use gridwright_search::{Setup, Watch};

use crate::player::{Flow, Verdict};
use crate::state::State;

/// An engine on one board. After an interrupt, the engine must be set up anew.
pub trait Stepper: Send + Sync {
    /// Gives the rolls another seed than the stage's. They go on as if so many moves were `played`.
    fn reseed(&mut self, seed: u64, played: u32);

    /// Goes back to the board, and runs the setup as far as `chosen` takes it. Each of its entries
    /// must be among those that were offered.
    fn set_up(&mut self, chosen: &Setup, watch: &Watch) -> Flow<Prepared>;

    /// Plays a legal move, if one is given, and judges the state. If the game goes on, the moves that
    /// change it or roll are added to `legal`, in canonical order.
    fn advance(
        &mut self,
        label: Option<u32>,
        legal: Option<&mut Vec<u32>>,
        watch: &Watch,
    ) -> Flow<Arrival>;

    /// Whether a warning holds in the state that was last judged. One that faults does not.
    fn warns(&mut self, warning: usize, watch: &Watch) -> Flow<bool>;

    fn state(&self) -> &dyn State;

    fn world(&self) -> World;

    fn duplicate(&self) -> Box<dyn Stepper>;
}

impl Clone for Box<dyn Stepper> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

pub enum Prepared {
    /// The next `Place`, which is not open, takes any `count` of these cells, which are in order.
    Offer {
        cells: Vec<u32>,
        count: usize,
    },
    Done {
        paid: u32,
    },
}

pub struct Arrival {
    /// What the move cost.
    pub paid: u32,
    pub verdict: Verdict,
}
