// Holds the house to what this client knows and the log cannot show: what it agreed to, sent and saw before.
// A live connection and a reloaded page feed it the same witness entries, and reach the same conclusion.

import { Finding, demand } from "./bytes.js";
import { canonicalJson, hashSettings } from "./dice.js";
import { RECORD_FORMAT, checkReceipt, sameHouse, succeeds } from "./record.js";
import { readEvent } from "./shapes.js";
import { Table } from "./table.js";

/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {{command: Message, result?: Message, refusal?: Error}} Intent A command sent for the present step. */

/** @type {Record<string, string>} */
const LOGGED_AS = {
  tip: "tipped",
  pledge: "pledged",
  contribute: "contributed",
  roll: "asked",
  link: "linked",
  act: "acted",
  stop: "stopped",
  leave: "left",
};

export class Checker {
  /** @type {Table | undefined} */
  table;
  /** @type {Message | undefined} The first one, which fixes the table and the seat. */
  welcome;
  /** @type {Message[]} */
  hellos = [];
  /** @type {Message[]} */
  receipts = [];
  /** @type {Map<number, string>} */
  secrets = new Map();
  /** @type {Intent[]} */
  intents = [];
  /** @type {Table["ask"]} The roll for which this seat's link has left the device. */
  linkOut;
  #promisedLength = 0;
  #contributionOut = false;
  /** @type {string[]} */
  #rejected = [];

  /** @param {Message} intended a witness's first entry */
  constructor(intended) {
    this.intended = intended;
  }

  /** @returns {number | null} */
  get seat() {
    return this.welcome?.seat ?? null;
  }

  get seen() {
    return this.table?.log ?? [];
  }

  /** Throws a Finding if the entry shows the house to be dishonest. Gives the event, if it was one.
   * @param {Message} entry */
  async take(entry) {
    if (entry.type === "saw") return this.#saw(entry.event);
    if (entry.type === "sent") this.#sent(entry.command);
    else if (entry.type === "drew") this.secrets.set(entry.game, entry.secret);
    else if (entry.type === "hello") this.hellos.push(entry);
    else if (entry.type === "welcome") await this.#welcomed(entry);
    else if (entry.type === "receipt") await this.#givenReceipt(entry);
  }

  gap() {
    const unanswered = this.table?.closed && (this.linkOut || this.#contributionOut);
    return unanswered ? new Finding("secret_unanswered", {}, "incomplete") : this.table?.gap();
  }

  /** All that the house has said, with nothing secret in it. After a catch, it ends with the false event. */
  record() {
    const events = [...this.seen, ...this.#rejected];
    const successions = this.hellos.at(-1)?.successions ?? [];
    return { format: RECORD_FORMAT, length: events.length, events, receipts: this.receipts, successions };
  }

  /** @param {Message} welcome */
  async #welcomed(welcome) {
    const { intended, seen } = this;
    const first = (this.welcome ??= welcome);
    demand(welcome.tableId === (intended.tableId ?? first.tableId), "log_forked");
    const watching = intended.opening.type === "watch";
    demand(welcome.seat === (intended.seat ?? first.seat) && (welcome.seat === null) === watching, "seats_swapped");
    if (welcome.receipt) await this.#givenReceipt(welcome.receipt);
    demand(welcome.length >= Math.max(seen.length, this.#promisedLength), "log_rewound");
    this.#promisedLength = welcome.length;
    demand(!seen.length || welcome.receipt?.count === seen.length, "log_forked");
  }

  /** @param {Message} receipt */
  async #givenReceipt(receipt) {
    demand(this.table, "out_of_order");
    this.receipts.push(receipt);
    await checkReceipt(this.table, receipt);
  }

  /** @param {Message} command */
  #sent(command) {
    this.intents.push({ command });
    if (command.type === "contribute") this.#contributionOut = true;
    if (command.link) this.linkOut = this.table?.ask ?? { seat: this.seat, kind: command.kind ?? "turn" };
  }

  /** @param {string} line */
  async #saw(line) {
    try {
      const event = readEvent(line);
      if (this.table) await this.#follow(this.table, event, line);
      else this.table = await this.#agreed(new Table(event, line));
      return event;
    } catch (error) {
      this.#rejected.push(line);
      throw error;
    }
  }

  /** @param {Table} table */
  async #agreed(table) {
    const { tableKey, opening, scheme, settings } = this.intended;
    demand(this.hellos.length && table.id === this.welcome?.tableId, "out_of_order");
    // A new table never gets a retired key.
    const related = tableKey || opening.type === "watch" ? sameHouse : succeeds;
    const known = await related(table.houseKey, this.hellos[0].houseKey, this.hellos.at(-1)?.successions);
    demand(known && table.houseKey === (tableKey ?? table.houseKey), "wrong_house_key");
    demand(!scheme || scheme === table.settings.scheme, "scheme_changed");
    demand(!settings || settings === (await hashSettings(table.settings)), "settings_changed");
    return table;
  }

  /** @param {Table} table @param {Message} event @param {string} line */
  async #follow(table, event, line) {
    const { seat, intended, linkOut } = this;
    const { type } = event;
    if (type === "seated") {
      const expected = event.seat === seat ? intended.playerId : intended.opponentId;
      const impostor = event.seat !== seat && event.playerId === intended.playerId;
      demand(event.playerId === (expected ?? event.playerId) && !impostor, "seats_swapped");
    }
    const answered = this.intents.filter(({ command }) => resultedIn(Number(seat), command, event));
    const inOurName = seat !== null && event.seat === seat && "step" in event && !event.links;
    demand(!inOurName || answered.length, "forged_decision");
    if (linkOut) {
      // With this link the house can know the dice. So only that roll may follow, or the end of the whole table.
      const otherRoll =
        ["asked", "rolled"].includes(type) && (event.seat !== linkOut.seat || event.kind !== linkOut.kind);
      demand(
        !otherRoll && type !== "acted" && type !== "started" && (type !== "stopped" || table.isOver),
        "link_misused",
      );
    }
    demand(type !== "closed" || event.n + 2 >= this.#promisedLength, "log_rewound"); // Only its signature follows.
    await table.apply(event, line);
    for (const intent of answered) intent.result = event;
    this.intents = this.intents.filter(({ command }) => command.step === table.step);
    if (type === "rolled" || type === "mixed") [this.linkOut, this.#contributionOut] = [undefined, false];
  }
}

/** Whether the event is the log's account of the seat's command. @param {number} seat @param {Message} command @param {Message} event */
function resultedIn(seat, command, event) {
  if (event.step !== command.step) return false;
  const kind = command.type === "roll" ? (command.kind ?? "turn") : undefined;
  if (event.links) return command.type === "link" && event.links[seat] === command.link;
  if (event.type === "rolled") return event.seat === seat && event.kind === kind;
  const same = (/** @type {string} */ field) =>
    canonicalJson(event[field] ?? null) === canonicalJson(command[field] ?? null);
  return (
    event.type === LOGGED_AS[command.type] &&
    event.seat === seat &&
    event.kind === kind &&
    ["tip", "pledge", "link", "action"].every(same)
  );
}
