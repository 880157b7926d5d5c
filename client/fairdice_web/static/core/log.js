// What a table and a scene have in common: a log that the house signs.

import { demand, labelled, sha256, signatureHolds, uint } from "./bytes.js";

/** @typedef {import("./shapes.js").Message} Message */
/**
 * @typedef {object} Machine A state that follows from its log alone.
 * @property {string} id
 * @property {string} houseKey
 * @property {Message} settings
 * @property {string[]} log
 * @property {number} now The time of the latest event.
 * @property {number | undefined} deadline When the present wait runs out, if one has begun.
 * @property {boolean} finished No event can follow.
 * @property {(event: Message, line: string) => Promise<void>} apply Throws a Finding if the rules forbid the event.
 */

/** @param {string[]} log @param {number} count */
export function digestOf(log, count) {
  return sha256([...log.slice(0, count), ""].join("\n"));
}

/** @param {Machine} machine @param {Message} signed @param {string} line */
export async function checkSigned({ id, houseKey, log, now }, { n, at, signature }, line) {
  demand(line === JSON.stringify({ type: "signed", n, at, signature }), "malformed_event");
  const receipt = { tableId: id, houseKey, count: n, digest: await digestOf(log, n), signature };
  demand(at === now && (await receiptHolds(receipt)), "bad_signature");
}

/** @param {Message} receipt */
export function receiptHolds({ tableId, houseKey, count, digest, signature }) {
  return signatureHolds(houseKey, signature, labelled("fairdice-receipt-v1", tableId, uint(count, 4), digest));
}
