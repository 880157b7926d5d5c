// One member's side of a scene. Nonces, retries and checks happen by themselves; the caller only decides.

import { randomHex } from "../bytes.js";
import { hashSettings } from "../dice.js";
import { Follower } from "../follower.js";
import { invitationFor } from "../invitation.js";
import { Refused } from "../refused.js";
import { SCENE_EVENTS, isDeclaration } from "../schema.js";
import { parsed } from "../shapes.js";
import { SceneChecker } from "./checker.js";
import { MASTER } from "./state.js";

/** @typedef {import("../shapes.js").Message} Message */

const ROUNDING = "NegativeInfinity";
const MAX_MESSAGE_BYTES = 64 * 1024;

/** @type {import("../follower.js").LogKind<SceneChecker>} */
const SCENE = { Checker: SceneChecker, events: SCENE_EVENTS, owns: (intended) => Boolean(intended.scene) };

/** Seat 0 is the game master. A player may throw and declare, and a spectator only looks.
 * @extends {Follower<SceneChecker>} */
export class Member extends Follower {
  /** @type {Map<string, import("../tabletop/entries.js").Fields>} The withheld rolls that the game master has seen. */
  shown = new Map();
  /** @type {Set<string>} */
  #peeks = new Set();
  /** @type {Promise<unknown>} */
  #latestCommand = Promise.resolve();

  /** @param {Message} intended @param {import("../follower.js").Options} options */
  constructor(intended, options) {
    super(intended, options, SCENE);
  }

  get scene() {
    return this.table;
  }

  get number() {
    return this.checker.seat;
  }

  /** A link that seats any number of players. It works only if this member founded the scene. */
  async invitation() {
    const { address, opening } = this.checker.intended;
    const { id, settings, houseKey } = this.scene;
    const terms = { scene: id, settings: await hashSettings(settings), key: houseKey };
    return `${address}/scene#${new URLSearchParams({ ...terms, secret: await invitationFor(opening.token) })}`;
  }

  /** Rolls in the open. @param {string} expression */
  async throw(expression, context = "") {
    const event = await this.#do({ type: "throw", ...rollOf(expression, context) });
    return this.scene.rolls.thrown.findLast(({ n }) => n === event.n) ?? event;
  }

  /** Rolls out of sight, and gives the opening. `roller` is public; `context` is hidden with the result.
   * @param {string} expression */
  async hide(expression, context = "", roller = "") {
    const { entry } = await this.#do({ type: "hide", ...rollOf(expression, context), roller: labelOf(roller) });
    return this.show(JSON.parse(entry).roll);
  }

  /** A hidden roll's opening. Until it is revealed, only the game master can have it. @param {string} roll */
  async show(roll) {
    const opening = () => this.scene.journal.rolls.get(roll)?.opening ?? this.shown.get(roll);
    if (!opening() && !this.#peeks.has(roll)) {
      if (this.number !== MASTER || !this.scene.journal.rolls.has(roll)) throw new Refused("not_allowed");
      this.#peeks.add(roll);
      this.expectAnswer();
      this.send({ type: "peek", what: roll });
    }
    await this.until(opening).finally(() => this.#peeks.delete(roll));
    return /** @type {import("../tabletop/entries.js").Fields} */ (opening());
  }

  /** With `close`, it also turns every veil and closes the scene. @param {string[] | null} rolls null is all */
  reveal(rolls, close = false) {
    return this.#do({ type: "reveal", rolls, close });
  }

  /** For the coming round. @param {string} hero an id @param {string} text @param {{name: string, dice: string}} [spell] */
  async declare(hero, text, spell) {
    const declaration = { hero, ...(text && { text }), ...(spell && { spell }) };
    // The house would answer a malformed command with no step, and it would then be sent again for ever.
    if (!isDeclaration(declaration)) throw new Refused("bad_declaration");
    return this.#do({ type: "declare", round: this.scene.rounds.length + 1, declaration });
  }

  /** The record so far. While the house answers, its signature covers all of it. */
  async signedRecord() {
    const count = this.scene.log.length;
    const isSigned = () => this.scene.closed || this.checker.receipts.some((receipt) => receipt.count >= count);
    if (!isSigned()) this.send({ type: "attest", count });
    await this.until(() => isSigned() || !this.connected || this.failure).catch(() => {});
    return this.checker.record();
  }

  /** @protected @override @param {string} line */
  async see(line) {
    if (parsed(line)?.type === "locked") await this.keep({ type: "timed", at: Date.now() });
    await super.see(line);
  }

  /** @protected @override */
  awaitsAnswer() {
    return super.awaitsAnswer() || this.#peeks.size > 0;
  }

  /** @protected @override @type {Follower<SceneChecker>["react"]} */
  react = async (notice, reconnected) => {
    if (notice?.type === "shown" && this.#peeks.has(notice.what))
      this.shown.set(notice.what, await this.checker.openingIn(notice));
    if (notice?.code === "unavailable") return this.reconnect();
    // Kept, so that a reload does not send again what might by then be allowed.
    if (notice?.type === "error" && !["stale", "repeated"].includes(notice.code)) await this.keep(notice);
    if (!reconnected) return;
    for (const { command } of this.unanswered()) this.send(command);
    for (const what of this.#peeks) this.send({ type: "peek", what });
  };

  /** One at a time, since each answers the event of the one before. @param {Message} fields */
  #do(fields) {
    const done = this.#latestCommand.then(() => this.#submit(fields));
    this.#latestCommand = done.catch(() => {});
    return done;
  }

  /** Resolves once all that the house owes for the command has arrived too. @param {Message} fields */
  async #submit(fields) {
    if (this.number === null) throw new Refused("not_seated");
    if (new TextEncoder().encode(JSON.stringify(fields)).length > MAX_MESSAGE_BYTES - 32)
      throw new Refused("too_large");
    const atRest = () => this.closed || (this.isCurrent && !this.scene.owed.length && !this.unanswered().length);
    await this.until(atRest);
    /** @type {import("../witnessing.js").Intent[]} */
    const sent = [];
    await this.inTurn(async () => {
      if (this.closed) return;
      const command = { ...fields, step: this.checker.step };
      await this.keep({ type: "sent", command });
      sent.push(...this.unanswered());
      this.send(command);
    });
    await this.until(() => atRest() && (this.closed || !this.failure));
    const [intent] = sent;
    if (!intent?.result) throw intent?.refusal ?? new Refused("table_closed");
    return intent.result;
  }
}

/** @param {string} expression @param {string} context */
function rollOf(expression, context) {
  return { nonce: randomHex(), expression: expression.toWellFormed(), rounding: ROUNDING, context: labelOf(context) };
}

/** @param {string} text */
function labelOf(text) {
  return text.toWellFormed() || null;
}
