//! A program unrolled into gates, for searching hundreds of states at once.
//!
//! The passes, in order: [`unroll`] the program; [`fold`] what never varies, and lay out a key for
//! the rest; restate each move on that key, as a [`System`]; make its [`assembly`]. [`lanes`] takes
//! batches of keys through the assembly.

mod assembly;
mod fold;
mod lanes;
mod layout;
mod machine;
mod netlist;
mod system;
mod unroll;
mod wiring;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use assembly::Assembly;
use gridwright_core::game::{Entity, Stage, World};
use gridwright_core::wording::{grouped, plural};
use gridwright_search::{Interner, Space, Watch, Worker};
pub(crate) use layout::KeyBit;
use layout::Layout;
use machine::LANES;
pub(crate) use netlist::{Latch, Netlist, Wire};
pub use system::System;
pub(crate) use unroll::{MAX_CELLS, Transition};
pub(super) use wiring::MAX_WORK;

use super::{Bits, Compiled};
use crate::model::{Engine, Model, Problem};
use crate::state::State;

#[derive(Clone)]
pub struct Circuit {
    compiled: Arc<Compiled>,
    layout: Arc<Layout>,
    assembly: Arc<Assembly>,
    /// If boards share the circuit, the planes that the current board starts with.
    written: Vec<Bits>,
    /// Use no instructions that the processor might lack, even if it has them.
    portable: bool,
}

impl Circuit {
    pub fn new(compiled: Arc<Compiled>, system: &System) -> Self {
        let assembly = Assembly::new(system, compiled.program.offers.iter().map(|it| it.count));
        let layout = system.layout.clone().into();
        Self { compiled, layout, assembly: assembly.into(), written: Vec::new(), portable: false }
    }

    /// This circuit as it runs on a processor without vector extensions.
    pub fn portable(self) -> Self {
        Self { portable: true, ..self }
    }

    /// A circuit that can [move on](Self::on) to any problem of the same
    /// [`Setting`](super::Setting). The error says why there is none.
    pub fn shared(problem: &Problem, watch: &Watch) -> Result<Self, String> {
        let compiled = Compiled::lowered(problem.clone(), true, watch)?;
        let system = System::new(&compiled, watch)?;
        Ok(Self::new(compiled.into(), &system).on(problem))
    }

    pub fn on(self, Problem { stage, start, .. }: &Problem) -> Self {
        Self { written: self.compiled.schema.written(stage, start), ..self }
    }
}

impl Model for Circuit {
    fn engine(&self) -> Engine {
        Engine::Compiled
    }

    fn method(&self) -> String {
        let Assembly { moves, goal_code, .. } = &*self.assembly;
        let gates = grouped(moves.code.gates() + goal_code.gates());
        let (moves, bits) =
            (plural(moves.labels.len(), "move"), plural(self.layout.key_bits, "bit"));
        let shared = if self.written.is_empty() { "" } else { ", shared with like boards" };
        format!("{gates} gates for {moves}, {LANES} states at a time, {bits} a state{shared}")
    }

    fn world(&self, key: &[u32]) -> World {
        self.compiled.world(self.layout.slots(&self.compiled.program, key))
    }

    /// Where a key differs from the last only in entities of one cell and no fields, those are moved
    /// in the last world.
    fn read(&self, keys: &[u32], visit: &mut dyn FnMut(&dyn State)) {
        let stage @ Stage { game, .. } = &*self.compiled.problem.stage;
        let (kinds, owners) = (self.compiled.schema.plain_kinds(stage), self.layout.owners());
        let mut keys = keys.chunks_exact(self.width()).peekable();
        let Some(&(mut last)) = keys.peek() else { return };
        let (mut world, mut gone, mut come) = (self.world(last), Vec::new(), Vec::new());
        for key in keys {
            let list = |from, to, entities: &mut Vec<Entity>| {
                entities.clear();
                self.layout.gains(&owners, from, to).try_for_each(|(slot, cell)| {
                    let (kind, cells) = ((*kinds.get(slot)?)?, smallvec::smallvec![cell]);
                    entities.push(Entity { kind, id: u32::MAX, cells, fields: Default::default() });
                    Some(())
                })
            };
            if list(key, last, &mut gone).and(list(last, key, &mut come)).is_some() {
                gone.iter().for_each(|entity| world.take(game, entity));
                come.iter().for_each(|entity| world.put(game, entity));
            } else {
                world = self.world(key);
            }
            visit(&world);
            last = key;
        }
    }
}

impl Space for Circuit {
    fn width(&self) -> usize {
        self.layout.words()
    }

    fn key_bits(&self) -> usize {
        self.layout.key_bits
    }

    fn layout(&self) -> Option<u64> {
        Some(BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.layout))
    }

    fn batch(&self) -> usize {
        const MOST_WORDS: usize = 1 << 21;
        (MOST_WORDS / self.assembly.moves.patches.len().max(1)).clamp(1, LANES)
    }

    fn interner(&self) -> Option<&Interner> {
        None
    }

    fn worker<'a>(&'a self, watch: &'a Watch) -> Box<dyn Worker + 'a> {
        Box::new(lanes::CircuitWorker::new(&self.assembly, &self.written, self.portable, watch))
    }
}
