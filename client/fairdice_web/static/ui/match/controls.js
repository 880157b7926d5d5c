// What a seat can do now: the prompt, the buttons, and what the page does unasked.

import { Match } from "../../core/backgammon/match.js";
import { Refused } from "../../core/refused.js";
import { button, html, update } from "../dom.js";
import { say } from "../language.js";
import { playerName } from "../story.js";
import { Draft } from "./draft.js";
import { setting } from "./settings.js";

/** @typedef {{key: string, run: () => unknown, primary?: boolean, disabled?: boolean}} Choice */

export class Controls {
  #busy = false;
  /** The house's latest refusal. */
  #refusal = { step: -1, reason: "" };
  #lastAutomaticStep = -1;
  #prompt = html("p", { class: "prompt", role: "status" });
  #buttons = html("div", { class: "choices-now" });
  element = html("div", { class: "controls" }, this.#prompt, this.#buttons);
  #seat;
  #story;
  #redraw;

  /** @param {import("../../core/seat.js").Seat} seat @param {import("../story.js").Story} story @param {() => void} redraw */
  constructor(seat, story, redraw) {
    this.#seat = seat;
    this.#story = story;
    this.#redraw = redraw;
    this.draft = new Draft(seat.table, seat.number);
  }

  /** Whether the player has seen all that has happened, and has a decision to make. */
  get mayAct() {
    return this.#isFree && !this.#story.isBehind;
  }

  get legalRuns() {
    return this.mayAct ? this.draft.waysOn : [];
  }

  /** The levels of resignation that the rules have now, and whether each can be offered. */
  get resignations() {
    const { turns } = this.#seat.table;
    if (!(turns instanceof Match)) return [];
    return [1, 2, 3]
      .slice(0, turns.highestLevel)
      .map((level) => ({ level, possible: this.mayAct && turns.mayResign.includes(level) }));
  }

  undo() {
    if (this.mayAct) this.draft.undo();
    this.#redraw();
  }

  /** @param {number} level */
  resign(level) {
    this.#do(() => this.#seat.act({ type: "resign", level }));
  }

  leave() {
    this.#do(() => this.#seat.leave());
  }

  show() {
    const { table, number } = this.#seat;
    const { turns } = table;
    const match = turns instanceof Match ? turns : undefined;
    if (match) this.#actUnasked(match);
    const [prompt, choices] = match ? this.#backgammon(match) : this.#diceOnly();
    const level = match?.resignation || 1;
    const facts = {
      name: playerName(table, 1 - number),
      level: say(`level_${level}`),
      count: level * (match?.cube ?? 1),
    };
    const text = this.#refusal.step === table.step ? say("refused", this.#refusal) : say(prompt, facts);
    update(this.#prompt, text, () => [text]);
    update(this.#buttons, choices, () =>
      choices.map(({ key, run, primary, disabled }) =>
        button(say(key), run, { class: primary && "primary", disabled, "data-action": key }),
      ),
    );
  }

  get #isFree() {
    return this.#seat.mayAct && !this.#busy && !this.#seat.failure;
  }

  get #mustAllowRoll() {
    const { table, number, checker, failure } = this.#seat;
    return !table.turns.refereed && table.ask?.seat === 1 - number && !checker.linkOut && !this.#busy && !failure;
  }

