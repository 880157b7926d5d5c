// Follows one log through lost connections, checking each event. All that it knows of the log's kind is a LogKind.

import { Finding, demand, randomHex, requireCrypto } from "./bytes.js";
import { HouseClock } from "./clock.js";
import { Connection } from "./connection.js";
import { checkHello } from "./house-key.js";
import { Patience } from "./patience.js";
import { Refused } from "./refused.js";
import { isNotice } from "./schema.js";
import { parsed } from "./shapes.js";
import { ReconnectingSocket } from "./socket.js";
import { browserWitness, memoryWitness } from "./witness.js";
import { WitnessedLog } from "./witnessed-log.js";

export { Refused };

/** @typedef {import("./shapes.js").Message} Message */
/**
 * @template C
 * @typedef {object} LogKind The one interface that a kind of log implements. Tables are one kind and scenes another.
 * @property {new (intended: Message) => C} Checker
 * @property {{first: string, all: string[]}} events The type of the event that begins such a log, and of all its events.
 * @property {(intended: Message) => boolean} owns Whether a witness with this first entry is of this kind.
 */
/**
 * @typedef {object} Options
 * @property {import("./witness.js").Witness} [witness] If it has entries, its seat is resumed.
 * @property {string} [houseKey] Trusted instead of the key pinned on first use.
 * @property {Pick<Storage, "getItem" | "setItem">} [pins] By default `localStorage`, where there is one.
 * @property {number} [patience] Milliseconds that the house may be away or late.
 * @property {boolean} [keepTrying] When patience ends, sets `silence` and goes on, instead of stopping.
 * @property {number} [keepalive] Milliseconds of quiet before a ping, and as many again for its answer.
 * @property {boolean} [stayAfterClose] A seat stays connected until `close()`, for `presence` and `offered`.
 * @property {typeof WebSocket} [WebSocket]
 * @property {(event: Message, table: any) => void} [onEvent] Each checked event, from the first.
 * @property {() => void} [onChange] After anything at all has changed.
 */

const MAX_MESSAGE = 256 * 1024;
const PASSING_REFUSALS = ["unavailable", "idle", "rate_limited"];

/** @template {import("./witnessing.js").LogChecker<any>} C */
export class Follower {
  presence = [false, false];
  /** With `stayAfterClose`: which seats are waiting for a rematch. */
  offered = [false, false];
  /** @type {Error | undefined} Why it has stopped. A Finding accuses the house. */
  failure;
  clock = new HouseClock();
  /** @type {ReconnectingSocket | undefined} */
  #socket;
  /** The one whose messages are being checked, which may have dropped since. */
  #connection = this.#newConnection();
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** @type {(() => void)[]} */
  #waiters = [];
  #patience;
  #log;

