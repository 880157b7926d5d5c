// A socket to the house that comes back by itself, and notices when it has gone quiet.

const EAGER_MS = 5000;
const TICK_MS = 250;
const SLEEP_MS = 2000; // A longer gap between two ticks means that the device slept, or that its clock was set.
const PROBE_MS = 3000;

export class Line {
  /** How long it has been without a useful connection. Its owner sets this to 0. Ticks do not count a sleeping device. */
  outage = TICK_MS;
  /** @type {WebSocket | undefined} */
  #socket;
  #quiet = 0;
  #retryIn = 0;
  /** The outage from which the wait between attempts grows. */
  #backoffFrom = 0;
  #lastTick = Date.now();
  #listening = new AbortController();
  #timer;
  #url;
  #options;

  /** @param {string} address
   * @param {{keepalive: number, WebSocket: typeof WebSocket, message: (text: string) => void, dropped: () => void, ping: () => void, tick: (ms: number) => void}} options */
  constructor(address, options) {
    this.#url = `${address.replace(/^http/, "ws")}/?notices=time`;
    this.#options = options;
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    const { signal } = this.#listening;
    globalThis.addEventListener?.("online", () => (this.redial(), this.#wake()), { signal });
    for (const name of ["offline", "pageshow", "visibilitychange"])
      globalThis.addEventListener?.(name, () => this.#wake(), { signal });
    this.#dial();
  }

  /** Whatever cannot go now is the owner's to send again. @param {object} message */
  send(message) {
    if (this.#socket?.readyState === 1) this.#socket.send(JSON.stringify(message));
  }

  /** Drops the connection and makes another. */
  redial() {
    this.#hangUp();
    if (!this.outage) [this.outage, this.#backoffFrom] = [TICK_MS, 0];
    const trying = this.outage - this.#backoffFrom;
    this.#retryIn = trying < EAGER_MS ? 0 : Math.min(trying / 4, 10_000) * (0.5 + Math.random() / 2);
    this.#options.dropped();
  }

  close() {
    clearInterval(this.#timer);
    this.#listening.abort();
    this.#hangUp();
  }

  /** Tries at once. A socket that looks open may have died meanwhile, so it has only a moment to answer. */
  #wake() {
    this.#backoffFrom = this.outage;
    if (!this.#socket) return this.#dial();
    this.#quiet = Math.max(this.#quiet, 2 * this.#options.keepalive - PROBE_MS);
    if (!this.outage) this.#options.ping();
  }

  #dial() {
    const socket = (this.#socket = new this.#options.WebSocket(this.#url));
    this.#quiet = 0;
    socket.onmessage = ({ data }) => {
      this.#quiet = 0;
      this.#options.message(String(data));
    };
    socket.onclose = socket.onerror = () => this.redial();
  }

  #hangUp() {
    const socket = this.#socket;
    this.#socket = undefined;
    if (!socket) return;
    socket.onmessage = socket.onclose = socket.onerror = null;
    socket.close();
  }

  #tick() {
    const { keepalive, ping, tick } = this.#options;
    if (Math.abs(Date.now() - this.#lastTick) > SLEEP_MS) this.#wake();
    this.#lastTick = Date.now();
    if (this.outage) this.outage += TICK_MS;
    this.#quiet += TICK_MS;
    if (!this.#socket) {
      if ((this.#retryIn -= TICK_MS) <= 0) this.#dial();
    } else if (this.#quiet >= 2 * keepalive) this.redial();
    else if (this.#quiet >= keepalive && this.#quiet - TICK_MS < keepalive) ping();
    tick(TICK_MS);
  }
}
