import copy
import pickle
import struct
import zlib

import networkx
import numpy as np
import pytest
from conftest import DRAIN, PROJECT, ROOM

import gridwright
from gridwright import Rules, Scenario


def test_a_solution_can_be_played(game):
    for board in Scenario.shipped(game).boards() if game != "life" else []:
        solution = board.solve(max_states=200_000)
        if solution.outcome != "solved":
            assert (solution.length, solution.moves) == (None, [])
            continue
        position = board.start(solution.setup)
        for move in solution.moves or [""] * solution.length:
            position.apply(move)
        assert position.score == solution.score
        assert position.status == "won" or game == "2048"


def test_a_limit_is_no_verdict(sokoban):
    solution = sokoban.board(ROOM).solve(max_states=3)
    assert (solution.outcome, solution.limit, solution.length) == ("unknown", "states", None)
    assert sokoban.board(ROOM).solve(max_moves=2).outcome == "none-within-moves"
    assert sokoban.board("$@.").solve().outcome == "unsolvable"
    assert sokoban.board(ROOM).count(max_memory=1).limit == "memory"


def test_options_reach_the_search(sokoban):
    board = sokoban.board(ROOM)
    assert board.solve(engine="reference", threads=1, timeout=None).engine == "reference"
    lights = Rules.shipped("lights-out").board("0")
    assert [lights.count(past_goal=it).states for it in (False, True)] == [1, 2]


@pytest.mark.parametrize(
    "options, kind, message",
    [
        ({"timout": 1}, TypeError, "no option"),
        ({"timeout": -1}, ValueError, "timeout must be 0 or more"),
        ({"timeout": float("nan")}, ValueError, "timeout must be 0 or more"),
        ({"max_memory": "2G"}, TypeError, "max_memory must be a number"),
        ({"engine": "fast"}, ValueError, "one of auto, compiled"),
        ({"engine": "native"}, gridwright.RequestError, "does not apply"),
    ],
)
def test_a_bad_option_is_named(sokoban, options, kind, message):
    with pytest.raises(kind, match=message):
        sokoban.board(ROOM).solve(**options)


def test_params_make_other_rules():
    castle = Rules.shipped("castle-defense")
    text = "1 4 1\n1 1 1 1"
    scores = [it.board(text).solve().score for it in (castle.with_params(archers=1), castle)]
    assert scores == [1, 3]
    assert castle.with_params(archers=1).board(text).params == {"range": 1, "archers": 1}
    starts = [
        castle.board(f"1 3 {reach}\n1 0 1").start("archer 1,0 1,1 1,2") for reach in (1, 1, 2)
    ]
    assert starts[0] == starts[1] != starts[2]
    with pytest.raises(gridwright.RequestError, match="did you mean `archers`"):
        castle.with_params(archer=1)
    with pytest.raises(TypeError, match="archers must be a whole number"):
        castle.with_params(archers=1.5)


def test_mistakes_have_their_places(sokoban, tmp_path):
    path = tmp_path / "mine.ron"
    path.write_text(sokoban.source.replace('dir: "d"', 'dir: "e"').replace("all(goal", "all(gaol"))
    with pytest.raises(gridwright.RulesError) as caught:
        Rules.open(path)
    error = caught.value
    move, goal = (sokoban.source.split(it)[0].count("\n") + 1 for it in ["Move(", "all(goal"])
    assert (error.file, error.line, error.cause) == (str(path), move, "unknown name `e`")
    assert [it.line for it in error.mistakes] == [move, goal]
    assert str(error).startswith(f"{path}:{move}:{error.column}: unknown name `e`")
    with pytest.raises(gridwright.FaultError, match="rules:3:"):
        Rules.parse(DRAIN).board("o").solve()
    with pytest.raises(OSError, match="missing.ron"):
        Rules.open(tmp_path / "missing.ron")


def test_a_scan_goes_on_after_a_bad_board(sokoban, tmp_path):
    path = tmp_path / "levels.xsb"
    path.write_bytes("#@$.#\r\n\r\n# $.#\r\n\r\n#@$ .#\r\n".encode("utf-16"))
    first, bad, last = sokoban.scan(path)
    assert (first.size, type(bad), bad.line, last.size) == (
        (1, 5),
        gridwright.BoardError,
        3,
        (1, 6),
    )
    with pytest.raises(gridwright.BoardError, match="levels.xsb:3"):
        sokoban.open_boards(path)


def test_a_warning_is_a_warning():
    with pytest.warns(gridwright.GameWarning, match="needs room beyond the edge") as caught:
        Rules.shipped("life").with_params(margin=0).board("OOO")
    assert caught[0].filename == __file__


def test_a_position_is_played_and_read():
    position = Rules.shipped("rush-hour").board("..B.\nAAB.\n....\n....").start()
    start = position.copy()
    assert position.legal_moves() == ["B down 1", "B down 2"]
    with pytest.raises(gridwright.MoveError, match="is illegal"):
        position.apply("A right 1")
    position.apply(np.int64(position.legal_numbers()[1]))
    assert position.entities()[1] == gridwright.Entity("car", [(2, 2), (3, 2)], "B", {})
    assert position != start and position.counts()["car"] == 1
    position.apply("B up 2")
    assert len({position, start}) == 1