  /** @param {Message} intended @param {Options} options @param {LogKind<C>} kind */
  constructor(intended, options, kind) {
    const keeps = "indexedDB" in globalThis && intended.opening?.type !== "watch";
    const witness = options.witness ?? (keeps ? browserWitness(randomHex(8)) : memoryWitness());
    this.options = options;
    this.#patience = new Patience(options.patience ?? 300_000);
    this.#log = new WitnessedLog(kind, intended, witness, {
      onEvent: (event) => options.onEvent?.(event, this.table),
      onFailure: (error) => this.close(error),
    });
  }

  /** @returns {C} */
  get checker() {
    return this.#log.checker;
  }

  /** The witness, for saving as a file. It holds the seat's secrets. */
  get entries() {
    return this.#log.entries;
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
    return this.#socket?.outage === 0;
  }

  /** For how many milliseconds it has been trying to connect. */
  get outage() {
    return this.#socket?.outage ?? 0;
  }

  /** Whether the table as seen is the present one, and so may be acted on. */
  get isCurrent() {
    const { catchUpTo } = this.#connection;
    return catchUpTo !== undefined && this.checker.seen.length >= Math.max(catchUpTo, 1);
  }

  /** With `keepTrying`: a Finding, for as long as the house has been silent beyond patience. */
  get silence() {
    return this.closed ? undefined : this.#patience.silence;
  }

  /** Whether the house has owed its next message for long enough to notice. */
  get houseIsLate() {
    return !this.closed && this.#patience.isLate;
  }

  /** Resolves once it is at the table and up to date. */
  async open() {
    await this.inTurn(async () => {
      await requireCrypto();
      const saved = await this.#log.lock();
      if (this.failure) return this.#log.release();
      await this.#log.restore(saved);
      if (!this.failure) await this.restored();
      if (!this.failure && (!this.closed || this.#staysAfterClose)) this.#connect();
    });
    await this.until(() => this.closed || (this.isCurrent && !this.unanswered().length));
    return this;
  }

  /** Disconnects. The table stays open. @param {Error} [reason] */
  close(reason = new Refused("closed")) {
    this.failure ??= reason;
    this.#socket?.close();
    this.#log.release();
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
    this.#socket?.reconnect();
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

  /** Adds an entry to the witness, and checks it. @protected @param {Message} entry */
  async keep(entry) {
    if (this.failure) throw this.failure; // A stopped client may no longer hold the lock.
    if (entry.type === "sent" || entry.type === "saw" || !this.checker.table) this.#patience.restart();
    await this.#log.keep(entry);
  }

  /** It is dropped unless the house has welcomed this connection. @protected @param {object} message */
  send(message) {
    if (this.#connection.catchUpTo !== undefined) this.#connection.send(message);
  }

  /** Counts the house's lateness from now, for a question that the witness does not keep. @protected */
  expectAnswer() {
    this.#patience.restart();
  }

  /** @protected */
  unanswered() {
    return this.checker.intents.filter((intent) => !intent.result && !intent.refusal);
  }

  /** The witness is open and checked by now, and nothing has been sent. @protected */
  async restored() {}

  /** @protected @param {string} line an event */
  async see(line) {
    await this.keep({ type: "saw", event: line });
  }

  /** Whether the house owes this client an answer now. @protected */
  awaitsAnswer() {
    return this.unanswered().length > 0;
  }

  /** What a seat adds: it is told of each notice, and when it has caught up after a connection.
   * @protected @type {(notice: Message | undefined, reconnected: boolean) => Promise<void>} */
  react = async () => {};

  get #staysAfterClose() {
    return Boolean(this.options.stayAfterClose) && this.checker.seat !== null;
  }

  #newConnection() {
    return new Connection((message) => this.#socket?.send(message));
  }

  #connect() {
    const { keepalive = 4000, WebSocket = globalThis.WebSocket, stayAfterClose } = this.options;
    const { address, opening, seat } = this.checker.intended;
    const watches = opening.type === "watch" || seat === null;
    const notices = watches ? "time" : stayAfterClose ? "time,tag,rematch" : "time,tag";
    let newest = this.#connection;
    this.#socket = new ReconnectingSocket(`${address.replace(/^http/, "ws")}/?notices=${notices}`, {
      keepalive,
      WebSocket,
      onMessage: (text) => {
        if (text.length > MAX_MESSAGE) return this.reconnect(); // No verifier would read evidence that held it.
        const arrived = Date.now();
        newest.arrived(text);
        this.inTurn(() => {
          const onError = this.closed ? () => this.#hangUp() : (/** @type {Error} */ error) => this.#stopAt(error);
          return this.#receive(this.#connection.next(), arrived).catch(onError);
        });
      },
      onDrop: () => {
        newest.isOpen = false;
        const next = (newest = this.#newConnection());
        this.clock.forgetQuestions();
        this.#steerClock();
        this.inTurn(async () => {
          this.#connection = next;
          this.offered = [false, false];
        });
      },
      ping: () => this.#ask(newest, { type: "ping" }),
      onTick: (ms) => {
        if (this.closed) return;
        this.#steerClock();
        if (this.connected && this.clock.shouldAsk) this.#ask(newest, { type: "ping" });
        this.#patience.pass(ms);
        this.#judgeLateness();
      },
    });
  }

  /** Sends an opening or a ping, which the house answers with its time.
   * @param {Connection} connection @param {object} message */
  #ask(connection, message) {
    if (connection.isOpen) this.clock.asked();
    connection.send(message);
  }

  /** A house that is away charges nobody. One that cannot be reached because this device is offline does. */
  #steerClock() {
    const isOffline = globalThis.navigator?.onLine === false && this.clock.now !== undefined;
    if ((this.connected && this.isCurrent) || isOffline) this.clock.run();
    else this.clock.hold();
  }

  /** @param {string} text @param {number} arrived */
  async #receive(text, arrived) {
    const connection = this.#connection;
    const message = parsed(text);
    const notice = isNotice(message) ? message : undefined;
    if (this.closed ? !notice : this.#log.isUnknownNotice(message)) return;
    if (!connection.greeted) return this.#greet(notice);
    if (notice) await this.#note(notice, arrived);
    else if (this.#log.beginsOtherKind(message)) throw new Refused("other_table");
    else {
      const isLive = this.isCurrent;
      await this.see(text);
      if (isLive) this.clock.saw(message.at, arrived);
    }
    if (notice?.type !== "welcome") this.#steerClock(); // The time follows a welcome.
    this.#judgeLateness();
    if (this.closed && !this.#staysAfterClose) return this.#socket?.close();
    if (!this.isCurrent || !connection.isOpen) return;
    this.#socket?.caughtUp();
    if (!this.closed) await this.react(notice, !connection.wasCurrent);
    connection.wasCurrent = true;
  }

  /** @param {Message | undefined} notice */
  async #greet(notice) {
    const hello = await checkHello(notice, this.checker, this.options);
    if (!this.closed && this.checker.hellos.at(-1)?.houseKey !== hello.houseKey) await this.keep(hello);
    this.#connection.greeted = true;
    this.#ask(this.#connection, this.#log.opening);
  }

  /** @param {Message} notice @param {number} arrived */
  async #note(notice, arrived) {
    const connection = this.#connection;
    const { type } = notice;
    if (!this.closed && (type === "welcome" || type === "receipt")) await this.keep(notice);
    if (connection.isOpen && (type === "welcome" || type === "waiting")) this.#socket?.admitted();
    if (type === "welcome") connection.catchUpTo = notice.length;
    else if (type === "time" && connection.isOpen) this.clock.told(notice, arrived);
    else if (type === "tag" && this.checker.seat !== null) this.#log.keepTag(notice.tag);
    else if (type === "presence") this.presence = notice.seats;
    else if (type === "offered") this.offered = notice.seats;
    else if (type === "error" && typeof notice.step !== "number") this.#refused(notice);
  }

  /** @param {Message} error */
  #refused({ code, message }) {
    const { table } = this.checker;
    demand(!table || !["unknown_token", "unknown_table"].includes(code), "log_rewound");
    // Too many connections may not pass by itself, but must not cost a seat its match.
    const passes = PASSING_REFUSALS.includes(code) || (code === "too_many_connections" && table);
    if (!passes) throw new Refused(code, message);
    if (this.#connection.isOpen) this.reconnect();
  }

  /** Throws the error on, once the house has had the chance to sign a false event: only that convinces others.
   * @param {Error} error */
  async #stopAt(error) {
    if (this.checker.sawFalseEvent) {
      const sequel = await this.#connection.unreadWithReceipt(this.checker.record().length);
      await this.checker.addSequel(sequel);
      if (!this.failure) await this.#log.saveSequel(sequel);
    }
    throw error;
  }

  /** Nothing can spoil a log that is closed and checked, so a refusal there only ends the connection. */
  #hangUp() {
    this.reconnect(); // So that it counts as dropped.
    this.#socket?.close();
  }

  #judgeLateness() {
    const { table } = this.checker;
    const { keepTrying } = this.options;
    if (this.closed || !this.#socket) return;
    if (!table) {
      if (keepTrying) return void (this.outage && this.#changed());
      if (this.#patience.findsUnreachable(this.checker, this.#socket)) this.close(new Refused("unreachable"));
      return;
    }
    const allowed = this.awaitsAnswer() ? 0 : (table.deadline ?? table.now) - table.now;
    if (!this.#patience.judge(this.outage, allowed)) return;
    if (this.silence && !keepTrying) this.close(this.silence);
    else this.#changed();
  }

  #changed() {
    for (const wake of this.#waiters.splice(0)) wake();
    this.options.onChange?.();
  }
}
