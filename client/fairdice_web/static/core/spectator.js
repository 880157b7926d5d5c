// Follows a table without a seat.

import { Checker } from "./checker.js";
import { Follower } from "./follower.js";
import { TABLE_EVENTS } from "./schema.js";

/** @type {import("./follower.js").LogKind<Checker>} */
const TABLE = { Checker, events: TABLE_EVENTS, owns: (intended) => !intended.scene };

/** @extends {Follower<Checker>} */
export class Spectator extends Follower {
  /** @param {import("./shapes.js").Message} intended @param {import("./follower.js").Options} options */
  constructor(intended, options) {
    super(intended, options, TABLE);
  }

  /** A seat's milliseconds by the house's clock: its reserve, plus what remains of this turn's delay. Undefined until the
   * house has been reached. @param {number} seat */
  timeLeft(seat) {
    const { table, clock } = this;
    if (clock.now === undefined) return undefined;
    const spent = table.waiting.includes(seat) ? Math.max(0, clock.now - table.now) : 0;
    return Math.max(0, table.left[seat] - spent);
  }

  /** Waits for the table to close. Rejects with a Finding if the house was caught. */
  async result() {
    await this.until(() => this.closed);
    const { table, checker } = this;
    const [gap, { unwitnessed }] = [checker.gap(), checker];
    const proofs = table.games.filter((game) => game.scheme.seal).map((game) => table.proof(game));
    return { verdict: gap ? "incomplete" : "verified", gap, proofs, record: checker.record(), unwitnessed };
  }
}
