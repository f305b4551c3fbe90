// The way from a start to the selected state, and the letters that its pieces have on that way.

import { NONE } from "./data.js";
/** @import { Graph, Move, Place, Thing } from "./data.js" */

/**
 * @typedef {Thing & {letter?: string, from?: number}} Piece `from` is its cell a move ago.
 * @typedef {{state: number, move?: Move, pieces?: Piece[]}} Step
 */

export class Walk {
  /** @param {Graph} graph */
  constructor(graph) {
    this.graph = graph;
    /** @type {Step[]} */
    this.steps = [];
    /** @type {Piece | undefined} The piece that the arrow keys move. */
    this.held = undefined;
  }

  get state() {
    return this.steps[this.steps.length - 1].state;
  }

  get start() {
    return this.steps[0].state;
  }

  get played() {
    return this.steps.length - 1;
  }

  /** What the setup and the moves have cost. */
  get paid() {
    const setup = this.graph.packed.setupCosts[this.start] ?? 0;
    return this.steps.reduce((sum, { move }) => sum + (move?.fate.paid ?? 0), setup);
  }

  /**
   * Takes a shortest way to `state`.
   * @param {number} state
   */
  jump(state) {
    this.held = undefined;
    this.steps = [];
    for (let at = state; at !== NONE; at = this.graph.parents[at]) {
      const parent = this.graph.parents[at];
      const moves = parent === NONE ? [] : this.graph.moves(parent);
      const cheapest = moves.sort((a, b) => a.fate.paid - b.fate.paid).find((it) => it.to === at);
      this.steps.push({ state: at, move: cheapest });
    }
    this.steps.reverse();
  }

  /** @param {Move} move */
  take(move) {
    const held = this.held && this.chooses(move, this.held) ? this.held : undefined;
    this.steps.push({ state: move.to, move });
    this.held = held && this.findAgain(held);
  }

  back() {
    if (!this.played) return;
    const { held } = this;
    this.steps.pop();
    this.held = held?.letter ? this.findAgain(held) : undefined;
  }

  /**
   * A piece of the board before, if it can be told on this one.
   * @param {Piece} piece
   */
  findAgain(piece) {
    const { graph } = this;
    return this.pieces().find((it) =>
      piece.letter
        ? it.letter === piece.letter
        : (it.from ?? it.cell) === piece.cell && graph.kindOf(it) === graph.kindOf(piece),
    );
  }

  /**
   * @param {Move} move
   * @param {Piece} piece
   */
  chooses(move, piece) {
    return move.label.pieces.some((place) => this.stands(piece, place));
  }

  /**
   * Takes hold of a piece, if arrow keys move pieces of its layer. Otherwise lets go.
   * @param {Piece | undefined} piece
   */
  hold(piece) {
    const layer = piece && this.graph.kindOf(piece).layer;
    const steered = this.graph.packed.labels.some(
      (label) => label.arrow && label.pieces.some((place) => place.layer === layer),
    );
    this.held = steered ? piece : undefined;
  }

  /**
   * What stands on the board after so many moves. The graph takes pieces that look alike for one
   * another, so letters are handed on from move to move.
   * @returns {Piece[]}
   */
  pieces(index = this.steps.length - 1) {
    const { graph, steps } = this;
    const earliest = graph.packed.letters.length ? 0 : Math.max(0, index - 1);
    let known = index;
    while (known > earliest && !steps[known].pieces) known--;
    let pieces = (steps[known].pieces ??= this.lettered(steps[known].state));
    while (known++ < index) {
      pieces = steps[known].pieces = this.follow(pieces, graph.board(steps[known].state).things);
    }
    return pieces;
  }

  /** @param {number} start */
  lettered(start) {
    return this.graph.board(start).things.map((thing) => {
      const named = this.graph.packed.letters.find((place) => this.stands(thing, place));
      return { ...thing, letter: named?.letter };
    });
  }

  /**
   * @param {Thing} thing
   * @param {Place} place
   */
  stands(thing, place) {
    return thing.cell === place.cell && this.graph.kindOf(thing).layer === place.layer;
  }

  /**
   * Pairs each thing with the piece that it was: the one in its place, or the nearest like it.
   * @param {Piece[]} before
   * @param {Thing[]} after
   * @returns {Piece[]}
   */
  follow(before, after) {
    const { cols, looks } = this.graph.packed;
    const key = (/** @type {Thing} */ it) => it.cell * looks.length + it.look;
    const [stood, stand] = [new Map(before.map((it) => [key(it), it])), new Set(after.map(key))];
    const gone = before.filter((it) => !stand.has(key(it)));
    const come = after.filter((it) => !stood.has(key(it)));
    const lettered = gone.filter((it) => it.letter);
    return after.map((thing) => {
      const stayed = stood.get(key(thing));
      if (stayed) return { ...thing, letter: stayed.letter };
      if (!this.graph.kindOf(thing).rigid) {
        // Among several that look alike, there is no telling which went where.
        const alike = (/** @type {Thing} */ it) => it.look === thing.look;
        const [was, is] = gone.length > 64 ? [[], []] : [gone.filter(alike), come.filter(alike)];
        return { ...thing, from: was.length === 1 && is.length === 1 ? was[0].cell : undefined };
      }
      const look = looks[thing.look];
      const unlikeness = (/** @type {Thing} */ it) =>
        1e9 * Number(String(looks[it.look].outline) !== String(look.outline)) +
        1e6 * Number(it.look !== thing.look) +
        Math.abs(Math.floor(it.cell / cols) - Math.floor(thing.cell / cols)) +
        Math.abs((it.cell % cols) - (thing.cell % cols));
      const kin = lettered.filter((it) => looks[it.look].kind === look.kind);
      const was = kin.sort((a, b) => unlikeness(a) - unlikeness(b)).at(0);
      if (was) lettered.splice(lettered.indexOf(was), 1);
      return { ...thing, letter: was?.letter, from: was?.cell };
    });
  }

  /**
   * The letters of the pieces that a move chooses, when it is played after so many moves.
   * @param {Move} move
   */
  chosen(move, index = this.steps.length - 1) {
    return move.label.pieces.map(
      (place) => this.pieces(index).find((piece) => this.stands(piece, place))?.letter,
    );
  }

  /**
   * A move as `run --moves` takes it.
   * @param {Move} move
   */
  spell(move, index = this.steps.length - 1) {
    const { cols } = this.graph.packed;
    const words = move.label.text.split(" ");
    this.chosen(move, index).forEach((letter, at) => {
      const { cell } = move.label.pieces[at];
      if (letter) words[words.indexOf(`${Math.floor(cell / cols)},${cell % cols}`)] = letter;
    });
    return words.join(" ");
  }

  /** Every move so far. */
  spellAll() {
    return this.steps.flatMap(({ move }, index) => (move ? [this.spell(move, index - 1)] : []));
  }
}
