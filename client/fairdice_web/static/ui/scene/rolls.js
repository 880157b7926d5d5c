// A scene's journal of hidden rolls, and its open rolls, newest first.

import { MASTER } from "../../core/scene/state.js";
import { totalsOf } from "../../core/tabletop/entries.js";
import { button, html, update } from "../dom.js";
import { say } from "../language.js";
import { described, isolated, memberName } from "./names.js";

/** @typedef {import("../dom.js").Child} Child */

const AT_A_TIME = 20;
const FACES_SHOWN = 60;

export class RollLists {
  #journal = html("div", { "data-list": "journal" });
  #thrown = html("div", { "data-list": "thrown" });
  #spoken = html("p", { class: "spoken", role: "status" });
  #limit = AT_A_TIME;
  #member;
  #actions;

  /** @param {import("../../core/scene/member.js").Member} member @param {import("./actions.js").Actions} actions */
  constructor(member, actions) {
    this.#member = member;
    this.#actions = actions;
    const card = (/** @type {string} */ title, /** @type {HTMLElement} */ list) =>
      html("section", { class: "card" }, html("h2", {}, say(title)), list);
    this.element = html("div", {}, card("journal", this.#journal), card("open_rolls", this.#thrown), this.#spoken);
  }

  show() {
    const { scene, shown } = this.#member;
    const { journal, rolls } = scene;
    update(this.#journal, [journal.entries.length, shown.size, this.#limit], () =>
      this.#list([...journal.rolls.values()], (roll) => this.#hidden(roll)),
    );
    update(this.#thrown, [rolls.thrown.length, this.#limit], () =>
      this.#list(rolls.thrown, (event) => this.#open(event)),
    );
    const latest = rolls.thrown.findLast(({ seat }) => seat !== this.#member.number);
    update(this.#spoken, latest?.n, () => [
      latest && `${memberName(scene, latest.seat)}: ${latest.expression} = ${latest.totals}`,
    ]);
  }

  /** @template T @param {T[]} items @param {(item: T) => Child} draw */
  #list(items, draw) {
    if (!items.length) return [html("p", { class: "note" }, say("no_rolls_yet"))];
    const showMore = () => {
      this.#limit += 5 * AT_A_TIME;
      this.show();
    };
    const list = html("ul", { class: "entries" }, ...items.slice(-this.#limit).reverse().map(draw));
    return [list, items.length > this.#limit && button(say("more_rolls"), showMore)];
  }

  /** @param {import("../../core/tabletop/journal.js").HiddenRoll} roll */
  #hidden({ id, roller, opening: revealed }) {
    const member = this.#member;
    const opening = revealed ?? member.shown.get(id);
    const state = revealed ? "revealed" : opening ? "seen" : "withheld";
    const [expression, typed] = [opening?.get("expression"), member.checker.asked.get(id)?.expression];
    const act = (/** @type {string} */ name, /** @type {() => Promise<unknown>} */ action) =>
      button(say(`do_${name}`), () => this.#actions.run(action), { "data-action": name });
    const mayAct = member.number === MASTER && !revealed;
    return html(
      "li",
      { "data-roll": state },
      html(
        "div",
        {},
        opening ? described(expression, opening.get("context")) : html("strong", {}, say("hidden_roll")),
        html(
          "small",
          {},
          say(`roll_${state}`),
          " · ",
          html("code", {}, id.slice(0, 8)),
          roller && " · ",
          roller && isolated(roller),
        ),
        // The page cannot tell whether the two are the same dice, so the game master is shown both.
        opening && typed && typed !== expression && html("small", {}, say("as_typed", { expression: typed })),
      ),
      mayAct &&
        html(
          "span",
          { class: "row" },
          !opening && act("show", () => member.show(id)),
          act("reveal", () => this.#actions.offerToReveal([id])),
        ),
      html("span", { class: "total" }, opening ? totalsOf(opening).join(", ") : "?"),
    );
  }

  /** @param {import("../../core/shapes.js").Message} thrown */
  #open({ seat, expression, context, faces, totals }) {
    const dice = faces.slice(0, FACES_SHOWN).join(", ") + (faces.length > FACES_SHOWN ? ", …" : "");
    return html(
      "li",
      {},
      html(
        "div",
        {},
        described(expression, context),
        html("small", {}, isolated(memberName(this.#member.scene, seat)), dice && ` · ${dice}`),
      ),
      html("span", { class: "total" }, totals.join(", ")),
    );
  }
}
