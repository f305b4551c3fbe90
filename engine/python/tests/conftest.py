from pathlib import Path

import gymnasium
import pytest

import gridwright

PROJECT = Path(__file__).resolve().parents[3]
EXAMPLES = PROJECT / "engine/python/examples"
ROOM = "#######\n#     #\n# $@$ #\n# . . #\n#######"
# Sliding tiles. Without the estimate, no search of it ends.
ENDLESS = "0 15 14 13\n12 11 10 9\n8 7 6 5\n4 3 2 1"
DRAIN = """Rules(format: 1, name: "drain", counters: {"n": (start: 2, max: 9)},
    entities: {"o": ()}, board: (legend: {".": "", "o": "o"}), goal: (win: "n == 7"),
    turn: [Set(name: "n", to: "n - 1")])"""


def make(**arguments):
    return gymnasium.make("gridwright/Game-v0", **arguments)


def make_vec(count, **arguments):
    return gymnasium.make_vec("gridwright/Game-v0", count, **arguments)


@pytest.fixture
def sokoban():
    return gridwright.Rules.shipped("sokoban")


@pytest.fixture(params=gridwright.Rules.shipped_names())
def game(request):
    return request.param
