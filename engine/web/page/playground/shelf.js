// The user's games, in the browser's storage. Each has a key of its own, so that two tabs with
// two games never write over each other.

import { keysWith, recall, remember } from "../memory.js";

/**
 * @typedef {object} Game
 * @property {string} id
 * @property {string} name
 * @property {string} rules
 * @property {string} levels
 * @property {string} [goodRules] The last without a mistake, where `rules` have one.
 * @property {string} [revision] Changes with each save. An example that is unchanged has none.
 * @property {number} [savedAt]
 */

/** @typedef {{id: string, level: number}} Bookmark */

const PREFIX = "gridwright.game.";
const BOOKMARK = "gridwright.bookmark";

/** @type {Map<string, Game>} What the browser would not store lasts as long as the tab. */
export const unsaved = new Map();

export function freshId() {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/**
 * @param {string} id
 * @returns {Game | undefined}
 */
export function find(id) {
  const game = unsaved.get(id) ?? recall(PREFIX + id);
  return typeof game?.rules === "string" && typeof game.levels === "string" ? game : undefined;
}

/** The latest first. */
export function list() {
  const ids = new Set([
    ...keysWith(PREFIX).map((key) => key.slice(PREFIX.length)),
    ...unsaved.keys(),
  ]);
  return [...ids]
    .flatMap((id) => find(id) ?? [])
    .sort((a, b) => (b.savedAt ?? 0) - (a.savedAt ?? 0));
}

/**
 * Returns the game as it is stored. It has a new id if it had none of its own, or if another tab
 * has changed it meanwhile: then both versions are kept.
 * @param {Game} game
 * @returns {Game}
 */
export function save(game) {
  const isOwn = game.revision && (find(game.id) ?? game).revision === game.revision;
  const saved = {
    ...game,
    id: isOwn ? game.id : freshId(),
    revision: freshId(),
    savedAt: Date.now(),
  };
  if (remember(PREFIX + saved.id, saved)) unsaved.delete(saved.id);
  else unsaved.set(saved.id, saved);
  return saved;
}

/** @param {string} id */
export function remove(id) {
  unsaved.delete(id);
  remember(PREFIX + id, null);
}

/** @param {(id: string) => void} tell */
export function onChangeElsewhere(tell) {
  addEventListener(
    "storage",
    ({ key }) => key?.startsWith(PREFIX) && tell(key.slice(PREFIX.length)),
  );
}

/** @param {Bookmark} bookmark */
export function setBookmark(bookmark) {
  remember(BOOKMARK, bookmark, "sessionStorage");
  remember(BOOKMARK, bookmark);
}

/**
 * Where this tab was, or else any tab.
 * @returns {Bookmark | null}
 */
export function bookmark() {
  return recall(BOOKMARK, "sessionStorage") ?? recall(BOOKMARK);
}
