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
import { complain, toast } from "./toast.js";
/** @import { EditorState } from "@codemirror/state" */
/** @import { Change, Level, Mark, Subject, Title } from "../requests.js" */

/**
 * @typedef {"edit" | "game" | "checked" | "subject"} News A text was edited; another game was
 *   opened; the texts were checked; another level or other rules are in play.
 */

/** After a key, so that half a word is not marked as a mistake. */
const TYPING_PAUSE_MS = 150;
/** After a key, so that a level's name is not undone letter by letter. */
const NAMING_PAUSE_MS = 400;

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
  /** How many games have been opened. An id would not tell, as an example gets one when edited. */
  #opened = 0;
  /** The last change came from another tab. Were this one to save unasked, it could fork the game. */
  #isFollowing = false;
  #pause = 0;
  #namingPause = 0;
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

  /**
   * @param {shelf.Game} game
   * @param {number} index With -1, the first level that is no fixture.
   */
  open(game, index = -1) {
    const { rules, levels } = this.editors;
    this.#histories.set(this.game.id, [rules.view.state, levels.view.state]);
    const [oldRules, oldLevels] = this.#histories.get(game.id) ?? [];
    [this.game, this.good, this.levels, this.index] = [game, null, [], index];
    this.#opened++;
    this.#isFollowing = false;
    this.marks = { rules: [], levels: [] };
    rules.load(game.rules, oldRules);
    levels.load(game.levels, oldLevels);
    this.#tell("game");
    this.#settle();
    const checked = this.#check();
    return game.naming ? this.settled() : checked;
  }

  /** @param {number} index */
  select(index) {
    const wanted = index < 0 ? this.levels.findIndex((level) => !level.isFixture) : index;
    this.index = Math.max(Math.min(wanted, this.levels.length - 1), 0);
    this.#settle();
    this.#tell("checked");
  }

  /**
   * The index of the next or the previous level that is no fixture, if there is one.
   * @param {1 | -1} way
   */
  beside(way) {
    let index = this.index + way;
    while (this.levels[index]?.isFixture) index += way;
    return this.levels[index] ? index : undefined;
  }

  /**
   * Names the level at hand. The name is stored with its game at once, and written into the levels
   * after a pause, before any other change, or when the game is next opened.
   * @param {string} name
   */
  nameLevel(name) {
    this.#save({ naming: { index: this.index, name } });
    clearTimeout(this.#namingPause);
    this.#namingPause = setTimeout(() => this.settled(), NAMING_PAUSE_MS);
  }

  /**
   * Changes the levels, after any changes that were asked for before. Tells whether it did: what
   * is typed or opened meanwhile comes first.
   * @param {() => Promise<Change | null>} plan
   */
  amend(plan) {
    const opened = this.#opened;
    const isOpen = () => opened === this.#opened;
    const amend = async () => {
      await (this.#pause ? this.#check() : this.#checking);
      while (isOpen() && this.game.naming) await this.#writeName(this.game.naming, isOpen);
      if (!isOpen()) return false;
      const [rules, levels] = [this.game.rules, this.editors.levels.text];
      const change = await plan();
      if (!change) return false;
      const text = await this.clerk.ask("amend", { levels, change });
      if (!isOpen() || this.editors.levels.text !== levels || this.game.rules !== rules)
        return false;
      // A name that was typed meanwhile is for a level's place before this change.
      if (this.game.naming && change.kind !== "redraw") return false;
      if (change.kind === "add")
        this.index = change.after === null ? this.levels.length : change.after + 1;
      if (change.kind === "swap") this.index = change.index + Number(this.index === change.index);
      this.editors.levels.replace(text);
      await this.#checking;
      return true;
    };
    const done = this.#amending.then(amend);
    this.#amending = done.catch(() => {});
    return done;
  }

  /** Waits until the texts have every change so far, and have been checked. */
  async settled() {
    await this.amend(async () => null);
  }

  /**
   * Leaves `naming` as it is if the game changes meanwhile.
   * @param {NonNullable<shelf.Game["naming"]>} naming
   * @param {() => boolean} isOpen
   */
  async #writeName(naming, isOpen) {
    const levels = this.editors.levels.text;
    const text = await this.clerk
      .ask("amend", { levels, change: { kind: "rename", ...naming } })
      .catch((/** @type {Error} */ why) => why);
    if (!isOpen() || this.editors.levels.text !== levels || this.game.naming !== naming) return;
    if (text instanceof Error) complain(`No level was named ${naming.name}. ${text.message}`);
    // One save has both the new text and the end of the naming, so a crash loses neither.
    this.game = { ...this.game, naming: undefined };
    if (text instanceof Error || text === levels) this.#save({});
    else this.editors.levels.replace(text);
    await this.#checking;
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
    this.#isFollowing = false;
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
    this.#isFollowing = true;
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
    if (name !== this.game.name && !this.#isFollowing && shelf.isLatest(this.game))
      this.#save({ name });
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
