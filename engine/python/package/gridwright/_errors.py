"""The exceptions, which the native module raises."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

from ._results import Limit


class Mistake(NamedTuple):
    """One mistake. Lines and columns count from 1; a mistake without a place has None for all three."""

    text: str
    """As the command line gives it: the place, the cause and any advice."""
    cause: str
    file: str | None
    line: int | None
    column: int | None


class Error(Exception):
    """One or more mistakes. `cause`, `file`, `line` and `column` are those of the first."""

    def __init__(
        self, what: str | Error | Iterable[Iterable[Any]], limit: Limit | None = None
    ) -> None:
        if isinstance(what, Error):
            # Gymnasium raises a worker's error anew in this way.
            limit, what = what.limit, what.mistakes
        elif isinstance(what, str):
            what = [(what, what, None, None, None)]
        self.mistakes: list[Mistake] = [Mistake(*mistake) for mistake in what]
        self.limit: Limit | None = limit
        _, self.cause, self.file, self.line, self.column = self.mistakes[0]
        super().__init__("\n".join(mistake.text for mistake in self.mistakes))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.mistakes, self.limit), self.__dict__


class FileError(Error, OSError):
    """A file could not be read."""


class RulesError(Error):
    """A rule file or a scenario has mistakes."""


class BoardError(Error):
    """A board cannot be read, or breaks its game's description."""


class MoveError(Error):
    """A move or a setup is misspelt or illegal."""


class FaultError(Error):
    """The rules failed while running, as by a division by zero."""


class RequestError(Error):
    """The request does not fit the game: an unknown name, an engine that does not apply."""


class LimitError(Error):
    """The `limit` stopped work that has no partial result to give."""


class GameWarning(UserWarning):
    """Something in a rule file or a board is legal, but likely wrong."""


def warn(text: str) -> None:
    warnings.warn(text, GameWarning, stacklevel=2)
