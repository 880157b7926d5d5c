// A socket to the house that comes back by itself, and notices when it has gone quiet.

const EAGER_MS = 5000;
const TICK_MS = 250;

export class Line {
  /** How long it has been without a useful connection. Its owner sets this to 0. Ticks do not count a sleeping device. */
  outage = TICK_MS;
  /** @type {WebSocket | undefined} */
  #socket;
  #quiet = 0;
  #retryIn = 0;
  #timer;
  #url;
  #options;

  /** @param {string} address
   * @param {{keepalive: number, WebSocket: typeof WebSocket, message: (text: string) => void, dropped: () => void, tick: (ms: number) => void}} options */
  constructor(address, options) {
    this.#url = address.replace(/^http/, "ws");
    this.#options = options;
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    this.#dial();
  }

  /** Whatever cannot go now is the owner's to send again. @param {object} message */
  send(message) {
    if (this.#socket?.readyState === 1) this.#socket.send(JSON.stringify(message));
  }

  /** Drops the connection and makes another. */
  redial() {
    this.#hangUp();
    this.outage ||= TICK_MS;
    this.#retryIn = this.outage < EAGER_MS ? 0 : Math.min(this.outage / 4, 10_000) * (0.5 + Math.random() / 2);
    this.#options.dropped();
  }

  close() {
    clearInterval(this.#timer);
    this.#hangUp();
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
    const { keepalive, tick } = this.#options;
    if (this.outage) this.outage += TICK_MS;
    this.#quiet += TICK_MS;
    if (!this.#socket) {
      if ((this.#retryIn -= TICK_MS) <= 0) this.#dial();
    } else if (this.#quiet >= 2 * keepalive) this.redial();
    else if (this.#quiet >= keepalive && this.#quiet - TICK_MS < keepalive) this.send({ type: "ping" });
    tick(TICK_MS);
  }
}
