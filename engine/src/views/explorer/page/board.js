// One state, in the colours and shapes of its kinds. It looks like a frame of a recording.

import { css, mix } from "./theme.js";
/** @import { Field, Look, Packed } from "./data.js" */
/** @import { Theme } from "./theme.js" */
/** @import { Piece } from "./walk.js" */
/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {"rows" | "cols" | "hex" | "walls" | "kinds" | "looks" | "scenery" | "letters"} Shared */
/** @typedef {Pick<Packed, Shared>} Backdrop What all states of a board have in common. */

const DARK_INK = [22, 26, 33];
const LIGHT_INK = [245, 247, 250];
/** From this side of a cell on, in pixels, there is room for grid lines and writing. */
const ROOMY = 12;
/** Shapes are drawn in a cell of this side about the origin. Browsers set tiny fonts badly. */
const SIDE = 100;
const HEXAGON = [0, 1, 2, 3, 4, 5].map((corner) => [
  [0, 47.5, 47.5][corner % 3] * (corner < 3 ? 1 : -1),
  [-63, -32, 32][corner % 3] * (corner < 3 ? 1 : -1),
]);
/** @type {[number, number, number, number][]} A cell's walls: up, down, left and right. */
const WALLS = [
  [-56, -56, 112, 12],
  [-56, 44, 112, 12],
  [-56, -56, 12, 112],
  [44, -56, 12, 112],
];

/**
 * How a board lies in a box of its rows by its columns: the side of a cell, and each cell's centre
 * as across and down. Hexes are shrunk to fit, as their rows and their tips stand out.
 * @param {Pick<Backdrop, "rows" | "cols" | "hex">} backdrop
 */
export function layOut({ rows, cols, hex }) {
  const [wider, taller] = hex ? [0.5, 1 / 3] : [0, 0];
  const scale = Math.min(cols / (cols + wider), rows / (rows + taller));
  /** @param {number} cell */
  const centre = (cell) => {
    const row = Math.floor(cell / cols);
    const across = (cell % cols) + 0.5 + (row % 2) * wider - (cols + wider) / 2;
    return [cols / 2 + across * scale, rows / 2 + (row + 0.5 - rows / 2) * scale];
  };
  /** @type {(x: number, y: number) => number} The cell that is nearest to a point. */
  const cellAt = (x, y) => {
    /** @type {(place: number, count: number) => number} */
    const within = (place, count) => Math.min(Math.max(Math.floor(place), 0), count - 1);
    const row = within((y - rows / 2) / scale + rows / 2, rows);
    const across = (x - cols / 2) / scale + (cols + wider) / 2 - (row % 2) * wider;
    return row * cols + within(across, cols);
  };
  return { scale, centre, cellAt };
}

/**
 * Draws a board with its top left corner at the origin.
 * @param {Pen} pen
 * @param {Backdrop} backdrop
 * @param {Theme} theme
 * @param {Piece[]} pieces
 * @param {number} size The side of a cell.
 * @param {{progress?: number, held?: Piece}} options How far the last move has got, and the
 *   piece that the arrow keys move.
 */
