// The palette of the level editor.

import { thumbnail } from "../board.js";
import { byId, inputById, make, refill } from "../dom.js";
import { followArrows } from "./tabs.js";
/** @import { Brush, Easel } from "../requests.js" */

export class Palette {
  /** @type {(Brush | "walls")[]} */
  #brushes = [];
  /** -1 until the user has chosen. */
  #chosen = -1;
  #shown = "";

  /** @param {() => void} onChoice */
  constructor(onChoice) {
    this.onChoice = onChoice;
    followArrows(byId("brushes"));
  }

  /** At first, the first that puts something down. */
  get #index() {
    const first = this.#brushes.findIndex((brush) => brush === "walls" || brush.name);
    return this.#chosen in this.#brushes ? this.#chosen : Math.max(first, 0);
  }

  /** @returns {Brush | "walls" | undefined} With the number that was typed for it. */
  get brush() {
    const brush = this.#brushes[this.#index];
    if (brush === "walls" || !brush?.range) return brush;
    const [low, high] = brush.range;
    const typed = Math.round(inputById("it").valueAsNumber);
    return { ...brush, it: Number.isNaN(typed) ? low : Math.min(Math.max(typed, low), high) };
  }

  forget() {
    this.#chosen = -1;
  }

  /** @param {Easel | null} easel */
  show(easel) {
    this.#brushes = easel?.hasGrid
      ? [...easel.brushes, ...(easel.hasWalls ? /** @type {const} */ (["walls"]) : [])]
      : [];
    const shown = JSON.stringify(this.#brushes);
    if (shown !== this.#shown)
      refill(
        byId("brushes"),
        this.#brushes.map((brush, at) => this.#tile(brush, at)),
      );
    this.#shown = shown;
    this.#mark();
  }

  /** @param {number} index */
  choose(index) {
    if (index in this.#brushes) this.#chosen = index;
    this.#mark();
    this.onChoice();
  }

  /**
   * @param {Brush | "walls"} brush
   * @param {number} index
   */
  #tile(brush, index) {
    const onclick = (/** @type {MouseEvent} */ { detail: clicks }) => {
      this.choose(index);
      // After a click, the arrows are for the board.
      if (clicks) tile.blur();
    };
    const tile = make("button", {
      role: "radio",
      onclick,
      title: index < 9 ? `Key ${index + 1}` : "",
    });
    if (brush === "walls") tile.append(make("span", { className: "wall" }), "walls");
    else {
      const isOneOfMany = this.#brushes.some(
        (it) => it !== brush && it !== "walls" && it.name === brush.name,
      );
      tile.append(brush.picture ? thumbnail(brush.picture, 30) : "", brush.name || "empty");
      if (isOneOfMany || brush.range)
        tile.append(" ", make("code", { className: "muted" }, brush.token));
    }
    return tile;
  }

  #mark() {
    byId("brushes")
      .querySelectorAll("button")
      .forEach((tile, index) => {
        const isOn = index === this.#index;
        Object.assign(tile, { ariaChecked: `${isOn}`, tabIndex: isOn ? 0 : -1 });
      });
    const { brush } = this;
    const ranged = brush !== "walls" && brush?.range ? brush : null;
    byId("shade").hidden = !ranged;
    const [min, max] = ranged?.range ?? [];
    if (ranged) Object.assign(inputById("it"), { min, max, value: ranged.it });
  }
}
