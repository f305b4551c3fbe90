"""Lets an environment's `spec` be written as JSON, whatever objects its arguments were."""

from __future__ import annotations

import dataclasses
import enum
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from ._native import Board, Rules, Scenario
from ._results import Levels
from ._sources import load_boards


def plain(value: Any) -> Any:
    if isinstance(value, Rules):
        return {"source": value.source, "params": value.params}
    if isinstance(value, Board):
        return {"text": value.text(), "params": value.params}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [plain(item) for item in value]
    return value


class Spec(EnvSpec):
    """Its JSON has the texts of any rules and boards that were given as objects."""

    def to_json(self) -> str:
        arguments, boards = dict(self.kwargs), self.kwargs.get("boards")
        if isinstance(boards, Board | Scenario | Levels):
            boards = arguments["boards"] = load_boards(
                None, boards, {}, arguments.get("fixtures", False)
            )
        if arguments.get("rules") is None and isinstance(boards, list | tuple):
            arguments["rules"] = next((it.rules for it in boards if isinstance(it, Board)), None)
        return EnvSpec.to_json(dataclasses.replace(self, kwargs=plain(arguments)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EnvSpec) and vars(self) == vars(other)


class HasSpec:
    """Gymnasium sets an environment's `spec` after it has made that."""

    _spec: Spec | None = None

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        given = {it.name for it in dataclasses.fields(EnvSpec) if it.init}
        self._spec = Spec(**{name: getattr(spec, name) for name in given}) if spec else None
