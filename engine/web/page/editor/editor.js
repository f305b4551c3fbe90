// One text in CodeMirror.

import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  isolateHistory,
  redo,
  undo,
} from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, Transaction } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
/** @import { Extension } from "@codemirror/state" */
/** @import { Mark } from "../requests.js" */

export class Editor {
  /**
   * @param {HTMLElement} parent
   * @param {string} label
   * @param {Extension} language
   * @param {(isTyped: boolean) => void} onChange
   */
  constructor(parent, label, language, onChange) {
    const keys = [closeBracketsKeymap, defaultKeymap, historyKeymap, searchKeymap, lintKeymap];
    /** @param {Transaction} change */
    const isTyped = (change) => ["input", "delete"].some((event) => change.isUserEvent(event));
    this.extensions = [
      language,
      [lineNumbers(), highlightActiveLine(), highlightSpecialChars(), highlightSelectionMatches()],
      [history(), bracketMatching(), closeBrackets(), indentUnit.of("    ")],
      // Otherwise Tab leaves the editor, as those who have only a keyboard need it to.
      keymap.of([{ key: "Tab", run: acceptCompletion }, ...keys.flat()]),
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of(({ docChanged, transactions }) => {
        const isOwn = transactions.some((change) => !change.annotation(Transaction.remote));
        if (docChanged && isOwn) onChange(transactions.some(isTyped));
      }),
    ];
    this.view = new EditorView({ parent });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  /**
   * Starts on another text, with nothing to undo unless it is that of an `earlier` state.
   * @param {string} text
   * @param {EditorState} [earlier]
   */
  load(text, earlier) {
    const fresh = () => EditorState.create({ doc: text, extensions: this.extensions });
    this.view.setState(earlier?.doc.toString() === text ? earlier : fresh());
  }

  /**
   * Changes the text, as one step to undo.
   * @param {string} text
   * @param {boolean} isRemote It comes from another tab, so nobody is told.
   */
  replace(text, isRemote = false) {
    const old = this.text;
    if (text === old) return;
    let [from, kept] = [0, 0];
    const shorter = Math.min(old.length, text.length);
    while (from < shorter && old[from] === text[from]) from++;
    while (kept < shorter - from && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    const changes = { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
    const annotations = [isolateHistory.of("full"), Transaction.remote.of(isRemote)];
    this.view.dispatch({ changes, annotations });
  }

  undo() {
    return undo(this.view);
  }

  redo() {
    return redo(this.view);
  }

  /** @param {Pick<Mark, "line" | "column" | "width">} mark */
  #rangeOf({ line: number, column, width }) {
    const { doc } = this.view.state;
    const line = doc.line(Math.min(Math.max(number, 1), doc.lines));
    // The engine counts characters, and JavaScript counts halves of some.
    const offset = (/** @type {number} */ count) =>
      line.from + [...line.text.slice(0, 2 * count)].slice(0, count).join("").length;
    if (width || column > 1)
      return { from: offset(column - 1), to: offset(column - 1 + Math.max(width, 1)) };
    return { from: line.to - line.text.trimStart().length, to: line.to };
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    const diagnostics = marks.map((mark) => ({ ...mark, ...this.#rangeOf(mark) }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  /** @param {Pick<Mark, "line" | "column" | "width">} mark */
  reveal(mark) {
    const { from, to } = this.#rangeOf(mark);
    const effects = EditorView.scrollIntoView(from, { y: "center" });
    this.view.dispatch({ selection: { anchor: from, head: to }, effects });
    this.view.focus();
  }
}
