// Records, receipts and the hand-over between house keys.

import { Finding, demand, labelled, signatureHolds } from "./bytes.js";
import { pause } from "./dice.js";
import { isHex32, isUuid } from "./fields.js";
import { digestOf, receiptHolds } from "./log.js";
import { NOTICE_TYPES, SCENE_EVENTS, TABLE_EVENTS, isRecord, isSignature } from "./schema.js";
import { parsed } from "./shapes.js";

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
  let table;
  try {
    table = new Kind(read(opening), opening);
    for (const line of lines) {
      await table.apply(read(line), line);
      if (table.log.length % 500 === 0) await pause(progress, table.log.length, record.length);
    }
  } catch (error) {
    if (error instanceof Finding) error.facts.event = table?.log.length ?? 0;
    throw error;
  }
  return table;
}

/** Checks what a record holds beside its log. A signature covers only the events before it, so true signatures earn no
 * tick while the log runs on past the last of them.
 * @param {Machine} table @param {Message} record @param {import("./checklist.js").Checklist} checks */
export async function checkSignatures(table, record, checks) {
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
}

/** It comes before the log, since what a stranger has signed says nothing about the house.
 * @param {Message} record @param {import("./checklist.js").Checklist} checks @param {string} houseKey */
export async function checkHouseKey(record, checks, houseKey) {
  const key = houseKey && headingOf(record)?.houseKey;
  if (!key) return;
  await checks.run("check_house_key", async () =>
    demand(await sameHouse(houseKey, key, record.successions ?? []), "wrong_house_key"),
  );
}

/** Whether the key in a record's first event has signed that event, whatever the rules say of it.
 * @param {Message} record @param {number} event @param {import("./dice.js").Progress} [progress] */
export async function houseSigned(record, event, progress) {
  const heading = headingOf(record);
  if (!heading) return false;
  /** @type {string[]} */
  const lines = record.events;
  const inLog = lines.flatMap((line, count) =>
    endsSigned([line]) ? [{ count, signature: parsed(line)?.signature }] : [],
  );
  for (const { count, signature } of [...inLog, ...(record.receipts ?? [])]) {
    if (count <= event || count > lines.length || !isSignature(signature)) continue;
    if (await receiptHolds({ ...heading, count, signature, digest: await digestOf(lines, count) })) return true;
    await pause(progress, count, lines.length);
  }
  return false;
}

/** Whether a line is an event of a type that this release does not know. @param {string} line */
export function isNewerEvent(line) {
  const { type, n, at } = parsed(line) ?? {};
  const known = [...NOTICE_TYPES, ...TABLE_EVENTS.all, ...SCENE_EVENTS.all];
  return typeof type === "string" && !known.includes(type) && n !== undefined && at !== undefined;
}

/** @param {Message} record */
function headingOf(record) {
  const { tableId, houseKey } = (isRecord(record) && parsed(record.events[0])) || {};
  return isUuid(tableId) && isHex32(houseKey) ? { tableId, houseKey } : undefined;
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
