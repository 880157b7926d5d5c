// One roll, as a row of the feed shows it.

import { MASTER } from "../../core/scene/state.js";
import { totalsOf } from "../../core/tabletop/entries.js";
import { html } from "../dom.js";
import { say } from "../language.js";
import { hiddenFaces, openFaces } from "./faces.js";
import { actionButton } from "./form.js";
import { described, isolated } from "./names.js";
import { offerToReveal } from "./revealing.js";

/** @typedef {import("../../core/scene/member.js").Member} Member */
/** @typedef {import("../../core/tabletop/entries.js").Fields} Fields */

/** @param {import("../../core/shapes.js").Message} thrown one of `scene.rolls.thrown` */
export function openRoll(thrown) {
  const { expression, context, totals } = thrown;
  return row("open", totals.join(", "), described(expression, context), openFaces(thrown));
}

/** Where a roll was hidden. The game master sees it in full. @param {Member} member @param {string} id */
export function hiddenRoll(member, id) {
  const { roller, opening: revealed } = member.scene.journal.rolls.get(id) ?? {};
  const opening = revealed ?? member.shown.get(id);
  const state = revealed ? "revealed" : opening ? "seen" : "withheld";
  const [expression, typed] = [opening?.get("expression"), member.checker.asked.get(id)?.expression];
  const element = row(
    state,
    opening ? totalsOf(opening).join(", ") : "?",
    opening ? openingText(opening) : html("strong", {}, say("hidden_roll")),
    html("small", {}, say(`roll_${state}`), roller && " · ", roller && isolated(roller)),
    // The page cannot tell whether the two are the same dice, so the game master is shown both.
    opening && typed && typed !== expression && html("small", {}, say("as_typed", { expression: typed })),
  );
  if (member.number === MASTER && !revealed)
    element.lastElementChild?.before(
      actionButton(say("do_reveal"), () => offerToReveal(member, id), { "data-action": "reveal" }),
    );
  return element;
}

/** Where a roll was revealed. @param {Fields} opening @param {string} when it was hidden */
export function revealedRoll(opening, when) {
  const note = html("small", {}, say("hidden_at", { when }));
  return row("shown", totalsOf(opening).join(", "), openingText(opening), note);
}

/** @param {Fields} opening */
function openingText(opening) {
  return html("div", {}, described(opening.get("expression"), opening.get("context")), hiddenFaces(opening));
}

/** @param {string} state @param {string} total @param {import("../dom.js").Child[]} parts */
function row(state, total, ...parts) {
  return html(
    "div",
    { class: "roll", "data-roll": state },
    html("div", {}, ...parts),
    html("span", { class: "total" }, total),
  );
}
