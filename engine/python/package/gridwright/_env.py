"""One game as a Gymnasium environment."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ._games import METADATA, Games
from ._native import Board, Position
from ._results import Options, Truth

if TYPE_CHECKING:
    from typing_extensions import Unpack


class GameEnv(gymnasium.Env[NDArray[Any], Any]):
    """Any rule file as an environment: what `gymnasium.make("gridwright/Game-v0", ...)` wraps."""

    metadata = METADATA

    def __init__(self, **arguments: Any) -> None:
        self._games = Games(1, **arguments)
        self._episodes = self._games.episodes
        self._board = 0
        self._mask: NDArray[np.int8] = self._episodes.restart_first(0)[1]
        self.boards: list[Board] = self._games.boards
        self.planes: list[str] = self._games.planes
        """The name of each plane of an observation."""
        self.observation_space = self._games.observation_space()
        self.action_space = gymnasium.spaces.Discrete(self._episodes.action_count)
        self.render_mode = self._games.render_mode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """Starts on a random board, or on the one whose number is `options["board"]`."""
        super().reset(seed=seed)
        wanted = (options or {}).get("board")
        games = self._games
        self._board = (
            games.draw_board(self.np_random) if wanted is None else games.board_number(wanted)
        )
        planes, mask, _, _, is_won = self._episodes.restart_first(self._board)
        return planes, self._info(mask, is_won)

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        """Takes an action. One that is not legal changes nothing."""
        planes, mask, reward, is_over, is_won = self._episodes.step_first(action)
        return planes, reward, is_over, False, self._info(mask, is_won)

    def render(self) -> Any:
        return self._games.render(0) if self.render_mode else None

    def action_masks(self) -> NDArray[np.bool_]:
        """Whether each action is legal."""
        return self._mask.astype(np.bool_)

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
        self._mask = mask
        info = {"action_mask": mask, "board": self._board, "is_success": is_won}
        if self._games.truth_options is not None:
            info.update(self._games.truth_info(0, self._games.truth_options))
        return info
