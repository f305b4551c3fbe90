// The heading, the key, and the panel that shows the selected state.

import { judgeMove, nextMove, roll } from "./advice.js";
import { drawBoard, layOut } from "./board.js";
import { FLAG, NONE } from "./data.js";
import { byId, element, setIdle } from "./dom.js";
import { penOf } from "./map.js";
import { UNKNOWN_TONE, readTheme, tonesOf } from "./theme.js";
import { boundNote, cycleNote, movesNote, outlook, prospectNote } from "./words.js";
import { goalName, oddsWords, soFar, spellLength, unitOf, verdictWords } from "./words.js";
/** @import { Graph, Move } from "./data.js" */
/** @import { Walk } from "./walk.js" */

/** A sign for each verdict, so that none depends on its colour. Moves are listed in this order. */
const SIGNS = { closer: "▼", level: "=", farther: "△", unknown: "?", plain: "→", fatal: "✕" };
const SLIDE_MS = 140;

/**
 * The heading, the notices and the key.
 * @param {Graph} graph
 */
export function describeGraph(graph) {
  const { title, about, facts, notices, solution, goal, complete, costs } = graph.packed;
  document.documentElement.classList.toggle("cut", !complete);
  document.title = byId("title").textContent = title;
  byId("about").textContent = about;
  byId("facts").textContent = facts.join(" · ");
  byId("notices").replaceChildren(...notices.map((text) => element("p", "", text)));
  const solved = solution.length > 0;
  const measure = solved ? `to ${goalName(graph)}` : "from the start";
  const rough = solved && graph.flags.some((flags) => flags & FLAG.unsure);
  byId("ramp-name").textContent = `${unitOf(graph)}s ${measure}${rough ? ", at most" : ""}`;
  byId("ramp-end").textContent = String(solved ? graph.farthest : graph.deepest);
  byId("key-win").textContent = goal === "best" ? goalName(graph) : goal;
  byId("key-solution").textContent =
    `a ${costs ? "cheapest" : "shortest"} solution${soFar((goal === "best" || costs) && !complete)}`;
  byId("key-dead").textContent =
    goal === "best" && solved ? "dead: short of the best" : goal ? "dead" : "lost";
  byId("key-ramp").hidden = Boolean(goal) && complete && !solved;
  byId("key-win").hidden = byId("key-solution").hidden = !solved;
  byId("key-dead").hidden = !graph.flags.some((flags) => flags & (FLAG.dead | FLAG.lost));
  if (graph.packed.valued) describeValues(graph);
  byId("key-unknown").hidden = !tonesOf(graph).includes(UNKNOWN_TONE);
  byId("key-open").hidden = !graph.flags.some((flags) => flags & FLAG.open);
}

/**
 * The key, where states are coloured by their values.
 * @param {Graph} graph
 */
function describeValues({ packed: { players } }) {
  byId("ramp-name").textContent = players ? `good for ${players[0]}` : "value:";
  byId("ramp-start").textContent = players ? "" : "best";
  byId("ramp-end").textContent = players ? `good for ${players[1]}` : "worst";
  byId("key-dead").textContent = "cannot be won";
  byId("key-dead").hidden ||= Boolean(players);
}

/**
 * Says why a wish was not met. The next change of state wipes it.
 * @param {string} text
 */
export function remark(text) {
  byId("remark").textContent = text;
}

