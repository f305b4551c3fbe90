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
  bring,
  download,
  example,
  keys,
  linkTo,
  open,
  press,
  saved,
  says,
  scenario,
  tab,
  typeAfter,
  visit,
} from "./support.js";

const WALK = read("engine/src/cli/starter/rules.ron");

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
  await visit(use, { url, first: null, offline: false }).finally(() => server.close());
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

test("an idle tab writes nothing to the game that it follows", () =>
  visit(async (one) => {
    await typeAfter(one, "format: 1", " // one");
    const idle = await one.context().newPage();
    await idle.goto(address);
    await says(idle, "#answer", "Best solution");
    await idle.evaluate(() => {
      const { setItem } = Storage.prototype;
      window.written = [];
      Storage.prototype.setItem = function (key, value) {
        if (key.startsWith("gridwright.game.")) window.written.push(key);
        setItem.call(this, key, value);
      };
    });
    // The typing tab checks its text only after a pause, so the idle one sees each new name first.
    await one.clock.install();
    await one.clock.pauseAt(Date.now() + 5000);
    await one.locator("#rules .cm-line", { hasText: 'name: "sokoban"' }).click();
    await keys(one, "End", "ArrowLeft", "ArrowLeft");
    for (const name of ["sokoban2", "sokoban23"]) {
      await one.keyboard.type(name.at(-1));
      await says(idle, "#name", name);
    }
    assert.deepEqual(await idle.evaluate(() => window.written), []);
    await one.click("#games");
    assert.equal(await one.locator(".own").count(), 1);
  }));

test("a level's name stays with its game, however soon the page or the game is left", () =>
  visit(async (page) => {
    const name = async (text) => {
      await tab(page, "Draw");
      await page.locator("#easel canvas").waitFor();
      await page.fill("#title", text);
    };
    await bring(page, WALK, "@E");
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 5000);
    await name("Reloaded");
    await page.reload();
    await says(page, "#strip", "1 Reloaded");
    await name("Left");
    await open(page, { "other.ron": WALK, "other.scenario.ron": scenario("other.ron", "@.E") });
    await says(page, "#answer", "2 moves");
    await press(page, "Go back");
    await says(page, "#strip", "1 Left");
    await name("Linked");
    await page.goto(linkTo({ rules: WALK, levels: scenario("other.ron", "@..E") }));
    await says(page, "#answer", "3 moves");
    await page.clock.runFor(1000);
    assert.doesNotMatch((await saved(page)).levels, /name:/);
    await page.click("#games");
    await page.locator(".own .card", { hasText: "own starter" }).click();
    await says(page, "#strip", "1 Linked");
  }));

test("a double click or a held key deletes one level or one game, which a reload can bring back", () =>
  visit(async (page) => {
    await bring(page, WALK.replace("starter", "first"), "@E");
    await bring(page, WALK.replace("starter", "second"), "@E");
    await bring(page, WALK, "@E", "@.E", "@..E", "@...E");
    await tab(page, "Draw");
    await page.locator("#easel canvas").waitFor();
    await page.dblclick("#delete");
    assert.deepEqual(await boards(page), ["@.E", "@..E", "@...E"]);
    await page.focus("#delete");
    for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");
    assert.deepEqual(await boards(page), ["@..E", "@...E"]);
    await page.click("#games");
    await page.getByRole("button", { name: "Delete own starter" }).dblclick();
    assert.equal(await page.locator(".own").count(), 2);
    await page.reload();
    await says(page, "#name", "own second");
    await page.click("#games");
    await press(page, "Bring back own starter");
    await page.locator(".own .card", { hasText: "own starter" }).click();
    assert.deepEqual(await boards(page), ["@..E", "@...E"]);

    const isStored = () =>
      page.evaluate(() => Object.values(localStorage).join().includes("own first"));
    await page.click("#games");
    await press(page, "Delete own first");
    for (const [answer, remains] of [
      ["dismiss", true],
      ["accept", false],
    ]) {
      page.once("dialog", (question) => question[answer]());
      await press(page, "Delete own first for good");
      assert.equal(await isStored(), remains);
    }
  }));

test("it asks for storage that lasts, and shows which work is in no file", () =>
  visit(
    async (page) => {
      await says(page, "#answer", "Best solution");
      assert.equal(await page.evaluate(() => window.hasAsked), undefined);
      await typeAfter(page, "format: 1", " // mine");
      assert.equal(await page.evaluate(() => window.hasAsked), true);
      await says(page, "#unexported", "Never saved to a file");
      await page.click("#games");
      await says(page, ".own", "Never saved to a file");
      await press(page, "Close");
      await saved(page);
      await page.reload();
      await says(page, "#answer", "Best solution");
      assert.equal(await page.textContent("#unexported"), "");
      await typeAfter(page, "format: 1", " too");
      await says(page, "#unexported", "Changed since it was saved");
      await bring(page, WALK, "@E");
      assert.equal(await page.textContent("#unexported"), "");
    },
    {
      before: () => {
        if (navigator.storage) navigator.storage.persist = async () => (window.hasAsked = true);
      },
    },
  ));
