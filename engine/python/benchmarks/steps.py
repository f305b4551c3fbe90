"""Steps a second on 10 by 10 Sokoban boards, beside Griddly, on one core; and memory over a long run.

It needs `pip install griddly`, and Linux.
"""

import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from griddly import GymWrapper, gd

import gridwright  # noqa: F401

ROUNDS, EPISODE, GAMES, BOARDS = 25, 120, 1024, 1000
random = np.random.default_rng(0)


def random_board() -> str:
    """Four boxes in a walled room. Random play does not care whether it can be won."""
    inside = random.permutation(list("@$$$$...." + "#" * 14 + " " * 41)).reshape(8, 8)
    return "\n".join("".join(row) for row in np.pad(inside, 1, constant_values="#"))


def single(env: Any, first_action: int, is_over: Callable[[Any], bool], steps: int) -> float:
    actions = (random.integers(4, size=steps) + first_action).tolist()
    env.reset()
    began = time.perf_counter()
    for action in actions:
        if is_over(env.step(action)):
            env.reset()
    return steps / (time.perf_counter() - began)


def vector(envs: Any, steps: int) -> float:
    actions = random.integers(4, size=(EPISODE, GAMES))
    began = time.perf_counter()
    for step in range(steps // GAMES):
        envs.step(actions[step % EPISODE])
    return steps // GAMES * GAMES / (time.perf_counter() - began)


def megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    boards = [random_board() for _ in range(BOARDS)]
    game: dict[str, Any] = {"rules": "sokoban", "boards": boards, "max_episode_steps": EPISODE}
    env = gymnasium.make("gridwright/Game-v0", **game)
    envs = gymnasium.make_vec("gridwright/Game-v0", GAMES, **game)
    envs.reset(seed=0)
    # At its fastest: one observer, and one board, which it need not read again.
    peer = GymWrapper(
        yaml_file="Single-Player/GVGAI/sokoban.yaml",
        player_observer_type=gd.ObserverType.VECTOR,
        global_observer_type=gd.ObserverType.NONE,
        max_steps=EPISODE,
    )
    peer.reset(level_string=boards[0].translate(str.maketrans("#@$. ", "wAbh.")))
    runs: dict[str, Callable[[], float]] = {
        "Griddly": lambda: single(peer, 1, lambda result: result[2], 40_000),
        "single": lambda: single(env, 0, lambda result: result[2] or result[3], 100_000),
        "vector": lambda: vector(envs, 500_000),
    }
    rounds = [{name: run() for name, run in runs.items()} for _ in range(ROUNDS)]
    for name in runs:
        pace = statistics.median(paces[name] for paces in rounds)
        ratio = statistics.median(paces[name] / paces["Griddly"] for paces in rounds)
        print(f"{name:8} {pace:12,.0f} steps a second, {ratio:5.1f} times Griddly")
    for name, steps in ("single", 100_000), ("vector", 500_000):
        before = megabytes()
        for _ in range(10_000_000 // steps):
            runs[name]()
        print(f"{name:8} {before:.1f} MB before ten million steps, and {megabytes():.1f} MB after")


if __name__ == "__main__":
    main()
