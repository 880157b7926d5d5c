// Goes through a saved witness again, as the client that wrote it did.

import { Finding } from "./bytes.js";
import { Checker } from "./checker.js";
import { isHex32, isObject, isText } from "./fields.js";
import { unreadable } from "./reading.js";
import { isNewerEvent } from "./record.js";
import { SceneChecker } from "./scene/checker.js";
import { isNotice } from "./schema.js";
import { parsed } from "./shapes.js";
import { isDamage } from "./witness.js";

/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {{name: string, text: string}} WitnessFile */
/**
 * @typedef {object} Recalled
 * @property {string} name
 * @property {Message[]} entries
 * @property {any} checker A table's or a scene's, which has been through the entries.
 * @property {Finding} [caught] The cheat with which the witness ends.
 */

/** @param {WitnessFile} file @returns {Promise<Recalled>} */
export async function recallFile({ name, text }) {
  const entries = text
    .trim()
    .split(/\s*\n\s*/)
    .map(parsed);
  if (entries.at(-1) === undefined && !text.endsWith("\n")) entries.pop(); // A crash may tear the last line.
  return recall(name, entries);
}

/** @param {string} name @param {Message[]} saved @returns {Promise<Recalled>} */
export async function recall(name, [intended, ...entries]) {
  const damaged = unreadable("invalid_arguments", "witness_damaged", { path: name });
  if (intended?.format !== "fairdice-witness/1" || !isObject(intended.opening) || !entries.every(isEntry))
    throw damaged;
  const checker = intended.scene ? new SceneChecker(intended) : new Checker(intended);
  for (const entry of entries) {
    if (entry.type === "sent" && !checker.table) throw damaged;
    try {
      await checker.take(entry);
    } catch (error) {
      if (entry.type === "saw" && isNewerEvent(entry.event))
        throw unreadable("invalid_arguments", "newer_event", { path: name });
      if (!(error instanceof Finding) || isDamage(error, entry === entries.at(-1))) throw damaged;
      return { name, entries, checker, caught: error };
    }
  }
  return { name, entries, checker };
}

/** @param {Message | undefined} entry */
function isEntry(entry) {
  if (entry?.type === "saw") return isText(entry.event);
  if (entry?.type === "sent") return isObject(entry.command);
  if (entry?.type === "held") return isHex32(entry.key);
  return entry?.type === "drew" || entry?.type === "timed" || isNotice(entry);
}
