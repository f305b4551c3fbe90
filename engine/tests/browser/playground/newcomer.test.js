// What someone meets who has never seen the page.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { read } from "./site.js";
import {
  address,
  bring,
  drag,
  example,
  keys,
  open,
  press,
  says,
  tab,
  typeAfter,
  visit,
} from "./support.js";

test("it opens on the first level for players, and passes over fixtures", () =>
  visit(
    async (page) => {
      await says(page, "#name", "marble-escape");
      await says(page, "#answer", "Best solution: 2 moves.");
      assert.equal(await page.getByRole("option", { name: /^\d/ }).count(), 10);
      await press(page, "6 fixtures");
      assert.equal(await page.getByRole("option", { name: /^\d/ }).count(), 16);
      await example(page, "sokoban");
      await press(page, "Watch it");
      await press(page, "Next level");
      await says(page, '[role="option"][aria-selected="true"]', /^4 /);
    },
    { first: null },
  ));

test("castle defense tells its range, its casualties and the score that was possible", () =>
  visit(async (page) => {
    await example(page, "castle-defense");
    await says(page, ".verdict", "Range 2");
    for (const col of [0, 1, 2]) await drag(page, "#table", [6, 6], [5, col]);
    await says(page, ".verdict", "0 turns");
    await press(page, "Step");
    await says(page, "#note", /is destroyed.*gets through/);
    await keys(page, "Control+z");
    await says(page, ".verdict", "0 turns");
    await press(page, "Run");
    await says(page, ".verdict", /^Score \d of a possible 12\.$/);
  }));

test("the manual and the tutorial are in the page", () =>
  visit(async (page) => {
    await press(page, "Tutorial");
    await says(page, "#page", "Make more levels");
    await page.locator("#page").getByRole("link", { name: "The rule language" }).last().click();
    await page.locator("#page").getByRole("link", { name: "Faults" }).first().click();
    assert(await page.locator("#page").evaluate((it) => it.scrollTop > 5000));
  }));

test("a fault is a sentence with a link, and a slow move shows that it is under way", () =>
  visit(async (page) => {
    const steps = `If(when: "d == up", then: [Pay("1 / (rows - 1)")]),
      Repeat(times: "9999999 * (d == left)", steps: [Move(who: "hero", dir: "d")])`;
    const rules = read("engine/src/cli/starter/rules.ron");
    await bring(page, rules.replace('Move(who: "hero", dir: "d")', steps), "@.E");
    await keys(page, "ArrowUp");
    await says(page, "#note", /^line \d+: fault/);
    assert.doesNotMatch(await page.locator("#note").textContent(), /-->|\||--\w/);
    await keys(page, "ArrowLeft");
    await page.locator('#table[aria-busy="true"]').waitFor();
  }));

test("levels outlast a rename or a typo in their rules, and a link tells of the typo", () =>
  visit(async (page) => {
    const rules = read("rules/sokoban.ron");
    await open(page, { "depot.ron": rules.replace('"sokoban"', '"depot"') });
    await says(page, "#name", "depot");
    await says(page, "#answer", "15 moves");
    await open(page, { "other.ron": rules.replace("entities", "entitys") });
    await says(page, "#problems", "entitys");
    await says(page, "#strip", "Round the pillar");
    await press(page, "Copy link");
    await says(page, "#toast", "The rules have a mistake");
    await page.click("#games");
    await says(page, ".own", "12 levels");
  }));

test("the generator's defaults suit a game with a setup, and the explorer follows the theme", () =>
  visit(async (page) => {
    await example(page, "castle-defense");
    await tab(page, "Generate");
    await page.fill("#vary", "all");
    await page.locator("#wish button").click();
    const cards = page.locator("#suggestions button");
    for (const index of [0, 1]) await cards.nth(index).click();
    await says(page, "#suggestions button:nth-child(1)", "now level 3");
    await says(page, "#suggestions button:nth-child(2)", "now level 2");
    await tab(page, "Graph");
    await page.frameLocator("iframe").locator("h1").waitFor();
    await page.click("#daylight");
    await page.frameLocator("iframe").locator("html.dark").waitFor();
  }));

test("a missing bracket is called that", () =>
  visit(async (page) => {
    await typeAfter(page, "strength: 1),", ' Remove(who: "box",');
    await keys(page, "Delete");
    await says(page, "#problems", "is missing");
  }));

test("it plays and solves in Firefox", async () => {
  const executablePath = process.env.FIREFOX ?? "/usr/bin/firefox-esr";
  const firefox = await puppeteer.launch({ browser: "firefox", executablePath });
  try {
    const [page, errors] = [await firefox.newPage(), []];
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(address);
    const shows = (selector, text) =>
      page.waitForFunction(
        (at, it) => document.querySelector(at)?.textContent.includes(it),
        {},
        selector,
        text,
      );
    await shows("#answer", "Best solution: 2 moves.");
    await page.click("#answer button");
    await shows(".verdict", "Won in 2 moves!");
    await page.click("#games");
    await shows("#cards", "castle-defense");
    assert.deepEqual(errors, []);
  } finally {
    await firefox.close();
  }
});
