// A game's rolls under its seal, each with the result of its check.

import { sealCode } from "../core/dice.js";
import { isTwoD6, sidesIn, written } from "../core/sides.js";
import { pair } from "./dice.js";
import { button, html } from "./dom.js";
import { say } from "./language.js";
import { rosette } from "./rosette.js";

const ROLLS_AT_A_TIME = 120;

/** @param {import("../core/audit.js").GameDice} game @param {number} [falseRoll] The rolls after it were not checked. */
export function rollList({ seal, rolls }, falseRoll = Infinity) {
  const isPair = rolls.every(isTwoD6);
  const list = html("ol", { class: "rolls" });
  const item = (/** @type {typeof rolls[number]} */ { index, dice, sides, kind, seat }) => {
    const [state, mark] = index < falseRoll ? ["passed", "✓"] : index > falseRoll ? ["skipped", "–"] : ["failed", "✕"];
    return html(
      "li",
      { "data-check": state, class: !isPair && "other-dice" },
      html("small", {}, say("number", { count: index + 1 })),
      isPair
        ? pair(dice, kind === "opening" ? 0 : (seat ?? 0))
        : html("span", {}, html("small", {}, written(sidesIn({ sides }))), " ", html("b", {}, dice.join(" "))),
      html("span", { role: "img", "aria-label": say(state) }, mark),
    );
  };
  const showUpTo = (/** @type {number} */ end) => {
    list.append(...rolls.slice(list.children.length, end).map(item));
    more.hidden = list.children.length === rolls.length;
  };
  const more = button(say("more_rolls"), () => showUpTo(list.children.length + ROLLS_AT_A_TIME));
  showUpTo(ROLLS_AT_A_TIME);
  const title = html("div", {}, html("h3", { class: "code" }, sealCode(seal)), html("code", {}, seal));
  return html("div", {}, html("div", { class: "hero" }, rosette(seal), title), list, more);
}
