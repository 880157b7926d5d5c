// From a file to its JSON and its kind, or to the reason why it cannot be checked.

import { Finding } from "./bytes.js";
import { isObject, isText } from "./fields.js";
import { RECORD_FORMAT } from "./record.js";
import { parsed } from "./shapes.js";

/** @typedef {"sealed" | "blind" | "record" | "journal" | "scene" | "round"} Kind */

/** No record or journal within its size limit has this many keys and values, and parsing more would hold a page still. */
const MAX_VALUES = 6_000_000;
const EVENT_MIB = 4;
const RECORD_MIB = 256;
const WITNESS_START = /^\s*\{[^{]*"fairdice-witness\//;
const PROOF_FIELDS = ["version", "gameId", "playerIds", "settings", "commitment", "contributions", "seed", "rolls"];
const MANIFEST_FIELDS = ["drv", "seed_id", "party", "actions", "tape"];
/** JSON that cannot be checked by itself, and the fields that give it away. @type {[string, string[]][]} */
const OTHER_JSON = [
  ["file_is_beacon", ["round", "signature"]],
  ["file_is_keys", ["houseKey", "successions"]],
  ["file_is_keys", ["signing"]],
  ["file_is_package", ["name", "version"]],
];
const [NEWLINE, QUOTE, BACKSLASH, COMMA, COLON, BRACKET, BRACE, CLOSING_BRACE] = new TextEncoder().encode('\n"\\,:[{}');

/** @param {string} code @param {string} cause the key of the sentence that explains it */
export function unreadable(code, cause, facts = {}) {
  return new Finding(code, { cause, ...facts }, "unreadable");
}

/** @param {Blob | Uint8Array | string} file @returns {Promise<{text: string, document: any, kind: Kind}>} */
export async function readFile(file) {
  const blob = await unzipped(file instanceof Blob ? file : new Blob([/** @type {BlobPart} */ (file)]));
  const start = new TextDecoder().decode(await bytesOf(blob.slice(0, 4096)));
  const other = otherText(start);
  if (other) throw unreadable("unsupported_format", other);
  const head = start.slice(0, 200);
  const mib = head.includes("fairdice-record/") ? RECORD_MIB : /"(scene|entries)"/.test(head) ? 32 : 16;
  if (blob.size > mib << 20) throw unreadable("input_too_large", "too_large", { mib });
  const bytes = await bytesOf(blob);
  if (bytes.length > 2 * MAX_VALUES && hasTooManyValues(bytes)) throw unreadable("input_too_large", "too_many_values");
  const text = decoded(bytes);
  const document = parsed(text);
  if (document === undefined) throw whyNotJson(text.trim(), bytes);
  return { text, document, kind: kindOf(document) };
}

/** A file that cannot be opened is reported when it is read. @param {Blob} blob */
export async function isWitness(blob) {
  return WITNESS_START.test(
    await blob
      .slice(0, 4096)
      .text()
      .catch(() => ""),
  );
}

/** @param {Blob} blob */
export async function witnessText(blob) {
  if (blob.size > RECORD_MIB << 20) throw unreadable("input_too_large", "too_large", { mib: RECORD_MIB });
  return decoded(await bytesOf(blob));
}

/** The table that a record or a proof claims to be of. @param {any} document @returns {unknown} */
export function tableIdOf(document) {
  return (parsed(document.events?.[0]) ?? document.settings)?.tableId;
}

/** An archived record is gzipped, and counts at its full size. @param {Blob} blob */
async function unzipped(blob) {
  const [first, second] = await bytesOf(blob.slice(0, 2));
  if (first !== 0x1f || second !== 0x8b) return blob;
  const reader = blob.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const parts = [];
  for (let size = 0; size <= RECORD_MIB << 20;) {
    const { value } = await reader.read().catch(() => {
      throw unreadable("input_unreadable", "bad_gzip");
    });
    if (!value) return new Blob(parts);
    parts.push(value);
    size += value.length;
  }
  await reader.cancel();
  throw unreadable("input_too_large", "too_large", { mib: RECORD_MIB });
}

/** @param {Blob} blob */
async function bytesOf(blob) {
  const buffer = await blob.arrayBuffer().catch(() => {
    throw unreadable("input_unreadable", "file_gone");
  });
  return new Uint8Array(buffer);
}

/** @param {Uint8Array} bytes */
function decoded(bytes) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw unreadable("input_unreadable", bytes[0] + bytes[1] === 0xff + 0xfe ? "utf16" : "not_utf8");
  }
}

/** Files that are known by how they begin. @param {string} start */
function otherText(start) {
  if (WITNESS_START.test(start)) return "file_is_witness";
  if (/^ *(\d+ +points? +match|game +1)\s*$/im.test(start)) return "file_is_match";
  return /^-----BEGIN [A-Z ]*KEY-----/m.test(start) ? "file_is_keys" : undefined;
}

/** Tells the formats apart as the command does. @param {any} document @returns {Kind} */
function kindOf(document) {
  const format = isText(document?.format) ? document.format : "";
  const count = (/** @type {string[]} */ keys, value = document) =>
    keys.filter((key) => isObject(value) && key in value).length;
  const has = (/** @type {string[]} */ keys) => count(keys) === keys.length;
  if (format.startsWith("fairdice-record/")) return kindOfRecord(document);
  // Even a damaged proof has most of its fields. Much other JSON has a version and settings.
  const unwrapped = Array.isArray(document) && document.length === 1 ? document[0] : document;
  if (count(PROOF_FIELDS, unwrapped) >= 4) return format === "fairdice-blind/1" ? "blind" : "sealed";
  if (count(MANIFEST_FIELDS) >= 3 || has(["v", "opened"])) return "round";
  if (has(["scene", "entries"])) return "journal";
  throw unreadable("unsupported_format", OTHER_JSON.find(([, keys]) => has(keys))?.[0] ?? "file_is_other_json");
}

/** @param {Record<string, any>} record @returns {Kind} */
function kindOfRecord({ format, events }) {
  if (format !== RECORD_FORMAT) throw unreadable("unsupported_format", "newer_format", { detail: format.slice(0, 80) });
  if (Array.isArray(events) && events.some((line) => isText(line) && line.length > EVENT_MIB << 20))
    throw unreadable("input_too_large", "event_too_large", { mib: EVENT_MIB });
  return parsed(events?.[0])?.type === "founded" ? "scene" : "record";
}

/** Counts the commas, colons and opening brackets outside strings. @param {Uint8Array} bytes */
function hasTooManyValues(bytes) {
  let [values, inString] = [0, false];
  for (let at = 0; at < bytes.length && values <= MAX_VALUES; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) inString = !inString;
    else if (byte === BACKSLASH) at++;
    else if (!inString && (byte === COMMA || byte === COLON || byte === BRACKET || byte === BRACE)) values++;
  }
  return values > MAX_VALUES;
}

/** @param {string} text @param {Uint8Array} bytes */
function whyNotJson(text, bytes) {
  const counts = new Uint32Array(256);
  for (let at = 0; at < bytes.length; at++) counts[bytes[at]]++;
  const causes = {
    empty: !text,
    html: text.startsWith("<"),
    utf16: /^(\0[^\0]|[^\0]\0)/.test(text),
    cut_off: text.startsWith("{") && counts[BRACE] > counts[CLOSING_BRACE],
  };
  const cause = Object.entries(causes).find(([, holds]) => holds)?.[0] ?? "not_json_anywhere";
  return unreadable("invalid_json", cause, { line: counts[NEWLINE] + 1 });
}
