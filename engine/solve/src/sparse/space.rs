//! The sparse engine as a space to search.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::fast::FixedState;
use gridwright_core::game::{KindId, Op, World};
use gridwright_core::semantics::{Dice, Id};
use gridwright_search::{
    Children, Interner, Limit, Offered, Setup, Space, Standing, Verdicts, Via, Watch, Worked,
    Worker,
};

use super::keys::Layout;
use super::program::Program;
use super::run::Run;
use super::tree::{Additions, Tree};
use super::world::SparseWorld;
use crate::model::{Engine, Model, Problem};
use crate::player::{Flow, Interrupt};
use crate::scenery::changing;
use crate::state::State;

pub struct Sparse {
    problem: Problem,
    program: Arc<Program>,
    changing: Vec<KindId>,
    layout: Layout,
    tree: Tree,
    trees: Interner,
    /// From this step on, the turn concerns only the tree and the scenery: a fire spreads, say. So
    /// it does the same after most moves of a layer, and is run once for them all. In a game with
    /// rolls, it is the part that is run once for each outcome.
    tail: usize,
    /// The key of the board before its setup.
    origin: Vec<u64>,
    /// Worlds of that board, which no worker has.
    idle: Mutex<Vec<SparseWorld>>,
}

impl Sparse {
    pub fn new(problem: Problem, program: Arc<Program>, watch: &Watch) -> Result<Self, Limit> {
        let (stage, game) = (&*problem.stage, &*problem.stage.game);
        let changing = changing(game);
        let mut run = Run::new(stage, &problem.start, None, watch, program.slots)?;
        let mut most: Vec<_> = run.world.members.iter().map(|it| Some(it.len())).collect();
        if game.has_setup_to_choose() || game.has_chance {
            game.setup.iter().for_each(|step| {
                step.visit(&mut |step| step.multiplied().iter().for_each(|&it| most[it] = None))
            });
        } else if !game.setup.is_empty() {
            run.world.savepoint();
            if let Err(Interrupt::Stopped(limit)) = program.set_up(&mut run, &[]) {
                return Err(limit);
            }
            most.iter_mut()
                .zip(&run.world.members)
                .for_each(|(most, now)| *most = (*most).max(Some(now.len())));
            run.world.roll_back();
        }
        let world = { run }.world;
        let layout = Layout::new(stage, &world, changing.iter().map(|&kind| (kind, most[kind])));
        let (tree, trees) = (Tree::new(stage, &layout.in_tree), Interner::default());
        let mut origin = layout.blank();
        layout.write(&world, &mut origin, &mut Vec::new(), |_| true);
        if !layout.in_tree.is_empty() {
            let mut pool = trees.lock();
            layout.tree.set(&mut origin, tree.read(&mut pool, &world)?.into());
            pool.pin();
        }
        let is_apart = |source| {
            layout.in_tree.contains(&source)
                || source < game.kinds.len() && !changing.contains(&source)
        };
        let tail = if game.has_chance { program.rolling_tail() } else { program.tail(is_apart) };
        let idle = vec![world].into();
        Ok(Self { problem, program, changing, layout, tree, trees, tail, origin, idle })
    }

    /// For work that runs no rule.
    fn with_scratch<T>(&self, work: impl FnOnce(&mut Scratch) -> T) -> T {
        let watch = Watch::new(u64::MAX, Some(usize::MAX), None, None);
        let mut scratch = self.scratch(&watch).unwrap_or_else(|_| unreachable!("it has no limit"));
        let result = work(&mut scratch);
        scratch.release();
        result
    }

    fn scratch<'a>(&'a self, watch: &'a Watch) -> Result<Scratch<'a>, Limit> {
        let Problem { stage, start, .. } = &self.problem;
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let (mut run, loaded) =
            (Run::new(stage, start, idle, watch, self.program.slots)?, self.origin.clone());
        if stage.game.has_chance {
            *run.dice() = Dice::listing();
        }
        Ok(Scratch {
            run,
            codec: KeyCodec {
                space: self,
                watch,
                key: loaded.clone(),
                loaded,
                evolved: Default::default(),
                codes: Default::default(),
                leaves: Default::default(),
                bytes: Default::default(),
                additions: Default::default(),
            },
        })
    }
}

impl Model for Sparse {
    fn engine(&self) -> Engine {
        Engine::Compiled
    }

