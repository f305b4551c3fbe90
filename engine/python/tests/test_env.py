import copy

import gymnasium
import numpy as np
import pytest
from conftest import DRAIN, PROJECT, ROOM, make, shipped
from gymnasium.utils.env_checker import check_env

import gridwright

GALLERY = sorted((PROJECT / "docs/examples").glob("*.scenario.ron"))


def test_gymnasiums_checker_passes(game):
    check_env(make(**shipped(game)).unwrapped)


@pytest.mark.filterwarnings("ignore::gridwright.GameWarning")
@pytest.mark.parametrize("scenario", GALLERY, ids=lambda path: path.name)
def test_gymnasiums_checker_passes_for_the_gallery(scenario):
    check_env(make(boards=scenario).unwrapped)


def assert_shows(planes, position):
    """Holds the planes of kinds, fields and counters to the reference engine's position."""
    expected = {kind: np.zeros_like(planes[kind]) for kind in position.counts()}
    for entity in position.entities():
        cells = tuple(np.transpose(entity.cells))
        expected[entity.kind][cells] = 1
        for field, value in entity.fields.items():
            name = f"{entity.kind}.{field}"
            expected.setdefault(name, np.zeros_like(planes[name]))[cells] = value
    for counter, value in position.counters().items():
        expected[counter] = value * planes["board:inside"]
    for name, plane in expected.items():
        assert planes[name].tolist() == plane.tolist(), name


def test_random_walks_agree_with_the_reference_engine(game):
    env = make(**shipped(game), render_mode="ansi").unwrapped
    env.action_space.seed(0)
    steps = 0
    for number, board in [*enumerate(env.boards)] * 5:
        planes, info = env.reset(options={"board": number})
        cells = []
        while (
            "setup:place" in env.plane_names and planes[env.plane_names.index("setup:place")].any()
        ):
            action = env.action_space.sample(info["action_mask"])
            kind, cell = env.action_text(action).split()
            cells.append(cell)
            planes, _, _, _, info = env.step(action)
        position = board.start(" ".join([kind, *cells]) if cells else None)
        for _ in range(40):
            assert planes in env.observation_space
            assert_shows(dict(zip(env.plane_names, planes, strict=True)), position)
            assert env.render() == f"{position}\n"
            assert info["is_success"] == (position.status == "won")
            if (
                "moves:left" in env.plane_names
                and not planes[env.plane_names.index("moves:left")].any()
            ):
                assert not info["action_mask"].any()
                break
            moves = [env.action_text(action) for action in np.flatnonzero(info["action_mask"])]
            expected = position.legal_moves()
            # Of the walks to one place, a position lists only the first.
            assert [it for it in moves if it in expected or game != "klotski"] == expected
            if not moves:
                break
            action = env.action_space.sample(info["action_mask"])
            position.apply(env.action_text(action))
            planes, _, terminated, _, info = env.step(action)
            assert terminated == (not info["action_mask"].any())
            steps += 1
    assert steps >= 10


def play_best(env, **options):
    _, info = env.reset(**options)
    distance, rewards = info["distance"], []
    while info["best_actions"].any():
        _, reward, _, _, info = env.step(env.action_space.sample(info["best_actions"]))
        rewards.append(reward)
    assert (len(rewards), info["distance"]) == (distance, 0)
    return rewards


def test_the_reward_follows_the_goal_the_score_or_the_cost():
    assert play_best(make(rules="sokoban", boards=["@$ ."], ground_truth=True)) == [0, 1]
    shaped = make(rules="sokoban", boards=["@$ ."], ground_truth=True, win_reward=9, step_reward=-1)
    assert play_best(shaped) == [-1, 8]
    env = make(rules="castle-defense", ground_truth=True)
    assert sum(play_best(env, options={"board": 0})) == env.unwrapped.boards[0].solve().score
    env = make(boards=PROJECT / "docs/examples/terrain.scenario.ron", ground_truth=True)
    assert sum(play_best(env, options={"board": 0})) == -env.unwrapped.boards[0].solve().cost
    assert play_best(make(rules="2048", boards=["2\n2 2\n4 0"], ground_truth=True)) == [0, 4]


def test_the_end_of_the_game_terminates_and_the_time_limit_truncates():
    env = make(rules="marble-escape", boards=["2 3\nR..\nB.O"])
    env.reset()
    assert env.step(3)[1:4] == (-1, True, False)
    env = make(rules="sokoban", boards=["@  $."], max_moves=1)
    env.reset()
    assert [env.step(action)[1:4] for action in (0, 3)] == [(0, False, False), (-1, True, False)]
    env = make(rules="sokoban", boards=["@  $."], max_episode_steps=2)
    env.reset()
    assert [env.step(0)[2:4] for _ in range(2)] == [(False, False), (False, True)]


