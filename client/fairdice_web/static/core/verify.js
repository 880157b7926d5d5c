// From a file to a verdict.

import { gameOfProof } from "./audit.js";
import { Finding, requireCrypto } from "./bytes.js";
import { Checklist, keysThatHold } from "./checklist.js";
import { checkProof } from "./proof.js";
import { readFile, tableIdOf, unreadable } from "./reading.js";
import { recallFile } from "./recall.js";
import { houseSigned, isNewerEvent } from "./record.js";
import { isCode, readHex, readSeal } from "./seal-seen.js";
import { isTwoD6 } from "./sides.js";
import { findingInNewer } from "./verify-newer.js";
import { checkTable } from "./verify-table.js";
import { checkTabletop } from "./verify-tabletop.js";
import { caughtIn, compareProof } from "./verify-witnesses.js";

/**
 * @typedef {object} Report Checks are named by the keys of their sentences.
 * @property {string} verdict "verified", "invalid", "unreadable" or "incomplete"
 * @property {Finding} [finding] Why it is not verified.
 * @property {import("./reading.js").Kind} [kind]
 * @property {import("./audit.js").GameDice[]} games
 * @property {import("./table.js").Table} [table] Of a record in which nothing is false.
 * @property {boolean} [signed] Of a false event in a record: whether the house has signed it.
 * @property {boolean} [witnessed] Whether the finding is one that a seat's own device made.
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
 * @property {import("./recall.js").Recalled[]} witnesses
 * @property {string} [openings]
 * @property {import("./dice.js").Progress} [progress]
 */
/**
 * @typedef {Partial<Omit<Given, "witnesses">> & {witnesses?: import("./recall.js").WitnessFile[], link?: import("./file-link.js").FileLink}} Options
 * The seal may be a seal code. With `link`, the file must be the one that it names.
 */

/** Checks a proof of either scheme, a record, a journal or a round's manifest. It throws only if this code itself fails.
 * @param {Blob | Uint8Array | string} file @param {Options} [options] @returns {Promise<Report>} */
export async function verify(file, { seal, commitment, openings, houseKey, witnesses = [], link, progress } = {}) {
  const checks = new Checklist();
  /** @type {Partial<Report>} */
  const found = {};
  try {
    await requireCrypto();
    const { text, document, kind } = await readFile(file);
    found.kind = kind;
    const isProof = kind === "sealed" || kind === "blind";
    const isLog = kind === "record" || kind === "scene";
    const id = link?.kind === "proof" ? isProof && document.gameId : isLog && tableIdOf(document);
    if (link && id !== link.id) throw unreadable("input_unreadable", "link_other_file");
    const given = {
      seal: isProof || kind === "record" ? readSeal(seal) : readHex(seal),
      commitment: kind === "round" ? readHex(commitment) : "",
      houseKey: isProof ? "" : readHex(houseKey),
      openings: openings?.trim(), // Trimming also drops a byte order mark.
      witnesses: await Promise.all(witnesses.map(recallFile)),
      progress,
    };
    const check = () =>
      kind === "record"
        ? checkTable(document, checks, given)
        : kind === "sealed" || kind === "blind"
          ? proof(document, checks, given)
          : checkTabletop(kind, text, document, checks, given);
    Object.assign(
      found,
      await check().catch((error) => (isLog ? faultInLog(error, document, checks, given) : Promise.reject(error))),
    );
  } catch (error) {
    if (!(error instanceof Finding)) throw error;
    found.finding = error;
  }
  const report = { ...reportOf(found.finding), ...found, ...checks.outcome };
  return report.verdict === "invalid" ? report : { ...report, failed: undefined };
}

/** A report with no checks behind it. @param {Finding} [finding] @returns {Report} */
export function reportOf(finding) {
  return { verdict: finding?.verdict ?? "verified", finding, games: [], unproved: [], passed: [], left: [] };
}

/** Whose fault it is. Anyone could have written what the house has not signed.
 * @param {unknown} error @param {any} record @param {Checklist} checks @param {Given} given @returns {Promise<Partial<Report>>} */
async function faultInLog(error, record, checks, given) {
  const { witnesses, progress } = given;
  if (!(error instanceof Finding) || error.verdict !== "invalid") throw error;
  const event = "event" in error.facts ? Number(error.facts.event) : undefined;
  const signed = event === undefined ? undefined : await houseSigned(record, event, progress);
  if (signed && error.code === "malformed_event" && isNewerEvent(record.events[Number(event)])) {
    checks.excuse();
    const check = () => findingInNewer(record, Number(event), given);
    return checks
      .blaming(() => "check_witness", check)
      .then(
        (finding) => ({ finding }),
        (fault) => faultInLog(fault, record, checks, given),
      );
  }
  const caught = error.code === "observed_commitment_mismatch" ? undefined : caughtIn(witnesses, record);
  const finding = caught ?? error;
  return { finding, signed, witnessed: witnesses.some((witness) => witness.caught === finding) };
}

/** @param {any} document @param {Checklist} checks @param {Given} given @returns {Promise<Partial<Report>>} */
async function proof(document, checks, { seal, witnesses, progress }) {
  let game;
  try {
    game = await checkProof(document, checks, seal, progress);
  } catch (error) {
    if (!(error instanceof Finding) || error.code !== "dice_mismatch") throw error;
    // By now the seal and the shape of every roll have passed, so the rolls can be shown around the false one.
    game = gameOfProof(document);
    const { index, dice, kind, seat } = game.rolls[Number(error.facts.roll)];
    Object.assign(
      error.facts,
      { rollNumber: index + 1, dice: dice.join("-") },
      game.number && { game: game.number },
      kind !== "opening" && seat !== undefined && { player: seat, playerName: "" },
    );
    return { finding: error, games: [game] };
  }
  const compare = () => Promise.all(witnesses.map((witness) => compareProof(witness, document)));
  const compared = witnesses.length ? await checks.run("check_witness", compare) : [];
  const unproved = {
    unproved_tail: !compared.some(({ sawEnd }) => sawEnd),
    unproved_seal_time: (!seal || isCode(seal)) && !witnesses.length,
    unproved_contribution: !witnesses.length,
    unproved_sides: !witnesses.length && !game.rolls.every(isTwoD6),
    unproved_peeking: game.scheme === "sealed",
  };
  return { games: [game], unproved: keysThatHold(unproved), finding: compared.find(({ gap }) => gap)?.gap };
}
