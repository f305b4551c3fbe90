//! The state graph of a board, with its boards and moves spelt out.

mod visit;

use std::sync::Arc;

use gridwright_core::game::{Domain, MoveSpace, Stage, Status, World};
use gridwright_core::reference::Machine;
use gridwright_search::graph::StateGraph;
use gridwright_search::{self as search, Limit};
use gridwright_solve::{Engine, Model, Searched, objective_of, status_of};
use petgraph::graph::{DiGraph, NodeIndex};
pub use visit::Edge;

use crate::error::{Diagnostic, Error, Result};
use crate::loading::board::Board;
use crate::options::Options;
use crate::solving::value::Value;
use crate::text::legend::Legend;
use crate::text::notation;

/// Every state that a board can reach and every move between them: see [`Board::graph`].
///
/// Where the rules have a score, the wins are the states that a solution with the best score can
/// end in. Where they have costs, a solution or a way to a win is a cheapest one. A graph that is not
/// [complete](Self::is_complete) describes the part that was reached, and gives only the distances
/// that no missing move could shorten.
///
/// Where a roll or an opponent has a say, there are no ways to a win. A complete graph then gives each
/// state a [value](Self::value), and a move that rolls has an edge for each outcome.
///
/// States are numbered from 0 by distance from the start. With those numbers for nodes, `&Graph`
/// implements the visit traits of petgraph 0.8, whose algorithms therefore need no copy. Some of
/// them recurse, and overflow the stack on a deep graph.
///
/// ```
/// let board = gridwright::Rules::shipped("lights-out")?.board("101")?;
/// let graph = board.graph(&gridwright::Options::new())?;
/// let distances = petgraph::algo::dijkstra(&graph, 0, None, |_| 1);
/// assert_eq!(distances[&7], graph.node(7).unwrap().depth());
/// assert_eq!(petgraph::algo::kosaraju_scc(&graph).len(), 2);
/// # Ok::<(), gridwright::Error>(())
/// ```
pub struct Graph {
    pub(crate) inner: StateGraph,
    pub(crate) board: Board,
    pub(crate) move_space: MoveSpace,
    engine: Engine,
    /// There is none only in a graph without states.
    pub(crate) model: Option<Arc<dyn Model>>,
    warnings: Vec<Diagnostic>,
    /// That of the start, for the first player.
    pub(crate) value: Option<Value>,
}

impl Board {
    /// Maps every reachable state and every move. Like [`Board::count`], it ignores the rules' own
    /// bound on moves.
    ///
    /// ```
    /// let board = gridwright::Rules::shipped("lights-out")?.board("101")?;
    /// let graph = board.graph(&gridwright::Options::new())?;
    /// assert_eq!((graph.state_count(), graph.dead_count()), (8, 0));
    /// assert_eq!(graph.solution_length(), Some(2));
    /// assert_eq!(graph.shortest_solutions(), "2");
    ///
    /// let network = graph.to_petgraph_0_8();
    /// let start = &network[network.node_indices().next().unwrap()];
    /// assert_eq!((start.rows(), start.to_win()), (vec!["101"], Some(2)));
    /// assert_eq!(network.edge_weights().next().unwrap(), "0,0");
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn graph(&self, options: &Options) -> Result<Graph> {
        self.map(options, true)
    }

    /// Unless it `merges_walks`, it has an edge for each of several walks to one state.
    pub(crate) fn map(&self, options: &Options, merges_walks: bool) -> Result<Graph> {
        let (plan, watch) = (options.plan(), options.watch());
        let ((mut map, engine, model), board) = self.with_room(options, |board| {
            let Searched { result, engine, model } =
                board.strategy(options, &watch).map(&board.inner, &plan)?;
            Ok(result.map(|map| (map, engine, model)))
        })?;
        let move_space = self.inner.move_space()?;
        let game = self.game();
        if merges_walks
            && !game.has_chance
            && move_space.actions.iter().flatten().any(|domain| matches!(domain, Domain::Walks(_)))
        {
            merge_walks(&mut map, &move_space);
        }
        let warnings = self.warnings_within(&map.tally, options, &watch);
        let mut inner =
            StateGraph::new(map, self.aim().filter(|_| !game.needs_policy()), plan.past_goal);
        let mut value = None;
        if let Some(aim) = self.aim().filter(|_| game.needs_policy() && inner.tally.complete) {
            match search::finish(inner.evaluate(objective_of(game, aim), &watch)) {
                Ok(valuation) => value = Some(Value::of(game, aim, &valuation)),
                Err(limit) => inner.tally.limit = Some(limit),
            }
        }
        Ok(Graph { inner, board: board.into_owned(), move_space, engine, model, warnings, value })
    }
}

