// The user's games, in the browser's storage. Each has a key of its own, so that two tabs with
// two games never write over each other.

import { keysWith, recall, remember } from "../memory.js";
import { fingerprint } from "../packing.js";

/**
 * @typedef {object} Game
 * @property {string} id
 * @property {string} name
 * @property {string} rules
 * @property {string} levels
 * @property {string} [goodRules] The last without a mistake, where `rules` have one.
 * @property {string} [revision] Changes with each save. An example that is unchanged has none.
 * @property {number} [savedAt]
 * @property {{index: number, name: string}} [naming] A level's name that is not in `levels` yet.
 * @property {boolean} [isDeleted] It can still be brought back.
 */

/** @typedef {{id: string, level: number}} Bookmark */

const PREFIX = "gridwright.game.";
const EXPORTED = "gridwright.exported.";
const BOOKMARK = "gridwright.bookmark";

/** @type {Map<string, Game>} What the browser would not store lasts as long as the tab. */
export const unsaved = new Map();

let hasAskedToPersist = false;

function freshId() {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/**
 * @param {string} id
 * @returns {Game | undefined}
 */
function read(id) {
  const game = unsaved.get(id) ?? recall(PREFIX + id);
  return typeof game?.rules === "string" && typeof game.levels === "string" ? game : undefined;
}

/** @param {Game} game */
function write(game) {
  if (remember(PREFIX + game.id, game)) unsaved.delete(game.id);
  else unsaved.set(game.id, game);
  // A browser may clear storage that is not persistent, as Safari does after a week without a visit.
  if (!hasAskedToPersist) navigator.storage?.persist?.().catch(() => {});
  hasAskedToPersist = true;
}

/**
 * Undefined if there is no such game, or it is deleted.
 * @param {string} id
 */
export function find(id) {
  const game = read(id);
  return game?.isDeleted ? undefined : game;
}

/** The latest first. */
export function list({ isDeleted = false } = {}) {
  const ids = new Set([
    ...keysWith(PREFIX).map((key) => key.slice(PREFIX.length)),
    ...unsaved.keys(),
  ]);
  return [...ids]
    .flatMap((id) => read(id) ?? [])
    .filter((game) => Boolean(game.isDeleted) === isDeleted)
    .sort((a, b) => (b.savedAt ?? 0) - (a.savedAt ?? 0));
}

/**
 * Whether it is one of the user's own, and no other tab has changed it.
 * @param {Game} game
 */
export function isLatest(game) {
  return Boolean(game.revision) && (read(game.id) ?? game).revision === game.revision;
}

/**
 * Returns the game as it is stored. It has a new id if it had none of its own, or if another tab
 * has changed it meanwhile: then both versions are kept.
 * @param {Game} game
 * @returns {Game}
 */
export function save(game) {
  const id = isLatest(game) ? game.id : freshId();
  const saved = { ...game, id, revision: freshId(), savedAt: Date.now() };
  write(saved);
  return saved;
}

/**
 * @param {string} id
 * @param {boolean} isDeleted
 */
export function setDeleted(id, isDeleted) {
  const game = read(id);
  if (game) write({ ...game, isDeleted });
}

/**
 * Removes a deleted game from storage. Nothing else ever removes one.
 * @param {string} id
 */
export function purge(id) {
  if (!read(id)?.isDeleted) return;
  unsaved.delete(id);
  remember(PREFIX + id, null);
  remember(EXPORTED + id, null);
}

/** @param {Game} game */
function fingerprintOf({ rules, levels }) {
  return `${fingerprint(rules)}.${fingerprint(levels)}`;
}

/**
 * Records that files hold this version. That has a key of its own, as it is no change to the game.
 * @param {Game} game
 */
export function markExported(game) {
  if (game.revision) remember(EXPORTED + game.id, fingerprintOf(game));
}

/**
 * What of the game is in no file, in words. Empty if files have it all, or it is an example.
 * @param {Game} game
 */
export function exportStatus(game) {
  if (!game.revision) return "";
  const exported = recall(EXPORTED + game.id);
  if (!exported) return "Never saved to a file";
  return exported === fingerprintOf(game) ? "" : "Changed since it was saved to a file";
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