    fn method(&self) -> String {
        super::METHOD.into()
    }

    fn world(&self, key: &[u32]) -> World {
        self.with_scratch(|scratch| {
            scratch.load(key);
            scratch.run.world.to_world(&self.problem.stage, &self.problem.start, &self.changing)
        })
    }

    fn read(&self, keys: &[u32], visit: &mut dyn FnMut(&dyn State)) {
        self.with_scratch(|scratch| {
            for key in keys.chunks_exact(self.width()) {
                scratch.load(key);
                visit(&scratch.run.world);
            }
        })
    }
}

impl Space for Sparse {
    fn width(&self) -> usize {
        self.layout.words()
    }

    fn key_bits(&self) -> usize {
        self.layout.bits
    }

    fn batch(&self) -> usize {
        128
    }

    fn interner(&self) -> Option<&Interner> {
        Some(&self.trees)
    }

    fn worker<'a>(&'a self, watch: &'a Watch) -> Box<dyn Worker + 'a> {
        Box::new(SparseWorker { space: self, watch, scratches: [None, None] })
    }
}

/// Translates between a world and keys.
struct KeyCodec<'a> {
    space: &'a Sparse,
    watch: &'a Watch,
    /// The key of the state that the world has apart from its savepoints, and the latest other.
    loaded: Vec<u64>,
    key: Vec<u64>,
    /// The latest tree that the turn's tail was run on, and the one that it made.
    evolved: Option<[u64; 2]>,
    codes: Vec<u64>,
    leaves: Vec<u32>,
    bytes: Vec<u8>,
    additions: Additions,
}

#[inline(always)]
fn may_have(kinds: u64, kind: KindId) -> bool {
    kinds >> (kind % 64) & 1 == 1
}

impl KeyCodec<'_> {
    /// Makes `key` that of the world, which has one savepoint open.
    #[inline]
    fn write(&mut self, world: &SparseWorld) -> Flow {
        let (Sparse { layout, tree, trees, .. }, touched) = (self.space, world.touched_kinds());
        self.key.iter_mut().zip(&self.loaded).for_each(|(word, &loaded)| *word = loaded);
        layout.write(world, &mut self.key, &mut self.codes, |kind| may_have(touched, kind));
        if !layout.in_tree.iter().any(|&kind| may_have(touched, kind)) {
            return Ok(());
        }
        self.leaves.clear();
        let in_tree = world.touched().filter(|body| layout.in_tree.contains(&body.kind.into()));
        self.leaves.extend(in_tree.map(|body| Tree::leaf_of(body.cell)));
        self.leaves.sort_unstable();
        self.leaves.dedup();
        let (mut pool, root) = (trees.lock(), layout.tree.get(&self.loaded) as u32);
        let root = tree.update(&mut pool, world, root, &self.leaves, &mut self.bytes);
        layout.tree.set(&mut self.key, root.map_err(Interrupt::Stopped)?.into());
        self.watch.afford(pool.bytes()).map_err(Interrupt::Stopped)
    }

    /// The same, after the turn's tail.
    #[inline]
    fn end_turn(&mut self, run: &mut Run) -> Flow {
        let &Sparse { ref program, ref layout, tail, .. } = self.space;
        if tail == program.turn_length() {
            return self.write(&run.world);
        }
        let (touched, before) = (run.world.touched_kinds(), layout.tree.get(&self.loaded));
        let is_as_loaded = !layout.in_tree.iter().any(|&kind| may_have(touched, kind));
        if let Some([_, after]) = self.evolved.filter(|&[from, _]| is_as_loaded && from == before) {
            return self.write(&run.world).map(|()| layout.tree.set(&mut self.key, after));
        }
        program.end_turn(run, tail)?;
        self.write(&run.world)?;
        if is_as_loaded {
            self.evolved = Some([before, layout.tree.get(&self.key)]);
        }
        Ok(())
    }

    /// Adds each outcome of the turn's tail, in a game with rolls.
    fn add_outcomes(&mut self, run: &mut Run, via: Via, out: &mut Children) -> Flow {
        let &Sparse { ref program, tail, .. } = self.space;
        let written = self.write(&run.world);
        if written.is_err() || tail == program.turn_length() {
            return self.add(run, written, via, out);
        }
        // Keys are written from the changes since the innermost savepoint.
        let (parent, paid) = (self.loaded.clone(), run.paid);
        self.loaded.clone_from(&self.key);
        let added = loop {
            run.world.savepoint();
            run.dice().begin();
            run.paid = paid;
            let written = program.end_turn(run, tail).and_then(|()| self.write(&run.world));
            let added = self.add(run, written, via, out);
            run.world.roll_back();
            if added.is_err() || !run.dice().next_outcome() {
                break added;
            }
        };
        self.loaded = parent;
        added
    }

    /// Adds the state whose key has been `written`, unless that was refused.
    #[inline]
    fn add(&self, run: &Run, written: Flow, via: Via, out: &mut Children) -> Flow {
        match written {
            Ok(()) => {
                let words =
                    (0..self.space.width()).map(|it| (self.key[it / 2] >> (it % 2 * 32)) as u32);
                out.keys.extend(words);
                out.note(via, run.stage.game.has_costs.then_some(run.paid));
                if run.stage.game.has_chance {
                    out.chances.push(run.cache.scratch.dice.chance());
                }
            }
            Err(Interrupt::Refused) => {}
            Err(halt) => {
                out.fault = (halt == Interrupt::Fault).then_some(via);
                return written;
            }
        }
        Ok(())
    }

    fn has_changed(&self) -> bool {
        self.key.iter().zip(&self.loaded).any(|(own, loaded)| own != loaded)
    }
}

