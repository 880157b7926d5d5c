// The order of turns at a table that has no referee.

import { demand } from "./bytes.js";

/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {{winner: number | null, points: number, how?: string}} Outcome */

/** @type {Outcome} */
export const NO_SCORE = { winner: null, points: 0 };

export class DiceTurns {
  refereed = false;
  turnNumber = 0;
  /** @type {number[]} */
  actors = [];
  phase = "roll";
  /** @type {Outcome | undefined} */
  outcome;
  toPlay = undefined;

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
    return { winner: 1 - loser, points: 0 };
  }
}
