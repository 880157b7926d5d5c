// One member's side of a scene. Nonces, retries and checks happen by themselves; the caller only decides.

import { demand, randomHex } from "../bytes.js";
import { canonicalJson, hashSettings } from "../dice.js";
import { Follower } from "../follower.js";
import { invitationFor } from "../invitation.js";
import { digestOf } from "../log.js";
import { Refused } from "../refused.js";
import { SCENE_EVENTS, isClaims, isDeclaration, isName } from "../schema.js";
import { parsed } from "../shapes.js";
import { beaconDue } from "../tabletop/drand.js";
import { SceneChecker } from "./checker.js";
import { NO_KEY, asLogged, isRoll, markFor } from "./marks.js";
import { plainSheets } from "./sheets.js";
import { MASTER } from "./state.js";

/** @typedef {import("../shapes.js").Message} Message */

const ROUNDING = "NegativeInfinity";
const MAX_MESSAGE_BYTES = 64 * 1024;
const PLACE = "browser"; // A witness leaves a browser only as a file, and the command knows that for a copy.
const ASLEEP_MS = 10_000; // A page that is awake hears from the house more often than this.

/** @type {import("../follower.js").LogKind<SceneChecker>} */
const SCENE = { Checker: SceneChecker, events: SCENE_EVENTS, owns: (intended) => Boolean(intended.scene) };

/** Seat 0 is the game master. A player may throw, declare and rename, and a spectator only looks.
 * @extends {Follower<SceneChecker>} */
export class Member extends Follower {
  /** @type {Map<string, import("../tabletop/entries.js").Fields>} The withheld rolls that the game master has seen. */
  shown = new Map();
  /** @type {Set<string>} */
  #peeks = new Set();
  /** @type {Map<number, {question: Message, answer?: Message}>} */
  #rehearsals = new Map();
  #rehearsalCount = 0;
  #lastAwake = Date.now();
  /** @type {Promise<unknown>} */
  #latestCommand = Promise.resolve();
  #given;

  /** @param {Message} intended @param {import("../follower.js").Options} options
   * @param {Message} [given] what a seat link holds */
  constructor(intended, options, given) {
    super(intended, options, SCENE);
    this.#given = given;
  }

  get scene() {
    return this.table;
  }

  get number() {
    return this.checker.seat;
  }

  /** A seat that came by a site's ticket has neither an invitation nor a seat link. */
  get hasLinks() {
    return this.checker.holders.length > 0 && this.checker.intended.opening.type !== "enter";
  }

  /** A link that seats any number of players. It works only if this member founded the scene. */
  async invitation() {
    const { address, opening } = this.checker.intended;
    const { id, settings, houseKey } = this.scene;
    const terms = { scene: id, settings: await hashSettings(settings), key: houseKey };
    return `${address}/scene#${new URLSearchParams({ ...terms, secret: await invitationFor(opening.token) })}`;
  }

  /** For this member's other devices, and nobody else: whoever opens it has the seat. */
  async seatLink() {
    const { intended, holders } = this.checker;
    const { id, settings, houseKey, log } = this.scene;
    const since = log.length;
    const terms = { move: id, member: `${this.number}`, settings: await hashSettings(settings), key: houseKey };
    const secrets = { token: intended.opening.token, marks: holders.at(-1)?.key };
    const history = { since: `${since}`, digest: await digestOf(log, since) };
    return `${intended.address}/scene#${new URLSearchParams({ ...terms, ...secrets, ...history })}`;
  }

  /** The game master may name any member. @param {string} name */
  async rename(name, member = this.number) {
    if (!isName(name)) throw new Refused("bad_name");
    return this.#do({ type: "rename", member, name });
  }

  /** @param {number} member @param {number | null} heir the same player's new seat, which gets its name and heroes */
  remove(member, heir = null) {
    return this.#do({ type: "remove", member, heir });
  }

  /** @param {boolean} open whether the invitation seats any more players */
  admit(open) {
    return this.#do({ type: "admit", open });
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
    if (!opening()) {
      if (this.number !== MASTER || !this.scene.journal.rolls.has(roll)) throw new Refused("not_allowed");
      this.askToShow(roll);
    }
    await this.until(opening);
    return /** @type {import("../tabletop/entries.js").Fields} */ (opening());
  }

