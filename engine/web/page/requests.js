// What the engine is asked, and what it answers. The other side is `src/lib.rs`.

/** @import { Backdrop } from "../../src/views/explorer/page/board.js" */
/** @import { Piece } from "../../src/views/explorer/page/walk.js" */

/**
 * @typedef {{rules: string, level: string}} Subject All that an answer about a level depends on.
 * @typedef {{name: string | null, level: string, isFixture?: boolean}} Level `level` is a scenario of it alone.
 * @typedef {{aims: number[][], destroyed: number[][], escaped: number[][]}} Shots From a cell to a cell;
 *   and pieces' ids with their cells.
 * @typedef {{setup: string[], moves: string[], played: number, seed?: number}} Line What has been played.
 * @typedef {Backdrop & {pieces: (Piece & {id: number | null})[]}} Picture
 * @typedef {[id: number, to: number | null][]} Beat Motions that happen at once.
 * @typedef {{name: string, about: string}} Title
 * @typedef {Title & {rules: string, levels: Level[]}} Published
 * @typedef {{states: number, depth: number}} Progress
 * @typedef {{seconds: number, megabytes: number, states?: number}} Limits
 * @typedef {{cells?: (string | boolean | number[])[], single?: string}} Values
 */

/**
 * @typedef {object} Mark A mistake, in characters from 1.
 * @property {number} line
 * @property {number} column
 * @property {number} width
 * @property {string} message
 * @property {"error" | "warning"} severity
 */

/**
 * @typedef {"up" | "down" | "left" | "right"} Arrow
 * @typedef {Arrow | "next" | "confirm" | "cancel" | "done" | "undo" | {point: number} | {action: number}
 *   | {letter: string} | {number: number} | {enter: string} | {toward: [number, number | null]} | "reply" | {undoPast: number}} Press
 */

/**
 * @typedef {object} Hand The move or the setup in the making.
 * @property {"setup" | "go" | "direction" | "cell" | "piece" | "number" | "name" | "walk" | "slide"} asking
 * @property {string} subject The name of the choice, or of the kind to place.
 * @property {number} low
 * @property {number} high
 * @property {number} number
 * @property {string[]} names
 * @property {boolean} isFillingIn The `Place` shows its entities at once, and ends with a win or "done".
 * @property {string[]} values What a cell can be given there.
 * @property {string} conditions What is broken, or still to be met.
 * @property {number[]} broken The cells of the broken conditions.
 * @property {number} action
 * @property {number} picks How many of the action's `choices` are made.
 * @property {number} choices
 * @property {number | null} cursor
 * @property {number | null} anchor The cell from which a tap gives a direction.
 * @property {number[]} chosen
 * @property {number[]} stops The cells that can be set up, or that hold a piece to take.
 */

/**
 * @typedef {object} View
 * @property {Picture} picture
 * @property {"playing" | "won" | "lost" | "drawn"} status With two players, the first one's.
 * @property {boolean} isOver
 * @property {boolean} isSimulation
 * @property {boolean} hasWin
 * @property {boolean} hasScore
 * @property {boolean} hasChance
 * @property {[string, string] | null} players
 * @property {number | null} mover
 * @property {number | null} bound
 * @property {Line} line
 * @property {string} tally
 * @property {Shots} shots
 * @property {{name: string, picture: Picture}[]} patterns Those that the level brings.
 * @property {string | null} finalScore In words, where the player's choices have come to one.
 * @property {string} story
 * @property {string | null} refusal
 * @property {Beat[]} beats
 * @property {string[]} actions
 * @property {Hand} hand
 */

/**
 * @typedef {object} Brush
 * @property {number} entry
 * @property {number} it
 * @property {[number, number] | null} range The values of `it`, where there are too many to show.
 * @property {boolean} isRigid
 * @property {string} token
 * @property {string} name
 * @property {Picture | null} picture
 */

