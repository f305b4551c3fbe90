// Links, downloaded games, and games from strangers.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { folder, writeFile } from "../support.js";
import { read } from "./site.js";
import {
  PHONE,
  bring,
  download,
  keys,
  linkTo,
  open,
  press,
  says,
  scenario,
  tab,
  typeAfter,
  visit,
} from "./support.js";

const WALK = read("engine/src/cli/starter/rules.ron");

test("a link carries the game to another browser, and replaces no work there", async () => {
  let link;
  await visit(async (page) => {
    await bring(page, WALK, "@..E");
    await press(page, "Copy link");
    await says(page, "#toast", "link");
    link = page.url();
  });
  await visit(async (page) => {
    await typeAfter(page, "format: 1", " // mine");
    await page.goto("about:blank");
    await page.goto(`${link}).`);
    await says(page, "#answer", "3 moves");
    await press(page, "Go back");
    await says(page, "#rules", "// mine");
  });
});

test("a damaged or oversized link gets a message", () =>
  visit(async (page) => {
    const sound = linkTo({ rules: WALK, levels: scenario("walk.ron", "@E") });
    const cases = [
      [sound.slice(0, -9), "is damaged"],
      [linkTo({ rules: " ".repeat(2e7), levels: "" }), "holds more than a link may"],
      [linkTo({ rules: 7 }), "is damaged"],
      [sound + "A".repeat(70_000), "holds more than a link may"],
      [sound.replace("=1.", "=2."), "newer playground"],
    ];
    for (const [link, message] of cases) {
      await page.goto(link);
      await says(page, "#toast", message);
      await says(page, "#name", "sokoban");
    }
    const noise = Array.from({ length: 3000 }, (_, at) =>
      createHash("sha256").update(`${at}`).digest("hex"),
    );
    await bring(page, `${WALK}// ${noise.join("\n// ")}`, "@E");
    await press(page, "Copy link");
    await says(page, "#toast", "too large for a link");
  }));