  /** The opening will be in `shown`. @param {string} roll one that is withheld */
  askToShow(roll) {
    if (this.shown.has(roll) || this.#peeks.has(roll)) return;
    this.#peeks.add(roll);
    this.expectAnswer();
    this.send({ type: "peek", what: roll });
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

  /** Sets the heroes and foes. @param {Message} sheets @param {string[]} release subjects whose facts are let go */
  async muster(sheets, release = []) {
    return this.#do({ type: "muster", sheets: plainSheets(sheets), release });
  }

  /** Ends the declaring. The dice come with the beacon. */
  lock() {
    return this.#do({ type: "lock", round: this.scene.rounds.length + 1 });
  }

  /** Gives up on the locked round, once its beacon is overdue. */
  drop() {
    return this.#do({ type: "drop", round: this.scene.rounds.length });
  }

  /** The house's word on the drawn round's `dice`, and on the `turn` that these claims would come to.
   * @param {Message} claims with no field at its default @returns {Promise<Message>} */
  async rehearse(claims = {}) {
    const [round, id] = [this.scene.roundInFlight, this.#rehearsalCount++];
    if (this.number !== MASTER || !round?.seal) throw new Refused("stale");
    if (!isClaims(claims)) throw new Refused("bad_claims");
    /** @type {{question: Message, answer?: Message}} */
    const rehearsal = { question: checkSize({ type: "peek", what: round.number, draft: { id, claims } }) };
    this.#rehearsals.set(id, rehearsal);
    this.expectAnswer();
    this.send(rehearsal.question);
    await this.until(() => rehearsal.answer || !round.inFlight).finally(() => this.#rehearsals.delete(id));
    if (!rehearsal.answer) throw new Refused("stale");
    return rehearsal.answer;
  }

  /** Publishes the round. The house is held to what it had shown in `rehearsal`, as far as no veil hides it.
   * @param {Message} claims @param {string[]} veiled @param {Message} rehearsal of these claims */
  async land(claims, veiled, { dice, turn }) {
    const round = this.scene.roundInFlight;
    if (!round || !isClaims(claims)) throw new Refused(round ? "bad_claims" : "stale");
    await this.#do({ type: "land", round: round.number, claims, veiled });
    await this.inTurn(async () => {
      const shown = new Map(dice.heroes.map((/** @type {Message} */ { id, d20s }) => [id, `${d20s}`]));
      const sameD20s = JSON.parse(round.openings).opened.every(
        (/** @type {Message} */ { id, d20 }) => shown.get(id) === `${d20}`,
      );
      const sameTurn = veiled.length > 0 || canonicalJson(round.turns[0]) === canonicalJson(turn);
      demand(sameD20s && sameTurn, "dice_mismatch", { cause: "rehearsal_false" });
    });
  }

  /** @param {number} round @param {string[]} heroes */
  unveil(round, heroes) {
    return this.#do({ type: "unveil", round, heroes });
  }

  /** The record so far. While the house answers, its signature covers all of it. */
  async signedRecord() {
    const count = this.scene.log.length;
    const isSigned = () => this.scene.closed || this.checker.receipts.some((receipt) => receipt.count >= count);
    if (!isSigned()) this.send({ type: "attest", count });
    await this.until(() => isSigned() || !this.connected || this.failure).catch(() => {});
    return this.checker.record();
  }

  /** @protected @override */
  async restored() {
    const { intended, holders, welcome } = this.checker;
    const isSeatless = intended.opening.type === "watch" || intended.seat === null;
    if (isSeatless || this.closed || holders.at(-1)?.place === PLACE) return;
    await this.keep({
      type: "held",
      key: holders.at(-1)?.key ?? (welcome ? NO_KEY : randomHex()),
      place: PLACE,
      ...(!holders.length && this.#given),
    });
  }

  /** @protected @override @param {string} line */
  async see(line) {
    const [event, at] = [parsed(line), Date.now()];
    if (event?.type === "locked" && this.checker.table) {
      // A phone puts a page that is out of sight to sleep, so a lock that is late there says nothing about the house.
      const mayHaveSlept = globalThis.document?.hidden || at - this.#lastAwake > ASLEEP_MS;
      if (!mayHaveSlept || at < beaconDue(this.scene.settings.chain, event.beaconRound))
        await this.keep({ type: "timed", at });
    }
    await super.see(line);
  }

  /** @protected @override */
  awaitsAnswer() {
    return super.awaitsAnswer() || this.#peeks.size + this.#rehearsals.size > 0;
  }

  /** @protected @override @type {Follower<SceneChecker>["react"]} */
  react = async (notice, reconnected) => {
    if (notice?.type === "shown" && this.#peeks.has(notice.what))
      this.shown.set(notice.what, await this.checker.openingIn(notice));
    for (const roll of this.#peeks)
      if (this.shown.has(roll) || this.scene.journal.rolls.get(roll)?.opening) this.#peeks.delete(roll);
    this.#lastAwake = Date.now();
    const rehearsal = this.#rehearsals.get(notice?.rehearsal?.id);
    if (rehearsal) rehearsal.answer = notice?.rehearsal;
    if (notice?.code === "unavailable") return this.reconnect();
    // Kept, so that a reload does not send again what might by then be allowed.
    if (notice?.type === "error" && !["stale", "repeated"].includes(notice.code)) await this.keep(notice);
    if (!reconnected) return;
    for (const { command } of this.unanswered()) this.send(command);
    for (const what of this.#peeks) this.send({ type: "peek", what });
    for (const { question } of this.#rehearsals.values()) this.send(question);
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
    checkSize(fields);
    const atRest = () => this.closed || (this.isCurrent && !this.scene.owed.length && !this.unanswered().length);
    await this.until(atRest);
    /** @type {import("../witnessing.js").Intent[]} */
    const sent = [];
    await this.inTurn(async () => {
      if (this.closed) return;
      const command = await this.#marked({ ...fields, step: this.checker.step });
      await this.keep({ type: "sent", command });
      sent.push(...this.unanswered());
      this.send(command);
    });
    await this.until(() => atRest() && (this.closed || !this.failure));
    const [intent] = sent;
    if (!intent?.result) throw intent?.refusal ?? new Refused(this.scene.closed ? "table_closed" : "stale");
    return intent.result;
  }

  /** A roll's mark is its nonce. @param {Message} command */
  async #marked(command) {
    const { checker, scene } = this;
    if (!isRoll(command) && !checker.marksEveryDecision) return command;
    const decision = asLogged(command, Number(this.number), scene.sheets);
    const mark = await markFor(decision, checker.holders.at(-1)?.key, scene.id);
    return { ...command, [isRoll(command) ? "nonce" : "mark"]: mark };
  }
}

/** Leaves room for a step and a mark. @param {Message} message */
function checkSize(message) {
  if (new TextEncoder().encode(JSON.stringify(message)).length > MAX_MESSAGE_BYTES - 128)
    throw new Refused("too_large");
  return message;
}

/** @param {string} expression @param {string} context */
function rollOf(expression, context) {
  return { expression: expression.toWellFormed(), rounding: ROUNDING, context: labelOf(context) };
}

/** @param {string} text */
function labelOf(text) {
  return text.toWellFormed() || null;
}