export function drawBoard(pen, backdrop, theme, pieces, size, { progress = 1, held } = {}) {
  const { rows, cols, hex, kinds, looks, scenery, letters } = backdrop;
  const kindOf = (/** @type {Piece} */ piece) => kinds[looks[piece.look].kind];
  const roomy = size >= ROOMY;
  const { scale, centre } = layOut(backdrop);
  const tile = (/** @type {string} */ shape) => (hex && shape === "Tile" ? "Hexagon" : shape);
  /** @type {(place: number[], draw: () => void) => void} */
  const at = ([x, y], draw) => {
    pen.save();
    pen.translate(x * size, y * size);
    pen.scale((size * scale) / SIDE, (size * scale) / SIDE);
    pen.beginPath();
    draw();
    pen.restore();
  };
  pen.fillStyle = css(theme.floor);
  if (!roomy) pen.fillRect(0, 0, cols * size, rows * size);
  for (let cell = 0; roomy && cell < rows * cols; cell++) {
    at(centre(cell), () => fillShape(pen, tile("Tile"), roomy));
  }
  /** @type {Piece[]} */
  const all = [];
  // A piece for a side says that the wall there is not as the board drew it.
  const walls = [...backdrop.walls];
  for (const piece of [...scenery, ...pieces]) {
    const [{ side }, { tint, color }] = [kindOf(piece), looks[piece.look]];
    if (tint) {
      pen.fillStyle = css(color, 0.3);
      at(centre(piece.cell), () => fillShape(pen, tile("Tile"), roomy));
    } else if (side === null) all.push(piece);
    else walls[piece.cell] = (walls[piece.cell] ?? 0) ^ (1 << side);
  }
  all.sort((a, b) => kindOf(a).layer - kindOf(b).layer);
  const entities = all.filter((piece) => !kindOf(piece).mark);
  const topmost = new Map(entities.map((piece) => [piece.cell, piece]));
  for (const piece of all) {
    const [kind, look] = [kindOf(piece), looks[piece.look]];
    const [from, to] = [centre(piece.from ?? piece.cell), centre(piece.cell)];
    const place = to.map((value, axis) => from[axis] + (value - from[axis]) * progress);
    // Rigid pieces of one kind take turns at a few shades.
    const turn = letters.findIndex((it) => it.letter === piece.letter);
    const height = Math.min(kind.height, 4);
    const shade = height + (kind.unique ? 0 : Math.max(turn, 0) % 4);
    const color = mix(look.color, LIGHT_INK, shade * 0.12);
    at(place, () => {
      pen.fillStyle = pen.strokeStyle = css(color);
      pen.translate(0, -7 * height);
      strokeBonds(pen, look.bonds);
      if (look.sprite && size >= look.sprite.length) fillSprite(pen, look.sprite, look.outline);
      else if (kind.rigid) fillBody(pen, look);
      else fillShape(pen, size < 4 ? "Tile" : tile(look.shape), roomy);
      if (!roomy && piece !== held) return;
      const pale = 0.3 * color[0] + 0.6 * color[1] + 0.1 * color[2] > 140;
      const slight = !kind.rigid && ["Ring", "Dot"].includes(look.shape);
      pen.fillStyle = pen.strokeStyle = css(slight ? theme.ink : pale ? DARK_INK : LIGHT_INK);
      const [down, right] = middleOf(look.outline);
      pen.translate(right * SIDE, down * SIDE);
      const fields = piece.letter ? [piece.letter, ...look.fields] : look.fields;
      if (roomy) writeFields(pen, kind.rigid ? "Piece" : look.shape, fields);
      if (piece === held) {
        pen.beginPath();
        pen.lineWidth = 5;
        pen.arc(0, 0, 30, 0, 2 * Math.PI);
        pen.stroke();
      }
    });
  }
  // A box on a goal must look different from one that is not.
  for (const piece of entities) {
    const { shape, sprite, color } = looks[piece.look];
    const isLarge = shape === "Tile" || sprite || kindOf(piece).rigid;
    const top = topmost.get(piece.cell) ?? piece;
    // A pile shows by its steps.
    const isInPile = kindOf(top).layer - kindOf(top).height <= kindOf(piece).layer;
    if (isLarge || isInPile) continue;
    at(centre(piece.cell), () => {
      pen.strokeStyle = css(color);
      pen.lineWidth = 7;
      pen.roundRect(-45, -45, 90, 90, 14);
      pen.stroke();
    });
  }
  pen.fillStyle = css(theme.ink);
  walls.forEach((sides, cell) =>
    at(centre(cell), () => {
      WALLS.forEach((box, side) => (sides >> side) & 1 && pen.fillRect(...box));
    }),
  );
}

/**
 * Half of each bond: the neighbour draws the other.
 * @param {Pen} pen
 * @param {number[][]} bonds
 */
function strokeBonds(pen, bonds) {
  if (!bonds.length) return;
  pen.lineWidth = 22;
  for (const [down, right] of bonds) {
    pen.moveTo(0, 0);
    pen.lineTo(right * 51, down * 51);
  }
  pen.stroke();
  pen.beginPath();
}

/**
 * @param {Pen} pen
 * @param {(number[] | null)[][]} sprite
 * @param {number[][]} outline The cells that get a copy.
 */
