// The level editor, and the tools beside it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { read } from "./site.js";
import {
  boards,
  bring,
  download,
  drag,
  example,
  keys,
  open,
  press,
  saved,
  says,
  scenario,
  tab,
  typeAfter,
  visit,
} from "./support.js";

const SOKOBAN = read("rules/sokoban.ron");
const CORRIDOR = "#######\n#@ $ .#\n#######";

async function draw(page, rules, ...levels) {
  await bring(page, rules, ...levels);
  await tab(page, "Draw");
  await page.locator("#easel canvas").waitFor();
}

function brush(page, name) {
  return page.getByRole("radio", { name, exact: true }).click();
}

test("each stroke is answered: with a length, with none, or with why the board is not valid", () =>
  visit(async (page) => {
    await draw(page, SOKOBAN, CORRIDOR);
    await says(page, "#answer", "3 moves");
    await brush(page, "player");
    await drag(page, "#easel", [3, 7], [1, 2]);
    await says(page, "#answer", "2 moves");
    await brush(page, "wall");
    await drag(page, "#easel", [3, 7], [1, 4]);
    await says(page, "#answer", "No solution");
    await drag(page, "#easel", [3, 7], [1, 2]);
    await says(page, "#answer", "the board needs 1 `player`, but has 0");
    assert.deepEqual(await boards(page), ["#######\n# #$#.#\n#######"]);
    await keys(page, "Control+z", "u");
    await says(page, "#answer", "2 moves");
    await press(page, "Redo");
    await says(page, "#answer", "No solution");
  }));

test("a level is resized inside its border, and painted by keys", () =>
  visit(async (page) => {
    await draw(page, SOKOBAN, CORRIDOR);
    await page.fill("#rows", "4");
    await keys(page, "Enter");
    await page.waitForFunction(() =>
      document.querySelector("#levels").textContent.includes("#     #"),
    );
    await page.focus("#easel canvas");
    await keys(page, "7", "ArrowDown", "ArrowDown", "ArrowRight", "6", " ");
    await says(page, "#answer", "4 moves");
    assert.deepEqual(await boards(page), ["#######\n#  $ .#\n#@    #\n#######"]);
  }));

test("a stroke makes one rigid piece, and walls go between cells", () =>
  visit(async (page) => {
    await draw(page, read("rules/rush-hour.ron"), "....\nAA..\n....\n...B\n...B");
    await brush(page, "car");
    await drag(page, "#easel", [5, 4], [0, 2], [1, 2]);
    await says(page, "#answer", "2 moves");
    assert.deepEqual(await boards(page), ["ooCo\nAACo\noooo\noooB\noooB"]);
    await drag(page, "#easel", [5, 4], [3, 3]);
    await says(page, "#answer", "a vehicle is a straight line");

    const maze = read("engine/src/cli/starter/rules.ron")
      .replace("board: (", "board: (walls: true, ")
      .replace('"#": "wall", ', "");
    await draw(page, maze, "+-+-+\n|@ E|\n+ + +\n|. .|\n+-+-+");
    await says(page, "#answer", "1 move.");
    await brush(page, "walls");
    await drag(page, "#easel", [2, 2], [0, 0.45]);
    await says(page, "#answer", "3 moves");
    assert.deepEqual(await boards(page), ["+-+-+\n|@|E|\n+ + +\n|. .|\n+-+-+"]);
  }));

test("levels are added, named, ordered and deleted, and that is undone", () =>
  visit(async (page) => {
    await draw(page, SOKOBAN, CORRIDOR, "#@$.#");
    await press(page, "+ Level");
    await says(page, "#answer", "needs 1 `player`");
    await page.fill("#title", 'A "new" one');
    await press(page, "Move the level later");
    await says(page, '[role="option"][aria-selected="true"]', '3 A "new" one');
    const empty = "#######\n#     #\n#######";
    assert.deepEqual(await boards(page), [CORRIDOR, "#@$.#", empty]);
    for (let left = 2; left >= 0; left--) {
      await press(page, "Delete");
      await page.waitForFunction(
        (left) => document.querySelector("#strip").children.length === left,
        left,
      );
    }
    await press(page, "Undo");
    await says(page, "#answer", "3 moves");
    await open(page, { "walk.ron": read("engine/src/cli/starter/rules.ron") });
    await says(page, "#name", "starter");
    await press(page, "+ Level");
    await says(page, "#answer", "needs 1 `hero`");
  }));

test("the audit, a suggestion, the graph and the tests", () =>
  visit(async (page) => {
    await bring(page, SOKOBAN, "#######\n#@$ . #\n#  #  #\n#     #\n#######");
    await tab(page, "Audit");
    await says(page, "#figures", "Any one of these can go: wall 2,3");
    await tab(page, "Graph");
    await says(page.frameLocator("iframe"), "#facts", "solved in 2 moves");
    await tab(page, "Generate");
    await page.fill("#shortest", "8");
    await page.fill("#longest", "8");
    await press(page, "Generate");
    await page.locator("#suggestions button").first().click();
    await says(page, "#suggestions", "now level 2");
    await says(page, "#answer", "Best solution: 8 moves.");
    await tab(page, "Test");
    await says(page, "#test-job", "2 levels untested");
    await press(page, "Accept the results");
    await says(page, "#test-job", "2 passed, 0 failed.");
  }));

