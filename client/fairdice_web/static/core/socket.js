// A WebSocket that reconnects by itself, and gives up a connection that has gone quiet.
//
// A background tab may run a repeating timer only once a minute, but runs on time one that a message or a closing has
// just set. So each deadline is a timer of its own, and `tick` only keeps count of the outage.

const TICK_MS = 250;
const SLEEP_MS = 2000; // A longer gap between two ticks means that the device slept, or that its clock was set.
const CONNECT_MS = 3000;
const PROBE_MS = 3000;
const EAGER_MS = 5000; // For so long, attempts follow each other with no backoff.
const MOST_DOUBLINGS = 4;

/**
 * @typedef {object} SocketOptions
 * @property {number} keepalive Milliseconds of quiet before a ping, and as many again for its answer.
 * @property {typeof WebSocket} WebSocket
 * @property {(text: string) => void} onMessage
 * @property {() => void} onDrop
 * @property {() => void} ping Sends something that the house answers.
 * @property {(ms: number) => void} onTick
 */

export class ReconnectingSocket {
  /** How long it has been without a useful connection, in milliseconds. A sleeping device's time is not counted. */
  outage = TICK_MS;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {number | undefined} How long this connection took to its first message. */
  #handshakeMs;
  // Each of these doubles the next wait of its kind, so that a link that is only slow gets through in the end.
  #hungAttempts = 0;
  #silentDrops = 0;
  /** The outage from which the wait between attempts grows. */
  #backoffFrom = 0;
  #lastTick = Date.now();
  #listening = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #deadline;
  #ticker;
  #url;
  #options;

  /** @param {string} url @param {SocketOptions} options */
  constructor(url, options) {
    this.#url = url;
    this.#options = options;
    this.#ticker = setInterval(() => this.#tick(), TICK_MS);
    const { signal } = this.#listening;
    globalThis.addEventListener?.("online", () => (this.reconnect(), this.#wake()), { signal });
    for (const name of ["offline", "pageshow", "visibilitychange"])
      globalThis.addEventListener?.(name, () => this.#wake(), { signal });
    this.#connect();
  }

  /** False between two attempts. */
  get isTrying() {
    return Boolean(this.#socket);
  }

  /** Whatever cannot go now is the owner's to send again. @param {object} message */
  send(message) {
    if (this.#socket?.readyState === 1) this.#socket.send(JSON.stringify(message));
  }

  /** The owner says that the house has let this connection in. */
  admitted() {
    this.outage = this.#hungAttempts = 0;
  }

  /** The owner says that all that it missed has arrived. */
  caughtUp() {
    this.#silentDrops = 0;
  }

  /** Drops the connection and makes another. */
  reconnect() {
    if (this.#listening.signal.aborted) return;
    this.#disconnect();
    if (!this.outage) [this.outage, this.#backoffFrom] = [TICK_MS, 0];
    const trying = this.outage - this.#backoffFrom;
    const wait = trying < EAGER_MS ? TICK_MS : Math.min(trying / 4, 10_000);
    this.#after(wait * (0.5 + Math.random() / 2), () => this.#connect());
    this.#options.onDrop();
  }

  close() {
    clearInterval(this.#ticker);
    this.#listening.abort();
    this.#disconnect();
  }

  #connect() {
    const socket = (this.#socket = new this.#options.WebSocket(this.#url));
    const began = Date.now();
    this.#handshakeMs = undefined;
    const allowed = doubled(CONNECT_MS, this.#hungAttempts);
    this.#after(allowed, () => (this.#hungAttempts++, this.reconnect()));
    socket.onmessage = ({ data }) => {
      this.#handshakeMs ??= Math.min(Date.now() - began, allowed);
      this.#after(this.#options.keepalive, () => this.#probe(this.#options.keepalive));
      this.#options.onMessage(String(data));
    };
    socket.onclose = socket.onerror = () => this.reconnect();
  }

  /** Pings, and reconnects unless something arrives. @param {number} ms to wait, on a quick link */
  #probe(ms) {
    const allowed = doubled(Math.max(ms, 2 * Number(this.#handshakeMs)), this.#silentDrops);
    this.#after(allowed, () => (this.#silentDrops++, this.reconnect()));
    this.#options.ping();
  }

  /** Tries at once. A socket that looks open may have died meanwhile, so it has only a moment to answer. */
  #wake() {
    this.#backoffFrom = this.outage;
    if (!this.#socket) this.#connect();
    else if (!this.outage) this.#probe(Math.min(PROBE_MS, this.#options.keepalive));
  }

  #disconnect() {
    const socket = this.#socket;
    this.#socket = undefined;
    clearTimeout(this.#deadline);
    if (!socket) return;
    socket.onmessage = socket.onclose = socket.onerror = null;
    socket.close();
  }

  /** Replaces the present deadline. @param {number} ms @param {() => void} action */
  #after(ms, action) {
    clearTimeout(this.#deadline);
    this.#deadline = setTimeout(action, ms);
  }

  #tick() {
    const gap = Date.now() - this.#lastTick;
    const slept = gap < 0 || gap > SLEEP_MS;
    this.#lastTick += gap;
    if (slept) this.#wake();
    const ms = slept ? TICK_MS : gap;
    if (this.outage) this.outage += ms;
    this.#options.onTick(ms);
  }
}

/** @param {number} ms @param {number} times */
function doubled(ms, times) {
  return ms * 2 ** Math.min(times, MOST_DOUBLINGS);
}
