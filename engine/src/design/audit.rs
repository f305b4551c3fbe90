//! What a level takes, and what it does not need.

use std::collections::BTreeSet;

use gridwright_core::game::{Dir, Does, Tiling};
use gridwright_core::reference::Happened;
use gridwright_search::{Edge, Limit, Optimal, Watch};

use super::layout::{Item, Layout, inner_cells};
use super::measures::Playthrough;
use super::solver::{Best, Solver, stopped};
use crate::error::Result;
use crate::loading::board::Board;
use crate::options::Options;
use crate::playing::position::Position;
use crate::playing::trace::Trace;
use crate::solving::graph::Graph;
use crate::solving::solve::Solution;
use crate::text::legend::Legend;

/// The result of [`Board::audit`]. What a limit has left unknown is `None`, as is what only a
/// solved level has.
#[derive(Clone, Debug)]
pub struct Audit {
    solution: Solution,
    solutions: Option<String>,
    is_unique: Option<bool>,
    dead_share: Option<f64>,
    switches: Option<usize>,
    detours: Option<usize>,
    unneeded: Option<Vec<Part>>,
    unused_steps: Option<Vec<(usize, &'static str)>>,
    limit: Option<Limit>,
}

/// An entity of a level, or a wall between two of its cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    kind: Option<String>,
    cells: Vec<(usize, usize)>,
}

impl Part {
    /// The entity's kind. A wall between cells has none.
    pub fn kind(&self) -> Option<&str> {
        self.kind.as_deref()
    }

    /// The row and the column of each cell that it is on, or between.
    pub fn cells(&self) -> &[(usize, usize)] {
        &self.cells
    }
}

impl std::fmt::Display for Part {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let cell = |index: usize| format!("{},{}", self.cells[index].0, self.cells[index].1);
        match self.kind() {
            Some(kind) => write!(out, "{kind} {}", cell(0)),
            None => write!(out, "the wall between {} and {}", cell(0), cell(1)),
        }
    }
}

impl Audit {
    /// The best solution.
    pub fn solution(&self) -> &Solution {
        &self.solution
    }

    /// How many solutions are as good, in decimal. Those of a placement puzzle are counted up to 100.
    pub fn best_solutions(&self) -> Option<&str> {
        self.solutions.as_deref()
    }

    /// Whether no other solution is as good.
    pub fn is_unique(&self) -> Option<bool> {
        self.is_unique
    }

    /// [`Measure::Dead`](crate::Measure::Dead), from 0 to 1.
    pub fn dead_share(&self) -> Option<f64> {
        self.dead_share
    }

    /// [`Measure::Switches`](crate::Measure::Switches).
    pub fn switches(&self) -> Option<usize> {
        self.switches
    }

    /// [`Measure::Detours`](crate::Measure::Detours).
    pub fn detours(&self) -> Option<usize> {
        self.detours
    }

    /// Each part without which the best solution has the same length, score and cost or, in a placement
    /// puzzle, is still the only one. A border that is all of one kind is not tried.
    pub fn unneeded(&self) -> Option<&[Part]> {
        self.unneeded.as_deref()
    }

    /// The line and the name of each step of the rules that does nothing in any best solution.
    pub fn unused_steps(&self) -> Option<&[(usize, &'static str)]> {
        self.unused_steps.as_deref()
    }

    /// A limit that has left something unknown, if one has.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// A limit makes a result unknown.
    fn known<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        result.map(Some).or_else(|why| {
            self.limit = Some(why.limit().ok_or(why)?);
            Ok(None)
        })
    }
}

impl Board {
    /// Measures the level, and takes out each of its parts in turn. A timeout is for all of that.
    ///
    /// ```
    /// let board = gridwright::Rules::shipped("sokoban")?.board("######\n#@$ .#\n#  # #\n######")?;
    /// let audit = board.audit(&gridwright::Options::new())?;
    /// assert_eq!((audit.solution().length(), audit.best_solutions()), (Some(2), Some("1")));
    /// assert_eq!(audit.unneeded().unwrap()[0].cells(), [(2, 3)]);
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn audit(&self, options: &Options) -> Result<Audit> {
        self.require_puzzle("an audit")?;
        let solver = Solver::new(options.clone());
        let solution = self.solve(&solver.options().any(false).best_found(false))?;
        let answer = solution.answer.clone();
        let mut audit = Audit {
            limit: solution.limit(),
            solution,
            solutions: None,
            is_unique: None,
            dead_share: None,
            switches: None,
            detours: None,
            unneeded: None,
            unused_steps: None,
        };
        let Some(way) = answer.proven() else { return Ok(audit) };
        if self.game().is_placement_puzzle() {
            return self.audit_puzzle(&solver, audit);
        }
        let (best, watch) = (Best::of(&answer, way), solver.watch());
        let survey = self.with_best(best.length, &solver.options(), |graph, all, watch| {
            Ok((all.count().map_err(stopped)?, find_unused_steps(graph, all, watch)))
        });
        if let Some((count, unused)) = audit.known(survey)? {
            audit.is_unique = Some(count == "1");
            (audit.solutions, audit.unused_steps) = (Some(count), audit.known(unused)?.flatten());
        }
        if let Some(playthrough) = audit.known(Playthrough::follow(self, way, &watch))? {
            audit.switches = Some(playthrough.switches());
            audit.detours = audit.known(playthrough.detours())?;
        }
        let is_same = |solver: &Solver, layout: &Layout, item| {
            solver.is_same(layout.without(self.stage(), item).build(self), best)
        };
        match self.unneeded_parts(&solver, is_same) {
            Ok(parts) => audit.unneeded = Some(parts),
            Err(limit) => audit.limit = Some(limit),
        }
        audit.dead_share = audit.known(solver.dead_share(self))?;
        Ok(audit)
    }

