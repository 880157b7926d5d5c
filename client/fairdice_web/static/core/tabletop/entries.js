// The entries and openings of a journal of hidden rolls, in the format of tilttek/secret-rolls: fields and hashes.

import { isHex32, isRollId, matching, oneOf, orNull } from "../fields.js";
import { digest, spelled } from "./php-json.js";

/** @typedef {Map<string, any>} Fields An entry or an opening, as `readExactly` gives it. */
/** @typedef {import("../fields.js").Test} Test */

const TAG = "tilttek-secret-rolls/1";
const TIME = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{6}Z$/;

export const isSceneName = matching(/^[\w.:-]{1,128}$/);

/** @type {(most: number) => Test} */
const ofBytes = (most) => (value) =>
  typeof value === "string" && value !== "" && new TextEncoder().encode(value).length <= most;
/** @type {(most: number) => Test} */
const label = (most) => orNull((value) => ofBytes(most)(value) && !/\p{Cc}/u.test(value));
/** @type {Test} */
const isPosition = (value) => /^[1-9]\d*$/.test(spelled(value));
/** @type {Test} */
const isTime = (value) => matching(TIME)(value) && new Date(value).getUTCDate() === Number(value.slice(8, 10));
const isNull = oneOf(null);

/** @type {Record<string, Test>} */
const OPENING = {
  roll: isRollId,
  scene: isSceneName,
  position: isPosition,
  expression: ofBytes(4096),
  rounding: (value) => typeof value === "string",
  seed: isHex32,
  result: (value) =>
    Array.isArray(value) && value.length > 0 && value.every((item) => item instanceof Map || Array.isArray(item)),
  context: label(1024),
};
/** @type {Record<string, Test>} */
const CLOSING = {
  ...{ scene: isSceneName, position: isPosition, kind: Boolean, roll: isNull, commitment: isNull, roller: isNull },
  ...{ opening: isNull, at: isTime, previous: isHex32, hash: isHex32 },
};
const ENTRIES = new Map([
  ["committed", { ...CLOSING, roll: isRollId, commitment: isHex32, roller: label(320) }],
  ["revealed", { ...CLOSING, roll: isRollId, commitment: isHex32, opening: isOpening }],
  ["closed", CLOSING],
]);

/** Its eight fields have a fixed order. @param {unknown} value @returns {boolean} */
export function isOpening(value) {
  const inOrder = value instanceof Map && spelled([...value.keys()]) === spelled(Object.keys(OPENING));
  return inOrder && !firstMisfit(value, OPENING);
}

/** The name of the first field that is wrong, if any is. @param {any} entry */
export function misfitOf(entry) {
  const rules = entry instanceof Map && ENTRIES.get(entry.get("kind"));
  return rules ? firstMisfit(entry, rules) : "kind";
}

/** With all ten fields in order, and no others. @param {Fields} entry @returns {Fields} */
export function whole(entry) {
  return new Map(Object.keys(CLOSING).map((field) => [field, entry.get(field) ?? null]));
}

/** @param {string} scene @param {number} position */
export async function rollId(scene, position) {
  return (await digest([TAG, scene, position])).slice(0, 32);
}

/** @param {Fields} opening */
export function commitmentTo(opening) {
  return digest([TAG, ...opening.values()]);
}

/** @param {Fields} entry */
export function entryHash(entry) {
  return digest([TAG, ...[...whole(entry).values()].slice(0, -1)]);
}

/** As text, since a total may need 64 bits. `repeat` gives several, and dice that were merged away give none.
 * @param {Fields} opening @returns {string[]} */
export function totalsOf(opening) {
  return opening
    .get("result")
    .flatMap((/** @type {any} */ item) =>
      item.get?.("merged_into") ? [] : [item.get?.("output") ?? null].flat().map(spelled),
    );
}

/** @param {Fields} value @param {Record<string, Test>} rules */
function firstMisfit(value, rules) {
  return Object.keys(rules).find((field) => !rules[field](value.get(field) ?? null));
}
