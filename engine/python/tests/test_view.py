"""Extra planes, windows and hidden cells."""

import numpy as np
import pytest
from conftest import PROJECT, ROOM, make
from gymnasium.utils.env_checker import check_env

import gridwright
from gridwright import Rules

ROOMS = Rules.parse("""Rules(format: 1, name: "rooms", params: {"prices": [4, 300], "luck": 7},
    entities: {"key": (), "bot": (fields: {"facing": (start: "up")})},
    patterns: {"pair": ["?k", ">?"]},
    derive: [Let(name: "ahead", be: "ray(bot, bot.facing)")],
    actions: {"turn": (steps: [Set(name: "bot.facing", to: "rotate(bot.facing)")]),
        "go": (steps: [Move(who: "bot", dir: "bot.facing")])},
    goal: (win: "luck in prices and any(pair and ahead)"),
    board: (walls: true, legend: {".": "", "k": "key", ">": "bot(facing: right)"}))""")
HOUSE = "+-+-+-+\n|k . .|\n+ +-+ +\n|> .|k|\n+-+-+-+"


def seen(view, *actions):
    env = make(rules=ROOMS, boards=[HOUSE], view=view).unwrapped
    planes = [env.reset()[0], *(env.step(action)[0] for action in actions)][-1]
    assert planes in env.observation_space
    assert np.array_equal(env.position().planes(view=view), planes)
    return dict(zip(env.plane_names, planes.tolist(), strict=True))


def test_derived_grids_tables_and_patterns_are_planes():
    planes = seen({"extra": ["ahead", "prices", "pair", "count(key)"], "params": False})
    assert "luck" not in planes and "luck" in seen({})
    assert planes["ahead"] == [[0, 0, 0], [0, 1, 0]]
    assert [planes[it][1][2] for it in ("prices:0", "prices:1", "prices:length", "count(key)")] == [
        4,
        300,
        2,
        2,
    ]
    assert planes["pair:key"] == [[0, 1, 0], [0, 0, 0]]
    assert planes["pair:bot"] == planes["pair:bot.facing:col"] == [[0, 0, 0], [1, 0, 0]]


def test_a_range_clamps_a_formula():
    view = {"extra": {"distance(bot)": (0, 3), "toward(bot)": (-1, 1)}}
    planes = seen(view)
    assert planes["distance(bot)"] == [[1, 2, 3], [0, 1, 3]]
    assert planes["toward(bot):col"] == [[0, -1, -1], [0, -1, 0]]
    assert make(rules=ROOMS, boards=[HOUSE], view=view).observation_space.dtype == np.int16


def test_each_board_shows_its_own_pattern():
    env = make(
        boards=PROJECT / "docs/examples/atomix.scenario.ron", view={"extra": "molecule"}
    ).unwrapped
    drawn = [name.startswith("molecule:") for name in env.plane_names]
    molecules = {
        env.reset(options={"board": it})[0][drawn].tobytes() for it in range(len(env.boards))
    }
    assert len(molecules) > 1


def test_a_window_turns_with_all_its_directions():
    view = {"window": (3, 3), "around": "bot", "at": (2, 1), "facing": "bot.facing"}
    planes = seen(view)
    assert planes["key"] == [[0, 1, 0], [0, 0, 0], [1, 0, 0]]
    assert planes["board:inside"] == [[1, 1, 0]] * 3
    assert (planes["walls:up"][1][1], planes["walls:left"][1][1], planes["walls:down"][1][1]) == (
        1,
        1,
        0,
    )
    for turns in range(4):
        plain, turned = (
            seen({"window": 5, "around": "bot", **it}, *[0] * turns)
            for it in ({}, {"facing": "bot.facing"})
        )
        assert turned["key"] == np.rot90(plain["key"], turns + 1).tolist()
        assert (turned["bot.facing:row"][2][2], turned["bot.facing:col"][2][2]) == (-1, 0)


def test_hidden_cells_show_nothing():
    planes = seen({"hidden": "manhattan(bot) > 1"})
    assert planes["key"] == [[1, 0, 0], [0, 0, 0]] and planes["board:inside"] == [
        [1, 0, 0],
        [1, 1, 0],
    ]
    assert seen({"hidden": "key", "window": (1, 3), "around": "bot"})["board:inside"] == [[0, 1, 1]]


def test_everything_that_gives_planes_takes_a_view(sokoban):
    view = {"window": 3, "around": "player", "hidden": "goal", "extra": ["box or wall"]}
    board = sokoban.board(ROOM)
    env, space = make(boards=board, view=view).unwrapped, gridwright.StateSpace(board, view=view)
    check_env(env)
    rated = []
    board.solve(any=True, view=view, rate=lambda planes: rated.append(planes) or planes[:, 0, 0, 0])
    for planes in (
        board.graph().planes(view=view),
        gridwright.training_set(board, None, view=view).planes,
        space.planes(space.starts().keys),
        rated[0],
    ):
        assert np.array_equal(planes[0], env.reset()[0])


@pytest.mark.parametrize(
    ("view", "kind", "message"),
    [
        ({"extra": ["kee"]}, gridwright.RulesError, "unknown name `kee`"),
        ({"extra": {"prices": (0, 9)}}, gridwright.RequestError, "takes no range"),
        ({"extra": ["key"]}, gridwright.RequestError, "has a plane already"),
        ({"hidden": ["key"]}, TypeError, "must be a string"),
        ("bot", TypeError, "must be a dict"),
        ({"extras": []}, TypeError, "no key of a view"),
        ({"window": 3}, ValueError, "needs both"),
        ({"window": 0, "around": "bot"}, ValueError, "window must be"),
        ({"window": 10**5, "around": "bot"}, gridwright.RequestError, "at most 16,777,216"),
        ({"window": 3, "around": "bot", "at": (3, 0)}, gridwright.RequestError, "has no cell 3,0"),
        ({"facing": "up"}, gridwright.RequestError, "there is none"),
        ({"hidden": "row"}, gridwright.RequestError, "must be a flag"),
        ({"extra": ["1 / row"]}, gridwright.FaultError, "fault in `1 / row`"),
        ({"window": 3, "around": "bot", "facing": "up_left"}, gridwright.FaultError, "can face"),
    ],
)
def test_a_bad_view_is_explained(view, kind, message):
    with pytest.raises(kind, match=message):
        seen(view)
