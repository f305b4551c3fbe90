// Files, and work that must not be lost.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gridwright } from "../support.js";
import { read, site } from "./site.js";
import {
  address,
  boards,
  download,
  example,
  open,
  press,
  says,
  typeAfter,
  visit,
} from "./support.js";

test("what it saves, the command line reads", () =>
  visit(async (page) => {
    const [rules, levels] = await download(page, "Save", 2);
    assert.deepEqual([rules.name, levels.name], ["sokoban.ron", "sokoban.scenario.ron"]);
    assert.equal(rules.text, read("rules/sokoban.ron"));
    assert.equal(levels.text, read("scenarios/sokoban.ron").replace('"sokoban"', '"sokoban.ron"'));
    assert.equal(gridwright("test", "sokoban.ron").status, 0);
  }));

test("it reads the files of the command line, one by one, and as Windows saves them", () =>
  visit(async (page) => {
    const windows = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
    const levels =
      'Scenario(format: 1, rules: "walk.ron", levels: [(file: "more/all.txt", level: 2, expect: [Solve(moves: 2)])])';
    await open(page, { "walk.scenario.ron": windows(levels) });
    await says(page, "#toast", "This scenario is for walk.ron");
    await open(page, { "walk.ron": windows(read("engine/src/cli/starter/rules.ron")) });
    await says(page, "#name", "starter");
    await says(page, "#answer", "This level is in more/all.txt");
    await open(page, { "all.txt": windows("First\n@E\n\nSecond\n@.E\n") });
    await says(page, "#answer", "2 moves");
    await says(page, "#strip", "1 Second");
    const dataTransfer = await page.evaluateHandle(() => {
      const dropped = new DataTransfer();
      dropped.items.add(new File(["@..E\n"], "dropped.txt"));
      return dropped;
    });
    await page.dispatchEvent("#rules .cm-content", "drop", { dataTransfer });
    await page.getByRole("option").nth(1).waitFor();
    await open(page, { "typo.txt": "@E\n\n@.X\n" });
    await says(page, "#toast", "typo.txt:3:3");
    assert.deepEqual(await boards(page), ["@.E", "@..E", "@E"]);
    assert.match(gridwright("test", "starter.ron").stdout, /1 passed/);
  }));

test("work survives a reload, a crash, and an example", () =>
  visit(async (page) => {
    await typeAfter(page, "format: 1", " // mine");
    await page.reload();
    await says(page, "#rules", "// mine");
    await typeAfter(page, "format: 1", " too");
    const crashed = page.waitForEvent("crash");
    (await page.context().newCDPSession(page)).send("Page.crash").catch(() => {});
    await crashed;
    const next = await page.context().newPage();
    await next.goto(address);
    await says(next, "#rules", "// mine too");
    await example(next, "sokoban");
    assert.doesNotMatch(await next.textContent("#rules"), /mine/);
    await press(next, "Go back");
    await says(next, "#rules", "// mine too");
    await next.click("#games");
    await press(next, "Delete sokoban");
    await press(next, "Bring back sokoban");
    await next.locator(".own .card").click();
    await says(next, "#rules", "// mine too");
  }));

test("two tabs on a web host follow each other, and keep both versions where they cannot", async () => {
  const server = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end(readFileSync(site)),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${server.address().port}/some/folder/`;
  const use = async (one) => {
    await typeAfter(one, "format: 1", " // one");
    const other = await one.context().newPage();
    await other.addInitScript(() =>
      addEventListener("storage", (it) => window.isAsleep && it.stopImmediatePropagation()),
    );
    await other.goto(url);
    await typeAfter(other, "// one", " other");
    await says(one, "#rules", "// one other");
    await other.evaluate(() => (window.isAsleep = true));
    await typeAfter(one, "// one", " first");
    await other.waitForFunction(() => Object.values(localStorage).join().includes("first"));
    await typeAfter(other, "// one", " second");
    await says(other, "#toast", "Both versions are under Games");
    await other.click("#games");
    await other.locator(".own .card").nth(1).click();
    await says(other, "#rules", "// one other first");
    await press(other, "Go back");
    await says(other, "#rules", "// one other second");
  };
  await visit(use, { url, offline: false }).finally(() => server.close());
});

test("a browser that stores nothing says so, and still has a way back", () =>
  visit(
    async (page) => {
      await typeAfter(page, "format: 1", " // mine");
      await says(page, "#unsaved", "will not store your work");
      await example(page, "klotski");
      await press(page, "Go back");
      await says(page, "#rules", "// mine");
    },
    {
      before: () => {
        Storage.prototype.setItem = () => {
          throw new DOMException("full", "QuotaExceededError");
        };
      },
    },
  ));
