// The Audit tab: what a level takes, and what it does not need.

import { Board } from "../board.js";
import { byId, make, sentence } from "../dom.js";
import { Engine } from "../engine.js";
import { Job, LONG, keepFresh } from "./job.js";
import { linked } from "./problems.js";
import { work } from "./work.js";
/** @import { Audit, Picture } from "../requests.js" */

const MOST_NAMED = 30;
const job = new Job(byId("audit-job"), fill);
const board = new Board(byId("audited"));
const sketcher = new Engine();

/**
 * @param {string[]} names
 * @param {string} none
 */
function listed(names, none) {
  return (
    names.slice(0, MOST_NAMED).join("; ") + (names.length > MOST_NAMED ? "; and more" : "") || none
  );
}

/**
 * @param {Audit} audit
 * @param {Picture | null} picture
 */
function show({ solutions, deadShare, switches, detours, unneeded, unusedSteps }, picture) {
  const figures = [
    [
      solutions,
      solutions === "1" ? "best solution" : "best solutions",
      "Lines of play that are as good as the best",
    ],
    [
      // A level that can be won is never all dead.
      deadShare === null ? null : `${Math.min(Math.round(100 * deadShare), 99)}%`,
      "dead states",
      "States from which it can no longer be won",
    ],
    [
      switches,
      switches === 1 ? "switch" : "switches",
      "How often the solution turns to another piece",
    ],
    [
      detours,
      detours === 1 ? "detour" : "detours",
      "Moves that take a piece farther from where it ends",
    ],
  ].map(([value, name, title]) =>
    make("div", { title: `${title}` }, make("b", {}, `${value ?? "unknown"}`), `${name}`),
  );
  const parts = unneeded?.map(({ kind, cells }) =>
    kind ? `${kind} ${cells[0]}` : `the wall between ${cells[0]} and ${cells[1]}`,
  );
  const steps = unusedSteps?.map(({ name, line }) => `${name} on line ${line}`);
  byId("figures").replaceChildren(
    make("div", { className: "tiles" }, ...figures),
    make(
      "p",
      {},
      make("b", {}, "Any one of these can go: "),
      parts ? listed(parts, "none; every part is needed") : "unknown",
    ),
    make(
      "p",
      {},
      make("b", {}, "Steps that the solution never uses: "),
      ...linked(steps ? listed(steps, "none") : "unknown"),
    ),
  );
  const cellOf = (/** @type {number[]} */ [row, col]) => row * (picture?.cols ?? 0) + col;
  const flawed = unneeded?.flatMap(({ kind, cells }) => (kind ? cells.map(cellOf) : []));
  const sides = unneeded?.flatMap(({ kind, cells: [a, b] }) =>
    kind ? [] : [[cellOf(a), a[0] === b[0] ? 3 : 1]],
  );
  board.show(picture, { flawed, sides });
}

async function fill() {
  const { subject } = work;
  if (!subject) return;
  // Whatever keeps it from being drawn, the audit tells.
  const sketched = sketcher.ask("sketch", { subject }).then(
    ({ picture }) => picture,
    () => null,
  );
  const audited = job.run("Auditing", "audit", { subject }, { seconds: LONG });
  const picture = await sketched;
  if (subject === work.subject) board.show(picture);
  const audit = await audited;
  if (!audit || subject !== work.subject) return;
  const cut = audit.limit && audit.isSolved ? ` Some figures were stopped by ${audit.limit}.` : "";
  job.tell(sentence(audit.verdict) + cut);
  if (audit.isSolved) show(audit, picture);
}

function empty() {
  job.clear();
  sketcher.stop();
  board.show(null);
  byId("figures").replaceChildren();
}

keepFresh("audit", { empty, fill });
