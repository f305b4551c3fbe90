// The shots of a move: a beam for each, a star on what is destroyed, and an alarm on what gets through.

import { layOut } from "../../src/views/explorer/page/board.js";
/** @import { Picture, Shots } from "./requests.js" */

const SHOT = "#ff9d00";
const ALARM = "#e5322d";
const STAR_POINTS = 8;

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Picture} picture
 * @param {number} size The side of a cell.
 * @param {Shots} shots
 */
export function drawShots(pen, picture, size, { aims, destroyed, escaped }) {
  const { centre } = layOut(picture);
  const place = (/** @type {number} */ cell) => centre(cell).map((it) => it * size);
  Object.assign(pen, { strokeStyle: SHOT, fillStyle: SHOT, lineWidth: Math.max(size / 14, 1) });
  for (const [[x, y], [toX, toY]] of aims.map((cells) => cells.map(place))) {
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(toX, toY);
    pen.moveTo(toX + 0.44 * size, toY);
    pen.arc(toX, toY, 0.44 * size, 0, 2 * Math.PI);
    pen.stroke();
  }
  for (const [x, y] of destroyed.map(([, cell]) => place(cell))) {
    pen.beginPath();
    for (let corner = 0; corner < 2 * STAR_POINTS; corner++) {
      const [angle, reach] = [(corner * Math.PI) / STAR_POINTS, corner % 2 ? 0.22 : 0.48];
      pen.lineTo(x + Math.cos(angle) * reach * size, y + Math.sin(angle) * reach * size);
    }
    pen.fill();
  }
  Object.assign(pen, { font: `700 ${0.7 * size}px system-ui, sans-serif`, textAlign: "center" });
  for (const [x, y] of escaped.map(([, cell]) => place(cell))) {
    pen.beginPath();
    pen.roundRect(x - 0.46 * size, y - 0.46 * size, 0.92 * size, 0.92 * size, 0.1 * size);
    pen.fillStyle = ALARM;
    pen.fill();
    pen.fillStyle = "#fff";
    pen.fillText("!", x, y + 0.25 * size);
  }
}
