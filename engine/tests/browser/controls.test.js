// Keys, focus, Play, and small screens.

import assert from "node:assert/strict";
import { test } from "node:test";
import { explore, playThrough, text, won, writeFile } from "./support.js";

const focused = (page) => page.evaluate(() => document.activeElement.id);

async function clickCell(page, [row, col], cols) {
  const size = (await page.locator("#board").boundingBox()).width / cols;
  await page.click("#board", { position: { x: (col + 0.5) * size, y: (row + 0.5) * size } });
}

test("while a piece is held, no arrow moves another", async () => {
  await explore("klotski --level 2", async (page) => {
    await clickCell(page, [0, 1], 4);
    await page.keyboard.press("ArrowDown");
    assert.equal(await text(page, "trail"), "");
    assert.match(await text(page, "remark"), /held piece/);
    await page.keyboard.press("Escape");
    await page.keyboard.press("ArrowDown");
    assert.equal(await text(page, "trail"), "G down");
    await clickCell(page, [4, 1], 4);
    for (const key of ["Right", "Down", "Left"]) await page.keyboard.press(`Arrow${key}`);
    assert.equal(await text(page, "trail"), "G down; G right; G left");
  });
});

test("a piece without a letter can be held too", () =>
  explore("peg-solitaire", async (page) => {
    await clickCell(page, [2, 3], 7);
    await page.keyboard.press("ArrowDown");
    assert.equal(await text(page, "trail"), "");
    await page.keyboard.press("ArrowLeft");
    assert.equal(await text(page, "trail"), "2,3 left");
  }));

test("keys work in capitals", () =>
  explore("klotski", async (page) => {
    const picture = () => page.locator("#map").screenshot();
    const fitted = await picture();
    await page.keyboard.press("+");
    await page.keyboard.press("F");
    await page.waitForSelector("#map[aria-busy=false]");
    assert(fitted.equals(await picture()));
    await page.keyboard.press("N");
    assert.equal(await text(page, "outlook"), "6 moves to a win");
    await page.keyboard.press("V");
    assert.equal(await page.getAttribute("#shape", "aria-pressed"), "true");
    await page.keyboard.press("P");
    await won(page);
  }));

test("the focus stays when a button has no more to do", () =>
  explore("marble-escape", async (page) => {
    await page.focus("#play");
    await page.keyboard.press("Enter");
    await won(page);
    await page.waitForTimeout(100);
    assert.equal(await focused(page), "play");
    await page.focus("#back");
    for (let left = 10; left > 0; left--) await page.keyboard.press("Enter");
    assert.equal(await focused(page), "back");
    await page.focus(".move");
    await playThrough(page);
    assert.equal(await focused(page), "moves");
  }));

test("a simulation plays to its cycle and once round it, and names it", async () => {
  // A blinker, and a cell that dies in the first turn.
  writeFile("seed.txt", ".......\n.OOO..O\n.......\n");
  await explore("seed.txt --rules life", async (page) => {
    assert(await page.isEnabled("#play"));
    assert.equal(await text(page, "cycle"), "Enters a cycle of 2 turns in 1 turn.");
    await playThrough(page);
    assert.equal(await text(page, "trail-name"), "Your walk: 3 turns");
    assert.equal(await text(page, "cycle"), "In a cycle of 2 turns.");
  });
  writeFile("corner.txt", "OO\nO.\n");
  await explore("corner.txt --rules life", async (page) => {
    assert.equal(await text(page, "cycle"), "Comes to rest in 1 turn.");
    await playThrough(page);
    assert.equal(await text(page, "cycle"), "At rest: a turn changes nothing.");
  });
});

test("on a phone the board and its buttons are on the first screen", async () => {
  const viewport = { width: 375, height: 667 };
  const check = async (page) => {
    for (const id of ["#board", "#play"]) {
      const { y, height } = await page.locator(id).boundingBox();
      assert(y >= 0 && y + height <= viewport.height, id);
    }
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
  };
  await explore("klotski", check, { viewport });
  await explore("2048 --level 3 --max-moves 7", check, { viewport });
});
