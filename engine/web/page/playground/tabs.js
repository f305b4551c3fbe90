// A row of tabs, of which one panel is shown.

import { byId } from "../dom.js";

/**
 * Lets the arrows go through the children of a list, which is one stop for Tab.
 * @param {HTMLElement} list
 */
export function followArrows(list) {
  list.addEventListener("keydown", (event) => {
    const items = [...list.children].flatMap((item) =>
      item instanceof HTMLElement && !item.hidden ? item : [],
    );
    const at = items.findIndex((item) => item === event.target);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || at < 0) return;
    event.preventDefault();
    const item = items.at(to % items.length);
    item?.focus();
    item?.click();
  });
}

export class Tabs {
  /** The id of the panel that is shown. */
  current = "";
  /** @type {(() => void)[]} */
  listeners = [];

  /** @param {HTMLElement} list */
  constructor(list) {
    this.tabs = new Map(
      [...list.querySelectorAll("button")].map((tab) => [
        tab.getAttribute("aria-controls") ?? "",
        tab,
      ]),
    );
    for (const [id, tab] of this.tabs) {
      tab.onclick = ({ detail: clicks }) => {
        this.show(id);
        // After a click, the arrows are for the board.
        if (clicks) tab.blur();
      };
    }
    followArrows(list);
    this.show([...this.tabs.keys()][0]);
  }

  /** @param {string} id */
  show(id) {
    if (id === this.current) return;
    this.current = id;
    for (const [own, tab] of this.tabs) {
      Object.assign(tab, { ariaSelected: `${own === id}`, tabIndex: own === id ? 0 : -1 });
      byId(own).hidden = own !== id;
    }
    this.listeners.forEach((listener) => listener());
  }
}

export const tools = new Tabs(byId("tabs"));
export const texts = new Tabs(byId("text-tabs"));

/**
 * On a phone, only one half of the page is shown.
 * @param {"game" | "texts"} side
 */
export function showSide(side) {
  document.body.dataset.side = side;
  for (const own of ["game", "texts"]) byId(`side-${own}`).ariaPressed = `${own === side}`;
}
byId("side-game").onclick = () => showSide("game");
byId("side-texts").onclick = () => showSide("texts");