test("a downloaded game is played in order on a phone, keeps its progress, and gives nothing away", async () => {
  let file;
  await visit(async (page) => {
    await bring(page, WALK, "@E", "E");
    await press(page, "Download game");
    await says(page, "#toast", "Level 2 cannot be played");
    const levels = `Scenario(format: 1, rules: "walk.ron", levels: [
        (name: "Next door", board: "@E"), // SECRET
        (board: "@.E", expect: [Run(moves: "right; right", status: Won)]), (board: "E@")])`;
    await open(page, { "walk.ron": WALK, "walk.scenario.ron": levels });
    await says(page, "#strip", "Next door");
    [file] = await download(page, "Download game");
  });
  assert.doesNotMatch(file.text, /SECRET|right; right/);
  const use = async (page) => {
    await says(page, "#about", "Walk to the exit.");
    await says(page, "#level", "Level 1 of 3: Next door");
    assert(await page.getByRole("button", { name: "Level 2" }).isDisabled());
    assert.equal(await page.getByRole("button", { name: "Hint" }).count(), 0);
    await page.getByRole("button", { name: "right" }).tap();
    await press(page, "Next level");
    await says(page, ".verdict", "0 moves");
    const touch = await page.context().newCDPSession(page);
    for (const [type, ...touchPoints] of [
      ["touchStart", { x: 100, y: 300 }],
      ["touchMove", { x: 160, y: 305 }],
      ["touchMove", { x: 300, y: 305 }],
      ["touchEnd"],
    ]) {
      await touch.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
    await says(page, ".verdict", /^1 move$/);
    await page.reload();
    await says(page, ".verdict", /^1 move$/);
    await says(page, "#score", "1 of 3 levels done");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
  };
  await visit(use, { ...PHONE, url: pathToFileURL(file.where).href });
});

test("a stranger's text stays text", async () => {
  const text = "</script><!--<img src=x onerror=alert(1)>$&";
  const rules = WALK.replace("starter", () => text).replace("Walk to the exit.", () => text);
  const levels = `Scenario(format: 1, rules: "x.ron", levels: [(name: "${text}", board: "@E")])`;
  let file;
  const inPlayground = async (page) => {
    for (const place of ["#name", "#about", "#strip"]) await says(page, place, text);
    await tab(page, "Test");
    await says(page, "#findings", text);
    await tab(page, "Graph");
    await says(page.frameLocator("iframe"), "h1", text);
    [file] = await download(page, "Download game");
    assert.equal(await page.locator("img").count(), 0);
  };
  await visit(inPlayground, { url: linkTo({ rules, levels }) });
  const inGame = async (page) => {
    for (const place of ["#name", "#about", "#level"]) await says(page, place, text);
    assert.equal(await page.locator("img").count(), 0);
  };
  await visit(inGame, { url: pathToFileURL(file.where).href });
});

test("a runaway rule or a vast board costs a move, and never the page", () =>
  visit(async (page) => {
    const spin =
      'Repeat(times: 9999999, steps: [Repeat(times: 9999999, steps: [Move(who: "hero", dir: "d")])])';
    await bring(
      page,
      WALK.replace(
        'Move(who: "hero", dir: "d")',
        `If(when: "d == left", then: [${spin}], else: [$&])`,
      ),
      "@.E",
    );
    await keys(page, "ArrowRight", "ArrowLeft");
    await says(page, "#note", "stopped");
    await keys(page, "ArrowRight");
    await says(page, ".verdict", "Won in 2 moves!");
    await bring(page, read("rules/life.ron").replace('"margin": -1', '"margin": 2000'), "O");
    await says(page, "#note", /too many to draw here|stopped/);
    await typeAfter(page, "format: 1", " // still here");
    await says(page, "#rules", "// still here");
  }));

test("a download has none of the comments of its rules, or the notes of its boards", () =>
  visit(async (page) => {
    const rules = read("rules/sokoban.ron")
      .replace("format: 1,", '$& // SECRET "one\n /* SECRET /* two */ SECRET */')
      .replace(/about: "[^"]*"/, 'about: r#"See "http://a/*b*/" for more."#')
      .replace("entities:", 'params: {"unused": [0]}, entities:');
    const board = "; SECRET three\n######\n#@$ .#\n######\nTitle: SECRET\nSolution: RR";
    const levels = `Scenario(format: 1, rules: "own.ron", params: {"unused": [1, /* SECRET */ 2]},
        levels: [(board: ${JSON.stringify(board)})])`;
    await open(page, { "own.ron": rules, "own.scenario.ron": levels });
    await says(page, "#answer", "2 moves");
    const [file] = await download(page, "Download game");
    assert.deepEqual(file.text.match(/SECRET|Solution: RR/g), null);
    await page.goto(pathToFileURL(file.where).href);
    await says(page, "#about", 'See "http://a/*b*/" for more.');
    await says(page, ".verdict", "0 moves");
    await keys(page, "ArrowRight", "ArrowRight");
    await says(page, "#score", "You have finished");
  }));

test("games of one name keep their own progress, and a new edition inherits it", () =>
  visit(async (page) => {
    const publish = async (rules, ...boards) => {
      await page.goto("about:blank");
      await page.goto(linkTo({ rules, levels: scenario("walk.ron", ...boards) }));
      await says(page, "#answer", "Best solution");
      const [{ text }] = await download(page, "Download game");
      const name = `${createHash("sha256").update(text).digest("hex")}.html`;
      writeFile(name, text);
      return pathToFileURL(path.join(folder, name)).href;
    };
    const first = await publish(WALK, "@E", "@..E");
    const otherRules = await publish(WALK.replace('"#": "wall"', '"X": "wall"'), "@E", "@..E");
    const otherLevels = await publish(WALK, "E.@");
    const edition = await publish(`// A new edition.\n${WALK}`, "@E", "@..E", "@...E");
    const play = async (url, verdict) => {
      await page.goto(url);
      await says(page, ".verdict", verdict);
    };
    await play(first, "0 moves");
    await keys(page, "ArrowRight");
    await press(page, "Next level");
    await says(page, ".verdict", "0 moves");
    await keys(page, "ArrowRight");
    await says(page, ".verdict", /^1 move$/);
    await play(otherRules, /move/);
    assert.equal(await page.textContent("#score"), "0 of 2 levels done");
    await play(otherLevels, "0 moves");
    await play(first, /^1 move$/);
    await play(edition, "0 moves");
    await says(page, "#level", "Level 2 of 3");
    await says(page, "#score", "1 of 3 levels done");
  }));
