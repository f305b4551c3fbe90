from pathlib import Path

import gymnasium
import pytest

import gridwright

PROJECT = Path(__file__).resolve().parents[3]
EXAMPLES = PROJECT / "engine/python/examples"
ROOM = "#######\n#     #\n# $@$ #\n# . . #\n#######"
# Sliding tiles. It can be won, but no proof of its best solution ends.
ENDLESS = "0 24 23 22 21\n20 19 18 17 16\n15 14 13 12 11\n10 9 8 7 6\n5 4 3 2 1"
DRAIN = """Rules(format: 1, name: "drain", counters: {"n": (start: 2, max: 9)},
    entities: {"o": ()}, board: (legend: {".": "", "o": "o"}), goal: (win: "n == 7"),
    turn: [Set(name: "n", to: "n - 1")])"""


def make(**arguments):
    return gymnasium.make("gridwright/Game-v0", **arguments)


def make_vec(count, **arguments):
    return gymnasium.make_vec("gridwright/Game-v0", count, **arguments)


def shipped(game):
    """The arguments for a shipped game. An observation cannot grow, so Life needs a margin."""
    return {"rules": game, "params": {"margin": 3} if game == "life" else {}}


@pytest.fixture
def sokoban():
    return gridwright.Rules.shipped("sokoban")


@pytest.fixture(params=gridwright.Rules.shipped_names())
def game(request):
    return request.param
