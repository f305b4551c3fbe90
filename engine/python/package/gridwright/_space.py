"""States as keys in arrays, for a search of one's own, and the search under a rating."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Board, Position, Space
from ._results import Options, Solution
from ._view import View, blank, observer, plane_names, refuse_others, whole_number

if TYPE_CHECKING:
    from typing_extensions import Unpack

Keys = NDArray[np.bytes_] | Iterable[bytes]
Rate = Callable[[NDArray[Any]], ArrayLike]


@dataclass(frozen=True, eq=False)
class Successors:
    """States, with how each came about, in the order of their parents and then of their actions."""

    keys: NDArray[np.bytes_]
    parent: NDArray[np.int64]
    """An index into the keys that were given; for a start, the index of its setup."""
    action: NDArray[np.int64]
    cost: NDArray[np.int64]
    chance: NDArray[np.float64]
    """An action that rolls has a successor for each outcome."""
    score: NDArray[np.float64]
    """The goal's score where a solution could end, and elsewhere NaN."""
    mover: NDArray[np.int64]
    """Of two players, the index of the one who is to move, while the game goes on."""
    won: NDArray[np.bool_]
    lost: NDArray[np.bool_]
    drawn: NDArray[np.bool_]


class StateSpace:
    """The states of a board, or those that follow a position, many at a time.

    A state is a key: a short string of bytes. Equal keys are one state, and a key from another
    space is refused. `max_moves` only fills the plane `moves:left`.
    """

    def __init__(
        self, start: Board | Position, *, view: View | None = None, **bound: int | None
    ) -> None:
        refuse_others(bound, ["view", "max_moves"], "keyword")
        if isinstance(start, Position):
            board, position = start.board, start.copy()
            bound = {"max_moves": start.max_moves, **bound}
        else:
            board, position = start, None
        self._remake = partial(StateSpace, position or board, view=view, **bound)
        self._observer = observer([board], view, bound)
        self._space = Space(self._observer, position)
        self.plane_names: tuple[str, ...] = plane_names(self._observer)

    def starts(self) -> Successors:
        """The state after each legal setup. Most games have one."""
        return self._space.starts()

    def setup(self, index: int) -> list[str]:
        """The setup with this index, as `Board.start` takes it."""
        if (setup := self._space.setup(index)) is None:
            raise IndexError(f"there is no setup {index}")
        return setup

    def successors(self, keys: Keys) -> Successors:
        """Where each legal action leads that changes the state or rolls, unless the game is over."""
        return self._space.successors(self._words(keys))

    def planes(self, keys: Keys, played: ArrayLike = 0) -> NDArray[Any]:
        """The observation of each state. `played` is the moves from a start to each, or to all."""
        words = self._words(keys)
        count = len(words.view(self._space.dtype))
        played = np.broadcast_to(played, count)
        if count and (played.dtype.kind not in "iu" or played.min() < 0):
            raise ValueError("played must be whole numbers, of 0 or more")
        return self._planes(words, played.astype(np.uint32))

    def position(self, key: bytes, played: int = 0) -> Position:
        """The state with this key, to look at, to solve, or to reset an environment to.
        `played` is the moves from a start to it."""
        if not isinstance(key, bytes):
            raise TypeError(f"one key is wanted, not {type(key).__name__}")
        return self._space.position(self._words([key]), whole_number("played", played, 0))

    def __reduce__(self) -> tuple[Callable[[], StateSpace], tuple[()]]:
        return self._remake, ()

    def _planes(self, words: NDArray[np.uint32], played: NDArray[np.uint32]) -> NDArray[Any]:
        planes = blank(self._observer, len(played))
        self._space.write(words, played, planes)
        return planes

    def _words(self, keys: Keys) -> NDArray[np.uint32]:
        array = keys if isinstance(keys, np.ndarray) else np.array(list(keys))
        if array.size and (array.dtype.kind != "S" or array.ndim != 1):
            raise TypeError("keys must be an array, a list or a set of the keys of states")
        return np.ascontiguousarray(array, self._space.dtype).view(np.uint32)


def solve_by_rating(
    start: Board | Position,
    rate: Rate,
    batch: int = 16,
    view: View | None = None,
    **options: Unpack[Options],
) -> Solution:
    if not options.get("any"):
        raise ValueError("a search under a rating proves no solution best: add any=True")
    if options.get("engine", "auto") != "auto":
        raise ValueError("a search under a rating picks its own engine")
    batch, bound = whole_number("batch", batch, 1), {}
    if "max_moves" in options:
        # A search counts its moves from where it starts, and planes from the start of the game.
        most, played = options["max_moves"], start.played if isinstance(start, Position) else 0
        bound["max_moves"] = None if most is None else played + whole_number("max_moves", most, 0)
    space = StateSpace(start, view=view, **bound)

    def rate_keys(words: NDArray[np.uint32], played: NDArray[np.uint32]) -> NDArray[np.float64]:
        return np.asarray(rate(space._planes(words, played)), np.float64).ravel()

    return space._space.find(batch, rate_keys, **options)
