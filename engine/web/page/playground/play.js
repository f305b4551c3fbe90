// The Play tab: the table, with hints.

import { button, byId, make, plural, sentence } from "../dom.js";
import { Engine, unlessStopped } from "../engine.js";
import { Table } from "../play/table.js";
import { START } from "../requests.js";
import { inspect } from "./inspect.js";
import { linked } from "./problems.js";
import { tools } from "./tabs.js";
import { work } from "./work.js";
/** @import { Line, Press, Subject, View } from "../requests.js" */

const HINT_SECONDS = 60;
/** A longer game starts over when the rules change. */
const MOST_REPLAYED = 2000;

const adviser = new Engine();
/** @type {Press | null} The hint that is shown. */
let hinted = null;
/** The line that the hint is for. */
let hintedAt = "";
/**
 * A solution that is only found, from the start. It is kept while the player follows it, as hints
 * from ever new ones could lead in a circle.
 * @type {{subject: Subject, setup: string, moves: string[]} | null}
 */
let found = null;
/** What has been played on this level, to be played again under new rules. */
let played = START;

const hinter = button("Hint", hint, { title: "?" });
const table = new Table(byId("table"), {
  onView,
  onNote: note,
  keys: { "?": hint, n: () => turn(1), p: () => turn(-1) },
});
const next = button("Next level", () => turn(1), {
  className: "primary",
  title: "N",
});
const seed = make("input", { type: "number", min: "0", className: "seed", onchange: fixSeed });
const seedLabel = make("label", { title: "The same seed gives the same rolls" }, "Seed ", seed);
table.tools.append(hinter, next);
table.extras.append(seedLabel);
const showInspection = inspect(table);

/**
 * @param {string} text
 * @param {boolean} isTrouble
 */
function note(text, isTrouble) {
  byId("note").replaceChildren(...linked(text.replaceAll("\n", isTrouble ? " " : "; ")));
  byId("note").className = isTrouble ? "trouble" : "muted";
}

/** @param {1 | -1} way */
function turn(way) {
  work.select(work.beside(way) ?? work.index);
}

/** Restarts with the seed that is typed, or with none, a new one each game. */
function fixSeed() {
  const typed = seed.valueAsNumber;
  table.seed = Number.isSafeInteger(typed) && typed >= 0 ? typed : null;
  if (table.seed === null) seed.value = "";
  table.restart();
}

/** @param {View | null} view */
function onView(view) {
  if (view) [seedLabel.hidden, seed.placeholder] = [!view.hasChance, `${view.line.seed}`];
  if (view) played = view.line;
  if (!view || hintedAt !== JSON.stringify(view.line)) dropHint();
  hinter.hidden = !view || view.isOver || !(view.hasWin || view.hasScore);
  const isDone = view?.isOver && (table.statusOfPerson === "won" || view.finalScore);
  next.hidden = !isDone || work.beside(1) === undefined;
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
  const { line } = view;
  hintedAt = JSON.stringify(line);
  const rest = restOfFound(subject, line);
  if (rest.length) {
    const outlook = `From here, found ${plural(rest.length, "move")}, not proven best.`;
    return offer({ setup: [], moves: rest, played: rest.length }, outlook);
  }
  hinter.textContent = "Stop";
  note("Looking for a hint…", false);
  const fail = unlessStopped((why) => {
    dropHint();
    note(why, true);
  });
  const onProgress = (/** @type {{states: number}} */ { states }) =>
    note(`Looking for a hint… ${states.toLocaleString("en")} states`, false);
  const limits = { seconds: HINT_SECONDS };
  const best = await adviser.search("hint", { subject, line }, limits, onProgress).catch(fail);
  if (!best) return;
  dropHint();
  if (best.step) {
    const [words, enter] = best.step;
    [hinted, hinter.textContent] = [{ enter }, "Play the hint"];
    return note(`Hint: ${words}.`, false);
  }
  if (!best.isPuzzle && ["solved", "found"].includes(best.outcome)) {
    const moves = best.bestMove === null ? [] : [best.bestMove];
    const first = { setup: best.line.setup, moves, played: view.isSimulation ? 1 : moves.length };
    const isProven = best.outcome === "solved";
    return offer(first, isProven ? `Under best play: ${best.verdict}.` : "It is only a guess.");
  }
  if (best.outcome === "solved") return offer(best.line, sentence(`from here, ${best.verdict}`));
  if (best.outcome === "unknown") return note(`No hint: ${best.verdict}.`, true);
  if (best.outcome === "unsolvable") return note("From here, this cannot be won.", true);
  if (best.outcome !== "found") return note(`From here, there is ${best.verdict}.`, true);
  const setup = [...line.setup, ...best.line.setup].join("; ");
  found = { subject, setup, moves: [...line.moves, ...best.line.moves] };
  offer(best.line, sentence(`from here, ${best.verdict.replace(/; none.*/, ", not proven best")}`));
}

/**
 * The moves that are left of the solution found, if `line` has kept to it.
 * @param {Subject} subject
 * @param {Line} line
 */
function restOfFound(subject, { setup, moves }) {
  if (found?.subject !== subject || found.setup !== setup.join("; ")) return [];
  const whole = found.moves;
  return moves.every((move, at) => move === whole[at]) ? whole.slice(moves.length) : [];
}

/**
 * Shows the first move of `line` as the hint.
 * @param {Line} line
 * @param {string} outlook
 */
function offer(line, outlook) {
  const [first] = pressesOf(line);
  if (!first) return note(`Hint: stop here. ${outlook}`, false);
  note(`Hint: ${line.setup.join("; ") || (line.moves[0] ?? "go on")}. ${outlook}`, false);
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
