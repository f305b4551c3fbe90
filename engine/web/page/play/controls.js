// What keys and pointers mean in a game.

/** @import { Board } from "../board.js" */
/** @import { Arrow, Hand, Press, View } from "../requests.js" */

/** @type {Arrow[]} */
export const ARROWS = ["up", "down", "left", "right"];
/** A pointer that goes less far, in pixels, has tapped. */
const SWIPE = 22;

/** @type {Record<string, Press>} */
const KEYS = {
  ...{ ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" },
  ...{ w: "up", s: "down", a: "left", d: "right" },
  ...{ " ": "confirm", Enter: "confirm", Escape: "cancel", x: "next", ".": "done" },
  ...{ u: "undo", z: "undo", Backspace: "undo" },
};

/**
 * Whether a key is for the game, and not for what has the focus.
 * @param {KeyboardEvent} event
 */
export function isGameKey({ target, key, ctrlKey, metaKey, altKey, defaultPrevented }) {
  if (ctrlKey || metaKey || altKey || defaultPrevented || !(target instanceof Element))
    return false;
  if (target.closest("input, select, dialog, .cm-editor")) return false;
  return !(target.closest("button, summary, a") && [" ", "Enter"].includes(key));
}

/** @param {KeyboardEvent} event */
export function isUndoKey({ target, key, ctrlKey, metaKey }) {
  const isField = target instanceof Element && target.closest("input, dialog, .cm-editor");
  return (ctrlKey || metaKey) && key === "z" && !isField;
}

/**
 * @param {string} key
 * @param {Hand} hand
 * @returns {Press | undefined}
 */
export function pressOf(key, { asking, low, high }) {
  if (Object.hasOwn(KEYS, key)) return KEYS[key];
  if (/^[1-9]$/.test(key) && !["number", "setup"].includes(asking))
    return { action: Number(key) - 1 };
  if (/^\d$/.test(key) && asking === "number" && low >= 0 && high <= 9)
    return { number: Number(key) };
  return /^[\p{L}\d-]$/u.test(key) ? { letter: key } : undefined;
}

/** @param {Hand} hand */
export function wantsArrow({ asking }) {
  return ["direction", "walk", "slide"].includes(asking);
}

/**
 * @param {number} down
 * @param {number} right
 */
function arrowOf(down, right) {
  return ARROWS[Math.abs(down) > Math.abs(right) ? Number(down > 0) : 2 + Number(right > 0)];
}

/**
 * What it means to put a pointer down on a cell.
 * @param {number} cell
 * @param {Hand} hand
 * @returns {Press[]}
 */
function touch(cell, hand) {
  if (hand.values.length) return [{ point: cell }];
  if (["setup", "cell", "piece"].includes(hand.asking)) return [{ point: cell }, "confirm"];
  if (hand.asking === "name" && !hand.stops.includes(cell)) return [{ point: cell }];
  const isOtherPiece = hand.stops.includes(cell) && !hand.chosen.includes(cell);
  return isOtherPiece ? ["cancel", { point: cell }, "confirm"] : [];
}

/**
 * A tap chooses a cell or a piece, or else goes toward it. A swipe is an arrow, and a drag is one
 * for each cell.
 * @param {Board} board
 * @param {{view: View | null, press: (presses: Press[]) => Promise<unknown>}} table
 */
export function followPointer(board, table) {
  /** @type {{from: number[], chose: boolean, went: boolean, ready: Promise<unknown>} | null} */
  let gesture = null;
  const { canvas, frame } = board;
  /** @type {(ready: Promise<unknown>, arrow: Arrow, isFirst: boolean, cell?: number) => Promise<unknown>} */
  const go = async (ready, arrow, isFirst, cell) => {
    await ready;
    const hand = table.view?.hand;
    const goesOn = hand && wantsArrow(hand) && (isFirst || hand.asking !== "direction");
    return goesOn && table.press([{ toward: [ARROWS.indexOf(arrow), cell ?? null] }]);
  };
  frame.onpointerdown = (event) => {
    if (!table.view || event.button !== 0 || !event.isPrimary) return;
    frame.setPointerCapture(event.pointerId);
    const isOn = event.target === canvas && !table.view.isOver;
    const presses = isOn ? touch(board.cellOf(event), table.view.hand) : [];
    const ready = presses.length ? table.press(presses) : Promise.resolve();
    gesture = { from: board.placeOf(event), chose: presses.length > 0, went: false, ready };
  };
  frame.onpointermove = (event) => {
    if (!gesture || !event.isPrimary) return;
    const { from } = gesture;
    const [down, right] = board.placeOf(event).map((place, axis) => place - from[axis]);
    const far = Math.max(Math.abs(down), Math.abs(right));
    if (far * board.size < SWIPE || (table.view?.hand.asking !== "direction" && far < 0.6)) return;
    const arrow = arrowOf(down, right);
    const index = ARROWS.indexOf(arrow);
    gesture.from = board.placeOf(event);
    gesture.from[index >> 1] = from[index >> 1] + (index & 1 ? 1 : -1);
    gesture.ready = go(gesture.ready, arrow, !gesture.went);
    gesture.went = true;
  };
  frame.onpointercancel = () => (gesture = null);
  frame.onpointerup = () => {
    const [ended, view] = [gesture, table.view];
    gesture = null;
    if (!ended || !view) return;
    canvas.focus({ preventScroll: true });
    if (ended.chose || ended.went || view.isOver) return;
    const { hand, picture } = view;
    const anchor = hand.anchor ?? NaN;
    const place = [Math.floor(anchor / picture.cols) + 0.5, (anchor % picture.cols) + 0.5];
    const middle = hand.anchor === null ? [picture.rows / 2, picture.cols / 2] : place;
    const [down, right] = ended.from.map((at, axis) => at - middle[axis]);
    const cell = Math.floor(ended.from[0]) * picture.cols + Math.floor(ended.from[1]);
    if (hand.asking === "go") table.press(["confirm"]);
    else if (hand.chosen.includes(cell)) table.press(["cancel"]);
    else if (hand.anchor === null || Math.max(Math.abs(down), Math.abs(right)) > 0.5) {
      const isOn = ended.from.every(
        (at, axis) => at >= 0 && at < [picture.rows, picture.cols][axis],
      );
      go(ended.ready, arrowOf(down, right), true, isOn && hand.anchor === null ? cell : undefined);
    }
  };
}
