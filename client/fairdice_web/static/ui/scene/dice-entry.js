// Where a roll's dice are chosen: a field for words, and buttons for the common dice and for recent rolls.

import { parsed } from "../../core/shapes.js";
import { button, fill, html } from "../dom.js";
import { preference, say } from "../language.js";
import { DiceField } from "./dice-field.js";

const SIDES = [4, 6, 8, 10, 12, 20, 100];
const MOST_RECENT = 5;
const RECENT = "recent rolls";

export class DiceEntry {
  #field = new DiceField(say("dice_label"), { value: "d20" });
  #recentRow = html("div", { class: "dice-buttons recent", role: "group", "aria-label": say("dice_recent") });
  /** Whether the text is left over from before, so that a die's button begins afresh. */
  #isLeftOver = true;
  /** @type {string[]} */
  #recent;
  #isSecret;

  /** Recent secret rolls are not stored, and are never offered for an open roll. @param {{secret?: boolean}} [options] */
  constructor({ secret = false } = {}) {
    this.#isSecret = secret;
    const stored = secret ? undefined : parsed(preference(RECENT) ?? "")?.texts;
    this.#recent = Array.isArray(stored) ? stored.map(String).slice(0, MOST_RECENT) : [];
    this.#field.input.addEventListener("input", () => (this.#isLeftOver = false));
    const key = (
      /** @type {string} */ name,
      /** @type {string} */ label,
      /** @type {(text: string) => string} */ edit,
    ) => button(label, () => this.#set(edit(this.#field.text.trim())), { "data-key": name });
    const die = (/** @type {number} */ sides) =>
      key(`d${sides}`, `d${sides}`, (text) => withDie(this.#isLeftOver ? "" : text, sides));
    const edge = (/** @type {string} */ name) => key(name, say(`dice_${name}`), (text) => withEdge(text, name));
    this.element = html(
      "div",
      { class: "dice-entry" },
      html(
        "div",
        { class: "dice-pad" },
        html(
          "div",
          { class: "dice-keys" },
          html("div", { class: "dice-buttons sides", role: "group", "aria-label": say("dice_add") }, ...SIDES.map(die)),
          html(
            "div",
            { class: "dice-buttons", role: "group", "aria-label": say("dice_change") },
            key("minus", "−1", (text) => withBonus(text, -1)),
            key("plus", "+1", (text) => withBonus(text, 1)),
            edge("advantage"),
            edge("disadvantage"),
            key("clear", say("dice_clear"), () => ""),
          ),
        ),
        this.#recentRow,
      ),
      this.#field.element,
    );
    this.#showRecent();
  }

  /** Rolls what is understood, unless the field has to show an error or a question first.
   * @template T @param {(expression: string, label: string) => Promise<T>} roll */
  async submit(roll) {
    const typed = this.#field.text.trim();
    const dice = await this.#field.understood();
    if (!dice) return undefined;
    const outcome = await roll(dice.expression, dice.label);
    this.#recent = [...new Set([typed, ...this.#recent])].slice(0, MOST_RECENT);
    if (!this.#isSecret) preference(RECENT, JSON.stringify({ texts: this.#recent }));
    this.#isLeftOver = true;
    this.#showRecent();
    return outcome;
  }

  /** @param {string} text */
  #set(text) {
    this.#isLeftOver = false;
    this.#field.text = text;
  }

  #showRecent() {
    this.#recentRow.hidden = !this.#recent.length;
    const again = (/** @type {string} */ text) => button(text, () => this.#set(text), { "data-recent": true });
    fill(this.#recentRow, html("small", { "aria-hidden": "true" }, say("dice_recent")), ...this.#recent.map(again));
  }
}

/** Applies an edit to the dice alone, since anything added after a `#` would only join the label.
 * @param {string} text @param {(dice: string) => string} edit */
function beforeComment(text, edit) {
  return text.replace(/^.*?(?=\s+#|$)/, (dice) => edit(dice));
}

/** A second press of one die raises its count. @param {string} text @param {number} sides */
function withDie(text, sides) {
  const same = new RegExp(`(?<=^|\\+ ?)(\\d*)d${sides}(?=$| ?[-+])`);
  return beforeComment(text, (dice) => {
    if (same.test(dice)) return dice.replace(same, (_, count) => `${Number(count || 1) + 1}d${sides}`);
    return dice ? `${dice} + d${sides}` : `d${sides}`;
  });
}

/** @param {string} text @param {number} change */
function withBonus(text, change) {
  return beforeComment(text || "d20", (dice) => {
    const [, head, sign = "+", amount = "0"] = /^(.*?)(?:\s*([-+])\s*(\d+))?$/.exec(dice) ?? [];
    const bonus = Number(sign + amount) + change;
    return bonus ? `${head} ${bonus < 0 ? "-" : "+"} ${Math.abs(bonus)}` : head;
  });
}

/** Pressed again, it takes the word away. The word goes before a bonus, so that the bonus can still be changed.
 * @param {string} text @param {string} name */
function withEdge(text, name) {
  const [word, ...words] = [name, "advantage", "disadvantage"].map((one) => ` ${say(`dice_${one}`).toLowerCase()}`);
  return beforeComment(text || "d20", (dice) => {
    const plain = words.reduce((rest, one) => rest.replace(one, ""), dice);
    return dice.includes(word) ? plain : plain.replace(/(?=\s*[-+]\s*\d+$|$)/, word);
  });
}
