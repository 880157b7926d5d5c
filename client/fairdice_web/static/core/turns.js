// The order of turns at a table that has no referee, and at one whose referee is a plug-in.

import { demand } from "./bytes.js";
import { canonicalJson } from "./dice.js";
import { TWO_D6, areAmong } from "./sides.js";

/** @typedef {import("./shapes.js").Message} Message */
/**
 * @typedef {object} Outcome
 * @property {number | null} winner
 * @property {number} points The winner's.
 * @property {number[]} [score] Each seat's points, unless only the winner gets any.
 * @property {string} [reason] By default, "played".
 * @property {boolean} [last] No game follows.
 * @property {string} [how]
 */

/** @type {Outcome} */
export const NO_SCORE = { winner: null, points: 0 };

class Turns {
  /** Whether this checker knows the rules of the game. */
  refereed = false;
  turnNumber = 0;
  /** @type {number[]} */
  actors = [];
  /** "roll" if a roll is due, and "opening" if it is neither seat's. */
  phase = "roll";
  /** @type {readonly number[]} What a roll gets that names no dice. */
  sides = TWO_D6;
  /** @type {Outcome | undefined} */
  outcome;
  toPlay = undefined;

  /** @param {Message} rules */
  constructor(rules) {
    this.rules = rules;
  }
}

export class DiceTurns extends Turns {
  /** @type {Message | undefined} One seat's result, while the other has yet to answer. */
  #stated;

  startGame() {
    const { turns, dice } = this.rules;
    this.turnNumber++;
    this.actors = ["alternate", "held"].includes(turns) ? [0] : [0, 1];
    this.sides = Array.isArray(dice) ? dice : TWO_D6;
    [this.phase, this.outcome, this.#stated] = ["roll", undefined, undefined];
  }

  /** @param {string} _kind @param {readonly number[]} sides @param {boolean} isPrivate */
  checkRoll(_kind, sides, isPrivate) {
    const { dice } = this.rules;
    demand(!this.#stated, "out_of_turn");
    demand(!isPrivate || this.rules.private, "not_allowed");
    demand(dice ? dice === "any" || areAmong(sides, dice) : `${sides}` === "6,6", "not_allowed");
  }

  rolled() {
    if (this.rules.turns === "held") return; // Only a pass renews the delay.
    this.turnNumber++;
    if (this.actors.length === 1) this.actors = [1 - this.actors[0]];
  }

  /** @param {Message} decision */
  decided({ type, seat, result }) {
    const { turns, moves, results } = this.rules;
    demand({ stated: results, passed: turns === "held", moved: moves, showed: true }[String(type)], "not_allowed");
    if (type !== "stated") {
      demand(!this.#stated, "out_of_turn");
      if (type === "passed") this.#handOver(seat);
    } else if (seat === null || canonicalJson(result) === canonicalJson(this.#stated ?? null)) {
      this.outcome = { ...outcomeOf(result), reason: "stated" };
    } else if (this.#stated) {
      this.outcome = { ...NO_SCORE, reason: "disputed" };
    } else {
      [this.#stated, this.phase] = [result, "stated"];
      this.#handOver(seat);
    }
  }

  checkStop() {
    demand(!this.rules.results, "not_allowed");
  }

  /** @param {number} loser @returns {Outcome} */
  forfeit(loser) {
    return { winner: 1 - loser, points: 0 };
  }

  /** @param {number} seat */
  #handOver(seat) {
    this.actors = [1 - seat];
    this.turnNumber++;
  }
}

/** A plug-in runs only in Python. This takes the house's rulings on trust, so the verdict is at best "incomplete". */
export class RuledTurns extends Turns {
  hasRulings = false;
  /** @type {Message} */
  #ruling = {};
  #isNewTurn = false;

  startGame() {
    this.#awaitRuling(true);
  }

  checkRoll() {
    demand(this.phase === "roll", "illegal_action");
  }

  rolled() {
    this.#awaitRuling(true);
  }

  decided() {
    this.#awaitRuling(false);
  }

  checkStop() {}

  /** @param {Message} ruling */
  ruled(ruling) {
    const { actors = [], sides, result, last, failed } = ruling;
    demand(this.phase === "ruling", "out_of_turn");
    const says = [actors.length || sides, result, failed].filter(Boolean);
    demand(["", "0", "1", "0,1"].includes(`${actors}`) && says.length === 1, "malformed_event");
    if (this.#isNewTurn || `${actors}` !== `${this.#ruling.actors ?? []}`) this.turnNumber++;
    [this.#ruling, this.hasRulings, this.actors, this.sides] = [ruling, true, actors, sides ?? TWO_D6];
    this.phase = !sides ? "move" : actors.length ? "roll" : "opening";
    if (failed) this.outcome = { ...NO_SCORE, reason: "failed", last: true };
    else if (result) this.outcome = { ...outcomeOf(result), last };
  }

  /** @param {number} loser @returns {Outcome} */
  forfeit(loser) {
    return { winner: 1 - loser, points: this.#ruling.stakes?.[1 - loser] ?? 0 };
  }

  /** @param {boolean} isNewTurn */
  #awaitRuling(isNewTurn) {
    [this.phase, this.actors, this.outcome, this.#isNewTurn] = ["ruling", [], undefined, isNewTurn];
  }
}

/** @param {Message} result @returns {Outcome} */
function outcomeOf({ winner, score }) {
  return { winner, points: winner === null ? 0 : score[winner], score };
}
