// Completion, and the manual's line on hover.

import { autocompletion } from "@codemirror/autocomplete";
import { hoverTooltip } from "@codemirror/view";
import { make } from "../dom.js";
/** @import { Completion, CompletionContext } from "@codemirror/autocomplete" */
/** @import { EditorState } from "@codemirror/state" */
/** @import { Entry } from "../../site/manual.js" */

/** How far back it looks for the place of a word, in characters. */
const REACH = 50_000;
const TOKENS = /\/\/.*|"(?:[^"\\]|\\.)*("|$)|(\w*)\(|\)/g;

/**
 * What a place is in: a string, a comment, and the brackets of which step.
 * @param {EditorState} state
 * @param {number} at
 */
function surroundings(state, at) {
  const before = state.sliceDoc(Math.max(at - REACH, 0), at);
  const calls = [];
  let [inString, inComment] = [false, false];
  for (const { 0: token, 1: closer, 2: name, index } of before.matchAll(TOKENS)) {
    if (name !== undefined) calls.push(name);
    if (token === ")") calls.pop();
    inString = closer === "";
    inComment = token.startsWith("//") && index + token.length === before.length;
  }
  return { inString, inComment, step: calls.at(-1) ?? "" };
}

/**
 * The entries that apply at a place, the most particular first.
 * @param {Entry[]} manual
 * @param {{inString: boolean, step: string}} place
 */
function entriesAt(manual, { inString, step }) {
  if (inString) return manual.filter((entry) => entry.scope === "formula");
  const own = manual.filter((entry) => entry.scope === step);
  const general = manual.filter((entry) => entry.scope === "file");
  return [...own, ...general.filter(({ word }) => !own.length || /^[A-Z]/.test(word))];
}

/** @param {Entry} entry */
function explain({ usage, meaning }) {
  const parts = meaning.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));
  return make(
    "div",
    { className: "manual" },
    make("code", {}, make("b", {}, usage)),
    make("p", {}, ...parts),
  );
}

/**
 * The names that the rules give: those in front of a colon, and those of `Let` and its like.
 * @param {EditorState} state
 */
function ownNames(state) {
  const names =
    /"([\p{L}_][\p{L}\d_]*)(?:\([^"]*)?"\s*:|\b(?:name|aim|index|names):\s*"([\p{L}\d_ ]+)"/gu;
  const found = [...state.sliceDoc(0, REACH).matchAll(names)];
  return found.flatMap(([, key, named]) => (key ?? named).split(" ")).filter(Boolean);
}

/** @param {Entry[]} manual */
export function assist(manual) {
  /** @param {CompletionContext} context */
  const complete = (context) => {
    const word = context.matchBefore(/[\p{L}_][\p{L}\d_]*/u);
    const place = surroundings(context.state, context.pos);
    const isProse = /\b(about|say|else|name): *"[^"]*$/.test(context.matchBefore(/.*/)?.text ?? "");
    if (place.inComment || (!context.explicit && (!word || isProse))) return null;
    /** @type {Map<string, Completion>} */
    const options = new Map();
    for (const label of place.inString ? ownNames(context.state) : []) {
      if (label !== word?.text) options.set(label, { label, boost: 1 });
    }
    for (const entry of entriesAt(manual, place)) {
      const { word: label } = entry;
      const apply = place.inString || /^[A-Z]/.test(label) ? label : `${label}: `;
      if (!options.has(label)) options.set(label, { label, apply, info: () => explain(entry) });
    }
    return { from: word?.from ?? context.pos, options: [...options.values()] };
  };
  const hover = hoverTooltip(({ state }, at) => {
    const range = state.wordAt(at);
    const place = range && surroundings(state, range.from);
    if (!place || place.inComment) return null;
    const word = state.sliceDoc(range.from, range.to);
    const entries = entriesAt(manual, place).filter((entry) => entry.word === word);
    const create = () => ({ dom: make("div", {}, ...entries.slice(0, 2).map(explain)) });
    return entries.length ? { pos: range.from, end: range.to, above: true, create } : null;
  });
  return [autocompletion({ override: [complete], icons: false }), hover];
}
