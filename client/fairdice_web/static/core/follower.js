// Follows one table or scene through lost connections, checking each event.

import { Finding, demand, randomHex, requireCrypto } from "./bytes.js";
import { HouseClock } from "./clock.js";
import { Line } from "./line.js";
import { sameHouse, succeeds } from "./record.js";
import { SCENE_EVENT_TYPES } from "./scene/events.js";
import { MESSAGE_TYPES, isNotice, parsed } from "./shapes.js";
import { WitnessError, browserWitness, memoryWitness } from "./witness.js";

/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {{text: string, connection: number, arrived: number}} Delivery */
/**
 * @typedef {object} Options
 * @property {import("./witness.js").Witness} [witness] If it has entries, its seat is resumed.
 * @property {string} [houseKey] Trusted instead of the key pinned on first use.
 * @property {Pick<Storage, "getItem" | "setItem">} [pins] By default `localStorage`, where there is one.
 * @property {number} [patience] Milliseconds that the house may be away or late.
 * @property {boolean} [keepTrying] When patience ends, sets `silence` and goes on, instead of stopping.
 * @property {number} [keepalive] Milliseconds of quiet before a ping.
 * @property {typeof WebSocket} [WebSocket]
 * @property {(event: Message, table: any) => void} [onEvent] Each checked event, from the first.
 * @property {() => void} [onChange] After anything at all has changed.
 */

/** A request was turned down, or no trusted house answered. Nothing was changed, and nobody is accused. */
export class Refused extends Error {
  /** @param {string} code */
  constructor(code, message = code) {
    super(message);
    this.code = code;
  }
}

const PASSING_LIMITS = ["rate_limited", "too_many_connections"];
const KNOWN_TYPES = new Set([...MESSAGE_TYPES, ...SCENE_EVENT_TYPES]);
const LATE_MS = 2000;
const RECEIPT_WAIT_MS = 2000;

/** @template {import("./witnessing.js").LogChecker<any>} C */
export class Follower {
  presence = [false, false];
  /** @type {Error | undefined} Why it has stopped. A Finding accuses the house. */
  failure;
  /** @type {Finding | undefined} With `keepTrying`: set for as long as the house has been silent beyond patience. */
  silence;
  /** Whether the house has owed its next message for long enough to notice. */
  houseIsLate = false;
  clock = new HouseClock();
  /** @type {C} */
  checker;
  /** @protected For how many milliseconds the house has made no progress. */
  quietFor = 0;
  /** @type {Line | undefined} */
  #line;
  /** @type {number | undefined} The log's length at this connection's welcome. */
  #catchUpTo;
  /** @type {Delivery[]} What has arrived and awaits its turn. */
  #inbox = [];
  #onDelivery = () => {};
  #connection = 0;
  #welcomedOn = -1;
  #greeted = false;
  #wasCurrent = false;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** @type {Promise<unknown>} */
  #saved = Promise.resolve();
  /** @type {(() => void)[]} */
  #waiters = [];
  #witness;
  #Checker;
  /** @type {Message} The witness's, with the latest ticket. */
  #opening = {};

  /** @param {Message} intended @param {Options} options @param {new (intended: Message) => C} Checker */
  constructor(intended, options, Checker) {
    this.#Checker = Checker;
    this.checker = new Checker(intended);
    this.options = options;
    const keeps = "indexedDB" in globalThis && intended.opening?.type !== "watch";
    this.#witness = options.witness ?? (keeps ? browserWitness(randomHex(8)) : memoryWitness());
    /** @type {Message[]} The witness, for saving as a file. It holds the seat's secrets. */
    this.entries = [];
  }

  /** The checked state. It exists once `open` has resolved. @returns {NonNullable<C["table"]>} */
  get table() {
    if (!this.checker.table) throw new Error("no table yet");
    return this.checker.table;
  }

  get closed() {
    return Boolean(this.checker.table?.finished);
  }

  get connected() {
    return this.#line?.outage === 0;
  }

