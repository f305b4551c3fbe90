//! Finds some solution by bringing the entities home one at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use foldhash::HashSet;
use gridwright_search::Limit;

use super::meter::Meter;
use super::puzzle::{Edge, Puzzle};
use super::table::{DEAD, Measure, Table};

/// A place with no entity, or with one whose turn has not come.
const NOBODY: u16 = u16::MAX;
/// An entity that takes more states than this to place is taken to be stuck.
const MOST_STATES: usize = 1 << 20;
/// The weights of a move that is made, of one that the next entity still needs, and of a shift that
/// an earlier entity needs to be home again.
const MADE: u32 = 1;
const NEEDED: u32 = 4;
const DISPLACED: u32 = 8;

/// A base state, and the entity on each place.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    state: usize,
    board: Rc<[u16]>,
}

impl Position {
    fn after(&self, edge: &Edge) -> Self {
        let mut board = self.board.to_vec();
        edge.shifts.iter().for_each(|shift| board[usize::from(shift.from)] = NOBODY);
        for shift in &edge.shifts {
            board[usize::from(shift.to)] = self.board[usize::from(shift.from)];
        }
        Self { state: edge.target, board: board.into() }
    }
}

/// The labels of the moves, which may pass an earlier win. It is `None` if an entity is stuck.
pub async fn solve(puzzle: &Puzzle, meter: &mut Meter<'_>) -> Result<Option<Vec<u32>>, Limit> {
    let entities = puzzle.homes.len();
    let board = (0..puzzle.places).map(|it| if it < entities { it as u16 } else { NOBODY });
    let mut position = Position { state: 0, board: board.collect() };
    let _distances = meter.watch.lease(4 * entities * puzzle.places)?;
    let mut distances = vec![Vec::new(); entities];
    let mut labels = Vec::new();
    for (entity, placed) in puzzle.farthest_first().into_iter().zip(1..) {
        distances[entity] = puzzle.distances_home(entity);
        let table = Table::new(puzzle, vec![entity], Measure::Moves, meter).await?;
        let round = Round { puzzle, table, distances: &distances, is_last: placed == entities };
        let Some(edges) = round.search(&position, meter).await? else { return Ok(None) };
        for edge in edges {
            position = position.after(edge);
            labels.push(edge.label);
        }
    }
    Ok(Some(labels))
}

/// The task of bringing one more entity home.
struct Round<'a, 'p> {
    puzzle: &'p Puzzle,
    /// That of the next entity.
    table: Table<'a>,
    /// By entity and place. It is empty for those whose turn has not come.
    distances: &'a [Vec<u32>],
    is_last: bool,
}

struct Node<'p> {
    position: Position,
    moves: u32,
    /// The node before it, and the move from there.
    parent: Option<(usize, &'p Edge)>,
}

impl<'p> Round<'_, 'p> {
    /// Best first, among positions that tell apart only the entities placed so far and the next.
    async fn search(
        &self,
        from: &Position,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Vec<&'p Edge>>, Limit> {
        let is_tracked =
            |it: u16| self.distances.get(usize::from(it)).is_some_and(|it| !it.is_empty());
        let board = from.board.iter().map(|&it| if is_tracked(it) { it } else { NOBODY });
        let position = Position { state: from.state, board: board.collect() };
        let mut open =
            BinaryHeap::from_iter(self.estimate(&position).map(|it| Reverse((0, it, 0))));
        let mut seen = HashSet::from_iter([position.clone()]);
        let mut nodes = vec![Node { position, moves: 0, parent: None }];
        while let Some(Reverse((_, estimate, node))) =
            open.pop().filter(|_| nodes.len() < MOST_STATES)
        {
            let state = &self.puzzle.states[nodes[node].position.state];
            if estimate == 0 && (state.is_goal || !self.is_last) {
                let way = std::iter::successors(nodes[node].parent, |it| nodes[it.0].parent);
                let mut edges = Vec::from_iter(way.map(|(_, edge)| edge));
                edges.reverse();
                return Ok(Some(edges));
            }
            for edge in state.outgoing.iter().map(|&edge| &self.puzzle.edges[edge]) {
                let (position, moves) = (nodes[node].position.after(edge), nodes[node].moves + 1);
                if seen.insert(position.clone())
                    && let Some(estimate) = self.estimate(&position)
                {
                    open.push(Reverse((MADE * moves + estimate, estimate, nodes.len())));
                    nodes.push(Node { position, moves, parent: Some((node, edge)) });
                    meter.states += 1;
                }
                if meter.is_due(8 + self.puzzle.places / 8) {
                    meter.checkpoint(seen.len() * (240 + 2 * self.puzzle.places)).await?;
                }
            }
        }
        Ok(None)
    }

    /// It is 0 once all are home, and `None` if the next entity never can be.
    fn estimate(&self, position: &Position) -> Option<u32> {
        let mut estimate = 0;
        for (place, &entity) in position.board.iter().enumerate().filter(|it| *it.1 != NOBODY) {
            estimate += if usize::from(entity) == self.table.entities[0] {
                let cost = self.table.costs[position.state + place * self.table.strides[0]];
                NEEDED * u32::from(Some(cost).filter(|&cost| cost != DEAD)?)
            } else {
                DISPLACED * self.distances[usize::from(entity)][place]
            };
        }
        Some(estimate)
    }
}
