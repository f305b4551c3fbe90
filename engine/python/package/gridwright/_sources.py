"""Finds an environment's boards, from whatever its arguments name."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence

from ._errors import Error
from ._native import Board, Rules, Scenario
from ._results import Levels

Path = str | os.PathLike[str]
Boards = Path | Scenario | Levels | Board | Iterable[str | Board]
Params = Mapping[str, int | Sequence[int]]


def is_ron(path: Path) -> bool:
    return os.fspath(path).lower().endswith(".ron")


def load_rules(given: Path | Rules) -> Rules:
    if isinstance(given, Rules):
        return given
    is_file = is_ron(given) or (given not in Rules.shipped_names() and os.path.isfile(given))
    if isinstance(given, str) and not is_file:
        return Rules.shipped(given)
    return Rules.open(given)


def load_boards(
    given: Path | Rules | None, boards: Boards | None, params: Params, fixtures: bool
) -> list[Board]:
    def levels(scenario: Scenario) -> list[Board]:
        return [board for board in scenario.boards() if fixtures or not board.is_fixture]

    if isinstance(boards, str) and "\n" in boards:
        raise TypeError("a string for `boards` is a path; put the texts of boards in a list")
    rules = None if given is None else load_rules(given).with_params(**params)
    if boards is None and rules is not None and rules.name in Rules.shipped_names():
        return levels(Scenario.shipped(rules.name, rules))
    if boards is None:
        raise TypeError("give `boards`, or for `rules` a shipped game, which has its own")
    if isinstance(boards, str | os.PathLike):
        if not is_ron(boards):
            return needed(rules).open_boards(boards)
        rules = rules or Scenario.open(boards).rules.with_params(**params)
        return levels(Scenario.open(boards, rules))
    if isinstance(boards, Scenario):
        boards = levels(boards)
    elif isinstance(boards, Levels):
        boards = boards.boards
    elif isinstance(boards, Board):
        boards = [boards]
    return [
        check(board, rules, params) if isinstance(board, Board) else read(board, rules, index)
        for index, board in enumerate(boards)
    ]


def needed(rules: Rules | None) -> Rules:
    if rules is None:
        raise TypeError("give `rules`, or for `boards` a scenario or Board objects")
    return rules


def read(text: str, rules: Rules | None, index: int) -> Board:
    try:
        return needed(rules).board(text)
    except Error as error:
        error.args = (f"boards[{index}]: {error}",)
        raise


def check(board: Board, rules: Rules | None, params: Params) -> Board:
    """A board has been read already, so other rules or params would not reach it."""
    wanted = rules or board.rules.with_params(**params)
    if wanted.source != board.rules.source or board.params | wanted.params != board.params:
        raise ValueError(f"{board!r} has other rules or params; give its text to read it anew")
    return board
