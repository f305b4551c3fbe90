"""One game of a vector environment, as `call`, `get_attr` and `set_attr` see it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from gymnasium.utils.seeding import np_random
from numpy.typing import NDArray

from ._games import Frame, Games, HasFixedArguments

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._native import Position
    from ._results import Options, Truth


class Member(HasFixedArguments):
    """It has the attributes of a `GameEnv`, but cannot be stepped or reset on its own."""

    def __init__(self, games: Games, index: int) -> None:
        self._games, self._index = games, index
        self._random: np.random.Generator | None = None
        self.np_random_seed = -1

    def seed(self, seed: int) -> None:
        self._random, self.np_random_seed = np_random(seed)

    @property
    def np_random(self) -> np.random.Generator:
        if self._random is None:
            self._random, self.np_random_seed = np_random()
        return self._random

    @np_random.setter
    def np_random(self, random: np.random.Generator) -> None:
        self._random, self.np_random_seed = random, -1

    def render(self) -> Frame | None:
        return self._games.render(self._index) if self._games.render_mode else None

    def action_masks(self) -> NDArray[np.bool_]:
        return self._games.mask(self._index)

    def action_text(self, action: int) -> str | None:
        return self._games.episodes.action_text(self._index, action)

    def position(self) -> Position:
        return self._games.episodes.position(self._index)

    def truth(self, **options: Unpack[Options]) -> Truth:
        return self._games.episodes.truth(self._index, **options)
