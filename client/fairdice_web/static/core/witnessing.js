// Holds the house to what this client knows and the log cannot show: what it agreed to, sent and saw before.
// A live connection and a reloaded page feed it the same witness entries, and reach the same conclusion.

import { demand } from "./bytes.js";
import { hashSettings } from "./dice.js";
import { receiptHolds } from "./log.js";
import { RECORD_FORMAT, checkReceipt, sameHouse, succeeds } from "./record.js";
import { isNotice } from "./schema.js";
import { parsed } from "./shapes.js";

/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {{command: Message, result?: Message, refusal?: Error}} Intent A command sent for the present step. */

/** What is the same for a table and for a scene. @template {import("./log.js").Machine} M */
export class LogChecker {
  /** @type {M | undefined} The table, or the scene. */
  table;
  /** @type {Message | undefined} The first one, which fixes the table and the seat. */
  welcome;
  /** @type {Message[]} */
  hellos = [];
  /** @type {Message[]} */
  receipts = [];
  /** @type {Intent[]} */
  intents = [];
  /** @protected */
  promisedLength = 0;
  /** @type {string[]} */
  #rejected = [];
  #Kind;
  #read;

  /** @param {Message} intended a witness's first entry
   * @param {new (first: Message, line: string) => M} Kind @param {(line: string) => Message} read */
  constructor(intended, Kind, read) {
    this.intended = intended;
    this.#Kind = Kind;
    this.#read = read;
  }

  /** @returns {number | null} */
  get seat() {
    return this.welcome?.seat ?? null;
  }

  get seen() {
    return this.table?.log ?? [];
  }

  /** How many events came before this device took the seat over. It cannot tell whether those were forged. */
  get unwitnessed() {
    const { type, takeOver } = this.intended.opening;
    return takeOver || type === "resume" ? Number(this.welcome?.length ?? 0) : 0;
  }

  /** Whether stopping here would leave a secret without its dice, or rolls without their seed. */
  get isOwedDice() {
    return false;
  }

  /** Throws a Finding if the entry shows the house to be dishonest. Gives the event, if it was one.
   * @param {Message} entry @returns {Promise<Message | undefined>} */
  async take(entry) {
    if (entry.type === "saw") return this.#saw(entry.event);
    if (entry.type === "sent") this.intents.push({ command: entry.command });
    else if (entry.type === "hello") this.hellos.push(entry);
    else if (entry.type === "welcome") await this.#welcomed(entry);
    else if (entry.type === "receipt") await this.#givenReceipt(entry);
  }

  get sawFalseEvent() {
    return this.#rejected.length > 0;
  }

  /** Adds what came after a false event to the record, since only a later signature ties the house to that event.
   * @param {string[]} messages */
  async addSequel(messages) {
    for (const text of messages) {
      const message = parsed(text);
      if (Number.isInteger(message?.n)) this.#rejected.push(text);
      else if (isNotice(message) && message.type === "receipt" && (await receiptHolds(message)))
        this.receipts.push(message);
    }
  }

  /** All that the house has said, with nothing secret in it. After a catch, that includes the false event and its sequel. */
  record() {
    const events = [...this.seen, ...this.#rejected];
    const successions = this.hellos.at(-1)?.successions ?? [];
    return { format: RECORD_FORMAT, length: events.length, events, receipts: this.receipts, successions };
  }

  /** Checks an event after the first, and applies it.
   * @protected @param {M} table @param {Message} event @param {string} line */
  async follow(table, event, line) {
    await table.apply(event, line);
  }

  /** @protected @param {Message} event that seats a player */
  checkSeating({ seat, playerId }) {
    const { players, playerId: own, opponentId } = this.intended;
    const expected = players?.length ? (players[seat] ?? "") : seat === this.seat ? own : opponentId;
    demand(playerId === (expected ?? playerId) && (seat === this.seat || playerId !== own), "seats_swapped");
  }

  /** For an event in this seat's name. @protected @param {Message} event @param {Intent[]} answered */
  checkWasSent(event, answered) {
    demand(answered.length || event.n < this.unwitnessed, "forged_decision");
  }

  /** @protected @param {Intent[]} answered @param {Message} event @param {number} step what a command now answers */
  settle(answered, event, step) {
    for (const intent of answered) intent.result = event;
    this.intents = this.intents.filter(({ command }) => command.step === step);
  }

  /** @param {Message} welcome */
  async #welcomed(welcome) {
    const { intended, seen } = this;
    const first = (this.welcome ??= welcome);
    demand(welcome.tableId === (intended.tableId ?? first.tableId), "log_forked");
    const { type } = intended.opening;
    const watching = type === "watch" || (type === "enter" && typeof intended.seat !== "number" && !intended.playerId);
    demand(welcome.seat === (intended.seat ?? first.seat) && (welcome.seat === null) === watching, "seats_swapped");
    if (welcome.receipt) await this.#givenReceipt(welcome.receipt);
    demand(welcome.length >= Math.max(seen.length, this.promisedLength), "log_rewound");
    this.promisedLength = welcome.length;
    demand(!seen.length || welcome.receipt?.count === seen.length, "log_forked");
  }

  /** @param {Message} receipt */
  async #givenReceipt(receipt) {
    demand(this.table, "out_of_order");
    this.receipts.push(receipt);
    await checkReceipt(this.table, receipt);
  }

  /** @param {string} line */
  async #saw(line) {
    try {
      const event = this.#read(line);
      if (this.table) await this.follow(this.table, event, line);
      else this.table = await this.#agreed(new this.#Kind(event, line));
      return event;
    } catch (error) {
      this.#rejected.push(line);
      throw error;
    }
  }

  /** @param {M} table */
  async #agreed(table) {
    const { tableKey, opening, scheme, settings } = this.intended;
    demand(this.hellos.length && table.id === this.welcome?.tableId, "out_of_order");
    // A new table never gets a retired key.
    const related = tableKey || ["watch", "resume", "enter"].includes(opening.type) ? sameHouse : succeeds;
    const known = await related(table.houseKey, this.hellos[0].houseKey, this.hellos.at(-1)?.successions);
    demand(known && table.houseKey === (tableKey ?? table.houseKey), "wrong_house_key");
    demand(!scheme || scheme === table.settings.scheme, "scheme_changed");
    demand(!settings || settings === (await hashSettings(table.settings)), "settings_changed");
    return table;
  }
}
