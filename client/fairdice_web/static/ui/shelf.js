// The list of this device's matches. Each one's witness is the truth; this only saves opening them all.

import { forgetWitness } from "../core/witness.js";

/** @typedef {{id: string, tableId: string, settings: object, opponent: string, score: number[], closed: boolean, verdict?: string, at: number}} Summary */

const PREFIX = "fairdice match ";

/** Newest first. @returns {Summary[]} */
export function shelved() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  return keys.map((key) => JSON.parse(localStorage[key])).sort((one, other) => other.at - one.at);
}

/** @param {Summary} summary */
export function shelve(summary) {
  localStorage.setItem(PREFIX + summary.id, JSON.stringify(summary));
}

/** @param {string} id */
export async function discard(id) {
  localStorage.removeItem(PREFIX + id);
  await forgetWitness(id);
}
