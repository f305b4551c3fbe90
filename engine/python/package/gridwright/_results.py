"""What searches take and return. The results are plain data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypedDict

if TYPE_CHECKING:
    from ._native import Board

Limit = Literal["states", "memory", "time", "interrupt"]
Engine = Literal["auto", "compiled", "native", "reference", "sat", "symbolic"]
Cell = tuple[int, int]


class Options(TypedDict, total=False):
    """The keywords that every search takes."""

    timeout: float | None
    """In seconds."""
    max_states: float | None
    max_memory: float | None
    """In bytes. By default, most of what is free."""
    max_moves: int | None
    """In place of the rules' bound on moves. None is no bound."""
    threads: int | None
    """By default, all cores. The result is the same for any number."""
    engine: Engine
    any: bool
    """Whether solving stops at the first win, which need not be the best."""
    best_found: bool
    """Whether solving also looks for a solution to give if a limit stops it."""
    estimate: bool
    """Whether solving uses the goal's estimate."""
    trust_estimate: bool
    """Whether you vouch for the estimate, so that a solution need not be confirmed without it."""
    past_goal: bool
    """Whether counts and graphs go on from winning states."""


@dataclass(frozen=True)
class Solution:
    """The result of `Board.solve`. Only one that is solved or found has a length and moves."""

    outcome: Literal["solved", "found", "unsolvable", "none-within-moves", "unknown"]
    length: int | None
    """How many moves or turns it takes."""
    score: int | None
    cost: int | None
    setup: list[str]
    """An entry for each `Place`."""
    moves: list[str]
    """A simulation has none."""
    limit: Limit | None
    """What stopped the search, if the outcome is unknown."""
    at_least: int | None
    """After a limit, or if it is only found: no solution has fewer moves than this."""
    best_found: Solution | None
    """After a limit: the best solution that was found by then."""
    states: int
    """How many were visited. Engines may differ in this."""
    engine: Engine
    chance: float | None = None
    """With rolls: the best chance of a win. Between two players, a draw counts as half."""
    expected: float | None = None
    """With rolls: the mean score or cost under best play."""
    error_bound: float | None = None
    """How far either is from the truth at most."""
    result: Literal["win", "loss", "draw"] | None = None
    """With two players: how best play ends for the one who is to move."""
    best_move: str | None = None
    expanded: int | None = None
    """How many states a search under a rating has expanded."""


@dataclass(frozen=True)
class Count:
    """The result of `Board.count`."""

    states: int
    depths: list[int]
    """How many states are at distance 0, 1, 2 and so on from the start."""
    is_complete: bool
    """False if a bound or a limit left states unexpanded."""
    limit: Limit | None
    engine: Engine


@dataclass(frozen=True)
class Audit:
    """The result of `Board.audit`. What a limit has left unknown is None, as is what only a solved
    level has."""

    solution: Solution
    best_solutions: int | None
    is_unique: bool | None
    dead_share: float | None
    switches: int | None
    detours: int | None
    unneeded: list[tuple[str | None, list[Cell]]] | None
    """The kind and the cells of each part that could go. A wall between cells has no kind."""
    unused_steps: list[tuple[int, str]] | None
    """The line and the name of each step of the rules that does nothing in the best solution."""
    limit: Limit | None


@dataclass(frozen=True)
class Levels:
    """The result of `Board.generate`."""

    boards: list[Board]
    """The easiest first, each titled with its figures."""
    tried: int
    shortfall: str | None
    """If there are fewer than were asked for, which condition no more boards met."""
    limit: Limit | None


@dataclass(frozen=True)
class Entity:
    """Something on the board. Only a rigid piece has several cells, and a letter."""

    kind: str
    cells: list[Cell]
    letter: str | None
    fields: dict[str, bool | int | Cell]
    """A direction is so many rows down, and so many columns right."""


@dataclass(frozen=True)
class Truth:
    """The best solutions from a state of an environment, within the moves that are left."""

    distance: int | None
    """How many actions they take. None if the state is dead."""
    best_actions: list[int]
    """Each action that one of them starts with."""
    is_dead: bool
    score: int | None
    """The score that they end with."""
    cost: int | None
    """What is still to pay."""
    value: float | None = None
    """With rolls or two players: the score or the cost under best play, or the chance of a win."""
