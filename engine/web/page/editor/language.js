// Colours for RON, and for the formulas inside its strings.

import {
  HighlightStyle,
  StreamLanguage,
  indentService,
  syntaxHighlighting,
} from "@codemirror/language";
import { tags } from "@lezer/highlight";
/** @import { StringStream } from "@codemirror/language" */

/**
 * @typedef {object} State
 * @property {string | null} closer What ends the string that it is in.
 * @property {boolean} isFormula Whether that string is one.
 * @property {string} key The latest key without quotes.
 * @property {number} comments How many block comments are open.
 */

export const OPERATOR_WORDS = ["and", "or", "not", "xor"];
const CONSTANTS = /^(true|false|far|up|down|left|right|stay|rows?|cols?|me|it)$/;
/** The strings of these keys are plain text. */
const PLAIN = new Set(
  `name about say else otherwise color layer sprite glyph patterns aliases fill comments title
  starts end row_end accept above below Say`.split(/\s+/),
);

/**
 * @param {StringStream} stream
 * @param {State} state
 */
function inString(stream, state) {
  if (stream.match(state.closer ?? "")) {
    state.closer = null;
    return "string";
  }
  if (state.closer === '"' && stream.match(/^\\./)) return "string";
  if (state.isFormula) {
    if (stream.match(/^\d[\d_]*/)) return "number";
    if (stream.match(/^[\p{L}_][\p{L}\d_]*/u)) {
      if (OPERATOR_WORDS.includes(stream.current())) return "keyword";
      if (stream.peek() === "(") return "variableName.function";
      return CONSTANTS.test(stream.current()) ? "atom" : "variableName";
    }
    if (stream.match(/^[^\p{L}\d_"\\]+/u)) return "operator";
  }
  if (!stream.match(/^[^"\\]+/)) stream.next();
  return "string";
}

/**
 * @param {StringStream} stream
 * @param {State} state
 * @param {boolean} hasFormulas
 */
function token(stream, state, hasFormulas) {
  if (state.closer !== null) return inString(stream, state);
  if (stream.match("/*")) state.comments++;
  else if (state.comments && stream.match("*/")) state.comments--;
  else if (state.comments) stream.next();
  else if (stream.match("//")) stream.skipToEnd();
  else return outside(stream, state, hasFormulas);
  return "comment";
}

/**
 * @param {StringStream} stream
 * @param {State} state
 * @param {boolean} hasFormulas
 */
function outside(stream, state, hasFormulas) {
  if (stream.eatSpace()) return null;
  if (stream.match(/^"(?:[^"\\]|\\.){0,200}"(?=\s*:)/)) return "variableName.definition";
  if (stream.match(/^(r#*)?"/)) {
    state.closer = `"${stream.current().slice(1, -1)}`;
    state.isFormula = hasFormulas && !PLAIN.has(state.key);
    return "string";
  }
  if (stream.match(/^-?\d[\d_]*/)) return "number";
  if (stream.match(/^(true|false)\b/)) return "atom";
  if (!stream.match(/^\w+/)) {
    stream.next();
    return "punctuation";
  }
  const isName = /^[A-Z]/.test(stream.current());
  if (!["Above", "Below"].includes(stream.current())) state.key = stream.current();
  return isName ? "typeName" : "propertyName";
}

const colors = HighlightStyle.define([
  { tag: tags.comment, class: "code-comment" },
  { tag: tags.string, class: "code-text" },
  { tag: tags.variableName, class: "code-name" },
  { tag: tags.definition(tags.variableName), class: "code-definition" },
  { tag: tags.function(tags.variableName), class: "code-function" },
  { tag: [tags.keyword, tags.operator], class: "code-operator" },
  { tag: [tags.number, tags.atom], class: "code-constant" },
  { tag: tags.typeName, class: "code-step" },
  { tag: [tags.propertyName, tags.punctuation], class: "code-key" },
]);

/** A new line is as deep as the one before it, or deeper if that leaves a bracket open. */
const indentation = indentService.of((context, at) => {
  const { text, from } = context.lineAt(at, -1);
  return context.lineIndent(from, -1) + (/[([{]\s*$/.test(text) ? context.unit : 0);
});

/** @param {boolean} hasFormulas */
export function ron(hasFormulas) {
  const language = StreamLanguage.define({
    /** @returns {State} */
    startState: () => ({ closer: null, isFormula: false, key: "", comments: 0 }),
    token: (stream, state) => token(stream, state, hasFormulas),
    languageData: { commentTokens: { line: "//" }, closeBrackets: { brackets: ["(", "[", "{"] } },
  });
  return [language, indentation, syntaxHighlighting(colors)];
}
