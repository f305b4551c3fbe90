// A board on a canvas: it fits its frame, animates moves, and knows where it is pointed at.

import { drawBoard, layOut, writeFields } from "../../src/views/explorer/page/board.js";
import { css, readTheme } from "../../src/views/explorer/page/theme.js";
import { make } from "./dom.js";
import { drawShots } from "./shots.js";
/** @import { Beat, Picture, Shots, Values } from "./requests.js" */

/**
 * @typedef {object} Marks What is drawn over a board. Numbers are cells.
 * @property {number[]} [offered]
 * @property {number[]} [chosen]
 * @property {number[]} [flawed]
 * @property {number[]} [broken]
 * @property {number[][]} [sides] Each is a cell and one of its sides.
 * @property {number | null} [cursor]
 * @property {Values["cells"]} [values]
 */

/** @typedef {{picture: Picture, pieces: (Picture["pieces"][0])[], shots?: Shots}} Frame */
/** @typedef {CanvasRenderingContext2D} Pen */

const LARGEST_CELL = 76;
/** A red that shows on light and on dark. */
const BROKEN = "#e5322d";
const BEAT_MS = 95;
const LONGEST_MS = 650;
/** For so many beats, the shots of a move are shown before anything moves. */
const SHOT_BEATS = 5;
/** A larger board is slow to draw, so its moves are not animated. */
const MOST_ANIMATED = 3000;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Sizes `canvas` for a picture within a box. Returns a pen in which a cell has the side `size`.
 * @param {HTMLCanvasElement} canvas
 * @param {Picture} picture
 * @param {number} width
 * @param {number} height
 */
function fit(canvas, { rows, cols }, width, height) {
  // The walls of the outer cells stand out a little.
  const room = Math.min(width / (cols + 0.14), height / (rows + 0.14), LARGEST_CELL);
  const size = room >= 4 ? Math.floor(room) : room;
  const margin = Math.ceil(0.06 * size);
  const [across, down] = [cols, rows].map((cells) => cells * size + 2 * margin);
  canvas.width = Math.ceil(across * devicePixelRatio);
  canvas.height = Math.ceil(down * devicePixelRatio);
  Object.assign(canvas.style, { width: `${across}px`, height: `${down}px` });
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.translate(margin, margin);
  return { pen, size, margin };
}

/** @type {WeakMap<Element, () => void>} */
const repaints = new WeakMap();
addEventListener("daylight", () => {
  for (const canvas of document.querySelectorAll("canvas")) repaints.get(canvas)?.();
});

/**
 * A small still picture.
 * @param {Picture} picture
 * @param {number} width
 */
export function thumbnail(picture, width, height = width) {
  const canvas = make("canvas", { ariaHidden: "true" });
  const paint = () => {
    const { pen, size } = fit(canvas, picture, width, height);
    drawBoard(pen, picture, readTheme(), picture.pieces, size);
  };
  repaints.set(canvas, paint);
  paint();
  return canvas;
}

/**
 * A frame for each beat, in which its pieces know where they come from.
 * @param {Picture} before
 * @param {Picture} after
 * @param {Beat[]} beats
 * @returns {Frame[]}
 */
function framesOf(before, after, beats) {
  if (!beats.length) {
    const cells = new Map(before.pieces.map(({ id, cell }) => [id, cell]));
    cells.delete(null);
    const pieces = after.pieces.map((piece) => ({ ...piece, from: cells.get(piece.id) }));
    const moves = pieces.some(({ from, cell }) => (from ?? cell) !== cell);
    return moves ? [{ picture: after, pieces }] : [];
  }
  if (beats.length * before.pieces.length > 100 * MOST_ANIMATED) return [];
  let { pieces } = before;
  return beats.map((beat) => {
    const motions = new Map(/** @type {[number | null, number | null][]} */ (beat));
    pieces = pieces
      .filter(({ id }) => motions.get(id) !== null)
      .map((piece) => ({ ...piece, from: piece.cell, cell: motions.get(piece.id) ?? piece.cell }));
    return { picture: before, pieces };
  });
}

/**
 * The frames of a move: its shots on the board as it was, and then its motions.
 * @param {Picture} before
 * @param {Picture} after
 * @param {{beats: Beat[], shots: Shots}} move
 * @returns {Frame[]}
 */
function animation(before, after, { beats, shots }) {
  const gone = new Set([...shots.destroyed, ...shots.escaped].map(String));
  const pieces = before.pieces.filter(({ id, cell }) => !gone.has(`${id},${cell}`));
  const still = { picture: before, pieces: before.pieces, shots };
  const stills = Array(shots.aims.length || gone.size ? SHOT_BEATS : 0).fill(still);
  return calm.matches ? stills : [...stills, ...framesOf({ ...before, pieces }, after, beats)];
}

export class Board {
  /** @type {Picture | null} */
  picture = null;
  /** @type {Marks} */
  marks = {};
  size = 1;
  #margin = 0;
  /** @type {Frame[]} */
  #frames = [];
  #began = 0;
  #request = 0;

