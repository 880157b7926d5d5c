// The lists of this device's matches and scenes. Each one's witness is the truth; this only saves opening them all.

import { forgetWitness } from "../core/witness.js";

/** @typedef {{id: string, tableId: string, settings: object, opponent: string, score: number[], forfeit?: string, closed: boolean, verdict?: string, at: number}} Summary */
/** @typedef {{id: string, tableId: string, name: string, seat: number, closed: boolean, at: number}} SceneSummary */
/** @typedef {"match" | "scene"} Kind */

/** Newest first. @param {Kind} kind */
function listed(kind) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(`fairdice ${kind} `));
  return keys.map((key) => JSON.parse(localStorage[key])).sort((one, other) => other.at - one.at);
}

/** @returns {Summary[]} */
export function shelved() {
  return listed("match");
}

/** @returns {SceneSummary[]} */
export function shelvedScenes() {
  return listed("scene");
}

/** @param {Summary | SceneSummary} summary @param {Kind} [kind] */
export function shelve(summary, kind = "match") {
  localStorage.setItem(`fairdice ${kind} ${summary.id}`, JSON.stringify(summary));
}

/** @param {string} id @param {Kind} [kind] */
export async function discard(id, kind = "match") {
  localStorage.removeItem(`fairdice ${kind} ${id}`);
  await forgetWitness(id);
}
