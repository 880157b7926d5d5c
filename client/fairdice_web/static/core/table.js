// Applies a table's events, or throws a Finding. It follows docs/protocol.md.

import { Match } from "./backgammon/match.js";
import { Finding, demand } from "./bytes.js";
import { hashSettings } from "./dice.js";
import { checkSigned } from "./log.js";
import { ALLOWANCE_BYTES, OVERHEAD_BYTES, bytesIn, moveText } from "./moves.js";
import { BlindScheme, SealedScheme } from "./schemes.js";
import { isWellSpelled } from "./shapes.js";
import { MAX_DICE, MOST_DICE, TWO_D6, areFacesOf, isTwoD6, sidesIn } from "./sides.js";
import { DiceTurns, NO_SCORE, RuledTurns } from "./turns.js";

/** @typedef {import("./shapes.js").Message} Message */
/**
 * @typedef {object} Game
 * @property {number} number
 * @property {string} id
 * @property {object} settings
 * @property {SealedScheme | BlindScheme} scheme
 * @property {Message[]} rolls A private one gains its `dice` when it is shown, or when the game ends.
 * @property {Message[]} moves
 * @property {Message[]} statements
 * @property {number} thrown How many dice its rolls hold.
 * @property {Message} [ended]
 * @property {string} [how]
 */

export const DECISIONS = ["acted", "passed", "moved", "showed", "stated"];
/** The endings after which another game may follow. */
const PLAYS_ON = ["played", "stopped", "limit", "stated", "disputed"];
const AT_REST = "seating preparing playing";
/** The phases in which each event may come. @type {Record<string, string>} */
const PHASES = {
  ...{ opened: "", seated: "seating", started: "starting", ended: "ending", closed: "closing", signed: "signing" },
  ...{ tipped: "preparing", sealed: "preparing", pledged: "preparing", contributed: "preparing", mixed: "preparing" },
  ...{ asked: "playing", linked: "playing", rolled: "playing", acted: "playing", stopped: "playing" },
  ...{ passed: "playing", moved: "playing", showed: "playing", stated: "playing", ruled: "playing ruling" },
  ...{ left: AT_REST, halted: AT_REST, paused: AT_REST },
};

export class Table {
  phase = "seating";
  step = 0;
  score = [0, 0];
  /** @type {number[]} The seats whose clocks run. While it is empty, the house owes the next event. */
  waiting = [];
  /** @type {Message[]} */
  players = [];
  /** @type {Game[]} */
  games = [];
  /** @type {{seat: number | null, kind: string, sides: readonly number[]} | undefined} A roll that is fixed in the log but not yet made. */
  ask;
  /** @type {Message | undefined} */
  closed;
  /** @type {import("./dice.js").Progress | undefined} */
  progress;
  #ending = { reason: "", seat: /** @type {number | null} */ (null), outcome: NO_SCORE };
  #afterSigning = "closed";
  #movedBytes = [0, 0];

  /** @param {Message} opened @param {string} line */
  constructor(opened, line) {
    demand(opened.type === "opened" && opened.n === 0, "out_of_order");
    const { rules, timing, scheme } = opened.settings;
    /** @type {string} */
    this.id = opened.tableId;
    /** @type {string} */
    this.houseKey = opened.houseKey;
    /** @type {Message} */
    this.settings = opened.settings;
    this.blind = scheme === "blind";
    this.hosted = rules.turns === "host";
    this.log = [line];
    this.turns =
      rules.referee === "backgammon"
        ? new Match(rules)
        : new (rules.referee === "dice" ? DiceTurns : RuledTurns)(rules);
    /** @type {number} */
    this.now = opened.at;
    this.joinDeadline = this.now + timing.joinMs;
    /** @type {number[]} */
    this.reserve = [timing.reserveMs, timing.reserveMs];
    /** Each seat's reserve, plus what remains of this turn's delay. */
    this.left = this.reserve.map((reserve) => reserve + timing.delayMs);
  }

  get game() {
    return this.games[this.games.length - 1];
  }

  /** Whether the game that is in progress, or has just ended, is the last. */
  get isOver() {
    const { matchLength, games } = this.settings.rules;
    return matchLength ? Math.max(...this.score) >= matchLength : this.games.length >= games;
  }

  get finished() {
    return this.phase === "closed";
  }

  /** The seat whose forfeit closed the table. @returns {number | undefined} */
  get charged() {
    const { closed } = this;
    return closed && ["left", "timeout"].includes(closed.reason) && closed.winner !== null ? closed.seat : undefined;
  }

