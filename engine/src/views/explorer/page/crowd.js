// Draws a crowd of states pixel by pixel. Canvas paths take seconds for so many.

import { DEAD_TONE } from "./theme.js";
/** @import { Scene } from "./scene.js" */

const BATCH = 2048;
/** The least radius of a dead state in a cut graph, so that a lone one can be seen. */
const LONE_RADIUS = 1.8;

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {number[]} visible
 */
export function* drawCrowd(pen, scene, visible) {
  const { graph, theme, tones } = scene;
  const image = pen.createImageData(pen.canvas.width, pen.canvas.height);
  const cover = new Float32Array(image.width * image.height);
  for (let state = 0; state < graph.size; state += BATCH) {
    traceEdges(cover, image, scene, state, Math.min(graph.size, state + BATCH));
    yield;
  }
  shade(image, cover, theme.paper, theme.edge);
  // Dead states are the bulk of many a whole graph, but rare in a cut one, where they go on top.
  for (const dead of graph.packed.complete ? [true, false] : [false, true]) {
    for (let index = 0; index < visible.length; index++) {
      const tone = tones[visible[index]];
      if ((tone === DEAD_TONE) === dead) stamp(image, scene, visible[index], theme.tones[tone]);
      if (index % BATCH === 0) yield;
    }
  }
  pen.putImageData(image, 0, 0);
}

/**
 * Adds to `cover` how much of each pixel lies under the edges of some states.
 * @param {Float32Array} cover
 * @param {ImageData} image
 * @param {Scene} scene
 * @param {number} start
 * @param {number} end
 */
function traceEdges(cover, { width, height }, { graph, x, y, ratio }, start, end) {
  for (let from = start; from < end; from++) {
    for (let edge = graph.first[from]; edge < graph.first[from + 1]; edge++) {
      if (!graph.isDrawn(from, edge)) continue;
      const left = x[from] * ratio - 0.5;
      const top = y[from] * ratio - 0.5;
      const dx = (x[graph.targets[edge]] - x[from]) * ratio || 1e-6;
      const dy = (y[graph.targets[edge]] - y[from]) * ratio || 1e-6;
      // The part of the line that is on the canvas, as shares of its length.
      const enter = Math.max(
        0,
        ((dx > 0 ? 0 : width - 2) - left) / dx,
        ((dy > 0 ? 0 : height - 2) - top) / dy,
      );
      const leave = Math.min(
        1,
        ((dx > 0 ? width - 2 : 0) - left) / dx,
        ((dy > 0 ? height - 2 : 0) - top) / dy,
      );
      const step = 1 / Math.max(Math.abs(dx), Math.abs(dy), 1);
      const steep = Math.abs(dy) > Math.abs(dx);
      for (let along = enter; along < leave; along += step) {
        const col = left + dx * along;
        const row = top + dy * along;
        const pixel = (row | 0) * width + (col | 0);
        const part = steep ? col - (col | 0) : row - (row | 0);
        cover[pixel] += 1 - part;
        cover[pixel + (steep ? 1 : width)] += part;
      }
    }
  }
}

/**
 * Turns cover into colour. The more lines there are, the fainter is each.
 * @param {ImageData} image
 * @param {Float32Array} cover
 * @param {number[]} paper
 * @param {number[]} ink
 */
function shade({ data }, cover, paper, ink) {
  let sum = 0;
  let covered = 1;
  for (let pixel = 0; pixel < cover.length; pixel += 7) {
    sum += cover[pixel];
    if (cover[pixel]) covered++;
  }
  const half = 1 + (1.2 * sum) / covered;
  for (let pixel = 0; pixel < cover.length; pixel++) {
    const share = cover[pixel] / (cover[pixel] + half);
    for (let at = 0; at < 3; at++) data[4 * pixel + at] = paper[at] + (ink[at] - paper[at]) * share;
    data[4 * pixel + 3] = 255;
  }
}

/**
 * One state, as a smooth disc.
 * @param {ImageData} image
 * @param {Scene} scene
 * @param {number} state
 * @param {number[]} color
 */
function stamp({ data, width, height }, scene, state, color) {
  const standsOut = scene.tones[state] === DEAD_TONE && !scene.graph.packed.complete;
  const reach = Math.max(scene.radius, standsOut ? LONE_RADIUS : 0) * scene.ratio + 0.5;
  const x = scene.x[state] * scene.ratio - 0.5;
  const y = scene.y[state] * scene.ratio - 0.5;
  for (let row = Math.max(0, Math.ceil(y - reach)); row < Math.min(height, y + reach); row++) {
    for (let col = Math.max(0, Math.ceil(x - reach)); col < Math.min(width, x + reach); col++) {
      const share = Math.min(1, reach - Math.sqrt((col - x) * (col - x) + (row - y) * (row - y)));
      const pixel = 4 * (row * width + col);
      for (let at = 0; at < 3 && share > 0; at++) {
        data[pixel + at] += (color[at] - data[pixel + at]) * share;
      }
    }
  }
}
