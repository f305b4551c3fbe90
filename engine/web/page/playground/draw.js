// The Draw tab: the level editor. Each stroke is an edit of the levels' text.

import { Board } from "../board.js";
import { byId, ignoreRepeats, inputById, setIdle } from "../dom.js";
import { Engine, unlessStopped } from "../engine.js";
import { isGameKey } from "../play/controls.js";
import { Palette } from "./brushes.js";
import { Hand } from "./strokes.js";
import { tools } from "./tabs.js";
import { toast } from "./toast.js";
import { work } from "./work.js";
/** @import { Change, Easel, Level, Stroke, Subject } from "../requests.js" */

const engine = new Engine();
const board = new Board(byId("easel"), "The level. Arrows move, Space paints, Delete erases.");
const palette = new Palette(() => advise());
/** @type {Easel | null} */
let easel = null;
/** @type {Subject | null | undefined} What is on the easel, or on its way there. */
let drawn;
const hand = new Hand(board, { easel: () => easel, brush: () => palette.brush, paint });

/** @param {string} [trouble] */
function advise(trouble) {
  const { brush } = palette;
  const advice =
    brush === "walls"
      ? "Tap between two cells, or drag along a line. By keys: Shift and an arrow."
      : brush?.isRigid
        ? "One stroke is one piece. By keys: Shift and the arrows, then Space."
        : "Tap or drag to paint; the right button erases. By keys: the arrows and Space.";
  const idle =
    easel && !easel.hasGrid ? "These boards have no grid to paint. Edit them under Levels." : "";
  byId("advice").textContent = trouble ?? (brush ? advice : idle);
  byId("advice").classList.toggle("trouble", trouble !== undefined);
}

/**
 * The cells that can be painted, if the rules add others around them.
 * @param {Easel} easel
 */
function insidePadding({ picture, area: { top, left, rows, cols } }) {
  const length = rows * cols < picture.rows * picture.cols ? rows * cols : 0;
  return Array.from(
    { length },
    (_, at) => (top + Math.floor(at / cols)) * picture.cols + left + (at % cols),
  );
}

/**
 * @param {Easel | null} shown
 * @param {string} [trouble]
 */
function show(shown, trouble) {
  easel = shown;
  const flawed = typeof shown?.flawedCell === "number" ? [shown.flawedCell] : [];
  board.show(shown?.picture ?? null, {
    ...board.marks,
    flawed,
    offered: shown ? insidePadding(shown) : [],
  });
  palette.show(shown);
  for (const side of /** @type {const} */ (["rows", "cols"])) {
    Object.assign(inputById(side), { value: shown?.area[side] ?? "", disabled: !shown });
  }
  advise(trouble);
}

function refresh() {
  const { subject, index, levels } = work;
  if (tools.current !== "draw") return;
  const title = inputById("title");
  const name = work.game.naming?.index === index ? work.game.naming.name : levels[index]?.name;
  // A space that has just been typed is not in the name yet, and must stay.
  if (title.value.trim() !== name) title.value = name ?? "";
  title.disabled = !levels[index] || work.broken.levels;
  setIdle(byId("earlier"), index === 0);
  setIdle(byId("later"), index + 1 >= levels.length);
  if (subject === drawn) return;
  drawn = subject;
  if (!subject) return show(null);
  /** @type {typeof show} */
  const showIfCurrent = (...shown) => {
    if (subject === work.subject) show(...shown);
  };
  engine.ask("easel", { subject }).then(
    showIfCurrent,
    unlessStopped((why) => showIfCurrent(null, why)),
  );
}

/**
 * Changes the level that is shown now, even if another is by the time that its turn comes.
 * @param {(index: number, subject: Subject) => Promise<Change | null> | Change | null} plan
 */
function amend(plan) {
  const { index, editors } = work;
  const rules = editors.rules.view.state.doc;
  const planned = async () => {
    const [level, good] = [work.levels[index]?.level, work.good];
    if (work.broken.levels) throw new Error("Mend the mistake under Levels first, or undo it.");
    const isThere = level && good && rules === editors.rules.view.state.doc;
    return isThere ? plan(index, { rules: good.text, level }) : null;
  };
  const fail = unlessStopped((why) => {
    tools.show("draw");
    show(easel, why);
  });
  return work.amend(planned).catch(fail);
}

/**
 * @param {number} index
 * @param {Subject} subject The level at `index`.
 * @param {Stroke} stroke
 * @param {Subject} from What the stroke is made on.
 * @returns {Promise<Change>}
 */
