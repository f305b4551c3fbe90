import gymnasium
import numpy as np
import pytest
from conftest import DRAIN, make_vec, shipped
from gymnasium.vector import AutoresetMode

import gridwright


def assert_same_info(own, expected):
    """A key's values count only where its mask is set."""
    for key in (key for key in expected if not key.startswith("_")):
        which = expected[f"_{key}"]
        assert own[f"_{key}"].tolist() == which.tolist(), key
        if key == "final_info":
            assert_same_info(own[key], expected[key])
        else:
            assert np.array_equal(np.stack(own[key][which]), np.stack(expected[key][which])), key
    assert own.keys() == expected.keys()


def race(mode, steps, **arguments):
    """Steps the native vector beside Gymnasium's own, and returns how many episodes ended."""
    arguments["max_episode_steps"] = 7
    own = make_vec(6, autoreset_mode=mode, **arguments)
    sync = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    expected = make_vec(6, **sync, **arguments)
    assert isinstance(own, gridwright.GameVectorEnv) and own.metadata["autoreset_mode"] is mode
    assert (own.observation_space, own.action_space) == (
        expected.observation_space,
        expected.action_space,
    )

    def both(call):
        (*arrays, info), (*others, other_info) = call(own), call(expected)
        for array, other in zip(arrays, others, strict=True):
            assert array.dtype == other.dtype and np.array_equal(array, other)
        assert_same_info(info, other_info)
        return arrays

    own.action_space.seed(0)
    both(lambda envs: envs.reset(seed=3))
    ended = 0
    for step in range(steps):
        masks = tuple(own.action_masks().astype(np.int8)) if step % 4 else None
        actions = own.action_space.sample(masks)
        _, _, terminated, truncated = both(lambda envs, actions=actions: envs.step(actions))
        done = terminated | truncated
        ended += done.sum()
        if mode is AutoresetMode.DISABLED and done.any():
            both(lambda envs, done=done: envs.reset(options={"reset_mask": done}))
    return ended


@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_gives_what_a_sync_vector_gives(game, mode):
    assert race(mode, 40, **shipped(game)) > 20


@pytest.mark.parametrize("mode", AutoresetMode)
def test_with_ground_truth_too(mode):
    assert race(mode, 20, rules="marble-escape", ground_truth=True) > 10


def test_an_async_vector_works():
    envs = make_vec(
        2, vectorization_mode="async", rules="sokoban", boards=["@$."], ground_truth=True
    )
    assert envs.reset()[1]["distance"].tolist() == [1, 1]
    envs.close()


def test_a_fault_is_raised_and_needs_a_reset():
    envs = make_vec(2, rules=gridwright.Rules.parse(DRAIN), boards=["o"])
    envs.reset(seed=np.int64(1))
    envs.step([0, 0])
    with pytest.raises(gridwright.FaultError) as caught:
        envs.step([0, 0])
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([0, 0])
    # So an async vector raises a worker's error.
    assert gridwright.FaultError(caught.value).line == 3


def test_boards_are_chosen_and_rendered():
    envs = make_vec(2, rules="sokoban", boards=["@$.", "@ $."], render_mode="ansi")
    envs.reset(options={"board": [1, 0]})
    assert envs.render() == ("@ $.\n", "@$.\n")
    assert [envs.truth(index).distance for index in (0, 1)] == [2, 1]


def test_a_bad_call_changes_nothing():
    envs = make_vec(2, rules="sokoban", boards=["@ $."])
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([3, 3])
    envs.reset()
    for actions in [3], [3, 4], [3.0, 3.0]:
        with pytest.raises(ValueError, match="action"):
            envs.step(actions)
    assert envs.position(0).rows() == ["@ $."]
    for count in 0, 10**12:
        with pytest.raises(ValueError, match="num_envs must be from 1 to"):
            make_vec(count, rules="sokoban")


def test_games_answer_as_those_of_a_sync_vector_do():
    both = [
        make_vec(3, rules="sokoban", render_mode="ansi", vectorization_mode=it)
        for it in (None, "sync")
    ]
    answers = []
    for envs in both:
        envs.reset(seed=5)
        envs.set_attr("np_random", [np.random.default_rng(it) for it in (7, 8, 9)])
        envs.set_attr("level", 4)
        boards = envs.reset()[1]["board"].tolist()
        names = "position", "render", "plane_names", "action_space", "level"
        masks = np.array(envs.call("action_masks")).tolist()
        answers.append([boards, masks, envs.call("action_text", 3), *map(envs.get_attr, names)])
        with pytest.raises(AttributeError):
            envs.get_attr("nothing")
    assert answers[0] == answers[1]
    for envs in both:
        assert envs.get_attr("loss_reward") == (-1,) * 3
        with pytest.raises(AttributeError, match="is fixed"):
            envs.set_attr("step_reward", 1)


def test_a_new_generator_seeds_every_game():
    def boards(seed):
        envs.np_random = np.random.default_rng(seed)
        return [envs.reset()[1]["board"].tolist() for _ in range(3)]

    envs = make_vec(4, rules="sokoban")
    envs.reset(seed=0)
    assert boards(1) == boards(1) != boards(2)


@pytest.mark.parametrize("mode", [None, "sync"])
def test_a_board_or_a_position_is_held_across_autoresets(mode):
    def boards():
        return {int(it) for _ in range(40) for it in envs.step(np.zeros(2, int))[-1]["board"]}

    texts = ["@$.", "@ $.", "@  $."]
    envs = make_vec(2, rules="sokoban", boards=texts, max_episode_steps=2, vectorization_mode=mode)
    envs.reset(seed=0, options={"board": 1, "hold": True})
    assert boards() == {1}
    position = gridwright.Rules.shipped("sokoban").board(texts[2]).start()
    position.apply("right")
    envs.reset(options={"position": position, "hold": True})
    position.apply("right")
    assert boards() == {2} and [it.rows() for it in envs.call("position")] == [[" @ $."]] * 2
    envs.reset(options={"hold": False})
    assert boards() == {0, 1, 2}
