// The engine in a worker. It is sent the compiled module, and then one request at a time.
// Sent the packed engine as text, it answers with that module.

import { decompress, initSync } from "brotli-dec-wasm/web";
import { fromBase64 } from "./packing.js";

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} room
 * @property {() => void} serve
 */

/** @type {Exports} */
let engine;

/**
 * Addresses arrive as signed numbers.
 * @param {number} address
 * @param {number} length
 */
function bytesAt(address, length) {
  return new Uint8Array(engine.memory.buffer, address >>> 0, length >>> 0);
}

const host = {
  milliseconds: () => performance.now(),
  /** @type {(address: number, length: number) => void} */
  tell: (address, length) => {
    const message = JSON.parse(new TextDecoder().decode(bytesAt(address, length)));
    postMessage({ ...message, bytes: engine.memory.buffer.byteLength });
  },
};

/**
 * Brotli makes the engine a quarter smaller than gzip does, but few browsers can unpack it.
 * @param {string} text A decoder and the packed engine, in Base64.
 */
function unpack(text) {
  const [decoder, packed] = text.split(" ").map(fromBase64);
  initSync({ module: decoder });
  return new WebAssembly.Module(/** @type {Uint8Array<ArrayBuffer>} */ (decompress(packed)));
}

onmessage = (/** @type {MessageEvent<WebAssembly.Module | object | string>} */ { data }) => {
  try {
    if (typeof data === "string") return postMessage(unpack(data));
    if (data instanceof WebAssembly.Module) {
      const { exports } = new WebAssembly.Instance(data, { host });
      engine = /** @type {Exports} */ (/** @type {unknown} */ (exports));
      return;
    }
    // JSON would escape half a surrogate pair, which the engine cannot read.
    const whole = (/** @type {string} */ _, /** @type {unknown} */ value) =>
      typeof value === "string" ? value.toWellFormed() : value;
    const request = new TextEncoder().encode(JSON.stringify(data, whole));
    bytesAt(engine.room(request.length), request.length).set(request);
    engine.serve();
  } catch (error) {
    postMessage({ crash: String(error) });
  }
};