/**
 * @typedef {object} Easel
 * @property {Picture} picture
 * @property {Brush[]} brushes
 * @property {{top: number, left: number, rows: number, cols: number}} area Without the padding.
 * @property {boolean} hasWalls
 * @property {boolean} hasGrid
 * @property {number | null} flawedCell
 */

/**
 * @typedef {{kind: "brush", entry: number, it: number, cells: number[]}
 *   | {kind: "erase", cells: number[]} | {kind: "walls", sides: number[][], on: boolean}
 *   | {kind: "resize", rows: number, cols: number} | {kind: "clear"}} Stroke
 * @typedef {{kind: "redraw", index: number, board: string, notes: string[]}
 *   | {kind: "rename", index: number, name: string}
 *   | {kind: "add", after: number | null, like: string | null, name: string, board: string}
 *   | {kind: "remove" | "swap", index: number}} Change
 */

/**
 * @typedef {{outcome: string, verdict: string, limit: string | null, line: Line, isPuzzle: boolean,
 *   bestMove: string | null, step: [string, string] | null}} Solution Where a limit leaves a best found, its outcome is
 *   `found`. While a setup is filled in, `step` is one change: in words, and as the setup to enter.
 * @typedef {{board: string, figures: string, picture: Picture}} Suggestion
 * @typedef {{verdict: string, text: string}} Finding
 * @typedef {{vary: string, shortest: number, longest: number | null, unique: boolean,
 *   prefer: string, seed: number}} Wish
 */

/**
 * @typedef {object} Audit What a limit has left unknown is null.
 * @property {string} verdict
 * @property {boolean} isSolved
 * @property {string | null} solutions
 * @property {number | null} deadShare
 * @property {number | null} switches
 * @property {number | null} detours
 * @property {{kind: string | null, cells: number[][]}[] | null} unneeded
 * @property {{name: string, line: number}[] | null} unusedSteps
 * @property {string | null} limit
 */

/**
 * @typedef {{rules: string, levels: string}} Texts
 * @typedef {{subject: Subject}} About
 */

/**
 * @typedef {object} Jobs Each search's arguments and its answer.
 * @property {[About & {any?: boolean}, Solution | null]} solve Null where the rules have no goal.
 * @property {[About & {line: Line}, Solution]} hint
 * @property {[About & {line: Line}, [string, boolean] | null]} judge A final score in words, and whether it is the best.
 * @property {[About, Audit]} audit
 * @property {[About & {wish: Wish}, {level?: Suggestion, shortfall?: string}]} generate
 * @property {[About, {page: string, summary: string}]} graph
 * @property {[Texts & {bless: boolean}, {findings: Finding[], failed: number, blessed: string | null}]} test
 */

/**
 * @typedef {object} Requests Each request's arguments and its answer.
 * @property {[{rules: string}, {game: Title | null, marks: Mark[]}]} checkRules
 * @property {[Texts, Mark[]]} checkLevels
 * @property {[{levels: string}, Level[]]} outline
 * @property {[{levels: string, change: Change}, string]} amend
 * @property {[About, {picture: Picture, isValid: boolean}]} sketch
 * @property {[About, Easel]} easel
 * @property {[About & {stroke: Stroke}, string]} paint
 * @property {[About, string[]]} notes
 * @property {[{rules: string}, string]} blank
 * @property {[About & {line: Line}, View]} open
 * @property {[{presses: Press[]}, View]} press
 * @property {[{text: string}, Values]} formula
 * @property {[About & {line: Line}, string[]]} trace
 * @property {[Texts & {files: {name: string, bytes: number[]}[]},
 *   Texts & {ruleFile: string | null, hasScenario: boolean, wantedRules: string | null,
 *   leftOut: string[], warnings: string[]}]} import
 * @property {[Texts, {stem: string, levels: string}]} export
 * @property {[Texts, Published]} publish
 */

/** @type {Line} */
export const START = { setup: [], moves: [], played: 0 };

/**
 * @param {Subject | null} one
 * @param {Subject | null} other
 */
export function isSameSubject(one, other) {
  return one?.rules === other?.rules && one?.level === other?.level;
}
