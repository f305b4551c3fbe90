// Reads the graph that pack.rs wrote, where the format is described.

/**
 * @typedef {{layer: number, rigid: boolean, unique: boolean, mark: boolean} & Role} Kind
 * @typedef {{side: number | null, height: number}} Role A wall's side; a level of a pile, from 0.
 * @typedef {string | boolean | number[]} Field Text, a flag, or rows and columns.
 * @typedef {{look: number, cell: number}} Thing
 * @typedef {{layer: number, cell: number}} Place
 * @typedef {{text: string, pieces: Place[], cells: number[], arrow: string | null}} Label
 * @typedef {{worth: string, place: number, chance: string}} Odds `place` is 1 for the move to play,
 *   more for one as good, and otherwise 0. The others are empty where they do not apply.
 * @typedef {{label: Label, to: number, fate: Fate} & Odds} Move `to` is NONE beyond the page.
 * @typedef {{state: number, text: string}} Setup
 */

/**
 * @typedef {object} Look An entity or a mark, but for its place.
 * @property {number} kind
 * @property {number[]} color
 * @property {string} shape
 * @property {(number[] | null)[][] | null} sprite
 * @property {boolean} tint It colours the floor of its cell.
 * @property {number[][]} outline
 * @property {Field[]} fields
 * @property {number[][]} bonds How far down and to the right each leads.
 */

/**
 * @typedef {object} Fate What lies ahead of a state, in the whole graph.
 * @property {number} flags
 * @property {{words: string, tone: number}} [value] Its tone is from 0, the best, to 100.
 * @property {number} toWin
 * @property {number} toPay What the way to a win costs.
 * @property {number} paid What the move that leads here costs, where it is a move's fate.
 * @property {{score: string, moves: number}} [best] The best score in reach.
 * @property {{period: number, lead: number}} [cycle] A simulation enters it after `lead` turns.
 */

/**
 * @typedef {object} Packed
 * @property {string} title
 * @property {string} about
 * @property {"win" | "best" | null} goal
 * @property {boolean} simulation
 * @property {boolean} costs
 * @property {boolean} chance A move that rolls has an edge for each outcome.
 * @property {boolean} valued A roll or an opponent has a say, and each state has a value.
 * @property {[string, string] | null} players
 * @property {string[]} words
 * @property {Record<number, number>} setupCosts By start, where it is not 0.
 * @property {boolean} complete False if the graph is cut short.
 * @property {number | null} bound The most moves that the rules allow a solution.
 * @property {string[]} facts
 * @property {string[]} notices
 * @property {string} setupsHeading
 * @property {Setup[]} setups Best first.
 * @property {number} total How many states the graph has.
 * @property {number} size How many of them are here.
 * @property {number} edges
 * @property {number} rows
 * @property {number} cols
 * @property {boolean} hex
 * @property {number[]} walls By cell, a bit each for up, down, left and right.
 * @property {Kind[]} kinds
 * @property {Look[]} looks
 * @property {Label[]} labels
 * @property {string[]} captions
 * @property {string[]} scores
 * @property {Thing[]} scenery
 * @property {(Place & {letter: string})[]} letters
 * @property {number[]} solution
 * @property {string} states
 */

export const NONE = -1;
/** A state is `unsure` if what was not explored could better its score or its distance to a win. */
export const FLAG = { won: 1, lost: 2, dead: 4, open: 8, unsure: 16, drawn: 32 };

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
    this.fateAt = new Uint32Array(this.size);
    /** For an edge that leaves the page, where its target's fate is. */
    this.beyondAt = new Uint32Array(this.size < packed.total ? packed.edges : 0);
    this.targets = new Int32Array(packed.edges);
    this.labels = new Uint32Array(packed.edges);
    /** Where each edge's odds are. */
    this.oddsAt = new Uint32Array(packed.valued || packed.chance ? packed.edges : 0);
    this.costs = new Uint32Array(packed.costs ? packed.edges : 0);
    this.unpack();
    this.deepest = this.depth.reduce((most, it) => Math.max(most, it), 0);
    this.farthest = this.toWin.reduce((most, it) => Math.max(most, it), 0);
    this.parents = this.findParents();
  }

  unpack() {
    const reader = new Reader(this.bytes);
    for (let state = 0, edge = 0, id = 0; state < this.size; state++) {
      this.ids[state] = id += reader.next();
      this.depth[state] = reader.next();
      this.fateAt[state] = reader.at;
      const { flags, toWin } = this.readFate(reader);
      this.flags[state] = flags;
      this.toWin[state] = toWin;
      for (let left = reader.next(); left > 0; left--, edge++) {
        this.labels[edge] = reader.next();
        if (this.oddsAt.length) this.oddsAt[edge] = reader.at;
        if (this.oddsAt.length) this.readOdds(reader);
        if (this.packed.costs) this.costs[edge] = reader.next();
        const code = reader.next();
        this.targets[edge] = code === 0 ? NONE : state + (code % 2 ? (code - 1) / 2 : -code / 2);
        if (code !== 0) continue;
        this.beyondAt[edge] = reader.at;
        this.readFate(reader);
      }
      this.first[state + 1] = edge;
      this.boardAt[state] = reader.at;
      const length = reader.next();
      reader.at += length;
    }
  }

  /** @param {Reader} reader */
  readFate(reader) {
    /** @type {Fate} */
    const fate = { flags: reader.next(), toWin: NONE, toPay: 0, paid: 0 };
    if (this.packed.valued) {
      fate.value = { words: this.packed.words[reader.next()], tone: reader.next() };
    }
    fate.toWin = reader.next() - 1;
    if (this.packed.costs) fate.toPay = reader.next();
    if (this.packed.goal === "best") {
      const [score, moves] = [this.readScore(reader), reader.next()];
      if (score !== undefined) fate.best = { score, moves };
    }
    if (this.packed.simulation) {
      const [period, lead] = [reader.next(), reader.next()];
      if (period) fate.cycle = { period, lead };
    }
    return fate;
  }

  /**
   * @param {Reader} reader
   * @returns {Odds}
   */
  readOdds(reader) {
    const { valued, chance, words } = this.packed;
    const [worth, place] = valued ? [words[reader.next()], reader.next()] : ["", 0];
    return { worth, place, chance: chance ? words[reader.next()] : "" };
  }

  /** @param {Reader} reader */
  readScore(reader) {
    const code = reader.next();
    return code ? this.packed.scores[code - 1] : undefined;
  }

  /** @param {number} state */
  fate(state) {
    return this.readFate(new Reader(this.bytes, this.fateAt[state]));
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
    const score = this.readScore(reader);
    /** @type {Thing[]} */
    const things = [];
    for (let cell = 0; reader.at < end;) {
      things.push({ cell: (cell += reader.next()), look: reader.next() });
    }
    return { caption, score, things };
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
      const fate = this.readFate(
        new Reader(this.bytes, to === NONE ? this.beyondAt[edge] : this.fateAt[to]),
      );
      fate.paid = this.costs[edge] ?? 0;
      const odds = this.readOdds(new Reader(this.bytes, this.oddsAt[edge]));
      return { label: this.packed.labels[this.labels[edge]], to, fate, ...odds };
    });
  }
}
