// The house's time, as well as this device can tell it. The device's own clock may be wrong, and messages are late.

const PRECISE_MS = 1000;

export class HouseClock {
  /** @type {number | undefined} As the house last said: until when the table may wait for its players. */
  startBy;
  /** Bounds on how far the house's clock is ahead of this device's. */
  #least = -Infinity;
  #most = Infinity;
  /** @type {number[]} When each message was sent that the house has yet to answer with its time. */
  #asked = [];
  #lastAsked = 0;
  #running = false;
  /** @type {number | undefined} */
  #heldAt;
  /** @type {number | undefined} Where the house says that it has stopped the clocks. */
  #stoppedAt;

  /** Undefined until it has first run. */
  get now() {
    return this.#stoppedAt ?? (this.#running ? Date.now() + this.#offset : this.#heldAt);
  }

  get isRunning() {
    return this.#running && this.#stoppedAt === undefined;
  }

  /** Whether asking again could help. A house that never tells the time leaves the first question open. */
  get shouldAsk() {
    const unsure = this.#stoppedAt !== undefined || this.#most - this.#least > PRECISE_MS;
    return unsure && !this.#asked.length && Math.abs(Date.now() - this.#lastAsked) >= PRECISE_MS;
  }

  run() {
    this.#running = true;
  }

  hold() {
    this.#heldAt = this.now;
    this.#running = false;
  }

  asked() {
    this.#asked.push((this.#lastAsked = Date.now()));
  }

  forgetQuestions() {
    this.#asked = [];
  }

  /** The house read its clock between the question and the answer's arrival.
   * @param {import("./shapes.js").Message} notice @param {number} arrived */
  told({ at, stopped, startBy }, arrived) {
    this.startBy = startBy;
    const asked = Math.min(this.#asked.shift() ?? arrived, arrived);
    this.#stoppedAt = stopped ? at : undefined;
    if (!stopped) this.#narrow(at - arrived, at - asked);
  }

  /** For an event that has just happened. @param {number} at @param {number} arrived */
  saw(at, arrived) {
    if (at > Number(this.#stoppedAt)) this.#stoppedAt = undefined;
    this.#narrow(at - arrived, Infinity);
  }

  get #offset() {
    const [least, most] = [this.#least, this.#most];
    if (most === Infinity) return least === -Infinity ? 0 : least;
    // A very slow link may be slow one way only. The device's clock is then the better guess, if it fits.
    return most - least > 2 * PRECISE_MS && least <= 0 && most >= 0 ? 0 : (least + most) / 2;
  }

  /** @param {number} least @param {number} most */
  #narrow(least, most) {
    const wasReset = least > this.#most || most < this.#least; // One of the two clocks has been set, or has drifted.
    this.#least = wasReset ? least : Math.max(least, this.#least);
    this.#most = wasReset ? most : Math.min(most, this.#most);
  }
}
