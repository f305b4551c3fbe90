//! Runs a program on one state at a time, on planes of any size.

use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use foldhash::HashMap;

use super::Compiled;
use super::bits::Bits;
use super::evaluate::{Algebra, Evaluator};
use super::logic::Lit;
use super::program::{Effect, signed};
use crate::model::{Engine, Model, Problem, status_of};
use gridwright_core::game::{Dir, Geometry, Status, World};
use gridwright_core::wording::grouped;
use gridwright_search::{
    Children, Interner, Interrupt, Limit, Offered, Setup, Space, Standing, Verdicts, Via, Watch,
    Worked, Worker,
};

pub struct Wide {
    compiled: Arc<Compiled>,
    states: Interner,
    /// Operations left before it gives up.
    fuel: AtomicIsize,
}

/// How far a simulation got.
pub struct Simulated {
    pub world: World,
    pub status: Status,
    pub played: u32,
    pub cost: u64,
    /// What stopped it, if a limit did.
    pub limit: Option<Limit>,
    /// For each of the rules' warnings, the first turn after which it held.
    pub warned: Vec<Option<u32>>,
}

impl Wide {
    pub fn new(compiled: Arc<Compiled>) -> Self {
        Self { compiled, states: Interner::default(), fuel: isize::MAX.into() }
    }

    /// It gives up after an eighth of the time that a circuit would take to build.
    pub fn on_trial(compiled: Arc<Compiled>) -> Self {
        Self { fuel: (compiled.unrolling_effort() / 8).into(), ..Self::new(compiled) }
    }

    /// Runs up to `turns` from a start that is in play, and stops before one that is illegal or faults.
    pub fn simulate(&self, turns: u32, watch: &Watch) -> Simulated {
        let Compiled { problem, schema, .. } = &*self.compiled;
        let mut runner = self.runner(watch);
        let mut slots = schema.read(&problem.stage, &problem.start);
        let (mut standing, mut played, mut cost, mut limit) = (Standing::Playing, 0, 0, None);
        let mut warned = vec![None; problem.stage.game.warnings.len()];
        runner.planes.set_state(slots.clone());
        while played < turns && standing == Standing::Playing && limit.is_none() {
            match runner.turn(played, &mut warned) {
                Ok(Some((next, paid, verdict))) => {
                    (slots, standing) = (next, verdict);
                    played += 1;
                    cost += u64::from(paid);
                }
                Err(Interrupt::Limit(reached)) => limit = Some(reached),
                Ok(None) | Err(Interrupt::GaveUp) => break,
            }
        }
        let (world, status) = (self.compiled.world(slots), status_of(standing));
        Simulated { world, status, played, cost, limit, warned }
    }

    fn runner<'a>(&'a self, watch: &'a Watch) -> Runner<'a> {
        let geometry = self.compiled.program.geometry;
        let algebra =
            Known { geometry, masks: HashMap::default(), space: self, watch, bytes: 0, work: 0 };
        Runner { space: self, planes: Evaluator::new(&self.compiled.program, algebra) }
    }

    fn key(&self, slots: &[Bits], watch: &Watch) -> Result<u32, Limit> {
        let program = &self.compiled.program;
        let mut numbers = Vec::new();
        for (slot, bits) in program.slots.iter().zip(slots) {
            if slot.single {
                numbers.push(bits.get(0).into());
                continue;
            }
            let words = bits.words(program.geometry.cells());
            let mut last = 0;
            numbers.push(words.len() as i64);
            for (index, word) in words {
                numbers
                    .extend([i64::from(index - std::mem::replace(&mut last, index)), word as i64]);
            }
        }
        self.states.key(&numbers, watch)
    }

    fn slots(&self, key: u32) -> Vec<Bits> {
        let program = &self.compiled.program;
        let mut numbers = self.states.numbers(key).into_iter();
        let mut next = || numbers.next().unwrap_or(0);
        let slots = program.slots.iter().map(|slot| {
            let (length, mut index) = (next(), 0);
            let words = (0..if slot.single { 0 } else { length }).map(|_| {
                index += next() as u32;
                (index, next() as u64)
            });
            Bits::sparse(words.collect(), program.geometry.cells())
                .negated_if(slot.single && length == 1)
        });
        slots.collect()
    }
}

impl Model for Wide {
    fn engine(&self) -> Engine {
        Engine::Compiled
    }

    fn method(&self) -> String {
        format!("{} operations on bit planes, a state at a time", grouped(self.compiled.size()))
    }

    fn world(&self, key: &[u32]) -> World {
        self.compiled.world(self.slots(key[0]))
    }
}

impl Space for Wide {
    fn interner(&self) -> Option<&Interner> {
        Some(&self.states)
    }

    fn worker<'a>(&'a self, watch: &'a Watch) -> Box<dyn Worker + 'a> {
        Box::new(self.runner(watch))
    }
}

