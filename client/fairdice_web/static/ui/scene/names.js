// Who and what is meant. Other people's words are kept from reordering the text around them.

import { MASTER } from "../../core/scene/state.js";
import { html } from "../dom.js";
import { say } from "../language.js";

/** @typedef {import("../../core/shapes.js").Message} Message */
/** @typedef {import("../../core/scene/state.js").Scene} Scene */

/** @param {string} text */
export function isolated(text) {
  return html("bdi", {}, text);
}

/** The same, for a place in a sentence. @param {string} text */
export function inline(text) {
  return `\u2068${text}\u2069`;
}

/** A name always comes with its seat, so two members never look the same. @param {Scene} scene @param {number} seat */
export function memberTag(scene, seat) {
  const badge = html("span", { class: "seat", "data-seat": seat }, seatLabel(seat));
  return html("span", { class: "member" }, badge, " ", isolated(nameOf(scene, seat)));
}

/** The same, as plain text. @param {Scene} scene @param {number} seat */
export function memberName(scene, seat) {
  return `${inline(nameOf(scene, seat))} (${seatLabel(seat)})`;
}

/** The players who are still in the scene. @param {Scene} scene */
export function playersOf({ members }) {
  return members.filter(({ seat, removed }) => seat !== MASTER && !removed);
}

/** A hero by id or a foe by ref. Any other subject is its own name. @param {Message} sheets @param {string} key */
export function nameIn({ heroes = [], foes = [] }, key) {
  return [...heroes, ...foes].find((one) => (one.id ?? one.ref) === key)?.name || key;
}

/** A roll's dice and its label. @param {string} expression @param {string | null} context */
export function described(expression, context) {
  return html("span", {}, html("strong", {}, isolated(expression)), context && " ", context && isolated(context));
}

/** @param {Scene} scene @param {number} seat */
function nameOf({ members }, seat) {
  return members[seat]?.name.trim() || say(seat === MASTER ? "master" : "player");
}

/** @param {number} seat */
function seatLabel(seat) {
  return seat === MASTER ? say("master_short") : `${seat}`;
}
