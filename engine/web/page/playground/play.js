// The Play tab: the table, with hints.

import { button, byId, sentence } from "../dom.js";
import { Engine, unlessStopped } from "../engine.js";
import { Table } from "../play/table.js";
import { START } from "../requests.js";
import { inspect } from "./inspect.js";
import { linked } from "./problems.js";
import { tools } from "./tabs.js";
import { work } from "./work.js";
/** @import { Line, Press, View } from "../requests.js" */

const HINT_SECONDS = 60;
/** A longer game starts over when the rules change. */
const MOST_REPLAYED = 2000;

const adviser = new Engine();
/** @type {Press | null} The hint that is shown. */
let hinted = null;
/** The line that the hint is for. */
let hintedAt = "";
/** What has been played on this level, to be played again under new rules. */
let played = START;

const hinter = button("Hint", hint, { title: "?" });
const table = new Table(byId("table"), {
  onView,
  onNote: note,
  keys: { "?": hint, n: () => work.select(work.index + 1), p: () => work.select(work.index - 1) },
});
const next = button("Next level", () => work.select(work.index + 1), {
  className: "primary",
  title: "N",
});
table.tools.append(hinter, next);
const showInspection = inspect(table);

/**
 * @param {string} text
 * @param {boolean} isTrouble
 */
function note(text, isTrouble) {
  byId("note").replaceChildren(...linked(text.replaceAll("\n", isTrouble ? " " : "; ")));
  byId("note").className = isTrouble ? "trouble" : "muted";
}

/** @param {View | null} view */
function onView(view) {
  if (view) played = view.line;
  if (!view || hintedAt !== JSON.stringify(view.line)) dropHint();
  hinter.hidden = !view || view.isOver || !(view.hasWin || view.hasScore);
  next.hidden = view?.status !== "won" || work.index + 1 >= work.levels.length;
  showInspection();
}

function dropHint() {
  adviser.stop();
  [hinted, hinter.textContent] = [null, "Hint"];
}

/**
 * @param {Line} line
 * @returns {Press[]}
 */
function pressesOf({ setup, moves, played }) {
  const turns = Array.from({ length: Math.min(played, 1e5) }, (_, at) => moves[at] ?? "");
  return [...(setup.length ? [setup.join("; ")] : []), ...turns].map((enter) => ({ enter }));
}

/** Asks for a hint, stops the search for one, or plays the one that is shown. */
async function hint() {
  const { subject, view } = table;
  if (hinted) return table.press([hinted]);
  if (adviser.pending) {
    dropHint();
    return note("The search for a hint was stopped.", false);
  }
  if (!subject || !view || hinter.hidden) return;
  [hintedAt, hinter.textContent] = [JSON.stringify(view.line), "Stop"];
  note("Looking for a hint…", false);
  const onProgress = (/** @type {{states: number}} */ { states }) =>
    note(`Looking for a hint… ${states.toLocaleString("en")} states`, false);
  const fail = unlessStopped((why) => {
    dropHint();
    note(why, true);
  });
  const limits = { seconds: HINT_SECONDS };
  const best = await adviser
    .search("solve", { subject, line: view.line }, limits, onProgress)
    .catch(fail);
  if (!best) return;
  dropHint();
  if (best.limit) return note(`No hint: ${best.verdict}.`, true);
  if (best.outcome === "unsolvable") return note("From here, this cannot be won.", true);
  if (best.outcome !== "solved") return note(`From here, there is ${best.verdict}.`, true);
  const [first] = pressesOf(best.line);
  if (!first) return note("Hint: stop here. Nothing is better.", false);
  const move = best.line.setup.join("; ") || (best.line.moves[0] ?? "go on");
  note(`Hint: ${move}. ${sentence(`from here, ${best.verdict}`)}`, false);
  [hinted, hinter.textContent] = [first, "Play the hint"];
}

/**
 * Plays a solution from the start.
 * @param {Line} line
 */
export async function watch(line) {
  const { subject } = table;
  tools.show("play");
  await table.restart();
  if (subject === table.subject) table.run(pressesOf(line));
}

work.on("game", () => tools.show("play"));
work.on("subject", () => {
  const isSameLevel = table.subject?.level === work.subject?.level;
  if (!isSameLevel || played.played > MOST_REPLAYED) played = START;
  table.open(work.subject, played);
});
work.on("checked", () => {
  const isEmpty = work.good && !work.levels.length && !work.broken.levels;
  byId("about").textContent = isEmpty
    ? "There is no level yet. Add one, or drop a board file here."
    : (work.good?.about ?? "");
});
tools.listeners.push(() => table.pause());
