// The list of games: the user's own, and the examples. To open one never replaces another.

import { button, byId, ignoreRepeats, make, plural } from "../dom.js";
import { examples } from "./data.js";
import * as shelf from "./shelf.js";
import { toast } from "./toast.js";
import { work } from "./work.js";
/** @import { Example } from "./data.js" */
/** @import { Texts } from "../requests.js" */

const dialog = /** @type {HTMLDialogElement} */ (byId("library"));
/** The first of the shipped games that a newcomer sees. */
const WELCOME = "marble-escape";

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
    last ? level : -1,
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
 */
export function welcome({ rules, levels }) {
  const known = shelf.list().find((game) => game.rules === rules && game.levels === levels);
  return switchTo(known ?? shelf.save({ id: "", name: "", rules, levels }));
}

/**
 * @param {shelf.Game} game
 * @param {string | Text} about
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

/** Shows the list after a change, which has taken away the button that had the focus. */
function refill() {
  fill();
  dialog.querySelector("button")?.focus();
}

/**
 * When it was changed and, once they are counted, how many levels it has.
 * @param {shelf.Game} game
 */
function summary(game) {
  const when = new Date(game.savedAt ?? 0).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "medium",
  });
  const text = document.createTextNode(when);
  work.clerk.ask("outline", { levels: game.levels }).then(
    ({ length }) => (text.data = `${plural(length, "level")} · ${when}`),
    () => {},
  );
  return text;
}

/** @param {shelf.Game} game */
function ownCard(game) {
  const remove = () => {
    shelf.setDeleted(game.id, true);
    if (game.id === work.game.id) resume();
    refill();
  };
  const opener = card(game, summary(game));
  opener.append(make("span", { className: "muted" }, shelf.exportStatus(game)));
  const cross = button("×", remove, { ariaLabel: `Delete ${game.name}`, title: "Delete" });
  return make("div", { className: "own" }, opener, cross);
}

/** @param {shelf.Game} game */
function deletedCard(game) {
  const name = game.name || "the game";
  const restore = () => {
    shelf.setDeleted(game.id, false);
    refill();
  };
  const purge = () => {
    if (confirm(`Delete ${name} for good? This cannot be undone.`)) shelf.purge(game.id);
    refill();
  };
  const label = `Bring back ${name}`;
  const restorer = button(label, restore, { className: "card", ariaLabel: label });
  restorer.append(make("span", { className: "muted" }, summary(game)));
  const cross = button("×", purge, {
    ariaLabel: `Delete ${name} for good`,
    title: "Delete for good",
  });
  return make("div", { className: "deleted" }, restorer, cross);
}

function fill() {
  /** @type {[string, HTMLElement[]][]} */
  const groups = [
    ["Your games, kept in this browser", shelf.list().map(ownCard)],
    ["Deleted", shelf.list({ isDeleted: true }).map(deletedCard)],
  ];
  for (const group of new Set(examples.map((example) => example.group))) {
    const members = examples.filter((example) => example.group === group);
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
ignoreRepeats(dialog);
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
// Or the keys that are meant for the game would go to the button.
dialog.onclose = () => byId("games").blur();
work.on("checked", () => {
  byId("name").textContent = work.good?.name || work.game.name || "(no name)";
  document.title = `${byId("name").textContent} · gridwright`;
});
addEventListener("beforeunload", (event) => shelf.unsaved.size && event.preventDefault());
