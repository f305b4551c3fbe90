// Play, by keys, mouse and touch.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { readManual } from "../../../web/site/manual.js";
import { gridwright } from "../support.js";
import { games, read, root, spot } from "./site.js";
import {
  PHONE,
  bring,
  drag,
  example,
  keys,
  press,
  says,
  tab,
  typeAfter,
  visit,
} from "./support.js";

const MOVE_LINE = read("rules/sokoban.ron").split("Move(")[0].split("\n").length;

const picture = (page) => page.locator("#table canvas").evaluate((it) => it.toDataURL());

test("it opens on a game that keys play, undo and restart", () =>
  visit(async (page) => {
    await says(page, "#answer", "Best solution: 15 moves.");
    await says(page, ".verdict", "0 moves");
    await keys(page, "ArrowLeft", "a", "u");
    await says(page, ".verdict", /^1 move$/);
    await keys(page, "ArrowDown");
    await says(page, "#note", new RegExp(`changes nothing.*line ${MOVE_LINE}.*wall`));
    await keys(page, "r");
    await says(page, ".verdict", "0 moves");
    await press(page, "Watch it");
    await says(page, ".verdict", "Won in 15 moves!");
    await page.click("#games");
    assert.equal(await page.locator(".card").count(), games.length + 1);
  }));

test("a board too large to prove has a solution to watch, and hints", () =>
  visit(async (page) => {
    const board = "0 24 23 22 21\n20 19 18 17 16\n15 14 13 12 11\n10 9 8 7 6\n5 4 3 2 1";
    await bring(page, read("rules/sliding-tiles.ron"), board);
    await press(page, "Hint");
    await says(page, "#note", /found \d+ moves, not proven best/);
    const left = Number((await page.locator("#note").textContent()).match(/found (\d+)/)[1]);
    await press(page, "Play the hint");
    await says(page, "#table", "1 move");
    await press(page, "Hint");
    await says(page, "#note", `found ${left - 1} moves`);
    await says(page, "#answer", /Found \d+ moves.*not proven best.*Watch it/);
  }));

test("a hint is shown, then played, and tells of a dead end", () =>
  visit(async (page) => {
    await bring(
      page,
      read("rules/sokoban.ron"),
      "######\n#@$. #\n######",
      "#######\n#@$ $.#\n#  .  #\n#######",
    );
    await keys(page, "?");
    await says(page, "#note", "Hint: right.");
    await press(page, "Play the hint");
    await says(page, ".verdict", "Won in 1 move!");
    await press(page, "Next level");
    await press(page, "Hint");
    await says(page, "#note", "cannot be won");
  }));

test("a move is animated", () =>
  visit(
    async (page) => {
      await says(page, ".verdict", "0 moves");
      const frames = page.evaluate(async () => {
        const seen = new Set();
        for (let frame = 0; frame < 60; frame++) {
          seen.add(document.querySelector("#table canvas").toDataURL());
          await new Promise(requestAnimationFrame);
        }
        return seen.size;
      });
      await keys(page, "ArrowLeft", "ArrowRight", "ArrowLeft");
      assert((await frames) > 2);
    },
    { reducedMotion: "no-preference" },
  ));

test("the mouse slides pieces, and chooses cells and setups", () =>
  visit(async (page) => {
    await bring(page, read("rules/rush-hour.ron"), "..B.\nAAB.\n....\n....");
    await drag(page, "#table", [4, 4], [0, 2], [2, 2]);
    await says(page, "#note", "B");
    await drag(page, "#table", [4, 4], [1, 0], [1, 2]);
    await says(page, ".verdict", "Won in 2 moves!");
    await bring(page, read("rules/lights-out.ron"), "110\n100");
    await drag(page, "#table", [2, 3], [0, 0]);
    await says(page, ".verdict", "Won in 1 move!");
    await bring(page, read("rules/castle-defense.ron"), "1 3 1\n1 0 1");
    for (const col of [0, 1, 2]) await drag(page, "#table", [2, 3], [1, col]);
    await press(page, "Step");
    await says(page, ".verdict", "score 2");
  }));

const CHOICES = `Rules(format: 1, name: "choices", counters: {"n": (max: 999)}, entities: {"hero": (count: 1)},
    board: (legend: {".": "", "@": "hero"}),
    actions: {
        "few": (each: {"k": Range(1, 3)}, steps: [Set(name: "n", to: "n + k")]),
        "many": (each: {"k": Range(10, 90)}, steps: [Set(name: "n", to: "n + k")]),
        "named": (each: {"k": Among({"small": "100", "large": "200"})}, steps: [Set(name: "n", to: "n + k")]),
        "walk": (each: {"w": Walks(2)}, steps: [Repeat(along: "w", steps: [Move(who: "hero", dir: "w", must: true)])]),
        "zero": (steps: [Set(name: "n", to: "0")]),
    },
    goal: (win: "any(hero and col == 2)"))`;

