// Drives the playground as a user does.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { browser, folder, writeFile } from "../support.js";
import { site, spot } from "./site.js";

export const PHONE = { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true };
export const address = pathToFileURL(site).href;

/**
 * Stores a bookmark as an earlier visit would, from an empty file, as all files share one storage.
 * An init script would not do: Chromium may lose the storage of a file that uses it so early.
 */
async function bookmark(page, example) {
  writeFile("empty.html", "");
  await page.goto(pathToFileURL(path.join(folder, "empty.html")).href);
  const text = JSON.stringify({ id: `example:${example}`, level: 0 });
  await page.evaluate((text) => localStorage.setItem("gridwright.bookmark", text), text);
}

/** Opens a page in a new profile, offline, on the `first` example. Any error or request fails the test. */
export async function visit(use, { url = address, before, first = "sokoban", ...options } = {}) {
  const context = await browser.newContext({ offline: true, reducedMotion: "reduce", ...options });
  const trouble = [];
  context.setDefaultTimeout(30_000);
  context.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  context.on("weberror", (error) => trouble.push(error.error().stack));
  context.on(
    "request",
    (it) => it.isNavigationRequest() || it.url().startsWith("blob:") || trouble.push(it.url()),
  );
  try {
    const page = await context.newPage();
    if (first) await bookmark(page, first);
    if (before) await context.addInitScript(before);
    await page.goto(url);
    await page.locator("#name:not(:empty)").waitFor();
    await use(page);
  } finally {
    await context.close();
  }
  assert.deepEqual(trouble, []);
}

/** Waits until an element has that text in it. */
export async function says(page, selector, text) {
  const shown = page.locator(selector).filter({ hasText: text }).first();
  await shown.waitFor().catch(async () => {
    assert.fail(
      `${selector} says ${JSON.stringify(await page.locator(selector).allTextContents())}, not ${text}`,
    );
  });
}

export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

export function tab(page, name) {
  return page.getByRole("tab", { name }).click();
}

export async function keys(page, ...names) {
  for (const name of names) await page.keyboard.press(name);
}

export async function example(page, name, level = 1) {
  await page.click("#games");
  await page.locator(".card b").getByText(name, { exact: true }).last().click();
  await says(page, "#name", name);
  await page.locator(`#strip [data-number="${level}"]`).dispatchEvent("click", { detail: 1 });
  await page.locator(".verdict:not(:empty)").waitFor();
}

/** Opens files, given by their names. */
export function open(page, files) {
  const file = ([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  return page.setInputFiles("#files", Object.entries(files).map(file));
}

export function linkTo(game) {
  return `${address}#game=1.${gzipSync(JSON.stringify(game)).toString("base64url")}`;
}

export function scenario(rules, ...boards) {
  const levels = boards.map((board) => `(board: ${JSON.stringify(board)})`);
  return `Scenario(format: 1, rules: "${rules}", levels: [${levels.join(", ")}])`;
}

/** Opens boards under some rules, and waits for the first to be in play. */
export async function bring(page, rules, ...boards) {
  const name = rules.match(/name: "([^"]*)"/)[1];
  await open(page, {
    "own.ron": rules.replace(name, `own ${name}`),
    "own.scenario.ron": scenario("own.ron", ...boards),
  });
  await says(page, "#name", `own ${name}`);
  await page.locator(".verdict:not(:empty), #note:not(:empty)").first().waitFor();
}

/** Clicks a button that downloads so many files. They go to the command line's folder. */
export async function download(page, name, count = 1) {
  const files = [];
  const all = page.waitForEvent("download", (file) => files.push(file) === count);
  await press(page, name);
  await all;
  const save = async (file) => {
    const where = path.join(folder, file.suggestedFilename());
    await file.saveAs(where);
    return { name: file.suggestedFilename(), where, text: readFileSync(where, "utf8") };
  };
  return Promise.all(files.map(save));
}

/** The game's two texts, as *Save* gives them. */
export async function saved(page) {
  const [rules, levels] = await download(page, "Save", 2);
  return { rules: rules.text, levels: levels.text };
}

/** The rows of each board under Levels. */
export async function boards(page) {
  const [, { text }] = await download(page, "Save", 2);
  const rows = (body) => {
    const lines = body.split("\n").slice(1, -1);
    const indent = Math.min(...lines.map((line) => line.search(/\S|$/)));
    return lines.map((line) => line.slice(indent)).join("\n");
  };
  const all = text.matchAll(/board: (?:r"([^"]*)"|("[^"]*"))/g);
  return [...all].map(([, raw, quoted]) => (quoted ? JSON.parse(quoted) : rows(raw)));
}

/** Drags the mouse through places on a board of some size. One place is a click. */
export async function drag(page, board, size, ...places) {
  for (const [index, place] of places.entries()) {
    await page.mouse.move(...(await spot(page, board, size, place)), { steps: index ? 6 : 1 });
    if (!index) await page.mouse.down();
  }
  await page.mouse.up();
}

/** Types at the end of the first line of the rules that has `text` in it. */
export async function typeAfter(page, text, typed) {
  await page.locator("#rules .cm-line", { hasText: text }).first().click();
  await page.keyboard.press("End");
  await page.keyboard.type(typed);
}
