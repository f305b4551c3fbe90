"""Checks that Graphviz and networkx read the exports of `gridwright graph`, and that text stays text.

Usage: readers.py PATH_TO_GRIDWRIGHT
"""

import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import networkx

HOSTILE = '</script> "a" &lt; \\N\nsecond line \\'
SOKOBAN = Path(__file__).parents[2] / "rules" / "sokoban.ron"


def run(command, text):
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return done.stdout


def check(rules, board, title):
    def graph(*flags):
        return run([sys.argv[1], "graph", "-", "--rules", rules, *flags], board)

    report = json.loads(graph("--json"))
    data = json.loads(graph("-o", "-", "--format", "json"))
    # Before version 3.6, networkx looks for the edges under "links" by default.
    from_json = networkx.node_link_graph({**data, "links": data["edges"]})
    xml = io.BytesIO(graph("-o", "-", "--format", "graphml").encode())
    from_xml = networkx.read_graphml(xml, node_type=int, force_multigraph=True)
    for network in from_json, from_xml:
        assert (len(network), network.number_of_edges()) == (report["states"], report["edges"])
        assert network.graph["title"] == title
        parts = networkx.condensation(network).graph["mapping"]
        assert sum(parts[a] != parts[b] for a, b in network.edges()) == report["irreversible"]
    for state, rows in from_json.nodes(data="board"):
        assert from_xml.nodes[state]["board"] == "\n".join(rows)
    assert sorted(from_json.edges(data="move")) == sorted(from_xml.edges(data="move", default=""))

    svg = ElementTree.fromstring(run(["dot", "-Tsvg"], graph("-o", "-", "--format", "dot")))
    drawing = svg.find("{*}g")
    assert "\n".join(line.text for line in drawing.findall("{*}text")) == title
    assert len(drawing.findall("{*}g[@class='edge']")) == report["edges"]
    nodes = drawing.findall("{*}g[@class='node']")
    assert len(nodes) == report["states"]
    for node in nodes:
        rows = from_json.nodes[int(node.find("{*}title").text)]["board"]
        drawn = [line.text.replace("\xa0", " ") for line in node.findall("{*}text")]
        assert drawn[: len(rows)] == rows


with tempfile.TemporaryDirectory() as folder:
    hostile = Path(folder, "hostile.ron")
    rules = SOKOBAN.read_text().replace('"sokoban"', json.dumps(HOSTILE))
    hostile.write_text(rules.replace('"$"', '"&"').replace('"@"', r'"\\"').replace('"#"', '"<"'))
    check(str(hostile), "<<<<<<\n<\\ &.<\n<    <\n<<<<<<\n", HOSTILE)
check("castle-defense", "2 4 1\n1 0 0 1\n0 1 0 0\n", "castle-defense")
check("lights-out", "10\n", "lights-out")
print("Graphviz and networkx read every export")