test("a phone can make every kind of choice", () =>
  visit(async (page) => {
    const tap = (name) => page.getByRole("button", { name, exact: true }).tap();
    await bring(page, CHOICES, "@..");
    await tap("3");
    await tap("many");
    await page.getByRole("spinbutton", { name: "k" }).fill("40");
    await tap("Choose");
    await tap("named");
    await tap("large");
    await says(page, ".verdict", "3 moves · n 243");
    await tap("zero");
    await tap("walk");
    await tap("right");
    await says(page, ".verdict", "5 moves · n 0");
    await page.touchscreen.tap(...(await spot(page, "#table", [1, 3], [0, 2])));
    await says(page, ".verdict", "Won in 5 moves!");
    for (const name of ["Draw", "Audit", "Generate", "Graph", "Test"]) {
      await tab(page, name);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, name);
    }
  }, PHONE));

test("keys alone choose pieces and numbers, and Tab leaves the editor", () =>
  visit(async (page) => {
    await bring(page, read("rules/rush-hour.ron"), "..B.\nAAB.\n....\n....");
    await keys(page, "x", " ", "ArrowDown", "ArrowDown", "A", "ArrowRight", "ArrowRight");
    await says(page, ".verdict", "Won in 2 moves!");
    await bring(page, CHOICES, "@..");
    await keys(page, "2", "x");
    await says(page, ".prompt", "from 10 to 90");
    await keys(page, "5", "7", " ");
    await says(page, ".verdict", "n 59");
    await page.focus("#rules .cm-content");
    await keys(page, "Tab", "ArrowRight");
    await page.locator("#draw").waitFor();
  }));

test("a simulation runs, pauses and steps", () =>
  visit(async (page) => {
    await example(page, "langtons-ant");
    await press(page, "Step");
    await says(page, ".verdict", /^1 turn/);
    await press(page, "Run");
    await says(page, ".verdict", /^([3-9]|\d\d+) turns/);
    await press(page, "Pause");
    await page.waitForTimeout(300);
    const paused = await page.textContent(".verdict");
    await page.waitForTimeout(500);
    assert.equal(await page.textContent(".verdict"), paused);
  }));

test("a trace points at its lines, and a formula lies over the board", () =>
  visit(async (page) => {
    await says(page, ".verdict", "0 moves");
    await keys(page, "ArrowLeft", "ArrowUp");
    await page.click("summary");
    await says(page, "#trace", "box 2,2 is pushed up");
    await press(page, "1 left");
    await says(page, "#trace", "player 3,3 moves left");
    const name = `line ${MOVE_LINE}`;
    await page.locator("#trace").getByRole("button", { name }).click();
    await says(page, "#rules .cm-activeLine", 'Move(who: "player"');
    const bare = await picture(page);
    await page.fill("#formula", "manhattan(player)");
    await page.waitForFunction(
      (bare) => document.querySelector("#table canvas").toDataURL() !== bare,
      bare,
    );
    await page.fill("#formula", "count(box)");
    await says(page, "#value", "= 2");
    await page.fill("#formula", "count(bax)");
    await says(page, "#value", "did you mean `box`?");
  }));

test("mistakes are marked in place, and the last good rules stay in play", () =>
  visit(async (page) => {
    await says(page, ".verdict", "0 moves");
    await keys(page, "ArrowLeft");
    await typeAfter(page, 'Move(who: "player"', ' /* 🙂 */ Remove(who: "bax"),');
    await says(page, "#rules .cm-lintRange-error", /^bax$/);
    await says(page, "#problems", "did you mean `box`?");
    await says(page, "#outdated", "The last good ones stay in play.");
    await press(page, "right");
    await says(page, ".verdict", "2 moves");
    await page.reload();
    await says(page, "#answer", "15 moves");
    await says(page, "#problems", "bax");
  }));

test("the editor colours formulas, completes names and quotes the manual", () =>
  visit(async (page) => {
    await says(page, "#rules .code-function", /^all$/);
    await page.locator("#rules .code-function", { hasText: "look" }).first().hover();
    await says(page, ".manual", "The value at offset d from it");
    await page
      .locator("#rules .code-key", { hasText: "strength" })
      .hover({ position: { x: 50, y: 8 } });
    await says(page, ".manual", "how many of them in a line");
    await typeAfter(page, 'Move(who: "player"', ' Require(that: "manh');
    await says(page, ".cm-tooltip-autocomplete", "manhattan");
    await page.keyboard.type(" pla");
    await says(page, ".cm-tooltip-autocomplete", "player");
    await typeAfter(page, "legend: {", "\nnew");
    const line = page.locator("#rules .cm-line", { hasText: /^ *new$/ });
    assert.equal(await line.textContent(), `${" ".repeat(12)}new`);
  }));