export class Panel {
  /**
   * @param {Walk} walk
   * @param {(move: Move) => void} onMove
   * @param {(state: number) => void} onHover
   */
  constructor(walk, onMove, onHover) {
    this.walk = walk;
    this.onMove = onMove;
    this.onHover = onHover;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("board"));
    this.frame = 0;
    this.canvas.addEventListener("click", (event) => this.press(event));
  }

  /** @param {boolean} moved Whether a move led here, which the board then shows. */
  show(moved) {
    const { walk } = this;
    const { graph, state, played } = walk;
    remark("");
    byId("outlook").textContent = outlook(walk);
    byId("where").textContent =
      `State ${graph.ids[state]} · ${spellLength(graph, graph.depth[state])} from the start`;
    const { caption, score } = graph.board(state);
    byId("score").textContent = score === undefined ? "" : `Score ${score}`;
    if (graph.packed.costs) byId("score").textContent = `Paid ${walk.paid}`;
    byId("caption").textContent = caption;
    byId("prospect").textContent = prospectNote(walk);
    byId("cycle").textContent = cycleNote(walk);
    byId("bound").textContent = boundNote(walk);
    byId("moves-note").textContent = movesNote(walk);
    this.listMoves();
    byId("trail").textContent = walk.spellAll().filter(Boolean).join("; ");
    byId("trail").scrollTop = byId("trail").scrollHeight;
    byId("trail-name").textContent = `Your walk: ${spellLength(graph, played)}`;
    setIdle(byId("back"), !played);
    setIdle(byId("play"), (nextMove(graph, state)?.to ?? NONE) === NONE);
    const still = !moved || matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.paint(still ? -Infinity : performance.now());
  }

  listMoves() {
    const { graph, state } = this.walk;
    const [list, fate] = [byId("moves"), graph.fate(state)];
    const focused = list.contains(document.activeElement);
    const rank = (/** @type {Move} */ move) =>
      Object.keys(SIGNS).indexOf(judgeMove(graph, fate, move));
    const moves = graph.moves(state).sort((a, b) => rank(a) - rank(b));
    list.replaceChildren(...moves.map((move) => this.button(move)));
    if (focused) (list.querySelector("button") ?? list).focus({ preventScroll: true });
  }

  /** @param {Move} move */
  button(move) {
    const { graph, state } = this.walk;
    const fate = graph.fate(state);
    const verdict = judgeMove(graph, fate, move);
    const cost = move.fate.paid ? `costs ${move.fate.paid}` : "";
    const words = [
      cost,
      graph.packed.valued ? "" : verdictWords(graph, fate, move.fate),
      oddsWords(graph, move),
      move.to === NONE ? "off this page" : "",
    ];
    const button = element("button", `move ${verdict}`, "");
    button.append(
      element("span", "sign", SIGNS[verdict]),
      element("span", "name", this.walk.spell(move) || "next turn"),
      element("span", "verdict", words.filter(Boolean).join(", ")),
    );
    setIdle(button, move.to === NONE);
    button.addEventListener("click", () => this.onMove(move));
    button.addEventListener("pointerenter", () => this.onHover(move.to));
    button.addEventListener("pointerleave", () => this.onHover(NONE));
    return button;
  }

  /** @param {number} began When the pieces set off. */
  paint(began = -Infinity) {
    const { canvas, walk } = this;
    const { rows, cols } = walk.graph.packed;
    const size = Math.min(
      byId("moves").clientWidth / cols,
      Math.min(300, innerHeight * 0.36) / rows,
      64,
    );
    canvas.style.width = `${cols * size}px`;
    canvas.width = Math.ceil(cols * size * devicePixelRatio);
    canvas.height = Math.ceil(rows * size * devicePixelRatio);
    const [pen, progress] = [penOf(canvas), Math.min(1, (performance.now() - began) / SLIDE_MS)];
    pen.scale(devicePixelRatio, devicePixelRatio);
    drawBoard(pen, walk.graph.packed, readTheme(), walk.pieces(), size, {
      progress,
      held: walk.held,
    });
    cancelAnimationFrame(this.frame);
    if (progress < 1) this.frame = requestAnimationFrame(() => this.paint(began));
  }

  /**
   * A click on the board takes hold of a piece, and plays the only move of that piece or cell.
   * @param {MouseEvent} event
   */
  press(event) {
    const { canvas, walk } = this;
    const { rows, cols, looks } = walk.graph.packed;
    const cell = layOut(walk.graph.packed).cellAt(
      (event.offsetX / canvas.clientWidth) * cols,
      (event.offsetY / canvas.clientHeight) * rows,
    );
    const piece = walk
      .pieces()
      .filter((it) => !walk.graph.kindOf(it).mark)
      .findLast((it) =>
        looks[it.look].outline.some(([down, right]) => it.cell + down * cols + right === cell),
      );
    const moves = walk.graph
      .moves(walk.state)
      .filter((move) => move.label.cells.includes(cell) || (piece && walk.chooses(move, piece)));
    remark("");
    walk.hold(piece);
    const only = moves.every((it) => it.label === moves[0].label) && roll(moves);
    if (only) this.onMove(only);
    else this.paint();
  }
}
