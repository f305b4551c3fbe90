// Makes the site's one page: node assemble.js ENGINE.wasm OUT

import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { readManual } from "./manual.js";
import { readPages } from "./pages.js";

/** @typedef {{group: string, name: string, about: string, rules: string, levels: string}} Example */

const root = fileURLToPath(new URL("../../..", import.meta.url));
/** The oldest that the page is for. */
const BROWSERS = ["chrome115", "firefox121", "safari16.4"];
const pages = path.join(root, "engine/web/page");

/** @param {string[]} parts */
function read(...parts) {
  return readFileSync(path.resolve(root, ...parts), "utf8").replaceAll("\r\n", "\n");
}

/** @param {string} entry */
function bundle(entry) {
  const entryPoints = [path.join(pages, entry)];
  const options = { entryPoints, bundle: true, minify: true, write: false, metafile: true };
  // The Brotli decoder is handed its bytes, and needs no address to fetch them from.
  const define = { "import.meta.url": '""' };
  const { outputFiles = [], metafile } = buildSync({ ...options, define, target: BROWSERS });
  const inputs = Object.keys(metafile?.inputs ?? {});
  const packages = inputs.map((file) => file.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
  const licences = [...new Set(packages)].flatMap((folder) => {
    const files = folder ? readdirSync(folder).filter((it) => /^LICENSE(-MIT|$)/.test(it)) : [];
    return files.map((file) => read(path.resolve(folder ?? "", file)));
  });
  const notice = licences.length
    ? `/*! The licences of the packages in this script:\n\n${[...new Set(licences)].join("\n")}*/\n`
    : "";
  return notice + outputFiles[0].text;
}

/**
 * @param {string} group
 * @param {string} rulesFile
 * @param {string} levelsFile
 * @returns {Example}
 */
function example(group, rulesFile, levelsFile) {
  const [rules, levels] = [read(rulesFile), read(levelsFile)];
  const text = (/** @type {string} */ key) =>
    JSON.parse(rules.match(`\\b${key}: ("(?:[^"\\\\]|\\\\.)*")`)?.[1] ?? '""');
  return { group, name: text("name"), about: text("about"), rules, levels };
}

function examples() {
  /** @type {(folder: string) => string[]} */
  const stems = (folder) =>
    readdirSync(path.join(root, folder))
      .flatMap((file) => file.match(/^[^.]+(?=\.ron$)/) ?? [])
      .sort();
  /** @type {(group: string, folder: string) => Example[]} */
  const beside = (group, folder) =>
    stems(folder).map((it) =>
      example(group, `${folder}/${it}.ron`, `${folder}/${it}.scenario.ron`),
    );
  return [
    example(
      "Start a game of your own",
      "engine/src/cli/starter/rules.ron",
      "engine/src/cli/starter/scenario.ron",
    ),
    ...stems("rules").map((it) =>
      example("Shipped games", `rules/${it}.ron`, `scenarios/${it}.ron`),
    ),
    ...beside("The gallery", "docs/examples"),
    ...beside("Pencil puzzles", "docs/examples/pencil"),
    ...beside("Contest problems", "docs/examples/judge"),
  ];
}

/**
 * Fills the comments of a page that `parts` name.
 * @param {string} folder
 * @param {string} scripts
 */
function page(folder, scripts) {
  /** @type {Record<string, string>} */
  const parts = {
    head: read(pages, "head.html"),
    style: `<style>${bundle(`${folder}/style.css`)}</style>`,
    scripts,
  };
  return read(pages, folder, "page.html").replace(
    /<!-- (\w+) -->/g,
    (comment, name) => parts[name] ?? comment,
  );
}

const [wasm, out] = process.argv.slice(2);
const engine = [
  readFileSync(new URL(import.meta.resolve("brotli-dec-wasm/web/bg.wasm"))),
  brotliCompressSync(readFileSync(wasm), { params: { [constants.BROTLI_PARAM_LGWIN]: 23 } }),
]
  .map((bytes) => bytes.toString("base64"))
  .join(" ");
const worker = `<script id="worker" type="text/plain">${bundle("worker.js")}</script>
<script>${bundle("unpacker.js")}</script>`;
const data = {
  examples: examples(),
  manual: readManual(read("docs/language.md"), read("docs/boards.md")),
  pages: readPages((file) => read("docs", file)),
  player: page("player", `${worker}<script>${bundle("player/main.js")}</script>`),
};
const html = page(
  "playground",
  `${worker}<script id="engine" type="text/plain">${engine}</script>
<script id="data" type="application/json">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>
<script>${bundle("playground/main.js")}</script>`,
);
const file = path.join(out, "index.html");
mkdirSync(out, { recursive: true });
writeFileSync(file, html);
console.log(`wrote ${file}: ${(gzipSync(html).length / 1e6).toFixed(2)} MB compressed`);
