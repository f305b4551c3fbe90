"""Searches beside threads, signals and forks. Each case is a process, so that a hang fails it."""

import subprocess
import sys

import pytest
from conftest import ENDLESS

PRELUDE = f"""
import multiprocessing, os, signal, threading, time
import gymnasium, gridwright
tiles = gridwright.Rules.shipped("sliding-tiles")
board, easy = tiles.board({ENDLESS!r}), tiles.board("1 2\\n0 3")
limits = dict(estimate=False, max_memory=4e9)
"""


def run(script):
    command = [sys.executable, "-c", PRELUDE + script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize(
    "search",
    [
        "board.solve(**limits)",
        "board.count(**limits)",
        "board.graph(**limits)",
        "board.audit(**limits)",
        "easy.generate(length=500, timeout=1000)",
        "gridwright.GameEnv(boards=board).truth(**limits)",
    ],
)
def test_another_thread_runs_and_ctrl_c_stops_the_search(search):
    script = f"""
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {search}
    print("finished")
except KeyboardInterrupt:
    print("stopped", easy.solve().length)
"""
    assert run(script) == ["stopped", "1"]


def test_a_short_search_ends_while_a_long_one_runs():
    script = """
thread = threading.Thread(target=lambda: board.solve(**limits), daemon=True)
thread.start()
time.sleep(0.2)
print(easy.solve().length, thread.is_alive())
"""
    assert run(script) == ["1", "True"]


def test_a_forked_process_searches_after_its_parent_has():
    script = """
def count(board):
    return board.count(threads=2).states
large = tiles.board("1 2 3\\n4 5 6\\n0 7 8")
print(count(large))
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*pool.map(count, [large, large]))
"""
    counts = run(script)
    assert counts == [counts[0]] * 3 and int(counts[0]) > 100_000
