// Reads what a house says. schema.js has the fields; here is what a list of fields cannot express.

import { demand } from "./bytes.js";
import { canonicalJson } from "./dice.js";
import { between } from "./fields.js";
import { MAX_MOVE_BYTES, bytesIn, moveText } from "./moves.js";
import { isTableEvent } from "./schema.js";
import { withDefaults } from "./settings.js";
import { areFacesOf, sidesIn } from "./sides.js";

/** @typedef {Record<string, any>} Message A message or an event whose shape has been checked. */

/** Undefined if the text is not JSON. @param {string} line */
export function parsed(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** @param {string} json */
function withoutStrings(json) {
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, "");
}

/** @param {string} json @param {unknown} value what it was parsed to */
export function repeatsAKey(json, value) {
  const [given, kept] = [json, JSON.stringify(value)].map((text) => withoutStrings(text).split(":").length);
  return given !== kept;
}

/** @param {Message} settings */
function isCoherent(settings) {
  const { rules, scheme, maxRolls, app } = settings;
  try {
    // The house must spell out every setting, or it could fill a blank in as it likes.
    if (canonicalJson(withDefaults(settings)) !== canonicalJson(settings)) return false;
    const own = [canonicalJson(app, 1), canonicalJson(rules.options ?? null, 2)];
    if (own.some((text) => bytesIn(text) > 16 * 1024)) return false;
  } catch {
    return false;
  }
  if (typeof rules.dice === "string" && rules.dice !== "any") return false;
  if (rules.turns === "host" || rules.private) return scheme === "sealed" && !(rules.turns === "host" && rules.private);
  if (rules.referee === "plugin") return maxRolls >= 1024;
  const { matchLength, games, cube, cubeLimit, crawford, jacoby, beaver } = rules;
  const length = matchLength
    ? between(1, 99)(matchLength) && !games && !jacoby && !beaver
    : between(1, 1000)(games) && !crawford;
  const cubeRules = between(1, 12)(Math.log2(cubeLimit)) && (cube || !(crawford || jacoby || beaver));
  // A game that reaches the limit is not scored, so a low one would let the loser play for it.
  return rules.referee === "dice" || (length && cubeRules && maxRolls >= 1024);
}

/** A table's event, unless another test is given. @param {string} line @returns {Message} */
export function readEvent(line, fits = isTableEvent) {
  const message = parsed(line);
  demand(fits(message) && !line.includes("\n") && line.isWellFormed(), "malformed_event");
  // JSON.parse hides a repeated key, and reads 2.0 as 2. Neither is allowed, so that every reader sees the same event.
  demand(!/\d[.e]/i.test(withoutStrings(line)) && !repeatsAKey(line, message), "malformed_event");
  demand(message.type !== "opened" || isCoherent(message.settings), "malformed_event");
  demand(message.type !== "moved" || moveText(message.move) !== undefined, "malformed_event");
  return message;
}

/** Whether a roll's faces are on its dice, and a move is in its one spelling. @param {Message} event @param {string} line */
export function isWellSpelled(event, line) {
  if (event.type === "rolled") return !event.dice || areFacesOf(event.dice, sidesIn(event));
  if (event.type !== "moved") return true;
  const text = moveText(event.move);
  return text !== undefined && bytesIn(text) <= MAX_MOVE_BYTES && line.endsWith(`,"move":${text}}`);
}
