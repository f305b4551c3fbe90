// The engine in the page against the native one, on every game that comes with it.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { gridwright } from "../support.js";
import { engineIn, games, read, root } from "./site.js";
import { scenario, visit } from "./support.js";

const limits = { seconds: 120, megabytes: 1024 };

test("every scenario passes, and every level has the native solution", () =>
  visit(async (page) => {
    const ask = await engineIn(page);
    for (const { rules, levels, levelsFile } of games) {
      const job = { kind: "test", rules, levels, bless: false };
      const { findings } = await ask("search", { job, limits });
      assert(findings.length > 0);
      assert.deepEqual(
        findings.filter(({ verdict }) => verdict === "failed"),
        [],
        levelsFile,
      );
      for (const [index, { level }] of (await ask("outline", { levels })).entries()) {
        if (level.includes("large: true")) continue;
        const flags = ["--level", `${index + 1}`, "--json", "--max-memory", "2G"];
        const native = gridwright("solve", path.join(root, levelsFile), ...flags);
        const best = await ask("search", {
          job: { kind: "solve", subject: { rules, level } },
          limits,
        });
        if (best === null) {
          assert.match(native.stderr, /nothing to solve/);
          continue;
        }
        const { status, moves, solution, setup } = JSON.parse(native.stdout);
        const line = {
          played: moves ?? solution?.length ?? 0,
          moves: solution ?? [],
          setup: setup ?? [],
        };
        assert.deepEqual([best.outcome, best.line], [status, line], `${levelsFile} ${index + 1}`);
      }
    }
  }));

test("every level can be played, and painted without a change to the rest of it", () =>
  visit(async (page) => {
    const ask = await engineIn(page);
    for (const { rules, levels, levelsFile } of games) {
      for (const [index, { level }] of (await ask("outline", { levels })).entries()) {
        const subject = { rules, level };
        await ask("open", { subject, line: {} });
        const easel = await ask("easel", { subject });
        const repainted = async (stroke) => {
          const change = { kind: "redraw", index, board: await ask("paint", { subject, stroke }) };
          const outline = await ask("outline", { levels: await ask("amend", { levels, change }) });
          return ask("easel", { subject: { rules, level: outline[index].level } });
        };
        const name = `${levelsFile} ${index + 1}`;
        assert.deepEqual(await repainted({ kind: "erase", cells: [] }), easel, name);
        if (!easel.hasGrid) continue;
        assert.deepEqual((await repainted({ kind: "clear" })).area, easel.area, name);
        const larger = repainted({ ...easel.area, kind: "resize", rows: easel.area.rows + 1 });
        // Where a formula gives the size, only the input's numbers change it.
        if (rules.includes("Size(")) await assert.rejects(larger, /cannot be written/, name);
        else assert.equal((await larger).area.rows, easel.area.rows + 1, name);
      }
    }
  }));

test("each floor is resized", () =>
  visit(async (page) => {
    const ask = await engineIn(page);
    const rules = `Rules(format: 1, name: "house", entities: {"cat": ()},
      board: (floors: 2, legend: {".": "", "c": "cat"}))`;
    const subject = { rules, level: scenario("", "c.\n..\n\n.c\n..") };
    const resized = (rows) => ask("paint", { subject, stroke: { kind: "resize", rows, cols: 2 } });
    assert.equal((await resized(5)).trim(), "c.\n..\n..\n\n.c\n..\n..");
    assert.equal((await resized(3)).trim(), "c.\n\n.c");
  }));

test("a full memory is a limit, and never the lack of a solution", () =>
  visit(async (page) => {
    const ask = await engineIn(page);
    const rules = read("rules/sliding-tiles.ron").replace(/estimate: "[^"]*",?/, "");
    const level = scenario(
      "",
      "0 24 23 22 21\n20 19 18 17 16\n15 14 13 12 11\n10 9 8 7 6\n5 4 3 2 1",
    );
    const job = { kind: "solve", subject: { rules, level } };
    const best = await ask("search", { job, limits: { ...limits, megabytes: 40 } });
    assert.match(best.outcome, /^(unknown|found)$/);
    assert.equal(best.limit, "memory");
  }));

test("a download has the same boards as its game", () =>
  visit(async (page) => {
    const ask = await engineIn(page);
    for (const { rules, levels, levelsFile } of games) {
      const published = await ask("publish", { rules, levels });
      const shown = (await ask("outline", { levels })).filter(({ isFixture }) => !isFixture);
      assert.equal(published.levels.length, shown.length);
      for (const [index, { level }] of shown.entries()) {
        const copy = { rules: published.rules, level: published.levels[index].level };
        assert.deepEqual(
          await ask("open", { subject: copy, line: {} }),
          await ask("open", { subject: { rules, level }, line: {} }),
          `${levelsFile} ${index + 1}`,
        );
      }
    }
  }));
