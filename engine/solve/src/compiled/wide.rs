//! Runs a program on one state at a time, on planes of any size.

use std::sync::Arc;

use foldhash::HashMap;

use super::Compiled;
use super::bits::Bits;
use super::evaluate::{Algebra, Evaluator};
use super::logic::Lit;
use super::program::{Coins, Effect, signed};
use crate::model::{Engine, Model, Problem};
use crate::player::{Flow, Interrupt, Player, Turn, Verdict};
use gridwright_core::game::{Dir, Geometry, World};
use gridwright_core::semantics::Dice;
use gridwright_core::wording::grouped;
use gridwright_search::{
    Children, Interner, Limit, Offered, Options, Setup, Space, Standing, Verdicts, Via, Watch,
    Worked, Worker,
};

pub struct Wide {
    compiled: Arc<Compiled>,
    states: Interner,
}

impl Wide {
    pub fn new(compiled: Arc<Compiled>) -> Self {
        Self { compiled, states: Interner::default() }
    }

    pub fn player<'a>(&'a self, world: &World, watch: &'a Watch) -> impl Player + use<'a> {
        let slots = self.compiled.schema.read(&self.compiled.problem.stage, world);
        Simulator { runner: self.runner(watch), slots, mark: Vec::new() }
    }

    fn runner<'a>(&'a self, watch: &'a Watch) -> Runner<'a> {
        let geometry = self.compiled.program.geometry;
        let (masks, dice) = (HashMap::default(), Dice::default());
        let algebra = Known { geometry, masks, dice, space: self, watch, bytes: 0, work: 0 };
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
    dice: Dice,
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

    fn coins(&mut self, Coins { throw, times, total }: Coins) -> Bits {
        Bits::from_words(self.geometry.cells(), self.dice.coins(throw, times, total))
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
        self.work = 0;
        self.watch.afford(self.bytes + self.space.states.bytes())?;
        self.watch.check()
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
        let planes = setup.iter().map(|cells| {
            Bits::from_cells(cells.iter().map(|&cell| cell as usize), geometry.cells())
        });
        self.planes.set_choices(planes.collect());
    }

    /// `None` if the goal faults.
    fn verdict(&mut self, slots: Vec<Bits>) -> Worked<Option<Verdict>> {
        let (goal, planes) = (&self.space.compiled.program.goal, &mut self.planes);
        planes.set_state(slots);
        let standing = match () {
            _ if holds(planes, goal.fault)? => return Ok(None),
            _ if holds(planes, goal.lost)? => Standing::Lost,
            _ if holds(planes, goal.won)? => Standing::Won,
            _ if holds(planes, goal.drawn)? => Standing::Drawn,
            _ if holds(planes, goal.replying)? => Standing::Replying,
            _ => Standing::Playing,
        };
        let digits = holds(planes, goal.scored)?.then(|| planes.values(&goal.score)).transpose()?;
        Ok(Some((standing, digits.map(|digits| signed(digits.iter().map(|it| it.get(0)))))))
    }
}

struct Simulator<'a> {
    runner: Runner<'a>,
    slots: Vec<Bits>,
    mark: Vec<Bits>,
}

impl Simulator<'_> {
    fn is_at(&self, slots: &[Bits]) -> bool {
        let cells = self.runner.planes.algebra.geometry.cells();
        self.slots.iter().zip(slots).all(|(own, other)| !own.xor(other, cells).any(cells))
    }
}

impl Player for Simulator<'_> {
    fn judge(&mut self) -> Flow<Verdict> {
        self.runner.verdict(self.slots.clone()).map_err(Interrupt::Stopped)?.ok_or(Interrupt::Fault)
    }

    fn seed(&mut self, seed: u64, number: u32) {
        self.runner.planes.algebra.dice.seed(seed, number);
    }

    fn turn(&mut self) -> Flow<Turn> {
        let variants = &self.runner.space.compiled.program.move_groups[0].variants;
        let (_, turn) = variants.first().ok_or(Interrupt::Refused)?;
        let (next, cost) =
            match outcome(&mut self.runner.planes, turn).map_err(Interrupt::Stopped)? {
                Outcome::State(next, cost) => (next, cost.unwrap_or(0)),
                Outcome::Illegal => return Err(Interrupt::Refused),
                Outcome::Fault => return Err(Interrupt::Fault),
            };
        let verdict = self
            .runner
            .verdict(next.clone())
            .map_err(Interrupt::Stopped)?
            .ok_or(Interrupt::Fault)?;
        let has_changed = !self.is_at(&next);
        self.slots = next;
        Ok(Turn { cost, verdict, has_changed })
    }

    fn warns(&mut self, warning: usize) -> Flow<bool> {
        let flag = self.runner.space.compiled.program.warnings[warning];
        holds(&mut self.runner.planes, flag).map_err(Interrupt::Stopped)
    }

    fn mark(&mut self) {
        self.mark.clone_from(&self.slots);
    }

    fn is_at_mark(&self) -> bool {
        self.is_at(&self.mark)
    }

    fn world(&self) -> World {
        self.runner.space.compiled.world(self.slots.clone())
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
            let cells = cells.into_iter().map(|cell| cell as u32).collect();
            Offered::Some(Options::exactly(offer.count, cells))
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
                watch.check_children(children.iter().map(|(_, child, _)| child.unwrap_or(key)))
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
        for &key in keys {
            let Some((standing, score)) = self.verdict(self.space.slots(key))? else { break };
            let estimate = &self.space.compiled.program.goal.estimate;
            if !estimate.is_empty() {
                out.estimates
                    .push(signed(self.planes.values(estimate)?.iter().map(|it| it.get(0))));
            }
            out.push(standing, score);
        }
        Ok(())
    }
}
