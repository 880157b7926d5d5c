// From a file to a verdict.

import { Finding, requireCrypto } from "./bytes.js";
import { Checklist, keysThatHold } from "./checklist.js";
import { checkProof } from "./proof.js";
import { readFile, unreadable } from "./reading.js";
import { checkTable } from "./verify-table.js";
import { checkTabletop } from "./verify-tabletop.js";

/**
 * @typedef {object} Report Checks are named by the keys of their sentences.
 * @property {string} verdict "verified", "invalid", "unreadable" or "incomplete"
 * @property {Finding} [finding] Why it is not verified.
 * @property {import("./reading.js").Kind} [kind]
 * @property {{seal: string, rolls: any[]}[]} games
 * @property {import("./table.js").Table} [table] Of a record. Its dice are checked, but not its moves.
 * @property {number} [withheld] Of a journal or a scene: how many hidden rolls are not revealed.
 * @property {string[]} passed The checks that ran to their end and passed.
 * @property {string} [failed] The check that found something false.
 * @property {string[]} left The checks that were not made, or not finished.
 * @property {string[]} unproved What a proof or a table's record cannot show, though nothing in it is false.
 */
/**
 * @typedef {object} Given
 * @property {string} seal
 * @property {string} commitment
 * @property {string} houseKey
 * @property {string} [openings]
 * @property {import("./dice.js").Progress} [progress]
 */

/** Checks a proof of either scheme, a record, a journal or a round's manifest. It throws only if this code itself fails.
 * @param {Blob | Uint8Array | string} file @param {Partial<Given>} [options] @returns {Promise<Report>} */
export async function verify(file, { seal, commitment, openings, houseKey, progress } = {}) {
  const checks = new Checklist();
  /** @type {Partial<Report>} */
  const found = {};
  try {
    await requireCrypto();
    const { text, document, kind } = await readFile(file);
    found.kind = kind;
    const isProof = kind === "sealed" || kind === "blind";
    const given = {
      seal: anchor(seal),
      commitment: kind === "round" ? anchor(commitment) : "",
      houseKey: isProof ? "" : anchor(houseKey),
      openings: openings?.trim(), // Trimming also drops a byte order mark.
      progress,
    };
    if (isProof) Object.assign(found, await proof(document, checks, given));
    else if (kind === "record") Object.assign(found, await checkTable(document, checks, given));
    else Object.assign(found, await checkTabletop(kind, text, document, checks, given));
  } catch (error) {
    if (!(error instanceof Finding)) throw error;
    found.finding = error;
  }
  return { verdict: found.finding?.verdict ?? "verified", games: [], unproved: [], ...found, ...checks.outcome };
}

/** @param {any} document @param {Checklist} checks @param {Given} given @returns {Promise<Partial<Report>>} */
async function proof(document, checks, { seal, progress }) {
  try {
    const game = await checkProof(document, checks, seal, progress);
    const unproved = {
      unproved_tail: true,
      unproved_seal_time: !seal,
      unproved_contribution: true,
      unproved_peeking: game.scheme === "sealed",
    };
    return { games: [game], unproved: keysThatHold(unproved) };
  } catch (error) {
    if (!(error instanceof Finding) || error.code !== "dice_mismatch") throw error;
    // By now the seal and the shape of every roll have passed, so the rolls can be shown around the false one.
    return { finding: error, games: [{ seal: document.commitment.toLowerCase(), rolls: document.rolls }] };
  }
}

/** @param {string} [text] */
function anchor(text = "") {
  const hex = text.trim().toLowerCase();
  if (/^([\da-f]{64})?$/.test(hex)) return hex;
  throw unreadable("invalid_arguments", /^\w{4}[- ]?\w{4}$/.test(hex) ? "seal_code_given" : "bad_hex");
}
