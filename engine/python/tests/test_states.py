"""Planes of graphs and keys, training sets, and searches under a rating."""

import pickle
from collections import Counter

import numpy as np
import pytest
from conftest import DRAIN, EXAMPLES, PROJECT, ROOM, make, shipped

import gridwright
from gridwright import Rules, StateSpace, training_set

# It has enough states for the circuit to map it.
HALL = "########\n#      #\n# $ $  #\n#  @$  #\n# . .. #\n#      #\n########"

# Each step falls through the floor behind it, so some coins must be given up.
COINS = """Rules(format: 1, name: "coins", counters: {"purse": (max: 9)},
    entities: {"coin": (layer: "ground", fields: {"value": (max: 9)}), "wall": (), "player": ()},
    actions: {"step": (each: {"d": Directions}, steps: [
        Require(that: "any(player and look(not wall, d))"), Move(who: "player", dir: "d"),
        Spawn(who: "wall", at: "look(player, d)"),
        Set(name: "purse", to: "purse + sum(coin.value, where: player)"), Remove(who: "coin", at: "player")])},
    goal: (score: Max("purse")),
    board: (legend: {".": "", "#": "wall", "@": "player", "1..9": "coin(value: it)"}))"""


def blind(planes):
    return np.zeros(len(planes))


@pytest.mark.parametrize("engine", ["auto", "reference"])
def test_a_graph_gives_the_planes_of_its_rows(sokoban, engine):
    board = sokoban.board(HALL if engine == "auto" else ROOM)
    graph = board.graph(engine=engine)
    planes = graph.planes()
    assert len(np.unique(planes.reshape(len(planes), -1).view(f"V{planes[0].size}"))) == len(planes)
    states = np.random.default_rng(0).integers(graph.state_count, size=300)
    expected = [sokoban.board("\n".join(graph.rows(it))).start().planes() for it in states]
    assert np.array_equal(planes[states], expected) and np.array_equal(
        graph.planes(states), expected
    )
    won = graph.to_numpy()["won"]
    assert np.array_equal(graph.planes(won), planes[won]) and np.array_equal(
        graph.planes(5), planes[5]
    )
    with pytest.raises(IndexError, match="there is no state -1"):
        graph.planes([0, -1])


def test_keys_follow_an_environment(game):
    """Along random walks: the same actions, planes, costs and ends."""
    random, steps = np.random.default_rng(0), 0
    for board in make(**shipped(game)).unwrapped.boards[:3]:
        env = make(boards=board).unwrapped
        planes, info = env.reset(seed=0)
        while (
            "setup:place" in env.plane_names and planes[env.plane_names.index("setup:place")].any()
        ):
            planes, *_, info = env.step(random.choice(np.flatnonzero(info["action_mask"])))
        space = StateSpace(env.position())
        keys = space.starts().keys
        for played in range(8):
            assert np.array_equal(space.planes(keys, played), [planes])
            assert np.array_equal(env.position().planes(), planes)
            assert space.position(keys[0]) == env.position()
            assert np.array_equal(space.position(keys[0], played).planes(), planes)
            found, legal = space.successors(keys), np.flatnonzero(info["action_mask"])
            if not len(legal):
                break
            assert found.action.tolist() == legal.tolist()
            pick = random.integers(len(legal))
            planes, *_, info = env.step(legal[pick])
            keys, status, steps = found.keys[[pick]], env.position().status, steps + 1
            assert (found.won[pick], found.lost[pick]) == (status == "won", status == "lost")
    assert steps > 2


def test_a_search_of_ones_own_counts_what_the_engine_counts(sokoban):
    board = sokoban.board(HALL)
    space = StateSpace(board)
    layer, seen, depths = set(space.starts().keys), set(), []
    while layer:
        seen |= layer
        depths.append(len(layer))
        layer = set(space.successors(layer).keys.tolist()) - seen
    assert depths == board.count().depths


def test_starts_have_their_setups_and_successors_their_costs():
    board = Rules.shipped("castle-defense").with_params(archers=1).board("1 3 1\n0 1 0")
    space = StateSpace(board)
    starts = space.starts()
    assert len(starts.keys) == 3
    for key, setup in zip(starts.keys, starts.parent, strict=True):
        assert space.position(key) == board.start(space.setup(setup))
    space = StateSpace(Rules.open(EXAMPLES / "cliff-walking.ron").board("...\nSCG"))
    above = space.successors(space.starts().keys)
    assert space.successors(space.successors(above.keys).keys[1:]).cost.tolist() == [100, 1, 1]


def test_a_key_from_elsewhere_is_refused(sokoban):
    space, same, other = (
        StateSpace(sokoban.board(it)) for it in (ROOM, ROOM, ROOM[:9] + "#" + ROOM[10:])
    )
    keys = space.starts().keys
    assert np.array_equal(same.planes(keys), space.planes(keys))
    assert len(space.successors([]).keys) == 0 and space.planes([]).shape == (0, 5, 5, 7)
    for call in other.successors, other.planes, lambda keys: other.position(keys[0]):
        for wrong in keys, [b"\xff" * 40], [b""]:
            with pytest.raises(gridwright.RequestError, match="not one of this state space"):
                call(wrong)
    with pytest.raises(TypeError, match="keys must be"):
        space.successors([1, 2])


def test_a_fault_among_successors_is_explained():
    space = StateSpace(Rules.parse(DRAIN).board("o"))
    keys = space.successors(space.successors(space.starts().keys).keys).keys
    with pytest.raises(gridwright.FaultError) as caught:
        space.successors(keys)
    assert caught.value.line == 3


