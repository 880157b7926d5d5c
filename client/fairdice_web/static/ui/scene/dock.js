// What stays under the feed: the state of the round, and the dice.

import { MASTER } from "../../core/scene/state.js";
import { button, field, html, update } from "../dom.js";
import { say } from "../language.js";
import { DiceEntry } from "./dice-entry.js";
import { form } from "./form.js";
import { roundPrompt } from "./round-panel.js";

/** @typedef {"throw" | "hide"} How */

export class Dock {
  #prompt = html("div");
  #rolling = html("div");
  #member;
  #openRound;

  /** @param {import("../../core/scene/member.js").Member} member @param {() => void} openRound */
  constructor(member, openRound) {
    this.#member = member;
    this.#openRound = openRound;
    // Hidden and open rolls share no field, so that nothing typed for the one can be published with the other.
    const hows = /** @type {How[]} */ (member.number === MASTER ? ["throw", "hide"] : ["throw"]);
    const forms = hows.map((how) => this.#rollForm(how));
    const choose = (/** @type {number} */ chosen) =>
      forms.forEach((one, at) => {
        one.hidden = at !== chosen;
        switches[at].ariaPressed = `${at === chosen}`;
      });
    const switches = hows.map((how, at) => button(say(`mode_${how}`), () => choose(at), { "data-mode": how }));
    choose(0);
    this.#rolling.append(...(hows.length > 1 ? [html("div", { class: "modes" }, ...switches)] : []), ...forms);
    this.element = html("div", { class: "dock" }, this.#prompt, this.#rolling);
  }

  show() {
    const { scene, number } = this.#member;
    this.#rolling.hidden = number === null || scene.closed || Boolean(scene.members[number]?.removed);
    const { text, isUrgent } = roundPrompt(this.#member);
    const attributes = { class: isUrgent ? "round-line primary" : "round-line", "data-action": "prompt" };
    const focused = this.#prompt.contains(document.activeElement);
    update(this.#prompt, [text, isUrgent], () => [text && button(text, this.#openRound, attributes)]);
    if (focused) this.#prompt.querySelector("button")?.focus();
  }

  /** @param {How} how */
  #rollForm(how) {
    const dice = new DiceEntry({ secret: how === "hide" });
    const roll = (/** @type {Record<string, string>} */ { context }) =>
      dice.submit(async (expression, words) => {
        await this.#member[how](expression, [context, words].filter(Boolean).join(", "));
        /** @type {HTMLInputElement} */ (label.lastElementChild).value = ""; // It was for that roll.
      });
    const label = field(say(`label_context_${how}`), { name: "context", maxlength: 250, enterkeyhint: "send" });
    const send = html("button", { class: "primary", "data-action": how }, say(`do_${how}`));
    return form({ class: "rolling", "data-form": how }, roll, dice.element, label, send);
  }
}
