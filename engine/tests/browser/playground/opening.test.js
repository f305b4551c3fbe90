// Files that are opened: nothing is removed, and nothing in them is lost or misread.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gridwright, writeFile } from "../support.js";
import { read } from "./site.js";
import {
  bring,
  download,
  drag,
  open,
  saved,
  says,
  scenario,
  tab,
  typeAfter,
  visit,
} from "./support.js";

const WALK = read("engine/src/cli/starter/rules.ron");

/** The texts of every game in storage. */
function stored(page) {
  return page.evaluate(() =>
    Object.entries(localStorage)
      .filter(([key]) => key.startsWith("gridwright.game."))
      .map(([key, value]) => [key, JSON.parse(value).rules, JSON.parse(value).levels].join()),
  );
}

test("a game's own files, opened one by one in either order, remove nothing", async () => {
  for (const order of [
    [1, 0],
    [0, 1],
  ]) {
    await visit(async (page) => {
      await open(page, { "starter.ron": WALK, "s.ron": scenario("starter.ron", "@E") });
      await says(page, "#answer", "1 move");
      const files = await download(page, "Save", 2);
      await typeAfter(page, "format: 1", " // only here");
      await page.reload();
      await says(page, "#answer", "1 move");
      const before = await stored(page);
      for (const { name, text } of order.map((index) => files[index])) {
        await open(page, { [name]: text });
        if (name === "starter.ron")
          await page.getByText("only here").waitFor({ state: "detached" });
        else if (order[0] === 1) await says(page, "#toast", "Open that file too");
      }
      assert.deepEqual(await saved(page), { rules: files[0].text, levels: files[1].text });
      const after = await stored(page);
      assert.deepEqual(
        before.filter((game) => !after.includes(game)),
        [],
      );
    });
  }
});

