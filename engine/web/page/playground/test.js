// The Test tab: every level against what it expects, as `gridwright test` does it.

import { byId, make, plural, setIdle } from "../dom.js";
import { Job, LONG, keepFresh } from "./job.js";
import { work } from "./work.js";

const job = new Job(byId("test-job"), () => test(false));

function empty() {
  job.clear();
  byId("findings").replaceChildren();
  setIdle(byId("bless"), true);
}

/** @param {boolean} bless */
async function test(bless) {
  const { rules, levels } = work.game;
  empty();
  const result = await job.run("Testing", "test", { rules, levels, bless }, { seconds: LONG });
  if (!result) return;
  if (result.blessed !== null) return work.editors.levels.replace(result.blessed);
  const { findings, failed } = result;
  const count = (/** @type {string} */ verdict) =>
    findings.filter((it) => it.verdict === verdict).length;
  const untested = count("untested") ? `, ${plural(count("untested"), "level")} untested` : "";
  job.tell(`${count("passed")} passed, ${failed} failed${untested}.`, failed ? "bad" : "good");
  byId("findings").replaceChildren(
    ...findings.map(({ verdict, text }) => make("li", { className: verdict }, text)),
  );
  setIdle(byId("bless"), !failed && !untested);
}

byId("bless").onclick = () => byId("bless").ariaDisabled === "true" || test(true);
keepFresh("test", { empty, fill: () => test(false) }, ["edit", "game"]);
