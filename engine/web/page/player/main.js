// A downloaded game: its levels in order, and no solver.

import { followDaylight } from "../daylight.js";
import { button, byId, plural, refill } from "../dom.js";
import { recall, remember } from "../memory.js";
import { Table } from "../play/table.js";
import { START } from "../requests.js";
/** @import { Line, Published, View } from "../requests.js" */

/** @type {Published} */
const game = JSON.parse(byId("game").textContent ?? "");

/**
 * Levels are known by their text, so progress outlasts a new edition with more of them.
 * @param {string} text
 */
function fingerprint(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x1000193);
  return (hash >>> 0).toString(36);
}

const key = `gridwright.played.${fingerprint(game.name)}`;
const ids = game.levels.map(({ level }) => fingerprint(level));
/** @type {{ended: Record<string, "done" | "skipped">, at?: string, line?: Line}} */
const progress = { ended: {}, ...recall(key) };
let index = 0;

const table = new Table(byId("table"), {
  onView,
  // The rules' own lines would mean nothing to a player.
  onNote: (text, isTrouble) =>
    (byId("note").textContent = isTrouble ? text.split("\n")[0].replaceAll("`", "") : ""),
  keys: { n: () => turnTo(index + 1), p: () => turnTo(index - 1) },
});
const next = button("Next level", () => turnTo(index + 1), { className: "primary", title: "N" });
const skip = button("Skip", () => {
  progress.ended[ids[index]] ??= "skipped";
  turnTo(index + 1);
});
table.tools.append(skip, next);

/** @param {number} level */
function isOpen(level) {
  return level === 0 || ids[level] in progress.ended || ids[level - 1] in progress.ended;
}

/**
 * @param {number} level
 * @param {Line} line
 */
function turnTo(level, line = START) {
  if (!game.levels[level] || !isOpen(level)) return;
  index = level;
  const { name, level: text } = game.levels[level];
  byId("level").textContent = `Level ${level + 1} of ${ids.length}${name ? `: ${name}` : ""}`;
  table
    .open({ rules: game.rules, level: text }, line)
    .then(() => table.board.canvas.focus({ preventScroll: true }));
}

/** @param {View | null} view */
function onView(view) {
  if (view) {
    const isDone = view.hasWin ? view.status === "won" : view.isOver && view.status !== "lost";
    // Another tab may have got further.
    progress.ended = { ...progress.ended, ...recall(key)?.ended };
    if (isDone) progress.ended[ids[index]] = "done";
    const isKept = remember(key, {
      ...progress,
      at: ids[index],
      line: view.isSimulation ? START : view.line,
    });
    byId("forgetful").hidden = isKept;
  }
  const [isLast, isDone] = [index === ids.length - 1, progress.ended[ids[index]] === "done"];
  [next.hidden, skip.hidden] = [isLast || !isDone, isLast || isDone];
  const done = ids.filter((id) => progress.ended[id] === "done").length;
  byId("score").textContent =
    done === ids.length
      ? "You have finished the game. Well played!"
      : `${done} of ${plural(ids.length, "level")} done`;
  const chip = (/** @type {string} */ id, /** @type {number} */ level) =>
    button(`${level + 1}`, () => turnTo(level), {
      className: progress.ended[id] ?? "",
      disabled: !isOpen(level),
      ariaCurrent: `${level === index}`,
      ariaLabel: `Level ${level + 1}${progress.ended[id] ? `, ${progress.ended[id]}` : ""}`,
    });
  refill(byId("levels"), ids.map(chip));
}

followDaylight(byId("daylight"));
document.title = byId("name").textContent = game.name;
byId("about").textContent = game.about;
const last = ids.indexOf(progress.at ?? "");
if (last >= 0 && isOpen(last)) turnTo(last, progress.line);
else turnTo(0);
