// What the page says of a state, a move or a setup. Nothing here may claim more than is proven.

import { isProvisional, judge, nextMove, surcharge } from "./advice.js";
import { FLAG, NONE } from "./data.js";
/** @import { Fate, Graph, Move } from "./data.js" */
/** @import { Walk } from "./walk.js" */

/** @param {Graph} graph */
export function unitOf(graph) {
  return graph.packed.simulation ? "turn" : "move";
}

/**
 * So many moves, or turns.
 * @param {Graph} graph
 * @param {number} count
 */
export function spellLength(graph, count) {
  return `${count.toLocaleString("en")} ${unitOf(graph)}${count === 1 ? "" : "s"}`;
}

/** @param {boolean | number} provisional */
export function soFar(provisional) {
  return provisional ? " so far" : "";
}

/** @param {Graph} graph */
export function goalName({ packed }) {
  return packed.goal === "best" ? `the best score${soFar(!packed.complete)}` : "a win";
}

/**
 * Whether the rules' bound forbids a solution of so many moves.
 * @param {Graph} graph
 * @param {number} moves
 */
function isLate({ packed }, moves) {
  return packed.bound !== null && moves > packed.bound;
}

/**
 * The headline of the selected state.
 * @param {Walk} walk
 */
export function outlook({ graph, state, played }) {
  const { goal, complete, costs } = graph.packed;
  const { flags, toWin, toPay, best, value } = graph.fate(state);
  const { players } = graph.packed;
  if (flags & FLAG.drawn) return "A draw";
  if (players && flags & (FLAG.won | FLAG.lost))
    return `★ ${players[flags & FLAG.won ? 0 : 1]} has won`;
  if (flags & FLAG.won && !goal) return "★ Won";
  if (value && !(flags & FLAG.lost)) return `Under best play: ${value.words}`;
  if (toWin === 0) {
    const late = isLate(graph, played) ? ", but too late" : "";
    return goal === "best" ? `★ The best score${soFar(!complete)}${late}` : `★ Won${late}`;
  }
  if (flags & FLAG.lost) return "✕ Lost";
  if (toWin !== NONE && costs) {
    return `A win costs ${flags & FLAG.unsure ? "at most " : ""}${toPay}, in ${spellLength(graph, toWin)}`;
  }
  if (toWin !== NONE) {
    return `${flags & FLAG.unsure ? "At most " : ""}${spellLength(graph, toWin)} to ${goalName(graph)}`;
  }
  if (flags & FLAG.dead) return best ? "✕ Short of the best score" : "✕ Dead: no way to a win";
  if (flags & FLAG.open) return graph.moves(state).length ? "Partly explored" : "Not explored";
  if (goal) return `No known way to ${best ? goalName(graph) : "a win"}`;
  return `${spellLength(graph, graph.depth[state])} in`;
}

/**
 * The best score that can follow the selected state, unless it has that already.
 * @param {Walk} walk
 */
export function prospectNote({ graph, state }) {
  const { flags, best } = graph.fate(state);
  if (!best?.moves) return "";
  const length = spellLength(graph, best.moves);
  return `Best from here: ${best.score}${soFar(flags & FLAG.unsure)}, in ${length}`;
}

/**
 * How a simulation repeats from the selected state on.
 * @param {Walk} walk
 */
export function cycleNote({ graph, state }) {
  const { cycle } = graph.fate(state);
  if (!cycle) return "";
  const [period, lead] = [cycle.period, cycle.lead].map((it) => spellLength(graph, it));
  if (cycle.period > 1) {
    return cycle.lead ? `Enters a cycle of ${period} in ${lead}.` : `In a cycle of ${period}.`;
  }
  return cycle.lead ? `Comes to rest in ${lead}.` : "At rest: a turn changes nothing.";
}

/**
 * A warning if the walk, or the way on from it, is longer than the rules allow.
 * @param {Walk} walk
 */
export function boundNote({ graph, state, played }) {
  const { flags, toWin, best } = graph.fate(state);
  const total = played + (best?.moves ?? Math.max(toWin, 0));
  if (!isLate(graph, total)) return "";
  const allowed = `The rules allow ${spellLength(graph, graph.packed.bound ?? 0)}`;
  if (isLate(graph, played)) return `${allowed}, and your walk has ${played}.`;
  return `${allowed}. With your walk, the best way${soFar(flags & FLAG.unsure)} takes ${total}.`;
}

/**
 * Why the selected state's moves are missing, or lead nowhere.
 * @param {Walk} walk
 */
export function movesNote({ graph, state }) {
  const { flags, cycle } = graph.fate(state);
  const hasMoves = graph.moves(state).length > 0;
  if (flags & FLAG.open) {
    return `The graph is cut here: ${hasMoves ? "some moves may be missing" : "what follows is not known"}.`;
  }
  if (!graph.packed.chance && nextMove(graph, state)?.to === NONE) {
    return "Play stops here: the way on leaves this page, which holds only part of the graph.";
  }
  if (hasMoves || cycle) return "";
  return flags & (FLAG.won | FLAG.lost | FLAG.drawn) ? "The game is over." : "No moves from here.";
}

/**
 * @param {Graph} graph
 * @param {Fate} before
 * @param {Fate} after
 */
export function verdictWords(graph, before, after) {
  const verdict = judge(graph, before, after);
  if (verdict === "plain") return "";
  if (verdict === "fatal") return after.best ? `at best ${after.best.score}` : verdict;
  const extra = verdict === "unknown" ? 0 : surcharge(before, after);
  const words = extra > 0 ? `${extra} dearer` : verdict;
  return words + soFar(verdict !== "unknown" && isProvisional(graph, before, after));
}

/**
 * What a move is worth, and how likely it is to lead where this edge does.
 * @param {Graph} graph
 * @param {Move} move
 */
export function oddsWords({ packed }, { worth, place, chance, fate }) {
  const own = packed.simulation || !worth ? "" : `${place ? "best, " : ""}${worth}`;
  const outcome = chance && chance !== "1" ? `falls so with p = ${chance}` : "";
  const after = (outcome || packed.simulation) && fate.value ? `then ${fate.value.words}` : "";
  return [own, outcome, after].filter(Boolean).join("; ");
}

/**
 * What a setup comes to.
 * @param {Graph} graph
 * @param {number} start
 */
export function setupWords(graph, start) {
  const { flags, toWin, toPay, best, cycle, value } = graph.fate(start);
  if (value) return value.words;
  const cost = graph.packed.costs && `cost ${toPay + (graph.packed.setupCosts[start] ?? 0)}`;
  const moves = best?.moves ?? toWin;
  if (moves !== NONE) {
    const result = best ? `score ${best.score}` : cost || spellLength(graph, moves);
    return result + soFar(flags & FLAG.unsure) + (isLate(graph, moves) ? ", too late" : "");
  }
  if (graph.packed.goal) return flags & FLAG.dead ? "no solution" : "unknown";
  if (!cycle) return "";
  return cycle.period > 1 ? `cycle of ${cycle.period}` : "comes to rest";
}

/**
 * Why an address cannot be shown.
 * @param {Graph} graph
 * @param {string} id
 */
export function missingWords({ packed }, id) {
  if (/^\d+$/.test(id) && Number(id) < packed.total) {
    return `State ${id} is not on this page, which holds only part of the graph. This is the start.`;
  }
  return `This graph has no state ${id}. This is the start.`;
}