async function redraw(index, subject, stroke, from = subject) {
  const [board, notes] = await Promise.all([
    engine.ask("paint", { subject: from, stroke }),
    engine.ask("notes", { subject }),
  ]);
  return { kind: "redraw", index, board, notes };
}

/** @param {Stroke} stroke */
function paint(stroke) {
  amend((index, subject) => redraw(index, subject, stroke));
}

/**
 * @param {Stroke} stroke What makes the new level of the one at hand.
 * @param {string} name
 */
function addLevel(stroke, name = "") {
  return amend(async (after, subject) => ({
    kind: "add",
    after,
    like: subject.level,
    name,
    board: await engine.ask("paint", { subject, stroke }),
  }));
}

byId("add").onclick = async () => {
  const rules = work.good?.text;
  if (!rules) return;
  if (work.levels.length) await addLevel({ kind: "clear" });
  else {
    /** @returns {Promise<Change>} */
    const first = async () => ({
      kind: "add",
      after: null,
      like: null,
      name: "",
      board: await engine.ask("blank", { rules }),
    });
    await work.amend(first).catch(unlessStopped(toast));
  }
  tools.show("draw");
};
byId("copy").onclick = () => {
  const name = work.levels[work.index]?.name;
  addLevel({ kind: "erase", cells: [] }, name ? `${name} (copy)` : "");
};
ignoreRepeats(byId("delete"));
byId("delete").onclick = () => amend((index) => ({ kind: "remove", index }));
byId("earlier").onclick = () =>
  amend((index) => (index ? { kind: "swap", index: index - 1 } : null));
byId("later").onclick = () =>
  amend((index) => (index + 1 < work.levels.length ? { kind: "swap", index } : null));
byId("title").oninput = () => work.nameLevel(inputById("title").value.trim());
byId("title").onblur = () => work.settled();

/** @type {{from: Subject, to?: string} | null} Steps in size all start from one level, so that to step back loses nothing. */
let resized = null;
byId("rows").onchange = byId("cols").onchange = () => {
  const [rows, cols] = ["rows", "cols"].map((side) =>
    Math.min(Math.max(Math.round(inputById(side).valueAsNumber) || 0, 0), 1e6),
  );
  amend(async (index, subject) => {
    if (resized?.to !== subject.level || resized.from.rules !== subject.rules)
      resized = { from: subject };
    return redraw(index, subject, { kind: "resize", rows, cols }, resized.from);
  });
  amend((_, { level }) => {
    if (resized) resized.to = level;
    return null;
  });
};

/** @param {Level} level */
function identity({ name, level }) {
  return `${name}\n${level}`;
}

/** @param {"undo" | "redo"} way */
function travel(way) {
  const step = async () => {
    const before = work.levels.map(identity);
    if (work.editors.levels[way]()) awaited = before;
    else advise(`There is nothing to ${way}.`);
    return null;
  };
  work.amend(step);
}
/** @type {string[] | null} The levels before an undo, by which the one that it changed is found. */
let awaited = null;
byId("undo").onclick = () => travel("undo");
byId("redo").onclick = () => travel("redo");

document.addEventListener("keydown", (event) => {
  if (!byId("draw").offsetParent) return;
  const { key, ctrlKey, metaKey, shiftKey, target } = event;
  const isField = target instanceof Element && target.closest("input, dialog, .cm-editor");
  const isHistory =
    ctrlKey || metaKey ? !isField && /^[zy]$/i.test(key) : isGameKey(event) && /^[uzy]$/.test(key);
  if (isHistory) travel(shiftKey || key === "y" ? "redo" : "undo");
  else if (/^[1-9]$/.test(key) && isGameKey(event)) palette.choose(Number(key) - 1);
  else if (!hand.onKey(event)) return;
  event.preventDefault();
});

work.on("game", () => {
  engine.stop();
  palette.forget();
  board.marks = {};
});
work.on("checked", () => {
  const [before, { levels }] = [awaited, work];
  awaited = null;
  const now = levels.map(identity);
  const changed = before ? now.flatMap((level, at) => (level === before[at] ? [] : [at])) : [];
  // A level that has only moved stays the one at hand.
  const moved =
    now.length === before?.length && changed.find((at) => now[at] === before[work.index]);
  if (changed.length) work.select(typeof moved === "number" ? moved : changed[0]);
  else refresh();
});
tools.listeners.push(refresh);
