// How far one connection to the house has got. A follower has a new one after each drop.

import { parsed } from "./shapes.js";

const RECEIPT_WAIT_MS = 2000;

export class Connection {
  isOpen = true;
  /** Whether the house's hello has been checked. */
  greeted = false;
  /** @type {number | undefined} The log's length at the welcome. */
  catchUpTo;
  /** Whether the follower has been up to date on this connection. */
  wasCurrent = false;
  /** @type {string[]} What has arrived and is yet to be checked. */
  #unread = [];
  /** @type {((text: string) => void) | undefined} */
  #onArrival;
  #send;

  /** @param {(message: object) => void} send */
  constructor(send) {
    this.#send = send;
  }

  /** What a dropped connection delivered is still checked, but a reply must not go out on a newer one.
   * @param {object} message */
  send(message) {
    if (this.isOpen) this.#send(message);
  }

  /** @param {string} text */
  arrived(text) {
    this.#unread.push(text);
    this.#onArrival?.(text);
  }

  next() {
    return String(this.#unread.shift());
  }

  /** Asks for a receipt, waits a moment for it, and gives all that is unread. @param {number} count of events to sign */
  async unreadWithReceipt(count) {
    if (this.isOpen) {
      const { promise, resolve } = Promise.withResolvers();
      const timer = setTimeout(resolve, RECEIPT_WAIT_MS);
      this.#onArrival = (text) => parsed(text)?.type === "receipt" && resolve(undefined);
      this.send({ type: "attest", count });
      await promise;
      clearTimeout(timer);
    }
    return [...this.#unread];
  }
}
