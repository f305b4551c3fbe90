// What a game asks for now: in words, and as buttons for those who have no keys.

import { button, make, plural } from "../dom.js";
import { ARROWS, wantsArrow } from "./controls.js";
/** @import { Press, View } from "../requests.js" */

/** A longer range of numbers is typed. */
const MOST_BUTTONS = 12;
const touch = matchMedia("(pointer: coarse)");

/** @param {View} view */
export function promptOf({ hand, isSimulation }) {
  const { asking, subject, low, high, chosen, picks } = hand;
  const other = picks && hand.stops.length ? " X takes the next piece." : "";
  // A name of one letter would tell a player nothing.
  const isNamed = subject.length > 1;
  if (hand.isFillingIn) {
    const how = hand.values.length ? "Tap a cell, then its value." : "Tap a cell.";
    return `Place ${subject}. ${how} ${hand.conditions}`;
  }
  const placed = `Place ${subject}: ${chosen.length} of ${high} chosen.`;
  const walk = `Walk up to ${plural(high, "step")} in one move.`;
  const choose = {
    number: `Choose ${isNamed ? subject : "a number"}, from ${low} to ${high}.`,
    name: `Choose ${isNamed ? subject : "one"}.`,
  };
  const byTouch = {
    setup: `${placed} Tap a cell.`,
    go: isSimulation ? "Run plays it, and Step plays one turn." : "Tap the board to play it.",
    direction: "Swipe, or tap an arrow.",
    cell: "Tap a cell.",
    piece: "Drag a piece.",
    walk,
    slide: "Drag it.",
  };
  const byKeys = {
    setup: `${placed} Click a cell, or use the arrows and Space.`,
    go: isSimulation ? "Space plays one turn." : "Space plays it.",
    direction: `Arrows, or swipe.${other}`,
    cell: "Click a cell, or use the arrows and Space.",
    piece: "Drag a piece, or take it with the arrows, X and Space.",
    walk: walk + other,
    slide: `Drag it, or use the arrows.${other}`,
  };
  return { ...choose, ...(touch.matches ? byTouch : byKeys) }[asking];
}

/**
 * @param {View} view
 * @param {(presses: Press[]) => void} press
 */
export function choicesOf({ hand, actions, isOver, isSimulation }, press) {
  if (hand.isFillingIn) {
    const values = hand.values.map((value, number) => button(value, () => press([{ number }])));
    if (values.length) values.push(button("Empty", () => press(["cancel"]), { title: "Escape" }));
    const done = button("Done", () => press(["done"]), { title: "Full stop" });
    return [
      make("div", { role: "group", ariaLabel: hand.subject, className: "row" }, ...values, done),
    ];
  }
  if (isOver || hand.asking === "setup" || isSimulation) return [];
  /** @type {(label: string, buttons: Node[], className?: string) => HTMLElement} */
  const group = (label, buttons, className = "") =>
    make("div", { role: "group", ariaLabel: label, className: `row ${className}` }, ...buttons);
  /** @type {(text: string, sent: Press, isOn: boolean) => HTMLElement} */
  const option = (text, sent, isOn) =>
    button(text, () => press([sent]), { ariaPressed: `${isOn}` });
  const groups = [];
  if (actions.length > 1 || hand.asking === "go") {
    const isOn = (/** @type {number} */ action) => action === hand.action && hand.asking !== "go";
    const buttons = actions.map((name, action) => option(name, { action }, isOn(action)));
    groups.push(group("Actions", buttons));
  }
  if (wantsArrow(hand)) {
    const buttons = ARROWS.map((arrow, at) =>
      button("↑↓←→"[at], () => press([arrow]), { ariaLabel: arrow }),
    );
    groups.push(group("Directions", buttons, "arrows"));
  } else if (
    hand.asking === "name" ||
    (hand.asking === "number" && hand.high - hand.low < MOST_BUTTONS)
  ) {
    const numbers = Array.from({ length: hand.high - hand.low + 1 }, (_, at) => hand.low + at);
    const buttons = numbers.map((number) =>
      option(hand.names[number] ?? `${number}`, { number }, number === hand.number),
    );
    // A name that is a colour shows it.
    for (const [at, name] of hand.names.entries()) {
      if (buttons[at] && /^[a-z]+$/.test(name))
        buttons[at].style.borderBottom = `6px solid ${name}`;
    }
    groups.push(group(hand.subject, buttons));
  } else if (hand.asking === "number") {
    const [min, max, value] = [hand.low, hand.high, hand.number].map(String);
    const field = make("input", {
      type: "number",
      min,
      max,
      value,
      required: true,
      ariaLabel: hand.subject,
    });
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      press([{ number: field.valueAsNumber }]);
    };
    groups.push(make("form", { className: "row", onsubmit }, field, make("button", {}, "Choose")));
  }
  if (hand.picks > 0 || hand.asking === "walk") {
    groups.push(
      button(hand.asking === "walk" ? "End the walk" : "Let go", () => press(["cancel"])),
    );
  }
  return groups;
}
