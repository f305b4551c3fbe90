import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, explore, find, gridwright, moves, text, won, writeFile } from "./support.js";

// The player walks right twice to win.
writeFile("corridor.txt", "########\n# @ $. #\n########\n");
const CORRIDOR = "corridor.txt --rules sokoban";

test("the page opens at the start, with each move judged", () =>
  explore(CORRIDOR, async (page) => {
    assert.equal(await text(page, "facts"), "4 states · solved in 2 moves");
    assert.equal(await text(page, "outlook"), "2 moves to a win");
    assert.deepEqual(await moves(page), ["right: closer", "left: farther"]);
    assert.equal(await text(page, "notices"), "");
  }));

test("clicks and arrow keys walk, and Back retraces", () =>
  explore(CORRIDOR, async (page) => {
    await page.click(".move.farther");
    assert.equal(await text(page, "outlook"), "3 moves to a win");
    for (const key of ["Up", "Right", "Right", "Right"]) await page.keyboard.press(`Arrow${key}`);
    assert.equal(await text(page, "outlook"), "★ Won");
    assert.equal(await text(page, "trail"), "left; right; right; right");
    await page.keyboard.press("Backspace");
    await page.click("#back");
    assert.equal(await text(page, "trail"), "left; right");
  }));

test("a fatal move leads to a dead state, from which nothing plays", () => {
  writeFile("trap.txt", "#######\n#  .  #\n# @$  #\n#     #\n#######\n");
  return explore("trap.txt --rules sokoban", async (page) => {
    await page.keyboard.press("ArrowRight");
    assert((await moves(page)).includes("right: fatal"));
    await page.keyboard.press("ArrowRight");
    assert.match(await text(page, "outlook"), /Dead/);
    assert(await page.isDisabled("#play"));
  });
});

test("a state can be clicked, also after a pan and a zoom", () =>
  explore("klotski", async (page) => {
    const box = await page.locator("#map").boundingBox();
    const before = await find(page, "--walk");
    await page.mouse.move(box.x + 300, box.y + 30);
    await page.mouse.down();
    await page.mouse.move(box.x + 400, box.y + 60);
    await page.mouse.up();
    await page.click("#zoom-in");
    await drawn(page);
    const start = await find(page, "--walk");
    assert(Math.hypot(start.x - before.x - 100, start.y - before.y - 30) < 3);
    await page.keyboard.press("n");
    assert.doesNotMatch(await text(page, "where"), /^State 0 /);
    await page.mouse.click(box.x + start.x, box.y + start.y);
    assert.match(await text(page, "where"), /^State 0 /);
    // Last, as the camera follows a solution that leaves the window.
    await page.click("#play");
    await won(page);
  }));

test("a walk keeps its letters, so that `run` can replay it", () =>
  explore("klotski --level 2", async (page) => {
    for (const key of "Up Down Left Right Right Down Up Left Down Up Left".split(" ")) {
      await page.keyboard.press(`Arrow${key}`);
    }
    await page.evaluate(() => {
      for (let left = 130; left > 0; left--)
        dispatchEvent(new KeyboardEvent("keydown", { key: "n" }));
    });
    await won(page);
    const run = gridwright(
      "run",
      "klotski",
      "--level",
      "2",
      "--json",
      "--moves",
      await text(page, "trail"),
    );
    assert.equal(JSON.parse(run.stdout).status, "won", run.stderr);
    await page.click("#restart");
    await page.click("#shape");
    await drawn(page);
    assert((await find(page, "--ink")).count > 100, "the solution is drawn");
  }));

test("the fragment holds the state and the view", async () => {
  let fragment, where;
  await explore("marble-escape", async (page) => {
    await page.click(".move.closer");
    await page.click("#shape");
    [fragment, where] = [new URL(page.url()).hash, await text(page, "where")];
    assert.match(fragment, /^#state=[1-9]\d*&view=shape$/);
  });
  const reopened = async (page) => {
    assert.equal(await text(page, "where"), where);
    assert.equal(await page.getAttribute("#shape", "aria-pressed"), "true");
    await page.evaluate(() => (location.hash = "state=nonsense"));
    await page.waitForSelector("#where:has-text('State 0 ')");
  };
  await explore("marble-escape", reopened, { fragment });
});

test("the theme follows the system, and the button", () =>
  explore(
    CORRIDOR,
    async (page) => {
      const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(await paper(), "rgb(15, 18, 24)");
      await page.click("#theme");
      await drawn(page);
      assert.equal(await paper(), "rgb(252, 252, 250)");
      assert((await find(page, "--paper")).count > 1e5, "the canvas has changed too");
    },
    { colorScheme: "dark" },
  ));

test("a game with a setup and a score plays to its best score", () =>
  explore("castle-defense", async (page) => {
    assert.equal(await text(page, "caption"), "kills = 0");
    assert.match(await text(page, "setup"), /^Setup: archer \d/);
    await page.click("#shape");
    await page.click("#play");
    await won(page);
    const { score } = JSON.parse(
      gridwright("solve", "castle-defense", "--level", "1", "--json").stdout,
    );
    assert.equal(await text(page, "caption"), `kills = ${score}`);
  }));

test("a cut graph says so, and calls no state dead on that account", () =>
  explore("klotski --level 2 --max-states 100", async (page) => {
    assert.match(await text(page, "notices"), /cut short/);
    assert.equal(await text(page, "outlook"), "No known way to a win");
    assert((await moves(page)).every((move) => move.endsWith("unknown")));
  }));

test("a graph too large for a page keeps the solution, and says so", () => {
  writeFile("ten.txt", "1 2 3 4 5\n6 0 7 8 9\n");
  return explore("ten.txt --rules sliding-tiles --max-states 300000", async (page) => {
    assert.match(await text(page, "notices"), /250,000 states nearest to the solution/);
    await page.click("#play");
    await won(page);
  });
});

test("markup in a title or a name stays text", () => {
  const name = `</script><img src=x onerror=alert(1)><!-- "a" 'b' &amp; \n<!-- scripts -->`;
  const quoted = JSON.stringify(name);
  writeFile(
    "odd.ron",
    `Rules(format: 1, name: "odd", about: ${quoted}, entities: {"hero": ()},
      board: (legend: {".": "", "@": "hero"}),
      actions: {"step": (each: {"d": Directions}, steps: [Move(who: "hero", dir: "d")])},
      goal: (win: "any(hero and col == 1)"))`,
  );
  writeFile(
    "odd.scenario.ron",
    `Scenario(format: 1, rules: "odd.ron", levels: [(name: ${quoted}, board: "@.")])`,
  );
  return explore("odd.scenario.ron", async (page) => {
    assert.equal(await text(page, "title"), name);
    assert.equal(await text(page, "about"), name);
    assert.equal(await page.locator("img").count(), 0);
  });
});
