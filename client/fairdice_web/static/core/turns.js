// The order of a turn, and the arithmetic of the score. Whether a play is legal, or a win a gammon, is not known here.

import { demand } from "./bytes.js";

/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {{winner: number | null, points: number[]}} Outcome `points` lists each score that it could have. */

/** @type {Outcome} */
export const NO_SCORE = { winner: null, points: [0] };

export class DiceTurns {
  refereed = false;
  turnNumber = 0;
  /** @type {number[]} */
  actors = [];
  phase = "roll";
  /** @type {Outcome | undefined} */
  outcome;

  /** @param {Message} rules */
  constructor(rules) {
    this.rules = rules;
  }

  startGame() {
    this.turnNumber++;
    this.actors = this.rules.turns === "alternate" ? [0] : [0, 1];
  }

  rolled() {
    this.turnNumber++;
    if (this.actors.length === 1) this.actors = [1 - this.actors[0]];
  }

  act() {
    demand(false, "not_allowed");
  }

  /** @param {number} loser @returns {Outcome} */
  forfeit(loser) {
    return { winner: 1 - loser, points: [0] };
  }
}

export class BackgammonTurns {
  refereed = true;
  turnNumber = 0;
  /** "opening", "reroll", "roll", "play", "double" or "resignation". */
  phase = "opening";
  turn = 0;
  /** @type {number[] | undefined} */
  dice;
  cube = 1;
  /** @type {number | undefined} */
  cubeOwner;
  /** The highest level offered in this turn. */
  resignation = 0;
  /** @type {Outcome | undefined} */
  outcome;
  #borneOff = [0, 0];
  #score = [0, 0];
  #crawfordGame = false;
  #anyPlay = false;

  /** @param {Message} rules */
  constructor(rules) {
    this.rules = rules;
  }

  get actors() {
    return [["double", "resignation"].includes(this.phase) ? 1 - this.turn : this.turn];
  }

  /** The cube needs no board, so the house is not asked: it could hide a double when it knew the dice to be good. */
  get mayDouble() {
    const { cube, cubeLimit, matchLength } = this.rules;
    const alive = !matchLength || this.#score[this.turn] + this.cube < matchLength;
    const ours = this.cubeOwner !== 1 - this.turn && 2 * this.cube <= cubeLimit;
    return this.phase === "roll" && cube && this.#anyPlay && !this.#crawfordGame && alive && ours;
  }

  get mayBeaver() {
    return this.phase === "double" && this.rules.beaver && 4 * this.cube <= this.rules.cubeLimit;
  }

  /** The levels that the seat on turn may offer. */
  get mayResign() {
    const highest = this.rules.jacoby && this.cubeOwner === undefined ? 1 : this.rules.triple ? 3 : 2;
    return ["roll", "play"].includes(this.phase) ? [1, 2, 3].slice(this.resignation, highest) : [];
  }

  /** @param {number | null | undefined} lastWinner @param {number[]} score */
  startGame(lastWinner, score) {
    const [matchPoint, before, now] = [this.rules.matchLength - 1, Math.max(...this.#score), Math.max(...score)];
    if (typeof lastWinner === "number")
      this.#crawfordGame = this.rules.crawford && before < matchPoint && now === matchPoint;
    this.#score = score;
    this.#anyPlay = false;
    this.turnNumber++;
    this.#beginTurn(lastWinner ?? 0);
    if (!this.rules.winnerStarts || typeof lastWinner !== "number") this.phase = "opening";
    this.cube = 1;
    this.cubeOwner = this.outcome = undefined;
    this.#borneOff = [0, 0];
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
  }

  /** @param {number} seat @param {Message} action */
  act(seat, { type, moves, level }) {
    demand(ALLOWED[this.phase]?.includes(type), "illegal_action");
    if (type === "play") {
      this.turnNumber++;
      this.#anyPlay = true;
      this.#borneOff[seat] += moves.filter((/** @type {number[]} */ move) => move[1] === 0).length;
      // A client must see the end coming, or it would send a link for a roll that never comes.
      if (this.#borneOff[seat] >= (this.rules.variant === "hypergammon" ? 3 : 15)) this.#win(seat, [1, 2, 3]);
      this.#beginTurn(1 - seat);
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
    } else {
      this.#win(type === "accept" ? seat : 1 - seat, [type === "accept" ? this.resignation : 1]);
    }
  }

  /** @param {number} loser @param {number[]} score @returns {Outcome} */
  forfeit(loser, score) {
    const { matchLength, triple } = this.rules;
    const most = this.cube * (this.phase === "double" ? 2 : 1) * (triple ? 3 : 2);
    return { winner: 1 - loser, points: [matchLength ? matchLength - score[1 - loser] : most] };
  }

  /** @param {number} winner @param {number[]} levels */
  #win(winner, levels) {
    this.outcome = { winner, points: levels.map((level) => level * this.cube) };
  }

  /** @param {number} seat */
  #beginTurn(seat) {
    this.phase = "roll";
    this.turn = seat;
    this.dice = undefined;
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
