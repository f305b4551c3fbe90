// Draws the graph as the camera sees it: edges, states, and the marks on some of them.

import { drawBoard } from "./board.js";
import { drawCrowd } from "./crowd.js";
import { FLAG } from "./data.js";
import { DEAD_TONE, css } from "./theme.js";
/** @import { Graph } from "./data.js" */
/** @import { Theme } from "./theme.js" */

/**
 * @typedef {object} Scene
 * @property {Graph} graph
 * @property {Theme} theme
 * @property {Uint8Array} tones
 * @property {Float64Array} x Each state's place on the canvas, in CSS pixels.
 * @property {Float64Array} y
 * @property {number} room How many pixels a state has to itself.
 * @property {number} radius
 * @property {number} ratio Device pixels to a CSS pixel.
 */

/** Past so many states in sight, they are drawn as a crowd. */
const CROWD = 2500;
/** With so much room, a state is drawn as its board. */
export const BOARD_ROOM = 56;

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 */
export function* drawScene(pen, scene) {
  const { graph, theme, x, y, ratio, room } = scene;
  const [width, height] = [pen.canvas.width / ratio, pen.canvas.height / ratio];
  const visible = [];
  for (let state = 0; state < graph.size; state++) {
    const across = x[state] > -room && x[state] < width + room;
    if (across && y[state] > -room && y[state] < height + room) visible.push(state);
  }
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.lineJoin = pen.lineCap = "round";
  const crowded = visible.length > CROWD;
  if (crowded) yield* drawCrowd(pen, scene, visible);
  else yield* drawEdges(pen, scene, visible);
  const boards = room >= BOARD_ROOM && visible.length * graph.packed.rows * graph.packed.cols < 1e5;
  if (!crowded && !boards) visible.forEach((state) => drawState(pen, scene, state));
  const wins = visible.filter((state) => graph.toWin[state] === 0);
  if (!boards) drawWins(pen, scene, wins);
  const { solution } = graph.packed;
  drawTrail(
    pen,
    solution.map((state) => [x[state], y[state]]),
    theme,
    theme.ink,
    2,
  );
  if (boards) {
    for (const state of visible) yield drawThumbnail(pen, scene, state);
    // A star sits on the top right corner of its board.
    const { rows, cols } = graph.packed;
    const half = (0.36 * room) / Math.max(rows, cols);
    const corners = {
      x: x.map((it) => it + cols * half + 4),
      y: y.map((it) => it - rows * half - 4),
    };
    return drawWins(pen, { ...scene, ...corners, radius: 7 }, wins);
  }
  if (scene.radius >= 3) solution.forEach((state) => drawState(pen, scene, state));
  drawWins(
    pen,
    scene,
    solution.filter((state) => graph.toWin[state] === 0),
  );
}

/**
 * Lines for moves, with an arrowhead on each that cannot be undone at once.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {number[]} visible
 */
function* drawEdges(pen, { graph, theme, x, y, radius, room }, visible) {
  const inSight = new Uint8Array(graph.size);
  visible.forEach((state) => (inSight[state] = 1));
  pen.fillStyle = css(theme.paper);
  pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
  pen.strokeStyle = pen.fillStyle = css(theme.edge, visible.length > 400 ? 0.5 : 1);
  pen.lineWidth = 1;
  for (let from = 0, drawn = 0; from < graph.size; from++) {
    for (let edge = graph.first[from]; edge < graph.first[from + 1]; edge++) {
      const to = graph.targets[edge];
      if (!(inSight[from] || inSight[to]) || !graph.isDrawn(from, edge)) continue;
      // An edge that does not join neighbouring layers bows, to miss the states on its way.
      const bow = Math.abs(graph.depth[from] - graph.depth[to]) === 1 ? 0 : 0.16;
      const viaX = (x[from] + x[to]) / 2 + bow * (y[to] - y[from]);
      const viaY = (y[from] + y[to]) / 2 - bow * (x[to] - x[from]);
      pen.beginPath();
      pen.moveTo(x[from], y[from]);
      pen.quadraticCurveTo(viaX, viaY, x[to], y[to]);
      pen.stroke();
      if (++drawn % 256 === 0) yield;
      if (radius < 4 || graph.leads(to, from)) continue;
      const angle = Math.atan2(viaY - y[to], viaX - x[to]);
      const tip = room >= BOARD_ROOM ? 0.5 * room : radius + 2;
      pen.beginPath();
      for (const [reach, turn] of [
        [0, 0],
        [8, 0.4],
        [8, -0.4],
      ]) {
        pen.lineTo(
          x[to] + tip * Math.cos(angle) + reach * Math.cos(angle + turn),
          y[to] + tip * Math.sin(angle) + reach * Math.sin(angle + turn),
        );
      }
      pen.fill();
    }
  }
}