def test_a_game_that_is_over_at_its_start_ends_on_its_first_step():
    for board, reward in ("#@*#", 1), ("#@$$..#", -1):
        env = make(rules="sokoban", boards=[board])
        env.reset()
        assert [env.step(0)[1:3] for _ in range(2)] == [(reward, True), (0, True)]


def test_a_setup_is_shown_as_it_is_chosen():
    env = make(rules="castle-defense", boards=["1 3 1\n1 0 1"], render_mode="ansi")
    env.reset()
    env.step(5)
    assert env.render() == "1 0 1\n= A =\n"


def test_boards_that_were_read_keep_their_rules_and_params():
    castle = gridwright.Rules.shipped("castle-defense")
    board = castle.board("1 3 2\n1 0 1")
    assert make(rules=castle, boards=board, params={"range": 2}).unwrapped.boards == (board,)
    scenario = gridwright.Scenario.shipped("sokoban")
    assert len(make(boards=scenario).unwrapped.boards) == 10
    assert len(make(boards=scenario, fixtures=True).unwrapped.boards) == 12
    for other in (
        {"rules": castle.with_params(archers=1)},
        {"params": {"range": 1}},
        {"rules": "2048"},
    ):
        with pytest.raises(ValueError, match="other rules or params"):
            make(boards=board, **other)


def test_a_dead_state_is_told_from_a_limit():
    env = make(rules="sokoban", boards=[ROOM], ground_truth=True)
    assert env.reset()[1]["is_dead"] is False
    info = env.step(2)[4]
    assert (info["is_dead"], info["distance"], info["best_actions"].sum()) == (True, -1, 0)
    env = make(rules="sokoban", boards=[ROOM], ground_truth={"max_states": 3})
    info = env.reset()[1]
    assert (info["is_known"], info["is_dead"], info["distance"]) == (False, False, -1)
    with pytest.raises(gridwright.LimitError) as caught:
        env.unwrapped.truth(max_states=3)
    assert caught.value.limit == "states"


def test_boards_are_padded_and_drawn_by_the_seed(tmp_path):
    path = tmp_path / "levels.xsb"
    path.write_text(f"#@$.#\n\n{ROOM}\n")
    env = make(rules="sokoban", boards=path, render_mode="rgb_array", cell_pixels=8)
    drawn = [env.reset(seed=seed)[1]["board"] for seed in range(20)]
    assert set(drawn) == {0, 1} and drawn == [env.reset(seed=it)[1]["board"] for it in range(20)]
    planes, _ = env.reset(options={"board": 0})
    assert (planes.shape, planes.dtype, planes[-1].sum()) == ((5, 5, 7), np.uint8, 5)
    frame = env.render()
    assert frame.shape == (40, 56, 3) and frame[:8, :40].any() and not frame[8:].any()
    assert make(rules="sokoban", boards=path, size=(9, 9)).reset()[0].shape == (5, 9, 9)


def test_a_copy_goes_its_own_way():
    env = make(rules="sokoban", boards=["@ $."])
    env.reset()
    env.step(3)
    other = copy.deepcopy(env)
    assert other.step(3)[2] and env.unwrapped.position().rows() == [" @$."]
    assert other.reset()[0].tolist() == env.reset()[0].tolist()


def test_params_and_a_rule_file(tmp_path, sokoban):
    env = make(rules="castle-defense", boards=["1 4 1\n1 1 1 1"], params={"archers": 1})
    assert env.unwrapped.truth().score == 1
    path = tmp_path / "strong.ron"
    path.write_text(sokoban.source.replace("strength: 1", "strength: 2"))
    assert make(rules=str(path), boards=["@$$.."]).unwrapped.truth().distance == 2


@pytest.mark.parametrize(
    "arguments, kind, message",
    [
        ({"boards": ["@$."]}, TypeError, "give `rules`"),
        ({"rules": "sokoban", "boards": ["@$.", "$."]}, gridwright.BoardError, r"^boards\[1\]"),
        ({"rules": "sokoban", "boards": ROOM}, TypeError, "in a list"),
        ({"rules": "sokoban", "size": 20}, ValueError, "size must be"),
        ({"rules": "sokoban", "max_moves": 2.7}, ValueError, "max_moves must be"),
        ({"rules": "sokoban", "ground_truth": {"timeot": 1}}, TypeError, "no option"),
        ({"rules": "sokoban", "ground_truth": {"max_moves": 1}}, TypeError, "own max_moves"),
        ({"rules": "life"}, gridwright.RequestError, "this board grows"),
        (
            {"rules": "life", "boards": ["rule = Life:P1,1\no!"], "ground_truth": True},
            gridwright.RequestError,
            "nothing to solve",
        ),
        ({"rules": "sokobon"}, gridwright.RequestError, "did you mean `sokoban`"),
        ({"rules": gridwright.Rules.parse(DRAIN)}, TypeError, "give `boards`"),
        ({"rules": "sokoban", "boards": []}, gridwright.RequestError, "at least one board"),
        ({"rules": "sokoban", "boards": "missing.xsb"}, OSError, "missing.xsb"),
        ({"rules": "sokoban", "size": (2, 2)}, gridwright.RequestError, "the size is 2 by 2"),
        ({"rules": "sokoban", "size": (10**6,) * 2}, gridwright.RequestError, "at most"),
        ({"rules": "sokoban", "bords": []}, TypeError, "bords"),
    ],
)
def test_a_bad_argument_is_named(arguments, kind, message):
    with pytest.raises(kind, match=message):
        make(**arguments)


