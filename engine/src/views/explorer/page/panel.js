// Everything in words, and the selected state's board. Text from the rules only ever goes into
// `textContent`.

import { drawBoard } from "./board.js";
import { FLAG, NONE } from "./data.js";
import { penOf } from "./map.js";
import { readTheme } from "./theme.js";
/** @import { Graph, Move } from "./data.js" */
/** @import { Walk } from "./walk.js" */

/** A sign and a word for each verdict, so that none depends on its colour. */
const VERDICTS = {
  closer: ["▼", "closer"],
  level: ["=", "level"],
  farther: ["△", "farther"],
  fatal: ["✕", "fatal"],
  unknown: ["?", "unknown"],
  beyond: ["…", "off this page"],
  plain: ["→", ""],
};
const SLIDE_MS = 140;

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {string} textContent
 */
function element(tag, className, textContent) {
  return Object.assign(document.createElement(tag), { className, textContent });
}

/**
 * @param {number} count
 * @param {string} noun
 */
function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The heading, the notices and the key.
 * @param {Graph} graph
 */
export function describeGraph(graph) {
  const { title, about, total, notices, solution, goal } = graph.packed;
  const dead = graph.flags.filter((flags) => flags & (FLAG.dead | FLAG.lost)).length;
  const facts = [
    (graph.size < total ? `${graph.size.toLocaleString("en")} of ` : "") + plural(total, "state"),
  ];
  if (dead && graph.size === total) facts.push(`${dead.toLocaleString("en")} dead`);
  if (solution.length)
    facts.push(
      `${goal === "best" ? "best" : "solved"} in ${plural(graph.toWin[solution[0]], "move")}`,
    );
  document.title = byId("title").textContent = title;
  byId("about").textContent = about;
  byId("facts").textContent = facts.join(" · ");
  byId("notices").replaceChildren(...notices.map((text) => element("p", "", text)));
  byId("ramp-name").textContent = goal ? `moves to ${goalName(graph)}` : "moves from the start";
  byId("ramp-end").textContent = String(goal ? graph.farthest : graph.deepest);
  byId("key-win").textContent = goal;
  byId("key-ramp").hidden = Boolean(goal) && !solution.length;
  byId("key-win").hidden = byId("key-solution").hidden = !solution.length;
  byId("key-dead").hidden = !dead;
  byId("key-open").hidden = !graph.flags.some((flags) => flags & FLAG.open);
}

/** @param {Graph} graph */
function goalName(graph) {
  return graph.packed.goal === "best" ? "the best score" : "a win";
}

/**
 * @param {Graph} graph
 * @param {number} state
 */
function outlook(graph, state) {
  const [flags, toWin, { goal }] = [graph.flags[state], graph.toWin[state], graph.packed];
  if (toWin === 0) return goal === "best" ? "★ The best score" : "★ Won";
  if (flags & FLAG.lost) return "✕ Lost";
  if (toWin !== NONE) return `${plural(toWin, "move")} to ${goalName(graph)}`;
  if (flags & FLAG.dead) return `✕ Dead: no way to ${goalName(graph)}`;
  if (flags & FLAG.open) return "Not explored: the graph is cut here";
  return goal ? `No known way to ${goalName(graph)}` : `${plural(graph.depth[state], "move")} in`;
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
    /** @type {string | undefined} The letter of the piece that the arrow keys move. */
    this.held = undefined;
    this.frame = 0;
    this.canvas.addEventListener("click", (event) => this.press(event));
  }

  /** @param {boolean} moved Whether a move led here, which the board then shows. */
  show(moved) {
    const { graph, state, steps } = this.walk;
    byId("outlook").textContent = outlook(graph, state);
    byId("where").textContent =
      `State ${graph.ids[state]} · ${plural(graph.depth[state], "move")} from the start`;
    byId("caption").textContent = graph.board(state).caption;
    const focused = byId("moves").contains(document.activeElement);
    const order = Object.keys(VERDICTS);
    const moves = graph
      .moves(state)
      .sort((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict));
    byId("moves").replaceChildren(...moves.map((move) => this.button(move)));
    if (focused) byId("moves").querySelector("button")?.focus();
    byId("trail").textContent = this.walk.spellAll().filter(Boolean).join("; ");
    byId("trail").scrollTop = byId("trail").scrollHeight;
    byId("trail-name").textContent = `Your walk: ${plural(steps.length - 1, "move")}`;
    byId("back").toggleAttribute("disabled", steps.length === 1);
    byId("play").toggleAttribute("disabled", !graph.bestMove(state));
    const still = !moved || matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.paint(still ? -Infinity : performance.now());
  }

  /** @param {Move} move */
  button(move) {
    const [sign, word] = VERDICTS[move.verdict];
    const button = element("button", `move ${move.verdict}`, "");
    const spelt = element("span", "name", this.walk.spell(move) || "next");
    button.append(element("span", "sign", sign), spelt, element("span", "verdict", word));
    button.toggleAttribute("disabled", move.to === NONE);
    button.addEventListener("click", () => this.onMove(move));
    button.addEventListener("pointerenter", () => this.onHover(move.to));
    button.addEventListener("pointerleave", () => this.onHover(NONE));
    return button;
  }

  /** @param {number} began When the pieces set off. */
  paint(began = -Infinity) {
    const { canvas, walk, held } = this;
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
    drawBoard(pen, walk.graph, readTheme(), walk.pieces(), size, { progress, held });
    cancelAnimationFrame(this.frame);
    if (progress < 1) this.frame = requestAnimationFrame(() => this.paint(began));
  }

  /**
   * A click on the board plays the only move of that piece or cell, or else takes hold of the piece.
   * @param {MouseEvent} event
   */
  press(event) {
    const { canvas, walk } = this;
    const { rows, cols, looks } = walk.graph.packed;
    const row = Math.floor((event.offsetY / canvas.clientHeight) * rows);
    const cell = row * cols + Math.floor((event.offsetX / canvas.clientWidth) * cols);
    const piece = walk
      .pieces()
      .findLast((it) =>
        looks[it.look].outline.some(([down, right]) => it.cell + down * cols + right === cell),
      );
    const moves = walk.graph
      .moves(walk.state)
      .filter(
        ({ label }) =>
          label.cells.includes(cell) ||
          label.pieces.some((place) => piece && walk.stands(piece, place)),
      );
    this.held = piece?.letter;
    if (moves.length === 1) this.onMove(moves[0]);
    else this.paint();
  }
}
