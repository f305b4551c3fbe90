// A passing message at the foot of the page.

import { button, byId, make } from "../dom.js";

const SHOWN_MS = 7000;
let timer = 0;

/**
 * @param {string} text
 * @param {{action?: [string, () => void], stays?: boolean}} options
 */
export function toast(text, { action, stays = false } = {}) {
  const box = byId("toast");
  const close = () => box.replaceChildren();
  const act = () => {
    close();
    action?.[1]();
  };
  const buttons = [
    ...(action ? [button(action[0], act)] : []),
    button("×", close, { ariaLabel: "Close" }),
  ];
  box.replaceChildren(make("p", {}, text), ...buttons);
  clearTimeout(timer);
  timer = stays ? 0 : setTimeout(close, SHOWN_MS);
}

/** Takes away a complaint that may no longer be true. */
export function dismiss() {
  if (!timer) byId("toast").replaceChildren();
}

/**
 * A failure stays until it is closed.
 * @param {unknown} why
 */
export function complain(why) {
  toast(why instanceof Error ? why.message : String(why), { stays: true });
}
