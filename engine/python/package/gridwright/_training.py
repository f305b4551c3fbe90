"""Turns boards into a training set with exact labels."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import LimitError, warn
from ._native import Rules
from ._results import Options
from ._sources import Boards, Params, Path, load_boards
from ._view import View, blank, observer, plane_names, whole_number

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Room that is set aside at once takes no memory until it is written, and fills faster than room
# that is added bit by bit.
RESERVED_BYTES = 4 << 30


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The result of `training_set`: a row for each state, board after board."""

    planes: NDArray[Any]
    distance: NDArray[np.int64]
    """The moves of a best solution, or -1 if the state is dead."""
    best_actions: NDArray[np.bool_]
    """For each action, whether a best solution starts with it."""
    dead: NDArray[np.bool_]
    cost: NDArray[np.int64]
    """What a best solution costs, or 0."""
    score: NDArray[np.float64]
    """The score that it ends with, or NaN."""
    board: NDArray[np.int64]
    """The number of the state's board."""
    plane_names: tuple[str, ...]
    skipped: list[int]
    """The boards that a limit stopped. They have no rows."""


def training_set(
    boards: Boards | None = None,
    per_board: int | None = 1000,
    *,
    seed: int = 0,
    rules: Path | Rules | None = None,
    params: Params | None = None,
    view: View | None = None,
    **options: Unpack[Options],
) -> TrainingSet:
    """Maps each board in turn, and labels at most `per_board` of its states, or with None all.

    Each distance from a win has an equal share of them, and the dead count as one distance. `boards`,
    `rules` and `params` are as for an environment. A limit holds for each board; but `max_memory`
    takes in the rows so far.
    """
    if "size" in options:
        raise TypeError("a size goes in the view: view={'size': ...}")
    most = sys.maxsize if per_board is None else whole_number("per_board", per_board, 1)
    seed = whole_number("seed", seed, 0)
    loaded = load_boards(rules, boards, params or {}, False)
    own = observer(loaded, view, options)
    row_bytes = blank(own).nbytes
    planes = blank(own, min(most * len(loaded), RESERVED_BYTES // row_bytes))
    rows, skipped, cause, memory = 0, [], "", options.get("max_memory")
    wholes, flags = np.empty(0, np.int64), np.empty((0, own.action_count), np.bool_)
    labels = [(wholes, wholes, np.empty(0), wholes, flags)]
    for number in range(len(loaded)):
        if memory is not None:
            options["max_memory"] = max(memory - rows * row_bytes, 0)
        try:
            graph, states, distance, paid, score, best = own.label(number, most, seed, **options)
        except LimitError as error:
            skipped.append(number)
            cause = error.cause
            continue
        first, rows = rows, rows + len(states)
        if rows > len(planes):
            planes.resize((rows, *own.shape), refcheck=False)
        own.write_graph(number, graph, states, planes[first:rows])
        labels.append((distance, paid.astype(np.int64), score, np.full(len(states), number), best))
        del graph
    planes.resize((rows, *own.shape), refcheck=False)
    if skipped:
        warn(f"{len(skipped):,} of {len(loaded):,} boards are skipped, as {cause}")
    distance, cost, score, board, best = (
        np.concatenate(column) for column in zip(*labels, strict=True)
    )
    return TrainingSet(
        planes, distance, best, distance < 0, cost, score, board, plane_names(own), skipped
    )
