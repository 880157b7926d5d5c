// Applies a scene's events, or throws a Finding. It follows docs/scene-protocol.md, less the dice notation, the
// beacons' signatures and all that follows from the sheets.
// While `owed` is not empty, the house owes its first item.

import { Finding, demand } from "../bytes.js";
import { checkSigned } from "../log.js";
import { CHAINS } from "../tabletop/drand.js";
import { folded } from "./marks.js";
import { Rolls } from "./rolls.js";
import { Round } from "./round.js";

/** @typedef {import("../shapes.js").Message} Message */

export const MASTER = 0;
const ONLY_WHEN_OWED = ["founded", "revealed", "landed", "unveiled", "dropped", "adjourned", "signed"];
const OPEN_TO_PLAYERS = ["thrown", "declared", "renamed"];

export class Scene {
  /** @type {Message[]} By seat, each under its present name. One who was removed stays, with `removed`. */
  members = [];
  /** Whether the invitation seats anyone. */
  admits = true;
  /** @type {number[]} The number of each member's latest event. */
  steps = [];
  /** @type {{heroes: Message[], foes: Message[]}} */
  sheets = { heroes: [], foes: [] };
  /** @type {Map<string, Message>} For the next round, by hero, in the order of their lanes. */
  declarations = new Map();
  /** @type {Round[]} The first is round 1. */
  rounds = [];
  /** @type {Map<string, string>} The facts that hold from round to round. No check rests on them. */
  settled = new Map();
  /** @type {Message[]} Each has the `type` of an event, and says what that must be about. */
  owed = [{ type: "entered" }];
  #idleSince;

  /** @param {Message} founded @param {string} line */
  constructor(founded, line) {
    demand(founded.type === "founded" && founded.n === 0, "out_of_order");
    /** @type {string} */
    this.id = founded.tableId;
    /** @type {string} */
    this.houseKey = founded.houseKey;
    /** @type {Message} */
    this.settings = founded.settings;
    /** Whether it names another key than drand's for its beacons. */
    this.foreignKey = this.settings.beacon !== "none" && founded.beaconKey !== CHAINS[this.settings.chain].key;
    this.log = [line];
    this.rolls = new Rolls(this.settings.name);
    this.journal = this.rolls.journal;
    /** @type {number} */
    this.now = this.#idleSince = founded.at;
  }

  /** @returns {string} */
  get title() {
    return this.settings.title ?? this.settings.name;
  }

  /** Closed and signed. Withheld rolls can still be revealed. */
  get closed() {
    return this.journal.closed && !this.owed.length;
  }

  get finished() {
    return this.closed && !this.journal.withheld.length;
  }

  /** @returns {number | undefined} */
  get deadline() {
    if (this.owed.length) return undefined;
    return this.closed ? Infinity : this.#idleSince + this.settings.idleMs;
  }

  /** Locked, but not yet landed. */
  get roundInFlight() {
    const round = this.rounds.at(-1);
    return round?.inFlight ? round : undefined;
  }

  /** @param {Message} event @param {string} line */
  async apply(event, line) {
    const { type, seat, step, n, at } = event;
    const [owed] = this.owed;
    demand(n === this.log.length && at >= this.now, "out_of_order");
    demand(owed ? type === owed.type : !ONLY_WHEN_OWED.includes(type), "out_of_turn");
    demand(!this.closed || type === "revealing", "table_closed", { cause: "after_the_end" });
    if ("step" in event) {
      demand(step === this.steps[seat], "stale");
      demand(seat === MASTER || (OPEN_TO_PLAYERS.includes(type) && this.#isSeated(seat)), "not_allowed");
    }
    await this.#handle(event, line, owed);
    if (owed) this.owed.shift();
    if ("seat" in event) this.steps[seat] = n;
    this.#idleSince = type === "paused" ? this.#idleSince + at - event.since : at;
    this.now = at;
    this.log.push(line);
  }

  /** Why a log with nothing false in it is incomplete, even for the command.
   * @param {Set<number>} [late] the rounds whose lock reached a connected device only after their beacon */
  gap(late) {
    if (this.owed.length) return new Finding("table_unfinished", { cause: "scene_unfinished" }, "incomplete");
    const [cause] = this.rounds.flatMap((round) => this.doubtsAbout(round, late));
    return cause ? new Finding("round_unchecked", { cause }, "incomplete") : undefined;
  }

  /** The keys of sentences. @param {Round} round @param {Set<number>} [late] */
  doubtsAbout(round, late) {
    if (round.dropped) return ["round_dropped"];
    if (!round.seal) return [];
    if (!round.beacon) return ["round_no_beacon"];
    return [...(this.foreignKey ? ["foreign_key"] : []), ...(late?.has(round.number) ? ["lock_late"] : [])];
  }

  /** @param {Message} event @param {string} line @param {Message} owed */
  async #handle(event, line, owed) {
    switch (event.type) {
      case "entered":
        demand(this.admits, "not_allowed");
        demand(event.seat === this.members.length, "out_of_order");
        demand(!this.members.some(({ playerId }) => playerId === event.playerId), "duplicate_player");
        this.members.push({ ...event });
        return this.rolls.promises.push(event.promise);
      case "renamed":
        demand([MASTER, event.member].includes(event.seat) && this.#isSeated(event.member), "not_allowed");
        return (this.members[event.member].name = event.name);
      case "removed":
        return this.#removed(event);
      case "admitting":
        return (this.admits = event.open);
      case "thrown":
        return this.rolls.throw(event, line);
      case "hid":
        return this.rolls.hide(event);
      case "revealing":
        return this.#revealing(event);
      case "revealed":
        return this.rolls.reveal(event, owed.roll);
      case "halted":
        return this.#halted(event);
      case "adjourned":
        return this.rolls.adjourn(event);
      case "paused":
        return demand(this.now <= event.since && event.since <= event.at, "out_of_order");
      case "signed":
        return checkSigned(this, event, line);
      case "mustered":
      case "declared":
      case "locked":
        demand(
          !this.roundInFlight && (event.round ?? this.rounds.length + 1) === this.rounds.length + 1,
          "out_of_turn",
        );
        return this.#prepareRound(event);
      default:
        return this.#resolveRound(event, owed);
    }
  }

  /** @param {Message} event */
  #removed({ member, heir }) {
    const isPlayer = (/** @type {number} */ seat) => seat !== MASTER && this.#isSeated(seat);
    demand(isPlayer(member) && (heir === null || (isPlayer(heir) && heir !== member)), "not_allowed");
    this.members[member].removed = true;
    if (heir !== null) this.members[heir].name = this.members[member].name;
    const heroes = this.sheets.heroes.map((hero) => (hero.seat === member ? { ...hero, seat: heir } : hero));
    this.sheets = { ...this.sheets, heroes };
  }

  /** @param {number} seat */
  #isSeated(seat) {
    return seat < this.members.length && !this.members[seat].removed;
  }

