// Play by touch, on the screens of small phones.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { spot } from "./site.js";
import { PHONE, download, example, press, says, visit } from "./support.js";

const SIZES = [
  [390, 664],
  [360, 640],
  [412, 780],
];

/** Moves a finger through places on a board of some size, and calls `meanwhile` before it lifts. */
async function slide(page, size, places, meanwhile) {
  const touch = await page.context().newCDPSession(page);
  const points = await Promise.all(places.map((place) => spot(page, "#table", size, place)));
  for (const [index, [x, y]] of points.entries()) {
    const type = index ? "touchMove" : "touchStart";
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y }] });
    if (!index) await meanwhile?.();
  }
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

/** Where the things are that must stay in sight, and in their places. */
async function layout(page, [width, height]) {
  const named = (name) => page.getByRole("button", { name, exact: true });
  const parts = ["#table .frame canvas", "#note"].map((it) => page.locator(it));
  const boxes = await Promise.all(
    [...parts, named("Undo"), named("Restart")].map((it) => it.boundingBox()),
  );
  const panel = await page.locator("#play, body").last().boundingBox();
  for (const box of boxes) {
    const floor = Math.min(height, panel.y + panel.height);
    assert(box.y >= 0 && box.y + box.height <= floor + 1, `${JSON.stringify(box)} of ${floor}`);
    assert(box.x >= 0 && box.x + box.width <= width);
  }
  assert(boxes[0].height > 170, `the board has ${boxes[0].height} pixels`);
  return boxes;
}

/** The first level of Rush Hour has a car in the top left corner, which can go one cell right. */
async function dragCar(page, size) {
  await says(page, ".prompt", /^Drag a piece\.$/);
  const before = await layout(page, size);
  const isHeld = async () => {
    await says(page, ".prompt", "Drag it");
    assert.deepEqual(await layout(page, size), before);
  };
  const way = [0, 0.4, 0.8, 1.1].map((col) => [0, col]);
  await slide(page, [6, 6], way, isHeld);
  await says(page, ".verdict", /^1 move$/);
  await press(page, "right");
  await says(page, "#note", "illegal");
  assert.deepEqual(await layout(page, size), before);
}

for (const size of SIZES) {
  const phone = { ...PHONE, viewport: { width: size[0], height: size[1] } };
  test(`at ${size.join(" by ")}, a drag makes one move and shifts nothing`, async () => {
    let file;
    await visit(async (page) => {
      await example(page, "rush-hour");
      await dragCar(page, size);
      await press(page, "Hint");
      await says(page, "#note", "Hint:");
      await layout(page, size);
      await press(page, "Text");
      [file] = await download(page, "Download game");
    }, phone);
    await visit((page) => dragCar(page, size), { ...phone, url: pathToFileURL(file.where).href });
  });
}

test("a tile follows the finger", () =>
  visit(async (page) => {
    await example(page, "sliding-tiles");
    await slide(
      page,
      [3, 3],
      [
        [2, 1],
        [2, 1.5],
        [2, 2],
      ],
    );
    await says(page, "#note", "tile 2,1 moves right");
    await slide(page, [3, 3], [[1, 1]]);
    await says(page, "#note", "tile 1,1 moves down");
  }, PHONE));