/**
 * A disc; a cross if it is dead, and a ring if it is open.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {number} state
 */
function drawState(pen, { graph, theme, tones, x, y, radius }, state) {
  pen.fillStyle = pen.strokeStyle = css(theme.tones[tones[state]]);
  pen.lineWidth = Math.max(1, radius / 2.6);
  pen.beginPath();
  if (tones[state] === DEAD_TONE && radius >= 2) {
    const arm = 0.7 * radius;
    for (const slope of [-arm, arm]) {
      pen.moveTo(x[state] - arm, y[state] - slope);
      pen.lineTo(x[state] + arm, y[state] + slope);
    }
    return pen.stroke();
  }
  const hollow = graph.flags[state] & FLAG.open;
  pen.arc(x[state], y[state], hollow ? 0.8 * radius : radius, 0, 2 * Math.PI);
  if (hollow) pen.stroke();
  else pen.fill();
}

/**
 * Stars, which are smaller where there are many.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {number[]} wins
 */
function drawWins(pen, { theme, x, y, radius }, wins) {
  if (wins.length > CROWD) return;
  const size = Math.max(wins.length > 60 ? 3 : 9, 1.6 * radius);
  pen.fillStyle = css(theme.tones[0]);
  pen.strokeStyle = css(theme.ink);
  pen.lineWidth = 1;
  for (const state of wins) {
    pen.beginPath();
    for (let point = 0; point < 10; point++) {
      const [reach, angle] = [point % 2 ? 0.48 * size : size, (point * Math.PI) / 5];
      pen.lineTo(x[state] + reach * Math.sin(angle), y[state] - reach * Math.cos(angle));
    }
    pen.closePath();
    pen.fill();
    if (size > 5) pen.stroke();
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {number} state
 */
function drawThumbnail(pen, { graph, theme, tones, x, y, room }, state) {
  const { rows, cols } = graph.packed;
  const size = (0.72 * room) / Math.max(rows, cols);
  pen.save();
  pen.translate(x[state] - (cols * size) / 2, y[state] - (rows * size) / 2);
  pen.beginPath();
  pen.roundRect(-4, -4, cols * size + 8, rows * size + 8, 6);
  pen.fillStyle = css(theme.paper);
  pen.fill();
  pen.strokeStyle = css(theme.tones[tones[state]]);
  pen.lineWidth = 2.5;
  if (tones[state] === DEAD_TONE) pen.setLineDash([3, 6]);
  pen.stroke();
  pen.setLineDash([]);
  drawBoard(pen, graph.packed, theme, graph.board(state).things, size);
  pen.restore();
}

/**
 * A line that stands out from whatever lies under it.
 * @param {CanvasRenderingContext2D} pen
 * @param {number[][]} points
 * @param {Theme} theme
 * @param {number[]} color
 * @param {number} width
 */
export function drawTrail(pen, points, theme, color, width) {
  pen.beginPath();
  points.forEach(([x, y]) => pen.lineTo(x, y));
  strokeWithHalo(pen, theme, color, width);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Theme} theme
 * @param {number[]} color
 * @param {number} width
 */
export function strokeWithHalo(pen, theme, color, width) {
  pen.strokeStyle = css(theme.paper, 0.7);
  pen.lineWidth = width + 2.5;
  pen.stroke();
  pen.strokeStyle = css(color);
  pen.lineWidth = width;
  pen.stroke();
}
