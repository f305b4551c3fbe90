// The list of mistakes under the editor, and links from messages to their lines.

import { button, byId, make, refill } from "../dom.js";
import { showSide, texts, tools } from "./tabs.js";
import { work } from "./work.js";
/** @import { Mark } from "../requests.js" */

/**
 * @param {"rules" | "levels"} text
 * @param {Pick<Mark, "line" | "column" | "width">} mark
 */
function reveal(text, mark) {
  if (tools.current === "graph") tools.show("play");
  showSide("texts");
  texts.show(text);
  work.editors[text].reveal(mark);
}

/**
 * A message in which each line of the rules that it names is a link.
 * @param {string} message
 */
export function linked(message) {
  return message.split(/\b((?:line |Rules:)\d+)/).map((part, at) => {
    const line = Number(part.replace(/\D/g, ""));
    return at % 2
      ? button(`line ${line}`, () => reveal("rules", { line, column: 1, width: 0 }), {
          className: "link",
        })
      : part;
  });
}

function show() {
  const rows = /** @type {const} */ (["rules", "levels"]).flatMap((text) => {
    const marks = work.marks[text];
    const tab = texts.tabs.get(text);
    if (tab) tab.dataset.marks = marks.length ? `${marks.length}` : "";
    const row = (/** @type {Mark} */ mark) =>
      make(
        "button",
        { className: mark.severity, onclick: () => reveal(text, mark) },
        make("b", {}, `${tab?.textContent} ${mark.line}`),
        ` ${mark.message}`,
      );
    return marks.map(row);
  });
  refill(byId("problems"), rows);
  const { broken, good } = work;
  const [text, what] = broken.rules ? ["rules", good] : ["levels", work.levels.length];
  const outdated = byId("outdated");
  outdated.hidden = !broken.rules && !broken.levels;
  const [mark] = broken.rules ? work.marks.rules : work.marks.levels;
  const go = () => mark && reveal(broken.rules ? "rules" : "levels", mark);
  const mistake = button("a mistake", go, { className: "link" });
  refill(outdated, [
    `The ${text} have `,
    mistake,
    what ? ". The last good ones stay in play." : ".",
  ]);
}

work.on("checked", show);
