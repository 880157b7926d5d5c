// A spectator at a recorded table, over a simulated network and in simulated time, so that hours pass at once.

import { mock } from "node:test";

const STEP_MS = 50;

export class Simulation {
  /** Milliseconds each way. */
  latency = { up: 0, down: 0 };
  reachable = true;
  tellsTime = true;
  stoppedAt;
  /** It accepts connections, and says nothing. */
  frozen = false;
  /** The codes with which it refuses the next openings. */
  refusals = [];
  heard = [];
  /** When the client closed each socket. */
  hangUps = [];
  #sockets = new Set();
  #window = new EventTarget();
  #deviceAhead = 0;
  #elapsed = 0;
  #inFlight = [];

  /** The house has `events`, and `receipts` by count. Its clock starts `idle` milliseconds after the last event. */
  constructor({ events, receipts }, idle = 0) {
    this.receipts = receipts;
    this.events = [...events];
    this.startedAt = JSON.parse(events.at(-1)).at + idle;
    mock.timers.reset();
    mock.timers.enable({ apis: ["setInterval", "setTimeout"] });
    Date.now = () => this.now + this.#deviceAhead;
    globalThis.addEventListener = this.#window.addEventListener.bind(this.#window);
    navigator.onLine = true;
  }

  get now() {
    return this.startedAt + this.#elapsed;
  }

  async watch(fairdice, options = {}) {
    const dial = (socket) => this.#accept(socket);
    class WebSocket {
      readyState = 1;
      constructor(url) {
        this.url = url;
        dial(this);
      }
    }
    const { tableId } = JSON.parse(this.events[0]);
    this.client = await fairdice.watch("http://127.0.0.1", tableId, { WebSocket, ...options });
    this.client.open().catch(() => {});
    await this.pass(500);
    return this.client;
  }

  async pass(ms) {
    for (let passed = 0; passed < ms; passed += STEP_MS) {
      this.#elapsed += STEP_MS;
      mock.timers.tick(STEP_MS);
      do {
        const due = this.#inFlight.filter(({ at }) => at <= this.#elapsed);
        this.#inFlight = this.#inFlight.filter((one) => !due.includes(one));
        for (const { arrive } of due) arrive();
        await this.client.inTurn(async () => {});
      } while (this.#inFlight.some(({ at }) => at <= this.#elapsed));
    }
  }

  /** As in a background tab at its worst: repeating timers do not fire. Call it before `watch`. */
  throttle() {
    globalThis.setInterval = () => {};
  }

  /** No timer fires meanwhile, and open sockets die without a word. */
  sleep(ms) {
    this.#elapsed += ms;
    this.#sockets.clear();
  }

  setDeviceAhead(ms) {
    this.#deviceAhead = ms;
  }

  setOnline(online) {
    this.reachable = navigator.onLine = online;
    if (!online) this.#sockets.clear();
    this.signal(online ? "online" : "offline");
  }

  signal(name) {
    this.#window.dispatchEvent(new Event(name));
  }

  stop() {
    this.reachable = false;
    for (const socket of this.#sockets) socket.onclose?.();
    this.#sockets.clear();
  }

  /** An event joins the log. */
  broadcast(message) {
    if ("n" in message) this.events.push(JSON.stringify(message));
    for (const socket of this.#sockets) this.#tell(socket, message);
  }

  #accept(socket) {
    socket.send = (text) => {
      const message = JSON.parse(text);
      this.heard.push(message);
      // A client waits for a receipt in its turn, and simulated time stands still until that ends.
      if (message.type === "attest") socket.onmessage({ data: '{"type":"receipt"}' });
      else this.#after(this.latency.up, () => this.#answer(socket, message));
    };
    socket.close = () => (this.hangUps.push(this.now), this.#sockets.delete(socket));
    if (this.frozen) return;
    if (!this.reachable) return this.#after(0, () => socket.onerror?.());
    this.#sockets.add(socket);
    this.#tell(socket, { type: "hello", version: 1, houseKey: JSON.parse(this.events[0]).houseKey, successions: [] });
  }

  #answer(socket, { type, tableId, seen }) {
    if (!this.#sockets.has(socket) || this.frozen) return;
    const tell = (message) => this.#tell(socket, message);
    if (this.refusals.length) return tell({ type: "error", code: this.refusals.shift(), message: "" });
    if (type === "watch")
      tell({ type: "welcome", tableId, seat: null, length: this.events.length, receipt: this.receipts[seen] });
    if (this.tellsTime && socket.url.includes("/?notices=time"))
      tell({ type: "time", at: this.stoppedAt ?? this.now, stopped: this.stoppedAt !== undefined });
    tell({ type: "presence", seats: [true, true] });
    if (type === "watch") this.events.slice(seen).forEach(tell);
  }

  #tell(socket, message) {
    const data = typeof message === "string" ? message : JSON.stringify(message);
    this.#after(this.latency.down, () => socket.onmessage?.({ data }));
  }

  #after(ms, arrive) {
    this.#inFlight.push({ at: this.#elapsed + ms, arrive });
  }
}
