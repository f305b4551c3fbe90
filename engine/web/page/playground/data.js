// What the build has put into the page.

import { byId } from "../dom.js";
/** @import { Entry } from "../../site/manual.js" */

/**
 * @typedef {{group: string, name: string, about: string, rules: string, levels: string}} Example
 * @type {{examples: Example[], manual: {rules: Entry[], levels: Entry[]}, player: string}}
 */
export const { examples, manual, player } = JSON.parse(byId("data").textContent ?? "");
