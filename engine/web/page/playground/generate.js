// The Generate tab: levels like the one at hand, each to be taken with a click.

import { thumbnail } from "../board.js";
import { byId, inputById, make, plural } from "../dom.js";
import { Job } from "./job.js";
import { complain } from "./toast.js";
import { work } from "./work.js";
/** @import { Suggestion, Wish } from "../requests.js" */

const BATCH = 6;
/** For one level. Each time that is not enough, the next is tried. */
const SECONDS = [2, 8, 30];
const job = new Job(byId("generate-job"), generate);
const shown = byId("suggestions");
let seed = 0;
/** The rules that the suggestions are for. */
let rules = "";

/**
 * @param {Suggestion} suggestion
 * @param {string} template The level that it is like, whose params it needs.
 */
function card({ board, figures, picture }, template) {
  const caption = make("span", {}, figures);
  const take = async () => {
    const like = work.levels.findIndex(({ level }) => level === template);
    if (tile.ariaDisabled === "true") return;
    tile.ariaDisabled = "true";
    await work.amend(async () => ({ kind: "add", like: like < 0 ? null : like, name: "", board }));
    caption.textContent = `${figures}: now level ${work.index + 1}`;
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
  const [{ subject }, wish] = [work, readWish()];
  if (!subject) return;
  rules = subject.rules;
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
    if (!boards.has(found.level.board)) shown.append(card(found.level, subject.level));
    boards.add(found.level.board);
  }
  job.tell(`${plural(boards.size, "suggestion")}.`, "good");
}

byId("wish").onsubmit = (event) => {
  event.preventDefault();
  generate();
};
// Suggestions outlast a change of level, as to take one is such a change.
work.on("subject", () => {
  if (work.good?.text === rules) return;
  job.clear();
  shown.replaceChildren();
});
