// The lists of this device's matches and scenes. Each one's witness is the truth; this only saves opening them all.

import { forgetWitness } from "../core/witness.js";

/**
 * @typedef {object} Summary
 * @property {string} id The witness's.
 * @property {string} tableId
 * @property {object} settings
 * @property {string} opponent
 * @property {number} [opponentSeat] Once there is an opponent.
 * @property {number[]} score This device's first.
 * @property {string} [result] "won", "lost" or "none".
 * @property {string} [forfeit] "won" or "lost".
 * @property {boolean} closed
 * @property {string} [verdict] Only the seat itself can give one.
 * @property {number} at
 */
/** @typedef {{id: string, tableId: string, name: string, seat: number, closed: boolean, removed?: boolean, at: number}} SceneSummary */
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

/** @param {string} id @param {import("../core/table.js").Table} table @param {number} seat @returns {Summary} */
export function summaryOf(id, { id: tableId, settings, players, score, closed, charged, finished, now }, seat) {
  const other = players[1 - seat];
  const result = closed?.winner === null ? "none" : closed?.winner === seat ? "won" : "lost";
  return {
    ...{ id, tableId, settings, opponent: other?.name ?? "", opponentSeat: other?.seat },
    score: [score[seat], score[1 - seat]],
    result: closed && other && result,
    forfeit: charged === undefined ? undefined : result,
    closed: finished,
    at: now,
  };
}

let askedToPersist = false;

/** The witness is the seat, so the browser is asked not to clear it when it runs short of room.
 * @param {Summary | SceneSummary} summary @param {Kind} [kind] */
export function shelve(summary, kind = "match") {
  if (!askedToPersist) navigator.storage?.persist?.().catch(() => {});
  askedToPersist = true;
  localStorage.setItem(`fairdice ${kind} ${summary.id}`, JSON.stringify(summary));
}

/** @param {string} id @param {Kind} [kind] */
export async function discard(id, kind = "match") {
  localStorage.removeItem(`fairdice ${kind} ${id}`);
  await forgetWitness(id);
}
