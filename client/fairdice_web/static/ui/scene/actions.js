// What a member can do: roll, hide, declare and close.

import { MASTER } from "../../core/scene/state.js";
import { totalsOf } from "../../core/tabletop/entries.js";
import { button, field, fill, html, update } from "../dom.js";
import { openDialog } from "../frame.js";
import { has, say } from "../language.js";
import { form } from "./form.js";
import { isolated } from "./names.js";

export class Actions {
  #refusal = html("p", { class: "flag", role: "alert", "data-refusal": true });
  #outcome = html("p", { class: "total rolled", role: "status" });
  #declaring = html("div");
  #busy = false;
  #member;
  #controls;

  /** @param {import("../../core/scene/member.js").Member} member */
  constructor(member) {
    this.#member = member;
    const isMaster = member.number === MASTER;
    const roll = (/** @type {string} */ value, /** @type {string} */ look) =>
      html("button", { class: look, name: "how", value, "data-action": value }, say(`do_${value}`));
    // Enter presses the first button, and a roll made in the open cannot be hidden again.
    const buttons = isMaster ? [roll("hide", "primary"), roll("throw", "")] : [roll("throw", "primary")];
    const rolling = form(
      { class: "stack" },
      (fields) => this.run(() => this.#roll(fields)),
      html(
        "div",
        { class: "fields" },
        field(
          say("label_expression"),
          { name: "expression", required: true, value: "d20", spellcheck: "false", autocapitalize: "off" },
          say("expression_hint"),
        ),
        field(say("label_context"), { name: "context", maxlength: 250 }),
      ),
      html(
        "div",
        { class: "row" },
        ...buttons,
        isMaster && button(say("close_scene"), () => this.#offerToClose(), { class: "apart", "data-action": "close" }),
      ),
    );
    this.#controls = html(
      "section",
      { class: "card" },
      html("h2", {}, say("roll")),
      rolling,
      this.#outcome,
      this.#declaring,
    );
    this.element = html("div", {}, member.number !== null && this.#controls, this.#refusal);
  }

  show() {
    const { scene, number } = this.#member;
    this.#controls.hidden = scene.closed;
    const own = scene.sheets.heroes
      .filter((hero) => (hero.seat ?? MASTER) === number)
      .map(({ id, name }) => [id, name]);
    this.#declaring.hidden = Boolean(scene.roundInFlight);
    update(this.#declaring, [own, scene.rounds.length], () => own.map(([id, name]) => this.#declaration(id, name)));
  }

  /** One at a time, so that a double click rolls once. @param {() => Promise<unknown>} action */
  async run(action) {
    if (this.#busy) return;
    this.#busy = true;
    this.element.ariaBusy = "true";
    fill(this.#refusal);
    await action().catch(({ code, message }) => {
      fill(this.#refusal, say(has(`refusal_${code}`) ? `refusal_${code}` : "refused", { reason: message }));
      this.#refusal.scrollIntoView({ block: "nearest" });
    });
    this.#busy = false;
    this.element.ariaBusy = "false";
  }

  /** The lists may be out of view, so the total is also shown here. @param {Record<string, string>} fields */
  async #roll({ how, expression, context }) {
    const member = this.#member;
    fill(this.#outcome);
    const totals =
      how === "hide"
        ? totalsOf(await member.hide(expression, context))
        : (await member.throw(expression, context)).totals;
    fill(this.#outcome, `${expression} = ${totals.join(", ")}`);
  }

  /** @param {string} hero @param {string} heroName */
  #declaration(hero, heroName) {
    const declare = (/** @type {Record<string, string>} */ { text, spell, dice }) =>
      this.run(() => this.#member.declare(hero, text, spell || dice ? { name: spell, dice } : undefined));
    return form(
      { class: "stack declaration" },
      declare,
      html("h3", {}, isolated(heroName), ` · ${say("round_number", { number: this.#member.scene.rounds.length + 1 })}`),
      field(say("label_declaration"), { name: "text", maxlength: 500 }),
      html(
        "details",
        {},
        html("summary", {}, say("with_a_spell")),
        html(
          "div",
          { class: "fields" },
          field(say("label_spell"), { name: "spell", maxlength: 40 }),
          field(say("label_spell_dice"), { name: "dice" }),
        ),
      ),
      html("button", { "data-action": "declare" }, say("declare")),
    );
  }

  #offerToClose() {
    const close = (/** @type {string[] | null} */ rolls) => () => {
      dialog.close();
      this.run(() => this.#member.reveal(rolls, true));
    };
    const withholds = this.#member.scene.journal.withheld.length > 0;
    const dialog = openDialog(
      say("close_scene"),
      html("p", {}, say("close_explained")),
      html(
        "div",
        { class: "row" },
        button(say(withholds ? "close_withholding" : "close_scene"), close([]), { "data-action": "close-only" }),
        withholds && button(say("close_revealing"), close(null), { "data-action": "close-revealing" }),
      ),
    );
  }
}
