// What a seat can do now: the prompt, the buttons, and the play that it is putting together.

import { Refused } from "../core/follower.js";
import { button, html, update } from "./dom.js";
import { openDialog } from "./frame.js";
import { say } from "./language.js";
import { playerName } from "./story.js";

/** @typedef {{key: string, run: () => unknown, primary?: boolean, disabled?: boolean}} Choice */

export class Controls {
  /** @type {number[][][]} The runs of moves made so far in this turn, which Undo takes back one at a time. */
  #runs = [];
  #step = -1;
  #busy = false;
  #complaint = "";
  #prompt = html("p", { class: "prompt", role: "status" });
  #buttons = html("div", { class: "row" });
  element = html("div", { class: "controls" }, this.#prompt, this.#buttons);
  #seat;
  #story;
  #redraw;

  /** @param {import("../core/seat.js").Seat} seat @param {import("./story.js").Story} story @param {() => void} redraw */
  constructor(seat, story, redraw) {
    this.#seat = seat;
    this.#story = story;
    this.#redraw = redraw;
  }

  /** The moves made on this device and not yet in the story. */
  get draft() {
    return this.#step === this.#seat.table.step ? this.#runs.flat() : [];
  }

  /** @returns {number[][][]} */
  get legalRuns() {
    return (this.#mayAct && this.#seat.table.turns.toPlay?.waysOn(this.draft)) || [];
  }

  get #mayAct() {
    return this.#seat.mayAct && !this.#story.isBehind && !this.#busy && !this.#seat.failure;
  }

  /** @param {number[][]} run */
  move(run) {
    this.#runs.push(run);
    this.#redraw();
  }

  undo() {
    if (this.#mayAct) this.#runs.pop();
    this.#redraw();
  }

  show() {
    const seat = this.#seat;
    const { table } = seat;
    if (this.#step !== table.step) [this.#step, this.#runs, this.#complaint] = [table.step, [], ""];
    const [prompt, choices] = table.turns.refereed ? this.#backgammon() : this.#diceOnly();
    const text =
      this.#complaint ||
      say(prompt, {
        name: playerName(table, 1 - seat.number),
        level: say(`level_${this.#offered}`),
        count: this.#offered * ("cube" in table.turns ? table.turns.cube : 1),
      });
    update(this.#prompt, text, () => [text]);
    const hadFocus = this.#buttons.contains(document.activeElement);
    update(this.#buttons, choices, () =>
      choices.map(({ key, run, primary, disabled }) =>
        button(say(key), run, { class: primary && "primary", disabled, "data-action": key }),
      ),
    );
    this.#keepKeyboardInPlay(hadFocus);
  }

  offerToResign() {
    const seat = this.#seat;
    const choose = (/** @type {string} */ label, /** @type {() => Promise<unknown>} */ work, attributes = {}) =>
      button(label, () => (dialog.close(), this.#do(work)), attributes);
    const levels = this.#mayAct && "mayResign" in seat.table.turns ? seat.table.turns.mayResign : [];
    const offers = levels.map((/** @type {number} */ level) =>
      choose(say("offer_level", { level: say(`level_${level}`) }), () => seat.act({ type: "resign", level }), {
        "data-action": `resign${level}`,
      }),
    );
    const dialog = openDialog(
      say(seat.table.turns.refereed ? "resign" : "leave"),
      seat.table.turns.refereed && html("p", {}, say(offers.length ? "resign_explained" : "resign_on_your_turn")),
      html("div", { class: "row" }, ...offers),
      html("p", {}, say("leave_explained")),
      choose(say("leave"), () => seat.leave(), { class: "danger", "data-action": "leave" }),
    );
  }

  /** The prompt that says whom this seat waits for. */
  get #awaited() {
    const { table, number, isCurrent, houseIsLate } = this.#seat;
    if (!isCurrent || houseIsLate || !table.waiting.length) return "waiting_house";
    if (table.hosted && table.phase === "playing") return "waiting_host";
    return table.waiting.includes(number) ? "one_moment" : "waiting_for";
  }

  get #offered() {
    const { turns } = this.#seat.table;
    return ("resignation" in turns && turns.resignation) || 1;
  }

  /** @returns {[string, Choice[]]} */
  #backgammon() {
    const seat = this.#seat;
    const { phase, mayDouble, mayBeaver } = /** @type {import("../core/backgammon/match.js").Match} */ (
      seat.table.turns
    );
    const act = (/** @type {string} */ type, primary = false) => ({
      key: type,
      primary,
      run: () => this.#do(() => seat.act({ type })),
    });
    const send = () => this.#do(() => seat.act({ type: "play", moves: this.draft }));
    const roll = () => this.#do(() => seat.roll());
    if (!this.#mayAct) return [this.#awaited, []];
    if (phase === "play") {
      const whole = !this.legalRuns.length;
      if (whole && !this.draft.length && !this.#complaint) queueMicrotask(send);
      const undo = { key: "undo", run: () => this.undo(), disabled: !this.draft.length };
      return [
        whole ? "confirm_prompt" : "your_move",
        [undo, { key: "confirm", run: send, primary: true, disabled: !whole }],
      ];
    }
    if (phase === "double")
      return ["doubled_prompt", [act("drop"), ...(mayBeaver ? [act("beaver")] : []), act("take", true)]];
    if (phase === "resignation") return ["resigned_prompt", [act("decline"), act("accept", true)]];
    if (!mayDouble && !this.#complaint) queueMicrotask(roll);
    return ["your_turn", [...(mayDouble ? [act("double")] : []), { key: "roll", run: roll, primary: true }]];
  }

  /** @returns {[string, Choice[]]} */
  #diceOnly() {
    const seat = this.#seat;
    const { ask, game } = seat.table;
    if (ask?.seat === 1 - seat.number && !seat.checker.linkOut && !this.#busy) {
      return [
        "allow_prompt",
        [{ key: "allow", primary: true, run: () => this.#do(() => seat.expect(game.rolls.length, ask.kind)) }],
      ];
    }
    const disabled = !this.#mayAct;
    const stop = { key: "stop", disabled, run: () => confirm(say("stop_question")) && this.#do(() => seat.stop()) };
    return [
      disabled ? this.#awaited : "your_turn",
      [stop, { key: "roll", disabled, primary: true, run: () => this.#do(() => seat.roll()) }],
    ];
  }

  /** @param {() => Promise<unknown>} work */
  async #do(work) {
    const { step } = this.#seat.table;
    if (this.#busy && this.#seat.mayAct) return;
    this.#busy = true;
    this.#redraw();
    // It is busy only until the table moves on: a roll's promise can outlast that, while the other seat is awaited.
    await Promise.race([work(), this.#seat.until(() => this.#seat.table.step !== step)]).catch((error) => {
      if (error instanceof Refused && error.code !== "game_over" && !this.#seat.failure)
        this.#complaint = say("refused", { reason: error.message });
    });
    this.#busy = false;
    this.#redraw();
  }

  /** When the focused point or button goes away, the next thing to press takes its place. @param {boolean} hadFocus */
  #keepKeyboardInPlay(hadFocus) {
    const focused = document.activeElement;
    const stranded = focused === document.body || focused?.matches(".spot[aria-disabled=true]");
    if (
      document.documentElement.dataset.input !== "keyboard" ||
      !(stranded || (hadFocus && !this.#buttons.contains(focused)))
    )
      return;
    queueMicrotask(() => {
      const next = [...document.querySelectorAll(".spot.source, .controls .primary:enabled")][0];
      if (next instanceof HTMLElement || next instanceof SVGElement) next.focus();
    });
  }
}
