// One player's side of a table. Secrets, retries and checks happen by themselves; the caller only decides.

import { Finding, randomHex } from "./bytes.js";
import { canonicalJson } from "./dice.js";
import { invitationTo } from "./invitation.js";
import { Refused } from "./refused.js";
import { Spectator } from "./spectator.js";
import { WitnessError } from "./witness.js";

/** @typedef {import("./shapes.js").Message} Message */

const GIVES_A_SECRET = ["tip", "pledge", "contribute", "link"];

/** Each call is about the game that is current when it is made, and rejects with "game_over" if that ends first. */
export class Seat extends Spectator {
  /** @type {Set<string>} The opponent's rolls that the application has allowed. */
  #expected = new Set();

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

  /** Waits for this seat's turn, and rolls once. @param {string} [kind] */
  async roll(kind) {
    const number = this.#gameNumber();
    const { table } = this;
    if (table.hosted) throw new Refused("not_allowed");
    // A link must not overtake another command: the house could honestly log that one after seeing the link.
    const isDue = () => this.mayAct && this.unanswered().every(({ command }) => command.type === "roll");
    const isOvertaken = () =>
      table.settings.rules.turns === "either" && table.ask?.seat === 1 - this.number && !this.#isExpected();
    for (;;) {
      await this.until(() => this.#isOver(number) || isDue() || table.ask?.seat === this.number || isOvertaken());
      if (isOvertaken()) throw new Refused("out_of_turn");
      const index = table.games[number - 1]?.rolls.length;
      const made = await this.#submit(async () => {
        if (this.#isOver(number) || !isDue() || index !== table.game.rolls.length) return undefined;
        const command = { type: "roll", kind: kind ?? (table.turns.phase === "reroll" ? "reroll" : "turn") };
        try {
          table.checkAsk(this.number, command.kind); // A link must never leave for a roll that the rules would refuse.
        } catch (error) {
          return new Refused(error instanceof Finding ? error.code : "illegal_action");
        }
        if (!table.blind || table.waiting.length === 2) return command;
        if (this.checker.linkOut && this.checker.linkOut.kind !== command.kind) return new Refused("link_out");
        const answer = await table.game.scheme.answer(this.number, await this.#secret());
        return { ...answer, ...command };
      });
      const ours = table.ask?.seat === this.number || table.games[number - 1]?.rolls[index]?.seat === this.number;
      if (made || ours || this.#isOver(number)) return this.#rollNumber(number, index);
    }
  }

  /** Waits for the opponent's roll, or the host's. With blind dice and no referee, this is what releases this seat's link for it.
   * @param {number} index */
  async expect(index, kind = "turn") {
    const number = this.#gameNumber();
    this.#expected.add(`${number} ${index} ${kind}`);
    await this.inTurn(async () => void (this.isCurrent && (await this.#giveWhatIsOwed())));
    const { table } = this;
    const rolls = () => table.games[number - 1]?.rolls ?? [];
    const actual = () => rolls()[index] ?? (index === rolls().length ? table.ask : undefined);
    await this.until(() => actual() || this.#isOver(number));
    if (actual() && actual().kind !== kind) throw new Refused("not_allowed");
    return this.#rollNumber(number, index);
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
    if (reconnected) for (const { command } of this.unanswered()) this.send(command);
    await this.#giveWhatIsOwed();
  };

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
    await this.until(() => roll() || this.#isOver(number));
    if (!roll()) throw new Refused("game_over");
    return roll();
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

  /** False if the table moved on without the command. @param {() => Promise<Message | Refused | undefined>} decide */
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
    return Boolean(intent?.result);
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
    if (this.checker.intents.some(({ command }) => GIVES_A_SECRET.includes(command.type))) return;
    const isDue = !ask || table.turns.refereed || ask.seat === number;
    if (isDue || this.#isExpected()) await this.#commitTo(await game.scheme.answer(number, await this.#secret()));
  }

  #isExpected() {
    const { game, ask } = this.table;
    return this.#expected.has(`${game.number} ${game.rolls.length} ${ask?.kind}`);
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
