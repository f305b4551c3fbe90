// The view of the graph's shape: states lie about as far apart as they are in moves. Pivot MDS
// (Brandes and Pich) gives the outline, and a sparse stress model (Ortmann, Klimenta and Brandes)
// unfolds it. Each function yields often, so that the page stays responsive.

import { NONE } from "./data.js";
/** @import { Graph } from "./data.js" */
/** @import { Layout } from "./layers.js" */

/**
 * @typedef {{size: number, first: Uint32Array, others: Uint32Array}} Links
 * @typedef {{state: number, distances: Float32Array}} Pivot
 */

/** How many distances from pivots are kept: a larger graph gets fewer pivots. */
const DISTANCES = 3e6;
/** How many terms the stress model may evaluate in all. */
const STRESS_TERMS = 1e8;
const MDS_PIVOTS = 32;

/**
 * Yields a better layout now and then.
 * @param {Graph} graph
 * @returns {Generator<Layout | void>}
 */
export function* layOutShape(graph) {
  const links = yield* linksOf(graph);
  const count = Math.min(links.size, 300, Math.max(20, Math.floor(DISTANCES / links.size)));
  const pivots = yield* choosePivots(links, count);
  const [x, y] = yield* project(pivots.slice(0, MDS_PIVOTS), links.size);
  const rounds = Math.min(60, Math.ceil(STRESS_TERMS / (count + 20) / links.size));
  const shown = () => {
    const spacing = Math.min(0.65, 1.2 * Math.sqrt((spread(x) * spread(y)) / links.size) + 0.01);
    return { x: x.slice(0, graph.size), y: y.slice(0, graph.size), spacing };
  };
  for (let round = 0; round < rounds; round++) {
    yield* relax(links, pivots, x, y);
    if (round === 1 || round === 8) yield shown();
  }
  yield shown();
}

/** @param {Float64Array} values */
function spread(values) {
  const mean = values.reduce((sum, it) => sum + it) / values.length;
  return 2 * Math.sqrt(values.reduce((sum, it) => sum + (it - mean) ** 2, 0) / values.length);
}

/**
 * Each state's neighbours, either way. Several starts hang from one more node, which is not drawn.
 * @param {Graph} graph
 * @returns {Generator<void, Links>}
 */
function* linksOf(graph) {
  const several = graph.depth.indexOf(0) !== graph.depth.lastIndexOf(0);
  const size = graph.size + Number(several);
  /** @param {(from: number, to: number) => void} visit */
  const eachLink = (visit) => {
    for (let from = 0; from < graph.size; from++) {
      if (several && !graph.depth[from]) visit(from, graph.size);
      for (let edge = graph.first[from]; edge < graph.first[from + 1]; edge++) {
        if (graph.isDrawn(from, edge)) visit(from, graph.targets[edge]);
      }
    }
  };
  const first = new Uint32Array(size + 1);
  eachLink((from, to) => void (first[from]++, first[to]++));
  for (let node = 0; node < size; node++) first[node + 1] += first[node];
  yield;
  const others = new Uint32Array(first[size]);
  eachLink((from, to) => void ((others[--first[from]] = to), (others[--first[to]] = from)));
  return { size, first, others };
}

/**
 * @param {Links} links
 * @param {number} source
 * @param {Uint32Array} queue
 */
function distancesFrom({ size, first, others }, source, queue) {
  const distances = new Float32Array(size).fill(NONE);
  distances[source] = 0;
  queue[0] = source;
  for (let head = 0, tail = 1; head < tail; head++) {
    const from = queue[head];
    for (let link = first[from]; link < first[from + 1]; link++) {
      if (distances[others[link]] !== NONE) continue;
      distances[others[link]] = distances[from] + 1;
      queue[tail++] = others[link];
    }
  }
  return distances;
}

/**
 * Each pivot is the state farthest from those before it.
 * @param {Links} links
 * @param {number} count
 * @returns {Generator<void, Pivot[]>}
 */
function* choosePivots(links, count) {
  const [pivots, queue] = [/** @type {Pivot[]} */ ([]), new Uint32Array(links.size)];
  const nearest = new Float32Array(links.size).fill(Infinity);
  for (let state = 0; pivots.length < count;) {
    const distances = distancesFrom(links, state, queue);
    pivots.push({ state, distances });
    state = farthestAfter(distances, nearest);
    yield;
  }
  return pivots;
}

/**
 * @param {Float32Array} distances From a new pivot.
 * @param {Float32Array} nearest From the nearest pivot, which is updated.
 */
function farthestAfter(distances, nearest) {
  let farthest = 0;
  for (let node = 0; node < nearest.length; node++) {
    nearest[node] = Math.min(nearest[node], distances[node]);
    if (nearest[node] > nearest[farthest]) farthest = node;
  }
  return farthest;
}

