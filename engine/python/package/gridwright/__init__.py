"""Solve grid games optimally, map their states, and train agents on them.

>>> import gridwright
>>> gridwright.Rules.shipped("sokoban").board("@$ .").solve().length
2

Importing it registers the Gymnasium environment `gridwright/Game-v0`.
"""

import gymnasium as _gymnasium

from . import _games, _native
from ._env import GameEnv
from ._errors import (
    BoardError,
    Error,
    FaultError,
    FileError,
    GameWarning,
    LimitError,
    Mistake,
    MoveError,
    RequestError,
    RulesError,
)
from ._graph import Graph
from ._native import Board, Position, Rules, Scenario
from ._results import Audit, Count, Entity, Levels, Options, Solution, Truth
from ._space import StateSpace, Successors
from ._training import TrainingSet, training_set
from ._vector import GameVectorEnv
from ._view import View

__version__: str = _native.VERSION

__all__ = [
    "Audit",
    "Board",
    "BoardError",
    "Count",
    "Entity",
    "Error",
    "FaultError",
    "FileError",
    "GameEnv",
    "GameVectorEnv",
    "GameWarning",
    "Graph",
    "Levels",
    "LimitError",
    "Mistake",
    "MoveError",
    "Options",
    "Position",
    "RequestError",
    "Rules",
    "RulesError",
    "Scenario",
    "Solution",
    "StateSpace",
    "Successors",
    "TrainingSet",
    "Truth",
    "View",
    "training_set",
]

# Tracebacks and pickles should use the names that are promised to last.
for _name in __all__:
    globals()[_name].__module__ = __name__

_gymnasium.register(
    "gridwright/Game-v0",
    entry_point="gridwright:GameEnv",
    vector_entry_point="gridwright:GameVectorEnv",
    max_episode_steps=_games.MAX_EPISODE_STEPS,
)