test("a long search shows progress, blocks no typing, stops, and never answers for another board", () =>
  visit(async (page) => {
    const rules = read("rules/sliding-tiles.ron").replace(/estimate: "[^"]*",?/, "");
    await bring(
      page,
      rules,
      "0 24 23 22 21\n20 19 18 17 16\n15 14 13 12 11\n10 9 8 7 6\n5 4 3 2 1",
      "1 2\n0 3",
    );
    await says(page, "#answer", /[\d,]+ states/);
    const stop = page.locator("#answer").getByRole("button", { name: "Stop" });
    const firstStop = await stop.elementHandle();
    await typeAfter(page, "format: 1", " // typed meanwhile");
    await says(page, "#rules .code-comment", "typed meanwhile");
    // The edit starts the search anew, and would undo an earlier stop.
    await firstStop.waitForElementState("hidden");
    await says(page, "#answer", /[\d,]+ states/);
    await stop.click();
    await says(page, "#answer", "Stopped, so the result is unknown.");
    await page.getByRole("option").nth(1).click();
    await says(page, "#answer", "Best solution: 1 move.");
    const choose = () => {
      document.querySelector('[role="option"]').click();
      return document.querySelector("#answer").textContent;
    };
    assert.match(await page.evaluate(choose), /^Solving/);
    await example(page, "sokoban");
    await says(page, "#answer", "15 moves");
  }));

test("a name that is being typed is saved, a step back in size loses nothing, and undo follows a level", () =>
  visit(async (page) => {
    await draw(page, SOKOBAN, "#@$.#", CORRIDOR);
    await page.getByRole("option").nth(1).click();
    await page.waitForFunction(() => document.querySelector("#cols").value === "7");
    for (const [key, cols] of [
      ["ArrowDown", 6],
      ["ArrowDown", 5],
      ["ArrowUp", 6],
      ["ArrowUp", 7],
    ]) {
      await page.press("#cols", key);
      await page
        .locator("#levels .cm-line", { hasText: new RegExp(`^ *#{${cols}}$`) })
        .first()
        .waitFor({ state: "attached" });
    }
    await page.locator("#title").pressSequentially("Long");
    const saved = page.waitForEvent("download", (file) =>
      file.suggestedFilename().includes("scenario"),
    );
    await keys(page, "Control+s");
    assert.match(readFileSync(await (await saved).path(), "utf8"), /name: "Long",[^]*#@ \$ \.#/);
    await press(page, "Move the level earlier");
    await says(page, '[role="option"][aria-selected="true"]', "1 Long");
    await example(page, "klotski");
    await press(page, "Go back");
    await says(page, '[role="option"][aria-selected="true"]', "1 Long");
    await tab(page, "Draw");
    await press(page, "Undo");
    await says(page, '[role="option"][aria-selected="true"]', "2 Long");
  }));

test("files that come one by one make a game, and a bad board costs no other", () =>
  visit(async (page) => {
    await open(page, { "push.ron": SOKOBAN.replace("sokoban", "mine") });
    await says(page, "#name", "mine");
    await open(page, { "levels.ron": scenario("push.ron", CORRIDOR) });
    await says(page, "#answer", "3 moves");
    assert.doesNotMatch(await page.textContent("#toast"), /Open that file/);
    await open(page, { "more.xsb": "# $.#\n\n#@$.#\n\n#$@.#" });
    await says(page, "#toast", "Left out 1 bad board. The first: more.xsb:1");
    await says(page, "#answer", "1 move.");
    await download(page, "Download game");
    await says(page, "#toast", "no solution to level 3");
  }));

test("a suggestion is the level on its card, whatever has become of its template", () =>
  visit(async (page) => {
    const rules = read("engine/src/cli/starter/rules.ron")
      .replace("entities:", 'params: {"stride": 1, "spare": 0}, entities:')
      .replace('Move(who: "hero", dir: "d")', 'Repeat(times: "stride", steps: [$&])');
    const levels = `Scenario(format: 1, rules: "walk.ron", params: {"spare": 0}, levels: [
        (board: "@....\\n..#..\\n.....\\n.#...\\n....E", params: {"stride": 2})])`;
    await open(page, { "walk.ron": rules, "walk.scenario.ron": levels });
    await says(page, "#answer", "4 moves");
    await tab(page, "Generate");
    await page.fill("#shortest", "3");
    await page.fill("#longest", "3");
    await press(page, "Generate");
    await says(page, "#generate-job", /suggestion|It found/);
    const cards = page.locator("#suggestions button");
    const edits = [
      async () => {
        await brush(page, "wall");
        await drag(page, "#easel", [5, 5], [0, 1]);
        await page.locator("#levels", { hasText: "@#..." }).waitFor({ state: "attached" });
      },
      async () => {
        await press(page, "Delete");
        await page.getByRole("option").nth(1).waitFor({ state: "detached" });
      },
    ];
    for (const [index, edit] of edits.entries()) {
      await page.getByRole("option").first().click();
      await tab(page, "Draw");
      await page.locator("#easel canvas").waitFor();
      await edit();
      await tab(page, "Generate");
      await cards.nth(index).click();
      await says(page, `#suggestions button >> nth=${index}`, "now level 2");
      assert.equal((await saved(page)).levels.match(/"stride": 2/g).length, 2);
      await says(page, "#answer", "Best solution: 3 moves.");
    }
    await tab(page, "Levels");
    await page.locator("#levels .cm-line").first().click();
    await keys(page, "Control+Home");
    for (let at = 0; at < levels.indexOf("0}"); at++) await keys(page, "ArrowRight");
    await keys(page, "Delete", "7");
    await cards.nth(2).click();
    await says(page, "#toast", "params have changed");
  }));
