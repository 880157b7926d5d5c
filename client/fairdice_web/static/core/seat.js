// One player's side of a table. Secrets, retries and checks happen by themselves; the caller only decides.

import { Finding, randomHex } from "./bytes.js";
import { canonicalJson } from "./dice.js";
import { isCount } from "./fields.js";
import { invitationTo } from "./invitation.js";
import { MAX_MOVE_BYTES, bytesIn, moveText } from "./moves.js";
import { Refused } from "./refused.js";
import { isResult } from "./schema.js";
import { sidesIn, sidesOf } from "./sides.js";
import { Spectator } from "./spectator.js";
import { isAsAsked } from "./table.js";
import { WitnessError } from "./witness.js";

/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {string | number[]} Dice Such as "3d6+1d20", or [6, 6, 6, 20]. */

const GIVES_A_SECRET = ["tip", "pledge", "contribute", "link"];

/** Each call is about the game that is current when it is made, and rejects with "game_over" if that ends first. */
export class Seat extends Spectator {
  /** @type {Map<string, ((roll: Message) => boolean)[]>} What the application allows of each roll of the opponent's. */
  #expected = new Map();
  /** The number of a game that is over by the application's rules, so that no dice can matter in it. */
  #finishedGame = 0;
  #movesInFlight = 0;
  /** @type {Set<string>} The private rolls that have been asked about on this connection. */
  #lookedAt = new Set();

  get number() {
    return Number(this.checker.seat);
  }

  /** Whether this seat may roll, or must decide. */
  get mayAct() {
    const { table } = this.checker;
    if (!this.isCurrent || table?.phase !== "playing" || table.hosted) return false;
    return !table.ask && table.waiting.includes(this.number);
  }

  /** A link that seats one opponent. It works only if this seat created the table. */
  invitation() {
    const { address, opening } = this.checker.intended;
    return invitationTo(address, this.table, opening.token);
  }

