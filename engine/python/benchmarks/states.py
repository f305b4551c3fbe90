"""Labelled states and successors a second on 10 by 10 Sokoban boards, on one core, each beside
the plain way to get them: from a graph's `rows`, and from copies of a `Position`. It needs Linux.
"""

import os
import resource
import statistics
import time
from collections.abc import Callable

import numpy as np

import gridwright

ROUNDS, BOARDS = 5, 8
sokoban = gridwright.Rules.shipped("sokoban")
random = np.random.default_rng(0)


def random_board() -> gridwright.Board:
    """Four boxes in a walled room. It can be won, and has from 100,000 to 2,000,000 states."""
    while True:
        inside = random.permutation(list("@$$$$...." + "#" * 14 + " " * 41)).reshape(8, 8)
        board = sokoban.board("\n".join(map("".join, np.pad(inside, 1, constant_values="#"))))
        count = board.count(max_states=2e6)
        if count.is_complete and count.states > 100_000 and board.solve().length:
            return board


def pace(work: Callable[[], int]) -> float:
    began = time.perf_counter()
    return work() / (time.perf_counter() - began)


def label_all(boards: list[gridwright.Board]) -> int:
    return sum(len(gridwright.training_set(it, None, threads=1).planes) for it in boards)


def label_sample(boards: list[gridwright.Board], states: int) -> int:
    """Every state is labelled, and 10,000 of each board are written."""
    gridwright.training_set(boards, 10_000, threads=1)
    return states


def spell(graph: gridwright.Graph) -> int:
    return len([graph.rows(state) for state in range(20_000)])


def expand(space: gridwright.StateSpace, keys: np.typing.NDArray[np.bytes_]) -> int:
    return sum(len(space.successors(batch).keys) for batch in np.split(keys, len(keys) // 1000))


def expand_positions(positions: list[gridwright.Position]) -> int:
    moves = [(it, move) for it in positions for move in it.legal_numbers()]
    for position, move in moves:
        position.copy().apply(move)
    return len(moves)


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    boards = [random_board() for _ in range(BOARDS)]
    states = sum(board.count().states for board in boards)
    label_sample(boards, states)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"{states:,} states on {BOARDS} boards; a sample of them takes at most {peak:.0f} MB")
    graph, space = boards[0].graph(), gridwright.StateSpace(boards[0])
    keys = space.starts().keys
    while len(keys) < 50_000:
        keys = np.union1d(keys, space.successors(keys).keys)
    keys = random.permutation(keys)[:50_000]
    positions = [space.position(key) for key in keys[:2000]]
    runs: dict[str, tuple[Callable[[], int], str]] = {
        "rows": (lambda: spell(graph), "rows"),
        "labels, all written": (lambda: label_all(boards), "rows"),
        "labels, a sample": (lambda: label_sample(boards, states), "rows"),
        "planes of keys": (lambda: len(space.planes(keys)), "rows"),
        "positions": (lambda: expand_positions(positions), "positions"),
        "successors": (lambda: expand(space, keys), "positions"),
    }
    rounds = [{name: pace(run) for name, (run, _) in runs.items()} for _ in range(ROUNDS)]
    for name, (_, plain) in runs.items():
        own = statistics.median(paces[name] for paces in rounds)
        ratio = statistics.median(paces[name] / paces[plain] for paces in rounds)
        print(f"{name:20} {own:12,.0f} a second, {ratio:6.1f} times {plain}")


if __name__ == "__main__":
    main()