/// Of the moves that differ only in their walk and reach one state, keeps the first, and any that
/// is cheaper than those before it.
fn merge_walks(map: &mut search::Map, moves: &MoveSpace) {
    // A family's labels are consecutive, so the latest edge to a state is the only one to compare.
    let mut latest = vec![(None, 0); map.standings.len()];
    map.edges.retain(|edge| {
        let family = notation::walk_family(moves, edge.label).map(|family| (edge.source, family));
        let (known, cost) = latest[edge.target as usize];
        let is_new = family.is_none() || known != family || edge.cost < cost;
        if is_new {
            latest[edge.target as usize] = (family, edge.cost);
        }
        is_new
    });
}

impl Graph {
    /// What the rules warn of in some state after the start.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// How many states there are, with the starts and the won and lost ones.
    pub fn state_count(&self) -> usize {
        self.inner.states().len()
    }

    /// How many legal moves change a state. Two moves to one state are two edges.
    pub fn edge_count(&self) -> usize {
        self.inner.links.edges.len()
    }

    /// How many states are wins.
    pub fn win_count(&self) -> usize {
        let is_win = |&state: &u32| match self.board.game().needs_policy() {
            true => self.status(state) == Status::Won,
            false => self.inner.to_win(state) == Some(0),
        };
        self.inner.states().filter(is_win).count()
    }

    /// How many states are lost.
    pub fn loss_count(&self) -> usize {
        self.inner.states().filter(|&state| self.status(state) == Status::Lost).count()
    }

    /// How many states are [dead](Node::is_dead).
    pub fn dead_count(&self) -> usize {
        self.inner.states().filter(|&state| self.is_dead(state)).count()
    }

    /// How many states are at distance 0, 1, 2 and so on from the start.
    pub fn depths(&self) -> &[u64] {
        &self.inner.tally.depths
    }

    /// The fewest moves from a start to a win, if the graph proves them.
    pub fn solution_length(&self) -> Option<usize> {
        let moves = self.inner.solution_length().filter(|_| self.inner.is_solution_proven());
        moves.map(|moves| moves as usize)
    }

    /// What the cheapest solution costs, if the graph proves that and the rules have a `Pay`.
    pub fn solution_cost(&self) -> Option<u64> {
        self.inner.solution_cost().filter(|_| self.inner.is_solution_proven())
    }

    /// How many shortest solutions there are, in decimal digits, as no integer type is sure to hold it.
    /// It is 0 where a graph that is cut short does not prove their number.
    pub fn shortest_solutions(&self) -> String {
        if self.inner.is_count_proven() {
            self.inner.count_shortest().to_string()
        } else {
            "0".into()
        }
    }

    /// False if a bound or a limit left states unexpanded.
    pub fn is_complete(&self) -> bool {
        self.inner.tally.complete
    }

    /// The limit that stopped the search, if one did.
    pub fn limit(&self) -> Option<Limit> {
        self.inner.tally.limit
    }

    /// The engine that searched.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// A copy for the algorithms of petgraph 0.8. Nodes are in order of depth, and each edge holds
    /// its move. Every board and move is spelt out, so the copy is several times as large.
    ///
    /// # Panics
    ///
    /// If the edges are too many for petgraph's 32-bit indices.
    pub fn to_petgraph_0_8(&self) -> DiGraph<Node, String> {
        let mut copy = DiGraph::with_capacity(self.state_count(), self.edge_count());
        let mut legend = Legend::new(self.stage());
        let mut moves = Vec::new();
        for state in self.inner.states() {
            let world = self.world(state);
            moves.extend(self.inner.edges(state).iter().map(|edge| self.spell(&world, edge.label)));
            copy.add_node(self.describe(state, legend.rows(&world)));
        }
        for (edge, spelt) in self.inner.links.edges.iter().zip(moves) {
            copy.add_edge(NodeIndex::from(edge.source), NodeIndex::from(edge.target), spelt);
        }
        copy
    }

    /// The state that has this number, if one has.
    pub fn node(&self, state: u32) -> Option<Node> {
        let rows = || Legend::new(self.stage()).rows(&self.world(state));
        self.inner.states().contains(&state).then(|| self.describe(state, rows()))
    }

    /// [`Node::status`], without the cost of spelling the board.
    pub fn status_of(&self, state: u32) -> Option<Status> {
        self.inner.states().contains(&state).then(|| self.status(state))
    }