@pytest.mark.parametrize(
    ("rules", "boards"),
    [
        (Rules.shipped("sokoban"), ["@$ .", "#####\n#@  #\n# $ #\n#  .#\n#####"]),
        (Rules.shipped("marble-escape"), ["5 7\n#######\n#..#.B#\n#.R...#\n#O#..##\n#######"]),
        (Rules.shipped("sliding-tiles"), ["0 3\n2 1"]),
        (Rules.parse(COINS), ["@.1#\n.#.2\n3..."]),
        (Rules.open(EXAMPLES / "cliff-walking.ron"), ["....\n.C..\nSCCG"]),
    ],
)
def test_labels_are_the_truths_of_an_environment(rules, boards):
    bound = {"max_moves": 3} if rules.name == "marble-escape" else {}
    data = training_set(boards, 60, rules=rules, **bound)
    env = make(rules=rules, boards=boards, **bound).unwrapped
    assert data.plane_names == env.plane_names and data.planes.dtype == env.observation_space.dtype
    rows = {
        (board, it.tobytes()): row
        for row, (board, it) in enumerate(zip(data.board, data.planes, strict=True))
    }
    assert len(rows) == len(data.planes) > 8
    for number in range(len(boards)):
        env.reset(options={"board": number})
        queue = [env.position()]
        for position in queue:
            planes, info = env.reset(options={"position": position})
            if (row := rows.pop((number, planes.tobytes()), None)) is not None:
                truth = env.truth()
                assert np.flatnonzero(data.best_actions[row]).tolist() == truth.best_actions
                assert (data.dead[row], data.cost[row]) == (truth.is_dead, truth.cost or 0)
                assert np.array_equal(data.score[row], np.float64(truth.score), equal_nan=True)
                assert data.distance[row] == (-1 if truth.is_dead else truth.distance)
            for action in np.flatnonzero(info["action_mask"]):
                env.reset(options={"position": position})
                env.step(action)
                queue += [env.position()] * (env.position() not in queue)
    assert not rows


def test_a_sample_is_balanced_and_seeded(sokoban):
    board = sokoban.board(HALL)
    whole = Counter(training_set(board, None).distance.tolist())
    assert whole.total() == board.count().states and whole[-1] > whole.total() / 2
    data = training_set(board, 1000, seed=1)
    shares = Counter(data.distance.tolist())
    assert shares.total() == 1000 and shares.keys() == whole.keys()
    assert all(count >= min(whole[key], max(shares.values()) - 1) for key, count in shares.items())
    assert np.array_equal(data.planes, training_set(board, 1000, seed=1, threads=1).planes)
    assert not np.array_equal(data.planes, training_set(board, 1000, seed=2).planes)


@pytest.mark.parametrize("limit", [{"max_states": 5000}, {"max_memory": 4e6}])
def test_a_board_that_a_limit_stops_is_skipped(sokoban, limit):
    with pytest.warns(gridwright.GameWarning, match="1 of 3 boards are skipped"):
        data = training_set(["@$.", HALL, "@ $."], None, rules=sokoban, **limit)
    assert data.skipped == [1] and set(data.board) == {0, 2}


def test_a_game_of_chance_has_no_distances():
    with pytest.raises(gridwright.RequestError):
        training_set(PROJECT / "docs/examples/frozen-lake.scenario.ron")


def test_a_perfect_rating_expands_only_a_best_solution(sokoban):
    board = sokoban.board(ROOM)
    data, best = training_set(board, None), board.solve().length
    known = dict(
        zip(map(bytes, data.planes), np.where(data.dead, np.inf, data.distance), strict=True)
    )
    found = board.solve(any=True, rate=lambda planes: [known[bytes(it)] for it in planes], batch=1)
    assert (found.outcome, found.length, found.expanded) == ("found", best, best)
    unguided = board.solve(any=True, rate=blind, batch=1)
    assert unguided.length == best and unguided.states > unguided.expanded > 3 * best
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_search_under_a_rating_ends_as_others_do(sokoban):
    def solve(text, rate=blind, **options):
        return sokoban.board(text).solve(any=True, rate=rate, **options)

    best, random = sokoban.board(ROOM).solve().length, np.random.default_rng(0)
    assert solve("$@.").outcome == "unsolvable"
    assert solve(ROOM, max_moves=best - 1).outcome == "none-within-moves"
    for _ in range(10):
        assert (
            solve(ROOM, lambda it: random.normal(size=len(it)), batch=1, max_moves=best).length
            == best
        )
    assert (solve(HALL, max_states=100).limit, solve(HALL, timeout=0).limit) == ("states", "time")
    with pytest.raises(ZeroDivisionError):
        solve(ROOM, lambda planes: 1 / 0)
    for wrong in lambda planes: [], lambda planes: blind(planes) + np.nan:
        with pytest.raises(gridwright.RequestError, match="gave (0 numbers for 1 state|NaN)"):
            solve(ROOM, wrong)
    with pytest.raises(ValueError, match="any=True"):
        sokoban.board(ROOM).solve(rate=blind)


def test_a_rating_sees_the_moves_that_its_search_has_left(sokoban):
    position, left = sokoban.board("#@  $.#").start(), []
    position.apply("right")
    position.solve(
        any=True, max_moves=2, batch=1, rate=lambda it: left.append(it[0, -2, 0, 0]) or blind(it)
    )
    assert left == [2, 1]


def test_a_space_is_pickled_and_knows_whose_move_it_is():
    board = gridwright.Scenario.open(PROJECT / "docs/examples/tic-tac-toe.scenario.ron").boards()[0]
    space = StateSpace(board)
    for own in space, pickle.loads(pickle.dumps(space)):
        assert set(own.successors(own.starts().keys).mover) == {1 - own.starts().mover[0]}
