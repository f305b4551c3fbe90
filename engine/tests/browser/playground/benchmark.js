// Measures the playground. Build it and the release binary first: see docs/playground.md.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { launch } from "../chromium.js";
import { engineIn, read, root, site, spot } from "./site.js";

const binary = process.env.GRIDWRIGHT ?? path.join(root, "target/release/gridwright");
const ROUNDS = Number(process.env.ROUNDS ?? 5);
/** Searches of about a second. */
const SEARCHES = {
  sokoban: "##########\n#   #    #\n# $ $ $. #\n#  ## #. #\n# $  $ . #\n#@  #  ..#\n##########",
  "peg-solitaire": "##ooo##\n##ooo##\nooooooo\nooo.ooo\nooooooo\n##...##\n##...##",
  "lights-out": "11111\n10101\n11011\n10101\n11111",
  "sliding-tiles": "2 5 13 12\n1 0 3 15\n9 7 14 6\n10 11 8 4",
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const report = (name, figure) => console.log(name.padEnd(28), figure);

async function repeat(times, measure) {
  const values = [];
  for (let round = 0; round < times; round++) values.push(await measure(round));
  return values;
}

/** In a new profile, so that nothing is cached. */
async function load(browser) {
  const page = await browser.newPage();
  await page.addInitScript(() => {
    new MutationObserver(() => {
      if (document.querySelector(".verdict")?.textContent) window.playable ??= performance.now();
    }).observe(document, { childList: true, subtree: true });
  });
  await page.goto(pathToFileURL(site).href);
  const milliseconds = await (await page.waitForFunction(() => window.playable)).jsonValue();
  return { page, milliseconds };
}

/** Moves the player to a cell where it has not been, so that no answer is known. */
async function stroke(page, place) {
  await page.evaluate(() => {
    window.answered = new Promise((resolve) => {
      let began;
      addEventListener("pointerup", (event) => (began = event.timeStamp), { once: true });
      const answer = document.querySelector("#answer");
      new MutationObserver(() => {
        if (["good", "bad"].includes(answer.dataset.tone)) resolve(performance.now() - began);
      }).observe(answer, { childList: true, subtree: true });
    });
  });
  await page.mouse.click(...(await spot(page, "#easel", [5, 7], place)));
  const milliseconds = await page.evaluate(() => window.answered);
  await page.waitForTimeout(300);
  return milliseconds;
}

async function timed(work) {
  const began = performance.now();
  return [await work(), performance.now() - began];
}

async function race(ask, folder, game, board) {
  const level = `Scenario(format: 1, rules: "${game}", levels: [(board: ${JSON.stringify(board)})])`;
  const file = path.join(folder, "level.ron");
  writeFileSync(file, level);
  // The page has no symbolic engine, but it has the pattern databases that sliding tiles need.
  const engine = game === "sliding-tiles" ? "auto" : "compiled";
  const words = ["solve", file, "--json", "--threads=1", `--engine=${engine}`, "--max-memory=1G"];
  const pairs = await repeat(ROUNDS, async (round) => {
    // Other rules each time, as the engine remembers what was fast for the last.
    const subject = { rules: read(`rules/${game}.ron`) + " ".repeat(round), level };
    const request = { job: { kind: "solve", subject }, limits: { seconds: 600, megabytes: 1024 } };
    const [best, inPage] = await timed(() => ask("search", request));
    const [line, native] = await timed(() => JSON.parse(execFileSync(binary, words)));
    if (best.limit || best.outcome !== line.status) throw new Error(`${game}: ${best.verdict}`);
    return [inPage, native];
  });
  const [inPage, native] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  report(
    `search, ${game}`,
    `${(inPage / native).toFixed(2)} times the native ${native.toFixed(0)} ms`,
  );
}

const browser = await launch();
const folder = mkdtempSync(path.join(tmpdir(), "gridwright-"));
try {
  report("size, in gzip", `${(gzipSync(readFileSync(site)).length / 1e6).toFixed(2)} MB`);
  const loads = await repeat(ROUNDS, async () => {
    const { page, milliseconds } = await load(browser);
    await page.close();
    return milliseconds;
  });
  report("playable after", `${median(loads).toFixed(0)} ms`);

  const { page } = await load(browser);
  await page.click("#games");
  await page.locator(".card b").getByText("sokoban", { exact: true }).click();
  await page.locator("#answer", { hasText: "15 moves" }).waitFor();
  await page.getByRole("tab", { name: "Draw" }).click();
  await page.getByRole("radio", { name: "player", exact: true }).click();
  const free = "1,1 1,2 1,4 1,5 2,1 2,5 3,2 3,4 3,5"
    .split(" ")
    .map((it) => it.split(",").map(Number));
  const strokes = await repeat(free.length, (at) => stroke(page, free[at]));
  report(
    "from a stroke to the answer",
    `${median(strokes).toFixed(0)} ms, at most ${Math.max(...strokes).toFixed(0)}`,
  );

  const ask = await engineIn(page);
  for (const [game, board] of Object.entries(SEARCHES)) await race(ask, folder, game, board);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
