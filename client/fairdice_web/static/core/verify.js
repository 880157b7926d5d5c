// From a file's bytes to a verdict.

import { Finding, demand, requireCrypto } from "./bytes.js";
import { checkProof } from "./proof.js";
import { RECORD_FORMAT, checkRecord, sameHouse } from "./record.js";
import { readEvent } from "./shapes.js";
import { Table } from "./table.js";
import { checkTabletop, tabletopKindOf } from "./verify-tabletop.js";

/**
 * @typedef {object} Report
 * @property {string} verdict "verified", "invalid", "unreadable" or "incomplete"
 * @property {Finding} [finding] Why it is not verified.
 * @property {"sealed" | "blind" | "record" | "journal" | "scene" | "round"} [kind]
 * @property {{seal: string, rolls: any[]}[]} games
 * @property {import("./table.js").Table} [table] Of a record. Its dice are checked, but not its moves.
 * @property {string[]} [passed] Of a journal, a scene or a round: the checks that were made.
 * @property {string[]} [left] And those that were not.
 */

/** Checks a proof of either scheme, a record, a journal or a round's manifest. It throws only if this code itself fails.
 * @param {Uint8Array | string} file
 * @param {{seal?: string, commitment?: string, openings?: string, houseKey?: string, progress?: import("./dice.js").Progress}} [options]
 * @returns {Promise<Report>} */
export async function verify(file, { seal, commitment, openings, houseKey, progress } = {}) {
  /** @type {Report} */
  const report = { verdict: "verified", games: [] };
  let document;
  try {
    await requireCrypto();
    const { text, value } = parse(file);
    document = value;
    const kind = tabletopKindOf(document);
    if (kind) report.kind = kind;
    const expectedSeal = anchor(seal);
    if (kind) {
      const anchors = {
        seal: expectedSeal,
        commitment: kind === "round" ? anchor(commitment) : "",
        houseKey: anchor(houseKey),
      };
      // Trimming also drops a byte order mark.
      Object.assign(
        report,
        await checkTabletop(kind, text, document, { ...anchors, openings: openings?.trim(), progress }),
      );
    } else if (String(document?.format).startsWith("fairdice-record/")) {
      if (document.format !== RECORD_FORMAT)
        throw unreadable("unsupported_format", "newer_format", { detail: document.format });
      report.kind = "record";
      const table = await checkRecord(document, Table, readEvent, progress);
      const key = anchor(houseKey);
      demand(!key || (await sameHouse(key, table.houseKey, document.successions ?? [])), "wrong_house_key");
      demand(
        !expectedSeal || table.games.some(({ scheme }) => scheme.seal === expectedSeal),
        "observed_commitment_mismatch",
      );
      report.table = table;
      report.games = table.games
        .filter((game) => game.ended && game.scheme.seal)
        .map(({ scheme, rolls }) => ({ seal: scheme.seal, rolls }));
      report.finding = table.gap();
    } else {
      report.kind = document?.format === "fairdice-blind/1" ? "blind" : "sealed";
      report.games = [await checkProof(document, expectedSeal, progress)];
    }
  } catch (error) {
    if (!(error instanceof Finding)) throw error;
    report.finding = error;
    // By now the seal and the shape of every roll have passed, so the rolls can be shown around the false one.
    if (error.code === "dice_mismatch" && (report.kind === "sealed" || report.kind === "blind"))
      report.games = [{ seal: document.commitment.toLowerCase(), rolls: document.rolls }];
  }
  return { ...report, verdict: report.finding?.verdict ?? "verified" };
}

/** @param {string} code @param {string} cause the key of the sentence that explains it */
function unreadable(code, cause, facts = {}) {
  return new Finding(code, { cause, ...facts }, "unreadable");
}

/** @param {string} [text] */
function anchor(text = "") {
  const hex = text.trim().toLowerCase();
  if (/^([\da-f]{64})?$/.test(hex)) return hex;
  throw unreadable("invalid_arguments", /^\w{4}[- ]?\w{4}$/.test(hex) ? "seal_code_given" : "bad_hex");
}

/** @param {Uint8Array | string} file */
function parse(file) {
  const bytes = typeof file === "string" ? new TextEncoder().encode(file) : file;
  const start = new TextDecoder().decode(bytes.subarray(0, 200));
  const mib = start.includes("fairdice-record/") ? 256 : /"(scene|entries)"/.test(start) ? 32 : 16;
  if (bytes.length > mib << 20) throw unreadable("input_too_large", "too_large", { mib });
  let text;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return { text, value: JSON.parse(text) };
  } catch {
    if (text === undefined)
      throw unreadable("input_unreadable", bytes[0] + bytes[1] === 0xff + 0xfe ? "utf16" : "not_utf8");
    throw unreadable("invalid_json", whyNot(text.trim()), { line: text.split("\n").length });
  }
}

/** @param {string} text */
function whyNot(text) {
  if (!text) return "empty";
  if (text.startsWith("<")) return "html";
  if (text.slice(0, 4).includes("\0")) return "utf16";
  return text.split("{").length > text.split("}").length ? "cut_off" : "not_json_anywhere";
}
