//! What an engine must offer to play moves that come from outside, one at a time.

use gridwright_core::game::{KindId, World};
use gridwright_search::{Setup, Watch};

use crate::player::{Flow, Verdict};

/// An engine on one board. After an interrupt, the engine must be set up anew.
pub trait Stepper: Send + Sync {
    /// Gives the rolls of the next setup, and of the moves after it, another seed than the stage's.
    fn reseed(&mut self, seed: u64);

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

    /// By cell: the kind plus one, or 0 for none.
    fn layer(&self, layer: usize) -> &[u8];

    fn counters(&self) -> &[i64];

    /// Calls `visit` on each cell that has this kind.
    fn visit(&self, kind: KindId, visit: &mut dyn FnMut(Occupant));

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

/// One cell of an entity.
pub struct Occupant<'a> {
    pub cell: usize,
    pub first_cell: usize,
    /// In the order of its kind's fields. More may follow.
    pub fields: &'a [i64],
}
