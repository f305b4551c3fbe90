// The browser's storage, which may be full or forbidden.

/** @typedef {"localStorage" | "sessionStorage"} Store */

/**
 * Null if there is nothing to read.
 * @param {string} key
 * @param {Store} store
 * @returns {any}
 */
export function recall(key, store = "localStorage") {
  try {
    return JSON.parse(window[store].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * Tells whether it was stored. Null removes it.
 * @param {string} key
 * @param {unknown} value
 * @param {Store} store
 */
export function remember(key, value, store = "localStorage") {
  try {
    if (value === null) window[store].removeItem(key);
    else window[store].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** @param {string} prefix */
export function keysWith(prefix) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}
