// Colours. The style sheet chooses them; canvases read them from there.

import { FLAG, NONE } from "./data.js";
/** @import { Graph } from "./data.js" */

/** @typedef {ReturnType<typeof readTheme>} Theme */

/** A state's tone is a step of the ramp, or one of the three after it. */
const RAMP_STEPS = 48;
export const DEAD_TONE = RAMP_STEPS;
export const UNKNOWN_TONE = RAMP_STEPS + 1;
export const OPEN_TONE = RAMP_STEPS + 2;

/** @param {number[]} color */
export function css(color, alpha = 1) {
  return `rgb(${color.join(" ")} / ${alpha})`;
}

/**
 * @param {number[]} from
 * @param {number[]} to
 * @param {number} share
 */
export function mix(from, to, share) {
  return from.map((value, at) => Math.round(value + (to[at] - value) * share));
}

export function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const colors = (/** @type {string} */ name) =>
    (style.getPropertyValue(`--${name}`).match(/#\w{6}/g) ?? []).map((hex) =>
      [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)),
    );
  const names = ["paper", "floor", "ink", "muted", "edge", "walk"];
  const [paper, floor, ink, muted, edge, walk] = names.map((name) => colors(name)[0]);
  const others = ["dead", "unknown", "open"].flatMap(colors);
  const stops = colors("ramp");
  const ramp = Array.from({ length: RAMP_STEPS }, (_, step) => {
    const at = (step / (RAMP_STEPS - 1)) * (stops.length - 1);
    return mix(stops[Math.floor(at)], stops[Math.ceil(at)], at % 1);
  });
  return { paper, floor, ink, muted, edge, walk, tones: [...ramp, ...others] };
}

/**
 * Each state's tone: by its value, its distance to a win or, in a graph with neither, from the start.
 * @param {Graph} graph
 */
export function tonesOf(graph) {
  const solved = graph.packed.solution.length > 0;
  const [values, most] = solved ? [graph.toWin, graph.farthest] : [graph.depth, graph.deepest];
  return graph.flags.map((flags, state) => {
    const { valued, players } = graph.packed;
    if (flags & (FLAG.dead | FLAG.lost) && !players) return DEAD_TONE;
    if (valued) return Math.round(((graph.fate(state).value?.tone ?? 0) / 100) * (RAMP_STEPS - 1));
    if (flags & FLAG.open && graph.toWin[state] === NONE) return OPEN_TONE;
    if (values[state] === NONE) return UNKNOWN_TONE;
    return Math.round((values[state] / Math.max(most, 1)) * (RAMP_STEPS - 1));
  });
}
