// Starts the browser.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

export function launch() {
  const executablePath =
    process.env.CHROMIUM ??
    process.env.PATH.split(path.delimiter)
      .map((folder) => path.join(folder, "chromium"))
      .find(existsSync);
  assert(executablePath, "put `chromium` on PATH, or set CHROMIUM to a browser's path");

  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
