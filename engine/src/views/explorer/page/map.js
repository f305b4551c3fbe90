// The canvas that shows the graph: its camera, the pointer, and the marks that follow the walk.

import { NONE } from "./data.js";
import { BOARD_ROOM, drawScene, drawTrail, strokeWithHalo } from "./scene.js";
import { Slices } from "./slices.js";
import { css, readTheme, tonesOf } from "./theme.js";
import { unitOf } from "./words.js";
/** @import { Layout } from "./layers.js" */
/** @import { Walk } from "./walk.js" */

/** @typedef {{scale: number, left: number, top: number}} Camera Where the layout's origin is. */

/** What a fitted drawing leaves free, in pixels. */
const MARGIN = 44;

/** @param {HTMLCanvasElement} canvas */
export function penOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

export class GraphMap {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Walk} walk
   * @param {Layout} layout
   * @param {(state: number) => void} onPick
   */
  constructor(canvas, walk, layout, onPick) {
    this.canvas = canvas;
    this.walk = walk;
    this.layout = layout;
    this.theme = readTheme();
    this.tones = tonesOf(walk.graph);
    /** @type {Camera} */
    this.camera = { scale: 1, left: 0, top: 0 };
    /** The camera's scale with everything in sight, and whether it has moved since. */
    this.fitted = { scale: 1, moved: false };
    /**
     * The last finished drawing. It is stretched to the camera until the next one is ready.
     * @type {{image: HTMLCanvasElement, camera: Camera, ratio: number} | undefined}
     */
    this.drawing = undefined;
    this.slices = new Slices();
    this.hovered = NONE;
    this.frame = 0;
    this.listen(onPick);
    new ResizeObserver(() => (this.fitted.moved ? this.redraw() : this.fit())).observe(canvas);
  }

  /** @param {Layout} layout */
  show(layout) {
    const refined = !layout.gap && !this.layout.gap;
    this.layout = layout;
    if (refined) return this.fitted.moved ? this.redraw() : this.fit();
    this.drawing = undefined;
    this.fit();
  }

  fit() {
    const { clientWidth, clientHeight } = this.canvas;
    const [[left, right], [top, bottom]] = [this.layout.x, this.layout.y].map((values) => {
      let [least, most] = [Infinity, -Infinity];
      for (const value of values) {
        least = Math.min(least, value);
        most = Math.max(most, value);
      }
      return [least - this.layout.spacing / 2, most + this.layout.spacing / 2];
    });
    const scale = Math.min(
      Math.max(1, clientWidth - 2 * MARGIN) / (right - left),
      Math.max(1, clientHeight - 2 * MARGIN) / (bottom - top),
      150 / this.layout.spacing,
    );
    this.camera = {
      scale,
      left: (clientWidth - (left + right) * scale) / 2,
      top: (clientHeight - (top + bottom) * scale) / 2,
    };
    this.fitted = { scale, moved: false };
    this.redraw();
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down, scale = this.camera.scale) {
    this.camera = { scale, left: this.camera.left + right, top: this.camera.top + down };
    this.fitted.moved = true;
    this.redraw();
  }

  /**
   * Zooms about a point, which stays where it is: by default, the selected state.
   * @param {number} factor
   */
  zoom(factor, [x, y] = this.placeOf(this.walk.state)) {
    const { scale, left, top } = this.camera;
    const next = Math.max(
      this.fitted.scale / 2,
      Math.min(scale * factor, 400 / this.layout.spacing),
    );
    this.pan((left - x) * (next / scale - 1), (top - y) * (next / scale - 1), next);
  }

  /** @param {number} state */
  placeOf(state) {
    const { scale, left, top } = this.camera;
    return [left + this.layout.x[state] * scale, top + this.layout.y[state] * scale];
  }

  get room() {
    return this.camera.scale * this.layout.spacing;
  }

  get radius() {
    return Math.max(0.95, Math.min(0.34 * this.room, 9));
  }

  /** How far from a state's centre its mark reaches. */
  get reach() {
    return this.room >= BOARD_ROOM ? 0.36 * this.room + 9 : this.radius + 6;
  }

  /** Repaints the walk, and brings its end into sight. */
  follow() {
    const [x, y] = this.placeOf(this.walk.state);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (x < 20 || y < 20 || x > width - 20 || y > height - 20)
      this.pan(width / 2 - x, height / 2 - y);
    this.repaint();
  }

  /** @param {number} state */
  hover(state) {
    this.hovered = state;
    this.repaint();
  }

  /** @param {number[]} point */
  stateAt([x, y]) {
    const { scale, left, top } = this.camera;
    let found = NONE;
    let least = Math.max(14, this.reach) ** 2;
    for (let state = 0; state < this.walk.graph.size; state++) {
      const dx = left + this.layout.x[state] * scale - x;
      const dy = top + this.layout.y[state] * scale - y;
      if (dx * dx + dy * dy < least) [found, least] = [state, dx * dx + dy * dy];
    }
    return found;
  }

  /** @param {(state: number) => void} onPick */
  listen(onPick) {
    const { canvas } = this;
    /** @type {Map<number, number[]>} */
    const pointers = new Map();
    const pointOf = (/** @type {MouseEvent} */ event) => [event.offsetX, event.offsetY];
    let travelled = 0;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      travelled = pointers.size ? Infinity : 0;
      pointers.set(event.pointerId, pointOf(event));
    });
    canvas.addEventListener("pointermove", (event) => {
      const [before, now] = [pointers.get(event.pointerId), pointOf(event)];
      if (!before) return this.hover(this.stateAt(now));
      const other = [...pointers.values()].find((point) => point !== before);
      const apart = (/** @type {number[]} */ [x, y], [u, v] = before) => Math.hypot(x - u, y - v);
      pointers.set(event.pointerId, now);
      travelled += apart(now);
      if (other) this.zoom(apart(other, now) / (apart(other) || 1), other);
      else if (travelled > 4) this.pan(now[0] - before[0], now[1] - before[1]);
    });
    canvas.addEventListener("pointerup", (event) => {
      const clicked = pointers.delete(event.pointerId) && travelled <= 4;
      const state = clicked ? this.stateAt(pointOf(event)) : NONE;
      if (state !== NONE) onPick(state);
    });
    canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
    canvas.addEventListener("pointerleave", () => this.hover(NONE));
    const onWheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const speed = event.deltaMode ? 0.06 : event.ctrlKey ? 0.01 : 0.002;
      this.zoom(Math.exp(-event.deltaY * speed), pointOf(event));
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });
  }

  redraw() {
    this.canvas.setAttribute("aria-busy", "true");
    this.slices.start(this.draw());
    this.repaint();
  }

  *draw() {
    const { camera, layout, theme, tones, room, radius } = this;
    const [image, ratio] = [document.createElement("canvas"), Math.min(devicePixelRatio, 2)];
    image.width = Math.max(1, Math.round(this.canvas.clientWidth * ratio));
    image.height = Math.max(1, Math.round(this.canvas.clientHeight * ratio));
    const x = layout.x.map((value) => camera.left + value * camera.scale);
    const y = layout.y.map((value) => camera.top + value * camera.scale);
    const scene = { graph: this.walk.graph, theme, tones, x, y, room, radius, ratio };
    yield* drawScene(penOf(image), scene);
    this.drawing = { image, camera, ratio };
    this.paint();
    this.canvas.setAttribute("aria-busy", "false");
  }

  repaint() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.paint());
  }

  paint() {
    const { canvas, camera, drawing } = this;
    const [pen, ratio] = [penOf(canvas), Math.min(devicePixelRatio, 2)];
    canvas.width = Math.round(canvas.clientWidth * ratio);
    canvas.height = Math.round(canvas.clientHeight * ratio);
    if (!drawing) return;
    pen.scale(ratio, ratio);
    const grown = camera.scale / drawing.camera.scale;
    pen.drawImage(
      drawing.image,
      camera.left - drawing.camera.left * grown,
      camera.top - drawing.camera.top * grown,
      (drawing.image.width / drawing.ratio) * grown,
      (drawing.image.height / drawing.ratio) * grown,
    );
    pen.lineJoin = pen.lineCap = "round";
    pen.font = "12px system-ui, sans-serif";
    pen.textAlign = "center";
    if (this.layout.gap) this.paintAxis(pen, this.layout.gap * camera.scale);
    this.paintWalk(pen);
  }

  /** @param {CanvasRenderingContext2D} pen */
  paintWalk(pen) {
    const { theme, walk, reach } = this;
    const boards = this.room >= BOARD_ROOM;
    const points = walk.steps.map((step) => this.placeOf(step.state));
    /** @type {(point: number[], color: number[], width: number) => void} */
    const ring = ([x, y], color, width) => {
      const { rows, cols } = walk.graph.packed;
      const half = (/** @type {number} */ side) =>
        boards ? ((reach - 9) * side) / Math.max(rows, cols) + 9 : reach;
      pen.beginPath();
      pen.roundRect(
        x - half(cols),
        y - half(rows),
        2 * half(cols),
        2 * half(rows),
        boards ? 10 : reach,
      );
      strokeWithHalo(pen, theme, color, width);
    };
    if (boards) points.slice(-200).forEach((point) => ring(point, theme.walk, 1));
    else drawTrail(pen, points, theme, theme.walk, 3);
    if (this.hovered !== NONE) ring(this.placeOf(this.hovered), theme.ink, 1.5);
    ring(points[points.length - 1], theme.walk, 3);
    const [x, y] = points[0];
    pen.strokeStyle = css(theme.paper);
    pen.lineWidth = 4;
    pen.strokeText("start", x, y - reach - 7);
    pen.fillStyle = css(theme.ink);
    pen.fillText("start", x, y - reach - 7);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} gap The distance between layers, in pixels.
   */
  paintAxis(pen, gap) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const decade = 10 ** Math.max(0, Math.floor(Math.log10(50 / gap)));
    const every = decade * ([1, 2, 5].find((it) => it * decade * gap >= 50) ?? 10);
    pen.fillStyle = css(this.theme.paper, 0.85);
    pen.fillRect(0, height - 40, width, 40);
    pen.fillStyle = css(this.theme.muted);
    pen.fillText(`${unitOf(this.walk.graph)}s from the start`, width / 2, height - 8);
    const first = Math.max(0, Math.ceil(-this.camera.left / gap / every) * every);
    const last = Math.min(this.walk.graph.deepest, (width - this.camera.left) / gap);
    for (let depth = first; depth <= last; depth += every) {
      pen.fillText(String(depth), this.camera.left + depth * gap, height - 25);
    }
  }
}
