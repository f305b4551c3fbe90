// A downloaded game: its levels in order, and no hints.

import { followDaylight } from "../daylight.js";
import { button, byId, plural, refill } from "../dom.js";
import { recall, remember } from "../memory.js";
import { fingerprint } from "../packing.js";
import { Table } from "../play/table.js";
import { START } from "../requests.js";
/** @import { Line, Published, View } from "../requests.js" */

/** @type {Published} */
const game = JSON.parse(byId("game").textContent ?? "");

// A level is known by its rules and its text. So progress outlasts a new edition with more levels,
// and another game of the same name has its own.
const ids = game.levels.map(({ level }) => fingerprint(level));
const endedKey = `gridwright.ended.${fingerprint(game.rules.trim().replace(/\s+/g, " "))}`;
const placeKey = `${endedKey}.${fingerprint(ids.join())}`;
/** @type {Record<string, "done" | "skipped">} */
let ended = { ...recall(endedKey) };
let index = 0;

const table = new Table(byId("table"), {
  onView,
  // The rules' own lines would mean nothing to a player.
  onNote: (text, isTrouble) => {
    const [first] = text.split("\n");
    const isShown = isTrouble || / plays `/.test(first);
    byId("note").textContent = isShown ? first.replaceAll("`", "") : casualties(table.view);
  },
  keys: { n: () => turnTo(index + 1), p: () => turnTo(index - 1) },
});
const next = button("Next level", () => turnTo(index + 1), { className: "primary", title: "N" });
const skip = button("Skip", () => {
  ended[ids[index]] ??= "skipped";
  turnTo(index + 1);
});
table.tools.append(skip, next);

/** @param {View | null} view */
function casualties(view) {
  const { destroyed = [], escaped = [] } = view?.shots ?? {};
  const counts = { destroyed: destroyed.length, "got through": escaped.length };
  return Object.entries(counts)
    .flatMap(([fate, count]) => (count ? `${count} ${fate}` : []))
    .join(", ");
}

/** @param {number} level */
function isOpen(level) {
  return level === 0 || ids[level] in ended || ids[level - 1] in ended;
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
    // Against best play, a draw may be all that can be had.
    const mustWin = view.hasWin && !view.players;
    const isDone = mustWin ? view.status === "won" : view.isOver && table.statusOfPerson !== "lost";
    // Another tab may have got further.
    ended = { ...ended, ...recall(endedKey) };
    if (isDone) ended[ids[index]] = "done";
    const line = view.isSimulation ? START : view.line;
    const isKept = remember(endedKey, ended) && remember(placeKey, { index, line });
    byId("forgetful").hidden = isKept;
  }
  const [isLast, isDone] = [index === ids.length - 1, ended[ids[index]] === "done"];
  [next.hidden, skip.hidden] = [isLast || !isDone, isLast || isDone];
  const done = ids.filter((id) => ended[id] === "done").length;
  byId("score").textContent =
    done === ids.length
      ? "You have finished the game!"
      : `${done} of ${plural(ids.length, "level")} done`;
  const chip = (/** @type {string} */ id, /** @type {number} */ level) =>
    button(`${level + 1}`, () => turnTo(level), {
      className: ended[id] ?? "",
      disabled: !isOpen(level),
      ariaCurrent: `${level === index}`,
      ariaLabel: `Level ${level + 1}${ended[id] ? `, ${ended[id]}` : ""}`,
    });
  refill(byId("levels"), ids.map(chip));
  const current = byId("levels").children[index];
  if (current instanceof HTMLElement)
    byId("levels").scrollLeft = current.offsetLeft - innerWidth / 2;
}

followDaylight(byId("daylight"));
document.title = byId("name").textContent = game.name;
byId("about").textContent = game.about;
/** @type {{index: number, line: Line} | null} */
const place = recall(placeKey);
const unplayed = ids.findIndex((id) => !(id in ended));
if (place && isOpen(place.index)) turnTo(place.index, place.line);
else turnTo(Math.max(unplayed, 0));
