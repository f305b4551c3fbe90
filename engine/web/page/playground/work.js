// The game on the bench: its two texts, and what the engine makes of them.

import { EditorView } from "@codemirror/view";
import { byId } from "../dom.js";
import { assist } from "../editor/assist.js";
import { Editor } from "../editor/editor.js";
import { ron } from "../editor/language.js";
import { Engine, unlessStopped } from "../engine.js";
import { isSameSubject } from "../requests.js";
import { manual } from "./data.js";
import * as shelf from "./shelf.js";
import { toast } from "./toast.js";
/** @import { EditorState } from "@codemirror/state" */
/** @import { Change, Level, Mark, Subject, Title } from "../requests.js" */

/**
 * @typedef {"edit" | "game" | "checked" | "subject"} News A text was edited; another game was
 *   opened; the texts were checked; another level or other rules are in play.
 */

/** After a key, so that half a word is not marked as a mistake. */
const TYPING_PAUSE_MS = 150;

class Work {
  /** For requests that run no rule, and so are soon answered. */
  clerk = new Engine();
  #inspector = new Engine();
  /** @type {shelf.Game} */
  game = { id: "", name: "", rules: "", levels: "" };
  /** @type {(Title & {text: string}) | null} The last rules without a mistake. */
  good = null;
  /** @type {Level[]} The last that could be read. */
  levels = [];
  index = 0;
  /** @type {Subject | null} */
  subject = null;
  /** @type {{rules: Mark[], levels: Mark[]}} */
  marks = { rules: [], levels: [] };
  /** Which texts have a mistake that keeps an older version in play. */
  broken = { rules: false, levels: false };
  /** @type {[News, () => void][]} */
  #listeners = [];
  /** @type {Map<string, EditorState[]>} By game, so that to look at another costs no undo. */
  #histories = new Map();
  /** @type {(() => void) | null} Hands in what is being typed outside the editors. */
  flush = null;
  #pause = 0;
  /** @type {Promise<unknown>} */
  #checking = Promise.resolve();
  /** @type {Promise<unknown>} */
  #amending = Promise.resolve();

  constructor() {
    const edited = (/** @type {boolean} */ isTyped) => this.#edited(isTyped);
    this.editors = {
      rules: new Editor(
        byId("rules"),
        "Rules",
        [ron(true), assist(manual.rules), EditorView.lineWrapping],
        edited,
      ),
      levels: new Editor(byId("levels"), "Levels", [ron(false), assist(manual.levels)], edited),
    };
    shelf.onChangeElsewhere((id) => id === this.game.id && this.#adopt(shelf.find(id)));
  }

  /**
   * @param {News} news
   * @param {() => void} listener
   */
  on(news, listener) {
    this.#listeners.push([news, listener]);
  }

  /** @param {News} news */
  #tell(news) {
    for (const [own, listener] of this.#listeners) if (own === news) listener();
  }

  /** @param {shelf.Game} game */
  open(game, index = 0) {
    const { rules, levels } = this.editors;
    this.#histories.set(this.game.id, [rules.view.state, levels.view.state]);
    const [oldRules, oldLevels] = this.#histories.get(game.id) ?? [];
    [this.game, this.good, this.levels, this.index] = [game, null, [], index];
    this.marks = { rules: [], levels: [] };
    rules.load(game.rules, oldRules);
    levels.load(game.levels, oldLevels);
    this.#tell("game");
    this.#settle();
    return this.#check();
  }

  /** @param {number} index */
  select(index) {
    this.index = Math.max(Math.min(index, this.levels.length - 1), 0);
    this.#settle();
    this.#tell("checked");
  }

  /**
   * Changes the levels, after any changes that were asked for before.
   * @param {() => Promise<Change | null>} plan
   */
  amend(plan) {
    const { rules, levels: editor } = this.editors;
    const amend = async () => {
      await (this.#pause ? this.#check() : this.#checking);
      const [levels, state] = [editor.text, rules.view.state.doc];
      const change = await plan();
      if (!change) return;
      const text = await this.clerk.ask("amend", { levels, change });
      // What was typed or opened meanwhile comes first.
      if (editor.text !== levels || rules.view.state.doc !== state) return;
      if (change.kind === "add")
        this.index = change.like === null ? this.levels.length : change.like + 1;
      if (change.kind === "swap") this.index = change.index + Number(this.index === change.index);
      editor.replace(text);
      await this.#checking;
    };
    const done = this.#amending.then(amend);
    this.#amending = done.catch(() => {});
    return done;
  }

  /** Waits until the texts have every change so far, and have been checked. */
  settled() {
    this.flush?.();
    return this.amend(async () => null);
  }

  /** @param {boolean} isTyped */
  #edited(isTyped) {
    const { rules, levels } = this.editors;
    this.#save({
      rules: rules.text,
      levels: levels.text,
      goodRules: this.good?.text ?? this.game.goodRules,
    });
    this.#tell("edit");
    clearTimeout(this.#pause);
    if (isTyped) this.#pause = setTimeout(() => this.#check(), TYPING_PAUSE_MS);
    else this.#check();
  }

