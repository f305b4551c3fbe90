"""Learns how far a Sokoban state is from a win, and searches unseen levels with that."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

import gridwright

TRAINING, UNSEEN, FILTERS, DEAD = 300, 30, 128, 60
# One more plane tells how far each box is from the nearest goal.
VIEW: gridwright.View = {"extra": {"box * manhattan(goal)": (0, 10)}}
sokoban = gridwright.Rules.shipped("sokoban")
random = np.random.default_rng(0)


def random_level() -> gridwright.Board:
    """Three boxes in a walled room, which take at least 12 moves."""
    while True:
        inside = random.permutation(list("@$$$..." + "#" * 2 + " " * 16)).reshape(5, 5)
        board = sokoban.board("\n".join(map("".join, np.pad(inside, 1, constant_values="#"))))
        if (board.solve().length or 0) >= 12:
            return board


levels = list({str(it): it for it in (random_level() for _ in range(TRAINING + UNSEEN))}.values())
data = gridwright.training_set(levels[:TRAINING], per_board=100, seed=0, view=VIEW)
filters = random.normal(size=(len(data.plane_names) * 9, FILTERS)).astype(np.float32)


def features(planes: NDArray[Any]) -> NDArray[np.float32]:
    """Random 3 by 3 filters, each rectified and summed over the board."""
    patches = sliding_window_view(planes, (3, 3), axis=(2, 3)).transpose(0, 2, 3, 1, 4, 5)
    responses = patches.reshape(len(planes), -1, len(filters)).astype(np.float32) @ filters
    sums: NDArray[np.float32] = np.maximum(responses, 0).sum(axis=1)
    return sums


weights = np.linalg.lstsq(features(data.planes), np.where(data.dead, DEAD, data.distance), None)[0]
ratings = {
    "learned": lambda planes: features(planes) @ weights,
    # With no state better than another, the search is breadth-first.
    "blind": lambda planes: np.zeros(len(planes)),
}
for name, rate in ratings.items():
    solutions = [it.solve(any=True, rate=rate, batch=4, view=VIEW) for it in levels[TRAINING:]]
    solved = sum(it.outcome == "found" for it in solutions)
    print(f"{name}: {solved} solved, {sum(it.expanded or 0 for it in solutions)} states expanded")
