// Reads what a house says. schema.js has the fields; here is what a list of fields cannot express.

import { demand } from "./bytes.js";
import { canonicalJson } from "./dice.js";
import { between } from "./fields.js";
import { isTableEvent } from "./schema.js";
import { withDefaults } from "./settings.js";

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
    if (new TextEncoder().encode(canonicalJson(app, 1)).length > 16 * 1024) return false;
  } catch {
    return false;
  }
  if (rules.turns === "host") return scheme === "sealed";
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
  return message;
}
