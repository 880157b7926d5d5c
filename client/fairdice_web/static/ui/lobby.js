// The first page: choose a match, or go back to one.

import { preset } from "../core/settings.js";
import { button, fill, html } from "./dom.js";
import { language, preference, say } from "./language.js";
import { rosette } from "./rosette.js";
import { discard, shelved } from "./shelf.js";
import { describe } from "./story.js";

const MINUTE = 60_000;
/** @type {Record<string, object | undefined>} The standard clock is the house's default. */
const CLOCKS = { standard: undefined, relaxed: { delayMs: 10 * MINUTE }, slow: { delayMs: 24 * 60 * MINUTE } };

/** @param {HTMLElement} main @param {(opponent: string, settings: object) => void} start */
export function lobby(main, start) {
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
  const gameHint = html("small");
  const form = html(
    "form",
    { class: "card" },
    cards("opponent", ["computer", "friend", "anyone"]),
    html(
      "div",
      { class: "fields" },
      nameField(),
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
    field("length").disabled = field("clock").disabled = field("game").value === "dice";
    fill(gameHint, say(`game_${field("game").value}_hint`));
  };
  field("opponent").value = "computer";
  field("length").value = "5";
  settle();
  form.onchange = ({ target }) => {
    chosen.add(/** @type {HTMLInputElement} */ (target).name);
    settle();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const [game, scheme] = [field("game").value, field("scheme").value];
    const refereed = { rules: preset(game, Number(field("length").value)), timing: CLOCKS[field("clock").value] };
    start(field("opponent").value, { scheme, ...(game === "dice" ? {} : refereed) });
  };
  const pitch = html("div", {}, html("h1", {}, say("headline")), html("p", {}, say("pitch")));
  fill(
    main,
    html(
      "div",
      { class: "narrow" },
      html("div", { class: "hero" }, rosette("7a03c9e2140b91f6d28c5e37"), pitch),
      matches(false),
      form,
      matches(true),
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

/** @param {boolean} closed */
function matches(closed) {
  const some = shelved().filter((one) => one.closed === closed);
  const title = html("h2", {}, say(closed ? "past" : "in_progress"));
  const warning = !closed && html("p", { class: "note" }, say("clocks_run"));
  return (
    some.length > 0 &&
    html("section", { class: "card" }, title, warning, html("ul", { class: "shelf" }, ...some.map(entry)))
  );
}

/** @param {import("./shelf.js").Summary} summary */
function entry({ id, settings, opponent, score, forfeit, closed, verdict, at }) {
  const facts = [
    forfeit && say(`${forfeit}_by_forfeit`),
    score.some(Boolean) && say("own_score", { own: score[0], other: score[1] }),
    describe(settings),
    new Date(at).toLocaleDateString(language()),
    verdict && say(`verdict_${verdict}`),
  ];
  const title = html("strong", {}, html("bdi", {}, opponent || say(closed ? "no_opponent" : "invitation_open")));
  const remove = () => confirm(say("forget_question")) && discard(id).then(() => item.remove());
  const link = html("a", { href: `#seat=${id}` }, title, html("small", {}, facts.filter(Boolean).join(" · ")));
  /** @type {HTMLElement} */
  const item = html("li", {}, link, closed && button(say("forget"), remove));
  return item;
}