/**
 * @param {Float32Array | Float64Array} a
 * @param {Float32Array | Float64Array} b
 */
function dot(a, b) {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
}

/**
 * Pivot MDS: the two main axes of the doubly centred squared distances.
 * @param {Pivot[]} pivots
 * @param {number} size
 * @returns {Generator<void, Float64Array[]>}
 */
function* project(pivots, size) {
  const [columns, means] = [/** @type {Float32Array[]} */ ([]), new Float32Array(size)];
  for (const { distances } of pivots) {
    const [column, mean] = [new Float32Array(size), dot(distances, distances) / size];
    for (let node = 0; node < size; node++) {
      column[node] = distances[node] * distances[node] - mean;
      means[node] += column[node] / pivots.length;
    }
    columns.push(column);
    yield;
  }
  for (const column of columns) {
    for (let node = 0; node < size; node++) column[node] -= means[node];
    yield;
  }
  /** @type {Float64Array[]} */
  const products = [];
  for (const column of columns) {
    products.push(Float64Array.from(columns, (other) => dot(column, other)));
    yield;
  }
  const across = mainAxis(products, new Float64Array(pivots.length));
  const places = [];
  for (const axis of [across, mainAxis(products, across)]) {
    const place = new Float64Array(size);
    for (const [index, column] of columns.entries()) {
      for (let node = 0; node < size; node++) place[node] += column[node] * axis[index];
      yield;
    }
    // The product gives an axis the square of its length. The jitter parts states that coincide.
    const scale = 1 / Math.sqrt(spread(place) * Math.sqrt(pivots.length) || 1);
    const phase = places.length + 1;
    for (let node = 0; node < size; node++) {
      place[node] = place[node] * scale + 0.3 * Math.sin(node * node * phase + phase);
    }
    places.push(place);
  }
  return places;
}

/**
 * By power iteration, the main eigenvector of `matrix` at right angles to `taken`.
 * @param {Float64Array[]} matrix
 * @param {Float64Array} taken
 */
function mainAxis(matrix, taken) {
  let axis = taken.map((it, at) => Math.sin(at + 1 + 9 * it));
  for (let round = 0; round < 100; round++) {
    const grown = axis.map((_, at) => dot(matrix[at], axis));
    const overlap = dot(grown, taken);
    const square = grown.map((it, at) => it - overlap * taken[at]);
    const length = Math.sqrt(dot(square, square)) || 1;
    axis = square.map((it) => it / length);
  }
  return axis;
}

/**
 * One round of stress majorisation.
 * @param {Links} links
 * @param {Pivot[]} pivots
 * @param {Float64Array} x
 * @param {Float64Array} y
 */
function* relax(links, pivots, x, y) {
  const BATCH = 1024;
  for (let node = 0; node < links.size; node += BATCH) {
    settle(links, pivots, x, y, node, Math.min(links.size, node + BATCH));
    yield;
  }
}

/**
 * Moves each of some nodes to where its neighbours, theirs and the pivots would have it.
 * @param {Links} links
 * @param {Pivot[]} pivots
 * @param {Float64Array} x
 * @param {Float64Array} y
 * @param {number} start
 * @param {number} end
 */
function settle({ size, first, others }, pivots, x, y, start, end) {
  // A pivot stands for the states around it, but for few of them when it is close.
  const share = size / pivots.length;
  const sums = new Float64Array(3);
  /** @type {(node: number, other: number, distance: number, weight: number) => void} */
  const heed = (node, other, distance, weight) => {
    const dx = x[node] - x[other];
    const dy = y[node] - y[other];
    const stretch = distance / (Math.sqrt(dx * dx + dy * dy) + 1e-9);
    sums[0] += weight * (x[other] + dx * stretch);
    sums[1] += weight * (y[other] + dy * stretch);
    sums[2] += weight;
  };
  for (let node = start; node < end; node++) {
    sums[0] = sums[1] = sums[2] = 0;
    for (let link = first[node]; link < first[node + 1]; link++) {
      const other = others[link];
      heed(node, other, 1, 1);
      const degree = first[other + 1] - first[other];
      for (let nth = 0; nth < Math.min(degree, 4); nth++) {
        const second = others[first[other] + ((node + nth) % degree)];
        if (second !== node && pivots.length < size) heed(node, second, 2, 0.25);
      }
    }
    for (let index = 0; index < pivots.length; index++) {
      const { state, distances } = pivots[index];
      const far = distances[node];
      if (far > 1) heed(node, state, far, Math.min(share, far) / (far * far));
    }
    if (!sums[2]) continue;
    x[node] = sums[0] / sums[2];
    y[node] = sums[1] / sums[2];
  }
}
