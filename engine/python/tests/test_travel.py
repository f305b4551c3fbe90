"""Positions and environments that are pickled, solved and gone back to."""

import pickle

import gymnasium
import numpy as np
import pytest
from conftest import DRAIN, EXAMPLES, PROJECT, ROOM, make, make_vec, shipped
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import data_equivalence

import gridwright
from gridwright import Rules, Scenario

GALLERY = ["dice-2048", "tic-tac-toe", "wild-archers", "atomix", "snakebirds", "terrain"]
GAMES = [shipped(name) for name in Rules.shipped_names()] + [
    {"boards": PROJECT / f"docs/examples/{name}.scenario.ron"} for name in GALLERY
]
ALL_GAMES = pytest.mark.parametrize("arguments", GAMES, ids=[*Rules.shipped_names(), *GALLERY])


def thaw(thing):
    return pickle.loads(pickle.dumps(thing))


@ALL_GAMES
def test_a_pickled_environment_goes_on_as_the_first_does(arguments):
    env = make(**arguments, max_episode_steps=6)
    env.action_space.seed(0)
    _, info = env.reset(seed=0)
    for _ in range(4):
        other = thaw(env)
        for _ in range(5):
            action = env.action_space.sample(info["action_mask"])
            *outcome, info = result = env.step(action)
            assert data_equivalence(result, other.step(action), exact=True)
            if outcome[2] or outcome[3]:
                _, info = result = env.reset()
                assert data_equivalence(result, other.reset(), exact=True)


@ALL_GAMES
def test_a_pickled_vector_goes_on_as_the_first_does(arguments):
    envs = make_vec(3, **arguments, max_episode_steps=4)
    envs.action_space.seed(0)
    _, info = envs.reset(seed=0)
    for step in range(12):
        other = thaw(envs) if step % 3 == 0 else other  # noqa: F821
        actions = envs.action_space.sample(tuple(info["action_mask"]))
        *_, info = result = envs.step(actions)
        assert data_equivalence(result, other.step(actions), exact=True)


@ALL_GAMES
def test_an_environment_is_reset_to_a_position_of_another(arguments):
    env, other = (make(**arguments).unwrapped for _ in range(2))
    env.action_space.seed(0)
    planes, info = env.reset(seed=0)
    for _ in range(8):
        position = thaw(env.position())
        assert position == env.position() and position.rows() == env.position().rows()
        assert data_equivalence(
            other.reset(options={"position": position}), (planes, info), exact=True
        )
        planes, *_, info = env.step(env.action_space.sample(info["action_mask"]))
    fresh = make(**arguments).reset(seed=1, options={"board": info["board"]})
    assert data_equivalence(
        other.reset(seed=1, options={"board": info["board"]}), fresh, exact=True
    )


def test_a_position_is_solved_with_its_counters():
    board = Rules.open(EXAMPLES / "taxi.ron").board("+-+-+-+\n|P . d|\n+-+-+-+")
    position = board.start()
    position.apply("pick_up")
    assert board.rules.board(str(position)).solve().outcome == "unsolvable"
    for own in position, thaw(position):
        assert (own.cost, own.solve().length, own.solve().cost) == (1, 3, 2)
    assert position.solve(any=True, rate=lambda planes: np.zeros(len(planes))).length == 3


def test_a_position_has_only_the_moves_that_are_left():
    env = make(rules="sokoban", boards=[" @$ ."], max_moves=3).unwrapped
    env.reset()
    env.step(2)
    position = thaw(env.position())
    assert position.planes()[env.plane_names.index("moves:left")].tolist() == [[2] * 5]
    assert (position.solve().outcome, position.solve(max_moves=None).length) == (
        "none-within-moves",
        3,
    )


def test_a_position_in_its_setup_is_not_solved():
    env = make(rules="castle-defense").unwrapped
    env.reset()
    with pytest.raises(gridwright.RequestError, match="setup of this position is not finished"):
        env.position().solve()


def test_a_position_of_a_board_that_has_grown_is_pickled():
    position = Rules.shipped("life").board(".#.\n..#\n###".replace("#", "O")).start()
    for _ in range(30):
        position = thaw(position) if _ % 7 == 0 else position
        position.apply("")
    assert position.counts() == position.board.start().counts() and len(position.rows()) > 8


def test_a_position_of_another_board_is_refused(sokoban):
    env, position = make(rules=sokoban, boards=["@$."]), sokoban.board(ROOM).start()
    env.reset()
    with pytest.raises(ValueError, match="which this environment does not have"):
        env.reset(options={"position": position})
    with pytest.raises(gridwright.RequestError, match="of another board"):
        env.reset(options={"position": position, "board": 0})


def test_an_environment_that_has_failed_is_pickled():
    env = make(rules=Rules.parse(DRAIN), boards=["o"]).unwrapped
    env.reset()
    env.step(0)
    with pytest.raises(gridwright.FaultError):
        env.step(0)
    with pytest.raises(gymnasium.error.ResetNeeded):
        thaw(env).step(0)


def test_workers_hand_over_their_positions():
    envs = make_vec(2, vectorization_mode="async", rules="sokoban", boards=["@ $."])
    envs.reset()
    envs.step([3, 0])
    assert [position.solve().length for position in envs.call("position")] == [1, 2]
    envs.close()


@pytest.mark.parametrize("make", [make, lambda **it: make_vec(2, **it)], ids=["single", "vector"])
def test_a_spec_is_written_as_json_and_made_again(make, sokoban):
    castle = Rules.shipped("castle-defense").with_params(archers=1)
    for arguments in [
        {"rules": "sokoban", "size": (20, 30), "view": {"extra": {"row": (0, 3)}}},
        {"rules": castle, "boards": ["1 2 1\n0 1"]},
        {"boards": [castle.board("1 2 1\n0 1"), castle.board("1 3 2\n0 1 1")]},
        {"boards": sokoban.board(ROOM).generate(2), "max_moves": np.int64(9)},
        {"boards": Scenario.shipped("marble-escape")},
        {"boards": PROJECT / "docs/examples/atomix.scenario.ron"},
        {"boards": Scenario.open(PROJECT / "docs/examples/atomix.scenario.ron")},
    ]:
        env = make(**arguments)
        spec = EnvSpec.from_json(env.spec.to_json())
        other = (gymnasium.make_vec if hasattr(env, "num_envs") else gymnasium.make)(spec)
        assert data_equivalence(env.reset(seed=0), other.reset(seed=0), exact=True)
        assert [it.solve(max_moves=4).length for it in env.unwrapped.boards[:2]] == [
            it.solve(max_moves=4).length for it in other.unwrapped.boards[:2]
        ]
