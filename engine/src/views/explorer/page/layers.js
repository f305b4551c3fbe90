// The view in layers: one band of states for each distance from the start.

import { NONE } from "./data.js";
/** @import { Graph } from "./data.js" */

/**
 * @typedef {object} Layout
 * @property {Float64Array} x
 * @property {Float64Array} y
 * @property {number} spacing The usual distance between states that are drawn side by side.
 * @property {number} [gap] The distance between layers, in the view that has them.
 */

/** So many states fit in one column. In two, edges would pass through states that they do not join. */
const ONE_COLUMN = 32;

/**
 * @param {Graph} graph
 * @param {number} aspect The width that the drawing should have, as a multiple of its height.
 * @returns {Layout}
 */
export function layOutLayers(graph, aspect) {
  /** @type {number[][]} */
  const layers = Array.from({ length: graph.deepest + 1 }, () => []);
  graph.depth.forEach((depth, state) => layers[depth].push(state));
  const widest = layers.reduce((most, layer) => Math.max(most, layer.length), 1);
  // A crowded layer takes several columns, but no more than half the way to the next layer.
  const wanted = Math.round(Math.sqrt((aspect * widest) / layers.length / 2));
  const columns = widest <= ONE_COLUMN ? 1 : Math.max(1, wanted);
  const tallest = Math.ceil(widest / columns);
  const gap = Math.max(1.2, (aspect * tallest) / layers.length);
  const [x, y] = [new Float64Array(graph.size), new Float64Array(graph.size)];
  const [pull, pullers] = [new Float64Array(graph.size), new Uint32Array(graph.size)];
  const stretch = Math.min(2, Math.max(1, (gap * layers.length) / aspect / tallest));
  layers.forEach((layer, depth) => {
    // States lie level with those that lead to them, which keeps edges short.
    for (const state of layer) pull[state] /= pullers[state] || 1;
    layer.sort((a, b) => pull[a] - pull[b]);
    const height = Math.max(1, tallest * (layer.length / widest) ** 0.6);
    const across = Math.ceil(layer.length / height - 1e-9);
    const down = Math.ceil(layer.length / across);
    layer.forEach((state, rank) => {
      x[state] = depth * gap + (rank % across) - (across - 1) / 2;
      y[state] = ((Math.floor(rank / across) - (down - 1) / 2) * height * stretch) / down;
      for (let edge = graph.first[state]; edge < graph.first[state + 1]; edge++) {
        const to = graph.targets[edge];
        if (to === NONE) continue;
        pull[to] += y[state];
        pullers[to]++;
      }
    });
  });
  return { x, y, spacing: 1, gap };
}