  /** @param {Message} event */
  #revealing({ rolls, close }) {
    const withheld = new Set(this.journal.withheld);
    const chosen = [...new Set(rolls ?? withheld)];
    demand(
      chosen.every((roll) => withheld.has(roll)),
      "not_allowed",
    );
    demand(close ? !this.closed && !this.roundInFlight : chosen.length, "not_allowed");
    this.owed.push(...chosen.map((roll) => ({ type: "revealed", roll })));
    if (close) this.#oweClosing();
    else if (this.journal.closed) this.owed.push({ type: "signed" });
  }

  /** @param {Message} event */
  #prepareRound(event) {
    const { declarations } = this;
    if (event.type === "mustered") {
      this.sheets = { heroes: event.sheets.heroes ?? [], foes: event.sheets.foes ?? [] };
      for (const hero of declarations.keys()) if (!this.#hero(hero)) declarations.delete(hero);
      for (const subject of event.release.map(folded)) {
        const found = [...this.sheets.heroes, ...this.sheets.foes].find(({ name }) => folded(name) === subject);
        this.settled.delete(found?.id ?? found?.ref ?? subject);
      }
    } else if (event.type === "declared") {
      const hero = this.#hero(event.declaration.hero);
      demand(hero && event.seat === (hero.seat ?? MASTER), "not_allowed");
      declarations.set(hero.id, event.declaration);
    } else {
      this.rounds.push(new Round(this, event, [...declarations.values()]));
      declarations.clear();
      this.owed.push({ type: "signed" }, ...(event.beaconRound === null ? [{ type: "drawn" }] : []));
    }
  }

  /** @param {Message} event @param {Message} owed */
  async #resolveRound(event, owed) {
    const { type } = event;
    const round = this.rounds[event.round - 1];
    const among = (/** @type {string[]} */ some, /** @type {string[]} */ all) => some.every((one) => all.includes(one));
    if (type === "unveiling") {
      demand(round && event.heroes.length && among(event.heroes, round.veiled), "not_allowed");
      return this.owed.push({ type: "unveiled", round, heroes: event.heroes });
    }
    if (type === "unveiled") {
      demand(round === owed.round, "out_of_order");
      const stillVeiled = round.veiled.filter((hero) => !owed.heroes.includes(hero));
      return this.#open(round, event, stillVeiled);
    }
    demand(round?.inFlight && Boolean(round.seal) === (type === "landing" || type === "landed"), "out_of_turn");
    if (type === "dropped") return round.drop(event);
    if (type === "landed") return this.#open(round, event, owed.veiled);
    if (type === "dropping") {
      demand(event.at >= round.overdue, "not_allowed");
      this.declarations = new Map(round.declarations.map((one) => [one.hero, one]));
      return this.owed.push({ type: "dropped" }, { type: "signed" });
    }
    if (type === "drawn") {
      await round.draw(event);
      return this.owed.push({ type: "signed" });
    }
    demand(among(event.veiled, round.actors), "not_allowed");
    round.story = event.told.story ?? "";
    this.owed.push({ type: "landed", veiled: [...new Set(event.veiled)] });
  }

  /** @param {Round} round @param {Message} event @param {string[]} veiled */
  async #open(round, event, veiled) {
    await round.open(event, veiled);
    for (const [subject, state] of Object.entries(event.turn.settled)) this.settled.set(subject, state);
  }

  /** @param {Message} event */
  #halted({ cause, at }) {
    demand(cause === "operator" || (cause === "deadline" && at >= Number(this.deadline)), "early_timeout");
    if (this.roundInFlight) this.owed.push({ type: this.roundInFlight.seal ? "landed" : "dropped", veiled: [] });
    this.#oweClosing();
  }

  #oweClosing() {
    for (const round of this.rounds)
      if (round.veiled.length) this.owed.push({ type: "unveiled", round, heroes: round.veiled });
    this.owed.push({ type: "adjourned" }, { type: "signed" });
  }

  /** @param {string} id */
  #hero(id) {
    return this.sheets.heroes.find((hero) => hero.id === id);
  }
}
