// Reads the graph that pack.rs wrote, where the format is described.

/**
 * @typedef {{color: number[], shape: string, layer: number, rigid: boolean, unique: boolean}} Kind
 * @typedef {string | boolean | number[]} Field A number's digits, a flag, or rows and columns.
 * @typedef {{kind: number, outline: number[][], fields: Field[]}} Look An entity, but for its place.
 * @typedef {{look: number, cell: number}} Thing
 * @typedef {{layer: number, cell: number}} Place
 * @typedef {{text: string, pieces: Place[], cells: number[], arrow: string | null}} Label
 * @typedef {"closer" | "level" | "farther" | "fatal" | "unknown" | "beyond" | "plain"} Verdict
 * @typedef {{label: Label, to: number, verdict: Verdict}} Move `to` is NONE beyond the page.
 * @typedef {object} Packed
 * @property {string} title
 * @property {string} about
 * @property {"win" | "best" | null} goal
 * @property {string[]} notices
 * @property {number} total How many states the graph has.
 * @property {number} size How many of them are here.
 * @property {number} edges
 * @property {number} rows
 * @property {number} cols
 * @property {Kind[]} kinds
 * @property {Look[]} looks
 * @property {Label[]} labels
 * @property {string[]} captions
 * @property {Thing[]} scenery
 * @property {(Place & {letter: string})[]} letters
 * @property {number[]} solution
 * @property {string} states
 */

export const NONE = -1;
export const FLAG = { won: 1, lost: 2, dead: 4, open: 8 };

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  next() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      if (!(byte > 127)) return value + byte * scale;
      value += (byte - 128) * scale;
    }
  }
}

/** The states on the page, numbered from 0. The moves of `s` are `first[s]` up to `first[s + 1]`. */
export class Graph {
  /** @param {Packed} packed */
  constructor(packed) {
    const text = atob(packed.states);
    this.packed = packed;
    this.bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) this.bytes[at] = text.charCodeAt(at);
    this.size = packed.size;
    /** Each state's number in the whole graph, as the other exports have it. */
    this.ids = new Uint32Array(this.size);
    this.flags = new Uint8Array(this.size);
    this.depth = new Int32Array(this.size);
    this.toWin = new Int32Array(this.size);
    this.first = new Uint32Array(this.size + 1);
    this.boardAt = new Uint32Array(this.size);
    this.targets = new Int32Array(packed.edges);
    this.labels = new Uint32Array(packed.edges);
    this.unpack();
    this.deepest = this.depth.reduce((most, it) => Math.max(most, it), 0);
    this.farthest = this.toWin.reduce((most, it) => Math.max(most, it), 0);
    this.parents = this.findParents();
  }

  unpack() {
    const reader = new Reader(this.bytes);
    for (let state = 0, edge = 0, id = 0; state < this.size; state++) {
      this.ids[state] = id += reader.next();
      this.flags[state] = reader.next();
      this.depth[state] = reader.next();
      this.toWin[state] = reader.next() - 1;
      for (let left = reader.next(); left > 0; left--, edge++) {
        this.labels[edge] = reader.next();
        const code = reader.next();
        this.targets[edge] = code === 0 ? NONE : state + (code % 2 ? (code - 1) / 2 : -code / 2);
      }
      this.first[state + 1] = edge;
      this.boardAt[state] = reader.at;
      const length = reader.next();
      reader.at += length;
    }
  }

  /** For each state, the one before it on a shortest way from a start. */
  findParents() {
    const parents = new Int32Array(this.size).fill(NONE);
    const queue = [];
    for (let state = 0; state < this.size; state++) if (!this.depth[state]) queue.push(state);
    for (const from of queue) {
      for (let edge = this.first[from]; edge < this.first[from + 1]; edge++) {
        const to = this.targets[edge];
        if (to === NONE || !this.depth[to] || parents[to] !== NONE) continue;
        parents[to] = from;
        queue.push(to);
      }
    }
    // A state on the marked solution is reached along it.
    this.packed.solution.forEach((state, at, all) => (parents[state] = all[at - 1] ?? NONE));
    return parents;
  }

  /**
   * What a state has besides the scenery.
   * @param {number} state
   */
  board(state) {
    const reader = new Reader(this.bytes, this.boardAt[state]);
    const end = reader.next() + reader.at;
    const caption = this.packed.captions[reader.next()];
    /** @type {Thing[]} */
    const things = [];
    for (let cell = 0; reader.at < end;) {
      things.push({ cell: (cell += reader.next()), look: reader.next() });
    }
    return { caption, things };
  }

  /**
   * Whether there is a move between two states. A long list of moves is not searched.
   * @param {number} from
   * @param {number} to
   */
  leads(from, to) {
    const end = Math.min(this.first[from + 1], this.first[from] + 64);
    for (let edge = this.first[from]; edge < end; edge++) {
      if (this.targets[edge] === to) return true;
    }
    return false;
  }

  /**
   * Whether an edge gets a line. A move and the move that undoes it share one.
   * @param {number} from
   * @param {number} edge
   */
  isDrawn(from, edge) {
    const to = this.targets[edge];
    return to > from || (to !== NONE && to !== from && !this.leads(to, from));
  }

  /** @param {Thing} thing */
  kindOf(thing) {
    return this.packed.kinds[this.packed.looks[thing.look].kind];
  }

  /**
   * @param {number} state
   * @returns {Move[]}
   */
  moves(state) {
    return Array.from({ length: this.first[state + 1] - this.first[state] }, (_, index) => {
      const edge = this.first[state] + index;
      const to = this.targets[edge];
      return { label: this.packed.labels[this.labels[edge]], to, verdict: this.judge(state, to) };
    });
  }

  /**
   * @param {number} from
   * @param {number} to
   * @returns {Verdict}
   */
  judge(from, to) {
    if (to === NONE) return "beyond";
    if (this.flags[to] & (FLAG.dead | FLAG.lost)) return "fatal";
    if (!this.packed.goal) return "plain";
    const [before, after] = [this.toWin[from], this.toWin[to]];
    if (after === NONE) return "unknown";
    return after < before ? "closer" : after === before ? "level" : "farther";
  }

  /**
   * The next move of a shortest solution: of the marked one, where the state lies on it.
   * @param {number} state
   */
  bestMove(state) {
    const { solution } = this.packed;
    const closer = this.moves(state).filter((move) => move.verdict === "closer");
    return closer.find((move) => move.to === solution[this.depth[state] + 1]) ?? closer.at(0);
  }
}