/// Planes whose bits are all known.
struct Known<'a> {
    geometry: Geometry,
    /// For each offset and each sense of a plane, the cells that a shift must clear or set.
    masks: HashMap<(Dir, bool), Bits>,
    space: &'a Wide,
    watch: &'a Watch,
    /// What the evaluator holds, and the work since the limits were last looked at.
    bytes: usize,
    work: usize,
}

impl Known<'_> {
    /// The cells that a shift by `dir` keeps on the board, or else those that it fills.
    fn mask(&mut self, dir: Dir, filled: bool) -> &Bits {
        let Geometry { rows, cols, .. } = self.geometry;
        self.masks.entry((dir, filled)).or_insert_with(|| {
            let dir = if filled { dir.reversed() } else { dir };
            let lost = |by: i32, size: usize| {
                if by < 0 { 0..by.unsigned_abs() as usize } else { size - by as usize..size }
            };
            let row = |row| {
                if lost(dir.rows, rows).contains(&row) { 0..cols } else { lost(dir.cols, cols) }
                    .map(move |col| row * cols + col)
            };
            Bits::from_cells((0..rows).flat_map(row), rows * cols).negated_if(true)
        })
    }
}

impl Algebra for Known<'_> {
    type Plane = Bits;

    fn fixed(&mut self, bits: &Bits) -> Bits {
        bits.clone()
    }

    fn negated_if(plane: Bits, negate: bool) -> Bits {
        plane.negated_if(negate)
    }

    fn known(plane: &Bits) -> Option<bool> {
        plane.uniform()
    }

    fn support(&self, plane: &Bits) -> Vec<usize> {
        plane.cells(self.geometry.cells()).collect()
    }

    fn cell(&mut self, cell: usize) -> Bits {
        Bits::from_cells([cell], self.geometry.cells())
    }

    #[inline]
    fn and(&mut self, a: &Bits, b: &Bits, negate: [bool; 2]) -> Bits {
        a.and_negated(b, negate, self.geometry.cells())
    }

    fn xor(&mut self, a: &Bits, b: &Bits) -> Bits {
        a.xor(b, self.geometry.cells())
    }

    fn shift(&mut self, plane: &Bits, dir: Dir) -> Bits {
        let cells = self.geometry.cells();
        let by = i64::from(dir.rows) * self.geometry.cols as i64 + i64::from(dir.cols);
        let (stored, inverted) = plane.as_stored();
        let kept = match dir.cols {
            0 => stored,
            cols => stored.and(self.mask(Dir::new(0, cols), false), cells),
        };
        let moved = kept.slide(by, cells);
        if inverted { moved.negated_if(true).and(self.mask(dir, true), cells) } else { moved }
    }

    fn any(&mut self, plane: &Bits) -> Bits {
        Bits::filled(plane.any(self.geometry.cells()))
    }

    fn at(&mut self, cell: &Bits, plane: &Bits) -> Bits {
        Bits::filled(cell.and(plane, self.geometry.cells()).any(self.geometry.cells()))
    }

    fn first(&mut self, plane: &Bits) -> Bits {
        plane.first(self.geometry.cells())
    }

    fn count(&mut self, plane: &Bits, digits: usize) -> Vec<Bits> {
        let count = plane.count(self.geometry.cells());
        (0..digits).map(|digit| Bits::filled(count >> digit & 1 == 1)).collect()
    }

    fn bytes(plane: &Bits) -> usize {
        plane.bytes()
    }

    #[inline]
    fn account(&mut self, freed: usize, taken: usize) -> Worked {
        /// An operation on small planes takes as long as one on this many bytes.
        const OVERHEAD: usize = 256;
        self.bytes = self.bytes + taken - freed;
        self.work += OVERHEAD + taken;
        if self.work < 256 * OVERHEAD {
            return Ok(());
        }
        if self.space.fuel.fetch_sub((std::mem::take(&mut self.work) / OVERHEAD) as isize, Relaxed)
            < 0
        {
            return Err(Interrupt::GaveUp);
        }
        self.watch.afford(self.bytes + self.space.states.bytes())?;
        Ok(self.watch.check()?)
    }
}

enum Outcome {
    /// With its cost, if the game has any.
    State(Vec<Bits>, Option<u32>),
    Illegal,
    Fault,
}

fn holds(planes: &mut Evaluator<Known>, flag: Lit) -> Worked<bool> {
    Ok(planes.value(flag)?.get(0))
}

fn outcome(planes: &mut Evaluator<Known>, effect: &Effect) -> Worked<Outcome> {
    Ok(if holds(planes, effect.fault)? {
        Outcome::Fault
    } else if holds(planes, effect.legal)? {
        let digits = planes.values(&effect.cost)?;
        let cost =
            digits.iter().rev().map(|it| u32::from(it.get(0))).reduce(|sum, it| sum << 1 | it);
        Outcome::State(planes.values(&effect.slots)?, cost)
    } else {
        Outcome::Illegal
    })
}

