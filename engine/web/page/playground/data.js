// What the build has put into the page.

import { byId } from "../dom.js";
/** @import { Entry } from "../../site/manual.js" */
/** @import { Page } from "../../site/pages.js" */

/**
 * @typedef {{group: string, name: string, about: string, rules: string, levels: string}} Example
 * @type {{examples: Example[], manual: {rules: Entry[], levels: Entry[]}, player: string,
 *   pages: Page[]}}
 */
export const { examples, manual, pages, player } = JSON.parse(byId("data").textContent ?? "");