  /**
   * @param {HTMLElement} frame
   * @param {string} [label] For a board that takes keys.
   */
  constructor(frame, label) {
    const keys = label ? { tabIndex: 0, role: "application", ariaLabel: label } : {};
    this.frame = frame;
    this.canvas = make("canvas", { hidden: true, ...keys });
    frame.append(this.canvas);
    repaints.set(this.canvas, () => this.#paint());
    new ResizeObserver(() => this.#paint()).observe(frame);
  }

  /** For how many milliseconds it animates the last move. */
  get duration() {
    return Math.min(this.#frames.length * BEAT_MS, LONGEST_MS);
  }

  /**
   * @param {Picture | null} picture
   * @param {Marks} marks
   * @param {{beats: Beat[], shots: Shots}} [move] By which it follows from the picture before.
   */
  show(picture, marks = {}, move) {
    const before = this.picture;
    const isSmall = picture && picture.pieces.length + picture.rows * picture.cols <= MOST_ANIMATED;
    this.#frames = move && before && isSmall ? animation(before, picture, move) : [];
    [this.picture, this.marks, this.#began] = [picture, marks, performance.now()];
    this.canvas.hidden = !picture;
    this.#paint();
  }

  /** @param {Marks} marks */
  mark(marks) {
    Object.assign(this.marks, marks);
    cancelAnimationFrame(this.#request);
    this.#request = requestAnimationFrame(() => this.#paint());
  }

  /**
   * Where a pointer is, in rows and columns with fractions.
   * @param {PointerEvent} event
   */
  placeOf({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [clientY - top, clientX - left].map((offset) => (offset - this.#margin) / this.size);
  }

  /**
   * The cell that is nearest to a pointer.
   * @param {PointerEvent} event
   */
  cellOf(event) {
    const [down, across] = this.placeOf(event);
    return this.picture ? layOut(this.picture).cellAt(across, down) : 0;
  }

  #paint() {
    cancelAnimationFrame(this.#request);
    const { clientWidth, clientHeight } = this.frame;
    if (!this.picture || !clientWidth || !clientHeight) return;
    const { pen, size, margin } = fit(this.canvas, this.picture, clientWidth, clientHeight);
    [this.size, this.#margin] = [size, margin];
    const beat = ((performance.now() - this.#began) / this.duration) * this.#frames.length;
    const frame = this.#frames[Math.floor(beat)];
    const { picture, pieces } = frame ?? { picture: this.picture, pieces: this.picture.pieces };
    drawBoard(pen, picture, readTheme(), pieces, size, { progress: frame ? beat % 1 : 1 });
    if (frame?.shots) drawShots(pen, picture, size, frame.shots);
    if (frame) this.#request = requestAnimationFrame(() => this.#paint());
    else drawMarks(pen, picture, size, this.marks);
  }
}

/**
 * @param {Pen} pen
 * @param {Picture} picture
 * @param {number} size
 * @param {Marks} marks
 */
function drawMarks(pen, picture, size, marks) {
  const { offered, chosen, flawed, broken, sides, cursor, values } = marks;
  const { scale, centre } = layOut(picture);
  const { walk, ink, paper } = readTheme();
  /** @type {(cell: number, draw: () => void) => void} In a cell of side 100 about the origin. */
  const at = (cell, draw) => {
    pen.save();
    const [x, y] = centre(cell);
    pen.translate(x * size, y * size);
    pen.scale((size * scale) / 100, (size * scale) / 100);
    pen.beginPath();
    draw();
    pen.restore();
  };
  /** @type {(color: string, width: number, fill?: string) => () => void} */
  const box = (color, width, fill) => () => {
    Object.assign(pen, { strokeStyle: color, lineWidth: width, fillStyle: fill ?? "transparent" });
    pen.roundRect(-45, -45, 90, 90, 10);
    pen.fill();
    pen.stroke();
  };
  const isRoomy = size >= 12;
  values?.forEach((value, cell) => {
    if (value === true) at(cell, box(css(walk), 4, css(walk, 0.3)));
    if (typeof value === "boolean" || !isRoomy) return;
    at(cell, () => {
      box("transparent", 1, css(paper, 0.6))();
      pen.fillStyle = css(ink);
      writeFields(pen, "Piece", [value]);
    });
  });
  offered?.forEach((cell) => at(cell, box(css(walk, 0.45), isRoomy ? 3 : 12)));
  chosen?.forEach((cell) => at(cell, box(css(walk), 5, css(walk, 0.25))));
  broken?.forEach((cell) => at(cell, box(BROKEN, 9, `${BROKEN}33`)));
  flawed?.forEach((cell) =>
    at(cell, () => {
      pen.setLineDash([16, 10]);
      box(css(walk), 8)();
    }),
  );
  for (const [cell, side] of sides ?? []) {
    at(cell, () => {
      pen.rotate([0, 2, 3, 1][side] * (Math.PI / 2));
      pen.fillStyle = css(walk);
      pen.fillRect(-56, -57, 112, 14);
    });
  }
  if (typeof cursor === "number") at(cursor, box(css(ink), 7));
}
