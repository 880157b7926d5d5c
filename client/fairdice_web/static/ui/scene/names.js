// Other people's words, kept from reordering the text around them.

import { MASTER } from "../../core/scene/state.js";
import { html } from "../dom.js";
import { say } from "../language.js";

/** @typedef {import("../../core/shapes.js").Message} Message */

/** @param {string} text */
export function isolated(text) {
  return html("bdi", {}, text);
}

/** @param {import("../../core/scene/state.js").Scene} scene @param {number} seat */
export function memberName({ members }, seat) {
  return members[seat].name.trim() || (seat === MASTER ? say("master") : say("player_number", { seat }));
}

/** A hero by id or a foe by ref. Any other subject is its own name. @param {Message} sheets @param {string} key */
export function nameIn({ heroes, foes }, key) {
  return [...heroes, ...foes].find((one) => (one.id ?? one.ref) === key)?.name || key;
}

/** A roll's dice and its label. @param {string} expression @param {string | null} context */
export function described(expression, context) {
  return html("span", {}, html("strong", {}, isolated(expression)), context && " ", context && isolated(context));
}
