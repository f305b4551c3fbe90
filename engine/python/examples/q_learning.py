"""Learns a small Sokoban level by tabular Q-learning, and holds the result to the solver's."""

from collections import defaultdict

import gymnasium
import numpy as np
from numpy.typing import NDArray

import gridwright

LEVEL = """
######
#@   #
# $$ #
# . .#
######
"""
EPISODES, DISCOUNT, CURIOSITY = 2000, 0.95, 0.2

board = gridwright.Rules.shipped("sokoban").board(LEVEL)
env = gymnasium.make("gridwright/Game-v0", boards=board, max_episode_steps=40)
random = np.random.default_rng(0)
# Every action starts as good as a win, so that each gets tried.
values: defaultdict[bytes, NDArray[np.float64]] = defaultdict(lambda: np.ones(4))


def play(curiosity: float) -> int | None:
    """Plays and learns from one episode. Returns how many moves it took to win, if it did."""
    planes, info = env.reset()
    moves, is_over = 0, False
    while not is_over:
        own, legal = values[planes.tobytes()], np.flatnonzero(info["action_mask"])
        action = random.choice(legal) if random.random() < curiosity else legal[own[legal].argmax()]
        planes, reward, terminated, truncated, info = env.step(action)
        later = 0 if terminated else values[planes.tobytes()][info["action_mask"] == 1].max()
        # The game has no chance in it, so the newest estimate is the best.
        own[action] = float(reward) + DISCOUNT * later
        moves, is_over = moves + 1, terminated or truncated
    return moves if info["is_success"] else None


for _ in range(EPISODES):
    play(CURIOSITY)
print(f"learned: {play(0)} moves; solver: {board.solve().length} moves")
