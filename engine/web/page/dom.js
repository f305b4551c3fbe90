// Small helps with the document. A game's text only ever becomes a text node.

import { byId, setIdle } from "../../src/views/explorer/page/dom.js";

export { byId, setIdle };

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} onclick
 * @param {Partial<HTMLButtonElement>} [properties]
 */
export function button(text, onclick, properties) {
  return make("button", { type: "button", onclick, ...properties }, text);
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Replaces the controls in `parent`, and keeps the focus at its place among them.
 * @param {HTMLElement} parent
 * @param {(Node | string)[]} children
 * @param {HTMLElement} [otherwise] Takes the focus if nothing is at that place.
 */
export function refill(parent, children, otherwise) {
  const controls = () => [...parent.querySelectorAll("button, input")];
  const place = controls().findIndex((control) => control === document.activeElement);
  parent.replaceChildren(...children);
  const heir = controls()[place] ?? otherwise;
  if (place >= 0 && heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} text */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
}

/**
 * Makes a double click or a held Enter in `element` count once, where the second would act on
 * whatever took the place of the first one's target.
 * @param {HTMLElement} element
 */
export function ignoreRepeats(element) {
  const ignore = (/** @type {Event} */ event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  element.addEventListener("click", (event) => event.detail > 1 && ignore(event), true);
  element.addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter") ignore(event);
  });
}
