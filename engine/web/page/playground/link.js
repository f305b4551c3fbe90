// A game in an address: `#game=1.`, then its two texts as JSON, in gzip, in base64 for URLs.

import { byId } from "../dom.js";
import { fromBase64, toBase64 } from "../packing.js";
import { welcome } from "./library.js";
import { complain, toast } from "./toast.js";
import { work } from "./work.js";
/** @import { Texts } from "../requests.js" */

const MARK = "#game=";
const VERSION = "1.";
/** Browsers take longer ones, but little else does. */
const MOST_CHARACTERS = 64_000;
const MOST_BYTES = 1 << 20;

class Oversized extends Error {}

/** @param {Texts} texts */
async function pack({ rules, levels }) {
  const json = new Blob([JSON.stringify({ rules, levels })]);
  const packed = await new Response(
    json.stream().pipeThrough(new CompressionStream("gzip")),
  ).arrayBuffer();
  const text = toBase64(new Uint8Array(packed))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
  if (json.size > MOST_BYTES || text.length > MOST_CHARACTERS) {
    throw new Error("This game is too large for a link. Use Save or Download game.");
  }
  return MARK + VERSION + text;
}

/**
 * @param {string} text
 * @returns {Promise<Texts>}
 */
async function unpack(text) {
  if (text.length > MOST_CHARACTERS) throw new Oversized();
  let size = 0;
  const meter = new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new Oversized();
      controller.enqueue(chunk);
    },
  });
  const packed = new Blob([fromBase64(text.replaceAll("-", "+").replaceAll("_", "/"))]).stream();
  const unpacked = new Response(
    packed.pipeThrough(new DecompressionStream("gzip")).pipeThrough(meter),
  );
  const { rules, levels } = await unpacked
    .json()
    .catch((why) => Promise.reject(size > MOST_BYTES ? new Oversized() : why));
  if (typeof rules !== "string" || typeof levels !== "string") throw new TypeError();
  return { rules, levels };
}

function clearAddress() {
  if (location.hash) history.replaceState(null, "", location.href.split("#")[0]);
}

/** Opens the game in the address. Tells whether there was a sound one. */
export async function followLink() {
  const { hash } = location;
  if (!hash.startsWith(MARK)) return false;
  // Mail and chat break long lines, and take the punctuation after a link into it.
  const text = hash
    .slice(MARK.length)
    .replace(/%20|%0A|%0D/gi, "")
    .replace(/[.,;:!?)\]]+$/, "");
  try {
    if (/^\d+\./.test(text) && !text.startsWith(VERSION)) {
      complain("This link is from a newer playground, so it cannot be opened here.");
      return false;
    }
    welcome(await unpack(text.slice(VERSION.length)));
    return true;
  } catch (why) {
    const cause =
      why instanceof Oversized
        ? "holds more than a link may"
        : "is damaged; perhaps only a part of it was copied";
    complain(`This link ${cause}. Nothing was opened, and your own games are as they were.`);
    return false;
  }
}

async function copyLink() {
  await work.settled();
  const { game } = work;
  const address = location.href.split("#")[0] + (await pack(game));
  if (game === work.game) history.replaceState(null, "", address);
  const local =
    location.protocol === "file:"
      ? " It leads to a file on this computer: for others, use Download game, or put this page on the web."
      : "";
  const text = work.broken.rules ? "rules" : work.broken.levels ? "levels" : "";
  const flaw = text && ` The ${text} have a mistake, so whoever opens it cannot play.`;
  try {
    await navigator.clipboard.writeText(address);
    toast(`The link is copied.${flaw}${local}`);
  } catch {
    toast(`The link is in the address bar. Copy it from there.${flaw}${local}`);
  }
}

byId("link").onclick = () => copyLink().catch(complain);
addEventListener("hashchange", followLink);
// An address that still held the old game would bring that back at a reload.
work.on("edit", clearAddress);
work.on("game", clearAddress);