    /// [`Node::to_win`], likewise.
    pub fn to_win(&self, state: u32) -> Option<usize> {
        self.status_of(state)
            .and_then(|_| self.inner.proven_to_win(state))
            .map(|moves| moves as usize)
    }

    /// [`Node::is_dead`], likewise.
    pub fn is_dead(&self, state: u32) -> bool {
        self.inner.states().contains(&state)
            && self.value_of(state).map_or_else(|| self.inner.is_dead(state), Value::is_hopeless)
    }

    /// Where a roll or an opponent has a say: what best play makes of a state. That is the score or the
    /// cost, or else the first player's chance of a win, of which a draw counts as half. A lone
    /// player's cost or score is infinite where no play is sure to win.
    pub fn value(&self, state: u32) -> Option<f64> {
        self.value_of(state).map(Value::number)
    }

    /// Where best play ends in a win or a loss for certain: the moves of both players to that.
    pub fn to_end(&self, state: u32) -> Option<usize> {
        self.value_of(state)
            .and_then(|_| self.inner.moves_to_end(state))
            .map(|moves| moves as usize)
    }

    pub(crate) fn value_of(&self, state: u32) -> Option<Value> {
        let values = self.inner.values.as_ref()?;
        Some(Value { objective: values.objective, bounds: *values.bounds.get(state as usize)? })
    }

    /// What the move with this label is worth in a state.
    pub(crate) fn worth(&self, state: u32, label: u32) -> Option<Value> {
        Some(Value { bounds: self.inner.worth(state, label)?, ..self.value? })
    }

    /// The text of a board file that starts at a state; for a start, after its setup. The error says
    /// what of the state no file can hold.
    pub fn board_text(&self, state: u32) -> Result<String> {
        if !self.inner.states().contains(&state) {
            return Err(Error::request(format!("there is no state {state}")));
        } else if self.inner.starts().contains(&state) {
            return self.board.text();
        }
        let world = self.world(state);
        let mut machine = Machine::new(self.stage(), world.clone());
        let is_set_up = matches!(machine.set_up(&[]), Ok(None))
            && machine.world.same_state(self.board.game(), &world);
        let loss = (!is_set_up).then(|| "the rules would run their `setup` on it again".into());
        self.board.text_of(&world, Vec::from_iter(loss))
    }

    fn describe(&self, state: u32, rows: Vec<String>) -> Node {
        Node {
            board: rows.join("\n"),
            depth: self.inner.depth(state),
            status: self.status(state),
            to_win: self.inner.proven_to_win(state),
            dead: self.is_dead(state),
        }
    }

    pub(crate) fn stage(&self) -> &Stage {
        self.board.stage()
    }

    pub(crate) fn status(&self, state: u32) -> Status {
        status_of(self.inner.standing(state))
    }

    /// The entries of a start's setup, as [`Board::start_with`] takes them. Other states have none.
    pub fn setup(&self, state: u32) -> Vec<String> {
        let setup = self.inner.setups.get(state as usize);
        setup.map_or(Vec::new(), |setup| notation::spell_setup(self.stage(), setup))
    }

    /// The state's board, in the one lettering by which its edges are spelt.
    pub(crate) fn world(&self, state: u32) -> World {
        self.model.as_ref().expect("it has states").world(self.inner.key(state))
    }

    /// A move from the state that has this `world`. A simulation's turn is empty.
    pub(crate) fn spell(&self, world: &World, label: u32) -> String {
        notation::spell_move(self.stage(), &self.move_space.decode(label), Some(world))
    }
}

impl std::fmt::Debug for Graph {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Graph")
            .field("states", &self.state_count())
            .field("edges", &self.edge_count())
            .field("complete", &self.is_complete())
            .finish_non_exhaustive()
    }
}

/// A state of a [`Graph`].
#[derive(Clone, Debug)]
pub struct Node {
    board: String,
    depth: u32,
    status: Status,
    to_win: Option<u32>,
    dead: bool,
}

impl Node {
    /// The rows of the board, in the tokens of the legend. The moves from it use these letters.
    pub fn rows(&self) -> Vec<&str> {
        self.board.split('\n').collect()
    }

    /// The fewest moves from a start.
    pub fn depth(&self) -> usize {
        self.depth as usize
    }

    /// Whether the game is won, lost or still in play.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The fewest moves to a win, if the graph proves them.
    pub fn to_win(&self) -> Option<usize> {
        self.to_win.map(|moves| moves as usize)
    }

    /// Whether it is proven that no win can be reached. In a game without a goal, no state is dead.
    pub fn is_dead(&self) -> bool {
        self.dead
    }
}