test("a level keeps its comments when the boards of its file are written in", () =>
  visit(async (page) => {
    const levels = `Scenario(format: 1, rules: "starter.ron", levels: [
    (
        // One: this file has a level (or two).
        file: /* two */ "all.txt", // three
        level /* four */ : 2, // five
        expect: [Solve(moves: 2)], // six
    ),
    (level: 1, file: "all.txt" /* seven */),
    (name: "All", /* eight */ file: "all.txt"),
])`;
    await open(page, {
      "starter.ron": WALK,
      "s.ron": levels,
      "all.txt": "First\n@E\n\nSecond\n@.E\n",
    });
    await says(page, "#answer", "2 moves");
    assert.deepEqual(
      await page.getByRole("option").evaluateAll((all) => all.map((it) => it.title)),
      ["1 Second", "2 First", "3 All", "4 All"],
    );
    const comments = (text) => text.match(/\/\/.*|\/\*.*?\*\//g);
    assert.deepEqual(comments((await saved(page)).levels), comments(levels));
    assert.match(gridwright("test", "starter.ron").stdout, /1 passed/);
  }));

test("a stroke keeps the notes in a board's text, once", () =>
  visit(async (page) => {
    const board = "; By me\n#######\n#@-$-.#\n#######\nTitle: Hall\nSolution: rRR";
    await bring(page, read("rules/sokoban.ron"), board);
    await tab(page, "Draw");
    await page.getByRole("radio", { name: "player", exact: true }).click();
    for (const [col, answer] of [
      [2, "2 moves"],
      [1, "3 moves"],
    ]) {
      await drag(page, "#easel", [3, 7], [1, col]);
      await says(page, "#answer", answer);
    }
    const notes = (await saved(page)).levels.match(/\/\/.*/g);
    assert.deepEqual(notes, ["// ; By me", "// Title: Hall", "// Solution: rRR"]);
  }));

const SPACES = `Rules(format: 1, name: "spaces",
    entities: {"exit": (layer: "ground"), "wall": (), "hero": (count: 1)},
    board: (fill: " ", legend: {" ": "", "#": "wall", "E": "exit", "@": "hero"}),
    actions: {"step": (each: {"d": Directions}, steps: [Move(who: "hero", dir: "d")])},
    goal: (win: "any(hero and exit)"))`;
/** The only way round the wall is through the empty first column. */
const INDENTED = " @#\n ##\n E#\n";

test("a board keeps its empty first column, though only a space is empty", () =>
  visit(async (page) => {
    await open(page, { "spaces.ron": SPACES, "one.txt": INDENTED });
    await says(page, "#answer", "4 moves");
    await tab(page, "Draw");
    await page.getByRole("radio", { name: "exit", exact: true }).click();
    await drag(page, "#easel", [3, 3], [1, 1]);
    await says(page, "#answer", "1 move.");
    assert.doesNotMatch((await saved(page)).levels, /\/\/ ;/);
    const native = JSON.parse(gridwright("solve", "spaces.scenario.ron", "--json").stdout);
    assert.equal(native.moves, 1);
    assert.deepEqual([await page.inputValue("#rows"), await page.inputValue("#cols")], ["3", "3"]);
  }));

test("the gallery's pushes takes an indented board, and agrees with the command line", () =>
  visit(async (page) => {
    const [rules, board] = [read("docs/examples/pushes.ron"), "  ####\n ##  #\n #.$@#\n #####\n"];
    await open(page, { "pushes.ron": rules, "mine.txt": board });
    await says(page, "#answer", "Best solution");
    await saved(page);
    writeFile("mine.txt", board);
    const solve = (...words) => {
      const { status, moves, cost } = JSON.parse(gridwright("solve", ...words, "--json").stdout);
      return { status, moves, cost };
    };
    assert.deepEqual(solve("pushes.scenario.ron"), solve("mine.txt", "--rules", "pushes.ron"));
  }));

test("a board that cannot be written costs no other", () =>
  visit(async (page) => {
    const rules = SPACES.replace('fill: " ",', '$& run_length: (row_end: "|"),');
    await open(page, { "spaces.ron": rules, "two.txt": "@E3 |##\n\n@ E\n" });
    await says(page, "#toast", /Left out 1 bad board. The first: [^]*two.txt:1/);
    await says(page, "#answer", "2 moves");
  }));

test("what is doubtful in a board file is said", () =>
  visit(async (page) => {
    await bring(page, WALK, "@E");
    const files = (...levels) => ({
      "starter.ron": WALK,
      "s.ron": `Scenario(format: 1, rules: "starter.ron", levels: [${levels.join()}])`,
    });
    const cases = [
      [
        { ...files('(file: "a/x.txt")', '(file: "b/x.txt")'), "x.txt": "@E" },
        "could be a/x.txt or b/x.txt",
      ],
      [
        { ...files('(file: "x.txt", expect: [Solve(moves: 1)])'), "x.txt": "@E\n\n@.E" },
        "`expect` is for one",
      ],
      [{ "many.txt": "@@\n\n".repeat(5) + "@E\n\n".repeat(1999) }, "at most 2,000 levels"],
      [
        { "life.ron": read("rules/life.ron"), "cut.rle": "x = 2, y = 1\n2o" },
        "Read with 1 warning",
      ],
    ];
    for (const [chosen, message] of cases) {
      await open(page, chosen);
      await says(page, "#toast", message);
    }
  }));

test("a board keeps the bounds of its file through a stroke and a download", () =>
  visit(async (page) => {
    const torus = "x = 3, y = 1, rule = B3/S23:T6,5\n3o!";
    await open(page, { "life.ron": read("rules/life.ron"), "torus.rle": torus });
    await says(page, "#name", "life");
    await tab(page, "Draw");
    await page.getByRole("radio", { name: "alive", exact: true }).click();
    await drag(page, "#easel", [5, 6], [0, 0]);
    const { levels } = await saved(page);
    assert.match(levels, /:T6,5\s+O\.{5}\$/);
    const [file] = await download(page, "Download game");
    assert.match(file.text, /:T6,5/);
  }));