struct Scratch<'a> {
    run: Run<'a>,
    codec: KeyCodec<'a>,
}

impl Scratch<'_> {
    #[inline]
    fn load(&mut self, wanted: &[u32]) {
        for (word, halves) in self.codec.key.iter_mut().zip(wanted.chunks(2)) {
            *word = u64::from(halves[0]) | u64::from(halves.get(1).copied().unwrap_or(0)) << 32;
        }
        self.arrive();
    }

    fn load_origin(&mut self) {
        self.codec.key.clone_from(&self.codec.space.origin);
        self.arrive();
    }

    /// Changes the world to the state of the codec's latest key.
    #[inline]
    fn arrive(&mut self) {
        let (world, KeyCodec { space, loaded, key, additions, .. }) =
            (&mut self.run.world, &mut self.codec);
        let Sparse { layout, tree, trees, .. } = space;
        layout.clear(world, loaded, key);
        let roots = [&loaded, &key].map(|key| layout.tree.get(key) as u32);
        if roots[0] != roots[1] {
            tree.change(&trees.lock(), world, roots, additions);
        }
        layout.fill(world, loaded, key);
        std::mem::swap(loaded, key);
    }

    fn release(mut self) {
        let space = self.codec.space;
        // A search may forget every other tree.
        self.load_origin();
        space.idle.lock().unwrap_or_else(PoisonError::into_inner).push(self.run.world);
    }
}

/// It judges in one scratch world and expands in another, so that neither need go back and forth
/// between the trees of two layers.
struct SparseWorker<'a> {
    space: &'a Sparse,
    watch: &'a Watch,
    scratches: [Option<Scratch<'a>>; 2],
}

impl<'a> SparseWorker<'a> {
    fn scratch(&mut self, is_judging: bool) -> Worked<&mut Scratch<'a>> {
        let is_apart = is_judging && !self.space.layout.in_tree.is_empty();
        let scratch = &mut self.scratches[usize::from(is_apart)];
        match scratch {
            Some(scratch) => Ok(scratch),
            None => Ok(scratch.insert(self.space.scratch(self.watch)?)),
        }
    }
}

impl Drop for SparseWorker<'_> {
    fn drop(&mut self) {
        let Sparse { layout, origin, .. } = self.space;
        // To take back another tree could cost as much as to make a world anew.
        let is_near =
            |scratch: &Scratch| layout.tree.get(&scratch.codec.loaded) == layout.tree.get(origin);
        let scratches = self.scratches.iter_mut().filter_map(Option::take);
        scratches
            .filter(|scratch| is_near(scratch) && !std::thread::panicking())
            .for_each(Scratch::release);
    }
}

/// What a worker returns after a fault is noted.
fn worked(flow: Flow) -> Worked {
    if let Err(Interrupt::Stopped(limit)) = flow { Err(limit) } else { Ok(()) }
}

