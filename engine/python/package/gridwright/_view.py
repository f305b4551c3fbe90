"""What an observation holds, and the planes of a position."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from ._native import Board, Observer, Position


class View(TypedDict, total=False):
    """What an observation holds. Whatever gives planes takes one as `view`."""

    size: tuple[int, int] | None
    """The rows and the columns to pad boards to."""
    extra: Sequence[str] | Mapping[str, tuple[int, int] | None]
    """Tables, patterns and formulas to add planes for; each may map to a range to clamp it to."""
    params: bool
    """Whether the params that are one number have planes."""
    window: int | tuple[int, int]
    """The rows and the columns to show."""
    around: str
    """A kind, or any formula: the window follows the first cell where it holds."""
    at: tuple[int, int]
    """The row and the column of that cell in the window. By default, the middle."""
    facing: str
    """A formula for the direction on that cell which is up in the window."""
    hidden: str
    """A formula for the cells where every plane but a pattern's is 0."""


def refuse_others(given: Iterable[str], known: Iterable[str], what: str) -> None:
    for name in set(given) - set(known):
        raise TypeError(f"{name!r} is no {what}; those are {', '.join(known)}")


def pair(name: str, given: Any, least: int, what: str = "the rows and the columns") -> Any:
    try:
        first, second = map(operator.index, given)
    except (TypeError, ValueError):
        first = second = least - 1
    if min(first, second) < least:
        raise ValueError(f"{name} must be {what}, not {given!r}")
    return first, second


def observer(boards: Sequence[Board], view: View | None, options: Mapping[str, Any]) -> Observer:
    """Of the `options`, only the bound on moves counts."""
    view = {} if view is None else view
    if not isinstance(view, Mapping):
        raise TypeError(f"view must be a dict, not {view!r}")
    refuse_others(view, View.__annotations__, "key of a view")
    window, extra = None, view.get("extra", ())
    if view.keys() & {"window", "around", "at"}:
        if "window" not in view or "around" not in view:
            raise ValueError("a window needs both `window`, its size, and `around`, such as a kind")
        sides = view["window"]
        is_square = isinstance(sides, int | np.integer) and sides > 0
        rows, cols = pair("window", (sides, sides) if is_square else sides, 1)
        at = pair("at", view.get("at", (rows // 2, cols // 2)), 0, "a row and a column")
        window = view["around"], (rows, cols), at
    if not isinstance(extra, Mapping):
        extra = dict.fromkeys([extra] if isinstance(extra, str) else extra)
    for text in (*extra, *(view.get(key) or "" for key in ("around", "facing", "hidden"))):
        if not isinstance(text, str):
            raise TypeError(f"a formula of a view must be a string, not {text!r}")
    if not isinstance(view.get("params", True), bool):
        raise TypeError(f"a view's params must be True or False, not {view['params']!r}")
    least = -(2**63)
    whole = {
        "size": None if view.get("size") is None else pair("size", view["size"], 1),
        "extra": [
            (
                text,
                None
                if ends is None
                else pair(f"the range of `{text}`", ends, least, "two numbers"),
            )
            for text, ends in extra.items()
        ],
        "params": view.get("params", True),
        "window": window,
        "facing": view.get("facing"),
        "hidden": view.get("hidden"),
    }
    bound = {"max_moves": options["max_moves"]} if "max_moves" in options else {}
    return Observer(boards, whole, bound)


def plane_names(observer: Observer) -> tuple[str, ...]:
    return tuple(name for name, _ in observer.planes)


def blank(observer: Observer, *counts: int) -> NDArray[Any]:
    """Room for so many observations."""
    return np.empty((*counts, *observer.shape), observer.dtype)


def planes_of(position: Position, view: View | None, **bound: int | None) -> NDArray[Any]:
    refuse_others(bound, ["view", "max_moves"], "keyword")
    own = observer([position.board], view, {"max_moves": position.max_moves, **bound})
    planes = blank(own)
    own.write_position(0, position, planes)
    return planes


def whole_number(name: str, given: Any, least: int) -> int:
    if not isinstance(given, int | np.integer) or given < least:
        raise ValueError(f"{name} must be a whole number, of {least} or more, not {given!r}")
    return int(given)
