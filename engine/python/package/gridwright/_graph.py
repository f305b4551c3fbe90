"""The state graph, and its conversions."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Board, Map
from ._results import Engine, Limit
from ._view import View, blank, observer, refuse_others

if TYPE_CHECKING:
    import networkx

Texts = tuple[list[str], list[str], list[list[str]]]


@dataclass
class SpeltMap:
    """What a native map becomes in a pickle, as that holds an engine."""

    all_arrays: dict[str, NDArray[Any]]
    all_texts: Texts

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {name: array.copy() for name, array in self.all_arrays.items()}

    def texts(self) -> Texts:
        return self.all_texts

    def board(self, state: int) -> str:
        return self.all_texts[0][state]


@dataclass(frozen=True, eq=False)
class Graph:
    """The result of `Board.graph`. States are numbered from 0 by distance from the start.

    Where the rules have a score, the wins are the states that a solution with the best score can
    end in. A graph that is not complete describes the part that was reached, and gives only the
    distances that no missing move could shorten.
    """

    state_count: int
    edge_count: int
    win_count: int
    loss_count: int
    dead_count: int
    depths: list[int]
    """How many states are at distance 0, 1, 2 and so on from the start."""
    solution_length: int | None
    solution_cost: int | None
    shortest_solutions: int
    """0 where a graph that is cut short does not prove their number."""
    is_complete: bool
    limit: Limit | None
    engine: Engine
    _board: Board = field(repr=False)
    _map: Map | SpeltMap = field(repr=False)

    def rows(self, state: int) -> list[str]:
        """The board of a state, in the tokens of the legend."""
        if not 0 <= state < self.state_count:
            raise IndexError(f"there is no state {state}: the numbers are below {self.state_count}")
        return self._map.board(state).split("\n")

    def planes(
        self, states: ArrayLike | None = None, *, view: View | None = None, **bound: int | None
    ) -> NDArray[Any]:
        """What an environment with this `view` and `max_moves` observes of some states: a number,
        numbers, or a mask over all. By default, all. Each has come by a shortest way."""
        refuse_others(bound, ["view", "max_moves"], "keyword")
        if not isinstance(self._map, Map):
            raise TypeError("a graph that was pickled has no planes: map its board again")
        numbers = np.arange(self.state_count) if states is None else np.asarray(states)
        if numbers.dtype == np.bool_ and numbers.shape == (self.state_count,):
            numbers = np.flatnonzero(numbers)
        if numbers.size and numbers.dtype.kind not in "iu":
            raise TypeError(f"states must be whole numbers, or {self.state_count} booleans")
        for state in numbers[(numbers < 0) | (numbers >= self.state_count)][:1]:
            raise IndexError(f"there is no state {state}: the numbers are below {self.state_count}")
        own = observer([self._board], view, bound)
        planes = blank(own, *numbers.shape)
        own.write_graph(0, self._map, numbers.astype(np.uint32).ravel(), planes)
        return planes

    def to_numpy(self) -> dict[str, NDArray[Any]]:
        """By state: depth, to_win (-1 if none is proven), won, lost and dead. By edge, in the order
        of their sources: source, target, move (its number) and cost. A complete graph with rolls or
        two players also has value and drawn by state, and chance and worth by edge."""
        return self._map.arrays()

    def to_networkx(self) -> networkx.MultiDiGraph[int]:
        """A copy for networkx, which must be installed. An edge's key is its move's number."""
        import networkx

        columns = {name: array.tolist() for name, array in self.to_numpy().items()}
        boards, moves, setups = self._map.texts()
        graph: networkx.MultiDiGraph[int] = networkx.MultiDiGraph()
        for state, board in enumerate(boards):
            won, lost, to_win = (columns[name][state] for name in ("won", "lost", "to_win"))
            graph.add_node(
                state,
                board=board,
                depth=columns["depth"][state],
                status="won" if won else "lost" if lost else "playing",
                dead=columns["dead"][state],
                **({"to_win": to_win} if to_win >= 0 else {}),
            )
        for state, value in enumerate(columns.get("value", [])):
            graph.nodes[state]["value"] = value
            graph.nodes[state].update({"status": "drawn"} if columns["drawn"][state] else {})
        for state, setup in enumerate(setups):
            graph.nodes[state].update({"setup": "; ".join(setup)} if setup else {})
        edges = (columns[name] for name in ("source", "target", "move", "cost"))
        for index, (source, target, number, cost) in enumerate(zip(*edges, strict=True)):
            odds = {name: columns[name][index] for name in ("chance", "worth") if name in columns}
            # Outcomes of one move that reach one state can differ in their cost.
            key = (number, cost) if graph.has_edge(source, target, number) else number
            graph.add_edge(source, target, key, move=moves[index], cost=cost, **odds)
        return graph
