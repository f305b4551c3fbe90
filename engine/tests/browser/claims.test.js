// The page says no more than its graph proves.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  answer,
  explore,
  find,
  gridwright,
  moves,
  playThrough,
  text,
  visit,
  writeFile,
} from "./support.js";

const exported = (words) =>
  JSON.parse(gridwright("graph", ...words.split(" "), "-o", "-", "--format", "json").stdout);

test("a cut graph's scores and counts are those so far", () => {
  const words = "castle-defense --max-states 105";
  const { score, dead } = answer(`graph ${words} --level 1`);
  assert(score < answer("solve castle-defense --level 1").score);
  return explore(words, async (page) => {
    assert.equal(
      await text(page, "facts"),
      `105 states so far · at least ${dead} dead · best score ${score} so far, in 5 turns`,
    );
    assert.deepEqual(await moves(page), ["next turn: closer so far"]);
    assert.match(await text(page, "key-win"), /so far/);
    await playThrough(page);
    assert.equal(await text(page, "outlook"), "★ The best score so far");
  });
});

test("on a cut graph, a distance or a verdict without a reserve is the whole graph's", () => {
  const whole = exported("klotski").nodes;
  const cut = exported("klotski --max-states 120");
  return explore("klotski --max-states 120", async (page) => {
    assert.equal(await text(page, "outlook"), "7 moves to a win");
    let tooFar = 0;
    for (const { id, to_win } of cut.nodes) {
      if (to_win) assert.equal(to_win, whole[id].to_win);
      await visit(page, id);
      const [, reserve, shown] =
        (await text(page, "outlook")).match(/^(At most )?(\d+) move/) ?? [];
      if (!shown) continue;
      if (reserve) tooFar += Number(shown) > whole[id].to_win;
      else assert.equal(Number(shown), whole[id].to_win);
      const changes = cut.edges
        .filter((edge) => edge.source === id)
        .map((edge) => Math.sign(whole[edge.target].to_win - whole[id].to_win));
      const said = await moves(page);
      for (const [word, change] of Object.entries({ closer: -1, level: 0, farther: 1 })) {
        const claimed = said.filter((move) => move.endsWith(word)).length;
        assert(claimed <= changes.filter((it) => it === change).length, `${word} at ${id}`);
      }
    }
    assert(tooFar > 0, "the cut hides a shorter way");
  });
});

test("a state that was not explored is not said to have no moves", () =>
  explore("life --level 3 --max-moves 20", async (page) => {
    await visit(page, 20);
    assert.equal(await text(page, "outlook"), "Not explored");
    const panel = await page.locator("aside").ariaSnapshot();
    assert.match(panel, /what follows is not known/);
    assert.doesNotMatch(panel, /No moves|At rest/);
  }));

test("a win past the rules' bound is no solution", async () => {
  await explore("marble-escape --level 6", async (page) => {
    assert.match(await text(page, "facts"), /no solution within the rules' 10 moves/);
    assert.match(await text(page, "notices"), /The rules allow 10 moves/);
    assert.match(await text(page, "bound"), /takes 11/);
    await playThrough(page);
    assert.equal(await text(page, "outlook"), "★ Won, but too late");
  });
  await explore("marble-escape --level 5", async (page) => {
    assert.match(await text(page, "facts"), /solved in 10 moves/);
    assert.equal(await text(page, "bound"), "");
    await page.keyboard.press("n");
    await page.click(".move.farther");
    assert.match(await text(page, "bound"), /takes 12/);
  });
});

test("a score past the rules' bound comes with the best within it", () => {
  writeFile("chain.txt", "4\n2 2 4 8\n0 0 0 16\n0 0 0 32\n0 0 0 64\n");
  const { score } = answer("solve chain.txt --rules 2048");
  return explore("chain.txt --rules 2048", async (page) => {
    assert.match(await text(page, "facts"), /best score 128, in \d moves, past the rules' 5 moves/);
    assert.match(
      await text(page, "notices"),
      new RegExp(`Within it, the best score is ${score}\\.`),
    );
  });
});

test("a cut graph draws explored, open and dead states apart", async () => {
  await explore("castle-defense --max-states 105", async (page) => {
    for (const color of ["--unknown", "--open", "--fatal"]) {
      assert((await find(page, color)).count > 50, color);
    }
  });
  await explore("klotski --level 2 --max-states 100", async (page) => {
    assert((await find(page, "--ramp")).count > 20, "with no win in sight, colour is depth");
    assert.equal(await text(page, "ramp-name"), "moves from the start");
  });
  writeFile("pegs.txt", "oooo\no.oo\noooo\noooo\noooo\n");
  await explore("pegs.txt --rules peg-solitaire --max-states 20000", async (page) => {
    assert((await find(page, "--open")).count > 50, "open states, in a crowd");
    assert((await find(page, "--fatal")).count > 0, "dead states, in a crowd");
  });
});

test("a page with part of a graph tells what lies past its edge", () => {
  // A binary tree of 524,287 states. The last move wins or loses.
  writeFile(
    "tree.ron",
    `Rules(format: 1, name: "tree", entities: {"hero": ()},
      counters: {"x": (start: 1, max: 524287)}, board: (legend: {"@": "hero"}),
      actions: {"add": (each: {"n": Range(0, 1)}, steps: [Set(name: "x", to: "2 * x + n")])},
      goal: (win: "x >= 262144", lose: "x >= 262144 and x % 2 == 0"))`,
  );
  writeFile("root.txt", "@\n");
  return explore("root.txt --rules tree.ron", async (page) => {
    await visit(page, 32766);
    await playThrough(page);
    assert.deepEqual(await moves(page), ["0: closer, off this page", "1: closer, off this page"]);
    assert.match(await text(page, "moves-note"), /^Play stops here: the way on leaves this page/);
    assert.match(await text(page, "facts"), /^250,000 of 524,287 states · 131,072 dead/);
    await visit(page, 140000);
    assert.deepEqual(await moves(page), ["1: closer", "0: fatal"]);
    await visit(page, 185000);
    assert.deepEqual(await moves(page), ["1: closer, off this page", "0: fatal, off this page"]);
    await visit(page, 524286);
    assert.match(await text(page, "remark"), /^State 524286 is not on this page/);
    await visit(page, 524287);
    assert.match(await text(page, "remark"), /^This graph has no state 524287/);
    await page.keyboard.press("n");
    assert.equal(await text(page, "remark"), "");
  });
});