def test_a_bad_action_or_a_fault_is_an_exception():
    env = make(rules=gridwright.Rules.parse(DRAIN, "drain.ron"), boards=["o"]).unwrapped
    for action in -1, 1:
        with pytest.raises(ValueError, match="there is no action"):
            env.step(action)
    with pytest.raises(ValueError, match="there is no board 1"):
        env.reset(options={"board": 1})
    env.step(0)
    with pytest.raises(gridwright.FaultError, match="drain.ron:3"):
        env.step(0)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    with pytest.warns(UserWarning, match="no option 'bord'"):
        env.reset(options={"bord": 0})
    assert env.reset()[1]["action_mask"].tolist() == [1]


def test_a_move_that_changes_nothing_pays():
    rules = gridwright.Rules.parse("""Rules(format: 1, name: "toll", entities: {"hero": ()},
        board: (legend: {".": "", "@": "hero"}), goal: (win: "any(hero and col == 1)"),
        actions: {"go": (each: {"d": Directions}, steps: [Move(who: "hero", dir: "d"),
            Pay("7")])})""")
    env = make(rules=rules, boards=["@."])
    env.reset()
    assert env.step(0)[1:3] == (-7, False)


def gallery(name, level, **arguments):
    path = PROJECT / f"docs/examples/{name}.scenario.ron"
    return {"boards": gridwright.Scenario.open(path).boards()[level], **arguments}


def test_rolls_follow_the_seed_alone_and_in_a_vector():
    game = gallery("dice-2048", 2)
    env = gymnasium.make("gridwright/Game-v0", **game)

    def ends(seed):
        env.reset(seed=seed)
        return [env.step(action % 4)[0] for action in range(8)][-1]

    envs = gymnasium.make_vec("gridwright/Game-v0", 2, **game)
    envs.reset(seed=5)
    planes = [envs.step([action % 4] * 2)[0] for action in range(8)][-1]
    assert np.array_equal(planes, [ends(5), ends(6)])
    assert not np.array_equal(*planes)


def test_best_actions_draw_against_best_play_and_beat_a_random_opponent():
    def rewards(opponent):
        game = gallery("tic-tac-toe", 0, opponent=opponent, ground_truth=True)
        env = gymnasium.make("gridwright/Game-v0", **game)
        for seed in range(10):
            info, is_over = env.reset(seed=seed)[1], False
            assert info["value"] == 0.5
            while not is_over:
                _, reward, is_over, _, info = env.step(info["best_actions"].argmax())
            yield reward

    assert set(rewards("best")) == {0}
    assert 1 in set(rewards("random")) <= {0, 1}


def test_a_graph_with_rolls_has_values_and_chances():
    board = gallery("frozen-lake", 1)["boards"]
    arrays = board.graph().to_numpy()
    assert arrays["value"][0] == pytest.approx(board.solve().chance, abs=1e-6)
    first = (arrays["source"] == 0) & (arrays["move"] == 0)
    mean = arrays["chance"][first] @ arrays["value"][arrays["target"][first]]
    assert arrays["worth"][first] == pytest.approx(mean, abs=1e-6)
    assert board.graph().to_networkx().number_of_edges() == len(arrays["source"])


def test_boards_come_from_a_folder_or_a_list_of_paths(tmp_path):
    def rows(boards):
        return [str(board) for board in make(rules="sokoban", boards=boards).unwrapped.boards]

    with pytest.raises(ValueError, match="has no board files"):
        rows(tmp_path)
    files = {"10.xsb": "@  $.", "2.xsb": "@$.\n\n@ $.", ".DS_Store": "\0", "rules.ron": "Rules("}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert rows(tmp_path) == rows(str(tmp_path)) == ["@$.", "@ $.", "@  $."]
    assert rows([str(tmp_path / "10.xsb"), ".$@", tmp_path / "2.xsb"]) == [
        "@  $.",
        ".$@",
        "@$.",
        "@ $.",
    ]
    with pytest.raises(gridwright.BoardError, match="no file is named 'gone.xsb'"):
        rows(["gone.xsb"])
