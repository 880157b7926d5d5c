// What a member can do: roll, hide, declare and close.

import { MASTER } from "../../core/scene/state.js";
import { totalsOf } from "../../core/tabletop/entries.js";
import { button, field, fill, html, update } from "../dom.js";
import { openDialog } from "../frame.js";
import { has, say } from "../language.js";
import { form } from "./form.js";
import { described, isolated, nameIn } from "./names.js";

export class Actions {
  #refusal = html("p", { class: "flag", role: "alert", "data-refusal": true });
  #declaring = html("div");
  #busy = false;
  #member;
  #controls;

  /** @param {import("../../core/scene/member.js").Member} member */
  constructor(member) {
    this.#member = member;
    const isMaster = member.number === MASTER;
    const close = button(say("close_scene"), () => this.#offerToClose(), { "data-action": "close" });
    this.#controls = html(
      "section",
      { class: "card" },
      isMaster && this.#rollForm("hide"),
      this.#rollForm("throw"),
      this.#declaring,
      isMaster && html("p", { class: "row" }, close),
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

  /** Shows what would be published, and asks. @param {string[]} rolls */
  async offerToReveal(rolls, close = false) {
    const member = this.#member;
    const items = [];
    for (const roll of rolls) {
      const opening = await member.show(roll);
      const what = html("div", {}, described(opening.get("expression"), opening.get("context")));
      items.push(html("li", {}, what, html("span", { class: "total" }, totalsOf(opening).join(", "))));
    }
    const title = say(close ? "close_revealing" : "do_reveal");
    const publish = () => {
      dialog.close();
      this.run(() => member.reveal(close ? null : rolls, close));
    };
    const dialog = openDialog(
      title,
      html("p", {}, say("reveal_explained")),
      html("ul", { class: "entries" }, ...items),
      ...(close ? this.#veils() : []),
      html(
        "p",
        { class: "row" },
        button(say("keep_hidden"), () => dialog.close(), { "data-action": "keep" }),
        button(title, publish, { class: "primary", "data-action": "publish" }),
      ),
    );
  }

  /** Hidden and open rolls share no field, so that nothing typed for the one can be published with the other.
   * @param {"hide" | "throw"} how */
  #rollForm(how) {
    const member = this.#member;
    const outcome = html("p", { class: "total rolled", role: "status" }); // The lists may be out of view.
    const roll = async (/** @type {Record<string, string>} */ { expression, context }) => {
      fill(outcome);
      const totals =
        how === "hide"
          ? totalsOf(await member.hide(expression, context))
          : (await member.throw(expression, context)).totals;
      fill(outcome, `${expression} = ${totals.join(", ")}`);
    };
    return form(
      { class: "stack rolling", "data-form": how },
      (fields) => this.run(() => roll(fields)),
      html("h2", {}, say(`do_${how}`)),
      html(
        "div",
        { class: "fields" },
        field(
          say("label_expression"),
          { name: "expression", required: true, value: "d20", spellcheck: "false", autocapitalize: "off" },
          say("expression_hint"),
        ),
        field(say("label_context"), { name: "context", maxlength: 250 }, say(`context_hint_${how}`)),
      ),
      html("button", { class: "primary", "data-action": how }, say(`do_${how}`)),
      outcome,
    );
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
    const member = this.#member;
    const { withheld } = member.scene.journal;
    const choice = (
      /** @type {string} */ key,
      /** @type {string} */ name,
      /** @type {() => Promise<unknown>} */ action,
    ) => button(say(key), () => (dialog.close(), this.run(action)), { "data-action": name });
    const dialog = openDialog(
      say("close_scene"),
      html("p", {}, say("close_explained")),
      ...this.#veils(),
      html(
        "div",
        { class: "row" },
        choice(withheld.length ? "close_withholding" : "close_scene", "close-only", () => member.reveal([], true)),
        withheld.length > 0 &&
          choice("close_revealing", "close-revealing", () => this.offerToReveal(member.scene.journal.withheld, true)),
      ),
    );
  }

  /** What closing publishes in any case. */
  #veils() {
    const items = this.#member.scene.rounds.flatMap(({ number, sheets, veiled }) =>
      veiled.map((hero) => html("li", {}, `${say("round_number", { number })}: `, isolated(nameIn(sheets, hero)))),
    );
    return items.length ? [html("p", {}, say("veils_turned")), html("ul", {}, ...items)] : [];
  }
}
