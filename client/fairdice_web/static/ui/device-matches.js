// The matches that were played in this browser, from their witnesses, which are checked again.

import { gamesOf } from "../core/audit.js";
import { Finding } from "../core/bytes.js";
import { recall } from "../core/recall.js";
import { diceFigures } from "./dice-figures.js";
import { html } from "./dom.js";
import { say } from "./language.js";
import { shelved } from "./shelf.js";

/** The dice of all of them: this device's seat against all its opponents. */
export async function myDice() {
  const games = [];
  let leftOut = 0;
  const tables = new Set();
  for (const { id } of ownMatches()) {
    const { checker, caught } = (await recalled(id)) ?? {};
    if (!checker || caught) leftOut++;
    if (!checker?.table || caught || tables.has(checker.table.id)) continue;
    tables.add(checker.table.id);
    const names = [0, 1].map((seat) => say(seat === checker.seat ? "side_you" : "side_opponents"));
    games.push(...gamesOf(checker.table).map((game) => ({ ...game, names })));
  }
  return [
    diceFigures(games, say("side_you")) ?? html("p", {}, say("my_dice_none")),
    leftOut > 0 && html("p", {}, say("my_dice_left_out", { count: leftOut })),
  ];
}

/** This device's witness of a table, as a file, and its seat there. @param {string} tableId */
export async function ownWitness(tableId) {
  const summary = ownMatches().find((one) => one.tableId === tableId);
  const found = summary && (await recalled(summary.id));
  if (!found?.checker.table) return undefined;
  const lines = [found.checker.intended, ...found.entries].map((entry) => `${JSON.stringify(entry)}\n`);
  return { name: `${tableId}.witness`, content: new Blob(lines), seat: found.checker.seat };
}

/** None where the browser forbids storage. */
function ownMatches() {
  try {
    return shelved();
  } catch {
    return [];
  }
}

/** Undefined if the witness is gone or damaged. @param {string} id */
async function recalled(id) {
  return recall(id, await storedEntries(id)).catch((error) =>
    error instanceof Finding ? undefined : Promise.reject(error),
  );
}

/** Takes no lock, since the match may be open in another tab. @param {string} id
 * @returns {Promise<import("../core/shapes.js").Message[]>} */
function storedEntries(id) {
  return new Promise((resolve) => {
    const opening = indexedDB.open("fairdice");
    opening.onupgradeneeded = () => opening.transaction?.abort(); // There is no store, and this must not make one.
    opening.onerror = () => resolve([]);
    opening.onsuccess = () => {
      const store = opening.result.transaction("entries").objectStore("entries");
      const reading = store.getAll(IDBKeyRange.bound([id, 0], [id, Infinity]));
      reading.onsuccess = () => resolve(reading.result);
      reading.onerror = () => resolve([]);
      opening.result.close();
    };
  });
}
