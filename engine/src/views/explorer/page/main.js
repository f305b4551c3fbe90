// Ties the page together: the buttons, the keys and the address.

import { nextMove, roll } from "./advice.js";
import { Graph, NONE } from "./data.js";
import { byId } from "./dom.js";
import { layOutLayers } from "./layers.js";
import { GraphMap } from "./map.js";
import { Panel, describeGraph, remark } from "./panel.js";
import { SetupList } from "./setups.js";
import { layOutShape } from "./shape.js";
import { Slices } from "./slices.js";
import { readTheme } from "./theme.js";
import { Walk } from "./walk.js";
import { missingWords } from "./words.js";
/** @import { Move } from "./data.js" */
/** @import { Layout } from "./layers.js" */

const PLAY_MS = 260;

const graph = new Graph(JSON.parse(byId("data").textContent ?? ""));
const start = graph.packed.solution[0] ?? graph.packed.setups[0]?.state ?? 0;
const playName = graph.packed.goal === "win" && !graph.packed.simulation ? "Play solution" : "Play";
const walk = new Walk(graph);
const darkness = matchMedia("(prefers-color-scheme: dark)");
setDark(darkness.matches);
describeGraph(graph);
walk.jump(start);

const mapCanvas = /** @type {HTMLCanvasElement} */ (byId("map"));
const aspect = Math.max(0.5, mapCanvas.clientWidth / mapCanvas.clientHeight || 1);
/** @type {{layers: Layout, shape?: Layout}} */
const layouts = { layers: layOutLayers(graph, aspect) };
const map = new GraphMap(mapCanvas, walk, layouts.layers, pick);
const panel = new Panel(walk, take, (state) => map.hover(state));
const setupList = new SetupList(graph, jump);
const shaping = new Slices();
/** @type {"layers" | "shape"} */
let view = "layers";
/** @type {number | undefined} The timer, while the solution plays. */
let playing;

/** @param {boolean} dark */
function setDark(dark) {
  document.documentElement.classList.toggle("dark", dark);
}

/** @param {boolean} dark */
function changeTheme(dark) {
  setDark(dark);
  map.theme = readTheme();
  map.redraw();
  panel.paint();
}

function refresh(moved = false) {
  panel.show(moved);
  setupList.show(walk.start);
  map.hover(NONE);
  map.follow();
  writeAddress();
}

function writeAddress() {
  const suffix = view === "shape" ? "&view=shape" : "";
  history.replaceState(null, "", `#state=${graph.ids[walk.state]}${suffix}`);
}

function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const id = fields.get("state") ?? "";
  const state = /^\d+$/.test(id) ? graph.ids.indexOf(Number(id)) : NONE;
  setView(fields.get("view") === "shape" ? "shape" : "layers");
  jump(state === NONE ? start : state);
  if (id && state === NONE) remark(missingWords(graph, id));
}

/** @param {"layers" | "shape"} next */
function setView(next) {
  view = next;
  for (const name of ["layers", "shape"]) byId(name).ariaPressed = String(name === view);
  if (view === "shape" && !layouts.shape && !shaping.work) shaping.start(findShape());
  const layout = layouts[view];
  if (layout && layout !== map.layout) map.show(layout);
  byId("busy").hidden = view !== "shape" || !shaping.work;
}

function* findShape() {
  for (const layout of layOutShape(graph)) {
    if (layout) layouts.shape = layout;
    if (layout) setView(view);
    yield;
  }
  byId("busy").hidden = true;
}

/** @param {number} state */
function jump(state) {
  stop();
  walk.jump(state);
  refresh();
}

/**
 * A click on a neighbour carries the walk on. Any other state is reached afresh.
 * @param {number} state
 */
function pick(state) {
  if (state === walk.state) return;
  const move = graph.moves(walk.state).find((it) => it.to === state);
  if (move) take(move);
  else jump(state);
}

/** @param {Move | undefined} move */
function take(move) {
  if (!move) return;
  stop();
  if (move.to === NONE) return remark("That move leaves this page.");
  walk.take(move);
  refresh(true);
}

function back() {
  stop();
  walk.back();
  refresh();
}

function stop() {
  clearInterval(playing);
  playing = undefined;
  byId("play").textContent = playName;
}

/** Plays on to the end, to the edge of the page, or once round a cycle. */
function togglePlay() {
  if (playing) return stop();
  const passed = new Set();
  const onward = () => {
    const move = nextMove(graph, walk.state);
    const isRound = passed.has(walk.state) && !graph.packed.chance;
    return move?.to === NONE || isRound ? undefined : move;
  };
  const advance = () => {
    const move = onward();
    passed.add(walk.state);
    if (move) walk.take(move);
    if (!onward()) stop();
    refresh(true);
  };
  if (!onward()) return;
  byId("play").textContent = "Pause";
  playing = setInterval(advance, PLAY_MS);
  advance();
}

/**
 * Plays a move in that direction. While a piece is held, no other piece moves. In a game without
 * directions, right goes on and left goes back.
 * @param {string} arrow
 */
function steer(arrow) {
  const moves = graph.moves(walk.state);
  if (!graph.packed.labels.some((label) => label.arrow)) {
    if (arrow === "right") take(nextMove(graph, walk.state) ?? moves[0]);
    if (arrow === "left") back();
    return;
  }
  const { held } = walk;
  const along = moves.filter((move) => move.label.arrow === arrow);
  if (!held) return take(roll(along.filter((it) => it.label === along[0].label)));
  const move =
    along.find((it) => walk.chooses(it, held)) ?? along.find((it) => !it.label.pieces.length);
  if (move) take(move);
  else remark(`The held piece has no move ${arrow} in this graph. Escape lets go of it.`);
}

function letGo() {
  walk.hold(undefined);
  remark("");
  panel.paint();
}

/** @type {Record<string, () => void>} By the id of a button. */
const commands = {
  layers: () => (setView("layers"), writeAddress()),
  shape: () => (setView("shape"), writeAddress()),
  "zoom-in": () => map.zoom(1.6),
  "zoom-out": () => map.zoom(1 / 1.6),
  fit: () => map.fit(),
  theme: () => changeTheme(!document.documentElement.classList.contains("dark")),
  restart: () => jump(walk.start),
  back,
  play: togglePlay,
};

/** @type {Record<string, () => void>} */
const keys = {
  ArrowUp: () => steer("up"),
  ArrowDown: () => steer("down"),
  ArrowLeft: () => steer("left"),
  ArrowRight: () => steer("right"),
  Backspace: back,
  Home: commands.restart,
  Escape: letGo,
  n: () => take(nextMove(graph, walk.state)),
  p: togglePlay,
  v: () => commands[view === "shape" ? "layers" : "shape"](),
  f: commands.fit,
  "+": commands["zoom-in"],
  "=": commands["zoom-in"],
  "-": commands["zoom-out"],
};

for (const [id, command] of Object.entries(commands)) byId(id).addEventListener("click", command);
addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(keys, key)) return;
  event.preventDefault();
  keys[key]();
});
addEventListener("hashchange", readAddress);
addEventListener("resize", () => panel.paint());
darkness.addEventListener("change", () => changeTheme(darkness.matches));
// A page that frames this one tells its own choice.
addEventListener("message", ({ data, source }) => {
  if (source === parent && typeof data?.dark === "boolean") changeTheme(data.dark);
});
map.fit();
readAddress();