  /** Waits until this seat may roll or must decide. False if the game ends first, or its result is stated. */
  async myTurn() {
    const number = this.#gameNumber();
    await this.until(() => this.#playIsOver(number) || this.mayAct);
    return !this.#playIsOver(number);
  }

  /** Waits for this seat's turn, and rolls once. A private roll comes with the faces that this seat was told.
   * @param {string} [kind] @param {{sides?: Dice, private?: boolean}} [options] By default, the table's dice. */
  async roll(kind, options = {}) {
    const [dice, isPrivate] = [diceIn(options.sides), Boolean(options.private)];
    const number = this.#gameNumber();
    const { table } = this;
    if (table.hosted) throw new Refused("not_allowed");
    // A link must not overtake another command: the house could honestly log that one after seeing the link.
    const isDue = () => this.mayAct && this.unanswered().every(({ command }) => command.type === "roll");
    const isOvertaken = () =>
      table.settings.rules.turns === "either" && table.ask?.seat === 1 - this.number && !this.#isExpected();
    for (;;) {
      await this.until(() => this.#playIsOver(number) || isDue() || table.ask?.seat === this.number || isOvertaken());
      if (isOvertaken()) throw new Refused("out_of_turn");
      const index = table.games[number - 1]?.rolls.length;
      const made = await this.#submit(async () => {
        if (this.#playIsOver(number) || !isDue() || index !== table.game.rolls.length) return undefined;
        const { referee, dice: allowed } = table.settings.rules;
        const sides = dice ?? [...table.turns.sides];
        const command = {
          ...{ type: "roll", kind: kind ?? (table.turns.phase === "reroll" ? "reroll" : "turn") },
          ...((allowed || referee === "plugin") && { sides }), // Wherever they could differ, the house gets no blank to fill in.
          ...(isPrivate && { private: true }),
        };
        try {
          table.checkAsk(this.number, command.kind, sides, isPrivate); // A link must never leave for a roll that the rules would refuse.
        } catch (error) {
          return new Refused(error instanceof Finding ? error.code : "illegal_action");
        }
        if (!table.blind || table.waiting.length === 2) return command;
        const { linkOut } = this.checker;
        if (linkOut && !isAsAsked({ ...command, seat: this.number }, linkOut)) return new Refused("link_out");
        const answer = await table.game.scheme.answer(this.number, await this.#secret());
        return { ...answer, ...command };
      });
      const ours = table.ask?.seat === this.number || table.games[number - 1]?.rolls[index]?.seat === this.number;
      if (made || ours || this.#playIsOver(number)) return this.#rollNumber(number, index);
    }
  }

  /** Waits for the opponent's roll, or the host's. With blind dice and no referee, this is what releases this seat's link for it.
   * With held turns it rejects with "out_of_turn" if the opponent passes first.
   * @param {number} index @param {string} [kind] @param {{sides?: Dice}} [options] By default the table's dice; "any" takes any. */
  async expect(index, kind = "turn", { sides: wanted } = {}) {
    const number = this.#gameNumber();
    const { table } = this;
    const { referee, turns, dice } = table.settings.rules;
    const usual = referee !== "dice" ? undefined : Array.isArray(dice) ? dice : [6, 6];
    const sides = wanted === "any" ? undefined : (diceIn(wanted) ?? usual);
    const allows = (/** @type {Message} */ roll) => roll.kind === kind && (!sides || `${sides}` === `${sidesIn(roll)}`);
    const key = `${number} ${index}`;
    this.#expected.set(key, [...(this.#expected.get(key) ?? []), allows]);
    await this.#releaseWhatIsOwed();
    const rolls = () => table.games[number - 1]?.rolls ?? [];
    const actual = () => rolls()[index] ?? (index === rolls().length ? table.ask : undefined);
    await this.until(() => actual() || this.#playIsOver(number) || (turns === "held" && this.mayAct));
    if (!actual() && !this.#playIsOver(number)) {
      this.#expected.delete(key);
      throw new Refused("out_of_turn");
    }
    if (actual() && !allows(actual())) throw new Refused("not_allowed");
    return this.#rollNumber(number, index);
  }

  /** Waits for this seat's turn, and logs a decision: any JSON of up to 4 KiB, with whole numbers only. @param {unknown} move */
  async move(move) {
    const text = moveText(move);
    if (text === undefined) throw new Refused("malformed", "A move must be JSON, with whole numbers only.");
    if (bytesIn(text) > MAX_MOVE_BYTES) throw new Refused("too_large", "A move has at most 4 KiB.");
    let nextRoll = "";
    try {
      return await this.#decide({ type: "move", move: JSON.parse(text) }, () => {
        nextRoll = `${this.table.games.length} ${this.table.game?.rolls.length}`;
        this.#movesInFlight++;
      });
    } catch (error) {
      this.#expected.delete(nextRoll); // That roll was allowed on the strength of this move.
      throw error;
    } finally {
      if (nextRoll) this.#movesInFlight--;
      await this.#releaseWhatIsOwed();
    }
  }

  /** Waits for this game's move of that number, whoever makes it. @param {number} index */
  async expectMove(index) {
    const number = this.#gameNumber();
    const move = () => this.table.games[number - 1]?.moves[index];
    await this.until(() => move() || this.#playIsOver(number));
    if (!move()) throw new Refused("game_over");
    return move();
  }

  /** With held turns: waits for this seat's turn, and hands it to the opponent. */
  async passTurn() {
    await this.#decide({ type: "pass" });
  }

  /** Waits for this seat's turn, and makes its private roll of that number public. @param {number} index */
  async show(index) {
    const number = this.#gameNumber();
    if (!isCount(index)) throw new Refused("malformed", "A roll's number is a whole number from 0.");
    if (!this.table.games[number - 1]?.rolls[index]?.dice) await this.#decide({ type: "show", index });
    return this.#rollNumber(number, index);
  }

  /** Says who won (null for a draw) and each seat's score, and waits for the game to end. Both seats must call it.
   * @param {number | null} winner @param {number[]} [score] */
  async stateResult(winner, score = [0, 0]) {
    const [number, result] = [this.#gameNumber(), { winner, score: [...score] }];
    if (!isResult(result)) throw new Refused("malformed", "A result is a seat or null, and two whole numbers.");
    const { referee, results } = this.table.settings.rules;
    if (this.table.hosted || (referee === "dice" && !results)) throw new Refused("not_allowed");
    this.#finishedGame = number; // Or the opponent could ask for a roll, and win when no link came.
    await this.#releaseWhatIsOwed();
    const mayState = () => !this.#isOver(number) && this.#mayDecide();
    const command = () => (this.checker.linkOut ? new Refused("link_out") : { type: "state", result });
    while (!this.#isOver(number)) {
      await this.until(() => this.#isOver(number) || mayState());
      await this.#submit(async () => (mayState() ? command() : undefined));
    }
    const ended = this.table.games[number - 1]?.ended;
    if (!ended) throw new Refused("game_over");
    return ended;
  }

  /** Sends a play, a cube action or a resignation, for the step at which it was decided. @param {Message} action */
  async act(action) {
    const { step } = this.table;
    const command = () => (this.checker.linkOut ? new Refused("link_out") : { type: "act", action });
    if (!(await this.#submit(async () => (this.table.step === step ? command() : undefined))))
      throw new Refused("game_over");
  }

  /** Ends this game of a dice-only table. */
  async stop() {
    if (this.table.hosted) throw new Refused("not_allowed");
    const number = this.#gameNumber();
    return this.#insist(
      "stop",
      () => this.table.phase === "playing" && !this.table.ask,
      () => this.#isOver(number),
    );
  }

  /** Forfeits the match and closes the table. */
  leave() {
    return this.#insist(
      "leave",
      () => this.table.deadline !== undefined,
      () => this.closed,
    );
  }

  /** How this seat may go on after these moves of its play. The device works it out, and asks the house nothing.
   * @param {number[][]} [moves] */
  async guide(moves = []) {
    const { step, turns, waiting } = this.table;
    if (turns.phase !== "play" || !waiting.includes(this.number)) return undefined;
    const runs = turns.toPlay?.waysOn(moves);
    if (!runs) throw new Refused("illegal_action");
    return { type: "guidance", step, moves, runs };
  }

  /** @protected @override @type {Spectator["react"]} */
  react = async (notice, reconnected) => {
    if (notice?.type === "error") this.#commandRefused(notice);
    if (notice?.type === "told") await this.keep(notice);
    if (reconnected) this.#lookedAt.clear();
    if (reconnected) for (const { command } of this.unanswered()) this.send(command);
    await this.#giveWhatIsOwed();
    this.#look();
  };

  /** @protected @override */
  awaitsAnswer() {
    return super.awaitsAnswer() || this.checker.untold.size > 0;
  }

  #look() {
    const game = this.table.games.length;
    for (const index of this.checker.untold) {
      if (!this.#lookedAt.has(`${game} ${index}`)) this.send({ type: "look", game, index });
      this.#lookedAt.add(`${game} ${index}`);
    }
  }

  /** @param {number} number */
  #playIsOver(number) {
    return this.#isOver(number) || Boolean(this.table.games[number - 1]?.statements.length);
  }

  /** Unlike `mayAct`, it holds at a hosted table too. */
  #mayDecide() {
    const { table } = this;
    const isAwaited = table.phase === "playing" && !table.ask && table.waiting.includes(this.number);
    return this.isCurrent && isAwaited && !this.unanswered().length;
  }

  /** Waits for this seat's turn. The command is not sent again for a later step, since the application decided on what it
   * had seen. @param {Message} command @param {() => void} [onSending] */
  async #decide(command, onSending) {
    const number = this.#gameNumber();
    await this.until(() => this.#playIsOver(number) || this.#mayDecide());
    const { step } = this.table;
    onSending?.();
    const event = await this.#submit(async () => {
      if (this.#playIsOver(number) || this.table.step !== step) return undefined;
      return this.checker.linkOut ? new Refused("link_out") : command;
    });
    if (!event) throw new Refused(this.#playIsOver(number) || this.table.phase !== "playing" ? "game_over" : "stale");
    return event;
  }

  #releaseWhatIsOwed() {
    return this.inTurn(async () => void (this.isCurrent && (await this.#giveWhatIsOwed())));
  }

  #gameNumber() {
    return Math.max(1, this.table.games.length);
  }

  /** @param {number} number */
  #isOver(number) {
    return this.closed || Boolean(this.table.games[number - 1]?.ended);
  }

  /** @param {number} number @param {number} index */
  async #rollNumber(number, index) {
    const roll = () => this.table.games[number - 1]?.rolls[index];
    await this.until(() => roll() || this.#playIsOver(number));
    if (!roll()) throw new Refused("game_over");
    if (roll().dice || roll().seat !== this.number) return roll();
    const faces = () => roll().dice ?? this.checker.told.get(index);
    await this.until(faces);
    return { ...roll(), dice: faces() };
  }

  /** Sends it again for each new step, since the opponent may keep getting in first.
   * @param {string} type @param {() => boolean} possible @param {() => boolean} done */
  async #insist(type, possible, done) {
    const command = () => (type === "stop" && this.checker.linkOut ? new Refused("link_out") : { type });
    while (!done()) {
      await this.until(() => done() || (this.isCurrent && possible()));
      if (await this.#submit(async () => (!done() && possible() ? command() : undefined))) await this.until(done);
    }
  }

  /** The event that the command gave, unless the table moved on without it. @param {() => Promise<Message | Refused | undefined>} decide */
  async #submit(decide) {
    /** @type {{intent?: import("./witnessing.js").Intent, refusal?: Refused}} */
    const outcome = {};
    await this.inTurn(async () => {
      const command = await decide();
      if (command instanceof Refused) outcome.refusal = command;
      else if (command) outcome.intent = await this.#commitTo(command);
    });
    const { intent } = outcome;
    await this.until(
      () => !this.failure && (!intent || intent.result || intent.refusal || intent.command.step !== this.table.step),
    );
    const refusal = outcome.refusal ?? intent?.refusal;
    if (refusal && !intent?.result) throw refusal;
    return intent?.result;
  }

  /** @param {Message} fields */
  async #commitTo(fields) {
    const command = { ...fields, game: this.table.games.length, step: this.table.step };
    const earlier = this.unanswered().find((intent) => canonicalJson(intent.command) === canonicalJson(command));
    if (earlier) return earlier;
    await this.keep({ type: "sent", command });
    this.send(command);
    return this.checker.intents.at(-1);
  }

  async #giveWhatIsOwed() {
    const { table, number } = this;
    const { ask, game } = table;
    if (!table.waiting.includes(number) || !game.scheme.owing.includes(number)) return;
    if (this.#movesInFlight || this.checker.intents.some(({ command }) => GIVES_A_SECRET.includes(command.type)))
      return;
    const isDue = !ask || table.turns.refereed || ask.seat === number;
    if (isDue || this.#isExpected()) await this.#commitTo(await game.scheme.answer(number, await this.#secret()));
  }

  #isExpected() {
    const { game, ask } = this.table;
    const expected = this.#expected.get(`${game.number} ${game.rolls.length}`);
    return game.number === this.#finishedGame || Boolean(ask && expected?.some((allows) => allows(ask)));
  }

  /** Drawn afresh for each game, and only once the house has started it. */
  async #secret() {
    const game = this.table.game.number;
    if (!this.checker.secrets.has(game)) {
      // After a take-over, the secret that the seat bound itself to is on the other device.
      if (this.table.game.scheme.hasBound(this.number)) throw new WitnessError("no_secret");
      await this.keep({ type: "drew", game, secret: randomHex() });
    }
    return String(this.checker.secrets.get(game));
  }

  /** @param {Message} error */
  #commandRefused({ code, message, step }) {
    if (code === "unavailable") return this.reconnect();
    // The house answers in order, so a refusal belongs to the oldest command that has no answer.
    const [oldest] = this.unanswered();
    const settledByTheLog = ["stale", "repeated", "table_closed"].includes(code);
    if (!settledByTheLog && oldest?.command.step === step) oldest.refusal = new Refused(code, message);
  }
}

/** @param {Dice} [dice] */
function diceIn(dice) {
  const sides = sidesOf(dice);
  if (dice !== undefined && !sides) throw new Refused("bad_expression", "A roll has 1 to 100 dice of 2 to 256 sides.");
  return sides;
}