  /** @param {Partial<shelf.Game>} changes */
  #save(changes) {
    const [old, game] = [this.game, { ...this.game, ...changes }];
    this.game = shelf.save({
      ...game,
      goodRules: game.goodRules === game.rules ? undefined : game.goodRules,
    });
    if (old.revision && old.id !== this.game.id) {
      toast("Another tab has changed this game too. Both versions are under Games.");
    }
    this.#bookmark();
  }

  #bookmark() {
    shelf.setBookmark({ id: this.game.id, level: this.index });
    byId("unsaved").hidden = shelf.unsaved.size === 0;
  }

  /** @param {shelf.Game | undefined} game As another tab has saved it. */
  #adopt(game) {
    if (!game || game.revision === this.game.revision) return;
    this.game = game;
    this.editors.rules.replace(game.rules, true);
    this.editors.levels.replace(game.levels, true);
    this.#tell("edit");
    this.#check();
  }

  #check() {
    clearTimeout(this.#pause);
    this.#pause = 0;
    this.#inspector.stop();
    return (this.#checking = this.#read(this.game).catch(unlessStopped(toast)));
  }

  /** @param {shelf.Game} game */
  async #read({ rules, levels, goodRules }) {
    const isCurrent = () => rules === this.game.rules && levels === this.game.levels;
    const [checked, outline] = await Promise.all([
      this.clerk.ask("checkRules", { rules }),
      this.clerk.ask("outline", { levels }).catch((/** @type {Error} */ why) => why),
    ]);
    const fallBack = !checked.game && !this.good && goodRules;
    const older = fallBack ? (await this.clerk.ask("checkRules", { rules: goodRules })).game : null;
    if (!isCurrent()) return;
    if (checked.game) this.good = { ...checked.game, text: rules };
    else if (older && goodRules) this.good = { ...older, text: goodRules };
    if (!(outline instanceof Error)) this.levels = outline;
    this.broken = { rules: !checked.game, levels: outline instanceof Error };
    const name = this.good?.name ?? this.game.name;
    if (this.game.revision && name !== this.game.name) this.#save({ name });
    this.#mark("rules", checked.marks);
    this.select(this.index);
    if (this.good)
      this.#inspect(this.good.text, levels, outline instanceof Error ? outline.message : "");
  }

  /**
   * Marks the mistakes in the levels. To find them runs the rules, so it may take long.
   * @param {string} rules
   * @param {string} levels
   * @param {string} unreadable Why they have no outline.
   */
  async #inspect(rules, levels, unreadable) {
    /** @type {(message: string) => Mark[]} */
    const general = (message) => [{ line: 1, column: 1, width: 0, severity: "error", message }];
    const show = (/** @type {Mark[]} */ marks) => {
      if (levels !== this.game.levels) return;
      this.#mark("levels", unreadable && !marks.length ? general(unreadable) : marks);
      this.#tell("checked");
    };
    const asked = this.#inspector.ask("checkLevels", { rules, levels });
    await asked.then(
      show,
      unlessStopped((why) => show(general(why))),
    );
  }

  /**
   * @param {"rules" | "levels"} text
   * @param {Mark[]} marks
   */
  #mark(text, marks) {
    this.marks[text] = marks;
    this.editors[text].mark(marks);
  }

  #settle() {
    const level = this.levels[this.index]?.level;
    const subject = this.good && level ? { rules: this.good.text, level } : null;
    this.#bookmark();
    if (isSameSubject(subject, this.subject)) return;
    this.subject = subject;
    this.#tell("subject");
  }
}

export const work = new Work();
