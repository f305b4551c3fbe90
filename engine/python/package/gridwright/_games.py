"""What the single and the vector environment share: their arguments, spaces and pictures."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ._errors import LimitError
from ._native import Board, Episodes, Position, Rules
from ._results import Options
from ._sources import Boards, Params, Path, load_boards
from ._view import View, observer, plane_names, refuse_others

if TYPE_CHECKING:
    from typing_extensions import Unpack

# A board's number, and a position of it or None for its own start.
Start = tuple[int, Position | None]
Frame = str | NDArray[np.uint8]
METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}
MAX_EPISODE_STEPS = 1000
DEFAULTS: dict[str, Any] = {"step_reward": 0, "loss_reward": -1, "opponent": "random"}


class Arguments(TypedDict, total=False):
    """The keywords of both environments: see `GameEnv`."""

    rules: Path | Rules
    boards: Boards
    fixtures: bool
    params: Params
    size: tuple[int, int] | None
    view: View | None
    max_moves: int | None
    win_reward: float | None
    loss_reward: float
    step_reward: float
    opponent: Literal["random", "best"]
    ground_truth: bool | Options
    render_mode: Literal["ansi", "rgb_array"] | None
    cell_pixels: int | None


class Fixed:
    """An argument that cannot be changed later. To set it is an error, and not a silent nothing."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, value: object) -> None:
        raise AttributeError(f"{self._name!r} is fixed when the environment is made")

    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is None:
            return self
        return instance._games.given.get(self._name)


class HasFixedArguments:
    step_reward, win_reward, loss_reward = Fixed(), Fixed(), Fixed()
    max_moves, opponent, ground_truth = Fixed(), Fixed(), Fixed()


def warn_of_others(options: Mapping[str, Any], *known: str) -> None:
    for name in options.keys() - known:
        warnings.warn(f"reset has no option {name!r}, only {', '.join(known)}", stacklevel=3)


class Games:
    """So many games at once."""

    def __init__(self, count: int, /, **given: Unpack[Arguments]) -> None:
        refuse_others(given, Arguments.__annotations__, "argument")
        self.render_mode = given.get("render_mode")
        if self.render_mode not in (None, *METADATA["render_modes"]):
            raise ValueError(f"render_mode must be 'ansi' or 'rgb_array', not {self.render_mode!r}")
        params, fixtures = given.get("params") or {}, given.get("fixtures", False)
        self.boards = tuple(load_boards(given.get("rules"), given.get("boards"), params, fixtures))
        view, size = given.get("view"), given.get("size")
        if size is not None:
            if view and view.get("size") is not None:
                raise ValueError("size is given twice: by itself, and in the view")
            view = (view or {}) | {"size": size}
        self.observer = observer(self.boards, view, given)
        own: dict[str, Any] = DEFAULTS | {key: it for key, it in given.items() if key != "boards"}
        self.given = own
        rewards = own["step_reward"], own.get("win_reward"), own["loss_reward"]
        if (opponent := own["opponent"]) not in ("random", "best"):
            raise ValueError(f"opponent must be 'random' or 'best', not {opponent!r}")
        self.episodes = Episodes(self.observer, count, rewards, opponent == "best")
        self.is_random = self.observer.is_random
        self.cell_pixels = given.get("cell_pixels") or max(
            1, min(32, 1024 // max(self.observer.size))
        )
        if operator.index(self.cell_pixels) < 1:
            raise ValueError(f"cell_pixels must be 1 or more, not {self.cell_pixels}")
        truth = given.get("ground_truth", False)
        self.truth_options: Options | None = (
            truth if isinstance(truth, Mapping) else {} if truth else None
        )
        if self.truth_options is not None:
            # With no time to search, this only finds what is wrong with the request.
            self.truth_info(0, self.truth_options | {"timeout": 0})
        self._all_as_they_are = np.full(count, -1, np.int64)
        self._numbers: dict[str, int] = {}
        self.plane_names = plane_names(self.observer)

    def mask(self, index: int) -> NDArray[np.bool_]:
        return self.episodes.show(index)[1].astype(np.bool_)

    def masks(self) -> NDArray[np.bool_]:
        return self.episodes.advance(self._all_as_they_are, None)[1].astype(np.bool_)

    def observation_space(self) -> spaces.Box:
        dtype = np.dtype(self.observer.dtype)
        ends = np.array([ends for _, ends in self.observer.planes], dtype).T
        low, high = ends[:, :, None, None] + np.zeros(self.observer.shape[1:], dtype)
        return spaces.Box(low, high, dtype=dtype.type)

    def draw_board(self, random: np.random.Generator) -> int:
        return int(random.random() * len(self.boards))

    def draw_seed(self, index: int, random: np.random.Generator) -> None:
        """Decides the rolls and the opponent's moves of the next game."""
        if self.is_random:
            self.episodes.reseed(index, int(random.integers(1 << 63)))

    def board_number(self, given: Any) -> int:
        if not 0 <= (number := operator.index(given)) < len(self.boards):
            raise ValueError(
                f"there is no board {number}: the numbers are below {len(self.boards)}"
            )
        return number

    def start(self, board: Any, position: Any) -> Start | None:
        """The start that the options of a reset name, if they name one."""
        if position is not None and not isinstance(position, Position):
            raise TypeError(f"position must be a Position, not {position!r}")
        if board is not None:
            return self.board_number(board), position
        return None if position is None else (self._number_of(position.board), position)

    def _number_of(self, board: Board) -> int:
        """By its text, as a position from another process has a copy of its board."""
        if not self._numbers:
            numbered = reversed(list(enumerate(self.boards)))
            self._numbers = {f"{own}{own.params}": number for number, own in numbered}
        if (number := self._numbers.get(f"{board}{board.params}")) is None:
            raise ValueError(f"the position is of {board!r}, which this environment does not have")
        return number

    def truth_info(self, index: int, options: Options) -> dict[str, Any]:
        best = np.zeros(self.observer.action_count, np.int8)
        info = {"is_known": False, "is_dead": False, "distance": -1, "best_actions": best}
        info.update({"value": np.nan} if self.is_random else {})
        try:
            truth = self.episodes.truth(index, **options)
        except LimitError:
            return info
        best[truth.best_actions] = 1
        info.update(is_known=True, is_dead=truth.is_dead)
        info.update({} if truth.distance is None else {"distance": truth.distance})
        return info | ({} if truth.value is None else {"value": truth.value})

    def render(self, index: int) -> Frame:
        position = self.episodes.position(index)
        if self.render_mode == "ansi":
            return f"{position}\n"
        pixels = position.pixels(self.cell_pixels)
        height, width = (side * self.cell_pixels for side in self.observer.size)
        return np.pad(pixels, [(0, height - pixels.shape[0]), (0, width - pixels.shape[1]), (0, 0)])
