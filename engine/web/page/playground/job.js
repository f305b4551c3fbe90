// A line that tells of a search: its progress with a way to stop it, and then its result.

import { button, make, plural, refill } from "../dom.js";
import { Engine, Stopped } from "../engine.js";
import { linked } from "./problems.js";
import { tools } from "./tabs.js";
import { work } from "./work.js";
/** @import { Jobs, Limits, Progress } from "../requests.js" */

/** For a search that the user has asked for, and can stop. */
export const LONG = 3600;

export class Job {
  #engine = new Engine();
  #text = make("p", { role: "status" });
  #progress = make("span", { className: "muted" });
  #buttons = make("span", { className: "row" });

  /**
   * @param {HTMLElement} root
   * @param {() => void} again Starts it anew after it was stopped.
   */
  constructor(root, again) {
    this.root = root;
    this.again = again;
    root.append(this.#text, this.#progress, this.#buttons);
  }

  /**
   * @param {string} text
   * @param {"" | "good" | "bad" | "busy"} tone
   * @param {HTMLElement[]} buttons
   */
  tell(text, tone = "", ...buttons) {
    this.root.dataset.tone = tone;
    this.#text.replaceChildren(...linked(text));
    this.#progress.textContent = "";
    refill(this.#buttons, buttons);
  }

  /** Ends the search, and says nothing. */
  clear() {
    this.#engine.stop();
    this.tell("");
  }

  /**
   * Takes the place of any search before it. Undefined if it fails or is stopped, which it tells of.
   * @template {keyof Jobs} Kind
   * @param {string} doing
   * @param {Kind} kind
   * @param {Jobs[Kind][0]} args
   * @param {Omit<Limits, "megabytes">} limits
   * @returns {Promise<Jobs[Kind][1] | undefined>}
   */
  async run(doing, kind, args, limits) {
    this.#engine.stop();
    const stop = () => {
      this.#engine.stop();
      this.tell("Stopped, so the result is unknown.", "", button("Start again", this.again));
    };
    this.tell(`${doing}…`, "busy", button("Stop", stop));
    const onProgress = (/** @type {Progress} */ { states, depth }) => {
      this.#progress.textContent = states
        ? `${plural(states, "state")}, ${plural(depth, "move")} deep`
        : "";
    };
    try {
      return await this.#engine.search(kind, args, limits, onProgress);
    } catch (why) {
      if (why instanceof Error && !(why instanceof Stopped)) this.tell(why.message, "bad");
      return undefined;
    }
  }
}

/**
 * Keeps a tool's panel true: it is emptied as soon as what it shows is out of date, and filled
 * whenever it is in view and empty.
 * @param {string} panel
 * @param {{empty: () => void, fill: () => void}} steps
 * @param {import("./work.js").News[]} outdatedBy
 */
export function keepFresh(panel, { empty, fill }, outdatedBy = ["subject"]) {
  let isFilled = false;
  const refresh = () => {
    if (isFilled || tools.current !== panel || !work.subject) return;
    isFilled = true;
    fill();
  };
  const outdate = () => {
    isFilled = false;
    empty();
  };
  outdatedBy.forEach((news) => work.on(news, outdate));
  work.on("checked", refresh);
  tools.listeners.push(refresh);
}