def test_a_graph_converts(sokoban):
    graph = sokoban.board(ROOM).graph()
    arrays, network = graph.to_numpy(), graph.to_networkx()
    assert np.bincount(arrays["depth"]).tolist() == graph.depths
    assert (arrays["dead"].sum(), arrays["won"].sum()) == (graph.dead_count, graph.win_count)
    assert (len(network), network.size()) == (graph.state_count, graph.edge_count)
    wins = set(np.flatnonzero(arrays["won"]).tolist())
    distances = networkx.multi_source_dijkstra_path_length(network.reverse(), wins)
    assert [distances.get(state, -1) for state in network] == arrays["to_win"].tolist()
    for source, target, number, data in list(network.edges(keys=True, data=True))[:200]:
        position = sokoban.board(network.nodes[source]["board"]).start()
        assert position.move_text(number) == data["move"]
        position.apply(number)
        assert position.rows() == graph.rows(target)
    assert len(networkx.parse_graphml("".join(networkx.generate_graphml(network)))) == len(network)
    with pytest.raises(IndexError):
        graph.rows(-1)


def test_a_graph_has_setups_and_costs():
    castle = Rules.shipped("castle-defense").board("1 3 1\n1 0 1").graph().to_networkx()
    assert castle.nodes[0]["setup"] == "archer 1,0 1,1 1,2"
    terrain = Scenario.open(PROJECT / "docs/examples/terrain.scenario.ron").boards()[0].graph()
    network = terrain.to_networkx()
    costs = networkx.single_source_dijkstra_path_length(network, 0, weight="cost")
    wins = [state for state, status in network.nodes(data="status") if status == "won"]
    assert min(costs[state] for state in wins) == terrain.solution_cost


def test_audit_and_generate(sokoban):
    audit = sokoban.board("######\n#@$ .#\n#  # #\n######").audit()
    assert (audit.solution.length, audit.best_solutions) == (2, 1)
    assert audit.unneeded == [("wall", [(2, 3)])]
    wishes = {"vary": "wall box=1 goal=1 player", "length": (6, 9), "unlike": 3, "seed": 5}
    levels = sokoban.board(ROOM).generate(2, **wishes)
    assert [6 <= board.solve().length <= 9 for board in levels.boards] == [True, True]
    again = sokoban.board(ROOM).generate(2, threads=1, **wishes)
    assert list(map(str, again.boards)) == list(map(str, levels.boards))


def test_a_board_draws_itself(sokoban):
    board = sokoban.board("#@$.")
    pixels = board.pixels(36)
    red, _, blue = pixels[18, 36 + 18]
    assert pixels.shape == (36, 144, 3) and blue > red
    png = board._repr_png_()
    assert struct.unpack(">II", png[16:24]) == (144, 36) and png.endswith(b"IEND\xaeB`\x82")
    assert len(zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :])) == 36 * (144 * 3 + 1)
    assert board.start()._repr_png_() == png
    for cell in 0, 10**9:
        with pytest.raises(gridwright.RequestError, match="pixels"):
            board.pixels(cell)


def thaw(thing):
    return pickle.loads(pickle.dumps(thing))


def test_boards_are_pickled_with_their_rules_and_params(game):
    boards = Scenario.shipped(game).boards()
    copies = thaw(boards)
    assert copies[0].rules is copies[-1].rules
    for board, other in zip(boards, copies, strict=True):
        assert (other.title, str(other)) == (board.title, str(board))
        assert other.count(max_moves=3).depths == board.count(max_moves=3).depths


def test_all_else_is_pickled(sokoban):
    lone = thaw(Rules.shipped("castle-defense").with_params(archers=1))
    assert lone.board("1 4 1\n1 1 1 1").solve().score == 1
    # As text, its empty row would end it.
    assert thaw(sokoban.board("@$.\n---\n---")).size == (3, 3)
    board = sokoban.board(ROOM)
    position = board.start()
    position.apply("up")
    for result in board.solve(), board.count(), board.audit(), position:
        assert thaw(result) == result == copy.deepcopy(result)
    levels = board.generate(1)
    assert str(thaw(levels).boards[0]) == str(levels.boards[0])
    graph = board.graph()
    other = thaw(thaw(graph))
    assert other.rows(7) == graph.rows(7)
    assert networkx.utils.graphs_equal(other.to_networkx(), graph.to_networkx())
    with pytest.raises(gridwright.BoardError) as caught:
        sokoban.board("$.")
    assert (type(thaw(caught.value)), thaw(caught.value).line) == (gridwright.BoardError, 1)


def test_a_cut_graph_gives_only_true_distances(sokoban):
    board = sokoban.board(ROOM)
    whole = board.graph().to_numpy()["to_win"]
    for most in range(50, len(whole), 50):
        cut = board.graph(max_states=most).to_numpy()["to_win"]
        assert ((cut == whole[: len(cut)]) | (cut == -1)).all()
    assert (cut > 0).any()