  /** For how many milliseconds it has been trying to connect. */
  get outage() {
    return this.#line?.outage ?? 0;
  }

  /** Whether the table as seen is the present one, and so may be acted on. */
  get isCurrent() {
    return this.#catchUpTo !== undefined && this.checker.seen.length >= Math.max(this.#catchUpTo, 1);
  }

  /** Resolves once it is at the table and up to date. */
  async open() {
    await this.inTurn(async () => {
      await requireCrypto();
      const [intended, ...entries] = await this.#witness.open(() => this.close(new WitnessError("lock_lost")));
      if (this.failure) return this.#witness.close();
      if (!intended && !this.checker.intended.opening) throw new WitnessError("no_witness");
      this.#opening = intended ? openingToResume(intended, this.checker.intended) : this.checker.intended.opening;
      if (intended) this.checker = new this.#Checker(intended);
      else await this.#witness.append(this.checker.intended);
      this.entries.push(this.checker.intended);
      for (const entry of entries) {
        if (entry.type === "saw" && isNewerNotice(parsed(entry.event))) continue;
        await this.#take(entry).catch(async (error) => {
          // A client stops at a cheat, so a fault before the last entry is damage.
          if (entry !== entries.at(-1)) throw new WitnessError("damaged");
          await this.checker.addSequel((await this.#witness.loadSequel?.()) ?? []);
          throw error;
        });
      }
      if (!this.closed && !this.failure) this.#connect();
    });
    await this.until(() => this.closed || (this.isCurrent && !this.unanswered().length));
    return this;
  }

  /** Disconnects. The table stays open. @param {Error} [reason] */
  close(reason = new Refused("closed")) {
    this.failure ??= reason;
    this.#line?.close();
    this.#saved.then(this.#witness.close, this.#witness.close);
    this.#changed();
  }

  /** @param {() => unknown} condition */
  async until(condition) {
    while (this.failure instanceof Finding || !condition()) {
      if (this.failure) throw this.failure;
      await new Promise((wake) => this.#waiters.push(() => wake(undefined)));
    }
  }

  reconnect() {
    this.#line?.redial();
  }

  /** Checking is asynchronous, so all that reads or changes the table takes its turn. A failure in it stops the client.
   * @protected @template T @param {() => Promise<T>} work */
  async inTurn(work) {
    const done = this.#queue.then(() => (this.failure ? undefined : work()));
    this.#queue = done.then(
      () => this.#changed(),
      (error) => this.close(error),
    );
    await this.#queue;
  }

  /** Saves before checking, so that a reloaded page catches the same cheat. @protected @param {Message} entry */
  async keep(entry) {
    if (this.failure) throw this.failure; // A stopped client may no longer hold the lock.
    this.#saved = Promise.all([this.#saved, this.#witness.append(entry)]).then(() => {});
    this.#saved.catch((error) => this.close(error));
    if (entry.type === "sent") await this.#saved;
    if (entry.type === "sent" || entry.type === "saw" || !this.checker.table) this.quietFor = 0;
    await this.#take(entry);
  }

  /** @protected @param {object} message */
  send(message) {
    if (this.#welcomedOn === this.#connection) this.#line?.send(message);
  }

  /** @protected */
  unanswered() {
    return this.checker.intents.filter((intent) => !intent.result && !intent.refusal);
  }

  /** @protected @param {string} line */
  async see(line) {
    const { table, intended } = this.checker;
    // A table's id typed for a scene's, or the reverse, is no fault of the house's.
    if (!table && intended.opening.type === "watch" && parsed(line)?.type === (intended.scene ? "opened" : "founded"))
      throw new Refused("other_table");
    await this.keep({ type: "saw", event: line });
  }

  /** Whether the house owes this client an answer now. @protected */
  awaitsAnswer() {
    return this.unanswered().length > 0;
  }

  /** What a seat adds: it is told of each notice, and when it has caught up after a connection.
   * @protected @type {(notice: Message | undefined, reconnected: boolean) => Promise<void>} */
  react = async () => {};

  /** @param {Message} entry */
  async #take(entry) {
    this.entries.push(entry);
    const event = await this.checker.take(entry);
    if (event) this.options.onEvent?.(event, this.table);
  }

