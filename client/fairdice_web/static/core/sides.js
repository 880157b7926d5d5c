// Which dice a roll holds: a list with each die's number of sides, also written like "3d6+1d20".

import { between, listOf } from "./fields.js";

export const TWO_D6 = Object.freeze([6, 6]);
export const MOST_DICE = 100;
export const MAX_DICE = 1_000_000; // In one game.

export const isSides = listOf(between(2, 256), 1, MOST_DICE);

/** Undefined if these are no dice, or outside the limits. @param {unknown} dice @returns {number[] | undefined} */
export function sidesOf(dice) {
  const sides = typeof dice === "string" ? dice.split("+", MOST_DICE + 1).flatMap(groupOf) : dice;
  return isSides(sides) ? [.../** @type {number[]} */ (sides)] : undefined;
}

/** @param {readonly number[]} sides */
export function written(sides) {
  const starts = [...sides.keys()].filter((at) => sides[at] !== sides[at - 1]);
  return starts.map((start, at) => `${(starts[at + 1] ?? sides.length) - start}d${sides[start]}`).join("+");
}

/** A roll, an ask or a proof leaves them out if they are 2d6. @param {{sides?: readonly number[]}} roll */
export function sidesIn({ sides }) {
  return sides ?? TWO_D6;
}

/** @param {{sides?: readonly number[]}} roll */
export function isTwoD6({ sides }) {
  return !sides || `${sides}` === "6,6";
}

/** @param {unknown} faces @param {readonly number[]} sides */
export function areFacesOf(faces, sides) {
  return (
    Array.isArray(faces) && faces.length === sides.length && faces.every((face, at) => between(1, sides[at])(face))
  );
}

/** @param {readonly number[]} sides @param {readonly number[]} most */
export function areAmong(sides, most) {
  const count = (/** @type {readonly number[]} */ all, /** @type {number} */ die) =>
    all.filter((one) => one === die).length;
  return sides.every((die) => count(sides, die) <= count(most, die));
}

/** @param {string} text */
function groupOf(text) {
  const [, count, sides] = /^\s*(\d{0,9})d(\d{1,9})\s*$/i.exec(text) ?? [];
  return between(1, MOST_DICE)(Number(count || 1)) ? Array(Number(count || 1)).fill(Number(sides)) : [NaN];
}
