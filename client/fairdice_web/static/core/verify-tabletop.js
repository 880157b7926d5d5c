// The checks of a journal, a scene's record and a Tabled round. None of them can end in "verified" here: the dice
// notation and the beacons' signatures are left to the command.

import { Finding, demand } from "./bytes.js";
import { isObject } from "./fields.js";
import { checkRecord, sameHouse } from "./record.js";
import { depthOf } from "./scene/depth.js";
import { readSceneEvent } from "./scene/events.js";
import { Scene } from "./scene/state.js";
import { parsed } from "./shapes.js";
import { checkJournal } from "./tabletop/journal.js";
import { checkRound, keysThatHold } from "./tabletop/round.js";

/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {{seal: string, commitment: string, houseKey: string, openings?: string, progress?: import("./dice.js").Progress}} Given */
/** @typedef {{passed: string[], left: string[], finding?: Finding}} Depth */

/** Tells the formats apart as the command does. @param {any} document */
export function tabletopKindOf(document) {
  if (!isObject(document) || "gameId" in document) return undefined;
  if (["tape", "seed_id", "opened"].some((key) => key in document)) return "round";
  if ("scene" in document || "entries" in document) return "journal";
  return document.format === "fairdice-record/1" && parsed(document.events?.[0])?.type === "founded"
    ? "scene"
    : undefined;
}

/** @param {"journal" | "scene" | "round"} kind @param {string} text @param {Message} document @param {Given} given */
export async function checkTabletop(kind, text, document, given) {
  const depth = await { journal, scene, round }[kind](text, document, given);
  return { ...depth, finding: depth.finding ?? new Finding("left_to_command", {}, "incomplete") };
}

/** @typedef {(text: string, document: Message, given: Given) => Promise<Depth>} Check */

/** @type {Check} */
async function journal(text, _, { seal, progress }) {
  if (seal) throw mistake("journal_has_no_seal");
  const { rolls, withheld } = await checkJournal(text, progress);
  const revealed = rolls.size - withheld.length;
  return {
    passed: keysThatHold({ check_journal_chain: true, check_journal_openings: revealed }),
    left: keysThatHold({ left_notation: revealed, left_withheld: withheld.length, left_journal_alone: true }),
  };
}

/** @type {Check} */
async function scene(_, record, { seal, houseKey, progress }) {
  const found = await checkRecord(record, Scene, readSceneEvent, progress);
  demand(!houseKey || (await sameHouse(houseKey, found.houseKey, record.successions ?? [])), "wrong_house_key");
  const known = found.rounds.flatMap((one) => [one.seal, one.lock.commit]);
  demand(!seal || known.includes(seal), "observed_commitment_mismatch");
  const { passed, left } = depthOf(found);
  return {
    passed: [...passed, ...keysThatHold({ check_seen: seal })],
    left: [...left, ...keysThatHold({ left_lock_time: found.rounds.length, left_house_key: !houseKey })],
    finding: found.gap(),
  };
}

/** @type {Check} */
async function round(text, manifest, { seal, commitment, openings }) {
  if ("opened" in manifest) throw mistake("openings_for_manifest");
  if (Number.isInteger(manifest.v) && manifest.v !== 7 && manifest.v !== 8)
    throw new Finding("unsupported_format", { cause: "newer_format", detail: `manifest v${manifest.v}` }, "unreadable");
  if (openings && !parsed(openings)?.opened) throw mistake("not_round_openings");
  const { passed, left } = await checkRound(text, openings, { seal, commitment });
  return { passed, left: [...left, "left_round_alone"] };
}

/** @param {string} cause */
function mistake(cause) {
  return new Finding("invalid_arguments", { cause }, "unreadable");
}
