// An application's own decisions, which the table orders and signs without reading them.

import { canonicalJson } from "./dice.js";

export const MAX_MOVE_BYTES = 4 * 1024;
export const ALLOWANCE_BYTES = 16 << 20; // For each seat, at one table.
export const OVERHEAD_BYTES = 128; // What a move counts against the allowance, beyond its text.

/** Undefined if it has no canonical form. @param {unknown} move */
export function moveText(move) {
  try {
    const text = canonicalJson(move, 1);
    return canonicalJson(JSON.parse(JSON.stringify(move)), 1) === text ? text : undefined; // A Date would differ.
  } catch {
    return undefined;
  }
}

/** @param {string} text */
export function bytesIn(text) {
  return new TextEncoder().encode(text).length;
}