  #connect() {
    const { keepalive = 10_000, WebSocket = globalThis.WebSocket } = this.options;
    this.#line = new Line(this.checker.intended.address, {
      keepalive,
      WebSocket,
      // What an old socket delivered is still checked, but a reply must not go out on a newer one.
      message: (text) => {
        const delivery = { text, connection: this.#connection, arrived: Date.now() };
        this.#inbox.push(delivery);
        this.#onDelivery();
        this.inTurn(async () => {
          this.#inbox.shift();
          try {
            await this.#receive(delivery);
          } catch (error) {
            if (this.checker.sawFalseEvent) await this.#gatherEvidence(delivery.connection);
            throw error;
          }
        });
      },
      dropped: () => {
        this.#connection++;
        this.clock.forgetQuestions();
        this.#steerClock();
        this.inTurn(async () => {
          this.#catchUpTo = undefined;
          this.#greeted = this.#wasCurrent = false;
        });
      },
      ping: () => this.#ask({ type: "ping" }),
      tick: (ms) => {
        this.#steerClock();
        if (this.connected && this.clock.shouldAsk) this.#ask({ type: "ping" });
        this.#watchForSilence(ms);
      },
    });
  }

  /** Sends an opening or a ping, which the house answers with its time. @param {object} message */
  #ask(message) {
    this.clock.asked();
    this.#line?.send(message);
  }

  /** A house that is away charges nobody. One that cannot be reached because this device is offline does. */
  #steerClock() {
    const isOffline = globalThis.navigator?.onLine === false && this.clock.now !== undefined;
    if ((this.connected && this.isCurrent) || isOffline) this.clock.run();
    else this.clock.hold();
  }

  /** @param {Delivery} delivery */
  async #receive({ text, connection, arrived }) {
    const message = parsed(text);
    const notice = isNotice(message) ? message : undefined;
    const line = connection === this.#connection ? this.#line : undefined;
    if (this.closed || isNewerNotice(message)) return;
    if (!this.#greeted) {
      await this.#greet(notice);
      return void (connection === this.#connection && this.#ask({ ...this.#opening, seen: this.checker.seen.length }));
    }
    if (!notice) {
      const isLive = this.isCurrent;
      await this.see(text);
      if (isLive) this.clock.saw(message.at, arrived);
    } else if (notice.type === "time" && line) this.clock.told(notice, arrived);
    else if (notice.type === "welcome" || notice.type === "receipt") await this.keep(notice);
    else if (notice.type === "presence") this.presence = notice.seats;
    else if (notice.type === "error" && typeof notice.step !== "number") return this.#refused(notice, line);
    if (notice?.type === "welcome") [this.#catchUpTo, this.#welcomedOn] = [notice.length, connection];
    if (line && connection === this.#connection && ["welcome", "waiting"].includes(notice?.type)) line.outage = 0;
    if (notice?.type !== "welcome") this.#steerClock(); // The time follows a welcome.
    this.#watchForSilence(0);
    if (this.closed) return this.#line?.close();
    if (this.isCurrent && connection === this.#connection) {
      await this.react(notice, !this.#wasCurrent);
      this.#wasCurrent = true;
    }
  }

  /** Evidence convinces others only if the house has signed it, and the house may not know yet that it was caught.
   * @param {number} connection on which the false event came */
  async #gatherEvidence(connection) {
    const sequel = () => this.#inbox.filter((one) => one.connection === connection).map(({ text }) => text);
    if (connection === this.#connection) {
      const { promise, resolve } = Promise.withResolvers();
      const timer = setTimeout(resolve, RECEIPT_WAIT_MS);
      this.#onDelivery = () => parsed(this.#inbox.at(-1)?.text ?? "")?.type === "receipt" && resolve(undefined);
      this.#line?.send({ type: "attest", count: this.checker.record().length });
      await promise;
      clearTimeout(timer);
    }
    const messages = sequel();
    await this.checker.addSequel(messages);
    // A full disk must not hide the accusation itself.
    if (!this.failure) await this.#witness.saveSequel?.(messages).catch(() => {});
  }

  /** @param {Message | undefined} hello */
  async #greet(hello) {
    if (hello?.type !== "hello" || hello.version !== 1) throw new Refused("unsupported_version");
    const { intended, hellos } = this.checker;
    const { houseKey, pins = globalThis.localStorage } = this.options;
    const pin = `fairdice key ${intended.address}`;
    const trusted = houseKey ?? pins?.getItem(pin) ?? hello.houseKey;
    const known = hellos.at(-1)?.houseKey ?? intended.tableKey ?? hello.houseKey;
    if (!(await sameHouse(known, hello.houseKey, hello.successions))) throw new Refused("other_house");
    if (!(await succeeds(hello.houseKey, trusted, hello.successions)))
      throw new Refused("untrusted_house", hello.houseKey);
    pins?.setItem(pin, hello.houseKey);
    if (hellos.at(-1)?.houseKey !== hello.houseKey) await this.keep(hello);
    this.#greeted = true;
  }

  /** @param {Message} error @param {Line} [line] */
  #refused({ code, message }, line) {
    demand(!this.checker.table || !["unknown_token", "unknown_table"].includes(code), "log_rewound");
    const passes = PASSING_LIMITS.includes(code) && this.checker.table; // Such a limit must not cost a seat its match.
    if (code !== "unavailable" && code !== "idle" && !passes) throw new Refused(code, message);
    line?.redial();
  }

  /** @param {number} ms */
  #watchForSilence(ms) {
    const { patience = 300_000, keepTrying } = this.options;
    const { table, hellos } = this.checker;
    const { outage } = this;
    this.quietFor += ms;
    if (!table) {
      if (keepTrying) return;
      if (outage > (hellos.length ? patience : Math.min(patience, 5000))) this.close(new Refused("unreachable"));
      const queueLimit = this.checker.welcome
        ? 0
        : (this.checker.intended.opening.settings?.timing?.joinMs ?? Infinity);
      if (this.quietFor > patience + queueLimit) this.close(new Refused("unreachable"));
      return;
    }
    const allowed = this.awaitsAnswer() ? 0 : (table.deadline ?? table.now) - table.now;
    const late = this.closed ? 0 : Math.max(outage, this.quietFor - allowed);
    const silence = late > patience ? (this.silence ?? new Finding("house_silent", {}, "incomplete")) : undefined;
    if (silence && !keepTrying) return this.close(silence);
    if (silence === this.silence && late > LATE_MS === this.houseIsLate) return;
    [this.silence, this.houseIsLate] = [silence, late > LATE_MS];
    this.#changed();
  }

  #changed() {
    for (const wake of this.#waiters.splice(0)) wake();
    this.options.onChange?.();
  }
}

/** A newer house may send types that this client does not know, and that is no fault. Such a notice can be ignored. Such an
 * event cannot, so this throws. @param {any} message */
function isNewerNotice(message) {
  if (typeof message?.type !== "string" || KNOWN_TYPES.has(message.type)) return false;
  if ("n" in message && "at" in message) throw new Refused("too_old", "This client is too old for this table.");
  return true;
}

/** The saved token stays. The saved ticket may have expired unused, and a take-over is made only while it is asked for.
 * @param {Message} saved @param {Message} wanted */
function openingToResume(saved, wanted) {
  if (Boolean(saved.scene) !== Boolean(wanted.scene)) throw new WitnessError("other_table");
  if (wanted.opening?.type !== "enter") return saved.opening;
  const terms = (/** @type {Message} */ one) => `${[one.address, one.tableId, one.settings, one.seat, one.players]}`;
  if (terms(saved) !== terms(wanted)) throw new WitnessError("other_table");
  const { ticket, takeOver } = wanted.opening;
  return { ...saved.opening, ticket, takeOver: Boolean(takeOver && saved.opening.takeOver) };
}
