// A level in play. The playground and a downloaded game share it.

import { Board, thumbnail } from "../board.js";
import { button, make, plural, refill, setIdle } from "../dom.js";
import { Engine, unlessStopped } from "../engine.js";
import { START } from "../requests.js";
import { choicesOf, promptOf } from "./choices.js";
import { followPointer, isGameKey, isUndoKey, pressOf } from "./controls.js";
/** @import { Line, Press, Subject, View } from "../requests.js" */

/** A key that is held down gets no further ahead of the engine. */
const MOST_PENDING = 8;
const SHORTEST_TURN_MS = 140;
/** A move that takes longer shows that it is under way. */
const BUSY_MS = 300;
/** For the best score, which a final one is held against. */
const JUDGING_SECONDS = 10;

/**
 * @typedef {object} Host
 * @property {(view: View | null) => void} onView
 * @property {(text: string, isTrouble: boolean) => void} onNote What the last press brought about.
 * @property {Record<string, () => void>} keys More keys.
 */

/** @param {View} view */
function verdictOf(view) {
  const { status, isOver, isSimulation, line, bound, hand, tally, players, hasWin } = view;
  if (view.finalScore) return view.finalScore;
  const unit = isSimulation ? "turn" : "move";
  const length = plural(line.played, unit);
  const progress = bound === null ? length : `${line.played} of ${plural(bound, unit)}`;
  const ending = {
    won: line.setup.length && !line.played ? "Solved!" : `Won in ${length}!`,
    lost: `Lost after ${length}.`,
    drawn: `A draw, after ${length}.`,
    playing: `No ${unit}s are left${players && hasWin ? ": a draw" : ""}.`,
  };
  if (players) [ending.won, ending.lost] = players.map((name) => `${name} wins in ${length}.`);
  const lead = isOver ? ending[status] : hand.asking === "setup" ? "Setup" : progress;
  return [lead, tally].filter(Boolean).join(isOver ? " " : " · ");
}

export class Table {
  engine = new Engine();
  #judge = new Engine();
  /** @type {Subject | null} */
  subject = null;
  /** @type {View | null} */
  view = null;
  /** @type {number | null} The seed of every game. With none, each has a new one. */
  seed = null;
  /** @type {number | null} Of two players, the index of the one for whom the engine moves. */
  opponent = 1;
  /** @type {object | null} Stands for the run that plays by itself, if there is one. */
  #run = null;
  /** The cursor is for those who play by keyboard. */
  #showsCursor = false;

