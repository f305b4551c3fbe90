// Scores, and the list of setups.

import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, explore, playThrough, text, writeFile } from "./support.js";

const chosen = (page) => page.locator("#setups [aria-selected=true] span").allTextContents();

test("a score that is no counter is shown", async () => {
  await explore("2048 --level 3", async (page) => {
    assert.match(await text(page, "facts"), /best score 64, in 5 moves/);
    assert.equal(await text(page, "score"), "Score 32");
    assert.equal(await text(page, "prospect"), "Best from here: 64, in 5 moves");
    await playThrough(page);
    assert.equal(await text(page, "score"), "Score 64");
  });
});

test("every setup is listed with the score that it plays to, best first", () =>
  explore("castle-defense", async (page) => {
    assert.match(await page.locator("aside").innerText(), /20 setups, best first/);
    await page.focus("#play");
    await page.keyboard.press("Tab");
    const scores = new Map();
    for (let left = 20; left > 0; left--) {
      const [setup, result] = await chosen(page);
      const { score } = answer("run castle-defense --level 1 --turns 9 --setup", setup);
      assert.equal(result, `score ${score}`);
      scores.set(setup, score);
      await page.keyboard.press("ArrowDown");
    }
    const listed = [...scores.values()];
    assert.equal(scores.size, 20);
    assert.deepEqual(
      listed,
      listed.toSorted((a, b) => b - a),
    );
    const worst = await chosen(page);
    await playThrough(page);
    assert.equal(await text(page, "score"), `Score ${listed.at(-1)}`);
    await page.click("#restart");
    assert.deepEqual(await chosen(page), worst);
  }));

test("where the least score is best, each setup and move tells what is left to get", () => {
  writeFile(
    "toll.ron",
    `Rules(format: 1, name: "toll", entities: {"hero": ()}, counters: {"paid": (max: 99)},
      board: (legend: {".": "", "@": "hero"}), setup: [Place(who: "hero", count: 1)],
      actions: {"pay": (each: {"n": Range(1, 2)}, steps: [
        Set(name: "paid", to: "paid + n"), Move(who: "hero", dir: "right", must: true)])},
      goal: (win: "any(hero and col == cols - 1)", score: Min("paid")))`,
  );
  writeFile("road.txt", "....\n");
  return explore("road.txt --rules toll.ron", async (page) => {
    assert.match(await page.locator("aside").innerText(), /4 setups/);
    const results = await page.locator(".setup :last-child").allTextContents();
    assert.deepEqual(results, ["score 0", "score 1", "score 2", "score 3"]);
    await page.click(".setup:last-child");
    assert.deepEqual(await page.locator(".verdict").allTextContents(), ["at best 3", "at best 4"]);
    await playThrough(page);
    assert.equal(await text(page, "score"), "Score 3");
  });
});

test("among tens of thousands of setups, the chosen one stays in sight", () => {
  writeFile("hall.txt", `8 8\n2 0 0 0 0 0 0 0\n${"0 0 0 0 0 0 0 0\n".repeat(7)}`);
  const { score } = answer("solve hall.txt --rules laboratory");
  return explore("hall.txt --rules laboratory", async (page) => {
    assert.match(await page.locator("aside").innerText(), /39,711 setups/);
    assert.equal((await chosen(page))[1], `score ${score}`);
    // A scroll replaces the rows, so the row is found and measured in one go.
    const isInSight = () =>
      page.evaluate(() => {
        const row = document.querySelector("#setups [aria-selected=true]");
        const { x, y, width, height } = row.getBoundingClientRect();
        return row.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      });
    await page.focus("#setups");
    for (const key of ["End", "PageUp", "ArrowUp", "Home", "PageDown", "End"]) {
      await page.keyboard.press(key);
      assert(await isInSight(), key);
    }
    assert((await page.locator(".setup").count()) < 50);
    const last = await chosen(page);
    await page.reload();
    assert.deepEqual(await chosen(page), last);
    assert(await isInSight());
  });
});
