// The solver's answer for the level at hand, which follows every change.

import { button, byId, sentence } from "../dom.js";
import { Job, LONG } from "./job.js";
import { watch } from "./play.js";
import { work } from "./work.js";
/** @import { Solution } from "../requests.js" */

/** For a search that nobody asked for. */
const BRIEF = 10;
const MOST_KEPT = 100;

const job = new Job(byId("answer"), () => solve(LONG));
/** @type {Map<string, Solution | null>} By level, under the rules `knownFor`. */
const known = new Map();
let knownFor = "";

/** @param {Solution | null} solution */
function tell(solution) {
  if (!solution) return job.tell("These rules have no win or score, so there is nothing to solve.");
  const { outcome, verdict, limit, line } = solution;
  if (outcome === "unsolvable") return job.tell("No solution: this level cannot be won.", "bad");
  const watcher = line.played || line.setup.length ? [button("Watch it", () => watch(line))] : [];
  const longer = button("Search longer", () => solve(LONG));
  if (!solution.isPuzzle && limit) {
    const text = outcome === "found" ? `Too large to solve so far; ${verdict}.` : sentence(verdict);
    return job.tell(text, "", ...(limit === "time" ? [longer] : []));
  }
  if (!solution.isPuzzle) return job.tell(`Under best play: ${verdict}.`, "good", ...watcher);
  if (/^(solved|found a solution)/.test(verdict) && !line.played && line.setup.length)
    return job.tell("This puzzle has a solution.", "good", ...watcher);
  if (outcome === "solved")
    return job.tell(`Best solution: ${verdict.replace(/^solved in /, "")}.`, "good", ...watcher);
  if (outcome === "found") {
    const doubt = verdict.includes("not proven") ? "" : " It is not proven best.";
    return job.tell(sentence(verdict) + doubt, "", ...watcher, longer);
  }
  const more = limit ? [button("Find any solution", () => solve(LONG, true))] : [];
  job.tell(sentence(verdict), limit ? "" : "bad", ...more, ...(limit === "time" ? [longer] : []));
}

/**
 * @param {number} seconds
 * @param {boolean} any Whether the first win will do.
 */
async function solve(seconds, any = false) {
  const { subject } = work;
  job.clear();
  if (!subject) return;
  if (subject.rules !== knownFor || known.size > MOST_KEPT) known.clear();
  knownFor = subject.rules;
  let solution = known.get(subject.level);
  if (solution === undefined)
    solution = await job.run("Solving", "solve", { subject, any }, { seconds });
  if (solution === undefined || subject !== work.subject) return;
  if (!any && !solution?.limit) known.set(subject.level, solution);
  tell(solution);
}

work.on("subject", () => solve(BRIEF));
