//! The public face of the state graph.

use petgraph::graph::{DiGraph, NodeIndex};

use super::{Board, Options};
use crate::engines::{self, Engine};
use crate::error::Result;
use crate::game::Status;
use crate::graph::Graph;
use crate::search::{self, Limit};
use crate::views::Legend;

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
        let plan = self.exploring(options)?;
        let watch = options.watch();
        let (map, model) = engines::search(self, options, &watch, |space, watch| {
            search::map(space, &plan, watch)
        })?;
        let map = map.map_err(|failure| self.explain(failure, &options.watch()))?;
        Ok(Graph::new(self.clone(), self.move_space()?, model, map, plan.past_goal))
    }
}

impl Graph {
    /// How many states there are, with the starts and the won and lost ones.
    pub fn state_count(&self) -> usize {
        self.states().len()
    }

    /// How many legal moves change a state. Two moves to one state are two edges.
    pub fn edge_count(&self) -> usize {
        self.all_edges().len()
    }

    /// How many states are wins.
    pub fn win_count(&self) -> usize {
        self.states().filter(|&state| self.to_win(state) == Some(0)).count()
    }

    /// How many states are lost.
    pub fn loss_count(&self) -> usize {
        self.states().filter(|&state| self.status(state) == Status::Lost).count()
    }

    /// How many states are [dead](Node::is_dead).
    pub fn dead_count(&self) -> usize {
        self.states().filter(|&state| self.is_dead(state)).count()
    }

    /// How many states are at distance 0, 1, 2 and so on from the start.
    pub fn depths(&self) -> &[u64] {
        &self.tally.depths
    }

    /// The fewest moves from a start to a win, if the graph has one.
    pub fn solution_length(&self) -> Option<usize> {
        self.starts().filter_map(|start| self.to_win(start)).min().map(|moves| moves as usize)
    }

    /// How many shortest solutions there are, in decimal digits, as no integer type is sure to hold it.
    pub fn shortest_solutions(&self) -> String {
        self.count_shortest().to_string()
    }

    /// False if a bound or a limit left states unexpanded.
    pub fn is_complete(&self) -> bool {
        self.tally.complete
    }

    /// The limit that stopped the search, if one did.
    pub fn limit(&self) -> Option<Limit> {
        self.tally.limit
    }

    /// The engine that searched.
    pub fn engine(&self) -> Engine {
        self.model.engine()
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
        for state in self.states() {
            let world = self.world(state);
            moves.extend(self.edges(state).map(|(_, label)| self.spell(&world, label)));
            copy.add_node(Node {
                board: legend.rows(&world).join("\n"),
                depth: self.depth(state),
                status: self.status(state),
                to_win: self.to_win(state),
                dead: self.is_dead(state),
            });
        }
        for (&[source, target, _], spelt) in self.all_edges().iter().zip(moves) {
            copy.add_edge(NodeIndex::from(source), NodeIndex::from(target), spelt);
        }
        copy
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

    /// The fewest moves to a win, if the graph has a way to one.
    pub fn to_win(&self) -> Option<usize> {
        self.to_win.map(|moves| moves as usize)
    }

    /// Whether it is proven that no win can be reached. In a game without a goal, no state is dead.
    pub fn is_dead(&self) -> bool {
        self.dead
    }
}
