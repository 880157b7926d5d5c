// A record with a signed event that this release does not know. Such an event must hide nothing.

import { Finding } from "./bytes.js";
import { unreadable } from "./reading.js";
import { replay } from "./record.js";
import { parsed, readEvent } from "./shapes.js";
import { Table } from "./table.js";
import { continueWitnesses } from "./verify-witnesses.js";

/** Why the record is unreadable or incomplete. Throws if a witness contradicts the house.
 * @param {import("./shapes.js").Message} record @param {number} known how many of its events obey the rules
 * @param {import("./verify.js").Given} given */
export async function findingInNewer(record, known, { witnesses, progress }) {
  const { type, tableId: id, houseKey } = parsed(record.events[0]);
  for (const witness of witnesses) {
    const log = record.events.slice(0, Math.max(known, witness.checker.seen.length));
    await continueWitnesses([witness], { id, houseKey, log });
  }
  const knownPart = { ...record, length: known, events: record.events.slice(0, known) };
  const owedInLog = type === "opened" && (await replay(knownPart, Table, readEvent, progress)).owesDice;
  return owedInLog || witnesses.some(({ checker }) => checker.isOwedDice)
    ? new Finding("table_unfinished", { cause: "newer_event" }, "incomplete")
    : unreadable("unsupported_format", "newer_event");
}
