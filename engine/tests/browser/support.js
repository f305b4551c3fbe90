// Writes pages with the built binary, and opens them in Chromium.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

/** @import { Page } from "playwright-core" */

const binary =
  process.env.GRIDWRIGHT ??
  fileURLToPath(new URL("../../../target/debug/gridwright", import.meta.url));

export const folder = mkdtempSync(path.join(tmpdir(), "gridwright-"));
export const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * @param {string} name
 * @param {string} text
 */
export function writeFile(name, text) {
  writeFileSync(path.join(folder, name), text);
}

/** @param {string[]} words */
export function gridwright(...words) {
  const run = spawnSync(binary, words, { cwd: folder, encoding: "utf8" });
  assert.ifError(run.error);
  return run;
}

/**
 * Opens the page of `gridwright graph WORDS`, offline. Any error or request fails the test.
 * @param {string} words
 * @param {(page: Page) => Promise<void>} use
 */
export async function explore(words, use, { fragment = "", ...options } = {}) {
  assert.match(gridwright("graph", ...words.split(" "), "-o", "page.html").stderr, /wrote/);
  const page = await browser.newPage({ offline: true, ...options });
  const trouble = [];
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.stack));
  page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
  try {
    await page.goto(pathToFileURL(path.join(folder, "page.html")) + fragment);
    await drawn(page);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(trouble, []);
  }
}

/** @param {Page} page */
export async function drawn(page) {
  await page.waitForSelector("#busy", { state: "hidden" });
  await page.waitForSelector("#map[aria-busy=false]");
}

/**
 * Where a canvas has the colour of a CSS variable: the middle of those pixels, and their number.
 * @param {Page} page
 * @param {string} variable
 */
export function find(page, variable) {
  return page.evaluate(async (variable) => {
    await new Promise(requestAnimationFrame);
    const canvas = document.getElementById("map");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const hex = getComputedStyle(canvas).getPropertyValue(variable).trim();
    const color = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
    let [x, y, count] = [0, 0, 0];
    for (let pixel = 0; pixel < data.length / 4; pixel++) {
      if (color.some((value, at) => data[4 * pixel + at] !== value)) continue;
      [x, y, count] = [x + (pixel % canvas.width), y + Math.floor(pixel / canvas.width), count + 1];
    }
    return { x: x / count, y: y / count, count };
  }, variable);
}

export const text = (page, id) => page.locator(`#${id}`).textContent();
export const moves = (page) =>
  page.$$eval(".move", (all) =>
    all.map((it) => `${it.children[1].textContent}: ${it.children[2].textContent}`),
  );
export const won = (page) => page.waitForSelector("#outlook:has-text('★')");

/**
 * What a command prints with `--json`.
 * @param {string} words
 * @param {string[]} more Words that have spaces in them.
 */
export function answer(words, ...more) {
  return JSON.parse(gridwright(...words.split(" "), ...more, "--json").stdout);
}

/**
 * Goes to a state by its address.
 * @param {Page} page
 * @param {number | string} id
 */
export function visit(page, id) {
  return page.evaluate(
    (id) =>
      new Promise((resolve) => {
        addEventListener("hashchange", () => resolve(), { once: true });
        location.hash = `state=${id}&view=layers`;
      }),
    id,
  );
}

/**
 * Presses Play, and waits until it has stopped.
 * @param {Page} page
 */
export async function playThrough(page) {
  await page.keyboard.press("p");
  await page.waitForSelector("#play:has-text('Play')");
}
