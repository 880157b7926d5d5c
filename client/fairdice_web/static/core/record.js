// Records, receipts and the hand-over between house keys.

import { Finding, demand, labelled, signatureHolds } from "./bytes.js";
import { pause } from "./dice.js";
import { digestOf, receiptHolds } from "./log.js";
import { isRecord } from "./schema.js";

/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {import("./log.js").Machine} Machine */

export const RECORD_FORMAT = "fairdice-record/1";

/** Replays a table's or a scene's log.
 * @template {Machine} M @param {Message} record @param {new (first: Message, line: string) => M} Kind
 * @param {(line: string) => Message} read @param {import("./dice.js").Progress} [progress] */
export async function replay(record, Kind, read, progress) {
  demand(isRecord(record), "malformed_event");
  demand(record.length === record.events.length, "out_of_order");
  /** @type {string[]} */
  const [opening = "", ...lines] = record.events;
  const table = new Kind(read(opening), opening);
  for (const line of lines) {
    try {
      await table.apply(read(line), line);
    } catch (error) {
      if (error instanceof Finding) error.facts.event = table.log.length;
      throw error;
    }
    if (table.log.length % 500 === 0) await pause(progress, table.log.length, record.length);
  }
  return table;
}

/** Checks what a record holds beside its log. A signature covers only the events before it, so true signatures earn no
 * tick while the log runs on past the last of them.
 * @param {Machine} table @param {Message} record @param {import("./checklist.js").Checklist} checks @param {string} houseKey */
export async function checkSignatures(table, record, checks, houseKey) {
  /** @type {Message[][]} */
  const [receipts, successions] = [record.receipts ?? [], record.successions ?? []];
  await checks.blaming(
    () => "check_signatures",
    async () => {
      for (const receipt of receipts) await checkReceipt(table, receipt);
      for (const succession of successions) demand(await successionHolds(succession), "bad_signature");
    },
  );
  if (endsSigned(table.log) || receipts.some(({ count }) => count === table.log.length))
    checks.pass("check_signatures");
  if (!houseKey) return;
  await checks.run("check_house_key", async () =>
    demand(await sameHouse(houseKey, table.houseKey, successions), "wrong_house_key"),
  );
}

/** @param {string[]} log of events that were applied, which gives a signature one spelling */
export function endsSigned(log) {
  return log.at(-1)?.startsWith('{"type":"signed"');
}

/** @param {Machine} table @param {Message} receipt */
export async function checkReceipt(table, receipt) {
  const ours = receipt.tableId === table.id && receipt.houseKey === table.houseKey;
  demand(ours && (await receiptHolds(receipt)), "bad_signature");
  demand(receipt.count <= table.log.length, "log_rewound");
  demand(receipt.digest === (await digestOf(table.log, receipt.count)), "log_forked");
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
