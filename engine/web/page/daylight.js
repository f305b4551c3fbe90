// Light or dark: as the system has it, until the user chooses.

import { recall, remember } from "./memory.js";

const KEY = "gridwright.dark";
const darkness = matchMedia("(prefers-color-scheme: dark)");

/** @param {boolean} dark */
function setDark(dark) {
  document.documentElement.classList.toggle("dark", dark);
  // Canvases do not follow a style sheet by themselves.
  dispatchEvent(new Event("daylight"));
}

/** @param {HTMLElement} toggle */
export function followDaylight(toggle) {
  setDark(recall(KEY) ?? darkness.matches);
  darkness.onchange = () => setDark(recall(KEY) ?? darkness.matches);
  toggle.onclick = () => {
    const dark = !document.documentElement.classList.contains("dark");
    remember(KEY, dark === darkness.matches ? null : dark);
    setDark(dark);
  };
}
