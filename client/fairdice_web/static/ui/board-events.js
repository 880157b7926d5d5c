// The DOM events with which <fairdice-board> tells its page what has happened.

import { findingOf } from "./fairness.js";

/**
 * @typedef {object} Turn The detail of `fairdice-turn`.
 * @property {number[]} seats Those whose decision the table waits for: none before play begins, or once it has stopped.
 * @property {string[]} names Of those seats.
 * @property {boolean} yours Whether this board's seat is among them.
 */
/**
 * @typedef {object} Result The detail of `fairdice-result`. A player can forge it, so it is only for display.
 * @property {string} tableId
 * @property {"verified" | "incomplete" | "invalid"} verdict This device's, on the dice.
 * @property {string[]} names By seat.
 * @property {number[]} score By seat.
 * @property {number | null} winner A seat. Null if nobody won, or the house was caught cheating.
 * @property {number | null} seat This board's. Null for a spectator.
 * @property {string | null} reason One of the protocol's endings. Null if the table was not seen to close honestly.
 */
/**
 * @typedef {object} Problem The detail of `fairdice-error`.
 * @property {string} code Such as `bad_ticket`, `seat_taken` or `replaced`.
 * @property {string} message
 */
/** @typedef {import("../core/spectator.js").Spectator} Client */

export class BoardEvents {
  #seats = "";
  #hasEnded = false;
  #target;

  /** For one visit to a table. @param {EventTarget} target */
  constructor(target) {
    this.#target = target;
  }

  /** @param {import("./table-screen.js").TableScreen} screen */
  tell({ client, problem, showsEnding }) {
    const seats = client && seatsToDecide(client);
    if (client && seats && `${seats}` !== this.#seats) {
      this.#seats = `${seats}`;
      const names = seats.map((seat) => client.table.players[seat].name);
      this.#dispatch("turn", { seats, names, yours: seats.some((seat) => seat === client.checker.seat) });
    }
    if (!this.#hasEnded && problem) {
      this.#hasEnded = true;
      this.#dispatch("error", { code: problem.code ?? "other", message: problem.message });
    } else if (!this.#hasEnded && client && showsEnding) {
      this.#hasEnded = true;
      this.#dispatch("result", resultOf(client));
    }
    this.#dispatch("change");
  }

  /** @param {string} name @param {Turn | Result | Problem} [detail] */
  #dispatch(name, detail) {
    this.#target.dispatchEvent(new CustomEvent(`fairdice-${name}`, { detail, bubbles: true, composed: true }));
  }
}

/** Undefined while the log is catching up, or the devices and the house are making a roll. @param {Client} client */
function seatsToDecide({ checker: { table }, failure, isCurrent }) {
  if (!table || failure || table.phase !== "playing" || table.hosted) return [];
  const isRolling = !table.waiting.length || (table.ask && table.turns.refereed);
  return isCurrent && !isRolling ? [...table.waiting] : undefined;
}

/** @param {Client} client @returns {Result} */
function resultOf(client) {
  const { table, seat, welcome } = client.checker;
  const verdict = /** @type {Result["verdict"]} */ (findingOf(client)?.verdict ?? "verified");
  const closed = verdict !== "invalid" && client.closed ? table?.closed : undefined;
  return {
    tableId: welcome?.tableId,
    verdict,
    names: table?.players.map(({ name }) => name) ?? [],
    score: [...(table?.score ?? [0, 0])],
    winner: closed?.winner ?? null,
    seat,
    reason: closed?.reason ?? null,
  };
}