  /** The prompt that says whom this seat waits for. */
  get #awaited() {
    const { table, number, isCurrent, houseIsLate } = this.#seat;
    const { isBehind, scene } = this.#story;
    if (!isCurrent || houseIsLate || !table.waiting.length) return "waiting_house";
    if (table.hosted && table.phase === "playing") return "waiting_host";
    return table.waiting.includes(number) && !(isBehind && scene.roller === 1 - number) ? "one_moment" : "waiting_for";
  }

  /** It does not wait for the animation, so that the dice are there when that ends. If the house refuses, the buttons remain.
   * @param {Match} match */
  #actUnasked({ phase, mayDouble, toPlay }) {
    const { step } = this.#seat.table;
    if (!this.#isFree || this.#lastAutomaticStep === step) return;
    const rolls = ["roll", "reroll"].includes(phase) && !mayDouble && setting("auto_roll");
    const forced = phase === "play" && !this.draft.moves.length ? toPlay?.forced : undefined;
    if (!rolls && !(forced && (!forced.length || setting("auto_forced")))) return;
    this.#lastAutomaticStep = step;
    this.#do(() => (forced ? this.#seat.act({ type: "play", moves: forced }) : this.#seat.roll()));
  }

  /** @param {Match} match @returns {[string, Choice[]]} */
  #backgammon({ phase, mayDouble, mayBeaver }) {
    const seat = this.#seat;
    const act = (/** @type {string} */ type, primary = false) => ({
      key: type,
      primary,
      run: () => this.#do(() => seat.act({ type })),
    });
    if (!this.mayAct) return [this.#awaited, []];
    if (phase === "play") return this.#playing();
    if (phase === "double")
      return ["doubled_prompt", [act("drop"), ...(mayBeaver ? [act("beaver")] : []), act("take", true)]];
    if (phase === "resignation") return ["resigned_prompt", [act("decline"), act("accept", true)]];
    const roll = { key: "roll", primary: true, run: () => this.#do(() => seat.roll()) };
    return ["your_turn", mayDouble ? [act("double"), roll] : [roll]];
  }

  /** @returns {[string, Choice[]]} */
  #playing() {
    const { table } = this.#seat;
    const [begun, whole] = [this.draft.moves.length > 0, !this.draft.waysOn.length];
    const undo = { key: "undo", run: () => this.undo(), disabled: !begun };
    const send = (/** @type {number[][] | undefined} */ moves) =>
      this.#do(() => this.#seat.act({ type: "play", moves }));
    if (!begun && !whole && table.turns.toPlay?.forced)
      return [
        "forced_prompt",
        [undo, { key: "play_forced", primary: true, run: () => send(table.turns.toPlay?.forced) }],
      ];
    const confirm = () => {
      this.#story.seenStep = table.step;
      send(this.draft.moves);
    };
    return [
      whole ? "confirm_prompt" : "your_move",
      [undo, { key: "confirm", run: confirm, primary: true, disabled: !whole }],
    ];
  }

  /** @returns {[string, Choice[]]} */
  #diceOnly() {
    const seat = this.#seat;
    const { ask, game } = seat.table;
    if (ask && this.#mustAllowRoll) {
      return [
        "allow_prompt",
        [{ key: "allow", primary: true, run: () => this.#do(() => seat.expect(game.rolls.length, ask.kind)) }],
      ];
    }
    const disabled = !this.mayAct;
    const stop = { key: "stop", disabled, run: () => confirm(say("stop_question")) && this.#do(() => seat.stop()) };
    return [
      disabled ? this.#awaited : "your_turn",
      [stop, { key: "roll", disabled, primary: true, run: () => this.#do(() => seat.roll()) }],
    ];
  }

  /** @param {() => Promise<unknown>} work */
  async #do(work) {
    const seat = this.#seat;
    const { step } = seat.table;
    this.#busy = true;
    queueMicrotask(this.#redraw);
    // It is busy only until the table moves on: a roll's promise can outlast that, while the other seat is awaited.
    await Promise.race([work(), seat.until(() => seat.table.step !== step)]).catch((error) => {
      if (error instanceof Refused && error.code !== "game_over" && !seat.failure)
        this.#refusal = { step, reason: error.message };
    });
    this.#busy = false;
    this.#redraw();
  }
}

/** What the Resign button opens. Its buttons keep their places as the turn changes, so that none slides under a finger.
 * @param {Controls} controls @param {() => void} close */
export function resignPanel(controls, close) {
  const { resignations } = controls;
  const offers = resignations.map(({ level, possible }) =>
    button(say("offer_level", { level: say(`level_${level}`) }), () => (close(), controls.resign(level)), {
      disabled: !possible,
      "data-action": `resign${level}`,
    }),
  );
  return [
    offers.length > 0 && html("p", {}, say("resign_explained")),
    html("div", { class: "row" }, ...offers),
    html("p", {}, say("leave_explained")),
    button(say("leave"), () => (close(), controls.leave()), { class: "danger", "data-action": "leave" }),
  ];
}