impl Worker for SparseWorker<'_> {
    fn offer(&mut self, chosen: &Setup) -> Worked<Offered> {
        let (space, scratch) = (self.space, self.scratch(false)?);
        scratch.load_origin();
        scratch.run.world.savepoint();
        let offered = space.program.set_up(&mut scratch.run, chosen);
        scratch.run.world.roll_back();
        match offered {
            Ok(offered) => Ok(offered.unwrap_or(Offered::Nothing)),
            Err(Interrupt::Refused) => Ok(Offered::Nothing),
            Err(Interrupt::Fault) => Ok(Offered::Fault),
            Err(Interrupt::Stopped(limit)) => Err(limit),
        }
    }

    fn start(&mut self, setups: &[Setup], out: &mut Children) -> Worked {
        let (space, scratch) = (self.space, self.scratch(false)?);
        scratch.load_origin();
        worked(setups.iter().zip(0..).try_for_each(|(setup, parent)| {
            let first = out.vias.len();
            scratch.run.dice().rewind();
            let added = loop {
                scratch.run.world.savepoint();
                let outcome = space.program.set_up(&mut scratch.run, setup);
                let written = outcome.and_then(|_| scratch.codec.write(&scratch.run.world));
                let added = scratch.codec.add(&scratch.run, written, Via { parent, label: 0 }, out);
                scratch.run.world.roll_back();
                if added.is_err() || !scratch.run.dice().next_outcome() {
                    break added;
                }
            };
            out.join_outcomes(first, space.width(), None);
            added
        }))
    }

    fn expand(&mut self, keys: &[u32], out: &mut Children) -> Worked {
        let (space, watch, scratch) = (self.space, self.watch, self.scratch(false)?);
        let (width, has_chance) = (space.width(), space.problem.stage.game.has_chance);
        worked(keys.chunks_exact(width).zip(0..).try_for_each(|(key, parent)| {
            scratch.load(key);
            scratch.run.dice().rewind();
            let first = out.keys.len();
            let tried =
                space.program.try_moves(&mut scratch.run, space.tail, |run, label, outcome| {
                    let (codec, via) = (&mut scratch.codec, Via { parent, label });
                    if has_chance && outcome.is_ok() {
                        codec.add_outcomes(run, via, out)?;
                    } else {
                        let written = outcome.and_then(|()| codec.end_turn(run));
                        if written == Err(Interrupt::Refused)
                            || written.is_ok() && !codec.has_changed()
                        {
                            return Ok(());
                        }
                        codec.add(run, written, via, out)?;
                    }
                    if out.keys.len() > first + 64 {
                        watch
                            .check_children(out.keys[first..].chunks_exact(width))
                            .map_err(Interrupt::Stopped)?;
                        watch.afford(8 * out.keys.len()).map_err(Interrupt::Stopped)?;
                    }
                    Ok(())
                });
            out.join_outcomes(first / width, width, Some(key));
            tried
        }))
    }

    fn judge(&mut self, keys: &[u32], out: &mut Verdicts) -> Worked {
        let (space, scratch) = (self.space, self.scratch(true)?);
        worked(keys.chunks_exact(space.width()).try_for_each(|key| {
            scratch.load(key);
            let (standing, score) = space.program.judge(&mut scratch.run, true)?;
            if space.problem.reads_estimate {
                let is_lost = standing == Standing::Lost;
                let estimate =
                    if is_lost { None } else { space.program.estimate(&mut scratch.run)? };
                out.estimates.push(estimate.unwrap_or(0));
            }
            out.push(standing, score);
            Ok(())
        }))
    }

    /// The class is the counters, and the populations of the kinds that the estimate names.
    fn describe(&mut self, key: &[u32], facts: &mut Vec<u64>) -> Worked<u64> {
        let (space, scratch) = (self.space, self.scratch(true)?);
        scratch.load(key);
        let (world, hasher) = (&scratch.run.world, FixedState::default());
        for &kind in &space.changing {
            let fact = |&id: &Id| hasher.hash_one((kind, world.body(id).cell, world.fields(id)));
            facts.extend(world.members[kind].iter().map(fact));
        }
        let mut class = hasher.hash_one(&world.numbers[..world.counters]);
        space.problem.stage.game.goal.estimate.iter().for_each(|estimate| {
            estimate.visit(&mut |part| {
                if let Op::Kind(kind) = part.op {
                    class = hasher.hash_one((class, world.members[kind].len()));
                }
            })
        });
        Ok(class)
    }
}
