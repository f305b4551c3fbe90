//! The state graph of a board, and its analyses. Nothing here prints or recurses.
//! States are numbered from 0 by distance from the start, and the starts come first.

mod links;
mod paths;

use num_bigint::BigUint;

use crate::api::{Board, notation};
use crate::engines::Model;
use crate::game::{MoveSpace, Stage, Status, World};
use crate::search::{Aim, Found, Map, Setup, Tally};
use links::Links;
use paths::FAR;

/// Every state that a board can reach and every move between them: see [`Board::graph`].
///
/// Where the rules have a score, the wins are the states that a solution with the best score can
/// end in. A graph that is not [complete](Self::is_complete) describes the part that was reached.
pub struct Graph {
    pub(crate) board: Board,
    pub(crate) model: Box<dyn Model>,
    /// The states at each depth, and what cut the graph short.
    pub(crate) tally: Tally,
    /// The score of the wins, where the rules have one.
    pub(crate) best_score: Option<i64>,
    pub(crate) move_space: MoveSpace,
    keys: Vec<u32>,
    statuses: Vec<Status>,
    setups: Vec<Setup>,
    /// For each depth, the first state that is deeper.
    layer_ends: Vec<u32>,
    links: Links,
    expanded: u32,
    past_goal: bool,
    to_win: Vec<u32>,
    /// The distance to a state that may lack edges. Empty in a complete graph.
    to_open: Vec<u32>,
}

/// A way from a start to a win.
pub(crate) struct Path {
    /// One more than the moves.
    pub states: Vec<u32>,
    pub labels: Vec<u32>,
}

impl Graph {
    pub(crate) fn new(
        board: Board,
        move_space: MoveSpace,
        model: Box<dyn Model>,
        mut map: Map,
        past_goal: bool,
    ) -> Self {
        if move_space.has_walks() {
            links::merge_walks(&mut map.edges, map.statuses.len(), &move_space);
        }
        let scores = map.scores.iter().map(|&(_, score)| score);
        let best_score = board.aim().and_then(|aim| scores.min_by_key(|&score| aim.rank(score)));
        let wins: Vec<u32> = if board.aim() == Some(Aim::FewestMoves) {
            map.statuses.iter().zip(0..).filter(|it| *it.0 == Status::Won).map(|it| it.1).collect()
        } else {
            map.scores.iter().filter(|it| Some(it.1) == best_score).map(|it| it.0).collect()
        };
        let layer_ends = map.tally.depths.iter().scan(0, |end, &states| {
            *end += states as u32;
            Some(*end)
        });
        let mut graph = Self {
            layer_ends: layer_ends.collect(),
            links: Links::new(map.statuses.len(), map.edges),
            tally: map.tally,
            keys: map.keys,
            statuses: map.statuses,
            setups: map.setups,
            expanded: map.expanded,
            to_win: Vec::new(),
            to_open: Vec::new(),
            board,
            model,
            best_score,
            move_space,
            past_goal,
        };
        let sources = graph.links.sources();
        graph.to_win = sources.distances_to(wins);
        if !graph.tally.complete {
            graph.to_open =
                sources.distances_to(graph.states().filter(|&it| graph.is_open(it)).collect());
        }
        graph
    }

    pub(crate) fn stage(&self) -> &Stage {
        &self.board.stage
    }

    /// The board's title, or else the game's name.
    pub(crate) fn title(&self) -> &str {
        self.board.title().unwrap_or(&self.stage().game.name)
    }

    /// Whether the rules have a `win` or a `score`. Without one, no state is dead.
    pub(crate) fn has_goal(&self) -> bool {
        self.board.aim().is_some()
    }

    pub(crate) fn states(&self) -> std::ops::Range<u32> {
        0..self.statuses.len() as u32
    }

    pub(crate) fn starts(&self) -> std::ops::Range<u32> {
        0..self.layer_ends.first().copied().unwrap_or(0)
    }

    /// The entries of a start's setup, as `--setup` takes them.
    pub(crate) fn setup(&self, start: u32) -> Vec<String> {
        notation::spell_setup(self.stage(), &self.setups[start as usize])
    }

    /// The fewest moves from a start.
    pub(crate) fn depth(&self, state: u32) -> u32 {
        self.layer_ends.partition_point(|&end| end <= state) as u32
    }

    /// What the rules say. With a score, a won state is a win only if [`Self::to_win`] is 0.
    pub(crate) fn status(&self, state: u32) -> Status {
        self.statuses[state as usize]
    }

    /// The fewest moves to a win, by the edges that the graph has.
    pub(crate) fn to_win(&self, state: u32) -> Option<u32> {
        Some(self.to_win[state as usize]).filter(|&moves| moves != FAR)
    }

    /// Whether it is proven that no win can be reached.
    pub(crate) fn is_dead(&self, state: u32) -> bool {
        self.to_win(state).is_none()
            && self.to_open.get(state as usize).is_none_or(|&moves| moves == FAR)
            && self.has_goal()
    }

    /// Whether a bound or a limit may have left out some of the state's moves.
    pub(crate) fn is_open(&self, state: u32) -> bool {
        let goes_on = |status| status == Status::Playing || status == Status::Won && self.past_goal;
        state >= self.expanded && goes_on(self.status(state))
    }

    /// The target and the label of each move, in canonical order.
    pub(crate) fn edges(&self, state: u32) -> impl ExactSizeIterator<Item = (u32, u32)> + Clone {
        self.links.leaving(state).iter().map(|&[_, target, label]| (target, label))
    }

    /// The state's board, in the one lettering by which its edges are spelt.
    pub(crate) fn world(&self, state: u32) -> World {
        let width = self.model.width();
        self.model.world(&self.keys[state as usize * width..][..width])
    }

    /// A move from the state that has this `world`. A simulation's turn is empty.
    pub(crate) fn spell(&self, world: &World, label: u32) -> String {
        notation::spell_move(self.stage(), &self.move_space.decode(label), Some(world))
    }

    /// The first of the shortest solutions.
    pub(crate) fn solution(&self) -> Option<Path> {
        let (states, labels) = paths::shortest(&self.links, &self.to_win, self.starts())?;
        Some(Path { states, labels })
    }

    /// The moves of `path`, lettered as the board is.
    pub(crate) fn spell_path(&self, path: &Path) -> crate::Result<Vec<String>> {
        let setup = self.setups[path.states[0] as usize].clone();
        self.board.spell_moves(&Found { setup, moves: path.labels.clone(), score: None })
    }

    pub(crate) fn count_shortest(&self) -> BigUint {
        paths::count_shortest(&self.links, &self.to_win, self.starts())
    }

    /// The states, other than its ends, of `solution` that every solution of any length passes through.
    pub(crate) fn bottlenecks(&self, solution: &Path) -> Vec<u32> {
        let may_end = |state| self.to_win(state) == Some(0) || self.is_open(state);
        paths::bottlenecks(&self.links, self.starts(), &solution.states, may_end)
    }

    /// How many moves cannot be taken back by any others. Only a complete graph can tell.
    pub(crate) fn irreversible_moves(&self) -> Option<usize> {
        self.tally.complete.then(|| self.links.between_components(self.starts().len()))
    }

    /// The first of the states that are farthest from a win. Only a complete graph can tell.
    pub(crate) fn hardest(&self) -> Option<u32> {
        let farthest = self.states().filter_map(|state| self.to_win(state)).max();
        let farthest = farthest.filter(|_| self.tally.complete)?;
        self.states().find(|&state| self.to_win(state) == Some(farthest))
    }

    pub(crate) fn all_edges(&self) -> &[[u32; 3]] {
        &self.links.edges
    }
}
