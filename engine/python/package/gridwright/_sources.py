"""Finds an environment's boards, from whatever its arguments name."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ._errors import Error, RequestError
from ._native import Board, Rules, Scenario
from ._results import Levels

Path = str | os.PathLike[str]
# A mapping is rules or a board as the JSON of a `spec` has them.
Written = Mapping[str, Any]
Boards = Path | Scenario | Levels | Board | Iterable[Path | Board | Written]
Params = Mapping[str, int | Sequence[int]]


def is_ron(path: Path) -> bool:
    return os.fspath(path).lower().endswith(".ron")


def load_rules(given: Path | Rules | Written) -> Rules:
    if isinstance(given, Rules):
        return given
    if isinstance(given, Mapping):
        return Rules.parse(given["source"]).with_params(**given["params"])
    is_file = is_ron(given) or (given not in Rules.shipped_names() and os.path.isfile(given))
    if isinstance(given, str) and not is_file:
        return Rules.shipped(given)
    return Rules.open(given)


def board_files(folder: Path) -> list[str]:
    """In the order of their names, where 2 comes before 10."""

    def order(name: str) -> list[str | int]:
        return [int(it) if index % 2 else it for index, it in enumerate(re.split(r"(\d+)", name))]

    names = sorted(
        (it for it in os.listdir(folder) if not re.search(r"(?i)^\.|\.(ron|md)$", it)), key=order
    )
    paths = [path for name in names if os.path.isfile(path := os.path.join(folder, name))]
    if not paths:
        raise ValueError(f"the folder {os.fspath(folder)!r} has no board files")
    return paths


def load_boards(
    given: Path | Rules | Written | None, boards: Boards | None, params: Params, fixtures: bool
) -> list[Board]:
    def levels(scenario: Scenario) -> list[Board]:
        return [board for board in scenario.boards() if fixtures or not board.is_fixture]

    def open_path(path: Path) -> list[Board]:
        if os.path.isdir(path):
            return [board for file in board_files(path) for board in open_path(file)]
        if not is_ron(path):
            return needed(rules).open_boards(path)
        return levels(Scenario.open(path, rules or Scenario.open(path).rules.with_params(**params)))

    def load(index: int, entry: Path | Board | Written) -> list[Board]:
        if isinstance(entry, Board):
            return [check(entry, rules, params)]
        if isinstance(entry, Mapping):
            return [read(entry["text"], needed(rules).with_params(**entry["params"]), index)]
        if isinstance(entry, str) and not is_path(entry):
            return [read(entry, needed(rules), index)]
        if not isinstance(entry, str | os.PathLike):
            raise TypeError(f"boards[{index}] must be a Board, its text or a path, not {entry!r}")
        return open_path(entry)

    if isinstance(boards, str) and "\n" in boards:
        raise TypeError("a string for `boards` is a path; put the texts of boards in a list")
    rules = None if given is None else load_rules(given).with_params(**params)
    if boards is None and rules is not None and rules.name in Rules.shipped_names():
        return levels(Scenario.shipped(rules.name, rules))
    if boards is None:
        raise TypeError("give `boards`, or for `rules` a shipped game, which has its own")
    if isinstance(boards, str | os.PathLike):
        return open_path(boards)
    if isinstance(boards, Scenario):
        boards = levels(boards)
    elif isinstance(boards, Levels):
        boards = boards.boards
    elif isinstance(boards, Board):
        boards = [boards]
    elif not isinstance(boards, Iterable):
        raise TypeError(f"boards must be a path, a list, a Board or a Scenario, not {boards!r}")
    loaded = [board for index, entry in enumerate(boards) for board in load(index, entry)]
    if not loaded:
        raise RequestError("at least one board is needed")
    return loaded


def is_path(entry: str) -> bool:
    """Whether a string in a list names a file or a folder. `.` and `..` are boards."""
    return any(map(str.isalnum, entry)) and "\n" not in entry and os.path.exists(entry)


def needed(rules: Rules | None) -> Rules:
    if rules is None:
        raise TypeError("give `rules`, or for `boards` a scenario or Board objects")
    return rules


def read(text: str, rules: Rules, index: int) -> Board:
    try:
        return rules.board(text)
    except Error as error:
        missing = f"no file is named {text!r}, and as a board: "
        may_be_path = re.fullmatch(r".*\w\.[A-Za-z]\w*", text)
        error.args = (f"boards[{index}]: {missing if may_be_path else ''}{error}",)
        raise


def check(board: Board, rules: Rules | None, params: Params) -> Board:
    """A board has been read already, so other rules or params would not reach it."""
    wanted = rules or board.rules.with_params(**params)
    if wanted.source != board.rules.source or board.params | wanted.params != board.params:
        raise ValueError(f"{board!r} has other rules or params; give its text to read it anew")
    return board
