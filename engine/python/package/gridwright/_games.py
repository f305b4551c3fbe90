"""What the single and the vector environment share: their arguments, spaces and pictures."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ._errors import LimitError
from ._native import Board, Episodes, Rules, Scenario
from ._results import Options

Path = str | os.PathLike[str]
Frame = str | NDArray[np.uint8]
METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}


def is_ron(path: Path) -> bool:
    return os.fspath(path).lower().endswith(".ron")


def load_boards(
    rules: Path | Rules | None,
    boards: Path | Board | Iterable[str | Board] | None,
    params: Mapping[str, int | list[int]],
) -> list[Board]:
    if isinstance(rules, str) and not is_ron(rules):
        rules = Rules.shipped(rules)
    elif isinstance(rules, str | os.PathLike):
        rules = Rules.open(rules)
    is_scenario = isinstance(boards, str | os.PathLike) and is_ron(boards)
    if rules is None and is_scenario and isinstance(boards, str | os.PathLike):
        rules = Scenario.open(boards).rules
    if rules is not None:
        rules = rules.with_params(**params)

    def reader() -> Rules:
        if rules is None:
            raise TypeError("give `rules`, or for `boards` a scenario or Board objects")
        return rules

    if boards is None:
        if reader().name not in Rules.shipped_names():
            raise TypeError("give `boards`: only a shipped game comes with its own")
        return Scenario.shipped(reader().name, rules).boards()
    if isinstance(boards, str | os.PathLike):
        return (
            Scenario.open(boards, rules).boards() if is_scenario else reader().open_boards(boards)
        )

    def read(board: str | Board) -> Board:
        if not isinstance(board, Board):
            return reader().board(board)
        if params or (rules is not None and rules.text != board.rules.text):
            raise ValueError(
                f"{board!r} has rules and params of its own; give its text to change them"
            )
        return board

    return [read(board) for board in ([boards] if isinstance(boards, Board) else boards)]


class Games:
    """So many games at once. The keywords are those of `gymnasium.make`: see the manual."""

    def __init__(
        self,
        count: int,
        /,
        *,
        rules: Path | Rules | None = None,
        boards: Path | Board | Iterable[str | Board] | None = None,
        params: Mapping[str, int | list[int]] | None = None,
        size: tuple[int, int] | None = None,
        max_moves: int | Literal["rules"] | None = "rules",
        win_reward: float | None = None,
        loss_reward: float = -1.0,
        step_reward: float = 0.0,
        ground_truth: bool | Options = False,
        render_mode: str | None = None,
        cell_pixels: int | None = None,
    ) -> None:
        if render_mode not in (None, *METADATA["render_modes"]):
            raise ValueError(f"render_mode must be 'ansi' or 'rgb_array', not {render_mode!r}")
        self.boards = load_boards(rules, boards, params or {})
        bound: Options = {} if max_moves == "rules" else {"max_moves": max_moves}
        rewards = (step_reward, win_reward, loss_reward)
        self.episodes = Episodes(self.boards, count, size, rewards, **bound)
        self.render_mode = render_mode
        self.cell_pixels = cell_pixels or max(1, min(32, 1024 // max(self.episodes.size)))
        self.truth_options: Options | None = None
        if ground_truth is not False:
            self.truth_options = {} if ground_truth is True else ground_truth

    @property
    def planes(self) -> list[str]:
        return [name for name, _ in self.episodes.planes]

    def observation_space(self) -> spaces.Box:
        dtype = np.dtype(self.episodes.dtype)
        ends = np.array([ends for _, ends in self.episodes.planes], dtype).T
        low, high = ends[:, :, None, None] + np.zeros(self.episodes.size, dtype)
        return spaces.Box(low, high, dtype=dtype.type)

    def draw_board(self, random: np.random.Generator) -> int:
        return int(random.random() * len(self.boards))

    def board_number(self, given: Any) -> int:
        if not 0 <= (number := operator.index(given)) < len(self.boards):
            raise ValueError(
                f"there is no board {number}: the numbers are below {len(self.boards)}"
            )
        return number

    def truth_info(self, index: int, options: Options) -> dict[str, Any]:
        """It is empty after a limit, so that what is unknown cannot pass for dead."""
        try:
            truth = self.episodes.truth(index, **options)
        except LimitError:
            return {}
        best = np.zeros(self.episodes.action_count, np.int8)
        best[truth.best_actions] = 1
        distance = -1 if truth.distance is None else truth.distance
        return {"distance": distance, "best_actions": best, "is_dead": truth.is_dead}

    def render(self, index: int) -> Frame:
        position = self.episodes.position(index)
        if self.render_mode == "ansi":
            return f"{position}\n"
        pixels = position.pixels(self.cell_pixels)
        height, width = (side * self.cell_pixels for side in self.episodes.size)
        return np.pad(pixels, [(0, height - pixels.shape[0]), (0, width - pixels.shape[1]), (0, 0)])