  /** Whether the house owes the dice for a secret that it has, or the seed of some rolls. */
  get owesDice() {
    const { game } = this;
    return Boolean(game && (game.scheme.given.length || (game.rolls.length && !game.ended && !this.blind)));
  }

  get deadline() {
    if (this.waiting.length) return this.now + Math.max(...this.waiting.map((seat) => this.left[seat]));
    return this.phase === "seating" ? this.joinDeadline : undefined;
  }

  /** @param {Message} event @param {string} line */
  async apply(event, line) {
    demand(event.n === this.log.length && event.at >= this.now, "out_of_order");
    demand(isWellSpelled(event, line), "malformed_event");
    demand(PHASES[event.type].includes(this.phase), "out_of_turn");
    const { waiting, turns } = this;
    const { turnNumber } = turns;
    await this.#handle(event, line).catch((error) => {
      throw this.locate(error, event);
    });
    for (const seat of waiting) {
      this.left[seat] -= event.at - this.now;
      this.reserve[seat] = Math.max(0, Math.min(this.reserve[seat], this.left[seat]));
    }
    if (turns.turnNumber !== turnNumber) this.left = this.reserve.map((left) => left + this.settings.timing.delayMs);
    this.now = event.at;
    this.log.push(line);
  }

  /** Adds to a finding's facts where in the match it arose, as far as that is known: `game`, `rollNumber` (from 1), `dice`,
   * `player` (a seat), `playerName`, and `action`. @param {unknown} error @param {Message} event the false one */
  locate(error, event) {
    const { game } = this;
    if (!(error instanceof Finding) || !game) return error;
    const rolls = event.type === "rolled" ? [...game.rolls, event] : game.rolls;
    const index = Number(error.facts.roll ?? rolls.length - 1);
    const player = ("roll" in error.facts ? rolls[index] : event)?.seat;
    Object.assign(
      error.facts,
      { game: game.number },
      rolls[index] && { rollNumber: index + 1, dice: rolls[index].dice?.join("-") ?? "?" },
      this.players[player] && { player, playerName: this.players[player].name },
      event.action && { action: event.action.type },
    );
    return error;
  }

  /** @param {number | null} seat @param {string} kind @param {readonly number[]} [sides] */
  checkAsk(seat, kind, sides = TWO_D6, isPrivate = false) {
    const mayAsk = this.hosted ? seat === null : this.waiting.some((one) => one === seat);
    demand(this.phase === "playing" && !this.ask && mayAsk, "out_of_turn");
    demand(!(isPrivate && this.blind), "not_allowed");
    this.turns.checkRoll(kind, sides, isPrivate);
  }

  /** @param {Game} game */
  proof({ id, settings, scheme, rolls }) {
    const playerIds = this.players.map((player) => player.playerId);
    const anyDice = !rolls.every(isTwoD6);
    const made = rolls.map(({ index, sides = [6, 6], dice, kind }) => ({
      index,
      ...(anyDice && { sides }),
      dice,
      kind,
    }));
    return { gameId: id, playerIds, settings, commitment: scheme.seal, ...scheme.openings(anyDice), rolls: made };
  }

  /** Why a log with nothing false in it is only incomplete, if it is. */
  gap() {
    if (this.phase !== "closed") return new Finding("table_unfinished", {}, "incomplete");
    return this.game?.scheme.given.length ? this.unanswered(this.game.scheme.given[0]) : this.rulesGap();
  }

  /** Set if a plug-in's rulings were taken on the house's word. */
  rulesGap() {
    if (!(this.turns instanceof RuledTurns && this.turns.hasRulings)) return undefined;
    const { name, version } = this.settings.rules;
    return new Finding("rules_unchecked", { cause: "referee_left_to_command", name, version }, "incomplete");
  }

  /** The house could work out the dice, and the table closed instead. @param {number} giver whose secret it had */
  unanswered(giver) {
    const { charged } = this;
    const cause = charged === undefined ? "unanswered_no_score" : `unanswered_${this.closed?.reason}`;
    const [name0, name1] = this.players.map(({ name }) => name);
    const facts = { cause, giver, ...(charged !== undefined && { charged }), name0, name1 };
    return new Finding("secret_unanswered", facts, "incomplete");
  }

  /** @param {Message} event @param {string} line */
  async #handle(event, line) {
    const { game, turns } = this;
    const { type, seat } = event;
    if ("step" in event) demand(event.step === this.step, "stale");
    if (["left", "halted", "paused"].includes(type)) demand(this.deadline !== undefined, "out_of_turn");
    const firstOfTwo = this.waiting.length === 2 && ["tipped", "pledged", "contributed", "linked"].includes(type);
    if (!firstOfTwo && type !== "signed" && type !== "paused") this.step = event.n;
    switch (type) {
      case "seated":
        demand(seat === this.players.length, "out_of_order");
        demand(event.playerId !== this.players[0]?.playerId, "duplicate_player");
        if (this.players.push(event) === 2) this.phase = "starting";
        return;
      case "started":
        await this.#start(event);
        break;
      case "sealed":
        await game.scheme.apply(event);
        // A plug-in's first ruling fixes the stakes before any dice can be known.
        return this.#oweSignature(turns instanceof RuledTurns ? "ruling" : "preparing");
      case "asked":
        this.checkAsk(seat, event.kind, sidesIn(event));
        demand(!this.blind || !event.link === (this.waiting.length === 2), "not_allowed");
        await game.scheme.apply(event);
        if (this.waiting.length === 2) turns.turnNumber++;
        // Or a long run of asks would use up the delay of the seat that answers.
        else if (turns.rules.turns === "held")
          this.left[1 - seat] = this.reserve[1 - seat] + this.settings.timing.delayMs;
        this.ask = { seat, kind: event.kind, sides: sidesIn(event) };
        break;
      case "rolled":
        demand(event.index === game.rolls.length, "counter_gap", { roll: game.rolls.length });
        if (!this.ask && !this.blind) this.checkAsk(seat, event.kind, sidesIn(event), !event.dice);
        else demand(this.ask && isAsAsked(event, this.ask) && event.dice, "out_of_turn");
        await game.scheme.rolled(event);
        game.rolls.push(event);
        game.thrown += sidesIn(event).length;
        turns.rolled(event.dice);
        this.ask = undefined;
        break;
      case "acted":
      case "passed":
      case "moved":
      case "showed":
      case "stated":
        this.#decide(event);
        break;
      case "ruled":
        demand(turns instanceof RuledTurns, "out_of_turn");
        turns.ruled(event);
        if (this.phase === "ruling") this.phase = "preparing";
        break;
      case "stopped":
        demand(!this.hosted && this.waiting.length, "out_of_turn");
        turns.checkStop();
        demand(!this.ask && (!this.blind || this.waiting.includes(seat) || this.isOver), "out_of_turn");
        return this.#awaitEnding("stopped", seat, NO_SCORE);
      case "left":
        demand(seat < this.players.length, "out_of_turn");
        return this.#cutShort("left", seat);
      case "halted":
        if (event.cause === "operator") return this.#cutShort("aborted", null);
        if (event.cause === "host") {
          demand(this.hosted && this.phase === "playing", "not_allowed");
          return this.#awaitEnding("stopped", null, NO_SCORE);
        }
        demand(event.at >= Number(this.deadline), "early_timeout");
        return this.waiting.length === 1
          ? this.#cutShort("timeout", this.waiting[0])
          : this.#cutShort("abandoned", null);
      case "paused":
        demand(this.now <= event.since && event.since <= event.at, "out_of_order");
        this.joinDeadline += event.at - event.since;
        this.now += event.at - event.since;
        return;
      case "ended":
        return this.#end(event);
      case "closed":
        return this.#close(event);
      case "signed":
        await checkSigned(this, event, line);
        this.phase = this.#afterSigning;
        if (this.phase !== "preparing") return;
        break;
      default:
        demand(type === "mixed" || game.scheme.owing.includes(seat), "out_of_turn");
        await game.scheme.apply(event);
    }
    this.#findWhoIsAwaited();
  }

  /** Only an awaited seat decides, and at a hosted table only the host states a result. @param {Message} event */
  #decide(event) {
    const { type, seat, index, dice } = event;
    const { rolls, moves, statements } = this.game;
    if (type === "moved") {
      this.#movedBytes[seat] += bytesIn(String(moveText(event.move))) + OVERHEAD_BYTES;
      demand(this.#movedBytes[seat] <= ALLOWANCE_BYTES, "not_allowed");
    } else if (type === "showed") {
      demand(rolls[index]?.seat === seat && !rolls[index].dice, "out_of_turn");
      demand(areFacesOf(dice, sidesIn(rolls[index])), "malformed_event");
    }
    const mayDecide = this.hosted && type === "stated" ? seat === null : this.waiting.includes(seat);
    demand(mayDecide && !this.ask, "out_of_turn");
    this.turns.decided(event);
    if (type === "moved") moves.push(event);
    else if (type === "stated") statements.push(event);
    else if (type === "showed") rolls[index] = { ...rolls[index], dice }; // The reveal checks it, like any other.
  }

  /** @param {Message} event */
  async #start({ game: number, gameId: id }) {
    demand(number === this.games.length + 1 && this.games.every((game) => game.id !== id), "out_of_order");
    const place = { houseKey: this.houseKey, tableId: this.id, game: number, score: this.score };
    const settings = { rulesVersion: "fairdice/1", ...this.settings, ...place };
    const terms = id + (await hashSettings(settings)) + this.players.map((player) => player.playerId).join("");
    this.turns.startGame(this.game?.ended?.winner, this.score);
    const scheme = new (this.blind ? BlindScheme : SealedScheme)(id, terms, this.settings.maxRolls);
    this.games.push({ number, id, settings, scheme, rolls: [], moves: [], statements: [], thrown: 0 });
    this.phase = "preparing";
  }

  #findWhoIsAwaited() {
    const { game, turns } = this;
    if (!this.ask && game.scheme.ready) {
      this.phase = "playing";
      if (turns.outcome) return this.#awaitEnding(turns.outcome.reason ?? "played", null, turns.outcome);
      const rollIsDue = ["opening", "reroll", "roll"].includes(turns.phase);
      const isFull = game.rolls.length === this.settings.maxRolls || game.thrown > MAX_DICE - MOST_DICE;
      if (rollIsDue && isFull) return this.#awaitEnding("limit", null, NO_SCORE);
      if (turns.phase !== "opening") return void (this.waiting = turns.actors);
      this.ask = { seat: null, kind: "opening", sides: turns.sides };
      if (this.blind) game.scheme.owing = [0, 1];
    }
    this.waiting = game.scheme.owing;
  }

  /** @param {string} reason @param {number | null} seat */
  #cutShort(reason, seat) {
    this.#awaitEnding(reason, seat, seat === null || !this.game ? NO_SCORE : this.turns.forfeit(seat, this.score));
    if (!this.game) this.phase = "closing";
  }

  /** @param {string} reason @param {number | null} seat @param {import("./turns.js").Outcome} outcome */
  #awaitEnding(reason, seat, outcome) {
    this.#ending = { reason, seat, outcome };
    this.phase = "ending";
    this.waiting = [];
    this.ask = undefined;
  }

  /** @param {Message} event */
  async #end(event) {
    const { reason, seat, outcome } = this.#ending;
    const score = this.score.map(
      (points, one) => points + (outcome.score?.[one] ?? (one === outcome.winner ? event.points : 0)),
    );
    const cause = event.reason === reason && event.seat === seat && event.winner === outcome.winner;
    demand(cause && outcome.points === event.points && `${score}` === `${event.score}`, "wrong_ending");
    await this.game.scheme.reveal(event.seed, this.game.rolls, this.progress);
    this.game.ended = event;
    this.game.how = outcome.how;
    this.score = score;
    if (PLAYS_ON.includes(reason) && !outcome.last && !this.isOver) this.#oweSignature("starting");
    else this.phase = "closing";
  }

  /** @param {Message} event */
  #close(event) {
    const { reason, seat, outcome } = this.#ending;
    // Points decide a backgammon match. Elsewhere the lower score may be the better, so games won decide.
    const wins = [0, 1].map((one) => this.games.filter(({ ended }) => ended?.winner === one).length);
    const [first, second] = this.turns.refereed ? this.score : wins;
    // A losing seat can end a game with no score by itself, so a lead counts only if such games could not undo it.
    const unsettled = this.games.filter(({ ended }) => ["disputed", "limit"].includes(ended?.reason)).length;
    const leader = Math.abs(second - first) > (this.turns.refereed ? 0 : unsettled) ? Number(second > first) : null;
    const winner = PLAYS_ON.includes(reason) ? leader : outcome.winner;
    demand(event.reason === reason && event.seat === seat && event.winner === winner, "wrong_ending");
    this.closed = event;
    this.#oweSignature("closed");
  }

  /** @param {string} then */
  #oweSignature(then) {
    this.phase = "signing";
    this.#afterSigning = then;
    this.waiting = [];
  }
}

/** @param {Message} event an ask or a roll @param {NonNullable<Table["ask"]>} ask */
export function isAsAsked(event, { seat, kind, sides }) {
  return event.seat === seat && event.kind === kind && `${sidesIn(event)}` === `${sides}`;
}
