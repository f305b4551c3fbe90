"""Rule files for Gymnasium's toy text games, stepped beside Gymnasium's own."""

from collections import Counter

import gymnasium
import numpy as np
import pytest
from conftest import EXAMPLES, PROJECT, make

import gridwright


def theirs(name, **arguments):
    """The newest version of one of Gymnasium's environments."""
    newest = max(key for key in gymnasium.registry if key.startswith(f"{name}-v"))
    return gymnasium.make(newest, **arguments).unwrapped


def cell(env, planes, kind):
    """The number of the cell of a kind's one entity, if there is one."""
    return next(iter(np.flatnonzero(planes[env.plane_names.index(kind)]).tolist()), None)


def walk_beside(own, other, actions, state_of, steps, random):
    """Takes the same random steps in both, and returns their rewards. `actions` has ours for each
    of theirs, and `state_of` gives their number for our planes."""
    rewards = []
    for action in random.integers(len(actions), size=steps).tolist():
        planes, reward, is_over, _, _ = own.step(actions[action])
        assert (state_of(planes), reward, is_over) == other.step(action)[:3]
        rewards.append(reward)
        if is_over:
            break
    return rewards


def test_cliff_walking():
    board = "............\n" * 3 + "SCCCCCCCCCCG"
    own = make(rules=EXAMPLES / "cliff-walking.ron", boards=[board]).unwrapped
    other, random, rewards, wins = theirs("CliffWalking"), np.random.default_rng(0), set(), 0
    for seed in range(10):
        assert cell(own, own.reset(seed=seed)[0], "player") == other.reset(seed=seed)[0]
        walk = walk_beside(
            own, other, [0, 3, 1, 2], lambda it: cell(own, it, "player"), 5000, random
        )
        rewards.update(walk)
        wins += own.position().status == "won"
    assert rewards == {-1, -100} and wins > 0


def taxi_board(other, state):
    row, col, passenger, destination = other.decode(state)
    marks = dict.fromkeys(other.locs, "o") | {
        other.locs[passenger]: "p",
        other.locs[destination]: "d",
    }
    marks[row, col] = marks.get((row, col), "t").upper()
    lines = []
    for row, drawn in enumerate(other.desc[1:-1].astype(str)):
        cells = (marks.get((row, at // 2), ".") if at % 2 else it for at, it in enumerate(drawn))
        lines.append("".join(cells).replace(":", " "))
    rim = "+-" * 5 + "+"
    return "\n".join([rim, ("\n" + "+ " * 5 + "+\n").join(lines), rim])


def test_taxi():
    other, random, rewards = theirs("Taxi"), np.random.default_rng(0), set()
    stands = [5 * row + col for row, col in other.locs]
    for seed in range(40):
        start = other.reset(seed=seed)[0]
        board = taxi_board(other, start)
        own = make(rules=EXAMPLES / "taxi.ron", boards=[board], win_reward=20).unwrapped

        def state_of(planes, own=own):
            taxi, passenger, goal = (
                cell(own, planes, it) for it in ("taxi", "passenger", "destination")
            )
            return other.encode(
                *divmod(taxi, 5), [*stands, None].index(passenger), stands.index(goal)
            )

        assert state_of(own.reset()[0]) == start
        rewards.update(walk_beside(own, other, [1, 0, 3, 2, 4, 5], state_of, 1500, random))
    assert rewards == {-1, -10, 20}


@pytest.mark.parametrize("size", ["4x4", "8x8"])
def test_slippery_frozen_lake(size):
    other, actions = theirs("FrozenLake", map_name=size, is_slippery=True), [2, 1, 3, 0]
    board = "\n".join(map("".join, other.desc.astype(str)))
    rules = PROJECT / "docs/examples/frozen-lake.ron"
    own = make(rules=rules, boards=[board], loss_reward=0).unwrapped

    def outcomes(state, action):
        chances = Counter()
        for chance, *outcome in other.P[state][action]:
            chances[tuple(outcome)] += chance
        return chances

    # The two roll other dice, so each of our steps must be one that theirs can take, as often.
    random, seen, expected = np.random.default_rng(0), Counter(), Counter()
    state = cell(own, own.reset(seed=0)[0], "player")
    for action in random.integers(4, size=20_000).tolist():
        planes, reward, is_over, _, _ = own.step(actions[action])
        after = cell(own, planes, "player")
        assert (after, reward, is_over) in outcomes(state, action)
        seen[action, after - state] += 1
        for (target, _, _), chance in outcomes(state, action).items():
            expected[action, target - state] += chance
        state = cell(own, own.reset()[0], "player") if is_over else after
    assert all(abs(seen[key] - mean) < 4 * mean**0.5 for key, mean in expected.items())

    # Every chance is theirs exactly.
    space = gridwright.StateSpace(own.boards[0])
    keys = space.starts().keys
    for _ in range(other.nrow * other.ncol):
        keys = np.union1d(keys, space.successors(keys).keys)
    cells, found = [cell(own, it, "player") for it in space.planes(keys)], space.successors(keys)
    targets = [cell(own, it, "player") for it in space.planes(found.keys)]
    assert len(keys) == other.observation_space.n
    for parent in set(found.parent.tolist()):
        for action, ours in enumerate(actions):
            which = np.flatnonzero((found.parent == parent) & (found.action == ours))
            is_over = found.won | found.lost
            chances = {(targets[it], found.won[it], is_over[it]): found.chance[it] for it in which}
            sure_to_stay = {(cells[parent], False, False): 1}
            assert (chances or sure_to_stay) == pytest.approx(outcomes(cells[parent], action))
