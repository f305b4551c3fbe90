"""Many games as one Gymnasium vector environment, which steps them all in one native call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ._errors import Error
from ._games import MAX_EPISODE_STEPS, METADATA, Arguments, Games, warn_of_others
from ._native import Board, Position
from ._results import Options, Truth

if TYPE_CHECKING:
    from typing_extensions import Unpack

Array = NDArray[Any]
Flags = NDArray[np.bool_]


class GameVectorEnv(VectorEnv[Array, Array, Array]):
    """What `gymnasium.make_vec("gridwright/Game-v0", ...)` makes. It takes the arguments of a
    `GameEnv`, and with the same seed plays the same episodes as a `SyncVectorEnv` of those."""

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        *,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **arguments: Unpack[Arguments],
    ) -> None:
        self._games = Games(num_envs, **arguments)
        self._episodes = self._games.episodes
        most = MAX_EPISODE_STEPS if max_episode_steps is None else max_episode_steps
        if most < 1 and most != -1:
            raise ValueError(f"max_episode_steps must be 1 or more, or -1 for no limit, not {most}")
        self._most_steps = np.inf if most == -1 else most
        self._mode = AutoresetMode(autoreset_mode)
        self._randoms: dict[int, np.random.Generator] = {}
        self._boards = np.full(num_envs, -1)
        self._steps = np.zeros(num_envs, np.int64)
        self._is_done = np.zeros(num_envs, np.bool_)
        self.boards: tuple[Board, ...] = self._games.boards
        self.plane_names: tuple[str, ...] = self._games.plane_names
        """The name of each plane of an observation."""
        self.num_envs = num_envs
        self.metadata = {**METADATA, "autoreset_mode": self._mode}
        self.render_mode = self._games.render_mode
        self.single_observation_space = self._games.observation_space()
        self.single_action_space = gymnasium.spaces.Discrete(self._episodes.action_count)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        """Of the `options`, "reset_mask" says which games restart, and "board" on which board: one
        number, or one for each game."""
        options, count = options or {}, self.num_envs
        warn_of_others(options, "board", "reset_mask")
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + count)
        if seed is not None and len(seed) != count:
            raise ValueError(f"there are {len(seed)} seeds for {count} games")
        which = np.asarray(options.get("reset_mask", np.ones(count, np.bool_)))
        if which.shape != (count,) or which.dtype != np.bool_:
            raise ValueError(f"reset_mask must be an array of {count} booleans")
        for index in np.flatnonzero(which).tolist():
            if seed is not None and seed[index] is not None:
                self._randoms[index] = np_random(seed[index])[0]
        if options.get("board") is None:
            boards = self._draw_boards(which)
        else:
            wanted = map(self._games.board_number, np.broadcast_to(options["board"], count))
            boards = np.where(which, list(wanted), -1)
        planes, _, _, info = self._advance(boards, None)
        return planes, info

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Takes an action in each game. One that is not legal changes nothing."""
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise ValueError(f"actions must be {self.num_envs} whole numbers")
        if self._boards.min() < 0:
            raise gymnasium.error.ResetNeeded(
                "call reset() before the first step, and after an error"
            )
        if self._mode is AutoresetMode.DISABLED and self._is_done.any():
            raise gymnasium.error.ResetNeeded("a game is over: reset it, with a reset_mask")
        boards = self._draw_boards(self._is_done)
        actions = np.ascontiguousarray(actions, np.int64)
        planes, rewards, terminated, info = self._advance(boards, actions)
        truncated = self._steps >= self._most_steps
        self._is_done = terminated | truncated
        if self._mode is AutoresetMode.SAME_STEP and self._is_done.any():
            final = self._final(planes, info)
            planes, _, _, info = self._advance(self._draw_boards(self._is_done), None)
            info.update(final)
        return planes, rewards, terminated, truncated, info

    def render(self) -> Any:
        return tuple(map(self._games.render, range(self.num_envs))) if self.render_mode else None

    def action_masks(self) -> Flags:
        """Whether each action is legal, in each game."""
        return self._games.masks()

    def action_text(self, index: int, action: int) -> str | None:
        """The spelling of an action in one game, if it is legal."""
        return self._episodes.action_text(index, action)

    def position(self, index: int) -> Position:
        """A copy of the state of one game."""
        return self._episodes.position(index)

    def truth(self, index: int, **options: Unpack[Options]) -> Truth:
        """Solves the state of one game. A limit is a `LimitError`."""
        return self._episodes.truth(index, **options)

    def _draw_boards(self, which: Flags) -> NDArray[np.int64]:
        boards = np.full(self.num_envs, -1, np.int64)
        for index in np.flatnonzero(which).tolist():
            boards[index] = self._games.draw_board(self._random(index))
        return boards

    def _random(self, index: int) -> np.random.Generator:
        if index not in self._randoms:
            self._randoms[index] = np_random()[0]
        return self._randoms[index]

    def _advance(
        self, boards: NDArray[np.int64], actions: NDArray[np.int64] | None
    ) -> tuple[Array, Array, Flags, dict[str, Any]]:
        """Restarts each game that has a board's number, and steps the others."""
        if self._games.is_random:
            for index in np.flatnonzero(boards >= 0).tolist():
                self._games.draw_seed(index, self._random(index))
        try:
            planes, masks, rewards, terminated, is_won = self._episodes.advance(boards, actions)
        except Error:
            self._boards[:] = -1
            raise
        self._steps += actions is not None
        is_new = boards >= 0
        self._boards = np.where(is_new, boards, self._boards)
        self._steps[is_new], self._is_done[is_new] = 0, False
        info: dict[str, Any] = {
            "action_mask": masks,
            "board": self._boards.copy(),
            "is_success": is_won,
        }
        info.update({f"_{key}": np.ones(self.num_envs, np.bool_) for key in info})
        if self._games.truth_options is not None:
            for index in range(self.num_envs):
                self._add_info(
                    info, self._games.truth_info(index, self._games.truth_options), index
                )
        return planes, rewards, terminated, info

    def _final(self, planes: Array, info: dict[str, Any]) -> dict[str, Any]:
        """What the games that have just ended last showed."""
        done = self._is_done
        observations = np.full(self.num_envs, None, object)
        for index in np.flatnonzero(done):
            observations[index] = planes[index].copy()
        last = {key: value & done if key.startswith("_") else value for key, value in info.items()}
        return {
            "final_obs": observations,
            "_final_obs": done.copy(),
            "final_info": last,
            "_final_info": done.copy(),
        }
