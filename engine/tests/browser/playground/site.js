// The built site, and ways to reach into its page.

import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { brotliDecompressSync } from "node:zlib";

export const root = fileURLToPath(new URL("../../../..", import.meta.url));
export const site = path.resolve(process.env.SITE ?? path.join(root, "target/site"), "index.html");

export function read(file) {
  return readFileSync(path.join(root, file), "utf8");
}

/** Each shipped and gallery game, with the paths of its files. */
export const games = [
  ...readdirSync(path.join(root, "rules")).map((file) => [`rules/${file}`, `scenarios/${file}`]),
  ...readdirSync(path.join(root, "docs/examples"), { recursive: true })
    .filter((file) => file.endsWith(".scenario.ron"))
    .map((file) => [`docs/examples/${file.replace(".scenario", "")}`, `docs/examples/${file}`]),
].map(([rulesFile, levelsFile]) => ({
  rulesFile,
  levelsFile,
  rules: read(rulesFile),
  levels: read(levelsFile),
}));

/** Starts a worker with the page's engine, and returns what sends it a request. */
export async function engineIn(page) {
  const [, packed] = (await page.locator("#engine").textContent()).split(" ");
  const start = async (base64) => {
    const script = document.getElementById("worker").textContent;
    const bytes = Uint8Array.from(atob(base64), (it) => it.charCodeAt(0));
    window.probe = new Worker(URL.createObjectURL(new Blob([script])));
    window.probe.postMessage(await WebAssembly.compile(bytes));
  };
  await page.evaluate(
    start,
    brotliDecompressSync(Buffer.from(packed, "base64")).toString("base64"),
  );
  return async (op, args) => {
    const ask = (request) =>
      new Promise((resolve) => {
        window.probe.onmessage = ({ data }) => data.progress || resolve(data);
        window.probe.postMessage(request);
      });
    const { value, failure, panic, crash } = await page.evaluate(ask, { op, ...args });
    if (value === undefined) throw new Error(failure ?? panic ?? crash);
    return value;
  };
}

/** Where a row and a column are on the page. Fractions count from the middle of the cell. */
export async function spot(page, board, [rows, cols], [row, col]) {
  await page.locator(`${board} canvas`).scrollIntoViewIfNeeded();
  const { x, y, width, height } = await page.locator(`${board} canvas`).boundingBox();
  const size = width / (cols + 0.13);
  return [
    x + width / 2 + (col + 0.5 - cols / 2) * size,
    y + height / 2 + (row + 0.5 - rows / 2) * size,
  ];
}
