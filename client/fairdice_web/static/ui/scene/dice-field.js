// A field for dice in any usual wording. It shows what was understood as one types, and marks an error's place.

import { button, fill, html } from "../dom.js";
import { say } from "../language.js";
import { understand } from "./ask-notation.js";

/** @typedef {import("./ask-notation.js").Reading} Reading */

const TYPING_PAUSE_MS = 200;
let fields = 0;
/** @type {WeakMap<Element, DiceField>} By their inputs. */
const sheetFields = new WeakMap();

/** Respells the sheets' dice in a form as a sheet holds them. False if a field now shows an error or a question.
 * @param {Element} form */
export async function respellSheetDice(form) {
  for (const field of [...form.querySelectorAll("input")].map((input) => sheetFields.get(input))) {
    if (!field?.text.trim()) continue;
    const dice = await field.understood();
    if (!dice) return false;
    field.input.value = dice.expression;
  }
  return true;
}

export class DiceField {
  #reading = html("div", { class: "dice-reading", id: `dice-reading-${++fields}`, role: "status" });
  /** @type {{text: string, reading: Promise<Reading>} | undefined} */
  #latest;
  /** @type {string | undefined} The text whose "did you mean" has already held back a roll. */
  #questioned;
  #timer = 0;
  #sheet;

  /** With `sheet`, only dice that a hero's or a foe's sheet can hold will do.
   * @param {string} label @param {{name?: string, value?: string, sheet?: boolean, required?: boolean}} [options] */
  constructor(label, { name = "expression", value = "", sheet = false, required = false } = {}) {
    this.#sheet = sheet;
    const oninput = () => {
      clearTimeout(this.#timer);
      this.#reading.ariaBusy = "true";
      this.#timer = setTimeout(() => this.#read(), TYPING_PAUSE_MS);
    };
    this.input = html("input", {
      ...{ name, value, required, oninput, maxlength: 500, "aria-describedby": this.#reading.id },
      ...{ placeholder: say(sheet ? "dice_sheet_example" : "dice_example") },
      ...{ autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: "false" },
    });
    this.element = html("div", { class: "dice-field" }, html("label", {}, label, this.input), this.#reading);
    if (sheet) sheetFields.set(this.input, this);
    else if (value) this.#read();
  }

  get text() {
    return this.input.value;
  }

  set text(text) {
    this.input.value = text;
    this.#read();
  }

  /** The dice in canonical form, and their label. Undefined if the field now shows an error or a new question. */
  async understood() {
    const { text } = this;
    const { expression, label, suggestion, error } = await this.#read(true);
    if (text !== this.text) return undefined;
    const asks = suggestion && this.#questioned !== text;
    this.#questioned = text;
    if (expression && !asks) return { expression, label: label ?? "" };
    this.input.focus();
    const [start, end] = (error?.span ?? []).map((at) => [...text].slice(0, at).join("").length);
    if (error?.span) this.input.setSelectionRange(start, end);
    return undefined;
  }

  /** An empty field is an error only once its dice are needed. @returns {Promise<Reading>} */
  async #read(isNeeded = false) {
    clearTimeout(this.#timer);
    const { text } = this;
    const isBlank = !text.trim() && !isNeeded;
    if (!isBlank && this.#latest?.text !== text) this.#latest = { text, reading: understand(text, this.#sheet) };
    /** @type {Reading} */
    const reading = isBlank || !this.#latest ? {} : await this.#latest.reading.catch(() => this.#unanswered());
    if (text === this.text) this.#show(text, reading);
    return reading;
  }

  /** @returns {Reading} */
  #unanswered() {
    this.#latest = undefined; // So that it is asked again.
    return { error: { code: "unanswered", message: say("dice_unanswered"), span: null } };
  }

  /** @param {string} text @param {Reading} reading */
  #show(text, { expression, label, meanings = [], notes = [], error, suggestion }) {
    this.input.ariaInvalid = String(Boolean(error));
    this.#reading.ariaBusy = "false";
    const accept = () => {
      this.text = String(suggestion);
      this.input.focus();
    };
    fill(
      this.#reading,
      error?.span && text.trim() && marked(text, error.span),
      error && html("p", { class: "dice-error", "data-error": error.code }, asSentence(error.message)),
      expression &&
        html(
          "p",
          { "data-understood": expression },
          `${say("dice_understood")} `,
          html("strong", {}, expression),
          label && " · ",
          label && html("bdi", {}, label),
        ),
      ...meanings.map((meaning) => html("p", {}, meaning)),
      ...notes.map((note) => html("p", { class: "dice-note" }, note)),
      suggestion && button(say("dice_did_you_mean", { text: suggestion }), accept, { "data-suggestion": suggestion }),
    );
  }
}

/** @param {string} text @param {[number, number]} span */
function marked(text, [start, end]) {
  const part = (/** @type {number} */ from, to = Infinity) => [...text].slice(from, to).join("");
  return html("p", { class: "dice-typed" }, part(0, start), html("mark", {}, part(start, end) || "…"), part(end));
}

/** @param {string} message */
function asSentence(message) {
  return `${message[0].toLocaleUpperCase(document.documentElement.lang)}${message.slice(1)}.`;
}
