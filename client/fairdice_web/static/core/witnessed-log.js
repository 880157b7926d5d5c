// A checker and its witness, kept in step: each entry is saved and then checked, and a saved witness is checked again.

import { Finding } from "./bytes.js";
import { NOTICE_TYPES, SCENE_EVENTS, TABLE_EVENTS } from "./schema.js";
import { Refused } from "./refused.js";
import { parsed } from "./shapes.js";
import { WitnessError, isDamage } from "./witness.js";

/** @typedef {import("./shapes.js").Message} Message */

const BUILT_IN = [TABLE_EVENTS, SCENE_EVENTS];

/** @template {import("./witnessing.js").LogChecker<any>} C */
export class WitnessedLog {
  /** @type {Message[]} */
  entries = [];
  /** @type {Message} The witness's, with the latest ticket. */
  #opening = {};
  /** @type {string | undefined} */
  #tag;
  /** @type {Promise<unknown>} */
  #saved = Promise.resolve();
  #kind;
  #knownTypes;
  #witness;
  #listener;

  /** @param {import("./follower.js").LogKind<C>} kind @param {Message} intended @param {import("./witness.js").Witness} witness
   * @param {{onEvent: (event: Message) => void, onFailure: (error: Error) => void}} listener */
  constructor(kind, intended, witness, listener) {
    this.checker = new kind.Checker(intended);
    this.#kind = kind;
    this.#knownTypes = new Set([...NOTICE_TYPES, ...[kind.events, ...BUILT_IN].flatMap(({ all }) => all)]);
    this.#witness = witness;
    this.#listener = listener;
  }

  /** What to send after the house's hello. A closed log is only returned to, since a house that has lost it would
   * answer the first opening with a new one. */
  get opening() {
    const { version, token } = this.#opening;
    const opening = this.checker.table?.finished ? { type: "resume", version, token } : this.#opening;
    return { ...opening, seen: this.checker.seen.length, tag: this.#tag };
  }

  /** Takes the witness's lock, and gives what `restore` needs. */
  lock() {
    return this.#witness.open(() => this.#listener.onFailure(new WitnessError("lock_lost")));
  }

  /** Checks what was saved, or begins the witness if nothing was. @param {Message[]} saved */
  async restore([intended, ...entries]) {
    const wanted = this.checker.intended;
    if (!intended && !wanted.opening) throw new WitnessError("no_witness");
    if (intended && !this.#kind.owns(intended)) throw new WitnessError("other_table");
    this.#opening = intended ? openingToResume(intended, wanted) : wanted.opening;
    if (intended) {
      this.checker = new this.#kind.Checker(intended);
      this.#tag = await this.#witness.loadTag?.();
    } else await this.#witness.append(wanted);
    this.entries.push(this.checker.intended);
    for (const entry of entries) {
      if (entry.type === "saw" && this.isUnknownNotice(parsed(entry.event))) continue;
      await this.#check(entry).catch(async (error) => {
        if (isDamage(error, entry === entries.at(-1))) throw new WitnessError("damaged");
        await this.checker.addSequel((await this.#witness.loadSequel?.()) ?? []);
        throw error;
      });
    }
  }

  /** Saves before checking, so that a reloaded page catches the same cheat. @param {Message} entry */
  async keep(entry) {
    this.#saved = Promise.all([this.#saved, this.#witness.append(entry)]).then(() => {});
    this.#saved.catch(this.#listener.onFailure);
    if (entry.type === "sent") await this.#saved;
    await this.#check(entry);
  }

  /** One that cannot be saved is no reason to stop: an older tag is still true. @param {string} tag */
  keepTag(tag) {
    this.#tag = tag;
    this.#witness.saveTag?.(tag).catch(() => {});
  }

  /** What the house sent after a false event. A full disk must not hide the accusation itself. @param {string[]} messages */
  async saveSequel(messages) {
    await this.#witness.saveSequel?.(messages).catch(() => {});
  }

  /** Gives the lock up, once all is saved. */
  release() {
    const close = () => this.#witness.close();
    this.#saved.then(close, close);
  }

  /** A newer house may send types that this client does not know, and that is no fault. Such a notice can be ignored.
   * Such an event cannot, so this throws. @param {any} message */
  isUnknownNotice(message) {
    if (typeof message?.type !== "string" || this.#knownTypes.has(message.type)) return false;
    if (!("n" in message && "at" in message)) return true;
    // A house could send such an event to escape the dice that it owes.
    if (this.checker.isOwedDice) throw new Finding("table_unfinished", {}, "incomplete");
    throw new Refused("too_old", "This client is too old for this table.");
  }

  /** Whether a spectator has named a log of another kind, which is no fault of the house's. @param {any} event */
  beginsOtherKind(event) {
    const { table, intended } = this.checker;
    const isOther = event?.type !== this.#kind.events.first && BUILT_IN.some(({ first }) => first === event?.type);
    return !table && intended.opening.type === "watch" && isOther;
  }

  /** @param {Message} entry */
  async #check(entry) {
    this.entries.push(entry);
    const event = await this.checker.take(entry);
    if (event) this.#listener.onEvent(event);
  }
}

/** The saved token stays. The saved ticket may have expired unused, and a take-over is made only while it is asked for.
 * @param {Message} saved @param {Message} wanted */
function openingToResume(saved, wanted) {
  if (wanted.opening?.type !== "enter") return saved.opening;
  const terms = (/** @type {Message} */ one) =>
    `${[one.address, one.tableId, one.settings, one.seat, one.players, one.playerId]}`;
  if (terms(saved) !== terms(wanted)) throw new WitnessError("other_table");
  const { ticket, takeOver } = wanted.opening;
  return { ...saved.opening, ticket, takeOver: Boolean(takeOver && saved.opening.takeOver) };
}