    fn audit_puzzle(&self, solver: &Solver, mut audit: Audit) -> Result<Audit> {
        const MOST_COUNTED: usize = 100;
        let Some(solutions) = audit.known(solver.fillings(self, MOST_COUNTED + 1))? else {
            return Ok(audit);
        };
        audit.is_unique = Some(solutions.len() == 1);
        audit.solutions = (solutions.len() <= MOST_COUNTED).then(|| solutions.len().to_string());
        if let [only] = &solutions[..] {
            let is_same = |solver: &Solver, layout: &Layout, item| {
                Ok(solver.without_clue((layout, self), item, only)?.is_some())
            };
            match self.unneeded_parts(solver, is_same) {
                Ok(parts) => audit.unneeded = Some(parts),
                Err(limit) => audit.limit = Some(limit),
            }
        }
        Ok(audit)
    }

    /// The rows of the board before its setup, with `×` in place of each of `parts`.
    pub fn rows_with_marks(&self, parts: &[Part]) -> Vec<String> {
        let format = &self.game().format;
        let gap = if format.words { " " } else { "" };
        let is_drawn_as_hexes = self.game().tiling == Tiling::Hex && !format.words;
        let rows = Legend::new(self.stage()).rows(&self.inner.world());
        let tokens = rows.iter().map(|row| row.split(gap).filter(|it| !it.is_empty()));
        let mut grid = Vec::from_iter(tokens.map(Vec::from_iter));
        // Among walls, a cell is at twice its row and column plus one, and a wall between two cells.
        let between = |a: (usize, usize), b: (usize, usize)| (a.0 + b.0 + 1, a.1 + b.1 + 1);
        for Part { kind, cells } in parts {
            for &cell in cells {
                let (row, col) = match kind {
                    None => between(cells[0], cells[1]),
                    Some(_) if format.walls => between(cell, cell),
                    Some(_) if is_drawn_as_hexes => (cell.0, 2 * cell.1 + cell.0 % 2),
                    Some(_) => cell,
                };
                grid.get_mut(row)
                    .and_then(|it| it.get_mut(col))
                    .into_iter()
                    .for_each(|it| *it = "×");
            }
        }
        grid.iter().map(|row| row.join(gap)).collect()
    }

    fn unneeded_parts(
        &self,
        solver: &Solver,
        is_same: impl Fn(&Solver, &Layout, Item) -> Result<bool, Limit>,
    ) -> Result<Vec<Part>, Limit> {
        let solver = solver.beside(2 * Layout::bytes_for(self), 1)?;
        let (stage, layout) = (self.stage(), Layout::of(self, &self.inner.world()));
        let mut parts = Vec::new();
        for item in layout.items(stage, &inner_cells(self)) {
            solver.check()?;
            if is_same(&solver, &layout, item)? {
                let (kind, cells) = match item {
                    Item::Entity(index) => {
                        let entity = &layout.entities[index];
                        (Some(stage.game.kinds[entity.kind].name.clone()), entity.cells.to_vec())
                    }
                    Item::Wall(side) => {
                        let step = if side.dir == Dir::DOWN { stage.geometry.cols } else { 1 };
                        (None, vec![side.cell, side.cell + step])
                    }
                };
                parts.push(Part {
                    kind,
                    cells: cells.into_iter().map(|it| stage.geometry.place(it)).collect(),
                });
            }
        }
        Ok(parts)
    }
}

/// The steps that do nothing in any of the `best` solutions. `None` if a move does too much to be traced.
fn find_unused_steps(
    graph: &Graph,
    best: &Optimal,
    watch: &Watch,
) -> Result<Option<Vec<(usize, &'static str)>>> {
    let (game, mut unused) = (graph.board.game(), BTreeSet::new());
    game.visit_steps(&mut |step| {
        use Does::{Move, Pay, Remove, SetCounter, SetField, SetKind, Spawn, Stack, Target};
        if let Move(_)
        | Stack(_)
        | Target(_)
        | Spawn { .. }
        | Remove(_)
        | SetCounter { .. }
        | SetField { .. }
        | SetKind { .. }
        | Pay(_) = step.does
        {
            unused.insert((step.span, step.name));
        }
    });
    let blank = graph.board.unprepared()?;
    let trace_setup = |start: u32| {
        let mut trace = Trace::new(&blank.stage, &blank.world);
        let setup = &graph.inner.setups[start as usize];
        graph.board.set_up(setup, watch, Some(&mut trace)).map(|_| trace)
    };
    let trace_move = |edge: &Edge| {
        let mut position = Position { world: graph.world(edge.source), ..blank.clone() };
        let mut trace = Trace::new(&position.stage, &position.world);
        position.play(&blank.move_space.decode(edge.label), watch, Some(&mut trace)).map(|()| trace)
    };
    for trace in best.starts().into_iter().map(trace_setup).chain(best.edges().map(trace_move)) {
        watch.check().map_err(stopped)?;
        for event in trace?.events {
            let has_effect = match event.what {
                Happened::Overflow => return Ok(None),
                Happened::Moved { .. } | Happened::Spawned(_) | Happened::Removed(_) => true,
                Happened::Counter { from, to, .. } | Happened::Field { from, to, .. } => from != to,
                Happened::Listed { .. } => true,
                Happened::Picked { pick, .. } => pick.is_some(),
                Happened::Paid(cost) => cost != 0,
                _ => false,
            };
            if has_effect {
                unused.remove(&(event.step.span, event.step.name));
            }
        }
        if unused.is_empty() {
            break;
        }
    }
    Ok(Some(unused.into_iter().map(|(span, name)| (game.source.line(span), name)).collect()))
}
