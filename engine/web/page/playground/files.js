// Files in and out: those of the command line, and the game for players.

import { byId, inputById, make, plural } from "../dom.js";
import { Engine } from "../engine.js";
import { player } from "./data.js";
import { welcome } from "./library.js";
import * as shelf from "./shelf.js";
import { complain, dismiss, toast } from "./toast.js";
import { work } from "./work.js";
/** @import { Published, Requests } from "../requests.js" */

/** @typedef {Requests["import"][1]} Opened */

/** As for a rule file or a scenario on the command line. */
const MOST_BYTES = 4 << 20;
/** So many levels of a download are tried, each for this long. */
const TRIED = { levels: 50, seconds: 1 };
/** For opening or publishing, which reads and writes every board. */
const SECONDS = 60;
const [engine, solver] = [new Engine(), new Engine()];
/** @type {{name: string, text: string} | undefined} A scenario that is opened after it may name it. */
let lastRuleFile;
/** @type {string | undefined} The rules that a scenario is said to have in place of its own. */
let borrowed;

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {File[]} chosen */
async function open(chosen) {
  dismiss();
  if (chosen.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) {
    throw new Error(
      `${chosen.map((file) => file.name).join(", ")}: over 4 MB, the most that can be opened here.`,
    );
  }
  const read = async (/** @type {File} */ file) => ({
    name: file.name,
    bytes: [...new Uint8Array(await file.arrayBuffer())],
  });
  const files = await Promise.all(chosen.map(read));
  await work.settled();
  const { id, rules, levels } = work.game;
  const opened = await engine.ask("import", { rules, levels, files }, SECONDS);
  const isUnchanged = id === work.game.id && levels === work.game.levels;
  if (opened.ruleFile || opened.hasScenario || !isUnchanged) await openAsGame(opened);
  else await addBoards(opened.levels);
  const remarks = [
    missingRules(opened),
    opened.leftOut.length &&
      `Left out ${plural(opened.leftOut.length, "bad board")}. The first: ${opened.leftOut[0]}`,
    opened.warnings.length &&
      `Read with ${plural(opened.warnings.length, "warning")}. The first: ${opened.warnings[0]}`,
  ].filter(Boolean);
  if (remarks.length) complain(remarks.join("\n"));
  borrowed = missingRules(opened) ? work.game.rules : undefined;
}

/**
 * Adds a game to the user's own, and changes no other.
 * @param {Opened} opened
 */
async function openAsGame(opened) {
  if (opened.ruleFile) lastRuleFile = { name: opened.ruleFile, text: opened.rules };
  const checked = welcome(opened);
  if (opened.hasScenario && !missingRules(opened)) shelf.markExported(work.game);
  await checked;
}

/**
 * Asks for the rule file that a scenario names, unless the game has it.
 * @param {Opened} opened
 */
function missingRules({ wantedRules, rules }) {
  if (!wantedRules) return "";
  const name = wantedRules.split(/[/\\]/).pop();
  if (name === lastRuleFile?.name && rules === lastRuleFile?.text) return "";
  return `This scenario is for ${wantedRules}. Open that file too: for now, it has the rules that were here.`;
}

/** @param {string} levels The scenario at hand, with the boards in it. */
async function addBoards(levels) {
  const before = work.levels.length;
  work.editors.levels.replace(levels);
  await work.settled();
  const added = work.levels.length - before;
  if (added > 0) work.select(before);
  toast(added > 0 ? `Added ${plural(added, "level")}.` : "The boards are now among the levels.");
}

function showExportStatus() {
  byId("unexported").textContent = shelf.exportStatus(work.game);
}

async function save() {
  await work.settled();
  const { game } = work;
  const { rules, levels } = game;
  const named = await work.clerk.ask("export", { rules, levels });
  download(`${named.stem}.ron`, rules);
  download(`${named.stem}.scenario.ron`, named.levels);
  shelf.markExported(game);
  showExportStatus();
  toast(
    `Saved ${named.stem}.ron and ${named.stem}.scenario.ron. Your browser may ask about the second.`,
  );
}

/**
 * Tells the designer of levels that a player could never win.
 * @param {Published} game
 */
async function warnOfDeadEnds({ rules, levels }) {
  const dead = [];
  for (const [index, { level }] of levels.slice(0, TRIED.levels).entries()) {
    const asked = solver.search("solve", { subject: { rules, level } }, { seconds: TRIED.seconds });
    const solution = await asked.catch(() => null);
    if (solution && solution.outcome !== "solved" && !solution.limit) dead.push(index + 1);
  }
  if (dead.length)
    complain(`The game was downloaded, but there is no solution to level ${dead.join(", ")}.`);
}

async function publish() {
  await work.settled();
  const { rules, levels } = work.game;
  const game = await engine.ask("publish", { rules, levels }, SECONDS);
  const { stem } = await engine.ask("export", { rules, levels });
  // With no `<` in it, no text can end the element or open a comment.
  const data = make(
    "script",
    { id: "game", type: "application/json" },
    JSON.stringify(game).replaceAll("<", "\\u003c"),
  );
  download(
    `${stem}.html`,
    player.replace(/<!-{2} game -->/, () => data.outerHTML + byId("engine").outerHTML),
  );
  toast(`${stem}.html is the whole game. Send it to anyone: it needs only a browser.`);
  await warnOfDeadEnds(game);
}

work.on("checked", showExportStatus);
work.on("checked", () => {
  if (borrowed === undefined || borrowed === work.game.rules) return;
  borrowed = undefined;
  dismiss();
});
const picker = inputById("files");
byId("open").onclick = () => picker.click();
picker.onchange = () => {
  open([...(picker.files ?? [])]).catch(complain);
  picker.value = "";
};
byId("save").onclick = () => save().catch(complain);
byId("download").onclick = () =>
  publish().catch((why) => complain(`Nothing was downloaded. ${why.message}`));
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
  event.preventDefault();
  save().catch(complain);
});
addEventListener(
  "dragover",
  (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
);
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  open([...event.dataTransfer.files]).catch(complain);
});
