// Strokes on the level editor's board, by pointer or by keys.

import { ARROWS, isGameKey } from "../play/controls.js";
/** @import { Board } from "../board.js" */
/** @import { Brush, Easel, Stroke } from "../requests.js" */

/**
 * @typedef {object} Studio
 * @property {() => Easel | null} easel
 * @property {() => Brush | "walls" | undefined} brush
 * @property {(stroke: Stroke) => void} paint
 */

/** A stroke in the making. Its cells are those of the picture, which has the padding. */
class Trail {
  /** @type {number[]} */
  cells = [];
  /** @type {number[][]} */
  sides = [];

  /**
   * @param {Easel} easel
   * @param {Brush | "walls"} brush
   * @param {boolean} erases
   */
  constructor(easel, brush, erases) {
    this.easel = easel;
    this.brush = brush;
    this.erases = erases;
  }

  /**
   * Goes on to a cell by single steps, so that a quick hand leaves no gaps in a piece.
   * @param {number} to
   */
  reach(to) {
    const { cols } = this.easel.picture;
    if (!this.cells.length) this.cells.push(to);
    for (let at = this.cells[this.cells.length - 1]; at !== to; this.cells.push(at)) {
      const [down, right] = [
        Math.floor(to / cols) - Math.floor(at / cols),
        (to % cols) - (at % cols),
      ];
      at += Math.abs(down) > Math.abs(right) ? Math.sign(down) * cols : Math.sign(right);
    }
  }

  /** @returns {Stroke} */
  get stroke() {
    const { brush, erases, sides } = this;
    const { picture, area } = this.easel;
    if (brush === "walls") {
      const [[cell, side]] = sides;
      return { kind: "walls", sides, on: !erases && !((picture.walls[cell] >> side) & 1) };
    }
    const cells = this.cells.flatMap((cell) => {
      const [row, col] = [
        Math.floor(cell / picture.cols) - area.top,
        (cell % picture.cols) - area.left,
      ];
      return row >= 0 && row < area.rows && col >= 0 && col < area.cols
        ? [row * area.cols + col]
        : [];
    });
    return erases
      ? { kind: "erase", cells }
      : { kind: "brush", entry: brush.entry, it: brush.it, cells };
  }
}

export class Hand {
  /** @type {Trail | null} */
  #trail = null;
  #cursor = 0;

  /**
   * @param {Board} board
   * @param {Studio} studio
   */
  constructor(board, studio) {
    this.board = board;
    this.studio = studio;
    const { canvas } = board;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      if (!event.isPrimary || !this.#begin(event.button === 2)) return;
      canvas.setPointerCapture(event.pointerId);
      this.#follow(event);
    };
    canvas.onpointermove = (event) => event.buttons && event.isPrimary && this.#follow(event);
    canvas.onpointerup = () => this.#finish();
    canvas.onpointercancel = () => this.#drop();
  }

  /** @param {boolean} erases */
  #begin(erases) {
    const [easel, brush] = [this.studio.easel(), this.studio.brush()];
    return (this.#trail = easel && brush ? new Trail(easel, brush, erases) : null);
  }

  /** @param {PointerEvent} event */
  #follow(event) {
    const trail = this.#trail;
    if (!trail) return;
    const cell = (this.#cursor = this.board.cellOf(event));
    const { cols } = trail.easel.picture;
    const [row, col] = this.board.placeOf(event);
    const [down, right] = [row - Math.floor(cell / cols), col - (cell % cols)];
    const gaps = [down, 1 - down, right, 1 - right];
    const side = gaps.indexOf(Math.min(...gaps));
    // Near a corner, a line of walls would catch those that cross it.
    const isClear = gaps[side] < 0.25 && Math.abs((side < 2 ? right : down) - 0.5) < 0.25;
    if (trail.brush !== "walls") trail.reach(cell);
    else if (isClear || !trail.sides.length) trail.sides.push([cell, side]);
    this.board.mark({ chosen: trail.cells, sides: trail.sides, cursor: null });
  }

  #finish() {
    const trail = this.#trail;
    this.#drop();
    if (trail) this.studio.paint(trail.stroke);
  }

  #drop() {
    this.#trail = null;
    this.board.mark({ chosen: [], sides: [] });
  }

  /**
   * The arrows move the cursor, Space paints and Delete erases. With Shift, the arrows gather a
   * stroke or, for walls, put one on that side. Tells whether the key was one of those.
   * @param {KeyboardEvent} event
   */
  onKey(event) {
    const picture = this.studio.easel()?.picture;
    if (!picture || !isGameKey(event)) return false;
    const { rows, cols } = picture;
    const side = ARROWS.findIndex((arrow) => event.key.toLowerCase() === `arrow${arrow}`);
    const erases = ["Delete", "Backspace"].includes(event.key);
    const from = Math.min(this.#cursor, rows * cols - 1);
    if (side >= 0 && event.shiftKey && this.studio.brush() === "walls") {
      this.#begin(false)?.sides.push([from, side]);
      this.#finish();
    } else if (side >= 0) {
      const isEdge = [
        from < cols,
        from >= (rows - 1) * cols,
        from % cols === 0,
        from % cols === cols - 1,
      ][side];
      this.#cursor = from + (isEdge ? 0 : [-cols, cols, -1, 1][side]);
      if (!event.shiftKey) this.#drop();
      else [from, this.#cursor].forEach((cell) => (this.#trail ?? this.#begin(false))?.reach(cell));
    } else if (event.key === "Escape") this.#drop();
    else if ((erases || [" ", "Enter"].includes(event.key)) && this.studio.brush() !== "walls") {
      const trail = this.#trail ?? this.#begin(erases);
      trail?.reach(from);
      if (trail) trail.erases = erases;
      this.#finish();
    } else return false;
    this.board.mark({ cursor: this.#cursor, chosen: this.#trail?.cells });
    this.board.canvas.focus({ preventScroll: true });
    return true;
  }
}
