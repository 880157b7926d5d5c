// The first page: choose a match, or go back to one.

import { USUAL_LEVEL } from "../core/entrance.js";
import { preset } from "../core/settings.js";
import { fill, html } from "./dom.js";
import { preference, say } from "./language.js";
import { rosette } from "./rosette.js";

const MINUTE = 60_000;
/** @type {Record<string, object | undefined>} The standard clock is the house's default. */
const CLOCKS = { standard: undefined, relaxed: { delayMs: 10 * MINUTE }, slow: { delayMs: 24 * 60 * MINUTE } };

/** @param {HTMLElement} main @param {import("./match-list.js").MatchList} matches
 * @param {(opponent: string, settings: object, level?: string) => void} start */
export function lobby(main, matches, start) {
  const select = (/** @type {string} */ name, /** @type {string[][]} */ options) =>
    html(
      "label",
      {},
      say(`label_${name}`),
      html("select", { name }, ...options.map(([value, text]) => html("option", { value }, text))),
    );
  const cards = (/** @type {string} */ name, /** @type {string[]} */ values) =>
    html(
      "fieldset",
      { class: "choices" },
      html("legend", {}, say(`label_${name}`)),
      ...values.map((value) =>
        html(
          "label",
          {},
          html("input", { type: "radio", name, value }),
          html("strong", {}, say(`${name}_${value}`)),
          html("small", {}, say(`${name}_${value}_hint`)),
        ),
      ),
    );
  const levels = document.documentElement.dataset.levels?.match(/\w+/g) ?? [USUAL_LEVEL];
  const levelField = select(
    "level",
    levels.map((level) => [level, say(`computer_level_${level}`)]),
  );
  const gameHint = html("small");
  const form = html(
    "form",
    { class: "card" },
    cards("opponent", ["computer", "friend", "anyone"]),
    html(
      "div",
      { class: "fields" },
      nameField(),
      levelField,
      select(
        "game",
        ["backgammon", "tavla", "nackgammon", "hypergammon", "dice"].map((game) => [game, say(`game_${game}`)]),
      ),
      select(
        "length",
        [1, 3, 5, 7, 11, 0].map((count) => [
          String(count),
          count ? say("to_points", { count }) : say("for_money", { count: 10 }),
        ]),
      ),
      select(
        "clock",
        Object.keys(CLOCKS).map((clock) => [clock, say(`clock_${clock}`)]),
      ),
    ),
    cards("scheme", ["sealed", "blind"]),
    html("button", { class: "primary wide" }, say("start")),
  );
  const field = (/** @type {string} */ name) => /** @type {HTMLSelectElement} */ (form.elements.namedItem(name));
  field("game").after(gameHint);
  const chosen = new Set();
  const settle = () => {
    // Until they are chosen, scheme and clock follow the opponent: the house's own bot must not be able to see ahead.
    const computer = field("opponent").value === "computer";
    if (!chosen.has("scheme")) field("scheme").value = computer ? "blind" : "sealed";
    if (!chosen.has("clock")) field("clock").value = computer ? "relaxed" : "standard";
    field("game").options[4].disabled = computer;
    if (computer && field("game").value === "dice") field("game").value = "backgammon";
    levelField.hidden = !computer || levels.length < 2;
    // The levels above the usual one are the engine's, which does not know hypergammon.
    for (const option of field("level").options) {
      option.disabled = field("game").value === "hypergammon" && option.index > levels.indexOf(USUAL_LEVEL);
      if (option.disabled && option.selected) field("level").value = USUAL_LEVEL;
    }
    field("length").disabled = field("clock").disabled = field("game").value === "dice";
    fill(gameHint, say(`game_${field("game").value}_hint`));
  };
  field("opponent").value = "computer";
  field("length").value = "5";
  field("level").value = levels.find((level) => level === preference("level")) ?? USUAL_LEVEL;
  settle();
  form.onchange = ({ target }) => {
    chosen.add(/** @type {HTMLInputElement} */ (target).name);
    settle();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const [game, scheme] = [field("game").value, field("scheme").value];
    const refereed = { rules: preset(game, Number(field("length").value)), timing: CLOCKS[field("clock").value] };
    const level = preference("level", field("level").value);
    start(field("opponent").value, { scheme, ...(game === "dice" ? {} : refereed) }, level);
  };
  const pitch = html("div", {}, html("h1", {}, say("headline")), html("p", {}, say("pitch")));
  fill(
    main,
    html(
      "div",
      { class: "narrow" },
      html("div", { class: "hero" }, rosette("7a03c9e2140b91f6d28c5e37"), pitch),
      matches.open,
      admitsGuests() ? form : ticketsOnly(),
      matches.past,
    ),
  );
}

export function nameField() {
  const oninput = () => preference("name", input.value.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, "").trim());
  /** @type {HTMLInputElement} */
  const input = html("input", {
    name: "name",
    maxlength: 40,
    autocomplete: "nickname",
    value: preference("name"),
    oninput,
  });
  return html("label", {}, say("label_name"), input);
}

/** False at a house that admits only the bearers of a site's tickets. */
export function admitsGuests() {
  return document.documentElement.dataset.guests !== "false";
}

export function ticketsOnly() {
  const words = [html("h2", {}, say("problem_ticket_required")), html("p", {}, say("problem_ticket_required_next"))];
  return html("div", { class: "card" }, ...words);
}
