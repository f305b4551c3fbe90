// Which moves are good, and which one to play next.

import { FLAG, NONE } from "./data.js";
/** @import { Fate, Graph, Move } from "./data.js" */

/** @typedef {"closer" | "level" | "farther" | "unknown" | "fatal" | "plain"} Verdict */

/**
 * @param {Graph} graph
 * @param {Fate} before
 * @param {Fate} after
 * @returns {Verdict}
 */
export function judge(graph, before, after) {
  if (after.flags & (FLAG.dead | FLAG.lost)) return "fatal";
  if (!graph.packed.goal) return "plain";
  if (after.toWin === NONE) return "unknown";
  if (surcharge(before, after) > 0) return "farther";
  if (after.toWin === before.toWin) return "level";
  return after.toWin < before.toWin ? "closer" : "farther";
}

/**
 * Where a roll or an opponent has a say, a move is among the best or it is not.
 * @param {Graph} graph
 * @param {Fate} before
 * @param {Move} move
 * @returns {Verdict}
 */
export function judgeMove(graph, before, move) {
  if (!graph.packed.valued) return judge(graph, before, move.fate);
  return graph.packed.simulation ? "plain" : move.place ? "closer" : "farther";
}

/**
 * One of the outcomes of a move, by their chances.
 * @param {Move[]} outcomes
 */
export function roll(outcomes) {
  let rest = Math.random();
  return outcomes.find((it) => (rest -= Number(it.chance || 1)) < 0) ?? outcomes.at(0);
}

/**
 * How much more a win costs by way of a move than by the cheapest.
 * @param {Fate} before
 * @param {Fate} after
 */
export function surcharge(before, after) {
  return after.paid + after.toPay - before.toPay;
}

/**
 * Whether exploring more could change a verdict that compares two distances.
 * @param {Graph} graph
 * @param {Fate} before
 * @param {Fate} after
 */
export function isProvisional(graph, before, after) {
  const { goal, complete } = graph.packed;
  // A better score anywhere would make other states the wins.
  if (goal === "best") return !complete;
  return Boolean((before.flags | after.flags) & FLAG.unsure);
}

/**
 * Whether a move is on a best way to a win, or to the best score that is still in reach.
 * @param {Fate} before
 * @param {Fate} after
 */
function gains(before, after) {
  const { best, toWin } = before;
  if (best) return after.best?.score === best.score && after.best.moves < best.moves;
  return after.toWin !== NONE && after.toWin < toWin && surcharge(before, after) === 0;
}

/**
 * A simulation's turn, or else a best move: of the marked solution, where the state lies on it. The
 * move leaves the page only if all that are as good do. One that rolls is rolled.
 * @param {Graph} graph
 * @param {number} state
 * @returns {Move | undefined}
 */
export function nextMove(graph, state) {
  const { simulation, solution, valued, chance } = graph.packed;
  if (valued || chance)
    return roll(graph.moves(state).filter((it) => simulation || it.place === 1));
  const fate = graph.fate(state);
  const good = graph.moves(state).filter((move) => simulation || gains(fate, move.fate));
  const next = solution[solution.length - fate.toWin];
  const marked = good.find((move) => move.to === next);
  return marked ?? good.find((move) => move.to !== NONE) ?? good.at(0);
}
