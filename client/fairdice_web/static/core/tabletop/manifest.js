// A Tabled round's two files, read strictly: a loose shape is room for a second set of dice.

import { demand } from "../bytes.js";
import { between, having, isHex32, isText, isUuid, listOf, matching, oneOf, optional } from "../fields.js";
import { parsed, repeatsAKey } from "../shapes.js";
import { TOKENS } from "./php-json.js";

/** @typedef {import("../fields.js").Test} Test */

const drv = oneOf("fnv1a-mulberry32-v1");
const numbers = listOf(Number.isInteger);
const namedRolls = optional(having({ rolls: numbers }));
const sideStream = optional(having({ drv }));
/** @type {Test} */
const isDie = (value) => listOf(Number.isInteger, 2)(value) && between(2, 100)(value[0]);
/** @type {Test} */
const isZonedTime = (value) =>
  matching(/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$/i)(value) && !isNaN(Date.parse(value));

/** @type {Record<string, Test>} */
export const MANIFEST = {
  ...{ v: oneOf(7, 8), drv, seed_id: isUuid, party: isUuid, round: between(0, 2 ** 53) },
  actions: listOf(having({ id: isUuid, d20c: isHex32, damage: numbers, working: namedRolls, spell: namedRolls })),
  tape: listOf(having({ lane: isText, dice: listOf(isDie) })),
  veil: optional(having({ commit: isHex32, at: isZonedTime, main: optional(isHex32) })),
  beacon: optional(having({ chain: isText, round: between(1, 2 ** 53), randomness: isHex32 })),
  ...{ debut: optional(numbers), strikes: optional(Array.isArray) },
  ...{ d20: sideStream, zones: sideStream, working: sideStream, initiative: sideStream },
};

/** @type {Record<string, Test>} */
export const OPENINGS = {
  v: oneOf(2),
  opened: listOf(
    having({
      id: isUuid,
      d20: listOf(between(1, 20), 3),
      salt: matching(/^[ -{}~]+$/), // With a bar in it, one commitment could be read as other dice.
      key: optional(isHex32),
      luck: optional(listOf(between(0, 2))),
    }),
  ),
  secret: optional(isHex32),
};

/** @param {string} text @param {Record<string, Test>} fields @returns {import("../shapes.js").Message} */
export function readRoundFile(text, fields) {
  const file = parsed(text);
  const detail = Object.keys(fields).find((field) => !fields[field](file?.[field]));
  demand(!detail, "round_malformed", { detail: detail ?? "" });
  demand(!repeatsAKey(text, file), "round_malformed", { cause: "round_repeated_key" });
  return file;
}

/** The seal is over compact text, which an editor may have re-indented without changing what it says.
 * @param {string} text JSON */
export function spellingsOf(text) {
  const respelled = text.replace(TOKENS, (token) => (token[0] === '"' ? JSON.stringify(JSON.parse(token)) : token));
  return [text, text.trim(), respelled.replace(new RegExp(`(${TOKENS.source})|\\s+`, "g"), "$1")];
}
