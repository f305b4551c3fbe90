// The Generate tab: levels like the one at hand, each to be taken with a click.

import { thumbnail } from "../board.js";
import { byId, inputById, make, plural } from "../dom.js";
import { Job } from "./job.js";
import { complain } from "./toast.js";
import { work } from "./work.js";
/** @import { Change, Subject, Suggestion, Wish } from "../requests.js" */

const BATCH = 6;
/** For one level. Each time that is not enough, the next is tried. */
const SECONDS = [2, 8, 30];
const job = new Job(byId("generate-job"), generate);
const shown = byId("suggestions");
let seed = 0;
/** The rules that the suggestions are for. */
let rules = "";
/** @type {{caption: HTMLElement, figures: string, level: string}[]} */
const taken = [];

/** A level's number changes as others are added, moved or deleted. */
function numberTaken() {
  for (const { caption, figures, level } of taken) {
    const number = work.levels.findIndex((it) => it.level === level) + 1;
    caption.textContent = `${figures}: ${number ? `now level ${number}` : "taken"}`;
  }
}

/**
 * @param {Suggestion} suggestion
 * @param {Subject} template The level that it is like, as that was then: it has those params.
 * @param {number} templateIndex
 */
function card({ board, figures, picture }, template, templateIndex) {
  const caption = make("span", {}, figures);
  /** @returns {Promise<Change>} */
  const add = async () => {
    if (work.good?.text !== template.rules)
      throw new Error("The rules have changed since this level was made.");
    const { levels } = work;
    const found = levels.findIndex(({ level }) => level === template.level);
    const after = found >= 0 ? found : templateIndex < levels.length ? templateIndex : null;
    return { kind: "add", after, like: template.level, name: "", board };
  };
  const take = async () => {
    if (tile.ariaDisabled === "true") return;
    tile.ariaDisabled = "true";
    if (!(await work.amend(add))) return void (tile.ariaDisabled = "false");
    taken.push({ caption, figures, level: work.levels[work.index].level });
    numberTaken();
  };
  const onclick = () =>
    take().catch((why) => {
      tile.ariaDisabled = "false";
      complain(why);
    });
  const tile = make(
    "button",
    { onclick, title: "Take this level" },
    thumbnail(picture, 150, 120),
    caption,
  );
  return tile;
}

/** @returns {Omit<Wish, "seed">} */
function readWish() {
  const number = (/** @type {string} */ id) => Math.min(inputById(id).valueAsNumber, 1e9);
  const [vary, prefer] = ["vary", "prefer"].map((id) => inputById(id).value);
  return {
    vary,
    prefer,
    shortest: number("shortest") || 1,
    longest: number("longest") || null,
    unique: inputById("unique").checked,
  };
}

async function generate() {
  const [{ subject, index }, wish] = [work, readWish()];
  if (!subject) return;
  rules = subject.rules;
  taken.length = 0;
  shown.replaceChildren();
  const boards = new Set();
  let patience = 0;
  for (let tries = 0; tries < 2 * BATCH && boards.size < BATCH; tries++) {
    const args = { subject, wish: { ...wish, seed: seed++ } };
    const found = await job.run(`Generating ${boards.size + 1} of ${BATCH}`, "generate", args, {
      seconds: SECONDS[patience],
    });
    if (!found) return;
    if (!found.level && ++patience < SECONDS.length) continue;
    if (!found.level)
      return job.tell(`It found ${boards.size ? "no more" : "none"}: ${found.shortfall}.`);
    if (!boards.has(found.level.board)) shown.append(card(found.level, subject, index));
    boards.add(found.level.board);
  }
  job.tell(`${plural(boards.size, "suggestion")}.`, "good");
}

byId("wish").onsubmit = (event) => {
  event.preventDefault();
  generate();
};
work.on("checked", numberTaken);
// Suggestions outlast a change of level, as to take one is such a change.
work.on("subject", () => {
  if (work.good?.text === rules) return;
  job.clear();
  shown.replaceChildren();
});
