"""One game as a Gymnasium environment."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ._errors import Error
from ._games import METADATA, Arguments, Games, HasFixedArguments, Start, warn_of_others
from ._native import Board, Position
from ._results import Options, Truth
from ._spec import HasSpec

if TYPE_CHECKING:
    from typing_extensions import Unpack


class GameEnv(HasFixedArguments, HasSpec, gymnasium.Env[NDArray[Any], Any]):
    """Any rule file as an environment: what `gymnasium.make("gridwright/Game-v0", ...)` wraps.

    Args:
        rules: A shipped game, the path of a rule file, or `Rules`.
        boards: A board file, a folder or a scenario; or a list of such paths, texts or `Board`s.
        params: Values for the rules' params.
        fixtures: Whether a scenario gives its fixtures too.
        size: The rows and the columns to pad to.
        view: What an observation holds: see `View`.
        max_moves: In place of the rules' bound on moves. None is no bound.
        win_reward, loss_reward, step_reward: What is added to the score, less the cost.
        opponent: How a second player chooses: "random" among legal moves, or among the "best".
        ground_truth: True, or the options of a search, to have the solver's answers in `info`.
        render_mode, cell_pixels: "ansi", or "rgb_array" with cells of that many pixels.
    """

    metadata = METADATA

    def __init__(self, **arguments: Unpack[Arguments]) -> None:
        self._games = Games(1, **arguments)
        self._episodes = self._games.episodes
        self._board = 0
        self._held: Start | None = None
        self._has_ended = self._has_failed = False
        self.boards: tuple[Board, ...] = self._games.boards
        self.plane_names: tuple[str, ...] = self._games.plane_names
        """The name of each plane of an observation."""
        self.observation_space = self._games.observation_space()
        self.action_space = gymnasium.spaces.Discrete(self._games.observer.action_count)
        self.render_mode = self._games.render_mode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """Of the `options`, "board" is the number of a board to start on, and "position" a state to
        start at. With "hold", later resets that name neither start there too; otherwise they draw."""
        super().reset(seed=seed)
        options, games = options or {}, self._games
        warn_of_others(options, "board", "position", "hold")
        start = games.start(options.get("board"), options.get("position"))
        if start is None and "hold" not in options:
            start = self._held
        else:
            self._held = None
        self._board, position = start or (games.draw_board(self.np_random), None)
        games.draw_seed(0, self.np_random)
        self._has_failed = True
        self._episodes.restart(0, self._board, position)
        planes, mask, _, _, is_won = self._episodes.show(0)
        if options.get("hold"):
            self._held = self._board, position and position.copy()
        self._has_ended = self._has_failed = False
        return planes, self._info(mask, is_won)

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        """Takes an action. One outside the mask changes nothing, but pays what the rules charge."""
        if self._has_failed:
            raise gymnasium.error.ResetNeeded("the episode has ended in an error: call reset()")
        try:
            planes, mask, reward, is_over, is_won = self._episodes.step_first(action)
        except Error:
            self._has_failed = True
            raise
        reward, self._has_ended = 0.0 if self._has_ended else reward, is_over
        return planes, reward, is_over, False, self._info(mask, is_won)

    def render(self) -> Any:
        return self._games.render(0) if self.render_mode else None

    def action_masks(self) -> NDArray[np.bool_]:
        """Whether each action is legal."""
        return self._games.mask(0)

    def action_text(self, action: int) -> str | None:
        """The spelling of an action, if it is legal."""
        return self._episodes.action_text(0, action)

    def position(self) -> Position:
        """A copy of the state."""
        return self._episodes.position(0)

    def truth(self, **options: Unpack[Options]) -> Truth:
        """Solves the state. A limit is a `LimitError`."""
        return self._episodes.truth(0, **options)

    def _info(self, mask: NDArray[np.int8], is_won: bool) -> dict[str, Any]:
        info = {"action_mask": mask, "board": self._board, "is_success": is_won}
        if self._games.truth_options is not None:
            info.update(self._games.truth_info(0, self._games.truth_options))
        return info
