// What earlier releases stored must open whole. The files in `releases` were captured from those
// releases' pages, and are never edited.

import assert from "node:assert/strict";
import { test } from "node:test";
import { read } from "./site.js";
import { address, saved, says, typeAfter, visit } from "./support.js";

const { link, storage, games } = JSON.parse(
  read("engine/tests/browser/playground/releases/16da840.json"),
);

test("a link of release 16da840 opens whole", () =>
  visit(
    async (page) => {
      await says(page, "#answer", "Best solution: 4 moves.");
      await says(page, "#strip", "2 Zwei Schritte ✓");
      assert.deepEqual(await saved(page), games.linked);
    },
    { url: address + link },
  ));

test("the storage of release 16da840 opens whole, and is edited in place", () =>
  visit(async (page) => {
    await page.evaluate((storage) => {
      sessionStorage.clear();
      Object.assign(localStorage, storage);
    }, storage);
    await page.reload();
    await says(page, '[role="option"][aria-selected="true"]', "2 Zwei Schritte ✓");
    await says(page, "#answer", "Best solution: 2 moves.");
    assert.deepEqual(await saved(page), games.linked);
    await typeAfter(page, "format: 1", " // later");
    await page.click("#games");
    assert.deepEqual(await page.locator(".own b").allTextContents(), ["walk", "unfinished"]);
    await page.locator(".own .card").last().click();
    // Its rules have a mistake, so the last good ones are in play.
    await says(page, "#answer", "Best solution: 3 moves.");
    assert.deepEqual(await saved(page), games.unfinished);
  }));
