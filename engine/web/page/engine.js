// The engine, at arm's length. It runs only in workers, so nothing that it does can hold up the page.

import { byId } from "./dom.js";
import { startWorker } from "./workers.js";
/** @import { Jobs, Limits, Progress, Requests } from "./requests.js" */

/**
 * @typedef {object} Errand
 * @property {object} request
 * @property {number} seconds
 * @property {(progress: Progress) => void} [onProgress]
 * @property {(value: any) => void} resolve
 * @property {(why: Error) => void} reject
 */

/** What is no search is given up after so long. */
const PATIENCE = 6;
/** A worker never gives memory back, so one that has grown beyond this is replaced. */
const MOST_IDLE_BYTES = 128 << 20;
export const MEGABYTES = 1024;

/** The end of work that nobody waits for any more. */
export class Stopped extends Error {}

/** @type {Promise<WebAssembly.Module>} */
const compiled = new Promise((resolve, reject) => {
  const unpacker = /** @type {Worker} */ (Reflect.get(window, "unpacker"));
  unpacker.onerror = () => reject("its worker could not start");
  unpacker.onmessage = ({ data }) => {
    unpacker.terminate();
    if (data instanceof WebAssembly.Module) resolve(data);
    else reject(data.crash);
  };
  unpacker.postMessage(byId("engine").textContent);
});

/** One worker, which starts when it is needed and takes its errands in turn. */
export class Engine {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Errand[]} The first is under way. */
  #errands = [];
  #watchdog = 0;
  #panic = "";

  get pending() {
    return this.#errands.length;
  }

  /**
   * @template {keyof Requests} Op
   * @param {Op} op
   * @param {Requests[Op][0]} args
   * @returns {Promise<Requests[Op][1]>}
   */
  ask(op, args, seconds = PATIENCE) {
    return this.#send({ op, ...args }, seconds);
  }

  /**
   * @template {keyof Jobs} Kind
   * @param {Kind} kind
   * @param {Jobs[Kind][0]} args
   * @param {Omit<Limits, "megabytes">} limits
   * @param {(progress: Progress) => void} [onProgress]
   * @returns {Promise<Jobs[Kind][1]>}
   */
  search(kind, args, limits, onProgress) {
    const job = { kind, ...args };
    const request = { op: "search", job, limits: { ...limits, megabytes: MEGABYTES } };
    return this.#send(request, limits.seconds + PATIENCE, onProgress);
  }

  /** Ends all its errands. */
  stop() {
    if (!this.pending) return;
    this.#dismiss();
    for (const { reject } of this.#errands.splice(0)) reject(new Stopped());
  }

  /**
   * @param {object} request
   * @param {number} seconds
   * @param {Errand["onProgress"]} [onProgress]
   */
  #send(request, seconds, onProgress) {
    return new Promise((resolve, reject) => {
      if (this.#errands.push({ request, seconds, onProgress, resolve, reject }) === 1)
        this.#begin();
    });
  }

  async #begin() {
    const [errand] = this.#errands;
    try {
      const module = await compiled;
      if (errand !== this.#errands[0]) return;
      (this.#worker ??= this.#hire(module)).postMessage(errand.request);
      this.#watch(errand);
    } catch (why) {
      this.#fail(`This browser cannot run the engine: ${why}`);
    }
  }

  /** @param {WebAssembly.Module} module */
  #hire(module) {
    const worker = startWorker();
    worker.onmessage = ({ data }) => worker === this.#worker && this.#hear(data);
    worker.onerror = () => worker === this.#worker && this.#fail("The engine could not start.");
    worker.postMessage(module);
    return worker;
  }

  /** @param {Errand} errand */
  #watch({ seconds }) {
    clearTimeout(this.#watchdog);
    const why = `This was stopped after ${seconds} seconds. Does a rule run on and on?`;
    this.#watchdog = setTimeout(() => this.#fail(why), seconds * 1000);
  }

  /**
   * @param {{value?: unknown, failure?: string, progress?: Progress, panic?: string,
   *   crash?: string, bytes: number}} message
   */
  #hear({ value, failure, progress, panic, crash, bytes }) {
    if (panic) {
      this.#panic = `The engine has failed, and gridwright is to blame: ${panic}`;
    } else if (crash) {
      // An allocation that fails ends the program without a word.
      this.#fail(this.#panic || "The engine ran out of memory, so the result is unknown.");
    } else if (progress) {
      const { onProgress } = this.#errands[0];
      // A search that looks at the clock keeps to its own limit.
      if (onProgress) this.#watch(this.#errands[0]);
      onProgress?.(progress);
    } else {
      if (bytes > MOST_IDLE_BYTES && "job" in this.#errands[0].request) this.#dismiss();
      this.#end((it) =>
        failure === undefined ? it.resolve(value) : it.reject(new Error(failure)),
      );
    }
  }

  /** @param {string} why */
  #fail(why) {
    this.#dismiss();
    this.#end((errand) => errand.reject(new Error(why)));
  }

  /** @param {(errand: Errand) => void} settle */
  #end(settle) {
    clearTimeout(this.#watchdog);
    const errand = this.#errands.shift();
    if (errand) settle(errand);
    if (this.pending) this.#begin();
  }

  #dismiss() {
    clearTimeout(this.#watchdog);
    this.#worker?.terminate();
    [this.#worker, this.#panic] = [undefined, ""];
  }
}

/**
 * A handler for failures, which passes over work that was stopped.
 * @param {(message: string) => void} tell
 */
export function unlessStopped(tell) {
  return (/** @type {Error} */ why) => {
    if (!(why instanceof Stopped)) tell(why.message);
  };
}
