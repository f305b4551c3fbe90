//! Maps the base game, which is the game without its labels, with the reference engine.

use foldhash::HashMap;
use gridwright_core::game::{Entity, World};
use gridwright_core::reference::{Halt, Machine, Ran};
use gridwright_search::{Space, Watch};

use super::labels::Labels;
use super::meter::Meter;
use super::puzzle::{BaseState, Edge, Place, Puzzle, Shift};
use super::{Abandoned, Tried};
use crate::model::{Model, Problem};
use crate::reference::{Reference, machine};

/// With more base states, only the smallest tables would fit.
const MOST_STATES: usize = 1 << 14;

pub async fn map(problem: &Problem, watch: &Watch) -> Tried<Puzzle> {
    let labels = Labels::find(&problem.stage).map_err(Abandoned::Declined)?;
    let cells = problem.stage.geometry.cells();
    if cells > MOST_STATES {
        return Err(Abandoned::Declined("the board is too large"));
    }
    let mut mapper = Mapper {
        problem,
        labels,
        watch,
        space: Reference::new(problem.clone()),
        keys: Vec::new(),
        numbers: HashMap::default(),
        cells: Vec::new(),
        places: vec![None; cells],
        puzzle: Puzzle::default(),
    };
    mapper.run().await?;
    Ok(mapper.puzzle)
}

struct Mapper<'a> {
    problem: &'a Problem,
    labels: Labels<'a>,
    watch: &'a Watch,
    /// It keeps the base states.
    space: Reference,
    /// The key of each base state, and the reverse.
    keys: Vec<u32>,
    numbers: HashMap<u32, usize>,
    /// The cell of each place, and the reverse.
    cells: Vec<usize>,
    places: Vec<Option<Place>>,
    puzzle: Puzzle,
}

impl<'a> Mapper<'a> {
    async fn run(&mut self) -> Tried {
        let mut meter = Meter::new(self.watch);
        let mut setup = self.machine(World::clone(&self.problem.start));
        self.checked(setup.set_up(&[]))?;
        let start = setup.into_world();
        if self.number(&start)?.is_none() || self.cells.is_empty() {
            return Err(Abandoned::Declined("the start is lost, or has no labels"));
        }
        let field = &start.fields[self.labels.field];
        let labels = Vec::from_iter(self.cells.iter().map(|&cell| field[cell]));
        let has_twins = || (0..labels.len()).any(|it| labels[..it].contains(&labels[it]));
        if self.labels.are_compared && has_twins() {
            return Err(Abandoned::Declined("a `Repeat` can tell that labels are equal"));
        }
        let mut state = 0;
        while state < self.keys.len() {
            self.expand(state)?;
            meter.checkpoint(self.bytes()).await?;
            state += 1;
        }
        let mut homes = Vec::new();
        for label in labels {
            homes.push(self.homes(label, start.clone())?);
            meter.checkpoint(self.bytes() + 2 * homes.iter().map(Vec::len).sum::<usize>()).await?;
        }
        self.puzzle.places = self.cells.len();
        self.puzzle.set_homes(homes);
        Ok(())
    }

    fn bytes(&self) -> usize {
        self.puzzle.bytes() + self.space.interner().map_or(0, |interner| interner.bytes())
    }