  /**
   * @param {HTMLElement} root
   * @param {Host} host
   */
  constructor(root, host) {
    this.host = host;
    const frame = make("div", { className: "frame" });
    this.board = new Board(frame, "The board. Play with the arrows and Space.");
    this.verdict = make("p", { className: "verdict", role: "status" });
    this.prompt = make("p", { className: "prompt" });
    this.patterns = make("div", { className: "row patterns" });
    this.choices = make("div", { className: "row choices" });
    this.runner = button(
      "Run",
      () => (this.#run ? this.pause() : this.#hasTurns() && this.#simulate()),
      {
        className: "primary",
      },
    );
    this.stepper = button("Step", () => this.#hasTurns() && this.press(["confirm"]), {
      title: "Space",
    });
    this.undo = button("Undo", () => this.press(["undo"]), { title: "U or Z" });
    const restart = button("Restart", () => this.restart(), { title: "R" });
    this.sides = make("select", { ariaLabel: "Who plays", onchange: () => this.#changeSides() });
    // Each tool has a place of its own, so that none moves when another comes or goes.
    this.tools = make("div", { className: "tools" }, this.undo, restart);
    this.extras = make("div", { className: "row" }, this.sides);
    const below = [this.verdict, this.prompt, this.choices, this.tools, this.extras];
    root.append(this.patterns, frame, ...below);
    this.root = root;
    followPointer(this.board, this);
    frame.addEventListener("pointerdown", () => (this.#showsCursor = false));
    document.addEventListener("keydown", (event) => root.offsetParent && this.#onKey(event));
    this.#showTools();
  }

  /**
   * Starts a level, and plays as much of `line` as its rules allow.
   * @param {Subject | null} subject
   * @param {Line} line
   * @param {string} [trouble] What to say in place of the story.
   */
  async open(subject, line = START, trouble) {
    this.engine.stop();
    this.pause();
    if (subject !== this.subject) this.root.classList.remove("filling");
    [this.subject, this.view] = [subject, null];
    this.host.onView(null);
    if (!subject) return this.#show(null, "");
    const seed = line.seed ?? this.seed ?? Math.floor(Math.random() * 1e6);
    const asked = this.engine.ask("open", { subject, line: { ...line, seed } });
    const fail = unlessStopped((why) =>
      line.played ? this.open(subject, START, why) : this.#show(null, why),
    );
    await asked.then((view) => this.#show(view, trouble), fail);
  }

  restart() {
    return this.open(this.subject);
  }

  /** @param {Press[]} presses */
  press(presses) {
    this.pause();
    const { opponent } = this;
    if (presses[0] === "undo" && this.view?.players && opponent !== null) {
      return this.#send([{ undoPast: opponent }]);
    }
    return this.#isEnginesMove() ? this.#reply() : this.#send(presses);
  }

  #isEnginesMove() {
    const { view } = this;
    const hasGoal = view?.hasWin || view?.hasScore;
    return Boolean(view?.players && hasGoal && !view.isOver && view.mover === this.opponent);
  }

  /** Lets the engine move, if it is to and is not doing so. */
  async #reply() {
    if (!this.#isEnginesMove() || this.#run || this.engine.pending) return;
    this.prompt.textContent = "The engine is thinking…";
    await this.#send(["reply"]);
  }

  #changeSides() {
    this.opponent = this.sides.value ? Number(this.sides.value) : null;
    this.board.canvas.focus({ preventScroll: true });
    this.#show(this.view);
  }

  /**
   * Plays by itself, for as long as nothing else is pressed.
   * @param {Iterable<Press>} presses
   */
  async run(presses) {
    const run = (this.#run = {});
    this.#showTools();
    for (const press of presses) {
      await this.#send([press]);
      if (this.view?.refusal !== null || this.view.isOver) break;
      const wait = Math.max(this.board.duration + 40, SHORTEST_TURN_MS);
      await new Promise((resolve) => setTimeout(resolve, wait));
      if (run !== this.#run) return;
    }
    if (run === this.#run) this.pause();
  }

  pause() {
    this.#run = null;
    this.#showTools();
  }

  #simulate() {
    /** @returns {Generator<Press>} */
    function* turns() {
      for (;;) yield "confirm";
    }
    this.run(turns());
  }

  /** @param {Press[]} presses */
  async #send(presses) {
    if (!this.view || this.engine.pending > MOST_PENDING) return;
    // A worker that was stopped has lost the game, so it is played again as far as it went.
    const recover = unlessStopped((why) => this.open(this.subject, this.view?.line, why));
    const busy = setTimeout(() => (this.root.ariaBusy = "true"), BUSY_MS);
    await this.engine.ask("press", { presses }).then((view) => this.#show(view), recover);
    clearTimeout(busy);
    this.root.ariaBusy = "false";
  }

  /**
   * Tells how good a final score is.
   * @param {View | null} view
   */
  async #judgeScore(view) {
    this.#judge.stop();
    if (!view?.finalScore || !this.subject) return;
    this.verdict.dataset.status = "playing";
    const job = { subject: this.subject, line: view.line };
    const asked = this.#judge.search("judge", job, { seconds: JUDGING_SECONDS });
    const judged = await asked.catch(() => null);
    if (!judged || view !== this.view) return;
    [this.verdict.textContent] = judged;
    this.verdict.dataset.status = judged[1] ? "won" : "playing";
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (isUndoKey(event)) {
      event.preventDefault();
      this.press(["undo"]);
    }
    if (!isGameKey(event)) return;
    /** @type {Host["keys"]} */
    const keys = { r: () => this.restart(), ...this.host.keys };
    const press = this.view && pressOf(event.key, this.view.hand);
    this.#showsCursor ||= event.key !== "Shift";
    if (Object.hasOwn(keys, event.key)) keys[event.key]();
    else if (press) this.press([press]);
    else return;
    event.preventDefault();
    // Or Space would next press the button that was last clicked.
    if (event.key.startsWith("Arrow")) this.board.canvas.focus({ preventScroll: true });
  }

  /**
   * @param {View | null} view
   * @param {string} [trouble]
   */
  #show(view, trouble = view?.refusal ?? undefined) {
    const follows = this.view !== null && this.view !== view;
    this.view = view;
    const hand = view?.isOver ? undefined : view?.hand;
    const cursor = this.#showsCursor || hand?.values.length ? hand?.cursor : null;
    const marks = {
      cursor,
      chosen: hand?.chosen,
      offered: hand?.asking === "setup" && !hand.isFillingIn ? hand.stops : [],
      broken: hand?.broken,
    };
    this.board.show(view?.picture ?? null, marks, (follows && view) || undefined);
    if (view?.hand.isFillingIn) this.root.classList.add("filling");
    if (!follows) this.#showPatterns(view);
    this.verdict.textContent = view ? verdictOf(view) : "";
    this.verdict.dataset.status = this.statusOfPerson;
    this.prompt.textContent = view && hand ? promptOf(view) : "";
    const choices = view ? choicesOf(view, (it) => this.press(it)) : [];
    // To put these back would take the focus from them.
    const hasRunner = view?.isSimulation && !view.hand.isFillingIn;
    if (!hasRunner || !this.runner.isConnected)
      refill(this.choices, hasRunner ? [this.runner, this.stepper] : choices, this.board.canvas);
    this.#showTools();
    this.#judgeScore(view);
    this.host.onNote(trouble ?? view?.story ?? "", trouble !== undefined);
    this.host.onView(view);
    // The person's own move is seen first.
    if (trouble === undefined) setTimeout(() => this.#reply(), this.board.duration);
  }

  /** How the game stands for whoever plays it here. If that is both players, a win is theirs. */
  get statusOfPerson() {
    const { status, players } = this.view ?? {};
    if (!players || (status !== "won" && status !== "lost")) return status;
    return this.opponent === Number(status === "lost") ? "lost" : "won";
  }

  /** @param {View | null} view */
  #showPatterns(view) {
    const shown = view?.patterns.flatMap(({ name, picture }) => [
      name,
      thumbnail(picture, 160, 64),
    ]);
    this.patterns.replaceChildren(...(shown ?? []));
  }

  #showSides() {
    const players = this.view?.players;
    this.sides.hidden = !players;
    if (!players || this.sides.dataset.players === players.join(" ")) return;
    this.sides.dataset.players = players.join(" ");
    const texts = { 1: `You play ${players[0]}`, 0: `You play ${players[1]}`, "": "Two people" };
    const option = (/** @type {keyof texts} */ value) =>
      make(
        "option",
        { value: `${value}`, selected: value === (this.opponent ?? "") },
        texts[value],
      );
    this.sides.replaceChildren(option(1), option(0), option(""));
  }

  #hasTurns() {
    const { view } = this;
    return Boolean(view?.isSimulation && view.hand.asking !== "setup" && !view.isOver);
  }

  #showTools() {
    const { view } = this;
    this.#showSides();
    const turns = this.#hasTurns();
    setIdle(this.runner, !turns && !this.#run);
    this.runner.textContent = this.#run ? "Pause" : "Run";
    setIdle(this.stepper, !turns);
    setIdle(
      this.undo,
      !view || !(view.line.played || view.line.setup.length || view.hand.chosen.length),
    );
  }
}
