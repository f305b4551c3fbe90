"""The Ray example. Every cluster runs in namespaces of its own, whose only network is loopback."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import EXAMPLES, ROOM

parquet = pytest.importorskip("pyarrow.parquet")
pytest.importorskip("ray")

SCRIPT = [sys.executable, EXAMPLES / "label_boards.py"]
TWO_NODES = [sys.executable, Path(__file__).with_name("two_nodes.py")]
# With its own process numbers, nothing outlives the test.
APART = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
LOOPBACK_ONLY = 'ip link set lo up && [ "$(ip -o link show up | wc -l)" = 1 ] && "$@"'


def run(folder, *command):
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    quiet = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ADDRESS": "local", "HOME": str(folder)}
    return subprocess.run(
        [*APART, *user, "sh", "-c", LOOPBACK_ONLY, "sh", *command],
        cwd=folder,
        env=os.environ | quiet,
        capture_output=True,
        text=True,
        timeout=400,
        check=False,
    )


def test_a_lost_node_loses_no_row(tmp_path):
    # Each batch has a search that takes all its time, so a node cannot finish before it is stopped.
    boxes = ["#@" + " $ ." * 6 + " #", *["#" + " " * 26 + "#", "# " + " $ ." * 6 + " #"] * 2]
    hard = "\n".join(["#" * 28, "#" + " " * 26 + "#", *boxes, "#" + " " * 26 + "#", "#" * 28])
    batches = [[f"#@${' ' * steps}.#", "#$@.#", "# $.#", hard] for steps in range(8)]
    (tmp_path / "boards.xsb").write_text("\n\n".join("\n\n".join(batch) for batch in batches))
    arguments = shlex.split("solve sokoban boards.xsb out.parquet --batch 4 --timeout 1.5")
    done = run(tmp_path, *TWO_NODES, *SCRIPT, *arguments)
    assert done.returncode == 0, done.stderr
    assert "nodes alive: [False, True]" in done.stdout
    rows = parquet.read_table(tmp_path / "out.parquet").to_pydict()
    assert rows["number"] == list(range(1, 33))
    assert rows["status"] == ["solved", "unsolvable", "error", "unknown"] * 8
    assert rows["length"][::4] == list(range(1, 9))
    assert rows["message"][2].startswith("boards.xsb:5:") and rows["limit"][3] in ("time", "memory")


def test_it_generates_on_one_machine_and_overwrites_nothing(tmp_path, sokoban):
    (tmp_path / "room.xsb").write_text(ROOM)
    arguments = shlex.split("generate sokoban room.xsb out.parquet --seeds 3 --length 6 12")
    done = run(tmp_path, *SCRIPT, *arguments)
    assert done.returncode == 0, done.stderr
    again = run(tmp_path, *SCRIPT, *arguments)
    assert again.returncode == 1 and "File exists" in again.stderr
    rows = parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert [row["number"] for row in rows] == [0, 1, 2]
    for row in rows:
        assert 6 <= row["length"] == sokoban.board(row["board"]).solve().length <= 12


def test_sigterm_leaves_no_file(tmp_path):
    # The signal comes in place of Ray's start, when the output has been opened.
    (tmp_path / "board.xsb").write_text(ROOM)
    script = """import os, runpy, signal, sys, ray
ray.init = lambda **_: os.kill(os.getpid(), signal.SIGTERM)
runpy.run_path(sys.argv.pop(1), run_name="__main__")"""
    arguments = shlex.split("solve sokoban board.xsb out.parquet")
    command = [sys.executable, "-c", script, SCRIPT[1], *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == -signal.SIGTERM, done.stderr
    assert os.listdir(tmp_path) == ["board.xsb"]
