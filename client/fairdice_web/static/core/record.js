// Records, receipts and the hand-over between house keys.

import { Finding, demand, labelled, signatureHolds } from "./bytes.js";
import { pause } from "./dice.js";
import { isRecord, readEvent } from "./shapes.js";
import { Table, receiptHolds } from "./table.js";

/** @typedef {import("./shapes.js").Message} Message */

export const RECORD_FORMAT = "fairdice-record/1";

/** @param {Message} record @param {import("./dice.js").Progress} [progress] */
export async function checkRecord(record, progress) {
  demand(isRecord(record), "malformed_event");
  demand(record.length === record.events.length, "out_of_order");
  /** @type {string[]} */
  const [opening = "", ...lines] = record.events;
  const table = new Table(readEvent(opening), opening);
  for (const line of lines) {
    try {
      await table.apply(readEvent(line), line);
    } catch (error) {
      if (error instanceof Finding) error.facts.event = table.log.length;
      throw error;
    }
    if (table.log.length % 500 === 0) await pause(progress, table.log.length, record.length);
  }
  for (const receipt of record.receipts ?? []) await checkReceipt(table, receipt);
  for (const succession of record.successions ?? []) demand(await successionHolds(succession), "bad_signature");
  return table;
}

/** @param {Table} table @param {Message} receipt */
export async function checkReceipt(table, receipt) {
  const ours = receipt.tableId === table.id && receipt.houseKey === table.houseKey;
  demand(ours && (await receiptHolds(receipt)), "bad_signature");
  demand(receipt.count <= table.log.length, "log_rewound");
  demand(receipt.digest === (await table.digest(receipt.count)), "log_forked");
}

/** Whether `later` is `earlier`, or took over from it. @param {string} earlier @param {string} later @param {Message[]} successions */
export async function succeeds(later, earlier, successions) {
  let key = earlier;
  for (const succession of successions) {
    if (key !== later && succession.oldKey === key && (await successionHolds(succession))) key = succession.newKey;
  }
  return key === later;
}

/** @param {string} one @param {string} other @param {Message[]} successions */
export async function sameHouse(one, other, successions) {
  return (await succeeds(one, other, successions)) || succeeds(other, one, successions);
}

/** @param {Message} succession */
async function successionHolds({ oldKey, newKey, oldSignature, newSignature }) {
  const text = labelled("fairdice-succession-v1", oldKey, newKey);
  return (await signatureHolds(oldKey, oldSignature, text)) && signatureHolds(newKey, newSignature, text);
}
