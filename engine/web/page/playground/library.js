// The list of games: the user's own, and the examples. To open one never replaces another.

import { button, byId, make, plural } from "../dom.js";
import { examples } from "./data.js";
import * as shelf from "./shelf.js";
import { toast } from "./toast.js";
import { work } from "./work.js";
/** @import { Example } from "./data.js" */
/** @import { Texts } from "../requests.js" */

const dialog = /** @type {HTMLDialogElement} */ (byId("library"));
/** The first of the shipped games that a newcomer sees. */
const WELCOME = "sokoban";

/**
 * @param {Example} example
 * @returns {shelf.Game}
 */
function gameOf({ name, rules, levels }) {
  return { id: `example:${name}`, name, rules, levels };
}

/** Opens what this tab had, or else what another had, or else the first example. */
export function resume() {
  const { id = "", level = 0 } = shelf.bookmark() ?? {};
  const games = examples.map(gameOf);
  const last = shelf.find(id) ?? games.find((game) => game.id === id);
  work.open(
    last ?? shelf.list()[0] ?? games.find(({ name }) => name === WELCOME) ?? games[0],
    last ? level : 0,
  );
}

/** @param {shelf.Game} game */
function switchTo(game) {
  const { id = "", level: index = 0 } = shelf.bookmark() ?? {};
  const left = work.game.id ? work.game : shelf.find(id);
  if (left?.revision && left.id !== game.id && shelf.find(left.id)) {
    const back = () => work.open(shelf.find(left.id) ?? left, index);
    toast(`Your ${left.name || "game"} is kept under Games.`, { action: ["Go back", back] });
  }
  return work.open(game);
}

/**
 * Opens a game from outside. It joins the user's own, unless it is there already.
 * @param {Texts} texts
 * @param {boolean} completes It has all of the game on the bench, which therefore goes.
 */
export function welcome({ rules, levels }, completes = false) {
  if (completes) shelf.remove(work.game.id);
  const known = shelf.list().find((game) => game.rules === rules && game.levels === levels);
  return switchTo(known ?? shelf.save({ id: "", name: "", rules, levels }));
}

/**
 * @param {shelf.Game} game
 * @param {string} about
 */
function card(game, about) {
  const onclick = () => {
    dialog.close();
    switchTo(shelf.find(game.id) ?? game);
  };
  const text = [
    make("b", {}, game.name || "(no name)"),
    make("span", { className: "muted" }, about),
  ];
  return make(
    "button",
    { className: "card", onclick, ariaCurrent: `${game.id === work.game.id}` },
    ...text,
  );
}

/** @type {shelf.Game[]} Those deleted in this tab, which can still be brought back. */
const deleted = [];

/** @param {shelf.Game} game */
function ownCard(game) {
  const remove = () => {
    shelf.remove(game.id);
    deleted.push(game);
    if (game.id === work.game.id) resume();
    fill();
    dialog.querySelector("button")?.focus();
  };
  const when = new Date(game.savedAt ?? 0).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "medium",
  });
  const levels = plural(game.levels.match(/\b(board|file) *:/g)?.length ?? 0, "level");
  const cross = button("×", remove, { ariaLabel: `Delete ${game.name}`, title: "Delete" });
  return make("div", { className: "own" }, card(game, `${levels} · ${when}`), cross);
}

/** @param {shelf.Game} game */
function deletedCard(game) {
  const restore = () => {
    shelf.save(.../** @type {[shelf.Game]} */ (deleted.splice(deleted.indexOf(game), 1)));
    fill();
    dialog.querySelector("button")?.focus();
  };
  return button(`Bring back ${game.name || "the game"}`, restore, { className: "card deleted" });
}

function fill() {
  /** @type {[string, HTMLElement[]][]} */
  const groups = [
    [
      "Your games, kept in this browser",
      [...shelf.list().map(ownCard), ...deleted.map(deletedCard)],
    ],
  ];
  for (const [group, members] of Map.groupBy(examples, (example) => example.group)) {
    groups.push([group, members.map((example) => card(gameOf(example), example.about))]);
  }
  const sections = groups.flatMap(([name, cards]) =>
    cards.length ? [make("h3", {}, name), make("div", {}, ...cards)] : [],
  );
  byId("cards").replaceChildren(...sections);
}

byId("games").onclick = () => {
  fill();
  dialog.showModal();
};
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
// Or the keys that are meant for the game would go to the button.
dialog.onclose = () => byId("games").blur();
work.on("checked", () => {
  byId("name").textContent = work.good?.name || work.game.name || "(no name)";
  document.title = `${byId("name").textContent} · gridwright`;
});
addEventListener("beforeunload", (event) => shelf.unsaved.size && event.preventDefault());
