// Small helps with the document. Text from the rules only ever goes into `textContent`.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {string} textContent
 */
export function element(tag, className, textContent) {
  return Object.assign(document.createElement(tag), { className, textContent });
}

/**
 * Marks a button as of no use now. With `disabled`, it would lose the focus.
 * @param {HTMLElement} button
 * @param {boolean} idle
 */
export function setIdle(button, idle) {
  button.setAttribute("aria-disabled", String(idle));
}
