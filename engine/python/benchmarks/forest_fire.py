"""100 turns of the gallery's forest fire on 1,000 by 1,000, beside NumPy, on one core.

Its argument is the program to time, which reads and compiles the board in each round.
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROUNDS, TURNS, SIDE = 5, 100, 1000
GROWTH, LIGHTNING = 0.02, 0.0002
RULES = Path(__file__).parents[3] / "docs/examples/forest-fire.ron"


def with_numpy(tree: NDArray[np.bool_]) -> int:
    """One number a cell serves for both rolls, as no cell needs both."""
    random, fire = np.random.default_rng(1), np.zeros((SIDE + 2, SIDE + 2), bool)
    for _ in range(TURNS):
        rolls = random.random((SIDE, SIDE), np.float32)
        near = fire[:-2, 1:-1] | fire[2:, 1:-1] | fire[1:-1, :-2] | fire[1:-1, 2:]
        catches = tree & (near | (rolls < LIGHTNING))
        tree = (tree | (~fire[1:-1, 1:-1] & (rolls < GROWTH))) & ~catches
        fire[1:-1, 1:-1] = catches
    return int(tree.sum())


def with_gridwright(board: str) -> int:
    flags = ["--rules", str(RULES), "--turns", str(TURNS), "--threads", "1", "--json"]
    output = subprocess.check_output([sys.argv[1], "run", "-", *flags], input=board, text=True)
    return int(json.loads(output)["counts"]["tree"])


def main() -> None:
    tree = np.random.default_rng(0).random((SIDE, SIDE)) < 0.5
    board = "\n".join("".join(row) for row in np.where(tree, "T", "."))
    seconds, ratios = [], []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        ours = with_gridwright(board)
        between = time.perf_counter()
        theirs = with_numpy(tree)
        seconds.append(between - began)
        ratios.append(seconds[-1] / (time.perf_counter() - between))
    print(f"{statistics.median(seconds):.2f} s: {statistics.median(ratios):.2f} of NumPy's time")
    print(f"Trees at the end: {ours:,}, and with NumPy {theirs:,}")


if __name__ == "__main__":
    main()
