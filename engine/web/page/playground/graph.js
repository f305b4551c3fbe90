// The Graph tab: the explorer that `graph -o` writes, in a frame that cannot reach this page.

import { byId, inputById, make, sentence, setIdle } from "../dom.js";
import { download } from "./files.js";
import { Job, LONG, keepFresh } from "./job.js";
import { tools } from "./tabs.js";
import { work } from "./work.js";

const job = new Job(byId("graph-job"), fill);
let page = "";
let address = "";

function empty() {
  job.clear();
  URL.revokeObjectURL(address);
  page = "";
  byId("explorer").replaceChildren();
  setIdle(byId("save-graph"), true);
}

function tellTheme() {
  const dark = document.documentElement.classList.contains("dark");
  byId("explorer").querySelector("iframe")?.contentWindow?.postMessage({ dark }, "*");
}

async function fill() {
  const { subject } = work;
  empty();
  const limits = { seconds: LONG, states: Number(inputById("most-states").value) };
  const graph = subject && (await job.run("Mapping", "graph", { subject }, limits));
  if (!graph || subject !== work.subject) return;
  job.tell(sentence(graph.summary));
  page = graph.page;
  address = URL.createObjectURL(new Blob([page], { type: "text/html" }));
  const frame = make("iframe", { title: "The state graph" });
  frame.sandbox.add("allow-scripts");
  frame.src = address;
  frame.onload = tellTheme;
  byId("explorer").replaceChildren(frame);
  setIdle(byId("save-graph"), false);
}

addEventListener("daylight", tellTheme);
byId("most-states").onchange = fill;
byId("save-graph").onclick = () => page && download("graph.html", page);
// The explorer needs the whole width.
tools.listeners.push(() => document.body.classList.toggle("wide", tools.current === "graph"));
keepFresh("graph", { empty, fill });