    fn machine(&self, world: World) -> Machine<'a> {
        machine(&self.problem.stage, world, self.watch)
    }

    fn checked<T>(&self, ran: Ran<T>) -> Tried<T> {
        ran.map_err(|halt| match halt {
            Halt::Stopped => self.watch.reason().into(),
            _ => Abandoned::Declined("the rules may fault"),
        })
    }

    fn place(&mut self, cell: usize) -> Place {
        *self.places[cell].get_or_insert_with(|| {
            self.cells.push(cell);
            (self.cells.len() - 1) as Place
        })
    }

    /// The number of a world's base state, unless that is lost.
    fn number(&mut self, world: &World) -> Tried<Option<usize>> {
        let game = &*self.problem.stage.game;
        let mut base = world.clone();
        base.fields[self.labels.field].fill(0);
        let key = self.space.key(&base, self.watch)?;
        if let Some(&number) = self.numbers.get(&key) {
            return Ok(Some(number));
        } else if self.keys.len() == MOST_STATES {
            return Err(Abandoned::Declined("without its labels it still has too many states"));
        }
        let mut machine = self.machine(base);
        let Some(is_goal) = self.checked(self.judge(&mut machine))? else { return Ok(None) };
        let mut occupied =
            Vec::from_iter(world.cells_of(game, self.labels.kind).map(|it| self.place(it)));
        occupied.sort_unstable();
        self.puzzle.states.push(BaseState { occupied, is_goal, ..BaseState::default() });
        self.numbers.insert(key, self.keys.len());
        self.keys.push(key);
        Ok(Some(self.keys.len() - 1))
    }

    /// Whether the right labels would make a base state won. It is `None` if that is lost.
    fn judge(&self, machine: &mut Machine) -> Ran<Option<bool>> {
        let stage = &self.problem.stage;
        machine.derive()?;
        if stage.game.goal.lose.as_ref().map(|lose| machine.eval(lose, 0)).transpose()? == Some(1) {
            return Ok(None);
        }
        let mut is_goal = true;
        for part in &self.labels.base_goal {
            is_goal &= machine.eval(part, 0)? == 1;
        }
        for cell in 0..stage.geometry.cells() {
            if !machine.world.has(&stage.game, self.labels.kind, cell) {
                is_goal &= self.fits(machine, cell)?;
            }
        }
        Ok(Some(is_goal))
    }

    /// Whether `win` accepts what is on `cell`.
    fn fits(&self, machine: &mut Machine, cell: usize) -> Ran<bool> {
        self.labels.misfits.iter().try_fold(true, |fits, [among, misfit]| {
            Ok(fits & (machine.eval(among, cell)? == 0 || machine.eval(misfit, cell)? == 0))
        })
    }

    fn homes(&self, label: i64, mut world: World) -> Tried<Vec<Place>> {
        let (kind, cells) = (self.labels.kind, self.cells[..].into());
        world.put(
            &self.problem.stage.game,
            &Entity { kind, id: 0, cells, fields: Default::default() },
        );
        self.cells.iter().for_each(|&cell| world.fields[self.labels.field][cell] = label);
        let (mut machine, mut homes) = (self.machine(world), Vec::new());
        for (&cell, place) in self.cells.iter().zip(0..) {
            homes.extend(self.checked(self.fits(&mut machine, cell))?.then_some(place));
        }
        Ok(homes)
    }

    fn expand(&mut self, source: usize) -> Tried {
        let Problem { stage, moves, .. } = self.problem;
        let Labels { kind, field, .. } = self.labels;
        let mut world = self.space.world(&[self.keys[source]]);
        // With its cell for a label, each entity tells where it has come from.
        let cells = Vec::from_iter(world.cells_of(&stage.game, kind));
        cells.iter().for_each(|&cell| world.fields[field][cell] = cell as i64);
        self.machine(world).try_moves(moves, &mut |label, outcome, _| {
            self.watch.afford(self.bytes())?;
            if matches!(outcome, Err(Halt::Refused(_))) {
                return Ok(());
            }
            let world = self.checked(outcome)?;
            let Some(target) = self.number(world)? else { return Ok(()) };
            if self.puzzle.states[target].occupied.len() != cells.len() {
                return Err(Abandoned::Declined("a labelled entity can be removed"));
            }
            let journeys =
                world.cells_of(&stage.game, kind).map(|to| (world.fields[field][to] as usize, to));
            let shift = |(from, to)| Shift { from: self.place(from), to: self.place(to) };
            let mut shifts = Vec::from_iter(journeys.filter(|(from, to)| from != to).map(shift));
            shifts.sort_unstable();
            if target != source || !shifts.is_empty() {
                self.puzzle.add_edge(Edge { label, source, target, shifts });
            }
            Ok(())
        })
    }
}