struct Runner<'a> {
    space: &'a Wide,
    planes: Evaluator<'a, Known<'a>>,
}

impl Runner<'_> {
    fn choose(&mut self, setup: &Setup) {
        let geometry = self.planes.algebra.geometry;
        let plane = |cells: &Vec<u32>| {
            Bits::from_cells(cells.iter().map(|&cell| cell as usize), geometry.cells())
        };
        self.planes.set_choices(setup.iter().map(plane).collect());
    }

    /// Plays a simulation's turn, and tells its cost. `None` if it is illegal or faults.
    fn turn(
        &mut self,
        played: u32,
        warned: &mut [Option<u32>],
    ) -> Worked<Option<(Vec<Bits>, u32, Standing)>> {
        let Known { watch, bytes, .. } = self.planes.algebra;
        let variants = &self.space.compiled.program.families[0].variants;
        let Some((_, turn)) = variants.first() else { return Ok(None) };
        watch.report(played, played.into(), bytes)?;
        let Outcome::State(next, cost) = outcome(&mut self.planes, turn)? else { return Ok(None) };
        self.planes.set_state(next.clone());
        let Some(standing) = self.standing()? else { return Ok(None) };
        for (first, &flag) in warned.iter_mut().zip(&self.space.compiled.program.warnings) {
            if first.is_none() && holds(&mut self.planes, flag)? {
                *first = Some(played + 1);
            }
        }
        Ok(Some((next, cost.unwrap_or(0), standing)))
    }

    /// `None` if `win` or `lose` faults.
    fn standing(&mut self) -> Worked<Option<Standing>> {
        let goal = &self.space.compiled.program.goal;
        for (flag, standing) in
            [(goal.fault, None), (goal.lost, Some(Standing::Lost)), (goal.won, Some(Standing::Won))]
        {
            if holds(&mut self.planes, flag)? {
                return Ok(standing);
            }
        }
        Ok(Some(Standing::Playing))
    }
}

impl Worker for Runner<'_> {
    fn offer(&mut self, chosen: &Setup) -> Worked<Offered> {
        let offer = &self.space.compiled.program.offers[chosen.len()];
        self.choose(chosen);
        Ok(if holds(&mut self.planes, offer.fault)? {
            Offered::Fault
        } else if holds(&mut self.planes, offer.legal)? {
            let plane = self.planes.value(offer.cells)?;
            let cells = self.planes.algebra.support(&plane);
            Offered::Some {
                options: cells.into_iter().map(|cell| cell as u32).collect(),
                count: offer.count,
            }
        } else {
            Offered::Nothing
        })
    }

    fn start(&mut self, setups: &[Setup], out: &mut Children) -> Worked {
        let watch = self.planes.algebra.watch;
        for (setup, parent) in setups.iter().zip(0..) {
            let via = Via { parent, label: 0 };
            self.choose(setup);
            match outcome(&mut self.planes, &self.space.compiled.program.setup)? {
                Outcome::State(slots, cost) => {
                    out.push(&[self.space.key(&slots, watch)?], via, cost)
                }
                Outcome::Illegal => {}
                Outcome::Fault => {
                    out.fault = Some(via);
                    break;
                }
            }
        }
        Ok(())
    }

    fn expand(&mut self, keys: &[u32], out: &mut Children) -> Worked {
        let (space, mut children) = (self.space, Vec::new());
        for (&key, parent) in keys.iter().zip(0..) {
            self.planes.set_state(space.slots(key));
            let Problem { moves, .. } = &space.compiled.problem;
            self.planes.each_move(moves, &mut |planes, label, effect| {
                let watch = planes.algebra.watch;
                let (child, cost) = match outcome(planes, effect)? {
                    Outcome::State(slots, cost) => (Some(space.key(&slots, watch)?), cost),
                    Outcome::Fault => (None, None),
                    Outcome::Illegal => return Ok(()),
                };
                children.push((label, child, cost));
                Ok(watch
                    .check_children(children.iter().map(|(_, child, _)| child.unwrap_or(key)))?)
            })?;
            children.sort_unstable();
            for (label, child, cost) in
                children.drain(..).filter(|&(_, child, _)| child != Some(key))
            {
                let Some(child) = child else {
                    out.fault = Some(Via { parent, label });
                    return Ok(());
                };
                out.push(&[child], Via { parent, label }, cost);
            }
        }
        Ok(())
    }

    fn judge(&mut self, keys: &[u32], out: &mut Verdicts) -> Worked {
        let goal = &self.space.compiled.program.goal;
        for &key in keys {
            self.planes.set_state(self.space.slots(key));
            let Some(standing) = self.standing()? else { break };
            let digits = holds(&mut self.planes, goal.scored)?
                .then(|| self.planes.values(&goal.score))
                .transpose()?;
            out.push(standing, digits.map(|digits| signed(digits.iter().map(|it| it.get(0)))));
        }
        Ok(())
    }
}
