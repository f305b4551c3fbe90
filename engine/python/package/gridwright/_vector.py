"""Many games as one Gymnasium vector environment, which steps them all in one native call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ._errors import Error
from ._games import (
    MAX_EPISODE_STEPS,
    METADATA,
    Arguments,
    Games,
    HasFixedArguments,
    Start,
    warn_of_others,
)
from ._member import Member
from ._native import Board, Position
from ._results import Options, Truth
from ._spec import HasSpec

if TYPE_CHECKING:
    from typing_extensions import Unpack

Array = NDArray[Any]
Flags = NDArray[np.bool_]
# What all the games have in common with the vector.
SHARED = "boards", "plane_names", "render_mode", "metadata", "spec"
OF_THE_VECTOR = "action_space", "observation_space", "max_episode_steps", "autoreset_mode"


class GameVectorEnv(HasFixedArguments, HasSpec, VectorEnv[Array, Array, Array]):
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
        self._members = [Member(self._games, index) for index in range(num_envs)]
        self._held: dict[int, Start] = {}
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
        self.single_action_space = gymnasium.spaces.Discrete(self._games.observer.action_count)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    @property
    def np_random(self) -> np.random.Generator:
        """A new one seeds every game anew."""
        return super().np_random

    @np_random.setter
    def np_random(self, random: np.random.Generator) -> None:
        self._np_random, self._np_random_seed = random, -1
        for member in self._members:
            member.seed(int(random.integers(1 << 63)))

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        """Of the `options`, "reset_mask" says which games restart. The others are those of
        `GameEnv.reset`: one value, or one for each game."""
        options, count = options or {}, self.num_envs
        warn_of_others(options, "board", "position", "hold", "reset_mask")
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + count)
        if seed is not None and len(seed) != count:
            raise ValueError(f"there are {len(seed)} seeds for {count} games")
        which = np.asarray(options.get("reset_mask", np.ones(count, np.bool_)))
        if which.shape != (count,) or which.dtype != np.bool_:
            raise ValueError(f"reset_mask must be an array of {count} booleans")
        boards, positions, holds = (
            self._for_each(name, options.get(name)) for name in ("board", "position", "hold")
        )
        indices = np.flatnonzero(which).tolist()
        starts = {index: self._games.start(boards[index], positions[index]) for index in indices}
        for index in indices:
            if seed is not None and (own := seed[index]) is not None:
                self._members[index].seed(own)
            if starts[index] is not None or holds[index] is not None:
                self._held.pop(index, None)
        planes, _, _, info = self._advance(which, None, starts)
        for index in indices:
            if holds[index]:
                position = positions[index] and positions[index].copy()
                self._held[index] = int(self._boards[index]), position
        info.update({key: which & value for key, value in info.items() if key.startswith("_")})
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
        actions = np.ascontiguousarray(actions, np.int64)
        planes, rewards, terminated, info = self._advance(self._is_done.copy(), actions, {})
        truncated = self._steps >= self._most_steps
        self._is_done = terminated | truncated
        if self._mode is AutoresetMode.SAME_STEP and self._is_done.any():
            final = self._final(planes, info)
            planes, _, _, info = self._advance(self._is_done.copy(), None, {})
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

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """An attribute of each game, as a `GameEnv` has it. A method is called."""
        shared = {
            "action_space": self.single_action_space,
            "observation_space": self.single_observation_space,
            **{key: getattr(self, key) for key in SHARED},
        }
        if name not in shared and not hasattr(self._members[0], name):
            raise AttributeError(f"a game of a vector environment has no attribute {name!r}")
        values = (getattr(member, name, shared.get(name)) for member in self._members)
        return tuple(it(*arguments, **keywords) if callable(it) else it for it in values)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """An attribute of each game."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Gives each game its `np_random`, or an attribute of your own: one value, or a list."""
        if name in (*SHARED, *OF_THE_VECTOR, *Arguments.__annotations__):
            raise AttributeError(f"{name!r} is fixed when the environment is made")
        for member, value in zip(self._members, self._for_each(name, values), strict=True):
            setattr(member, name, value)

    def _for_each(self, name: str, given: Any) -> Sequence[Any]:
        given = given.tolist() if isinstance(given, np.ndarray) else given
        if not isinstance(given, list | tuple | range):
            return [given] * self.num_envs
        if len(given) != self.num_envs:
            raise ValueError(f"{name} has {len(given)} values for {self.num_envs} games")
        return given

    def _advance(
        self, is_new: Flags, actions: NDArray[np.int64] | None, starts: Mapping[int, Start | None]
    ) -> tuple[Array, Array, Flags, dict[str, Any]]:
        """Restarts the games that are new, some at these `starts`, and steps the others."""
        # The native call restarts a game on a board's number, steps it on -1, and leaves it on -2.
        orders = np.full(self.num_envs, -1, np.int64)
        games, boards = self._games, self._boards.copy()
        try:
            for index in np.flatnonzero(is_new).tolist():
                random = self._members[index].np_random
                start = starts.get(index) or self._held.get(index)
                board, position = start or (games.draw_board(random), None)
                games.draw_seed(index, random)
                boards[index], orders[index] = board, board if position is None else -2
                if position is not None:
                    self._episodes.restart(index, board, position)
            planes, masks, rewards, terminated, is_won = self._episodes.advance(orders, actions)
        except Error:
            self._boards[:] = -1
            raise
        self._steps += actions is not None
        self._boards = boards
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
