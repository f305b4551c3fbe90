// Long work in short slices, so that the page answers in between.

const SLICE_MS = 12;

/** Runs one piece of work at a time. Starting another drops the one before. */
export class Slices {
  constructor() {
    /** @type {Iterator<unknown> | undefined} */
    this.work = undefined;
    // Unlike a timer, a message is not delayed.
    this.channel = new MessageChannel();
    this.channel.port1.onmessage = () => this.resume();
  }

  /** @param {Iterator<unknown>} work */
  start(work) {
    if (!this.work) this.channel.port2.postMessage(null);
    this.work = work;
  }

  resume() {
    for (const end = performance.now() + SLICE_MS; this.work && performance.now() < end;) {
      if (this.work.next().done) this.work = undefined;
    }
    if (this.work) this.channel.port2.postMessage(null);
  }
}