function fillSprite(pen, sprite, outline) {
  const pixel = SIDE / sprite.length;
  for (const [row, col] of outline) {
    sprite.flat().forEach((color, index) => {
      if (!color) return;
      const [x, y] = [index % sprite.length, Math.floor(index / sprite.length)];
      pen.fillStyle = css(color);
      // A little overlap hides the seams between pixels.
      pen.fillRect(
        (col - 0.5) * SIDE + x * pixel,
        (row - 0.5) * SIDE + y * pixel,
        pixel + 1,
        pixel + 1,
      );
    });
  }
}

/**
 * The middle of a piece, or one of its cells if it is not a rectangle.
 * @param {number[][]} outline
 */
function middleOf(outline) {
  const [rows, cols] = outline[outline.length - 1];
  const full = (rows + 1) * (cols + 1) === outline.length && outline.every(([, col]) => col >= 0);
  return full ? [rows / 2, cols / 2] : outline[outline.length >> 1];
}

/**
 * @param {Pen} pen
 * @param {string} shape
 * @param {boolean} roomy
 */
function fillShape(pen, shape, roomy) {
  if (shape === "Tile" && roomy) pen.roundRect(-47.5, -47.5, 95, 95, 8);
  else if (shape === "Tile") pen.rect(-50, -50, SIDE, SIDE);
  else if (shape === "Hexagon") HEXAGON.forEach(([x, y]) => pen.lineTo(x, y));
  else if (shape === "Square") pen.roundRect(-39, -39, 78, 78, 10);
  else if (shape === "Diamond") {
    pen.rotate(Math.PI / 4);
    pen.roundRect(-32, -32, 64, 64, 6);
    pen.rotate(-Math.PI / 4);
  } else if (shape === "Triangle") {
    pen.moveTo(0, -29);
    pen.lineTo(32, 28);
    pen.lineTo(-32, 28);
    pen.closePath();
    pen.lineWidth = 12;
    pen.lineJoin = "round";
    pen.stroke();
  } else {
    pen.arc(0, 0, shape === "Dot" ? 14 : 38, 0, 2 * Math.PI);
    if (shape === "Ring") pen.arc(0, 0, 27, 2 * Math.PI, 0, true);
  }
  pen.fill();
}

/**
 * A rigid piece as one body: each cell, and the boxes that join it to its neighbours.
 * @param {Pen} pen
 * @param {Look} look
 */
function fillBody(pen, { shape, outline }) {
  const cells = new Set(outline.map(String));
  for (const [row, col] of outline) {
    for (let corner = 0; corner < 4; corner++) {
      const [down, right] = [corner >> 1, corner & 1];
      const others = [
        `${row + down},${col}`,
        `${row},${col + right}`,
        `${row + down},${col + right}`,
      ];
      if (!others.every((cell) => cells.has(cell))) continue;
      const radius = shape === "Circle" ? 42 : 16;
      pen.roundRect(col * SIDE - 43, row * SIDE - 43, 86 + right * SIDE, 86 + down * SIDE, radius);
    }
  }
  pen.fill();
}

/**
 * Numbers as digits, directions as arrows and true flags as dots, one under another.
 * @param {Pen} pen
 * @param {string} shape A kind's, or "Piece".
 * @param {Field[]} fields
 */
export function writeFields(pen, shape, fields) {
  const room = shape === "Triangle" ? 36 : ["Diamond", "Ring"].includes(shape) ? 44 : 62;
  const height = Math.min(room / fields.length, shape === "Piece" ? 34 : 46);
  fields.forEach((field, index) => {
    const offset = ((index + 0.5 - fields.length / 2) * room) / fields.length;
    pen.save();
    pen.translate(0, offset + (shape === "Triangle" ? 10 : 0));
    pen.font = `600 ${height}px system-ui, sans-serif`;
    pen.textAlign = "center";
    if (typeof field === "string") pen.fillText(field, 0, 0.36 * height, room);
    else if (field === true) pen.fillText("•", 0, 0.36 * height);
    else if (field && (field[0] || field[1])) {
      pen.rotate(Math.atan2(field[0], field[1]));
      pen.fillText("→", 0, 0.32 * height);
    }
    pen.restore();
  });
}
