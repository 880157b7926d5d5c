// Follows a table without a seat.

import { Checker } from "./checker.js";
import { Follower } from "./follower.js";
import { TABLE_EVENTS } from "./schema.js";

/** @type {import("./follower.js").LogKind<Checker>} */
const TABLE = { Checker, events: TABLE_EVENTS, owns: (intended) => !intended.scene };

/** The house marks the end of the wait with a pause of no length. @param {string} line an event */
function startsClocks(line) {
  if (!line.includes('"paused"')) return false;
  const { type, since, at } = JSON.parse(line);
  return type === "paused" && since === at;
}

/** @extends {Follower<Checker>} */
export class Spectator extends Follower {
  /** @param {import("./shapes.js").Message} intended @param {import("./follower.js").Options} options */
  constructor(intended, options) {
    super(intended, options, TABLE);
  }

  /** While a site's table waits for both players to be there at once, and runs no clock: the time at which it gives up.
   * @returns {number | undefined} */
  get startBy() {
    const { startBy } = this.clock;
    const { table } = this.checker;
    return startBy && table && !table.closed && !table.log.some(startsClocks) ? startBy : undefined;
  }

  /** A seat's milliseconds by the house's clock: its reserve, plus what remains of this turn's delay. Undefined until the
   * house has been reached. @param {number} seat */
  timeLeft(seat) {
    const { table, clock } = this;
    if (clock.now === undefined) return undefined;
    const spent = table.waiting.includes(seat) && !this.startBy ? Math.max(0, clock.now - table.now) : 0;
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