test("the editor's help has every function, and one entry for a step", () => {
  const { rules } = readManual(read("docs/language.md"), read("docs/boards.md"));
  const functions = [...read("engine/core/src/check/functions.rs").matchAll(/^ *\("([a-z_]+)"/gm)];
  const entries = (word) => rules.filter((entry) => entry.word === word);
  assert(functions.length > 20);
  assert.deepEqual(
    functions.map(([, word]) => word).filter((word) => !entries(word).length),
    [],
  );
  assert.equal(entries("Slide").length, 1);
});

test("a jump is played by a tap on its end", () =>
  visit(async (page) => {
    await bring(page, read("docs/examples/knight.ron"), "N..\n..F");
    await drag(page, "#table", [2, 3], [0, 1]);
    await says(page, "#note", "No choice leads there.");
    await drag(page, "#table", [2, 3], [1, 2]);
    await says(page, ".verdict", "Won in 1 move!");
  }));

test("a puzzle is filled in by taps, with its broken cells marked, and with hints", () =>
  visit(async (page) => {
    const sudoku = read("docs/examples/pencil/sudoku.ron");
    await bring(page, sudoku, "4 4\n1 2 - 4\n- 4 1 2\n2 1 4 3\n4 3 2 1");
    await says(page, ".prompt", "Tap a cell, then its value.");
    await says(page, "#answer", "This puzzle has a solution.");
    await drag(page, "#table", [4, 4], [0, 2]);
    await press(page, "3");
    const sound = await picture(page);
    await press(page, "1");
    await says(page, ".prompt", "Broken: `once_per(row)`, at 0,0 and 1 more cell");
    await press(page, "Hint");
    await says(page, "#note", "take back `digit 0,2=1`");
    assert.notEqual(await picture(page), sound);
    await press(page, "Undo");
    await press(page, "Done");
    await says(page, "#note", "needs 2 cells");
    await press(page, "Hint");
    await press(page, "Play the hint");
    await says(page, ".verdict", "Solved!");
  }, PHONE));

test("a hex is tapped where it is drawn", () =>
  visit(async (page) => {
    const rules = `Rules(format: 1, name: "hive", entities: {"bee": ()},
      board: (hex: true, legend: {".": "", "b": "bee"}),
      actions: {"fill": (each: {"c": Cells}, steps: [Spawn(who: "bee", at: "c")])},
      goal: (win: "any(bee and cell(1, 0))"))`;
    await bring(page, rules, ". . .\n . . .\n. . .");
    const box = await page.locator("#table canvas").boundingBox();
    // On squares, this is the second cell of its row.
    await page.mouse.click(box.x + 0.39 * box.width, box.y + 0.5 * box.height);
    await says(page, ".verdict", "Won in 1 move!");
  }));

async function take(page, place, verdict) {
  await drag(page, "#table", [3, 3], place);
  await says(page, ".verdict", verdict);
}

test("the engine beats a careless player, and two people can play", () =>
  visit(async (page) => {
    await example(page, "tic-tac-toe");
    await says(page, "#answer", "Under best play: a draw.");
    await take(page, [0, 0], "2 moves");
    await take(page, [0, 1], "4 moves");
    await take(page, [1, 2], "o wins in 6 moves.");
    await press(page, "Undo");
    await says(page, ".verdict", "4 moves");
    await press(page, "Hint");
    await says(page, "#note", /2,0.*a draw/);
    await page.getByLabel("Who plays").selectOption("Two people");
    await take(page, [1, 2], "5 moves");
    await take(page, [1, 0], "6 moves");
  }));

test("where it cannot solve in time, the engine says that it guesses", () =>
  visit(async (page) => {
    await example(page, "connect-four", 3);
    await page.getByLabel("Who plays").selectOption("You play o");
    await says(page, ".verdict", "1 move");
    await says(page, "#note", "guess");
  }));

test("a seed gives the rolls of the command line, and undo keeps them", () =>
  visit(async (page) => {
    await example(page, "dice-2048", 3);
    await page.getByLabel("Seed").fill("1");
    await keys(page, "Enter");
    await page.locator("#table canvas").focus();
    await keys(page, "ArrowLeft");
    await says(page, ".verdict", "1 move");
    const scenario = path.join(root, "docs/examples/dice-2048.scenario.ron");
    const { stdout } = gridwright(
      "run",
      scenario,
      "--level",
      "3",
      "--seed",
      "1",
      "--moves",
      "left",
    );
    const spelt = stdout.match(/spot is rolled: .*/)[0];
    await says(page, "#play", spelt);
    await keys(page, "u");
    await says(page, ".verdict", "0 moves");
    await keys(page, "ArrowLeft");
    await says(page, "#play", spelt);
  }));
