import doctest
import re
import subprocess
import sys

import pytest
from conftest import EXAMPLES, PROJECT

import gridwright

MANUAL = (PROJECT / "docs/python.md").read_text()


@pytest.mark.parametrize("page", ["docs/python.md", "README.md"])
def test_the_examples_give_what_they_say(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```pycon\n(.*?)```", (PROJECT / page).read_text(), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert tried > 0 and failed == 0


def test_the_modules_own_example():
    assert doctest.testmod(gridwright) == (0, 2)


def test_the_manual_names_everything_public():
    for name in gridwright.__all__:
        assert f"`{name}" in MANUAL or f"gridwright.{name}" in MANUAL, name


def test_q_learning_reaches_the_solvers_optimum():
    printed = subprocess.check_output([sys.executable, EXAMPLES / "q_learning.py"], text=True)
    learned, best = re.fullmatch(r"learned: (\w+) moves; solver: (\d+) moves\n", printed).groups()
    assert learned == best


def test_a_learned_heuristic_expands_fewer_states_than_blind_search():
    printed = subprocess.check_output([sys.executable, EXAMPLES / "learn_heuristic.py"], text=True)
    learned, blind = re.findall(r"(\d+) solved, (\d+) states", printed)
    assert learned[0] == blind[0] == "30" and int(learned[1]) < int(blind[1]) / 2
