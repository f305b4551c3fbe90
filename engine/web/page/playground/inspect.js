// A closer look at the game in play: the trace of a move, and a formula over the board.

import { button, byId, inputById, make, refill } from "../dom.js";
import { Engine, unlessStopped } from "../engine.js";
import { linked } from "./problems.js";
/** @import { Table } from "../play/table.js" */

const MOST_LISTED = 40;
const drawer = /** @type {HTMLDetailsElement} */ (byId("inspect"));
const tracer = new Engine();

/**
 * Returns what brings it up to date.
 * @param {Table} table
 */
export function inspect(table) {
  const field = inputById("formula");
  /** A formula that failed is not tried again at each move, as it may be one that never ends. */
  let isStuck = false;

  async function overlay() {
    const [{ view }, text] = [table, field.value.trim()];
    const isCurrent = () => view === table.view && text === field.value.trim();
    if (table.board.marks.values) table.board.mark({ values: undefined });
    if (isStuck) return;
    Object.assign(byId("value"), { textContent: "", className: "" });
    if (!view || !text || !drawer.open) return;
    const began = performance.now();
    const fail = unlessStopped((why) => {
      isStuck = performance.now() - began > 1000;
      if (isCurrent()) Object.assign(byId("value"), { textContent: why, className: "trouble" });
      if (isStuck) table.open(table.subject, table.view?.line);
    });
    const values = await table.engine.ask("formula", { text }).catch(fail);
    if (!values || !isCurrent()) return;
    table.board.mark({ values: values.cells });
    byId("value").textContent = values.single === undefined ? "" : `= ${values.single}`;
  }

  /** @param {number} played The number of the move, from 1. */
  async function trace(played) {
    const { subject, view } = table;
    tracer.stop();
    if (!subject || !view || !drawer.open) return byId("trace").replaceChildren();
    const first = Math.max(view.line.played - MOST_LISTED, 0) + 1;
    const chips = Array.from({ length: view.line.played + 1 - first }, (_, at) => {
      const number = first + at;
      const name = `${number} ${view.line.moves[number - 1]?.slice(0, 40) ?? ""}`.trim();
      return button(name, () => trace(number), { ariaPressed: `${number === played}` });
    });
    refill(byId("moves"), chips);
    if (played === view.line.played) byId("moves").scrollLeft = byId("moves").scrollWidth;
    const show = (/** @type {string[]} */ steps) =>
      byId("trace").replaceChildren(...steps.map((step) => make("div", {}, ...linked(step))));
    show(played ? [] : ["Make a move, and its steps appear here."]);
    if (!played) return;
    const asked = tracer.ask("trace", { subject, line: { ...view.line, played } });
    await asked.then(
      show,
      unlessStopped((why) => show([why])),
    );
  }

  const update = () => {
    overlay();
    trace(table.view?.line.played ?? 0);
  };
  drawer.ontoggle = update;
  field.oninput = () => {
    isStuck = false;
    overlay();
  };
  return update;
}
