// A match or a money session: whose turn it is, the checkers, the cube, resignations and what a game is worth.

import { demand } from "../bytes.js";
import { TWO_D6 } from "../sides.js";
import { Turn } from "./plays.js";
import { BAR, HOME, OFF, rearmost, startingPosition } from "./position.js";

/** @typedef {import("../shapes.js").Message} Message */
/** @typedef {import("../turns.js").Outcome} Outcome Its `how` is "single", "gammon", "backgammon", "drop" or "resignation". */

const LEVELS = ["single", "gammon", "backgammon"];

export class Match {
  refereed = true;
  turnNumber = 0;
  /** "opening", "reroll", "roll", "play", "double" or "resignation". */
  phase = "opening";
  turn = 0;
  sides = TWO_D6;
  /** @type {number[] | undefined} */
  dice;
  cube = 1;
  /** @type {number | undefined} */
  cubeOwner;
  /** The highest level offered in this turn. */
  resignation = 0;
  /** @type {Outcome | undefined} */
  outcome;
  /** @type {Turn | undefined} What the dice allow, while they are to be played. */
  toPlay;
  crawfordGame = false;
  #score = [0, 0];
  #anyPlay = false;

  /** @param {Message} rules */
  constructor(rules) {
    this.rules = rules;
    /** Replaced by each play, and never changed. */
    this.position = startingPosition(rules.variant);
  }

  get actors() {
    return [["double", "resignation"].includes(this.phase) ? 1 - this.turn : this.turn];
  }

  get mayDouble() {
    const { cube, cubeLimit, matchLength } = this.rules;
    const alive = !matchLength || this.#score[this.turn] + this.cube < matchLength;
    const ours = this.cubeOwner !== 1 - this.turn && 2 * this.cube <= cubeLimit;
    return this.phase === "roll" && cube && this.#anyPlay && !this.crawfordGame && alive && ours;
  }

  get mayBeaver() {
    return this.phase === "double" && this.rules.beaver && 4 * this.cube <= this.rules.cubeLimit;
  }

  /** The levels that the seat on turn may offer. */
  get mayResign() {
    return ["roll", "play"].includes(this.phase) ? [1, 2, 3].slice(this.resignation, this.highestLevel) : [];
  }

  /** What a win can count for as the cube stands. */
  get highestLevel() {
    if (this.rules.jacoby && this.cubeOwner === undefined) return 1;
    return this.rules.triple ? 3 : 2;
  }

  /** @param {string} kind @param {readonly number[]} sides @param {boolean} isPrivate */
  checkRoll(kind, sides, isPrivate) {
    const due = { roll: "turn", reroll: "reroll" }[this.phase];
    demand(kind === due && `${sides}` === "6,6" && !isPrivate, "illegal_action");
  }

  /** @param {Message} decision */
  decided({ type, seat, action }) {
    demand(type === "acted", "not_allowed");
    this.act(seat, action);
  }

  checkStop() {
    demand(false, "not_allowed");
  }

  /** @param {number | null | undefined} lastWinner @param {number[]} score */
  startGame(lastWinner, score) {
    const [matchPoint, before, now] = [this.rules.matchLength - 1, Math.max(...this.#score), Math.max(...score)];
    if (typeof lastWinner === "number")
      this.crawfordGame = this.rules.crawford && before < matchPoint && now === matchPoint;
    this.#score = score;
    this.#anyPlay = false;
    this.turnNumber++;
    this.#beginTurn(lastWinner ?? 0);
    if (!this.rules.winnerStarts || typeof lastWinner !== "number") this.phase = "opening";
    this.cube = 1;
    this.cubeOwner = this.outcome = undefined;
    this.position = startingPosition(this.rules.variant);
  }

  /** @param {number[]} dice */
  rolled(dice) {
    if (this.phase === "opening") {
      this.turnNumber++;
      if (dice[0] === dice[1]) return;
      this.turn = dice[0] > dice[1] ? 0 : 1;
      if (this.rules.openingReroll) return void (this.phase = "reroll");
    }
    this.phase = "play";
    this.dice = dice;
    this.toPlay = new Turn(this.position, this.turn, dice, this.rules);
  }

  /** @param {number} seat @param {Message} action */
  act(seat, { type, moves, level }) {
    demand(ALLOWED[this.phase]?.includes(type), "illegal_action");
    if (type === "play") {
      this.#play(seat, moves);
    } else if (type === "double") {
      demand(this.mayDouble, "illegal_action");
      this.phase = "double";
    } else if (type === "take" || type === "beaver") {
      demand(type === "take" || this.mayBeaver, "illegal_action");
      this.cube *= type === "take" ? 2 : 4;
      this.cubeOwner = seat;
      this.phase = "roll";
    } else if (type === "resign") {
      demand(this.mayResign.includes(level), "illegal_action");
      this.resignation = level;
      this.phase = "resignation";
    } else if (type === "decline") {
      this.phase = this.dice ? "play" : "roll";
    } else if (type === "accept") {
      this.#win(seat, this.resignation, "resignation");
    } else {
      this.#win(1 - seat, 1, "drop");
    }
  }

  /** @param {number} loser @param {number[]} score @returns {Outcome} */
  forfeit(loser, score) {
    const { matchLength, triple } = this.rules;
    const most = this.cube * (this.phase === "double" ? 2 : 1) * (triple ? 3 : 2);
    return { winner: 1 - loser, points: matchLength ? matchLength - score[1 - loser] : most };
  }

  /** @param {number} seat @param {number[][]} moves */
  #play(seat, moves) {
    const after = this.toPlay?.after(moves);
    demand(after, "illegal_action");
    this.position = after;
    this.turnNumber++;
    this.#anyPlay = true;
    this.#beginTurn(1 - seat);
    if (rearmost(after[seat]) !== OFF) return;
    const loser = after[1 - seat];
    const level = Math.min(loser[OFF] ? 1 : rearmost(loser) < BAR - HOME ? 2 : 3, this.highestLevel);
    this.#win(seat, level, LEVELS[level - 1]);
  }

  /** @param {number} winner @param {number} level @param {string} how */
  #win(winner, level, how) {
    this.outcome = { winner, points: level * this.cube, how };
  }

  /** @param {number} seat */
  #beginTurn(seat) {
    this.phase = "roll";
    this.turn = seat;
    this.dice = this.toPlay = undefined;
    this.resignation = 0;
  }
}

/** @type {Record<string, string[]>} */
const ALLOWED = {
  roll: ["double", "resign"],
  play: ["play", "resign"],
  double: ["take", "drop", "beaver"],
  resignation: ["accept", "decline"],
};
