// Judges how late the house is.

import { Finding } from "./bytes.js";

const NOTICEABLE_MS = 2000;
const FIRST_CONTACT_MS = 5000;

export class Patience {
  /** Whether the house has owed its next message for long enough to notice. */
  isLate = false;
  /** @type {Finding | undefined} Set for as long as the house has been silent beyond the limit. */
  silence;
  #quietFor = 0;
  #limit;

  /** @param {number} limit milliseconds that the house may be away or late */
  constructor(limit) {
    this.#limit = limit;
  }

  /** @param {number} ms */
  pass(ms) {
    this.#quietFor += ms;
  }

  /** The house has made progress, or has just been asked for something. */
  restart() {
    this.#quietFor = 0;
  }

  /** Before the first event: whether to stop trying.
   * @param {import("./witnessing.js").LogChecker<any>} checker @param {import("./socket.js").ReconnectingSocket} socket */
  findsUnreachable({ hellos, welcome, intended }, { outage, isTrying }) {
    const neverAnswered = !hellos.length && outage > FIRST_CONTACT_MS && !isTrying;
    const inQueue = welcome ? 0 : (intended.opening.settings?.timing?.joinMs ?? Infinity);
    return neverAnswered || outage > this.#limit || this.#quietFor > this.#limit + inQueue;
  }

  /** After it: sets `isLate` and `silence`, and says whether either changed.
   * @param {number} outage @param {number} allowed how long the house may rightly stay quiet */
  judge(outage, allowed) {
    const { isLate, silence } = this;
    const late = Math.max(outage, this.#quietFor - allowed);
    this.isLate = late > NOTICEABLE_MS;
    this.silence = late > this.#limit ? (silence ?? new Finding("house_silent", {}, "incomplete")) : undefined;
    return isLate !== this.isLate || silence !== this.silence;
  }
}
