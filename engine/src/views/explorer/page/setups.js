// The list of setups. Only the rows in sight exist, as there can be very many.

import { byId, element } from "./dom.js";
import { setupWords } from "./words.js";
/** @import { Graph } from "./data.js" */

const ROW_HEIGHT = 26;
const ROWS_IN_SIGHT = 5;

export class SetupList {
  /**
   * @param {Graph} graph
   * @param {(start: number) => void} onChoose
   */
  constructor(graph, onChoose) {
    const { setups, setupsHeading } = graph.packed;
    this.graph = graph;
    this.onChoose = onChoose;
    this.list = byId("setups");
    this.ranks = new Map(setups.map(({ state }, rank) => [state, rank]));
    this.chosen = 0;
    byId("setups-box").hidden = !setups.length;
    byId("setups-name").textContent = setupsHeading;
    byId("setup-rows").style.height = `${setups.length * ROW_HEIGHT}px`;
    this.list.style.maxHeight = `${ROWS_IN_SIGHT * ROW_HEIGHT}px`;
    this.list.addEventListener("scroll", () => this.fill());
    this.list.addEventListener("keydown", (event) => this.onKey(event));
  }

  /**
   * Marks the setup of a start, and brings it into sight.
   * @param {number} start
   */
  show(start) {
    const rank = this.ranks.get(start);
    if (rank === undefined) return;
    this.chosen = rank;
    byId("setup").textContent = `Setup: ${this.graph.packed.setups[rank].text}`;
    const [least, most] = [(rank + 1 - ROWS_IN_SIGHT) * ROW_HEIGHT, rank * ROW_HEIGHT];
    this.list.scrollTop = Math.max(least, Math.min(this.list.scrollTop, most));
    this.fill();
    this.list.setAttribute("aria-activedescendant", `setup-${rank}`);
  }

  fill() {
    const top = Math.floor(this.list.scrollTop / ROW_HEIGHT);
    // Spare rows hide the moment between a scroll and its event.
    const first = Math.max(0, top - ROWS_IN_SIGHT);
    const near = this.graph.packed.setups.slice(first, top + 2 * ROWS_IN_SIGHT);
    byId("setup-rows").replaceChildren(...near.map((_, index) => this.row(first + index)));
  }

  /** @param {number} rank */
  row(rank) {
    const { setups } = this.graph.packed;
    const { state, text } = setups[rank];
    const row = element("div", "setup", "");
    row.append(element("span", "name", text), element("span", "", setupWords(this.graph, state)));
    Object.assign(row, { id: `setup-${rank}`, title: text });
    Object.assign(row.style, { top: `${rank * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
    row.setAttribute("role", "option");
    row.setAttribute("aria-selected", String(rank === this.chosen));
    row.setAttribute("aria-posinset", String(rank + 1));
    row.setAttribute("aria-setsize", String(setups.length));
    row.addEventListener("click", () => this.onChoose(state));
    return row;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { setups } = this.graph.packed;
    /** @type {Record<string, number>} */
    const strides = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -ROWS_IN_SIGHT,
      PageDown: ROWS_IN_SIGHT,
      Home: -Infinity,
      End: Infinity,
    };
    if (!Object.hasOwn(strides, event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    const rank = Math.max(0, Math.min(this.chosen + strides[event.key], setups.length - 1));
    this.onChoose(setups[rank].state);
  }
}
